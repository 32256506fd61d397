"""What the dashboard shows of a study with a goal."""

import math
from typing import Any

from django.utils.translation import gettext as _

from annotation.results.pages import plots
from annotation.results.pages.request import ResultsRequest
from annotation.scoring import verdicts
from annotation.scoring.analysis import Analysis
from annotation.scoring.exports.files import TABLE_FORMATS
from annotation.scoring.stopping import sentences
from annotation.scoring.stopping.effort import effort_sentences
from annotation.scoring.stopping.tables import verdict_in_short
from annotation.scoring.tables.table import Cell

Context = dict[str, Any]


def summary(reading: ResultsRequest) -> Context:
    analysis, results = reading.analysis, reading.results
    if (goal := analysis.goal) is None:
        return {}
    chart = results.charts["closing"]() if "closing" in results.charts else None
    return {
        "effort": list(effort_sentences(goal)),
        "closing": chart and plots.closing_plot(chart),
        "standing": results.table("standing"),
        "decisions": results.table("decisions"),
        "formats": list(TABLE_FORMATS),
    }


def in_place_of_verdict(analysis: Analysis) -> Context:
    """Gives the goal's verdict, with that of any pair or measure that the reader has chosen."""
    if (goal := analysis.goal) is None:
        return {"has_other_verdict": analysis.is_sequential and bool(analysis.findings)}
    return {
        "heading": sentences.goal_heading(goal),
        "verdict": sentences.goal_verdict(goal),
        "is_of_goal": True,
        "chosen_verdict": verdicts.chosen_verdict(analysis),
    }


def on_the_pair(analysis: Analysis) -> Context:
    """Gives the verdict on the main pair, where the goal's would otherwise stand."""
    if not (analysis.goal and (gap := analysis.main_gap)):
        return {}
    return {
        "heading": verdicts.heading(analysis, gap),
        "verdict": verdicts.verdict(analysis, gap),
        "chosen_verdict": [],
    }


def verdict_matrix(analysis: Analysis, texts: list[list[str]] | None) -> Context:
    """Sets each shown system against each other, with stars only on the goal's measure."""
    goal = analysis.goal if analysis.is_of_goal(analysis.measure) else None
    names, measure = [entry.name for entry in analysis.ranking], analysis.measure
    plain = {analysis.names_in(gap): gap.value for gap in analysis.gaps}
    plain |= {pair[::-1]: -value for pair, value in plain.items()}

    def cell(row: int, column: int) -> Context:
        first, second = names[row], names[column]
        value = goal.gap(first, second).value if goal else plain[first, second]
        known = None if value is None or math.isnan(value) else value * measure.factor
        return {
            "text": texts[row][column] if texts else Cell.number(known, measure.digits - 1).text,
            "holds_for": (goal and goal.told_apart(first, second)) or "",
            "verdict": verdict_in_short(goal, first, second) if goal else _("Not tested"),
            "ahead": bool(goal and goal.ahead(first, second)),
            "pair": {"first": first, "second": second},
        }

    places = range(len(names))
    grid = [[None if row == column else cell(row, column) for column in places] for row in places]
    key = [
        _("A cell has the wins, ties and losses of its row against its column.")
        if texts
        else _("The row less the column."),
        _(
            "Allowing for stopping and for the number of pairs, * holds for these labelers only, "
            "** can be expected of others too, and with no star the labels cannot tell."
        )
        if goal
        else _("These gaps are descriptive, and are not tested."),
    ]
    return {"names": names, "matrix": list(zip(names, grid, strict=True)), "own_key": key}
