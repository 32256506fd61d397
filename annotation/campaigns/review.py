"""What to know before opening: how much work it is, and what looks wrong with the responses."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, combinations
from typing import NamedTuple

import regex
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotation.campaigns.fills import unusable_replies
from annotation.campaigns.lifecycle import ANSWERED
from annotation.campaigns.models import Campaign, KnownAnswer, Post, Response
from annotation.campaigns.pace import assumed_seconds
from annotation.campaigns.queries import post_texts
from annotation.trained.models import CHAT
from models_core.posts import pooled_text

_UNKNOWN_WORD = re.compile(r"<unk>|\[unk\]|(?-i:(?<![A-Za-z])_?UNK(?![A-Za-z]))|⁇", re.IGNORECASE)
_SPACED = regex.compile(r"\p{Han} +[\p{Han}，。！？]|\w +(?:[.,!?]|n't|'s)(?: |$)")
_MODEL_NAMES = (
    *("ChatGPT", "OpenAI", "GPT-3", "GPT-4", "GPT-5", "Claude", "Anthropic", "Gemini", "Llama"),
    *("Mistral", "Qwen", "DeepSeek", "ChatGLM", "通义千问", "文心一言", "豆包", "智谱"),
)
_SHORTEST_NAME = 4  # A system called "A" or "att" would be found in ordinary words.
_SPACING_GAP = 0.4
_EXAMPLES = 3
_POSTS_TO_JUDGE_BY = 500


class Finding(NamedTuple):
    kind: str
    systems: list[str]
    message: str
    posts: list[str]
    """The ids of a few. No text is shown, as an admin may label too."""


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


Lists = dict[str, list[str]]
"""A system's texts, by the id of the post."""


def review(campaign: Campaign) -> Review:
    posts, systems = _texts(campaign, campaign.posts.order_by("pk"))
    return Review(
        *_work(campaign, posts, systems),
        findings=[
            *_unusable(campaign),
            *_wrong_files(systems, posts),
            *_threats_to_blindness(systems, posts),
        ],
    )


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


def _unusable(campaign: Campaign) -> Iterator[Finding]:
    for system in campaign.systems.filter(kind=CHAT).select_related("fill"):
        for problem, keys in unusable_replies(system.fill).items() if system.fill else ():
            message = _("Replies that are left out ({problem}): {count}.").format(
                problem=_(problem), count=len(keys)
            )
            yield Finding("unusable", [system.name], message, list(dict.fromkeys(keys))[:_EXAMPLES])


def _wrong_files(systems: dict[str, Lists], posts: dict[str, str]) -> Iterator[Finding]:
    for (one, its), (other, theirs) in combinations(systems.items(), 2):
        shared = its.keys() & theirs.keys()
        if shared and all(its[key] == theirs[key] for key in shared):
            message = _("They gave the same responses to every post. Is one file there twice?")
            yield Finding("identical", [one, other], message, [])
    for name, lists in systems.items():
        if lacking := [key for key in posts if key not in lists]:
            message = _("Posts that it has no response to: %d.") % len(lacking)
            yield Finding("missing", [name], message, lacking[:_EXAMPLES])


def _threats_to_blindness(systems: dict[str, Lists], posts: dict[str, str]) -> Iterator[Finding]:
    def having(lists: Lists, pattern: re.Pattern[str]) -> list[str]:
        """The post of each response with a match that it is not merely echoing."""
        return [
            key
            for key, texts in lists.items()
            for text in texts
            if any(found.casefold() not in posts[key].casefold() for found in pattern.findall(text))
        ]

    def finding(kind: str, name: str, message: str, keys: list[str]) -> Finding:
        return Finding(kind, [name], message % len(keys), list(dict.fromkeys(keys))[:_EXAMPLES])

    spaced = {
        name: [key for key, texts in lists.items() for text in texts if _SPACED.search(text)]
        for name, lists in systems.items()
        if lists and len(systems) > 1
    }
    shares = {
        name: len(keys) / sum(map(len, systems[name].values())) for name, keys in spaced.items()
    }
    for name, lists in systems.items():
        # Looking for a plain word in all texts at once spares most systems the patterns.
        whole = " ".join(chain.from_iterable(lists.values())).casefold()
        names = [*_MODEL_NAMES, *([name] if len(name) >= _SHORTEST_NAME else [])]
        names = [each for each in names if each.casefold() in whole]
        naming = re.compile(
            rf"(?<![a-z])({'|'.join(map(re.escape, names))})(?![a-z])", re.IGNORECASE
        )
        if names and (keys := having(lists, naming)):
            message = _("Responses that name a model, which could tell labelers their source: %d.")
            yield finding("named", name, message, keys)
        if ("unk" in whole or "⁇" in whole) and (keys := having(lists, _UNKNOWN_WORD)):
            message = _("Responses with an unknown-word token, which gives the system away: %d.")
            yield finding("unknown_word", name, message, keys)
        if name in shares and shares[name] - min(shares.values()) >= _SPACING_GAP:
            message = _("Responses with spaces between words where other systems put none: %d.")
            yield finding("spacing", name, message, spaced[name])
