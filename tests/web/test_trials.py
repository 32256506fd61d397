"""A language model's trial, and what a fill does about a server's faults."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.campaigns.models import Fill, Reply, Response
from annotation.jobs import sweep
from annotation.jobs.models import Job
from annotation.trained.models import TrainedModel
from annotation.trained.trials import cancel_with_trial
from models_core.language_models.prompts import TRIAL
from models_core.text.turns import TURN_BREAK
from rejoinder.commands import trials
from tests.support.commands import refusal, run
from tests.support.endpoint import completion, echo
from tests.support.jobs import send_to_preview
from worker import trials as trial_job

WRONG_MODEL = (404, {}, {"error": {"message": "model 'm' not found", "type": "api_error"}})


@pytest.fixture
def create(endpoint, tmp_path):
    """Add the model `m`, and make the campaign `study` of six posts. No job has run yet."""

    def made(*options):
        run("model", "endpoint", "m", "--model", "served", "--url", endpoint.url, *options)
        (posts := tmp_path / "posts.txt").write_text("\n".join(f"post {n}" for n in range(6)))
        return run("campaign", "create", "study", "--posts", posts, "--system", "m")

    return made


@pytest.fixture
def workers(work, monkeypatch):
    """Workers that do their jobs while a command waits."""
    sweep.check_in(worker="both", queues=["batch", "quick"])
    monkeypatch.setattr(trials, "time", type("Clock", (), {}))
    trials.time.monotonic, trials.time.sleep = (lambda: 0), (lambda _seconds: work(1))


def last_turns(endpoint):
    return [each.body["messages"][-1]["content"] for each in endpoint.requests]


def retry(api):
    return api(f"/study/fills/{Fill.objects.get().pk}/retry", {})


def test_a_fill_waits_for_one_trial_and_tells_its_requests(create, endpoint, work, api, owner):
    assert "will make to m: 12." in create("--responses", 2).stderr
    [fill] = api("/study")["fills"]
    assert (fill["requests"], fill["trial"]["state"], fill["trial"]["reply"]) == (
        12,
        "queued",
        None,
    )
    work(task="fill")
    assert endpoint.requests == []

    work(1)
    assert last_turns(endpoint) == TRIAL.turns
    page = owner.get("/campaigns/study/").text
    assert "makes in all: 12." in page
    assert "About This is a trial of Rejoinder. Please greet us in one sentence." in page
    work()
    assert len(endpoint.requests) == 1 + 12
    assert "About post" not in json.dumps(api("/study")["fills"]) + owner.get("/models/m/").text


def test_the_preview_of_a_new_campaign_tells_its_requests(create, owner):
    create("--responses", 3)
    posts = SimpleUploadedFile("posts.txt", b"a\nb\nc\nd\ne")
    usual = owner.get("/new-campaign/").context["form"]
    form = {each.name: each.value() for each in usual if each.value() is not None}
    chosen = {"slug": "new", "posts": posts, "trained": "m:chat", "sample": 4}
    page = send_to_preview(owner, "/new-campaign/", form | chosen).text
    assert "will make to language models: 12." in page


def test_a_failed_trial_holds_the_fill_until_retry(create, endpoint, work, api, owner):
    endpoint.script = lambda _body: WRONG_MODEL
    create()
    work()
    [fill] = api("/study")["fills"]
    assert (fill["state"], len(endpoint.requests)) == ("failed", 1)
    assert "404. model 'm' not found. Check the model's name." in fill["error"]
    assert "Retry" in owner.get("/campaigns/study/").text
    assert "Ready" not in owner.get("/models/").text

    endpoint.script = echo
    retry(api)
    work()
    assert api("/study")["stage"] == "open"
    assert "Ready" in owner.get("/models/").text


def test_the_command_shows_the_reply_or_else_adds_nothing(endpoint, workers):
    adding = ("model", "endpoint", "m", "--model", "qwen3", "--url", endpoint.url)
    endpoint.script = lambda _body: WRONG_MODEL
    assert "model 'm' not found" in refusal(*adding)
    assert "UNSET_API_KEY holds no key" in refusal(*adding, "--key-variable", "UNSET_API_KEY")
    assert not TrainedModel.objects.exists()
    assert not Job.objects.exists()

    endpoint.script = lambda _body: completion("Paris.")
    said = run(*adding).stderr
    assert 'replied: "Paris."' in said
    assert "answered as served-1 fp7. Check that this is qwen3" in said
    endpoint.script = lambda _body: (401, {}, {})
    assert "It needs a key" in refusal("model", "try", "m")


def test_a_folder_that_does_not_exist_is_not_ready(owner, work, tmp_path):
    run("model", "hugging-face", "gone", "--model", tmp_path / "gone")
    work()
    page = owner.get("/models/gone/").text
    assert "no such folder" in page
    assert "Ready" not in page


def test_a_silent_trial_leaves_the_quick_queue_and_cancel_ends_it(
    create, endpoint, work, api, monkeypatch
):
    monkeypatch.setattr(trial_job, "QUICK_SECONDS", 0.2)
    monkeypatch.setattr(trials, "PATIENCE_SECONDS", 0)
    sweep.check_in(worker="both", queues=["batch", "quick"])
    endpoint.script = lambda body: endpoint.over.wait() and echo(body)
    create()
    work(queue="quick")
    assert "was silent for 0.2 seconds" in api("/study")["fills"][0]["delay"]
    fill = Fill.objects.get()
    cancel_with_trial(fill.run, fill.model)
    work()
    assert (api("/study")["fills"][0]["state"], len(endpoint.requests)) == ("cancelled", 1)


def test_the_api_starts_a_trial_whose_error_is_in_the_askers_language(create, endpoint, work, api):
    create()
    work()
    endpoint.script = lambda _body: WRONG_MODEL
    assert api.client.get("/api/v1/models/m/trial").json()["made_by"] == "served-1 fp7"
    started = api.client.post("/api/v1/models/m/trial", HTTP_ACCEPT_LANGUAGE="zh-hans").json()
    assert (started["state"], started["reply"]) == ("queued", None)
    assert Job.objects.get(task="trial").arguments == {"language": "zh-hans"}
    work()
    assert "model 'm' not found" in api.client.get("/api/v1/models/m/trial").json()["error"]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (completion("So", "insufficient_system_resource"), "insufficient_system_resource"),
        ((200, {}, {"error": {"message": "Provider is down"}}), "Provider is down"),
        ((400, {}, {"error": {"message": "Your credit balance is too low"}}), "credit balance"),
        ((400, {}, {"error": {"message": "账户欠费"}}), "账户欠费"),
    ],
)
def test_a_fault_of_the_servers_is_shown_and_retry_asks_for_the_rest(
    create, endpoint, work, api, fault, message
):
    create("--concurrency", 1)
    endpoint.script = lambda body: fault if len(endpoint.requests) > 5 else echo(body)
    work()
    assert message in api("/study")["fills"][0]["error"]
    assert not Reply.objects.exclude(problem="").exists()

    endpoint.script, endpoint.requests = echo, []
    retry(api)
    work()
    assert last_turns(endpoint) == ["post 4", "post 5"]
    assert (api("/study")["stage"], Response.objects.count()) == ("open", 6)


def test_one_moderated_post_is_reported_and_the_rest_are_filled(create, endpoint, work, api, owner):
    flagged = (403, {}, {"error": {"code": 403, "message": "Your input was flagged"}})
    endpoint.script = lambda body: flagged if "post 2" in str(body) else echo(body)
    create()
    work()
    [finding] = [each for each in api("/study/review")["findings"] if each["kind"] == "unusable"]
    assert finding["posts"] == ["3"]
    assert "Your input was flagged" in owner.get("/campaigns/study/", follow=True).text
    assert run("campaign", "accept", "study").exit_code == 0
    assert (api("/study")["stage"], Response.objects.count()) == ("open", 5)


def test_the_record_says_that_no_seed_was_used_if_the_server_refused_it(
    create, endpoint, work, api, owner
):
    unknown = (400, {}, {"error": {"message": 'Unknown name "seed"'}})
    endpoint.script = lambda body: unknown if "seed" in body else echo(body)
    create("--temperature", 0.5)
    work()
    assert list(Response.objects.values_list("seed", flat=True)) == [None] * 6
    assert json.loads(api("/study/results")["about"]["sources"]["m"]) == {
        "model": "served",
        "responses": 1,
        "temperature": 0.5,
        "left_to_server": ["top_p", "seed"],
    }
    assert "refuses a seed" in owner.get("/models/m/").text


def test_a_play_that_broke_off_goes_on_from_its_last_turn(create, endpoint, work, api):
    create("--concurrency", 1)
    post = Fill.objects.get().campaign.posts.order_by("pk").first()
    post.turns, post.roles = ["Be a cat.", "one", "two"], ["system", "user", "user"]
    post.save()
    assert api("/study")["fills"][0]["requests"] == 7
    endpoint.script = lambda body: (402, {}, {}) if "two" in str(body) else completion("First")
    work()

    endpoint.script, endpoint.requests = lambda _body: completion("Second"), []
    retry(api)
    work()
    sent = [each["content"] for each in endpoint.requests[0].body["messages"]]
    assert (sent, len(endpoint.requests)) == (["Be a cat.", "one", "First", "two"], 6)
    assert post.responses.get().text == f"First{TURN_BREAK}Second"
