"""A segment: the text, streams and postings of up to 65,536 documents. It never changes."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path

import numpy as np
from zstandard import ZstdError

from tcfs.analysis import Tokens
from tcfs.arrays import Array
from tcfs.arrays.files import ArrayFile
from tcfs.errors import DamagedError
from tcfs.index.postings import PackedPostings
from tcfs.index.streams import Streams
from tcfs.index.texts import read_texts
from tcfs.index.toc import REMEDY


def index_tokens(tokens: Tokens) -> dict[str, Array]:
    """A segment's arrays, but for its text."""
    postings = PackedPostings.invert(tokens)
    streams = Streams.pack(tokens, np.diff(postings.posting_offsets))
    return postings._asdict() | streams._asdict()


class Segment:
    """Checks the structure of each part before a kernel, which checks no bounds, first reads it."""

    def __init__(self, arrays: Mapping[str, Array], term_map: Array, path: Path | None) -> None:
        self.arrays = arrays
        self.term_map = term_map  # the index's number for each of this segment's terms
        self.path = path

    def __len__(self) -> int:
        return len(self.arrays["token_offsets"]) - 1

    @property
    def text_bytes(self) -> int:
        return int(self.arrays["text_offsets"][-1])

    @cached_property
    def postings(self) -> PackedPostings:
        postings = PackedPostings(*(self.arrays[name] for name in PackedPostings._fields))
        if not postings.is_sound(len(self), len(self.term_map)):
            raise self._damaged("postings")
        return postings

    @cached_property
    def streams(self) -> Streams:
        """With the index's term numbers in `common`."""
        streams = Streams(*(self.arrays[name] for name in Streams._fields))
        if not streams.is_sound(len(self), len(self.term_map)):
            raise self._damaged("streams")
        return streams._replace(common=self.term_map[streams.common])

    def texts(self, documents: Iterable[int]) -> Iterator[str]:
        assert isinstance(self.arrays, ArrayFile)
        try:
            yield from read_texts(self.arrays.unverified("text"), self.arrays, documents)
        except ZstdError as error:
            raise self._damaged("text blocks") from error

    def _damaged(self, part: str) -> DamagedError:
        return DamagedError(f"{self.path} is damaged: its {part} are not sound. {REMEDY}")
