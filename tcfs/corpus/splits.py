"""Which folders are the parts of a train and test split, as against classes."""

import re
from collections import Counter

from tcfs.corpus.tree import Folder

_SPLIT_WORD = re.compile(
    r"(?:train(?:ing)?|test(?:ing)?|dev|val(?:id(?:ation)?)?)(?:set|data)?|训练|测试|验证"
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|训练|测试|验证|[^\W\d_]")
_FILLER = re.compile(r"(?:sets?|data|dataset|corpus|docs|files|split|seg|集|数据|语料库?|样本)*")


def _besides_split_word(name: str) -> str | None:
    """The other words of a name that holds a split word. None if it holds none."""
    words = [word.lower() for word in _WORD.findall(name)]
    others = [word for word in words if not _SPLIT_WORD.fullmatch(word)]
    return "".join(others) if len(others) < len(words) else None


def is_split_name(name: str) -> bool:
    """True of `train` and `test_set`, and not of `training_courses` or `contest`."""
    others = _besides_split_word(name)
    return others is not None and _FILLER.fullmatch(others) is not None


def split_folders(parent: Folder) -> list[str]:
    """The subfolders that are splits; none if this level holds classes."""
    folders = parent.folders
    # news-train and news-test are splits because they differ only in that word.
    alike = Counter(filter(None, map(_besides_split_word, folders)))
    splits = [
        name
        for name in folders
        if is_split_name(name) or alike[_besides_split_word(name) or ""] > 1
    ]
    classes = {name for split in splits for name in folders[split].folders}
    # A lone sibling with the same classes is a split under any name, like `answer` by `train`.
    twins = [name for name in folders.keys() - splits if classes & folders[name].folders.keys()]
    if len(twins) > 1:
        return []
    splits += twins
    inside = sum(folders[name].count for name in splits)
    outside = sum(folder.count for folder in folders.values()) - inside
    # What is outside would be dropped as strays, so the evidence has to be good.
    if classes:
        convincing = len(splits) > 1 or inside > outside
    else:
        convincing = not outside or (len(splits) > 1 and inside > 3 * outside)
    return splits if convincing else []
