"""The figures of a rating, as `rejoinder score --json` prints them and the API sends them."""

import msgspec

from annotation.scoring import agreement
from annotation.scoring.analysis import Entry, Figure
from annotation.scoring.automatic_measures import Automatic, correlations_with_labels
from annotation.scoring.cautions import cautions
from annotation.scoring.length import AdjustedGap, LengthAnalysis
from annotation.scoring.measures import Measure
from annotation.scoring.power import PowerAnalysis
from annotation.scoring.rating_analysis import NOT_POOLED, RatingAnalysis
from annotation.scoring.registry import NO_MEANINGS, NO_WHOLE_LIST, Section, gains_of
from annotation.scoring.report import (
    Json,
    about_report,
    agreement_report,
    correlation_report,
    figure_report,
    gap_report,
    number_or_none,
    other_answers,
    power_report,
)
from annotation.stats.gaps import RESAMPLES
from annotation.stats.labels import Mask
from models_core.measures.measure import MetricValue


def rating_report(
    analysis: RatingAnalysis, automatic: Automatic | None, power: PowerAnalysis
) -> Json:
    """Gives every figure of one criterion."""
    has_automatic = analysis.entries and analysis.study.has_texts
    return figures_report(analysis) | {
        "power": power_report(power),
        "automatic": _automatic(analysis, automatic) if has_automatic and automatic else None,
        "settings": _settings(analysis),
        "about": about_report(analysis.study),
    }


def figures_report(analysis: RatingAnalysis) -> Json:
    """Gives the part that comes from the labels alone."""
    study = analysis.study
    systems = _each_alone(analysis)
    common: Json | None = {"posts": 0, "systems": {}}
    if analysis.is_sequential:  # They are the first few, whose labels decided who was dropped.
        common = None
    elif study.answers:
        shared = analysis.as_labelled.answered_by(range(len(systems)))
        on_shared = systems if shared.all() else _each_alone(analysis, shared)
        common = {"posts": int(shared.sum()), "systems": on_shared}
    return {
        "systems": systems,
        "agreement": _agreement(analysis),
        "common_posts": common,
        "posts": len(study.posts),
        "labelers": len(study.labelers),
        "labels": len(study.labels),
        "labels_left_out": analysis.labels_left_out,
        **other_answers(study),
        "shown": {entry.name: _shown(analysis, entry) for entry in analysis.entries},
        "hidden": analysis.hidden,
        "comparisons": [gap_report(analysis, gap) for gap in analysis.gaps],
        "best_fixed_k": [gap_report(analysis, gap) for gap in analysis.gaps_to_best_depth],
        "cautions": cautions(analysis),
    }


def length_report(lengths: LengthAnalysis) -> Json:
    analysis = lengths.analysis
    return {
        "words": {entry.name: lengths.words(entry) for entry in analysis.entries},
        "comparisons": [_adjusted_gap(lengths, each) for each in lengths.gaps],
    }


def graded_measures(analysis: RatingAnalysis) -> dict[str, dict[str, MetricValue]]:
    """Gives each system's graded measures, to stand beside automatic ones."""
    signature = _settings(analysis)["graded_signature"]
    return {
        system: {
            name: MetricValue.missing(NO_MEANINGS)
            if value is None
            else MetricValue(value, signature)
            for name, value in (figures["graded"] or {}).items()
        }
        for system, figures in _each_alone(analysis).items()
    }


def _each_alone(analysis: RatingAnalysis, posts: Mask | None = None) -> Json:
    """Scores each system alone, on those of `posts` that it answered."""
    if posts is not None and not posts.any():
        return {}
    return {
        name: _own(
            analysis, system, analysis.as_labelled.answered_by([system]) if posts is None else posts
        )
        for system, name in enumerate(analysis.study.systems)
    }


def _settings(analysis: RatingAnalysis) -> Json:
    study, signature = analysis.study, None
    if analysis.measures_in(Section.GRADED):
        signature = f"gains:{','.join(f'{gain:g}' for gain in gains_of(analysis.scale))}|beta:1"
    return {
        **analysis.scale.settings(),
        **({"lower_is_better": True} if study.criterion.lower_is_better else {}),
        "recall_pool": [study.systems[each] for each in analysis.pool] if study.grouped else None,
        "graded_signature": signature,
        "measure": analysis.measure.key,
        "posts": analysis.skipped if analysis.entries else analysis.choice.posts,
        "resamples": RESAMPLES,
        "seed": analysis.choice.seed,
    }


def _own(analysis: RatingAnalysis, system: int, posts: Mask) -> Json:
    scores = analysis.as_labelled

    def curve(measure: Measure) -> list[float | None]:
        tally = measure.kind.tally(scores, system)
        sums = tally.parts[posts[scores.sheets.post]].sum(axis=0)
        return list(map(number_or_none, tally.formula(sums).tolist()))

    def whole(section: Section) -> Json:
        return {each.key: curve(each)[-1] for each in analysis.measures_in(section)}

    acceptable = next(map(curve, analysis.measures_in(Section.ACCEPTABLE)), [])
    levels = {each.kind.symbol: curve(each)[-1] for each in analysis.measures_in(Section.LEVELS)}
    figures: Json = {
        "posts": int(posts.sum()),
        "mean_list_length": float(scores.lengths[posts, system].mean()),
        "acceptable": acceptable[-1] if acceptable else None,
        "acceptable_at": {str(k): share for k, share in enumerate(acceptable, 1)} or None,
        "levels": levels or None,
        **whole(Section.MEANS),
        "graded": whole(Section.GRADED) or None,
    }
    if analysis.study.criterion.optional:
        figures["not_applicable"] = scores.not_applicable([system], posts)
    if not analysis.study.criterion.has_threshold:
        return figures | {"diversity": None, "diversity_at": None}
    if not analysis.study.grouped:
        return figures | {"diversity": None, "diversity_at": None, "undefined": agreement.NO_GROUPS}
    curves = {each.key: curve(each) for each in analysis.measures_in(Section.DIVERSITY)}
    at = [dict(zip(curves, each, strict=True)) for each in zip(*curves.values(), strict=True)]
    figures |= {"diversity": at[-1], "diversity_at": {str(k): v for k, v in enumerate(at, 1)}}
    if at[-1]["f1"] is None:
        no_recall = NO_MEANINGS if system in analysis.pool else NOT_POOLED
        figures["undefined"] = NO_WHOLE_LIST if at[-1]["precision"] is None else no_recall
    return figures


def _shown(analysis: RatingAnalysis, entry: Entry) -> Json:
    study, figures = analysis.study, {}
    has_depths = study.has_ranks or study.criterion.has_threshold
    by_depth = Measure.usual(study.criterion) if has_depths else None
    for measure in Measure.every(study.criterion, grouped=study.grouped):
        curve = analysis.curve(entry, measure.kind)
        figures[measure.key] = figure_report(curve[-1])
        if measure.kind.section == Section.DIVERSITY or measure == by_depth:
            figures |= {measure.at(k).key: figure_report(each) for k, each in enumerate(curve, 1)}
    figures[analysis.measure.key] = figure_report(analysis.figure(entry, analysis.measure))
    return {
        "systems": [study.systems[each] for each in entry.systems],
        "elastic": entry.elastic,
        "posts": analysis.rated_posts_of(entry),
        "figures": figures,
    }


def _adjusted_gap(lengths: LengthAnalysis, adjusted: AdjustedGap) -> Json:
    left = adjusted.at_equal_length
    return {
        **dict(zip(("first", "second"), lengths.analysis.names_in(adjusted.plain), strict=True)),
        "longer_on": dict(zip(("first", "second", "neither"), adjusted.longer_on, strict=True)),
        "gap": number_or_none(adjusted.plain.value),
        "at_equal_length": figure_report(Figure(left.value, left.intervals)) if left else None,
        "explains": adjusted.explains,
        "verdict": " ".join(lengths.verdict(adjusted)),
    }


def _agreement(analysis: RatingAnalysis) -> Json:
    pairs = agreement.labeler_pairs(analysis.study)
    confusion = agreement.confusion_of(analysis.study, pairs).astype(int).tolist()
    return agreement_report(analysis.study, pairs, confusion or None)


def _automatic(analysis: RatingAnalysis, automatic: Automatic) -> Json:
    return {
        "systems": msgspec.to_builtins(automatic.systems),
        "references": automatic.references,
        "tracking": {
            key: correlation_report(each)
            for key, each in correlations_with_labels(analysis, automatic).items()
        },
    }
