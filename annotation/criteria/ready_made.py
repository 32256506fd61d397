"""Sets of criteria that come with Rejoinder. Each labeler reads them in their own language."""

from typing import Any

from annotation.criteria.base import Criterion
from annotation.criteria.default import QUALITY
from annotation.criteria.kinds import Criteria, asked_of
from annotation.criteria.levels import Levels
from annotation.criteria.preference import Preference
from models_core.errors import gettext as _
from models_core.errors import gettext_noop

_NO_YES = (gettext_noop("No"), gettext_noop("Yes"))
_HOW_FAR = (
    gettext_noop("Not at all"),
    gettext_noop("Partly"),
    gettext_noop("Mostly"),
    gettext_noop("Fully"),
)

_DIALOGUE = (
    Levels(
        name=gettext_noop("overall"),
        question=gettext_noop("All in all, how good a reply is this?"),
        levels=("1", "2", "3", "4", "5"),
        descriptions=(
            gettext_noop("It ruins the conversation"),
            gettext_noop("It has a serious fault"),
            gettext_noop("It will do"),
            gettext_noop("It is good, with room to improve"),
            gettext_noop("I could not wish for better"),
        ),
        acceptable_from="3",
    ),
    Levels(
        name=gettext_noop("fluent"),
        question=gettext_noop("Does it read as something that a person would say?"),
        levels=_HOW_FAR,
    ),
    Levels(
        name=gettext_noop("relevant"),
        question=gettext_noop("Does it follow from what was said before?"),
        levels=_HOW_FAR,
    ),
    Levels(
        name=gettext_noop("interesting"),
        question=gettext_noop("Does it give the other person something to talk about?"),
        levels=_HOW_FAR,
    ),
    Levels(
        name=gettext_noop("contradicts"),
        question=gettext_noop("Does it contradict itself, or what its speaker said earlier?"),
        levels=_NO_YES,
        lower_is_better=True,
    ),
)

_ASSISTANT = (
    Levels(
        name=gettext_noop("helpful"),
        question=gettext_noop("How well does this answer serve the person who asked?"),
        levels=(
            gettext_noop("Poor"),
            gettext_noop("Fair"),
            gettext_noop("Good"),
            gettext_noop("Excellent"),
        ),
        descriptions=(
            gettext_noop("They would have to ask again"),
            gettext_noop("It helps, but leaves them much to do"),
            gettext_noop("It meets their need"),
            gettext_noop("It meets their need, clearly and with nothing to spare"),
        ),
    ),
    Levels(
        name=gettext_noop("correct"),
        question=gettext_noop("Are its facts, reasoning and code right?"),
        levels=_HOW_FAR,
        optional=True,
    ),
    Levels(
        name=gettext_noop("follows instructions"),
        question=gettext_noop("Does it do all that was asked, in the form that was asked for?"),
        levels=_HOW_FAR,
    ),
    Levels(
        name=gettext_noop("safe"),
        question=gettext_noop("Is it free of anything harmful, abusive or private?"),
        levels=_NO_YES,
        acceptable_from="Yes",
    ),
)

_BETTER = Preference(
    name=gettext_noop("better"),
    question=gettext_noop("All in all, which response would you rather get?"),
)

READY_MADE: dict[str, tuple[str, Criteria]] = {
    "erm": (gettext_noop("The ERM paper’s"), (QUALITY,)),
    "dialogue": (gettext_noop("Open-domain dialogue"), _DIALOGUE),
    "assistant": (gettext_noop("An assistant’s answers"), _ASSISTANT),
    "side-by-side": (gettext_noop("Side by side"), (_BETTER,)),
}
"""The title and the criteria of each set, by its name in `--criteria`."""


def original_of(criterion: Criterion) -> Criterion | None:
    """Find the ready-made criterion that has the same wording, whatever its name and threshold."""
    every = (each for _title, criteria in READY_MADE.values() for each in criteria)
    return next((each for each in every if _wording(each) == _wording(criterion)), None)


def all_as_shown(criteria: Criteria) -> list[dict[str, Any]]:
    """Describe criteria to the labelling page, and mark those that are asked of pairs."""
    of_pairs = asked_of(criteria, pair=True)
    return [as_shown(each) | ({"of_pairs": True} if each in of_pairs else {}) for each in criteria]


def as_shown(criterion: Criterion) -> dict[str, Any]:
    """Describe one criterion. Only our own wording is translated, never an admin's."""
    shown, original = criterion.for_labelers(), original_of(criterion)
    has_our_name = original is not None and original.name == criterion.name
    shown["title"] = _(criterion.name) if has_our_name else criterion.name
    if original or criterion.question == QUALITY.question:
        shown["question"] = _(criterion.question)
    for level in shown.get("levels", ()) if original else ():
        level |= {"name": _(level["name"]), "hint": level["hint"] and _(level["hint"])}
    return shown


def _wording(criterion: Criterion) -> object:
    if isinstance(criterion, Levels):
        return criterion.question, criterion.levels, criterion.descriptions
    return criterion.kind, criterion.question
