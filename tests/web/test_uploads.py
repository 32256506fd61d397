import io
import json
import zipfile
from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.campaigns.models import Campaign
from annotation.jobs.models import Run
from annotation.managing.first_start import create_samples_on_first_start
from annotation.results.pages.views import TABS
from annotation.results.queries import campaign_study
from annotation.scoring.exports.rows import FORMATS, export_labels
from annotation.scoring.labels_file import read_labels
from models_core.errors import UserError
from models_core.files.source import UserFile
from tests.support.commands import refusal, run, run_json
from tests.support.files import csv_bytes
from tests.support.html_forms import values_on
from tests.support.jobs import send_and_import, send_to_preview
from tests.support.studies import study_of

RATERS = ("ada@example.org", "bob@example.org")
# One rater gives the text that both systems share two different labels.
ROWS = [
    ("post", "system", "response", "labeler", "label", "reference"),
    *(
        (
            f"post {n}\nand more",
            system,
            "same" if n % 2 else f"{system} {n}",
            rater,
            1 + (n + s + r) % 5,
            "same",
        )
        for n in range(12)
        for s, system in enumerate("XY")
        for r, rater in enumerate(RATERS)
    ),
]
SCALE = {"levels": "1,2,3,4,5", "acceptable_from": "3"}


@pytest.fixture
def uploaded(owner, work):
    file = SimpleUploadedFile("ratings.csv", csv_bytes(ROWS))
    sent = send_and_import(owner, "/upload-labels/", {"slug": "study", "labels": file, **SCALE})
    assert sent.request["PATH_INFO"] == "/campaigns/study/results/"
    work()
    return Campaign.objects.get()


def test_uploaded_labels_give_the_figures_of_the_file_under_pseudonyms(
    uploaded, api, owner, tmp_path
):
    (file := tmp_path / "ratings.csv").write_bytes(csv_bytes(ROWS))
    expected = run_json("score", file, "--scale", "1,2,3,4,5", "--acceptable-from", 3)
    assert api("/study/results") | {"about": None} == expected | {"about": None}
    for path in (*(f"results/{tab.path}?post=1" for tab in TABS.values()), "labels.csv"):
        page = owner.get(f"/campaigns/study/{path}")
        assert (page.status_code, "example.org" in page.text) == (200, False)
    assert RATERS[0] in owner.get("/campaigns/study/quality/").text


def test_an_uploaded_labeler_can_be_excluded_but_nothing_can_be_labelled(uploaded, api, owner):
    before = api("/study/results")["labels"]
    api("/study/labelers/L1/exclude", {"reason": "Hasty"})
    assert api("/study/results")["labels"] == before / 2
    assert api("/study/results?excluded=kept")["labels"] == before
    api("/study/stage", {"stage": "open"}, status=400)
    for route in ("invitations", "labelers/L2/renew"):
        assert "not collected here" in api(f"/study/{route}", {}, status=400)["detail"]
    assert owner.post("/campaigns/study/join/").status_code == 404
    assert owner.get("/campaigns/study/results.json?measure=mean&excluded=kept").status_code == 200
    assert "not counted: L1." in owner.get("/campaigns/study/table-1.md").text
    assert "holds labels" in api("/study/delete", {}, status=400)["detail"]
    api("/study/delete", {"name": "study"}, status=204)
    assert not Run.objects.exists()


def test_a_bad_file_names_its_line_and_stores_nothing(api):
    file = SimpleUploadedFile("ratings.csv", csv_bytes(ROWS))
    refused = api.client.post(
        "/api/v1/uploaded-labels", {"slug": "study", "labels": file, "levels": "Bad,Good"}
    )
    assert 'line 2: the label "1" is not on the scale' in refused.json()["detail"]
    assert not Campaign.objects.exists()


@pytest.mark.django_db
def test_an_upload_that_fails_after_its_labels_says_why_and_stores_nothing(tmp_path, monkeypatch):
    def refuse(*_args, **_options):
        raise UserError("No room for scorers.")

    monkeypatch.setattr("annotation.results.uploads.store_scorers", refuse)
    (file := tmp_path / "labels.csv").write_bytes(csv_bytes(ROWS))
    assert "No room for scorers." in refusal("campaign", "upload", "old", file)
    assert not Campaign._base_manager.exists()


def test_the_command_uploads_groups_too(api, tmp_path):
    (file := tmp_path / "labels.xlsx").write_bytes(export_labels(study_of(), "xlsx"))
    assert run("campaign", "upload", "old", file).stdout.endswith("/campaigns/old/results/\n")
    assert api("/old/results")["best_fixed_k"] == run_json("score", file)["best_fixed_k"] != []


def test_the_first_start_makes_a_study_that_is_marked_simulated_on_every_page(owner):
    create_samples_on_first_start()
    admin_pages = ("", "set-up/", "people/", "quality/", "review/", "settings/")
    for path in (*admin_pages, *(f"results/{tab.path}?post=1" for tab in TABS.values())):
        assert (
            "Simulated: the systems are invented" in owner.get(f"/campaigns/simulated/{path}").text
        )
    assert owner.get("/campaigns/simulated/labels.csv").text.count(",yes") > 7000
    assert "Simulated: " in owner.get("/").text


def test_the_acceptable_level_can_be_changed_later_and_that_is_logged(
    uploaded, api, owner, tmp_path
):
    path = "/campaigns/study/settings/"
    assert (
        owner.post(path, values_on(owner.get(path)) | {"acceptable_from": "5"}).status_code == 302
    )
    (file := tmp_path / "ratings.csv").write_bytes(csv_bytes(ROWS))
    expected = run_json("score", file, "--scale", "1,2,3,4,5", "--acceptable-from", 5)
    assert api("/study/results")["systems"] == expected["systems"]
    assert "level changed</strong>: 3 → 5" in owner.get("/campaigns/study/quality/").text
    api("/study/settings", {"levels": "5,4,3,2,1"}, status=400)


def test_the_acceptable_level_cannot_take_in_responses_that_have_no_meaning(api, tmp_path):
    (file := tmp_path / "labels.xlsx").write_bytes(export_labels(study_of(), "xlsx"))
    run("campaign", "upload", "old", file)
    refused = api("/old/settings", {"acceptable_from": "Bad"}, status=400)
    assert "upload the labels again" in refused["detail"]
    for level in ("Good", "Normal"):
        api("/old/settings", {"acceptable_from": level})
        expected = run_json("score", file, "--acceptable-from", level)
        assert api("/old/results")["systems"] == expected["systems"]


SEVERAL = [
    (
        "post_id",
        "post",
        "context",
        "category",
        "system",
        "response",
        "rater",
        "fun",
        "mqm",
        "notes",
    ),
    *(
        (
            *(n, f"post {n}", f"persona {n % 3}", "ab"[n % 2], system, f"{system} {n}", rater),
            "" if (n, r) == (3, 0) else 1 + (n + s + r) % 5,
            "does not apply" if n == s else -(n * s + r) / 4,
            "=odd" * (n == 2),
        )
        for n in range(12)
        for s, system in enumerate("XY")
        for r, rater in enumerate(RATERS)
    ),
]
NO_TEXTS = [(row[0], row[4], *row[6:]) for row in SEVERAL]
CRITERIA = b"""
- {name: mqm, range: [-25, 0], optional: true}
- {name: fun, levels: [1, 2, 3, 4, 5], acceptable_from: 3}
"""


def without_about(report):
    """A file has no title or settings."""
    if not isinstance(report, dict):
        return report
    return {key: without_about(each) for key, each in report.items() if key != "about"}


def saved(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    return tmp_path / name


@pytest.mark.parametrize(
    "rows",
    [SEVERAL, NO_TEXTS, [(row[0], "post" * (row is SEVERAL[0]), *row[2:]) for row in SEVERAL]],
    ids=["texts", "no texts", "contexts and responses"],
)
def test_several_criteria_score_alike_as_a_file_an_upload_and_an_archive(
    rows, api, owner, work, tmp_path
):
    file = saved(tmp_path, "f.csv", csv_bytes(rows))
    run("campaign", "upload", "study", file)
    work()
    report = owner.get("/campaigns/study/results.json").json()
    assert without_about(report) == without_about(run_json("score", file))
    assert list(report["criteria"]) == ["mqm"]

    archive = saved(tmp_path, "a.zip", owner.get("/campaigns/study/archive.zip").content)
    assert json.loads(zipfile.ZipFile(archive).read("study.json"))["format_version"] == 2
    assert run_json("score", archive) == report
    run("campaign", "upload", "copy", archive)
    original, copy = (campaign_study(Campaign.objects.get(slug=s)) for s in ("study", "copy"))
    assert (copy, copy.missing) == (original, {"fun": 2})
    for name in FORMATS:
        exported = UserFile(f"f.{name}", owner.get(f"/campaigns/study/labels.{name}").content)
        again = read_labels(exported, original.criteria).study
        assert replace(again, about=original.about, missing=original.missing) == original


def test_an_upload_without_texts_has_no_findings_or_measures_of_them(api, owner, work, tmp_path):
    run("campaign", "upload", "study", saved(tmp_path, "f.csv", csv_bytes(NO_TEXTS)))
    work()
    assert api("/study/review")["findings"] == []
    assert api("/study/results")["automatic"] is None
    admin_pages = ("", "set-up/", "people/", "quality/", "review/", "settings/")
    for path in (*admin_pages, *(f"results/{tab.path}?post=1" for tab in TABS.values())):
        assert owner.get(f"/campaigns/study/{path}", follow=True).status_code == 200, path


def test_a_criteria_file_comes_by_page_by_api_and_by_command(api, owner, work, tmp_path):
    def sent(slug):
        labels = SimpleUploadedFile("f.csv", csv_bytes(SEVERAL))
        return {"slug": slug, "labels": labels, "criteria_file": SimpleUploadedFile("c", CRITERIA)}

    assert "Columns not read: notes" in send_and_import(owner, "/upload-labels/", sent("page")).text
    notes = api.client.post("/api/v1/uploaded-labels", sent("api")).json()["notes"]
    assert "f.csv: Columns not read: notes." in notes
    named = (
        saved(tmp_path, "f.csv", csv_bytes(SEVERAL)),
        "--criteria",
        saved(tmp_path, "c", CRITERIA),
    )
    run("campaign", "upload", "command", *named)
    work()
    expected = without_about(run_json("score", *named))
    assert expected["criteria"]["fun"]["systems"]["X"]["acceptable"]
    for slug in ("page", "api", "command"):
        assert without_about(api(f"/{slug}/results")) == expected


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"criteria": "dialogue"}, "but the criteria that were given are overall, fluent"),
        ({"criteria": "dialogue", "levels": "1,2"}, "Give criteria or a scale, not both"),
        ({"acceptable_from": "9"}, "one of: 1, 2, 3, 4, 5"),
    ],
)
def test_criteria_that_do_not_fit_store_nothing(owner, typed, message):
    sent = {"slug": "study", "labels": SimpleUploadedFile("f.csv", csv_bytes(SEVERAL)), **typed}
    assert message in send_and_import(owner, "/upload-labels/", sent).text
    assert not Campaign.objects.exists()


def test_the_preview_asks_whether_columns_are_labelers_or_criteria(owner):
    file = SimpleUploadedFile("f.csv", b"post_id,system,Ada,Bo\n1,s,1,2\n2,s,3,3")
    page = send_to_preview(owner, "/upload-labels/", {"slug": "study", "labels": file})
    assert "not clear what these columns hold: Ada, Bo" in page.text
    for number in (2, 3):
        assert 'name="import"' not in page.text
        chosen = values_on(page) | {f"0-column-{number}": "labeler-labels", "changed": ""}
        page = send_to_preview(owner, page.request["PATH_INFO"], chosen)
    send_to_preview(owner, page.request["PATH_INFO"], values_on(page) | {"import": ""})
    assert campaign_study(Campaign.objects.get()).labelers == ["L1", "L2"]


def test_an_archive_keeps_the_first_format_while_that_holds_it(uploaded, owner):
    archive = zipfile.ZipFile(io.BytesIO(owner.get("/campaigns/study/archive.zip").content))
    settings = json.loads(archive.read("study.json"))
    assert list(settings.items())[:3] == [
        ("format_version", 1),
        ("scale", list("12345")),
        ("acceptable_from", "3"),
    ]
    assert "criteria" not in settings


@pytest.mark.parametrize(
    "criteria",
    [
        [{"kind": "comment", "name": "notes"}],
        [{"kind": "slider", "name": "a\0", "range": [0, 1]}],
        [{"kind": "slider", "name": "fun", "range": [1, 0]}],
        [{"kind": "slider", "name": "fun", "range": [0, 9]}] * 2,
    ],
)
def test_an_archive_whose_criteria_were_spoilt_is_refused(uploaded, owner, tmp_path, criteria):
    whole = zipfile.ZipFile(io.BytesIO(owner.get("/campaigns/study/archive.zip").content))
    settings = json.loads(whole.read("study.json")) | {"format_version": 2, "criteria": criteria}
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as spoilt:
        spoilt.writestr("study.json", json.dumps(settings))
        spoilt.writestr("labels.jsonl", whole.read("labels.jsonl"))
    assert "a.zip/study.json: " in refusal("campaign", "upload", "copy", tmp_path / "a.zip")
