"""Real ratings to replay. Posts are drawn with replacement, so a file's own means are the truth."""

import csv
import gzip
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from annotation.stats.labels import Floats, Integers, Mask
from benchmarks.savings.replay import Answers
from benchmarks.savings.timetable import OVERLAP


class RatingFile(NamedTuple):
    name: str
    scale: tuple[float, float]
    scorer: str
    by_experts: bool
    tuned_on: tuple[str, ...]
    """The criteria on which the product's constants were chosen."""
    left_out: str = ""
    is_slider: bool = False


FILES = (
    RatingFile("wmt23-zhen", (-72, 0), "XCOMET-Ensemble-refA", True, ("mqm",), is_slider=True),
    RatingFile("summeval", (1, 5), "gpt-4o", True, ("coherence", "relevance")),
    RatingFile("hanna", (1, 5), "ChatGPT/prompt1", False, ("Relevance", "Engagement"), "Human"),
)


@dataclass(frozen=True)
class RatingTable:
    """One criterion of one file."""

    file: RatingFile
    criterion: str
    labels: Floats
    """[posts, labelers, systems]. A post's three labelers are in the order of their names."""
    scores: Floats
    """The scorer's, [posts, systems], and NaN where it has none."""

    @property
    def name(self) -> str:
        return f"{self.file.name} {self.criterion}"

    @property
    def is_tuned_on(self) -> bool:
        return self.criterion in self.file.tuned_on

    @property
    def systems(self) -> int:
        return int(self.labels.shape[2])

    @property
    def margin(self) -> float:
        return float(self.labels.std()) / 10

    @property
    def right(self) -> Mask:
        """Marks the systems that are within the margin of the best."""
        means = self.labels.mean(axis=(0, 1))
        return np.asarray(means >= means.max() - self.margin)

    def answers(self, order: Integers, random: np.random.Generator) -> Answers:
        """Gives each study the systems in its own `order`, [studies, systems]."""

        def answer(studies: Integers, post: Integers, labeler: Integers) -> Floats:
            drawn = random.integers(len(self.labels), size=(len(studies), post[-1] - post[0] + 1))
            given = self.labels[drawn[:, post - post[0]], labeler]
            return np.take_along_axis(given, order[studies, None], axis=2)

        return answer


def read_tables(folder: Path) -> list[RatingTable]:
    return [table for file in FILES for table in _tables_of(file, folder)]


def _tables_of(file: RatingFile, folder: Path) -> list[RatingTable]:
    labels: dict[str, dict[tuple[str, str], list[float]]] = defaultdict(lambda: defaultdict(list))
    for row in sorted(_rows(folder / f"{file.name}.csv.gz"), key=lambda row: row["labeler"]):
        if row["system"] != file.left_out:
            labels[row["criterion"]][row["post_id"], row["system"]].append(float(row["label"]))
    scores = {
        (row["criterion"], row["post_id"], row["system"]): float(row["score"])
        for row in _rows(folder / f"{file.name}.scores.csv.gz")
        if row["scorer"] == file.scorer
    }
    tables = []
    for criterion, cells in sorted(labels.items()):
        posts, systems = (sorted(set(names)) for names in zip(*cells, strict=True))
        rated = np.array([[cells[post, system] for system in systems] for post in posts])
        scored = [
            [scores.get((criterion, post, each), np.nan) for each in systems] for post in posts
        ]
        assert rated.shape[2] == OVERLAP
        tables.append(RatingTable(file, criterion, rated.transpose(0, 2, 1), np.array(scored)))
    return tables


def _rows(path: Path) -> list[dict[str, str]]:
    with gzip.open(path, "rt", encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))
