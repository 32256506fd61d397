"""Adding posts and systems to a campaign, at any stage. What it has already never changes."""

from collections.abc import Iterable, Sequence

from django.db import transaction
from django.utils.translation import gettext as _

from annotation.campaigns import lifecycle
from annotation.campaigns.fills import TrainedSystem, extend_fills, start_fills, system_names
from annotation.campaigns.importing import store_posts, store_responses, stored_posts
from annotation.campaigns.limits import MAX_RANK
from annotation.campaigns.models import Campaign, Event, Response, Stage
from annotation.campaigns.responses_file import Listed, match_posts, read_responses
from models_core.catalogue import DEFAULT_BEAM
from models_core.errors import UserError
from models_core.files.source import UserFile
from models_core.posts import Post, pooled_text, read_posts


@transaction.atomic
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
    campaign = lifecycle.lock(campaign)
    stored = stored_posts(campaign)
    known = list(stored.values())
    new = _unknown(posts, read_posts(posts), known) if posts else []
    listed: list[Listed] = []
    if responses:
        answered, listed = read_responses(responses, None)
        # Only a system that is here can bring posts. In a newcomer's file, one is likelier a typo.
        uploaded = set(campaign.systems.filter(fill=None).values_list("name", flat=True))
        brought = sorted({each.post for each in listed if each.system in uploaded})
        new += _unknown(responses, [answered[number] for number in brought], known + new)
        numbers = match_posts(responses, answered, known + new, _("the campaign or the posts file"))
        listed = [each._replace(post=numbers[each.post]) for each in listed]
        listed = _without_stored(campaign, responses, listed, list(stored))
    _check(campaign, listed, trained, unanswered=range(len(known), len(known) + len(new)))

    new_ids = store_posts(campaign, new, free_seats=0)
    post_ids, before = [*stored, *new_ids], set(campaign.systems.values_list("name", flat=True))
    fields = {"depth": depth, "pending": campaign.stage != Stage.DRAFT}
    store_responses(campaign, post_ids, listed, **fields)
    gaps = {post_ids[each.post] for each in listed if each.system in before} - set(new_ids)
    lifecycle.note_grown_pools(campaign, campaign.posts.filter(pk__in=gaps))
    extend_fills(campaign, new_ids)
    start_fills(campaign, trained, beam=beam, **fields)
    if lifecycle.is_filled(campaign):
        lifecycle.release_additions(campaign)

    systems = campaign.systems.exclude(name__in=before).values_list("name", flat=True)
    for what, subject in (
        (Event.What.ADDED_SYSTEMS, ", ".join(systems)),
        (Event.What.ADDED_POSTS, len(new)),
        (Event.What.FILLED_GAPS, len(gaps)),
    ):
        if subject:
            campaign.events.create(who=who, what=what, subject=str(subject))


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
