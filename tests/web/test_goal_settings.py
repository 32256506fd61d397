"""Setting a campaign's goal, and what opening fixes of it."""

import json

import pytest

from annotation.campaigns.models import Campaign
from models_core.errors import UserError
from tests.support.goals import SKILLS, goal_campaign
from tests.support.pairs import pair_rows


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        ({"main_measure": "f1", "grouping": True}, "not a mean of single answers"),
        ({"kind": "slider", "main_measure": "z"}, "not a mean of single answers"),
        ({"goal": "compare"}, "name its two systems"),
        ({"goal": "compare", "main_comparison": ["alpha", "nobody"]}, "name its two systems"),
        ({"margin": 100}, "less than 100"),
        ({"margin": -1}, "at least 0"),
        ({"margin": float("nan")}, "at least 0"),
        ({"margin": 2, "main_measure": "mean"}, "less than 2"),
        ({"goal": "measure", "margin": 1}, "needs a goal"),
        ({"spread": True, "overlap": 1}, "more than one labeler"),
        ({"skills": {"alpha": 0}}, "at least two systems"),
        ({"kind": "pairs", "baseline": "beta", "pairs_a_post": 1}, "two pairs in each post"),
    ],
)
def test_a_senseless_goal_is_refused(plan, cause):
    with pytest.raises(UserError, match=cause):
        goal_campaign(posts=6, **plan)
    assert not Campaign.objects.exists()


@pytest.mark.parametrize(
    ("kind", "measure", "margin"),
    [("levels", "acceptable", 5), ("slider", "mean", 5), ("pairs", "strength", 10)],
)
def test_opening_fills_in_the_measure_and_the_margin(kind, measure, margin, api):
    goal_campaign(kind, posts=3)
    state = api("/study")
    assert (state["main_measure"], state["margin"]) == (measure, margin)


def test_a_draft_is_given_its_goal_and_opening_fixes_it(api, owner):
    rows = pair_rows(6, SKILLS)
    state = api("", {"slug": "study", "goal": "compare", "budget": 900}, responses=rows, status=201)
    assert "name its two systems" in state["obstacles"][0]
    assert "Mend the goal" in owner.get("/campaigns/study/", follow=True).text
    opening = {"stage": "open", "accept_findings": True}
    api("/study/stage", opening, status=400)
    api("/study/goal", {"first": "alpha", "second": "beta", "measure": "f1"}, status=400)
    api("/study/main-comparison", {"posts": "bad"}, status=400)
    api("/study/goal", {"first": "alpha", "second": "beta", "measure": "level:Good", "margin": 2.5})
    scale = {"levels": "No,Yes", "acceptable_from": "Yes"}
    assert "level:Good" in json.dumps(api("/study/settings", scale, status=400))
    system = api("/study/stage", opening)["systems"][0]["id"]

    for route, change in (
        ("goal", {"margin": 3}),
        ("goal", {"goal": "best"}),
        ("goal", {"second": "gamma"}),
        ("main-comparison", {"measure": "mean"}),
        ("settings", {"overlap": 2}),
        (f"systems/{system}", {"seed_of": "beta"}),
    ):
        api(f"/study/{route}", change, status=400)
    state = api("/study/goal", {"budget": 1000})
    assert (state["goal"], state["margin"], state["budget"]) == ("compare", 2.5, 1000)
    assert owner.post("/campaigns/study/goal/", {"budget": 1100}).status_code == 302
    assert api("/study")["budget"] == 1100


def test_an_ordinary_campaign_shows_no_goal_and_gains_none_once_open(campaign, api, owner):
    assert not {"goal", "margin", "budget", "spread", "goal_status"} & api("/study").keys()
    for page in ("", "set-up/", "settings/"):
        assert "Goal" not in owner.get(f"/campaigns/study/{page}").text
    for change in ({"budget": 5}, {"goal": "best"}, {"spread": True}):
        api("/study/goal", change, status=400)
