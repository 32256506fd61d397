"""Excel workbooks."""

import io
import zipfile
from collections.abc import Iterator

from python_calamine import CalamineError, CalamineWorkbook

from models_core.errors import gettext as _
from models_core.files.delimited import NumberedCells
from models_core.files.source import UserFile

MAGIC = b"PK\x03\x04"


def read_sheets(file: UserFile) -> Iterator[tuple[str, list[NumberedCells]]]:
    try:
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            file.check_size(sum(member.file_size for member in archive.infolist()))
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
            rows = sheet.to_python(skip_empty_area=False)
            # People merge a post's cell down over its responses; only the top one holds the text.
            for (top, left), (bottom, _right) in sheet.merged_cell_ranges:
                for row in rows[top + 1 : bottom + 1]:
                    row[left : left + 1] = rows[top][left : left + 1]
            yield name, [(number, list(map(_text, row))) for number, row in enumerate(rows, 1)]
    except (zipfile.BadZipFile, CalamineError) as error:
        raise file.error(
            _("it is not a readable xlsx workbook ({error}).").format(error=error)
        ) from error


def _text(value: object) -> str:
    # A workbook stores the 666 that someone typed as 666.0.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
