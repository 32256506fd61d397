import os
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from itertools import product

import click
import numpy as np

from annotation.stats.estimates import Claim
from benchmarks.statistics.__main__ import (
    LEAST_COVERAGE,
    MOST_FALSE_ALARMS,
    MOST_POWER_ERROR,
    Row,
    in_words,
)
from benchmarks.statistics.votes.electorate import Plan
from benchmarks.statistics.votes.trials import (
    INDEPENDENT,
    coverage,
    false_alarms,
    predicted_and_found,
)

CASES = {
    "all-30-3": (Plan("all", 4, 30, 3), False),
    "all-300-3": (Plan("all", 4, 300, 3), False),
    "all-30-crowd": (Plan("all", 4, 30, 20), False),
    "all-300-crowd": (Plan("all", 4, 300, 40), False),
    "baseline-30-3": (Plan("baseline", 4, 30, 3), False),
    "baseline-300-crowd": (Plan("baseline", 4, 300, 40), False),
    "sample-30-crowd": (Plan("sample", 5, 30, 20), False),
    "sample-300-3": (Plan("sample", 5, 300, 3), False),
    "two-15-3": (Plan("all", 2, 15, 3), False),
    "late-300-crowd": (Plan("all", 4, 300, 40, late_posts=12), False),
    "arena-300-crowd": (Plan("sample", 4, 300, 40, overlap=1, pairs_a_post=1), False),
    "controlled-all-30-3": (Plan("all", 4, 30, 3), True),
    "controlled-baseline-30-crowd": (Plan("baseline", 4, 30, 20), True),
    "controlled-sample-300-crowd": (Plan("sample", 4, 300, 40), True),
}
"""Each is a plan, and whether its ranking is controlled for length."""


def coverage_rows(pool: Executor, cases: list[str], studies: int, seed: int) -> Iterator[Row]:
    futures = [pool.submit(coverage, *CASES[case], studies, seed) for case in cases]
    for (case, future), claim in product(zip(cases, futures, strict=True), Claim):
        found = {of: each for (whose, of), each in future.result().items() if whose == claim}
        naive, ranks = found.pop(INDEPENDENT, None), found.pop("all ranks at once").item()
        held = np.concatenate(list(found.values()))
        row = {"case": case, "claim": claim, "intervals": len(held), "mean": held.mean()}
        row |= {"least": held.min(), "of": min(found, key=lambda of: found[of].min())}
        row |= {"all ranks": ranks} | ({} if naive is None else {INDEPENDENT: naive.mean()})
        yield row | {"passed": min(held.min(), ranks) >= LEAST_COVERAGE}


def false_alarm_rows(pool: Executor, cases: list[str], studies: int, seed: int) -> Iterator[Row]:
    runs = list(product(cases, Claim))
    futures = [
        pool.submit(false_alarms, *CASES[case], claim, studies, seed) for case, claim in runs
    ]
    for (case, claim), future in zip(runs, futures, strict=True):
        rate = future.result()
        yield {"case": case, "claim": claim, "rate": rate, "passed": rate <= MOST_FALSE_ALARMS}


def power_rows(pool: Executor, cases: list[str], studies: int, seed: int) -> Iterator[Row]:
    cases = [case for case in cases if not CASES[case][1]]
    futures = [pool.submit(predicted_and_found, CASES[case][0], studies, seed) for case in cases]
    for case, future in zip(cases, futures, strict=True):
        for claim, pairs in future.result().items():
            predicted, simulated = max(pairs, key=lambda pair: abs(pair[0] - pair[1]))
            row = {"case": case, "claim": claim, "cases": len(pairs)}
            row |= {"worst: predicted": predicted, "worst: simulated": simulated}
            yield row | {"passed": abs(predicted - simulated) <= MOST_POWER_ERROR}


PARTS = {"coverage": coverage_rows, "false-alarms": false_alarm_rows, "power": power_rows}


@click.command()
@click.option("--studies", type=click.IntRange(50), default=2_000, show_default=True)
@click.option("--part", "parts", type=click.Choice(PARTS), multiple=True, default=list(PARTS))
@click.option("--case", "cases", type=click.Choice(CASES), multiple=True, default=list(CASES))
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option("--jobs", type=click.IntRange(1), default=os.cpu_count())
def main(
    studies: int, parts: tuple[str, ...], cases: tuple[str, ...], seed: int, jobs: int
) -> None:
    """Check rankings against simulated studies of pairs. Exits with 1 if any check fails."""
    passed = True
    with ProcessPoolExecutor(jobs) as pool:
        for part in parts:
            for row in PARTS[part](pool, list(cases), studies, seed):
                click.echo(f"{part}: {in_words(row)}")
                passed &= row["passed"]
    raise SystemExit(not passed)


if __name__ == "__main__":
    main()
