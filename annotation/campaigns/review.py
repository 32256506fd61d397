"""What to know before opening: how much work it is, and what looks wrong with the responses."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import regex
from django.utils.translation import gettext as _

from annotation.campaigns.fills import unusable_replies
from annotation.campaigns.models import Campaign, KnownAnswer, Response
from annotation.campaigns.pace import assumed_seconds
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
    posts = {post.key: post.text for post in campaign.posts.order_by("pk")}
    systems: dict[str, Lists] = {
        name: {} for name in campaign.systems.filter(pending=False).values_list("name", flat=True)
    }
    pools: dict[str, set[str]] = defaultdict(set)
    judged = Response.objects.judged().filter(system__campaign=campaign).order_by("post", "rank")
    for system, key, text in judged.values_list("system__name", "post__key", "text"):
        systems[system].setdefault(key, []).append(text := pooled_text(text))
        pools[key].add(text)

    checks = campaign.known_answers.filter(use=KnownAnswer.Use.CHECK)
    for_any, own = (
        checks.filter(post=None).count(),
        list(checks.values_list("post__key", flat=True)),
    )
    hidden = sum(
        min(campaign.repeats_a_task, len(pool))
        + min(campaign.checks_a_task, for_any + own.count(key))
        for key, pool in pools.items()
    )
    distinct = sum(map(len, pools.values()))
    characters = sum(len(posts[key]) + sum(map(len, pool)) for key, pool in pools.items())
    seconds = assumed_seconds(
        judgments=distinct + hidden, characters=characters, grouping=campaign.grouping
    )
    return Review(
        responses=sum(len(texts) for lists in systems.values() for texts in lists.values()),
        distinct=distinct,
        judgments=(distinct + hidden) * campaign.overlap,
        hours=seconds * campaign.overlap / 3600,
        findings=[
            *_unusable(campaign),
            *_wrong_files(systems, posts),
            *_threats_to_blindness(systems, posts),
        ],
    )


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
        if lists
    }
    shares = {
        name: len(keys) / sum(map(len, systems[name].values())) for name, keys in spaced.items()
    }
    for name, lists in systems.items():
        names = [*_MODEL_NAMES, *([name] if len(name) >= _SHORTEST_NAME else [])]
        naming = re.compile(
            rf"(?<![a-z])({'|'.join(map(re.escape, names))})(?![a-z])", re.IGNORECASE
        )
        if keys := having(lists, naming):
            message = _("Responses that name a model, which could tell labelers their source: %d.")
            yield finding("named", name, message, keys)
        if keys := having(lists, _UNKNOWN_WORD):
            message = _("Responses with an unknown-word token, which gives the system away: %d.")
            yield finding("unknown_word", name, message, keys)
        if lists and shares[name] - min(shares.values()) >= _SPACING_GAP:
            message = _("Responses with spaces between words where other systems put none: %d.")
            yield finding("spacing", name, message, spaced[name])
