"""What kind each character is, and what it becomes in a term. One to one, so offsets survive."""

import functools
import unicodedata
from typing import NamedTuple

import numpy as np

from tcfs.arrays import Array
from tcfs.arrays.cache import cached

# Kinds from DIGIT up can make a term; those from OTHER_SYMBOL to HAN form jieba's blocks.
PUNCTUATION = 0
LINE_END = 1  # also tabs and control characters
SPACE = 2
MARK = 3  # an accent or vowel sign, part of the word before it
OTHER_SYMBOL = 4  # + # & _ -
DOT = 5
PERCENT = 6
DIGIT = 7
LATIN = 8
HAN = 9
LETTER = 10  # of another alphabet, or accented
SINGLE = 11  # a term by itself: kana, a rare ideograph, a circled number

FIRST_HAN, LAST_HAN = 0x4E00, 0x9FD5
LAST_POINT = 0x3FFFF  # no letter lies beyond; later code points are looked up here
FULL_WIDTH = range(0xFF01, 0xFF5F)

_ASCII_KINDS = {".": DOT, "%": PERCENT, **dict.fromkeys("+#&_-", OTHER_SYMBOL)}


class Characters(NamedTuple):
    kinds: Array
    lower: Array  # folded to ASCII and lower-cased


def fold(character: str) -> str:
    if ord(character) in FULL_WIDTH:
        return chr(ord(character) - 0xFEE0)
    return " " if character == "\u3000" else character


def lower(word: str) -> str:
    return "".join([fold(character).lower()[0] for character in word])


def is_han(word: str) -> bool:
    return all(FIRST_HAN <= ord(character) <= LAST_HAN for character in word)


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def kind_of(character: str) -> int:
    category = unicodedata.category(character)
    if category == "Zs":
        return SPACE
    if category in ("Cc", "Zl", "Zp"):
        return LINE_END
    if character.isascii() and character.isalnum():
        return DIGIT if character.isdigit() else LATIN
    if character.isalnum():
        if is_han(character):
            return HAN
        stands_alone = unicodedata.east_asian_width(character) in "WH" or category[0] == "N"
        is_hangul = "\u1100" <= character <= "\u11ff" or "\uac00" <= character <= "\ud7a3"
        return SINGLE if stands_alone and not is_hangul and category != "Nd" else LETTER
    if category in ("Mn", "Mc") and not "\ufe00" <= character <= "\ufe0f":
        return MARK
    return _ASCII_KINDS.get(character, PUNCTUATION)


@functools.cache
def characters() -> Characters:
    def derive() -> dict[str, Array]:
        every = "".join(map(chr, range(LAST_POINT + 1)))
        kinds = np.array([kind_of(fold(character)) for character in every], np.uint8)
        return {"kinds": kinds, "lower": code_points(lower(every))}

    return Characters(**cached("characters", unicodedata.unidata_version, derive))
