"""How a study was spread, cut down and stopped, in the English of the methods paragraph."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from annotation.scoring.analysis import Analysis
from annotation.scoring.dealt import LoggedDecision
from annotation.scoring.exports.english import counted, listed
from annotation.scoring.stopping.effort import effort_sentences
from annotation.scoring.stopping.findings import Findings
from annotation.scoring.stopping.sentences import goal_verdict, written_margin
from annotation.scoring.study import Study
from annotation.stats.sequential.rule import Action, Ending, Goal
from annotation.stats.sequential.spreading import FULL_SHARE


def how_allotted(study: Study) -> Iterator[str]:
    """Tells of spreading and of a budget, which a study may have without a goal."""
    if overlap := study.about.spread_from:
        yield (
            f"Each post had one labeler, but for one post in {1 / FULL_SHARE:.0f}, which had "
            f"{overlap}. Agreement rests on those posts alone."
        )
    if (order := study.about.order) and order.aim and order.aim.budget:
        was = "was raised during the study, to" if order.aim.budget_raised else "was"
        yield f"The budget {was} {counted(order.aim.budget, 'judgment')}."


def design_of(analysis: Analysis) -> Iterator[str]:
    """Gives the datasheet's answer, which is empty for an ordinary study."""
    yield from how_allotted(analysis.study)
    if analysis.is_sequential and (findings := analysis.findings):
        yield the_rule(findings)
        yield from what_was_decided(findings)


def how_stopped(analysis: Analysis) -> Iterator[str]:
    """Gives the rule, what it decided and when, and the verdict."""
    if (findings := analysis.findings) is None:
        return
    yield the_rule(findings)
    yield (
        "We looked at the finished posts, in the order of dealing, each time that their number "
        "had grown by a tenth. Bounds on the paired gaps spent a 5% chance of any wrong decision "
        "over those looks (Lan and DeMets), and counted labelers equally, however quick they were."
    )
    yield from what_was_decided(findings)
    yield from effort_sentences(findings, with_budget=False)
    yield (
        "The 95% intervals on that measure allow for stopping and dropping, but not for the number "
        "of pairs. Those on agreement are for a fixed sample. No p-values were computed."
    )
    if analysis.follows_goal:
        yield from goal_verdict(findings)


def the_rule(findings: Findings) -> str:
    study, margin = findings.study, written_margin(findings)
    measure = findings.measure.title + f" of {study.criterion.name}" * (len(study.ratings) > 1)
    if findings.rule.goal == Goal.COMPARE:
        first, second = findings.entered
        close = f", or the two to be within {margin}" * bool(findings.rule.margin)
        return (
            f"The study was sequential, with the goal of settling {first} against {second} on "
            f"{measure}. Only those two were dealt, until one was shown to be better{close}."
        )
    leader = findings.rule.head_to_head * (
        " The winner had to meet that test against every rival, so a dropped system could return "
        "to meet a new leader."
    )
    return (
        f"The study was sequential, with the goal of finding the best system on {measure}. A "
        "system was dropped once it was shown to be behind another, and the study was to stop "
        f"once no system could be better than the leader by more than {margin}.{leader}"
    )


def what_was_decided(findings: Findings) -> Iterator[str]:
    decisions = findings.course.decisions
    if drops := [each for each in decisions if each.action == Action.DROPPED]:
        yield f"We dropped {_when(drops)}."
    elif findings.rule.goal == Goal.BEST:
        yield "No system was dropped."
    if any(each.action == Action.SET_ASIDE for each in decisions):
        yield (
            "A system was set aside for as long as judgments were better spent on others, which is "
            "no finding on its quality."
        )
    if aside := [each for each in findings.latest.values() if each.action == Action.SET_ASIDE]:
        yield f"We last set aside {_when(aside)}."
    if findings.ending and (look := findings.last_look):
        causes = {Ending.BUDGET: "the budget ran out", Ending.POSTS: "labelling ended"}
        cause = causes.get(findings.ending, "its goal was met")
        yield f"The study stopped after {counted(look.posts, 'post')}, when {cause}."


def _when(decisions: Iterable[LoggedDecision]) -> str:
    systems = defaultdict(list)
    for each in sorted(decisions, key=lambda each: each.posts):
        systems[each.posts].append(each.system)
    return "; ".join(f"{listed(names)} after {posts:,} posts" for posts, names in systems.items())
