"""Finding columns by the names that people give them."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache

_OTHER_NAMES = {
    "post": ("posts", "prompt", "input", "query", "question", "context", "帖子", "问题", "输入"),
    "post_id": ("prompt_id", "question_id", "帖子编号", "帖子id"),
    "system": ("model", "system_name", "model_name", "系统", "模型"),
    "response": ("responses", "reply", "output", "answer", "回复", "回答", "输出"),
    "reference": ("references", "参考", "参考回复"),
    "rank": ("排名", "名次"),
    "labeler": ("labeller", "annotator", "rater", "judge", "标注者", "标注员"),
    "label": ("rating", "标签", "评分"),
    "explanation": ("feedback", "reason", "解释", "说明"),
    "meaning": ("group", "含义", "分组"),
}


@lru_cache(maxsize=1024)
def plain(heading: str) -> str:
    return re.sub(r'[\s_\-"\ufeff]', "", heading).casefold()


def find_columns(headings: Sequence[str], wanted: Collection[str]) -> dict[str, list[int]]:
    """Where each wanted column stands. A column's own name wins over its other names."""
    return dict(_find(tuple(headings), tuple(wanted)))


@lru_cache(maxsize=16)  # Every record of a JSON file asks again.
def _find(headings: tuple[str, ...], wanted: tuple[str, ...]) -> dict[str, list[int]]:
    names, found = list(map(plain, headings)), {}
    for column in wanted:
        for known in ({plain(column)}, set(map(plain, _OTHER_NAMES.get(column, ())))):
            if positions := [index for index, name in enumerate(names) if name in known]:
                found[column] = positions
                break
    return found
