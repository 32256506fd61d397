"""Making a campaign from files and trained models, whole or not at all."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotation.campaigns.acceptance import accept, unaccepted
from annotation.campaigns.changes import check_keys, choose_recall_pool
from annotation.campaigns.design_faults import check_baseline, check_design
from annotation.campaigns.display import display_of
from annotation.campaigns.fills import TrainedSystem, count_requests, start_fills, system_names
from annotation.campaigns.findings import UNPAIRED, Finding
from annotation.campaigns.goals import check_terms, start_pursuit
from annotation.campaigns.importing import PLACES, hidden_campaign, store_posts, store_responses
from annotation.campaigns.known_answers import set_known_answers
from annotation.campaigns.labelers import add_labelers
from annotation.campaigns.lifecycle import open_seats
from annotation.campaigns.models import Campaign, KnownAnswer, Origin, Stage
from annotation.campaigns.review import findings
from annotation.campaigns.settings import GOAL_SETTINGS, SETTINGS, CampaignSettings
from annotation.criteria.default import QUALITY
from annotation.criteria.kinds import Criteria, as_data, has_pairs, main_of
from annotation.formats.responses_file import Listed, only_posts, read_responses
from annotation.limits import (
    DEFAULT_OVERLAP,
    MAX_NAME_LENGTH,
    MAX_RANK,
)
from models_core.catalogue import DEFAULT_BEAM
from models_core.errors import UserError
from models_core.files.source import UserFile
from models_core.text import posts as post_files

_SLUG = re.compile(r"[A-Za-z0-9][\w-]{0,49}", re.ASCII)
_REQUESTS = gettext_noop("Requests that importing will make to language models: {value:,}.")


@dataclass(frozen=True, kw_only=True)
class CampaignPlan(CampaignSettings):
    """All that a new campaign is made from."""

    slug: str
    posts: UserFile | None = None
    responses: Sequence[UserFile] = ()
    trained: Sequence[TrainedSystem] = ()
    sample: int | None = None
    """How many of the posts to draw, with `seed`. By default, all."""
    seed: int = 0
    """It draws the sample, and the order in which posts are dealt."""
    depth: int = MAX_RANK
    recall_pool: Sequence[str] = ()
    """The systems that recall is measured against. By default, all of them."""
    beam: int = DEFAULT_BEAM
    criteria: Criteria = (QUALITY,)
    labelers: int = DEFAULT_OVERLAP
    practice: UserFile | None = None
    checks: UserFile | None = None
    main_measure: str = ""
    main_comparison: Sequence[str] = ()
    open_when_ready: bool = True
    """Whether it opens by itself, unless the checks find something that an admin must accept."""
    accept_findings: bool = False
    """Whether findings in the files are accepted. What a model has yet to write never is."""
    is_sample: bool = False
    origin: Origin = Origin.COLLECTED


def create_campaign(
    plan: CampaignPlan, *, tell: Callable[[Finding], None] = lambda _: None
) -> Campaign:
    """Make the campaign. If it is to open by itself, `tell` hears each finding in its files."""
    with importing(plan) as campaign:
        every_post, listed = read_files(plan)
        posts, listed = _sample(every_post, listed, plan)
        campaign.drew_posts = len(posts) < len(every_post)
        post_ids = store_posts(
            campaign, posts, free_seats=campaign.overlap, are_numbered=not every_post[0].key
        )
        store_responses(campaign, post_ids, listed, depth=plan.depth)
        if not campaign.has_singles:
            open_seats(campaign)
        for use, file in zip(KnownAnswer.Use, (plan.practice, plan.checks), strict=True):
            if file:
                set_known_answers(campaign, use, file)
        found = findings(campaign) if plan.open_when_ready else []
        if plan.trained:  # Their responses will make pairs.
            found = [each for each in found if each.kind != UNPAIRED]
        if plan.accept_findings:
            accept(campaign, found, who="")
        if unaccepted(campaign, found):
            campaign.opens_when_filled = False
    for finding in found:
        tell(finding)
    return campaign


@contextmanager
def importing(plan: CampaignPlan) -> Iterator[Campaign]:
    """Give a campaign that nobody sees until the block ends, and that is deleted if it fails."""
    check_plan(plan)
    settings = {name: getattr(plan, name) for name in SETTINGS} | {
        "title": plan.title or plan.slug,
        "grouping": plan.grouping and main_of(plan.criteria).has_threshold,
        "guidelines": post_files.pooled_text(plan.guidelines),
    }
    with hidden_campaign(
        **settings,
        is_sample=plan.is_sample,
        origin=plan.origin,
        opens_when_filled=plan.open_when_ready,
        criteria_data=as_data(plan.criteria),
        order_seed=plan.seed % PLACES,
        main_measure=plan.main_measure,
        main_comparison=list(plan.main_comparison),
    ) as campaign:
        yield campaign
        _publish(campaign, plan)


def check_plan(plan: CampaignPlan) -> None:
    if not _SLUG.fullmatch(plan.slug):
        raise UserError(_("A campaign's short name can have up to 50 letters, digits, - and _."))
    if Campaign.objects.filter(slug=plan.slug).exists():
        raise _taken(plan.slug)
    if len(plan.title) > MAX_NAME_LENGTH:
        raise UserError(_("A title can have up to %d characters.") % MAX_NAME_LENGTH)
    check_keys(plan.criteria)
    if (plan.baseline or plan.pairs_a_post) and not has_pairs(plan.criteria):
        raise UserError(_("A baseline or a number of pairs needs a preference criterion."))
    terms = {name: getattr(plan, name) for name in (*GOAL_SETTINGS, "overlap", "main_measure")}
    grouping = plan.grouping and main_of(plan.criteria).has_threshold
    check_terms(Campaign(**terms, grouping=grouping, criteria_data=as_data(plan.criteria)))


def read_files(plan: CampaignPlan) -> tuple[list[post_files.PostText], list[Listed]]:
    posts = post_files.read_posts(plan.posts) if plan.posts else None
    if not plan.responses:
        if posts is None or not plan.trained:
            raise UserError(_("Give a responses file, or a posts file and a trained system."))
        return posts, []

    posts, listed = read_responses(plan.responses, posts)
    if clash := {each.system for each in listed} & set(system_names(plan.trained)):
        raise plan.responses[0].error(
            _("{name} is also the name of a chosen trained system.").format(name=min(clash))
        )
    if plan.posts and not plan.trained:
        answered = {each.post for each in listed}
        for number, post in enumerate(posts):
            if number not in answered:
                raise plan.posts.error(
                    _("{file} has no response to it.").format(file=plan.responses[0].name),
                    post.place,
                )
    return posts, listed


def preview_files(plan: CampaignPlan) -> None:
    """Read the files, and note how many requests language models would be sent for their posts."""
    posts, _listed = _sample(*read_files(plan), plan)
    roles = [post.roles for post in posts]
    requests = sum(count_requests(each.model, roles, depth=plan.depth) for each in plan.trained)
    (plan.posts or plan.responses[0]).note(_REQUESTS, requests)


def _sample(
    posts: list[post_files.PostText], listed: list[Listed], plan: CampaignPlan
) -> tuple[list[post_files.PostText], list[Listed]]:
    """Draw a seeded sample, in the file's order. A post with no id gets its number in the file."""
    if plan.sample is None or plan.sample >= len(posts):
        return posts, listed
    drawn = sorted(random.Random(plan.seed).sample(range(len(posts)), plan.sample))
    keyed = [replace(post, key=post.key or str(number)) for number, post in enumerate(posts, 1)]
    return only_posts(keyed, listed, drawn)


@transaction.atomic
def _publish(campaign: Campaign, plan: CampaignPlan) -> None:
    start_fills(campaign, plan.trained, beam=plan.beam, depth=plan.depth)
    if plan.open_when_ready:
        check_design(campaign)
    else:  # A draft's design can be mended, and is checked when it opens.
        check_baseline(campaign)
    campaign.slug = plan.slug
    opening = Stage.OPEN if campaign.opens_when_filled and not plan.trained else Stage.DRAFT
    campaign.stage = opening if campaign.collects else Stage.CLOSED
    if campaign.stage != Stage.DRAFT:
        campaign.display = display_of(campaign)
    if campaign.stage == Stage.OPEN and campaign.is_steered:
        start_pursuit(campaign)
        open_seats(campaign)
    try:
        campaign.save()
    except IntegrityError as error:
        raise _taken(plan.slug) from error
    add_labelers(campaign, count=plan.labelers)
    if plan.recall_pool:
        choose_recall_pool(campaign, plan.recall_pool)
    compared = campaign.systems.filter(name__in=plan.main_comparison)
    if plan.main_comparison and compared.count() != 2:
        raise UserError(_("A comparison needs two different systems of this campaign."))


def _taken(slug: str) -> UserError:
    return UserError(_("There is already a campaign named %s.") % slug)
