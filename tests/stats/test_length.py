"""The gap at equal length, against statsmodels and in studies whose truth is known."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from msgspec import structs

from annotation.scoring.choice import Skipped
from annotation.scoring.length import LengthAnalysis
from annotation.scoring.study import Label
from annotation.stats.estimates import Claim
from benchmarks.statistics.style import CAUSES, SCORE, study_with_length
from models_core.text.turns import TURN_BREAK
from tests.stats.test_any_criterion import results_of
from tests.support.commands import run, run_json
from tests.support.files import csv_bytes
from tests.support.studies import study_of

PARTLY = study_with_length(0, *CAUSES["partly"])


def length_of(study, **choice):
    return results_of(study, **choice).report()["length"]


def changed(study, **fields):
    return study.with_labels(
        [
            each._replace(**{key: make(each) for key, make in fields.items()})
            for each in study.labels
        ]
    )


@pytest.mark.parametrize("posts", [25, 300])
def test_the_gap_at_equal_length_is_the_intercept_of_statsmodels(posts):
    study = study_with_length(1, *CAUSES["partly"], posts=posts)
    frame = pd.DataFrame(study.labels, columns=Label._fields)
    frame["words"] = frame.response.str.split().str.len()
    means = frame.pivot_table(["value", "words"], "post_id", "system")
    longer = np.log1p(means.words.A) - np.log1p(means.words.B)
    fit = sm.OLS(means.value.A - means.value.B, sm.add_constant(longer)).fit(cov_type="HC3")

    lengths = LengthAnalysis(results_of(study).analysis)
    [(plain, longer_on, _explains, left)] = lengths.gaps
    assert left.value == pytest.approx(fit.params["const"])
    assert plain.value == pytest.approx((means.value.A - means.value.B).mean())
    assert longer_on == ((longer > 0).sum(), (longer < 0).sum(), (longer == 0).sum())
    [variance] = left.estimate.terms(Claim.THESE)[0].variance
    assert variance**0.5 == pytest.approx(fit.bse["const"], rel=1 / posts)
    (low, high), theirs = left.intervals[Claim.THESE], fit.conf_int().loc["const"]
    assert low < theirs[0] < theirs[1] < high
    assert length_of(study)["words"] == pytest.approx(means.words.mean().to_dict())


@pytest.mark.parametrize(
    ("cause", "explains"), [("wholly", "maybe_all"), ("partly", "part"), ("not at all", "none")]
)
def test_simulated_gaps_are_put_down_to_their_true_cause(cause, explains):
    (lead, slope), said, held = CAUSES[cause], Counter(), 0
    for seed in range(40):
        [gap] = LengthAnalysis(results_of(study_with_length(seed, lead, slope)).analysis).gaps
        low, high = gap.at_equal_length.intervals[Claim.OTHERS]
        said[gap.explains] += 1
        held += low <= lead <= high
    assert held >= 37
    assert said[explains] >= 34


def test_lengths_that_barely_overlap_tell_nothing():
    results = results_of(study_with_length(0, 0, 8, longer=1.8))
    [gap] = results.report()["length"]["comparisons"]
    assert (gap["explains"], gap["at_equal_length"]) == ("no_overlap", None)
    assert gap["gap"] == results.report()["comparisons"][0]["gap"]
    assert "barely overlap" in results.length_caution
    assert "barely overlap" in results.file("equal-length.md").decode()


@pytest.mark.parametrize("measure", ["acceptable@2", "f1", "level:Bad", "p_plus"])
def test_equal_lengths_leave_any_measures_gap_as_it_is(measure):
    report = results_of(study_of(), measure=measure).report()
    [plain], [gap] = report["comparisons"], report["length"]["comparisons"]
    assert gap["at_equal_length"]["value"] == pytest.approx(plain["gap"])
    for claim in Claim:
        assert gap["at_equal_length"][claim] == pytest.approx(plain[claim]["interval"])


def test_a_criterion_where_lower_is_better_gets_the_same_reading():
    labels = changed(PARTLY, value=lambda each: 100 - each.value).labels
    turned = replace(PARTLY, tables={structs.replace(SCORE, lower_is_better=True): labels})
    [usual], [gap] = (length_of(each)["comparisons"] for each in (PARTLY, turned))
    assert gap["explains"] == usual["explains"] == "part"
    assert gap["at_equal_length"]["value"] == pytest.approx(-usual["at_equal_length"]["value"])


def test_a_post_where_one_response_does_not_apply_is_left_out_for_both():
    def is_void(label):
        return int(label.post_id) < 20

    voided = changed(PARTLY, value=lambda e: None if is_void(e) and e.system == "B" else e.value)
    optional = replace(PARTLY, tables={structs.replace(SCORE, optional=True): voided.answers})
    without = PARTLY.with_labels([each for each in PARTLY.labels if not is_void(each)])
    [gap], [expected] = (length_of(each)["comparisons"] for each in (optional, without))
    assert gap["longer_on"] == expected["longer_on"]
    assert gap["at_equal_length"]["value"] == pytest.approx(expected["at_equal_length"]["value"])


def test_only_the_last_reply_is_measured():
    earlier = changed(PARTLY, response=lambda each: f"Once upon a time{TURN_BREAK}{each.response}")
    assert length_of(earlier) == length_of(PARTLY)


def test_seeds_are_adjusted_as_one_system():
    other = study_with_length(1, *CAUSES["partly"])
    second = [each._replace(system="A2") for each in other.labels if each.system == "A"]
    found = length_of(PARTLY.with_labels(PARTLY.labels + second), seed_of={"A": "X", "A2": "X"})
    assert list(found["words"]) == ["X", "B"]
    low, high = found["comparisons"][0]["at_equal_length"]["other_labelers"]
    assert low < CAUSES["partly"][0] < high


def test_skipped_posts_that_count_as_bad_are_not_adjusted():
    kept = [each for each in PARTLY.labels if each.system == "A" or int(each.post_id) > 5]
    common, bad = (
        length_of(PARTLY.with_labels(kept), posts=each) for each in ("common", Skipped.BAD)
    )
    assert bad["words"]["B"] == pytest.approx(common["words"]["B"])
    assert [each["comparisons"][0]["explains"] for each in (common, bad)] == ["part", "skipped"]


def test_a_study_with_no_texts_has_no_lengths():
    results = results_of(changed(PARTLY, response=lambda _each: ""))
    assert "length" not in results.report()
    assert not [name for name in results.file_names() if "length" in name]


def test_score_gives_lengths_beside_the_plain_verdict(tmp_path):
    rows = [(e.post, e.system, e.response, e.labeler, round(e.value)) for e in PARTLY.labels]
    file = tmp_path / "labels.csv"
    file.write_bytes(csv_bytes([("post", "system", "response", "labeler", "label"), *rows]))
    said = run("score", file).stdout
    assert said.index("A is higher than B") < said.index("Length explains part of the gap")
    assert "Length of responses" in said
    assert run_json("score", file)["length"]["comparisons"][0]["explains"] == "part"


def test_the_methods_say_whether_length_explains_the_gap_but_not_to_a_labeler():
    def methods(results):
        return results.file("methods.md").decode()

    results = results_of(PARTLY)
    said = "Length explains part of the gap, and the rest remains at equal length (A against B, "
    assert said in methods(results)
    assert "length" not in methods(replace(results, must_stay_blind=lambda: True))
    assert "length" not in methods(results_of(changed(PARTLY, response=lambda _label: "")))
