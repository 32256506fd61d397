from itertools import product

import pytest
import torch

from models_core.networks.sequences import Sequences
from models_core.search import beam_search
from models_core.vocabulary import END, RESERVED, START, UNKNOWN, Vocabulary

CPU = torch.device("cpu")
POSTS = Sequences.of_posts([[4], [5, 6], [6, 4, 4]], CPU)


def conditioned(network):
    return network.condition(network.encode(POSTS), torch.tensor([0, 1, 0]))


def exhaustive(network, vocabulary, row, max_words):
    words = range(RESERVED, len(vocabulary))
    every = [list(ids) for n in range(1, max_words + 1) for ids in product(words, repeat=n)]
    rows = torch.full([len(every)], row)
    scores = network.decoder.log_likelihood(
        conditioned(network)[rows], Sequences.of_responses(every, CPU)
    )
    best = {}
    for score, ids in sorted(zip(scores.tolist(), every, strict=True), reverse=True):
        best.setdefault(vocabulary.text(ids), score)
    return list(best.items())


def plain_beam_search(network, vocabulary, row, beam, max_words):
    """One hypothesis at a time, with no pruning and no early end."""
    conditioning = conditioned(network)
    live, finished = [(0.0, [], conditioning.first_state[row][None])], []
    for length in range(max_words + 1):
        longer, endings = [], []
        for score, ids, state in live:
            last = torch.tensor([[START, *ids][-1]])
            logits, state = network.decoder.step(conditioning, torch.tensor([row]), last, state)
            log_p = logits[0].log_softmax(dim=0).tolist()
            longer += [(score + log_p[w], [*ids, w], state) for w in range(RESERVED, len(log_p))]
            endings += [(score + log_p[END], vocabulary.text(ids))] if ids else []
        live = sorted(longer, key=lambda each: -each[0])[:beam]
        finished += [each for each in endings if each[0] >= live[-1][0] or length == max_words]
    return [text for _, text in sorted(finished, reverse=True)]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    "words", [["a", "b", "c"], ["你", "好", "你好"]], ids=["spaced", "ambiguous"]
)
def test_a_wide_beam_finds_what_enumeration_finds(network_of, seed, words):
    vocabulary, wanted = Vocabulary(words), [1, 7, 30]
    network = network_of(vocabulary=7, seed=seed, feeds_context=True, mechanisms=2)
    found = beam_search(
        network.decoder, vocabulary, conditioned(network), wanted=wanted, beam=400, max_words=4
    )
    for row, hypotheses in enumerate(found):
        texts, scores = zip(*exhaustive(network, vocabulary, row, 4)[: wanted[row]], strict=True)
        assert [each.text for each in hypotheses] == list(texts)
        assert [each.score for each in hypotheses] == pytest.approx(scores)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("beam", [3, 12])
def test_batching_and_pruning_change_no_result(network_of, seed, beam):
    vocabulary = Vocabulary([f"w{number}" for number in range(150)])
    network = network_of(vocabulary=154, seed=seed, feeds_context=True, mechanisms=2)
    with torch.no_grad():
        network.decoder.projection.bias[END] += 4
    found = beam_search(
        network.decoder, vocabulary, conditioned(network), wanted=[3] * 3, beam=beam, max_words=6
    )
    for row, hypotheses in enumerate(found):
        assert [each.text for each in hypotheses] == plain_beam_search(
            network, vocabulary, row, beam, 6
        )[:3]


def test_no_response_is_empty_or_holds_the_unknown_word_however_likely(network_of):
    network = network_of(vocabulary=7, feeds_context=True, mechanisms=2)
    with torch.no_grad():
        network.decoder.projection.bias[[UNKNOWN, END]] += 30
    found = beam_search(
        network.decoder, Vocabulary(list("abc")), conditioned(network), wanted=[5] * 3, beam=9
    )
    assert [len(hypotheses) for hypotheses in found] == [5, 5, 5]
    assert all(each.ids and min(each.ids) >= RESERVED for row in found for each in row)
