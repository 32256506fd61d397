"""A choice between two responses that are shown side by side."""

from collections.abc import Sequence
from typing import Any, ClassVar

from annotation.criteria.base import Rating, Value, spelling
from models_core.errors import gettext as _

A_WINS, TIE, B_WINS = 1, 0.5, 0

_WRITTEN = {A_WINS: "a", TIE: "tie", B_WINS: "b"}
_READ = {label: value for value, label in _WRITTEN.items()}


class Preference(Rating, frozen=True, kw_only=True, tag="preference"):
    """An answer is stored as the first response's share of the win."""

    ties: bool = True
    """Whether a labeler may choose neither."""

    compares: ClassVar[bool] = True

    @property
    def outline(self) -> str:
        names = [each["name"] for each in self._options]
        return " · ".join([*names, *[_("Does not apply")] * self.optional])

    def for_labelers(self) -> dict[str, Any]:
        return super().for_labelers() | {"options": self._options}

    def mirrored(self, value: Value) -> Value:
        return None if value is None else 1 - value

    @property
    def _options(self) -> list[dict[str, str]]:
        named = {"a": _("A"), "tie": _("Tie"), "b": _("B")}
        return [{"label": label, "name": named[label], "key": label[0]} for label in self._choices]

    @property
    def _choices(self) -> Sequence[str]:
        return [label for value, label in _WRITTEN.items() if self.ties or value != TIE]

    def _read(self, label: str) -> Value:
        return _READ[spelling(label)] if spelling(label) in self._choices else None

    def _write(self, value: Value) -> str:
        return _WRITTEN[value]
