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
    others = {name: _besides_split_word(name) for name in folders}
    alike = Counter(words for words in others.values() if words is not None)
    # news-train and news-test are splits because they differ only in that word.
    named = [
        name
        for name, words in others.items()
        if is_split_name(name) or alike[words or ""] > 1 and words
    ]
    classes = {name for split in named for name in folders[split].folders}
    # A sibling with the same classes is a split under any name, like `answer` beside `train`.
    splits = [name for name in folders if name in named or classes & folders[name].folders.keys()]
    rest = [folder for name, folder in folders.items() if name not in splits]
    if classes and not any(folder.folders for folder in rest):
        return splits
    outweigh = sum(folders[name].count for name in splits) > sum(folder.count for folder in rest)
    return splits if not rest or (len(splits) > 1 and outweigh) else []
