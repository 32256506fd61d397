"""How much and how well each labeler has worked."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import product

from django.db.models import Count, Exists, OuterRef, Q, Subquery, Sum, TextField
from django.db.models import Value as Constant
from django.db.models.functions import Coalesce
from msgspec.json import decode

from annotation.campaigns.models import Campaign, Labeler
from annotation.criteria.base import Rating, Value
from annotation.criteria.kinds import ratings_in
from annotation.labelling.counting import counted_work
from annotation.labelling.models import ANSWERS, LABELS, RATED, Assignment, Item, ItemKind, Task


@dataclass
class Share:
    hits: int = 0
    trials: int = 0

    @property
    def value(self) -> float | None:
        return self.hits / self.trials if self.trials else None

    def add(self, hits: int, trials: int = 1) -> None:
        self.hits, self.trials = self.hits + hits, self.trials + trials


@dataclass
class Record:
    labeler: Labeler
    counted: int = 0
    surplus: int = 0
    """Rated, but late, excluded, or superseded by work on a larger pool."""
    working: int = 0
    skipped: int = 0
    judgments: int = 0
    active_seconds: float = 0
    checks: Share = field(default_factory=Share)
    repeats: Share = field(default_factory=Share)
    """Whether a text got the same answer as at first."""
    others: Share = field(default_factory=Share)
    """Whether a text got the same answer from another labeler, who is not excluded."""

    @property
    def active_minutes(self) -> float:
        return self.active_seconds / 60

    @property
    def seconds_a_judgment(self) -> float | None:
        return self.active_seconds / self.judgments if self.judgments else None


def records(campaign: Campaign, criteria: Sequence[Rating] = ()) -> list[Record]:
    """Sum up each labeler's work. Shares count the answers to `criteria`, by default to all."""
    by_id = {each.pk: Record(each) for each in campaign.labelers.select_related("user")}
    if not campaign.collects:
        return list(by_id.values())
    criteria, repeats = criteria or ratings_in(campaign.criteria), self_agreement(campaign)
    for record, criterion in product(by_id.values(), criteria):
        record.repeats.add(*repeats.get(criterion.name, {}).get(record.labeler.name, (0, 0)))
    counted = Counter(counted_work(campaign).labelers)
    assignments = Assignment.objects.filter(labeler__in=by_id).values_list("labeler")
    rated = Task.objects.filter(assignment=OuterRef("pk"), skipped=False).exclude(finished_at=None)
    for pk, finished, working in assignments.annotate(
        finished=Count("pk", filter=Q(Exists(rated))), working=Count("leased_until")
    ):
        record = by_id[pk]
        record.counted, record.surplus = counted[pk], max(0, finished - counted[pk])
        record.working = working
    tasks = (
        Task.objects.filter(labeler__in=by_id).exclude(assignment=None).exclude(finished_at=None)
    )
    for pk, skips, seconds in tasks.values_list("labeler").annotate(
        skips=Count("pk", filter=Q(skipped=True)), seconds=Sum("active_seconds")
    ):
        by_id[pk].skipped, by_id[pk].active_seconds = skips, seconds
    _compare_answers(campaign, criteria, by_id)
    return list(by_id.values())


def self_agreement(campaign: Campaign) -> dict[str, dict[str, tuple[int, int]]]:
    """Count the repeats that got the same answer, and all repeats, by criterion and labeler."""
    if not campaign.repeats_a_task and not campaign.round:  # Top-ups have repeats too.
        return {}
    # No pair's rival is empty, as it sorts after the other text.
    items = Item.objects.annotate(other=Coalesce("rival", Constant(""), output_field=TextField()))
    same = {name: OuterRef(name) for name in ("task__assignment", "text", "other")}
    first = items.filter(LABELS, **same)
    repeats = items.filter(RATED, task__labeler__campaign=campaign, kind=ItemKind.REPEAT).annotate(
        was=Subquery(first.values("answers")[:1])
    )
    rows = repeats.order_by("task__labeler_id").values_list("task__labeler__name", "answers", "was")
    counts: dict[str, dict[str, tuple[int, int]]] = defaultdict(dict)
    for (labeler, now, was), criterion in product(rows, ratings_in(campaign.criteria)):
        if (name := criterion.name) not in now:  # It is not asked of this kind of item.
            continue
        hits, trials = counts[name].get(labeler, (0, 0))
        is_same = was is not None and criterion.agrees(now[name], was[name])
        counts[name][labeler] = hits + is_same, trials + 1
    return dict(counts)


def _compare_answers(
    campaign: Campaign, criteria: Sequence[Rating], by_id: dict[int, Record]
) -> None:
    items = Item.objects.filter(RATED, task__labeler__in=by_id).exclude(kind=ItemKind.PRACTICE)
    right, decoded = dict(campaign.known_answers.values_list("pk", "right")), cache(decode)
    by_text: dict[tuple[int, str, str | None], dict[int, dict[str, Value]]] = defaultdict(dict)
    for labeler, post, kind, text, rival, given, known in (
        items.order_by()
        .values_list(
            "task__labeler", "task__assignment__post", "kind", "text", "rival", ANSWERS, "known"
        )
        .iterator()
    ):
        record, answers = by_id[labeler], decoded(given)
        record.judgments += 1
        if kind == ItemKind.REAL:
            by_text[post, text, rival][labeler] = answers
        for each in criteria if kind == ItemKind.CHECK else ():
            if each.name in right[known]:
                record.checks.add(each.is_right(answers[each.name], right[known][each.name]))
    for answers_of, criterion in product(by_text.values(), criteria):
        name = criterion.name
        values = {labeler: given[name] for labeler, given in answers_of.items() if name in given}
        trusted = Counter(v for each, v in values.items() if not by_id[each].labeler.excluded)
        for labeler, value in values.items():
            own = not by_id[labeler].labeler.excluded
            same = sum(count for v, count in trusted.items() if criterion.agrees(value, v))
            by_id[labeler].others.add(same - own, trusted.total() - own)
