"""tcfs beside scikit-learn: a cross-validated sweep, the vectoriser, and the time `cover` takes.

    benchmark_learning.py CORPUS [--rounds 3]

CORPUS is any labelled source, with one label a document. Needs the `benchmark` extra.
"""

import argparse
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

SIZES = (100, 200, 500, 1000, 2000)
METHODS = "chi2,ig,df,mi"
FOLDS = 5


def class_counts(counts: Any, labels: Any) -> tuple[Any, Any, Any]:
    """A, df and n, as a scikit-learn user would get them for a score function of their own."""
    members = sparse.csr_array((np.ones(len(labels)), (labels, np.arange(len(labels)))))
    both = (members @ counts.sign()).toarray()
    return both, both.sum(axis=0), members.sum(axis=1)[:, None]


def sweep_fold(counts: Any, labels: Any, train: Any, test: Any) -> list[float]:
    """Each method is scored once a fold, and every size takes a prefix, as tcfs does."""
    from scipy.special import xlogy
    from sklearn.feature_extraction.text import TfidfTransformer
    from sklearn.feature_selection import chi2
    from sklearn.metrics import f1_score
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline

    sides = counts[train], counts[test]
    a, df, n = class_counts(sides[0], labels[train])
    holding, lacking = df.clip(min=1), (len(train) - df).clip(min=1)
    gain = (xlogy(a, a / holding) + xlogy(n - a, (n - a) / lacking)).sum(axis=0)
    association = np.where(a >= 5, a / (holding * n), 0).max(axis=0)
    results = []
    for scores in (np.nan_to_num(chi2(sides[0], labels[train])[0]), gain, df, association):
        fitting, testing = (side[:, np.argsort(-scores)[: max(SIZES)]] for side in sides)
        for size in SIZES:
            model = make_pipeline(TfidfTransformer(), MultinomialNB())
            predicted = model.fit(fitting[:, :size], labels[train]).predict(testing[:, :size])
            results += [f1_score(labels[test], predicted, average=a) for a in ("macro", "micro")]
    return results


def sweep(work: Path) -> None:
    """The peer, run as its own process, with its folds on all cores."""
    from concurrent.futures import ThreadPoolExecutor

    from peers import CORES
    from sklearn.model_selection import StratifiedKFold

    counts, labels = sparse.load_npz(work / "counts.npz"), np.load(work / "labels.npy")
    splits = StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(counts, labels)
    with ThreadPoolExecutor(CORES) as pool:
        print(np.mean(list(pool.map(lambda split: sweep_fold(counts, labels, *split), splits))))


def compare(corpus: Path, work: Path, rounds: int) -> None:
    import rjieba
    from measuring import TCFS, alternating, print_table, run, seconds
    from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

    import tcfs
    from tcfs.sklearn import Vectorizer

    tcfs.build(work / "index", corpus)
    index = tcfs.open(work / "index")
    texts, labels = zip(*((row["text"], row["class"]) for row in index.documents()), strict=True)
    counts = CountVectorizer(analyzer=index.cut).fit_transform(texts)
    sparse.save_npz(work / "counts.npz", counts, compressed=False)
    np.save(work / "labels.npy", np.unique(labels, return_inverse=True)[1])

    options = ["--method", METHODS, "--top", ",".join(map(str, SIZES)), "--classifier", "nb"]
    contests = {
        "Sweep of 4 methods, 5 sizes and 5 folds, whole process": (
            lambda: run(*TCFS, "evaluate", work / "index", *options, "--no-baseline"),
            lambda: run(sys.executable, __file__, work, "--sweep"),
        ),
        "fit_transform, against TfidfVectorizer with rjieba": (
            lambda: Vectorizer().fit_transform(texts, labels),
            lambda: TfidfVectorizer(tokenizer=rjieba.cut, token_pattern=None).fit_transform(texts),
        ),
    }
    rows = []
    for name, (ours, theirs) in contests.items():
        ours()
        sides = {"ours": partial(seconds, ours), "theirs": partial(seconds, theirs)}
        times = alternating(sides, rounds)
        rows.append((name, times["ours"], times["theirs"], times["theirs"] / times["ours"]))
    choosing = partial(seconds, lambda: tcfs.open(work / "index").select("cover", top=1000))
    rows.append(("cover, 1,000 terms", alternating({"": choosing}, rounds)[""], None, None))
    print_table(("Seconds", "tcfs", "scikit-learn", "Ratio"), rows)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--sweep", action="store_true", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.sweep:
        return sweep(given.corpus)
    with tempfile.TemporaryDirectory() as folder:
        return compare(given.corpus, Path(folder), given.rounds)


if __name__ == "__main__":
    main()
