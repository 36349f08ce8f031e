"""The `cover` selector, on corpora small enough to read and on seeded random ones."""

import numpy as np
import pytest
from scipy import sparse

from tcfs.stats import cover as module
from tcfs.stats.cover import Choice, cover


def choose(texts: list[str], labels: list[str], size: int, banned: str = "") -> Choice:
    """Each letter of a text is a term (a is column 0); each digit of a label is a class."""
    letters = "abcdefghijklmnopqrstuvwxyz"
    counts = np.array([[text.count(letter) for letter in letters] for text in texts])
    members = np.array([[digit in label for digit in "0123"] for label in labels], dtype=int)
    eligible = np.array([letter not in banned for letter in letters])
    return cover(sparse.csc_array(counts), sparse.csr_array(members), eligible, size)


def spell(choice: Choice) -> str:
    return "".join(chr(ord("a") + term) for term in choice.terms)


def random_corpus(seed: int) -> tuple[sparse.csc_array, sparse.csr_array, np.ndarray]:
    """200 documents and 120 terms, of which term c marks class c, for 4 classes."""
    random = np.random.default_rng(seed)
    members = np.eye(4, dtype=int)[random.integers(4, size=200)]
    counts = random.poisson(0.1, (200, 120))
    counts[:, :4] += members * random.poisson(2, (200, 4))
    return sparse.csc_array(counts), sparse.csr_array(members), np.ones(120, bool)


def test_a_twin_waits_while_another_class_is_uncovered():
    # a and b mark all of class 0; c and d mark only three quarters of classes 1 and 2.
    texts = ["ab"] * 4 + ["c", "c", "c", ""] + ["d", "d", "d", ""]
    choice = choose(texts, list("000011112222"), 4)
    assert dict(zip(spell(choice)[:3], choice.classes, strict=False)) == {"a": 0, "c": 1, "d": 2}
    assert spell(choice)[3] == "b"
    assert choice.gains[3] < choice.gains[:3].min()


def test_a_twin_waits_while_part_of_its_own_class_is_uncovered():
    texts = ["ab"] * 5 + ["c"] * 4 + [""] * 9
    assert spell(choose(texts, ["0"] * 9 + ["1"] * 9, 2)) == "ac"


def test_a_term_in_every_document_comes_last():
    assert spell(choose(["ab", "ab", "ac", "ac"], list("0011"), 3)) == "bca"


def test_a_document_may_have_several_labels_and_a_class_none():
    choice = choose(["a", "a", "ab", "b", "b", "c", "c"], ["0", "0", "02", "2", "2", "3", "3"], 3)
    assert dict(zip(spell(choice), choice.classes, strict=True)) == {"a": 0, "b": 2, "c": 3}


def test_only_eligible_terms_that_occur_are_chosen():
    assert sorted(spell(choose(["ab", "ab", "c", "c"], list("0011"), 26, banned="a"))) == ["b", "c"]


@pytest.mark.parametrize(
    ("texts", "size", "banned"), [(["a", "b"], 0, ""), (["a", "b"], 2, "ab"), (["", ""], 2, "")]
)
def test_nothing_to_choose_gives_empty_arrays(texts, size, banned):
    assert [len(array) for array in choose(texts, ["0", "1"], size, banned)] == [0, 0, 0]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("labels", [["1"], ["1", "1"], ["1", "2"], ["12", "12"]])
def test_terms_that_tell_nothing_fill_the_list_in_column_order(labels):
    choice = choose(["abc"] * len(labels), labels, 3)
    assert spell(choice) == "abc"
    assert choice.classes.tolist() == [1, 1, 1]
    assert choice.gains.tolist() == [0, 0, 0]


@pytest.mark.parametrize("seed", range(3))
def test_planted_terms_are_found_first(seed):
    choice = cover(*random_corpus(seed), 4)
    assert sorted(choice.terms) == [0, 1, 2, 3]
    assert choice.classes.tolist() == choice.terms.tolist()


@pytest.mark.parametrize(
    "limits", [{}, {"POOL": 20}, {"MAX_STEPS": 10}, {"MAX_CELLS": 200}], ids=str
)
def test_a_short_choice_is_a_prefix_of_a_full_one(limits, monkeypatch):
    for name, value in limits.items():
        monkeypatch.setattr(module, name, value)
    corpus = random_corpus(0)
    full = cover(*corpus, 1000)
    assert sorted(full.terms) == list(range(120))
    assert sorted(full.terms[:4]) == [0, 1, 2, 3]
    assert np.isfinite(full.gains).all() and (full.gains >= 0).all()
    for size in (1, 7, 15, 50):
        for short, long in zip(cover(*corpus, size), full, strict=True):
            assert short.tolist() == long[:size].tolist()


def test_of_two_equal_terms_the_lower_column_comes_first():
    counts, members, _ = random_corpus(0)
    doubled = sparse.hstack([counts, counts], format="csc")
    place = np.argsort(cover(doubled, members, np.ones(240, bool), 240).terms)
    assert (place[:120] < place[120:]).all()


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.int32, np.uint64])
def test_the_integer_type_does_not_matter(dtype):
    counts, members, eligible = random_corpus(0)
    choice = cover(counts.astype(dtype), members.astype(dtype), eligible, 30)
    assert choice.terms.tolist() == cover(counts, members, eligible, 30).terms.tolist()
