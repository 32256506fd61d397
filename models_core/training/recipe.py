"""The loss of one batch.

Trained on likelihood alone, a decoder learns every style by itself and ignores its mechanisms.
So each pair teaches one mechanism: during a warm-up they take equal shares of the pairs, and
afterwards a pair goes to the selected mechanism that explains it best.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from models_core.networks.filter import Filter
from models_core.networks.responder import Responder
from models_core.training.batches import Batch

NAME = "balanced"
WARM_UP_SHARE = 1 / 3
FILTER_EVERY = 5
MECHANISM_CHARGE = 0.02

_SINKHORN_ROUNDS = 10
_SINKHORN_SHARPNESS = 5.0


class Loss(NamedTuple):
    objective: Tensor
    """What is minimised."""
    nats: Tensor
    """The batch's negative log-likelihood, for the log."""


def batch_loss(network: Responder, batch: Batch, *, step: int, warm_up_steps: int) -> Loss:
    if not network.architecture.mechanisms:
        conditioning = network.condition(network.train().encode(batch.posts))
        nats = -network.decoder.log_likelihood(conditioning, batch.responses).sum()
        return Loss(nats / batch.tokens, nats.detach())

    # With dropout on, noise would decide which mechanism explains a pair best.
    network.eval()
    with torch.no_grad():
        context = network.encode(batch.posts)
    warming_up = step < warm_up_steps
    # The filter must be sound before it selects: a small set would teach one mechanism every style.
    trains_filter = (
        network.architecture.elastic and step >= warm_up_steps // 2 and step % FILTER_EVERY == 0
    )
    selected = None
    if network.architecture.elastic and (trains_filter or not warming_up):
        policy = network.filter(context)
        selected = None if warming_up else policy.selected(policy.sampled_size())
    scores = network.score_mechanisms(context, batch.responses, None if trains_filter else selected)
    reward = expected_reward(policy, scores).mean() if trains_filter else 0

    if warming_up:
        mechanisms = balanced_assignment(scores)
    elif selected is None:
        mechanisms = scores.argmax(dim=-1)
    else:
        mechanisms = scores.masked_fill(~selected, -torch.inf).argmax(dim=-1)

    context = network.train().encode(batch.posts)
    log_prior = network.diverter(context).gather(-1, mechanisms[:, None]).squeeze(-1)
    conditioning = network.condition(context, mechanisms)
    nats = -(log_prior + network.decoder.log_likelihood(conditioning, batch.responses)).sum()
    return Loss(nats / batch.tokens - reward, nats.detach())


def balanced_assignment(log_likelihood: Tensor) -> Tensor:
    """A mechanism for each pair, [B], such that mechanisms get about equal shares (Sinkhorn)."""
    plan = log_likelihood * _SINKHORN_SHARPNESS
    for _ in range(_SINKHORN_ROUNDS):
        plan = plan.log_softmax(dim=1).log_softmax(dim=0)
    return plan.argmax(dim=1)


def expected_reward(policy: Filter, log_likelihood: Tensor) -> Tensor:
    """J of Eq. 7 for each pair, [B], less a charge for each selected mechanism.

    The sets are prefixes of one order, so the expectation is a sum over M sizes, with no sampling.
    """
    with torch.no_grad():
        reward = policy.set_log_likelihood(log_likelihood) - policy.entropy_penalty(log_likelihood)
        reward -= MECHANISM_CHARGE * policy.sizes
        baseline = (policy.log_size.exp() * reward).sum(dim=-1, keepdim=True)
    return (policy.log_size.exp() * (reward - baseline)).sum(dim=-1)
