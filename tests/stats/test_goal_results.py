"""What `score` and Python say of a study with a goal. The labels are simulated."""

import io
from dataclasses import replace
from functools import cache

import pandas as pd
import pytest
from msgspec import structs

import rejoinder
from annotation.scoring.course import course_of
from annotation.scoring.exports.rows import export_labels
from annotation.stats.estimates import Claim
from annotation.stats.sequential.rule import Goal
from tests.support.commands import refusal, run, run_json
from tests.support.sequential import CRITERIA, SECONDS, archived, simulated_study, with_aim

KINDS = ("levels", "slider", "pairs")
CLAIMS = set(map(str, Claim))
study_of = cache(simulated_study)


@pytest.fixture
def archive(tmp_path):
    return lambda study: archived(study, tmp_path / "study.zip")


def paths_with(keys, found, path=()):
    """Give the path of every object in a JSON value that has one of these keys."""
    if isinstance(found, dict) and keys & found.keys():
        yield path
    inner = found.items() if isinstance(found, dict) else ()
    for key, each in enumerate(found) if isinstance(found, list) else inner:
        yield from paths_with(keys, each, (*path, key))


def inferences_on_systems(report):
    """Give the path of each interval, but for those of agreement, sides and correlations."""
    others = {"agreement", "sides", "automatic", "power", "correlations"}
    return [path for path in paths_with(CLAIMS, report) if others.isdisjoint(path)]


@pytest.mark.parametrize("kind", KINDS)
def test_the_only_intervals_on_systems_are_those_of_the_stopping_rule(archive, kind):
    study = study_of(kind)
    report, course = run_json("score", archive(study)), course_of(study)
    goal = report["goal"]
    assert (goal["met"], goal["ending"], goal["pick"]) == (True, "winner", "alpha")
    assert goal["systems"]["delta"]["status"] in {"dropped", "set_aside"}
    assert goal["agrees_with_log"]
    assert [each["system"] for each in goal["decisions"]] == [d.system for d in course.decisions]
    assert not list(paths_with({"p", "p_holm"}, report))

    intervals = course.progression.intervals[Claim.THESE]
    for each in report["comparisons"]:
        pair = course.names.index(each["first"]), course.names.index(each["second"])
        if Claim.THESE in each:
            assert each[Claim.THESE]["interval"] == intervals[pair].tolist()
    for path in inferences_on_systems(report):
        if path[0] == "shown":
            system = course.names.index(path[1])
            assert path[-1] == goal["measure"]
            figure = report["shown"][path[1]]["figures"][path[-1]]
            assert figure[Claim.THESE] == intervals[system, system].tolist()
        else:
            assert path[0] in {"goal", "comparisons"}


def test_dropping_does_not_shrink_the_figures_to_the_common_posts(archive):
    study = study_of("slider")
    labels = pd.DataFrame(study.labels)
    report = run_json("score", archive(study), "--measure", "z")
    posts = labels.groupby("system").post_id.nunique()
    assert posts["delta"] < posts["alpha"]
    assert {name: each["posts"] for name, each in report["shown"].items()} == posts.to_dict()
    means = {name: each["mean"] for name, each in report["systems"].items()}
    assert means == pytest.approx(labels.groupby("system").value.mean().to_dict())
    assert report["common_posts"] is None
    assert {each["holds_for"] for each in report["comparisons"]} == {None}
    assert "only descriptive" in report["comparisons"][0]["verdict"]
    assert any("cannot compare systems" in each for each in report["cautions"])
    assert "Leave out --posts" in refusal("score", archive(study), "--posts", "bad")


def test_other_criteria_and_categories_are_descriptive(tmp_path):
    study, slider = study_of("levels"), study_of("slider").criterion
    again = [each._replace(value=50.0 * each.value) for each in study.labels]
    categories = {post: "odd" if int(post) % 2 else "even" for post in study.posts}
    study = replace(study, tables={**study.tables, slider: again}, categories=categories)
    path = archived(study, tmp_path / "study.zip")
    report = run_json("score", path)
    assert report["goal"]["met"]
    assert report["categories"].keys() == {"odd", "even"}
    assert not inferences_on_systems([report["criteria"], report["categories"]])
    for option in (
        ("--criterion", "adequacy"),
        ("--category", "odd"),
        ("--seed-of", "beta", "alpha"),
    ):
        view = run_json("score", path, *option)
        assert "goal" not in view
        assert not inferences_on_systems(view)
        assert view["cautions"][0].startswith("This view is only descriptive.")


def test_a_verdict_says_when_the_goal_was_not_met_and_calls_no_set_aside_system_worse(archive):
    goal = run_json("score", archive(study_of(margin=1, budget=600)))["goal"]
    assert (goal["met"], goal["ending"], goal["holds_for"]) == (False, "budget", None)
    assert goal["verdict"].startswith("The goal was not met: the budget ran out first. alpha leads")
    assert "only a best guess" in goal["verdict"]

    results = rejoinder.score(archive(study_of("levels")))
    assert results.to_dict()["goal"]["systems"]["gamma"]["status"] == "set_aside"
    assert "alpha is the best on Acceptable, or within 10 points of the best." in results.verdict
    assert "shown to be better than: delta. It is not shown to be better than: beta, gamma." in (
        results.verdict
    )


@pytest.mark.parametrize(
    ("skills", "margin", "said"),
    [
        ({"one": 0, "two": 1}, 0, "two is better than one on Acceptable"),
        ({"one": 1, "two": 1}, 20, "one and two are within 20 points of each other"),
    ],
)
def test_a_comparison_is_settled_by_a_difference_or_by_the_margin(archive, skills, margin, said):
    aim = {"goal": Goal.COMPARE, "named": ("one", "two"), "margin": margin}
    results = rejoinder.score(archive(simulated_study(skills=skills, **aim)))
    assert results.verdict.startswith(said)
    assert results.to_dict()["comparisons"][0]["verdict"].startswith(said)


def test_where_lower_is_better_the_lowest_wins(archive, monkeypatch):
    monkeypatch.setitem(
        CRITERIA, "slider", structs.replace(CRITERIA["slider"], lower_is_better=True)
    )
    goal = run_json("score", archive(simulated_study("slider")))["goal"]
    assert (goal["met"], goal["pick"]) == (True, "delta")
    assert "Lower is better." in goal["verdict"]
    rival = goal["systems"]["gamma"]
    assert rival["gap_to_pick"]["value"] > 0
    assert rival["better_by_at_most"] == -goal["looks"][-1]["bounds_to_pick"]["gamma"][0] < 5


def test_the_saving_is_against_every_system_on_the_same_posts(archive):
    study = study_of("levels")
    effort = run_json("score", archive(study))["goal"]["effort"]
    usual = len(study.posts) * 3 * 4
    assert (effort["judgments"], effort["without_dropping"]) == (len(study.labels), usual)
    saved = (usual - len(study.labels)) * SECONDS / 3600
    assert effort["hours_saved_at_most"] == pytest.approx(saved)
    early = run("score", archive(study_of(until=6))).stdout
    assert "No judgments have been saved" in early


def test_a_log_that_the_labels_do_not_give_is_pointed_out(archive):
    study = study_of("levels")
    first, *others = study.about.order.aim.decisions
    report = run_json("score", archive(with_aim(study, decisions=tuple(others))))
    assert not report["goal"]["agrees_with_log"]
    assert f"differ from the campaign’s log, from post {first.posts} on" in report["cautions"][-1]


@pytest.mark.parametrize("kind", ["levels", "pairs"])
def test_the_bare_labels_of_such_a_study_get_no_verdict(tmp_path, kind):
    (path := tmp_path / "labels.csv").write_bytes(export_labels(study_of(kind), "csv"))
    report = run_json("score", path)
    assert not inferences_on_systems(report)
    assert not list(paths_with({"p", "goal"}, report))
    assert report["shown"]["alpha"]["posts"] > report["shown"]["delta"]["posts"]
    assert "The campaign’s archive has its verdict." in report["cautions"][0]


def test_the_methods_and_the_files_tell_what_was_decided(archive):
    study = study_of(spread=True, posts=600)
    results, [*_earlier, last] = rejoinder.score(archive(study)), course_of(study).decisions
    methods = results.methods
    assert "Each post had one labeler, but for one post in 20, which had 3." in methods
    assert f"after {last.posts} posts" in methods
    assert "**Allocation and stopping.**" in methods
    assert not any(each in methods for each in ("Holm", "t tests", "Korn", "80%"))
    assert "Margin: 10 points" in results.export("closing.svg").decode()
    assert results.export("closing.pdf").startswith(b"%PDF")
    decisions = pd.read_csv(io.BytesIO(results.export("decisions.csv")))
    assert last.system in decisions.iloc[:, 0].tolist()
    assert "closing.svg" not in rejoinder.score(archive(study_of(until=6))).file_names


def test_an_open_ordinary_study_is_not_safe_to_stop_on_a_measure_that_is_no_mean(archive):
    path = archive(simulated_study(skills={"one": 1, "two": 0}, goal=Goal.MEASURE, until=80))
    assert rejoinder.score(path).stopping.startswith("Safe to stop on")
    assert "Safe to stop on" in run("score", path).stdout
    stopping = run_json("score", path, "--measure", "p_plus")["stopping"]
    assert stopping["holds_for"] is None
    assert stopping["verdict"].endswith("it is not safe to stop on.")


def test_power_reckons_with_one_labeler_a_post_in_a_spread_study(archive):
    study = study_of(goal=Goal.MEASURE, spread=True, until=300)
    report = run_json("score", archive(study))
    planned = report["power"]["options"]["as_planned"]
    assert (planned["posts"], planned["overlap"]) == (400, 1)
    assert planned["hours"] == pytest.approx(440 * 4 * SECONDS / 3600)
    assert report["agreement"]["units"] == 15 * 4
    assert "p_holm" in report["comparisons"][0][Claim.THESE]


@pytest.mark.parametrize(
    ("noise", "said"), [(0.3, "Spreading pays"), (5, "Spreading does not pay")]
)
def test_a_pilot_says_whether_spreading_pays(archive, noise, said):
    pilot = study_of("slider", goal=Goal.MEASURE, posts=150, noise=noise)
    assert rejoinder.score(archive(pilot)).spreading.startswith(said)


def test_a_scorer_cannot_assist_such_a_study(archive, tmp_path):
    study = study_of("levels")
    rows = {(each.post_id, each.system): each.value for each in study.labels}
    scores = tmp_path / "scores.csv"
    lines = (f"{post},{system},metric,{value}\n" for (post, system), value in rows.items())
    scores.write_text("post_id,system,scorer,score\n" + "".join(lines))
    path = archive(study)
    assert "metric" in run_json("score", path, "--scores", scores)["scorers"]
    assert "cannot assist" in refusal("score", path, "--scores", scores, "--assist", "metric")
