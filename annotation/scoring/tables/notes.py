"""The notes that tables and charts of any criterion have in common."""

from annotation.scoring.analysis import Analysis
from annotation.scoring.measures import Measure
from annotation.scoring.stopping.findings import Findings
from annotation.scoring.study import Study
from annotation.stats.estimates import Claim
from models_core.errors import gettext as _


def criterion_notes(study: Study) -> list[str]:
    """Names the criterion, if the study has others that it could be taken for."""
    return [_("The criterion is %s.") % study.criterion.name] * (len(study.ratings) > 1)


def interval_notes(analysis: Analysis) -> list[str]:
    """Says which claim the intervals make, if there are any."""
    if analysis.is_sequential:
        goal = None if analysis.study.criterion.compares else analysis.goal
        return sequential_notes(goal, analysis.choice.claim) if goal else []
    claim, usual = analysis.choice.claim, Measure.usual(analysis.study.criterion)
    if not any(claim in analysis.figure(each, usual).intervals for each in analysis.entries):
        return []
    if claim == Claim.THESE:
        return [_("The 95% CIs allow for other posts, with these labelers.")]
    return [_("The 95% CIs allow for other posts and other labelers.")]


def sequential_notes(findings: Findings, claim: Claim) -> list[str]:
    """Says what the figures of a goal's measure rest on, and what their intervals claim."""
    if (look := findings.last_look) is None:
        return []
    basis = _("{measure} rests on the first {posts:,} posts, and counts each labeler equally.")
    claims = {
        Claim.THESE: _("Its 95% CIs allow for stopping, and for other posts with these labelers."),
        Claim.OTHERS: _("Its 95% CIs allow for stopping, for other posts and for other labelers."),
    }
    notes = [basis.format(measure=findings.measure.title, posts=look.posts)]
    return notes + [claims[claim]] * findings.has_bounds


def seed_notes(analysis: Analysis) -> list[str]:
    names, said = analysis.study.systems, _("{name} is the mean of the seeds {seeds}.")
    if analysis.study.criterion.compares:
        said = _("{name} has the votes of the seeds {seeds}.")
    return [
        said.format(name=entry.name, seeds=", ".join(names[each] for each in entry.systems))
        for entry in analysis.entries
        if len(entry.systems) > 1
    ]


def spread_notes(analysis: Analysis) -> list[str]:
    return [_("SD is the standard deviation between seeds.")] * bool(seed_notes(analysis))
