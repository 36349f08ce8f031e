"""Make a labelled corpus of any size from a real one, for tests of scale.

    synthesize.py CORPUS OUT --documents N [--characters MEAN] [--classes N] [--encoding gb18030]

CORPUS holds a folder per class. OUT becomes a folder per class of GB18030 files or, if it ends in
.jsonl, one UTF-8 JSON Lines file with the fields `label` and `text`.

A document is two or more real sentences of one class. Real sentences run out of new words, so rare
words are coined to keep the vocabulary growing by Heaps' law. The result is fit for measuring time
and space, not accuracy. Memory holds the source and one batch of documents.
"""

import argparse
import json
import math
import re
import string
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
from jieba.finalseg import emit_P
from numpy.random import Generator

Document = tuple[str, str]  # label, text

SENTENCE = re.compile(r"\s*[^\s。！？][^。！？]*[。！？]*[”’）]?")
MIN_SENTENCES = 2  # Documents of one sentence would often be duplicates.
BATCH_DOCUMENTS = 2000
# n characters of Chinese news hold about HEAPS_K * n ** HEAPS_BETA distinct words.
HEAPS_K, HEAPS_BETA = 10, 0.6
USED_ONCE = 0.6  # The share of coined words that occur only once.
LATIN_SHARE, NUMBER_SHARE = 0.1, 0.1


class SourceClass:
    """The sentences of one class, and how the lengths of its documents vary."""

    def __init__(self, label: str, texts: list[str], mean: float) -> None:
        self.label = label
        self.mean = mean
        lengths = np.array([len(text) for text in texts])
        self.relative_lengths = lengths / lengths.mean()
        found = list(dict.fromkeys(part for text in texts for part in SENTENCE.findall(text)))
        fitting = [sentence for sentence in found if len(sentence) * MIN_SENTENCES <= mean]
        self.sentences = np.array(fitting or found, object)
        self.characters = sum(map(len, self.sentences))

    def compose(self, rng: Generator, count: int, coined: list[str]) -> list[Document]:
        """`count` documents, with each coined word put in front of one of their sentences."""
        room = self.mean - sum(map(len, coined)) / count
        spare = max(room * len(self.sentences) / self.characters - MIN_SENTENCES, 0)
        extra = spare * rng.choice(self.relative_lengths, count) + rng.random(count)
        ends = np.cumsum(MIN_SENTENCES + extra.astype(int)).tolist()
        drawn = rng.choice(self.sentences, ends[-1]).tolist()
        for word, place in zip(coined, rng.integers(len(drawn), size=len(coined)), strict=True):
            drawn[place] = word + drawn[place]
        return [(self.label, "".join(drawn[start:end])) for start, end in pairwise([0, *ends])]


def characters_for(state: str) -> list[str]:
    """Characters that jieba's model likes best at a word's Beginning, Middle or End."""
    others = [emit_P[other] for other in "BMES" if other != state]
    return [
        character
        for character, score in sorted(emit_P[state].items())
        if "一" <= character <= "龥"
        and all(score > other.get(character, -math.inf) for other in others)
    ]


BEGINNINGS, MIDDLES, ENDS = (np.array(characters_for(state)) for state in "BME")
LETTERS, DIGITS = np.array(list(string.ascii_lowercase)), np.array(list(string.digits))
SPELLINGS = [
    (LATIN_SHARE, [LETTERS] * 6),
    (NUMBER_SHARE, [DIGITS[1:]] + [DIGITS] * 6),
    (1 - LATIN_SHARE - NUMBER_SHARE, [BEGINNINGS, MIDDLES, ENDS]),
]


def coin(rng: Generator, expected: float) -> list[str]:
    """Every use of about `expected` new words, each with a comma to part it from what follows."""
    uses = []
    for share, alphabets in SPELLINGS:
        count = rng.poisson(expected * share)
        columns = [rng.choice(alphabet, count).tolist() for alphabet in alphabets]
        words = np.array(["".join(word) + "，" for word in zip(*columns, strict=True)], object)
        uses += words.repeat(rng.geometric(USED_ONCE, count)).tolist()
    return uses


def missing_words(written: float, source: int) -> float:
    """How many fewer distinct words recombined text has than real text; sizes in characters."""
    unrepeated = -source * math.expm1(-written / source)
    return HEAPS_K * (written**HEAPS_BETA - unrepeated**HEAPS_BETA)


def synthesize(classes: list[SourceClass], documents: int, rng: Generator) -> Iterator[Document]:
    """Documents in random order, with the classes in the source's proportions."""
    sizes = np.array([len(source.relative_lengths) for source in classes])
    available = sum(source.characters for source in classes)
    written = 0.0
    for done in range(0, documents, BATCH_DOCUMENTS):
        counts = rng.multinomial(min(BATCH_DOCUMENTS, documents - done), sizes / sizes.sum())
        batch = []
        for number in rng.permutation(np.flatnonzero(counts)):
            source, count = classes[number], counts[number]
            before, written = written, written + count * source.mean
            new_words = missing_words(written, available) - missing_words(before, available)
            batch += source.compose(rng, count, coin(rng, new_words))
        rng.shuffle(batch)
        yield from batch


def read_classes(corpus: Path, encoding: str, mean: float | None) -> list[SourceClass]:
    """Every class that has text. `mean` scales all lengths by one factor, to average that."""
    texts: dict[str, list[str]] = {}
    for path in sorted(filter(Path.is_file, corpus.glob("*/*"))):
        text = path.read_text(encoding, "replace").rstrip("\0")
        if SENTENCE.search(text):
            texts.setdefault(path.parent.name, []).append(text)
    lengths = {label: [len(text) for text in own] for label, own in texts.items()}
    scale = mean / np.concatenate(list(lengths.values())).mean() if mean and texts else 1
    return [SourceClass(label, texts[label], scale * np.mean(lengths[label])) for label in texts]


def write_lines(documents: Iterable[Document], out: Path) -> None:
    out.parent.mkdir(parents=True, exist_ok=True)
    encode = json.JSONEncoder(ensure_ascii=False).encode
    with out.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(encode({"label": label, "text": text}) + "\n" for label, text in documents)


def write_folders(documents: Iterable[Document], out: Path) -> None:
    made = set()
    for number, (label, text) in enumerate(documents):
        if label not in made:
            (out / label).mkdir(parents=True)
            made.add(label)
        (out / label / f"{number}.txt").write_bytes(text.encode("gb18030"))


def is_occupied(path: Path) -> bool:
    return any(path.iterdir()) if path.is_dir() else path.exists() and path.stat().st_size > 0


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", type=Path, help="the folder directly above the class folders")
    parser.add_argument("out", type=Path, help="a new folder or .jsonl file")
    parser.add_argument("--documents", type=int, required=True, help="how many to make")
    parser.add_argument("--characters", type=float, help="mean length (default: the source's)")
    parser.add_argument("--encoding", default="gb18030", help="of the source (default: gb18030)")
    parser.add_argument("--seed", type=int, default=0, help="the same seed gives the same corpus")
    parser.add_argument("--classes", type=int, help="divide the classes into about this many")
    args = parser.parse_args()
    if args.documents < 1 or (args.characters is not None and args.characters < 1):
        parser.error("--documents and --characters must be at least 1.")
    if is_occupied(args.out):
        parser.error(f"{args.out} is not empty. Remove it or name another place.")
    classes = read_classes(args.corpus, args.encoding, args.characters)
    if not classes:
        parser.error(f"{args.corpus} has no class folders with text in them. Name their parent.")
    write = write_lines if args.out.suffix == ".jsonl" else write_folders
    documents = synthesize(classes, args.documents, np.random.default_rng(args.seed))
    if args.classes:
        parts = -(-args.classes // len(classes))
        documents = ((f"{label}-{n % parts}", text) for n, (label, text) in enumerate(documents))
    write(documents, args.out)


if __name__ == "__main__":
    main()
