"""Finding what in an admin's files is new to a campaign."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotation.campaigns.fills import TrainedSystem, system_names
from annotation.campaigns.importing import stored_posts
from annotation.campaigns.models import Campaign, Response
from annotation.formats.responses_file import Listed, match_posts, only_posts, read_responses
from models_core.errors import UserError
from models_core.files.source import UserFile
from models_core.text.posts import PostText, described_twice, pooled_text, read_posts

_OUTSIDE_SAMPLE = gettext_noop("Responses left out, as their posts were not sampled: {value:,}.")
_STORED = gettext_noop("Responses skipped, as the campaign has them already: {value:,}.")
_SAME_TEXT = gettext_noop("New posts whose text the campaign has under another id: {value:,}.")
_UNDESCRIBED = gettext_noop(
    "Posts that the campaign has already, and that gain no context or category: {value:,}."
)


class Addition(NamedTuple):
    stored: list[int]
    """The campaign's posts, which the new ones follow in the numbering of `listed`."""
    posts: list[PostText]
    listed: list[Listed]
    outside_sample: int


def plan_addition(
    campaign: Campaign,
    *,
    posts: UserFile | None,
    responses: Sequence[UserFile],
    trained: Sequence[TrainedSystem],
    beyond_sample: bool = False,
) -> Addition:
    """Find what is new. Responses bring posts to a sampled campaign only with `beyond_sample`."""
    stored = stored_posts(campaign)
    known, offered = list(stored.values()), read_posts(posts) if posts else []
    new, listed, outside = _unknown(posts, offered, known) if posts else [], list[Listed](), 0
    if posts:
        _note_undescribed(posts, offered, known)
    if responses:
        numbers = campaign.posts.filter(is_numbered=True).values_list("key", flat=True)
        answered, listed = read_responses(
            responses,
            None,
            lines_answer=offered or known,
            ids_answer=known + new,
            # Those of the posts file have just been checked against the stored texts.
            unsure_ids=set(numbers).difference(post.key for post in offered),
        )
        _note_undescribed(responses[0], answered, known)
        outside = len(listed)
        if campaign.drew_posts and not beyond_sample:
            answered, listed = only_posts(answered, listed, _among(answered, known + new))
        brought, placed = _place(campaign, responses[0], answered, listed, known + new)
        new, outside = new + brought, outside - len(placed)
        listed = _without_stored(campaign, responses[0], placed, list(stored))
        responses[0].note(_OUTSIDE_SAMPLE, outside)
        responses[0].note(_STORED, len(placed) - len(listed))
    if file := posts or next(iter(responses), None):
        texts = {post.text for post in known}
        file.note(_SAME_TEXT, sum(post.text in texts for post in new))
    if outside and not (listed or new or trained):
        raise UserError(
            _(
                "The campaign's posts are a sample, and all that is new here answers other posts. "
                "To add those posts, choose to go beyond the sample."
            )
        )
    _check(campaign, listed, trained, unanswered=range(len(known), len(known) + len(new)))
    return Addition(list(stored), new, listed, outside)


def _place(
    campaign: Campaign,
    file: UserFile,
    posts: list[PostText],
    listed: list[Listed],
    known: list[PostText],
) -> tuple[list[PostText], list[Listed]]:
    """Give a responses file's new posts, and its rows numbered by `known` and then by those."""
    if not posts:
        return [], []
    # Only a system that is here can bring posts. A newcomer's is likelier a typo.
    systems = set(campaign.systems.values_list("name", flat=True))
    answered = sorted(
        {each.post for each in listed if each.system in systems and posts[each.post].text}
    )
    brought = _unknown(file, [posts[number] for number in answered], known)
    numbers = match_posts(file, posts, known + brought, _("the campaign or the posts file"))
    for number, post in zip(numbers, posts, strict=True):
        if number < len(known):  # Of these, only those of the posts file are yet to be stored.
            known[number].describe_as(post)
    return brought, [each._replace(post=numbers[each.post]) for each in listed]


def _among(posts: Sequence[PostText], known: Sequence[PostText]) -> list[int]:
    """Find the posts that are known: by their id if they have one, or else text and context."""
    keys, contexts = {post.key for post in known}, defaultdict(set)
    for post in known:
        contexts[post.text].add(post.context)

    def is_known(post: PostText) -> bool:
        if post.key:
            return post.key in keys
        found = contexts[post.text]
        return bool(found & {"", post.context} if post.context else found)

    return [number for number, post in enumerate(posts) if is_known(post)]


def _unknown(
    file: UserFile, posts: Sequence[PostText], known: Sequence[PostText]
) -> list[PostText]:
    """Give the new posts, and refuse one that contradicts a known post."""
    by_key = {post.key: post for post in known}
    by_text = {(post.text, post.context): post for post in known}
    for post in posts:
        same = by_key.get(post.key) if post.key else by_text.get((post.text, post.context))
        if same and same.text != post.text:
            raise file.error(
                _("post_id {key} is another post in the campaign.").format(key=post.key), post.place
            )
        if same and (column := same.differs_from(post)):
            raise file.error(described_twice(column, _("the campaign")), post.place)
    old = set(_among(posts, known))
    return [post for number, post in enumerate(posts) if number not in old]


def _note_undescribed(file: UserFile, posts: Sequence[PostText], known: Sequence[PostText]) -> None:
    """Tell of the contexts and categories that are given for stored posts which have none."""
    by_key, by_text = {post.key: post for post in known}, {post.text: post for post in known}
    pairs = (
        (post, by_key[post.key] if post.key else by_text[post.text])
        for post in map(posts.__getitem__, _among(posts, known))
    )
    lacking = sum(
        bool((post.context and not old.context) or (post.category and not old.category))
        for post, old in pairs
    )
    file.note(_UNDESCRIBED, lacking)


def _without_stored(
    campaign: Campaign, file: UserFile, listed: list[Listed], post_ids: list[int]
) -> list[Listed]:
    """Leave out the lists that are stored. A file may repeat them, but not change them."""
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
