"""Rankings from votes, against choix and statsmodels, and where the votes allow none."""

import tracemalloc
from dataclasses import replace
from itertools import combinations

import choix
import numpy as np
import pytest
import statsmodels.api as sm
from statsmodels.stats.inter_rater import fleiss_kappa as oracle_kappa
from statsmodels.stats.multitest import multipletests

from annotation.stats import logistic
from annotation.stats.agreement import Units, fleiss_kappa, ordinal_alpha
from annotation.stats.bradley_terry import STRENGTH, WIN_RATE, Ranking, rank_ranges
from annotation.stats.estimates import Claim
from annotation.stats.meetings import cuts
from annotation.stats.votes import Votes, as_labels, left_share, outcomes
from benchmarks.statistics.votes.electorate import Electorate, Plan
from benchmarks.statistics.votes.trials import INDEPENDENT, coverage

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def poll(seed, plan):
    random = np.random.default_rng(seed)
    world = Electorate(random, random.normal(0, 0.6, plan.systems), plan.posts, plan.labelers)
    return world.poll(random, plan, np.arange(plan.posts), np.arange(plan.labelers))


def votes_of(rows):
    """Makes votes of (post, labeler, first, second, value). Each system has a text of its own."""
    *numbers, value = np.array(rows, np.float64).reshape(-1, 5).T
    post, labeler, first, second = np.array(numbers, np.int64)
    return Votes(post, labeler, first, second, first, second, value)


def record(first, second, wins, losses, ties=0, labelers=(0, 1, 2)):
    values = [1] * wins + [0] * losses + [0.5] * ties
    return [(n, labelers[n % len(labelers)], first, second, v) for n, v in enumerate(values)]


def values(ranking, measure=STRENGTH):
    return np.array([ranking.estimate(each, measure).value.item() for each in ranking.ranked])


def everything(ranking):
    systems = ranking.ranked
    found = [ranking.estimate(s, m).intervals() for s in systems for m in (STRENGTH, WIN_RATE)]
    found += [gap.intervals for gap in ranking.gaps(systems, STRENGTH)]
    return np.concatenate([np.ravel(each[claim]) for each in found for claim in Claim])


def mirrored(votes, chosen):
    def turned(one, other):
        return np.where(chosen, other, one), np.where(chosen, one, other)

    sides = *turned(votes.first, votes.second), *turned(votes.first_text, votes.second_text)
    return Votes(votes.post, votes.labeler, *sides, turned(votes.value, 1 - votes.value)[0])


def design_matrix(votes, systems, covariates):
    """Gives the rows of a regression, and the map from its parameters to ours."""
    each = np.eye(systems)
    rows = np.column_stack([(each[votes.first] - each[votes.second])[:, 1:], covariates])
    to_ours = np.eye(systems + covariates.shape[1])
    to_ours[:systems, :systems] -= 1 / systems
    return rows, to_ours[:, 1:]


@pytest.mark.parametrize("seed", range(15))
def test_strengths_are_those_of_choix(seed):
    systems = 3 + seed % 6
    votes, _ = poll(seed, Plan(("all", "baseline", "sample")[seed % 3], systems, 40, 5))
    counts = outcomes(votes, systems)
    expected = choix.ilsr_pairwise_dense(counts @ [1, 0.5, 0], tol=1e-12, max_iter=1000)
    ranking = Ranking(votes, systems)
    assert values(ranking) == pytest.approx(expected - expected.mean(), abs=1e-8)
    chances = [
        np.mean([choix.probabilities([one, n], expected)[0] for n in range(systems) if n != one])
        for one in range(systems)
    ]
    assert values(ranking, WIN_RATE) == pytest.approx(chances)


@pytest.mark.parametrize("controls", [0, 1])
def test_errors_are_those_of_a_cluster_robust_regression(controls, monkeypatch):
    monkeypatch.setattr(logistic, "_MOST_LEVERAGE", 0)  # statsmodels has no such correction.
    monkeypatch.setattr(logistic, "_CELLS_AT_ONCE", 50)
    votes, longer = poll(1, Plan("sample", 5, 60, 7))
    covariates = 100 * longer[:, :controls]
    rows, to_ours = design_matrix(votes, 5, covariates)
    model = sm.GLM(votes.value, rows, family=sm.families.Binomial())
    ranking = Ranking(votes, 5, covariates)
    estimates = [ranking.estimate(each, STRENGTH) for each in range(5)] + ranking.coefficients
    estimates += [gap.estimate for gap in ranking.gaps(range(5), STRENGTH)]
    contrasts = np.vstack(
        [to_ours, *(to_ours[a] - to_ours[b] for a, b in combinations(range(5), 2))]
    )
    for place, groups in enumerate([votes.post, votes.labeler, 7 * votes.post + votes.labeler]):
        fit = model.fit(cov_type="cluster", cov_kwds={"groups": groups, "use_correction": False})
        expected = np.diag(contrasts @ fit.cov_params() @ contrasts.T)
        assert [each.summed.squares[place, 0] for each in estimates] == pytest.approx(expected)
    assert [each.value.item() for each in estimates] == pytest.approx(contrasts @ fit.params)
    pulls = model.score_obs(fit.params, scale=1) @ np.linalg.inv(
        -model.hessian(fit.params, scale=1)
    )
    by_post = np.eye(60)[votes.post].T @ pulls @ contrasts.T
    assert [each.summed.fourths[0] for each in estimates] == pytest.approx((by_post**4).sum(axis=0))


def test_with_a_vote_a_post_the_errors_are_near_the_jackknifes():
    votes, longer = poll(2, Plan("sample", 3, 90, 5, overlap=1, pairs_a_post=1))
    ranking = Ranking(votes, 3, longer)
    without = [Ranking(votes.where(votes.post != n), 3, np.delete(longer, n, 0)) for n in range(90)]
    for measure in (STRENGTH, WIN_RATE):
        expected = 89 * np.var([values(each, measure) for each in without], axis=0)
        found = [ranking.estimate(n, measure).terms(Claim.THESE)[0].variance[0] for n in range(3)]
        assert found == pytest.approx(expected, rel=0.1)


def test_order_sides_numbering_and_void_votes_change_nothing():
    (votes, longer), random = poll(3, Plan("sample", 4, 30, 6)), np.random.default_rng(0)
    expected, count = everything(Ranking(votes, 4, longer)), len(longer)
    chosen, order = random.random(count) < 0.5, random.permutation(np.tile(np.arange(count), 2))
    other = mirrored(votes, chosen).where(order)
    other.value[np.unique(order, return_index=True)[1]] = np.nan
    spaced = {name: 3 * getattr(other, name) + 1 for name in ("post", "labeler", "first", "second")}
    ranking = Ranking(
        replace(other, **spaced), 12, np.where(chosen[:, None], -longer, longer)[order]
    )
    assert ranking.islands == ranking.tiers == [[1, 4, 7, 10]]
    assert everything(ranking) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(6))
def test_both_measures_have_the_same_tests_and_intervals_that_agree_with_them(seed):
    ranking = Ranking(poll(seed, Plan("all", 4, 25, 4)).votes, 4)
    by_strength, by_rate = (ranking.gaps([2, 0, 3, 1], each) for each in (STRENGTH, WIN_RATE))
    expected = multipletests([gap.p_values[Claim.THESE] for gap in by_rate], method="holm")[1]
    assert [gap.corrected[Claim.THESE] for gap in by_strength] == pytest.approx(expected)
    assert [(gap.first, gap.second) for gap in by_rate] == list(combinations(range(4), 2))
    for one, other in zip(by_strength, by_rate, strict=True):
        assert (one.corrected, one.sign) == (other.corrected, other.sign)
        for claim, (low, high) in [*one.intervals.items(), *other.intervals.items()]:
            assert low <= 0 <= high if one.p_values[claim] >= 0.05 else low * high >= 0


def test_more_wins_never_weaken_a_verdict():
    rankings = [Ranking(votes_of(record(0, 1, wins, 20 - wins)), 2) for wins in range(10, 21)]
    p_values = [each.gaps([0, 1], STRENGTH)[0].p_values[Claim.THESE] for each in rankings]
    assert p_values == sorted(p_values, reverse=True)


def test_a_clean_sweep_has_a_verdict_and_no_number():
    ranking = Ranking(votes_of(record(1, 0, 200, 0)), 2)
    [gap] = gaps = ranking.gaps([0, 1], STRENGTH)
    assert (ranking.tiers, ranking.ranked) == ([[1], [0]], [])
    assert np.isnan([gap.value, *ranking.estimate(1, WIN_RATE).value]).all()
    assert (gap.sign, gap.holds_for, gap.intervals) == (-1, Claim.OTHERS, {})
    assert gap.head_to_head.value == 0
    assert rank_ranges(gaps, 2, Claim.THESE, 1) == [(2, 2), (1, 1)]
    assert rank_ranges(gaps, 2, Claim.THESE, -1) == [(1, 1), (2, 2)]
    assert not Ranking(votes_of(record(1, 0, 9, 0)), 2).gaps([0, 1], STRENGTH)[0].p_values


def test_the_rest_are_ranked_between_an_unbeaten_and_a_winless_system():
    middle = record(1, 2, 20, 10) + record(2, 3, 15, 0, ties=1)
    ranking = Ranking(votes_of(middle + record(4, 1, 30, 0) + record(0, 3, 0, 4)), 5)
    assert (ranking.tiers, ranking.ranked) == ([[4], [1, 2, 3], [0]], [1, 2, 3])
    assert -np.diff(values(ranking)) == pytest.approx(np.log([2, 31]))
    assert everything(ranking) == pytest.approx(everything(Ranking(votes_of(middle), 5)))


def test_systems_that_never_met_get_no_common_scale():
    ranking = Ranking(votes_of(record(0, 2, 40, 5) + record(1, 3, 20, 20)), 4)
    assert (ranking.islands, ranking.ranked) == ([[0, 2], [1, 3]], [])
    gaps = ranking.gaps(range(4), WIN_RATE)
    assert [(gap.first, gap.second) for gap in gaps if gap.p_values] == [(0, 2), (1, 3)]
    assert rank_ranges(gaps, 4, Claim.THESE, 1) == [(1, 3), (1, 4), (2, 4), (1, 4)]


@pytest.mark.parametrize("rows", [[], [(0, 0, 0, 1, np.nan)]])
def test_no_votes_rank_nothing(rows):
    votes = votes_of(rows)
    ranking = Ranking(votes, 2, np.zeros((len(rows), 1)))
    assert ranking.tiers == ranking.islands == ranking.ranked == []
    assert not ranking.gaps([0, 1], STRENGTH)[0].corrected
    for each in (ranking.estimate(0, STRENGTH), left_share(votes), *ranking.coefficients):
        assert np.isnan(each.value).all()
        assert not each.intervals()


def test_nothing_but_ties_leaves_room_for_a_gap():
    ranking = Ranking(votes_of(record(0, 1, 0, 0, ties=20)), 2)
    [gap] = ranking.gaps([0, 1], WIN_RATE)
    assert (gap.value, gap.sign, gap.holds_for) == (0, 0, None)
    assert gap.intervals[Claim.THESE] == pytest.approx((-0.21, 0.21), abs=0.01)
    assert ranking.estimate(0, STRENGTH).intervals()[Claim.THESE][0, 1] > 0.2


def test_a_system_does_not_borrow_the_others_posts_or_labelers():
    known = record(0, 1, 300, 200, labelers=range(20))
    thin = record(2, 0, 8, 4, labelers=[0]) + record(3, 0, 3, 2)
    ranking = Ranking(votes_of(known + thin), 4)
    found = {(gap.first, gap.second): gap for gap in ranking.gaps(range(4), STRENGTH)}
    assert found[0, 1].holds_for == Claim.OTHERS
    assert (found[1, 2].estimate.crossing.posts, list(found[1, 2].p_values)) == (12, [Claim.THESE])
    assert not found[0, 3].p_values
    assert not ranking.estimate(3, STRENGTH).intervals()
    # The mean of the strengths is little known, and so is any strength that is measured from it.
    assert ranking.estimate(0, STRENGTH).crossing.post_degrees == 4


def test_a_gap_across_a_bottleneck_rests_on_the_votes_that_cross_it():
    groups = record(0, 2, 60, 40) + record(1, 3, 70, 30) + record(3, 4, 50, 50)
    gaps = Ranking(votes_of(groups + record(2, 3, 4, 2)), 5).gaps(range(5), STRENGTH)
    assert [(g.first, g.second) for g in gaps if g.p_values] == [(0, 2), (1, 3), (1, 4), (3, 4)]


@pytest.mark.parametrize("seed", range(10))
def test_no_cut_is_much_thinner_than_those_found(seed):
    random = np.random.default_rng(seed)
    counts = np.triu(np.round(random.random((7, 7)) ** 8 * 200) + np.eye(7, k=1), 1)
    counts += counts.T
    every = (np.arange(1, 127)[:, None] >> np.arange(7)) % 2 == 1

    def thinnest(sides, one, other):
        return min(counts[each][:, ~each].sum() for each in sides if each[one] != each[other])

    found = cuts(counts)
    for pair in combinations(range(7), 2):
        assert thinnest(found, *pair) <= 2 * thinnest(every, *pair)


def test_covariates_that_add_nothing_are_left_out():
    votes, longer = poll(4, Plan("all", 4, 40, 3))
    expected = Ranking(votes, 4, longer)
    ranking = Ranking(votes, 4, longer * [0, 1e6])
    assert everything(ranking) == pytest.approx(everything(expected))
    found = [1e6 * each.value.item() for each in ranking.coefficients]
    assert found == pytest.approx([np.nan, *expected.coefficients[0].value], nan_ok=True)
    twice = Ranking(votes, 4, longer * [1, -3])
    assert everything(twice) == pytest.approx(everything(expected))
    assert np.isnan([each.value for each in twice.coefficients]).all()


def test_a_coefficient_rests_on_the_posts_that_have_its_covariate():
    votes, longer = poll(4, Plan("all", 4, 40, 3))
    covariates = longer * (votes.post[:, None] < [40, 5])
    common, rare = Ranking(votes, 4, covariates).coefficients
    assert (common.crossing.posts, rare.crossing.posts) == (40, 5)
    assert np.isfinite(rare.value)
    assert not rare.intervals()


def test_a_constant_covariate_is_the_leaning_to_the_left():
    rows = record(0, 1, 30, 10) + record(1, 0, 20, 20)
    ranking = Ranking(votes_of(rows), 2, np.ones((80, 1)))
    assert ranking.coefficients[0].value == pytest.approx(np.log(3) / 2)
    assert Ranking(votes_of(rows[:40]), 2, np.ones((40, 1))).confounded


def test_votes_that_a_covariate_foretells_are_set_aside():
    votes, longer = poll(5, Plan("all", 4, 40, 3))
    rare = np.where(np.arange(len(longer)) < 9, 2 * votes.value - 1, 0)
    ranking = Ranking(votes, 4, np.column_stack([longer, rare]))
    rest = Ranking(votes.where(rare == 0), 4, longer[rare == 0])
    assert everything(ranking) == pytest.approx(everything(rest))
    assert np.isfinite([each.value.item() for each in ranking.coefficients]).tolist() == [1, 0]


def test_nothing_is_ranked_if_a_covariate_stands_for_a_system_or_decides_every_vote():
    votes, longer = poll(6, Plan("all", 4, 40, 3))
    only_one_has_it = 1.0 * (votes.first == 2) - (votes.second == 2)
    decides = (votes.value - 0.5) * abs(longer[:, 0])
    decided = votes.value != 0.5
    for covariate in (only_one_has_it, decides):
        ranking = Ranking(votes.where(decided), 4, np.column_stack([longer, covariate])[decided])
        assert (ranking.confounded, ranking.ranked) == (True, [])
        assert not any(gap.p_values for gap in ranking.gaps(range(4), STRENGTH))


def test_a_long_chain_of_lopsided_records_is_fitted():
    rows = [row for n in range(12) for row in record(n, n + 1, 400, 0, ties=1)]
    ranking = Ranking(votes_of(rows), 13)
    assert -np.diff(values(ranking)) == pytest.approx(np.log([801] * 12))
    assert np.isfinite(everything(ranking)).all()


def test_intervals_hold_where_those_of_independent_votes_do_not():
    found = coverage(Plan("all", 3, 60, 6), False, 150, seed=0)
    for claim in Claim:
        assert found[claim, STRENGTH].mean() > 0.92
        assert found[claim, INDEPENDENT].mean() < 0.88


def test_all_gaps_take_less_memory_than_one_table_of_sheets_and_systems():
    plan = Plan("sample", 60, 30_000, 5, overlap=1, pairs_a_post=1)
    votes, _ = poll(7, plan)
    Ranking(votes_of(record(0, 1, 9, 9)), 2).gaps([0, 1], STRENGTH)  # It loads SciPy.
    tracemalloc.start()
    gaps = Ranking(votes, 60).gaps(range(0, 60, 4), WIN_RATE)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert all(gap.corrected for gap in gaps)
    assert peak < 8 * plan.posts * plan.systems


def test_outcomes_count_each_vote_from_both_sides():
    rows = [*record(0, 1, 3, 1, ties=2), *record(1, 0, 5, 0), (0, 0, 1, 2, np.nan)]
    counts = outcomes(votes_of(rows), 3)
    assert (counts[0, 1].tolist(), counts[1, 0].tolist(), counts.sum()) == (
        [3, 2, 6],
        [6, 2, 3],
        22,
    )


def test_the_left_share_is_of_votes_that_were_shown_and_decided():
    votes = votes_of([*record(0, 1, 30, 10, ties=7), (50, 0, 0, 1, np.nan), (51, 0, 1, 1, 1)])
    share = left_share(votes)
    assert (share.value, share.crossing.posts) == (0.75, 40)
    assert 0.5 < share.intervals()[Claim.THESE][0, 0] < 0.75


def test_agreement_depends_on_neither_sides_nor_numbering():
    (votes, _), random = poll(8, Plan("all", 4, 30, 3)), np.random.default_rng(0)
    texts, count = random.permutation(4), len(votes.value)
    other = replace(votes, first_text=texts[votes.first], second_text=texts[votes.second])
    other = mirrored(other, random.random(count) < 0.5).where(random.permutation(count))
    units, other_units = (Units.of(as_labels(each), 3) for each in (votes, other))
    for formula in (fleiss_kappa, ordinal_alpha):
        assert formula(units).value == pytest.approx(formula(other_units).value)
    levels = 2 * mirrored(votes, votes.first > votes.second).value.reshape(-1, 3, 1)
    table = (levels == np.arange(3)).sum(axis=1)
    assert fleiss_kappa(units).value == pytest.approx(oracle_kappa([*table, *table[:, ::-1]]))
    assert not len(as_labels(replace(votes, second_text=votes.first_text)).value)
