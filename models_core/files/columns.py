"""Finding columns by the names that people give them."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

IGNORED = "ignore"
OWN_SYSTEM = "system-responses"
"""What a column of a wide file is read as."""

_OTHER_NAMES = {
    "post": (
        *("posts", "prompt", "input", "query", "question", "context", "src"),
        *("帖子", "问题", "输入", "提问", "上文", "提示词", "貼文", "問題", "輸入"),
    ),
    "post_id": ("prompt_id", "question_id", "帖子编号", "帖子id", "问题编号"),
    "system": (
        "model",
        "system_name",
        "model_name",
        "系统",
        "模型",
        "系统名称",
        "模型名称",
        "系統",
    ),
    "response": (
        *(
            "responses",
            "reply",
            "output",
            "answer",
            "tgt",
            "hypothesis",
            "prediction",
            "generation",
        ),
        *("回复", "回答", "输出", "答案", "回覆", "回復", "輸出"),
    ),
    "reference": (
        "references",
        "ref",
        "gold",
        "ground_truth",
        "参考",
        "参考回复",
        "参考答案",
        "參考",
    ),
    "rank": ("排名", "名次"),
    "labeler": ("labeller", "annotator", "rater", "judge", "标注者", "标注员", "标注人", "標註者"),
    "label": ("rating", "标签", "评分", "评级", "標籤", "評分"),
    "explanation": ("feedback", "reason", "解释", "说明"),
    "meaning": ("group", "含义", "分组", "含義", "分組"),
}


@lru_cache(maxsize=1024)
def plain(heading: str) -> str:
    return re.sub(r'[\s_\-"\ufeff]', "", heading).casefold()


def find_columns(
    headings: Sequence[str], wanted: Collection[str], chosen: Mapping[str, str]
) -> dict[str, list[int]]:
    """Where each wanted column stands: as the user has `chosen`, by its own name, or by another."""
    roles = {plain(heading): role for heading, role in chosen.items()}
    names, found = list(map(plain, headings)), {}
    for column in wanted:
        others = set(map(plain, _OTHER_NAMES.get(column, ())))
        for positions in (
            [index for index, name in enumerate(names) if roles.get(name) == column],
            [
                index
                for index, name in enumerate(names)
                if name == plain(column) and name not in roles
            ],
            [index for index, name in enumerate(names) if name in others and name not in roles],
        ):
            if positions:
                found[column] = positions
                break
    return found
