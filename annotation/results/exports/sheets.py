"""Rows as CSV, JSON Lines or xlsx, in which users' text stays text."""

import csv
import io
from collections.abc import Callable, Sequence

import msgspec

from annotation.results.study import Study
from models_core.errors import UserError
from models_core.errors import gettext as _
from models_core.files.formulas import guard

Row = tuple[str | float | None, ...]
Rows = Sequence[Row]
"""The first is the header."""

LABEL_COLUMNS = ("post_id", "post", "system", "rank", "response", "labeler", "label", "meaning")

_MAX_SHEET_ROWS = 1_048_576


def export_labels(study: Study, format_name: str) -> bytes:
    width = len(LABEL_COLUMNS) - (not study.grouped)
    marked = study.about.simulated
    rows: list[Row] = [LABEL_COLUMNS[:width] + ("simulated",) * marked]
    rows += [
        (*label[:6], study.scale.levels[label.level], label.meaning)[:width] + ("yes",) * marked
        for label in study.labels
    ]
    return FORMATS[format_name](rows)


def as_csv(rows: Rows) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(
        [guard(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return text.getvalue().encode("utf-8-sig")  # Without the mark, Excel garbles Chinese.


def as_json_lines(rows: Rows) -> bytes:
    header = [str(name) for name in rows[0]]
    return msgspec.json.Encoder().encode_lines(
        dict(zip(header, row, strict=True)) for row in rows[1:]
    )


def as_xlsx(rows: Rows) -> bytes:
    import xlsxwriter  # Only this format pays for loading it.

    if len(rows) > _MAX_SHEET_ROWS:
        raise UserError(_("There are more labels than a sheet has rows. Export csv or jsonl."))
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        sheet.freeze_panes(1, 0)
        for y, row in enumerate(rows):
            for x, cell in enumerate(row):
                if not isinstance(cell, str):
                    sheet.write_number(y, x, cell)
                elif cell.startswith("<r>") and cell.endswith("</r>"):
                    # XlsxWriter would take this for its own markup and write it unescaped.
                    sheet.write_rich_string(y, x, cell[0], cell[1], cell[2:])
                elif cell:
                    sheet.write_string(y, x, cell)
    return data.getvalue()


FORMATS: dict[str, Callable[[Rows], bytes]] = {
    "csv": as_csv,
    "jsonl": as_json_lines,
    "xlsx": as_xlsx,
}
