"""Reading a labels file and a pairs file in each format. Run as `python -m benchmarks.files`."""

import json
import multiprocessing
import random
import resource
import tempfile
import time
from itertools import pairwise, product
from pathlib import Path

import click

from annotation.scoring.exports.rows import FORMATS, Row
from annotation.scoring.labels_file import read_labels
from benchmarks.studies import PAPER_POSTS, response_rows
from models_core.files.source import UserFile
from rejoinder.startup import collect_garbage_rarely


def write(path: Path, posts: int) -> None:
    header, *rows = response_rows(posts)
    labels = [(*row, f"L{labeler}", "Good", "1") for row in rows for labeler in range(3)]
    path.write_bytes(FORMATS[path.suffix[1:]]([(*header, "labeler", "label", "meaning"), *labels]))


def write_votes(path: Path, votes: int) -> None:
    """Simulate votes on 50 systems: three labelers on each of ten pairs of a post."""
    drawn, rows = random.Random(0), list[Row]()
    for post in range(votes // 30 + 1):
        systems = [f"system-{n}" for n in drawn.sample(range(50), 11)]
        for pair, labeler in product(pairwise(systems), drawn.sample(range(200), 3)):
            sides = drawn.sample(pair, 2)
            texts = (f"Reply {post} of {system}" for system in sides)
            winner = drawn.choice(("model_a", "model_b", "tie"))
            rows.append((f"Post {post}", *sides, *texts, f"L{labeler}", winner))
    header = ("post", "model_a", "model_b", "response_a", "response_b", "judge", "winner")
    path.write_bytes(FORMATS[path.suffix[1:]]([header, *rows[:votes]]))


def read(path: Path) -> dict[str, float]:
    collect_garbage_rarely()
    start = time.perf_counter()
    labels = read_labels(UserFile.at(path)).study.labels
    return {
        "labels": len(labels),
        "file_megabytes": round(path.stat().st_size / 1e6, 1),
        "seconds": round(time.perf_counter() - start, 1),
        "peak_megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
    }


@click.command()
def main() -> None:
    """Time reading the paper's study, 100,000 votes, and ten times those, each in a new process."""
    with (
        tempfile.TemporaryDirectory() as folder,
        multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool,
    ):
        for name in FORMATS:
            for posts in (PAPER_POSTS, 10 * PAPER_POSTS):
                pool.apply(write, [path := Path(folder, f"labels.{name}"), posts])
                click.echo(json.dumps({"format": name} | pool.apply(read, [path])))
        for name, votes in product(("csv", "jsonl"), (100_000, 1_000_000)):
            pool.apply(write_votes, [path := Path(folder, f"pairs.{name}"), votes])
            click.echo(json.dumps({"format": f"{name} of pairs"} | pool.apply(read, [path])))


if __name__ == "__main__":
    main()
