"""Practice and hidden checks, of single responses or of pairs, from a file."""

import re
from collections import defaultdict
from collections.abc import Iterable

from django.db import transaction

from annotation.campaigns.importing import stored_posts
from annotation.campaigns.lifecycle import lock_draft
from annotation.campaigns.models import Campaign, KnownAnswer
from annotation.criteria.base import Rating, Value, spelling
from annotation.criteria.kinds import ratings_in
from annotation.formats.winners import side_named
from annotation.limits import MAX_KNOWN_ANSWERS
from models_core.errors import UserError
from models_core.errors import gettext as _
from models_core.files.columns import find_columns, plain
from models_core.files.rows import Row
from models_core.files.source import UserFile, place_name
from models_core.files.table import read_table
from models_core.text.posts import pooled_text

Use = KnownAnswer.Use

_COLUMNS = ("response", "label", "criterion", "post", "context", "explanation")
_SIDES = ("response_a", "response_b")


@transaction.atomic
def set_known_answers(campaign: Campaign, use: str, file: UserFile) -> None:
    """Replace the campaign's practice, or its checks."""
    campaign = lock_draft(campaign)
    remove_known_answers(campaign, use)
    KnownAnswer.objects.bulk_create(read_known_answers(campaign, use, file))


@transaction.atomic
def remove_known_answers(campaign: Campaign, use: str) -> None:
    lock_draft(campaign).known_answers.filter(use=use).delete()


def read_known_answers(campaign: Campaign, use: str, file: UserFile) -> list[KnownAnswer]:
    """Check a file against the campaign's criteria and posts, and store nothing."""
    criteria = {spelling(each.name): each for each in ratings_in(campaign.criteria)}
    names = [each.name for each in criteria.values() if plain(each.name) not in _COLUMNS]
    rows = _read_rows(campaign, file, names)
    if len(rows) > MAX_KNOWN_ANSWERS:
        raise file.error(
            _("it has {count:,} rows; the limit is {limit:,}.").format(
                count=len(rows), limit=MAX_KNOWN_ANSWERS
            )
        )
    posts = defaultdict(list)
    for pk, post in stored_posts(campaign).items() if use == Use.CHECK else ():
        posts[post.text].append((pk, post.context))

    answers = []
    for (post_text, context, text, rival), own_rows in _by_response(rows, campaign).items():
        first = own_rows[0]
        right = _right_answers(own_rows, criteria, names, pair=rival is not None)
        own: list[int | None] = [pk for pk, its in posts[post_text] if context in {"", its}]
        if use == Use.PRACTICE and not post_text:
            raise first.error(_("a practice response needs a post."))
        if use == Use.CHECK and post_text and not own:
            raise first.error(_("this post is not in the campaign. For any post, leave it empty."))
        shown = {"turns": _turns(first), "roles": first.roles("post"), "context": context}
        explanations = dict.fromkeys(row.get("explanation").strip() for row in own_rows)
        answers += [
            KnownAnswer(
                campaign=campaign,
                use=use,
                post_id=post_id,
                text=text,
                rival=rival,
                right=right,
                explanation="\n".join(filter(None, explanations)),
                **(shown if use == Use.PRACTICE else {}),
            )
            for post_id in own or [None]
        ]
    return answers


def _read_rows(campaign: Campaign, file: UserFile, names: list[str]) -> list[Row]:
    """Read the columns that the campaign's kinds of item need. `names` are those of criteria."""
    optional = (*names, *_COLUMNS[1:])
    if not campaign.has_pairs:
        return read_table(file, required=("response",), optional=optional)
    if not find_columns(names, ["winner"], {}):  # Otherwise it is a criterion's own column.
        optional += ("winner",)
    if campaign.has_singles:
        return read_table(file, required=(), optional=("response", *_SIDES, *optional))
    return read_table(file, required=_SIDES, optional=optional)


def _by_response(
    rows: Iterable[Row], campaign: Campaign
) -> dict[tuple[str, str, str, str | None], list[Row]]:
    """Gather rows by post, context and response, as a response may have one for each criterion."""
    gathered = defaultdict(list)
    for row in rows:
        post, context = "\n".join(_turns(row)), pooled_text(row.get("context"))
        gathered[post, context, *_shown(row, campaign)].append(row)
    return gathered


def _shown(row: Row, campaign: Campaign) -> tuple[str, str | None]:
    """Give a row's response, or the two of its pair."""
    single, first, second = (pooled_text(row.get(name)) for name in ("response", *_SIDES))
    if not campaign.has_pairs:
        return single, None
    if campaign.has_singles and bool(single) == bool(first or second):
        raise row.error(_("give either a response, or response_a and response_b."))
    if not single and first == second:
        raise row.error(_("the two responses are the same, and such a pair is never shown."))
    return (single, None) if single else (first, second)


def _turns(row: Row) -> list[str]:
    return list(map(pooled_text, row.texts("post")))


def _right_answers(
    rows: list[Row], criteria: dict[str, Rating], names: list[str], *, pair: bool
) -> dict[str, list[Value]]:
    """Read the right answers in one response's rows, by the name of their criterion."""
    right, places = dict[str, list[Value]](), dict[str, str]()
    for row in rows:
        for criterion, cell in _labels_in(row, criteria, names, pair=pair):
            if criterion.compares != pair:
                cause = (
                    _("{name} is asked of one response, and this row has a pair.")
                    if pair
                    else _("{name} is asked of a pair, and this row has one response.")
                )
                raise row.error(cause.format(name=criterion.name))
            if criterion.name in right:
                place = place_name(places[criterion.name])
                raise row.error(_("this response is also on {place}.").format(place=place))
            places[criterion.name] = row.place
            try:
                right[criterion.name] = criterion.right_answers(_as_sides(cell) if pair else cell)
            except UserError as error:
                raise row.error(str(error)) from error
    return right


def _as_sides(cell: str) -> str:
    """Respell winners such as model_a or left as a, b or tie."""
    return ",".join(side_named(each) or each for each in re.split("[,，]", cell))


def _labels_in(
    row: Row, criteria: dict[str, Rating], names: list[str], *, pair: bool
) -> list[tuple[Rating, str]]:
    """Pair each label of a row with its criterion: that of its column, or the one that it names."""
    usual = next(name for name, each in criteria.items() if each.compares == pair)
    named = spelling(row.get("criterion")) or usual
    if named not in criteria:
        every = ", ".join(each.name for each in criteria.values())
        raise row.error(_("The criteria are: %s.") % every)
    cells = [
        (named, row.get("label").strip() or row.get("winner")),
        *((spelling(name), row.get(name)) for name in names),
    ]
    if labels := [(criteria[name], cell) for name, cell in cells if cell.strip()]:
        return labels
    columns = _(" or ").join([*["winner"] * pair, "label", *names * (len(criteria) > 1)])
    raise row.error(_("this response has no right answer under {names}.").format(names=columns))
