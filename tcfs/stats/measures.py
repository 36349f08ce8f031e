"""Measures of one term against one class. Each docstring is what `tcfs methods` shows."""

import numpy as np

from tcfs.arrays import Array
from tcfs.arrays.kernels import kernel
from tcfs.stats.contingency import Contingency
from tcfs.stats.registry import chi2_p, measure

NEGLIGIBLE = 1e-17


def x_log_ratio(observed: Array, expected: Array) -> Array:
    """O ln(O/E), with 0 ln 0 = 0."""
    return observed * np.log(np.where(observed > 0, observed / expected, 1))


@measure("chi2")
def chi_square(table: Contingency) -> Array:
    """Pearson's chi-square, N(AD - BC)^2 over the four margins. The default."""
    return table.chi2


@measure("chi2-simplified")
def simplified_chi_square(table: Contingency) -> Array:
    """(AD - BC)^2 / (df (N - df)): chi-square's order within a class, on another scale."""
    return table.delta**2 / (table.df * (table.N - table.df))


def _stages(table: Contingency) -> dict[str, Array]:
    return {
        "frequency": table.cf.astype(int),
        "concentration": table.tpr,
        "dispersion": table.A / table.df,
    }


@measure("two-stage", chi2_gate=3.84, columns=_stages)
def two_stage(table: Contingency) -> Array:
    """Keep chi-square above --min-chi2, then rank by frequency x concentration x dispersion."""
    return table.cf * table.A**2 / (table.n * table.df)


@measure("ichi")
def improved_chi(table: Contingency) -> Array:
    """Chi-square x ln(1 + highest tf) / (standard deviation of tf in the class + alpha)."""
    return _improved_chi(table, table.tf_std)


@measure("ichi-variance")
def improved_chi_by_variance(table: Contingency) -> Array:
    """The other reading of ICHI, which divides by the variance. It favours rare words."""
    return _improved_chi(table, table.tf_var)


def _improved_chi(table: Contingency, spread: Array) -> Array:
    return np.log1p(table.tf_max) * table.chi2 / np.where(table.n == 1, 1, spread + table.alpha)


@measure("mi", signed=True, needs_presence=True)
def mutual_information(table: Contingency) -> Array:
    """Pointwise mutual information, ln(AN / (df n)). It favours rare words."""
    return np.log(table.A * table.N / (table.df * table.n))


@measure("g2", p_of_score=chi2_p)
def likelihood_ratio(table: Contingency) -> Array:
    """Dunning's likelihood ratio, 2 sum O ln(O/E). Sounder than chi-square on small counts."""
    excess = table.delta / table.N  # O - E in cells A and D; its negative in B and C
    total = sum(
        cell * np.log1p(np.where(cell > 0, sign * excess / (cell - sign * excess), 0))
        for cell, sign in zip(table.cells, (1, -1, -1, 1), strict=True)
    )
    return np.maximum(2 * total, 0)


@measure("fisher", p_of_score=lambda scores: np.exp(-scores))
def fisher_exact(table: Contingency) -> Array:
    """-ln of Fisher's exact one-sided p."""
    from scipy.special import gammaln

    # The lower tail of a table is the upper tail of its mirror image.
    a, b, c, d = np.where(table.delta >= 0, table.cells, (table.B, table.A, table.D, table.C))
    log_factorial = gammaln(np.arange(1, table.N + 2))
    margins = sum(log_factorial[m.astype(int)] for m in (a + b, c + d, a + c, b + d))
    cells = sum(log_factorial[cell.astype(int)] for cell in (a, b, c, d))
    tails = np.empty(len(a))
    _relative_tails(a, b, c, d, tails)
    return np.maximum(cells + log_factorial[-1] - margins - np.log(tails), 0)


@kernel
def _relative_tails(a: Array, b: Array, c: Array, d: Array, tails: Array) -> None:
    """The probability of this table or a more extreme one, over that of this table."""
    for row in range(len(tails)):
        term = total = 1.0
        moved = 0
        while term > total * NEGLIGIBLE:
            term *= (
                (b[row] - moved) * (c[row] - moved) / ((a[row] + moved + 1) * (d[row] + moved + 1))
            )
            total += term
            moved += 1
        tails[row] = total


@measure("bns")
def bi_normal_separation(table: Contingency) -> Array:
    """Forman's bi-normal separation: the gap between the normal quantiles of the two rates."""
    from scipy.special import ndtri

    inside, outside = (ndtri(rate.clip(0.0005, 0.9995)) for rate in (table.tpr, table.fpr))
    return np.abs(inside - outside)


@measure("odds-ratio", signed=True)
def log_odds_ratio(table: Contingency) -> Array:
    """ln(AD / BC), with half a document added to each cell so that zeros stay finite."""
    a, b, c, d = (cell + 0.5 for cell in table.cells)
    return np.log(a * d / (b * c))


@measure("jlh")
def jlh(table: Contingency) -> Array:
    """Elasticsearch's significant terms: the rise in a term's rate, absolute times relative."""
    background = table.df / table.N
    return np.maximum(table.tpr - background, 0) * table.tpr / background


@measure("log-likelihood", on_tokens=True, p_of_score=chi2_p)
def keyness(table: Contingency) -> Array:
    """g2 on occurrences instead of documents: the keyness of corpus linguistics."""
    return likelihood_ratio(table.on_tokens)


@measure("log-ratio", on_tokens=True, signed=True)
def log_ratio(table: Contingency) -> Array:
    """log2 of the term's rate among the class's tokens over its rate elsewhere."""
    tokens = table.on_tokens
    inside, outside = np.maximum(tokens.A, 0.5), np.maximum(tokens.B, 0.5)
    return np.log2(inside * (tokens.N - tokens.n) / (outside * tokens.n))
