"""What a study is for, and the words in which it reports its decisions."""

from dataclasses import dataclass
from enum import StrEnum


class Goal(StrEnum):
    MEASURE = "measure"
    COMPARE = "compare"
    BEST = "best"


class Ending(StrEnum):
    """Why a study stopped. The first three meet its goal."""

    WINNER = "winner"
    DIFFERENCE = "difference"
    TIE = "tie"
    BUDGET = "budget"
    POSTS = "posts"


class Action(StrEnum):
    """What was decided about a system."""

    DROPPED = "dropped"
    """It was shown to be behind another. Only head to head can it return, to meet a new leader."""
    SET_ASIDE = "set_aside"
    """Judgments are better spent on others for now. This claims nothing about it."""
    RETURNED = "returned"
    """It is dealt again."""


@dataclass(frozen=True)
class StoppingRule:
    """The settings from which, with the labels, every decision follows."""

    systems: int
    scale: tuple[float, float]
    """The lowest and the highest value that a label can have. For votes it is `VOTE_SCALE`."""
    goal: Goal = Goal.MEASURE
    margin: float = 0
    """The largest gap that does not matter, in the measure's own units."""
    budget: int | None = None
    """The most judgments to spend."""
    named: tuple[int, int] = (0, 1)
    """The two systems that `Goal.COMPARE` is about."""
    team: int = 3
    """No bound is given until so many labelers are heard, and none weighs more than they do."""
    direction: int = 1
    """-1 where less is better."""
    head_to_head: bool = False
    """Whether the labels are votes on pairs that have no common baseline."""


VOTE_SCALE = (-1.0, 1.0)
"""A vote counts 1 for a win, 0 for a tie and -1 for a loss."""
