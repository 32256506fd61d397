"""Adding posts and systems to a campaign, at any stage. What it has already never changes."""

from collections.abc import Iterable, Sequence

from django.db import transaction
from django.utils.translation import gettext as _

from annotation.campaigns import lifecycle
from annotation.campaigns.fills import TrainedSystem, extend_fills, start_fills, system_names
from annotation.campaigns.importing import store_posts, store_responses, stored_posts
from annotation.campaigns.limits import MAX_RANK
from annotation.campaigns.models import Campaign, Event, Response, Stage, System
from annotation.campaigns.responses_file import Listed, match_posts, only_posts, read_responses
from annotation.jobs.models import Run
from models_core.catalogue import DEFAULT_BEAM
from models_core.errors import UserError
from models_core.files.source import UserFile
from models_core.posts import Post, pooled_text, read_posts


def add_to_campaign(
    campaign: Campaign,
    *,
    who: str,
    posts: UserFile | None = None,
    responses: UserFile | None = None,
    trained: Sequence[TrainedSystem] = (),
    depth: int = MAX_RANK,
    beam: int = DEFAULT_BEAM,
) -> None:
    # Read before the lock is taken: on SQLite, it holds up every labeler.
    offered = read_posts(posts) if posts else []
    answered, listed = read_responses(responses, None) if responses else ([], [])
    with transaction.atomic():
        campaign = lifecycle.lock(campaign)
        stored = stored_posts(campaign)
        known = list(stored.values())
        new = _unknown(posts, offered, known) if posts else []
        systems, outside = set(campaign.systems.values_list("name", flat=True)), 0
        if responses:
            brought, placed = _place(campaign, responses, answered, listed, known + new)
            new, outside = new + brought, len(listed) - len(placed)
            listed = _without_stored(campaign, responses, placed, list(stored))
        _check(campaign, listed, trained, unanswered=range(len(known), len(known) + len(new)))
        gaps = _store(campaign, list(stored), new, listed, trained, depth=depth, beam=beam)

        added = campaign.systems.exclude(name__in=systems).values_list("name", flat=True)
        for what, subject in (
            (Event.What.ADDED_SYSTEMS, ", ".join(added)),
            (Event.What.ADDED_POSTS, len(new)),
            (Event.What.FILLED_GAPS, gaps),
            (Event.What.OUTSIDE_SAMPLE, outside),
        ):
            if subject:
                campaign.events.create(who=who, what=what, subject=str(subject))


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
    if lifecycle.is_filled(campaign):
        lifecycle.release_additions(campaign)


def _store(
    campaign: Campaign,
    stored: list[int],
    posts: Sequence[Post],
    listed: Sequence[Listed],
    trained: Sequence[TrainedSystem],
    *,
    depth: int,
    beam: int,
) -> int:
    """Gives the number of stored posts that gained responses from a stored system."""
    before = set(campaign.systems.values_list("name", flat=True))
    fields = {
        "depth": depth,
        "pending": campaign.stage != Stage.DRAFT,
        # A pool that somebody chose stays as they chose it.
        "in_recall_pool": not campaign.systems.filter(in_recall_pool=False).exists(),
    }
    new_ids = store_posts(campaign, posts, free_seats=0)
    store_responses(campaign, stored + new_ids, listed, **fields)
    gaps = {
        stored[each.post] for each in listed if each.system in before and each.post < len(stored)
    }
    lifecycle.note_grown_pools(campaign, campaign.posts.filter(pk__in=gaps))
    extend_fills(campaign, new_ids)
    start_fills(campaign, trained, beam=beam, **fields)
    if lifecycle.is_filled(campaign):
        lifecycle.release_additions(campaign)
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
    clashes |= {kind for model, kind in trained if filled.filter(fill__model=model, kind=kind)}
    clashes |= uploading.intersection(filled.values_list("name", flat=True))
    if clashes:
        raise UserError(_("The campaign already has the system %s.") % min(clashes))
    if not trained and not filled and set(unanswered) - {each.post for each in listed}:
        raise UserError(_("Some new posts have no response. Add a responses file for them."))
