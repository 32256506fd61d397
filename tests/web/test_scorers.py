"""Uploaded scorers in a site. Every label and score here is simulated."""

import io
import json
import random
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.campaigns.models import Campaign, Labeler
from annotation.results.models import ScoreBundle, StoredScorer
from annotation.results.queries import campaign_study
from tests.support.commands import refusal, run, run_json
from tests.support.files import csv_bytes
from tests.support.jobs import send_and_import, send_to_preview

POSTS, LABELLED = 60, 30
NAME = "<b>metric</b>"
LEVELS = ("Bad", "Normal", "Good")


def worth(post, system):
    return random.Random(f"{post}/{system}").gauss(0.5 * (system == "mine"), 1)


def text_of(post, system):
    return f"Reply {post} of worth {worth(post, system):.3f}"


def level_of(text):
    value = float(text.rpartition(" ")[2])
    return LEVELS[(value > -0.3) + (value > 0.6)]


EVERY = [(f"post {n}", system) for n in range(POSTS) for system in ("mine", "other")]
RESPONSES = [("post", "system", "response"), *((*each, text_of(*each)) for each in EVERY)]


def scores(name=NAME, of=EVERY, sign=1):
    rows = ((*each, name, sign * worth(*each)) for each in of)
    return [("post", "system", "scorer", "score"), *rows]


@pytest.fixture
def study(campaign_of, scripts_of):
    campaign = campaign_of(rows=RESPONSES, overlap=1, grouping=False, accept_findings=True)
    script = scripts_of(campaign)[0]
    for _ in range(LABELLED):
        task = script.take()
        script.answer(task, {r["text"]: (level_of(r["text"]), None) for r in task["responses"]})
    return campaign


def test_scores_change_no_human_figure_and_assist_beside_them(study, api, owner, work):
    api("/study/results")
    work()
    before, labelers = api("/study/results"), Labeler.objects.count()
    assert "scorers" not in api("/study")
    assert "/results/judges/" not in owner.get("/campaigns/study/results/").text
    assert "Automatic measures" in owner.get("/campaigns/study/results/judges/").text

    state = api("/study/scores", scores=scores(of=[*EVERY[1:], ("elsewhere", "mine")]))
    [scorer] = state["scorers"]
    assert (scorer["scores"], scorer["unmatched"]) == (2 * POSTS - 1, 1)
    assert "match no response" in state["notes"][0]
    after = api("/study/results?assist=" + NAME)
    assert {key: after[key] for key in before} == before
    assert Labeler.objects.count() == labelers

    page = owner.get("/campaigns/study/results/judges/").text
    assert "&lt;b&gt;metric&lt;/b&gt; (model-labelled) follows the labels closely" in page
    assert "Missed: 1. Unreadable: 0. Matching no response: 1." in page
    for tab in ("", "comparisons/"):
        path = f"/campaigns/study/results/{tab}"
        assert "model-labelled" not in owner.get(path).text
        assisted = owner.get(path, {"assist": NAME}).text
        assert f"scores of {POSTS - LABELLED} posts that have no labels" in assisted
        assert NAME not in assisted
    assert owner.get("/campaigns/study/results/", {"assist": "gone"}).status_code == 400


def test_a_browser_previews_scores_and_replaces_them_only_if_asked(study, owner):
    def form(rows, **more):
        return {"scores": SimpleUploadedFile("s.csv", csv_bytes(rows)), **more}

    def first_score():
        return campaign_study(study).scorers[NAME].scores[0].value

    path = "/campaigns/study/scores/"
    preview = send_to_preview(owner, path, form(scores(of=[*EVERY, ("elsewhere", "mine")])))
    assert "match no response" in preview.text
    assert not StoredScorer.objects.exists()
    assert "&lt;b&gt;metric" in send_and_import(owner, path, form(scores())).text
    assert "already has a scorer" in send_and_import(owner, path, form(scores(sign=-1))).text
    assert first_score() == worth(*EVERY[0])
    send_and_import(owner, path, form(scores(sign=-1), replace="on"))
    assert first_score() == -worth(*EVERY[0])
    owner.post(f"/campaigns/study/scorers/{StoredScorer.objects.get().pk}/remove/")
    assert not ScoreBundle.objects.exists()


def test_a_live_page_notices_each_change_of_scores(study, api, owner, work):
    def has_changed(version):
        page = owner.get("/campaigns/study/results/", headers={"Results-Version": version})
        return page.status_code == 200

    def version():
        return owner.get("/campaigns/study/results/").context["version"]

    version()
    work()
    for change in (
        lambda: api("/study/scores", scores=scores()),
        lambda: api("/study/scores", {"replace": True}, scores=scores(sign=-1)),
        lambda: api(f"/study/scorers/{StoredScorer.objects.get().pk}/remove", {}),
    ):
        before = version()
        assert not has_changed(before)
        change()
        assert has_changed(before)


def test_an_archive_gives_the_same_assisted_figures_by_score_and_once_uploaded(
    study, api, owner, tmp_path
):
    api("/study/scores", scores=scores("metric", of=[*EVERY[1:], ("elsewhere", "mine")]))
    (archive := tmp_path / "a.zip").write_bytes(
        owner.get("/campaigns/study/archive.zip?assist=metric").content
    )
    assert "assist=metric" in run("campaign", "upload", "again", archive).stdout
    found = [api(f"/{slug}/results?assist=metric") for slug in ("study", "again")]
    for each in (found[1], run_json("score", archive)):
        assert each["assisted"] == found[0]["assisted"]
        assert each["scorers"] == found[0]["scorers"]
    again = zipfile.ZipFile(io.BytesIO(owner.get("/campaigns/again/archive.zip").content))
    assert again.read("scores.jsonl") == zipfile.ZipFile(archive).read("scores.jsonl")
    api("/again/delete", {"name": "again"}, status=204)
    assert StoredScorer.objects.get().campaign == study


def test_an_archive_with_a_scorer_that_no_campaign_could_have_is_refused(
    study, api, owner, tmp_path
):
    api("/study/scores", scores=scores("zq7metric"))
    whole = zipfile.ZipFile(io.BytesIO(owner.get("/campaigns/study/archive.zip").content))
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as edited:
        for name in whole.namelist():
            edited.writestr(name, whole.read(name).replace(b"zq7metric", b"m" * 201))
    assert "too long" in refusal("campaign", "upload", "again", tmp_path / "a.zip")


def test_uploaded_labels_keep_the_scores_of_posts_that_nobody_labelled(tmp_path, api):
    rated = ((*row, "ann", level_of(row[2])) for row in RESPONSES[1 : 2 * LABELLED + 1])
    labels, file = tmp_path / "labels.csv", tmp_path / "scores.csv"
    labels.write_bytes(csv_bytes([(*RESPONSES[0], "labeler", "label"), *rated]))
    file.write_bytes(csv_bytes(scores("metric")))
    run("campaign", "upload", "together", labels, "--scores", file)
    run("campaign", "upload", "apart", labels)
    listed = run("campaign", "scorers", "apart", "--scores", file).stdout
    assert listed.startswith(f"metric: {2 * POSTS} model-labelled scores")
    alone = run_json("score", labels, "--scores", file, "--assist", "metric")
    for slug in ("together", "apart"):
        assert api(f"/{slug}/results?assist=metric")["assisted"] == alone["assisted"]
    assert "no scorer nobody" in refusal("campaign", "scorers", "apart", "--remove", "nobody")
    assert run_json("campaign", "scorers", "apart", "--remove", "metric") == []


def test_a_system_that_is_removed_leaves_no_scores_to_a_namesake(api):
    state = api("", {"slug": "draft"}, responses=RESPONSES, status=201)
    api("/draft/scores", scores=scores())
    api(f"/draft/systems/{state['systems'][1]['id']}/remove", {})
    api("/draft/additions", responses=[row for row in RESPONSES if row[1] != "mine"])
    kept = campaign_study(Campaign.objects.get()).scorers[NAME].scores
    assert {each.system for each in kept} == {"mine"}


def test_nothing_of_a_scorer_reaches_a_labeler(study, api, signed_in, scripts_of):
    api("/study/scores", scores=scores("zq7metric"))
    script = scripts_of(study)[1]
    assert "zq7metric" not in json.dumps([script.next(), script.progress()])
    member = signed_in("lead", study, "admin")
    member.post("/campaigns/study/join/")
    assert member.get("/campaigns/study/archive.zip").status_code == 403  # It has each score.
    for page in ("results/judges/", "results/?assist=zq7metric", "scorers/", "results.json"):
        response = member.get(f"/campaigns/study/{page}")
        assert response.status_code == 200
        assert "of worth" not in response.text
