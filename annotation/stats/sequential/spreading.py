"""One labeler a post: which posts still get the full overlap, and whether spreading pays."""

from typing import NamedTuple

from annotation.stats.crossing import VarianceComponents

FULL_SHARE = 0.05
"""The share of posts that get the full overlap, by default."""

_WORTH_IT = 1.15  # A smaller saving is within the error of a pilot.


def labelers_at(place: int, overlap: int, share: float = FULL_SHARE) -> int:
    """Says how many labelers the post in this place gets, counting from 0.

    Posts are in random order, so evenly spaced places are a random sample, and a study has its
    share wherever it stops.
    """
    is_full = int((place + 1) * share + 1e-9) > int(place * share + 1e-9)
    return overlap if is_full else 1


class SpreadingGain(NamedTuple):
    """What spreading does for intervals on a gap that are as wide as with the full overlap."""

    saving: float
    """The judgments with the full overlap over those with spreading."""
    posts: float
    """How many times as many posts it needs."""

    @property
    def pays(self) -> bool:
        return self.saving >= _WORTH_IT


def spreading_gain(
    sources: VarianceComponents, overlap: int, share: float = FULL_SHARE
) -> SpreadingGain | None:
    """Predicts the gain from a pilot that had some overlap. None if its posts did not differ."""
    full = sources.posts + sources.noise / overlap
    if not full:
        return None
    single = sources.posts + sources.noise + sources.labelers * (overlap > 1)
    posts = (share * full + (1 - share) * single) / full
    return SpreadingGain(overlap / (posts * (1 + share * (overlap - 1))), posts)
