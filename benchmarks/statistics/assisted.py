"""Simulations of assisted figures. Run `python -m benchmarks.statistics.assisted`."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import click
import numpy as np

from annotation.stats.assisting import Influence, assisted
from annotation.stats.bradley_terry import (
    STRENGTH,
    WIN_RATE,
    Ranking,
    RankingInfluence,
    agreeing_with,
)
from annotation.stats.estimates import Claim, Estimate
from annotation.stats.gaps import Gap, with_tests
from annotation.stats.labels import Floats
from annotation.stats.scorer_leads import LinearFit
from annotation.stats.student import ALPHA
from benchmarks.statistics.scenarios import SCENARIOS
from benchmarks.statistics.votes.electorate import LENGTH_BIAS, Census, Electorate, Plan
from benchmarks.statistics.world import TASTE, Random, System, World

LEAST_COVERAGE, MOST_FALSE_DIFFERENCES = 0.93, 0.055
LABELLED = (15, 100)
UNLABELLED_FOR_EACH = 10
MEASURES = {
    "acceptable": ("levels", "Acceptable"),
    "spread": ("levels", "Mean"),
    "bounded": ("bounded-slider", "mean"),
    "skewed": ("skewed-slider", "mean"),
}
_KINDS = (*MEASURES, "votes")
_SYSTEMS = [System(0.4, 1, 1), System(0.4, 1, 1), System(-0.2, 1, 1)]
_POSTS, _PEOPLE, _TEAM = 3_000, 100, 3

Scorer = Callable[[Random, Floats, Floats], Floats]
"""From what everyone thinks of each response, and what this team does, to its scores.

Both are [posts, systems], with a deviation of 1.
"""


def _good(random: Random, everyone: Floats, _team: Floats) -> Floats:
    return everyone + random.normal(0, 0.5, everyone.shape)


def _almost_perfect(random: Random, _everyone: Floats, team: Floats) -> Floats:
    """Gives the team's own answer but for one time in twenty, which a small study may not see."""
    return np.where(random.random(team.shape) < 0.05, random.permutation(team), team)


def _biased(random: Random, everyone: Floats, team: Floats) -> Floats:
    """Favours the second system, and counts down on a scale of its own."""
    favour = np.arange(everyone.shape[1]) == 1
    bonus: Floats = favour * random.exponential(1, team.shape)
    return 500 - 40 * (_good(random, everyone, team) + bonus)


def _patchy(random: Random, everyone: Floats, team: Floats) -> Floats:
    """Misses half of the first system's bad responses, and a tenth of the others."""
    is_bad = (everyone < 0) & (np.arange(everyone.shape[1]) == 0)
    missed = random.random(team.shape) < np.where(is_bad, 0.5, 0.1)
    return np.where(missed, np.nan, _good(random, everyone, team))


SCORERS: dict[str, Scorer] = {
    "none": lambda _random, everyone, _team: 0 * everyone,
    "good": _good,
    "almost perfect": _almost_perfect,
    "biased": _biased,
    "patchy": _patchy,
    "useless": lambda random, everyone, _team: random.normal(size=everyone.shape),
    "wild": lambda random, everyone, _team: random.lognormal(0, 3, everyone.shape),
}


class Record:
    """What became of one scorer's figures, over many studies."""

    def __init__(self) -> None:
        self._held: dict[tuple[str, Claim], list[bool]] = defaultdict(list)
        self._errors: dict[str, list[float]] = defaultdict(list)
        self._widths: dict[str, list[float]] = defaultdict(list)
        self._alarms: list[bool] = []

    def figure(self, estimate: Estimate, truths: dict[Claim, float]) -> None:
        intervals = {claim: tuple(ends[0]) for claim, ends in estimate.intervals().items()}
        self._add("figure", estimate.value.item(), intervals, truths)

    def gap(self, gap: Gap, truths: dict[Claim, float]) -> None:
        self._add("gap", gap.value, gap.intervals, truths)

    def gap_of_equals(self, gap: Gap) -> None:
        self._alarms.append(gap.p_values.get(Claim.THESE, 1) < ALPHA)

    def row(self, unassisted: "Record") -> dict[str, Any]:
        least = {
            claim: min(np.mean(held) for key, held in self._held.items() if key[1] == claim)
            for claim in Claim
        }
        errors, alarms = self._errors.values(), float(np.mean(self._alarms))
        return {
            **{f"coverage, {claim}": float(share) for claim, share in least.items()},
            "false differences": alarms,
            "bias": max(float(abs(np.mean(each)) / np.std(each)) for each in errors),
            **{
                f"width of {name}": float(np.mean(own) / np.mean(unassisted._widths[name]))
                for name, own in self._widths.items()
            },
            "passed": bool(min(least.values()) >= LEAST_COVERAGE)
            and alarms <= MOST_FALSE_DIFFERENCES,
        }

    def _add(
        self, name: str, value: float, intervals: dict[Claim, Any], truths: dict[Claim, float]
    ) -> None:
        for claim, (low, high) in intervals.items():
            self._held[name, claim].append(low <= truths[claim] <= high)
        if intervals:
            self._errors[name].append(value - truths[Claim.THESE])
            self._widths[name].append(np.ptp(intervals[Claim.THESE]))


def _world(random: Random, scenario: str) -> World:
    """Draw a world, and add each post again with two systems swapped, which makes them equal."""
    world = SCENARIOS[scenario].draw(random, _POSTS, _PEOPLE, _SYSTEMS, TASTE)
    value = np.concatenate([world.value, world.value[:, :, [1, 0, 2]]])
    return World(value, np.concatenate([world.meaning] * 2), np.concatenate([world.listed] * 2))


def _assisted_gap(
    gap: Gap, scores: Floats, labelled: int, of_ranking: RankingInfluence | None = None
) -> Gap:
    apart, influence = scores[:, gap.first] - scores[:, gap.second], None
    if of_ranking:
        _posts, crossing, pulls = of_ranking
        influence = Influence(crossing, pulls[:, [gap.first]] - pulls[:, [gap.second]])
    estimate, _weight = assisted(gap.estimate, apart[:labelled], apart[labelled:], influence)
    return with_tests(replace(gap, estimate=estimate, intervals={}, p_values={}))


def ratings(measure: str, labelled: int, studies: int, seed: int) -> dict[str, Record]:
    """Simulate studies in which three people rate each labelled post or, if spread, one of them."""
    scenario, name = MEASURES[measure]
    random, (kind, _depth) = (
        np.random.default_rng([seed, labelled]),
        SCENARIOS[scenario].measures[name],
    )
    world, records = _world(random, scenario), {each: Record() for each in SCORERS}
    worth = np.asarray(
        world.value[..., 0] > 0 if measure == "acceptable" else world.value[..., 0], float
    )
    by_person, everyone = worth.mean(axis=0), worth.mean(axis=1)
    centre, unit = everyone.mean(), everyone.std()
    seats, every_post = np.tile(np.arange(_TEAM), (labelled, 1)), np.ones(labelled, bool)
    for _ in range(studies):
        posts = random.integers(len(worth), size=labelled * (1 + UNLABELLED_FOR_EACH))
        team = random.choice(_PEOPLE, _TEAM, replace=False)
        truths = {Claim.THESE: by_person[team].mean(axis=0), Claim.OTHERS: by_person.mean(axis=0)}
        if measure == "spread":
            seats = random.integers(_TEAM, size=(labelled, 1))
        study = world.study(posts[:labelled], team, seats)
        human = [study.point((each,), kind, None, every_post) for each in range(len(_SYSTEMS))]
        equal, apart = (Gap.between(0, other, human[0], human[other]) for other in (1, 2))
        thought = everyone[posts], worth[posts[:, None], team].mean(axis=1)
        for scorer, record in records.items():
            scores = SCORERS[scorer](random, *((each - centre) / unit for each in thought))
            figure, _weight = assisted(human[0], scores[:labelled, 0], scores[labelled:, 0])
            record.figure(figure, {claim: own[0] for claim, own in truths.items()})
            gaps = {claim: own[0] - own[2] for claim, own in truths.items()}
            record.gap(_assisted_gap(apart, scores, labelled), gaps)
            record.gap_of_equals(_assisted_gap(equal, scores, labelled))
    return records


def votes(labelled: int, studies: int, seed: int) -> dict[str, Record]:
    """Simulate studies in which three people vote on all pairs of each labelled post.

    A scorer votes for the response that it scores higher.
    """
    random, plan = np.random.default_rng([seed, labelled]), Plan("all", 4, labelled, _TEAM)
    electorate, records = _electorate(random), {each: Record() for each in SCORERS}
    census, every = Census(electorate, plan, controlled=False), labelled * (1 + UNLABELLED_FOR_EACH)
    at_large = census.figures(np.ones(_PEOPLE))[STRENGTH]
    everyone = electorate.quality + LENGTH_BIAS[0] * electorate.length
    post, (first, second) = np.arange(every).repeat(6), np.tile(plan.allowed.T, every)
    for _ in range(studies):
        posts = random.integers(len(everyone), size=every)
        team = random.choice(_PEOPLE, _TEAM, replace=False)
        own = census.figures(np.isin(np.arange(_PEOPLE), team).astype(float))[STRENGTH]
        truths = {Claim.THESE: own, Claim.OTHERS: at_large}
        ranking = Ranking(electorate.poll(random, plan, posts, team).votes, plan.systems)
        human = {each: ranking.gaps(range(3), each) for each in (STRENGTH, WIN_RATE)}
        influences = {each: ranking.influence(each) for each in human}
        for scorer, record in records.items():
            scores = SCORERS[scorer](random, everyone[posts], everyone[posts])
            won = (1 + np.sign(scores[post, first] - scores[post, second])) / 2
            cast = np.isfinite(won)
            sides, shape = (first[cast], second[cast]), (plan.systems, every)
            leads = LinearFit.of(post[cast], sides, won[cast], shape).pulls.T
            _posts, crossing, pulls = influences[STRENGTH]
            figure, _weight = assisted(
                ranking.estimate(0, STRENGTH),
                leads[:labelled, 0],
                leads[labelled:, 0],
                Influence(crossing, pulls[:, :1]),
            )
            record.figure(figure, {claim: each[0] for claim, each in truths.items()})
            equal, apart, strengths = (
                _assisted_gap(human[measure][pair], leads, labelled, influences[measure])
                for measure, pair in ((WIN_RATE, 0), (WIN_RATE, 1), (STRENGTH, 1))
            )
            gaps = {claim: each[0] - each[2] for claim, each in truths.items()}
            record.gap(agreeing_with(strengths, apart), gaps)
            record.gap_of_equals(equal)
    return records


def _electorate(random: Random) -> Electorate:
    """Draw an electorate whose first two systems are equal, in the same way as a world's."""
    found = Electorate(random, np.array([0.3, 0.3, -0.2, -0.4]), _POSTS, _PEOPLE)
    found.quality, found.length = (
        np.concatenate([each, each[:, [1, 0, 2, 3]]]) for each in (found.quality, found.length)
    )
    found.taste[:, 1] = found.taste[:, 0]
    return found


def rows(
    measures: tuple[str, ...], sizes: tuple[int, ...], studies: int, seed: int
) -> Iterator[dict[str, Any]]:
    for measure in measures:
        for labelled in sizes:
            simulate = votes if measure == "votes" else partial(ratings, measure)
            records = simulate(labelled, studies, seed)
            for scorer, record in records.items():
                facts = {"measure": measure, "labelled": labelled, "scorer": scorer}
                yield facts | record.row(records["none"])


@click.command()
@click.option("--studies", type=click.IntRange(50), default=5_000, show_default=True)
@click.option("--measure", "measures", type=click.Choice(_KINDS), multiple=True, default=_KINDS)
@click.option("--labelled", "sizes", type=click.IntRange(10), multiple=True, default=LABELLED)
@click.option("--seed", type=click.IntRange(0), default=2023, show_default=True)
def main(studies: int, measures: tuple[str, ...], sizes: tuple[int, ...], seed: int) -> None:
    """Check assisted intervals and tests, with a line of JSON a row. Exits with 1 if any fails."""
    passed = True
    for row in rows(measures, sizes, studies, seed):
        passed &= row["passed"] or row["scorer"] == "none"
        click.echo(json.dumps({k: round(v, 4) if type(v) is float else v for k, v in row.items()}))
    raise SystemExit(not passed)


if __name__ == "__main__":
    main()
