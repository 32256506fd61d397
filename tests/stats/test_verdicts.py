"""What is said of a study, and what is not."""

import json
import random
from dataclasses import replace

import pytest

from annotation.results.study import About
from benchmarks.statistics.world import System
from models_core.errors import UserError
from tests.stats.test_report import random_study, report_of
from tests.support.studies import study_of

APART = (System(1.2, 3, 3), System(0, 3, 3))


def verdict(study, **choice):
    return report_of(study, **choice)["comparisons"][0]["verdict"]


def relabelled(study, level):
    labels = [
        each._replace(level=level(each), meaning="1" * bool(level(each))) for each in study.labels
    ]
    return replace(study, labels=labels)


def test_a_gap_that_all_labelers_see_can_be_expected_of_others():
    said = verdict(study_of(posts=100, labelers=6, systems=APART, taste=0.05))
    assert said.startswith("A is higher than B on Acceptable@3, and that can be expected of other")
    assert "about these checkpoints" in said


def test_a_gap_that_one_labeler_makes_holds_for_these_labelers_only():
    study = study_of(posts=100, systems=[System(0, 3, 3)] * 2, taste=0)
    fan = relabelled(study, lambda each: 2 if each[5::-3] == ("L1", "B") else each.level)
    assert verdict(fan).startswith("B is higher than A on Acceptable@3, for these labelers only.")


def test_equal_systems_cannot_be_told_apart():
    assert verdict(study_of(systems=[System(0, 3, 3)] * 2, taste=0)).startswith("Cannot tell")


def test_too_few_posts_give_figures_but_no_interval():
    report = report_of(study_of(posts=9, systems=APART))
    assert list(report["shown"]["A"]["figures"]["acceptable"]) == ["value"]
    assert "an interval needs 10 posts" in report["comparisons"][0]["verdict"]
    assert report["cautions"] == ["Intervals and tests need 10 posts. These figures rest on 9."]
    assert set(report["power"]["options"]["as_planned"]["smallest_gap"].values()) == {None}


def test_one_labeler_speaks_for_nobody_else():
    report = report_of(study_of(labelers=1, systems=APART))
    [gap] = report["comparisons"]
    assert (gap["holds_for"], "other_labelers" in gap) == ("these_labelers", False)
    assert "There is one labeler" in report["cautions"][0]
    assert report["power"]["assumed"] == ["labelers"]


def test_a_labeler_for_each_system_speaks_for_nobody_else_either():
    study = study_of(labelers=2, systems=APART)
    own = [each for each in study.labels if (each.system == "A") == (each.labeler == "L1")]
    assert "other_labelers" not in report_of(replace(study, labels=own))["comparisons"][0]


def test_labels_that_are_all_alike_do_not_make_an_interval_of_no_width():
    report = report_of(relabelled(study_of(posts=30), lambda each: 2))
    low, high = report["shown"]["A"]["figures"]["acceptable"]["these_labelers"]
    assert (low, high) == pytest.approx((0.025 ** (1 / 30), 1))
    tested = report["comparisons"][0]["these_labelers"]
    assert (tested["p"], tested["interval"][1] > 0.1) == (1, True)
    assert "All labels are the same" in report["cautions"][0]


def test_holms_family_is_all_pairs_of_the_systems_that_are_shown():
    study = study_of("ABCDE", posts=60, systems=[System(q, 2, 2) for q in (3, 0, 0, 0, 0)])

    def factor(**choice):
        tests = [each["these_labelers"] for each in report_of(study, **choice)["comparisons"]]
        least = min(tests, key=lambda each: each["p"])
        return least["p_holm"] / least["p"]

    assert (factor(), factor(systems=("A", "B", "C"))) == pytest.approx((10, 3))


def test_skipped_posts_can_be_left_out_for_all_or_for_a_pair_or_counted_as_bad():
    study = study_of("ABC", posts=30, systems=[System(9, 2, 2)] * 3)
    kept = [each for each in study.labels if each.system != "C" or int(each.post_id) < 12]
    study = replace(study, labels=kept)

    def posts(**choice):
        gaps = report_of(study, **choice)["comparisons"]
        return {each["first"] + each["second"]: each["posts"] for each in gaps}

    assert posts() == {"AB": 12, "AC": 12, "BC": 12}
    assert posts(posts="own") == {"AB": 30, "AC": 12, "BC": 12}
    assert posts(systems=("A", "B")) == {"AB": 30}
    assert report_of(study, posts="bad")["shown"]["C"]["figures"]["acceptable"][
        "value"
    ] == pytest.approx(0.4)
    awaiting = replace(study, about=About(awaited_posts=[str(n) for n in range(12, 18)]))
    assert report_of(awaiting, posts="bad")["shown"]["C"]["figures"]["acceptable"][
        "value"
    ] == pytest.approx(0.5)


def test_comparisons_default_to_a_depth_that_all_reach_and_elastic_systems_to_f1():
    study = study_of(systems=[System(0, 1, 5), System(0, 8, 8)])
    report = report_of(study)
    assert (report["settings"]["measure"], report["cautions"]) == ("acceptable@3", [])
    [best] = report["best_fixed_k"]
    figures = {name: each["figures"] for name, each in report["shown"].items()}
    rival = max(figures["B"][f"f1@{k}"]["value"] for k in range(1, 9))
    assert best["gap"] == pytest.approx(figures["A"]["f1"]["value"] - rival)
    assert "differ in length" in report_of(study, measure="acceptable")["cautions"][0]
    assert report_of(study, elastic=())["best_fixed_k"] == []


def test_seeds_are_one_row_with_their_values():
    study = study_of("ABC", systems=[System(q, 2, 2) for q in (1, 0.6, 0)])
    report = report_of(study, seed_of={"B": "A"})
    own = [report["systems"][name]["acceptable"] for name in "AB"]
    figure = report["shown"]["A"]["figures"]["acceptable"]
    assert list(report["shown"]) == ["A", "C"]
    assert [figure["value"], *figure["seeds"]] == pytest.approx([sum(own) / 2, *own])
    assert "the seeds of one of the two" in report["comparisons"][0]["verdict"]


def test_the_order_of_rows_changes_no_interval():
    study = study_of()
    first, *rest = study.labels
    shuffled = replace(study, labels=[first, *random.Random(0).sample(rest, len(rest))])
    one, other = (report_of(each)["best_fixed_k"][0] for each in (study, shuffled))
    assert one["these_labelers"]["interval"] == pytest.approx(other["these_labelers"]["interval"])


@pytest.mark.parametrize("seed", range(40))
def test_a_ragged_study_has_a_report_with_no_nan_under_any_choice(seed):
    rng, parts = random.Random(seed), [random_study(100 * seed + n) for n in range(seed % 9 + 1)]
    labels = [
        each._replace(post_id=f"{n}.{each.post}", post=f"{n}.{each.post}")
        for n, part in enumerate(parts)
        for each in part.labels
    ]
    study = replace(parts[0], labels=labels)
    report = report_of(
        study,
        measure=rng.choice(["", "f1@2", "recall", "level:Good@9", "mean", "p_plus"]),
        posts=rng.choice(["common", "own", "bad"]),
        recall_pool=tuple(rng.sample(study.systems, 1)) * (seed % 2),
        seed_of=dict.fromkeys(study.systems[: seed % 3], "S"),
    )
    assert "nan" not in json.dumps(report, allow_nan=False)
    for shown in report["shown"].values():
        for figure in shown["figures"].values():
            inner = figure.get("these_labelers", [figure["value"]] * 2)
            outer = figure.get("other_labelers", inner)
            ends = [outer[0], inner[0], figure["value"], inner[1], outer[1]]
            assert None in ends or ends == pytest.approx(sorted(ends))


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"systems": ("Z",)}, "no system named Z"),
        ({"measure": "f2"}, "There are: acceptable, level:Bad"),
    ],
)
def test_a_choice_that_the_study_lacks_is_named(choice, message):
    with pytest.raises(UserError, match=message):
        report_of(study_of(), **choice)
