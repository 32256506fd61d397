"""Rows as CSV, JSON Lines or xlsx, in which users' text stays text."""

import csv
import io
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from operator import attrgetter, itemgetter

import msgspec

from annotation.criteria.default import QUALITY
from annotation.scoring.study import Study
from models_core.errors import UserError
from models_core.errors import gettext as _
from models_core.files.formulas import guard
from models_core.files.workbook import CELL_LENGTH

Row = tuple[str | float | None, ...]
Rows = Sequence[Row]
"""The first row is the header."""

_MAX_SHEET_ROWS = 1_048_576


def export_labels(study: Study, format_name: str) -> bytes:
    """Write every criterion's answers as a labels file, with only the columns that it needs."""
    has_posts = any(each.post for table in study.tables.values() for each in table)
    has_responses = any(each.response for table in study.tables.values() for each in table)
    is_empty = not any(study.tables.values())
    needed = {
        "post_id": True,
        # With no such column, `context` would be read as the post.
        "post": has_posts or is_empty or bool(study.contexts),
        "context": bool(study.contexts),
        "category": bool(study.categories),
        "system": True,
        "rank": True,
        "response": has_posts or has_responses or is_empty,
        "labeler": True,
        "criterion": [each.name for each in study.criteria] != [QUALITY.name],
        "label": True,
        "meaning": study.grouped,
        "simulated": study.about.simulated,
    }
    pick = itemgetter(*(place for place, is_needed in enumerate(needed.values()) if is_needed))
    return FORMATS[format_name](map(pick, chain([tuple(needed)], _label_rows(study))))


def _label_rows(study: Study) -> Iterator[Row]:
    """Give each answer with every column that an export can have."""
    contexts, categories = defaultdict(str, study.contexts), defaultdict(str, study.categories)
    for criterion, table in study.tables.items():
        name, labels = (
            criterion.name,
            {each: criterion.label_of(each) for each in set(map(attrgetter("value"), table))},
        )
        for key, post, system, rank, text, who, value, meaning, _rival in table:
            context, category, label = contexts[key], categories[key], labels[value]
            yield key, post, context, category, system, rank, text, who, name, label, meaning, "yes"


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
