"""Tables of gaps, and of the gaps that a study can detect."""

import math
from dataclasses import replace

from annotation.scoring import advice, verdicts
from annotation.scoring.analysis import Analysis
from annotation.scoring.capping import Family
from annotation.scoring.measures import Measure
from annotation.scoring.power import FOR_WANTED_GAP, OPTIONS, Option, PowerAnalysis
from annotation.scoring.rating_analysis import RatingAnalysis
from annotation.scoring.tables.notes import (
    criterion_notes,
)
from annotation.scoring.tables.table import Cell, Column, Table
from annotation.scoring.tables.votes import record_columns
from annotation.scoring.vote_analysis import VoteAnalysis
from annotation.stats.estimates import Claim
from annotation.stats.gaps import RESAMPLES, Gap
from annotation.stats.power import WANTED_POWER
from models_core.errors import gettext as _


def claim_titles() -> dict[Claim, str]:
    return {Claim.THESE: _("These labelers"), Claim.OTHERS: _("Other labelers too")}


def comparisons(analysis: Analysis) -> Table:
    measure = analysis.measure
    title = _("Comparisons on {measure}").format(measure=measure.title)
    table = gaps_table(
        analysis, analysis.gaps, measure, title, holm_notes(analysis, analysis.all_pairs)
    )
    return _with_records(table, analysis) if isinstance(analysis, VoteAnalysis) else table


def best_fixed_k(analysis: RatingAnalysis) -> Table:
    measure = analysis.elastic_measure
    title = _("Elastic against the best fixed k, on {measure}").format(measure=measure.title)
    note = _(
        "The first system's whole lists are set against the second's at its best k, which is "
        "chosen anew in each of {resamples:,} resamples of the posts (seed {seed})."
    ).format(resamples=RESAMPLES, seed=analysis.choice.seed)
    notes = [note, *holm_notes(analysis, analysis.elastic_pairs)]
    return gaps_table(analysis, analysis.gaps_to_best_depth, measure, title, notes)


def power_table(analysis: Analysis, power: PowerAnalysis) -> Table:
    measure, smallest = analysis.measure, _("Smallest gap detected")
    meaning = _("A true gap of this size is found in {power:.0%} of such studies.")
    columns = [
        Column("option", _("Option"), is_text=True),
        Column("posts", _("Posts")),
        Column("labelers", _("Labelers")),
        Column("overlap", _("Labelers for each post")),
        *[Column("votes", _("Votes"))] * bool(power.pairs),
        Column("hours", _("Hours"), _("Of labelling, for all labelers together.")),
        *(
            Column(claim, title, meaning.format(power=WANTED_POWER), smallest)
            for claim, title in claim_titles().items()
        ),
    ]
    unknown = _("With so few posts or labelers, no gap is large enough.")
    options = _options(power)
    rows = [
        [
            Cell(title),
            *map(Cell.number, option.design[:3]),
            *[Cell.number(option.votes)] * bool(power.pairs),
            Cell.number(option.hours, 1) if option.hours >= 0.1 else Cell("< 0.1", option.hours),
            *(
                Cell.number(gap and gap * measure.factor, measure.digits - 1, reason=unknown)
                for gap in option.smallest_gaps.values()
            ),
        ]
        for title, option in options.items()
    ]
    note = _("Two-sided at 5%, corrected for this many comparisons: {count}.")
    notes = criterion_notes(analysis.study)
    notes += [note.format(count=power.comparisons), basis(analysis, power)]
    notes += advice.for_wanted_gap(measure, power)
    return Table(_("Power for {measure}").format(measure=measure.title), columns, rows, notes)


def basis(analysis: Analysis, power: PowerAnalysis) -> str:
    gap = analysis.main_gap
    if gap is None or len(power.assumed) == len(power.sources):
        sentences = [_("This rests on assumed spreads, not on labels.")]
    else:
        pilot = _("The pilot is {first} against {second}, on {posts} posts.")
        first, second = analysis.names_in(gap)
        sentences = [pilot.format(first=first, second=second, posts=gap.estimate.crossing.posts)]
        assumptions = {
            "posts": _("The spread between posts is assumed."),
            "labelers": _("The spread between labelers is assumed."),
            "noise": _("How much of the spread is noise is assumed."),
        }
        sentences += [assumptions[each] for each in power.assumed]
        if "labelers" not in power.assumed and gap.estimate.crossing.labelers < 5:
            sentences.append(_("So few labelers give only a rough idea of how labelers differ."))
    if analysis.is_sequential:
        sentences.append(
            _("This plans a study of fixed size. It does not say when a goal will be met.")
        )
    if power.spread_from and power.design.overlap == 1:
        sentences.append(_("The hours include the few posts that have the full overlap."))
    if not power.design.same_labelers:
        sentences.append(
            _(
                "The two had different labelers, so both claims take the wider test, and the "
                "labelers counted here are those of one system."
            )
        )
    if power.pairs and power.pairs.alternatives:
        planned = _("The design as planned: {design}. The others are reckoned for equal systems.")
        sentences.append(planned.format(design=power.pairs.title))
    if power.design.seeds:
        sentences.append(_("This allows for the spread between seeds."))
    return " ".join(sentences)


def _options(power: PowerAnalysis) -> dict[str, Option]:
    """Give the plan's options by their titles, and then those of each other design of pairs."""

    def for_wanted_gap(plan: PowerAnalysis) -> dict[str, Option]:
        return {_(FOR_WANTED_GAP[claim]): each for claim, each in plan.for_wanted_gap.items()}

    options = {_(OPTIONS[key]): each for key, each in power.options.items()} | for_wanted_gap(power)
    for pairs, other in power.other_designs.items():
        options[pairs.title] = other.as_planned
        options |= {f"{pairs.title}. {key}": each for key, each in for_wanted_gap(other).items()}
    return options


def holm_notes(analysis: Analysis, family: Family) -> list[str]:
    note = _("Holm's correction is for {count} comparisons.")
    notes = [note.format(count=family.pairs)] * (family.pairs > 1)
    if named := criterion_notes(analysis.study):
        return [*named, *notes, _("Nothing corrects for there being several criteria.")]
    return notes


def gaps_table(
    analysis: Analysis, gaps: list[Gap], measure: Measure, title: str, notes: list[str]
) -> Table:
    has_depths = any(gap.best_depth for gap in gaps)
    columns = [
        Column("first", _("First"), is_text=True),
        Column("second", _("Second"), is_text=True),
        *[Column("k", _("Best k"))] * has_depths,
        Column("posts", _("Posts"), _("Those on which both have this figure.")),
    ]
    paired = _("The first less the second, on the same posts, with its 95% CI.")
    chance = _("The chance of so large a gap between equal systems.")
    corrected = _("The p-value after Holm's correction, in which hidden systems count too.")
    for claim, group in claim_titles().items():
        columns += [
            Column(f"{claim}_gap", _("Gap"), paired, group),
            Column(f"{claim}_p", "p", chance, group),
            Column(f"{claim}_p_holm", _("Holm p"), corrected, group),
        ]
    columns.append(Column("verdict", _("Holds for"), is_text=True))

    rows = []
    for gap in gaps:
        first, second = analysis.names_in(gap)
        row = [Cell(first), Cell(second), *[Cell.number(gap.best_depth)] * has_depths]
        row.append(Cell.number((gap.head_to_head or gap.estimate).crossing.posts))
        behind = {"on": measure.key, "of": first, "against": second}
        lack = analysis.why_no_gap(gap, measure)
        for claim in Claim:
            cell, *tests = _test_cells(gap, claim, measure, lack)
            row += [
                cell if has_depths or cell.value is None else cell._replace(leads_to=behind),
                *tests,
            ]
        rows.append([*row, Cell(verdicts.short_verdict(gap))])
    return Table(measure.with_direction(title), columns, rows, notes)


def _with_records(table: Table, analysis: VoteAnalysis) -> Table:
    """Add how the votes between each two went, after their names."""
    posts = Column("posts", _("Posts"), _("Those that the gap rests on."))
    columns = [*table.columns[:2], *record_columns(_("Head to head")), posts, *table.columns[3:]]
    rows = [
        [*row[:2], *map(Cell.number, analysis.record(*analysis.entries_in(gap))), *row[2:]]
        for gap, row in zip(analysis.gaps, table.rows, strict=True)
    ]
    return replace(table, columns=columns, rows=rows)


def _test_cells(gap: Gap, claim: Claim, measure: Measure, lack: str) -> list[Cell]:
    """`lack` says why, if the gap has no value."""
    value = None if math.isnan(gap.value) else gap.value * measure.factor
    cell = Cell.number(value, measure.digits, reason=lack)
    if claim not in gap.p_values:
        untested = Cell.number(None, reason=_("Too few posts or labelers for a test."))
        return [cell] * 3 if value is None else [cell, untested, untested]
    if ends := gap.intervals.get(claim):
        cell = cell._replace(interval=(ends[0] * measure.factor, ends[1] * measure.factor))
    p_values = (gap.p_values[claim], gap.corrected[claim])
    return [cell, *(Cell(verdicts.written_p(p), p) for p in p_values)]
