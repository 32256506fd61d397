"""The tabs that show pairs of responses side by side, with the votes on them."""

from collections.abc import Sequence

from django.core.paginator import Paginator
from django.http import Http404

from annotation.campaigns.display import is_rendered
from annotation.criteria.kinds import asked_of
from annotation.results.pages.conversations import shown_posts
from annotation.results.pages.drill_down import A_PAGE, chosen_dispute, chosen_entries, chosen_post
from annotation.results.pages.request import ResultsRequest
from annotation.results.pages.tabs import Context
from annotation.scoring import verdicts, vote_drill_down
from annotation.scoring.tables.agreement import concord_titles
from annotation.scoring.vote_drill_down import Matchup

_OUTCOMES = 3  # A loss, a tie and a win are the levels of the confusion matrix.


def posts(reading: ResultsRequest) -> Context:
    analysis, entries = reading.votes, chosen_entries(reading)
    reading.keep_blind()
    matchups, gap = vote_drill_down.matchups_of(analysis, entries), analysis.main_gap
    return _side_by_side(reading, matchups[::-1] if "rising" in reading.asked else matchups) | {
        "names": [entry.name for entry in entries],
        "record": analysis.record(*entries),
        "verdict": verdicts.verdict(analysis, gap) if gap and len(entries) > 1 else None,
    }


def post(reading: ResultsRequest) -> Context:
    context = chosen_post(reading)
    matchups = vote_drill_down.matchups_on(reading.analysis, context["post"].key)
    return context | _side_by_side(reading, matchups)


def disputed(reading: ResultsRequest) -> Context:
    labelers, levels = chosen_dispute(reading, _OUTCOMES)
    matchups = vote_drill_down.disputed_matchups(reading.analysis.study, labelers, levels)
    title = levels and concord_titles().get(",".join(map(str, levels)))
    if levels and not title:
        raise Http404
    return _side_by_side(reading, matchups, by_text=True) | {"labelers": labelers, "cell": title}


def comments(reading: ResultsRequest) -> Context:
    matchups = vote_drill_down.commented_matchups(reading.analysis)
    reading.keep_blind()
    return _side_by_side(reading, matchups, by_text=True)


def _side_by_side(
    reading: ResultsRequest, matchups: Sequence[Matchup], *, by_text: bool = False
) -> Context:
    """Lay out the page of these pairs that the reader asked for."""
    campaign, study = reading.campaign, reading.analysis.study
    page = Paginator(matchups, A_PAGE).get_page(reading.asked.get("page"))
    asked = asked_of(campaign.criteria, pair=True)
    preferences = sum(each.compares for each in asked)
    return {
        "page": page,
        "judged": vote_drill_down.judged_pairs(reading.analysis, page, by_text=by_text),
        "posts": shown_posts(campaign, {each.post_id: each.post for each in page}),
        "rated_posts": study.posts,
        "rendered": is_rendered(campaign),
        "has_texts": study.has_texts,
        "names_preferences": preferences > 1,
        "names_comments": len(asked) - preferences > 1,
    }
