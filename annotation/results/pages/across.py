"""The tabs that look across criteria or categories, and the switches between them."""

from typing import NamedTuple

from django.core.paginator import Paginator
from django.http import QueryDict
from django.utils.translation import gettext as _

from annotation.campaigns.display import is_rendered
from annotation.campaigns.models import Event
from annotation.criteria.kinds import asked_of, has_pairs
from annotation.labelling.progress import campaign_progress
from annotation.results.pages import tabs
from annotation.results.pages.address import changed, changed_query, for_criterion
from annotation.results.pages.conversations import shown_posts
from annotation.results.pages.downloads import chosen_preferences
from annotation.results.pages.request import ResultsRequest
from annotation.results.pages.tabs import Context
from annotation.scoring.breakdown import cautions_across, has_measure
from annotation.scoring.comments import commented_responses
from annotation.scoring.exports.files import TABLE_FORMATS
from annotation.scoring.exports.preferences import has_preference_texts
from annotation.scoring.tables.breakdown import OVERVIEW_TITLES

_COMMENTED_A_PAGE = 50
_FEW_VOTES = 20_000
_OF_A_TAB = ("criterion", "on", "of", "against", "rising", "numbers", "one", "other")


class Position(NamedTuple):
    """One position of a switch."""

    name: str
    query: str
    is_current: bool


def overview(reading: ResultsRequest) -> Context:
    campaign, results = reading.campaign, reading.results
    analysis, criteria = reading.analysis, campaign.criteria
    shared = [
        each
        for each in analysis.measures
        if all(has_measure(name, each.key, criteria) for name in results.criteria)
    ]
    chosen = analysis.measure if reading.asked.get("measure") else None
    return {name: results.table(name) for name in OVERVIEW_TITLES} | {
        **tabs.main_verdict(reading),
        "criterion_name": analysis.study.criterion.name,
        "measures": list(dict.fromkeys(filter(None, [*shared, chosen]))),
        "whole_measure": chosen,
        "cautions": cautions_across(results.criteria),
        # Each figure leads to its own criterion, with the measure that it has here.
        "bare_query": changed_query(reading.query, measure=None, k=None),
        "formats": list(TABLE_FORMATS),
        "progress": campaign_progress(campaign) if campaign.collects else None,
        "events": campaign.events.exclude(what=Event.What.STAGE),
    }


def categories(reading: ResultsRequest) -> Context:
    return {"table": reading.results.table("categories"), "formats": list(TABLE_FORMATS)}


def comments(reading: ResultsRequest) -> Context:
    commented, study = commented_responses(reading.analysis), reading.analysis.study
    reading.keep_blind()
    page = Paginator(commented, _COMMENTED_A_PAGE).get_page(reading.asked.get("page"))
    return {
        "page": page,
        "posts": shown_posts(reading.campaign, {each.post_id: each.post for each in page}),
        "rendered": is_rendered(reading.campaign),
        "names_criteria": len(study.criteria) - len(study.ratings) > 1,
        "rated_posts": study.posts,
    }


def exports(reading: ResultsRequest) -> Context:
    """Offer one criterion's files and, without computing them, those that cover all criteria."""
    titles = OVERVIEW_TITLES if reading.has_several_criteria else {}
    criteria = reading.campaign.criteria
    return tabs.exports(reading) | {
        **_preference_data(reading),
        "has_singles": bool(asked_of(criteria, pair=False)),
        "has_pairs": has_pairs(criteria),
        "overview_titles": {name: _(title) for name, title in titles.items()},
        "table_formats": list(TABLE_FORMATS),
        "across_criteria": for_criterion(reading.asked, "", criteria),
    }


def criterion_switch(reading: ResultsRequest) -> list[Position]:
    query, current = _staying(reading), reading.analysis.study.criterion
    return [
        Position(
            each.name,
            changed(for_criterion(query, each.name, reading.campaign.criteria)),
            each == current,
        )
        for each in reading.study.ratings
    ]


def category_switch(reading: ResultsRequest) -> list[Position]:
    """List all posts, under an empty name, and then each category."""
    query, current = _staying(reading), reading.choice.category
    return [
        Position(name, changed(query, category=name or None), name == current)
        for name in ["", *reading.study.posts_by_category]
    ]


def _preference_data(reading: ResultsRequest) -> Context:
    """Offer preference data. Its pairs are counted unasked only where that is quick."""
    if not has_preference_texts(study := reading.analysis.study):
        return {}
    is_counted = "counts" in reading.asked or (
        reading.compares and len(study.answers) <= _FEW_VOTES
    )
    return {
        "has_preferences": True,
        "preference_counts": chosen_preferences(reading).counts.told() if is_counted else "",
    }


def _staying(reading: ResultsRequest) -> QueryDict:
    """Keep the choice, and also what says where the reader is, such as a pair of labelers."""
    place = {name: reading.asked.get(name) for name in _OF_A_TAB}
    return changed_query(reading.query, **place)
