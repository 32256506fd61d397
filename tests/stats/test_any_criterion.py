"""Levels of every shape, "does not apply", blanks, and labels that come with no texts."""

import json
import random
from dataclasses import replace
from itertools import product

import pytest
from msgspec import structs

from annotation.criteria.comment import Comment
from annotation.criteria.default import QUALITY
from annotation.criteria.levels import Levels
from annotation.criteria.slider import Slider
from annotation.scoring.charts import depth_chart, levels_chart, ranking_chart
from annotation.scoring.choice import Choice
from annotation.scoring.exports.files import Results
from annotation.scoring.exports.methods import datasheet, methods_paragraph
from annotation.scoring.measures import Measure
from annotation.scoring.power import power_analysis
from annotation.scoring.rating_analysis import RatingAnalysis
from annotation.scoring.study import Label, Study
from benchmarks.statistics.world import System
from tests.stats.test_like_for_like import hand_over, study_from
from tests.stats.test_report import random_study, report_of
from tests.stats.test_sliders import alpha_of, frame_of, system_means
from tests.support.studies import figures_in, study_of

PLAIN = Levels(name="clear", levels=("1", "2", "3"), optional=True)
REPETITIVE = Levels(name="repetitive", levels=("No", "Yes"), lower_is_better=True)
ELEVEN = Levels(name="score", levels=tuple(map(str, range(11))), optional=True)
OPTIONAL = structs.replace(QUALITY, optional=True)
APART = (System(1.2, 1, 1), System(0, 1, 1))


def results_of(study, **choice):
    analysis = RatingAnalysis(study, Choice(**choice))
    return Results(analysis, None, power_analysis(analysis))


def on(criterion, value=lambda each: each.value, **world):
    labels = [each._replace(value=value(each), meaning="") for each in study_of(**world).labels]
    return Study({criterion: labels}, grouped=False)


def test_with_no_threshold_the_mean_is_compared_and_nothing_is_called_acceptable():
    results = results_of(on(PLAIN, systems=APART))
    assert Measure.usual(PLAIN).key == results.report()["settings"]["measure"] == "mean"
    assert results.report()["comparisons"][0]["verdict"].startswith("A is higher than B on Mean")
    for name in results.file_names():
        if name.endswith(".md"):
            text = results.file(name).decode().casefold()
            assert not [word for word in ("acceptable", "@", "group", "whole list") if word in text]


@pytest.mark.parametrize("measure", ["mean", "level:Yes"])
def test_where_yes_is_worse_the_system_with_least_of_it_leads(measure):
    study = on(REPETITIVE, lambda each: int(each.value == 0), posts=80, systems=APART)
    said = report_of(study, measure=measure)["comparisons"][0]["verdict"]
    assert said.startswith("A is better than B")
    worst, best = levels_chart(RatingAnalysis(study, Choice())).panels
    assert (worst.title, worst.colour, best.colour) == ("Yes", "#a8420b", "#0b4f85")


def test_levels_that_count_down_give_the_figures_of_their_mirror_image():
    study = study_of()
    study = study.with_labels([a for a in study.labels if a.system == "A" or int(a.post_id) > 5])
    down = structs.replace(QUALITY, levels=QUALITY.levels[::-1], lower_is_better=True)
    mirror = Study({down: [each._replace(value=2 - each.value) for each in study.labels]}, True)
    one, other = (report_of(each, posts="bad") for each in (study, mirror))
    for key in ("acceptable", "level:Bad", "f1", "p_plus", "nerr_at_10"):
        figures = [each["shown"]["B"]["figures"][key]["value"] for each in (one, other)]
        assert figures[0] == pytest.approx(figures[1])
    for key in ("acceptable_kappa", "krippendorff_alpha"):
        figures = [each["agreement"]["figures"][key]["value"] for each in (one, other)]
        assert figures[0] == pytest.approx(figures[1])


def test_eleven_levels_have_eleven_colours():
    rng = random.Random(0)
    study = on(ELEVEN, lambda _each: rng.randrange(11))
    assert len({each.colour for each in levels_chart(RatingAnalysis(study, Choice())).panels}) == 11
    alpha = report_of(study)["agreement"]["krippendorff_alpha"]
    assert alpha == pytest.approx(alpha_of(frame_of(study), "ordinal"))


@pytest.mark.parametrize("share", [0.03, 0.5])
@pytest.mark.parametrize("posts", ["common", "own", "bad"])
def test_does_not_apply_is_no_skip_and_costs_a_labeler_no_other_label(share, posts):
    rng = random.Random(0)
    study = on(PLAIN, lambda each: None if rng.random() < share else each.value, systems=APART)
    report, frame = report_of(study, posts=posts), frame_of(study)
    means = system_means(frame, "value") + 1
    assert {n: each["mean"] for n, each in report["systems"].items()} == pytest.approx(dict(means))
    [gap], void = report["comparisons"], len(study.answers) - len(frame)
    paired = frame[frame.groupby("post_id").system.transform("nunique") == 2]
    means = system_means(paired, "value")
    assert gap["gap"] == pytest.approx(means["A"] - means["B"])
    assert report["agreement"]["krippendorff_alpha"] == pytest.approx(alpha_of(frame, "ordinal"))
    assert (report["labels_left_out"], report["labels_not_applicable"]) == (0, void)
    assert sum(each["not_applicable"] for each in report["systems"].values()) == void
    assert f"enter no figure: {void} of 240." in report["cautions"][0]


def test_a_system_to_which_nothing_applies_has_a_row_that_says_so():
    report = report_of(on(PLAIN, lambda each: None if each.system == "A" else each.value))
    assert "applies to none" in report["shown"]["A"]["figures"]["mean"]["undefined"]
    assert report["shown"]["B"]["posts"] == 40


def test_a_response_that_does_not_apply_is_no_part_of_a_list():
    answers = [(2, "1"), (None, ""), (0, "")]
    labels = [Label("1", "p", "A", n, str(n), "L1", *each) for n, each in enumerate(answers, 1)]
    figures = report_of(Study({OPTIONAL: labels}, grouped=True))["systems"]["A"]
    assert figures["acceptable_at"] == {"1": 1, "2": 1, "3": 0.5}
    assert (figures["diversity"]["precision"], figures["graded"]["p_plus"]) == (0.5, None)


def test_blanks_cost_a_labeler_no_other_label():
    whole = on(PLAIN, systems=APART)
    kept = [each for n, each in enumerate(whole.labels) if n % 17]
    blanks = len(whole.labels) - len(kept)
    study = replace(whole.with_labels(kept), missing={PLAIN.name: blanks})
    report, means = report_of(study), system_means(frame_of(study), "value") + 1
    assert {n: each["mean"] for n, each in report["systems"].items()} == pytest.approx(dict(means))
    assert (report["labels_left_out"], report["labels_missing"]) == (0, blanks)
    assert f"Missing labels, which enter no figure: {blanks}." in report["cautions"]


@pytest.mark.parametrize(("blanks", "left_out"), [(3, 72), (36, 0)])
def test_a_hand_over_invents_no_gap_even_if_it_is_written_as_blanks(blanks, left_out):
    report = report_of(replace(study_from(hand_over()), missing={QUALITY.name: blanks}))
    assert report["labels_left_out"] == left_out
    assert [each["gap"] for each in report["comparisons"]] == [0, 0, 0]


def test_responses_with_no_texts_are_not_taken_for_one_text():
    study = study_of()
    bare = study.with_labels([each._replace(post="", response="") for each in study.labels])
    one, other = (figures_in(report_of(each)) for each in (study, bare))
    assert other["agreement"]["units"] == one["agreement"]["units"]
    assert other["agreement"]["fleiss_kappa"] == pytest.approx(one["agreement"]["fleiss_kappa"])
    assert other["systems"]["A"]["graded"] == pytest.approx(one["systems"]["A"]["graded"])


def test_an_empty_response_among_texts_is_one_text():
    rows = product([("A", ""), ("B", ""), ("C", "hi")], ["L1", "L2"])
    labels = [Label("1", "p", system, 1, text, who, 1, "") for (system, text), who in rows]
    assert report_of(Study({QUALITY: labels}, False))["agreement"]["units"] == 2


@pytest.mark.parametrize("seed", range(36))
def test_a_ragged_study_has_every_table_and_chart_under_any_criterion(seed):
    rng = random.Random(seed)
    criterion = (OPTIONAL, ELEVEN, Slider(name="s", range=(-1, 2), optional=True))[seed % 3]
    void = (0, 0.3, 0.9, 1)[seed % 4]
    labels = [
        each._replace(
            post_id=f"{n}.{each.post}",
            **{"value": None, "meaning": ""} if rng.random() < void else {},
        )
        for n in range(seed % 7 + 1)
        for each in random_study(100 * seed + n).labels
    ]
    study = Study({criterion: labels}, grouped=criterion.has_threshold)
    measure = rng.choice(Measure.every(criterion, grouped=study.grouped)).at(rng.choice([None, 2]))
    results = results_of(study, measure=measure.key, posts=rng.choice(["common", "own", "bad"]))
    json.dumps(results.report(), allow_nan=False)
    texts = [results.file(name).decode() for name in results.file_names() if name.endswith(".md")]
    texts += [repr(each(results.analysis)) for each in (depth_chart, levels_chart, ranking_chart)]
    assert "nan" not in " ".join(texts)


def test_the_methods_say_what_was_asked():
    clear = structs.replace(
        PLAIN, question="Is it clear?", descriptions=("murky", "so-so", "lucid")
    )
    fluent = Slider(name="fluent", range=(0, 100), ends=("broken", "native"), lower_is_better=True)
    labels = study_of().labels
    study = Study(
        {clear: labels, fluent: labels, Comment(name="remarks"): []},
        grouped=False,
        categories={str(post): "news" for post in range(20)},
    )
    analysis = RatingAnalysis(study, Choice(category="news"))
    asked = (
        "as 1 (“murky”), 2 (“so-so”) or 3 (“lucid”).",
        "The criterion was clear (“Is it clear?”).",
        "could also answer “does not apply”",
        "also asked for fluent.",
        "a comment under remarks.",
        "category news",
    )
    for text in (methods_paragraph(analysis), " ".join(datasheet(analysis).values())):
        assert [each for each in asked if each not in text] == []
    other = methods_paragraph(RatingAnalysis(study, Choice(criterion="fluent")))
    assert "from 0 (“broken”) to 100 (“native”), where lower is better." in other
    assert "Holm's family is the pairs of one criterion" in other
    assert "interval alpha was" in other


def test_the_methods_of_a_labels_file_do_not_put_the_default_question_in_its_mouth():
    assert "criterion" not in methods_paragraph(RatingAnalysis(study_of(), Choice()))


def void_where(condition, **world):
    return on(PLAIN, lambda each: None if condition(each) else each.value, systems=APART, **world)


def test_a_gap_rests_on_the_posts_where_both_have_a_label():
    early = {str(post) for post in range(15)}
    study = void_where(lambda each: each.system == "B" and each.post_id in early, posts=40)
    later = study.with_labels([each for each in study.labels if each.post_id not in early])
    results, posts = results_of(study), len(later.posts)
    report, means = results.report(), frame_of(later).groupby("system").value.mean()
    [gap], [expected] = report["comparisons"], report_of(later)["comparisons"]
    assert gap["posts"] == posts < 40
    assert gap["gap"] == pytest.approx(means["A"] - means["B"])
    assert gap["these_labelers"]["interval"] == pytest.approx(
        expected["these_labelers"]["interval"]
    )
    assert "the posts on which both systems have a label" in " ".join(report["cautions"])
    assert [report["shown"][name]["posts"] for name in "AB"] == [40, posts]
    assert f"A (40), B ({posts})" in " ".join(ranking_chart(results.analysis).notes)
    assert f"on {40 + posts} responses" in methods_paragraph(results.analysis)


def test_systems_that_apply_on_different_posts_are_not_compared():
    study = void_where(lambda each: (each.system == "A") == (int(each.post_id) % 2 == 0), posts=40)
    [gap] = report_of(study)["comparisons"]
    assert (gap["posts"], gap["gap"], gap["holds_for"]) == (0, None, None)


def test_posts_where_nothing_applies_do_not_count_towards_a_test():
    study = void_where(lambda each: each.post_id not in {"1", "2"}, posts=40)
    assert "These figures rest on 2." in " ".join(report_of(study)["cautions"])


def test_labelers_who_often_found_nothing_to_rate_are_not_called_different():
    def is_void(label):
        return (label.system, label.labeler) == ("B", "L1") and int(label.post_id) % 2

    report = report_of(void_where(is_void, posts=40))
    [gap] = report["comparisons"]
    assert gap["these_labelers"] == gap["other_labelers"]
    assert "The labelers' shares of the two differ" in gap["verdict"]
    assert "different labelers" not in " ".join([gap["verdict"], *report["cautions"]])


def test_exports_say_which_way_is_better_and_what_a_mean_of_words_counts():
    words = results_of(on(REPETITIVE, lambda each: int(each.value == 0), systems=APART))
    paragraph = methods_paragraph(words.analysis)
    assert "as No or Yes, where No is best." in paragraph
    assert "The mean counts No as 0 and Yes as 1." in paragraph
    assert words.table("comparisons").title == "Comparisons on Mean (lower is better)"
    down = results_of(on(Levels(name="place", levels=("3", "2", "1")), systems=APART))
    assert "as 3, 2 or 1, where lower is better." in methods_paragraph(down.analysis)
    assert "The mean counts" not in methods_paragraph(down.analysis)
    assert "A lower mean is better." in down.table("table-1").notes


def test_a_skipped_post_on_a_slider_is_said_to_count_as_its_worst_number():
    study = on(Slider(name="errors", range=(0, 25), lower_is_better=True), systems=APART)
    kept = [each for each in study.labels if (each.system, each.post_id) != ("B", "1")]
    assert "all rated 25." in " ".join(report_of(study.with_labels(kept), posts="bad")["cautions"])
