"""A campaign's counted labels, each credited to every system that gave the text."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import groupby
from operator import itemgetter

from django.db.models import Exists, OuterRef, QuerySet
from msgspec.json import decode
from msgspec.structs import replace

from annotation.campaigns.models import Campaign, Lineup, Response
from annotation.campaigns.queries import post_texts
from annotation.criteria.base import Criterion, Rating, Value
from annotation.criteria.kinds import asked_of
from annotation.labelling.counting import Counted, Sheets, counted_work
from annotation.labelling.models import ANSWERS, GROUP, LABELS, RATED, Assignment, Item, ItemKind
from annotation.labelling.uploaded import uploaded_answers
from annotation.results.about import about_campaign
from annotation.results.order import dealing_order, post_rows
from annotation.results.scorers.storage import campaign_scorers
from annotation.results.uploaded_archives import surplus_work
from annotation.results.votes import Names, Voted, collected_votes, vote_table
from annotation.scoring.study import Label, LazyTables, Rival, Study
from models_core.text.posts import pooled_text

AnswersByText = dict[str, tuple[dict[str, Value], str]]
"""One labeler's answers and meaning for each text of a post."""
Rated = tuple[tuple[str, str, str, int, str], str, dict[str, Value], str]
"""A response as a `Label` begins, and a labeler's name, answers and meaning."""


def campaign_study(
    campaign: Campaign, *, with_excluded: bool = False, counted: Counted | None = None
) -> Study:
    """Gather a campaign's counted labels into a study.

    `with_excluded`: as if nobody had been excluded. `counted`: as it was read earlier.
    """
    if campaign.collects:
        counted = counted or counted_work(campaign, with_excluded=with_excluded)
        rated, voted, awaited = _collected(campaign, counted)
    else:
        (rated, voted), awaited, counted = _uploaded(campaign, with_excluded), [], None
    about = about_campaign(campaign, with_excluded=with_excluded, awaited_posts=awaited)
    posts = post_rows(campaign)
    if counted and (order := dealing_order(campaign, posts, counted, set(awaited))):
        about = replace(about, order=order)

    def table(criterion: Criterion) -> list[Label]:
        if criterion in asked_of(campaign.criteria, pair=True):
            return vote_table(voted, criterion)
        return _table(rated, criterion, campaign.criterion)

    return Study(
        LazyTables(campaign.criteria, table),
        campaign.grouping,
        about,
        contexts={post.key: post.context for post in posts if post.context},
        categories={post.key: post.category for post in posts if post.category},
        missing=campaign.missing_labels,
        scorers=campaign_scorers(campaign),
    )


def _table(rated: list[Rated], criterion: Criterion, main: Rating) -> list[Label]:
    # An uploaded campaign's threshold may have been raised since its meanings were stored.
    name, is_grouped = (
        criterion.name,
        cache(lambda value: criterion is main and main.accepts(value)),
    )
    make = tuple.__new__  # Twice as quick as calling Label, which runs a line of Python.
    return [
        make(Label, (*response, labeler, value, meaning if is_grouped(value) else "", None))
        for response, labeler, answers, meaning in rated
        if (value := answers.get(name, "")) != ""  # An empty comment is none.
    ]


def _collected(campaign: Campaign, counted: Counted) -> tuple[list[Rated], list[Voted], list[str]]:
    """Credit the counted work, and list the labelled posts in which something awaits labels."""
    names = _names(campaign)
    rated, unrated = _ratings(campaign, counted.sheets, names) if campaign.has_singles else ([], ())
    voted, unjudged = (
        collected_votes(campaign, counted.ballots, names) if campaign.has_pairs else ([], ())
    )
    return rated, voted, sorted({*unrated, *unjudged})


def _ratings(campaign: Campaign, counted: Sheets, names: Names) -> tuple[list[Rated], set[str]]:
    """Credit answers to responses, and list the labelled posts with a list that nobody rated."""
    sheets, (posts, systems, labelers) = _sheets(campaign, counted), names
    rows = (
        _responses(campaign, systems)
        .filter(_dealt("post"))
        .values_list("system", "post", "rank", "text")
    )
    fixed = Lineup.objects.filter(campaign=campaign).values_list("post", "systems")
    lineups = dict(fixed) if campaign.is_steered else {}
    rated: list[Rated] = []
    awaited = set()
    credited: dict[int, set[str]] = defaultdict(set)
    for (system, post), listed in groupby(rows.iterator(), key=itemgetter(0, 1)):
        # A system that was not dealt gets no labels, even for a text that it shares with another.
        if post not in sheets or (post in lineups and systems[system] not in lineups[post]):
            continue
        texts = [(rank, text, pooled_text(text)) for _, _, rank, text in listed]
        # A list counts whole or not at all. An added system may share some texts with older ones.
        whole = [each for each in sheets[post].items() if all(key in each[1] for *_, key in texts)]
        if campaign.round and whole:
            # A system that only repeats rated texts does not get ahead of one added before it.
            # Otherwise no post might have them all, and they would be scored on different posts.
            keys = {key for *_, key in texts}
            if posts[post][0] in awaited and keys <= credited[post]:
                continue
            credited[post] |= keys
        for rank, text, key in texts:
            response = (*posts[post], systems[system], rank, text)
            rated += [(response, labelers[labeler], *sheet[key]) for labeler, sheet in whole]
        if not whole:
            awaited.add(posts[post][0])
    return rated, awaited


def _sheets(campaign: Campaign, counted: Sheets) -> dict[int, dict[int, AnswersByText]]:
    """Read the counted answers, by post and labeler."""
    items = Item.objects.filter(LABELS, task__labeler__campaign=campaign, rival=None).order_by(
        "task__labeler_id"
    )
    sheets: dict[int, dict[int, AnswersByText]] = defaultdict(lambda: defaultdict(dict))
    # Labelers share texts, and texts share answers: one copy of each takes a third of the memory.
    texts, answer = dict[str, str](), cache(_answer)
    rows = items.values_list("task__assignment", "text", ANSWERS, GROUP)
    for assignment, text, given, group in rows.iterator():
        if assignment in counted:
            post, labeler = counted[assignment]
            sheets[post][labeler][texts.setdefault(text, text)] = answer(given, group)
    for assignment, text, name, comment in _comments_on_repeats(campaign):
        post, labeler = counted.get(assignment, (0, 0))
        if assignment in counted and text in (sheet := sheets[post][labeler]):
            answers, meaning = sheet[text]
            both = dict.fromkeys(filter(None, (answers.get(name), comment)))
            sheet[text] = answers | {name: "\n".join(both)}, meaning
    return sheets


def _comments_on_repeats(campaign: Campaign) -> Iterator[tuple[int, str, str, str]]:
    """Find the comments on repeats. They are kept, as nobody can tell which showing counts."""
    names = [each.name for each in campaign.criteria if not isinstance(each, Rating)]
    repeats = Item.objects.filter(RATED, task__labeler__campaign=campaign, kind=ItemKind.REPEAT)
    rows = repeats.filter(rival=None).values_list("task__assignment", "text", "answers")
    for assignment, text, answers in rows if names else ():
        yield from ((assignment, text, name, answers[name]) for name in names if answers.get(name))


def _answer(given: str, group: int | None) -> tuple[dict[str, Value], str]:
    return decode(given), "" if group is None else str(group)


def _uploaded(campaign: Campaign, with_excluded: bool) -> tuple[list[Rated], list[Voted]]:
    posts, systems, _everyone = _names(campaign)
    responses = {
        pk: (*posts[post], systems[system], rank, text)
        for pk, post, system, rank, text in _responses(campaign, systems).values_list(
            "pk", "post", "system", "rank", "text"
        )
    }
    counted = campaign.labelers.all() if with_excluded else campaign.labelers.filter(excluded=False)
    surplus = surplus_work(campaign, with_excluded=with_excluded)
    labelers = dict(counted.values_list("pk", "name"))
    rated, pairs = uploaded_answers(campaign, responses, labelers, left_out=surplus)
    side = cache(lambda response: Rival(*response[2:]))
    return rated, [
        (left[:2], side(left), labeler, answers, side(right))
        for (left, right), labeler, answers, _meaning in pairs
    ]


def _responses(campaign: Campaign, systems: Mapping[int, str]) -> QuerySet[Response]:
    """Give the judged responses, less those of a system added after the names were read."""
    return Response.objects.judged_in(campaign).filter(system__in=systems)


def _dealt(post: str) -> Exists:
    return Exists(Assignment.objects.filter(post=OuterRef(post)))


def _names(campaign: Campaign) -> Names:
    """Read the names of posts, systems and labelers, by their rows."""
    posts = campaign.posts.filter(_dealt("pk")) if campaign.collects else campaign.posts.all()
    return Names(
        post_texts(posts),
        dict(campaign.systems.values_list("pk", "name")),
        dict(campaign.labelers.values_list("pk", "name")),
    )
