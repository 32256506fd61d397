import pytest
import torch

from benchmarks import mechanisms, planted
from models_core.catalogue import SYSTEMS
from models_core.checkpoint import Checkpoint
from models_core.errors import UserError
from models_core.generation import generate, generate_together
from models_core.networks.sequences import Sequences
from models_core.search.beam import BeamSearch

POSTS = [post for _, post, _ in planted.posts(12, seed=99)]


def texts(reply):
    return [response.text for response in reply.responses]


def context_of(checkpoint, part, post):
    return checkpoint.generator(part).encode(Sequences.of_posts([checkpoint.ids(post)], "cpu"))


@pytest.mark.parametrize("system", SYSTEMS)
def test_every_system_gives_the_same_distinct_responses_alone_and_with_the_others(
    every_system, together, system
):
    alone = list(generate(Checkpoint.load(every_system), POSTS[:4], system=system, beam=25))
    for reply, shared in zip(alone, together, strict=True):
        assert texts(reply) == texts(shared[system])
        length = {"marm-25": 25, "erm-25-all": 25, "erm-25": round(reply.expected_k or 0)}.get(
            system, 5
        )
        assert len(set(texts(reply))) == len(reply.responses) == length


@pytest.fixture(scope="module")
def together(every_system):
    return list(
        generate_together(Checkpoint.load(every_system), POSTS[:4], systems=list(SYSTEMS), beam=25)
    )


@pytest.mark.parametrize("systems", [["seq2seq", "mmi-bidi"], ["erm-25", "erm-25-all"]])
def test_systems_of_one_part_share_their_decoding(every_system, systems):
    def steps(names):
        checkpoint, calls = Checkpoint.load(every_system), []
        projection = checkpoint.generator(systems[0]).decoder.projection
        projection.register_forward_hook(lambda *_: calls.append(1))
        list(generate_together(checkpoint, POSTS[:2], systems=names, beam=25))
        return len(calls)

    assert steps(systems) == steps(systems[1:]) > 0


@pytest.mark.parametrize("system", ["seq2seq", "marm-4"])
@pytest.mark.parametrize("beam", [1, 30])
def test_a_baseline_gives_five_distinct_responses_best_first(checkpoints, system, beam):
    for reply in generate(Checkpoint.load(checkpoints(system)), POSTS, beam=beam):
        scores = [response.score for response in reply.responses]
        assert len(set(texts(reply))) == 5
        assert scores == sorted(scores, reverse=True)
        assert reply.expected_k is None


def test_marm_takes_from_its_top_two_mechanisms_and_ranks_by_the_whole_mixture(checkpoints):
    checkpoint = Checkpoint.load(checkpoints("marm-4"), "cpu")
    for reply in generate(checkpoint, POSTS, beam=20):
        context = context_of(checkpoint, "marm-4", reply.post)
        prior = checkpoint.generator("marm-4").log_prior(context)[0].exp()
        for response in reply.responses:
            said = Sequences.of_responses([checkpoint.ids(response.text)], "cpu")
            mixture = (
                prior @ checkpoint.generator("marm-4").score_mechanisms(context, said)[0].exp()
            )
            assert response.score == pytest.approx(mixture.log().item(), abs=1e-4)
            assert response.mechanism - 1 in prior.topk(2).indices


def test_each_erm_mechanism_gives_its_best_response_that_no_likelier_one_gave(checkpoints):
    checkpoint = Checkpoint.load(checkpoints("erm-25"), "cpu")
    network, context = checkpoint.generator("erm-25"), context_of(checkpoint, "erm-25", POSTS[0])
    expected = {}
    for mechanism in network.log_prior(context)[0].argsort(descending=True):
        conditioning = network.condition(context, mechanism[None])
        [found] = BeamSearch(network.decoder, checkpoint.vocabulary, 30)(conditioning, [25])
        expected[next(each.text for each in found if each.text not in expected)] = (
            mechanism.item() + 1
        )
    [reply] = generate(checkpoint, POSTS[:1], system="erm-25-all", beam=30)
    assert [(each.text, each.mechanism) for each in reply.responses] == list(expected.items())


def test_erm_is_the_first_k_of_erm_all_whether_or_not_they_share_a_search(checkpoints):
    checkpoint = Checkpoint.load(checkpoints("erm-25"))
    torch.nn.init.constant_(checkpoint.generator("erm-25").stop_head.logit.bias, -2)
    together = generate_together(checkpoint, POSTS, systems=["erm-25", "erm-25-all"], beam=25)
    for alone, both in zip(generate(checkpoint, POSTS, beam=25), together, strict=True):
        k = round(alone.expected_k)
        assert 1 <= k < 25
        assert len(set(texts(both["erm-25-all"]))) == 25
        assert texts(alone) == texts(both["erm-25"]) == texts(both["erm-25-all"])[:k]


def test_a_post_of_several_turns_is_answered_by_its_last(checkpoints):
    checkpoint = Checkpoint.load(checkpoints("seq2seq"))
    several, last = generate(checkpoint, [POSTS[:3], POSTS[2]], beam=5)
    assert several.post == "\n".join(POSTS[:3])
    assert texts(several) == texts(last)


def test_a_checkpoint_answers_only_as_its_own_systems(checkpoints):
    with pytest.raises(UserError, match=r"cannot answer as erm-25\. It serves: seq2seq"):
        list(generate(Checkpoint.load(checkpoints("seq2seq")), POSTS, system="erm-25"))


def test_erm_finds_how_many_styles_a_post_admits():
    outcome = mechanisms.measure(seed=0, posts=60)
    assert outcome.passed, outcome
