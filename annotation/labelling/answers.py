"""Keeping a labeler's answers, whatever order and however often they arrive."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, NotRequired, TypedDict
from uuid import UUID

from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from annotation.campaigns.goals import note_revision
from annotation.campaigns.models import Campaign, Stage
from annotation.criteria.base import Rating, Value
from annotation.criteria.kinds import asked_of, ratings_in
from annotation.database import writing
from annotation.database.prepared import prepared
from annotation.labelling import repeats, seats, topups
from annotation.labelling.models import Assignment, Item, Task, TaskState

LONGEST_ACTIVE_GAP = 60
"""Of a longer wait between two answers, the rest is taken for a break."""


class Answer(TypedDict):
    """A change to one item. What it leaves out stays as it is, and a meaning of None clears it."""

    response: UUID
    given: NotRequired[dict[str, Value]]
    """By the name of their criterion."""
    cleared: NotRequired[list[str]]
    meaning: NotRequired[int | None]
    revision: NotRequired[int]


class Lack(NamedTuple):
    item: Item
    criterion: Rating | None
    """One that it has no answer to. None if it lacks only its meaning."""


@dataclass
class Outcome:
    saved: list[Item] = field(default_factory=list)
    conflicts: list[Item] = field(default_factory=list)
    """Another client's answers, which this one had not seen and so did not overwrite."""
    missing: list[Lack] = field(default_factory=list)
    """What stands in the way of finishing."""
    changed: bool = False
    state: TaskState = TaskState.OPEN


class UnknownResponseError(Exception):
    pass


class NotAskedError(Exception):
    """A criterion of pairs was answered for one response, or the reverse."""


class ClosedError(Exception):
    pass


class WouldReopenError(Exception):
    """A correction would leave a finished task incomplete."""


class UnflaggedSkipError(Exception):
    """A skip needs a comment that says what is wrong with the post."""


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
    skip: bool | None = None,
    client: str = "",
    seq: int | None = None,
) -> Outcome:
    if task.assignment:
        seats.hold_post(task.assignment.post_id)
    [task] = _locked_task(task.pk)
    outcome = _apply(task, campaign, answers, client=client, seq=seq)
    flagged = flag is not None and flag != task.flag
    task.flag = task.flag if flag is None else flag
    outcome.state = _next_state(task, campaign, outcome, done=done, skip=skip)
    moved = outcome.state != task.state
    if campaign.stage == Stage.CLOSED and (outcome.changed or flagged or moved or outcome.missing):
        raise ClosedError
    if (outcome.changed or moved) and task.finished_at and is_built_upon(task):
        raise BuiltUponError

    is_top_up = task.is_top_up
    if moved:
        task.skipped = outcome.state == TaskState.SKIPPED
        task.finished_at = None if outcome.state == TaskState.OPEN else timezone.now()
    _note_activity(task, active=outcome.changed or moved)
    if task.assignment is None:
        return outcome
    if is_top_up and (moved or (outcome.changed and task.finished_at)):
        _follow_top_up(task, task.assignment, campaign)
    elif not is_top_up:
        _follow_first_task(task, task.assignment, campaign, moved=moved)
    if (moved or outcome.changed) and task.finished_at and (is_top_up or campaign.repeats_a_task):
        repeats.credit_corrections(task.assignment)
    if campaign.is_steered and outcome.changed and task.finished_at and not moved:
        note_revision(campaign, task.assignment.post.place)
    return outcome


def is_built_upon(task: Task) -> bool:
    """Whether a top-up has followed the task."""
    later = Task.objects.filter(assignment=task.assignment_id, round__gt=task.round)
    return not task.is_practice and later.exists()


def _next_state(
    task: Task, campaign: Campaign, outcome: Outcome, *, done: bool, skip: bool | None
) -> TaskState:
    if skip:
        if not task.flag:
            raise UnflaggedSkipError
        return TaskState.SKIPPED
    if task.state == TaskState.RATED:
        if outcome.changed and _incomplete(task, campaign):
            raise WouldReopenError
        return TaskState.RATED
    if done and not outcome.conflicts:
        missing = _incomplete(task, campaign)
        if missing and task.flag and skip is None:
            return TaskState.SKIPPED
        outcome.missing = missing
        return TaskState.OPEN if missing else TaskState.RATED
    # Answering a skipped task, or taking its flag away, takes it up again.
    is_left_alone = skip is None and task.flag and not outcome.changed
    return task.state if is_left_alone else TaskState.OPEN


def _apply(
    task: Task, campaign: Campaign, answers: Sequence[Answer], *, client: str, seq: int | None
) -> Outcome:
    asked = {answer["response"] for answer in answers}
    found = _one_item(task.pk, *asked) if len(asked) == 1 else items_of(task.pk) if asked else []
    items = {item.pk: item for item in found if item.pk in asked}
    outcome, now, main = Outcome(), timezone.now(), campaign.criterion
    for answer in answers:
        item = items.get(answer["response"])
        if item is None:
            raise UnknownResponseError(answer["response"])
        if client == item.client and seq is not None and seq < (item.seq or 0):
            continue
        values = item.answers | _as_stored(answer.get("given", {}), item, campaign)
        for name in answer.get("cleared", ()):
            values.pop(name, None)
        grouped = is_grouped(task, campaign) and main.accepts(values.get(main.name))
        meaning = answer.get("meaning", item.meaning) if grouped else None
        if (values, meaning) != (item.answers, item.meaning):
            if client and client != item.client and answer.get("revision", 0) != item.revision:
                outcome.conflicts.append(item)
                continue
            if repeats.is_correction(task, item, campaign, answers=values, meaning=meaning):
                item.corrected_at = now
            item.answers, item.meaning, item.revision = values, meaning, item.revision + 1
            outcome.changed = True
        item.client, item.seq = client, seq
    outcome.saved = [item for item in items.values() if item not in outcome.conflicts]
    writing.update(outcome.saved, "answers", "meaning", "revision", "corrected_at", "client", "seq")
    return outcome


def _as_stored(given: dict[str, Value], item: Item, campaign: Campaign) -> dict[str, Value]:
    if not campaign.has_pairs:
        return given
    asked = {each.name: each for each in asked_of(campaign.criteria, pair=item.is_pair)}
    if others := given.keys() - asked.keys():
        raise NotAskedError(min(others), item.pk)
    return {name: item.turned(asked[name], value) for name, value in given.items()}


def is_grouped(task: Task, campaign: Campaign) -> bool:
    return campaign.grouping and not task.is_practice


def _note_activity(task: Task, *, active: bool) -> None:
    if active:
        now = timezone.now()
        task.active_seconds += min((now - task.touched_at).total_seconds(), LONGEST_ACTIVE_GAP)
        task.touched_at = now
    writing.update([task], "flag", "skipped", "finished_at", "active_seconds", "touched_at")


def _follow_first_task(
    task: Task, assignment: Assignment, campaign: Campaign, *, moved: bool
) -> None:
    if moved:
        assignment.finished_at = task.finished_at
        assignment.leased_until = None if task.finished_at else seats.lease_end(campaign)
        writing.update([assignment], "leased_until", "finished_at")
        if task.skipped or assignment.seat is None:
            seats.reseat([assignment.post_id], campaign)
    elif task.state == TaskState.OPEN:
        seats.renew(assignment, campaign)


def _follow_top_up(task: Task, assignment: Assignment, campaign: Campaign) -> None:
    if task.state == TaskState.RATED:
        topups.link_groups(task)
    rated = assignment.tasks.filter(finished_at__isnull=False, skipped=False)
    assignment.round = rated.aggregate(last=Max("round"))["last"]
    assignment.save(update_fields=["round"])
    seats.reseat([assignment.post_id], campaign)


def _incomplete(task: Task, campaign: Campaign) -> list[Lack]:
    needed, main, lacks = ratings_in(campaign.criteria), campaign.criterion, []
    for item in _answers_in(task.pk):
        is_pair = item.swapped is not None  # Which spares reading its texts.
        unanswered = (each for each in needed if each.name not in item.answers)
        lacks += [Lack(item, each) for each in unanswered if each.compares == is_pair]
        is_acceptable = main.accepts(item.answers.get(main.name))
        if is_acceptable and item.meaning is None and is_grouped(task, campaign):
            lacks.append(Lack(item, None))
    return lacks


@prepared
def _answers_in(task: UUID) -> QuerySet[Item]:
    return Item.objects.filter(task=task).only("answers", "meaning", "swapped")


@prepared
def _locked_task(task: UUID) -> QuerySet[Task]:
    """Read a task again under its post's lock. Practice has no post, so its own row is locked."""
    tasks = Task.objects.select_for_update(of=["self"], no_key=True)
    return tasks.filter(pk=task).select_related("assignment").defer("groups", "meanings")


@prepared
def _one_item(task: UUID, item: UUID) -> QuerySet[Item]:
    return Item.objects.filter(task=task, pk=item)


@prepared
def items_of(task: UUID) -> QuerySet[Item]:
    return Item.objects.filter(task=task)
