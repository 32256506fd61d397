"""Says, from a pilot's own labels, whether one labeler a post would save judgments."""

from annotation.scoring.analysis import Analysis
from annotation.scoring.power import PowerAnalysis
from annotation.stats.estimates import MIN_POSTS
from annotation.stats.sequential.spreading import FULL_SHARE, spreading_gain
from models_core.errors import gettext as _


def spreading_advice(analysis: Analysis, power: PowerAnalysis) -> list[str]:
    """Gives the finding and its grounds, or nothing if there is no overlap to give up."""
    overlap = max(power.design.overlap, power.spread_from)
    if overlap < 2 or analysis.pilot is None:
        return []
    is_measured = {"posts", "noise"}.isdisjoint(power.assumed)
    gain = spreading_gain(power.sources, overlap) if is_measured else None
    if gain is None:
        unknown = _(
            "Cannot tell yet whether spreading pays. That needs about {least} posts with several "
            "labelers each."
        )
        return [unknown.format(least=MIN_POSTS)]
    facts = {"overlap": overlap, "saving": gain.saving, "posts": gain.posts}
    if gain.pays:
        finding = _(
            "Spreading pays: {overlap} labelers on each post take about {saving:.1f} times the "
            "judgments, for equally wide intervals on this gap."
        )
    else:
        finding = _(
            "Spreading does not pay here: labelers disagree so much that another labeler adds "
            "nearly as much as another post."
        )
    needs = _(
        "Spreading gives each post one labeler, and one post in {every:.0f} the full {overlap}. It "
        "needs about {posts:.1f} times as many posts, and leaves fewer for measuring agreement."
    )
    return [finding.format(**facts), needs.format(**facts, every=1 / FULL_SHARE)]
