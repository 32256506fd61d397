"""A goal on a real server, with several simulated labelers of unequal speed at once."""

import time
from concurrent.futures import ThreadPoolExecutor

from annotation.criteria.default import QUALITY
from annotation.scoring.course import course_of
from annotation.scoring.exports.archive import read_archive
from models_core.files.source import UserFile
from tests.support.goals import SKILLS, simulated_label
from tests.support.pairs import pair_rows


def label(site, labeler, pause, most=10**6):
    """Work until done, or for so many tasks, and give the ids of those that were saved."""
    saved, deadline = [], time.monotonic() + 240
    with site.client(labeler["token"]) as api:
        while len(saved) < most:
            assert time.monotonic() < deadline
            step = api.post("/api/v1/campaigns/study/next").raise_for_status().json()
            time.sleep(pause)
            if task := step["task"]:
                given = [
                    simulated_label(item, QUALITY, labeler["name"]) for item in task["responses"]
                ]
                body = {"answers": given, "done": True}
                api.patch(f"/api/v1/tasks/{task['id']}", json=body).raise_for_status()
                saved.append(task["id"])
            elif step["reason"] == "done":
                break
    return saved


def test_labelers_at_once_stop_on_the_verdict_that_the_archive_gives(either_stack):
    site = either_stack.serve()
    goal = ("--goal", "best", "--spread", "--margin", 10, "--no-grouping", "--labelers", 6)
    labelers = site.create_campaign("study", pair_rows(600, SKILLS), *goal)
    pauses, saved = (0.01, 0.01, 0.02, 0.05, 0.1, 0.2), []
    with ThreadPoolExecutor(6) as pool:
        for each in pool.map(label, [site] * 6, labelers, pauses, [6] * 6):
            saved += each
        site.stop()
        site.serve()
        for each in pool.map(label, [site] * 6, labelers, pauses):
            saved += each

    data = site.run("campaign", "export", "study", "--format", "archive")
    course = course_of(read_archive(UserFile("study.zip", data)).counted.study)
    assert (course.progression.ending, course.names[course.progression.pick]) == ("winner", "alpha")
    assert course.decisions
    assert course.order.aim.decisions == course.decisions
    assert site.count("campaigns_event", "what = 'goal_met'") == 1
    turns = [turn for (turn,) in site.query("select turn from campaigns_lineup order by turn")]
    assert turns == list(range(len(turns)))
    assert len(turns) < 600
    assert site.count("labelling_task") == len(saved) == len(set(saved))
    assert site.count("labelling_task", "finished_at is null") == 0
    assert "Traceback" not in site.log
