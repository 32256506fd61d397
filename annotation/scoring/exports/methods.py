"""A methods paragraph in the study's own numbers, and what a datasheet asks beyond it.

The questions are those of the Human Evaluation Datasheet (Shimorina and Belz 2022) about the
sample, the evaluators and the design. Like every export, this is in English.
"""

from collections.abc import Iterable, Iterator

from annotation.scoring import verdicts
from annotation.scoring.about import Protocol
from annotation.scoring.advice import written_duration
from annotation.scoring.agreement import coefficients
from annotation.scoring.analysis import Analysis
from annotation.scoring.cautions import cautions, marks
from annotation.scoring.controlled import ControlledRanking
from annotation.scoring.exports.account import Account
from annotation.scoring.exports.english import counted, listed
from annotation.scoring.exports.rating_account import RatingAccount
from annotation.scoring.exports.typeset import plain_markdown
from annotation.scoring.exports.vote_account import VoteAccount
from annotation.scoring.measures import Measure
from annotation.scoring.power import power_analysis
from annotation.scoring.rating_analysis import RatingAnalysis
from annotation.scoring.stopping import account as stopping
from annotation.scoring.stopping.unfinished import stopping_verdict
from annotation.scoring.tables.notes import (
    seed_notes,
)
from annotation.scoring.tables.table import Cell
from annotation.scoring.vote_analysis import VoteAnalysis
from annotation.stats.estimates import Claim

TO_FILL_IN = "[to fill in]"


def methods_paragraph(
    analysis: Analysis, controlled: ControlledRanking | None = None, further: Iterable[str] = ()
) -> str:
    """`controlled` is a preference's second ranking, if the reader may see it."""
    account = _account_of(analysis, controlled)
    parts = (
        _task(analysis, account),
        _quality(analysis),
        _agreement(analysis, account),
        _statistics(analysis, account),
        further,
    )
    return " ".join([*marks(analysis), *(s for part in parts for s in part)])


def datasheet(analysis: Analysis) -> dict[str, str]:
    study, protocol, plan = analysis.study, analysis.study.about.protocol, analysis.study.about.plan
    account = _account_of(analysis)
    sources = {name: f" ({made})" for name, made in study.about.sources.items() if made}
    measure, category = analysis.measure, analysis.choice.category
    only = f" These results cover the category {category} alone." * bool(category)
    sheet = {
        account.sample: "; ".join(
            f"{name}{sources.get(name, '')}: {count:,.0f}"
            for name, count in zip(study.systems, account.counts(), strict=True)
        ),
        "Choice of posts": TO_FILL_IN + only,
        "Languages of posts and responses": TO_FILL_IN,
        "Statistical power": _power(analysis),
        "Number of evaluators": str(len(study.labelers)),
        "Their expertise, first language, pay and relation to the authors": TO_FILL_IN,
        "Recruitment": TO_FILL_IN,
        "Training": TO_FILL_IN,
        "Preregistration": TO_FILL_IN,
        "Quality assurance": " ".join(_quality(analysis)) or TO_FILL_IN,
        "Interface and conditions": TO_FILL_IN,
        "Kind of judgment": account.kind_of_judgment(),
        "Measure compared": f"{measure.title}. {analysis.meaning_of(measure)}",
        "Guidelines": TO_FILL_IN,
        "Ethics review, and personal data in the posts": TO_FILL_IN,
    }
    if protocol is None:
        return sheet
    drawn = "a seeded random sample" if protocol.sampled else "all"
    source = TO_FILL_IN + ", with more added later" * protocol.added_posts
    named = "No main measure or comparison was named."
    if plan:
        parts = ", ".join(filter(None, (plan.measure, plan.first, plan.second))) or "none"
        when = "was set before" if plan.before_opening else "was changed after"
        named = f"The plan of analysis {when} labelling opened. Its main comparison: {parts}."
    labelled = len(analysis.whole.narrowed(analysis.choice.criterion).posts)
    rated = f"; {labelled:,} of them have labels" * (labelled < protocol.posts)
    practice = f", and {counted(protocol.practice, f'practice {account.item}')} with feedback"
    if told := " ".join(stopping.design_of(analysis)):
        sheet["Allocation and stopping"] = told
    if analysis.is_sequential:
        changed = f" {named}" if plan and not plan.before_opening else ""
        named = f"The goal, its measure and its margin were set before labelling opened.{changed}"
    return sheet | {
        "Choice of posts": f"{protocol.posts:,}, {drawn} of the posts from {source}{rated}.{only}",
        "Recruitment": f"{_recruitment(protocol)} {TO_FILL_IN}",
        "Training": f"Written guidelines{practice if protocol.practice else ''}.",
        "Preregistration": f"{named} Registry: {TO_FILL_IN}",
        "Interface and conditions": (
            "Rejoinder, in the labeler's own browser: one post at a time. There was "
            "no time limit. Labelers could stop and resume, and flag a post with a comment."
        ),
        "Guidelines": protocol.guidelines or "Only the criteria.",
    }


def methods_markdown(
    analysis: Analysis, controlled: ControlledRanking | None = None, further: Iterable[str] = ()
) -> str:
    answers = (f"- **{key}.** {_escaped(text)}" for key, text in datasheet(analysis).items())
    paragraph = _escaped(methods_paragraph(analysis, controlled, further))
    return "\n".join(["# Human evaluation", "", paragraph, "", "## Datasheet", "", *answers, ""])


def _recruitment(protocol: Protocol) -> str:
    if not protocol.from_crowd:
        return "By invitation."
    crowd = f"{protocol.from_crowd:,} joined by a public link and agreed to a consent text"
    return crowd + ("; any others were invited." if protocol.invited > protocol.from_crowd else ".")


def _account_of(analysis: Analysis, controlled: ControlledRanking | None = None) -> Account:
    if isinstance(analysis, VoteAnalysis):
        return VoteAccount(analysis, controlled)
    assert isinstance(analysis, RatingAnalysis)
    return RatingAccount(analysis)


def _task(analysis: Analysis, account: Account) -> Iterator[str]:
    protocol = analysis.study.about.protocol
    yield from account.task()
    yield from stopping.how_allotted(analysis.study)
    if protocol and protocol.dates:
        first, last = protocol.dates
        when = f"on {first}" if first == last else f"from {first} to {last}"
        time = f", and took {written_duration(protocol.hours)} of active work, counted or not"
        yield f"Labelling ran {when}{time if protocol.hours else ''}."
    yield from cautions(analysis)


def _quality(analysis: Analysis) -> Iterator[str]:
    about, protocol = analysis.study.about, analysis.study.about.protocol
    counts = (
        {"check": protocol.checks_a_task, "repeat": protocol.repeats_a_task} if protocol else {}
    )
    if hidden := [counted(count, f"hidden {kind}") for kind, count in counts.items() if count]:
        yield f"Each post had up to {listed(hidden)}, outside the systems' scores."
    if protocol and protocol.repeats_a_task:
        item = _account_of(analysis).item
        yield f"A repeated {item} counted once, with its first label unless that was corrected."
    if protocol and protocol.flagged_posts:
        yield f"Labelers flagged {counted(protocol.flagged_posts, 'post')}."
    if protocol and protocol.skipped_tasks:
        yield f"They skipped a post {counted(protocol.skipped_tasks, 'time')}, giving it no labels."
    if protocol and protocol.given_up_posts:
        yield f"For that reason, {counted(protocol.given_up_posts, 'post')} stayed incomplete."
    if about.excluded:
        yield f"We excluded {counted(len(about.excluded), 'labeler')}, because {TO_FILL_IN}."


def _agreement(analysis: Analysis, account: Account) -> Iterator[str]:
    found, units = coefficients(analysis.study)
    own = found.pop("self_agreement")
    stated = [
        each.wording.format(" ".join(Cell.of(each.figure, digits=3).lines))
        for each in found.values()
        if each.figure.value is not None
    ]
    if stated:
        yield f"On {counted(units, f'distinct {account.item}')}, {listed(stated)}."
    if own.figure.value is not None:
        yield own.wording.format(own.figure.value)


def _statistics(analysis: Analysis, account: Account) -> Iterator[str]:
    yield from seed_notes(analysis)
    if analysis.is_sequential:
        yield from account.estimates(set())
        yield from stopping.how_stopped(analysis)
        yield from account.further_tests()
        return
    usual = Measure.usual(analysis.study.criterion)
    claims = {
        each for entry in analysis.entries for each in analysis.figure(entry, usual).intervals
    }
    yield from account.estimates(claims)
    if tested := analysis.all_pairs.pairs:
        holm = f", with Holm's correction for {tested} pairs" if tested > 1 else ""
        yield f"Systems were compared on {analysis.measure.title} by {account.test}{holm}."
        if len(analysis.study.ratings) > 1 or analysis.choice.criterion:
            yield (
                "Holm's family is the pairs of one criterion, and nothing corrects for there "
                "being several criteria."
            )
    yield from account.further_tests()
    if analysis.main_gap:
        yield from verdicts.verdict(analysis, analysis.main_gap)
    yield from stopping_verdict(analysis)


def _power(analysis: Analysis) -> str:
    """Describes the study itself, whatever plan a reader may have typed."""
    if len(analysis.all_entries) < 2:
        return "Only one system has labels, so nothing was compared."
    if analysis.is_sequential:
        return "The size of the sample was not fixed in advance, but followed from the results."
    power = power_analysis(analysis)
    gaps, posts = power.options["as_planned"].smallest_gaps, power.design.posts
    whom = {Claim.THESE: "these labelers", Claim.OTHERS: "labelers at large"}
    found = [
        f"{analysis.measure.amount(gap)} for {whom[claim]}" for claim, gap in gaps.items() if gap
    ]
    if not found:
        return f"No gap in {analysis.measure.title} would be found with 80% power."
    basis = "the spreads seen in this study"
    if power.assumed:
        is_all = len(power.assumed) == len(power.sources)
        basis = "assumed spreads" if is_all else "spreads that are partly assumed"
    size = f"the planned {posts:,}" if analysis.study.about.interim else f"{posts:,}"
    return (
        f"80% for a gap in {analysis.measure.title} of {listed(found)}, on {size} posts, from "
        f"{basis}."
    )


def _escaped(text: str) -> str:
    return TO_FILL_IN.join(map(plain_markdown, text.split(TO_FILL_IN)))
