"""A campaign's counted labels, each credited to every system that gave the text."""

from collections import defaultdict

from annotation.campaigns.models import Campaign, Response
from annotation.labelling.models import Item, Kind
from annotation.labelling.progress import counted_assignments
from annotation.results.study import Label, Study
from models_core.posts import pooled_text


def campaign_study(campaign: Campaign) -> Study:
    items = Item.objects.filter(
        kind=Kind.REAL,
        task__finished_at__isnull=False,
        task__assignment__in=counted_assignments(campaign),
    )
    answers = defaultdict(list)
    for post, text, labeler, level, meaning in items.order_by(
        "task__assignment__labeler_id"
    ).values_list(
        "task__assignment__post", "text", "task__assignment__labeler", "level", "meaning"
    ):
        assert level is not None  # A task cannot be finished without.
        answers[post, text].append((labeler, level, "" if meaning is None else str(meaning)))

    posts = {
        post.pk: (post.key, post.text) for post in campaign.posts.only("campaign", "key", "turns")
    }
    systems = dict(campaign.systems.values_list("pk", "name"))
    labelers = dict(campaign.labelers.values_list("pk", "name"))
    responses = Response.objects.filter(system__in=systems).order_by("system_id", "post_id", "rank")
    labels = [
        Label(*posts[post], systems[system], rank, text, labelers[labeler], level, meaning)
        for system, post, rank, text in responses.values_list("system", "post", "rank", "text")
        for labeler, level, meaning in answers.get((post, pooled_text(text)), ())
    ]
    return Study(labels, campaign.scale, campaign.grouping)
