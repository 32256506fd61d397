from collections import Counter

import pytest
from django.db import OperationalError, connection
from django.test import Client
from django.utils import timezone

from annotation.campaigns.labelers import invite_link
from annotation.campaigns.lifecycle import move_to
from annotation.labelling.models import Assignment
from annotation.results.pages.views import TABS
from tests.support.files import MARK


@pytest.mark.parametrize("language", ["en", "zh-CN"])
def test_a_marked_system_name_is_in_nothing_sent_to_a_labeler(campaign, script, language):
    browser = Client(headers={"Accept-Language": language})
    task = script.take()
    one = task["responses"][0]["id"]
    sent = [
        browser.get(invite_link(script.labeler)),
        browser.post(invite_link(script.labeler), follow=True),
        browser.post("/api/v1/campaigns/study/next"),
        browser.options("/api/v1/campaigns/study/next"),
        browser.get(f"/api/v1/tasks/{task['id']}"),
        browser.put(f"/api/v1/tasks/{task['id']}"),
        browser.get("/api/v1/campaigns/study/progress"),
        browser.get("/api/schema.json"),
        *(
            script.client.get(f"/api/v1/campaigns/study{part}")
            for part in ("", "/review", "/results")
        ),
        script.patch(task, [{"response": one, "label": "Good"}], client="a", done=True),
        script.patch(task, [{"response": one, "label": "Bad"}], client="b"),
        script.patch(task, [{"response": one, "label": "?"}]),
        *(
            browser.get(f"/campaigns/study/{page}", follow=True)
            for page in (
                "",
                "set-up/",
                "review/",
                "people/",
                *(f"results/{tab.path}" for tab in TABS.values()),
                "results.json",
                "archive.zip",
                "labels.csv",
            )
        ),
        browser.get("/", follow=True),
    ]
    assert {response.status_code for response in sent} == {200, 400, 401, 405, 409}
    for response in sent:
        assert MARK not in response.serialize().decode()


@pytest.mark.parametrize(("fault", "status"), [(OperationalError, 503), (ValueError, 500)])
def test_nor_does_a_failure_of_the_server_tell_its_cause(script, fault, status):
    def fail(execute, sql, *rest):
        if "campaigns_response" in sql:
            raise fault(MARK)
        return execute(sql, *rest)

    script.client.raise_request_exception = False
    with connection.execute_wrapper(fail):
        response = script.client.post("/api/v1/campaigns/study/next")
    assert (response.status_code, MARK in response.serialize().decode()) == (status, False)


def test_a_response_is_only_a_random_id_and_a_text(script):
    task = script.take()
    assert set(task) == {"id", "post", "turns", "responses", "answers"}
    assert all(set(response) == {"id", "text"} for response in task["responses"])


def test_neither_order_nor_ids_follow_the_systems(campaign_of, scripts_of):
    tasks = [
        script.take() for script in scripts_of(campaign_of(posts=1, labelers=120, overlap=120))
    ]
    shown_first = Counter(task["responses"][0]["text"] for task in tasks)
    lowest_id = Counter(
        min(task["responses"], key=lambda each: each["id"])["text"] for task in tasks
    )
    # Each of four texts is expected 30 times. Fewer than 6 has a chance of about 1 in 10^8.
    for counts in (shown_first, lowest_id):
        assert len(counts) == 4
        assert min(counts.values()) >= 6
    assert len({each["id"] for task in tasks for each in task["responses"]}) == 480


def test_invisible_differences_in_form_do_not_reach_a_labeler(campaign_of, scripts_of):
    rows = [
        ("post", "system", "response"),
        ("p", "A", " cafe\u0301\r\nau\xa0lait\n"),
        ("p", "B", "café\nau lait"),
        ("p", "C", "Café\nau lait"),
    ]
    task = scripts_of(campaign_of(rows=rows))[0].take()
    assert sorted(each["text"] for each in task["responses"]) == ["Café\nau lait", "café\nau lait"]


@pytest.mark.parametrize("way_in", ["own button", "invite link"])
def test_an_admin_who_labels_cannot_download_who_wrote_a_post_still_ahead(
    campaign, script, owner, way_in
):
    script.finish()
    assert owner.get("/campaigns/study/labels.csv").status_code == 200
    owner.post(
        "/campaigns/study/join/"
        if way_in == "own button"
        else invite_link(campaign.labelers.all()[1])
    )
    for path in (
        "labels.csv",
        "archive.zip",
        "results/posts/",
        "results/post/?post=1",
        "results/disputed/",
    ):
        refused = owner.get(f"/campaigns/study/{path}")
        assert "You also label this campaign" in refused.text
        assert "我不知道" not in refused.text
    for path in ("", "by-depth/", "comparisons/", "agreement/", "automatic/", "exports/"):
        assert "我不知道" not in owner.get(f"/campaigns/study/results/{path}").text

    task = owner.post("/api/v1/campaigns/study/next").json()["task"]
    answers = [{"response": each["id"], "label": "Bad"} for each in task["responses"]]
    owner.patch(
        f"/api/v1/tasks/{task['id']}", {"answers": answers, "done": True}, "application/json"
    )
    assert owner.get("/campaigns/study/labels.csv").status_code == 200

    script.finish()
    assert owner.get("/campaigns/study/labels.csv").status_code == 403
    move_to(campaign, "closed")
    assert owner.get("/campaigns/study/labels.csv").status_code == 200


def test_nor_from_the_archive_or_from_an_excluded_labelers_work(campaign, script, owner, api):
    owner.post("/campaigns/study/join/")
    assert owner.get("/campaigns/study/archive.zip").status_code == 403
    script.finish()
    api("/study/labelers/L1/exclude", {"reason": "Hasty"})
    for path in ("results/post/?post=1&", "results/posts/?", "labels.csv?"):
        assert owner.get(f"/campaigns/study/{path}excluded=kept").status_code == 403


@pytest.mark.parametrize(("is_own", "status"), [(True, 403), (False, 200)])
def test_a_task_that_lost_its_seat_keeps_the_labels_from_its_holder_alone(
    campaign_of, scripts_of, owner, is_own, status
):
    late, prompt, idle = scripts_of(campaign_of(posts=1, labelers=3, overlap=1))
    late.take()
    Assignment.objects.update(leased_until=timezone.now())
    prompt.finish()
    owner.post(invite_link((late if is_own else idle).labeler))
    assert owner.get("/campaigns/study/labels.csv").status_code == status
