"""What to know before opening: how much work it is, and the findings."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import chain

from django.db.models import QuerySet

from annotation.campaigns.findings import (
    Finding,
    Lists,
    threats_to_blindness,
    unusable,
    wrong_files,
)
from annotation.campaigns.lifecycle import ANSWERED
from annotation.campaigns.models import Campaign, KnownAnswer, Post, Response
from annotation.campaigns.pace import assumed_seconds
from annotation.campaigns.queries import post_texts
from models_core.posts import pooled_text

_POSTS_TO_JUDGE_BY = 500


@dataclass(frozen=True)
class Review:
    responses: int
    distinct: int
    """What is left of the responses once each post's identical texts are merged."""
    judgments: int
    hours: float
    findings: list[Finding]

    @property
    def saved(self) -> int:
        return self.responses - self.distinct


def review(campaign: Campaign) -> Review:
    posts, systems = _texts(campaign, campaign.posts.order_by("pk"))
    return Review(*_work(campaign, posts, systems), _findings(campaign, posts, systems))


def findings(campaign: Campaign) -> list[Finding]:
    return _findings(campaign, *_texts(campaign, campaign.posts.order_by("pk")))


def assumed_seconds_a_task(campaign: Campaign) -> float:
    """Judged by the first posts, which is enough for an assumption."""
    posts, systems = _texts(
        campaign, campaign.posts.filter(ANSWERED).order_by("pk")[:_POSTS_TO_JUDGE_BY]
    )
    return _work(campaign, posts, systems)[-1] * 3600 / max(1, len(posts) * campaign.overlap)


def _texts(campaign: Campaign, chosen: QuerySet[Post]) -> tuple[dict[str, str], dict[str, Lists]]:
    """The posts by their ids, and the lists by the systems' names."""
    posts = post_texts(chosen)
    keys = {pk: key for pk, (key, _text) in posts.items()}
    names = dict(campaign.systems.filter(pending=False).values_list("pk", "name"))
    systems: dict[str, Lists] = {name: {} for name in names.values()}
    judged = Response.objects.judged().filter(system__in=names, post__lte=max(keys, default=0))
    for post, _rank, system, text in sorted(judged.values_list("post", "rank", "system", "text")):
        if post in keys:
            systems[names[system]].setdefault(keys[post], []).append(pooled_text(text))
    return dict(posts.values()), systems


def _findings(
    campaign: Campaign, posts: dict[str, str], systems: dict[str, Lists]
) -> list[Finding]:
    return [
        *unusable(campaign),
        *wrong_files(systems, posts),
        *threats_to_blindness(systems, posts),
    ]


def _work(
    campaign: Campaign, posts: dict[str, str], systems: dict[str, Lists]
) -> tuple[int, int, int, float]:
    """The figures of a `Review`."""
    pools: dict[str, set[str]] = defaultdict(set)
    for lists in systems.values():
        for key, texts in lists.items():
            pools[key].update(texts)
    checks = campaign.known_answers.filter(use=KnownAnswer.Use.CHECK)
    suiting = Counter(checks.values_list("post__key", flat=True))
    for_any = checks.filter(post=None).count()
    repeats, most_checks = campaign.repeats_a_task, campaign.checks_a_task
    hidden = sum(
        min(repeats, len(pool)) + min(most_checks, for_any + suiting[key])
        for key, pool in (pools.items() if repeats or suiting else ())
    )
    distinct = sum(map(len, pools.values()))
    characters = sum(map(len, chain(map(posts.__getitem__, pools), *pools.values())))
    seconds = assumed_seconds(
        judgments=distinct + hidden, characters=characters, grouping=campaign.grouping
    )
    responses = sum(sum(map(len, lists.values())) for lists in systems.values())
    overlap = campaign.overlap
    return responses, distinct, (distinct + hidden) * overlap, seconds * overlap / 3600
