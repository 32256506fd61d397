"""Finding columns by the names that people give them."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import cache, lru_cache

from models_core.errors import gettext as _

IGNORED = "ignore"
OWN_SYSTEM = "system-responses"
"""What a column of a wide file of responses is read as."""
OWN_CRITERION, OWN_LABELER = "criterion-labels", "labeler-labels"
"""What a column of a wide file of labels is read as."""
BEFORE_POST = "before-post"
"""What a column is read as whose text opens the post, as an instruction does its input."""
RARER_NAMES = {
    "system": ("generator", "model_id"),
    "response": ("completion", "generated_text", "model_output"),
    "labeler": ("user_id", "annotator_id", "rater_id", "worker_id", "worker", "judge_hash"),
}
"""These can mean other things, so they count only where a file could not be read without them."""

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
    "context": ("背景信息",),
    "category": ("类别", "分类", "類別", "分類"),
    "criterion": (
        *("criteria", "aspect", "dimension", "metric"),
        *("评价维度", "维度", "指标", "标准", "維度"),
    ),
    "rank": ("排名", "名次"),
    "labeler": ("labeller", "annotator", "rater", "judge", "标注者", "标注员", "标注人", "標註者"),
    "label": ("rating", "标签", "评分", "评级", "標籤", "評分"),
    "explanation": ("feedback", "reason", "解释", "说明"),
    "meaning": ("group", "含义", "分组", "含義", "分組"),
}
_SIDES = {"a": ("a", "1", "left", "first"), "b": ("b", "2", "right", "second")}
_OF_A_SIDE = {
    "system": ("system", "model", "generator", "系统", "模型"),
    "response": ("response", "answer", "output", "reply", "completion", "回复", "回答"),
    "conversation": ("conversation", "messages"),
    "rank": ("rank",),
}
_PAIR_NAMES = {
    f"{column}_{side}": tuple(
        spelled for name in names for mark in marks for spelled in (name + mark, mark + name)
    )
    for column, names in _OF_A_SIDE.items()
    for side, marks in _SIDES.items()
}
_PAIR_NAMES |= {
    "system_a": (*_PAIR_NAMES["system_a"], "left"),
    "system_b": (*_PAIR_NAMES["system_b"], "right"),
    "winner": (
        *("preference", "preferred", "vote", "choice", "verdict", "outcome"),
        *("胜者", "获胜者", "胜方", "偏好"),
    ),
    "winner_a": ("winner_model_a", "winner_system_a"),
    "winner_b": ("winner_model_b", "winner_system_b"),
}
"""Other names for the columns of a pairs file. In any other file, model_a may well be a system."""
_ROW_ID = re.compile(r"|unnamed:?\d*|u?u?id|idx|index|no\.?|#|row|序号|编号|序號|編號")
_DETAILS = {
    *("category", "subcategory", "topic", "subject", "domain", "genre", "task", "tag", "tags"),
    *("dataset", "split", "subset", "language", "lang", "difficulty", "url"),
    *("label", "score", "rating", "winner", "preference", "preferred"),
    *("date", "time", "timestamp", "latency", "tokens"),
    *("类别", "分类", "主题", "领域", "任务", "语言", "难度", "标签", "评分", "得分", "分数"),
    *("日期", "时间", "類別", "分類", "標籤", "評分"),
}
_REMARK = re.compile(r"notes?|comments?|remarks?|metadata|备注|備註")


@lru_cache(maxsize=1024)
def plain(heading: str) -> str:
    return re.sub(r'[\s_\-"\ufeff]', "", heading).casefold()


def words_of(heading: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).casefold())


def is_row_id(heading: str) -> bool:
    return bool(_ROW_ID.fullmatch(plain(heading)))


def names_a_detail(heading: str) -> bool:
    """Tell whether a heading names a fact about its row, such as an id, a category or a score."""
    is_id_or_score = words_of(heading)[-1:] in (["id"], ["score"])
    is_listed = plain(heading) in _DETAILS or names_a_remark(heading)
    return is_listed or is_id_or_score or is_row_id(heading)


def names_a_remark(heading: str) -> bool:
    return bool(_REMARK.fullmatch(plain(heading)))


def is_known_name(heading: str) -> bool:
    """Tell whether a heading is a name for a column that some kind of file has."""
    return bool(find_columns([heading], _OTHER_NAMES, {}))


def how_to_name_columns() -> str:
    return _(
        "Say what a column is in the preview's menus, with --column HEADING NAME, or as columns in "
        "the API."
    )


@cache
def _other_names(column: str) -> frozenset[str]:
    return frozenset(map(plain, _OTHER_NAMES.get(column) or _PAIR_NAMES.get(column, ())))


def find_columns(
    headings: Sequence[str], wanted: Collection[str], chosen: Mapping[str, str]
) -> dict[str, list[int]]:
    """Find each wanted column: as the user has `chosen`, by its own name, or by another."""
    loosely = {plain(heading): role for heading, role in chosen.items()}
    names, found = list(map(plain, headings)), {}
    roles = [chosen.get(heading, loosely.get(plain(heading))) for heading in headings]
    free = [(index, name) for index, name in enumerate(names) if roles[index] is None]
    for column in wanted:
        others = _other_names(column)
        for positions in (
            [index for index, role in enumerate(roles) if role == column],
            [index for index, name in free if name == plain(column)],
            [index for index, name in free if name in others],
        ):
            if positions:
                found[column] = positions
                break
    if "context" in found and set(found["context"]) <= set(found.get("post", ())):
        # A column named context is the post only if no other column is.
        if posts := [index for index in found["post"] if index not in found["context"]]:
            found["post"] = posts
        else:
            del found["context"]
    return found
