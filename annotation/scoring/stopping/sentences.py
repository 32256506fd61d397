"""The verdicts of a study with a goal, in plain sentences."""

import math
from collections.abc import Iterator, Sequence

from annotation.scoring.analysis import Analysis
from annotation.scoring.stopping.findings import Findings, Status
from annotation.stats.estimates import MIN_POSTS, Claim
from annotation.stats.gaps import Gap
from annotation.stats.sequential.rule import Ending, Goal
from models_core.errors import gettext as _


def goal_heading(findings: Findings) -> str:
    if findings.rule.goal == Goal.BEST:
        return _("The goal: find the best system")
    first, second = findings.entered
    return _("The goal: settle {first} against {second}").format(first=first, second=second)


def goal_verdict(findings: Findings) -> list[str]:
    """Says whether the goal is met and what that shows, and then gives the grounds."""
    said = list(_met(findings) if findings.course.is_met else _not_met(findings))
    if findings.rule.goal == Goal.BEST:
        said += _on_rivals(findings)
        said += [_("Lower is better.")] * (findings.rule.direction < 0)
    elif findings.pick:
        said += _grounds(findings, findings.pick, findings.rivals[0])
    if findings.study.criterion.compares and findings.pick:
        said.append(findings.measure.kind.meaning())
    if (look := findings.last_look) and findings.has_bounds:
        basis = _(
            "This rests on {posts:,} posts and {judgments:,} judgments, by bounds that hold "
            "however often anyone looks."
        )
        said.append(basis.format(posts=look.posts, judgments=look.judgments))
    return said


def pair_verdict(analysis: Analysis, gap: Gap) -> list[str]:
    """Words one comparison: by the bounds on the goal's measure, and else as a description."""
    first, second = analysis.names_in(gap)
    if analysis.findings and analysis.is_of_goal(analysis.measure):
        return verdict_on(analysis.findings, first, second)
    said = [_("This comparison is only descriptive, and has no verdict.")]
    if math.isnan(gap.value):
        said.append(analysis.why_no_gap(gap, analysis.measure))
    else:
        facts = {"first": first, "second": second, "measure": analysis.measure.title}
        described = _("On {measure}, {first} less {second} is {gap}, on {posts:,} posts.")
        amount, posts = analysis.measure.amount(gap.value), gap.estimate.crossing.posts
        said.append(described.format(**facts, gap=amount, posts=posts))
    return [*said, *analysis.remarks_on(gap)]


def verdict_on(findings: Findings, first: str, second: str) -> list[str]:
    """Words the comparison of two systems on the goal's measure."""
    if findings.ahead(second, first):
        first, second = second, first
    if findings.ending == Ending.TIE and {first, second} == set(findings.entered):
        finding = list(_met(findings))
    elif claim := findings.ahead(first, second):
        finding = [_better(findings, first, second, claim)]
    else:
        unsure = _("Cannot tell whether {ahead} or {behind} is better on {measure}.")
        finding = [unsure.format(ahead=first, behind=second, measure=findings.measure.title)]
    return [*finding, *_grounds(findings, first, second)]


def sequential_cautions(analysis: Analysis) -> Iterator[str]:
    """Says which of a view's figures can be relied on."""
    findings = analysis.findings
    if findings is None:
        yield _(
            "These labels are from a study that stopped, or dropped systems, by its own results. "
            "Ordinary intervals and tests would mislead, so the systems’ figures are only "
            "descriptive. The campaign’s archive has its verdict."
        )
    else:
        facts = {"measure": findings.measure.title, "criterion": analysis.whole.criterion.name}
        if analysis.follows_goal:
            scope = _(
                "This study stops by its own results, and only its verdicts and intervals on "
                "{measure} allow for that. The systems’ other figures are descriptive, and "
                "intervals on anything else, such as agreement, are only a guide."
            )
        else:
            scope = _(
                "This view is only descriptive. The study stops by its own results, so it has a "
                "verdict only as it was set up: on {measure} of {criterion}, over all posts."
            )
        yield scope.format(**facts)
    yield from _on_uneven_posts(analysis)
    if findings and (posts := findings.log_differs_at) is not None:
        yield _(
            "The decisions that these labels give differ from the campaign’s log, from post "
            "{posts:,} on. The labels or the settings have changed since. These results follow "
            "the labels."
        ).format(posts=posts)
    order = analysis.study.about.order
    if order and order.aim and order.aim.went_on:
        yield _(
            "Labelling went on after the goal was met. The verdict and its intervals are those of "
            "the stop, and only the descriptive figures have the later labels."
        )


def _on_uneven_posts(analysis: Analysis) -> Iterator[str]:
    if len({analysis.rated_posts_of(entry) for entry in analysis.all_entries}) < 2:
        return
    if analysis.study.criterion.compares:
        yield _("Systems that were dropped or set aside have votes on fewer posts.")
        return
    yield _(
        "Each system is scored on the posts on which it was dealt, and each comparison uses the "
        "posts that both share."
    )
    relative = [each for each in analysis.measures if each.kind.is_standardised]
    for measure in relative + [analysis.measure] * (not analysis.measure.kind.has_depth):
        yield _(
            "{measure} sets a response against the others that were rated, so it cannot compare "
            "systems that were dealt on different posts."
        ).format(measure=measure.title)


def _met(findings: Findings) -> Iterator[str]:
    measure, pick, claim = findings.measure, findings.pick or "", findings.progression.holds_for
    facts = {"measure": measure.title, "margin": written_margin(findings), "pick": pick}
    if findings.ending == Ending.DIFFERENCE:
        yield _better(findings, pick, findings.rivals[0], claim or Claim.THESE)
        yield _("The goal is met.")
        return
    if findings.ending == Ending.TIE:
        first, second = findings.entered
        tie = _("{first} and {second} are within {margin} of each other on {measure}.")
        yield tie.format(first=first, second=second, **facts)
        yield _("The goal is met: a gap within this margin was declared in advance not to matter.")
    elif findings.rule.margin:
        best = _("{pick} is the best on {measure}, or within {margin} of the best.")
        if findings.rule.head_to_head:
            best = _("Head to head, no system beats {pick} by more than {margin}.")
        yield best.format(**facts)
        yield _("The goal is met: a gap within this margin was declared in advance not to matter.")
    else:
        yield _("{pick} is the best on {measure}.").format(**facts)
        yield _("The goal is met.")
    if claim == Claim.OTHERS:
        yield _("This can be expected of other labelers too.")
    else:
        yield _("This holds for these labelers only.")


def _not_met(findings: Findings) -> Iterator[str]:
    yield {
        None: _("The goal is not met yet."),
        Ending.BUDGET: _("The goal was not met: the budget ran out first."),
        Ending.POSTS: _("The goal was not met: labelling ended first."),
    }[findings.ending]
    if findings.pick:
        guess = _("{pick} leads on {measure}, but that is only a best guess.")
        yield guess.format(pick=findings.pick, measure=findings.measure.title)
    if not findings.has_bounds:
        yield what_bounds_need(findings)
    elif findings.rule.goal == Goal.COMPARE and findings.rule.margin:
        yield _(
            "The goal is to show that one of the two is better, or that they are within the "
            "margin of {margin}."
        ).format(margin=written_margin(findings))


def what_bounds_need(findings: Findings) -> str:
    needs = _("Bounds need the first {least} or so posts to be finished, by {team} people or more.")
    if findings.rule.team == 1:
        needs = _("Bounds need the first {least} or so posts to be finished.")
    return needs.format(least=MIN_POSTS, team=findings.rule.team)


def _on_rivals(findings: Findings) -> Iterator[str]:
    if not (findings.has_bounds and (pick := findings.pick)):
        return
    beaten = [name for name in findings.rivals if findings.ahead(pick, name)]
    if findings.in_doubt and not findings.course.is_met:
        doubt = _(
            "These could still be better than it by more than the margin of {margin}: {names}."
        )
        yield doubt.format(margin=written_margin(findings), names=_listed(findings.in_doubt))
    if beaten and len(beaten) == len(findings.rivals):
        yield _("For these labelers, it is shown to be better than every other system.")
    elif beaten:
        yield _("For these labelers, it is shown to be better than: %s.") % _listed(beaten)
    if findings.course.is_met and not beaten:
        yield _("It is not shown to be strictly better than any other system.")
    elif findings.course.is_met and (
        rest := [each for each in findings.rivals if each not in beaten]
    ):
        yield _("It is not shown to be better than: %s.") % _listed(rest)
    if any(findings.status(name) == Status.SET_ASIDE for name in findings.rivals):
        yield _("A system that was set aside is not thereby shown to be worse.")


def _better(findings: Findings, ahead: str, behind: str, claim: Claim) -> str:
    sentences = {
        Claim.THESE: _("{ahead} is better than {behind} on {measure}, for these labelers only."),
        Claim.OTHERS: _(
            "{ahead} is better than {behind} on {measure}, and that can be expected of other "
            "labelers too."
        ),
    }
    return sentences[claim].format(ahead=ahead, behind=behind, measure=findings.measure.title)


def _grounds(findings: Findings, first: str, second: str) -> Iterator[str]:
    measure, (value, intervals, posts) = findings.measure, findings.gap(first, second)
    if value is None:
        yield _("There is no post on which both have this figure.")
        return
    facts = {"first": first, "second": second, "gap": measure.amount(value), "posts": posts}
    if not intervals:
        few = _("{first} less {second} is {gap} on {posts:,} posts, with no interval so far.")
        yield few.format(**facts)
    sentences = {
        Claim.THESE: _(
            "{first} less {second} is {gap} on {posts:,} posts (95% CI {low} to {high}, allowing "
            "for stopping)."
        ),
        Claim.OTHERS: _("Allowing for other labelers, that interval is {low} to {high}."),
    }
    for claim, ends in intervals.items():
        low, high = map(measure.written, ends)
        yield sentences[claim].format(**facts, low=low, high=high)
    if measure.direction < 0:
        yield _("Lower is better.")
    if math.prod(intervals.get(Claim.THESE, [0])) > 0 and not findings.told_apart(first, second):
        yield _("That interval leaves out 0, but it is not corrected for the number of pairs.")


def written_margin(findings: Findings) -> str:
    """Writes the margin as it was set, with no rounding."""
    number = f"{round(findings.rule.margin * findings.measure.factor, 9):g}"
    return _("{number} points").format(number=number) if findings.measure.in_percent else number


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names)
