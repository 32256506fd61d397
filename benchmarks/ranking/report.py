"""Time `rejoinder score --json` on simulated votes with texts, from the file to the last figure.

python -m benchmarks.ranking.report
"""

import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import pandas as pd

from benchmarks.ranking.__main__ import SHAPES, VOTES, write_votes

_WORDS = np.array(["the", "answer", "is", "**so**", "long", "that", "nobody", "reads", "it"])


def add_texts(path: Path) -> None:
    """Give each system a response of 10 to 80 words to each post. Keep one vote of any repeats."""
    table, random = pd.read_csv(path), np.random.default_rng(0)
    table = table.drop_duplicates(["post", "labeler", "model_a", "model_b"])
    keys = {side: table["post"] + table[f"model_{side}"] for side in "ab"}
    texts = {
        key: " ".join(random.choice(_WORDS, random.integers(10, 81)))
        for key in pd.concat(list(keys.values())).unique()
    }
    responses = {f"response_{side}": own.map(texts) for side, own in keys.items()}
    table.assign(**responses).to_csv(path, index=False)


def seconds_to_score(path: Path) -> float:
    """Give the processor time of the whole command."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [sys.executable, "-m", "rejoinder", "score", str(path), "--json"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return float(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)


@click.command()
@click.option("--votes", default=VOTES, show_default=True)
def main(votes: int) -> None:
    with TemporaryDirectory() as folder:
        for shape in SHAPES:
            write_votes(path := Path(folder, f"{shape}.csv"), votes, shape)
            add_texts(path)
            click.echo(f"{shape}: {seconds_to_score(path):.1f} s")


if __name__ == "__main__":
    main()
