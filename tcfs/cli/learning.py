"""The commands that weigh and classify."""

from typing import Annotated, Any

import typer

import tcfs
from tcfs.api.table import Summary
from tcfs.cli.commands import (
    OUTPUT,
    READING,
    SCOPE,
    Group,
    IndexPath,
    command,
    opened,
    option,
    selection_options,
)
from tcfs.errors import UsageError

ModelPath = Annotated[str, typer.Argument(metavar="MODEL", help="The model's file.")]

WEIGHTING = [option("weighting", str, "NAME", "A weighting from `tcfs methods`. Default: tfidf.")]
SUBLINEAR = [option("sublinear", bool, "", "Use 1 + ln tf.")]
CLASSIFIER = [option("classifier", str, "NAME", "A classifier from `tcfs methods`. Default: svm.")]
NEIGHBORS = [option("neighbors", int, "K", "How many vote. Default: 35 for fknn, 5 for knn.")]
SWEEP = [
    option("method", list, "NAMES", "Selection methods, divided by commas. Default: chi2."),
    option("top", list, "SIZES", "Vocabulary sizes. Default: 100,500,2000."),
    option("weighting", list, "NAMES", "Weightings. Default: tfidf."),
    option("classifier", list, "NAMES", "Classifiers. Default: svm."),
    option("folds", int, "N", "Stratified folds. Default: 5."),
    option("seed", int, "N", "Decides the folds. Default: 0."),
    option("train", str, "QUERY", "Train on these documents, instead of folds."),
    option("test", str, "QUERY", "Test on these. Either side defaults to the rest."),
    option(
        "baseline",
        bool,
        "",
        "Add rows that keep all terms. Default: yes.",
        "--baseline/--no-baseline",
    ),
    option("per_class", bool, "", "Show the best setting's figures for each class."),
    option("confusion", bool, "", "Show its confusion matrix."),
    option(
        "mistakes", int, "N", "Show its most confident mistakes, likely wrong labels; 0 is all."
    ),
    option("plot", str, "FILE", "Draw F1 against size, as .png, .svg or .pdf."),
]


def _vocabulary_options(*without: str) -> Group:
    return selection_options(
        *("phrases", "target", "classes", *without),
        top="The size of the whole vocabulary; 0 is all. Default: 1000.",
        min_length="The fewest characters in a term. Default: 1.",
        stopwords="A stop list: a file, builtin or none. Repeatable. Default: none.",
        combine="How the classes' lists become one. Default: round-robin.",
    )


@command(
    SWEEP,
    SUBLINEAR,
    NEIGHBORS,
    _vocabulary_options("method", "top"),
    SCOPE,
    OUTPUT,
    example="evaluate indexes/demo --method chi2,ig,cover --top 20,50,200 --classifier nb",
)
def evaluate(index: IndexPath, **options: Any) -> Any:
    """Compare methods, sizes, weightings and classifiers by cross-validation.

    Selection, filters and weights see only the training fold, and copies of a text share a fold.
    """
    wanted = {
        name: options.pop(name)
        for name in ("per_class", "confusion", "mistakes")
        if name in options
    }
    if len(wanted) > 1 or wanted.get("mistakes", 0) < 0:
        raise UsageError("Ask for one of --per-class, --confusion and --mistakes N, with N from 0.")
    scorecard = opened(index).evaluate(**options)
    if "mistakes" in wanted:
        return scorecard.mistakes[: wanted["mistakes"] or None]
    return getattr(scorecard, *wanted) if wanted else scorecard


@command(
    WEIGHTING,
    SUBLINEAR,
    CLASSIFIER,
    NEIGHBORS,
    _vocabulary_options(),
    SCOPE,
    OUTPUT,
    example="train indexes/demo news.model --method cover --top 200 --sublinear",
)
def train(index: IndexPath, model: ModelPath, **options: Any) -> Any:
    """Fit a classifier, and save it as one file that needs no index."""
    trained = opened(index).train(model, **options)
    facts = {"model": model, "terms": len(trained.terms), "classes": trained.classes}
    return Summary(facts, [f"Wrote {model}: {trained}."], trained.warnings)


@command(
    [option("text", list, "TEXT", "Classify this text. Repeatable.")],
    READING,
    OUTPUT,
    example="predict news.model --text 球队赢得了比赛",
)
def predict(
    model: ModelPath,
    sources: Annotated[
        list[str] | None,
        typer.Argument(metavar="SOURCE...", help="As for build. Plain text has a document a line."),
    ] = None,
    **options: Any,
) -> Any:
    """Classify new documents, and show the terms behind each answer."""
    given = [*(sources or ()), *filter(None, [options.pop("text", None)])]
    if not given:
        raise UsageError("Name a file or folder to classify, or give --text.")
    return tcfs.load_model(model).predict_sources(*given, **options)


@command(
    WEIGHTING,
    SUBLINEAR,
    _vocabulary_options(),
    SCOPE,
    example="vectors indexes/demo --weighting tfgini --top 200 -o vectors.npz",
)
def vectors(
    index: IndexPath,
    output: Annotated[
        str,
        typer.Option("--output", "-o", metavar="FILE", help="A .npz, or LIBSVM's .svm or .libsvm."),
    ],
    **options: Any,
) -> Any:
    """Save the weighted matrix, with its terms, labels and file names."""
    rows, columns = opened(index).vectors(output, **options).matrix.shape
    return Summary({}, [f"Wrote {output}: {rows:,} documents by {columns:,} terms."])
