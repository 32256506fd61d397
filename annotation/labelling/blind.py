"""The one gate for blindness: all that a labeler is sent about a campaign is built here.

It reads items, which hold a text or a pair and its answers. It never reads a response or a system,
and it tells an item's kind only for practice.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotation.campaigns.display import is_rendered
from annotation.campaigns.models import Campaign, KnownAnswer, Labeler, Post
from annotation.campaigns.settings import AUTO
from annotation.criteria.base import Criterion, Written
from annotation.criteria.default import QUALITY
from annotation.criteria.ready_made import all_as_shown, original_of
from annotation.labelling.answers import Outcome, items_of
from annotation.labelling.dealing import NoTask
from annotation.labelling.models import Item, ItemKind, Task, TaskState
from annotation.labelling.progress import OwnProgress
from annotation.rendering.markdown import to_html
from models_core.text.turns import replies_in, speakers_of

Json = dict[str, Any]

_EXAMPLE_POST = gettext_noop("I am going hiking tomorrow.")
_EXAMPLE_RESPONSES = (
    gettext_noop("The soup is in the fridge."),
    gettext_noop("Sounds good."),
    gettext_noop("Take a raincoat: the weather turns fast up there."),
)


def briefing(campaign: Campaign, labeler_name: str = "") -> Json:
    """Give what the welcome page and the labelling page know of the campaign."""
    criteria = all_as_shown(campaign.criteria)
    main = campaign.criterion
    has_usual_question = (main.kind, main.question) == (QUALITY.kind, QUALITY.question)
    has_examples = original_of(main) == QUALITY
    if has_examples:
        for level, example in zip(criteria[0]["levels"], _EXAMPLE_RESPONSES, strict=True):
            level["example"] = _(example)
    # A labeler can be waiting on this page while a draft's texts, and so its display, change.
    may_render = bool(labeler_name) and campaign.display == AUTO
    return {
        "slug": campaign.slug,
        "title": campaign.title,
        "is_sample": campaign.is_sample,
        "labeler": labeler_name,
        "guidelines": campaign.guidelines,
        "grouping": campaign.grouping,
        "example_post": _(_EXAMPLE_POST) if has_examples else "",
        "criteria": criteria,
        "kinds": sorted({each.kind for each in campaign.criteria}),
        "is_plain": len(criteria) == 1 and has_usual_question and not main.optional,
    } | ({"rendered": True} if may_render or is_rendered(campaign) else {})


def guidelines_text(campaign: Campaign) -> str:
    """Say what the levels mean and what the admin has added, in English as far as it is ours."""
    described = zip(QUALITY.levels, QUALITY.descriptions, strict=True)
    levels = [f"{name}: {hint.lower()}." for name, hint in described]
    standard = original_of(campaign.criterion) == QUALITY
    grouping = "Acceptable responses that say the same thing, in whatever words, go in one group."
    return " ".join(
        [*levels * standard, *[grouping] * campaign.grouping, campaign.guidelines]
    ).strip()


def next_step(step: Task | NoTask, labeler: Labeler) -> Json:
    if isinstance(step, Task):
        post = step.assignment.post if step.assignment else None
        return {"task": task(step, step.new_items or items_of(step.pk), labeler.campaign, post)}
    body: Json = {"task": None, "reason": step.reason}
    if step.retry_at:
        body["retry_at"] = step.retry_at
    return body


def ending(labeler: Labeler, *, earned: bool) -> Json:
    """Say what someone from a crowd is told when they have nothing more to do."""
    if not earned and labeler.excluded:
        return {"detail": _("Your work was ended early. Please write to the researcher.")}
    if not earned:
        return {
            "detail": _(
                "There is no completion code, as you have rated no post, or fewer than you "
                "skipped. Please return your submission, or write to the researcher."
            )
        }
    crowd = labeler.campaign.crowd
    link = {"completion_url": crowd.completion_url} if crowd.completion_url else {}
    return {"completion_code": crowd.completion_code} | link


def task(shown: Task, items: Sequence[Item], campaign: Campaign, post: Post | None) -> Json:
    """Describe a task to its labeler. With no `post` it is practice, whose items bring theirs."""
    practice = {item: item.known for item in items if item.kind == ItemKind.PRACTICE and item.known}
    about = post or next(iter(practice.values()))
    rendered = is_rendered(campaign)
    body: Json = {
        "id": shown.pk,
        "post": "\n".join(about.turns),
        "turns": about.turns,
        "responses": [_response(item, rendered) for item in items],
        "answers": _answers([item for item in items if item.revision], campaign),
    }
    extras = {
        "speakers": len(about.turns) > 1 and speakers_of(about.turns, about.roles),
        "turns_html": rendered and list(map(to_html, about.turns)),
        "context": about.context,
        "context_html": rendered and about.context and to_html(about.context),
        "done": shown.finished_at is not None,
        "skipped": shown.skipped,
        "flag": shown.flag,
        "groups": [_group(n, texts, rendered) for n, texts in enumerate(shown.groups, 1)],
        "practice": [_feedback(item, known, campaign) for item, known in practice.items()],
    }
    return body | {key: value for key, value in extras.items() if value}


def progress(own: OwnProgress) -> Json:
    recent = [
        {"id": each.pk, "post": each.assignment.post.turns[-1], "skipped": each.skipped}
        for each in own.recent
        if each.assignment
    ]
    return {
        "done": own.done,
        "total": own.total,
        "seconds_left": own.seconds_left,
        "recent": recent,
    }


def receipt(outcome: Outcome, campaign: Campaign) -> Json:
    body: Json = {
        "done": outcome.state != TaskState.OPEN,
        "answers": _answers(outcome.saved, campaign),
    }
    if outcome.state == TaskState.SKIPPED:
        body["skipped"] = True
    if outcome.conflicts:
        body["detail"] = _("Another tab or script has answered some of these responses.")
        body["conflicts"] = _answers(outcome.conflicts, campaign)
    if outcome.missing:
        body["detail"] = _("The answers are saved, but some responses lack a label or a meaning.")
        body["missing"] = [
            {"response": item.pk, "needs": "label" if criterion else "meaning"}
            | (
                {"criterion": criterion.name}
                if criterion in campaign.criteria[1:] and criterion
                else {}
            )
            for item, criterion in outcome.missing
        ]
    return body


def _response(item: Item, rendered: bool) -> Json:
    if item.rival is None:
        return {"id": item.pk} | _text(item.text, rendered)
    left, right = (item.rival, item.text) if item.swapped else (item.text, item.rival)
    return {"id": item.pk, "a": _text(left, rendered), "b": _text(right, rendered)}


def _text(response: str, rendered: bool) -> Json:
    *earlier, last = replies_in(response)
    extras = {
        "earlier": earlier,
        "html": rendered and to_html(last),
        "earlier_html": rendered and list(map(to_html, earlier)),
    }
    return {"text": last} | {key: value for key, value in extras.items() if value}


def _group(meaning: int, responses: Sequence[str], rendered: bool) -> Json:
    texts = [replies_in(response)[-1] for response in responses]
    html = {"texts_html": list(map(to_html, texts))} if rendered else {}
    return {"meaning": meaning, "texts": texts} | html


def _answers(items: Iterable[Item], campaign: Campaign) -> list[Json]:
    main, *others = campaign.criteria
    return [
        {
            "response": item.pk,
            "label": _label(item, main),
            **({"criteria": {each.name: _label(item, each) for each in others}} if others else {}),
            "meaning": item.meaning,
            "revision": item.revision,
        }
        for item in items
    ]


def _label(item: Item, criterion: Criterion) -> Written | None:
    is_given = criterion.name in item.answers
    return (
        criterion.label_of(item.turned(criterion, item.answers[criterion.name]))
        if is_given
        else None
    )


def _feedback(item: Item, known: KnownAnswer, campaign: Campaign) -> Json:
    right = {
        each.name: list(map(each.label_of, known.right[each.name]))
        for each in campaign.criteria
        if each.name in known.right
    }
    body = {"response": item.pk, "labels": right.pop(campaign.criterion.name, [])}
    return body | ({"criteria": right} if right else {}) | {"explanation": known.explanation}
