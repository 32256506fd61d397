import os
import signal
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from benchmarks.services import wait_for
from tests.support.files import response_rows
from tests.support.labelers import label_everything


def reader_of(site):
    lists = Path(f"/proc/{site.server.pid}/task").glob("*/children")
    children = [int(pid) for each in lists for pid in each.read_text().split()]
    return next(
        pid for pid in children if b"spawn_main" in Path(f"/proc/{pid}/cmdline").read_bytes()
    )


def test_researchers_who_wait_for_a_stuck_reader_hold_up_no_labeler_and_it_is_replaced(site):
    [labeler] = site.serve().create_campaign("study", response_rows(3), "--labelers", 1)
    admin, results = site.admin(), "/campaigns/study/results/"
    os.kill(reader := reader_of(site), signal.SIGSTOP)
    with ThreadPoolExecutor(20) as pool:
        replies = as_completed([pool.submit(admin.get, results) for _ in range(20)])
        try:
            assert {next(replies).result().headers["Refresh"] for _ in range(14)} == {"3"}
            assert admin.get(results, headers={"Results-Version": "old"}).status_code == 204
            assert len(label_everything(site.address, "study", labeler["token"])) == 3
        finally:
            os.kill(reader, signal.SIGKILL)
        assert sorted(each.result().status_code for each in replies) == [200] * 5 + [503]

    assert [admin.head(path).status_code for path in (results, "/health", results)] == [200] * 3
    exported = admin.get("/campaigns/study/labels.csv").content
    assert exported == site.run("campaign", "export", "study")
    assert site.client().get(results).url.path == "/sign-in/"
    state = Path(f"/proc/{reader_of(site)}/stat")
    site.server.kill()
    wait_for(lambda: not state.exists() or " Z " in state.read_text(), "the reader to end")
