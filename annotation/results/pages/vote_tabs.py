"""What the tabs with figures show of a preference, where that differs from a rating."""

from django.utils.translation import gettext as _

from annotation.results.pages import goal, plots, tabs
from annotation.results.pages.request import ResultsRequest
from annotation.results.pages.tabs import Context
from annotation.scoring.charts import Chart, Look, Panel, Point, Series, ranking_chart
from annotation.scoring.exports.files import TABLE_FORMATS
from annotation.scoring.vote_analysis import VoteAnalysis

_BETTER, _NEITHER, _WORSE = "#0b4f85", "#d5d9d8", "#a8420b"


def summary(reading: ResultsRequest) -> Context:
    context = tabs.at_a_glance(reading)
    if not reading.analysis.entries:
        return context
    analysis, shares = reading.votes, _records_chart(reading.votes)
    is_ranked = bool(analysis.fit.ranking.ranked)
    return context | {
        "ranking": is_ranked
        and plots.ranking_plot(ranking_chart(analysis), analysis.measure.digits - 1),
        "shares_note": _("Unlike strengths, these shares depend on which systems each one met."),
        "table": reading.results.table("leaderboard"),
        "levels": shares,
        "bars": plots.level_bars(shares),
    }


def comparisons(reading: ResultsRequest) -> Context:
    if (records := reading.results.table("matrix")) is None:
        return {}
    texts = [[cell.text for cell in row[1:]] for row in records.rows]
    return {
        **tabs.main_verdict(reading),
        **goal.on_the_pair(reading.analysis),
        **tabs.verdict_matrix(reading.analysis, texts),
        "records": records,
        "table": reading.results.table("comparisons"),
        "formats": list(TABLE_FORMATS),
    }


def length(reading: ResultsRequest) -> Context:
    if reading.results.controlled is None and reading.analysis.study.has_texts:
        reading.keep_blind(every_post=True)
    return {
        "table": reading.results.table("controlled"),
        "finding": reading.results.length_caution,
        "formats": list(TABLE_FORMATS),
    }


def agreement(reading: ResultsRequest) -> Context:
    return tabs.agreement(reading) | {"sides": reading.results.table("sides")}


def _records_chart(analysis: VoteAnalysis) -> Chart:
    """Show the share of its votes that each system won, tied and lost."""
    colours = (_BETTER, _NEITHER, _WORSE)[:: analysis.measure.direction]
    panels = [
        Panel(analysis.measure.key, title, [], colour)
        for title, colour in zip((_("Wins"), _("Ties"), _("Losses")), colours, strict=True)
    ]
    for entry in analysis.ranking:
        record = analysis.record(entry)
        for panel, count in zip(panels, record, strict=True):
            share = 100 * count / max(1, record.votes)
            panel.series.append(Series(entry.name, Look.of(entry), [Point(1, *[share] * 3)]))
    return Chart("levels", panels, _("Wins, ties and losses, %"), "", [], [])
