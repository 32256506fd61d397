import pytest
import torch

from models_core.card import Dimensions
from models_core.catalogue import Architecture
from models_core.networks.responder import Responder


@pytest.fixture
def network_of():
    """A small random network in double precision, with weights large enough to matter."""

    def build(*, vocabulary=9, seed=0, as_in_paper=False, **architecture):
        torch.manual_seed(seed)
        network = Responder(
            Architecture(**architecture), Dimensions(6, 8), vocabulary, as_in_paper=as_in_paper
        ).double()
        for parameter in network.parameters():
            torch.nn.init.normal_(parameter, std=0.7)
        return network.eval()

    return build
