"""Predicted power against the share of studies that find the gap."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from annotation.stats.estimates import Claim
from annotation.stats.gaps import all_gaps
from annotation.stats.power import Design, power
from annotation.stats.student import ALPHA
from benchmarks.statistics.coverage import (
    CONTENDERS,
    LABELERS,
    POSTS,
    draw_study,
    population,
)
from benchmarks.statistics.scenarios import SCENARIOS

PILOT_OVERLAP = 50
"""It has every post and labeler, so that what is tested is the prediction, not a pilot's luck."""

_COMPARED = 3
_LEVELS = (ALPHA, ALPHA / 45)  # One pair, and the first of ten systems' pairs.


class Case(NamedTuple):
    measure: str
    systems: tuple[int, int]
    claim: Claim
    alpha: float


def predicted_and_found(
    design: Design, studies: int, scenario: str = "levels"
) -> dict[Case, tuple[float, float]]:
    random = np.random.default_rng([3, *design[:3]])
    measures, tried = SCENARIOS[scenario].measures, SCENARIOS[scenario].for_power
    seats = np.argsort(random.random((POSTS, LABELERS)))[:, :PILOT_OVERLAP]
    pilot = population(scenario).study(np.arange(POSTS), np.arange(LABELERS), seats)
    contenders = CONTENDERS[:_COMPARED]
    pilots = {
        (name, gap.first, gap.second): gap
        for name in tried
        for gap in all_gaps(pilot, contenders, *measures[name], pilot.answered_by([]))
    }
    trials, evenness = defaultdict(list), []
    for _ in range(studies):
        scores, loads = draw_study(random, design, scenario)
        for name in tried:
            weights = {Claim.THESE: loads, Claim.OTHERS: np.ones(LABELERS)}
            true = {
                claim: population(scenario).truth(measures[name][0].key, weights[claim])
                for claim in Claim
            }
            for gap in all_gaps(scores, contenders, *measures[name], scores.answered_by([])):
                evenness.append(gap.estimate.crossing.evenness)
                for claim, p in gap.p_values.items():
                    size = true[claim][gap.first, -1] - true[claim][gap.second, -1]
                    # The pilot's spreads are everyone's, so the gap is put in their units.
                    size /= population(scenario).width(measures[name][0].key, weights[claim])
                    found = p if size * gap.value > 0 else 1
                    trials[name, (gap.first, gap.second), claim].append((size, found))

    results, design = {}, design._replace(evenness=float(np.mean(evenness)))
    for (name, pair, claim), rows in trials.items():
        sizes, p_values = np.array(rows).T
        # For these labelers, the true gap differs from study to study.
        typical = np.quantile(sizes, np.linspace(0.005, 0.995, 100))
        gap = pilots[name, *pair]
        sources, tailed = gap.estimate.sources, design.with_tails_of(gap)
        for alpha in _LEVELS:
            chances = [power(size, sources, tailed, claim, alpha) for size in typical]
            results[Case(name, pair, claim, alpha)] = (
                float(np.mean(chances)),
                float(np.mean(p_values < alpha)),
            )
    return results
