"""Rows as CSV, JSON Lines or xlsx, in which users' text stays text."""

import csv
import io
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from operator import attrgetter, itemgetter
from typing import Any

import msgspec

from annotation.criteria.base import Criterion, Value, Written
from annotation.criteria.default import QUALITY
from annotation.criteria.kinds import asked_of
from annotation.formats.label_criteria import PREFERENCE
from annotation.formats.winners import side_names
from annotation.scoring.study import Label, Study
from models_core.errors import UserError
from models_core.errors import gettext as _
from models_core.files.formulas import guard
from models_core.files.workbook import CELL_LENGTH

Row = tuple[str | float | None, ...]
Rows = Sequence[Row]
"""The first row is the header."""

_MAX_SHEET_ROWS = 1_048_576


def export_labels(study: Study, format_name: str) -> bytes:
    """Write the answers about single responses as a labels file, with only the columns it needs.

    A study that has only pairs gives its pairs file.
    """
    if not (criteria := asked_of(study.criteria, pair=False)):
        return export_pairs(study, format_name)
    labels = [study.tables[each] for each in criteria]
    has_texts = not any(labels) or any(each.post or each.response for each in chain(*labels))
    needed = {
        **_post_columns(study, labels),
        "system": True,
        "rank": True,
        "response": has_texts,
        "labeler": True,
        "criterion": [each.name for each in criteria] != [QUALITY.name],
        "label": True,
        "meaning": study.grouped,
        "simulated": study.about.simulated,
        "sequential": study.about.is_sequential,
    }
    return _export(needed, _label_rows(study, criteria), format_name)


def export_pairs(study: Study, format_name: str) -> bytes:
    """Write the answers about pairs as a pairs file, with the sides as each labeler saw them."""
    criteria = asked_of(study.criteria, pair=True)
    votes = [study.tables[each] for each in criteria]

    def of_sides(name: str) -> Iterator[Any]:
        return chain(*(map(attrgetter(at), chain(*votes)) for at in (name, f"rival.{name}")))

    has_texts = not any(votes) or any(of_sides("response"))
    needed = {
        **_post_columns(study, votes),
        **dict.fromkeys(("system_a", "system_b"), True),
        **dict.fromkeys(("rank_a", "rank_b"), max(of_sides("rank"), default=1) > 1),
        **dict.fromkeys(("response_a", "response_b"), has_texts),
        "labeler": True,
        "criterion": [each.name for each in criteria] != [PREFERENCE.name],
        "winner": True,
        "simulated": study.about.simulated,
        "sequential": study.about.is_sequential,
    }
    return _export(needed, _pair_rows(study, criteria, set(of_sides("system"))), format_name)


def _post_columns(study: Study, tables: list[list[Label]]) -> dict[str, bool]:
    has_posts = not any(tables) or any(each.post for each in chain(*tables))
    return {
        "post_id": True,
        # With no such column, `context` would be read as the post.
        "post": has_posts or bool(study.contexts),
        "context": bool(study.contexts),
        "category": bool(study.categories),
    }


def _export(needed: dict[str, bool], rows: Iterable[Row], format_name: str) -> bytes:
    pick = itemgetter(*(place for place, is_needed in enumerate(needed.values()) if is_needed))
    return FORMATS[format_name](map(pick, chain([tuple(needed)], rows)))


def _label_rows(study: Study, criteria: Sequence[Criterion]) -> Iterator[Row]:
    """Give each answer with every column that a labels file can have."""
    contexts, categories = defaultdict(str, study.contexts), defaultdict(str, study.categories)
    for criterion in criteria:
        name, labels = criterion.name, _labels_by_value(study, criterion)
        for key, post, system, rank, text, who, value, meaning, _rival in study.tables[criterion]:
            context, category, label = contexts[key], categories[key], labels[value]
            yield (
                *(key, post, context, category, system, rank, text),
                *(who, name, label, meaning, "yes", "yes"),
            )


def _pair_rows(study: Study, criteria: Sequence[Criterion], systems: set[str]) -> Iterator[Row]:
    """Give each answer with every column that a pairs file can have."""
    contexts, categories = defaultdict(str, study.contexts), defaultdict(str, study.categories)
    for criterion in criteria:
        name, labels = criterion.name, _labels_by_value(study, criterion)
        if criterion.compares:
            sides = side_names(systems)
            labels = {value: sides.get(str(label), label) for value, label in labels.items()}
        for key, post, system, rank, text, who, value, _meaning, rival in study.tables[criterion]:
            assert rival
            yield (
                *(key, post, contexts[key], categories[key]),
                *(system, rival.system, rank, rival.rank, text, rival.response),
                *(who, name, labels[value], "yes", "yes"),
            )


def _labels_by_value(study: Study, criterion: Criterion) -> dict[Value, Written]:
    values = set(map(attrgetter("value"), study.tables[criterion]))
    return {each: criterion.label_of(each) for each in values}


def as_csv(rows: Iterable[Row]) -> bytes:
    # Without the mark, Excel garbles Chinese.
    with io.TextIOWrapper(data := io.BytesIO(), "utf-8", newline="", write_through=True) as text:
        text.write("\ufeff")
        csv.writer(text).writerows(
            [guard(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
        )
        return data.getvalue()


def as_json_lines(rows: Iterable[Row]) -> bytes:
    body = iter(rows)
    header = [str(name) for name in next(body)]
    return msgspec.json.Encoder().encode_lines(dict(zip(header, row, strict=True)) for row in body)


def as_xlsx(rows: Iterable[Row]) -> bytes:
    import xlsxwriter  # Only this format pays for loading it.

    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        sheet.freeze_panes(1, 0)
        for y, row in enumerate(rows):
            if y == _MAX_SHEET_ROWS:
                raise UserError(
                    _("There are more labels than a sheet has rows. Export csv or jsonl.")
                )
            for x, cell in enumerate(row):
                if not isinstance(cell, str):
                    sheet.write_number(y, x, cell)
                elif 2 * len(cell) >= CELL_LENGTH and _is_too_long(cell):
                    cause = _(
                        "A text is too long for a cell of xlsx, which holds fewer than {limit:,} "
                        "characters. Export csv or jsonl."
                    )
                    raise UserError(cause.format(limit=CELL_LENGTH))
                elif cell.startswith("<r>") and cell.endswith("</r>"):
                    # XlsxWriter would take this for its own markup and write it unescaped.
                    sheet.write_rich_string(y, x, cell[0], cell[1], cell[2:])
                elif cell:
                    sheet.write_string(y, x, cell)
    return data.getvalue()


def _is_too_long(text: str) -> bool:
    """Count as Excel does, for which an emoji is two characters."""
    return len(text.encode("utf-16-le")) >= 2 * CELL_LENGTH


FORMATS: dict[str, Callable[[Iterable[Row]], bytes]] = {
    "csv": as_csv,
    "jsonl": as_json_lines,
    "xlsx": as_xlsx,
}
