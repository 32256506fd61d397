import re
from datetime import timedelta

from django.test import Client
from django.utils import timezone

from annotation.accounts.models import User
from annotation.campaigns.labelers import invite_link
from annotation.campaigns.models import Labeler
from tests.support.commands import run


def status_with(token):
    return (
        Client().get("/api/v1/campaigns", headers={"Authorization": f"Bearer {token}"}).status_code
    )


def test_a_personal_token_is_stored_hashed_and_expires(owner):
    token = run("api-token", "owner", "--days", 2).stdout.strip()
    user = User.objects.get(username="owner")
    assert (status_with(token), token in str(vars(user))) == (200, False)
    assert timedelta(days=1) < user.api_token_expires_at - timezone.now() < timedelta(days=2)
    User.objects.update(api_token_expires_at=timezone.now())
    assert status_with(token) == 401


def test_a_personal_token_is_revoked_on_its_page_or_by_the_command(owner):
    for revoke in (
        lambda: owner.post("/api/", {"revoke": ""}),
        lambda: run("api-token", "owner", "--revoke"),
    ):
        [token] = re.findall(r'value="([0-9a-f]{40})"', owner.post("/api/", {"days": 1}).text)
        assert status_with(token) == 200
        revoke()
        assert status_with(token) == 401


def test_an_invite_expires_in_every_form_and_an_admin_can_extend_or_renew_it(script, api, owner):
    link, browser, task = invite_link(script.labeler), Client(), script.take()
    browser.post(link)
    Labeler.objects.update(invited_at=timezone.now() - timedelta(days=8))
    assert api("/study/settings", {"link_days": 7})["labelers"][0]["expired"]
    assert "has expired" in browser.get(link).text
    assert "The link has expired" in owner.get("/campaigns/study/people/").text
    for client in (browser, script.client):
        assert client.post("/api/v1/campaigns/study/next").status_code == 401

    renewed = api("/study/labelers/L2/renew", {})["labelers"][1]
    assert Client().get(renewed["link"]).status_code == 200
    api("/study/settings", {"link_days": None})
    assert script.take() == task


def test_a_chat_apps_preview_does_not_use_an_invite(script):
    link = invite_link(script.labeler)
    for look in (Client().head, Client().get):
        assert "rejoinder_session" not in look(link).cookies
    assert Client().post(link, follow=True).status_code == 200
