"""What ratings cannot tell, and what could decide their ranking unseen."""

from collections.abc import Iterator

import numpy as np

from annotation.scoring.choice import Skipped
from annotation.scoring.rating_analysis import MOST_LISTS, RatingAnalysis
from annotation.scoring.registry import Section
from annotation.scoring.scales import written_number
from models_core.errors import gettext as _

_CEILING = 0.95


def rating_cautions(analysis: RatingAnalysis) -> Iterator[str]:
    kinds = (_alike, _not_labels, _uneven_posts, _unlike_for_like, _standardising, _missing_recall)
    for kind in kinds:
        yield from kind(analysis)


def _alike(analysis: RatingAnalysis) -> Iterator[str]:
    values = analysis.study.arrays.value[analysis.study.arrays.applies]
    if len(values) and np.ptp(values) == 0:
        yield _("All labels are the same, so they cannot tell the systems' quality apart.")
    elif _is_at_ceiling(analysis):
        yield _(
            "Nearly every response is acceptable at the depth compared, which leaves little room "
            "for a gap. The mean level also counts how good the acceptable ones are."
        )


def _is_at_ceiling(analysis: RatingAnalysis) -> bool:
    measure = analysis.measure
    if measure.kind.section != Section.ACCEPTABLE or sum(analysis.scale.acceptable) == 1:
        return False
    shares = (analysis.figure(entry, measure).value or 0 for entry in analysis.all_entries)
    return len(analysis.all_entries) > 1 and min(shares) >= _CEILING


def _not_labels(analysis: RatingAnalysis) -> Iterator[str]:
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


def _standardising(analysis: RatingAnalysis) -> Iterator[str]:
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


def _uneven_posts(analysis: RatingAnalysis) -> Iterator[str]:
    if analysis.common_posts.all() or analysis.is_sequential:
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


def _missing_recall(analysis: RatingAnalysis) -> Iterator[str]:
    kind = analysis.measure.kind
    if outside := [each.name for each in analysis.entries if analysis.lacks_recall(each, kind)]:
        yield _("Outside the recall pool, and so with no recall or F1: %s.") % ", ".join(outside)
    pooled = analysis.posts & analysis.scores.answered_by(analysis.pool) & bool(analysis.pool)
    if analysis.study.grouped and pooled.sum() < analysis.posts.sum():
        recall = _("Recall rests on the %d posts that every system of its pool answered.")
        yield recall % pooled.sum()


def _unlike_for_like(analysis: RatingAnalysis) -> Iterator[str]:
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
    unlike = [gap for gap in analysis.gaps if not (gap.same_labelers or analysis.is_sequential)]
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
