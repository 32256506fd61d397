"""The one gate for blindness: all that a labeler is sent about a campaign is built here.

It reads items, which hold a text and an answer. It never reads a response or a system.
"""

from collections.abc import Iterable
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotation.campaigns.models import Campaign, Labeler
from annotation.labelling.answers import Outcome
from annotation.labelling.dealing import NoTask
from annotation.labelling.models import Item, Task

Json = dict[str, Any]

_STANDARD_LEVELS = {
    gettext_noop("Bad"): gettext_noop("Ungrammatical or irrelevant"),
    gettext_noop("Normal"): gettext_noop("Grammatical and relevant, but dull"),
    gettext_noop("Good"): gettext_noop("Grammatical, relevant and informative"),
}


def briefing(labeler: Labeler) -> Json:
    """What the welcome page and the labelling page know of the campaign."""
    campaign = labeler.campaign
    names = campaign.scale.levels
    standard = names == tuple(_STANDARD_LEVELS)
    own_keys = all(len(name) == 1 and name in "0123456789" for name in names)
    return {
        "slug": campaign.slug,
        "title": campaign.title,
        "is_sample": campaign.is_sample,
        "labeler": labeler.name,
        "guidelines": campaign.guidelines,
        "grouping": campaign.grouping,
        "levels": [
            {
                "label": name,
                "name": _(name) if standard else name,
                "hint": _(_STANDARD_LEVELS[name]) if standard else "",
                "key": name if own_keys else str((level + 1) % 10),
                "acceptable": campaign.scale.accepts(level),
            }
            for level, name in enumerate(names)
        ],
    }


def next_step(step: Task | NoTask, campaign: Campaign) -> Json:
    if isinstance(step, NoTask):
        retry = {"retry_at": step.retry_at} if step.retry_at else {}
        return {"task": None, "reason": step.reason, **retry}
    post = step.assignment.post
    items = list(step.items.all())
    return {
        "task": {
            "id": step.pk,
            "post": post.text,
            "turns": post.turns,
            "responses": [{"id": item.pk, "text": item.text} for item in items],
            "answers": _answers([item for item in items if item.revision], campaign),
        }
    }


def receipt(outcome: Outcome, campaign: Campaign) -> Json:
    body: Json = {"done": outcome.finished, "answers": _answers(outcome.saved, campaign)}
    if outcome.conflicts:
        body["detail"] = _("Another tab or script has answered some of these responses.")
        body["conflicts"] = _answers(outcome.conflicts, campaign)
    if outcome.missing:
        body["detail"] = _("The answers are saved, but some responses lack a label or a meaning.")
        body["missing"] = [
            {"response": item.pk, "needs": "label" if item.level is None else "meaning"}
            for item in outcome.missing
        ]
    return body


def _answers(items: Iterable[Item], campaign: Campaign) -> list[Json]:
    return [
        {
            "response": item.pk,
            "label": None if item.level is None else campaign.scale.levels[item.level],
            "meaning": item.meaning,
            "revision": item.revision,
        }
        for item in items
    ]
