"""Posts and systems that join a campaign on which people have worked."""

import random

import pytest

from annotation.labelling import composing
from annotation.results.queries import campaign_study
from tests.support.files import MARK, response_rows
from tests.support.studies import figures_in

HEADER = ("post", "system", "response")
NEWCOMER = [
    HEADER,
    *((f"第{n}个帖子", "new", text) for n in range(3) for text in ("我不知道", f"丁{n}")),
]


def texts(task):
    return {each["text"] for each in task["responses"]}


@pytest.fixture
def finished(campaign_of, scripts_of):
    """A campaign with one labeler a post, whose first labeler has done all three."""
    campaign = campaign_of(overlap=1)
    scripts = scripts_of(campaign)
    scripts[0].finish_all()
    return scripts


def test_only_new_texts_are_rated_among_decoys_and_figures_come_post_by_post(finished, api):
    script, before = finished[0], api("/study/results")["systems"]
    assert api("/study/additions", responses=NEWCOMER)["progress"]["top_ups_due"] == 3
    assert finished[1].next()["reason"] == "done"
    # Its first text is labelled already, but half a list would be no fair figure.
    assert list(api("/study/results")["systems"]) == list(before)

    task = script.take()
    assert len(texts(task)) == 3
    assert texts(task) - {"我不知道", "甲0", "乙0", "丙0"} == {"丁0"}
    assert not texts(task) & {text for group in task.get("groups", []) for text in group["texts"]}
    script.answer(task, {}, otherwise=("Good", 99))
    midway = api("/study/results")
    assert midway["systems"]["new"]["posts"] == 1
    assert midway["common_posts"]["posts"] == 1
    for name, figures in midway["common_posts"]["systems"].items():
        assert midway["systems"][name]["diversity"]["recall"] == figures["diversity"]["recall"]
    assert len(script.finish_all()) == 2

    after = api("/study/results")["systems"]
    assert (after["new"]["posts"], api("/study")["progress"]["complete_posts"]) == (3, 3)
    for name, figures in before.items():
        assert after[name]["acceptable_at"] == figures["acceptable_at"]
        assert after[name]["diversity"]["precision"] == figures["diversity"]["precision"]


@pytest.mark.parametrize("seed", range(12))
def test_a_top_up_gives_the_figures_of_one_sitting_whichever_texts_are_decoys(
    campaign_of, scripts_of, api, monkeypatch, seed
):
    """A text's first letter is its meaning, and x is Bad."""
    monkeypatch.setattr(composing, "shuffler", random.Random(seed))
    lists = {
        "A": ["a1", "a2", "b1", "x1"],
        "B": ["c1", "d1"],
        "C": ["b2", "e1", "a1"],
        "D": ["e2", "c2", "f1"],
    }
    rows = {name: [("p", name, text) for text in own] for name, own in lists.items()}

    def label(script):
        task = script.take()
        numbers = {group["texts"][0][0]: group["meaning"] for group in task.get("groups", [])}
        for letter in sorted({text[0] for text in texts(task)}):
            numbers.setdefault(letter, len(numbers) + 1)
        script.answer(task, {t: ("Good", numbers[t[0]]) for t in texts(task) if t[0] != "x"})
        return task

    label(scripts_of(campaign_of("once", rows=[HEADER, *sum(rows.values(), [])]))[0])  # noqa: RUF017
    script = scripts_of(campaign_of(rows=[HEADER, *rows["A"], *rows["B"]]))[0]
    label(script)
    top_ups = []
    for name in "CD":
        api("/study/additions", responses=[HEADER, *rows[name]])
        top_ups.append(label(script))
    assert script.patch(top_ups[0], done=True).status_code == 200  # A late retry.
    assert figures_in(api("/study/results")) == figures_in(api("/once/results"))


def test_a_system_with_no_new_text_needs_no_work(finished, api):
    api("/study/additions", responses=NEWCOMER[:2])
    assert api("/study/results")["systems"]["new"]["posts"] == 1
    assert finished[0].next()["reason"] == "done"
    assert api("/study")["progress"]["complete_posts"] == 3


def test_a_task_that_was_open_is_followed_by_its_top_up(campaign_of, scripts_of, api):
    script = scripts_of(campaign_of(overlap=1))[0]
    first = script.take()
    api("/study/additions", responses=NEWCOMER)
    assert script.finish() == first
    top_up, whole = script.finish(), script.take()
    assert (top_up["post"], len(top_up["responses"]), len(whole["responses"])) == (
        first["post"],
        3,
        5,
    )
    change = [
        {"response": each["id"], "label": "Good", "meaning": 7} for each in first["responses"]
    ]
    assert "later task builds on" in script.patch(first, change).json()["detail"]
    assert [each["id"] for each in script.progress()["recent"]] == [top_up["id"]]


def test_someone_else_stands_in_for_a_labeler_who_has_left(finished, api):
    before = campaign_study(finished[0].labeler.campaign).labels
    api("/study/additions", responses=NEWCOMER)
    api("/study/labelers/L1/revoke", {})
    assert [len(task["responses"]) for task in finished[1].finish_all()] == [5, 5, 5]
    assert finished[2].next()["reason"] == "done"
    after = api("/study/results")["systems"]
    assert after["new"]["posts"] == api("/study")["progress"]["complete_posts"] == 3
    assert all(figures["diversity"]["f1"] for figures in after.values())
    labels = campaign_study(finished[0].labeler.campaign).labels
    assert [each for each in labels if each.labeler == "L1"] == before


def test_a_longer_file_adds_its_new_posts(finished, api):
    assert api("/study/additions", responses=response_rows(5))["progress"]["posts"] == 5
    assert [task["post"] for task in finished[0].finish_all()] == ["第3个帖子", "第4个帖子"]
    assert [each["what"] for each in api("/study/quality")["events"]] == ["added_posts"]


def test_trained_systems_and_their_posts_are_dealt_only_once_they_are_whole(
    finished, api, model_of, work
):
    model_of("seq2seq")
    api("/study/additions", {"trained": ["seq2seq:seq2seq"], "beam": 5, "depth": 2})
    assert finished[0].next()["reason"] == "done"
    work()
    assert len(finished[0].finish_all()) == 3
    api("/study/additions", posts=[("post",), ("two tea",)])
    assert finished[0].next()["reason"] == "done"
    work()
    assert [len(task["responses"]) for task in finished[0].finish_all()] == [2]
    again = api("/study/additions", {"trained": ["seq2seq:seq2seq"]}, status=400)
    assert "already has the system seq2seq" in again["detail"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"responses": response_rows(3)}, "nothing here that the campaign does not have"),
        (
            {"responses": [HEADER, ("第0个帖子", f"{MARK}-a", "other")]},
            "already has other responses",
        ),
        ({"responses": [*NEWCOMER, ("第O个帖子", "new", "x")]}, "line 8: this post is not in the"),
        ({"posts": [("post",), ("lonely",)]}, "new posts have no response"),
        ({"posts": [("post_id", "post"), ("1", "other")]}, "post_id 1 is another post"),
    ],
)
def test_a_bad_addition_is_explained_and_changes_nothing(campaign, api, files, message):
    before = api("/study")
    assert message in api("/study/additions", status=400, **files)["detail"]
    assert api("/study") == before


def test_an_admin_who_is_due_a_top_up_cannot_download_who_wrote_what(
    campaign_of, scripts_of, owner, api
):
    campaign = campaign_of(overlap=1)
    owner.post("/campaigns/study/join/")
    scripts_of(campaign)[-1].finish_all()
    assert owner.get("/campaigns/study/labels.csv").status_code == 200
    api("/study/additions", responses=NEWCOMER)
    assert "You also label" in api("/study/labels.csv", status=403)["detail"]


def test_a_newcomer_stays_out_of_a_chosen_recall_pool_and_keeps_to_the_sample(campaign_of, api):
    campaign_of(sample=2, recall_pool=[f"{MARK}-a"])
    *_, new = api("/study/additions", responses=NEWCOMER)["systems"]
    assert (new["posts"], new["in_recall_pool"]) == (2, False)
    assert api("/study/quality")["events"][-1]["subject"] == "2"


def test_an_unwanted_fill_can_be_removed_but_a_dealt_system_cannot(finished, api, model_of):
    model_of("seq2seq")
    api("/study/additions", {"trained": ["seq2seq:seq2seq"]})
    first, _, unwanted, _ = (
        each["id"] for each in api("/study/additions", responses=NEWCOMER)["systems"]
    )
    assert finished[0].next()["reason"] == "done"
    assert api(f"/study/systems/{unwanted}/remove", {})["fills"] == []
    assert len(finished[0].finish_all()) == 3
    assert "froze" in api(f"/study/systems/{first}/remove", {}, status=400)["detail"]
