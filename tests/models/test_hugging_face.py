import json
import shutil

import pytest
import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from annotation.criteria.levels import Levels
from annotation.criteria.slider import Slider
from annotation.scoring.rubric import rubrics_of
from models_core.errors import UserError
from models_core.language_models.hugging_face import HuggingFaceSpeaker, weight_bytes
from models_core.language_models.prompts import Prompt
from models_core.language_models.replies import Problem
from models_core.language_models.settings import HuggingFace
from models_core.language_models.speaker import Interruption, StoppedError
from models_core.text.posts import PostText

WORDS = ["<end>", "<think>", "</think>", "<bot>", "hi", "secret", "hello", "there", "tea", "rain"]
REAL = "google/flan-t5-small"


@pytest.fixture(scope="module")
def thinker(tmp_path_factory):
    """A tiny chat model that reasons, between special tokens, before one of two replies."""
    folder = tmp_path_factory.mktemp("thinker")
    words = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}, "hi"))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=words, eos_token="<end>")
    tokenizer.add_tokens(WORDS[1:4], special_tokens=True)
    tokenizer.chat_template = "{% for each in messages %}{{ each.content }} {% endfor %}<bot>"
    torch.manual_seed(0)
    sizes = {"n_positions": 16, "n_embd": 32, "n_layer": 1, "n_head": 2}
    config = transformers.GPT2Config(vocab_size=len(WORDS), bos_token_id=0, eos_token_id=0, **sizes)
    model = transformers.GPT2LMHeadModel(config).eval()
    learners = [f"hi <bot> <think> secret </think> hello {last} <end>" for last in ("tea", "rain")]
    ids, optimiser = (
        tokenizer(learners, return_tensors="pt").input_ids,
        torch.optim.Adam(model.parameters(), 0.01),
    )
    for _ in range(120):
        optimiser.zero_grad()
        model(ids, labels=ids).loss.backward()
        optimiser.step()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def speaker(model, **settings):
    return HuggingFaceSpeaker(HuggingFace(model=str(model), **settings), "cpu")


def test_samples_differ_are_repeatable_and_have_no_reasoning(thinker):
    asked, before = speaker(thinker, responses=12), torch.get_rng_state()
    texts = [asked.reply(Prompt(["hi"], number)).text for number in range(12)]
    assert torch.equal(before, torch.get_rng_state())
    assert set(texts) == {"hello tea", "hello rain"}
    assert texts[::-1] == [
        asked.reply(Prompt(["hi"], number)).text for number in reversed(range(12))
    ]
    assert asked.reply(Prompt(["hi"])).made_by == thinker.name


def test_a_reply_or_a_post_that_does_not_fit_is_named(thinker):
    assert speaker(thinker, max_tokens=4).reply(Prompt(["hi"]))[:2] == ("", Problem.CUT_OFF)
    assert speaker(thinker, max_tokens=6).reply(Prompt(["hi"])).problem is None
    assert speaker(thinker).reply(Prompt(["hi " * 20])).problem == Problem.TOO_LONG


def test_roles_reach_the_chat_template_and_one_that_it_refuses_rejects_only_that_post(
    thinker, tmp_path
):
    folder = shutil.copytree(thinker, tmp_path / "model")
    (folder / "chat_template.jinja").write_text(
        "{% if messages|length > 1 %}{{ raise_exception(messages|join(' ', 'role')) }}{% endif %}"
        "hi <bot>"
    )
    asked = speaker(folder)
    assert asked.reply(Prompt(["hi"], roles=["user"])).text.startswith("hello")
    rejected = asked.reply(Prompt("abc", roles=["system", "user", "user"], earlier=["hello"]))
    assert rejected.problem == Problem.REJECTED
    assert rejected.made_by.endswith("system user assistant user")


def test_a_reply_that_is_stopped_is_no_reply(thinker):
    (interruption := Interruption()).stop.set()
    with pytest.raises(StoppedError):
        speaker(thinker).reply(Prompt(["hi"]), interruption)


def test_a_long_answer_is_whole_by_default(thinker, monkeypatch):
    asked = speaker(thinker)
    asked._model.config.n_positions = 4096
    answer = [WORDS.index("tea")] * 900 + [0]

    def generate(input_ids, max_new_tokens, **_options):
        return torch.cat([input_ids, torch.tensor([answer[:max_new_tokens]])], 1)

    monkeypatch.setattr(asked._model, "generate", generate)
    assert asked.reply(Prompt(["hi"])).text.split() == ["tea"] * 900


def test_its_size_is_known_before_it_is_loaded(thinker):
    stored = (thinker / "model.safetensors").stat().st_size
    assert weight_bytes(HuggingFace(model=str(thinker))) == pytest.approx(stored, rel=0.05)


def test_neither_a_models_own_code_nor_a_pickle_is_run(thinker, tmp_path):
    folder, proof = shutil.copytree(thinker, tmp_path / "model"), tmp_path / "ran"
    (folder / "model.safetensors").unlink()
    torch.save({}, folder / "pytorch_model.bin")
    with pytest.raises(UserError, match=r"cannot be loaded.*safetensors"):
        speaker(folder)
    (folder / "own.py").write_text(f"open({str(proof)!r}, 'w')")
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(UserError, match="code of its own"):
        speaker(folder)
    assert not proof.exists()


def test_a_real_model_answers_by_its_name():
    try:
        asked = speaker(REAL, template="Translate to German: {post}")
    except UserError as error:
        pytest.skip(str(error))
    reply = asked.reply(Prompt(["The house is small."]))
    assert "Haus" in reply.text
    assert len(reply.made_by.removeprefix(f"{REAL} ")) == 40


def test_even_an_untrained_model_writes_only_what_fits_a_schema(tmp_path):
    alphabet = ["<end>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    letters = Tokenizer(models.BPE({each: n for n, each in enumerate(alphabet)}, []))
    letters.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    letters.decoder = decoders.ByteLevel()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=letters, eos_token="<end>")
    sizes = {"n_positions": 2048, "n_embd": 8, "n_layer": 1, "n_head": 1, "vocab_size": 257}
    torch.manual_seed(0)
    config = transformers.GPT2Config(bos_token_id=0, eos_token_id=0, **sizes)
    transformers.GPT2LMHeadModel(config).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    criteria = (
        Levels(name="质量", levels=("1", "10", 'a "b"')),
        Slider(name="share", range=(-0.5, 1)),
        Slider(name="ease", range=(0, 100), optional=True),
    )
    [rubric], asked = rubrics_of(criteria, ""), speaker(tmp_path, temperature=1)
    prompts = (rubric.prompt(PostText("", ["hi"], ""), [f"hello {n}"]) for n in range(5))
    verdicts = [rubric.scores_in(asked.reply(each).text, criteria) for each in prompts]
    assert all(len(each) >= 2 and None not in each.values() for each in verdicts)
    assert len({each["share"] for each in verdicts}) > 1
