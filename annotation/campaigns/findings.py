"""What looks wrong with a campaign's responses."""

import re
from collections.abc import Iterator
from itertools import chain, combinations
from typing import NamedTuple

import regex
from django.utils.translation import gettext as _

from annotation.campaigns.fills import unusable_replies
from annotation.campaigns.models import Campaign
from annotation.trained.models import CHAT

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


Lists = dict[str, list[str]]
"""A system's texts, by the id of the post."""


def unusable(campaign: Campaign) -> Iterator[Finding]:
    for system in campaign.systems.filter(kind=CHAT).select_related("fill"):
        for problem, keys in unusable_replies(system.fill).items() if system.fill else ():
            message = _("Replies that are left out ({problem}): {count}.").format(
                problem=_(problem), count=len(keys)
            )
            yield Finding("unusable", [system.name], message, list(dict.fromkeys(keys))[:_EXAMPLES])


def wrong_files(systems: dict[str, Lists], posts: dict[str, str]) -> Iterator[Finding]:
    for (one, its), (other, theirs) in combinations(systems.items(), 2):
        shared = its.keys() & theirs.keys()
        if shared and all(its[key] == theirs[key] for key in shared):
            message = _("They gave the same responses to every post. Is one file there twice?")
            yield Finding("identical", [one, other], message, [])
    for name, lists in systems.items():
        if lacking := [key for key in posts if key not in lists]:
            message = _("Posts that it has no response to: %d.") % len(lacking)
            yield Finding("missing", [name], message, lacking[:_EXAMPLES])


def threats_to_blindness(systems: dict[str, Lists], posts: dict[str, str]) -> Iterator[Finding]:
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
