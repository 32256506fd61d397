import json
from itertools import permutations

import msgspec
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from annotation.scoring.score_file import score_file
from models_core.errors import UserError
from tests.support.scorers import file_of, noisy, qualities, ratings, scores, votes

RESPONSES = qualities(80)
LABELS, GOOD = ratings(RESPONSES, 60), noisy(RESPONSES)
PEOPLE = votes(RESPONSES, 60, ["L1", "L2", "L3"])
KEY = ["post_id", "system"]


def report_of(given, labels=LABELS, **options):
    results = score_file(file_of(labels, "labels.csv"), scores=[file_of(given)], **options)
    return results.scorer_results.report()


def checks_of(values, labels=LABELS, **options):
    return report_of(scores(RESPONSES, m=values), labels, **options)["scorers"]["m"]


def as_levels(values):
    return (3 + values).round().clip(1, 5)


def alt_test_by_hand(answers, judged, nearness, epsilon):
    """`answers` has a row for each item and a column for each labeler."""
    p_values, advantages = [], []
    for labeler in answers:
        others = answers.drop(columns=labeler).to_numpy()
        own, its = (
            nearness(each.to_numpy()[:, None], others) for each in (answers[labeler], judged)
        )
        leads = 1.0 * (own >= its) - (its >= own)
        p_values.append(stats.ttest_1samp(leads, epsilon, alternative="less").pvalue)
        advantages.append((its >= own).mean())
    return multipletests(p_values, method="fdr_by")[0].mean(), np.mean(advantages)


def by_distance(one, others):
    return -np.sqrt(np.square(one - others).mean(axis=1))


def assert_alt_test(found, *given):
    for key, epsilon in (("winning_rate", 0.2), ("winning_rate_against_crowd", 0.1)):
        assert (found[key], found["advantage"]) == pytest.approx(alt_test_by_hand(*given, epsilon))


def test_correlations_and_agreement_are_scipys():
    found, scored = checks_of(GOOD), RESPONSES.assign(score=GOOD)
    both = LABELS.merge(scored[[*KEY, "score"]])
    means = both.groupby(KEY)[["label", "score"]].mean()
    assert found["by_response"]["value"] == pytest.approx(stats.spearmanr(means).statistic)
    systems = both.groupby("system").label.mean(), scored.groupby("system").score.mean()
    assert found["by_system"]["value"] == pytest.approx(stats.spearmanr(*systems).statistic)
    agreement = {key: each["value"] for key, each in found["agreement"].items()}
    wide = LABELS.pivot_table("label", KEY, "labeler")
    pairs = np.concatenate([wide[list(each)].to_numpy() for each in permutations(wide, 2)])
    assert agreement == pytest.approx(
        {
            "with_labeler": stats.spearmanr(both.label, both.score).statistic,
            "among_labelers": stats.spearmanr(pairs).statistic,
        }
    )
    assert found["coverage"] == {
        "labelled": 240,
        "unlabelled_posts": 20,
        "missed": 0,
        "unreadable": 0,
        "unmatched": 0,
    }


@pytest.mark.parametrize(
    ("noise", "said"),
    [(0.2, "can stand in"), (0.6, "passes the alt-test"), (0.7, "alt-test"), (1.5, "fails")],
)
def test_the_alt_test_on_levels_follows_its_definition(noise, said):
    judged = as_levels(noisy(RESPONSES, noise))
    found, wide = checks_of(judged), LABELS.pivot_table("label", KEY, "labeler")
    aligned = RESPONSES.assign(score=judged).set_index(KEY).score[wide.index]
    assert_alt_test(found["alt_test"], wide, aligned, by_distance)
    assert said in found["verdict"]


def test_the_alt_test_and_agreement_on_votes_follow_their_definitions():
    def in_order(frame):
        is_mirrored, share = (
            frame.system_a > frame.system_b,
            frame.winner.map({"a": 1, "tie": 0.5, "b": 0}),
        )
        pair = np.where(
            is_mirrored, frame.system_b + frame.system_a, frame.system_a + frame.system_b
        )
        oriented = frame.assign(pair=pair, share=share.mask(is_mirrored, 1 - share))
        return oriented.pivot_table("share", ["post_id", "pair"], "labeler")

    judge = votes(RESPONSES, 60, ["m"], noise=1.0, seed=9)
    found, wide, judged = (
        report_of(judge, PEOPLE)["scorers"]["m"],
        in_order(PEOPLE),
        in_order(judge).m,
    )
    assert_alt_test(found["alt_test"], wide, judged, lambda one, rest: (one == rest).mean(axis=1))
    assert found["agreement"]["with_labeler"]["value"] == pytest.approx(
        wide.eq(judged, axis=0).mean().mean()
    )
    among = np.mean([(wide[one] == wide[other]).mean() for one, other in permutations(wide, 2)])
    assert found["agreement"]["among_labelers"]["value"] == pytest.approx(among)


def test_several_criteria_also_get_one_alt_test_together():
    labels = pd.concat(
        [LABELS.assign(criterion="x"), ratings(RESPONSES, 60, 7).assign(criterion="y")]
    )
    judged = as_levels(GOOD)
    wide = labels.pivot_table("label", [*KEY, "criterion"], "labeler")
    aligned = RESPONSES.assign(score=judged).set_index(KEY).score[wide.index.droplevel(2)]
    assert_alt_test(
        checks_of(judged, labels)["alt_test_on_all_criteria"], wide, aligned, by_distance
    )


def test_a_metric_on_a_scale_of_its_own_gets_no_alt_test_and_may_count_down():
    for values in (50 + 10 * GOOD, (GOOD + 5) / 10):
        found = checks_of(values)
        assert found["alt_test"] is None
        assert "Nothing shows that it can replace a labeler" in found["verdict"]
    assert "gives better responses lower scores" in checks_of(-GOOD)["verdict"]
    assert checks_of(-GOOD)["saving"] == pytest.approx(checks_of(GOOD)["saving"])


def test_noise_that_passes_the_alt_test_is_not_recommended():
    near_the_middle = 3 + np.random.default_rng(4).normal(0, 0.01, len(RESPONSES))
    found = checks_of(near_the_middle, ratings(RESPONSES.assign(quality=0), 60, noise=1.5))
    assert found["alt_test"]["passed"]
    assert "no clear relation" in found["verdict"]
    assert "Do not use it in place of a labeler" in found["verdict"]
    assert "next to no labels" in found["verdict"]


def test_where_less_is_better_a_judge_that_answers_alike_follows_the_labels():
    errors = [{"name": "errors", "levels": ["1", "2", "3", "4", "5"], "lower_is_better": True}]
    plain, found = checks_of(as_levels(GOOD)), checks_of(as_levels(GOOD), criteria=errors)
    for key in ("by_response", "by_system"):
        assert found[key]["value"] == pytest.approx(plain[key]["value"])
    assert found["alt_test"] == plain["alt_test"]


def test_a_metric_that_counts_the_other_way_within_the_range_is_not_taken_for_answers():
    errors = [{"name": "errors", "levels": ["1", "2", "3", "4", "5"], "lower_is_better": True}]
    alike, merit = as_levels(GOOD), 6 - as_levels(GOOD)
    assert "so they are taken as answers on it" in checks_of(alike)["verdict"]
    found = checks_of(merit, criteria=errors)
    assert (found["on_scale"], found["alt_test"]) == (False, None)
    assert "follows the labels closely" in found["verdict"]
    assert "do not look like answers" in found["verdict"]
    wordy = as_levels(GOOD + np.log(RESPONSES.words) - 3)
    assert "favours long responses" in checks_of(6 - wordy)["verdict"]


def test_a_metric_of_which_less_is_better_votes_for_the_lower_score():
    plain, reverse = checks_of(GOOD, PEOPLE), checks_of(-GOOD, PEOPLE)
    assert plain["alt_test"]["passed"]
    for key in ("agreement", "alt_test"):
        assert reverse[key] == plain[key]
    assert "It passes the alt-test, so it can stand in" in reverse["verdict"]


def test_a_post_under_a_mistyped_id_is_pointed_out():
    given = scores(RESPONSES, m=GOOD)
    mistyped = given.replace({"post_id": {"p001": "p01", "p002": "P002"}})
    assert "correct the ids" not in report_of(given)["scorers"]["m"]["verdict"]
    assert "that it did not score: 2." in report_of(mistyped)["scorers"]["m"]["verdict"]


def test_several_files_cannot_pass_the_limit_on_scorers():
    def named(letter):
        return file_of(scores(RESPONSES.head(1), **{f"{letter}{n}": 1 for n in range(51)}))

    with pytest.raises(UserError, match="102 scorers; the limit is 100"):
        score_file(file_of(LABELS), scores=[named("x"), named("y")])


def test_a_taste_for_length_or_for_its_own_model_is_told_and_a_fair_scorer_is_not_accused():
    fair, is_own = GOOD, RESPONSES.system == "B"
    given = scores(RESPONSES, fair=fair, wordy=fair + np.log(RESPONSES.words), b=fair + is_own)
    given["own_system"] = np.where(given.scorer == "fair", "D", "")
    found = report_of(given)["scorers"]
    assert "favours" not in found["fair"]["verdict"]
    assert "own model" not in found["fair"]["verdict"]
    assert "favours long responses" in found["wordy"]["verdict"]
    assert "its own model's responses higher" in found["b"]["verdict"]
    assert [each["own_systems"] for each in found.values()] == [["D"], [], ["B"]]


@pytest.mark.parametrize("both_ways", [True, False])
def test_a_lean_to_one_side_is_told(both_ways):
    def checks(lean):
        judge = votes(RESPONSES, 80, ["m"], lean=lean, both_ways=both_ways, seed=8)
        return judge, report_of(judge, PEOPLE)["scorers"]["m"]

    assert "leans" not in checks(0)[1]["verdict"]
    assert "sees second" in checks(-1)[1]["verdict"]
    judge, found = checks(1)
    assert "sees first" in found["verdict"]
    if both_ways:
        left = judge.winner.map({"a": 1, "tie": 0.5, "b": 0}).to_numpy()
        assert found["biases"]["position"]["value"] == pytest.approx(left.mean() - 0.5)
        changed = np.mean(left[::2] != 1 - left[1::2])
        assert found["biases"]["changes_with_sides"]["value"] == pytest.approx(changed)


def test_the_saving_is_what_assisted_gaps_gain_from_many_further_posts():
    responses = qualities(3000)
    labels, given = (
        ratings(responses, 100).drop(columns="response"),
        scores(responses, m=noisy(responses, 1)),
    )
    report = report_of(given, labels, assist="m")
    assert 1 - report["assisted"]["width"] ** 2 == pytest.approx(
        report["scorers"]["m"]["saving"], abs=0.06
    )


def test_the_built_in_measures_get_the_same_checks():
    results = score_file(file_of(LABELS), scores=[file_of(scores(RESPONSES, m=GOOD))])
    report = results.report()
    words = report["built_in_scorers"]["words"]
    assert words["by_response"] == report["automatic"]["tracking"]["words"]["by_response"]
    assert "no clear relation" in words["verdict"]
    assert "As an assistant" not in words["verdict"]
    assert [row[0].text for row in results.table("scorer-agreement").rows] == ["m", "Words"]


@pytest.mark.parametrize("labels", [LABELS, PEOPLE])
@pytest.mark.parametrize("kept", ["labeler == 'L1'", "post_id == 'p000'", "post_id < 'p003'"])
def test_thin_studies_and_odd_scorers_get_every_table(labels, kept):
    given = scores(
        RESPONSES,
        constant=1,
        empty=GOOD.mask(GOOD.notna()),
        elsewhere=GOOD.mask(RESPONSES.post_id < "p060"),
        one_system=GOOD.mask(RESPONSES.system != "A"),
    )
    for name in ("constant", "empty", "elsewhere", "one_system"):
        results = score_file(file_of(labels.query(kept)), scores=[file_of(given)], assist=name)
        assert results.file("assisted.md")
        assert results.file("assisted-comparisons.md")
    assert results.file("results.json")
    assert all(results.file(f"{name}.md") for name in ("scorers", "tracking", "scorer-agreement"))


FEW, FEW_VOTES = LABELS.query("post_id < 'p015'"), PEOPLE.query("post_id < 'p015'")
ODD_STUDIES = {
    "one system": (FEW.query("system == 'A'"), {}),
    "equal labels": (FEW.assign(label=3), {}),
    "lists": (pd.concat([FEW.assign(rank=1), FEW.assign(rank=2, response="b")]), {}),
    "skipped as bad": (FEW.query("system != 'A' or post_id > 'p002'"), {"posts": "bad"}),
    "no shared post": (FEW[(FEW.system == "A") == (FEW.post_id < "p007")], {}),
    "other labelers": (FEW.assign(labeler=FEW.labeler + FEW.system), {}),
    "one-sided": (FEW.query("system != 'A' or labeler != 'L1'"), {}),
    "seldom applies": (FEW.assign(label=FEW.label.mask(FEW.label < 4, "does not apply")), {}),
    "never applies": (FEW.assign(label="does not apply"), {"scale": "1,2,3,4,5"}),
    "z": (FEW.assign(label=FEW.label * 1.1), {"measure": "z"}),
    "only ties": (FEW_VOTES.assign(winner="tie"), {}),
    "same texts": (FEW_VOTES.assign(winner="tie", response_a="x", response_b="x"), {}),
    "no vote applies": (FEW_VOTES.assign(winner="does not apply"), {}),
    "islands": (FEW_VOTES[(FEW_VOTES.system_a < "C") == (FEW_VOTES.system_b < "C")], {}),
    "seeds": (FEW_VOTES, {"seed_of": {"A": "AB", "B": "AB"}, "measure": "win_rate"}),
    "all seeds": (FEW_VOTES, {"seed_of": dict.fromkeys("ABCD", "one")}),
}


@pytest.mark.parametrize("name", ODD_STUDIES)
def test_an_odd_study_is_reported_in_sound_json(name):
    (labels, options), given = ODD_STUDIES[name], [file_of(scores(RESPONSES, m=GOOD))]
    if "winner" in labels:
        judge = votes(RESPONSES, 30, ["j"]).drop(columns=["response_a", "response_b"])
        given.append(file_of(judge))
    for scorer in "mj"[: len(given)]:
        results = score_file(file_of(labels), scores=given, assist=scorer, **options)
        json.dumps(results.scorer_results.report(), allow_nan=False)
        assert msgspec.json.encode(results.scorer_results.report())
        assert all(map(results.table, ("scorers", "tracking", "scorer-agreement", "assisted")))
        assert results.file("methods.md")
