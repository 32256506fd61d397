"""The dashboard and the API of a study that may stop early. The labels are simulated."""

import html
import re

import pytest

from annotation.campaigns.lifecycle import move_to
from annotation.results.pages.views import TABS
from annotation.results.scorers.uploading import upload_scores
from annotation.scoring.exports.rows import export_labels
from annotation.stats.sequential.rule import Goal
from tests.support.commands import run, run_json
from tests.support.files import csv_file
from tests.support.goals import SKILLS, goal_campaign, raters_of, work
from tests.support.pairs import pair_rows, pairs_campaign, voters_of
from tests.support.sequential import archived, simulated_study

CAMPAIGN = "/campaigns/study/"
FIXED_SAMPLE = re.compile("Holm|corrected p|Bonferroni|Too few posts or labelers for a test")


def words(page):
    main = page[page.index('<div class="stack" id="results"') :]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", main)).split())


def every_tab(client, query=""):
    pages = {}
    for name, tab in TABS.items():
        response = client.get(f"{CAMPAIGN}results/{tab.path}?post=1&{query}", follow=True)
        assert response.status_code == 200, name
        pages[name] = words(response.text)
        assert not re.search(r"\b(nan|None|inf)\b", pages[name]), name
    return pages


@pytest.fixture
def upload(tmp_path):
    def send(study):
        path = archived(study, tmp_path / "study.zip")
        assert run("campaign", "upload", "study", path).exit_code == 0
        return path

    return send


@pytest.mark.parametrize("kind", ["levels", "slider", "pairs"])
def test_no_tab_has_a_fixed_sample_test_and_every_file_can_be_had(owner, upload, kind):
    path = upload(simulated_study(kind))
    pages = every_tab(owner)
    assert [name for name, page in pages.items() if FIXED_SAMPLE.search(page)] == []
    best = "no system beats alpha" if kind == "pairs" else "alpha is the best on"
    for said in (best, "How the gaps close", "a saving of up to", "Decisions"):
        assert said in pages["results"]
    assert "allowing for stopping" in pages["comparisons"]
    exports = owner.get(f"{CAMPAIGN}results/exports/").text
    files = set(re.findall(f'href="({CAMPAIGN}[\\w-]+\\.(?:md|json))"', exports))
    assert {f"{CAMPAIGN}{name}.md" for name in ("standing", "decisions", "methods")} <= files
    for address in files:
        assert not FIXED_SAMPLE.search(owner.get(address).text), address
    assert owner.get(f"{CAMPAIGN}results.json").json()["goal"] == run_json("score", path)["goal"]


@pytest.mark.parametrize(
    ("kind", "plan"),
    [
        ("levels", {"spread": True, "margin": 30}),
        ("slider", {"goal": "compare", "main_comparison": ["gamma", "alpha"]}),
        ("pairs", {"baseline": "gamma", "margin": 40}),
    ],
)
def test_a_campaign_and_its_archive_give_one_verdict_from_start_to_end(
    owner, api, tmp_path, kind, plan
):
    raters = raters_of(goal_campaign(kind, posts=120, **plan))
    assert owner.get(f"{CAMPAIGN}results/").status_code == 200
    assert owner.get(f"{CAMPAIGN}results/power/").status_code == 200
    for rounds, is_met in ((2, False), (10**6, True)):
        work(raters, rounds=rounds)
        report = api("/study/results")
        assert (report["goal"]["met"], report["goal"]["agrees_with_log"]) == (is_met, True)
        summary = words(owner.get(f"{CAMPAIGN}results/").text)
        assert report["goal"]["verdict"] in summary
        (path := tmp_path / "study.zip").write_bytes(owner.get(f"{CAMPAIGN}archive.zip").content)
        assert run_json("score", path)["goal"] == report["goal"]
    assert report["goal"]["pick"] == "alpha"
    assert not FIXED_SAMPLE.search(owner.get(f"{CAMPAIGN}methods.md").text)


def test_only_the_goals_own_depth_and_labelers_have_a_verdict(owner):
    rows = [
        (f"Post {post}", system, f"Reply {rank} of {system} to {post}, worth {skill - rank / 2}")
        for post in range(30)
        for system, skill in SKILLS.items()
        for rank in (1, 2)
    ]
    plan = {"main_measure": "mean@1", "margin": 1, "overlap": 2, "labelers": 3}
    campaign = goal_campaign(rows=[("post", "system", "response"), *rows], **plan)
    work(raters_of(campaign), rounds=5)
    campaign.labelers.filter(name="L3").update(excluded=True)
    move_to(campaign, "closed")
    report = owner.get(f"{CAMPAIGN}results.json").json()
    figures = report["shown"]["alpha"]["figures"]
    assert [key for key, each in figures.items() if "these_labelers" in each] == ["mean@1"]
    post = f"post={campaign.posts.earliest('place').key}"
    assert not FIXED_SAMPLE.search(" ".join(every_tab(owner, post).values()))
    kept = every_tab(owner, f"{post}&excluded=kept")
    assert "This view is only descriptive." in kept["results"]
    assert "See the study’s verdict" in kept["results"]


@pytest.mark.parametrize("until", [2, 6])
@pytest.mark.parametrize("kind", ["levels", "pairs"])
def test_before_any_bound_the_summary_says_what_one_needs(owner, upload, kind, until):
    upload(simulated_study(kind, until=until))
    summary = every_tab(owner)["results"]
    assert "The goal is not met yet." in summary
    assert "Bounds need the first 10 or so posts to be finished, by 3 people" in summary
    assert owner.get(f"{CAMPAIGN}closing.svg").status_code == 404


def test_no_choice_of_a_reader_changes_the_verdict(owner, upload):
    upload(simulated_study())
    usual = owner.get(f"{CAMPAIGN}results.json").json()
    for query in ("posts=bad", "posts=common", "first=gamma&second=delta"):
        found = owner.get(f"{CAMPAIGN}results.json?{query}").json()
        assert (found["goal"], found["shown"]) == (usual["goal"], usual["shown"])
    assert 'name="posts"' not in owner.get(f"{CAMPAIGN}results/").text

    pages = every_tab(owner, "measure=mean&system=beta&system=gamma")
    assert "alpha is the best on Acceptable" in pages["results"]
    assert "This comparison is only descriptive" in pages["comparisons"]
    assert "*" not in pages["comparisons"]


def test_uploaded_bare_labels_of_such_a_study_stay_descriptive(owner, tmp_path):
    (path := tmp_path / "labels.csv").write_bytes(export_labels(simulated_study(), "csv"))
    assert run("campaign", "upload", "study", path).exit_code == 0
    pages = every_tab(owner)
    assert [name for name, page in pages.items() if FIXED_SAMPLE.search(page)] == []
    assert "The campaign’s archive has its verdict." in pages["results"]
    assert "sequential" in owner.get(f"{CAMPAIGN}labels.csv").text.splitlines()[0]


def test_power_says_whether_spreading_pays(owner, upload):
    upload(simulated_study("slider", goal=Goal.MEASURE, posts=60, noise=0.3))
    assert "Spreading pays" in words(owner.get(f"{CAMPAIGN}results/power/").text)


@pytest.mark.parametrize("ends_early", [True, False])
def test_an_ordinary_campaign_says_whether_it_is_safe_to_stop(owner, ends_early):
    campaign = pairs_campaign("study", posts=40, overlap=1, labelers=1)
    [voter], pair = voters_of(campaign), "?first=alpha&second=delta"

    def summary():
        return words(owner.get(f"{CAMPAIGN}results/{pair}").text)

    def stopping():
        return owner.get(f"{CAMPAIGN}results.json{pair}").json().get("stopping")

    for _post in range(5):
        voter.finish()
    assert "Not yet safe to stop on." in summary()
    for _post in range(30):
        voter.finish()
    assert "Safe to stop on: even allowing for looking at any time, alpha is better" in summary()
    assert (stopping()["first"], stopping()["holds_for"]) == ("alpha", "these_labelers")
    if not ends_early:
        voter.finish_all()
        assert stopping() is None
    move_to(campaign, "closed")
    closed = "Labelling ended before every post was done"
    assert (closed in summary()) == bool(stopping()) == ends_early
    assert (closed in owner.get(f"{CAMPAIGN}methods.md").text) == ends_early


def test_assisted_figures_of_an_unfinished_campaign_are_not_safe_to_stop_on(owner):
    campaign = goal_campaign(goal="measure", posts=30, overlap=1, labelers=1)
    work(raters_of(campaign), rounds=4)
    rows = [(post, system, text.split()[-1]) for post, system, text in pair_rows(30, SKILLS)[1:]]
    upload_scores(campaign, csv_file([("post", "system", "worth"), *rows]), replacing=False)
    for page in ("results/", "assisted-comparisons.md"):
        said = owner.get(f"{CAMPAIGN}{page}?assist=worth").getvalue().decode()
        assert "Assisted intervals do not allow for looking early" in said


def test_no_interval_has_a_system_beat_the_baseline_in_more_than_every_vote(api):
    skills = {"alpha": 3.0, "gamma": -3.0}
    work(raters_of(goal_campaign("pairs", skills=skills, baseline="gamma", overlap=1, labelers=1)))
    gap = api("/study/results")["goal"]["systems"]["gamma"]["gap_to_pick"]
    assert gap["these_labelers"][0] == -1
