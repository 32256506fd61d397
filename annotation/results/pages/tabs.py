"""What each tab of the dashboard shows."""

import math
from dataclasses import replace
from typing import Any

from django.utils.translation import gettext as _

from annotation.campaigns.models import Event
from annotation.campaigns.queries import fills_with_seen_posts
from annotation.labelling.progress import campaign_progress
from annotation.results.pages import goal, plots
from annotation.results.pages.request import ResultsRequest
from annotation.results.queries import campaign_study
from annotation.scoring import charts, verdicts
from annotation.scoring.advice import advice, for_wanted_gap
from annotation.scoring.agreement import labeler_pairs
from annotation.scoring.analysis import Analysis
from annotation.scoring.exports import files, methods, rows
from annotation.scoring.stopping.spreading import spreading_advice
from annotation.scoring.stopping.unfinished import stopping_verdict
from annotation.scoring.tables import agreement as agreement_tables
from annotation.scoring.tables.breakdown import OVERVIEW_TITLES, categories_title
from annotation.scoring.tables.comparisons import power_table
from annotation.scoring.tables.table import Cell
from models_core.errors import in_english

Context = dict[str, Any]


def summary(reading: ResultsRequest) -> Context:
    analysis, context = reading.ratings, at_a_glance(reading)
    if not analysis.entries:
        return context
    levels = charts.levels_chart(analysis)
    return context | {
        "table": reading.results.table("table-1"),
        "measuring": reading.measuring,
        "ranking": plots.ranking_plot(charts.ranking_chart(analysis)),
        "levels": levels,
        "banded": analysis.scale.is_continuous,
        "bars": plots.level_bars(levels),
    }


def at_a_glance(reading: ResultsRequest) -> Context:
    """Give what any summary has: the progress and, with labels, the verdict and the advice."""
    campaign, analysis = reading.campaign, reading.analysis
    context = {
        "progress": campaign_progress(campaign) if campaign.collects else None,
        "seen": fills_with_seen_posts(campaign),
        "sources": {name: made for name, made in analysis.study.about.sources.items() if made},
        "events": campaign.events.exclude(what=Event.What.STAGE),
    }
    if not analysis.entries:
        return context
    is_advised = analysis.main_gap and not analysis.is_sequential
    return context | {
        **main_verdict(reading),
        **goal.summary(reading),
        "advice": advice(analysis, reading.power) if is_advised else [],
        "meaning": analysis.meaning_of(analysis.measure),
    }


def by_depth(reading: ResultsRequest) -> Context:
    chart = charts.depth_chart(reading.ratings)
    legend = chart.panels[0].series
    return {
        "plots": [plots.depth_plot(panel) for panel in chart.panels],
        "legend": legend,
        "banded": len(legend) <= charts.MAX_BANDS,
        "notes": chart.notes,
        "table": reading.results.table("by-depth") if "numbers" in reading.request.GET else None,
    }


def comparisons(reading: ResultsRequest) -> Context:
    analysis = reading.ratings
    rival = analysis.gap_to_best_rival
    return main_verdict(reading) | {
        **goal.on_the_pair(analysis),
        **verdict_matrix(analysis),
        "table": reading.results.table("comparisons"),
        "best": reading.results.table("best-fixed-k"),
        "best_verdict": rival and verdicts.verdict(analysis, rival),
    }


def length(reading: ResultsRequest) -> Context:
    results, analysis = reading.results, reading.analysis
    if results.lengths is None:
        if analysis.study.has_texts:
            reading.keep_blind(every_post=True)
        return {}
    return {
        "heading": analysis.main_gap and verdicts.heading(analysis, analysis.main_gap),
        "verdict": results.lengths.main_verdict,
        "lengths": results.table("length"),
        "gaps": results.table("equal-length"),
    }


def power(reading: ResultsRequest) -> Context:
    power = reading.results.power
    table = power_table(reading.analysis, power)
    wanted = for_wanted_gap(reading.analysis.measure, power)
    return {
        "form": reading.power_form,
        "formats": list(files.TABLE_FORMATS),
        "advice": [*wanted, *advice(reading.analysis, power)],
        "spreading": spreading_advice(reading.analysis, power),
        "table": replace(table, notes=[each for each in table.notes if each not in wanted]),
    }


def agreement(reading: ResultsRequest) -> Context:
    study, kept = reading.analysis.study, reading.choice.with_excluded
    studies = {kept: study}
    if study.about.excluded:
        studies[not kept] = (
            reading.counted if kept else campaign_study(reading.campaign, with_excluded=True)
        ).narrowed(reading.choice.criterion, reading.choice.category)
    named = {
        agreement_tables.whose_labels(study, with_excluded=key): studies[key]
        for key in sorted(studies)
    }
    pairs, query = labeler_pairs(study), reading.request.GET
    only = next(
        (each for each in pairs if each[:2] == (query.get("one"), query.get("other"))), None
    )
    confusion = agreement_tables.confusion_table(study, pairs, only)
    return {
        "table": agreement_tables.agreement_table(named),
        "pairs": agreement_tables.pairs_table(study, pairs),
        "confusion": replace(confusion, title=" · ".join([confusion.title, *(only or ())[:2]])),
        "only": only,
        "pairs_lead_to": "agreement" if confusion.rows else "disputed",
    }


def automatic(reading: ResultsRequest) -> Context:
    tables = {name: reading.results.table(name) for name in ("automatic", "tracking")}
    return tables | {"measuring": reading.measuring}


def exports(reading: ResultsRequest) -> Context:
    results, analysis = reading.results, reading.analysis
    own = (name for name in results.table_names if name not in OVERVIEW_TITLES)
    tables = {name: title for name in own if (title := _title_of(results, name))}
    drawn = {name: _(files.CHARTS[name]) for name in results.charts}
    if not analysis.study.has_ranks:
        drawn.pop("figure-2", None)
    with in_english():
        texts = {
            "methods": methods.methods_paragraph(
                analysis, results.controlled, results.further_methods
            ),
            "datasheet": methods.datasheet(analysis),
        }
    return texts | {
        "downloads": [
            (_("Tables"), tables, list(files.TABLE_FORMATS)),
            (_("Figures"), drawn, files.CHART_FORMATS),
        ],
        "formats": list(rows.FORMATS),
    }


def main_verdict(reading: ResultsRequest) -> Context:
    analysis = reading.analysis
    if (gap := analysis.main_gap) is None:
        return {}
    return {
        "verdict": verdicts.verdict(analysis, gap),
        "stopping": stopping_verdict(analysis),
        "length_caution": reading.results.length_caution,
        "compares": reading.compares,
        "pair": analysis.names_in(gap),
        "heading": verdicts.heading(analysis, gap),
    } | goal.in_place_of_verdict(analysis)


def verdict_matrix(analysis: Analysis, texts: list[list[str]] | None = None) -> Context:
    """Set each shown system against each other. A cell has the gap, unless `texts` has another."""
    names, measure = [entry.name for entry in analysis.ranking], analysis.measure
    if analysis.is_sequential:
        return goal.verdict_matrix(analysis, texts)
    grid: list[list[Context | None]] = [[None] * len(names) for _name in names]
    for gap in analysis.gaps:
        for sign in (1, -1):
            first, second = analysis.names_in(gap)[::sign]
            row, column = names.index(first), names.index(second)
            known = None if math.isnan(gap.value) else sign * gap.value * measure.factor
            grid[row][column] = {
                "text": texts[row][column]
                if texts
                else Cell.number(known, measure.digits - 1).text,
                "holds_for": gap.holds_for or "",
                "verdict": verdicts.short_verdict(gap),
                "ahead": sign * gap.sign * measure.direction > 0,
                "pair": {"first": first, "second": second},
            }
    return {"names": names, "matrix": list(zip(names, grid, strict=True))}


def _title_of(results: files.Results, name: str) -> str:
    """Give a table's title, or nothing if it is empty. That of categories needs no analysis."""
    if name == "categories":
        return categories_title(results.analysis)
    table = results.table(name)
    return table.title if table else ""
