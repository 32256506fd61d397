"""What a study that may stop early adds to its tables, charts and JSON, or has in their place."""

from annotation.scoring.analysis import Analysis
from annotation.scoring.exports.contents import ChartMakers, TableMakers
from annotation.scoring.report import Json
from annotation.scoring.stopping import report, tables
from annotation.scoring.stopping.chart import closing_chart


def tables_of(analysis: Analysis) -> TableMakers:
    if not analysis.is_sequential:
        return {}
    makers: TableMakers = {"comparisons": lambda: tables.described_comparisons(analysis)}
    if (goal := analysis.goal) is None:
        return makers
    if analysis.is_of_goal(analysis.measure):
        makers["comparisons"] = lambda: tables.bounded_comparisons(analysis, goal)
    return {
        "standing": lambda: tables.standing_table(analysis, goal),
        "decisions": lambda: tables.decisions_table(goal),
        **makers,
    }


def charts_of(analysis: Analysis) -> ChartMakers:
    chart = closing_chart(analysis, analysis.goal) if analysis.goal else None
    return {"closing": lambda: chart} if chart else {}


def report_of(analysis: Analysis) -> Json:
    if (goal := analysis.goal) is None:
        return report.stopping_report(analysis)
    found = {"goal": report.goal_report(goal)}
    if analysis.is_of_goal(analysis.measure):
        return found | {"comparisons": report.comparisons_report(analysis, goal)}
    return found
