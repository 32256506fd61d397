"""Reading a labels file. No Django here."""

import re

from annotation.campaigns import responses_file
from annotation.results.study import Label, Study
from annotation.scale import Scale
from models_core.files.rows import Row
from models_core.files.source import UserFile


def read_labels(file: UserFile, scale: Scale) -> Study:
    rows = responses_file.read_rows(file, required=("labeler", "label"), optional=("meaning",))
    posts, listed = responses_file.list_responses(rows)
    texts = [post.text for post in posts]

    labels = []
    first_rows: dict[tuple[int, str, int, str], Row] = {}
    for row, (post, system, rank, response) in zip(rows, listed, strict=True):
        labeler, level = row["labeler"].strip(), _level(row, scale)
        if not labeler:
            raise row.error("the labeler is empty.")
        if (first := first_rows.setdefault((post, system, rank, labeler), row)) is not row:
            raise row.error(f"{labeler} has already labelled this response, on {first.place}.")
        meaning = _meaning(row) if scale.accepts(level) else ""
        post_id = posts[post].key or str(post + 1)
        labels.append(Label(post_id, texts[post], system, rank, response, labeler, level, meaning))

    ungrouped = [
        row
        for row, label in zip(rows, labels, strict=True)
        if scale.accepts(label.level) and not label.meaning
    ]
    if ungrouped and any(label.meaning for label in labels):
        raise ungrouped[0].error("this response is acceptable, but has no meaning, as others do.")
    return Study(labels, scale, grouped=not ungrouped and any("meaning" in r.cells for r in rows))


def _level(row: Row, scale: Scale) -> int:
    level = scale.level(row["label"])
    if level is None:
        raise row.error(
            f'the label "{row["label"]}" is not on the scale {",".join(scale.levels)}. '
            "Correct it, or name the scale that was used."
        )
    return level


def _meaning(row: Row) -> str:
    # pandas writes the group 1 as 1.0 in a column that has empty cells.
    return re.sub(r"^(\d+)[.,]0$", r"\1", row.get("meaning").strip())
