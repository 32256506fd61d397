import pytest

from annotation.results.queries import campaign_study
from tests.support.pairs import labelled_pairs


@pytest.mark.parametrize(
    ("design", "pairs"), [({}, 6), ({"baseline": "beta"}, 3), ({"pairs_a_post": 2}, 2)]
)
def test_each_labeler_votes_on_each_pair(design, pairs):
    study = campaign_study(labelled_pairs(repeats_a_task=1, **design))
    assert len(study.votes.value) == 6 * 3 * pairs
