"""What a study records of how its posts were dealt: their order, and the goal that steered it."""

from msgspec import UNSET, Struct, UnsetType

from annotation.stats.sequential.rule import Action, Ending, Goal

MET = (Ending.WINNER, Ending.DIFFERENCE, Ending.TIE)
"""The endings that meet a goal."""


class LoggedDecision(Struct, frozen=True):
    """What was decided about a system, once so many posts and judgments were in."""

    posts: int
    judgments: int
    system: str
    action: Action
    rival: str
    """The system that it was shown to be behind, or else the leader."""


class Aim(Struct, frozen=True, kw_only=True):
    """A campaign's goal and its terms. All but the budget were fixed before it opened."""

    goal: Goal = Goal.MEASURE
    measure: str = ""
    """The key of the main criterion's measure that decides."""
    named: tuple[str, ...] = ()
    """The two systems that `Goal.COMPARE` is about."""
    margin: float = 0
    """The largest gap that does not matter. For a share or for votes it is in points, of 100."""
    budget: int | None = None
    budget_raised: bool = False
    """Whether it was raised after opening, so that the study's size was not fixed in advance."""
    spread: bool = False
    """Whether most posts had one labeler."""
    went_on: bool = False
    """Whether an admin chose to label every system on more posts, once the goal was met."""
    decisions: tuple[LoggedDecision, ...] = ()
    """What the site had logged at its latest look."""


class DealingOrder(Struct, frozen=True, kw_only=True):
    """How far a campaign has come through its posts."""

    posts: tuple[str, ...]
    """The id of every post, labelled or not, in the order of dealing."""
    settled: int
    """How many from the start are all finished or given up. No later label enters a decision."""
    is_final: bool = False
    """Whether no more will come, as the posts have run out or the campaign is closed."""
    aim: Aim | UnsetType = UNSET
    """It is unset in a campaign with no goal, no budget and no spreading."""
