"""Votes out of a campaign and into one: downloads, archives and uploads."""

import io
import json
import zipfile
from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.campaigns.models import Campaign, Pairing
from annotation.criteria.comment import Comment
from annotation.criteria.default import QUALITY
from annotation.results.models import Measuring
from annotation.results.queries import campaign_study
from annotation.scoring.exports.archive import read_archive
from annotation.scoring.exports.rows import FORMATS, export_pairs
from annotation.scoring.labels_file import read_labels
from models_core.files.source import UserFile
from tests.support.commands import run, run_json
from tests.support.files import csv_bytes, csv_file
from tests.support.html_forms import values_on
from tests.support.jobs import do_jobs, send_to_preview
from tests.support.pairs import BETTER, labelled_pairs, pairs_campaign, voters_of

HEADER = ("post_id", "post", "category", "system_a", "system_b", "response_a", "response_b")
# Each labeler sees a pair both ways round, X has two responses, and one of Z's is empty.
ROWS = [
    (*HEADER, "labeler", "better", "wittier", "notes"),
    *(
        (
            *(n, f"Post {n}", "xy"[n % 2], left[0], right[0], left[1:], right[1:], f"L{who}"),
            ("a", "b", "tie", "a")[(n + k + who * (n > 3)) % 4],
            "" if n == k else "b",
            "=odd" * (n == 2),
        )
        for n in range(6)
        for k, (left, right) in enumerate([("Xx", "Yy"), ("Yy", "Xx"), ("Xw", "Z"), ("Z", "Yy")])
        for who in (1, 2)
    ),
]


def unordered(study):
    return {criterion: sorted(table, key=repr) for criterion, table in study.tables.items()}


def stored(slug, **options):
    return campaign_study(Campaign.objects.get(slug=slug), **options)


@pytest.fixture
def uploaded(api):
    sent = {"slug": "study", "labels": SimpleUploadedFile("f.csv", csv_bytes(ROWS))}
    assert api.client.post("/api/v1/uploaded-labels", sent).status_code == 201
    return Campaign.objects.get()


def test_uploaded_votes_are_the_study_of_the_file(uploaded, api, owner, work):
    work()
    study, expected = stored("study"), read_labels(csv_file(ROWS)).study
    assert unordered(study) == unordered(expected)
    assert (study.categories, study.missing) == (expected.categories, {"wittier": 8})
    assert isinstance(study.criteria[-1], Comment)
    for path in ("", "set-up/", "people/", "quality/", "review/", "settings/"):
        assert owner.get(f"/campaigns/study/{path}", follow=True).status_code == 200, path

    api("/study/labelers/L1/exclude", {"reason": "Hasty"})
    assert stored("study").labelers == ["L2"]
    assert unordered(stored("study", with_excluded=True)) == unordered(expected)
    api("/study/delete", {"name": "study"}, status=204)
    assert not Pairing.objects.exists()


def test_the_file_the_upload_and_its_archive_give_one_ranking(uploaded, api, owner, tmp_path):
    def strengths(report):
        return {name: each["strength"] for name, each in report["systems"].items()}

    (file := tmp_path / "f.csv").write_bytes(csv_bytes(ROWS))
    (archive := tmp_path / "a.zip").write_bytes(owner.get("/campaigns/study/archive.zip").content)
    expected = pytest.approx(strengths(run_json("score", file)))
    assert strengths(api("/study/results")) == expected
    assert strengths(run_json("score", archive)) == expected
    assert not Measuring.objects.exists()  # Nothing shows automatic measures beside votes.


def test_the_preview_lets_unknown_columns_be_named_as_the_sides(owner):
    file = SimpleUploadedFile("f.csv", b"post_id,one,two,labeler,winner\n1,X,Y,ada,b")
    page = send_to_preview(owner, "/upload-labels/", {"slug": "study", "labels": file})
    for choice in ({"0-column-1": "system_a"}, {"0-column-2": "system_b", "0-column-4": "winner"}):
        assert 'name="import"' not in page.text
        chosen = values_on(page) | choice | {"changed": ""}
        page = send_to_preview(owner, page.request["PATH_INFO"], chosen)
    owner.post(page.request["PATH_INFO"], values_on(page) | {"import": ""})
    do_jobs(task="read")
    assert [(v.system, v.rival.system, v.value) for v in stored("study").answers] == [("X", "Y", 0)]


@pytest.mark.parametrize(
    ("criteria", "members"),
    [
        ((BETTER,), {"pairs"}),
        ((BETTER, QUALITY), {"pairs", "labels"}),
        ((QUALITY, BETTER), {"pairs", "labels"}),
    ],
)
def test_a_campaigns_files_and_archive_hold_its_study(criteria, members, api, owner, tmp_path):
    labelled_pairs(criteria=criteria, posts=3)
    api("/pairs/labelers/L1/exclude", {"reason": "Hasty"})
    study = stored("pairs")
    for end in FORMATS:
        tables = {}
        for name in ("labels", "pairs"):
            file = UserFile(f"f.{end}", owner.get(f"/campaigns/pairs/{name}.{end}").content)
            tables |= read_labels(file, study.criteria).study.tables
        assert tables == dict(study.tables)

    assert run("campaign", "export", "pairs", "--pairs").stdout_bytes == export_pairs(study, "csv")

    (path := tmp_path / "a.zip").write_bytes(owner.get("/campaigns/pairs/archive.zip").content)
    names = {name.removesuffix(".jsonl") for name in zipfile.ZipFile(path).namelist()}
    assert names & {"pairs", "labels"} == members
    archive = read_archive(UserFile.at(path))
    assert archive.counted.study == replace(study, tables=dict(study.tables))
    run("campaign", "upload", "copy", path)
    for option in ({}, {"with_excluded": True}):
        assert unordered(stored("copy", **option)) == unordered(stored("pairs", **option))


def test_an_admin_who_has_yet_to_label_gets_neither_votes_nor_preferences(owner):
    voters_of(pairs_campaign(posts=2))[0].finish()
    names = ("labels.csv", "pairs.xlsx", "preferences.jsonl", "preferences-chat.jsonl")
    assert {owner.get(f"/campaigns/pairs/{name}").status_code for name in names} == {200}
    owner.post("/campaigns/pairs/join/")
    assert {owner.get(f"/campaigns/pairs/{name}").status_code for name in names} == {403}


def test_preference_data_follows_the_chosen_criterion_and_category(uploaded, owner):
    sent = owner.get("/campaigns/study/preferences.jsonl?criterion=wittier&category=y")
    rows = list(map(json.loads, io.BytesIO(sent.content)))
    assert {row["prompt"] for row in rows} == {"Post 1", "Post 3", "Post 5"}
    assert {"prompt": "Post 5", "chosen": "y", "rejected": ""} in rows
    assert sent["Preference-Counts"] == "rows=6, ties=0, disputes=2, without_turns=0"
    assert "study-wittier-y-preferences.jsonl" in sent["Content-Disposition"]
    chat = owner.get("/campaigns/study/preferences-chat.jsonl").content
    assert json.loads(chat.splitlines()[0])["prompt"][0]["role"] == "user"
