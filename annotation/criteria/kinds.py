"""Every kind of criterion, and a list of criteria as plain data."""

from collections.abc import Sequence
from typing import Any, cast, get_args

import msgspec

from annotation.criteria.base import Criterion, Rating
from annotation.criteria.comment import Comment
from annotation.criteria.levels import Levels
from annotation.criteria.preference import Preference
from annotation.criteria.slider import Slider

AnyCriterion = Levels | Slider | Preference | Comment
KINDS: dict[str, type[Criterion]] = {
    kind.__struct_config__.tag: kind for kind in get_args(AnyCriterion)
}
Criteria = tuple[Criterion, ...]
"""The first is the main one, and is a `Rating`."""


def main_of(criteria: Criteria) -> Rating:
    return cast("Rating", criteria[0])


def ratings_in(criteria: Sequence[Criterion]) -> list[Rating]:
    return [each for each in criteria if isinstance(each, Rating)]


def asked_of(criteria: Criteria, *, pair: bool) -> list[Criterion]:
    """Pick the criteria of a pair, or those of one response. Comments go with the main one."""
    return [
        each
        for each in criteria
        if (each if isinstance(each, Rating) else criteria[0]).compares == pair
    ]


def has_pairs(criteria: Criteria) -> bool:
    return any(each.compares for each in criteria)


def as_data(criteria: Criteria) -> list[dict[str, Any]]:
    """Give them as a criteria file has them."""
    data: list[dict[str, Any]] = msgspec.json.decode(msgspec.json.encode(criteria))
    return data


def from_data(data: object) -> Criteria:
    """Undo `as_data`. What a user wrote goes through `definitions`, which checks it."""
    return msgspec.convert(data, tuple[AnyCriterion, ...])
