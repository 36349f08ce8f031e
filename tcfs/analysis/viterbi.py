"""Words that the dictionary lacks: Viterbi's algorithm over jieba's hidden Markov model.

Each Han character begins a word, ends one, lies in its middle or is a single. A state can follow
only two others, so a character's four back pointers fit in one byte.
"""

import numpy as np

from tcfs.analysis.characters import FIRST_HAN
from tcfs.analysis.dictionary import Dictionary
from tcfs.analysis.spans import Text, point_at
from tcfs.arrays import Array
from tcfs.arrays.kernels import step

BEGIN, END, MIDDLE, SINGLE = range(4)


@step
def label_unknown_run(text: Text, model: Dictionary, states: Array, first: int, last: int) -> None:
    """Leave each character's likeliest state in `states`, which holds back pointers meanwhile."""
    row = (point_at(text, first) - FIRST_HAN) * 4
    begin = model.start[BEGIN] + model.emission[row + BEGIN]
    end = model.start[END] + model.emission[row + END]
    middle = model.start[MIDDLE] + model.emission[row + MIDDLE]
    single = model.start[SINGLE] + model.emission[row + SINGLE]
    for at in range(first + 1, last):
        row = (point_at(text, at) - FIRST_HAN) * 4
        to_begin, from_begin = likelier(model, row, BEGIN, END, end, SINGLE, single)
        to_end, from_end = likelier(model, row, END, BEGIN, begin, MIDDLE, middle)
        to_middle, from_middle = likelier(model, row, MIDDLE, BEGIN, begin, MIDDLE, middle)
        to_single, from_single = likelier(model, row, SINGLE, END, end, SINGLE, single)
        begin, end, middle, single = to_begin, to_end, to_middle, to_single
        states[at - first] = from_begin | from_end | from_middle | from_single
    state = SINGLE if single >= end else END
    for at in range(last - first - 1, -1, -1):
        states[at], state = state, states[at] >> 2 * state & 3


@step
def likelier(
    model: Dictionary, row: int, state: int, one: int, one_score: float, other: int, score: float
) -> tuple[float, int]:
    """The better of the two ways into a state: its score, and its back pointer in place."""
    emission = model.emission[np.uint64(row + state)]
    by_one = one_score + model.transition[one * 4 + state] + emission
    by_other = score + model.transition[other * 4 + state] + emission
    return (by_other, other << 2 * state) if by_other >= by_one else (by_one, one << 2 * state)
