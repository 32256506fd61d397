"""A campaign's counted labels, each credited to every system that gave the text."""

from collections import defaultdict
from itertools import groupby

from annotation.campaigns.models import Campaign, Response
from annotation.labelling import seats
from annotation.labelling.models import COUNTED, GROUP, LABELS, Assignment, Item
from annotation.results.study import Label, Study
from models_core.posts import pooled_text

Sheet = dict[str, tuple[int, str]]
"""One labeler's level and meaning for each text of a post."""


def campaign_study(campaign: Campaign, *, with_excluded: bool = False) -> Study:
    """`with_excluded`: as if nobody had been excluded."""
    sheets = _sheets(campaign, with_excluded=with_excluded)
    posts = {
        post.pk: (post.key, post.text) for post in campaign.posts.only("campaign", "key", "turns")
    }
    systems = dict(campaign.systems.values_list("pk", "name"))
    labelers = dict(campaign.labelers.values_list("pk", "name"))
    responses = Response.objects.judged().filter(system__in=systems)
    rows = responses.order_by("system_id", "post_id", "rank").values_list(
        "system", "post", "rank", "text"
    )

    labels = []
    for (system, post), listed in groupby(rows, key=lambda row: row[:2]):
        texts = [(rank, text, pooled_text(text)) for _, _, rank, text in listed]
        # A list counts whole or not at all: before its top-up, only its commonest texts are rated.
        whole = [each for each in sheets[post].items() if all(key in each[1] for *_, key in texts)]
        labels += [
            Label(*posts[post], systems[system], rank, text, labelers[labeler], *sheet[key])
            for rank, text, key in texts
            for labeler, sheet in whole
        ]
    pool = campaign.systems.filter(in_recall_pool=True).values_list("name", flat=True)
    return Study(labels, campaign.scale, campaign.grouping, recall_pool=tuple(pool))


def _sheets(campaign: Campaign, *, with_excluded: bool) -> dict[int, dict[int, Sheet]]:
    """By post and labeler."""
    finished = Assignment.objects.filter(labeler__campaign=campaign, leased_until=None)
    items = Item.objects.filter(
        LABELS, task__assignment__in=finished if with_excluded else finished.filter(COUNTED)
    )
    sheets: dict[int, dict[int, Sheet]] = defaultdict(lambda: defaultdict(dict))
    for post, labeler, text, level, group in items.order_by("task__labeler_id").values_list(
        "task__assignment__post", "task__labeler", "text", "level", GROUP
    ):
        assert level is not None  # A task cannot be finished without.
        sheets[post][labeler][text] = level, "" if group is None else str(group)
    if with_excluded:
        for post, candidates in groupby(finished.order_by("post"), key=lambda each: each.post_id):
            seated = {each.labeler_id for each in seats.holders(candidates, campaign)[0]}
            sheets[post] = {key: sheet for key, sheet in sheets[post].items() if key in seated}
    return sheets
