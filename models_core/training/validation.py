"""How well a network explains pairs that it was not trained on."""

from collections.abc import Iterable

import msgspec
import torch

from models_core.card import Epoch
from models_core.networks.responder import Responder
from models_core.training.batches import Batch

IN_USE_SHARE = 0.01
"""A mechanism is in use if it best explains at least this share of the pairs."""


@torch.no_grad()
def validate(network: Responder, batches: Iterable[Batch], epoch: Epoch) -> Epoch:
    """`epoch` with its validation figures. The loss is Eq. 1 for MARM, and Eq. 2 at K̂ for ERM."""
    network.eval()
    nats, tokens = 0.0, 0
    explainers, expected_sizes = [], []
    for batch in batches:
        context = network.encode(batch.posts)
        if not network.architecture.mechanisms:
            likelihood = network.decoder.log_likelihood(network.condition(context), batch.responses)
        else:
            scores = network.score_mechanisms(context, batch.responses)
            explainers.append(scores.argmax(dim=-1))
            if network.architecture.elastic:
                policy = network.filter(context)
                expected_sizes.append(policy.expected_size())
                at_size = policy.rounded_size()[:, None] - 1
                likelihood = policy.set_log_likelihood(scores).gather(-1, at_size)
            else:
                likelihood = (network.diverter(context) + scores).logsumexp(dim=-1)
        nats -= float(likelihood.sum())
        tokens += batch.tokens

    figures = {"validation_loss": nats / tokens}
    if explainers:
        counts = torch.cat(explainers).bincount()
        figures["mechanisms_in_use"] = int((counts >= IN_USE_SHARE * counts.sum()).sum())
    if expected_sizes:
        deviation, mean = torch.std_mean(torch.cat(expected_sizes), correction=0)
        figures |= {"expected_k_mean": float(mean), "expected_k_deviation": float(deviation)}
    return msgspec.structs.replace(epoch, **figures)
