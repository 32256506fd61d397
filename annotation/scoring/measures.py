"""A measure at a depth: its name in addresses and options, and how its figures are written."""

import re
from typing import NamedTuple

from annotation.criteria.base import Rating
from annotation.scoring.registry import MeasureKind, Section, kinds_of
from models_core.errors import UserError
from models_core.errors import gettext as _

_AT_DEPTH = re.compile(r"(.+?)(?:@([1-9]\d{0,3}))?", re.DOTALL)


class Measure(NamedTuple):
    kind: MeasureKind
    depth: int | None = None
    """None for whole lists."""

    @classmethod
    def every(cls, criterion: Rating, *, grouped: bool) -> list["Measure"]:
        return [cls(kind) for kind in kinds_of(criterion, grouped=grouped)]

    @classmethod
    def usual(cls, criterion: Rating) -> "Measure":
        """Gives Acceptable if the criterion has a threshold, and otherwise the mean."""
        every = cls.every(criterion, grouped=False)
        return next(each for each in every if each.kind.section != Section.LEVELS)

    @classmethod
    def parse(cls, key: str, criterion: Rating, *, grouped: bool) -> "Measure":
        known = {each.key.casefold(): each for each in cls.every(criterion, grouped=grouped)}
        if whole := known.get(key.casefold()):
            return whole
        parts = _AT_DEPTH.fullmatch(key.casefold())
        if parts and parts[1] in known:
            return known[parts[1]].at(int(parts[2]))
        unknown = _("There is no measure {key}. There are: {known}. Add @5 for a depth.")
        if criterion.compares:
            unknown = _("There is no measure {key} for votes on pairs. There are: {known}.")
        keys = ", ".join(each.key for each in known.values())
        raise UserError(unknown.format(key=key, known=keys))

    def at(self, depth: int | None) -> "Measure":
        return self._replace(depth=depth if self.kind.has_depth else None)

    @property
    def key(self) -> str:
        return f"{self.kind.key}@{self.depth}" if self.depth else self.kind.key

    @property
    def title(self) -> str:
        title = self.kind.title()
        return self.kind.title_at_depth.format(title=title, k=self.depth) if self.depth else title

    @property
    def meaning(self) -> str:
        over = _("Over responses of rank {k} or better.") if self.depth else _("Over whole lists.")
        return f"{self.kind.meaning()} {over.format(k=self.depth)}"

    @property
    def direction(self) -> int:
        """-1 where less is better."""
        return self.kind.direction

    @property
    def in_percent(self) -> bool:
        return self.kind.in_percent

    @property
    def factor(self) -> int:
        return 100 if self.in_percent else 1

    @property
    def digits(self) -> int:
        return self.kind.digits

    def with_direction(self, title: str) -> str:
        """Adds to a title that lower is better, if it is."""
        return _("%s (lower is better)") % title if self.direction < 0 else title

    def written(self, value: float) -> str:
        """Rounds a figure for a sentence."""
        return f"{value * self.factor:z.{self.digits - 1}f}".replace("-", "−")

    def amount(self, gap: float) -> str:
        written = self.written(gap)
        return _("{number} points").format(number=written) if self.in_percent else written
