import json
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import click
import numpy as np
import pandas as pd

from benchmarks.ranking import fits
from benchmarks.web.venvs import installed

PEERS = {"arena-rank": "0.1.1", "evalica": "0.4.2"}
SYSTEMS, VOTES = 50, 100_000
SHAPES = {"arena": (1, 1, 5_000), "study": (10, 3, 12)}
"""Pairs a post, labelers a post, and labelers in all."""
LEAST_LEAD, MOST_GROWTH, MOST_DISAGREEMENT = 2, 10, 1e-3


def write_votes(path: Path, count: int, shape: str) -> None:
    """Simulate votes, a tenth of them ties, and write them in no order."""
    random, (pairs, overlap, labelers) = np.random.default_rng(0), SHAPES[shape]
    pair, seat = np.divmod(random.permutation(count), overlap)
    first = random.integers(SYSTEMS, size=count)[pair]
    second = (first + random.integers(1, SYSTEMS, size=count)[pair]) % SYSTEMS
    labeler = (random.integers(labelers, size=count)[pair // pairs] + seat) % labelers
    strengths = random.normal(0, 0.5, SYSTEMS)
    lead = strengths[first] - strengths[second] + random.logistic(size=count)
    numbers = {"post": pair // pairs, "labeler": labeler, "model_a": first, "model_b": second}
    table = pd.DataFrame({name: name[:4] + pd.Series(n).astype(str) for name, n in numbers.items()})
    table["winner"] = np.where(abs(lead) < 0.2, "tie", np.where(lead > 0, "model_a", "model_b"))
    table.to_csv(path, index=False)


def timed(pythons: dict[str, str], path: Path, repeats: int) -> dict[str, dict[str, float]]:
    """Let the tools take turns. Each one's first fit only warms it up."""
    runs: dict[str, list[Any]] = {name: [] for name in pythons}
    with ExitStack() as stack:
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        tools = {
            name: stack.enter_context(
                subprocess.Popen([python, fits.__file__, name, path], **pipes)
            )
            for name, python in pythons.items()
        }
        for _ in range(repeats + 1):
            for name, tool in tools.items():
                assert tool.stdout
                print(file=tool.stdin, flush=True)
                runs[name].append(json.loads(tool.stdout.readline()))
    ours = pd.Series(runs["rejoinder"][0][2])
    return {
        name: {
            "seconds": median(each[0] for each in own[1:]),
            "processor": median(each[1] for each in own[1:]),
            "disagreement": float(np.ptp(pd.Series(own[0][2]) - ours)),
        }
        for name, own in runs.items()
    }


@click.command()
@click.option("--repeats", type=click.IntRange(1), default=5, show_default=True)
@click.option("--peer", "peers", type=click.Choice(PEERS), multiple=True, default=list(PEERS))
@click.option(
    "--venvs",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="Keep the peers installed here. By default they are removed.",
)
@click.option("--python", help="Python 3.12 or newer, to install the peers with.")
def main(repeats: int, peers: tuple[str, ...], venvs: Path | None, python: str | None) -> None:
    """Time a fit with intervals beside the peers'. Exits with 1 if ours misses a mark."""
    passed = True
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "votes.csv")
        pythons = {name: sys.executable for name in fits.FITS if name not in PEERS}
        ours = dict(pythons)
        for name in peers:
            programs = installed((venvs or Path(scratch)) / name, name, PEERS[name], python)
            pythons[name] = str(programs / "python")
        for shape in SHAPES:
            found = []
            for count, tools in ((VOTES, pythons), (10 * VOTES, ours)):
                write_votes(path, count, shape)
                found.append(timed(tools, path, repeats))
                for name, row in found[-1].items():
                    figures = ", ".join(f"{key} {value:.3g}" for key, value in row.items())
                    click.echo(f"{shape}, {count:,} votes, {name}: {figures}")
                    passed &= row["disagreement"] < MOST_DISAGREEMENT
            small, large = (each["rejoinder"]["seconds"] for each in found)
            lead = min(found[0][name]["seconds"] for name in peers) / small
            click.echo(f"{shape}: {lead:.1f} times as fast; {large / small:.1f} times as long")
            passed &= lead >= LEAST_LEAD and large / small <= MOST_GROWTH
    raise SystemExit(not passed)


if __name__ == "__main__":
    main()
