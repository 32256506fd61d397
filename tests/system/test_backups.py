import io
import sqlite3
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from benchmarks.services import wait_for
from benchmarks.site import ANSWERED, PASSWORD, import_files
from tests.support.files import csv_bytes, response_rows
from tests.support.labelers import label_everything
from tests.support.pairs import BETTER, pair_rows, simulated_item


def archive_of(site, slug="study"):
    """All that can be exported of a campaign."""
    archive = zipfile.ZipFile(
        io.BytesIO(site.run("campaign", "export", slug, "--format", "archive"))
    )
    return {name: archive.read(name) for name in archive.namelist()}


def refusal(site, *arguments):
    before = len(site.log)
    assert site.start(*arguments).wait(60) == 1
    assert "Traceback" not in site.log
    return site.log[before:]


def test_a_study_moves_from_sqlite_to_postgresql_and_back_whole(site_with, postgres, checkpoints):
    old = site_with("old").serve()
    old.admin()
    old.run("model", "add", checkpoints("seq2seq"), "--name", "m")
    labelers = old.create_campaign("study", response_rows(12), "--system", "m", "--beam", 5)
    wait_for(lambda: old.count("campaigns_campaign", "stage = 'open'"), "the fill")
    for labeler in labelers[:2]:
        label_everything(old.address, "study", labeler["token"], labeler["name"])
    begun = old.client(labelers[2]["token"]).post("/api/v1/campaigns/study/next").json()
    old.run("backup", "1.zip")
    assert (old.folder / "1.zip").stat().st_mode & 0o077 == 0

    new = site_with("new", DATABASE_URL=postgres.new_database())
    new.run("restore", old.folder / "1.zip")
    assert archive_of(new) == archive_of(old)
    new.run("backup", "2.zip")
    (back := site_with("back")).run("restore", new.folder / "2.zip")
    for (table,) in old.query("select name from sqlite_master where type = 'table'"):
        if table.startswith(("accounts_", "campaigns_", "labelling_")):
            assert back.count(table) == old.count(table), table
    assert archive_of(back) == archive_of(old)

    new.serve()
    assert new.client(labelers[2]["token"]).post("/api/v1/campaigns/study/next").json() == begun
    assert len(label_everything(new.address, "study", labelers[2]["token"])) == 12
    admin = new.signed_in("admin", PASSWORD)
    assert labelers[0]["token"] in admin.get("/campaigns/study/people/").text
    new.create_campaign("again", response_rows(1), "--system", "m", "--beam", 5)
    wait_for(lambda: new.count("campaigns_campaign", "stage = 'open'") == 2, "the model to answer")


def test_votes_move_to_postgresql_whole_whether_uploaded_or_collected(site_with, postgres):
    old = site_with("old").serve()
    votes = [("post", "system_a", "system_b", "response_a", "response_b", "labeler", "winner")]
    votes += [
        (f"Post {n}", left, right, left * n, right * n, "Ada", ("a", "b", "tie", "a")[(n + k) % 4])
        for n in range(1, 13)
        for k, (left, right) in enumerate(["xy", "yx", "zx"])
    ]
    form = {"slug": "uploaded"}
    import_files(old.admin(), "/upload-labels/", form, {"labels": ("v.csv", csv_bytes(votes))})
    design = ("--criteria", "side-by-side", "--pairs-a-post", 2, "--accept-findings")
    token = old.create_campaign("study", pair_rows(6), *design)[0]["token"]

    def vote_on_three_posts(site):
        with closing(site.client(token)) as client:
            for _ in range(3):
                task = client.post("/api/v1/campaigns/study/next").json()["task"]
                answers = [simulated_item(item, [BETTER]) for item in task["responses"]]
                body = {"answers": answers, "done": True}
                client.patch(f"/api/v1/tasks/{task['id']}", json=body).raise_for_status()

    vote_on_three_posts(old)
    old.run("backup", "1.zip")
    new = site_with("new", DATABASE_URL=postgres.new_database())
    new.run("restore", old.folder / "1.zip")
    for slug, count in (("uploaded", 36), ("study", 6)):
        restored = archive_of(new, slug)
        assert restored == archive_of(old, slug)
        assert len(restored["pairs.jsonl"].splitlines()) == count

    vote_on_three_posts(new.serve())  # The sample goes on from its stored counts.
    [(counts,)] = new.query("select counts from campaigns_pairtally")
    assert sum(posts for *_pair, posts in counts) == 12


def test_a_live_site_is_backed_up_at_one_moment_and_restored_without_a_restart(either_stack):
    site = either_stack.serve()
    labelers = site.create_campaign("study", response_rows(400), "--labelers", 3)
    with ThreadPoolExecutor(3) as pool:
        working = pool.map(
            lambda each: label_everything(site.address, "study", each["token"]), labelers
        )
        before = wait_for(lambda: site.count("labelling_task", "finished_at is not null"), "work")
        site.run("backup", "live.zip")
        assert sum(map(len, working)) == 1200
    whole = site.run("campaign", "export", "study")

    assert "add --replace" in refusal(site, "restore", "live.zip")
    replaced = site.run("restore", "live.zip", "--replace").decode().split()[-1]
    finished = site.count("labelling_task", "finished_at is not null")
    assert before <= finished < 1200
    assert site.count("labelling_item", ANSWERED) == 4 * finished
    assert site.client(labelers[0]["token"]).post("/api/v1/campaigns/study/next").is_success
    site.run("restore", replaced, "--replace")
    assert site.run("campaign", "export", "study") == whole
    site.create_campaign("later", response_rows(1))


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-100], lambda data: data[:999] + b"?!" + data[1001:]]
)
def test_a_damaged_backup_changes_nothing(site, damage):
    assert "There is no site here" in refusal(site, "backup", "b.zip")
    site.create_campaign("study", response_rows(1))
    site.run("backup", path := site.folder / "b.zip")
    assert "there already" in refusal(site, "backup", path)
    path.write_bytes(damage(path.read_bytes()))
    assert "is damaged" in refusal(site, "restore", path, "--replace")
    assert site.count("campaigns_response") == 5


def test_a_missing_checkpoint_is_named_and_the_labels_are_still_saved(site, site_with, checkpoints):
    site.create_campaign("study", response_rows(1))
    site.run("model", "add", checkpoints("seq2seq"), "--name", "lost")
    next(site.home.glob("files/checkpoints/*/seq2seq.safetensors")).unlink()
    assert "lacks files of the models lost" in refusal(site, "backup", "b.zip")
    assert (other := site_with("other")).start("restore", site.folder / "b.zip").wait(60) == 0
    assert ("the files of lost" in other.log, other.count("campaigns_response")) == (True, 5)


def test_restoring_over_a_damaged_database_says_what_to_do(site):
    site.create_campaign("study", response_rows(1))
    site.run("backup", "b.zip")
    (site.home / "rejoinder.sqlite3").write_bytes(b"damaged" * 1000)
    assert "rejoinder.sqlite3* out of the home" in refusal(site, "restore", "b.zip", "--replace")
    for path in site.home.glob("rejoinder.sqlite3*"):
        path.unlink()
    site.run("restore", "b.zip")
    assert site.count("campaigns_response") == 5


@pytest.mark.parametrize("command", ["login-link admin", "migrate"])
def test_an_upgrade_first_backs_up_the_embedded_database(site, site_with, command):
    site.create_campaign("study", response_rows(1))
    site.run("migrate", "demo", "zero")  # As an earlier release would have left it.
    site.run(*command.split())
    assert site.count("demo_question") == 0
    [backup] = site.home.glob("backups/*-before-upgrade.zip")
    (other := site_with("other")).run("restore", backup)
    assert other.count("campaigns_response") == 5


def test_a_database_of_a_later_release_is_left_alone(site):
    site.run("login-link", "admin")
    with closing(sqlite3.connect(site.home / "rejoinder.sqlite3")) as database, database:
        database.execute("insert into django_migrations values (999, 'jobs', '9999_later', '')")
    assert "from a later release" in refusal(site, "serve", "--port", site.port)
