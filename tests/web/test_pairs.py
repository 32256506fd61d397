"""Pairs, from dealing to the votes of a study. Labelers are simulated."""

import io
import json
import zipfile
from collections import Counter, defaultdict
from itertools import combinations

import pytest

from annotation.campaigns.models import Campaign, Labeler, Pairing, PairTally
from annotation.criteria.comment import Comment
from annotation.criteria.default import QUALITY
from annotation.criteria.preference import Preference
from annotation.results.queries import campaign_study
from tests.support.files import csv_file
from tests.support.pairs import (
    BETTER,
    SKILLS,
    Voter,
    labelled_pairs,
    pair_rows,
    pairs_campaign,
    voters_of,
)
from tests.web.test_crowd import TERMS, arrive
from tests.web.test_dealing import lapse

HEADER = ("post", "system", "response")
SHARES = {"a": 1, "tie": 0.5, "b": 0}
SAFER, REMARKS = Preference(name="safer", ties=False, optional=True), Comment(name="remarks")
TWO_SYSTEMS = [HEADER, ("Post", "x", "Left or right"), ("Post", "y", "Right or left")]
TANGLED = [
    *pair_rows(4),
    *(("Twins", name, text) for name, text in zip(SKILLS, "XXYZ", strict=True)),
    *(("All alike", name, f"Same{' ' * n}") for n, name in enumerate(SKILLS)),
    *(("No beta", name, f"Text {n}") for n, name in enumerate(SKILLS) if name != "beta"),
    ("Alone", "alpha", "Nothing to set against it"),
    ("Post 1", "alpha", "Its second response"),
]


def sides(item):
    return item["a"]["text"], item["b"]["text"]


def votes_in(campaign, criterion="better"):
    study = campaign_study(Campaign.objects.get(pk=campaign.pk))
    [table] = [table for each, table in study.tables.items() if each.name == criterion]
    return Counter((v.post, v.labeler, v.system, v.rival.system, v.value) for v in table)


def recount(rows, voters, compared, criterion="better"):
    """Count the votes from what labelers saw and sent. `compared` picks a post's pairs."""
    texts, votes = defaultdict(dict), Counter()
    for post, system, text in rows[1:]:
        texts[post].setdefault(system, text.strip())
    for voter in voters:
        given = {}
        for task, answers in voter.finished:
            for item, answer in zip(task["responses"], answers, strict=True):
                if "a" in item and (task["post"], *sides(item)[::-1]) not in given:
                    given[task["post"], *sides(item)] = SHARES[answer["criteria"][criterion]]
        for post, own in texts.items():
            for one, other in compared(post, own):
                if own[one] == own[other]:
                    votes[post, voter.labeler.name, one, other, 0.5] += 1
                for left, right in ((one, other), (other, one)):
                    if (seen := (post, own[left], own[right])) in given:
                        votes[post, voter.labeler.name, left, right, given[seen]] += 1
    return votes


def every_pair(_post, own):
    return combinations(sorted(own), 2)


def with_beta(post, own):
    return [pair for pair in every_pair(post, own) if "beta" in pair]


def as_drawn(post, _own):
    stored = Pairing.objects.filter(post__turns=[post])
    return stored.values_list("first__system__name", "second__system__name")


def finished_by(campaign, first=0):
    voters = voters_of(campaign)[first:]
    for voter in voters:
        voter.finish_all()
    return voters


def archived(api, name):
    archive = zipfile.ZipFile(
        io.BytesIO(api.client.get("/api/v1/campaigns/pairs/archive.zip").content)
    )
    return archive.read(name).decode() if name in archive.namelist() else ""


@pytest.mark.parametrize(
    ("design", "compared", "posts"),
    [
        ({}, every_pair, 7),
        ({"baseline": "beta"}, with_beta, 6),
        ({"pairs_a_post": 2}, as_drawn, 7),
        ({"baseline": "beta", "pairs_a_post": 1}, as_drawn, 6),
    ],
)
def test_the_votes_are_those_of_a_plain_recount(design, compared, posts, api):
    campaign = pairs_campaign(rows=TANGLED, criteria=(BETTER, SAFER), repeats_a_task=1, **design)
    voters = finished_by(campaign)
    for name in ("better", "safer"):
        assert votes_in(campaign, name) == recount(TANGLED, voters, compared, name)
    assert len({vote[0] for vote in votes_in(campaign)}) == posts
    shown = [
        sides(item) for each in voters for task, _ in each.finished for item in task["responses"]
    ]
    assert all(left != right for left, right in shown)
    assert "Its second response" not in str(shown)
    progress = api("/pairs")["progress"]
    assert (progress["posts"], progress["complete_posts"]) == (posts, posts)
    protocol = campaign_study(campaign).about.protocol
    assert protocol.pairs.mean * posts * 3 == pytest.approx(votes_in(campaign).total())


def test_a_sample_is_drawn_as_posts_are_dealt_and_stays_balanced(api):
    campaign = pairs_campaign(posts=12, pairs_a_post=2, overlap=1)
    assert len(api("/pairs/preview")[0]["responses"]) == 2
    assert not Pairing.objects.exists()
    voter = voters_of(campaign)[0]
    for rounds in range(1, 5):
        for _ in range(3):
            voter.finish()
        met = Counter(frozenset(vote[2:4]) for vote in votes_in(campaign))
        assert sorted(met.values()) == [rounds] * 6


def test_a_pair_is_seen_both_ways_and_each_system_is_on_the_left_half_the_time():
    votes = votes_in(labelled_pairs(posts=4, overlap=4, labelers=4))
    assert set(Counter((post, left, right) for post, _, left, right, _ in votes).values()) == {2}


def test_nothing_that_a_labeler_receives_tells_the_systems_apart():
    # The texts sort as their systems do, so neither order may show through.
    rows = [HEADER, *((f"P{n}", f"secret{s}", f"{s} on {n}") for n in range(80) for s in "123")]
    [voter] = finished_by(pairs_campaign(rows=rows, overlap=1, labelers=1))
    tasks = [task for task, _answers in voter.finished]
    assert "secret" not in str(tasks) + voter.patch(tasks[0]).text
    items = [item for task in tasks for item in task["responses"]]
    assert {tuple(item) for item in items} == {("id", "a", "b")}
    assert len({item["id"] for item in items}) == 240
    assert 80 < sum(left < right for left, right in map(sides, items)) < 160
    for pick in (lambda own: own[0], lambda own: min(own, key=lambda item: item["id"])):
        picked = Counter(frozenset(t[0] for t in sides(pick(each["responses"]))) for each in tasks)
        assert len(picked) == 3
        assert max(picked.values()) < 50


def test_answers_come_back_for_the_sides_as_shown():
    for voter in voters_of(pairs_campaign(rows=TWO_SYSTEMS, criteria=(BETTER, SAFER))):
        task = voter.take()
        answer = {"response": task["responses"][0]["id"], "label": "a"}
        early = voter.patch(task, [answer], done=True).json()
        assert [each["criterion"] for each in early["missing"]] == ["safer"]
        assert voter.patch(task, [answer | {"criteria": {"safer": "tie"}}]).status_code == 400
        voter.patch(task, [answer | {"criteria": {"safer": "does not apply"}}])
        again = voter.take()
        assert again["responses"] == task["responses"]
        [stored] = again["answers"]
        assert (stored["label"], stored["criteria"]) == ("a", {"safer": "does not apply"})


def test_a_repeat_is_swapped_and_counts_once_it_is_corrected(api):
    plan = {"criteria": (BETTER, REMARKS), "repeats_a_task": 1, "overlap": 1}
    campaign = pairs_campaign(rows=TWO_SYSTEMS, **plan)
    voter = voters_of(campaign)[0]
    first, repeat = (task := voter.take())["responses"]
    assert sides(repeat) == sides(first)[::-1]
    left, right = ("x", "y") if first["a"]["text"].startswith("Left") else ("y", "x")
    answers = [
        {"response": first["id"], "label": "a", "criteria": {"remarks": "A is kind"}},
        {"response": repeat["id"], "label": "b", "criteria": {"remarks": "A is rude"}},
    ]
    voter.patch(task, answers, done=True)
    assert list(votes_in(campaign)) == [("Post", "L1", left, right, 1)]
    remark = "A is kind\n(With the sides swapped) A is rude"
    assert list(votes_in(campaign, "remarks")) == [("Post", "L1", left, right, remark)]
    assert api("/pairs/quality")["labelers"][0]["self_agreement"] == 1

    voter.patch(task, [{"response": repeat["id"], "label": "a"}])
    assert list(votes_in(campaign)) == [("Post", "L1", right, left, 1)]
    assert api("/pairs/quality")["labelers"][0]["self_agreement"] == 0


def test_labelers_agree_by_the_text_that_they_prefer_and_not_by_its_side(api):
    for voter in voters_of(pairs_campaign(rows=TWO_SYSTEMS, overlap=2, labelers=2)):
        [item] = (task := voter.take())["responses"]
        voter.patch(task, [{"response": item["id"], "label": "a"}], done=True)
    assert [each["agreement_with_others"] for each in api("/pairs/quality")["labelers"]] == [0, 0]


def test_practice_keeps_its_sides_and_checks_are_marked_whichever_way_they_fall(api):
    practice = [("post", "response_a", "response_b", "winner"), ("Try", "Zebra", "Ant", "model_a")]
    checks = [
        ("response_a", "response_b", "label"),
        *((f"Junk {n}", "Fine", "b") for n in range(16)),
    ]
    files = {"practice": csv_file(practice), "checks": csv_file(checks)}
    campaign = pairs_campaign(posts=2, overlap=1, labelers=1, checks_a_task=8, **files)
    [voter] = voters_of(campaign)
    task = voter.finish()
    assert (sides(task["responses"][0]), task["practice"][0]["labels"]) == (("Zebra", "Ant"), ["a"])
    for task in iter(voter.take, None):
        answers = [
            {"response": item["id"], "label": "a" if item["a"]["text"] == "Fine" else "b"}
            for item in task["responses"]
        ]
        assert len(answers) == 6 + 8
        voter.patch(task, answers, done=True)
    assert api("/pairs/quality")["labelers"][0]["check_accuracy"] == 1
    assert votes_in(campaign).total() == 2 * 6


@pytest.mark.parametrize("criteria", [(QUALITY, BETTER, REMARKS), (BETTER, QUALITY, REMARKS)])
def test_a_mixed_campaign_asks_each_criterion_of_its_own_kind_of_item(criteria, api):
    campaign = pairs_campaign(rows=TANGLED, criteria=criteria, repeats_a_task=1)
    voters = voters_of(campaign)
    task = voters[0].take()
    for item, wrong in (
        (task["responses"][0], {"better": "a"}),
        (task["responses"][-1], {"quality": "Good"}),
    ):
        refusal = voters[0].patch(task, [{"response": item["id"], "criteria": wrong}])
        assert "is not asked of" in refusal.json()["detail"]
    for voter in voters:
        for task in voter.finish_all():
            kinds = ["a" in item for item in task["responses"]]
            assert kinds == sorted(kinds)
    assert votes_in(campaign) == recount(TANGLED, voters, every_pair)
    ratings = campaign_study(campaign).tables[QUALITY]
    assert len(ratings) == 3 * len(TANGLED[1:])
    assert all(each.rival is None for each in ratings)
    assert {each["self_agreement"] for each in api("/pairs/quality")["labelers"]} == {1}


def test_skipped_late_and_excluded_work_is_in_the_archive_as_it_was_shown(api):
    campaign = pairs_campaign(rows=TWO_SYSTEMS, overlap=1, labelers=4)
    skipper, excluded, late, counted = voters_of(campaign)
    skipper.patch(skipper.finish(), flag="Odd", skip=True)
    excluded.finish()
    api("/pairs/labelers/L2/exclude", {"reason": "Careless"})
    task = late.take()
    lapse()
    counted.finish()
    late.finish(task)
    assert votes_in(campaign) == recount(TWO_SYSTEMS, [counted], every_pair)
    expected = [
        {
            "post_id": "1",
            "labeler": voter.labeler.name,
            "label": answers[0]["criteria"]["better"],
            "reason": reason,
        }
        | dict(zip(("response_a", "response_b"), sides(task["responses"][0]), strict=True))
        for voter, reason in ((skipper, "skipped"), (excluded, "excluded"), (late, "surplus"))
        for task, answers in voter.finished
    ]
    assert list(map(json.loads, archived(api, "uncounted.jsonl").splitlines())) == expected


def test_posts_with_nothing_to_show_are_no_part_of_a_crowd_workers_share(api):
    rows = pair_rows(2) + [(f"Alike {n}", name, "Same") for n in range(9) for name in SKILLS]
    pairs_campaign("study", rows=rows, labelers=0, overlap=1)
    script, _browser, _page = arrive(api("/study/crowd", TERMS)["crowd"]["link"], "p1")
    assert len(Voter(Labeler.objects.get()).finish_all()) == 2
    assert script.next()["completion_code"] == "C0DE42"
    assert sorted(each["post"] for each in script.progress()["recent"]) == ["Post 1", "Post 2"]


def test_an_added_system_goes_to_new_people_and_the_earlier_votes_still_count(api):
    campaign, late = pairs_campaign(posts=2), pair_rows(2, {"late": 0})
    earlier = finished_by(campaign)
    before = votes_in(campaign)
    assert api("/pairs/additions", responses=late)["labelers_needed"] == 3
    assert [voter.take() for voter in earlier] == [None] * 3
    assert votes_in(campaign) == before
    assert campaign_study(Campaign.objects.get()).about.awaited_posts == ["1", "2"]

    api("/pairs/invitations", {"count": 3})
    later = finished_by(campaign, 3)
    assert {len(task["responses"]) for each in later for task, _ in each.finished} == {10}
    assert votes_in(campaign) == before + recount(pair_rows(2) + late[1:], later, every_pair)
    assert {(each["counted"], each["surplus"]) for each in api("/pairs/quality")["labelers"]} == {
        (2, 0)
    }
    methods = api.client.get("/api/v1/campaigns/pairs/methods.md").text
    assert "On 2 posts, responses were added after labelling had begun" in methods


def test_a_top_up_asks_for_the_new_pairs_among_some_old_ones(api):
    campaign, late = pairs_campaign(posts=2), pair_rows(2, {"late": 0})
    voters = finished_by(campaign)
    api("/pairs/additions", {"top_up": True}, responses=late)
    for voter in voters:
        assert [len(task["responses"]) for task in voter.finish_all()] == [4 + 4] * 2
    assert votes_in(campaign) == recount(pair_rows(2) + late[1:], voters, every_pair)


def test_ties_of_an_added_system_wait_for_its_other_pairs(api):
    campaign = labelled_pairs(rows=[HEADER, ("P", "x", "One"), ("P", "y", "Two")])
    api("/pairs/additions", responses=[HEADER, ("P", "copy", "One"), ("P", "new", "Three")])
    assert {frozenset(vote[2:4]) for vote in votes_in(campaign)} == {frozenset("xy")}


def test_a_system_that_adds_no_text_needs_no_more_work(api):
    rows = [HEADER, ("P", "x", "One"), ("P", "y", "Two"), ("P", "copy", "One")]
    campaign = pairs_campaign(rows=rows[:3])
    voters = finished_by(campaign)
    assert api("/pairs/additions", responses=[HEADER, rows[3]])["labelers_needed"] == 0
    assert votes_in(campaign) == recount(rows, voters, every_pair)


def test_a_sample_takes_in_a_late_system_and_late_posts(api):
    everyone = SKILLS | {"late": 0}
    campaign = pairs_campaign(posts=12, pairs_a_post=1, overlap=1, labelers=2)
    first, second = voters_of(campaign)
    for _ in range(6):
        first.finish()
    before = votes_in(campaign)
    api("/pairs/additions", responses=pair_rows(12, {"late": 0}))
    assert api("/pairs")["progress"]["complete_posts"] == 2  # Four pairs are new.
    api("/pairs/additions", responses=pair_rows(4, everyone, first_post=13))
    second.finish_all()
    assert votes_in(campaign) >= before
    methods = api.client.get("/api/v1/campaigns/pairs/methods.md").text
    assert "began with a balanced sample of up to 1 pair" in methods
    assert "the same for all its labelers" not in methods
    assert "**Guidelines.** Only the criteria." in methods
    met = Counter(Pairing.objects.values_list("first__system__name", "second__system__name"))
    assert met == dict.fromkeys(combinations(sorted(everyone), 2), 2)
    assert {(a, b): posts for a, b, posts in PairTally.objects.get().counts} == met


def test_a_post_is_dealt_once_it_gains_a_second_system(api):
    campaign = labelled_pairs(rows=[*TWO_SYSTEMS, ("Lone", "x", "Mine")])
    api("/pairs/additions", responses=[HEADER, ("Lone", "y", "Yours")])
    assert [task["post"] for task in voters_of(campaign)[0].finish_all()] == ["Lone"]


def test_a_campaign_of_pairs_is_deleted_whole(api):
    labelled_pairs(posts=2, pairs_a_post=2)
    api("/pairs/delete", {"name": "pairs"}, status=204)
    assert not Pairing.objects.exists()
    assert not PairTally.objects.exists()
