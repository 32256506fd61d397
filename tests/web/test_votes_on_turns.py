"""Votes on the several turns of one conversation, as MT-Bench has them, in the drill-down."""

import re

import pytest

from tests.support.commands import run
from tests.support.outputs import lines

RESULTS = "/campaigns/study/results/"


def conversation(system):
    return [
        {"role": role, "content": text}
        for turn in (1, 2, 3)
        for role, text in (("user", f"Ask{turn}"), ("assistant", f"{system}said{turn}"))
    ]


@pytest.fixture(autouse=True)
def _uploaded(tmp_path):
    pair = {"question_id": 81, "model_a": "X", "model_b": "Y", "judge": "j", "winner": "model_a"}
    pair |= {"conversation_a": conversation("X"), "conversation_b": conversation("Y")}
    path = tmp_path / "votes.jsonl"
    path.write_bytes(lines(*(pair | {"turn": turn} for turn in (1, 2, 3))))
    run("campaign", "upload", "study", path)


def left_sides(page):
    """Give the turns of each pair, down to the last reply on its left."""
    cases = page.text.split('<article class="case">')[1:]
    found = (re.findall(r"Ask\d|Xsaid\d", each.split('<div class="right">')[0]) for each in cases)
    return sorted(map(" ".join, found))


def test_a_list_shows_no_question_that_came_after_the_vote(owner):
    assert left_sides(owner.get(f"{RESULTS}posts/?first=X")) == [
        "Ask1 Ask2 Ask3 Xsaid1 Ask2 Xsaid2 Ask3 Xsaid3",
        "Ask1 Ask2 Xsaid1 Ask2 Xsaid2",
        "Ask1 Xsaid1",
    ]


def test_under_the_whole_post_each_reply_follows_its_own_question(owner):
    assert left_sides(owner.get(f"{RESULTS}post/?post=81")) == [
        "Ask1 Xsaid1",
        "Ask1 Xsaid1 Ask2 Xsaid2",
        "Xsaid1 Ask2 Xsaid2 Ask3 Xsaid3",
    ]
