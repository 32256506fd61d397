"""Which criterion each row of a labels file answers: one that was named, or one that it shows."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from annotation.criteria.base import Criterion, Rating, spelling
from annotation.criteria.comment import Comment
from annotation.criteria.default import QUALITY
from annotation.criteria.kinds import Criteria, ratings_in
from annotation.criteria.levels import Levels
from annotation.criteria.preference import Preference
from annotation.formats import label_spellings as cells
from annotation.formats.spellings import check_spellings
from annotation.formats.winners import are_winners
from annotation.limits import MAX_CRITERIA, MAX_CRITERION_NAME
from models_core.errors import gettext as _
from models_core.errors import gettext_noop
from models_core.files.columns import names_a_remark, plain
from models_core.files.rows import Row
from models_core.files.source import UserFile

Asked = dict[Criterion, list[int]]
"""Each criterion, the main one first, with the places of its rows."""

PREFERENCE = Preference(name="preference")
"""The criterion of a pairs file that names none."""

_UNDEFINED = gettext_noop(
    "These criteria are not among those given, so their labels are not read: {value}."
)
_UNANSWERED = gettext_noop("Criteria that have no label: {value}.")
_SCALES = gettext_noop("Scales found in the labels: {value}.")
_COMMENTS = gettext_noop("These are read as comments, and enter no figure: {value}.")


def bare_scale(criteria: Criteria | None) -> Rating | None:
    """Give the scale if that is all that was named, as by `--scale`. It is for every criterion."""
    match criteria:
        case (Rating(name=QUALITY.name, question=QUALITY.question) as scale,):
            return scale
    return None


def with_threshold(file: UserFile, asked: Asked, acceptable_from: str) -> Asked:
    """Make a level the lowest acceptable one of the main criterion, and of each on its scale."""
    main = next(iter(asked))
    if not isinstance(main, Levels):
        cause = _("the labels of {name} are not levels, so none can be the lowest acceptable one.")
        raise file.error(cause.format(name=main.name))

    def changed(each: Criterion) -> Criterion:
        if each is main or (isinstance(each, Levels) and each.levels == main.levels):
            return replace(each, acceptable_from=acceptable_from).checked()
        return each

    return {changed(each): numbers for each, numbers in asked.items()}


def rows_by_criterion(
    rows: Sequence[Row], defined: Criteria, scale: Rating | None, *, only: str
) -> Asked:
    """Sort the rows by criterion, and keep those of `only` if it names one.

    With none `defined`, the criteria are those that the file shows, on the `scale` if there is one.
    """
    file = rows[0].file
    by_name = _by_name(rows, defined, usual=defined[0] if defined else scale or QUALITY)
    if only:
        name = matching_name(only, list(by_name))
        if name is None:
            cause = _("it has no criterion named {name}. It has: {names}.")
            raise file.error(cause.format(name=only, names=", ".join(by_name)))
        by_name = {name: by_name[name]}
    asked = _defined(file, by_name, defined, only) if defined else _found(rows, by_name, scale)
    if not isinstance(next(iter(asked), None), Rating):
        raise file.error(_("it has no label that can be scored."))
    return asked


def _by_name(rows: Sequence[Row], defined: Criteria, usual: Criterion) -> dict[str, list[int]]:
    if "criterion" not in rows[0].cells:
        return {usual.name: list(range(len(rows)))}
    by_name = defaultdict(list)
    for number, row in enumerate(rows):
        by_name[row["criterion"]].append(number)
    firsts = [rows[numbers[0]] for numbers in by_name.values()]
    for row in firsts:
        if not 0 < len(row["criterion"]) <= MAX_CRITERION_NAME or "\n" in row["criterion"]:
            cause = _("a criterion needs a name, on one line, of up to {limit} characters.")
            raise row.error(cause.format(limit=MAX_CRITERION_NAME))
    if not by_name.keys() <= {each.name for each in defined}:
        check_spellings(firsts, "criterion")
    return by_name


def matching_name(name: str, names: Sequence[str]) -> str | None:
    """Find a name as it is spelled, or else as a column's heading is found."""
    alike = (each for each in names if plain(spelling(each)) == plain(spelling(name)))
    return name if name in names else next(alike, None)


def _defined(file: UserFile, by_name: dict[str, list[int]], defined: Criteria, only: str) -> Asked:
    named = {each.name: each for each in defined}
    asked: Asked = {} if only else {each: [] for each in defined}
    unknown = []
    for name, numbers in by_name.items():
        if (match := matching_name(name, list(named))) is None:
            unknown.append(name)
        else:
            asked.setdefault(named[match], []).extend(numbers)
    if not any(asked.values()):
        cause = _("it has labels for {found}, but the criteria that were given are {names}.")
        raise file.error(cause.format(found=", ".join(unknown), names=", ".join(named)))
    file.note(_UNDEFINED, ", ".join(unknown))
    file.note(_UNANSWERED, ", ".join(c.name for c in ratings_in([*asked]) if not asked[c]))
    return asked


def _found(rows: Sequence[Row], by_name: dict[str, list[int]], scale: Rating | None) -> Asked:
    file = rows[0].file
    if len(by_name) > MAX_CRITERIA:
        cause = _("it has {count:,} criteria; the limit is {limit}.")
        raise file.error(cause.format(count=len(by_name), limit=MAX_CRITERIA))
    found: dict[str, Criterion | None] = {}
    for name, numbers in by_name.items():
        own, may_comment = [rows[n] for n in numbers], len(by_name) > 1
        if scale and scale.compares:
            found[name] = _preference(name, own, may_comment=may_comment, is_first=not found)
        else:
            found[name] = _criterion(name, own, scale, may_comment=may_comment)
    file.note(_UNANSWERED, ", ".join(name for name, each in found.items() if each is None))
    file.note(_COMMENTS, ", ".join(n for n, each in found.items() if isinstance(each, Comment)))
    asked = {each: by_name[name] for name, each in found.items() if each}
    if scale is None and list(asked) != [QUALITY]:  # A stray 99 shows here.
        scales = (f"{each.name} {each.allowed}" for each in ratings_in([*asked]))
        file.note(_SCALES, "; ".join(scales))
    return {main: asked[main] for main in ratings_in([*asked])[:1]} | asked


def _preference(name: str, rows: Sequence[Row], *, may_comment: bool, is_first: bool) -> Criterion:
    """Make the criterion that these rows of a pairs file answer: a preference, or a comment."""
    every = [row.cells["label"] for row in rows]
    if may_comment and names_a_remark(name):
        return Comment(name=name)
    if may_comment and (labels := cells.given_labels(every)):
        systems = {row.cells[side] for row in rows for side in ("system_a", "system_b")}
        # The first criterion's words are more likely winners in a spelling that is not known.
        is_text = cells.are_comments(name, labels) or not is_first
        if is_text and not are_winners(every, systems) and not cells.likeliest_scale(labels):
            return Comment(name=name)
    return cells.named(PREFERENCE, name, set(every))


def _criterion(
    name: str, rows: Sequence[Row], scale: Rating | None, *, may_comment: bool
) -> Criterion | None:
    """Make the criterion that these rows answer. None if they have no label to show its scale."""
    every = [row["label"] for row in rows]
    labels = cells.given_labels(every)
    is_remark = may_comment and names_a_remark(name)
    if scale and not is_remark and (not labels or any(cells.is_on(scale, c) for c in labels)):
        return cells.named(scale, name, set(every))
    likeliest = None if is_remark else cells.likeliest_scale(labels)
    if likeliest is None and may_comment and cells.are_comments(name, labels):
        return Comment(name=name)
    if scale := scale or likeliest:
        return cells.named(scale, name, set(every))
    if not labels:
        return None
    cause = _(
        "the order of these labels of {name} is not known: {labels}. Name their scale, worst "
        "first, or give the criteria: in the form, or with --scale or --criteria."
    )
    shown = ", ".join(label.strip()[:20] for label in list(labels)[:6]) + "…" * (len(labels) > 6)
    first = next(row for row in rows if row["label"] in labels)
    raise first.error(cause.format(name=name, labels=shown))
