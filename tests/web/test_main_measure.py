"""A draft's named main measure outlasts every change of its settings."""

import json

import pytest

from annotation.campaigns.models import Campaign
from annotation.criteria.default import QUALITY
from annotation.criteria.kinds import as_data
from annotation.results.about import plan_of
from tests.support.pairs import BETTER, pairs_campaign


def asking(criterion):
    return {"criteria": json.dumps(as_data((criterion,)))}


@pytest.mark.parametrize(
    ("criterion", "measure", "route", "change"),
    [
        (QUALITY, "level:Good", "settings", {"levels": "No,Yes", "acceptable_from": "Yes"}),
        (QUALITY, "acceptable@1", "settings", {"levels": "No,Yes", "acceptable_from": ""}),
        (QUALITY, "f1", "settings", {"levels": "No,Yes", "acceptable_from": ""}),
        (QUALITY, "f1", "settings", {"grouping": False}),
        (QUALITY, "mean", "criteria", asking(BETTER)),
        (BETTER, "win_rate", "criteria", asking(QUALITY)),
    ],
)
def test_a_change_that_would_void_it_is_refused(api, criterion, measure, route, change):
    pairs_campaign(
        "study", criteria=(criterion,), main_measure=measure, grouping=True, open_when_ready=False
    )
    assert measure in json.dumps(api(f"/study/{route}", change, status=400))
    assert plan_of(Campaign.objects.get()).measure == measure
    api("/study/main-comparison", {"measure": "", "k": None})
    api(f"/study/{route}", change)


def test_a_new_scale_that_has_it_keeps_it(api):
    pairs_campaign("study", criteria=(QUALITY,), main_measure="mean", open_when_ready=False)
    state = api("/study/settings", {"levels": "No,Yes", "acceptable_from": "Yes"})
    assert state["main_measure"] == "mean"
