"""How many queries each page makes. None may make more for a larger study."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.accounts.tokens import new_api_token
from annotation.campaigns.labelers import invite_link

QUERIES = {
    "/": 5,
    "/models/": 3,
    "/workers/": 7,
    "/health": 3,
    "/demo/": 6,
    "/new-campaign/": 3,
    "/label/{}/": 3,
    "/campaigns/{}/": 18,
    "/campaigns/{}/set-up/": 9,
    "/campaigns/{}/review/": 20,
    "/campaigns/{}/people/": 11,
    "/campaigns/{}/quality/": 11,
    "/campaigns/{}/preview/": 11,
    "/campaigns/{}/settings/": 3,
    "/campaigns/{}/results/": 45,
    "/campaigns/{}/results/by-depth/": 34,
    "/campaigns/{}/results/comparisons/": 37,
    "/campaigns/{}/results/power/": 37,
    "/campaigns/{}/results/agreement/": 34,
    "/campaigns/{}/results/automatic/": 43,
    "/campaigns/{}/results/posts/": 39,
    "/campaigns/{}/results/post/?post=1": 40,
    "/campaigns/{}/results/disputed/": 39,
    "/campaigns/{}/results/exports/": 43,
    "/campaigns/{}/labels.csv": 33,
    "/campaigns/{}/archive.zip": 44,
    "/api/v1/campaigns": 4,
    "/api/v1/campaigns/{}": 28,
    "/api/v1/campaigns/{}/review": 13,
    "/api/v1/campaigns/{}/quality": 12,
    "/api/v1/campaigns/{}/results": 39,
}


def count(action):
    with CaptureQueriesContext(connection) as queries:
        assert action().status_code == 200
    return len([each for each in queries if "SAVEPOINT" not in each["sql"]])


def rows_of(posts, systems):
    rows = [
        (f"p{p}", f"S{s}", f"{s} {k}") for p in range(posts) for s in range(systems) for k in "ab"
    ]
    return [("post", "system", "response"), *rows]


@pytest.mark.parametrize(("posts", "systems", "labelers"), [(3, 2, 3), (14, 5, 7)])
def test_each_page_makes_so_many_queries(
    campaign_of, scripts_of, owner, work, posts, systems, labelers
):
    scripts = scripts_of(campaign_of(rows=rows_of(posts, systems), labelers=labelers))
    while [script.finish(task) for script in scripts if (task := script.take())]:
        pass
    owner.defaults["HTTP_AUTHORIZATION"] = f"Bearer {new_api_token(owner.user)}"
    owner.get("/campaigns/study/results/")
    work()
    owner.post(invite_link(scripts[0].labeler))
    assert {path: count(lambda p=path: owner.get(p.format("study"))) for path in QUERIES} == QUERIES


@pytest.mark.parametrize("systems", [2, 30])
def test_labelling_makes_so_many_queries(campaign_of, scripts_of, systems):
    script = scripts_of(campaign_of(rows=rows_of(3, systems)))[0]
    script.finish()
    dealing = count(lambda: script.client.post("/api/v1/campaigns/study/next"))
    task = script.take()
    answers = [{"response": each["id"], "label": "Bad"} for each in task["responses"]]
    rating = count(lambda: script.patch(task, answers[:1]))
    finishing = count(lambda: script.patch(task, answers, done=True))
    assert (dealing, rating, finishing) == (13, 7, 9)
