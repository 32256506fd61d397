"""Whether the columns of a wide labels file are its criteria, its labelers, or neither."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from annotation.criteria.base import Rating
from annotation.formats.label_spellings import given_labels, is_on, likeliest_scale
from models_core.files.columns import (
    OWN_CRITERION,
    OWN_LABELER,
    names_a_detail,
    names_a_remark,
    plain,
    words_of,
)

_WHO = (
    "labell?er|annotator|ann|rater|judge|worker|coder|expert|reviewer|evaluator|human|"
    "标注[者员人]|標註者|评分[者员人]|评委|专家"
)
_WHAT = "label|rating|score|标签|评分"
_LABELER = re.compile(
    rf"({_WHAT})?({_WHO})(\d+|[a-z一二三四五六七八九十甲乙丙丁])({_WHAT})?|[rl]\d+"
)
_SUMMARIES = {"mean", "average", "avg", "median", "majority", "consensus", "total", "sum", "std"}
_NOT_ANSWERS = {
    *("age", "batch", "count", "duration", "len", "length", "ms", "seconds", "seed", "session"),
    *("temperature", "time", "tokens", "words", "year", "用时", "耗时"),
}


class WideColumns(NamedTuple):
    role: str
    """What each of `taken` is read as."""
    taken: list[int]
    doubtful: list[int]

    def with_guesses(self, others: "WideColumns") -> "WideColumns":
        """Add what the other columns seem to be to those that the user has chosen, if any."""
        if not self.taken:
            return others
        guessed = {*others.taken, *others.doubtful}
        sure = set(others.taken) - set(others.doubtful) if others.role == self.role else set()
        return WideColumns(self.role, sorted({*self.taken, *sure}), sorted(guessed - sure))


def wide_columns(
    columns: Mapping[int, tuple[str, Sequence[str]]],
    *,
    found: Collection[str],
    scale: Rating | None,
) -> WideColumns:
    """Judge the headings and cells of the columns that have no role yet. `found` are the roles."""
    labels, words, remarks = list[int](), list[int](), list[int]()
    for index, (heading, cells) in columns.items():
        if names_a_remark(heading):
            remarks += [index] * any(map(str.strip, cells))
        elif names_a_labeler(heading) and "labeler" not in found:
            labels.append(index)
        elif not describes_its_row(heading) and (given := given_labels(cells)):
            fits = scale is not None and any(is_on(scale, label) for label in given)
            (labels if fits or likeliest_scale(given) else words).append(index)

    if "labeler" in found:
        # Each criterion is scored apart and by its name, so a needless one does little harm.
        return WideColumns(OWN_CRITERION, sorted(labels + remarks), words)
    labelers = [index for index in labels if names_a_labeler(columns[index][0])]
    if "criterion" in found and not labelers:
        labelers = [n for n in labels if _SUMMARIES.isdisjoint(words_of(columns[n][0]))]
    doubtful = sorted({*labels, *words}.difference(labelers))
    if labelers:
        return WideColumns(OWN_LABELER, labelers, doubtful)
    return WideColumns(OWN_LABELER if "criterion" in found else OWN_CRITERION, doubtful, doubtful)


def names_a_labeler(heading: str) -> bool:
    """Tell whether a heading is one such as rater_1. Not rater_1_fluency, which says more."""
    words = words_of(heading)
    is_plural = len(words) == 1 and words[0].endswith("s")
    return bool(_LABELER.fullmatch(plain(heading).replace(".", ""))) and not is_plural


def describes_its_row(heading: str) -> bool:
    last = words_of(heading)[-1:]
    if last in (["score"], ["rating"], ["label"], ["得分"], ["分数"]):
        return False
    return names_a_detail(heading) or not _NOT_ANSWERS.isdisjoint(last)
