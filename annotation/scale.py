"""The ordered levels that labelers choose from."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property, lru_cache

from models_core.errors import UserError
from models_core.errors import gettext as _

DEFAULT_LEVELS = "Bad,Normal,Good"


@lru_cache(maxsize=256)
def _spelling(label: str) -> str:
    plain = unicodedata.normalize("NFKC", label).strip().casefold()
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", plain)  # pandas writes the level 3 as 3.0.


@dataclass(frozen=True)
class Scale:
    levels: tuple[str, ...]
    """Worst first."""
    acceptable_from: int

    @classmethod
    def parse(cls, levels: str = DEFAULT_LEVELS, acceptable_from: str | None = None) -> "Scale":
        names = tuple(name.strip() for name in re.split("[,，]", levels))
        spellings = list(map(_spelling, names))
        if len(names) < 2 or not all(names) or len(set(spellings)) < len(names):
            raise UserError(
                _("A scale needs two or more different levels, worst first, with commas.")
            )
        lowest = _spelling(acceptable_from or "Normal")
        if lowest not in spellings:
            raise UserError(
                _("Name the lowest acceptable level, one of: {names}.").format(
                    names=", ".join(names)
                )
            )
        return cls(names, spellings.index(lowest))

    def level(self, label: str) -> int | None:
        return self._by_spelling.get(_spelling(label))

    def accepts(self, level: int | None) -> bool:
        return level is not None and level >= self.acceptable_from

    @property
    def values(self) -> list[float]:
        """What a mean is taken over: the levels if they are numbers, else 0, 1, 2 and so on."""
        names = [name.replace("−", "-") for name in map(_spelling, self.levels)]
        if all(re.fullmatch(r"[-+]?\d+(\.\d+)?", name) for name in names):
            return [float(name) for name in names]
        return [float(index) for index in range(len(self.levels))]

    @cached_property
    def _by_spelling(self) -> dict[str, int]:
        return {_spelling(name): index for index, name in enumerate(self.levels)}
