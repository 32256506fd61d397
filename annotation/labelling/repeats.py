"""Which answer counts where a labeler was shown one text or pair several times."""

from annotation.campaigns.models import Campaign
from annotation.criteria.base import Value
from annotation.criteria.kinds import ratings_in
from annotation.database import writing
from annotation.labelling.models import (
    LABELS,
    RATED,
    Assignment,
    Item,
    ItemKind,
    Shown,
    Task,
    TaskState,
)


def is_correction(
    task: Task, item: Item, campaign: Campaign, *, answers: dict[str, Value], meaning: int | None
) -> bool:
    """Say whether changing an item to these answers makes it stand for its text."""
    names = [each.name for each in ratings_in(campaign.criteria)]

    def ratings(given: dict[str, Value]) -> set[tuple[str, Value]]:
        return {(name, given[name]) for name in names if name in given}

    before, after = ratings(item.answers), ratings(answers)
    if before != after:
        return not before <= after
    # Moving a repeat to another group counts, unless that would change the text's ratings too.
    if item.kind != ItemKind.REPEAT or task.state != TaskState.RATED or meaning == item.meaning:
        return False
    same = Item.objects.filter(LABELS, task__assignment=task.assignment_id, text=item.text)
    return after in map(ratings, same.filter(rival=item.rival).values_list("answers", flat=True))


def standing_items(assignment: Assignment, *, before: int | None = None) -> dict[Shown, Item]:
    """Pick each text's last corrected item, or else its first, in the rounds `before` one."""
    items = _showings(assignment)
    if before is not None:
        items = [item for item in items if item.task.round < before]
    return _standing(items)


def credit_corrections(assignment: Assignment) -> None:
    """Make the standing item of each text the real one, and the others its repeats."""
    items, changed = _showings(assignment), []
    standing = _standing(items)
    for item in items:
        kind = ItemKind.REAL if standing[item.shown] is item else ItemKind.REPEAT
        if kind != item.kind:
            item.kind = kind
            changed.append(item)
    writing.update(changed, "kind")


def _showings(assignment: Assignment) -> list[Item]:
    items = Item.objects.filter(RATED, task__assignment=assignment).exclude(kind=ItemKind.CHECK)
    return list(items.select_related("task").order_by("task__created_at", "position"))


def _standing(items: list[Item]) -> dict[Shown, Item]:
    def corrected(item: Item) -> float:
        return item.corrected_at.timestamp() if item.corrected_at else 0

    standing: dict[Shown, Item] = {}
    for item in items:
        standing[item.shown] = max(standing.get(item.shown, item), item, key=corrected)
    return standing
