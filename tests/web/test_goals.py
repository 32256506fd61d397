"""A campaign's goal in dealing: dropping, stopping, spreading and the log. Labels are simulated."""

import json
import random
from collections import Counter, defaultdict
from datetime import timedelta
from itertools import chain

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotation.campaigns.designs import Groups
from annotation.campaigns.models import Crowd, Lineup, Pursuit
from annotation.labelling import steering
from annotation.labelling.dealing import has_room
from annotation.labelling.models import Assignment
from annotation.results import looks
from annotation.scoring.course import course_of
from annotation.scoring.exports.archive import read_archive
from annotation.stats.sequential.boundary import looks as planned_looks
from models_core.files.source import UserFile
from tests.support.goals import SKILLS, goal_campaign, raters_of, work
from tests.support.pairs import pair_rows

CLOSE = {"alpha": 0.5, "beta": 0.5, "delta": -3.0}
"""One system soon leaves, and then the other two take long to settle."""


def archived(api):
    response = api.client.get("/api/v1/campaigns/study/archive.zip")
    return read_archive(UserFile("study.zip", response.getvalue())).counted.study


def replayed(api, campaign):
    """Replay the archive, and check that the site has logged just what that gives."""
    course = course_of(archived(api))
    assert course.order.aim.decisions == course.decisions
    assert api("/study")["goal_status"]["ending"] == course.progression.ending
    standing = Counter()
    for what, subject in campaign.events.values_list("what", "subject"):
        standing[subject] += {"dropped": 1, "undropped": -1}.get(what, 0)
    dropped = [each for each in course.decisions if each.action == "dropped"]
    assert +standing == {f"{each.system} < {each.rival} (n = {each.posts})": 1 for each in dropped}
    return course


def lineups(campaign):
    return [each.systems for each in Lineup.objects.filter(campaign=campaign).order_by("turn")]


def until_delta_leaves(campaign, raters):
    for _round in range(60):
        work(raters, rounds=1)
        if "delta" not in lineups(campaign)[-1]:
            return
    raise AssertionError("It is still dealt.")


@pytest.mark.parametrize("kind", ["levels", "slider", "pairs"])
def test_a_study_drops_losers_and_stops_on_the_best(kind, api, owner):
    campaign = goal_campaign(kind, posts=400, spread=True, margin=20 if kind != "slider" else 3)
    raters = raters_of(campaign)
    work(raters)
    course = replayed(api, campaign)
    assert (course.progression.ending, course.names[course.progression.pick]) == ("winner", "alpha")
    dealt = lineups(campaign)
    assert dealt[0] == sorted(SKILLS)
    assert "delta" not in dealt[-1]
    assert len(dealt) < 400
    assert all(rater.step() == {"task": None, "reason": "done"} for rater in raters)
    state = api("/study")
    assert state["progress"]["counted"] == state["progress"]["needed"]
    assert state["goal_status"]["hours_spent"] > 0
    effort = api("/study/results")["goal"]["effort"]
    assert effort["without_dropping"] > effort["judgments"]
    page = owner.get("/campaigns/study/").text
    assert "The goal is met" in page
    assert "alpha" not in page


def test_a_comparison_deals_two_systems_and_an_admin_can_go_on(api):
    campaign = goal_campaign(
        goal="compare", main_comparison=["gamma", "alpha"], overlap=2, posts=80
    )
    api("/study/goal/go-on", {}, status=400)
    *raters, slow = raters_of(campaign)
    while not campaign.events.filter(what="goal_met"):
        if unfinished := slow.take():
            kept = unfinished
            work(raters, rounds=1)
            if not campaign.events.filter(what="goal_met"):
                slow.finish(unfinished)
                slow.take()
    assert {tuple(each) for each in lineups(campaign)} == {("alpha", "gamma")}
    verdict = replayed(api, campaign).progression
    assert verdict.ending == "difference"
    assert not has_room(campaign)
    slow.finish(kept)
    assert slow.take() is None or slow.finish()

    assert api("/study/goal/go-on", {})["goal_status"]["is_met"]
    work(raters, rounds=25)
    assert lineups(campaign)[-1] == sorted(SKILLS)
    assert replayed(api, campaign).progression.looks[-1].posts == verdict.looks[-1].posts


def test_a_dropped_system_gets_no_labels_for_a_text_that_it_shares(api):
    rows = pair_rows(60, CLOSE)
    campaign = goal_campaign(rows=rows, overlap=1, labelers=1, margin=1)
    [rater] = raters_of(campaign)
    until_delta_leaves(campaign, [rater])
    post = campaign.posts.get(place=len(lineups(campaign)))
    post.responses.filter(system__name="delta").update(
        text=post.responses.get(system__name="alpha").text
    )
    rater.finish()
    study = archived(api)
    assert {each.system for each in study.labels if each.post_id == post.key} == {"alpha", "beta"}
    assert study.about.awaited_posts == []


def test_the_budget_is_kept_and_can_only_be_raised(api):
    campaign = goal_campaign(goal="measure", budget=50, posts=20)
    raters = raters_of(campaign)
    work(raters)
    assert len(archived(api).labels) == 60  # The fifth post takes it from 48 past 50.
    assert replayed(api, campaign).progression.ending == "budget"
    assert "budget is spent" in api("/study")["goal_status"]["sentence"]
    for refused in ({"budget": 49}, {"budget": None}, {"spread": True}, {"goal": "best"}):
        api("/study/goal", refused, status=400)
    assert api("/study/goal", {"budget": 72})["goal_status"]["ending"] is None
    work(raters)
    assert len(archived(api).labels) == 72


@pytest.mark.parametrize("is_raised", [False, True])
def test_a_budget_that_was_raised_is_no_size_fixed_in_advance(is_raised, api, owner):
    campaign = goal_campaign(goal="measure", budget=48, posts=30, overlap=1, labelers=1)
    work(raters_of(campaign))
    if is_raised:
        api("/study/goal", {"budget": 72})
        work(raters_of(campaign))
    api("/study/stage", {"stage": "closed"})
    for page in ("results/", "methods.md"):
        said = owner.get(f"/campaigns/study/{page}").getvalue().decode()
        assert ("only if the results played no part" in said) == is_raised
    assert ("The budget was raised" in said) == is_raised


def test_what_skipped_posts_leave_of_the_budget_is_spent(api):
    campaign = goal_campaign(goal="measure", budget=24, posts=20, overlap=2, labelers=2)
    raters = raters_of(campaign)
    for rater in raters:
        assert rater.patch(rater.take(), flag="Broken", skip=True).status_code == 200
    work(raters)
    assert len(archived(api).labels) == 24
    assert replayed(api, campaign).progression.ending == "budget"


def test_spreading_shares_a_twentieth_of_the_posts_and_links_everyone(api):
    campaign = goal_campaign(goal="measure", spread=True, posts=120, labelers=9, overlap=2)
    assert api("/study")["progress"]["needed"] == 126
    work(raters_of(campaign))
    by_post = defaultdict(set)
    for label in archived(api).labels:
        by_post[label.post_id].add(label.labeler)
    assert {key: len(each) for key, each in by_post.items()} == dict(
        campaign.posts.values_list("key", "seats")
    )
    shared = [tuple(each) for each in by_post.values() if len(each) == 2]
    assert 6 <= len(shared) <= 24
    assert len(Groups(shared).of("L1")) == 9
    progress = api("/study")["progress"]
    assert progress["complete_posts"] == 120
    assert progress["counted"] == progress["needed"] == 120 + len(shared)


def test_spreading_works_on_a_measure_that_the_rule_cannot_follow(api):
    plan = {"goal": "measure", "main_measure": "p_plus", "spread": True, "budget": 40}
    work(raters_of(goal_campaign(posts=20, **plan)))
    assert api("/study")["goal_status"]["ending"] == "budget"


def test_a_lapsed_lease_comes_first_and_its_late_finisher_is_surplus(api):
    campaign = goal_campaign(posts=20, overlap=1)
    away, other, _third = raters_of(campaign)
    left = away.take()
    assert other.finish()["post"] != left["post"]
    Assignment.objects.exclude(leased_until=None).update(
        leased_until=timezone.now() - timedelta(seconds=1)
    )
    assert other.finish()["post"] == left["post"]
    away.finish(left)
    assert {each.labeler for each in archived(api).labels} == {other.labeler.name}


def test_a_quick_labeler_takes_over_an_idle_post_and_waits_for_a_shared_one(api):
    campaign = goal_campaign(posts=90, spread=True, skills=CLOSE)
    quick, away, third = raters_of(campaign)
    left = away.take()
    posts = [task["post"] for task in quick.finish_all()]
    assert posts.index(left["post"]) == steering.LEAD
    assert quick.step()["reason"] == "held"
    told = api("/study")["goal_status"]["sentence"]
    assert f"{quick.labeler.name}. If someone has left or is not coming, invite another" in told
    work([away, third], rounds=1)
    assert quick.take()


def test_a_skip_holds_up_no_decision_when_nobody_is_left_for_its_seat(api):
    campaign = goal_campaign(posts=5)
    raters = raters_of(campaign)
    raters[0].patch(raters[0].take(), flag="Broken", skip=True)
    work(raters)
    assert replayed(api, campaign).order.is_final
    assert api("/study")["labelers_needed"] == 0


def test_the_log_follows_corrections_exclusions_and_closing(api):
    campaign = goal_campaign(posts=120, skills=CLOSE, overlap=1, labelers=2, margin=1)
    first, second = raters = raters_of(campaign)
    for _round in range(24):
        if not campaign.events.filter(what="dropped"):
            work(raters, rounds=1)
    before = replayed(api, campaign).decisions

    for task, _answers in first.finished:
        first.patch(task, [{"response": each["id"], "label": "Good"} for each in task["responses"]])
    course = replayed(api, campaign)
    assert course.decisions != before
    assert campaign.events.filter(what="undropped")
    second.finish()
    assert lineups(campaign)[-1] == sorted(course.names[each] for each in course.progression.dealt)

    api(f"/study/labelers/{first.labeler.name}/exclude", {"reason": "Simulated"})
    assert replayed(api, campaign).order.settled == 0
    work([second], rounds=15)
    assert replayed(api, campaign).decisions
    api(f"/study/labelers/{first.labeler.name}/readmit", {"reason": "Simulated"})
    replayed(api, campaign)
    api("/study/stage", {"stage": "closed"})
    assert replayed(api, campaign).progression.ending
    api("/study/stage", {"stage": "open"})
    assert replayed(api, campaign).progression.ending is None


@pytest.mark.parametrize(("seed", "kind"), [(0, "levels"), (1, "pairs"), (2, "slider")])
def test_whatever_happens_the_log_is_the_replay_and_the_study_ends(seed, kind, api):
    drawn = random.Random(seed)
    header, *rows = pair_rows(40, SKILLS)
    rows = [header, *(row for row in rows if drawn.random() < 0.8)]  # Systems lack some posts.
    plan = {"spread": seed != 2, "overlap": 2, "labelers": 4, "budget": 90, "repeats_a_task": 1}
    campaign = goal_campaign(kind, rows=rows, **plan)
    raters, skipped, excluded = raters_of(campaign), [], set()
    raters[0].finish()
    for step in range(60):
        rater, luck = drawn.choice(raters[1:]), drawn.random()
        if luck < 0.06:
            excluded ^= {name := rater.labeler.name}
            verb = "exclude" if name in excluded else "readmit"
            api(f"/study/labelers/{name}/{verb}", {"reason": "Simulated"})
        elif luck < 0.12:
            Assignment.objects.exclude(leased_until=None).update(leased_until=timezone.now())
        elif luck < 0.18 and skipped:
            skipper, task = skipped.pop()
            skipper.finish(task)
        elif (task := rater.take()) and luck < 0.3:
            assert rater.patch(task, flag="Broken", skip=True).status_code == 200
            skipped.append((rater, task))
        elif task and luck < 0.9:
            rater.finish(task)
        if step % 20 == 19:
            replayed(api, campaign)
    api("/study/invitations", {})
    work(raters_of(campaign))
    course = replayed(api, campaign)
    assert course.progression.ending
    dealt = dict(Lineup.objects.values_list("post__key", "systems"))
    assert all(each.system in dealt[each.post_id] for each in archived(api).labels)


def test_added_posts_come_last_and_added_systems_are_refused(api):
    campaign = goal_campaign(posts=6, overlap=1, labelers=1)
    raters = raters_of(campaign)
    work(raters)
    before = replayed(api, campaign)
    assert before.progression.ending == "posts"
    refusal = api("/study/additions", responses=pair_rows(6, {"omega": 0}), status=400)
    assert "only new posts" in json.dumps(refusal)
    assert campaign.systems.count() == 4
    if api("/study/additions", responses=pair_rows(4, SKILLS, first_post=7))["additions_wait"]:
        api("/study/additions/accept", {})
    assert replayed(api, campaign).progression.ending is None
    work(raters)
    after = replayed(api, campaign).order
    assert (after.posts[:6], after.settled) == (before.order.posts, 10)


def test_looks_are_taken_only_when_due_and_never_in_a_save(monkeypatch):
    campaign = goal_campaign(posts=40, overlap=1, labelers=1, skills={"a": 0, "b": 0}, margin=0)
    [rater], taken, read = raters_of(campaign), [], looks.campaign_study
    monkeypatch.setattr(
        looks, "campaign_study", lambda c: taken.append(len(rater.finished)) or read(c)
    )
    for _post in range(35):
        task = rater.take()
        with CaptureQueriesContext(connection) as queries:
            rater.finish(task)
        assert not any("pursuit" in each["sql"] or "lineup" in each["sql"] for each in queries)
    assert taken == [
        0,
        *(posts for posts, _ in zip(planned_looks(), range(40), strict=False) if posts < 35),
    ]


def test_a_look_that_died_is_taken_again(api):
    campaign = goal_campaign(posts=8, overlap=1, labelers=1)
    Pursuit.objects.update(claimed_at=timezone.now())
    work(raters_of(campaign))
    assert Pursuit.objects.get().settled == 0
    Pursuit.objects.update(claimed_at=timezone.now() - steering.LONGEST_LOOK)
    assert api("/study")["goal_status"]["ending"] == "posts"


def test_someone_from_a_crowd_gets_their_code_when_the_study_stops():
    campaign = goal_campaign(
        goal="compare", main_comparison=["alpha", "delta"], overlap=1, labelers=1
    )
    Crowd.objects.create(campaign=campaign, key="k", tasks_each=150, completion_code="THANKS")
    campaign.labelers.update(consented_at=timezone.now())
    [worker] = raters_of(campaign)
    assert len(worker.finish_all()) < 150
    assert worker.step()["completion_code"] == "THANKS"


def test_someone_from_a_crowd_takes_over_an_idle_post_within_their_share():
    campaign = goal_campaign(overlap=1, labelers=2)
    Crowd.objects.create(campaign=campaign, key="k", tasks_each=10, completion_code="THANKS")
    campaign.labelers.update(consented_at=timezone.now())
    gone, worker = raters_of(campaign)
    left = gone.take()
    posts = [task["post"] for task in worker.finish_all()]
    assert posts.index(left["post"]) == steering.CROWD_LEAD
    assert steering.settled_posts(campaign) == 10


@pytest.mark.parametrize("goal", ["measure", "best"])
def test_a_labeler_who_must_wait_for_the_others_is_not_told_that_the_posts_are_gone(goal, owner):
    goal_campaign(goal=goal, posts=3)
    page = owner.post("/campaigns/study/join/", follow=True).text
    assert ("More posts may come to you" in page) == (goal == "best")
    assert ("The remaining posts are with other" in page) == (goal != "best")


@pytest.mark.parametrize(("pairs_a_post", "most"), [(None, 6), (1, 1), (2, 1), (4, 3)])
def test_no_text_stands_out_as_the_leaders(pairs_a_post, most):
    campaign = goal_campaign("pairs", posts=30, overlap=1, labelers=1, pairs_a_post=pairs_a_post)
    [rater] = raters_of(campaign)
    tasks = rater.finish_all()
    assert max(len(task["responses"]) for task in tasks) == most
    for task in tasks:
        shown = Counter(pair[side]["text"] for pair in task["responses"] for side in "ab")
        assert len(set(shown.values())) == 1


def test_what_a_labeler_is_sent_does_not_depend_on_which_system_is_ahead():
    def sent(slug, names):
        rows = [
            (post, names.get(system, system), text) for post, system, text in pair_rows(60, CLOSE)
        ]
        campaign = goal_campaign(slug=slug, rows=rows, overlap=1, labelers=1, margin=1)
        [rater], seen = raters_of(campaign), []
        while (step := rater.step())["task"]:
            task = rater.finish(step["task"])
            progress = rater.client.get(f"/api/v1/campaigns/{slug}/progress").json()
            told = json.dumps([step, progress])
            assert not any(word in told for word in chain(CLOSE, ["goal", "margin", "budget"]))
            assert progress["total"] == 60
            seen.append((sorted(task), sorted(each["text"] for each in task["responses"])))
        assert len(lineups(campaign)[-1]) == 2
        return seen, step

    assert sent("one", {}) == sent("other", {"alpha": "delta", "delta": "alpha"})


def test_with_a_baseline_a_comparison_meets_it_on_every_post(api):
    plan = {"goal": "compare", "main_comparison": ["alpha", "delta"], "baseline": "gamma"}
    campaign = goal_campaign("pairs", overlap=1, labelers=1, **plan)
    work(raters_of(campaign))
    assert {tuple(each) for each in lineups(campaign)} == {("alpha", "delta", "gamma")}
    course = replayed(api, campaign)
    assert (course.progression.ending, course.names[course.progression.pick]) == (
        "difference",
        "alpha",
    )
