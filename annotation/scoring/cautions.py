"""What the labels cannot tell, and what could decide a ranking unseen."""

from collections.abc import Iterator

import numpy as np

from annotation.scoring.analysis import Analysis
from annotation.scoring.choice import Skipped
from annotation.scoring.rating_analysis import MOST_LISTS
from annotation.scoring.registry import Section
from annotation.scoring.scales import written_number
from annotation.stats.estimates import MIN_POSTS
from models_core.errors import gettext as _
from models_core.errors import gettext_noop

_CEILING = 0.95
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
    kinds = (
        _of_the_view,
        _too_little,
        _not_labels,
        _uneven_posts,
        _unlike_for_like,
        _standardising,
        _missing_recall,
    )
    return [sentence for kind in kinds for sentence in kind(analysis)]


def _of_the_view(analysis: Analysis) -> Iterator[str]:
    if category := analysis.choice.category:
        yield _("Only the posts of the category {name} are counted.").format(name=category)
    if analysis.families > 1:
        yield _(
            "Each corrected p is multiplied by {count}, for the whole study and for each category "
            "that has {least} posts or more (Bonferroni’s correction)."
        ).format(count=analysis.families, least=MIN_POSTS)
    if analysis.hidden:
        yield _(
            "Hidden: {names}. The posts, the depth and the correction are still those of all "
            "{count} systems."
        ).format(names=", ".join(analysis.hidden), count=len(analysis.all_entries))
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
    if (posts := analysis.rated_posts) < MIN_POSTS:
        few = _("Intervals and tests need {least} posts. These figures rest on {posts}.")
        yield few.format(least=MIN_POSTS, posts=posts)
    if len(analysis.study.labelers) == 1:
        yield _("There is one labeler, so nothing can be known of agreement or of others.")
    values = analysis.study.arrays.value[analysis.study.arrays.applies]
    if len(values) and np.ptp(values) == 0:
        yield _("All labels are the same, so they cannot tell the systems' quality apart.")
    elif _is_at_ceiling(analysis):
        yield _(
            "Nearly every response is acceptable at the depth compared, which leaves little room "
            "for a gap. The mean level also counts how good the acceptable ones are."
        )


def _is_at_ceiling(analysis: Analysis) -> bool:
    measure = analysis.measure
    if measure.kind.section != Section.ACCEPTABLE or sum(analysis.scale.acceptable) == 1:
        return False
    shares = (analysis.figure(entry, measure).value or 0 for entry in analysis.all_entries)
    return len(analysis.all_entries) > 1 and min(shares) >= _CEILING


def _not_labels(analysis: Analysis) -> Iterator[str]:
    study = analysis.study
    if void := len(study.answers) - len(study.labels):
        yield _(
            "Answers that are “does not apply”, and enter no figure: {count:,} of {all:,}. Each "
            "system is scored on the rest of its own."
        ).format(count=void, all=len(study.answers))
        if any(analysis.rated_posts_of(each) < analysis.rated_posts for each in analysis.entries):
            yield _("Each comparison uses the posts on which both systems have a label.")
    if missing := study.missing.get(study.criterion.name):
        yield _("Missing labels, which enter no figure: {value:,}.").format(value=missing)


def _standardising(analysis: Analysis) -> Iterator[str]:
    study = analysis.study
    if not any(each.kind.is_standardised for each in analysis.measures):
        return
    labels, z = analysis.as_labelled.labels, analysis.as_labelled.z.values
    if flat := len(np.unique(labels.labeler[labels.applies & np.isnan(z)])):
        yield _(
            "Labelers whose answers do not vary, and so enter no mean z: {count:,} of {all:,}."
        ).format(count=flat, all=len(study.labelers))
    if analysis.measure.kind.is_standardised and not all(g.same_labelers for g in analysis.gaps):
        yield _(
            "Where labelers rated different systems, z takes out part of the real gaps along with "
            "their strictness. The mean does not."
        )


def _uneven_posts(analysis: Analysis) -> Iterator[str]:
    if analysis.common_posts.all():
        return
    awaited = len(analysis.study.about.awaited_posts)
    sentences = {
        Skipped.COMMON: _(
            "These figures cover the {used} of {all} labelled posts on which every system has "
            "labels."
        )
        if awaited or analysis.whole.missing.get(analysis.study.criterion.name)
        else _(
            "These figures cover the {used} of {all} labelled posts that every system answered."
        ),
        Skipped.OWN: _(
            "Each system is scored on the posts that it answered, so the rows are not strictly "
            "comparable. Each comparison uses the posts that both answered."
        ),
        Skipped.BAD: _(
            "A skipped post counts as a list of the system's usual length, all at the worst level."
        )
        if analysis.scale.levels
        else _(
            "A skipped post counts as a list of the system's usual length, all rated {worst}."
        ).format(worst=written_number(analysis.scale.worst)),
    }
    total = len(analysis.posts)
    counts = {
        e.name: analysis.as_labelled.answered_by(e.systems).sum() for e in analysis.all_entries
    }
    fewer = (f"{name} ({count})" for name, count in counts.items() if count < total)
    said = [
        sentences[analysis.skipped].format(used=analysis.posts.sum(), all=total),
        _("Systems with labels on fewer than {all} posts: {systems}.").format(
            all=total, systems=", ".join(fewer)
        ),
    ]
    if awaited and analysis.skipped == Skipped.BAD:
        said.append(_("Posts left out, as a list still awaits its labels: %d.") % awaited)
    yield " ".join(said)


def _missing_recall(analysis: Analysis) -> Iterator[str]:
    kind = analysis.measure.kind
    if outside := [each.name for each in analysis.entries if analysis.lacks_recall(each, kind)]:
        yield _("Outside the recall pool, and so with no recall or F1: %s.") % ", ".join(outside)
    pooled = analysis.posts & analysis.scores.answered_by(analysis.pool) & bool(analysis.pool)
    if analysis.study.grouped and pooled.sum() < analysis.posts.sum():
        recall = _("Recall rests on the %d posts that every system of its pool answered.")
        yield recall % pooled.sum()


def _unlike_for_like(analysis: Analysis) -> Iterator[str]:
    measure, scores = analysis.measure, analysis.scores
    if left_out := analysis.labels_left_out:
        yield _(
            "Of {all:,} labels, {count:,} are left out of the systems' figures. Their labelers "
            "missed a system of the post, and others rated all of its systems."
        ).format(count=left_out, all=len(analysis.study.labels))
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
    if any(gap.narrowed for gap in analysis.gaps):
        yield _(
            "Some systems had labelers that others lacked, so the rows are not strictly "
            "comparable. Each comparison uses the labelers who rated both."
        )
    unlike = [gap for gap in analysis.gaps if not gap.same_labelers]
    if unlike and all(gap.same_people for gap in unlike):
        yield _(
            "Labelers, who may differ in strictness, gave different shares of some systems' "
            "labels. Those comparisons always allow for other labelers."
        )
    elif unlike:
        yield _(
            "Some systems had different labelers, who may differ in strictness. Their comparisons "
            "always allow for other labelers."
        )
