"""What is known of a study besides its labels: its plan, and how it was run."""

from msgspec import UNSET, Struct, UnsetType, structs

from annotation.scoring.choice import Choice, Skipped
from annotation.scoring.dealt import DealingOrder
from annotation.stats.sequential.rule import Goal


class AnalysisPlan(Struct, frozen=True):
    """The main measure and comparison. Any of them may be empty."""

    measure: str
    first: str
    second: str
    before_opening: bool
    posts: Skipped = Skipped.COMMON


class AcceptedThreat(Struct, frozen=True):
    kind: str
    system: str
    """The system whose responses have it. It is empty if the threat is in the posts."""
    texts: int


class PairDesign(Struct, frozen=True):
    """Which pairs of a post were compared."""

    baseline: str
    """If it names a system, every pair had that one."""
    at_most: int | None
    """How many were drawn for each post, or None for all of them."""
    mean: float
    """How many a post had on average."""


class Protocol(Struct, frozen=True, kw_only=True):
    """How the labels were collected, which is known only of a campaign that ran here."""

    posts: int
    sampled: bool
    overlap: int
    invited: int
    guidelines: str
    practice: int
    checks_a_task: int
    repeats_a_task: int
    from_crowd: int
    flagged_posts: int
    hours: float
    seconds_a_task: float
    dates: tuple[str, str] | None
    order_seed: int | None = None
    """The seed of the order of posts, or None if they were not all dealt in a random order."""
    added_posts: bool = False
    topped_up_posts: int | None = None
    """How many posts had a top-up, or None if an archive does not say."""
    replaced_posts: int = 0
    """How many posts had their earlier labels set aside, once they had gained responses."""
    skipped_tasks: int = 0
    given_up_posts: int = 0
    accepted_threats: list[AcceptedThreat] = []
    pairs: PairDesign | UnsetType = UNSET
    """Without pairs it is unset, which is false, and which JSON leaves out."""


class About(Struct, frozen=True, kw_only=True):
    """What a labels file does not say. Nothing here names a person."""

    title: str = ""
    simulated: bool = False
    interim: bool = False
    sources: dict[str, str] = {}
    """Every system in order, labelled yet or not, and what made its responses."""
    plan: AnalysisPlan | None = None
    protocol: Protocol | None = None
    excluded: list[str] = []
    repeats: dict[str, tuple[int, int]] = {}
    """For each labeler, how many repeated texts got the same level again, and of how many."""
    other_repeats: dict[str, dict[str, tuple[int, int]]] = {}
    """The same for each criterion but the main one, by its name."""
    awaited_posts: list[str] = []
    """The ids of the posts to which a system has a list that nobody has rated yet."""
    recall_pool: tuple[str, ...] | None = None
    """The pool that its admins set up, or None for a labels file, which has no settings."""
    seed_of: dict[str, str] = {}
    sequential: bool | UnsetType = UNSET
    """Set if a labels file says that it is from a study with a goal, whose order it lacks."""
    order: DealingOrder | UnsetType = UNSET
    """It is known of a campaign that has a goal, is under way, or was closed unfinished."""

    @property
    def is_sequential(self) -> bool:
        """Whether its own labels decided which systems were dealt, and when it ended."""
        aim = self.order and self.order.aim
        return bool(self.sequential or (aim and aim.goal != Goal.MEASURE))

    @property
    def spread_from(self) -> int:
        """The overlap of the few posts that have several labelers, or 0 unless it was spread."""
        aim, overlap = self.order and self.order.aim, self.protocol.overlap if self.protocol else 0
        return overlap if aim and aim.spread and overlap > 1 else 0

    @property
    def usual_choice(self) -> Choice:
        return usual_choice_of(self.recall_pool or (), self.seed_of, self.plan)


def usual_choice_of(
    pool: tuple[str, ...], seed_of: dict[str, str], plan: AnalysisPlan | None
) -> Choice:
    """Give what a reader sees who has chosen nothing."""
    choice = Choice(recall_pool=pool, seed_of=seed_of)
    if plan is None:
        return choice
    named = {"measure": plan.measure, "first": plan.first, "second": plan.second}
    return structs.replace(choice, posts=plan.posts, **named)
