"""What the labels cannot tell, and what could decide a ranking unseen."""

from collections.abc import Iterator

import numpy as np

from annotation.results.analysis import MOST_LISTS, Analysis
from annotation.results.choice import Skipped
from annotation.stats.estimates import MIN_POSTS
from models_core.errors import gettext as _

_CEILING = 0.95


def marks(analysis: Analysis) -> list[str]:
    """What every export must say."""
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
    return [*_too_little(analysis), *_uneven_posts(analysis), *_unlike_for_like(analysis)]


def _too_little(analysis: Analysis) -> Iterator[str]:
    if (posts := int(analysis.posts.sum())) < MIN_POSTS:
        few = _("Intervals and tests need {least} posts. These figures rest on {posts}.")
        yield few.format(least=MIN_POSTS, posts=posts)
    if len(analysis.study.labelers) == 1:
        yield _("There is one labeler, so nothing can be known of agreement or of others.")
    if np.ptp(analysis.study.arrays.level) == 0:
        yield _("All labels are the same, so they cannot tell the systems' quality apart.")
    elif _is_at_ceiling(analysis):
        yield _(
            "Nearly every response is acceptable, which leaves little room for a gap. The mean "
            "level also counts how good the acceptable ones are."
        )
    shown = [entry.name for entry in analysis.entries]
    if absent := [name for name in analysis.named_pair if name not in shown]:
        hidden = _("{name} is hidden or has no labels, so the verdict is on another pair.")
        yield hidden.format(name=absent[0])


def _is_at_ceiling(analysis: Analysis) -> bool:
    measure, scale = analysis.measure, analysis.study.scale
    if measure.kind.name != "acceptable" or scale.acceptable_from == len(scale.levels) - 1:
        return False
    shares = (analysis.figure(entry, measure).value or 0 for entry in analysis.entries)
    return len(analysis.entries) > 1 and min(shares) >= _CEILING


def _uneven_posts(analysis: Analysis) -> Iterator[str]:
    if not analysis.common_posts.all():
        sentences = {
            Skipped.COMMON: _(
                "These figures cover the {used} of {all} labelled posts that every system answered."
            ),
            Skipped.OWN: _(
                "Each system is scored on the posts that it answered, so the rows are not strictly "
                "comparable. Each comparison uses the posts that both answered."
            ),
            Skipped.BAD: _(
                "A skipped post counts as a list of the system's usual length, all at the lowest "
                "level."
            ),
        }
        yield sentences[analysis.skipped].format(used=analysis.posts.sum(), all=len(analysis.posts))
    pooled = analysis.posts & analysis.scores.answered_by(analysis.pool) & bool(analysis.pool)
    if analysis.study.grouped and pooled.sum() < analysis.posts.sum():
        recall = _("Recall rests on the %d posts that every system of its pool answered.")
        yield recall % pooled.sum()


def _unlike_for_like(analysis: Analysis) -> Iterator[str]:
    measure, scores = analysis.measure, analysis.scores
    systems = [system for entry in analysis.entries for system in entry.systems]
    counts = np.array([scores.listed(each)[:, : measure.depth][:, -1] for each in systems])
    counts = counts[:, analysis.posts]
    differ = np.where(counts > 0, counts, np.inf).min(axis=0) < counts.max(axis=0)
    if differ.sum() > (1 - MOST_LISTS) * len(differ):
        uneven = _(
            "The lists behind {measure} differ in length, and longer lists reach weaker responses. "
            "Nearly all reach k = {k}."
        )
        yield uneven.format(measure=measure.title, k=analysis.common_depth)
    if any(not gap.same_labelers for gap in analysis.gaps):
        yield _(
            "Some systems had different labelers, who may differ in strictness. Their comparisons "
            "always allow for other labelers."
        )
