"""Keeping a labeler's answers, whatever order and however often they arrive."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NotRequired, TypedDict
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotation.campaigns.models import Campaign, Stage
from annotation.database import writing
from annotation.database.prepared import prepared
from annotation.labelling import seats, topups
from annotation.labelling.models import Assignment, Item, Task

LONGEST_ACTIVE_GAP = 60
"""Of a longer wait between two answers, the rest is taken for a break."""


class Answer(TypedDict):
    """A part that is left out stays as it is; None clears it."""

    response: UUID
    level: NotRequired[int | None]
    meaning: NotRequired[int | None]
    revision: NotRequired[int]


@dataclass
class Outcome:
    saved: list[Item] = field(default_factory=list)
    conflicts: list[Item] = field(default_factory=list)
    """Another client's answers, which this one had not seen and so did not overwrite."""
    missing: list[Item] = field(default_factory=list)
    """What stands in the way of finishing."""
    changed: bool = False
    finished: bool = False


class UnknownResponseError(Exception):
    pass


class ClosedError(Exception):
    pass


class WouldReopenError(Exception):
    """A correction would leave a finished task incomplete."""


class BuiltUponError(Exception):
    """A top-up has shown the labeler this task's groups, so they must stay as they are."""


@transaction.atomic
def save_answers(
    task: Task,
    campaign: Campaign,
    *,
    answers: Sequence[Answer] = (),
    flag: str | None = None,
    done: bool = False,
    client: str = "",
    seq: int | None = None,
) -> Outcome:
    if task.assignment:
        seats.lock_post(task.assignment.post_id)
    [task] = _locked_task(task.pk)
    outcome = _apply(task, campaign, answers, client=client, seq=seq)
    flagged = flag is not None and flag != task.flag
    finishing = done and not outcome.finished and not outcome.conflicts
    if campaign.stage == Stage.CLOSED and (outcome.changed or flagged or finishing):
        raise ClosedError
    task.flag = task.flag if flag is None else flag

    if outcome.finished:
        _accept_correction(task, campaign, changed=outcome.changed)
    elif finishing:
        outcome.missing = _incomplete(task, campaign)
        if task.flag:
            task.skipped, outcome.missing = bool(outcome.missing), []
        if not outcome.missing:
            task.finished_at, outcome.finished = timezone.now(), True
    _note_activity(task, active=outcome.changed or finishing)
    if task.assignment:
        _update_assignment(task, task.assignment, campaign)
    return outcome


def _apply(
    task: Task, campaign: Campaign, answers: Sequence[Answer], *, client: str, seq: int | None
) -> Outcome:
    asked = {answer["response"] for answer in answers}
    found = _one_item(task.pk, *asked) if len(asked) == 1 else items_of(task.pk) if asked else []
    items = {item.pk: item for item in found if item.pk in asked}
    outcome = Outcome(finished=task.finished_at is not None)
    for answer in answers:
        item = items.get(answer["response"])
        if item is None:
            raise UnknownResponseError(answer["response"])
        if client == item.client and seq is not None and seq < (item.seq or 0):
            continue
        level = answer.get("level", item.level)
        grouped = is_grouped(task, campaign) and campaign.scale.accepts(level)
        meaning = answer.get("meaning", item.meaning) if grouped else None
        if (level, meaning) != (item.level, item.meaning):
            if client and client != item.client and answer.get("revision", 0) != item.revision:
                outcome.conflicts.append(item)
                continue
            item.level, item.meaning, item.revision = level, meaning, item.revision + 1
            outcome.changed = True
        item.client, item.seq = client, seq
    outcome.saved = [item for item in items.values() if item not in outcome.conflicts]
    writing.update(outcome.saved, "level", "meaning", "revision", "client", "seq")
    return outcome


def is_grouped(task: Task, campaign: Campaign) -> bool:
    return campaign.grouping and not task.is_practice


def _accept_correction(task: Task, campaign: Campaign, *, changed: bool) -> None:
    if changed and task.assignment and task.assignment.tasks.filter(round__gt=task.round):
        raise BuiltUponError
    if (changed and not task.skipped and _incomplete(task, campaign)) or (
        task.skipped and not task.flag
    ):
        raise WouldReopenError


def _note_activity(task: Task, *, active: bool) -> None:
    if active:
        now = timezone.now()
        task.active_seconds += min((now - task.touched_at).total_seconds(), LONGEST_ACTIVE_GAP)
        task.touched_at = now
    writing.update([task], "flag", "skipped", "finished_at", "active_seconds", "touched_at")


def _update_assignment(task: Task, assignment: Assignment, campaign: Campaign) -> None:
    if assignment.finished_at is None and task.finished_at:
        seats.finish(assignment, campaign)
    elif assignment.finished_at is None:
        seats.renew(assignment, campaign)
    elif task.finished_at and task.created_at > assignment.finished_at:  # A top-up.
        topups.link_groups(task)
        assignment.round = max(assignment.round, task.round)
        assignment.save(update_fields=["round"])


def _incomplete(task: Task, campaign: Campaign) -> list[Item]:
    grouped_from = campaign.acceptable_from if is_grouped(task, campaign) else len(campaign.levels)
    return _lacking(task.pk, grouped_from)


@prepared
def _lacking(task: UUID, grouped_from: int) -> QuerySet[Item]:
    return Item.objects.filter(Q(level=None) | Q(level__gte=grouped_from, meaning=None), task=task)


@prepared
def _locked_task(task: UUID) -> QuerySet[Task]:
    """As it is under its post's lock. Practice has no post, so there its own row is the lock."""
    tasks = Task.objects.select_for_update(of=["self"], no_key=True)
    return tasks.filter(pk=task).select_related("assignment")


@prepared
def _one_item(task: UUID, item: UUID) -> QuerySet[Item]:
    return Item.objects.filter(task=task, pk=item)


@prepared
def items_of(task: UUID) -> QuerySet[Item]:
    return Item.objects.filter(task=task)
