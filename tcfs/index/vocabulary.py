"""What selections filter terms by, worked out once for each commit."""

import numpy as np

from tcfs.arrays import Array
from tcfs.arrays.strings import Strings

BYTES = np.arange(256)
STARTS_CHARACTER = ((BYTES & 0xC0 != 0x80) & (BYTES > 0)).astype(np.uint8)
IN_LETTER = np.array([byte > 0x7F or chr(byte).isalpha() for byte in range(256)], np.uint8)


def describe_terms(terms: Strings) -> dict[str, Array]:
    """Each term's length in characters, and whether it is a number: `2024`, `3.5%`, `1/2`."""
    return {
        "term_length": terms.count_bytes(STARTS_CHARACTER).astype(np.uint8),
        "term_is_number": terms.count_bytes(IN_LETTER) == 0,
    }
