"""What the labels cannot tell, and what could decide a ranking unseen."""

from collections.abc import Iterator

from annotation.scoring.analysis import Analysis
from annotation.scoring.rating_analysis import RatingAnalysis
from annotation.scoring.rating_cautions import rating_cautions
from annotation.scoring.stopping.sentences import sequential_cautions
from annotation.scoring.vote_analysis import VoteAnalysis
from annotation.scoring.vote_cautions import vote_cautions
from annotation.stats.estimates import MIN_POSTS
from models_core.errors import gettext as _
from models_core.errors import gettext_noop

_DEPARTURES = {
    "excluded": gettext_noop("who is counted"),
    "posts": gettext_noop("skipped posts"),
    "pool": gettext_noop("the recall pool"),
    "seeds": gettext_noop("which systems are seeds"),
    "elastic": gettext_noop("which systems are elastic"),
    "seed": gettext_noop("the seed of the resamples"),
}


def marks(analysis: Analysis) -> list[str]:
    """Gives the sentences that every export must carry."""
    about, found = analysis.study.about, []
    if about.simulated:
        found.append(_("Simulated: the systems are invented, and no person gave these labels."))
    if about.interim:
        found.append(_("Interim: labelling is not over, so figures and verdicts can still change."))
    if about.excluded and analysis.choice.with_excluded:
        found.append(_("These figures are as they would be had nobody been excluded."))
    elif about.excluded:
        found.append(_("Excluded, and not counted:") + f" {', '.join(about.excluded)}.")
    return found


def cautions(analysis: Analysis) -> list[str]:
    if not analysis.entries:
        return []
    found = list(sequential_cautions(analysis)) if analysis.is_sequential else []
    found += [*_of_the_view(analysis), *_too_little(analysis)]
    if isinstance(analysis, RatingAnalysis):
        found += rating_cautions(analysis)
    elif isinstance(analysis, VoteAnalysis):
        found += vote_cautions(analysis)
    return found


def _of_the_view(analysis: Analysis) -> Iterator[str]:
    if category := analysis.choice.category:
        yield _("Only the posts of the category {name} are counted.").format(name=category)
    if analysis.families > 1 and not analysis.is_sequential:
        yield _(
            "Each corrected p is multiplied by {count}, for the whole study and for each category "
            "that has {least} posts or more (Bonferroni’s correction)."
        ).format(count=analysis.families, least=MIN_POSTS)
    if analysis.hidden:
        still = _(
            "Hidden: {names}. The posts, the depth and the correction are still those of all "
            "{count} systems."
        )
        if analysis.study.criterion.compares:
            still = _(
                "Hidden: {names}. The fit, the ranks and the correction are still those of all "
                "{count} systems."
            )
        yield still.format(names=", ".join(analysis.hidden), count=len(analysis.all_entries))
    shown = [entry.name for entry in analysis.entries]
    absent = [name for name in analysis.named_pair if name not in shown]
    if absent and len(shown) > 1:
        hidden = _("{name} is hidden or has no labels, so the verdict is on another pair.")
        yield hidden.format(name=absent[0])
    if analysis.departures:
        yield _(
            "This view differs from the study's own settings in: {choices}. No verdict in it is "
            "stronger than the study's."
        ).format(choices=", ".join(_(_DEPARTURES[each]) for each in analysis.departures))


def _too_little(analysis: Analysis) -> Iterator[str]:
    if (posts := analysis.rated_posts) < MIN_POSTS and not analysis.is_sequential:
        few = _("Intervals and tests need {least} posts. These figures rest on {posts}.")
        yield few.format(least=MIN_POSTS, posts=posts)
    if len(analysis.study.labelers) == 1:
        yield _("There is one labeler, so nothing can be known of agreement or of others.")
