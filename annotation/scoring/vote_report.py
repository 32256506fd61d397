"""The figures of a preference, as `rejoinder score --json` prints them and the API sends them."""

from annotation.scoring import agreement
from annotation.scoring.analysis import Entry
from annotation.scoring.cautions import cautions
from annotation.scoring.controlled import ControlledRanking
from annotation.scoring.entry_fit import EntryFit
from annotation.scoring.power import PowerAnalysis
from annotation.scoring.report import (
    Json,
    about_report,
    agreement_report,
    figure_report,
    gap_report,
    option_report,
    other_answers,
    power_report,
)
from annotation.scoring.sides import Leaning
from annotation.scoring.vote_analysis import VoteAnalysis, VoteRecord
from annotation.stats.bradley_terry import STRENGTH, WIN_RATE
from annotation.stats.estimates import Claim

_CONTROLLED = "strength_controlled"


def vote_report(
    analysis: VoteAnalysis, controlled: ControlledRanking | None, power: PowerAnalysis
) -> Json:
    """Gives every figure of one preference."""
    report = figures_report(analysis, controlled)
    if controlled:
        effects = {key: figure_report(each) for key, each in controlled.coefficients.items()}
        report["controlled"] = {"coefficients": effects, "caution": controlled.caution or None}
        report["cautions"] += filter(None, [controlled.caution])
    lower = {"lower_is_better": True} if analysis.study.criterion.lower_is_better else {}
    return report | {
        "power": _power(power),
        "settings": {"measure": analysis.measure.key, **lower},
        "about": about_report(analysis.study),
    }


def figures_report(analysis: VoteAnalysis, controlled: ControlledRanking | None = None) -> Json:
    """Gives the part that comes from the votes alone."""
    study, sides = analysis.study, analysis.sides
    pairs, alone = agreement.labeler_pairs(study), analysis.fit.of_systems
    by_labeler = {name: _leaning(each) for name, each in sides.by_labeler.items()}
    return {
        "systems": {
            name: _own(number, alone, controlled.fit.of_systems if controlled else None)
            for number, name in enumerate(study.systems)
        },
        "agreement": agreement_report(study, pairs, agreement.concord_of(pairs)._asdict()),
        "sides": _leaning(sides.overall) | {"labelers": by_labeler},
        "posts": len(study.posts),
        "labelers": len(study.labelers),
        "labels": len(study.labels),
        **other_answers(study),
        "shown": _shown(analysis, controlled),
        "hidden": analysis.hidden,
        "matrix": {entry.name: _row(analysis, entry) for entry in analysis.ranking},
        "comparisons": [
            gap_report(analysis, gap)
            | {"head_to_head": analysis.record(*analysis.entries_in(gap))._asdict()}
            for gap in analysis.gaps
        ],
        "cautions": cautions(analysis),
    }


def _own(system: int, plain: EntryFit, controlled: EntryFit | None) -> Json:
    entry, record = plain.entries[system], VoteRecord(*plain.outcomes[system].sum(axis=0).tolist())
    strength = plain.figure(entry, STRENGTH)
    beside = controlled and controlled.figure(controlled.entries[system], STRENGTH).value
    return {
        STRENGTH: strength.value,
        WIN_RATE: plain.figure(entry, WIN_RATE).value,
        _CONTROLLED: beside,
        "votes": record.votes,
        **record._asdict(),
        **({"undefined": strength.reason} if strength.reason else {}),
    }


def _shown(analysis: VoteAnalysis, controlled: ControlledRanking | None) -> Json:
    ranks = {claim: analysis.ranks(claim) for claim in Claim}

    def shown(entry: Entry) -> Json:
        figures = {each.key: analysis.figure(entry, each) for each in analysis.measures}
        figures |= {_CONTROLLED: controlled.strength(entry)} if controlled else {}
        return {
            "systems": [analysis.study.systems[each] for each in entry.systems],
            "posts": analysis.rated_posts_of(entry),
            "figures": {key: figure_report(each) for key, each in figures.items()},
            "ranks": {claim: list(own[entry]) for claim, own in ranks.items() if entry in own},
        }

    return {entry.name: shown(entry) for entry in analysis.ranking}


def _row(analysis: VoteAnalysis, entry: Entry) -> Json:
    records = {rival.name: analysis.record(entry, rival) for rival in analysis.ranking}
    return {name: record._asdict() for name, record in records.items() if record.votes}


def _leaning(leaning: Leaning) -> Json:
    return leaning._asdict() | {"left_share": figure_report(leaning.left_share)}


def _power(power: PowerAnalysis) -> Json:
    assert power.pairs
    others = {
        pairs.scheme: {"pairs_a_post": pairs.pairs, **option_report(each.as_planned)}
        for pairs, each in power.other_designs.items()
    }
    planned = {"design": power.pairs.scheme, "pairs_a_post": power.pairs.pairs}
    return power_report(power) | planned | {"other_designs": others}
