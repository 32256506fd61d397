"""The tables of a study with a goal: where each system stands, the gaps and the decisions."""

import math

from annotation.scoring.analysis import Analysis, Figure
from annotation.scoring.dealt import LoggedDecision
from annotation.scoring.measures import Measure
from annotation.scoring.stopping.findings import Bounded, Findings, Status
from annotation.scoring.stopping.sentences import written_margin
from annotation.scoring.tables.comparisons import claim_titles
from annotation.scoring.tables.notes import criterion_notes, sequential_notes
from annotation.scoring.tables.table import Cell, Column, Table, system_column
from annotation.scoring.verdicts import claim_in_short
from annotation.stats.estimates import Claim
from annotation.stats.sequential.rule import Action, Ending, Goal
from models_core.errors import gettext as _
from models_core.errors import gettext_noop

_NOT_YET = gettext_noop("There is no figure until a look has covered this system.")
_NO_BOUND = gettext_noop("There are too few posts or labelers for a bound.")


def standing_table(analysis: Analysis, findings: Findings) -> Table:
    measure, claim, pick = findings.measure, analysis.choice.claim, findings.pick
    statuses = {
        Status.WINNER: _("Winner"),
        Status.LEADS: _("Leads"),
        Status.IN_PLAY: _("Still dealt") if findings.ending is None else _("Dealt to the end"),
        Status.SET_ASIDE: _("Set aside"),
        Status.DROPPED: _("Dropped"),
    }
    has_own, has_reach = not findings.rule.head_to_head, findings.rule.goal == Goal.BEST
    paired = _("Its figure less the leader’s, on the posts that both share, with its 95% CI.")
    reach = _("By how much it could be better than the leader. This is the bound that decides.")
    columns = [
        system_column(),
        Column("status", _("Status"), is_text=True),
        *[Column(measure.key, title_of(measure), analysis.meaning_of(measure))] * has_own,
        Column("gap", _("Gap to the leader"), paired),
        *[Column("most_ahead", _("Better by at most"), reach)] * has_reach,
        Column("posts", _("Posts"), _("Those that the gap rests on.")),
    ]

    def row(name: str) -> list[Cell]:
        own, gap = findings.figure(name), findings.gap(name, pick or name)
        most = findings.most_ahead(name)
        bound = Cell.number(most and most * measure.factor, measure.digits, reason=_(_NO_BOUND))
        posts = findings.last_look.posts if name == pick and findings.last_look else 0
        return [
            Cell(name),
            Cell(statuses[findings.status(name)]),
            *[Cell("") if name == findings.baseline else _cell(own, measure, claim)] * has_own,
            Cell("") if name == pick else _cell(gap, measure, claim),
            *[Cell("") if name == pick else bound] * has_reach,
            Cell.number((own.posts or posts) if name == pick else gap.posts),
        ]

    notes = [*criterion_notes(analysis.study), *sequential_notes(findings, claim)]
    if has_reach:
        goal = _("The goal is met once no system that is not dropped can be better by {margin}.")
        notes += [goal.format(margin=written_margin(findings)), _what_decisions_mean()]
    if has_reach and findings.has_bounds and len(findings.entered) > 2:
        notes.append(_("An interval that leaves out 0 is no verdict, as there are many pairs."))
    if findings.baseline:
        notes.append(_("%s is in every pair, whatever its status.") % findings.baseline)
    shown = [name for name in findings.order if name not in analysis.hidden]
    title = measure.with_direction(_("Standing on {measure}").format(measure=measure.title))
    return Table(title, columns, list(map(row, shown)) * bool(pick), notes)


def bounded_comparisons(analysis: Analysis, findings: Findings) -> Table:
    measure = findings.measure
    paired = _("The first less the second, on the same posts, with its 95% CI.")
    columns = [
        *_pair_columns(),
        *(
            Column(f"{claim}_gap", title, paired, _("Gap"))
            for claim, title in claim_titles().items()
        ),
        Column("verdict", _("Holds for"), is_text=True),
    ]
    rows = []
    for first, second in shown_pairs(analysis, findings):
        gap, behind = findings.gap(first, second), {"of": first, "against": second}
        cells = (_cell(gap, measure, claim)._replace(leads_to=behind) for claim in Claim)
        verdict = verdict_in_short(findings, first, second)
        rows.append([Cell(first), Cell(second), Cell.number(gap.posts), *cells, Cell(verdict)])
    note = _(
        "The 95% CIs allow for stopping and dropping. The verdicts are also corrected for the "
        "number of pairs. There are no p-values."
    )
    title = measure.with_direction(_("Comparisons on {measure}").format(measure=measure.title))
    return Table(title, columns, rows, [*criterion_notes(analysis.study), note])


def described_comparisons(analysis: Analysis) -> Table:
    measure = analysis.measure
    gap_column = Column("gap", _("Gap"), _("The first less the second, on the same posts."))
    rows = [
        [
            *map(Cell, analysis.names_in(gap)),
            Cell.number(gap.estimate.crossing.posts),
            Cell.number(
                None if math.isnan(gap.value) else gap.value * measure.factor,
                measure.digits,
                reason=analysis.why_no_gap(gap, measure),
            ),
        ]
        for gap in analysis.gaps
    ]
    notes = [*criterion_notes(analysis.study), _("These gaps are descriptive, and are not tested.")]
    title = measure.with_direction(_("Comparisons on {measure}").format(measure=measure.title))
    return Table(title, [*_pair_columns(), gap_column], rows, notes)


def decisions_table(findings: Findings) -> Table:
    columns = [
        system_column(),
        Column("decision", _("Decision"), is_text=True),
        Column("posts", _("Posts"), group=_("After")),
        Column("judgments", _("Judgments"), group=_("After")),
    ]
    rows = [
        [Cell(each.system), Cell(_decided(each)), *map(Cell.number, (each.posts, each.judgments))]
        for each in findings.course.decisions
    ]
    if findings.ending and (look := findings.last_look):
        endings = {
            Ending.BUDGET: _("Stopped, as the budget ran out"),
            Ending.POSTS: _("Stopped, as labelling ended"),
        }
        ending = endings.get(findings.ending, _("Stopped, as the goal was met"))
        counts = map(Cell.number, (look.posts, look.judgments))
        rows.append([Cell(_("All systems")), Cell(ending), *counts])
    notes = [_what_decisions_mean()] * bool(findings.course.decisions)
    if findings.log_differs_at is None:
        notes.append(_("These decisions are replayed from the labels, and agree with the log."))
    return Table(_("Decisions"), columns, rows, notes)


def shown_pairs(analysis: Analysis, findings: Findings) -> list[tuple[str, str]]:
    hidden = set(analysis.hidden)
    return [pair for pair in findings.pairs if hidden.isdisjoint(pair)]


def verdict_in_short(findings: Findings, first: str, second: str) -> str:
    if findings.ending == Ending.TIE:
        return _("Within the margin")
    return claim_in_short(findings.told_apart(first, second))


def title_of(measure: Measure) -> str:
    return measure.title + " (%)" * measure.in_percent


def _pair_columns() -> list[Column]:
    return [
        Column("first", _("First"), is_text=True),
        Column("second", _("Second"), is_text=True),
        Column("posts", _("Posts"), _("Those that the gap rests on.")),
    ]


def _cell(found: Bounded, measure: Measure, claim: Claim) -> Cell:
    figure = Figure(found.value, found.intervals, _NOT_YET)
    return Cell.of(figure, claim, factor=measure.factor, digits=measure.digits)


def _decided(decision: LoggedDecision) -> str:
    return {
        Action.DROPPED: _("Dropped, as shown to be behind {rival}").format(rival=decision.rival),
        Action.SET_ASIDE: _("Set aside"),
        Action.RETURNED: _("Dealt again"),
    }[decision.action]


def _what_decisions_mean() -> str:
    return _(
        "A dropped system was shown to be behind another. One that is set aside is not dealt for "
        "now, as judgments are better spent on others, and that does not show it to be worse."
    )
