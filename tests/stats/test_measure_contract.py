"""Every selection measure against a slow implementation, and on degenerate tables."""

import math
import random
import statistics
from collections import Counter

import numpy as np
import pytest
from scipy import stats

import tcfs

SCOPES = {row["name"]: row["scope"] for row in tcfs.methods() if row["kind"] == "selection"}
CLOSED_FORM = [name for name in SCOPES if name != "cover"]
PER_CLASS = [name for name in SCOPES if SCOPES[name] == "class"]
ON_TOKENS = ("log-likelihood", "log-ratio")
SIGNED = ("mi", "odds-ratio", "log-ratio")
UNFILTERED = {"top": 0, "min_length": 1, "stopwords": "none", "min_class_df": 1}


def build(factory, rows):
    path = factory.mktemp("measures") / "index"
    tcfs.build(path, rows, analyzer="whitespace")
    return tcfs.open(path)


def x_ln(x, top, bottom):
    return x * math.log(top / bottom) if x else 0


def g2(a, b, c, d):
    table = np.array([[a, b], [c, d]])
    expected = stats.contingency.expected_freq(table)
    return 2 * sum(map(x_ln, table.ravel(), table.ravel(), expected.ravel()))


class Slow:
    """The formulas, one term and one class at a time."""

    def __init__(self, rows):
        self.documents = [(Counter(r["text"].split()), r["label"]) for r in rows if r["label"]]
        self.terms = sorted({term for counts, _ in self.documents for term in counts})
        self.classes = sorted({name for _, names in self.documents for name in names})

    def sides(self, name):
        return [[tf for tf, names in self.documents if (name in names) == x] for x in (True, False)]

    def cells(self, term, name, on_tokens=False):
        if on_tokens:
            a, b = (sum(tf[term] for tf in side) for side in self.sides(name))
            inside, outside = (sum(tf.total() for tf in side) for side in self.sides(name))
        else:
            a, b = (sum(term in tf for tf in side) for side in self.sides(name))
            inside, outside = map(len, self.sides(name))
        return a, b, inside - a, outside - b

    def sign(self, method, term, name):
        a, b, c, d = self.cells(term, name, method in ON_TOKENS)
        return np.sign(a * d - b * c)

    def pair(self, method, term, name):
        a, b, c, d = self.cells(term, name, method in ON_TOKENS)
        total, df, n, delta = a + b + c + d, a + b, a + c, a * d - b * c
        if not (margins := df * (total - df) * n * (total - n)):
            return 0
        chi2 = total * delta**2 / margins
        tfs = [tf[term] for tf in self.sides(name)[0]]
        cf = sum(tf[term] for tf, _ in self.documents)
        tail = "greater" if delta >= 0 else "less"

        def ichi(spread):
            return math.log(1 + max(tfs)) * chi2 / (spread(tfs) + 0.001 if n > 1 else 1)

        def quantile(rate):
            return statistics.NormalDist().inv_cdf(min(max(rate, 0.0005), 0.9995))

        return {
            "chi2": lambda: stats.chi2_contingency([[a, b], [c, d]], correction=False)[0],
            "chi2-simplified": lambda: delta**2 / (df * (total - df)),
            "two-stage": lambda: cf * a / n * a / df,
            "ichi": lambda: ichi(statistics.stdev),
            "ichi-variance": lambda: ichi(statistics.variance),
            "mi": lambda: math.log(a * total / (df * n)),
            "g2": lambda: g2(a, b, c, d),
            "fisher": lambda: -math.log(stats.fisher_exact([[a, b], [c, d]], tail)[1]),
            "bns": lambda: abs(quantile(a / n) - quantile(b / (total - n))),
            "odds-ratio": lambda: math.log((a + 0.5) * (d + 0.5) / ((b + 0.5) * (c + 0.5))),
            "jlh": lambda: max(0, (a / n - df / total) * (a / n) / (df / total)),
            "log-likelihood": lambda: g2(a, b, c, d),
            "log-ratio": lambda: math.log2((a or 0.5) / n / ((b or 0.5) / (total - n))),
        }[method]()

    def overall(self, method, term):
        tables = [self.cells(term, name) for name in self.classes]
        total, df, held = len(self.documents), sum(tables[0][:2]), sum(t[0] for t in tables)
        if method == "df":
            return df
        if method == "centroid-gini":
            z = [np.mean([self.unit(tf, term) for tf in self.sides(c)[0]]) for c in self.classes]
            return sum(x * x for x in z) / sum(z) ** 2 if sum(z) else 0

        def odds(p):
            return (total**2 - 1) ** (2 * p - 1) if p in (0, 1) else p / (1 - p)

        def summand(a, b, c, _):
            n, p = a + c, a / held
            present = x_ln(a / total, a * total, df * n)
            return {
                "ece": present,
                "ig": present + x_ln(c / total, c * total, (total - df) * n),
                "wet": df / total * n / total * abs(math.log(odds(p) / odds(n / total))),
                "gini": (a / n * p) ** 2,
                "dfs": p / (c / n + b / (total - n) + 1),
            }[method]

        return sum(summand(*table) for table in tables)

    def unit(self, tf, term):
        def weight(word):
            df = sum(word in other for other, _ in self.documents)
            return tf[word] * math.log(len(self.documents) / df)

        return weight(term) / (math.hypot(*map(weight, tf)) or 1)


@pytest.fixture(scope="module", params=[1, 2], ids=["one label", "several labels"])
def generated(request, tmp_path_factory):
    draw = random.Random(request.param)
    rows = [{"text": "all w1 w1 alone", "label": ["single"]}]
    for number in range(45):
        labels = draw.sample("abc", draw.randint(1, request.param)) if number % 9 else []
        words = draw.choices(range(14), [1 / rank for rank in range(1, 15)], k=draw.randint(0, 9))
        marks = [f"m{name}" for name in labels if draw.random() < 0.6]
        text = " ".join(["all", *marks, *(f"w{word}" for word in words)])
        rows.append({"text": text if labels else f"{text} unlabelled", "label": labels})
    return build(tmp_path_factory, rows), Slow(rows)


@pytest.mark.parametrize("direction", ["positive", "negative", "both"])
@pytest.mark.parametrize("method", PER_CLASS)
def test_a_class_list_equals_the_slow_one(generated, method, direction):
    index, slow = generated
    signs = {"positive": [1], "negative": [-1], "both": [-1, 0, 1]}[direction]
    table = index.select(method, direction=direction, **UNFILTERED)
    for name in slow.classes:
        terms = [term for term in slow.terms if slow.sign(method, term, name) in signs]
        if method == "mi":
            terms = [term for term in terms if slow.cells(term, name)[0]]
        if method == "two-stage":
            terms = [term for term in terms if slow.pair("chi2", term, name) > 3.84]
        rows = [row for row in table if row["class"] == name]
        expected = {term: slow.pair(method, term, name) for term in terms}
        assert {row["term"]: row["score"] for row in rows} == pytest.approx(expected, abs=1e-9)
        assert all(tuple(map(row.get, "ABCD")) == slow.cells(row["term"], name) for row in rows)
        key = abs if method in SIGNED else float
        assert rows == sorted(rows, key=lambda row: (-key(row["score"]), row["term"]))
        assert [row["rank"] for row in rows] == list(range(1, len(rows) + 1))


@pytest.mark.parametrize("method", [name for name in CLOSED_FORM if name not in PER_CLASS])
def test_a_global_list_equals_the_slow_one(generated, method):
    index, slow = generated
    table = index.select(method, **UNFILTERED)
    expected = {term: slow.overall(method, term) for term in slow.terms}
    assert dict(zip(table["term"], table["score"], strict=True)) == pytest.approx(expected)
    assert table["score"] == sorted(table["score"], reverse=True)
    assert set(table["class"]) == {None}


@pytest.mark.parametrize("direction", ["positive", "negative"])
@pytest.mark.parametrize("combine", ["max", "avg", "sum"])
def test_combined_scores_count_only_pairs_in_the_direction(generated, combine, direction):
    index, slow = generated
    parts = {}
    for name in slow.classes:
        share = len(slow.sides(name)[0]) / len(slow.documents) if combine == "avg" else 1
        for term in slow.terms:
            if slow.sign("g2", term, name) == (1 if direction == "positive" else -1):
                parts.setdefault(term, []).append(share * slow.pair("g2", term, name))
    expected = {term: (max if combine == "max" else sum)(each) for term, each in parts.items()}
    table = index.select("g2", combine=combine, direction=direction, **UNFILTERED)
    assert dict(zip(table["term"], table["score"], strict=True)) == pytest.approx(expected)


@pytest.mark.parametrize("rate", [0.01, 0.3, 1])
@pytest.mark.parametrize("method", ["chi2", "g2", "fisher"])
def test_fdr_is_benjamini_hochberg_in_each_class(generated, method, rate):
    index, slow = generated
    table = index.select(method, fdr=rate, **UNFILTERED)
    for name in slow.classes:
        scores = np.array([slow.pair(method, term, name) for term in slow.terms])
        p = np.exp(-scores).clip(max=1) if method == "fisher" else stats.chi2.sf(scores, 1)
        adjusted = stats.false_discovery_control(p)
        expected = {
            term: own
            for term, own, q in zip(slow.terms, p, adjusted, strict=True)
            if q <= rate and slow.sign(method, term, name) > 0
        }
        found = {row["term"]: row["p"] for row in table if row["class"] == name}
        assert found == pytest.approx(expected)


DEGENERATE = {
    "two documents": [("x y", "a"), ("y z", "b")],
    "equal texts": [("x", "a"), ("x", "b")],
    "a class with no token": [("x x", "a"), ("x", "a"), ("。", "b")],
    "a class of every document": [
        {"text": "x y", "label": ["a", "b"]},
        {"text": "y", "label": ["a"]},
    ],
    "no term at all": [("。", "a"), ("！", "b")],
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", DEGENERATE)
def test_no_degenerate_table_scores_nan(tmp_path_factory, name):
    index = build(tmp_path_factory, DEGENERATE[name])
    for method in SCOPES:
        for combine in (None, "sum"):
            table = index.select(method, direction="both", combine=combine, **UNFILTERED)
            assert np.isfinite(table["score"]).all(), method
            assert len(table) or "Nothing passed" in table.warnings[-1]


@pytest.mark.parametrize("method", SCOPES)
def test_a_term_explanation_gives_the_rank_that_select_does(generated, method):
    index, slow = generated
    for extra in ({}, {"direction": "both", "max_p": 0.5}, {"combine": "round-robin"}):
        options = {"method": method, "top": 0, "min_df": 2, **extra}
        ranks = {(row["class"], row["term"]): row["rank"] for row in index.select(**options)}
        for row in index.term(*slow.terms[:8], "unlabelled", "absent", **options):
            expected = ranks.get((row["class"], row["term"]), ranks.get((None, row["term"])))
            assert row["rank"] == expected
            assert (row["hidden_by"] is None) == (expected is not None)


@pytest.mark.parametrize(
    ("formula", "method"),
    [
        ("N*(A*D-B*C)^2/(df*(N-df)*n*(N-n))", "chi2"),
        ("Ｎ×（a＊d−b＊c）²÷(df*(N-df)*n*(N-n))", "chi2"),
        ("log(1+tf_max)*chi2/where(n==1, 1, tf_std+alpha)", "ichi"),
        ("max(tpr-df/N, 0)*tpr/(df/N)", "jlh"),
    ],
)
def test_a_formula_equals_the_measure_that_it_spells(generated, formula, method):
    ours, theirs = (
        {(r["class"], r["term"]): r["score"] for r in generated[0].select(**how, **UNFILTERED)}
        for how in ({"formula": formula}, {"method": method})
    )
    assert ours == pytest.approx(theirs)
