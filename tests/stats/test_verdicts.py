"""What is said of a study, and what is not."""

import json
import random
import re
from dataclasses import replace

import pytest

from annotation.criteria.default import QUALITY, on_scale
from annotation.scoring.about import About
from annotation.scoring.study import Label, Study
from benchmarks.statistics.world import System
from models_core.errors import UserError
from tests.stats.test_report import random_study, report_of
from tests.support.studies import study_of

APART = (System(1.2, 3, 3), System(0, 3, 3))


def verdict(study, **choice):
    return report_of(study, **choice)["comparisons"][0]["verdict"]


def relabelled(study, level):
    labels = [
        each._replace(value=level(each), meaning="1" * bool(level(each))) for each in study.labels
    ]
    return study.with_labels(labels)


def test_a_gap_that_all_labelers_see_can_be_expected_of_others():
    said = verdict(study_of(posts=100, labelers=6, systems=APART, taste=0.05))
    assert said.startswith("A is higher than B on Acceptable@3, and that can be expected of other")
    assert "about these checkpoints" in said


def test_a_gap_that_one_labeler_makes_holds_for_these_labelers_only():
    study = study_of(posts=100, systems=[System(0, 3, 3)] * 2, taste=0)
    fan = relabelled(study, lambda each: 2 if each[5::-3] == ("L1", "B") else each.value)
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
    assert report["power"]["assumed"] == ["labelers", "noise"]


def test_a_labeler_for_each_system_cannot_tell_them_apart():
    study = study_of(labelers=2, systems=APART)
    own = [each for each in study.labels if (each.system == "A") == (each.labeler == "L1")]
    said = verdict(study.with_labels(own))
    assert said.startswith("Cannot tell")
    assert "they had different labelers, and one had only one" in said


def test_labels_that_are_all_alike_do_not_make_an_interval_of_no_width():
    report = report_of(relabelled(study_of(posts=30), lambda each: 2))
    low, high = report["shown"]["A"]["figures"]["acceptable"]["these_labelers"]
    assert (low, high) == pytest.approx((0.025 ** (1 / 30), 1))
    tested = report["comparisons"][0]["these_labelers"]
    assert (tested["p"], tested["interval"][1] > 0.1) == (1, True)
    assert "All labels are the same" in report["cautions"][0]


def test_holms_family_is_all_pairs_of_the_systems_shown_or_not():
    study = study_of("ABCDE", posts=60, systems=[System(q, 2, 2) for q in (3, 0, 0, 0, 0)])

    def factor(**choice):
        tests = [each["these_labelers"] for each in report_of(study, **choice)["comparisons"]]
        least = min(tests, key=lambda each: each["p"])
        return least["p_holm"] / least["p"]

    assert (factor(), factor(systems=("A", "B", "C"))) == pytest.approx((10, 10))


def test_skipped_posts_can_be_left_out_for_all_or_for_a_pair_or_counted_as_bad():
    study = study_of("ABC", posts=30, systems=[System(9, 2, 2)] * 3)
    kept = [each for each in study.labels if each.system != "C" or int(each.post_id) < 12]
    study = study.with_labels(kept)

    def posts(**choice):
        gaps = report_of(study, **choice)["comparisons"]
        return {each["first"] + each["second"]: each["posts"] for each in gaps}

    assert posts() == {"AB": 12, "AC": 12, "BC": 12}
    assert posts(posts="own") == {"AB": 30, "AC": 12, "BC": 12}
    assert posts(systems=("A", "B")) == {"AB": 12}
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
    assert (report["settings"]["measure"], report["cautions"]) == ("acceptable@1", [])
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
    shuffled = study.with_labels([first, *random.Random(0).sample(rest, len(rest))])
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
    study = parts[0].with_labels(labels)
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


def test_lenient_labelers_of_one_system_do_not_make_it_better():
    study = study_of(posts=100, labelers=6, systems=[System(0, 3, 3)] * 2, taste=0)
    own = [each for each in study.labels if (each.system == "A") == (each.labeler <= "L3")]
    report = report_of(
        relabelled(study.with_labels(own), lambda e: 2 if e.labeler == "L1" else e.value)
    )
    [gap] = report["comparisons"]
    assert (gap["holds_for"], gap["these_labelers"]) == (None, gap["other_labelers"])
    assert "different labelers" in report["cautions"][0]


def test_cutting_some_lists_short_does_not_win_the_default_comparison():
    full = study_of("A", posts=60, systems=[System(0, 5, 5)])
    cut = [
        each._replace(system="B")
        for each in full.labels
        if each.rank == 1 or int(each.post_id) % 5 < 3
    ]
    study = full.with_labels(full.labels + cut)
    report = report_of(study)
    assert (report["comparisons"][0]["gap"], report["shown"]["B"]["elastic"]) == (0, True)
    assert "differ in length" in report_of(study, measure="acceptable@5")["cautions"][0]


def test_one_differing_label_leaves_a_gap_nearly_as_unsure_as_none():
    one = study_of("A", posts=30, systems=[System(0, 5, 5)])
    first, *rest = (each._replace(system="B") for each in one.labels)
    changed = first._replace(value=int(not first.value), meaning="" if first.value else "1")
    report = report_of(one.with_labels([*one.labels, changed, *rest]))
    assert report["comparisons"][0]["these_labelers"]["interval"][1] > 0.04
    assert "posts" in report["power"]["assumed"]


def test_kappa_that_rests_on_one_bad_response_is_not_sure():
    study = relabelled(study_of(labelers=2), lambda each: int(each[:4] != ("0", "post 0", "A", 1)))
    kappa = report_of(study)["agreement"]["figures"]["acceptable_kappa"]
    assert (kappa["value"], kappa["these_labelers"][0] < 0.1) == (pytest.approx(1), True)


def test_two_labelers_who_split_the_posts_and_tie_still_give_an_interval():
    labels = [
        Label(str(n), str(n), "A", 1, "text", f"L{n % 2}", int(n >= 6), "") for n in range(30)
    ]
    figure = report_of(Study({QUALITY: labels}, False))["shown"]["A"]["figures"]["acceptable"]
    assert figure["other_labelers"] == pytest.approx([0.6, 0.93], abs=0.02)


@pytest.mark.parametrize(("levels", "measure"), [("3,2,1", "mean"), ("−1,0,+1", "level:−1")])
def test_the_best_system_comes_first_where_less_is_better(levels, measure):
    study = Study({on_scale(levels, levels.split(",")[1]): study_of(systems=APART).labels}, True)
    [gap] = report_of(study, measure=measure)["comparisons"]
    assert (gap["first"], gap["gap"] < 0) == ("A", True)
    assert re.match("A is better than B on [^.]*, where lower is better", gap["verdict"])
    assert abs(study.criterion.values[0] - study.criterion.values[2]) == 2
    assert study.criterion.values[0] != 0


def test_a_level_that_is_a_number_is_called_a_level():
    study = Study({on_scale("1,2,3", "2"): study_of(systems=APART).labels}, True)
    assert " on Share of level 3 (k = 1)" in verdict(study, measure="level:3@1")


def test_a_system_outside_the_recall_pool_is_said_to_have_no_recall():
    report = report_of(study_of(systems=APART), recall_pool=("A",), measure="f1")
    assert report["cautions"] == ["Outside the recall pool, and so with no recall or F1: B."]
    assert report["comparisons"][0]["verdict"].endswith("so it has no recall or F1.")


def test_power_and_recall_say_so_when_they_rest_on_few_posts():
    study = study_of("ABC", posts=60, systems=[System(0, 2, 2)] * 3)
    study = study.with_labels([e for e in study.labels if e.system != "C" or int(e.post_id) < 12])
    own = report_of(study, posts="own", first="A", second="B")
    assert own["power"]["options"]["as_planned"]["posts"] == 60
    # Where the study has settings of its own, their verdict caps that view's.
    capped = report_of(
        replace(study, about=About(recall_pool=())), posts="own", first="A", second="B"
    )
    assert capped["power"]["options"]["as_planned"]["posts"] == 12
    said = " ".join(report_of(study, systems=("A", "B"), first="C", posts="own")["cautions"])
    assert ("C is hidden" in said, "Recall rests on the 12 posts" in said) == (True, True)


def test_a_measure_at_its_ceiling_is_said_to_be():
    study = relabelled(study_of(posts=30), lambda each: 1 + (each.system == "A"))
    assert "Nearly every response is acceptable" in report_of(study)["cautions"][0]
    assert report_of(study, measure="mean@2")["cautions"] == []
