"""What a table is, apart from how it is written."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from statistics import stdev
from typing import NamedTuple

from annotation.scoring.analysis import Figure
from annotation.stats.estimates import Claim
from models_core.errors import gettext as _

DASH = "–"


class Column(NamedTuple):
    key: str
    heading: str
    meaning: str = ""
    group: str = ""
    is_text: bool = False


class Cell(NamedTuple):
    text: str
    value: float | None = None
    """The number in `text`, not rounded. Nor are `interval` and `spread`."""
    interval: tuple[float, float] | None = None
    spread: float | None = None
    """The standard deviation between seeds."""
    digits: int = 0
    reason: str = ""
    """Why there is no figure."""
    leads_to: Mapping[str, str] | None = None
    """What to choose, to see the labels behind it."""
    letters: str = ""
    """Figures that share one cannot be told apart."""
    bold: bool = False

    @classmethod
    def number(cls, value: float | None, digits: int = 0, *, reason: str = "") -> "Cell":
        if value is None:
            return cls(DASH, reason=reason)
        return cls(_rounded(value, digits), value, digits=digits)

    @classmethod
    def of(
        cls, figure: Figure, claim: Claim = Claim.THESE, *, factor: int = 1, digits: int = 4
    ) -> "Cell":
        if figure.value is None:
            return cls(DASH, reason=_(figure.reason))
        ends = figure.intervals.get(claim)
        return cls.number(figure.value * factor, digits)._replace(
            interval=(ends[0] * factor, ends[1] * factor) if ends else None,
            spread=stdev(figure.seeds) * factor if figure.seeds else None,
        )

    @property
    def interval_text(self) -> str:
        ends = [_rounded(end, self.digits - 1) for end in self.interval or ()]
        return f"[{', '.join(ends)}]" if ends else ""

    @property
    def spread_text(self) -> str:
        return "" if self.spread is None else f"SD {_rounded(self.spread, self.digits - 1)}"

    @property
    def lines(self) -> list[str]:
        return [self.text, *filter(None, (self.interval_text, self.spread_text))]


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    """The first cell of a row is its name."""
    notes: Sequence[str] = field(default_factory=tuple)

    @property
    def groups(self) -> list[tuple[str, int]]:
        """List the heading over each run of columns with its width, if any run has one."""
        runs = [(name, len(list(run))) for name, run in groupby(c.group for c in self.columns)]
        return runs if any(name for name, _width in runs) else []

    @property
    def footnotes(self) -> list[str]:
        reasons = dict.fromkeys(cell.reason for row in self.rows for cell in row if cell.reason)
        return [*self.notes, *(f"{DASH} {reason}" for reason in reasons)]

    def narrowed(self, most: int) -> list["Table"]:
        """Cut it into tables of up to `most` columns, between groups if that is enough.

        Each has the first column. With 0, each group makes one table, however wide.
        """
        sides: list[list[int]] = []
        for _group, run in groupby(range(1, len(self.columns)), lambda n: self.columns[n].group):
            indexes = list(run)
            for start in range(0, len(indexes), step := most or len(indexes)):
                if not sides or len(sides[-1]) + len(indexes) - start > most:
                    sides.append([0])
                sides[-1] += indexes[start : start + step]
        return [
            replace(
                self,
                columns=[self.columns[n] for n in side],
                rows=[[row[n] for n in side] for row in self.rows],
            )
            for side in sides
        ]

    def sorted_by(self, key: str, *, rising: bool) -> "Table":
        """Sort the rows by a column. Those with no figure come last either way."""
        index = next((n for n, column in enumerate(self.columns) if column.key == key), None)
        if index is None:
            return self
        known = [row for row in self.rows if row[index].text != DASH]
        known.sort(key=lambda row: _order(row[index]), reverse=not rising)
        return replace(self, rows=[*known, *(row for row in self.rows if row[index].text == DASH)])


def system_column() -> Column:
    return Column("system", _("System"), is_text=True)


def _order(cell: Cell) -> tuple[float, str]:
    """Order the numbers within a text by size, so that L2 comes before L10."""
    padded = re.sub(r"\d+", lambda digits: digits[0].zfill(20), cell.text.casefold())
    return cell.value or 0, padded


def _rounded(value: float, digits: int) -> str:
    return f"{value:z.{digits}f}".replace("-", "−")
