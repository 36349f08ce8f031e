"""The calls behind the plots, on a corpus small enough to count by hand."""

import pytest

from tcfs.api import charts

ROWS = [
    ("apple pie apple", "fruit"),
    ("apple fresh", "fruit"),
    ("leek fresh", "greens"),
    ("leek pie", "greens"),
    ("leek apple", "greens"),
    ("kale", "greens"),
]


@pytest.fixture
def index(index_of):
    return index_of(ROWS)


def test_contrast_puts_the_selection_before_the_backdrop(index):
    assert index.contrast("fruit", top=1) == [
        {"term": "apple", "rank": 1, "rate": 1, "rate_elsewhere": 0.25},
        {"term": "fresh", "rank": None, "rate": 0.5, "rate_elsewhere": 0.25},
        {"term": "pie", "rank": None, "rate": 0.5, "rate_elsewhere": 0.25},
    ]


def test_contrast_shows_an_avoided_term_that_the_class_never_has(index):
    first = index.contrast("fruit", direction="negative", top=1)[0]
    assert first == {"term": "leek", "rank": 1, "rate": 0, "rate_elsewhere": 0.75}


@pytest.mark.parametrize("limit", [1, 2, 7, 50])
@pytest.mark.parametrize("options", [{}, {"method": "cover"}, {"phrases": True, "top": 0}])
def test_contrast_keeps_to_its_limit_and_repeats_no_term(demo, limit, options):
    terms = demo.contrast("体育", limit, **options)["term"]
    assert len(set(terms)) == len(terms) <= limit


def test_rates_are_shares_of_each_class(index):
    assert index.rates("apple", "leek")["rate"] == [1, 0.25, 0, 0.75]
    assert index.rates("apple", among=["target"], target="pie")["rate"] == [0.5]


def test_examples_are_one_a_document_from_the_named_class(index):
    assert index.examples("apple")["class"] == ["fruit", "fruit", "greens"]
    assert index.examples("apple", "greens")["left"] == ["leek "]
    assert index.examples("apple", "rest", limit=1, target="pie").total == 2


def test_many_lists_share_a_previews_rows(demo, monkeypatch):
    monkeypatch.setattr(charts, "PREVIEW_ROWS", 10)
    preview = demo.preview()
    assert preview == demo.select(top=2)
    assert [each["terms"] for each in preview.lists] == [20] * 5
