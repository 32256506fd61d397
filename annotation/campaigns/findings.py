"""What the checks find in a campaign's posts and responses, in words for an admin."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from django.db.models import Q
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotation.campaigns.fills import unusable_replies
from annotation.campaigns.models import Campaign, Response
from annotation.campaigns.pair_review import first_texts, shows_baseline_twice
from annotation.campaigns.threats import Lists, threats_in
from annotation.trained.models import CHAT

THREATS = {
    "named": gettext_noop(
        "Responses that name a model, which could tell labelers their source: %d."
    ),
    "unknown_word": gettext_noop(
        "Responses with an unknown-word token, which gives the system away: %d."
    ),
    "control_token": gettext_noop(
        "Responses with a model's control token, which gives the system away: %d."
    ),
    "invisible": gettext_noop(
        "Responses that look empty, as all their characters are invisible: %d."
    ),
    "spacing": gettext_noop(
        "Responses with spaces between words where other systems put none: %d."
    ),
    "garbled": gettext_noop("Texts that look garbled, as if once read in the wrong encoding: %d."),
    "baseline": gettext_noop(
        "Posts in which labelers can tell the baseline, as its response is in each of several "
        "pairs: %d. The study stays blind with one pair in each post, or with no baseline."
    ),
}
"""The kinds of finding that no labeler meets until an admin has accepted them."""
UNUSABLE, UNPAIRED = "unusable", "unpaired"
KINDS = (UNUSABLE, "identical", "missing", UNPAIRED, *THREATS)

_EXAMPLES = 3


class Finding(NamedTuple):
    kind: str
    systems: list[str]
    """The systems that have it. The list is empty if it is about the posts themselves."""
    message: str
    posts: list[str]
    """The ids of a few posts that have it. No text is shown, as an admin may label too."""
    texts: int = 0
    """How many texts have it."""

    @property
    def is_threat(self) -> bool:
        return self.kind in THREATS

    def __str__(self) -> str:
        return f"{', '.join(self.systems) or _('Posts')}: {self.message}"


def findings_in(
    campaign: Campaign, posts: dict[str, str], systems: dict[str, Lists]
) -> list[Finding]:
    texts = (text for lists in systems.values() for listed in lists.values() for text in listed)
    if not campaign.collects and not any(texts):  # An upload of ids and labels.
        return list(_unanswered(systems, posts))
    return [
        *_threats(campaign, systems, posts),
        *_unusable(campaign),
        *_identical(systems),
        *_unanswered(systems, posts),
        *(_of_pairs(campaign, systems) if campaign.has_pairs and campaign.collects else ()),
    ]


def _of_pairs(campaign: Campaign, systems: dict[str, Lists]) -> Iterator[Finding]:
    design, posts = campaign.design, first_texts(systems)
    if unpaired := [key for key, texts in posts.items() if not design.count(texts)]:
        message = _("Posts with no pair, as they lack a second system or the baseline: %d.")
        yield Finding(UNPAIRED, [], message % len(unpaired), _a_few(unpaired))
    exposed = [key for key, texts in posts.items() if shows_baseline_twice(design.baseline, texts)]
    if exposed and design.at_most == 1:  # A post that gains a system can gain a second pair.
        waiting = Response.objects.waiting_in(campaign).values("post")
        growing = campaign.posts.filter(Q(round__gt=0) | Q(pk__in=waiting))
        keys = set(growing.exclude(assignments=None).values_list("key", flat=True))
        exposed = [key for key in exposed if key in keys]
    if exposed:
        message = _(THREATS["baseline"]) % len(exposed)
        yield Finding("baseline", [design.baseline], message, [], len(exposed))


def _unusable(campaign: Campaign) -> Iterator[Finding]:
    for system in campaign.systems.filter(kind=CHAT).select_related("fill"):
        for problem, keys in unusable_replies(system.fill).items() if system.fill else ():
            message = _("Replies that are left out ({problem}): {count}.").format(
                problem=_(problem), count=len(keys)
            )
            yield Finding(UNUSABLE, [system.name], message, _a_few(keys), len(keys))


def _identical(systems: dict[str, Lists]) -> Iterator[Finding]:
    for (one, its), (other, theirs) in combinations(systems.items(), 2):
        shared = its.keys() & theirs.keys()
        if shared and all(its[key] == theirs[key] for key in shared):
            message = _("They gave the same responses to every post. Is one file there twice?")
            yield Finding("identical", [one, other], message, [])


def _unanswered(systems: dict[str, Lists], posts: dict[str, str]) -> Iterator[Finding]:
    for name, lists in systems.items():
        if lacking := [key for key in posts if key not in lists]:
            message = _("Posts that it has no response to: %d.") % len(lacking)
            yield Finding("missing", [name], message, _a_few(lacking))


def _threats(
    campaign: Campaign, systems: dict[str, Lists], posts: dict[str, str]
) -> Iterator[Finding]:
    known = defaultdict(list)
    for each in campaign.known_answers.all():
        texts = [each.context, *each.turns, each.text, each.rival or "", each.explanation]
        known[each.use].append("\n".join(texts))
    for kind, system, matches in threats_in(systems, posts, known):
        message = _(THREATS[kind]) % len(matches)
        if seen := _a_few([found for _key, found in matches if found and found.isprintable()]):
            message += " " + _("Found: %s.") % ", ".join(f'"{each}"' for each in seen)
        keys = _a_few([key for key, _found in matches])
        yield Finding(kind, [system] if system else [], message, keys, len(matches))


def _a_few(examples: list[str]) -> list[str]:
    return list(dict.fromkeys(examples))[:_EXAMPLES]
