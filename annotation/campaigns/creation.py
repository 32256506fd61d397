"""Making a campaign from files and trained models, whole or not at all."""

import re
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.db.models.functions import Now
from django.utils.translation import gettext as _

from annotation.campaigns.fills import TrainedSystem, start_fills, system_names
from annotation.campaigns.labelers import add_labelers
from annotation.campaigns.limits import (
    DEFAULT_LEASE_MINUTES,
    DEFAULT_OVERLAP,
    MAX_LEVELS,
    MAX_NAME_LENGTH,
)
from annotation.campaigns.models import Campaign, Post, Response, Stage, System
from annotation.campaigns.responses_file import Listed, read_responses
from annotation.scale import Scale
from models_core import posts as post_files
from models_core.catalogue import DEFAULT_BEAM
from models_core.errors import UserError
from models_core.files.source import UserFile

# SQLite has one writer. Labelers get a turn between transactions of this many rows.
_ROWS_A_TRANSACTION = 2_000
_SLUG = re.compile(r"[A-Za-z0-9][\w-]{0,49}", re.ASCII)


@dataclass(frozen=True, kw_only=True)
class Plan:
    slug: str
    title: str = ""
    posts: UserFile | None = None
    responses: UserFile | None = None
    trained: Sequence[TrainedSystem] = ()
    beam: int = DEFAULT_BEAM
    scale: Scale = field(default_factory=Scale.parse)
    grouping: bool = True
    guidelines: str = ""
    overlap: int = DEFAULT_OVERLAP
    lease_minutes: int = DEFAULT_LEASE_MINUTES
    labelers: int = DEFAULT_OVERLAP
    open_when_ready: bool = True
    is_sample: bool = False


def create_campaign(plan: Plan) -> Campaign:
    _check(plan)
    posts, listed = _read_files(plan)
    # What a crash left behind.
    Campaign.objects.filter(
        stage=Stage.IMPORTING, created_at__lt=Now() - timedelta(days=1)
    ).delete()

    campaign = Campaign.objects.create(
        slug=uuid.uuid4().hex,
        title=plan.title or plan.slug,
        is_sample=plan.is_sample,
        opens_when_filled=plan.open_when_ready,
        levels=plan.scale.levels,
        acceptable_from=plan.scale.acceptable_from,
        grouping=plan.grouping,
        guidelines=plan.guidelines,
        overlap=plan.overlap,
        lease_minutes=plan.lease_minutes,
    )
    try:
        _import_rows(campaign, posts, listed)
        _publish(campaign, plan)
    except BaseException:
        Campaign.objects.filter(pk=campaign.pk, stage=Stage.IMPORTING).delete()
        raise
    return campaign


def _check(plan: Plan) -> None:
    if not _SLUG.fullmatch(plan.slug):
        raise UserError(_("A campaign's short name can have up to 50 letters, digits, - and _."))
    if Campaign.objects.filter(slug=plan.slug).exists():
        raise _taken(plan.slug)
    if len(plan.title) > MAX_NAME_LENGTH:
        raise UserError(_("A title can have up to %d characters.") % MAX_NAME_LENGTH)
    if len(plan.scale.levels) > MAX_LEVELS:
        raise UserError(_("A campaign's scale can have up to %d levels.") % MAX_LEVELS)


def _read_files(plan: Plan) -> tuple[list[post_files.Post], list[Listed]]:
    posts = post_files.read_posts(plan.posts) if plan.posts else None
    if plan.responses is None:
        if posts is None or not plan.trained:
            raise UserError(_("Give a responses file, or a posts file and a trained system."))
        return posts, []

    posts, listed = read_responses(plan.responses, posts)
    if clash := {each.system for each in listed} & set(system_names(plan.trained)):
        raise plan.responses.error(f"{min(clash)} is also the name of a chosen trained system.")
    if plan.posts and not plan.trained:
        answered = {each.post for each in listed}
        for number, post in enumerate(posts):
            if number not in answered:
                raise plan.posts.error(f"{plan.responses.name} has no response to it.", post.place)
    return posts, listed


def _import_rows(campaign: Campaign, posts: list[post_files.Post], listed: list[Listed]) -> None:
    post_ids: list[int] = []
    for start in range(0, len(posts), _ROWS_A_TRANSACTION):
        saved = Post.objects.bulk_create(
            Post(
                campaign=campaign,
                key=post.key or str(number),
                turns=post.turns,
                references=post.references,
                free_seats=campaign.overlap,
            )
            for number, post in enumerate(posts[start : start + _ROWS_A_TRANSACTION], start + 1)
        )
        post_ids += [post.pk for post in saved]

    names = dict.fromkeys(each.system for each in listed)
    systems = System.objects.bulk_create(System(campaign=campaign, name=name) for name in names)
    system_ids = {system.name: system.pk for system in systems}
    for start in range(0, len(listed), _ROWS_A_TRANSACTION):
        Response.objects.bulk_create(
            Response(system_id=system_ids[system], post_id=post_ids[post], rank=rank, text=text)
            for post, system, rank, text in listed[start : start + _ROWS_A_TRANSACTION]
        )


@transaction.atomic
def _publish(campaign: Campaign, plan: Plan) -> None:
    campaign.slug = plan.slug
    campaign.stage = Stage.OPEN if plan.open_when_ready and not plan.trained else Stage.DRAFT
    try:
        campaign.save()
    except IntegrityError as error:
        raise _taken(plan.slug) from error
    add_labelers(campaign, count=plan.labelers)
    start_fills(campaign, plan.trained, beam=plan.beam)


def _taken(slug: str) -> UserError:
    return UserError(_("There is already a campaign named %s.") % slug)
