import json
import os
import signal

import pytest

from benchmarks import planted
from benchmarks.services import redis_server, wait_for
from models_core.checkpoint import Checkpoint
from models_core.generation import generate

POSTS = list(dict.fromkeys(post for _, post, _ in planted.posts(200, seed=5)))


def start_fill(site, checkpoint, posts=POSTS):
    (site.folder / "posts.txt").write_text("\n".join(posts))
    site.run("model", "add", checkpoint, "--name", "erm")
    site.run(
        "campaign",
        "create",
        "study",
        "--posts",
        "posts.txt",
        "--system",
        "erm:erm-25-all",
        "--beam",
        60,
    )


def start_worker_if_not_embedded(site):
    if "REDIS_URL" in site.environment:
        site.start("worker")


def freeze_in_the_middle_of_a_job(site, after):
    """Stop the worker where it holds a job, and return its process id and the job's."""
    wait_for(after, "some progress")
    pid = site.worker_pids()[-1]

    def caught():
        os.kill(pid, signal.SIGSTOP)
        running = site.query("select id from jobs_job where state = 'running'")
        return running or os.kill(pid, signal.SIGCONT)

    return pid, wait_for(caught, "a running job")[0][0]


def is_open(site):
    return site.count("campaigns_campaign", "stage = 'open'")


def is_gone(pid):
    return not os.popen(f"ps -o stat= -p {pid}").read().strip().strip("Zs")


def test_a_fill_survives_a_kill_of_its_worker(either_stack, checkpoints):
    site = either_stack.serve()
    start_fill(site, checkpoints("erm-25"))
    start_worker_if_not_embedded(site)
    pid, job = freeze_in_the_middle_of_a_job(
        site, lambda: site.count("jobs_job", "state = 'done'") >= 2
    )
    finished = site.query("select id, text from campaigns_response")
    os.kill(pid, signal.SIGKILL)
    start_worker_if_not_embedded(site)
    wait_for(lambda: is_open(site), "the fill")

    assert site.query("select id from jobs_job where attempt > 1") == [(job,)]
    assert set(finished) < set(site.query("select id, text from campaigns_response"))
    undisturbed = generate(
        Checkpoint.load(checkpoints("erm-25")), POSTS, system="erm-25-all", beam=60
    )
    stored = site.query("select text from campaigns_response order by post_id, rank")
    assert stored == [(each.text,) for reply in undisturbed for each in reply.responses]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "kill -9"])
def test_stopping_the_server_stops_its_worker_and_training_goes_on_at_the_next_start(
    site_with, stop
):
    # So long that only a job that was handed back can go on in time.
    site = site_with(REJOINDER_WORKER_TIMEOUT="600").serve()
    admin = site.admin()
    site.start_training(admin, planted.pairs(2000), epochs=9)
    wait_for(lambda: site.count("trained_trainedmodel", "folder != ''"), "the first epoch")
    site.server.send_signal(stop)
    assert site.server.wait(30) == (0 if stop == signal.SIGINT else -stop)
    wait_for(lambda: is_gone(site.worker_pids()[0]), "the worker to end")
    assert site.query("select state from jobs_job where task = 'train'") == [("queued",)]

    site.serve()
    wait_for(lambda: site.count("trained_trainedmodel", "ready"), "the training")
    [(folder,)] = site.query("select folder from trained_trainedmodel")
    card = json.loads((site.folder / "home/files" / folder / "checkpoint.json").read_text())
    assert [epoch["number"] for epoch in card["parts"]["erm-25"]["epochs"]] == list(range(1, 10))
    assert "Traceback" not in site.log


def test_jobs_queued_while_redis_was_down_run_when_it_is_back(site_with, checkpoints):
    with redis_server() as redis:
        site = site_with(REDIS_URL=redis.url).serve()
        site.start("worker")
        wait_for(site.worker_pids, "the worker")
        redis.kill()
        start_fill(site, checkpoints("erm-25"), POSTS[:15])
        redis.start()
        wait_for(lambda: is_open(site), "the fill")
        site.stop()
    assert site.count("campaigns_response") == 15 * 25


def test_a_worker_that_ends_a_job_while_redis_is_down_takes_more_afterwards(site_with, checkpoints):
    with redis_server() as redis:
        site = site_with(REDIS_URL=redis.url).serve()
        site.start("worker")
        start_fill(site, checkpoints("erm-25"), POSTS[:100])
        pid, job = freeze_in_the_middle_of_a_job(site, site.worker_pids)
        redis.kill()
        os.kill(pid, signal.SIGCONT)
        wait_for(lambda: site.count("jobs_job", f"id = {job} and state = 'done'"), "its job")
        wait_for(lambda: "Connection to broker lost" in site.log, "the worker to notice")
        redis.start()
        wait_for(lambda: is_open(site), "the fill", 40)
        site.stop()
