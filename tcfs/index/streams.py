"""A segment's token streams, which are its term vectors and its positions.

A token takes 16 bits: code << 1 | break. The commonest terms have a code below COMMON, their place
in `common`. Any other term's number is (code - COMMON) << 16 | the next 16 bits of `rare`.
"""

from typing import NamedTuple

import numpy as np

from tcfs.analysis import Tokens
from tcfs.arrays import Array
from tcfs.arrays.kernels import kernel
from tcfs.arrays.ranges import are_offsets

COMMON = 0x7C00  # the other 1,024 codes reach 67 million terms, more than a segment can hold


class Streams(NamedTuple):
    tokens: Array
    token_offsets: Array  # by document
    common: Array
    rare: Array
    rare_offsets: Array  # by document

    @classmethod
    def pack(cls, tokens: Tokens, popularity: Array) -> "Streams":
        ranked = np.argsort(-popularity.clip(max=COMMON).astype(np.int16), kind="stable")
        common = ranked[:COMMON].astype(np.int32)
        codes = (COMMON + (np.arange(len(tokens.terms)) >> 16)).astype(np.uint16)
        codes[common] = np.arange(len(common))
        size = len(tokens.stream)
        rare, rare_offsets = np.empty(size + 1, np.uint16), np.zeros_like(tokens.offsets)
        packed = cls(np.empty(size, np.uint16), tokens.offsets, common, rare, rare_offsets)
        _pack(tokens.stream, codes, packed)
        return packed._replace(rare=rare[: rare_offsets[-1]])

    def is_sound(self, documents: int, terms: int) -> bool:
        return (
            len(self.token_offsets) == len(self.rare_offsets) == documents + 1
            and are_offsets(self.token_offsets, len(self.tokens))
            and are_offsets(self.rare_offsets, len(self.rare))
            and bool((self.common.view(np.uint32) < terms).all())
        )


@kernel
def _pack(stream: Array, codes: Array, packed: Streams) -> None:
    rare = 0
    for document in range(len(packed.token_offsets) - 1):
        for at in range(packed.token_offsets[document], packed.token_offsets[document + 1]):
            token = stream[np.uint64(at)]
            code = codes[token >> 1]
            packed.tokens[np.uint64(at)] = code << 1 | token & 1
            packed.rare[np.uint64(rare)] = token >> 1 & 0xFFFF
            rare += code >= COMMON
        packed.rare_offsets[document + 1] = rare


@kernel
def unpack(packed: Streams, term_map: Array, documents: Array, stream: Array) -> None:
    """Write these documents' tokens end to end, as the index's term number << 1 | break.

    `packed.common` already holds the index's numbers.
    """
    filled = 0
    for document in documents:
        rare = packed.rare_offsets[document]
        for at in range(packed.token_offsets[document], packed.token_offsets[document + 1]):
            token, term = packed.tokens[np.uint64(at)], 0
            if token >> 1 < len(packed.common):
                term = packed.common[token >> 1]
            elif rare < len(packed.rare):
                local = (np.int64(token >> 1) - COMMON) << 16 | packed.rare[rare]
                term, rare = term_map[local] if 0 <= local < len(term_map) else 0, rare + 1
            stream[np.uint64(filled)] = term << 1 | token & 1
            filled += 1
