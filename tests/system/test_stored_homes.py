"""What each release stored must open, whole, in this one. Never make these files again.

Each `home.zip` is a backup with a tiny ERM and simulated labels. Its secrets guard nothing.
"""

import json
import zipfile
from pathlib import Path

import pytest

from benchmarks.site import PASSWORD
from tests.support.labelers import label_everything

RELEASES = sorted((Path(__file__).parents[1] / "stored").iterdir())


def records(data):
    return [json.loads(line) for line in data.splitlines()]


@pytest.mark.parametrize("way", ["as a home", "restored to PostgreSQL"])
@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_stored_site_opens_whole_and_goes_on(site_with, request, release, way):
    expected = json.loads((release / "expected.json").read_text())
    if way == "as a home":
        zipfile.ZipFile(release / "home.zip").extractall((site := site_with()).home)
    else:
        site = site_with(DATABASE_URL=request.getfixturevalue("postgres").new_database())
        site.run("restore", release / "home.zip")
    site.serve()
    assert {table: site.count(table) for table in expected["rows"]} == expected["rows"]
    exported = site.run("campaign", "export", "study", "--format", "jsonl")
    assert records(exported) == records((release / "labels.jsonl").read_bytes())

    step = site.client(expected["token"]).post("/api/v1/campaigns/study/next").json()
    assert step["task"].items() >= expected["open_task"].items()
    assert len(label_everything(site.address, "study", expected["token"])) == 12
    admin = site.signed_in("admin", PASSWORD)
    for page in ("/models/m/", "/campaigns/study/results/", "/campaigns/study/results/automatic/"):
        assert "erm-25" in admin.get(page).raise_for_status().text

    [checkpoint] = site.home.glob("files/checkpoints/*")
    posts = site.write_table("posts.csv", zip(["post", *expected["responses"]]))
    replies = json.loads(site.run("generate", checkpoint, posts, "--beam", 5, "--json"))
    found = {each["post"]: [r["text"] for r in each["responses"]] for each in replies}
    assert found == expected["responses"]
