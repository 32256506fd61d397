import math

import krippendorff
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from statsmodels.stats.inter_rater import fleiss_kappa as reference_kappa

from annotation.stats import agreement


def fleiss_kappa(counts):
    return agreement.fleiss_kappa(agreement.Units(np.arange(len(counts)) // 2, counts)).value.item()


def ordinal_alpha(counts):
    return agreement.ordinal_alpha(
        agreement.Units(np.arange(len(counts)) // 2, counts)
    ).value.item()


def tables(labels_a_unit):
    """Counts for units that each have `labels_a_unit` labels on a scale of five."""
    unit = labels_a_unit.flatmap(lambda n: st.lists(st.integers(0, 4), min_size=n, max_size=n))
    units = st.lists(unit, min_size=1, max_size=20)
    return units.map(lambda rows: np.array([np.bincount(row, minlength=5) for row in rows], float))


@given(st.integers(2, 6).flatmap(lambda n: tables(st.just(n))))
def test_kappa_agrees_with_statsmodels(counts):
    assume(np.count_nonzero(counts.sum(axis=0)) > 1)
    assert fleiss_kappa(counts) == pytest.approx(reference_kappa(counts), abs=1e-12)


@given(tables(st.integers(2, 6)))
def test_alpha_agrees_with_krippendorff_for_unequal_numbers_of_labels(counts):
    assume(np.count_nonzero(counts.sum(axis=0)) > 1)
    expected = krippendorff.alpha(value_counts=counts, level_of_measurement="ordinal")
    assert ordinal_alpha(counts) == pytest.approx(expected, abs=1e-12)


def test_kappa_weighs_units_equally_whatever_their_number_of_labels():
    # Observed (1 + 1/3) / 2; prevalences (1 + 1/2) / 2 and 1/4, so chance is 5/8.
    assert fleiss_kappa(np.array([[2.0, 0], [2, 2]])) == pytest.approx((2 / 3 - 5 / 8) / (3 / 8))


@pytest.mark.parametrize("counts", [np.zeros((0, 3)), np.array([[0.0, 3, 0], [0, 2, 0]])])
def test_agreement_is_undefined_without_variation(counts):
    assert math.isnan(fleiss_kappa(counts))
    assert math.isnan(ordinal_alpha(counts))
