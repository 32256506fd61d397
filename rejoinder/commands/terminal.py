"""A study's results, for a terminal."""

import textwrap
from collections.abc import Callable, Iterable

import rich.table
from rich import box
from rich.console import Console
from rich.text import Text

from annotation.scoring import verdicts
from annotation.scoring.advice import advice
from annotation.scoring.exports.files import Results
from annotation.scoring.rating_analysis import RatingAnalysis
from annotation.scoring.scorer_results import ScorerResults
from annotation.scoring.stopping.effort import effort_sentences
from annotation.scoring.stopping.unfinished import stopping_verdict
from annotation.scoring.tables.breakdown import OVERVIEW_TITLES
from annotation.scoring.tables.table import Cell, Table

_NO_CUTTING = 10_000  # A width at which Rich never shortens a name to fit.
_PROSE_WIDTH = 100
_COLUMNS_A_PART = 4
_MOST_TO_LIST = 6  # A larger matrix, or the sides of more labelers, are left to --out.


def print_results(results: Results) -> None:
    """Print one criterion's results or, if none was chosen of several, the overview of all."""
    console = Console(markup=False, highlight=False, emoji=False, width=_NO_CUTTING)
    analysis, study = results.analysis, results.analysis.study

    def say(sentences: Iterable[str]) -> None:
        for sentence in sentences:
            console.print(textwrap.fill(sentence, _PROSE_WIDTH, subsequent_indent="  "))

    counts = len(study.labels), len(study.labelers), len(study.posts)
    if results.criteria:
        say(results.caveats("overview"))
    for name in OVERVIEW_TITLES:
        if table := results.table(name):
            for part in _side_by_side(table):
                console.print("", part)
            say(table.footnotes)
    if results.criteria:
        console.print()
        say([f"What follows is {study.criterion.name}. For another, add --criterion NAME."])
    answers = "Votes" if study.criterion.compares else "Labels"
    say(["{}: {:,}. Labelers: {:,}. Posts: {:,}.".format(answers, *counts)])
    if not results.criteria:
        say(results.caveats(results.contents.leading_table))
    layouts = {
        "standing": _whole,
        "table-1": _by_group,
        "leaderboard": _whole,
        **({"matrix": _whole} if len(analysis.entries) <= _MOST_TO_LIST else {}),
        "length": _side_by_side,
        "controlled": _whole_under_groups,
        "agreement": _turned,
        **({"sides": _whole} if len(study.labelers) <= _MOST_TO_LIST else {}),
        "categories": _side_by_side,
        "decisions": _whole,
    }
    for name, layout in layouts.items():
        if table := results.table(name):
            for part in layout(table):
                console.print("", part)
            say(table.footnotes)
    rival = analysis.gap_to_best_rival if isinstance(analysis, RatingAnalysis) else None
    paragraphs = [
        verdicts.main_verdict(analysis),
        verdicts.chosen_verdict(analysis),
        list(effort_sentences(analysis.goal)) if analysis.goal else [],
        stopping_verdict(analysis),
        verdicts.verdict(analysis, rival) if rival else [],
    ]
    for sentences in filter(None, paragraphs):
        console.print()
        say(sentences)
    if analysis.main_gap and results.lengths:
        console.print()
        say(results.lengths.main_verdict)
    if results.criteria and results.controlled and results.length_caution:
        say([results.length_caution])
    if analysis.main_gap and not analysis.is_sequential:
        console.print()
        say(advice(analysis, results.power))
    if analysis.whole.scorers:
        _print_scorers(results.scorer_results, console, say)


def _print_scorers(
    found: ScorerResults, console: Console, say: Callable[[Iterable[str]], None]
) -> None:
    def show(name: str) -> None:
        if table := found.table(name):
            for part in _whole(table) if name == "scorers" else _side_by_side(table):
                console.print("", part)
            say(table.footnotes)

    for name in ("scorers", "tracking", "scorer-agreement", "scorer-biases"):
        show(name)
    for sentences in found.verdicts.values():
        console.print()
        say([" ".join(sentences)])
    show("assisted")
    if found.assisted_verdict:
        console.print()
        say(found.assisted_verdict)


def _whole(table: Table) -> Iterable[rich.table.Table]:
    yield _part(table.title, [each.heading for each in table.columns[1:]], table)


def _whole_under_groups(table: Table) -> Iterable[rich.table.Table]:
    headings = [f"{each.group}\n{each.heading}".strip() for each in table.columns[1:]]
    yield _part(table.title, headings, table)


def _by_group(table: Table) -> Iterable[rich.table.Table]:
    """Make a part for each group of columns, as all of them would not fit."""
    for side in table.narrowed(0):
        yield _part(side.columns[1].group, [each.heading for each in side.columns[1:]], side)


def _side_by_side(table: Table) -> Iterable[rich.table.Table]:
    """Make parts of a few columns, each under its group."""
    for side in table.narrowed(_COLUMNS_A_PART + (not table.groups)):
        yield from _whole_under_groups(side)


def _part(title: str, headings: list[str], table: Table) -> rich.table.Table:
    part = rich.table.Table(title, box=box.SIMPLE_HEAD, show_edge=False)
    for heading, column in zip(headings, table.columns[1:], strict=True):
        part.add_column(heading, justify="left" if column.is_text else "right", no_wrap=True)
    for row in table.rows:
        part.add_row(*map(_written, row))
    return part


def _written(cell: Cell) -> Text:
    return Text(" ".join(filter(None, [cell.letters, *cell.lines])), "bold" if cell.bold else "")


def _turned(table: Table) -> Iterable[rich.table.Table]:
    """Make one part, with the columns as its rows."""
    turned = rich.table.Table(table.title, "", box=box.SIMPLE_HEAD, show_edge=False)
    for index, column in enumerate(table.columns[1:], 1):
        turned.add_row(column.heading, *(" ".join(row[index].lines) for row in table.rows))
    yield turned
