"""The analyser: the one way from text to terms, for documents and queries alike."""

import functools
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tcfs.analysis import segmenter
from tcfs.analysis.characters import characters, code_points, lower
from tcfs.analysis.dictionary import UserWord, dictionary, parse_user_words
from tcfs.analysis.lexicon import Lexicon
from tcfs.analysis.presegmented import cut_at_spaces
from tcfs.analysis.spans import Spans, Text, keep_terms
from tcfs.arrays import Array
from tcfs.arrays.ranges import offsets_of
from tcfs.errors import UsageError, unknown

SEGMENTERS = {
    "jieba": segmenter.cut_precise,
    "full": segmenter.cut_full,
    "bigram": segmenter.cut_bigrams,
}
ANALYZERS = (*SEGMENTERS, "whitespace")

# Crawled pages often lose the semicolon, or escape twice. `AT&T` and `R&D;` are no references.
REFERENCE = (
    r"&(?:amp;)*(?:#[0-9]+;?|#[xX][0-9a-fA-F]+;?|(?i:nbsp);?(?:&nbsp;?)*"
    r"|([a-zA-Z][a-zA-Z0-9]{1,31});"
    r"|(?:quot|amp|lt|gt|middot|copy|reg|laquo|raquo|[lr][sd]quo|[mn]dash|hellip)(?![a-zA-Z]))"
)


@dataclass(frozen=True)
class Analyzer:
    name: str = "jieba"
    user_dict: str = ""  # its lines, so that an index carries its dictionary
    stem: str | None = None
    simplify: bool = False

    def __post_init__(self) -> None:
        if self.name not in ANALYZERS:
            raise unknown("analyzer", self.name, ANALYZERS)
        if self.user_dict and self.name == "whitespace":
            raise UsageError("--user-dict has no effect on text that is already cut. Drop it.")

    @property
    def overlaps(self) -> bool:
        return self.name in ("full", "bigram")

    @cached_property
    def user_words(self) -> tuple[UserWord, ...]:
        return tuple(parse_user_words(self.simplified(self.user_dict).split("\n")))

    def cut(self, text: str) -> list[str]:
        lexicon = Lexicon(characters().lower)
        stream = lexicon.number(*self.terms([text]))
        terms = self.stemmed(lexicon.terms().tolist())
        return [terms[number] for number in (stream >> 1).tolist()]

    def check(self) -> None:
        """Fail on a bad dictionary or stemmer before any work is done."""
        self.stemmed([entry.word for entry in self.user_words[:1]])

    def prepare(self) -> None:
        """Load the tables and kernels now, in a thread where Ctrl-C can stop their compiling."""
        self.cut("")

    def spelling(self, text: str) -> str:
        """Text as terms are spelt, character for character, but neither cut nor stemmed."""
        return lower(self.simplified(text))

    def normalize(self, word: str) -> str:
        """The term that a word would be, were it not cut."""
        return self.stemmed([self.spelling(word.strip())])[0]

    def stemmed(self, words: list[str]) -> list[str]:
        if not self.stem:
            return words
        import Stemmer

        if self.stem not in Stemmer.algorithms():
            raise unknown("stemmer", self.stem, Stemmer.algorithms(), shown=50)
        stems = Stemmer.Stemmer(self.stem, 0).stemWords(words)
        whole = self._user_terms
        return [w if w in whole or not stem else stem for stem, w in zip(stems, words, strict=True)]

    def terms(self, texts: Sequence[str]) -> tuple[Text, Spans, Array]:
        """The tokens that become terms, and for each whether a break comes before it."""
        text, spans = self.tokens([_blank_references(self.simplified(text)) for text in texts])
        breaks = np.empty(len(spans.starts), np.uint8)
        count = keep_terms(text, spans, breaks)
        return text, Spans(spans.starts[:count], spans.ends[:count], spans.offsets), breaks[:count]

    def tokens(self, texts: Sequence[str]) -> tuple[Text, Spans]:
        """Every token, punctuation and spaces included."""
        lengths = [len(text) for text in texts]
        text = Text(code_points("".join(texts)), offsets_of(lengths), characters().kinds)
        room = len(text.points) * (2 if self.name == "full" else 1)
        while True:
            spans = Spans(np.empty(room, "i4"), np.empty(room, "i4"), np.zeros_like(text.bounds))
            if self.name in SEGMENTERS:
                scratch = segmenter.Scratch.for_length(max(lengths, default=0))
                count = SEGMENTERS[self.name](
                    segmenter.Cutter(text, self._dictionary, scratch, spans)
                )
            else:
                count = cut_at_spaces(text, spans)
            if count <= room:
                return text, Spans(spans.starts[:count], spans.ends[:count], spans.offsets)
            room = count

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Analyzer, (self.name, self.user_dict, self.stem, self.simplify)

    @cached_property
    def _user_terms(self) -> set[str]:
        return {lower(entry.word) for entry in self.user_words if " " in entry.word}

    @cached_property
    def _dictionary(self) -> segmenter.Dictionary:
        return dictionary(self.user_words)

    def simplified(self, text: str) -> str:
        if not self.simplify:
            return text
        # OpenCC takes neither NUL nor surrogates.
        text = re.sub("[\0\ud800-\udfff]", "\n", text)
        simple = _opencc()(text)
        return simple if len(simple) == len(text) else "".join(_opencc()(c)[0] for c in text)


@functools.cache
def _opencc() -> Callable[[str], str]:
    from opencc import OpenCC

    convert: Callable[[str], str] = OpenCC("t2s").convert
    return convert


def _blank_references(text: str) -> str:
    """Overwrite HTML character references with line ends, which keeps every offset."""
    text = text.replace("＆", "&")  # a pattern that opens with one literal is found much faster
    return re.sub(REFERENCE, _blank, text) if "&" in text else text


def _blank(match: re.Match[str]) -> str:
    if name := match[1]:
        from html.entities import html5

        if f"{name};" not in html5:
            return match[0]
    return "\n" * len(match[0])
