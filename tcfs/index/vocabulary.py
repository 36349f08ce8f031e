"""What selections filter terms by, worked out once for each commit."""

import numpy as np

from tcfs.arrays import Array
from tcfs.arrays.kernels import kernel
from tcfs.arrays.strings import Strings

LONGEST = 0xFF
IN_LETTER = np.array([byte > 0x7F or chr(byte).isalpha() for byte in range(256)])


def describe_terms(terms: Strings) -> dict[str, Array]:
    """Each term's length in characters, and whether it is a number: `2024`, `3.5%`, `1/2`."""
    lengths, is_number = np.empty(len(terms), np.uint8), np.empty(len(terms), bool)
    _describe(terms.data, IN_LETTER, lengths, is_number)
    return {"term_length": lengths, "term_is_number": is_number}


@kernel
def _describe(data: Array, in_letter: Array, lengths: Array, is_number: Array) -> None:
    term = characters = letters = 0
    for byte in data:
        if byte:
            characters += byte & 0xC0 != 0x80  # UTF-8's later bytes begin with the bits 10
            letters += in_letter[byte]
        else:
            lengths[term], is_number[term] = min(characters, LONGEST), letters == 0
            term, characters, letters = term + 1, 0, 0
