"""The ERM paper's training, to the letter, for any generator."""

from collections.abc import Iterator

import torch
from torch import Tensor

from models_core.catalogue import Size
from models_core.networks.filter import Filter
from models_core.networks.responder import Responder
from models_core.training.batches import Batch
from models_core.training.lesson import Loss
from models_core.training.likelihood import Constraint, Likelihood

INITIAL_RANGE = 0.01
PATIENCE = 7
REINFORCE_EVERY = 20
SAMPLED_SETS = 5  # The paper does not say. With one, r - b is always 0.


class Paper(Likelihood):
    max_gradient_norm = torch.inf

    def __init__(
        self, network: Responder, size: Size, constraint: Constraint | None = None
    ) -> None:
        super().__init__(network, size, constraint)
        for parameter in network.parameters():
            torch.nn.init.uniform_(parameter, -INITIAL_RANGE, INITIAL_RANGE)
        self.patience, self.average = PATIENCE, None
        self.optimizer = torch.optim.Adadelta(network.parameters(), rho=0.95, eps=1e-6)

    def losses(self, batch: Batch, *, step: int, warm_up_steps: int) -> Iterator[Loss]:
        network = self.network
        # The paper sums over the batch, and Adadelta's first steps depend on the scale.
        if not network.architecture.mechanisms:
            for loss in super().losses(batch, step=step, warm_up_steps=warm_up_steps):
                yield loss._replace(objective=loss.objective * batch.tokens)
            return
        nats = -self._mixture(batch).sum()
        yield Loss(nats, nats.item(), batch.tokens)

        if network.architecture.elastic and (step + 1) % REINFORCE_EVERY == 0:
            context = network.encode(batch.posts)
            with torch.no_grad():
                scores = network.score_mechanisms(context, batch.responses)
            yield Loss(-reinforce(network.filter(context), scores).sum())

    def _mixture(self, batch: Batch) -> Tensor:
        """Eq. 1, or for ERM, Eq. 2 over a sampled set."""
        network = self.network.train()
        context = network.encode(batch.posts)
        log_prior, selected = network.log_prior(context), None
        if network.architecture.elastic:
            policy = network.filter(context)
            selected = policy.selected(policy.sampled_sizes())
            log_prior = log_prior.masked_fill(~selected, -torch.inf).log_softmax(dim=-1)
        joint = log_prior + network.score_mechanisms(context, batch.responses, selected)
        return joint.logsumexp(dim=-1)


def reinforce(policy: Filter, log_likelihood: Tensor) -> Tensor:
    """For each pair, [B], a term whose gradient is Eq. 7 over a few sampled sets."""
    sets = policy.sampled_sizes(SAMPLED_SETS) - 1
    reward = policy.reward(log_likelihood).gather(-1, sets)
    advantage = reward - reward.mean(dim=-1, keepdim=True)
    return (policy.log_size.gather(-1, sets) * advantage).mean(dim=-1)
