"""A judge with a real worker and browser, and a scripted server. All verdicts are simulated."""

import os
import signal
from threading import Event

from playwright.sync_api import expect

import rejoinder
from benchmarks.services import wait_for
from tests.support.endpoint import judging
from tests.support.files import response_rows
from tests.support.labelers import label_everything
from tests.system.pages import assert_accessible
from tests.system.test_backups import archive_of
from tests.system.test_demo import signed_in_page

BY_TEXT = judging(lambda seen, _name: "Bad" if seen["response"] == "我不知道" else "Good")


def test_a_judge_that_hangs_is_cancelled_and_resumed_and_the_dashboard_follows(
    site, endpoint, context
):
    may_answer = Event()
    endpoint.script = lambda body: (
        ("response_format" not in body or may_answer.wait(60)) and BY_TEXT(body)
    )
    _admin, page = signed_in_page(context, site.serve())
    site.run("model", "endpoint", "critic", "--url", endpoint.url, "--model", "m")
    labeler = site.create_campaign("study", response_rows(12), "--overlap", 1)[0]
    page.goto(f"{site.address}/campaigns/study/set-up/")
    page.get_by_role("link", name="Judges and metrics").click()
    page.get_by_role("link", name="Ask a judge").click()
    expect(page.get_by_label("Language model")).to_contain_text("requests needed: 48")
    assert_accessible(page)
    page.get_by_label("Requests, at most").fill("48")
    page.get_by_role("button", name="Send the requests").click()
    wait_for(lambda: len(endpoint.requests) == 1 + 4, "the trial and four requests")
    label_everything(site.address, "study", labeler["token"], labeler["name"])
    page.get_by_role("button", name="Cancel").click()
    may_answer.set()
    wait_for(lambda: site.count("results_judgereply") == 4, "the late replies")
    assert_accessible(page)

    results = context.new_page()
    results.goto(f"{site.address}/campaigns/study/results/judges/")
    expect(results.locator("#results")).to_contain_text(
        "critic (model-labelled) has scored nothing"
    )
    page.get_by_role("button", name="Resume").click()
    expect(results.locator("#results")).not_to_contain_text("has scored nothing", timeout=60_000)
    assert len(endpoint.requests) == 1 + 48
    assert_accessible(results)
    results.get_by_role("link", name="Let it assist").click()
    expect(
        results.get_by_role("heading", name="Assisted by critic (model-labelled)")
    ).to_be_visible()


def test_a_judge_outlives_its_worker_and_a_backup_keeps_all_scorers(
    either_stack, site_with, endpoint
):
    site, may_answer = either_stack.serve(), Event()
    endpoint.script = lambda body: (
        (len(endpoint.requests) <= 30 or may_answer.wait(60)) and BY_TEXT(body)
    )
    has_own_workers = "REDIS_URL" in site.environment
    if has_own_workers:
        site.start("worker", "--queue", "batch")
    site.run("model", "endpoint", "critic", "--url", endpoint.url, "--model", "m", "--no-wait")
    labeler = site.create_campaign("study", response_rows(30), "--overlap", 1)[0]
    with rejoinder.Client(site.address, site.run("api-token", "admin").decode()) as client:
        campaign = client.campaign("study")
        assert campaign.requests_to_judge() == {"critic": 120}
        campaign.judge("critic", at_most=120)
        wait_for(lambda: endpoint.busy == 4 and len(endpoint.requests) > 30, "the hang")
        kept, sent = site.count("results_judgereply"), len(endpoint.requests)
        os.kill(site.worker_pids()[-1], signal.SIGKILL)
        may_answer.set()
        if has_own_workers:
            site.start("worker", "--queue", "batch")
        wait_for(lambda: campaign.scorers()[0]["judge"]["state"] == "done", "the verdicts")
        assert len(endpoint.requests) - sent == 120 - kept < 100

        for name in ("length", "spare"):
            rows = response_rows(30)[1:]
            keys = ("post", "system", "response", "scorer", "score")
            campaign.upload_scores(
                [dict(zip(keys, (*r, name, len(r[2])), strict=True)) for r in rows]
            )
        campaign.remove_scorer("spare")
        assert [each["scores"] for each in campaign.scorers()] == [150, 150]
    label_everything(site.address, "study", labeler["token"], labeler["name"])
    site.run("backup", "all.zip")
    restored = site_with("restored")
    restored.run("restore", site.folder / "all.zip")
    assert archive_of(restored)["scores.jsonl"] == archive_of(site)["scores.jsonl"]
    assert b"needs 0 requests" in restored.run("campaign", "judge", "study", "critic")
