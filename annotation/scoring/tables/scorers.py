"""Tables on scorers, and of the figures that one assists. Each says that it is model-labelled."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from annotation.scoring.analysis import Analysis
from annotation.scoring.assisted import Assistance
from annotation.scoring.scorer_verdicts import assisted_notes
from annotation.scoring.tables.comparisons import gaps_table, holm_notes
from annotation.scoring.tables.notes import criterion_notes, interval_notes
from annotation.scoring.tables.table import Cell, Column, Table
from annotation.scoring.trust import Trust
from annotation.scoring.verdicts import short_verdict
from annotation.stats.alt_test import CROWD, EXPERTS, AltTest
from models_core.errors import gettext as _


def coverage_table(analysis: Analysis, checks: Sequence[Trust]) -> Table:
    columns = [
        _scorer_column(),
        Column(
            "labelled",
            _("With labels"),
            _("The responses or pairs that have both its score and a label."),
        ),
        Column(
            "unlabelled_posts",
            _("Further posts"),
            _("The posts that it scored and that have no label. Only these can save labels."),
        ),
        Column("missed", _("Missed"), _("The responses or pairs that have no readable score.")),
        Column(
            "unreadable",
            _("Unreadable"),
            _("Its verdicts that were empty or could not be read. None is guessed."),
        ),
        Column(
            "unmatched",
            _("Unmatched"),
            _("Its scores that match no response of the study, on any criterion."),
        ),
        Column("own_systems", _("Its own model"), is_text=True),
    ]
    rows = [
        [
            Cell(each.name),
            *map(Cell.number, each.coverage),
            Cell(", ".join(each.scored.scorer.info.own_systems)),
        ]
        for each in checks
    ]
    return Table(_("Scorers (model-labelled)"), columns, rows, _notes(analysis))


def agreement_table(
    analysis: Analysis, checks: Sequence[Trust], overall: Mapping[str, AltTest | None]
) -> Table:
    """`overall` has the alt-test on all criteria together, if there are several."""
    if analysis.study.criterion.compares:
        group, factor, digits = _("Equal votes, %"), 100, 2
    else:
        group, factor, digits = _("Correlation"), 1, 3
    columns = [
        _scorer_column(),
        Column("with_labeler", _("With a labeler"), _("Its score against one person's."), group),
        Column(
            "among_labelers",
            _("Among labelers"),
            _("One person's answer against another's, on the same items."),
            group,
        ),
        *_alt_test_columns("alt_test", _("Alt-test")),
        *_alt_test_columns("overall", _("Alt-test, all criteria")) * bool(overall),
        Column(
            "saving",
            _("Would save, %"),
            _("The labels saved for equally wide intervals on gaps, if it scores many more posts."),
        ),
    ]
    rows = []
    for each in checks:
        saving, tests = each.assistance.saving, [each.alt_test]
        tests += [overall.get(each.name)] * bool(overall)
        rows.append(
            [
                Cell(each.name),
                *(Cell.of(figure, factor=factor, digits=digits) for figure in each.agreement),
                *(cell for test in tests for cell in _alt_test_cells(test, each)),
                Cell.number(saving and 100 * saving, reason=_("Too few posts have both.")),
            ]
        )
    passing = _("A scorer passes the alt-test with a winning rate of 0.5 or more.")
    title = _("Scorers against people (model-labelled)")
    return Table(title, columns, rows, [*_notes(analysis), passing])


def biases_table(analysis: Analysis, checks: Sequence[Trust]) -> Table:
    of_pairs = analysis.study.criterion.compares
    own = _("How many percentiles higher it puts its own model's responses than people do.")
    if of_pairs:
        own = _("How many points more of the win it gives its own model than people do.")
    columns = [
        _scorer_column(),
        Column(
            "length",
            _("Toward length"),
            _("Its scores' rank correlation with length, less that of the labels."),
        ),
        Column("own_model", _("Toward its own model"), own),
        Column(
            "position",
            _("Toward the first"),
            _("How many points more of the win it gives the side that it sees first than is due."),
        ),
        Column(
            "changes_with_sides",
            _("Changes with sides, %"),
            _("The pairs on which its verdict changes when the sides are swapped."),
        ),
    ]
    rows = [
        [
            Cell(each.name),
            Cell.of(each.length_bias, digits=3),
            *(
                Cell.of(figure, factor=100, digits=2)
                for figure in (each.own_model_bias, each.position_bias, each.changes_with_sides)
            ),
        ]
        for each in checks
    ]
    kept = len(columns) - 2 * (not of_pairs)
    rows = [row[:kept] for row in rows]
    has_figures = any(cell.value is not None for row in rows for cell in row)
    notes = [*_notes(analysis), _("0 is no bias, as far as the labels show.")]
    return Table(_("Scorers' biases (model-labelled)"), columns[:kept], rows * has_figures, notes)


def assisted_table(assistance: Assistance) -> Table:
    analysis, measures = assistance.analysis, assistance.measures
    columns = [Column("system", _("System"), is_text=True)]
    for measure in measures:
        group = measure.with_direction(measure.title)
        columns += [
            Column(measure.key, _("By people alone"), analysis.meaning_of(measure), group),
            Column(
                f"assisted_{measure.key}",
                _("Assisted"),
                _("The same figure over all posts, estimated with model-labelled scores."),
                group,
            ),
        ]
    rows = [
        [
            Cell(entry.name),
            *(
                Cell.of(figure, analysis.choice.claim, factor=each.factor, digits=each.digits)
                for each in measures
                for figure in assistance.figure(entry, each)[:2]
            ),
        ]
        for entry in analysis.ranking
    ]
    title = _("Assisted by {scorer} (model-labelled)").format(scorer=assistance.name)
    notes = [*criterion_notes(analysis.study), *interval_notes(analysis)]
    return Table(title, columns, rows, notes + assisted_notes(assistance))


def assisted_comparisons(assistance: Assistance) -> Table:
    analysis, measure = assistance.analysis, assistance.measure
    title = _("Comparisons on {measure}, assisted by {scorer} (model-labelled)")
    notes = [*holm_notes(analysis, assistance.all_pairs), *assisted_notes(assistance)]
    named = title.format(measure=measure.title, scorer=assistance.name)
    table = gaps_table(analysis, assistance.gaps, measure, named, notes)
    # No list of labels is behind an assisted gap, and the human verdict stands beside it.
    human = Column("human_verdict", _("By people alone"), is_text=True)
    rows = [
        [*(cell._replace(leads_to=None) for cell in row), Cell(short_verdict(gap))]
        for row, gap in zip(table.rows, analysis.gaps, strict=True)
    ]
    return replace(table, columns=[*table.columns, human], rows=rows)


def model_labelled_note() -> str:
    return _("Scores come from metrics and models, not people, and enter no human figure.")


def _notes(analysis: Analysis) -> list[str]:
    return [*criterion_notes(analysis.study), model_labelled_note()]


def _scorer_column() -> Column:
    return Column("scorer", _("Scorer"), is_text=True)


def _alt_test_columns(key: str, group: str) -> list[Column]:
    won = _("The share of labelers whom it beats, given an allowance of {epsilon} for their cost.")
    nearer = _("The chance that it is at least as near to the other labelers as one of them is.")
    return [
        Column(f"{key}_advantage", _("Advantage"), nearer, group),
        Column(f"{key}_experts", _("Winning rate, experts"), won.format(epsilon=EXPERTS), group),
        Column(f"{key}_crowd", _("Winning rate, crowd"), won.format(epsilon=CROWD), group),
    ]


def _alt_test_cells(test: AltTest | None, trust: Trust) -> list[Cell]:
    if test is None:
        return [Cell.number(None, reason=_(trust.why_no_alt_test))] * 3
    return [Cell.number(each, 2) for each in test[1:]]
