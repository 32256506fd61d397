"""A slider's figures against pandas, krippendorff and SciPy, on simulated answers."""

import dataclasses
import json
import tracemalloc

import krippendorff
import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace
from scipy import stats

from annotation.criteria.slider import Slider
from annotation.scoring.agreement import labeler_pairs
from annotation.scoring.charts import levels_chart
from annotation.scoring.choice import Choice
from annotation.scoring.drill_down import disputed, response_at
from annotation.scoring.rating_analysis import RatingAnalysis
from annotation.scoring.scales import scale_of
from annotation.scoring.study import Label, Study
from annotation.stats.agreement import interval_alpha
from annotation.stats.estimates import Claim
from annotation.stats.power import Design
from benchmarks.statistics.coverage import coverage
from benchmarks.statistics.false_alarms import false_alarms
from tests.stats.test_report import report_of

FLUENCY = Slider(name="fluency", range=(0, 100), optional=True)


def slider_study(seed=0, *, posts=30, void=0.0, criterion=FLUENCY):
    """Three of five labelers rate each post, each with a strictness and a width of their own."""
    random, labels = np.random.default_rng(seed), []
    centres, widths = random.normal(50, 8, 5), random.uniform(4, 12, 5)
    for post in range(posts):
        qualities = random.normal([1, 0, -1]) + random.normal()
        for who in random.choice(5, 3, replace=False):
            for system, quality in zip("ABC", qualities, strict=True):
                value = float(np.clip(centres[who] + widths[who] * random.normal(quality), 0, 100))
                value = None if random.random() < void else value
                labels.append(
                    Label(str(post), f"post {post}", system, 1, system, f"L{who}", value, "")
                )
    return Study({criterion: labels}, grouped=False)


def frame_of(study):
    frame = pd.DataFrame(study.labels)
    own = frame.groupby("labeler").value
    return frame.assign(z=(frame.value - own.transform("mean")) / own.transform("std"))


def system_means(frame, column):
    return frame.groupby(["system", "post_id", "rank"])[column].mean().groupby("system").mean()


def alpha_of(frame, level):
    table = frame.pivot(index="labeler", columns=["post_id", "system", "rank"], values="value")
    return krippendorff.alpha(table.to_numpy(float), level_of_measurement=level)


@pytest.mark.parametrize("void", [0, 0.3])
@pytest.mark.parametrize("seed", range(3))
def test_the_mean_z_and_alpha_are_those_of_pandas_and_krippendorff(seed, void):
    study = slider_study(seed, posts=12, void=void)
    report, frame = report_of(study), frame_of(study)
    for key, column in {"mean": "value", "z": "z"}.items():
        expected = pytest.approx(system_means(frame, column).to_dict())
        assert {name: each[key] for name, each in report["systems"].items()} == expected
        shown = report["shown"].items()
        assert {name: each["figures"][key]["value"] for name, each in shown} == expected
    assert report["agreement"]["krippendorff_alpha"] == pytest.approx(alpha_of(frame, "interval"))


def test_a_report_has_null_for_what_a_slider_cannot_have():
    report = report_of(slider_study())
    lacking = {"acceptable", "acceptable_at", "levels", "graded", "diversity", "diversity_at"}
    assert {key for key, each in report["systems"]["A"].items() if each is None} == lacking
    assert list(report["shown"]["A"]["figures"]) == ["mean", "z"]
    assert list(report["agreement"]["figures"]) == ["krippendorff_alpha", "self_agreement"]
    assert (report["agreement"]["fleiss_kappa"], report["agreement"]["confusion"]) == (None, None)
    assert report["settings"].items() >= {"scale": None, "measure": "mean"}.items()
    assert report["comparisons"][1]["verdict"].startswith("A is higher than C on Mean")


@pytest.mark.parametrize("answers", [[0.1] * 30, [7]])
def test_a_labeler_with_no_spread_has_no_z(answers):
    study = slider_study()
    flat = [
        Label(str(n // 3), f"post {n // 3}", "ABC"[n % 3], 1, "ABC"[n % 3], "L9", value, "")
        for n, value in enumerate(answers)
    ]
    blanks = [flat[0]._replace(system=name, response=name, value=None) for name in "BC"]
    report = report_of(study.with_labels(study.labels + flat + blanks * (len(flat) == 1)))
    z = {name: each["z"] for name, each in report["systems"].items()}
    assert z == pytest.approx(system_means(frame_of(study), "z").to_dict())
    assert "enter no mean z: 1 of 6." in " ".join(report["cautions"])


@pytest.mark.parametrize("value", [0.1, 100])
def test_answers_that_are_all_alike_give_reasons_and_no_nan(value):
    study = slider_study()
    report = report_of(study.with_labels([each._replace(value=value) for each in study.labels]))
    json.dumps(report, allow_nan=False)
    assert "gave answers that vary" in report["shown"]["A"]["figures"]["z"]["undefined"]
    assert report["agreement"]["krippendorff_alpha"] is None
    assert {pair["correlation"] for pair in report["agreement"]["pairs"]} == {None}


def test_z_warns_where_each_system_had_labelers_of_its_own():
    study = slider_study()
    own = study.with_labels([a._replace(labeler=a.labeler + a.system) for a in study.labels])
    assert "part of the real gaps" in " ".join(report_of(own, measure="z")["cautions"])
    assert "part of the real gaps" not in " ".join(report_of(own)["cautions"])


def test_the_errors_of_z_and_alpha_are_those_of_resampling_the_posts():
    study = slider_study(posts=200)
    labels = study.arrays
    rows = np.argsort(labels.post, kind="stable").reshape(200, -1)

    def resampled(posts):
        drawn = labels.where(rows[posts].ravel())
        z = np.zeros(len(drawn.value))
        for who in range(5):
            z[drawn.labeler == who] = stats.zscore(drawn.value[drawn.labeler == who], ddof=1)
        renumbered = dataclasses.replace(drawn, post=np.arange(200).repeat(9))
        return z[drawn.system == 0].mean(), interval_alpha(renumbered).value.item()

    random = np.random.default_rng(0)
    expected = np.std([resampled(random.integers(200, size=200)) for _ in range(800)], axis=0)
    analysis = RatingAnalysis(study, Choice(measure="z"))
    z = analysis.scores.point((0,), analysis.measure.kind, None, analysis.posts)
    errors = [
        each.terms(Claim.THESE)[0].variance.item() ** 0.5 for each in (z, interval_alpha(labels))
    ]
    assert errors == pytest.approx(expected, rel=0.07)


def test_each_pair_of_labelers_has_its_correlation_and_distance():
    study = slider_study(void=0.1)
    table = frame_of(study).pivot(index=["post_id", "system"], columns="labeler", values="value")
    pairs = labeler_pairs(study)
    assert len(pairs) == 10
    for pair in pairs:
        one, other = table[[pair.first, pair.second]].dropna().to_numpy().T
        apart = np.abs(one - other)
        expected = len(one), np.mean(apart <= 10), stats.pearsonr(one, other)[0], apart.mean()
        assert (pair.texts, pair.same, pair.correlation, pair.difference) == pytest.approx(expected)


def test_the_most_disputed_response_has_the_greatest_variance():
    study = slider_study(void=0.1)
    first = response_at(study, *disputed(study)[0])
    spreads = frame_of(study).groupby(["post_id", "system"]).value.var()
    assert (first.post_id, *first.systems) == spreads.idxmax()


def test_where_lower_is_better_the_lowest_leads_and_a_skip_counts_as_the_highest():
    study = slider_study(criterion=replace(FLUENCY, lower_is_better=True))
    for measure in ("mean", "z"):
        gap = report_of(study, measure=measure)["comparisons"][1]
        assert gap["verdict"].startswith("C is better than A on Mean")
    kept = study.with_labels([a for a in study.labels if a.system != "C" or a.post_id == "0"])
    own = np.mean([each.value for each in kept.labels if each.system == "C"])
    figure = report_of(kept, posts="bad")["shown"]["C"]["figures"]["mean"]
    assert figure["value"] == pytest.approx((own + 29 * 100) / 30)
    assert levels_chart(RatingAnalysis(study, Choice())).panels[0].series[0].points[0].value < 20


@pytest.mark.parametrize(
    ("values", "names"),
    [
        (range(10), ["0 to 1", "2 to 3", "4 to 5", "6 to 7", "8 to 9"]),
        ([0, 1, 2, 3, *[100] * 16], ["0 to 3", "100"]),
        ([5] * 4, ["5"]),
        ([np.nan], []),
    ],
)
def test_bands_hold_equal_parts_and_keep_equal_answers_together(values, names):
    assert [each.name for each in scale_of(FLUENCY).bands(np.array(values, float))] == names


def test_memory_does_not_grow_with_the_number_of_distinct_answers():
    distinct = slider_study(posts=300)
    coarse = distinct.with_labels([a._replace(value=round(a.value, -1)) for a in distinct.labels])
    peaks = []
    for study in (coarse, coarse, distinct):  # The first run also loads SciPy.
        tracemalloc.start()
        report_of(study.with_labels(study.labels))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]


@pytest.mark.parametrize("scenario", ["bounded-slider", "skewed-slider"])
def test_the_simulations_run_and_are_near_their_marks(scenario):
    """So few studies can show only a gross fault."""
    found = coverage(Design(30, 3, 3), 50, scenario)
    assert np.mean([each.coverage for each in found.values()]) > 0.94
    assert max(false_alarms(30, 3, 1, Claim.THESE, 100, scenario).values()) <= 0.1
