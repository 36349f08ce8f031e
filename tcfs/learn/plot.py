"""F1 against the size of the vocabulary, a line for each setting."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from tcfs.arrays.files import replacing
from tcfs.errors import UsageError, import_extra
from tcfs.learn.features import ALL_TERMS

FORMATS = (".png", ".svg", ".pdf")
MARKERS = "osD^vP*X"


def check_plot(path: Path) -> None:
    """Fail before a long sweep rather than after it."""
    if path.suffix.lower() not in FORMATS:
        raise UsageError(f"--plot writes {', '.join(FORMATS)}, not {path.name}.")
    import_extra("matplotlib.figure", "plot")


def plot_sweep(rows: Iterable[Mapping[str, Any]], path: Path) -> None:
    rows = list(rows)
    varying = [k for k in ("weighting", "classifier") if len({row[k] for row in rows}) > 1]
    lines: dict[tuple[str, ...], list[Mapping[str, Any]]] = {}
    for row in sorted(rows, key=lambda row: row["terms"]):
        lines.setdefault(tuple(row[key] for key in ("method", *varying)), []).append(row)
    sizes = sorted({row["top"] or row["terms"] for row in rows if row["method"] != ALL_TERMS})
    figure = import_extra("matplotlib.figure", "plot").Figure((10, 4.2), layout="constrained")
    for axes, kind in zip(figure.subplots(1, 2), ("macro", "micro"), strict=True):
        for number, ((method, *rest), points) in enumerate(lines.items()):
            values = [point[f"{kind}_f1"] for point in points]
            style = {"color": f"C{number}", "linewidth": 1.4}
            if method == ALL_TERMS:
                axes.axhline(values[0], ls="--", label=", ".join(["all terms", *rest]), **style)
            else:
                axes.errorbar(
                    [point["top"] or point["terms"] for point in points],
                    values,
                    [point[f"{kind}_f1_std"] or 0 for point in points],
                    marker=MARKERS[number % len(MARKERS)],
                    markersize=4,
                    capsize=2,
                    label=", ".join([method, *rest]),
                    **style,
                )
        axes.set(xscale="log", xlabel="Terms kept", ylabel=f"{kind.title()}-F1")
        axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
        axes.minorticks_off()
        axes.grid(alpha=0.3)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    with replacing(path) as draft:
        figure.savefig(draft, format=path.suffix[1:].lower(), dpi=160)
