"""What to know before opening: how much work it is, the findings, and the systems' styles."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from itertools import chain

from django.db.models import QuerySet

from annotation.campaigns.findings import Finding, findings_in
from annotation.campaigns.goals import left_out, mean_seats
from annotation.campaigns.lifecycle import dealable
from annotation.campaigns.models import Campaign, KnownAnswer, Post, Response
from annotation.campaigns.pair_review import first_texts, load_of
from annotation.campaigns.queries import post_texts
from annotation.campaigns.threats import Lists
from annotation.criteria.kinds import ratings_in
from annotation.pace import assumed_seconds
from annotation.scoring.styles import StyleReview, review_styles
from models_core.text.posts import pooled_text

_POSTS_TO_JUDGE_BY = 500


@dataclass(frozen=True)
class Workload:
    """How much there is to label."""

    responses: int
    distinct: int
    """What is left of the responses once each post's identical texts are merged."""
    pairs: int | None
    """How many pairs of different texts all the posts have, if the campaign compares any."""
    judgments: int
    """One for each labeler, text or pair, and criterion."""
    hours: float

    @property
    def saved(self) -> int:
        return self.responses - self.distinct

    @property
    def minutes(self) -> int:
        return math.ceil(self.hours * 60)


@dataclass(frozen=True)
class Review(Workload):
    findings: list[Finding]
    style: StyleReview | None
    """None if there are too few posts or systems to compare."""


def review(campaign: Campaign) -> Review:
    posts, systems = _texts(campaign, campaign.posts.order_by("pk"))
    found = findings_in(campaign, posts, systems)
    return Review(
        **asdict(_work(campaign, posts, systems)), findings=found, style=review_styles(systems)
    )


def findings(campaign: Campaign) -> list[Finding]:
    return findings_in(campaign, *_texts(campaign, campaign.posts.order_by("pk")))


def assumed_seconds_a_task(campaign: Campaign) -> float:
    """Guess how long a task takes. The first posts are enough for a guess."""
    posts, systems = _texts(
        campaign, campaign.posts.filter(dealable(campaign)).order_by("pk")[:_POSTS_TO_JUDGE_BY]
    )
    return _work(campaign, posts, systems).hours * 3600 / max(1, len(posts) * mean_seats(campaign))


def _texts(campaign: Campaign, chosen: QuerySet[Post]) -> tuple[dict[str, str], dict[str, Lists]]:
    """Read the posts by their ids, and the lists by their systems' names, with any that wait."""
    posts = post_texts(chosen)
    contexts = Post.objects.filter(campaign=campaign).exclude(context="")
    for pk, context in contexts.filter(pk__lte=max(posts, default=0)).values_list("pk", "context"):
        if pk in posts:  # Labelers read it, so it takes time and may be garbled.
            posts[pk] = posts[pk][0], f"{context}\n{posts[pk][1]}"
    keys = {pk: key for pk, (key, _text) in posts.items()}
    names = dict(campaign.systems.values_list("pk", "name"))
    systems: dict[str, Lists] = {name: {} for name in names.values()}
    listed = Response.objects.within_depth().filter(
        system__in=names, post__lte=max(keys, default=0)
    )
    for post, _rank, system, text in sorted(listed.values_list("post", "rank", "system", "text")):
        if post in keys:
            systems[names[system]].setdefault(keys[post], []).append(pooled_text(text))
    return dict(posts.values()), systems


def _work(campaign: Campaign, posts: dict[str, str], systems: dict[str, Lists]) -> Workload:
    undealt = left_out(campaign)
    systems = {name: lists for name, lists in systems.items() if name not in undealt}
    pools: dict[str, set[str]] = defaultdict(set)
    for lists in systems.values():
        for key, texts in lists.items():
            pools[key].update(texts)
    singles = {key: len(pool) for key, pool in pools.items()} if campaign.has_singles else {}
    firsts = first_texts(systems) if campaign.has_pairs else {}
    loads = {key: load_of(campaign.design, texts) for key, texts in firsts.items()}
    pairs = {key: load.pairs for key, load in loads.items() if load.pairs}

    characters = sum(
        map(len, chain(map(posts.__getitem__, singles | pairs), *map(pools.__getitem__, singles)))
    ) + round(sum(load.characters for load in loads.values()))
    texts_shown = _showings(campaign, singles, pair=False)
    pairs_shown = _showings(campaign, pairs, pair=True)
    judgments = sum(
        pairs_shown if each.compares else texts_shown for each in ratings_in(campaign.criteria)
    )
    seconds = assumed_seconds(
        judgments=judgments,
        groupings=texts_shown * campaign.grouping,
        characters=round(characters * mean_seats(campaign)),
    )
    return Workload(
        responses=sum(sum(map(len, lists.values())) for lists in systems.values()),
        distinct=sum(map(len, pools.values())),
        pairs=round(sum(pairs.values())) if campaign.has_pairs else None,
        judgments=judgments,
        hours=seconds / 3600,
    )


def _showings(campaign: Campaign, sizes: Mapping[str, float], *, pair: bool) -> int:
    """Count the texts, or the pairs, that all labelers are shown of pools of these sizes.

    That includes the repeats, and the checks, each of which a labeler meets once.
    """
    if not sizes:
        return 0
    checks = campaign.known_answers.filter(use=KnownAnswer.Use.CHECK, rival__isnull=not pair)
    suiting = Counter(checks.values_list("post__key", flat=True))
    repeats = sum(min(campaign.repeats_a_task, size) for size in sizes.values())
    own = sum(min(campaign.checks_a_task, count) for key, count in suiting.items() if key in sizes)
    room = (campaign.checks_a_task * len(sizes) - own) * mean_seats(campaign)
    labelers = max(campaign.overlap, campaign.labelers.count())
    general = min(room, checks.filter(post=None).count() * labelers)
    return round((sum(sizes.values()) + repeats + own) * mean_seats(campaign)) + round(general)
