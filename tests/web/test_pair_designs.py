"""Setting up a campaign of pairs: its design, its checks and its work."""

import json

import msgspec
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.campaigns.models import Campaign
from annotation.criteria.default import QUALITY
from annotation.criteria.kinds import as_data
from annotation.results.queries import campaign_study
from models_core.errors import UserError
from tests.support.commands import refusal, run_json
from tests.support.files import csv_bytes
from tests.support.html_forms import values_on
from tests.support.jobs import send_and_import
from tests.support.pairs import BETTER, pair_rows, pairs_campaign, voters_of
from tests.web.test_pairs import HEADER, TANGLED, finished_by

MANY = {f"system {number}": 0 for number in range(50)}
APART = [HEADER, ("P", "a", "1"), ("P", "b", "2"), ("Q", "c", "3"), ("Q", "d", "4")]


def draft(api, rows=None, **fields):
    fields = {"slug": "pairs", "criteria": json.dumps(as_data((BETTER,))), "status": 201} | fields
    status = fields.pop("status")
    return api("", fields, responses=rows or pair_rows(), status=status)


@pytest.mark.parametrize(
    ("plan", "told"),
    [
        ({"rows": pair_rows(2, {"only": 0})}, "at least two systems"),
        ({"baseline": "Alpha"}, "Alpha, is none of the systems. They are: alpha, beta"),
        ({"rows": pair_rows(2, MANY)}, "1,225 pairs.*pairs_a_post"),
        ({"rows": APART}, "with a, .*: c, d"),
        ({"rows": [*APART, ("Q", "b", "5")], "baseline": "a"}, "with a, .*: c, d"),
        ({"posts": 2, "pairs_a_post": 1}, "too few posts to connect all 4"),
        ({"criteria": (QUALITY,), "baseline": "beta"}, "needs a preference criterion"),
    ],
)
def test_a_design_that_cannot_rank_the_systems_is_refused(plan, told):
    with pytest.raises(UserError, match=told):
        pairs_campaign(**plan)
    assert not Campaign.objects.exists()


def test_a_draft_says_what_is_wrong_with_its_design_and_opens_once_that_is_mended(api, owner):
    assert "1,225 pairs" in draft(api, pair_rows(5, MANY))["obstacles"][0]
    assert "1,225 pairs" in owner.get("/campaigns/pairs/", follow=True).text
    assert "1,225 pairs" in api("/pairs/stage", {"stage": "open"}, status=400)["detail"]
    assert "none of the systems" in api("/pairs/settings", {"baseline": "x"}, status=400)["detail"]
    assert api("/pairs/settings", {"pairs_a_post": 10})["obstacles"] == []
    api("/pairs/stage", {"stage": "open"})
    assert len(voters_of(Campaign.objects.get())[0].take()["responses"]) == 10
    api("/pairs/settings", {"pairs_a_post": 5}, status=400)


def send_new_campaign(owner, criteria, **design):
    """Fill in the page for a new campaign, with the criteria in a file, and import it."""
    form = values_on(owner.get("/new-campaign/"))
    assert design.keys() <= form.keys()
    form["responses"] = SimpleUploadedFile("r.csv", csv_bytes(pair_rows()))
    form["criteria_file"] = SimpleUploadedFile("c.json", json.dumps(as_data(criteria)).encode())
    return send_and_import(owner, "/new-campaign/", form | {"slug": "pairs"} | design)


def test_the_page_for_a_new_campaign_takes_the_design(owner):
    assert "needs a preference" in send_new_campaign(owner, [QUALITY], pairs_a_post=2).text
    assert "none of the systems" in send_new_campaign(owner, [BETTER], baseline="omega").text
    assert not Campaign.objects.exists()
    send_new_campaign(owner, [BETTER], baseline="beta", pairs_a_post=1)
    assert Campaign.objects.values_list("baseline", "pairs_a_post").get() == ("beta", 1)


def test_an_addition_that_would_spoil_the_design_is_refused(api):
    pairs_campaign(posts=2)
    told = api("/pairs/additions", responses=pair_rows(2, MANY), status=400)["detail"]
    assert "1,431 pairs" in told
    assert len(api("/pairs")["systems"]) == 4


def test_a_baseline_that_recurs_must_be_accepted(api):
    baseline = draft(api, baseline="beta")["systems"][1]
    api(f"/pairs/systems/{baseline['id']}/remove", {}, status=400)
    [finding] = api("/pairs/review")["findings"]
    assert (finding["kind"], finding["systems"], finding["is_threat"]) == (
        "baseline",
        ["beta"],
        True,
    )
    assert "several pairs: 6." in api("/pairs/stage", {"stage": "open"}, status=400)["detail"]
    api("/pairs/stage", {"stage": "open", "accept_findings": True})
    [threat] = campaign_study(Campaign.objects.get()).about.protocol.accepted_threats
    assert (threat.kind, threat.system, threat.texts) == ("baseline", "beta", 6)


def test_one_pair_a_post_keeps_a_baseline_blind_until_a_post_gains_another(api):
    draft(api, baseline="beta", pairs_a_post=1)
    api("/pairs/stage", {"stage": "open"})
    voters_of(Campaign.objects.get())[0].finish()
    assert api("/pairs/additions", responses=pair_rows(6, {"late": 0}))["additions_wait"]
    assert "several pairs: 1." in api("/pairs/review")["findings"][0]["message"]


@pytest.mark.parametrize("design", [{}, {"baseline": "beta"}, {"criteria": (QUALITY, BETTER)}])
def test_the_review_counts_the_work_that_labelers_then_get(design, api):
    campaign = pairs_campaign(rows=TANGLED, grouping=False, **design)
    review = api("/pairs/review")
    tasks = [task for voter in finished_by(campaign) for task, _answers in voter.finished]
    items = [item for task in tasks for item in task["responses"]]
    texts = [
        side["text"] for item in items for side in (item.get("a", item), item.get("b")) if side
    ]
    reading = sum(map(len, [*texts, *(task["post"] for task in tasks)])) / 15
    assert (review["judgments"], review["pairs"] * 3) == (len(items), sum("a" in i for i in items))
    assert review["hours"] * 3600 == pytest.approx(3 * len(items) + reading)
    assert "unpaired" in {each["kind"] for each in review["findings"]}


def test_only_a_campaign_of_pairs_shows_their_settings(api, owner, campaign):
    pairs_campaign(posts=60, pairs_a_post=3)
    for slug, has_pairs in (("study", False), ("pairs", True)):
        for page in ("set-up", "settings"):
            assert (
                "Pairs in each post" in owner.get(f"/campaigns/{slug}/{page}/").text
            ) == has_pairs
        assert ("Hours of work left" in owner.get(f"/campaigns/{slug}/").text) == has_pairs
        assert ("baseline" in api(f"/{slug}")) == ("pairs" in api(f"/{slug}/review")) == has_pairs
    assert b"pairs" not in msgspec.json.encode(campaign_study(campaign).about)


def test_the_command_takes_the_design_and_the_main_measure(tmp_path, api):
    (file := tmp_path / "responses.csv").write_bytes(csv_bytes(pair_rows()))
    command = ("campaign", "create", "pairs", "--responses", file, "--criteria", "side-by-side")
    assert "none of the systems" in refusal(*command, "--baseline", "omega")
    design = ("--baseline", "beta", "--pairs-a-post", 1, "--measure", "win_rate")
    assert run_json(*command, *design)["stage"] == "open"
    made = api("/pairs")
    assert (made["baseline"], made["pairs_a_post"], made["main_measure"]) == ("beta", 1, "win_rate")
    assert api("/pairs/main-comparison", {"measure": "strength"})["main_measure"] == "strength"
    assert campaign_study(Campaign.objects.get()).about.plan.measure == "strength"


@pytest.mark.parametrize(
    ("row", "told"),
    [
        (("", "Same", "Same ", "a", ""), "the two responses are the same"),
        (("", "One", "Two", "c", ""), '"c" is not on the scale a,tie,b'),
        (("", "One", "Two", "", ""), "no right answer under winner or label"),
        (("", "One", "Two", "", "Good"), "quality is asked of one response"),
        (("Single", "One", "Two", "a", ""), "give either a response, or"),
    ],
)
def test_a_faulty_check_is_refused_with_its_line(row, told, api):
    pairs_campaign(criteria=(QUALITY, BETTER), open_when_ready=False)
    sound = [
        ("response", "response_a", "response_b", "winner", "quality"),
        ("Junk", "", "", "", "Bad"),
    ]
    detail = api("/pairs/checks", file=[*sound, row], status=400)["detail"]
    assert told in detail
    assert "line 3" in detail
    sound.append(("", "One", "Two", "left,tie", ""))
    assert api("/pairs/checks", file=sound)["known_answers"]["check"] == 2
