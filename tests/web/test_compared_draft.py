"""A draft that is to settle a comparison shows and counts only the systems that will be dealt."""

import pytest

from annotation.campaigns.acceptance import accept
from annotation.campaigns.lifecycle import move_to
from annotation.campaigns.review import review
from annotation.labelling.preview import preview_tasks
from tests.support.goals import SKILLS, goal_campaign, raters_of


def texts_in(task):
    sides = (side for item in task["responses"] for side in (item, item.get("a"), item.get("b")))
    return {side["text"] for side in sides if side and "text" in side}


@pytest.mark.parametrize(
    ("kind", "baseline", "dealt"),
    [
        ("levels", "", ["alpha", "gamma"]),
        ("pairs", "", ["alpha", "gamma"]),
        ("pairs", "delta", ["alpha", "gamma", "delta"]),
    ],
)
def test_its_preview_and_hours_are_those_of_what_is_dealt(kind, baseline, dealt):
    plan = {"posts": 4, "baseline": baseline, "open_when_ready": False}
    draft = goal_campaign(kind, goal="compare", main_comparison=["alpha", "gamma"], **plan)
    skills = {name: SKILLS[name] for name in dealt}
    alone = goal_campaign(kind, slug="alone", goal="measure", skills=skills, **plan)
    work, expected = review(draft), review(alone)
    assert (work.judgments, work.hours) == (expected.judgments, expected.hours)
    previewed = texts_in(preview_tasks(draft)[0])
    assert len(previewed) == len(dealt)
    accept(draft, work.findings, who="")
    move_to(draft, "open")
    draft.refresh_from_db()
    assert texts_in(raters_of(draft)[0].take()) == previewed
