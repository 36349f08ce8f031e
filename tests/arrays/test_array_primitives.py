"""Strings, ragged arrays and array files, against plain Python."""

from itertools import accumulate

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tcfs import DamagedError
from tcfs.arrays import ranges
from tcfs.arrays.files import ArrayFile, narrow, replacing, write_arrays
from tcfs.arrays.strings import Strings, merge_sorted
from tcfs.arrays.threads import map_threads

# Long shared openings make ties beyond the first eight bytes.
WORD = st.lists(st.sampled_from(["a", "b", "abcdefg", "中", "国", "é", "𠮷", "\uffff"]), max_size=5)
WORDS = st.lists(WORD.map("".join), max_size=40)


@given(WORDS)
def test_strings_give_back_what_they_were_given(words):
    held, backwards = Strings.of(words), np.arange(len(words))[::-1]
    assert held.tolist() == [held[number] for number in range(len(held))] == words
    assert held.take(backwards).tolist() == held.tolist(backwards) == words[::-1]


@given(WORDS)
def test_strings_sort_by_code_point(words):
    distinct, numbers = Strings.of(words).sorted_unique()
    assert distinct.tolist() == sorted(set(words))
    assert distinct.tolist(numbers) == words


@given(WORDS, WORD.map("".join))
def test_sorted_strings_are_found_whole_and_by_prefix(words, wanted):
    words = sorted(set(words))
    held = Strings.of(words)
    assert held.find(wanted) == (words.index(wanted) if wanted in words else None)
    assert held.tolist(held.starting_with(wanted)) == [w for w in words if w.startswith(wanted)]
    # Whoosh's automata ask for what follows a word in this way.
    assert held.rank(f"{wanted}\0".encode()) == sum(word <= wanted for word in words)


@given(st.lists(WORDS, max_size=5))
def test_merging_maps_each_part_into_the_union(parts):
    parts = [sorted(set(part)) for part in parts]
    merged, maps = merge_sorted([Strings.of(part) for part in parts])
    assert merged.tolist() == sorted(set().union(*parts))
    assert [merged.tolist(numbers) for numbers in maps] == parts


@given(st.lists(st.lists(st.integers(0, 60_000), max_size=5), min_size=1), st.data())
def test_rows_are_taken_in_any_order(rows, data):
    wanted = data.draw(st.lists(st.integers(0, len(rows) - 1)))
    flat = np.array([value for row in rows for value in row], np.uint16)
    offsets = ranges.offsets_of([len(row) for row in rows])
    taken, bounds = ranges.take_rows(flat, offsets, np.array(wanted, int))
    assert taken.tolist() == [value for row in wanted for value in rows[row]]
    assert bounds.tolist() == [0, *accumulate(len(rows[row]) for row in wanted)]
    assert ranges.row_numbers(offsets).tolist() == [n for n, row in enumerate(rows) for _ in row]


@given(st.lists(st.integers(0, 30)), st.integers(1, 20))
def test_slices_cover_everything_and_stop_at_the_limit(weights, limit):
    pieces = [weights[piece] for piece in ranges.split_by_weight(np.array(weights, int), limit)]
    assert [weight for piece in pieces for weight in piece] == weights
    assert all(sum(piece[:-1]) <= limit for piece in pieces)


@pytest.mark.parametrize("offsets", [[], [1, 3], [0, 2], [0, 4], [0, 4, 3]])
def test_offsets_that_leave_the_array_are_unsound(offsets):
    assert not ranges.are_offsets(np.array(offsets, int), 3)


@pytest.mark.parametrize(("highest", "width"), [(255, 1), (256, 2), (65_536, 4), (2**32, 8)])
def test_narrowing_keeps_the_values(highest, width):
    narrowed = narrow(np.array([0, highest]))
    assert (narrowed.tolist(), narrowed.itemsize) == ([0, highest], width)


def test_threads_keep_the_order():
    assert map_threads(str, range(50), jobs=3) == [str(number) for number in range(50)]


@pytest.fixture
def written(tmp_path):
    arrays = {"none": np.empty(0, "u4"), "odd": np.arange(9)[::2], "真": np.array([True, False])}
    return tmp_path / "file", arrays, write_arrays(tmp_path / "file", arrays)


def test_a_file_gives_back_its_arrays(written):
    path, arrays, checksum = written
    file = ArrayFile(path, checksum)
    assert [(n, a.dtype, a.tolist()) for n, a in file.items()] == [
        (n, a.dtype, a.tolist()) for n, a in arrays.items()
    ]


def test_a_file_is_never_overwritten_or_taken_for_another(written):
    path, _, checksum = written
    with pytest.raises(FileExistsError):
        write_arrays(path, {})
    with pytest.raises(DamagedError, match="not the file that was committed"):
        ArrayFile(path, checksum + 1)


def test_every_byte_of_a_file_is_guarded(written):
    path = written[0]
    sound = path.read_bytes()
    for at in range(len(sound)):
        flipped = sound[:at] + bytes([sound[at] ^ 1 << at % 8]) + sound[at + 1 :]
        for number, content in enumerate([sound[:at], flipped]):
            (copy := path.with_name(f"{at}-{number}")).write_bytes(content)
            with pytest.raises(DamagedError, match=copy.name):
                ArrayFile(copy).verify()


def test_a_failed_replacement_leaves_the_old_file_alone(tmp_path):
    (path := tmp_path / "kept.txt").write_text("old")
    with pytest.raises(OSError, match=r"kept\.txt"), replacing(path) as draft:
        draft.write_text("half")
        raise OSError(28, "No space left on device")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("kept.txt", "old")]
