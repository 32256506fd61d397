"""The alternative annotator test of Calderon, Reichart and Dror (2025).

Each label is left out in turn, and it and the scorer compete to be nearer to the other labels of
the same unit. The scorer beats a labeler if that labeler's lead is significantly below a handicap,
which stands for how much more people cost.
"""

from typing import NamedTuple

import numpy as np

from annotation.stats.labels import Floats, Integers, combinations, ratio
from annotation.stats.student import ALPHA

EXPERTS, CROWD = 0.2, 0.1
"""The paper's handicaps, its epsilon."""
LEAST_UNITS = 30
PASS_MARK = 0.5


class AltTest(NamedTuple):
    labelers: int
    advantage: float
    """The chance that the scorer is at least as near to the others as a random labeler is."""
    against_experts: float
    """The winning rate: the share of labelers whom the scorer beats."""
    against_crowd: float


def leads_by_distance(unit: Integers, values: Floats, scores: Floats) -> Floats:
    """Give 1 where a label is nearer to its unit's others than the score, -1 where it is further.

    Distance is the root mean square. Each unit has two labels or more, and `scores` is by label.
    """
    others = (np.bincount(unit, values)[unit] - values) / (np.bincount(unit)[unit] - 1)
    return np.asarray(np.sign((np.abs(scores - others) - np.abs(values - others)).round(9)))


def leads_by_agreement(unit: Integers, values: Floats, scores: Floats) -> Floats:
    """Give the same for answers with no distance: the nearer one is shared by more of the rest."""
    same, _ = combinations(unit, np.unique(values, return_inverse=True)[1])
    is_right = values == scores
    with_scorer = np.bincount(unit, is_right)[unit] - is_right
    return np.asarray(np.sign(np.bincount(same)[same] - 1 - with_scorer))


def alt_test(labeler: Integers, leads: Floats) -> AltTest | None:
    """Test each labeler who has enough units, or give None if nobody has."""
    from scipy.special import stdtr

    counts = np.bincount(labeler)
    if not (kept := counts >= LEAST_UNITS).any():
        return None
    mean, square, behind = (
        np.bincount(labeler, each)[kept] / counts[kept] for each in (leads, leads**2, leads <= 0)
    )
    degrees = counts[kept] - 1
    error = np.sqrt(np.maximum(square - mean**2, 0) / degrees)

    def winning_rate(handicap: float) -> float:
        p = stdtr(degrees, ratio(mean - handicap, error))
        return _discoveries(np.where(error > 0, p, mean >= handicap)) / len(mean)

    return AltTest(len(mean), float(behind.mean()), winning_rate(EXPERTS), winning_rate(CROWD))


def _discoveries(p_values: Floats) -> int:
    """Count the tests that Benjamini and Yekutieli's procedure rejects."""
    places = np.arange(1, len(p_values) + 1)
    limits = ALPHA * places / len(places) / (1 / places).sum()
    return int(places[np.sort(p_values) <= limits].max(initial=0))
