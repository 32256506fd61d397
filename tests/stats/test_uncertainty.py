"""Intervals and tests against other libraries. benchmarks.statistics shows how often they hold."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from annotation.stats import agreement
from annotation.stats.correlation import spearman
from annotation.stats.crossing import Crossing, VarianceComponents
from annotation.stats.estimates import Claim, Estimate
from annotation.stats.gaps import all_gaps, gaps_to_best_depth
from annotation.stats.labels import Sheets
from annotation.stats.power import Design, power, smallest_gap
from annotation.stats.student import Term, holm, margin, p_value
from annotation.stats.tallies import weighted_mean
from benchmarks.statistics.coverage import coverage
from benchmarks.statistics.false_alarms import false_alarms
from benchmarks.statistics.prediction import predicted_and_found
from benchmarks.statistics.world import System, kind_of
from tests.support.studies import scores_of

ACCEPTABLE, F1 = kind_of("acceptable"), kind_of("f1")


def deviation(estimate, claim=Claim.THESE):
    return sum(term.variance for term in estimate.terms(claim)).item() ** 0.5


def bootstrap_error(statistic, posts, resamples=3000):
    found = stats.bootstrap(
        [np.arange(posts)], statistic, n_resamples=resamples, method="basic", rng=0
    )
    return found.standard_error


@pytest.mark.parametrize(
    "kind", [ACCEPTABLE, kind_of("mean"), kind_of("recall"), F1, kind_of("p_plus")]
)
def test_the_standard_error_is_that_of_resampling_the_posts(kind):
    scores = scores_of(200)
    tallies = [kind.tally(scores, system).at(None) for system in (0, 1)]
    parts = [scores.sheets.by_post(tally.parts) for tally in tallies]

    def gap(posts):
        one, other = (tallies[0].formula(each[posts].sum(axis=0)).item() for each in parts)
        return one - other

    [found] = all_gaps(scores, [(0,), (1,)], kind, None, scores.answered_by([]))
    assert deviation(found.estimate) == pytest.approx(bootstrap_error(gap, 200, 15_000), rel=0.025)


@pytest.mark.parametrize("figure", [agreement.fleiss_kappa, agreement.ordinal_alpha])
def test_so_is_that_of_agreement(figure):
    units = agreement.Units.of(scores_of(120).labels, 3)
    rows = [np.flatnonzero(units.post == post) for post in range(120)]

    def value(posts):
        chosen = np.concatenate([rows[post] for post in posts])
        return figure(
            agreement.Units(np.zeros(len(chosen), int), units.counts[chosen])
        ).value.item()

    assert deviation(figure(units)) == pytest.approx(bootstrap_error(value, 120), rel=0.05)


def test_the_best_k_is_chosen_anew_in_each_resample():
    scores = scores_of(150, systems=[System(0.5, 1, 6), System(0, 12, 12)])
    tallies = [F1.tally(scores, system) for system in (0, 1)]
    parts = [scores.sheets.by_post(tally.parts) for tally in tallies]

    def gap(posts):
        elastic, fixed = (tallies[0].formula(each[posts].sum(axis=0)) for each in parts)
        return elastic[-1] - fixed.max()

    def found(seed):
        everything = scores.answered_by([])
        return gaps_to_best_depth(scores, [(0,), (1,)], [True, False], F1, everything, seed=seed)[0]

    assert 1 < found(0).best_depth < 12
    assert found(0).value == pytest.approx(gap(np.arange(150)))
    width = np.ptp(found(0).intervals[Claim.THESE])
    assert width / 2 / 1.976 == pytest.approx(bootstrap_error(gap, 150), rel=0.06)
    assert found(0).intervals == found(0).intervals


def estimate_of(table):
    """Of the mean of [posts, labelers], in which NaN is no sheet."""
    post, labeler = np.nonzero(np.isfinite(table))
    sheets, ones = Sheets(post, labeler, np.arange(len(post))), np.ones((len(post), 1))
    tally = weighted_mean(table[post, labeler][:, None], ones)
    return Estimate(*tally.value_and_influence(), Crossing(sheets, tally.counted), (0, 1))


def test_with_everyone_on_every_post_the_sources_are_those_of_two_way_anova():
    rng = np.random.default_rng(0)
    table = rng.normal(size=(30, 1)) + rng.normal(size=(1, 4)) + rng.normal(size=(30, 4))
    rows, columns = table.mean(axis=1), table.mean(axis=0)
    noise = np.square(table - rows[:, None] - columns + table.mean()).sum() / (29 * 3)
    expected = rows.var(ddof=1) - noise / 4, columns.var(ddof=1) - noise / 30, noise
    estimate = estimate_of(table)
    assert estimate.sources == pytest.approx(expected)
    total = expected[0] / 30 + expected[1] / 4 + noise / 120
    assert deviation(estimate, Claim.OTHERS) ** 2 == pytest.approx(total)


def test_with_one_labeler_a_post_the_wider_claim_rests_on_the_labelers_means():
    rng = np.random.default_rng(0)
    table = np.where(np.arange(40)[:, None] % 4 == range(4), rng.normal(size=(40, 4)), np.nan)
    error = stats.sem(np.nanmean(table, axis=0))
    assert deviation(estimate_of(table), Claim.OTHERS) == pytest.approx(error)


@pytest.mark.parametrize("heads", [0, 1, 9, 30])
def test_one_label_a_post_gives_about_the_exact_binomial_interval(heads):
    found = estimate_of(1.0 * (np.arange(30) < heads)[:, None]).intervals()
    exact = stats.binomtest(heads, 30).proportion_ci()
    assert list(found) == [Claim.THESE]
    assert found[Claim.THESE][0] == pytest.approx(exact, abs=0.02)


@given(st.floats(0, 7), st.sampled_from([1, 2, 9, 299]))
def test_a_p_value_is_students_far_into_the_tail(t, degrees):
    expected = max(2 * stats.t.sf(t, degrees), 1e-12)
    assert p_value(3 * t, [Term(np.array([9.0]), degrees)]) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("alpha", [0.05, 0.0004])
def test_a_p_value_is_the_alpha_at_which_the_interval_touches_zero(alpha):
    terms = [Term(np.array([2.0]), 29), Term(np.array([0.5]), 2)]
    assert p_value(margin(terms, alpha).item(), terms) == pytest.approx(alpha, rel=1e-3)


@pytest.mark.parametrize("count", [1, 2, 7, 120])
def test_holm_agrees_with_statsmodels_and_skips_what_was_not_tested(count):
    p_values = np.random.default_rng(count).choice(np.geomspace(1e-6, 1, 40), count)
    *found, untested = holm(np.array([*p_values, np.nan]))
    assert found == pytest.approx(multipletests(p_values, method="holm")[1])
    assert np.isnan(untested)


def test_spearman_agrees_with_scipy_where_there_are_ties():
    one, other = 1.0 * np.random.default_rng(0).integers(5, size=(2, 60))
    found = spearman(one, one + other, np.arange(60) // 3).value.item()
    assert found == pytest.approx(stats.spearmanr(one, one + other).statistic)


def test_seeds_that_differ_widen_the_gap_between_their_systems():
    scores = scores_of(200, systems=[System(q, 3, 3) for q in (1.2, 0.2, 0.4, 0.3)], taste=0)

    def gap(contenders):
        return all_gaps(scores, contenders, ACCEPTABLE, None, scores.answered_by([]))[0]

    assert gap([(0,), (2,)]).holds_for
    assert not gap([(0, 1), (2, 3)]).holds_for
    assert gap([(0, 1), (2, 3)]).value == pytest.approx(
        (gap([(0,), (2,)]).value + gap([(1,), (3,)]).value) / 2
    )


def test_power_for_these_labelers_is_the_paired_t_tests():
    sources, design = VarianceComponents(0.04, 0.5, 0.03), Design(300, 3, 3)
    shift = 0.035 / (0.05 / 300) ** 0.5
    expected = stats.nct.sf(stats.t.isf(0.025, 299), 299, shift)
    assert power(0.035, sources, design, Claim.THESE, 0.05) == pytest.approx(expected, abs=0.005)
    gap = smallest_gap(sources, design, Claim.OTHERS, 0.05)
    assert power(gap, sources, design, Claim.OTHERS, 0.05) == pytest.approx(0.8, abs=1e-4)


def test_the_simulations_run_and_are_near_their_marks():
    """So few studies can show only a gross fault."""
    design = Design(30, 3, 3)
    assert np.mean([each.coverage for each in coverage(design, 50).values()]) > 0.94
    assert max(false_alarms(30, 3, 1, Claim.THESE, 100).values()) <= 0.1
    errors = [predicted - found for predicted, found in predicted_and_found(design, 50).values()]
    assert abs(np.mean(errors)) < 0.05
