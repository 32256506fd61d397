"""What a reader chooses to look at: in a page's address, in `score`'s options, or in an archive."""

from enum import StrEnum

from msgspec import Struct

from annotation.stats.estimates import Claim


class Skipped(StrEnum):
    """What to do about a post that some systems did not answer."""

    COMMON = "common"
    OWN = "own"
    BAD = "bad"


class Choice(Struct, frozen=True, kw_only=True):
    criterion: str = ""
    """The name of one criterion to look at alone. By default the main one, beside the others."""
    category: str = ""
    """Keeps only the posts of this category."""
    systems: tuple[str, ...] = ()
    """The systems to show. If it is empty, that is all of them, as it is for `recall_pool`."""
    recall_pool: tuple[str, ...] = ()
    elastic: tuple[str, ...] | None = None
    """The systems that choose how many responses to give. None finds them by their lists."""
    seed_of: dict[str, str] = {}
    """The name under which a system is averaged with others."""
    measure: str = ""
    first: str = ""
    second: str = ""
    posts: Skipped = Skipped.COMMON
    claim: Claim = Claim.THESE
    """Which interval tables and figures show."""
    with_excluded: bool = False
    seed: int = 0
    assist: str = ""
    """The scorer with whose help figures are estimated too, beside the human ones."""
