import pytest
from django.test import Client

from annotation.campaigns.models import Labeler
from tests.support.files import MARK, csv_file
from tests.web.conftest import Script
from tests.web.test_quality import PRACTICE

TERMS = {"consent": "I agree to <b>rate</b> things.", "tasks_each": 2, "completion_code": "C0DE42"}


@pytest.fixture
def link_to(campaign_of, api):
    def create(terms=None, **plan):
        campaign_of(labelers=0, **plan)
        return api("/study/crowd", TERMS | (terms or {}))["crowd"]["link"]

    return create


def arrive(link, participant):
    browser = Client()
    page = browser.post(f"{link}?PROLIFIC_PID={participant}&STUDY_ID=st&SESSION_ID=se", follow=True)
    assert page.request["PATH_INFO"] == "/label/study/"
    return Script(Labeler.objects.get(participant=participant)), browser, page


def test_someone_consents_does_their_share_and_only_then_sees_the_code(link_to, api):
    link = link_to()
    consent = Client().get(f"{link}?PROLIFIC_PID=p1").text
    assert "I agree to &lt;b&gt;rate" in consent
    assert not Labeler.objects.exists()

    worker, _, page = arrive(link, "p1")
    worker.finish()
    last = worker.take()
    sent = [consent, page.text, worker.progress(), last, worker.next(after=last["id"])]
    assert "C0DE42" not in str(sent)
    assert MARK not in str(sent)
    worker.finish(last)
    api("/study/stage", {"stage": "paused"})
    assert worker.next() == {"task": None, "reason": "done", "completion_code": "C0DE42"}
    [stored] = api("/study")["labelers"]
    assert (stored["participant"], stored["study"], stored["session"]) == ("p1", "st", "se")
    assert b"p1" not in api.client.get("/api/v1/campaigns/study/labels.csv").content


def test_knowing_a_participants_id_does_not_open_their_work(link_to):
    link = link_to()
    worker, own_browser, _ = arrive(link, "p1")
    worker.take()
    stranger = Client()
    assert "already started with this id" in stranger.post(f"{link}?PROLIFIC_PID=p1").text
    assert stranger.post("/api/v1/campaigns/study/next").status_code == 401
    # As after a double click, whose first reply the browser drops.
    del own_browser.cookies["rejoinder_session"]
    assert own_browser.post(f"{link}?PROLIFIC_PID=p1").url == "/label/study/"
    assert own_browser.post("/api/v1/campaigns/study/next").json()["task"] == worker.take()
    assert Labeler.objects.count() == 1


def test_someone_who_practises_while_the_campaign_fills_still_gets_the_code(link_to):
    link = link_to(posts=1, overlap=1, practice=csv_file(PRACTICE))
    slow, quick = (arrive(link, name)[0] for name in ("slow", "quick"))
    quick.finish(), quick.finish(), quick.take()
    assert len(slow.finish_all()) == 2
    assert slow.next()["completion_code"] == "C0DE42"
    assert "not taking new people" in Client().post(f"{link}?PROLIFIC_PID=late").text
    assert Labeler.objects.count() == 2


def test_parameters_have_other_names_if_asked_and_a_missing_id_is_asked_for(link_to):
    link = link_to({"participant_parameter": "worker"})
    Client().post(f"{link}?worker=w1")
    for query in ("", "?worker={{%PROLIFIC_PID%}}"):
        assert "This field is required" in Client().post(link + query).text
    Client().post(link, {"participant": "typed"})
    assert [each.participant for each in Labeler.objects.all()] == ["w1", "typed"]


def test_the_link_can_be_shut_and_consent_cannot_change_once_given(link_to, api):
    link = link_to()
    worker, *_ = arrive(link, "p1")
    assert "cannot change" in api("/study/crowd", {"consent": "Other"}, status=400)["detail"]
    terms = api("/study/crowd", {"admitting": False})["crowd"]
    assert (terms["link"], terms["completion_code"]) == (link, "C0DE42")
    assert "not taking new people" in Client().get(link).text
    assert worker.take()


def test_a_system_added_later_goes_to_new_people(link_to, api):
    link = link_to(posts=1, overlap=1)
    first = arrive(link, "first")[0]
    first.finish()
    api("/study/additions", responses=[("post", "system", "response"), ("第0个帖子", "new", "丁")])
    assert first.next()["reason"] == "done"
    assert len(arrive(link, "second")[0].finish()["responses"]) == 5
    assert api("/study/results")["labels"] == 5 + 6
