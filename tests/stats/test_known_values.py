"""Selection measures against values worked by hand and published ones."""

import math

import numpy as np
import pytest

import tcfs
from tcfs.stats.registry import MEASURES

UNFILTERED = {"top": 0, "min_length": 1, "stopwords": "none"}


@pytest.fixture(scope="module")
def worked(tmp_path_factory):
    """The term t has A = 3, B = 1, C = 1 and D = 5."""
    inside = [("t " * tf + "pad", "in") for tf in (3, 1, 2, 0)]
    path = tmp_path_factory.mktemp("worked") / "index"
    tcfs.build(path, [*inside, ("t pad", "out"), *[("pad", "out")] * 5], analyzer="whitespace")
    return tcfs.open(path)


@pytest.mark.parametrize(
    ("method", "value"),
    [
        ("chi2", 3.402778),
        ("chi2-simplified", 8.166667),
        ("two-stage", 3.9375),
        ("ichi", 3.651139),
        ("ichi-variance", 2.828654),
        ("ig", 0.177741),
        ("mi", 0.628609),
        ("ece", 0.101036),
        ("wet", 0.601631),
        ("gini", 0.318142),
        ("dfs", 0.626186),
        ("g2", 3.554818),
        ("fisher", -math.log(25 / 210)),
        ("bns", 1.641911),
        ("odds-ratio", 2.146581),
        ("jlh", 0.65625),
    ],
)
def test_the_hand_worked_table(worked, method, value):
    row = next(r for r in worked.select(method, min_chi2=0, **UNFILTERED) if r["term"] == "t")
    assert row["score"] == pytest.approx(value, abs=1e-6)


@pytest.mark.parametrize(
    ("method", "cells", "value"),
    [
        ("chi2", (49, 27652, 141, 774106), 284.2863183),  # Manning, Raghavan and Schütze, 13.5
        ("g2", (110, 2442, 111, 29114), 270.721877),  # Dunning, 1993
        ("chi2", (3, 0, 0, 31774), 31777),
        ("g2", (5, 1995, 0, 100000), 39.330522),  # Apache Mahout
        ("g2", (6, 7567, 1924, 2426487), 0),
        ("jlh", (8, 0, 27, 999965), 6530.383673),  # Elasticsearch's manual
    ],
)
def test_published_tables_too_large_to_build(method, cells, value):
    a, b, c, d = np.array(cells, float)[:, None]
    table = object.__new__(tcfs.Contingency)
    vars(table).update(terms=[0], A=a, df=a + b, n=a + c, N=float(sum(cells)), D=d)
    (score,) = MEASURES[method].score(table)
    assert score >= 0
    assert score == pytest.approx(value, abs=1e-6)
