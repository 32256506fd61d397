"""Tables of how labelers agree with each other, and automatic measures with them."""

from collections.abc import Mapping

from annotation.scoring import agreement
from annotation.scoring.agreement import LabelerPair
from annotation.scoring.analysis import Analysis
from annotation.scoring.automatic_measures import Automatic, correlations_with_labels
from annotation.scoring.correlations import Correlation
from annotation.scoring.rating_analysis import RatingAnalysis
from annotation.scoring.scales import scale_of
from annotation.scoring.study import Study
from annotation.scoring.tables.notes import (
    criterion_notes,
)
from annotation.scoring.tables.systems import (
    automatic_cell,
    automatic_column,
    automatic_keys,
    reference_notes,
)
from annotation.scoring.tables.table import Cell, Column, Table, system_column
from models_core.errors import gettext as _


def whose_labels(study: Study, *, with_excluded: bool) -> str:
    if not study.about.excluded:
        return _("All labelers")
    return _("With the excluded") if with_excluded else _("Without the excluded")


def agreement_table(studies: dict[str, Study]) -> Table:
    """Has a row for each of `studies`, which differ in whose labels they count."""
    found = {name: agreement.coefficients(study) for name, study in studies.items()}
    study, (shown, _units) = next(iter(studies.values())), next(iter(found.values()))
    shown = {key: each for key, each in shown.items() if study.grouped or key != "groups_rand"}
    columns = [
        Column("labels", _("Labels"), is_text=True),
        *(Column(key, each.title, each.meaning) for key, each in shown.items()),
        Column("units", _("Pairs of texts"), _("Distinct pairs of texts with two or more votes."))
        if study.criterion.compares
        else Column("units", _("Responses"), _("Distinct responses with two or more labels.")),
    ]
    rows = [
        [Cell(name), *(Cell.of(own[key].figure) for key in shown), Cell.number(units)]
        for name, (own, units) in found.items()
    ]
    notes = [_("The 95% CIs allow for other posts, with these labelers.")]
    if study.about.is_sequential:
        notes.append(_("They do not allow for stopping or dropping, and are only a guide."))
    notes *= any(cell.interval for row in rows for cell in row)
    if study.about.spread_from:
        notes.append(_("Most posts have one labeler, so agreement rests on the few with several."))
    return Table(_("Agreement"), columns, rows, [*criterion_notes(study), *notes])


def pairs_table(study: Study, pairs: list[LabelerPair]) -> Table:
    columns = [
        Column("first", _("Labeler"), is_text=True),
        Column("second", _("With"), is_text=True),
    ]
    texts = Column("texts", _("Responses"), _("Distinct responses that both rated."))
    on_numbers, alike = any(pair.confusion is None for pair in pairs), agreement.ONE_LEVEL
    if study.criterion.compares:
        alike = agreement.ALL_TIES
        columns += [
            Column("texts", _("Pairs of texts"), _("Distinct pairs of texts on which both voted.")),
            Column("same", _("Percent same"), _("Those on which both gave the same vote.")),
            Column("kappa", _("Cohen’s kappa"), _("Their agreement on the vote, beyond chance.")),
        ]
    elif on_numbers:
        columns += [
            texts,
            Column("same", _("Percent near"), _("Those within a tenth of the range.")),
            Column("difference", _("Mean difference"), _("How far apart their answers are.")),
            Column("correlation", _("Correlation"), _("Pearson’s, between their answers.")),
        ]
    else:
        columns += [
            texts,
            Column("same", _("Percent same"), _("Those to which both gave the same level.")),
            Column("kappa", _("Cohen’s kappa"), _("Their agreement on the level, beyond chance.")),
        ]

    def row(pair: LabelerPair) -> list[Cell]:
        both = {"one": pair.first, "other": pair.second}
        same = Cell.number(100 * pair.same, 1)._replace(leads_to=both)
        last = [Cell.number(pair.kappa, 3, reason=_(alike))]
        if on_numbers:
            flat = _("One of the two gave the same answer throughout.")
            last = [Cell.number(pair.difference, 2), Cell.number(pair.correlation, 3, reason=flat)]
        return [Cell(pair.first), Cell(pair.second), Cell.number(pair.texts), same, *last]

    title = _("Labeler by labeler") if study.criterion.compares else _("Pair by pair")
    return Table(title, columns, list(map(row, pairs)))


def confusion_table(
    study: Study, pairs: list[LabelerPair], only: LabelerPair | None = None
) -> Table:
    if study.criterion.compares:
        return _concord_table([only] if only else pairs, only)
    levels = scale_of(study.criterion).levels
    one, other = only[:2] if only else (_("One labeler"), _("Another"))
    labelers = {"one": one, "other": other} if only else {}
    columns = [Column("level", one, is_text=True)]
    columns += [Column(f"level:{name}", name, group=other) for name in levels]
    counts = agreement.confusion_of(study, pairs)
    if only and only.confusion is not None:
        counts = only.confusion
    rows = [
        [
            Cell(name),
            *(
                Cell.number(int(count))._replace(leads_to=labelers | {"levels": f"{row},{column}"})
                for column, count in enumerate(counts[row])
            ),
        ]
        for row, name in enumerate(levels)
    ]
    notes = [] if only else [_("Every two labels of a response, counted in both orders.")]
    return Table(_("Confusion matrix"), columns, rows if pairs else [], notes)


def automatic_table(analysis: RatingAnalysis, automatic: Automatic) -> Table:
    keys = automatic_keys(analysis.study, automatic)
    columns = [system_column(), *(automatic_column(analysis.study, key) for key in keys)]
    rows = [
        [Cell(entry.name), *(automatic_cell(analysis, automatic, entry, key) for key in keys)]
        for entry in analysis.ranking
        if keys
    ]
    notes = [
        _("They cover all {posts} posts, labelled or not.").format(posts=len(automatic.post_ids))
    ]
    if "bleu_4" not in automatic.keys:
        notes.append(_("BLEU needs references, and these posts have none."))
    return Table(
        _("Automatic measures"), columns, rows, notes + reference_notes(analysis, automatic)
    )


def tracking_table(
    analysis: Analysis, automatic: Automatic | None, scorers: Mapping[str, Correlation] = {}
) -> Table:
    """Correlate a rating's automatic measures with the labels, and add the rows of `scorers`."""
    study, found = analysis.study, {}
    by_response = _("Spearman's correlation of its vote on a pair with the labelers' mean vote.")
    if isinstance(analysis, RatingAnalysis):
        by_response = _("Spearman's correlation of a first response's score with its mean level.")
        if analysis.scale.is_continuous:
            by_response = _(
                "Spearman's correlation of a first response's score with its mean answer."
            )
        tracked = correlations_with_labels(analysis, automatic) if automatic else {}
        keys = filter(automatic_keys(study, automatic).__contains__, tracked)
        found = {automatic_column(study, key).heading: tracked[key] for key in keys}
    by_system = _("Spearman's correlation, over the systems, with their order on {measure}.")
    columns = [
        Column("measure", _("Measure"), is_text=True),
        Column(
            "by_response",
            _("By pair") if study.criterion.compares else _("By response"),
            by_response,
        ),
        Column("responses", _("Pairs of texts") if study.criterion.compares else _("Responses")),
        Column("by_system", _("By system"), by_system.format(measure=analysis.measure.title)),
    ]
    rows = [
        [
            Cell(name),
            Cell.of(each.by_response, digits=3),
            Cell.number(each.responses or None),
            Cell.of(each.by_system, digits=3),
        ]
        for name, each in {**found, **scorers}.items()
    ]
    note = _("1 is the same order as the labelers', and 0 no relation. Few systems make it rough.")
    notes = [*criterion_notes(study), note]
    if scorers and study.has_ranks:
        notes.append(_("A model-labelled scorer is checked on responses of every rank."))
    if automatic and automatic.references:
        left_out = _("Left out of the measures that use references, as it is the reference: %s.")
        notes.append(left_out % ", ".join(automatic.references))
    return Table(_("How well they track the labels"), columns, rows, notes)


def concord_titles() -> dict[str, str]:
    """Name the ways in which two votes compare, by their cells of the confusion matrix."""
    return {
        "2,2": _("Both chose the same response"),
        "2,0": _("They chose different responses"),
        "2,1": _("One chose a response, and the other a tie"),
        "1,1": _("Both chose a tie"),
    }


def _concord_table(pairs: list[LabelerPair], only: LabelerPair | None) -> Table:
    """Neither text of a pair comes first by nature, which leaves four cells of the matrix."""
    concord = agreement.concord_of(pairs)
    labelers = {"one": only.first, "other": only.second} if only else {}
    columns = [
        Column("votes", _("Two votes on a pair"), is_text=True),
        Column("count", _("Times")),
        Column("share", _("Percent")),
    ]
    rows = [
        [
            Cell(name),
            Cell.number(count)._replace(leads_to=labelers | {"levels": levels}),
            Cell.number(100 * count / sum(concord), 1),
        ]
        for (levels, name), count in zip(concord_titles().items(), concord, strict=True)
        if pairs
    ]
    return Table(_("How two votes compare"), columns, rows)
