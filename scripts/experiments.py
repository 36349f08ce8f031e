"""Rerun the papers' comparisons, and test `cover` against scikit-learn's selectors.

    experiments.py two-stage CORPUS      CHI against the two-stage method
    experiments.py ichi CORPUS           ICHI against CHI, IG, MI, ECE and DF
    experiments.py tfgini CORPUS         TF-GINI against TF-IDF, with fkNN
    experiments.py cover CORPUS          cover at k terms against chi2 at k, 2k and 4k

CORPUS is any labelled source. Duplicates are removed first. Figures are macro-F1 in per cent.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from measuring import print_table

import tcfs

SIZES = [100, 200, 500, 1000, 2000]
COVER_SIZES = [100, 250, 500]
COVER_SEEDS = (101, 102, 103)  # cover was tuned on 0, 1 and 2

# The papers drop stop words and single characters, and keep rare words.
AS_PUBLISHED = {"stopwords": "builtin", "min_length": 2, "min_class_df": 1, "baseline": False}


def tabulate(results: list[dict[str, Any]], *keys: str) -> None:
    lines: dict[tuple[str, ...], list[str]] = {}
    for row in results:
        lines.setdefault(tuple(row[key] for key in keys), []).append(f"{100 * row['macro_f1']:.1f}")
    header = [*keys, *map(str, dict.fromkeys(row["top"] for row in results))]
    print_table(header, [(*setting, *scores) for setting, scores in sorted(lines.items())])


def two_stage(index: tcfs.Index) -> None:
    results = index.evaluate("chi2,two-stage", SIZES, "tfidf", "svm,nb", **AS_PUBLISHED)
    tabulate(list(results), "classifier", "method")


def ichi(index: tcfs.Index) -> None:
    methods = "ichi,ichi-variance,chi2,ig,mi,ece,df"
    results = index.evaluate(methods, SIZES, combine="max", direction="both", **AS_PUBLISHED)
    tabulate(list(results), "method")


def tfgini(index: tcfs.Index) -> None:
    """On the ten largest classes; with the corpus's own split if it has one."""
    rows = list(index.documents())
    labels = [[row["class"]] if isinstance(row["class"], str) else row["class"] for row in rows]
    largest = dict(Counter(label for own in labels for label in own).most_common(10))
    kept = [
        {"text": row["text"], "label": chosen, "split": row.get("split", "")}
        for row, own in zip(rows, labels, strict=True)
        if (chosen := [label for label in own if label in largest])
    ]
    tcfs.build(index.path.with_name("ten"), kept, keep="split", stem="english")
    split = {"test": "split:test"} if "split" in index.info()["fields"] else {}
    results = tcfs.open(index.path.with_name("ten")).evaluate(
        "gini", SIZES, "tfidf,tfgini,tfig,tfwet", "fknn", **split, **AS_PUBLISHED
    )
    tabulate(list(results), "weighting")


def cover(index: tcfs.Index) -> None:
    """Every selector's terms go to the same linear SVM on sublinear TF-IDF."""
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.model_selection import train_test_split

    texts, labels = map(
        np.array,
        zip(*((r["text"], r["class"]) for r in index.documents()), strict=True),
        [object, str],
    )
    counter = CountVectorizer(analyzer=index.cut)
    counts = counter.fit_transform(texts)
    words = [any(map(str.isalpha, term)) for term in counter.get_feature_names_out()]
    counts, results = counts[:, words], []
    for seed in COVER_SEEDS:
        sides = train_test_split(
            counts, labels, test_size=1 / 3, stratify=labels, random_state=seed
        )
        results.append(_cover_split(*sides))
    means = {name: np.mean([each[name] for each in results], axis=0) for name in results[0]}
    print_table(
        ("Selector", *(f"k = {size}" for size in COVER_SIZES), "Mean"),
        [(name, *(f"{100 * f1:.2f}" for f1 in (*f1s, f1s.mean()))) for name, f1s in means.items()],
    )


def _cover_split(train: Any, test: Any, labels: Any, truth: Any) -> dict[str, list[float]]:
    from sklearn.feature_extraction.text import TfidfTransformer
    from sklearn.feature_selection import chi2
    from sklearn.metrics import f1_score
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    from tcfs.sklearn import score_func

    def f1(scores: Any, size: int) -> float:
        terms = np.argsort(-np.nan_to_num(scores), kind="stable")[:size]
        model = make_pipeline(TfidfTransformer(sublinear_tf=True), LinearSVC(random_state=0))
        predicted = model.fit(train[:, terms], labels).predict(test[:, terms])
        return f1_score(truth, predicted, average="macro")

    weighted = TfidfTransformer(sublinear_tf=True).fit_transform(train)
    by_chi2 = [chi2(matrix, labels)[0] for matrix in (train, weighted)]
    sparse_svm = LinearSVC(penalty="l1", random_state=0).fit(weighted, labels)
    ours = score_func("cover", top=max(COVER_SIZES))(train, labels)
    results = {
        "cover at k": [f1(ours, size) for size in COVER_SIZES],
        "L1 SVM at k": [f1(np.abs(sparse_svm.coef_).max(axis=0), size) for size in COVER_SIZES],
    }
    for times, name in ((1, "k"), (2, "2k"), (4, "4k")):
        for scores, basis in zip(by_chi2, ("counts", "TF-IDF"), strict=True):
            results[f"chi2 on {basis} at {name}"] = [f1(scores, times * k) for k in COVER_SIZES]
    return results


EXPERIMENTS = {"two-stage": two_stage, "ichi": ichi, "tfgini": tfgini, "cover": cover}


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("experiment", choices=EXPERIMENTS)
    parser.add_argument("corpus", type=Path)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        tcfs.build(Path(folder) / "index", given.corpus)
        with tcfs.open(Path(folder) / "index") as index:
            index.delete(duplicates=True, conflicts=True)
            EXPERIMENTS[given.experiment](index)


if __name__ == "__main__":
    main()
