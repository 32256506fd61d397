import re

import pytest
from django.test import Client
from django.urls import get_resolver
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema
from jsonschema import Draft4Validator

from annotation.managing.routes import OPERATIONS
from tests.support.commands import refusal, run
from tests.support.files import csv_file, response_rows
from tests.web.test_quality import PRACTICE


def test_the_schema_is_valid_and_has_every_route():
    GENERATOR_STATS.reset()
    schema = Client().get("/api/schema.json").json()
    validate_schema(schema)
    assert not GENERATOR_STATS  # No warning.
    routes = {
        "/" + re.sub(r"%\((\w+)\)s", r"{\1}", found[0][0][0])
        for name, found in get_resolver().reverse_dict.items()
        if isinstance(name, str) and found[0][0][0].startswith("api/v1/")
    }
    assert set(schema["paths"]) == routes


def strict(shape):
    """OpenAPI's `nullable` as JSON Schema has it, and no field that the schema does not name."""
    if isinstance(shape, list):
        return list(map(strict, shape))
    if not isinstance(shape, dict):
        return shape
    made = {key: strict(value) for key, value in shape.items()}
    if "properties" in shape and shape.get("type") == "object":
        made["additionalProperties"] = False
    return {"anyOf": [{"type": "null"}, made]} if shape.get("nullable") is True else made


def test_replies_are_as_the_schema_says(campaign_of, scripts_of, api):
    schema = strict(Client().get("/api/schema.json").json())
    script = scripts_of(campaign_of(practice=csv_file(PRACTICE)))[0]

    def check(path, method, reply):
        shape = schema["paths"][f"/api/v1{path}"][method]["responses"]["200"]["content"]
        Draft4Validator(shape["application/json"]["schema"] | schema).validate(reply)

    check("/campaigns/{slug}/next", "post", script.next())
    check("/tasks/{task_id}", "patch", script.patch(script.take(), done=True).json())
    script.patch(script.finish_all()[-1], flag="odd")
    check("/campaigns/{slug}/progress", "get", script.progress())
    rows = [("post", "system", "response"), ("第0个帖子", "new", "<unk>")]
    check("/campaigns/{slug}/additions", "post", api("/study/additions", responses=rows))
    check("/campaigns/{slug}/next", "post", script.next())
    check("/campaigns/{slug}/crowd", "post", api("/study/crowd", {"consent": "ok"}))
    check(
        "/campaigns/{slug}/members", "post", api("/study/members", {"name": "a", "role": "admin"})
    )
    for part in ("", "/review", "/preview", "/quality"):
        check(f"/campaigns/{{slug}}{part}", "get", api(f"/study{part}"))
    check("/campaigns", "get", api(""))


def test_a_campaign_is_run_from_start_to_end_with_a_token_from_the_command(api):
    assert "no user named nobody" in refusal("api-token", "nobody")
    made = api("", {"slug": "study", "grouping": "false"}, responses=response_rows(1), status=201)
    assert (made["stage"], made["grouping"], len(made["labelers"])) == ("draft", False, 3)
    assert len(api("/study/invitations", {"count": 2})["labelers"]) == 5
    assert "/welcome/" in api("/study/members", {"name": "ada", "role": "researcher"})["login_link"]
    for stage in ("open", "paused", "closed"):
        assert api("/study/stage", {"stage": stage})["stage"] == stage

    headers = {"Authorization": f"Bearer {run('api-token', 'owner').stdout.strip()}"}
    api("/study", status=401)  # The earlier token.
    assert Client().post("/api/v1/campaigns/study/delete", headers=headers).status_code == 204


@pytest.mark.parametrize(
    ("route", "body", "field"),
    [
        ("settings", {"overlapp": 2}, "overlapp"),
        ("settings", {"overlap": "many"}, "overlap"),
        ("settings", {"grouping": "maybe"}, "grouping"),
        ("settings", {"title": {"a": 1}}, "title"),
        ("settings", [], "detail"),
        ("additions", {"responses": "post,system,response"}, "responses"),
        ("additions", {"trained": ["no:such"]}, "trained"),
    ],
)
def test_a_bad_request_names_its_fault(campaign, api, route, body, field):
    assert list(api(f"/study/{route}", body, status=400)) == [field]


def test_the_docs_page_has_every_operation_and_shows_a_token_once(owner):
    page = owner.post("/api/", {"days": 7}).text
    assert all(
        route.rpartition("/")[2].split(":")[-1].strip(">") in page
        for route, _ in OPERATIONS.values()
    )
    assert not re.search(r'(src|href)="(https?:)?//', page)
    [token] = re.findall(r'value="([0-9a-f]{40})"', page)
    assert token not in owner.get("/api/").text
    assert (
        Client().get("/api/v1/campaigns", headers={"Authorization": f"Bearer {token}"}).json() == []
    )
