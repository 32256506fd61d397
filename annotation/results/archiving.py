"""Gathering a campaign's archive. Only if asked does it hold anything that could name a person."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from django.utils import timezone

from annotation.campaigns.importing import stored_posts
from annotation.campaigns.models import Campaign, Response
from annotation.campaigns.queries import post_texts
from annotation.labelling.counting import Counted, counted_work
from annotation.labelling.models import GROUP, Assignment, Item, ItemKind
from annotation.labelling.progress import flagged_tasks
from annotation.labelling.steering import look_if_due
from annotation.results.automatic_job import automatic_of, compute_automatic, current_measuring
from annotation.results.queries import campaign_study
from annotation.scoring.choice import Choice
from annotation.scoring.exports.archive import write_archive
from annotation.scoring.exports.rows import Row

_OF_SINGLES = ("response", "meaning")


def campaign_archive(campaign: Campaign, choice: Choice, *, identities: bool) -> bytes:
    look_if_due(campaign)
    # Labelling goes on meanwhile, and each label must be in one file or the other.
    as_of, counted = timezone.now(), counted_work(campaign)
    study = campaign_study(campaign, counted=counted)
    with_excluded = campaign_study(campaign, with_excluded=True) if study.about.excluded else study
    more = {"responses.jsonl": _responses(campaign)}
    more |= {"uncounted.jsonl": _uncounted(campaign, counted, as_of)} if campaign.collects else {}
    more |= {"log.jsonl": _log(campaign, identities)}
    if identities:
        more |= {"people.jsonl": _people(campaign), "flags.jsonl": _flags(campaign)}
    automatic = None
    if campaign.has_singles:  # Automatic measures are set only beside ratings.
        automatic = automatic_of(current_measuring(campaign)) or compute_automatic(campaign)
    return write_archive(
        (study, with_excluded),
        choice=choice,
        automatic=automatic,
        posts=list(stored_posts(campaign).values()),
        more=more,
    )


def _responses(campaign: Campaign) -> list[Row]:
    posts = post_texts(campaign.posts.all())
    details = ("rank", "text", "mechanism", "score", "seed", "made_by")
    rows = Response.objects.judged_in(campaign).values_list("post", "system__name", *details)
    header = ("post_id", "post", "system", "rank", "response", *details[2:])
    return [header, *((*posts[row[0]], *row[1:]) for row in rows.iterator())]


def _uncounted(campaign: Campaign, counted: Counted, as_of: datetime) -> list[Row]:
    """List the answers that enter no figure, each with the reason. A pair is as it was shown."""
    items = Item.objects.filter(task__labeler__campaign=campaign).exclude(answers={})
    rounds = dict(Assignment.objects.filter(labeler__campaign=campaign).values_list("pk", "round"))
    newest = {post: rounds[pk] for pk, (post, _labeler) in counted.sheets.items()}
    header = ["post_id", "response", "labeler", "label", "meaning", "reason"]
    header += ["criterion"] * (len(campaign.criteria) > 1)
    header += ["response_a", "response_b"] * campaign.has_pairs
    header = [name for name in header if campaign.has_singles or name not in _OF_SINGLES]
    rows: list[Row] = [tuple(header)]
    for item in (
        items.annotate(group=GROUP)
        .order_by("task__created_at", "position")
        .values(
            *("kind", "text", "rival", "swapped", "answers", "group"),
            *("task__finished_at", "task__skipped", "task__assignment"),
            "task__assignment__post",
            *("task__assignment__post__key", "task__labeler__name", "task__labeler__excluded"),
        )
        .iterator()
    ):
        is_pair, finished = item["rival"] is not None, item["task__finished_at"]
        is_counted = item["task__assignment"] in (counted.ballots if is_pair else counted.sheets)
        covered = rounds.get(item["task__assignment"], 0)
        reasons = {
            item["kind"]: item["kind"] != ItemKind.REAL,
            "unfinished": finished is None or (finished > as_of and not is_counted),
            "skipped": item["task__skipped"],
            "excluded": item["task__labeler__excluded"],
            "superseded": not is_pair and covered < newest.get(item["task__assignment__post"], 0),
            "surplus": not is_counted,
        }
        if reason := next((name for name, holds in reasons.items() if holds), None):
            for answer in _answers_in(item, campaign):
                cells = answer | {"reason": reason}
                rows.append(tuple(cells.get(name, "") for name in header))
    return rows


def _answers_in(item: Mapping[str, Any], campaign: Campaign) -> Iterator[dict[str, Any]]:
    """Give the cells of a row for each answer to an item."""
    cells = {
        "post_id": item["task__assignment__post__key"] or "",
        "labeler": item["task__labeler__name"],
    }
    if item["rival"] is None:
        cells["response"] = item["text"]
    else:
        sides = ("response_b", "response_a") if item["swapped"] else ("response_a", "response_b")
        cells |= zip(sides, (item["text"], item["rival"]), strict=True)
    for criterion in campaign.criteria:
        if (value := item["answers"].get(criterion.name, "")) != "":
            group = item["group"] if criterion is campaign.criterion else None
            yield cells | {
                "label": criterion.label_of(
                    criterion.mirrored(value) if item["swapped"] else value
                ),
                "meaning": "" if group is None else str(group),
                "criterion": criterion.name,
            }


def _log(campaign: Campaign, identities: bool) -> list[Row]:
    """List the events. A reason is free text, which may name somebody, so it needs `identities`."""
    rows: list[Row] = [("at", "what", "subject", "who", "reason")]
    rows += [(e.at.isoformat(), e.what, e.subject, e.who, e.reason) for e in campaign.events.all()]
    return rows if identities else [row[:3] for row in rows]


def _people(campaign: Campaign) -> list[Row]:
    columns = ("name", "user__username", "participant", "study", "session")
    rows = (tuple(each or "" for each in row) for row in campaign.labelers.values_list(*columns))
    return [("labeler", "account", *columns[2:]), *rows]


def _flags(campaign: Campaign) -> list[Row]:
    rows = flagged_tasks(campaign).values_list("assignment__post__key", "labeler__name", "flag")
    return [("post_id", "labeler", "comment"), *rows.order_by("created_at")]
