"""Tables across a study's criteria, and across its categories."""

from collections.abc import Mapping

from annotation.scoring.agreement import agreement_figures
from annotation.scoring.analysis import NO_POSTS, Analysis
from annotation.scoring.breakdown import Breakdown
from annotation.scoring.capping import families_of_categories
from annotation.scoring.correlations import Correlation
from annotation.scoring.criterion_pairs import OF_PAIRS
from annotation.scoring.rating_analysis import RatingAnalysis
from annotation.scoring.standings import standings
from annotation.scoring.tables.notes import (
    interval_notes,
    seed_notes,
)
from annotation.scoring.tables.table import Cell, Column, Table, system_column
from annotation.stats.estimates import MIN_POSTS
from models_core.errors import gettext as _
from models_core.errors import gettext_noop

OVERVIEW_TITLES = {
    "overview": gettext_noop("Systems by criteria"),
    "criteria": gettext_noop("The criteria"),
    "correlations": gettext_noop("Correlations between criteria"),
}
"""The tables that cover all criteria, by the names of their files."""

_LOWER_IS_BETTER = " ↓"


def overview_table(criteria: Breakdown) -> Table:
    """Set each criterion's measure side by side, with the systems in the order of the main one."""
    columns = [
        Column(f"criterion:{name}", _title(each), each.meaning_of(each.measure), group=name)
        for name, each in criteria.items()
    ]
    cells = [_cells(each, _way_to_criterion(each)) for each in criteria.values()]
    names = dict.fromkeys(name for own in cells for name in own)
    rows = [[Cell(name), *(own.get(name, _absent()) for own in cells)] for name in names]
    letters = _(
        "Within a criterion, systems that share a letter cannot be told apart. Holm’s correction "
        "covers the pairs of one criterion, and does not allow for there being several criteria."
    )
    notes = _notes(list(criteria.values()), cells, letters)
    return Table(_(OVERVIEW_TITLES["overview"]), [system_column(), *columns], rows, notes)


def criteria_table(criteria: Breakdown) -> Table:
    """Give each criterion's counts, and how far its labelers agree."""
    studies = [each.study for each in criteria.values()]
    counts = {
        Column("labels", _("Labels"), _("Those that enter its figures.")): [
            len(each.labels) for each in studies
        ],
        Column("does_not_apply", _("Does not apply"), _("These answers enter no figure.")): [
            len(each.answers) - len(each.labels) for each in studies
        ],
        Column("missing", _("Missing"), _("Labels that the file left empty.")): [
            each.missing.get(each.criterion.name, 0) for each in studies
        ],
    }
    counts = {column: own for column, own in counts.items() if any(own)}
    alpha = _("Agreement beyond chance: 0 is chance and 1 is perfect.")
    columns = [
        Column("criterion", _("Criterion"), is_text=True),
        Column("scale", _("Scale"), is_text=True),
        *counts,
        Column("alpha", _("Krippendorff’s alpha"), alpha),
    ]
    rows = [
        [
            Cell(name, leads_to=_way_to_criterion(analysis)),
            Cell(_scale(analysis)),
            *(Cell.number(own[number]) for own in counts.values()),
            _alpha(analysis),
        ]
        for number, (name, analysis) in enumerate(criteria.items())
    ]
    notes = [_("Alpha is ordinal for levels, and interval for a slider.")]
    if any(each.criterion.compares for each in studies):
        notes.append(_("For a preference it is ordinal, with a tie between the two choices."))
    notes += _by_posts(rows)
    return Table(_(OVERVIEW_TITLES["criteria"]), columns, rows, notes)


def correlations_table(correlations: Mapping[tuple[str, str], Correlation]) -> Table:
    by_response = _("Spearman's correlation of the responses' mean labels on the two criteria.")
    by_system = _("Spearman's correlation of the systems' means on the two criteria.")
    of_votes = any(each.by_response.reason == OF_PAIRS for each in correlations.values())
    columns = [
        Column("first", _("Criterion"), is_text=True),
        Column("second", _("With"), is_text=True),
        Column("by_response", _("By response"), by_response),
        Column("responses", _("Responses")),
        Column("by_system", _("By system"), by_system),
    ]
    rows = [
        [
            *map(Cell, names),
            Cell.of(each.by_response, digits=3),
            Cell.number(each.responses),
            Cell.of(each.by_system, digits=3),
        ]
        for names, each in correlations.items()
    ]
    note = _(
        "These are Spearman's correlations of the means as they stand, also where lower is "
        "better. Few systems make that by system rough."
    )
    notes = [note, *[_("For a preference, strengths stand in for means.")] * of_votes]
    notes += _by_posts(rows)
    return Table(_(OVERVIEW_TITLES["correlations"]), columns, rows, notes)


def categories_table(whole: Analysis, categories: Breakdown) -> Table:
    """Give the chosen measure on all posts, and then within each category."""
    names, measure = [entry.name for entry in whole.ranking], whole.measure
    columns = [
        Column("category", _("Category"), is_text=True),
        Column("posts", _("Posts"), _("The posts that its figures rest on.")),
        *(Column(f"system:{name}", name) for name in names),
    ]
    parts: list[tuple[str, Analysis, dict[str, str]]] = [(_("All posts"), whole, {})]
    for name, each in categories.items():
        way = {"category": name}
        if each.choice.measure != whole.choice.measure:
            way |= {"measure": measure.key, "k": ""}
        parts.append((name, each, way))
    cells = [_cells(each, way) for _name, each, way in parts]
    rows = [
        [
            Cell(name, leads_to=way),
            Cell.number(each.rated_posts),
            *(own.get(system, _absent()) for system in names),
        ]
        for (name, each, way), own in zip(parts, cells, strict=True)
    ]
    letters = _("Within a row, systems that share a letter cannot be told apart.")
    notes = [*_notes([whole], cells, letters), *_category_notes(whole, categories)]
    return Table(categories_title(whole), columns, rows, notes)


def categories_title(whole: Analysis) -> str:
    return _("By category: %s") % _title(whole)


def _cells(analysis: Analysis, leads_to: Mapping[str, str]) -> dict[str, Cell]:
    """Give each shown system's figure with its standing, best first."""
    measure, claim, cells = analysis.measure, analysis.choice.claim, {}
    placed = standings(analysis) if analysis.entries else {}
    for entry in analysis.ranking:
        figure = analysis.figure(entry, measure)
        cell = Cell.of(figure, claim, factor=measure.factor, digits=measure.digits)
        if cell.value is not None:
            letters, unbeaten = placed.get(entry.name, ("", False))
            cell = cell._replace(letters=letters, bold=unbeaten, leads_to=leads_to)
        cells[entry.name] = cell
    return cells


def _absent() -> Cell:
    return Cell.number(None, reason=_(NO_POSTS))


def _scale(analysis: Analysis) -> str:
    if isinstance(analysis, RatingAnalysis):
        return ", ".join(analysis.scale.levels) or analysis.study.criterion.allowed
    return analysis.study.criterion.outline


def _alpha(analysis: Analysis) -> Cell:
    if not analysis.study.answers:
        return Cell.number(None)
    return Cell.of(agreement_figures(analysis.study)[0]["krippendorff_alpha"], digits=3)


def _title(analysis: Analysis) -> str:
    measure = analysis.measure
    return measure.title + " (%)" * measure.in_percent + _LOWER_IS_BETTER * (measure.direction < 0)


def _way_to_criterion(analysis: Analysis) -> dict[str, str]:
    """Give what an address with no measure needs, to open this analysis."""
    way, measure = {"criterion": analysis.study.criterion.name}, analysis.choice.measure
    is_usual = measure == analysis.study.about.usual_choice.measure
    return way if is_usual else way | {"measure": measure}


def _notes(analyses: list[Analysis], cells: list[dict[str, Cell]], letters: str) -> list[str]:
    notes = [note for each in analyses for note in interval_notes(each)]
    notes += [note for each in analyses for note in seed_notes(each)]
    if any(each.measure.direction < 0 for each in analyses):
        notes.append(_("↓ Lower is better."))
    if any(cell.letters for own in cells for cell in own.values()):
        notes += [letters, _("A figure is bold if no other system is shown to be better.")]
    return list(dict.fromkeys(notes))


def _by_posts(rows: list[list[Cell]]) -> list[str]:
    has_intervals = any(cell.interval for row in rows for cell in row)
    return [_("The 95% CIs allow for other posts, with these labelers.")] * has_intervals


def _category_notes(whole: Analysis, categories: Breakdown) -> list[str]:
    study, notes = whole.study, []
    is_tested = not whole.is_sequential
    if is_tested and (families := families_of_categories(study)) > 1:
        corrected = _(
            "Within a category, Holm’s corrected p is multiplied by {count}, for the whole study "
            "and for each category that has {least} posts or more (Bonferroni’s correction)."
        )
        notes.append(corrected.format(count=families, least=MIN_POSTS))
    is_thin = (each.entries and each.rated_posts < MIN_POSTS for each in categories.values())
    if is_tested and any(is_thin):
        notes.append(_("Intervals and tests need %d posts.") % MIN_POSTS)
    if whole.measure.kind.is_standardised:
        notes.append(_("Answers are standardised within each row."))
    if study.criterion.compares:
        notes.append(_("Each row is a fit of its own, so a figure holds only within its row."))
    if without := len(study.posts.keys() - study.categories.keys()):
        notes.append(_("Posts with no category, which count only in the first row: %d.") % without)
    if (count := len(study.posts_by_category)) > len(categories):
        many = _("These are the {shown} largest of {count:,} categories.")
        notes.append(many.format(shown=len(categories), count=count))
    return notes
