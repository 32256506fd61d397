"""A sample of pairs on a real server, with several simulated labelers at once."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from tests.support.pairs import BETTER, pair_rows, simulated_item
from tests.system.test_backups import archive_of


def vote_on_everything(site, labeler):
    with site.client(labeler["token"]) as api:
        while task := api.post("/api/v1/campaigns/study/next").raise_for_status().json()["task"]:
            answers = [simulated_item(item, (BETTER,)) for item in task["responses"]]
            body = {"answers": answers, "done": True}
            api.patch(f"/api/v1/tasks/{task['id']}", json=body).raise_for_status()


def test_a_sample_stays_balanced_under_labelers_at_once_and_survives_a_backup(site_with, postgres):
    site = site_with("old", DATABASE_URL=postgres.new_database()).serve()
    design = ("--criteria", "side-by-side", "--pairs-a-post", 2, "--overlap", 2, "--labelers", 6)
    labelers = site.create_campaign("study", pair_rows(30), *design)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(vote_on_everything, [site] * 6, labelers))
    met = site.query(
        "select one.system_id, other.system_id from campaigns_pairing"
        " join campaigns_response one on one.id = first_id"
        " join campaigns_response other on other.id = second_id"
    )
    assert sorted(Counter(met).values()) == [10] * 6
    assert (
        site.count("labelling_item", "swapped") == site.count("labelling_item", "not swapped") == 60
    )

    site.run("backup", "1.zip")
    (restored := site_with("new")).run("restore", site.folder / "1.zip")
    assert archive_of(restored) == archive_of(site)
    assert restored.count("campaigns_pairtally") == 1
