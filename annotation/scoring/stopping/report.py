"""What the JSON of a study says of its goal, and of whether it is safe to stop."""

import msgspec

from annotation.scoring.analysis import Analysis
from annotation.scoring.report import Json
from annotation.scoring.stopping import sentences
from annotation.scoring.stopping.effort import effort_of
from annotation.scoring.stopping.findings import Bounded, Findings
from annotation.scoring.stopping.tables import shown_pairs
from annotation.scoring.stopping.unfinished import EarlyVerdict, stopping_verdict
from annotation.stats.sequential.progression import Interim


def goal_report(findings: Findings) -> Json:
    rule, effort = findings.rule, effort_of(findings)
    return {
        "goal": rule.goal,
        "measure": findings.measure.key,
        "margin": rule.margin,
        "budget": rule.budget,
        "met": findings.course.is_met,
        "ending": findings.ending,
        "pick": findings.pick,
        "holds_for": findings.progression.holds_for,
        "verdict": " ".join(sentences.goal_verdict(findings)),
        "systems": {name: _system(findings, name) for name in findings.order},
        "decisions": msgspec.to_builtins(list(findings.course.decisions)),
        "agrees_with_log": findings.log_differs_at is None,
        "looks": [_look(findings, each) for each in findings.progression.looks],
        "effort": effort._asdict() | {"hours_saved_at_most": effort.hours_saved},
    }


def comparisons_report(analysis: Analysis, findings: Findings) -> list[Json]:
    """Gives the comparisons on the goal's measure, in the shape of the usual ones but with no p."""

    def comparison(first: str, second: str) -> Json:
        value, intervals, posts = findings.gap(first, second)
        return {
            "first": first,
            "second": second,
            "measure": findings.measure.key,
            "posts": posts,
            "gap": value,
            **{claim: {"interval": list(ends)} for claim, ends in intervals.items()},
            "holds_for": findings.told_apart(first, second),
            "verdict": " ".join(sentences.verdict_on(findings, first, second)),
        }

    return [comparison(*pair) for pair in shown_pairs(analysis, findings)]


def stopping_report(analysis: Analysis) -> Json:
    """Gives the key `stopping` of an unfinished ordinary study, and nothing for any other."""
    if not (said := stopping_verdict(analysis)):
        return {}
    report: Json = {"holds_for": None, "verdict": " ".join(said)}
    if early := EarlyVerdict.of(analysis):
        report |= {
            "measure": early.findings.measure.key,
            "first": early.ahead,
            "second": early.behind,
            "gap": _bounded(early.findings.gap(early.ahead, early.behind)),
            "holds_for": early.holds_for,
        }
    return {"stopping": report}


def _system(findings: Findings, name: str) -> Json:
    is_rival = findings.pick not in {None, name}
    return {
        "status": findings.status(name),
        "figure": None if findings.rule.head_to_head else _bounded(findings.figure(name)),
        "gap_to_pick": _bounded(findings.gap(name, findings.pick or "")) if is_rival else None,
        "better_by_at_most": findings.most_ahead(name),
    }


def _look(findings: Findings, look: Interim) -> Json:
    pick = findings.pick
    bounds = {name: findings.bounds(name, pick, look) for name in findings.rivals} if pick else {}
    return {
        "posts": look.posts,
        "judgments": look.judgments,
        "leader": None if look.leader is None else findings.course.names[look.leader],
        "bounds_to_pick": {name: list(ends) for name, ends in bounds.items() if ends},
    }


def _bounded(found: Bounded) -> Json:
    intervals: Json = {claim: list(ends) for claim, ends in found.intervals.items()}
    return {"value": found.value, **intervals, "posts": found.posts}
