"""Bounds that hold at every look, and the decisions that follow from them. Labels are simulated."""

from dataclasses import replace
from itertools import takewhile

import numpy as np
import pytest
from scipy import stats

from annotation.stats.crossing import VarianceComponents
from annotation.stats.estimates import Claim
from annotation.stats.labels import Labels
from annotation.stats.sequential.boundary import as_student, critical_value, looks
from annotation.stats.sequential.evidence import Evidence
from annotation.stats.sequential.progression import follow
from annotation.stats.sequential.rule import VOTE_SCALE, Action, Ending, Goal, StoppingRule
from annotation.stats.sequential.spreading import labelers_at, spreading_gain
from annotation.stats.votes import Votes

POSTS = 1200
PLACES = np.arange(POSTS)


def rated(means, seed=0):
    """Gives levels from 0 to 4, [posts, systems]."""
    return np.random.default_rng(seed).binomial(4, np.array(means) / 4, (POSTS, len(means))) * 1.0


def labels_of(values, labelers=PLACES % 3):
    post, system = np.indices(values.shape).reshape(2, -1)
    ones = np.ones_like(post)
    return Labels(post, system, ones, system, labelers[post], values.ravel(), -ones)


def followed(values, settled=POSTS, *, labelers=PLACES % 3, last=False, **settings):
    systems = values.shape[1]
    evidence = Evidence.of_labels(labels_of(values, labelers), PLACES, systems)
    return follow(evidence, StoppingRule(systems, (0, 4), **settings), settled, last=last)


def votes_of(pairs, chances, seed=0):
    """Has each pair voted on in every post, on sides drawn at random."""
    random = np.random.default_rng(seed)
    post, pair = np.indices((POSTS, len(pairs))).reshape(2, -1)
    won, swapped = random.random(len(pair)) < np.take(chances, pair), random.random(len(pair)) < 0.5
    sides = np.array(pairs)[pair].T
    first, second = np.where(swapped, sides[::-1], sides)
    return Votes(post, post % 3, first, second, first, second, 1.0 * (won != swapped))


def test_random_walks_cross_the_boundary_as_often_as_it_says():
    posts = np.array([each for each in takewhile(lambda n: n < 10**6, looks()) if each >= 10])
    steps = np.random.default_rng(0).normal(size=(40_000, len(posts)))
    z = (steps * np.sqrt(np.diff(posts, prepend=0))).cumsum(axis=1) / np.sqrt(posts)
    assert (z > critical_value(posts, 0.05)).any(axis=1).mean() == pytest.approx(0.05, abs=0.004)


@pytest.mark.parametrize("z", [2, 3, 4])
def test_students_quantile_is_close_to_scipys(z):
    degrees = np.array([9.0, 30, 300])
    exact = stats.t.isf(stats.norm.sf(z), degrees)
    assert as_student(np.array(z), degrees) == pytest.approx(exact, rel=0.02)


def test_a_gap_is_the_paired_mean_and_its_interval_is_wider_than_a_fixed_studys():
    values = rated([2.3, 2])
    found = followed(values, last=True)
    fixed = stats.ttest_rel(*values.T).confidence_interval()
    low, high = found.intervals[Claim.THESE][0, 1]
    assert (low + high) / 2 == pytest.approx(np.mean(fixed))
    assert 1.4 < (high - low) / np.ptp(fixed) < 1.8
    assert found.looks[-1].value.diagonal() == pytest.approx(values.mean(axis=0))
    assert found.ahead[Claim.THESE].tolist() == [[False, True], [False, False]]
    assert found.intervals[Claim.OTHERS][0, 1, 0] < low
    assert (found.ending, found.decisions, found.holds_for) == (Ending.POSTS, (), None)


@pytest.mark.parametrize("direction", [1, -1])
def test_the_best_is_found_and_a_clear_loser_goes_first(direction):
    values = rated([2.2, 2.6, 0.5, 2.3])
    found = followed(
        values if direction == 1 else 4 - values, goal=Goal.BEST, margin=0.1, direction=direction
    )
    assert (found.ending, found.pick, found.dealt) == (Ending.WINNER, 1, ())
    assert found.decisions[0].system == 2
    assert (2, Action.DROPPED) in [(each.system, each.action) for each in found.decisions]
    assert found.looks[-1].posts < POSTS / 3


@pytest.mark.parametrize(("means", "ending"), [([2, 3, 2.4], "difference"), ([2, 3, 2], "tie")])
def test_a_named_comparison_ends_in_a_difference_or_a_tie(means, ending):
    settings = {"goal": Goal.COMPARE, "named": (2, 0), "margin": 0.25}
    assert followed(rated(means), 8, **settings).dealt == (0, 2)
    found = followed(rated(means), **settings)
    assert found.ending == ending
    assert not found.ahead[Claim.THESE][1].any()
    assert ending == "tie" or found.pick == 2


def test_later_posts_change_no_earlier_decision_and_nothing_changes_between_looks():
    values, settings = rated([2, 2.1, 1.5, 1]), {"goal": Goal.BEST, "margin": 0.05, "budget": 3000}
    whole = followed(values, **settings)
    for settled in (0, 3, 37, 150):
        early = followed(values, settled, **settings)
        assert early.decisions == tuple(each for each in whole.decisions if each.posts <= settled)
        assert len(followed(values, early.next_look - 1, **settings).looks) == len(early.looks)
        assert len(followed(values, early.next_look, **settings).looks) == len(early.looks) + 1


def test_the_last_look_deals_no_system_again():
    values, settings = rated([2, 2.02, 1.9, 1.85, 1.8]), {"goal": Goal.BEST, "margin": 0.05}
    changes = [each for each in followed(values, **settings).decisions if each.posts > 20]
    posts = next(each.posts for each in changes if each.action != Action.DROPPED)
    ended = followed(values, posts, last=True, **settings)
    assert ended.ending == Ending.POSTS
    assert all(each.action == Action.DROPPED for each in ended.decisions if each.posts == posts)


def test_a_small_budget_sets_systems_aside_and_ends_with_a_guess():
    found = followed(rated([2, 2.1, 1.7, 1.6, 1.5]), goal=Goal.BEST, budget=203)
    assert (found.ending, found.holds_for, found.looks[-1].judgments) == (Ending.BUDGET, None, 205)
    assert found.pick is not None
    assert {each.action for each in found.decisions} <= {Action.SET_ASIDE, Action.RETURNED}
    assert found.decisions


def test_a_quick_labelers_taste_makes_no_winner():
    labelers = np.where(PLACES % 10 < 8, 0, PLACES % 10 - 7)
    values = np.where(labelers[:, None] == 0, rated([2.6, 2]), rated([2, 2.3], seed=1))
    assert stats.ttest_rel(*values.T).pvalue < 1e-9
    found = followed(values, labelers=labelers, goal=Goal.COMPARE, last=True)
    assert found.ending == Ending.POSTS
    means = [np.subtract(*values[labelers == each].T).mean() for each in range(3)]
    assert found.looks[-1].value[0, 1] == pytest.approx(np.mean(means))


def test_nothing_is_decided_until_the_team_is_heard():
    values, settings = rated([3.5, 0.5]), {"labelers": PLACES % 2, "goal": Goal.BEST}
    found = followed(values, **settings)
    assert (found.ending, found.pick, found.dealt) == (None, 0, (0, 1))
    assert np.isnan(found.looks[-1].bounds).all()
    assert followed(values, team=2, **settings).ending == Ending.WINNER


def test_labels_that_never_differ_are_no_tie_until_a_rare_difference_is_ruled_out():
    found = followed(np.full((POSTS, 2), 4.0), goal=Goal.COMPARE, margin=0.2)
    assert found.ending == Ending.TIE
    # A difference of the whole scale on one post in twenty would be a gap of the margin.
    assert 0.95 ** found.looks[-1].posts < 0.025


def test_missing_answers_and_posts_are_left_out_of_that_gap_alone():
    values = rated([2, 2, 2])
    values[::4, 2] = values[5] = np.nan
    found = followed(values, last=True)
    assert found.posts[0].tolist() == [POSTS - 1, POSTS - 1, POSTS * 0.75 - 1]
    assert found.looks[-1].value[2, 0] == pytest.approx(
        np.nanmean(values[:, 2] - values[:, 0]), abs=1e-3
    )


@pytest.mark.parametrize("goal", Goal)
@pytest.mark.parametrize("settled", [0, 20])
def test_a_study_with_no_labels_says_nothing(goal, settled):
    none = labels_of(rated([2, 2])).where(np.arange(0))
    evidence, rule = Evidence.of_labels(none, PLACES, 2), StoppingRule(2, (0, 4), goal, 1, 100)
    found = follow(evidence, rule, settled)
    assert (found.ending, found.pick, found.dealt) == (None, None, (0, 1))
    assert follow(evidence, rule, settled, last=True).ending == Ending.POSTS


def test_posts_are_read_in_the_order_of_dealing_and_a_shared_text_is_one_judgment():
    labels = labels_of(rated([2, 2, 2]))
    labels = replace(labels, text=np.where(labels.post == 0, 0, labels.text))
    evidence = Evidence.of_labels(labels, PLACES[::-1], 3)
    assert evidence.judgments[-2:].tolist() == [3, 1]
    first = follow(evidence, StoppingRule(3, (0, 4)), 6).looks[-1].value.diagonal()
    assert first == pytest.approx(rated([2, 2, 2])[-6:].mean(axis=0))


def test_votes_find_the_system_that_no_other_beats():
    evidence = Evidence.of_votes(votes_of([(0, 1), (0, 2), (1, 2)], [0.3, 0.6, 0.7]), PLACES, 3)
    rule = StoppingRule(3, VOTE_SCALE, Goal.BEST, 0.05, head_to_head=True)
    assert follow(evidence, rule, 0).pairs == ((0, 1), (0, 2), (1, 2))
    early = follow(evidence, rule, 12)
    assert len(early.pairs) == 2
    assert all(early.pick in pair for pair in early.pairs)
    found = follow(evidence, rule, POSTS)
    assert (found.ending, found.pick) == (Ending.WINNER, 1)
    low, high = found.intervals[Claim.THESE][1, 0]
    assert low < 0.7 - 0.3 < high


def test_votes_that_go_round_in_a_circle_name_no_winner():
    evidence = Evidence.of_votes(votes_of([(0, 1), (1, 2), (2, 0)], [0.9, 0.8, 0.7]), PLACES, 3)
    rule = StoppingRule(3, VOTE_SCALE, Goal.BEST, 0.05, head_to_head=True)
    found = follow(evidence, rule, POSTS, last=True)
    assert found.ending == Ending.POSTS
    assert found.pick is not None


def test_with_a_baseline_a_systems_figure_is_its_lead_over_that():
    evidence = Evidence.of_votes(votes_of([(0, 1), (2, 1)], [0.7, 0.4]), PLACES, 3, baseline=1)
    value = follow(evidence, StoppingRule(3, VOTE_SCALE), POSTS, last=True).looks[-1].value
    assert value.diagonal() == pytest.approx([0.4, 0, -0.2], abs=0.07)
    assert value[0, 2] == pytest.approx(value[0, 0] - value[2, 2])


@pytest.mark.parametrize("share", [0, 0.05, 0.3, 1])
def test_any_first_stretch_of_posts_has_its_share_at_full_overlap(share):
    full = np.cumsum([labelers_at(place, 3, share) == 3 for place in range(200)])
    assert np.abs(full - share * np.arange(1, 201)).max() < 1


def test_spreading_pays_only_where_labelers_agree():
    assert spreading_gain(VarianceComponents(1, 0, 0), 3, 0) == (3, 1)
    assert spreading_gain(VarianceComponents(0, 0, 1), 3, 0) == (1, 3)
    assert spreading_gain(VarianceComponents(1, 0.1, 2), 3).pays
    assert not spreading_gain(VarianceComponents(0.05, 0.1, 2), 3).pays
    assert spreading_gain(VarianceComponents(0, 0, 0), 3) is None
