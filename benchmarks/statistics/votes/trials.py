"""How often a ranking's intervals hold the truth, and its tests find false and true gaps."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import NormalDist

import numpy as np

from annotation.stats.bradley_terry import STRENGTH, WIN_RATE, Ranking, rank_ranges
from annotation.stats.crossing import VarianceComponents
from annotation.stats.estimates import Claim
from annotation.stats.labels import Floats
from annotation.stats.power import Design, power
from annotation.stats.student import ALPHA
from benchmarks.statistics.votes.electorate import Census, Electorate, Plan, Poll
from benchmarks.statistics.world import Random

POSTS, LABELERS = 1_500, 400
INDEPENDENT = "as if independent"

_SPREAD = 0.8  # The best system's quality, and minus the worst's.
_Z = NormalDist().inv_cdf(1 - ALPHA / 2)


class Trials:
    """Draws studies of one plan from a population, with replacement."""

    def __init__(self, plan: Plan, seed: int, *, controlled: bool = False) -> None:
        self.plan, self.controlled, self.random = plan, controlled, _random(plan, seed)
        qualities = np.roll(np.linspace(_SPREAD, -_SPREAD, plan.systems), -1)
        self._electorate = Electorate(self.random, qualities, POSTS, LABELERS)
        self._census = Census(self._electorate, plan, controlled=controlled)
        self._at_large = self._census.figures(np.ones(LABELERS))

    def draw(self) -> tuple[Poll, Ranking, dict[Claim, dict[str, Floats]]]:
        """Gives a study, its ranking, and the true figures under each claim."""
        plan, random = self.plan, self.random
        labelers = random.integers(LABELERS, size=plan.labelers)
        poll = self._electorate.poll(
            random, plan, random.integers(POSTS, size=plan.posts), labelers
        )
        loads = np.bincount(labelers[poll.votes.labeler], minlength=LABELERS).astype(np.float64)
        truth = {Claim.THESE: self._census.figures(loads), Claim.OTHERS: self._at_large}
        return (
            poll,
            Ranking(poll.votes, plan.systems, poll.longer if self.controlled else None),
            truth,
        )


def coverage(
    plan: Plan, controlled: bool, studies: int, seed: int
) -> dict[tuple[str, str], Floats]:
    """Gives the coverage of each interval, by claim and by what it is of."""
    trials, held = Trials(plan, seed, controlled=controlled), defaultdict(list)
    for _ in range(studies):
        poll, ranking, truth = trials.draw()
        if len(ranking.ranked) < plan.systems:  # Its scale is then another one.
            continue
        for claim, of, which, holds in _intervals(ranking, truth):
            held[claim, of, which].append(holds)
        values = np.concatenate([ranking.estimate(each, STRENGTH).value for each in ranking.ranked])
        if not controlled:
            margins = _Z * independent_errors(poll, values)
            for claim in Claim:
                for system, holds in enumerate(abs(values - truth[claim][STRENGTH]) <= margins):
                    held[claim, INDEPENDENT, (system,)].append(holds)
    found = defaultdict(list)
    for (claim, of, _which), each in held.items():
        found[claim.value, of].append(np.mean(each))
    return {key: np.array(each) for key, each in found.items()}


def independent_errors(poll: Poll, strengths: Floats) -> Floats:
    """Gives the sandwich errors of public leaderboards, in which each vote stands alone."""
    votes, each = poll.votes, np.eye(len(strengths))
    rows = each[votes.first] - each[votes.second]
    chances = 1 / (1 + np.exp(-rows @ strengths))
    bread = np.linalg.pinv(rows.T * (chances * (1 - chances)) @ rows, rcond=1e-10)
    return np.asarray(np.sqrt(np.square(votes.value - chances) @ np.square(rows @ bread)))


def false_alarms(plan: Plan, controlled: bool, claim: Claim, studies: int, seed: int) -> float:
    """Gives the share of studies of equal systems in which a corrected gap is significant."""
    random, alarms = _random(plan, seed), 0
    for _ in range(studies):
        qualities = np.zeros(plan.systems)
        world = Electorate(random, qualities, plan.posts, plan.labelers, alike=True)
        # Labelers with tastes really do prefer some systems, so they test only the wider claim.
        world.taste *= claim == Claim.OTHERS
        poll = world.poll(random, plan, np.arange(plan.posts), np.arange(plan.labelers))
        ranking = Ranking(poll.votes, plan.systems, poll.longer if controlled else None)
        gaps = ranking.gaps(range(plan.systems), WIN_RATE)
        alarms += any(gap.corrected.get(claim, 1) < ALPHA for gap in gaps)
    return alarms / studies


def predicted_and_found(
    plan: Plan, studies: int, seed: int
) -> dict[Claim, list[tuple[float, float]]]:
    """Sets each gap's power, predicted from the mean spreads of the pilots, against that found."""
    trials, rows = Trials(plan, seed), defaultdict(list)
    pilots = defaultdict(list)
    for _ in range(studies):
        _poll, ranking, truth = trials.draw()
        for gap in ranking.gaps(range(plan.systems), WIN_RATE):
            for claim, p in gap.p_values.items():
                size = np.subtract(*truth[claim][WIN_RATE][[gap.first, gap.second]])
                rows[claim, gap.first, gap.second].append((size, p if size * gap.sign > 0 else 1))
            if gap.intervals:
                crossing = gap.estimate.crossing
                sizes = crossing.posts, crossing.labelers, crossing.evenness
                pilots[gap.first, gap.second].append((*gap.estimate.sources, *sizes))
    found = defaultdict(list)
    for (claim, first, second), each in rows.items():
        *spreads, posts, labelers, evenness = np.mean(pilots[first, second], axis=0).tolist()
        design = Design(round(posts), round(labelers), plan.overlap, evenness)
        true_gaps, p_values = np.array(each).T
        # For these labelers, the true gap differs from study to study.
        typical = np.quantile(true_gaps, np.linspace(0.02, 0.98, 25))
        for alpha in (ALPHA, ALPHA / 45):
            sources = VarianceComponents(*spreads)
            chances = [power(size, sources, design, claim, alpha) for size in typical]
            found[claim].append((float(np.mean(chances)), float(np.mean(p_values < alpha))))
    return found


def _intervals(
    ranking: Ranking, truth: dict[Claim, dict[str, Floats]]
) -> Iterator[tuple[Claim, str, tuple[int, ...], bool]]:
    """Yield each interval's claim, what it is of, its systems, and whether it holds the truth."""
    systems = ranking.ranked
    figures = {
        STRENGTH: [ranking.estimate(each, STRENGTH) for each in systems],
        WIN_RATE: [ranking.estimate(each, WIN_RATE) for each in systems],
        "coefficient": ranking.coefficients,
    }
    for measure, estimates in figures.items():
        for place, estimate in enumerate(estimates):
            for claim, [(low, high)] in estimate.intervals().items():
                yield claim, measure, (place,), low <= truth[claim][measure][place] <= high
    for measure in (STRENGTH, WIN_RATE):
        gaps = ranking.gaps(systems, measure)
        for gap in gaps:
            for claim, (low, high) in gap.intervals.items():
                true = truth[claim][measure][gap.first] - truth[claim][measure][gap.second]
                yield claim, f"gap in {measure}", (gap.first, gap.second), low <= true <= high
    for claim in Claim:
        ranks = np.argsort(np.argsort(-truth[claim][STRENGTH])) + 1
        best, worst = np.array(rank_ranges(gaps, len(systems), claim, 1)).T
        yield claim, "all ranks at once", (), bool(((best <= ranks) & (ranks <= worst)).all())


def _random(plan: Plan, seed: int) -> Random:
    return np.random.default_rng([seed, len(plan.pairs), *plan[1:]])
