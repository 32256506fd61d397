"""Margins and p-values for a sum of variances that are known more or less well.

Each term's quantile of Student's t is weighted by its variance (Cochran and Cox). Satterthwaite's
rule is more common, but with three labelers it trusts a spread that is small by luck.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from annotation.stats.labels import Floats

ALPHA = 0.05
SMALLEST_P = 1e-12

_P_VALUES = np.unique([*np.geomspace(SMALLEST_P, ALPHA, 400), *np.linspace(ALPHA, 1, 200)])[::-1]
_LOG_P_VALUES = np.log(_P_VALUES)
_TINY = np.finfo(np.float64).tiny


class Term(NamedTuple):
    variance: Floats
    degrees: float


def variance_of(terms: Sequence[Term]) -> Floats:
    return sum((term.variance for term in terms[1:]), terms[0].variance)


def margin(terms: Sequence[Term], alpha: float = ALPHA) -> Floats:
    """Gives half the width of a two-sided interval."""
    weighted = variance_of([Term(each * _quantile(degrees, alpha), 0) for each, degrees in terms])
    return np.fmax(weighted / np.sqrt(np.maximum(variance_of(terms), _TINY)), 0)


def p_value(gap: float, terms: Sequence[Term]) -> float:
    """Finds the alpha at which the margin is just `gap`. The terms are of one figure."""
    weighted = sum(each.item() * _quantiles(degrees) for each, degrees in terms)
    variance = variance_of(terms).item()
    if not variance:
        return 1
    critical, observed = np.arcsinh(weighted / variance), np.arcsinh(abs(gap) / variance**0.5)
    return float(np.exp(np.interp(observed, critical, _LOG_P_VALUES)))


def holm(p_values: Floats) -> Floats:
    """Corrects a family of p-values. A test that could not be made is NaN, and no part of it."""
    tested = np.flatnonzero(np.isfinite(p_values))
    order = tested[np.argsort(p_values[tested])]
    corrected = np.full(len(p_values), np.nan)
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return corrected.clip(max=1)


@lru_cache(maxsize=1024)
def _quantile(degrees: float, alpha: float) -> float:
    from scipy.special import stdtrit  # 24 MB, which a site that only labels does not need.

    return float(-stdtrit(degrees, alpha / 2))


@lru_cache(maxsize=256)
def _quantiles(degrees: float) -> Floats:
    from scipy.special import stdtrit

    return np.asarray(-stdtrit(degrees, _P_VALUES / 2))
