"""The dashboard's tabs, and the frame that they share."""

from collections.abc import Callable
from http import HTTPStatus
from typing import NamedTuple

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext_noop
from django.views.decorators.cache import never_cache

from annotation.campaigns.access import is_admin
from annotation.campaigns.models import Stage
from annotation.jobs.actions import retry_run
from annotation.jobs.status import run_status
from annotation.results.pages import (
    across,
    downloads,
    drill_down,
    scorer_tabs,
    tabs,
    vote_drill_down,
    vote_tabs,
)
from annotation.results.pages.address import changed, plan_part
from annotation.results.pages.forms import POSTS_RULES
from annotation.results.pages.request import ResultsRequest, UnblindingError
from annotation.results.pages.tabs import Context
from annotation.scoring.cautions import cautions
from annotation.scoring.study import Study
from models_core.errors import UserError

_DEPTHS_TO_PLAN_FOR = 25
_VIEW = ("criterion", "category")  # The switches set these, and the chooser leaves them be.


class Tab(NamedTuple):
    path: str
    content: Callable[[ResultsRequest], Context]
    title: str = ""
    """Its name in the row of tabs. With none, only links lead to it."""
    needs_labels: bool = True
    live: bool = True
    """Whether it refreshes itself. Lists and forms stay still under a reader."""
    is_offered: Callable[[Study], bool] = lambda _study: True
    """Whether the study can have it."""
    has_criterion: bool = True
    """Whether it shows one criterion, and so has the switch between them."""
    has_category: bool = True
    has_pair: bool = True
    """Whether the choice of two systems changes it."""
    of_votes: Callable[[ResultsRequest], Context] | None = None
    """Its content for a preference, if that is another. The template is then in `votes/`."""
    needs_ratings: bool = False
    """Whether it means nothing for a preference."""
    assisted_table: str = ""
    """The table that it gains when a scorer assists."""


def _has_depths(study: Study) -> bool:
    return study.has_ranks or not study.answers


TABS = {
    "overview": Tab(
        "overview/",
        across.overview,
        gettext_noop("All criteria"),
        needs_labels=False,
        is_offered=lambda study: len(study.ratings) > 1,
        has_criterion=False,
        has_pair=False,
    ),
    "results": Tab(
        "",
        tabs.summary,
        gettext_noop("Summary"),
        needs_labels=False,
        of_votes=vote_tabs.summary,
        assisted_table="assisted",
    ),
    "by-depth": Tab(
        "by-depth/",
        tabs.by_depth,
        gettext_noop("Against k"),
        is_offered=_has_depths,
        needs_ratings=True,
        has_pair=False,
    ),
    "comparisons": Tab(
        "comparisons/",
        tabs.comparisons,
        gettext_noop("Comparisons"),
        of_votes=vote_tabs.comparisons,
        assisted_table="assisted-comparisons",
    ),
    "length": Tab(
        "length/",
        tabs.length,
        gettext_noop("Length"),
        is_offered=lambda study: study.has_texts,
        of_votes=vote_tabs.length,
    ),
    "categories": Tab(
        "categories/",
        across.categories,
        gettext_noop("Categories"),
        is_offered=lambda study: bool(study.categories),
        has_category=False,
        has_pair=False,
    ),
    "power": Tab("power/", tabs.power, gettext_noop("Power"), needs_labels=False, live=False),
    "agreement": Tab(
        "agreement/", tabs.agreement, gettext_noop("Agreement"), of_votes=vote_tabs.agreement
    ),
    "automatic": Tab(
        "automatic/",
        tabs.automatic,
        gettext_noop("Automatic"),
        is_offered=lambda study: study.has_texts,
        needs_ratings=True,
    ),
    "trust": Tab(
        "judges/",
        scorer_tabs.trust,
        gettext_noop("Judges"),
        is_offered=lambda study: bool(study.scorers),
        has_pair=False,
    ),
    "posts": Tab(
        "posts/",
        drill_down.posts,
        gettext_noop("Posts"),
        live=False,
        of_votes=vote_drill_down.posts,
    ),
    "post": Tab("post/", drill_down.post, live=False, of_votes=vote_drill_down.post),
    "disputed": Tab(
        "disputed/",
        drill_down.disputed,
        gettext_noop("Disputed"),
        live=False,
        of_votes=vote_drill_down.disputed,
    ),
    "comments": Tab(
        "comments/",
        across.comments,
        gettext_noop("Comments"),
        needs_labels=False,
        live=False,
        is_offered=lambda study: len(study.criteria) > len(study.ratings),
        has_criterion=False,
        of_votes=vote_drill_down.comments,
    ),
    "exports": Tab("exports/", across.exports, gettext_noop("Export")),
}


@never_cache
def dashboard(request: HttpRequest, slug: str, name: str) -> HttpResponse:
    reading = ResultsRequest(request, slug)
    if TABS[name].needs_ratings and reading.compares:
        return redirect(_address(reading, "results", reading.query))
    name = _opened(reading, name)
    if name == "overview":
        reading.across_criteria()
    if not (tab := TABS[name]).has_category:
        reading.across_categories()
    version = reading.version()  # Before the labels, so that none can slip between the two.
    if request.headers.get("Results-Version") == version:
        return HttpResponse(status=HTTPStatus.NO_CONTENT)
    # Comments are asked of whatever the main criterion is asked of.
    compares = reading.compares if tab.has_criterion else reading.campaign.criterion.compares
    content, template = (
        (tab.of_votes, f"votes/{name}") if compares and tab.of_votes else (tab.content, name)
    )
    try:
        has_content = bool(reading.analysis.entries) or not tab.needs_labels
        context = (
            _chooser(reading)
            | _navigation(reading, tab)
            | (content(reading) if has_content else {})
            | scorer_tabs.assisted(reading, tab.assisted_table)
        )
    except UserError as error:
        return _refusal(reading, name, error)
    if (measuring := context.pop("measuring", None)) and not measuring.automatic:
        status = run_status(measuring.run)
        if status.stopped and "Results-Version" not in request.headers:
            retry_run(measuring.run)
        context["measuring"] = status
    may_change = reading.campaign.stage != Stage.CLOSED or context.get("measuring")
    polls = tab.live and bool(may_change or reading.study.scorers)
    context = _frame(reading, name) | context | {"polls": polls, "version": version}
    return render(request, f"results/{template if has_content else 'empty'}.html", context)


@never_cache
def download(request: HttpRequest, slug: str, name: str, format_name: str) -> HttpResponse:
    reading = ResultsRequest(request, slug)
    try:
        return downloads.download(reading, f"{name}.{format_name}")
    except UserError as error:
        return _refusal(reading, "exports", error)


def _opened(reading: ResultsRequest, name: str) -> str:
    """Open the results with the overview if there are several criteria, and else the summary."""
    if not reading.has_several_criteria:
        return "results" if name == "overview" else name
    return "overview" if name == "results" and not reading.asked.get("criterion") else name


def _refusal(reading: ResultsRequest, name: str, error: UserError) -> HttpResponse:
    blind = isinstance(error, UnblindingError)
    bare = Study({each: [] for each in reading.campaign.criteria}, grouped=False)
    context = _frame(reading, name) | {"error": error, "tabs": _tabs_of(reading, bare)}
    status = HTTPStatus.FORBIDDEN if blind else HTTPStatus.BAD_REQUEST
    return render(reading.request, "results/refusal.html", context, status=status)


def _frame(reading: ResultsRequest, name: str) -> Context:
    return {
        "campaign": reading.campaign,
        "is_admin": is_admin(reading.request, reading.campaign),
        "asked": reading.asked,
        "query": reading.query,
        "tab": name,
    }


def _address(reading: ResultsRequest, name: str, query: QueryDict) -> str:
    return reverse(name, args=[reading.campaign.slug]) + changed(query).rstrip("?")


def _tabs_of(reading: ResultsRequest, study: Study) -> dict[str, str]:
    return {
        key: tab.title
        for key, tab in TABS.items()
        if tab.title and not (tab.needs_ratings and reading.compares) and tab.is_offered(study)
    }


def _navigation(reading: ResultsRequest, tab: Tab) -> Context:
    has_criteria = reading.has_several_criteria and tab.has_criterion and tab.title
    has_categories = bool(reading.study.categories) and tab.has_category and tab.title
    study, view = reading.analysis.study, QueryDict(mutable=True)
    view.update({name: value for name in _VIEW if (value := reading.asked.get(name))})
    return {
        "tabs": _tabs_of(reading, study if study.answers else reading.study),
        "criterion_switch": has_criteria and across.criterion_switch(reading),
        "category_switch": has_categories and across.category_switch(reading),
        "view": view,
        "has_pair": tab.has_pair,
        "has_chosen": bool(reading.query.keys() - _VIEW),
    }


def _chooser(reading: ResultsRequest) -> Context:
    analysis, study = reading.analysis, reading.analysis.study
    shown = {each for entry in analysis.entries for each in entry.systems}
    context = {
        "about": study.about,
        "choice": analysis.choice,
        "posts_rules": POSTS_RULES,
        "measure": analysis.measure,
        "whole_measure": analysis.measure.at(None),
        "measures": analysis.measures,
        "plan": plan_part(reading.query),
        "entries": analysis.entries,
        "systems": [(name, number in shown) for number, name in enumerate(study.systems)],
        "has_seeds": reading.campaign.systems.exclude(seed_of="").exists(),
        "scorers": [] if analysis.is_sequential else list(reading.study.scorers),
        "cautions": cautions(analysis),
    }
    return context if reading.compares else context | _choices_for_ratings(reading)


def _choices_for_ratings(reading: ResultsRequest) -> Context:
    analysis, study = reading.ratings, reading.analysis.study
    deepest = int(study.arrays.rank.max()) if study.labels else _DEPTHS_TO_PLAN_FOR
    is_uneven = bool(study.labels) and not analysis.as_labelled.lengths.all()
    return {
        "depths": range(1, max(deepest, analysis.measure.depth or 1) + 1),
        "has_depths": _has_depths(study),
        "elastic": analysis.elastic,
        "pool": [study.systems[each] for each in analysis.pool],
        "has_pool": study.grouped,
        "has_skips": is_uneven and not analysis.is_sequential,
    }
