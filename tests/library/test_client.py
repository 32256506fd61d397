"""The client, against a real server on loopback. Every label here is simulated."""

import gzip
import io

import numpy as np
import pandas as pd
import pytest

import rejoinder
from tests.support.commands import run_json
from tests.support.labelers import simulated_answers

RESPONSES = pd.DataFrame(
    {"post": f"问题{post}", "system": system, "response": f"回答{post}{text}"}
    for post in range(4)
    for system, text in (("mine", "甲"), ("baseline", "乙"))
)


@pytest.fixture
def slug(request):
    return request.node.originalname[5:45].strip("_")


@pytest.fixture
def campaign(site, slug):
    made = site.create_campaign(slug, RESPONSES, labelers=2, overlap=2)
    made.open()
    return made


def label_all(campaign, *names):
    for name in names:
        with campaign.labeler(name) as labeler:
            for task in labeler.tasks():
                labeler.answer(task, simulated_answers(task, name))


def test_a_study_runs_from_a_data_frame_to_its_exports(site, campaign):
    assert campaign.slug in [each["slug"] for each in site.campaigns()]
    assert list(campaign.links()) == ["L1", "L2"]
    label_all(campaign, "L1", "L2")
    assert campaign.labeler("L1").progress()["done"] == 4
    campaign.close()
    assert campaign.state()["stage"] == "closed"
    labels = pd.read_csv(io.BytesIO(campaign.export("labels.csv")))
    assert len(labels) == 16
    assert set(labels["response"]) == set(RESPONSES["response"])
    assert b"| mine |" not in campaign.export("table-1.md", system=["baseline"])

    copy = site.upload_labels("copied", labels, title="Again")
    assert copy.get("results")["systems"] == campaign.get("results")["systems"]


def test_results_are_the_sites_own_and_take_the_options_of_score(campaign, tmp_path):
    label_all(campaign, "L1", "L2")
    campaign.post("labelers/L2/exclude", reason="Too quick")
    (tmp_path / "archive.zip").write_bytes(campaign.export("archive.zip"))
    ours = campaign.results(with_excluded=True).to_dict()
    theirs = campaign.get("results", excluded="kept")
    assert ours["labels"] == 16
    assert ours | {"automatic": None} == theirs | {"automatic": None}  # A worker adds those later.
    assert ours == run_json("score", tmp_path / "archive.zip", "--with-excluded")
    assert rejoinder.score(tmp_path / "archive.zip").to_dict()["labels"] == 8


def test_criteria_come_as_a_list_a_file_or_a_name(site, slug, tmp_path):
    def names():
        return [each["name"] for each in made.state()["criteria"]]

    made = site.create_campaign(slug, RESPONSES, criteria="assistant")
    assert names()[0] == "helpful"
    made.post("criteria", criteria=[{"name": "流畅", "range": (0, 100)}])
    assert names() == ["流畅"]
    (tmp_path / "c.yaml").write_text("- name: safe\n  levels: [No, Yes]\n")
    made.post("criteria", criteria=tmp_path / "c.yaml")
    assert names() == ["safe"]
    (tmp_path / "c.yaml").write_text("- name: safe\n  levels: [No]\n")
    with pytest.raises(rejoinder.UserError, match=r"c\.yaml, line \d"):
        made.post("criteria", criteria=tmp_path / "c.yaml")


def test_fields_of_every_type_arrive_beside_files(site, slug, tmp_path):
    (tmp_path / "mine.txt.gz").write_bytes(gzip.compress("да\nнет\n".encode("cp1251")))
    (tmp_path / "other.csv").write_bytes("Q,response\nраз,а\nдва,б\n".encode("cp1251"))
    with pytest.warns(rejoinder.NoteWarning, match="is read as cp1251"):
        made = site.create_campaign(
            slug,
            [tmp_path / "mine.txt.gz", str(tmp_path / "other.csv")],
            posts=["раз", "два"],
            encoding="cp1251",
            columns={"Q": "post"},
            grouping=False,
            overlap=np.int64(1),
            link_days=None,
            title="评测",
        )
    state = made.state()
    assert [each["name"] for each in state["systems"]] == ["mine", "other"]
    assert (state["grouping"], state["overlap"], state["title"]) == (False, 1, "评测")
    assert {task["post"] for task in made.get("preview")} == {"раз", "два"}


def test_a_goal_is_set_and_its_budget_raised(site, slug):
    campaign = site.create_campaign(slug, RESPONSES, spread=True)
    assert campaign.set_goal(goal="best", margin=2.5, budget=100, spread=False)["margin"] == 2.5
    campaign.open()
    assert campaign.set_goal(budget=200)["goal_status"]["ending"] is None


def test_any_operation_can_be_posted(site, slug):
    campaign = site.create_campaign(slug, RESPONSES, labelers=2)
    checks = [{"response": "asdf", "label": "Bad"}]
    assert campaign.post("checks", files={"file": checks})["known_answers"]["check"] == 1
    assert len(campaign.post("invitations", count=np.int32(2))["labelers"]) == 4
    campaign.post("labelers/L2/revoke")
    assert list(campaign.links()) == ["L1", "L3", "L4"]
    with pytest.raises(rejoinder.UserError, match="no labeler L2 with a link"):
        campaign.labeler("L2")
    assert campaign.post("delete") == {}
    with pytest.raises(rejoinder.RefusalError, match="404 Not Found"):
        campaign.state()


def test_the_sites_notes_are_warnings_at_the_callers_line(site, slug):
    with pytest.warns(rejoinder.NoteWarning, match="Columns not read: mood") as notes:
        site.create_campaign(slug, RESPONSES.assign(mood=3))
    assert notes[0].filename == __file__


def test_a_refusal_names_each_field_or_row_at_fault(site, server):
    with pytest.raises(rejoinder.RefusalError, match=r"400 Bad Request\. overlap: Ensure") as error:
        site.create_campaign("refused", RESPONSES, overlap=0)
    assert (error.value.status, list(error.value.reply)) == (400, ["overlap"])
    with pytest.raises(rejoinder.UserError, match="colour: There is no such field"):
        site.create_campaign("refused", RESPONSES, colour="red")
    with pytest.raises(rejoinder.UserError, match=r"responses\.json, record 2: the post is empty"):
        site.create_campaign("refused", RESPONSES.assign(post=["a", None] * 4))
    with pytest.raises(rejoinder.UserError, match="Send your personal API token"):
        rejoinder.Client(server.address, "expired").campaigns()


def test_a_labeler_is_told_what_is_missing_or_wrong(campaign):
    labeler = campaign.labeler("L1")
    task = labeler.next()["task"]
    first, second = (each["id"] for each in task["responses"])
    with pytest.raises(rejoinder.RefusalError, match=r'answers\.0\.label: the label "Fine"'):
        labeler.answer(task, [{"response": first, "label": "Fine"}])
    with pytest.raises(rejoinder.RefusalError, match=f"Response {second} needs a label"):
        labeler.answer(task, [{"response": first, "label": "Bad"}])
    assert labeler.answer(task, flag="Garbled", skip=True)["skipped"]


def test_tasks_end_quietly_only_when_all_is_done(campaign):
    with pytest.raises(rejoinder.UserError, match="is still open"):
        list(campaign.labeler("L1").tasks())
    campaign.pause()
    with pytest.raises(rejoinder.UserError, match="paused"):
        list(campaign.labeler("L2").tasks())
    campaign.close()
    assert list(campaign.labeler("L2").tasks()) == []


def test_no_repr_shows_a_token(server, site, campaign):
    tokens = [server.token.strip(), *(each["token"] for each in campaign.state()["labelers"])]
    for each in (site, campaign, campaign.labeler("L1")):
        assert server.address in repr(each)
        assert not any(token in f"{each!r} {vars(each)}" for token in tokens)
