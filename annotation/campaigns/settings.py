"""A campaign's settings, declared once. Its forms, its API and its command are made from this.

Each is also a column of `Campaign`. This module needs no Django, so the command starts quickly.
"""

from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from annotation import limits
from annotation.accounts.limits import MAX_TOKEN_DAYS
from annotation.stats.sequential.rule import Goal
from models_core.errors import gettext_noop

AUTO, RENDERED, TYPED = "auto", "rendered", "typed"


class Setting(NamedTuple):
    default: Any
    label: str
    hint: str = ""
    bounds: tuple[int, int] | None = None
    """The least and the most that a number can be."""
    longest: int | None = None
    """The most characters that a one-line text can have. Without it, a text may be paragraphs."""
    choices: dict[str, str] | None = None
    """The values that it can take, each with its label."""
    option: str = ""
    """Its option on the command line, if that is not made from its name."""
    freezes: bool = True
    """Whether opening the campaign fixes it, as it does all that labelers would notice."""
    of_pairs: bool = False
    """Whether only a campaign with a preference criterion has it."""
    of_goal: bool = False
    """Whether it is set with the goal, and is shown only by a campaign that uses one of those."""
    is_fraction: bool = False
    """Whether it is a number that need not be whole."""


def _declared(default: Any, label: str, hint: str = "", **more: Any) -> Any:
    return field(default=default, metadata={Setting: Setting(default, label, hint, **more)})


@dataclass(frozen=True, kw_only=True)
class CampaignSettings:
    title: str = _declared(
        "", gettext_noop("Title"), gettext_noop("Labelers see it."), longest=limits.MAX_NAME_LENGTH
    )
    grouping: bool = _declared(
        True, gettext_noop("Group acceptable responses by meaning, to measure diversity")
    )
    guidelines: str = _declared(
        "",
        gettext_noop("Further guidelines for labelers"),
        gettext_noop("An example of each level helps most."),
    )
    display: str = _declared(
        AUTO,
        gettext_noop("How texts are shown"),
        gettext_noop("Rendering draws Markdown, code and maths as a chat product would."),
        choices={
            AUTO: gettext_noop("Rendered if they have Markdown or maths"),
            RENDERED: gettext_noop("Rendered"),
            TYPED: gettext_noop("As typed"),
        },
    )
    overlap: int = _declared(
        limits.DEFAULT_OVERLAP,
        gettext_noop("Labelers for each post"),
        bounds=(1, limits.MAX_OVERLAP),
    )
    lease_minutes: int = _declared(
        30,
        gettext_noop("Minutes before an idle labeler's post can go to another"),
        bounds=(1, limits.MAX_LEASE_MINUTES),
        freezes=False,
    )
    link_days: int | None = _declared(
        None,
        gettext_noop("Days before an invite link expires"),
        gettext_noop("Leave it empty for links that work until you revoke them."),
        bounds=(1, MAX_TOKEN_DAYS),
        freezes=False,
    )
    checks_a_task: int = _declared(
        1,
        gettext_noop("Hidden checks in each post"),
        gettext_noop("If you have uploaded any."),
        bounds=(0, limits.MAX_HIDDEN_A_TASK),
    )
    repeats_a_task: int = _declared(
        0,
        gettext_noop("Hidden repeats in each post"),
        gettext_noop("A response is shown twice, to see whether the labeler agrees with themself."),
        bounds=(0, limits.MAX_HIDDEN_A_TASK),
        option="--repeats",
    )
    baseline: str = _declared(
        "",
        gettext_noop("Compare every system only with this one"),
        gettext_noop("Leave it empty to compare the systems with each other."),
        longest=limits.MAX_NAME_LENGTH,
        of_pairs=True,
    )
    pairs_a_post: int | None = _declared(
        None,
        gettext_noop("Pairs in each post"),
        gettext_noop("Leave it empty for all. A number draws a balanced sample."),
        bounds=(1, limits.MAX_PAIRS_A_POST),
        of_pairs=True,
    )
    goal: str = _declared(
        Goal.MEASURE.value,
        gettext_noop("What the study is for"),
        gettext_noop("With the last two, it stops as soon as it has its answer."),
        choices={
            Goal.MEASURE.value: gettext_noop("Measure every system"),
            Goal.COMPARE.value: gettext_noop("Settle one comparison"),
            Goal.BEST.value: gettext_noop("Find the best system"),
        },
        of_goal=True,
    )
    margin: float | None = _declared(
        None,
        gettext_noop("The largest gap that does not matter"),
        gettext_noop(
            "It is in the main measure's units, and in points for percentages and votes. Left "
            "empty, it is 5 points, a twentieth of the scale, or for votes 10 points (55 to 45)."
        ),
        of_goal=True,
        is_fraction=True,
    )
    budget: int | None = _declared(
        None,
        gettext_noop("The most judgments to spend"),
        gettext_noop("One labeler's answer for one response or pair is one. Empty for no limit."),
        bounds=(1, limits.MAX_BUDGET),
        of_goal=True,
    )
    spread: bool = _declared(
        False,
        gettext_noop(
            "Spread the labels: all but one post in twenty get a single labeler. That takes fewer "
            "judgments, but more posts"
        ),
        of_goal=True,
    )


SETTINGS: dict[str, Setting] = {
    each.name: each.metadata[Setting] for each in fields(CampaignSettings)
}
PAIR_SETTINGS = [name for name, each in SETTINGS.items() if each.of_pairs]
GOAL_SETTINGS = [name for name, each in SETTINGS.items() if each.of_goal]
