"""What every kind of criterion has in common."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, ClassVar, Self, cast

from msgspec import Struct

from models_core.errors import UserError
from models_core.errors import gettext as _

Value = Any
"""An answer as it is stored, in a form that its kind chooses. None is "does not apply"."""
Written = str | float
"""An answer as files and the API spell it."""

DOES_NOT_APPLY = "does not apply"


class Criterion(
    Struct,
    frozen=True,
    kw_only=True,
    dict=True,
    tag_field="kind",
    omit_defaults=True,
    forbid_unknown_fields=True,
):
    """One question. Its fields are the keys of a criteria file."""

    name: str
    question: str = ""
    optional: bool = False
    """Whether "does not apply" is an answer."""

    told_by: ClassVar[str] = ""
    """The key that makes `kind` needless in a criteria file."""
    compares: ClassVar[bool] = False
    """Whether it is a choice between two responses."""

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)

    @property
    def outline(self) -> str:
        """How it is answered, in a few words for an admin."""
        raise NotImplementedError

    @classmethod
    def spelled_out(cls, settings: dict[str, Any]) -> dict[str, Any]:
        """Turn the short forms that a criteria file may use into the fields."""
        return settings

    def checked(self) -> Self:
        """Give it in its usual spelling, or raise `UserError` if its settings make no sense."""
        return self

    def reads_as(self, other: "Criterion") -> bool:
        """Say whether an answer that was stored for `other` means the same for this one."""
        return (self.kind, self.name, self.optional) == (other.kind, other.name, other.optional)

    def value_of(self, label: Written) -> Value:
        """Read a label, or raise `UserError` with what would be right."""
        raise NotImplementedError

    def label_of(self, value: Value) -> Written:
        raise NotImplementedError

    def mirrored(self, value: Value) -> Value:
        """Give the same answer for a pair whose sides are swapped."""
        return value

    def for_labelers(self) -> dict[str, Any]:
        """Give what the kind's ES module needs to draw it."""
        return {"name": self.name, "kind": self.kind, "question": self.question}


class Rating(Criterion, frozen=True, kw_only=True):
    """A criterion that needs an answer, and whose answers enter the figures."""

    lower_is_better: bool = False

    def value_of(self, label: Written) -> Value:
        if self.optional and isinstance(label, str) and spelling(label) == DOES_NOT_APPLY:
            return None
        value = self._read(str(label))
        if value is None:
            allowed = self.allowed + f", {DOES_NOT_APPLY}" * self.optional
            raise UserError(
                _('the label "{label}" is not on the scale {scale}.').format(
                    label=label, scale=allowed
                )
            )
        return value

    def label_of(self, value: Value) -> Written:
        return DOES_NOT_APPLY if value is None else self._write(value)

    def reads_as(self, other: Criterion) -> bool:
        return super().reads_as(other) and self._choices == cast("Rating", other)._choices

    def for_labelers(self) -> dict[str, Any]:
        none = {"label": DOES_NOT_APPLY, "name": _("Does not apply"), "key": "n"}
        return super().for_labelers() | ({"does_not_apply": none} if self.optional else {})

    @property
    def outline(self) -> str:
        return " · ".join([*self._choices, *[_("Does not apply")] * self.optional])

    @property
    def allowed(self) -> str:
        """The labels that it takes, for a message."""
        return ",".join(self._choices)

    @property
    def has_threshold(self) -> bool:
        """Whether it tells acceptable answers from others."""
        return False

    def accepts(self, value: Value) -> bool:
        return False

    def agrees(self, one: Value, other: Value) -> bool:
        """Say whether two answers count as the same, as of a hidden repeat."""
        return bool(one == other)

    def right_answers(self, cell: str) -> list[Value]:
        """Read what a file of practice or checks gives as right."""
        return list(dict.fromkeys(map(self.value_of, re.split("[,，]", cell))))

    def is_right(self, value: Value, right: Sequence[Value]) -> bool:
        return value in right

    @property
    def _choices(self) -> Sequence[str]:
        raise NotImplementedError

    def _read(self, label: str) -> Value:
        """Give None for a label that is not on the scale."""
        raise NotImplementedError

    def _write(self, value: Value) -> Written:
        raise NotImplementedError


@lru_cache(maxsize=1024)
def spelling(label: str) -> str:
    """Reduce a label to what tells it from others: not its case, width or padding."""
    plain = unicodedata.normalize("NFKC", label).strip().casefold().replace("\N{MINUS SIGN}", "-")
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", plain)  # pandas writes the level 3 as 3.0.
