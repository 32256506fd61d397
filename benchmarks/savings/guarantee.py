"""Simulates whether studies that can be read after every post keep their error rates."""

import json
from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import click
import numpy as np

from annotation.stats.estimates import Claim
from annotation.stats.labels import Floats, Integers, Mask
from annotation.stats.sequential.race import Race
from annotation.stats.sequential.rule import Ending, Goal, StoppingRule
from annotation.stats.sequential.spreading import FULL_SHARE
from annotation.stats.student import ALPHA
from benchmarks.savings.populations import KINDS, LabelKind, population
from benchmarks.savings.replay import Replay, batches
from benchmarks.savings.timetable import Timetable

MOST_ERRORS, LEAST_COVERAGE = 0.055, 0.93
POSTS, POSTS_IF_CLOSING = 1_000, 300

_AT_ONCE = 500  # So many studies share a population and a timetable.
_AT_LARGE = 60
_NOT_APPLICABLE = 0.03


class Question(NamedTuple):
    goal: Goal
    systems: int
    lead: float
    """How far the first system is ahead, in margins. Just over one is the hardest case."""
    full_share: float = FULL_SHARE
    budget: int | None = None
    claim: Claim = Claim.THESE
    closing: bool = False
    """Whether it errs if closing it after any one of its posts would give a wrong verdict."""


QUESTIONS = {
    "two equal": Question(Goal.COMPARE, 2, 0),
    "two a margin apart": Question(Goal.COMPARE, 2, 1.02),
    "best of two": Question(Goal.BEST, 2, 1.02),
    "best of five": Question(Goal.BEST, 5, 1.02),
    "best of five on a budget": Question(Goal.BEST, 5, 1.02, budget=1_500),
    "no goal, four equal": Question(Goal.MEASURE, 4, 0, full_share=1),
    "no goal, closed at the worst post": Question(Goal.MEASURE, 2, 0, full_share=1, closing=True),
    "two equal for labelers at large": Question(Goal.COMPARE, 2, 0, claim=Claim.OTHERS),
}
TEAMS = {"3": np.array([10.0, 3, 1]), "8": np.array([10.0, 4, 3, 2, 2, 1, 1, 1])}
"""Each labeler's speed."""


class Record(NamedTuple):
    """What became of some studies."""

    erred: Mask
    """Whether it ever gave a wrong winner, a false difference or a false tie."""
    held: Mask
    """Whether each interval held the truth at every look, [studies, systems, systems]."""
    met: Mask


def simulate(
    kind: LabelKind, question: Question, speeds: Floats, studies: int, random: np.random.Generator
) -> Record:
    goal, systems, lead, full_share, budget, claim, closing = question
    pool = len(speeds) if claim == Claim.THESE else _AT_LARGE
    labels = population(kind, systems, lead * kind.margin, pool, random)
    team = np.tile(np.arange(len(speeds)), (studies, 1))
    if claim == Claim.OTHERS:
        team = random.integers(pool, size=team.shape)

    def answers(asked: Integers, post: Integers, labeler: Integers) -> Floats:
        drawn = random.integers(len(labels), size=(len(asked), post[-1] - post[0] + 1))
        given = labels[drawn[:, post - post[0]], team[asked][:, labeler]]
        return np.where(random.random(given.shape) < _NOT_APPLICABLE, np.nan, given)

    rule = StoppingRule(
        systems, kind.scale, goal, kind.margin, budget, head_to_head=kind.head_to_head
    )
    posts = POSTS_IF_CLOSING if closing else POSTS
    replay = Replay(rule, Timetable.of(posts, speeds, full_share, random), studies)
    race, truth = replay.race, _truth(labels, rule)
    is_false = np.subtract.outer(*2 * [lead * (np.arange(systems) == 0)]) <= 0
    erred, held = np.zeros(studies, bool), np.ones((studies, systems, systems), bool)
    for looking, readout in replay.run(answers, closing=closing):
        ahead = race.ahead if claim == Claim.THESE else race.for_other_labelers(readout)[0]
        erred |= looking & (ahead & is_false).any(axis=(1, 2))
        missed = np.abs(readout.value - truth) > race.radius(readout, ALPHA / 2, claim)
        held &= ~(missed & looking[:, None, None])
    met = (race.ending != Ending.BUDGET) & (race.ending != Ending.POSTS)
    return Record(erred | _ended_wrongly(race, lead), held, met)


def _truth(labels: Floats, rule: StoppingRule) -> Floats:
    means = labels.mean(axis=(0, 1))
    if not rule.head_to_head:
        return np.asarray(np.subtract.outer(means, means) + np.diag(means))
    gaps = np.zeros((rule.systems, rule.systems))
    gaps[np.triu_indices(rule.systems, 1)] = means
    return gaps - gaps.T


def _ended_wrongly(race: Race, lead: float) -> Mask:
    wrong_winner = (race.ending == Ending.WINNER) & (race.leader != 0)
    return np.asarray((wrong_winner | (race.ending == Ending.TIE)) & (lead > 1))


def rows(kinds: tuple[str, ...], studies: int, seed: int) -> Iterator[dict[str, Any]]:
    for number, (kind, question, team) in enumerate(product(KINDS, QUESTIONS, TEAMS)):
        if kind not in kinds:
            continue
        random = np.random.default_rng([seed, number])
        sizes = batches(studies, _AT_ONCE)
        parts = (simulate(KINDS[kind], QUESTIONS[question], TEAMS[team], n, random) for n in sizes)
        erred, held, met = (np.concatenate(each) for each in zip(*parts, strict=True))
        errors, coverage = float(erred.mean()), float(held.mean(axis=0).min())
        yield {
            "labels": kind,
            "question": question,
            "labelers": int(team),
            "errors": round(errors, 4),
            "least coverage": round(coverage, 4),
            "met the goal": round(float(met.mean()), 4),
            "passed": errors <= MOST_ERRORS and coverage >= LEAST_COVERAGE,
        }


@click.command()
@click.option("--studies", type=click.IntRange(50), default=5_000, show_default=True)
@click.option("--labels", "kinds", type=click.Choice(KINDS), multiple=True, default=list(KINDS))
@click.option("--seed", type=click.IntRange(0), default=2027, show_default=True)
@click.option("--json", "as_json", is_flag=True)
def main(studies: int, kinds: tuple[str, ...], seed: int, as_json: bool) -> None:
    """Check the stopping rule against simulated studies. Exits with 1 if any row fails."""
    results = []
    for row in rows(kinds, studies, seed):
        results.append(row)
        click.echo(", ".join(f"{key} {value}" for key, value in row.items()), err=as_json)
    if as_json:
        click.echo(json.dumps(results))
    raise SystemExit(not all(row["passed"] for row in results))


if __name__ == "__main__":
    main()
