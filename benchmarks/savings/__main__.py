import json
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import click
import numpy as np

from annotation.stats.sequential.spreading import FULL_SHARE
from benchmarks.savings.picks import Contest
from benchmarks.savings.ratings import read_tables
from benchmarks.savings.timetable import OVERLAP
from benchmarks.savings.widths import gap_interval

TARGETS = {"gap_interval": 2, "pick_best": 3.5, "pick_best_vs_pearmut": 1.5, "certify_best": 4}

Rows = dict[str, dict[str, float]]


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--studies", type=click.IntRange(100), default=2_000, show_default=True)
@click.option("--key", "keys", type=click.Choice(TARGETS), multiple=True, default=list(TARGETS))
@click.option("--full-share", type=click.FloatRange(0, 1, max_open=True), default=FULL_SHARE)
@click.option(
    "--speeds",
    type=click.FloatRange(0, min_open=True),
    nargs=OVERLAP,
    default=[1] * OVERLAP,
    help="How quick each of our three labelers is, in picking and certifying.",
)
@click.option("--tuned-only", is_flag=True, help="Leave out the files' other criteria.")
@click.option("--seed", type=click.IntRange(0), default=2027, show_default=True)
@click.option("--json", "as_json", is_flag=True)
def main(
    folder: Path,
    studies: int,
    keys: tuple[str, ...],
    full_share: float,
    speeds: tuple[float, ...],
    tuned_only: bool,
    seed: int,
    as_json: bool,
) -> None:
    """Replay the ratings of wmt23-zhen, summeval and hanna in FOLDER, and count judgments saved."""
    try:
        tables = read_tables(folder)
    except OSError as error:
        raise click.ClickException(f"Could not read {error.filename}: {error.strerror}.") from error
    groups: dict[str, dict[str, Rows]] = {key: defaultdict(dict) for key in keys}
    for number, table in enumerate(tables):
        if tuned_only and not table.is_tuned_on:
            continue
        random = np.random.default_rng([seed, number])
        contest = Contest(table, full_share, np.array(speeds), studies, random)
        for key in keys:
            group = "settings" if table.is_tuned_on else "untouched"
            if key == "gap_interval":
                row = gap_interval(table, full_share, studies // 100, random)
                group = group if table.file.by_experts else "crowd"
            else:
                row = getattr(contest, key)()
            groups[key][group][table.name] = row = {k: round(float(v), 3) for k, v in row.items()}
            shown = ", ".join(f"{name} {value:g}" for name, value in row.items())
            click.echo(f"{key}, {group}, {table.name}: {shown}", err=as_json)

    results = {key: _summary(key, found) for key, found in groups.items()}
    for key, found in results.items():
        click.echo(f"{key}: {found['ratio']:.2f}, for a target of {TARGETS[key]}", err=as_json)
    if as_json:
        click.echo(json.dumps(results))


def _summary(key: str, groups: dict[str, Rows]) -> dict[str, Any]:
    """Puts the geometric mean of the five settings first, and gives each other group its own."""
    summaries = {
        name: {
            "ratio": round(geometric_mean(row["ratio"] for row in rows.values()), 3),
            "settings": rows,
        }
        for name, rows in groups.items()
    }
    return summaries.pop("settings") | {"target": TARGETS[key]} | summaries


if __name__ == "__main__":
    main()
