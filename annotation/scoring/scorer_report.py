"""The JSON on a study's scorers, and on the figures that one assists."""

from annotation.scoring.assisted import Assistance, AssistedFigure
from annotation.scoring.report import Json, correlation_report, figure_report, gap_report
from annotation.scoring.scorer_verdicts import assisted_notes, assisted_verdict, trust_verdict
from annotation.scoring.trust import Trust
from annotation.stats.alt_test import PASS_MARK, AltTest


def trust_report(trust: Trust) -> Json:
    info, (own, among) = trust.scored.scorer.info, trust.agreement
    biases = {"length": trust.length_bias, "own_model": trust.own_model_bias}
    if trust.scored.are_votes:
        biases |= {"position": trust.position_bias, "changes_with_sides": trust.changes_with_sides}
    return {
        "model_labelled": True,
        "model": info.model or None,
        "own_systems": list(info.own_systems),
        "on_scale": trust.is_on_scale,
        "coverage": trust.coverage._asdict(),
        **correlation_report(trust.correlation),
        "agreement": {"with_labeler": figure_report(own), "among_labelers": figure_report(among)},
        "alt_test": alt_test_report(trust.alt_test),
        "biases": {name: figure_report(figure) for name, figure in biases.items()},
        "saving": trust.assistance.saving,
        "verdict": " ".join(trust_verdict(trust)),
    }


def alt_test_report(test: AltTest | None) -> Json | None:
    return test and {
        "labelers": test.labelers,
        "advantage": test.advantage,
        "winning_rate": test.against_experts,
        "winning_rate_against_crowd": test.against_crowd,
        "passed": test.against_experts >= PASS_MARK,
    }


def assisted_report(assistance: Assistance) -> Json:
    analysis, measures = assistance.analysis, assistance.measures
    return {
        "scorer": assistance.name,
        "model_labelled": True,
        "measure": assistance.measure.key,
        "labelled_posts": assistance.labelled_posts,
        "unlabelled_posts": assistance.unlabelled_posts,
        "posts_differ": assistance.posts_differ,
        "width": assistance.width,
        "scorers_corrected_for": assistance.scorers,
        "systems": {
            entry.name: {each.key: _figure(assistance.figure(entry, each)) for each in measures}
            for entry in analysis.entries
        },
        "comparisons": [
            gap_report(analysis, gap) | {"verdict": " ".join(assisted_verdict(assistance, gap))}
            for gap in assistance.gaps
        ],
        "cautions": assisted_notes(assistance),
    }


def _figure(figure: AssistedFigure) -> Json:
    beside = {"weight": figure.weight, "human": figure_report(figure.human)}
    return figure_report(figure.assisted) | beside
