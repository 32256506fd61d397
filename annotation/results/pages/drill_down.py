"""The tabs that show responses, and so who wrote them."""

import re

import numpy as np
from django.core.paginator import Paginator
from django.http import Http404

from annotation.campaigns.display import is_rendered
from annotation.results.pages.address import changed, for_criterion
from annotation.results.pages.conversations import ShownPost, shown_posts
from annotation.results.pages.request import ResultsRequest
from annotation.results.pages.tabs import Context
from annotation.scoring import drill_down
from annotation.scoring.analysis import Entry
from annotation.scoring.colours import Palette
from annotation.scoring.scales import scale_of

A_PAGE = 20
_FIRST_RESPONSES = 5


def posts(reading: ResultsRequest) -> Context:
    analysis, entries = reading.ratings, chosen_entries(reading)
    reading.keep_blind()
    study, measure, query = analysis.study, analysis.measure, reading.request.GET
    ordered = drill_down.posts_by_value(analysis, entries)
    page = Paginator(ordered[::-1] if "rising" in query else ordered, A_PAGE).get_page(
        query.get("page")
    )
    shown = [[study.systems[each] for each in entry.systems] for entry in entries]
    depth = min(measure.depth or _FIRST_RESPONSES, _FIRST_RESPONSES)
    asked = shown_posts(reading.campaign, {key: study.posts[key] for key, _values in page})
    rows = []
    for post_id, values in page:
        lists = drill_down.scored_lists(analysis, post_id)
        sides = [
            (measure.written(value), [row for name in names for row in lists.get(name, [])[:depth]])
            for names, value in zip(shown, values, strict=True)
        ]
        rows.append((asked[post_id], sides))
    return _how_to_show(reading) | {
        "names": [entry.name for entry in entries],
        "rows": rows,
        "page": page,
    }


def post(reading: ResultsRequest) -> Context:
    study, context = reading.analysis.study, chosen_post(reading)
    labels = drill_down.labels_of_post(reading.ratings, context["post"].key)
    others = {
        each: Palette(scale_of(each), np.array([a.value for a in study.tables[each]], float))
        for each in study.ratings[1:]
        if not each.compares
    }
    return _how_to_show(reading) | {
        **context,
        "labels": labels,
        "systems_rated": [
            (name, rows, sum(row.height for row in rows)) for name, rows in labels.lists.items()
        ],
        "grouped": study.grouped,
        "palettes": others,
        "has_others": len(study.criteria) > 1,
    }


def disputed(reading: ResultsRequest) -> Context:
    study, query = reading.analysis.study, reading.request.GET
    labelers, levels = chosen_dispute(reading, len(reading.ratings.scale.levels))
    page = Paginator(drill_down.disputed(study, labelers, levels), A_PAGE).get_page(
        query.get("page")
    )
    responses = [drill_down.response_at(study, *each) for each in page]
    texts = {each.post_id: study.posts[each.post_id] for each in responses}
    asked = shown_posts(reading.campaign, texts)
    return _how_to_show(reading) | {
        "responses": [(each, asked[each.post_id]) for each in responses],
        "labelers": labelers,
        "cell": levels,
        "page": page,
    }


def chosen_post(reading: ResultsRequest) -> Context:
    """Find the post in the address, and any way from its ratings to its votes or back."""
    study, post_id = reading.analysis.study, reading.asked.get("post", "")
    reading.keep_blind()
    if post_id not in study.posts:
        raise Http404
    stored, criteria = reading.campaign.posts.get(key=post_id), reading.campaign.criteria
    others = (
        {
            "compares": each.compares,
            "query": changed(for_criterion(reading.query, each.name, criteria), post=post_id),
        }
        for each in study.ratings
        if each.compares != study.criterion.compares
        and any(label.post_id == post_id for label in study.tables[each])
    )
    return {"stored": stored, "post": ShownPost.of(stored), "other_side": next(others, None)}


def chosen_dispute(
    reading: ResultsRequest, level_count: int
) -> tuple[tuple[str, str] | None, tuple[int, int] | None]:
    """Read any two labelers in the address, and any cell of the confusion matrix."""
    study, query = reading.analysis.study, reading.asked
    reading.keep_blind()
    one, other = query.get("one", ""), query.get("other", "")
    cell = re.fullmatch(r"(\d{1,3}),(\d{1,3})", query.get("levels", ""))
    levels = (int(cell[1]), int(cell[2])) if cell else None
    if levels and max(levels) >= level_count:
        raise Http404
    return (one, other) if {one, other} <= set(study.labelers) else None, levels


def chosen_entries(reading: ResultsRequest) -> list[Entry]:
    """Pick the pair in the order named, or one entry if it is both sides or the only one."""
    analysis, choice = reading.analysis, reading.choice
    named = [entry for entry in analysis.entries if [entry.name] == analysis.named_pair[:1]]
    if (gap := analysis.main_gap) is None or (named and choice.first == choice.second):
        return named or analysis.entries
    pair = list(analysis.entries_in(gap))
    return pair[::-1] if pair[1] in named else pair


def _how_to_show(reading: ResultsRequest) -> Context:
    study = reading.analysis.study
    return {
        "rendered": is_rendered(reading.campaign),
        "palette": Palette(scale_of(study.criterion), study.arrays.value),
        "shown_criterion": study.criterion,
        "has_texts": study.has_texts,
        "has_ranks": study.has_ranks,
    }
