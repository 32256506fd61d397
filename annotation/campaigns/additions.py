"""Adding posts and systems to a campaign, at any stage. What it has already never changes."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotation.campaigns import lifecycle
from annotation.campaigns.fills import (
    TrainedSystem,
    extend_fills,
    release_if_whole,
    start_fills,
    system_names,
)
from annotation.campaigns.importing import (
    hidden_campaign,
    store_posts,
    store_responses,
    stored_posts,
)
from annotation.campaigns.limits import MAX_RANK
from annotation.campaigns.models import Campaign, Event, Response, Stage, System
from annotation.campaigns.responses_file import Listed, match_posts, only_posts, read_responses
from annotation.jobs.models import Run
from models_core.catalogue import DEFAULT_BEAM
from models_core.errors import UserError
from models_core.files.source import UserFile
from models_core.posts import Post, pooled_text, read_posts

_OUTSIDE_SAMPLE = gettext_noop("Responses left out, as their posts were not sampled: {value:,}.")
_STORED = gettext_noop("Responses skipped, as the campaign has them already: {value:,}.")


class Addition(NamedTuple):
    stored: list[int]
    """The campaign's posts, which the new ones follow in the numbering of `listed`."""
    posts: list[Post]
    listed: list[Listed]
    outside_sample: int


def plan_addition(
    campaign: Campaign,
    *,
    posts: UserFile | None,
    responses: Sequence[UserFile],
    trained: Sequence[TrainedSystem],
) -> Addition:
    """What in the files is new to the campaign."""
    stored = stored_posts(campaign)
    known, offered = list(stored.values()), read_posts(posts) if posts else []
    new, listed, outside = _unknown(posts, offered, known) if posts else [], list[Listed](), 0
    if responses:
        answered, listed = read_responses(responses, None, lines_answer=offered or known)
        brought, placed = _place(campaign, responses[0], answered, listed, known + new)
        new, outside = new + brought, len(listed) - len(placed)
        listed = _without_stored(campaign, responses[0], placed, list(stored))
        responses[0].note(_OUTSIDE_SAMPLE, outside)
        responses[0].note(_STORED, len(placed) - len(listed))
    _check(campaign, listed, trained, unanswered=range(len(known), len(known) + len(new)))
    return Addition(list(stored), new, listed, outside)


def add_to_campaign(
    campaign: Campaign,
    *,
    who: str,
    posts: UserFile | None = None,
    responses: Sequence[UserFile] = (),
    trained: Sequence[TrainedSystem] = (),
    depth: int = MAX_RANK,
    beam: int = DEFAULT_BEAM,
) -> None:
    """The rows go into a hidden campaign bit by bit, as on SQLite a writer holds up labelers."""
    before = _contents(campaign)
    addition = plan_addition(campaign, posts=posts, responses=responses, trained=trained)
    with hidden_campaign(
        levels=campaign.levels, acceptable_from=0, overlap=1, lease_minutes=1
    ) as holder:
        new_ids = store_posts(holder, addition.posts, free_seats=0, numbered_after=campaign)
        store_responses(holder, addition.stored + new_ids, addition.listed, pending=True)
        with transaction.atomic():
            campaign = lifecycle.lock(campaign)
            if _contents(campaign) != before:
                raise UserError(_("The campaign was changed meanwhile. Try again."))
            gaps = _take_over(campaign, holder, trained, depth=depth, beam=beam)
            added = campaign.systems.exclude(pk__in=before[0]).values_list("name", flat=True)
            for what, subject in (
                (Event.What.ADDED_SYSTEMS, ", ".join(added)),
                (Event.What.ADDED_POSTS, len(new_ids)),
                (Event.What.FILLED_GAPS, gaps),
                (Event.What.OUTSIDE_SAMPLE, addition.outside_sample),
            ):
                if subject:
                    campaign.events.create(who=who, what=what, subject=str(subject))


@transaction.atomic
def accept_additions(campaign: Campaign) -> None:
    if not lifecycle.is_filled(campaign := lifecycle.lock(campaign)):
        raise UserError(_("That is not possible at this stage of the campaign."))
    lifecycle.release_additions(campaign)


@transaction.atomic
def remove_system(system: System) -> None:
    """One that no labeler has been given yet."""
    campaign = lifecycle.lock(system.campaign)
    system.refresh_from_db()
    if not system.pending:
        lifecycle.lock_draft(campaign)
    if not campaign.systems.exclude(pk=system.pk).filter(in_recall_pool=True):
        raise UserError(_("The recall pool needs at least one system."))
    system.delete()
    Run.objects.filter(fill__campaign=campaign, fill__systems=None).delete()
    release_if_whole(campaign)


def _contents(campaign: Campaign) -> tuple[list[int], int, int]:
    gaps = campaign.events.filter(what=Event.What.FILLED_GAPS)
    return [system.pk for system in campaign.systems.all()], campaign.posts.count(), gaps.count()


def _take_over(
    campaign: Campaign,
    holder: Campaign,
    trained: Sequence[TrainedSystem],
    *,
    depth: int,
    beam: int,
) -> int:
    """Gives the number of stored posts that gained responses from a stored system."""
    fields = {
        "depth": depth,
        "pending": campaign.stage != Stage.DRAFT,
        # A pool that somebody chose stays as they chose it.
        "in_recall_pool": not campaign.systems.filter(in_recall_pool=False).exists(),
    }
    own = dict(campaign.systems.values_list("name", "pk"))
    stand_ins = holder.systems.filter(name__in=own)
    filling = Response.objects.filter(system__in=stand_ins, post__campaign=campaign)
    gaps = set(filling.values_list("post", flat=True).distinct())
    for stand_in in stand_ins:
        stand_in.responses.update(system=own[stand_in.name])
    new_ids = list(holder.posts.order_by("pk").values_list("pk", flat=True))
    holder.systems.exclude(name__in=own).update(campaign=campaign, **fields)
    holder.posts.update(campaign=campaign)
    lifecycle.note_grown_pools(campaign, campaign.posts.filter(pk__in=gaps))
    extend_fills(campaign, new_ids)
    start_fills(campaign, trained, beam=beam, **fields)
    release_if_whole(campaign)
    return len(gaps)


def _place(
    campaign: Campaign, file: UserFile, posts: list[Post], listed: list[Listed], known: list[Post]
) -> tuple[list[Post], list[Listed]]:
    """The posts that a responses file brings, and its rows numbered by `known` and then those."""
    if campaign.drew_posts:
        texts = {post.text for post in known}
        inside = [number for number, post in enumerate(posts) if post.text in texts]
        posts, listed = only_posts(posts, listed, inside)
    if not posts:
        return [], []
    # Only a system that is here can bring posts. A newcomer's is likelier a typo.
    systems = set(campaign.systems.values_list("name", flat=True))
    answered = sorted({each.post for each in listed if each.system in systems})
    brought = _unknown(file, [posts[number] for number in answered], known)
    numbers = match_posts(file, posts, known + brought, _("the campaign or the posts file"))
    return brought, [each._replace(post=numbers[each.post]) for each in listed]


def _unknown(file: UserFile, posts: Iterable[Post], known: Sequence[Post]) -> list[Post]:
    texts, by_key = {post.text for post in known}, {post.key: post.text for post in known}
    new = []
    for post in posts:
        if post.key and by_key.get(post.key, post.text) != post.text:
            raise file.error(
                _("post_id {key} is another post in the campaign.").format(key=post.key), post.place
            )
        if post.text not in texts:
            new.append(post)
    return new


def _without_stored(
    campaign: Campaign, file: UserFile, listed: list[Listed], post_ids: list[int]
) -> list[Listed]:
    """A file may repeat lists that are stored, but not change them."""
    numbers = {pk: number for number, pk in enumerate(post_ids)}
    rows = Response.objects.filter(
        system__campaign=campaign, system__name__in={each.system for each in listed}
    ).values_list("post", "system__name", "rank", "text")
    texts = {(numbers[post], system, rank): pooled_text(text) for post, system, rank, text in rows}
    lists = {key[:2] for key in texts}
    for each in listed:
        if each[:2] in lists and texts.get(each[:3]) != pooled_text(each.text):
            key = campaign.posts.get(pk=post_ids[each.post]).key
            raise file.error(
                _(
                    "{system} already has other responses to post {key}. Give a new version of a "
                    "system a name of its own."
                ).format(system=each.system, key=key)
            )
    return [each for each in listed if each[:2] not in lists]


def _check(
    campaign: Campaign,
    listed: Sequence[Listed],
    trained: Sequence[TrainedSystem],
    *,
    unanswered: range,
) -> None:
    if not (listed or trained or unanswered):
        raise UserError(_("There is nothing here that the campaign does not have."))
    filled = campaign.systems.exclude(fill=None)
    uploading = {each.system for each in listed}
    taken = uploading.union(campaign.systems.values_list("name", flat=True))
    clashes = {name for name in system_names(trained, taken) if name in taken}
    clashes |= {s.title for s in trained if filled.filter(fill__model=s.model, kind=s.kind)}
    clashes |= uploading.intersection(filled.values_list("name", flat=True))
    if clashes:
        raise UserError(_("The campaign already has the system %s.") % min(clashes))
    if not trained and not filled and set(unanswered) - {each.post for each in listed}:
        raise UserError(_("Some new posts have no response. Add a responses file for them."))
