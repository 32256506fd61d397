"""Tables of the systems' lengths, and of their gaps at equal length."""

import math

from annotation.scoring.length import WORDINGS, LengthAnalysis
from annotation.scoring.measures import Measure
from annotation.scoring.tables.comparisons import claim_titles
from annotation.scoring.tables.notes import (
    criterion_notes,
    interval_notes,
)
from annotation.scoring.tables.systems import figure_cell
from annotation.scoring.tables.table import Cell, Column, Table, system_column
from annotation.stats.estimates import Claim
from annotation.stats.gaps import Gap
from models_core.errors import gettext as _


def length_table(lengths: LengthAnalysis) -> Table:
    analysis, measure = lengths.analysis, lengths.analysis.measure
    meaning = _("The mean length of the responses that the measure covers.")
    columns = [
        system_column(),
        Column("words", _("Words"), meaning),
        Column(measure.key, measure.title, analysis.meaning_of(measure)),
    ]
    rows = [
        [
            Cell(entry.name),
            Cell.number(lengths.words(entry), 1, reason=_("It has no rated response here.")),
            figure_cell(analysis, entry, measure),
        ]
        for entry in analysis.ranking
    ]
    notes = [_("A Chinese character counts as a word."), *interval_notes(analysis)]
    return Table(_("Length of responses"), columns, rows, notes)


def equal_length_table(lengths: LengthAnalysis) -> Table:
    analysis, measure = lengths.analysis, lengths.analysis.measure
    paired = _("The first less the second, on the same posts, with its 95% CI.")
    adjusted = _("The gap that is left where the two responses to a post are equally long.")
    columns = [
        Column("first", _("First"), is_text=True),
        Column("second", _("Second"), is_text=True),
        Column(
            "longer", _("First longer (%)"), _("The percentage of posts on which it is longer.")
        ),
    ]
    claims = claim_titles()
    if analysis.is_sequential:
        claims, paired = {Claim.THESE: ""}, _("The first less the second, on the same posts.")
    for claim, group in claims.items():
        columns += [
            Column(f"{claim}_gap", _("Gap"), paired, group),
            Column(f"{claim}_at_equal_length", _("At equal length"), adjusted, group),
        ]
    columns.append(Column("explains", _("Length explains"), is_text=True))

    rows = []
    for plain, longer_on, explains, left in lengths.gaps:
        short, reason = map(_, WORDINGS[explains])
        share = 100 * longer_on[0] / sum(longer_on) if any(longer_on) else None
        cells = [_cell(gap, claim, measure, reason) for claim in claims for gap in (plain, left)]
        names = map(Cell, analysis.names_in(plain))
        rows.append([*names, Cell.number(share, reason=reason), *cells, Cell(short)])
    note = _(
        "Longer responses may really be better, so the gap at equal length does not replace the "
        "plain one. Its intervals are not corrected for the number of pairs."
    )
    if analysis.is_sequential:
        note = _("These gaps are descriptive, and are not tested.")
    title = _("Gaps in {measure} at equal length").format(measure=measure.title)
    return Table(title, columns, rows, [*criterion_notes(analysis.study), note])


def _cell(gap: Gap | None, claim: Claim, measure: Measure, reason: str) -> Cell:
    if gap is None or math.isnan(gap.value):
        return Cell.number(None, reason=reason)
    ends, factor = gap.intervals.get(claim), measure.factor
    cell = Cell.number(gap.value * factor, measure.digits)
    return cell._replace(interval=(ends[0] * factor, ends[1] * factor)) if ends else cell
