"""The tables of a preference: its leaderboard, its matrix, the sides and the controlled ranking."""

import math

from annotation.scoring.analysis import Entry
from annotation.scoring.controlled import ControlledRanking
from annotation.scoring.sides import MOST_LABELERS, Leaning
from annotation.scoring.tables.cells import measure_cell
from annotation.scoring.tables.notes import (
    criterion_notes,
    interval_notes,
    seed_notes,
    spread_notes,
)
from annotation.scoring.tables.table import Cell, Column, Table, system_column
from annotation.scoring.vote_analysis import VoteAnalysis
from annotation.stats.bradley_terry import STRENGTH, WIN_RATE
from annotation.stats.estimates import MIN_POSTS
from models_core.errors import gettext as _

_ELO_MEAN, _ELO_A_LOG = 1000, 400 / math.log(10)
_MOST_NAMED_COLUMNS = 8


def leaderboard(analysis: VoteAnalysis) -> Table:
    ranks = analysis.ranks(analysis.choice.claim)
    strength, win_rate = map(analysis.measure_of, (STRENGTH, WIN_RATE))
    has_ranks = not analysis.is_sequential
    ranged = _("The best and the worst rank that the corrected tests allow.")
    elo = _("The strength with a mean of 1,000, where a lead of 400 is odds of ten to one.")
    columns = [
        system_column(),
        *[Column("rank", _("Rank"), ranged)] * has_ranks,
        Column(STRENGTH, strength.title, analysis.meaning_of(strength)),
        Column("elo", _("Elo scale"), elo),
        Column(WIN_RATE, f"{win_rate.title} (%)", analysis.meaning_of(win_rate)),
        *record_columns(_("Votes")),
        Column("votes", _("All"), group=_("Votes")),
        Column("posts", _("Posts"), _("The posts on which it has votes.")),
    ]

    def row(entry: Entry) -> list[Cell]:
        own, rate = (measure_cell(analysis, entry, each) for each in (strength, win_rate))
        record = analysis.record(entry)
        rank = "–".join(map(str, dict.fromkeys(ranks.get(entry, ()))))
        return [
            Cell(entry.name),
            *[Cell(rank) if rank else Cell.number(None)] * has_ranks,
            own,
            Cell.number(None if own.value is None else _ELO_MEAN + _ELO_A_LOG * own.value),
            rate,
            *map(Cell.number, record),
            Cell.number(record.votes)._replace(leads_to={"of": entry.name}),
            Cell.number(analysis.rated_posts_of(entry)),
        ]

    notes = [
        *_opening_notes(analysis),
        *interval_notes(analysis),
        *[_("A range of ranks has every rank that the corrected tests allow.")] * bool(ranks),
        *seed_notes(analysis),
        *spread_notes(analysis),
    ]
    return Table(_("Leaderboard"), columns, list(map(row, analysis.ranking)), notes)


def matrix(analysis: VoteAnalysis) -> Table:
    """Set each system against each other. Of many, the columns go by the rows' numbers."""
    ranking = analysis.ranking
    is_numbered = len(ranking) > _MOST_NAMED_COLUMNS
    columns = [
        Column(f"system:{each.name}", str(n), each.name)
        if is_numbered
        else Column(f"system:{each.name}", each.name)
        for n, each in enumerate(ranking, 1)
    ]
    unmet = Cell.number(None, reason=_("The two never met."))

    def cell(entry: Entry, rival: Entry) -> Cell:
        if not (record := analysis.record(entry, rival)).votes:
            return Cell("") if entry == rival else unmet
        return Cell("–".join(map(str, record)), leads_to={"of": entry.name, "against": rival.name})

    rows = [
        [Cell(f"{n}. " * is_numbered + entry.name), *(cell(entry, rival) for rival in ranking)]
        for n, entry in enumerate(ranking, 1)
    ]
    notes = [_("A cell has the wins, ties and losses of its row against its column.")]
    notes += [_("A column has the system of the row with its number.")] * is_numbered
    return Table(
        _("Wins, ties and losses"),
        [system_column(), *columns],
        rows * (len(ranking) > 1),
        [*_opening_notes(analysis), *notes, *seed_notes(analysis)],
    )


def sides_table(analysis: VoteAnalysis) -> Table:
    sides = analysis.sides
    share = _("The left side’s share of the votes that chose a side. With no bias it is near 50.")
    columns = [
        Column("labeler", _("Labeler"), is_text=True),
        Column("left", _("Left"), group=_("Votes")),
        Column("ties", _("Ties"), group=_("Votes")),
        Column("right", _("Right"), group=_("Votes")),
        Column("left_share", _("Left wins (%)"), share),
    ]

    def row(name: str, leaning: Leaning, figure: Cell) -> list[Cell]:
        return [Cell(name), *map(Cell.number, leaning[:3]), figure._replace(bold=leaning.is_clear)]

    overall = Cell.of(sides.overall.left_share, analysis.choice.claim, factor=100, digits=2)
    rows = [row(_("All labelers"), sides.overall, overall)]
    rows += [
        row(name, each, Cell.of(each.left_share, factor=100, digits=2))
        for name, each in sides.by_labeler.items()
    ]
    notes = [
        _("On a phone, the left response is the upper one."),
        _(
            "A share is bold if its 95% CI for other posts leaves out 50, as one in twenty does "
            "by luck."
        ),
    ]
    if not analysis.votes.shown.all():
        notes.append(_("Pairs of identical texts are left out."))
    if len(sides.by_labeler) < len(analysis.study.labelers):
        some = _("Only labelers with {least} votes or more are listed, and at most {most}.")
        notes.append(some.format(least=MIN_POSTS, most=MOST_LABELERS))
    return Table(_("Bias to a side"), columns, rows, [*criterion_notes(analysis.study), *notes])


def controlled_table(controlled: ControlledRanking) -> Table:
    analysis, strength = controlled.analysis, controlled.analysis.measure_of(STRENGTH)
    plain, alike = _("As voted"), _("Controlled")
    meaning = _("The strength where the two responses are alike in length and in Markdown.")
    place = _("Its place by strength alone, whether or not the gaps could be chance.")
    columns = [
        system_column(),
        Column("place", _("Place"), place, plain),
        Column(STRENGTH, strength.title, analysis.meaning_of(strength), plain),
        Column("place_controlled", _("Place"), place, alike),
        Column("strength_controlled", strength.title, meaning, alike),
    ]

    def row(entry: Entry) -> list[Cell]:
        own = measure_cell(analysis, entry, strength)
        before = None if own.value is None else analysis.full_ranking.index(entry) + 1
        after = controlled.places[entry][1] if entry in controlled.places else None
        beside = Cell.of(controlled.strength(entry), analysis.choice.claim, digits=strength.digits)
        return [Cell(entry.name), Cell.number(before), own, Cell.number(after), beside]

    rows = list(map(row, analysis.ranking))
    notes = [
        *_opening_notes(analysis),
        *controlled.effects * bool(controlled.places),
        _(
            "Longer or better laid out responses may really be better, so the controlled ranking "
            "does not replace the plain one."
        ),
        *interval_notes(analysis),
        *seed_notes(analysis),
        *spread_notes(analysis),
    ]
    return Table(_("Controlled for length and Markdown"), columns, rows, notes)


def record_columns(group: str) -> list[Column]:
    headings = {"wins": _("Wins"), "ties": _("Ties"), "losses": _("Losses")}
    return [Column(key, heading, group=group) for key, heading in headings.items()]


def _opening_notes(analysis: VoteAnalysis) -> list[str]:
    lower = _("Here it is better not to be chosen, so fewer wins and a lower strength are better.")
    return [*criterion_notes(analysis.study), *[lower] * (analysis.measure.direction < 0)]
