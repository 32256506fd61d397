"""Which system leads, and which others are worth a judgment. Nothing here bears on error rates."""

import numpy as np

from annotation.stats.labels import Floats, Integers, Mask
from annotation.stats.sequential.rule import StoppingRule
from annotation.stats.sequential.sums import Readout

_PLANNED = 0.3  # The share of the remaining budget that a look plans for.
_SETTLING_Z = 3.5  # About where a rival is settled.
_LEAST_Z = 0.1
_TINY = 1e-12


def strengths(readout: Readout, rule: StoppingRule) -> Floats:
    """Gives each system one figure by which to rank it, [studies, systems]. More is better.

    Gaps on shared posts are fitted by least squares. Systems' own means rest on more posts, and
    count as far as posts do not make systems rise and fall together.
    """
    itself = np.eye(rule.systems)
    shared = readout.posts * (1 - itself)
    matrix = itself * (shared.sum(axis=2, keepdims=True) + 1e-3) - shared
    fitted = np.linalg.solve(matrix, (shared * readout.value).sum(axis=2, keepdims=True))[..., 0]
    if not rule.head_to_head:
        apart = (shared * _diagonal(readout.spread)[..., None]).sum(axis=(1, 2))
        paired = (shared * readout.spread).sum(axis=(1, 2)) / 2
        unshared = np.minimum(paired / np.maximum(apart, _TINY), 1)[:, None]
        fitted += unshared * (_diagonal(readout.value) - fitted)
    return np.asarray(rule.direction * fitted.round(9))


def worth_dealing(
    readout: Readout,
    rule: StoppingRule,
    *,
    strengths: Floats,
    leader: Integers,
    rivals: Mask,
    spent: Floats,
) -> Mask:
    """Chooses which of the leader's unsettled rivals to deal, [studies, systems].

    That is all of them if the budget can settle them all. Otherwise it is those with the least
    evidence against them, up to the level to which the budget can bring them all.
    """
    if rule.budget is None:
        return rivals
    shared = readout.posts * (1 - np.eye(rule.systems))
    noise = (shared * readout.spread).sum(axis=(1, 2)) / np.maximum(shared.sum(axis=(1, 2)), 1) / 2
    posts = np.maximum(shared.sum(axis=2) / 2 if rule.head_to_head else _diagonal(readout.posts), 1)
    leading = np.arange(len(leader))[:, None], leader[:, None]
    error = np.sqrt(np.maximum(noise[:, None], _TINY) * (1 / posts + 1 / posts[leading]))
    z = np.maximum((strengths[leading] - strengths + rule.margin) / error, _LEAST_Z)
    z[~rivals] = np.inf
    posts_left = ((rule.budget - spent) * posts.sum(axis=1) / np.maximum(spent, 1))[:, None]

    def cost(levels: Floats) -> Floats:
        """Counts the posts, the leader's too, that would bring every rival up to each level."""
        more = posts[:, None] * np.maximum(np.square(levels[..., None] / z[:, None]) - 1, 0)
        return np.asarray(more.sum(axis=2) + more.max(axis=2))

    is_within_reach = cost(np.where(rivals, z, 0)) <= _PLANNED * posts_left
    can_settle = cost(np.full_like(posts_left, _SETTLING_Z)) <= posts_left
    return np.asarray(rivals & (is_within_reach | can_settle))


def _diagonal(matrices: Floats) -> Floats:
    return matrices.diagonal(axis1=1, axis2=2)
