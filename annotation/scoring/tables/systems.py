"""The ERM paper's Table 1, and the numbers behind its Figure 2."""

from collections.abc import Callable

from annotation.scoring import automatic_measures
from annotation.scoring.analysis import Entry
from annotation.scoring.automatic_measures import Automatic
from annotation.scoring.measures import Measure
from annotation.scoring.rating_analysis import TOP, RatingAnalysis
from annotation.scoring.registry import NOT_THAT_DEEP, Section
from annotation.scoring.study import Study
from annotation.scoring.tables.cells import measure_cell
from annotation.scoring.tables.notes import (
    criterion_notes,
    interval_notes,
    seed_notes,
    spread_notes,
)
from annotation.scoring.tables.table import Cell, Column, Table, system_column
from models_core.errors import gettext as _

_BESIDE_HUMAN = ("bleu_4", "distinct_2_at_1", "embedding_average")


def table_one(analysis: RatingAnalysis, automatic: Automatic | None) -> Table:
    study, human = analysis.study, _human_columns(analysis)
    keys = [key for key in _BESIDE_HUMAN if key in automatic_keys(study, automatic)]
    counts = _count_columns(analysis)
    columns = [
        system_column(),
        *(Column(m.key, heading, analysis.meaning_of(m), group) for m, heading, group in human),
        *(automatic_column(study, key)._replace(group=_("Automatic")) for key in keys),
        *counts,
    ]
    rows = [
        [
            Cell(entry.name),
            *(figure_cell(analysis, entry, measure) for measure, *_headings in human),
            *(automatic_cell(analysis, automatic, entry, key) for key in keys if automatic),
            *(cell_of(entry) for cell_of in counts.values()),
        ]
        for entry in analysis.ranking
    ]
    notes = figure_notes(analysis)
    if elastic := [entry.name for entry in analysis.entries if entry.elastic]:
        cut = _("At a depth k, every list is cut to rank k, also those of elastic systems: %s.")
        notes.append(cut % ", ".join(elastic))
    if automatic:
        notes += reference_notes(analysis, automatic)
    return Table(_("Systems"), columns, rows, notes)


def by_depth(analysis: RatingAnalysis) -> Table:
    measures = depth_measures(analysis)
    columns = [system_column(), Column("k", "k", _("Each list is cut to this rank."))]
    columns += [Column(each.key, each.title, each.meaning) for each in measures]
    rows = []
    for entry in analysis.entries * analysis.study.has_ranks:
        depths = range(1, len(analysis.curve(entry, measures[0].kind)) + 1)
        for k in [None] if entry.elastic else depths:
            cells = (figure_cell(analysis, entry, measure.at(k)) for measure in measures)
            rows.append([Cell(entry.name), Cell.number(k) if k else Cell(_("all")), *cells])
    return Table(_("Figures at each depth"), columns, rows, figure_notes(analysis))


def depth_measures(analysis: RatingAnalysis) -> list[Measure]:
    """Lists the chosen measure first. Another measure of quality takes the usual one's place."""
    chosen, quality = analysis.measure.at(None), Measure.usual(analysis.study.criterion)
    diversity = analysis.measures_in(Section.DIVERSITY)
    if not chosen.kind.has_depth:
        return [quality, *diversity]
    if chosen in diversity:
        return list(dict.fromkeys([chosen, quality, *diversity]))
    return [chosen, *diversity]


def figure_cell(analysis: RatingAnalysis, entry: Entry, measure: Measure) -> Cell:
    if (measure.depth or 0) > len(analysis.curve(entry, measure.kind)):
        return Cell.number(None, reason=_(NOT_THAT_DEEP))
    return measure_cell(analysis, entry, measure)


def automatic_keys(study: Study, automatic: Automatic | None) -> list[str]:
    """Lists the automatic measures to show: none without texts, and no depths without ranks."""
    keys = automatic.keys if automatic and study.has_texts else []
    return [key for key in keys if study.has_ranks or automatic_measures.TERMS[key].k == 1]


def automatic_column(study: Study, key: str) -> Column:
    term = automatic_measures.TERMS[key]
    title = _(term.title) if study.has_ranks else _(term.title).removesuffix("@1")
    return Column(key, title, _(term.meaning).format(n=term.n, k=term.k))


def automatic_cell(analysis: RatingAnalysis, automatic: Automatic, entry: Entry, key: str) -> Cell:
    return Cell.of(automatic.of(analysis, entry, key), digits=automatic_measures.TERMS[key].digits)


def reference_notes(analysis: RatingAnalysis, automatic: Automatic) -> list[str]:
    shown = {analysis.study.systems[each] for entry in analysis.entries for each in entry.systems}
    note = _("%s is the reference, so measures that use references score it against itself.")
    return [note % name for name in automatic.references if name in shown]


def figure_notes(analysis: RatingAnalysis) -> list[str]:
    seeds = [*seed_notes(analysis), *spread_notes(analysis)]
    named = criterion_notes(analysis.study)
    lower = [_("A lower mean is better.")] * (analysis.scale.direction < 0)
    return [*named, *lower, *interval_notes(analysis), *recall_notes(analysis), *seeds]


def recall_notes(analysis: RatingAnalysis) -> list[str]:
    if not analysis.study.grouped or not analysis.pool:
        return []
    names = analysis.study.systems
    pool = ", ".join(names[each] for each in analysis.pool)
    everyone = len(analysis.pool) == len(names)
    recall = _("Recall is a share of the meanings given by: {systems}.")
    return [recall.format(systems=_("all systems") if everyone else pool)]


def _count_columns(analysis: RatingAnalysis) -> dict[Column, Callable[[Entry], Cell]]:
    """Gives the columns that say how much was rated, each with what makes its cells."""

    def length(entry: Entry) -> Cell:
        lengths = analysis.scores.lengths[analysis.posts_of(entry)][:, entry.systems]
        return Cell.number(float(lengths.mean()) if lengths.size else None, 1)

    def posts(entry: Entry) -> Cell:
        return Cell.number(int(analysis.as_labelled.rated(entry.systems).sum()))

    def not_applicable(entry: Entry) -> Cell:
        return Cell.number(analysis.scores.not_applicable(entry.systems, analysis.posts_of(entry)))

    study, columns = analysis.study, {}
    group = _("Lists") if study.has_ranks else _("Counts")
    if study.has_ranks:
        columns[Column("length", _("Length"), _("Responses to a post, on average."), group)] = (
            length
        )
    columns[Column("posts", _("Posts"), _("The posts on which it has labels."), group)] = posts
    if study.criterion.optional:
        meaning = _("How many answers said so. They enter no figure.")
        columns[Column("not_applicable", _("Does not apply"), meaning, group)] = not_applicable
    return dict(columns)


def _human_columns(analysis: RatingAnalysis) -> list[tuple[Measure, str, str]]:
    """Lists the measures of Table 1, each with its heading and group."""
    of, usual = analysis.measure_of, Measure.usual(analysis.study.criterion)
    deepest = max((len(analysis.curve(e, usual.kind)) for e in analysis.entries), default=1)
    depths, means = range(1, min(TOP, deepest) + 1), analysis.measures_in(Section.MEANS)
    columns = []
    if analysis.study.has_ranks:
        group = _("Percent acceptable") if usual.in_percent else _("Mean by depth")
        columns += [(usual.at(k), f"@{k}", group) for k in depths]
        columns += [(usual, _("all"), group)] * (deepest > TOP and usual not in means)
    elif usual not in means:
        columns.append((usual, usual.title, _("Percent")))
    shares = _("Percent of whole list") if analysis.study.has_ranks else _("Percent at each level")
    columns += [(each, each.kind.symbol, shares) for each in analysis.measures_in(Section.LEVELS)]
    columns += [(each, each.title, "") for each in means]
    if analysis.study.grouped:
        # A depth that every system reaches comes first, as only there can all be compared.
        cuts = sorted({min(TOP, analysis.common_depth), depths[-1]}) if deepest > 1 else []
        columns += [(of("precision", k), f"P@{k}", _("Diversity")) for k in cuts]
        diversity = analysis.measures_in(Section.DIVERSITY)
        columns += [(each, each.kind.symbol, _("Diversity")) for each in diversity]
    return columns
