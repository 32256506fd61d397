import uuid

import pytest
from django.test import Client
from django.urls import get_resolver, reverse

from annotation.accounts.links import login_link
from annotation.accounts.tokens import new_api_token
from annotation.campaigns.fills import TrainedSystem
from annotation.campaigns.labelers import invite_link, token_of
from annotation.campaigns.models import Crowd
from annotation.demo.surveys import start_survey
from annotation.managing.routes import OPERATIONS
from annotation.results.pages.views import TABS
from annotation.results.scorers.judges import Backlog, start_judging
from annotation.trained.actions import add_checkpoint, add_language_model, start_training
from annotation.trained.models import TrainedModel
from annotation.uploads.models import Upload
from models_core.corpus import Corpus, Pair
from models_core.files.source import UserFile
from models_core.language_models.settings import Endpoint
from models_core.settings import TrainingSettings
from tests.support.commands import refusal, run
from tests.support.files import MARK

NOWHERE = "http://127.0.0.1/v1"  # Never asked.

SITE = {"site admin"}
ADMINS = SITE | {"admin"}
READERS = ADMINS | {"researcher"}
SIGNED_IN = READERS | {"outsider"}
LABELER = {"labeler"}
EVERYONE = SIGNED_IN | LABELER | {"anonymous"}

PAGES = ("campaign", "set-up", "review", "people", "quality", "preview", "scorers")
WHO_MAY = {
    "sign-in": ("get", EVERYONE),
    "sign-out": ("post", SIGNED_IN),
    "welcome": ("get", EVERYONE),
    "language": ("post", EVERYONE),
    "join": ("get", EVERYONE),
    "health": ("get", EVERYONE),
    "workers": ("get", SITE),
    "home": ("get", SIGNED_IN),
    "models": ("get", SITE),
    "train": ("post", SITE),
    "cancel-training": ("post", SITE),
    "resume-training": ("post", SITE),
    "try-model": ("post", SITE),
    "api-trial": ("post", SITE),
    "keep-model": ("post", SITE),
    "delete-model": ("post", SITE),
    "model": ("get", SITE),
    **dict.fromkeys(("add-endpoint", "add-hugging-face", "move-endpoint"), ("post", SITE)),
    **dict.fromkeys(("api-add-endpoint", "api-add-hugging-face", "demo-public"), ("post", SITE)),
    "demo": ("get", SIGNED_IN),
    "demo-ask": ("post", EVERYONE),  # It takes only the systems on offer.
    "demo-answers": ("post", EVERYONE),
    "mechanisms": ("get", READERS),  # Of a model in this campaign, which is open.
    **dict.fromkeys(("cancel-survey", "resume-survey"), ("post", SITE)),
    "add-model": ("post", SITE),
    "new-campaign": ("post", SITE),
    "crowd": ("get", EVERYONE),
    "decline": ("get", EVERYONE),
    "api-schema": ("get", EVERYONE),
    "api-docs": ("get", SIGNED_IN),
    **dict.fromkeys(PAGES, ("get", ADMINS)),
    **dict.fromkeys(OPERATIONS, ("post", ADMINS)),
    **{f"api-{name}": ("post", ADMINS) for name in OPERATIONS},
    **{f"api-{name}": ("get", ADMINS) for name in ("campaign", "review", "preview", "quality")},
    "api-judge-requests": ("get", ADMINS),
    "api-results": ("get", READERS),
    "api-download": ("get", READERS),
    "api-upload-labels": ("post", SITE),
    "upload-labels": ("post", SITE),
    "upload": ("get", {"admin"}),  # Who sent it.
    "api-campaigns": ("post", SITE),
    "api-models": ("get", ADMINS | {"outsider"}),  # Who runs another campaign.
    "api-progress": ("get", LABELER),
    "join-as-member": ("post", ADMINS),
    "criteria-preview": ("post", ADMINS),
    **dict.fromkeys(TABS, ("get", READERS)),
    "download": ("get", READERS),
    "label": ("get", LABELER),
    "api-next": ("post", LABELER),
    "api-task": ("patch", LABELER),
}


def test_every_route_is_in_the_table():
    assert {name for name in get_resolver().reverse_dict if isinstance(name, str)} == set(WHO_MAY)


@pytest.mark.parametrize("person", sorted(EVERYONE))
@pytest.mark.parametrize("route", WHO_MAY)
def test_a_route_admits_only_its_roles(
    route, person, campaign_of, scripts_of, signed_in, checkpoints
):
    corpus = Corpus("c", [Pair(*"ab"), Pair(*"cd")])
    model = start_training(name="L1", corpus=corpus, settings=TrainingSettings("seq2seq"))
    campaign = campaign_of(trained=[TrainedSystem(model, "seq2seq")])
    campaign.stage = "open"
    campaign.save()
    script = scripts_of(campaign)[0]
    values = {
        "slug": "study",
        "name": "labels" if "download" in route else "L1",
        "fill_id": campaign.fills.get().pk,
        "system_id": campaign.systems.first().pk,
        "key": Crowd.objects.create(campaign=campaign, key="k", tasks_each=1).key,
        "task_id": script.take()["id"],
        "token": token_of(script.labeler),
        "ticket": uuid.uuid4(),
        "uidb64": "x",
        "upload_id": uuid.uuid4(),
        "format_name": "csv",
    }
    if route in {"move-endpoint", "api-trial"}:
        values["name"] = add_language_model(
            name="e", settings=Endpoint(model="m", url=NOWHERE)
        ).name
    if route.endswith(("-scorer", "cancel-judge", "retry-judge")):
        judge = add_language_model(name="e", settings=Endpoint(model="m", url=NOWHERE))
        values["scorer_id"] = start_judging(Backlog(campaign), judge, at_most=99).scorer_id
    if route.endswith("-survey"):
        model = add_checkpoint(name="e", local=checkpoints("marm-4"))
        start_survey(model, "marm-4", posts=UserFile("p.txt", b"hi"), answering=1)
        values |= {"name": "e", "system": "marm-4"}
    if route == "mechanisms":
        values["name"] = add_checkpoint(name="e", local=checkpoints("marm-4")).name
        campaign.fills.update(model=TrainedModel.objects.get(name="e"))
    client = Client()
    if person == "labeler":
        client.post(invite_link(script.labeler))
    elif person == "outsider":
        elsewhere = campaign_of("elsewhere")
        client = signed_in("someone", elsewhere, "admin")
        client.post(invite_link(elsewhere.labelers.first()))
    elif person != "anonymous":
        client = signed_in(
            "someone", *([] if person in SITE else [campaign, person]), site_admin=person in SITE
        )

    if route == "upload":
        sender = client.user if person == "admin" else signed_in("sender").user
        Upload.objects.create(pk=values["upload_id"], user=sender, files=[])
    if person in SIGNED_IN and route.startswith("api-"):
        client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {new_api_token(client.user)}"
    elif person == "labeler" and route.startswith("api-"):
        client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {values['token']}"

    method, allowed = WHO_MAY[route]
    parameters = get_resolver().reverse_dict[route][0][0][1]
    response = getattr(client, method)(
        reverse(route, kwargs={name: values[name] for name in parameters})
    )
    sent_to_sign_in = response.get("Location", "").startswith("/sign-in/?next=")
    refused = response.status_code in {401, 403, 404} or sent_to_sign_in
    assert refused == (person not in allowed), response
    if person in {"labeler", "anonymous", "outsider"}:
        assert MARK not in response.serialize().decode()


def test_the_home_page_lists_only_ones_own_campaigns(campaign_of, signed_in):
    campaign_of("secret-study")
    page = signed_in("reader", campaign_of("mine"), "researcher").get("/").text
    assert "/campaigns/mine/results/" in page
    assert "secret-study" not in page


def test_a_login_link_survives_a_preview_and_works_once(signed_in):
    link = login_link(signed_in("ada").user)
    Client().get(link, follow=True)
    client = Client()
    form = client.get(link).url
    assert "too short" in client.post(form, {"new_password1": "k9!", "new_password2": "k9!"}).text
    home = client.post(
        form, {"new_password1": "correct horse", "new_password2": "correct horse"}, follow=True
    )
    assert "Sign out" in home.text
    assert "This link is used up" in Client().get(link, follow=True).text


def test_the_command_gives_links_and_creates_only_when_asked():
    assert "/welcome/" in run("login-link", "admin").stdout
    assert "no user named ada" in refusal("login-link", "ada")
    assert "/welcome/" in run("login-link", "ada", "--site-admin").stdout


def test_guessing_locks_one_name_and_not_the_whole_address(signed_in):
    for name in ("ada", "bo"):
        user = signed_in(name).user
        user.set_password("right")
        user.save()

    def attempt(name, password):
        return Client().post("/sign-in/", {"username": name, "password": password}).status_code

    assert [attempt("ada", "wrong") for _ in range(10)] == [200] * 9 + [429]
    assert [attempt(name, "right") for name in ("ada", "ADA", "bo", "Bo")] == [429, 429, 302, 302]


def test_replacing_a_link_shuts_out_its_token_and_its_browsers_but_keeps_the_work(script, owner):
    old_link, browser, task = invite_link(script.labeler), Client(), script.take()
    browser.post(old_link)
    owner.post("/campaigns/study/labelers/L1/renew/")
    assert browser.get(old_link).status_code == 404
    for client in (browser, script.client):
        assert client.post("/api/v1/campaigns/study/next").status_code == 401
    script.labeler.refresh_from_db()
    browser.post(invite_link(script.labeler))
    assert browser.post("/api/v1/campaigns/study/next").json()["task"] == task


def test_a_token_is_not_in_the_database(script):
    assert token_of(script.labeler) not in str(vars(script.labeler))


def test_a_browser_session_needs_the_csrf_token(script):
    browser = Client(enforce_csrf_checks=True)
    browser.get(invite_link(script.labeler))
    csrf = {"X-CSRFToken": browser.cookies["rejoinder_csrf"].value}
    browser.post(invite_link(script.labeler), headers=csrf)
    request = ("/api/v1/campaigns/study/next", {}, "application/json")
    assert browser.post(*request).status_code == 403
    assert browser.post(*request, headers=csrf).status_code == 200


def test_a_revoked_link_opens_nothing_until_a_new_one_is_made(script, api):
    script.finish()
    [revoked, *_] = api("/study/labelers/L1/revoke", {})["labelers"]
    assert (revoked["revoked"], revoked["link"]) == (True, None)
    assert "detail" in script.next()
    assert api("/study/results")["labelers"] == 1
    [renewed, *_] = api("/study/labelers/L1/renew", {})["labelers"]
    assert "detail" in script.next()
    assert Client().post(renewed["link"], follow=True).status_code == 200


def test_a_member_who_is_removed_loses_access_but_their_labels_stay(
    campaign, api, signed_in, scripts_of
):
    member = signed_in("lead", campaign, "admin")
    member.post("/campaigns/study/join/")
    scripts_of(campaign)[-1].finish()
    assert (
        "no other member" in member.post("/campaigns/study/members/remove/", {"name": "lead"}).text
    )
    demotion = {"name": "lead", "role": "researcher"}
    assert "Only another admin" in member.post("/campaigns/study/members/", demotion).text
    assert api("/study/members/remove", {"name": "lead"})["members"] == []
    assert member.get("/campaigns/study/").status_code == 404
    assert api("/study/results")["labelers"] == 1
