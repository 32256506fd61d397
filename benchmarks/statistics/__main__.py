import json
import os
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from itertools import product, repeat
from typing import Any

import click

from annotation.stats.estimates import Claim
from annotation.stats.power import Design
from benchmarks.statistics.coverage import Outcome, coverage
from benchmarks.statistics.designs import UNUSUAL_DESIGNS, promised_and_found
from benchmarks.statistics.false_alarms import false_alarms
from benchmarks.statistics.prediction import predicted_and_found
from benchmarks.statistics.scenarios import SCENARIOS

Row = dict[str, Any]

LEAST_COVERAGE, MOST_FALSE_ALARMS, MOST_POWER_ERROR = 0.93, 0.06, 0.05
DESIGNS = [Design(posts, labelers, 3) for posts in (30, 300) for labelers in (3, 12)]


def in_words(row: Row) -> str:
    return ", ".join(f"{k} {round(v, 3) if isinstance(v, float) else v}" for k, v in row.items())


def _facts(design: Design) -> Row:
    return {"posts": design.posts, "labelers": design.labelers}


def coverage_rows(pool: Executor, studies: int, scenario: str) -> Iterator[Row]:
    outcomes = pool.map(coverage, DESIGNS, repeat(studies), repeat(scenario))
    for design, found in zip(DESIGNS, outcomes, strict=True):
        groups: dict[tuple[Claim, str], list[Outcome]] = defaultdict(list)
        for target, outcome in found.items():
            groups[target.claim, target.family].append(outcome)
        for (claim, family), group in sorted(groups.items()):
            held, widths = zip(*group, strict=True)
            yield _facts(design) | {
                "claim": claim,
                "of": family,
                "intervals": len(group),
                "least coverage": min(held),
                "most coverage": max(held),
                "mean width": sum(widths) / len(widths),
                "greatest width": max(widths),
                "passed": min(held) >= LEAST_COVERAGE,
            }


def false_alarm_rows(pool: Executor, studies: int, scenario: str) -> Iterator[Row]:
    fields = SCENARIOS[scenario].fields
    cases = [(posts, *field, claim) for posts, field, claim in product((30, 300), fields, Claim)]
    futures = [pool.submit(false_alarms, *case, studies, scenario) for case in cases]
    for case, future in zip(cases, futures, strict=True):
        rates = future.result()
        row = dict(zip(("posts", "systems", "seeds", "claim"), case, strict=True))
        yield row | rates | {"passed": max(rates.values()) <= MOST_FALSE_ALARMS}


def power_rows(pool: Executor, studies: int, scenario: str) -> Iterator[Row]:
    outcomes = pool.map(predicted_and_found, DESIGNS, repeat(studies), repeat(scenario))
    for design, found in zip(DESIGNS, outcomes, strict=True):
        for claim in Claim:
            pairs = [pair for case, pair in found.items() if case.claim == claim]
            predicted, simulated = max(pairs, key=lambda pair: abs(pair[0] - pair[1]))
            yield _facts(design) | {
                "claim": claim,
                "cases": len(pairs),
                "worst: predicted": predicted,
                "worst: simulated": simulated,
                "passed": abs(predicted - simulated) <= MOST_POWER_ERROR,
            }


def design_rows(pool: Executor, studies: int, scenario: str) -> Iterator[Row]:
    if scenario != "levels":
        return
    outcomes = pool.map(promised_and_found, UNUSUAL_DESIGNS, repeat(studies))
    for name, (promised, found) in zip(UNUSUAL_DESIGNS, outcomes, strict=True):
        passed = abs(promised - found) <= MOST_POWER_ERROR
        yield {"design": name, "predicted": promised, "simulated": found, "passed": passed}


PARTS = {
    "coverage": coverage_rows,
    "false-alarms": false_alarm_rows,
    "power": power_rows,
    "designs": design_rows,
}


@click.command()
@click.option("--studies", type=click.IntRange(50), default=5_000, show_default=True)
@click.option("--part", "parts", type=click.Choice(PARTS), multiple=True, default=list(PARTS))
@click.option(
    "--scenario", "scenarios", type=click.Choice(SCENARIOS), multiple=True, default=list(SCENARIOS)
)
@click.option("--jobs", type=click.IntRange(1), default=os.cpu_count())
@click.option("--json", "as_json", is_flag=True)
def main(
    studies: int, parts: tuple[str, ...], scenarios: tuple[str, ...], jobs: int, as_json: bool
) -> None:
    """Check intervals, tests and power against simulated studies. Exits with 1 if any fails."""
    results = defaultdict(list)
    with ProcessPoolExecutor(jobs) as pool:
        for scenario, part in product(scenarios, parts):
            for row in PARTS[part](pool, studies, scenario):
                results[part].append({"scenario": scenario} | row)
                click.echo(f"{scenario}, {part}: {in_words(row)}", err=as_json)
    if as_json:
        click.echo(json.dumps(results))
    raise SystemExit(not all(row["passed"] for rows in results.values() for row in rows))


if __name__ == "__main__":
    main()
