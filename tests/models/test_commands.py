import pytest

from benchmarks import planted
from models_core.networks import prepared
from tests.support.commands import refusal, run, run_json
from tests.support.files import csv_bytes


@pytest.fixture
def posts(tmp_path):
    (tmp_path / "posts.txt").write_text("one tea word1 word2\n从没见过的话\n")
    return tmp_path / "posts.txt"


def test_train_then_generate(tmp_path, posts):
    corpus, out = tmp_path / "corpus.csv", tmp_path / "erm"
    corpus.write_bytes(csv_bytes([("post", "response"), ("half", ""), *planted.pairs(200)]))
    result = run(
        "train", corpus, "--system", "erm-25", "--out", out, "--size", "tiny", "--epochs", 2
    )
    assert "the response is empty: 1.\ncorpus.csv: 200 pairs." in result.stderr
    assert "erm-25, epoch 2" in result.stderr
    assert "mechanisms in use, expected K" in result.stderr

    replies = run_json("generate", out, posts, "--system", "erm-25-all", "--beam", 25)
    assert [reply["post"] for reply in replies] == ["one tea word1 word2", "从没见过的话"]
    assert set(replies[0]) == {"post", "expected_k", "responses"}
    assert sorted(each["mechanism"] for each in replies[0]["responses"]) == list(range(1, 26))


def test_training_says_when_the_papers_recipe_collapses(tmp_path):
    (tmp_path / "corpus.csv").write_bytes(csv_bytes([("post", "response"), *planted.pairs(400)]))
    options = ("--system", "erm-25", "--size", "tiny", "--epochs", 2, "--recipe", "paper")
    result = run("train", tmp_path / "corpus.csv", "--out", tmp_path / "out", *options)
    assert "The mechanisms have collapsed" in result.stderr
    assert "Expected K has collapsed" in result.stderr


def test_a_system_with_no_mechanisms_reports_none(checkpoints, posts):
    reply = run_json("generate", checkpoints("seq2seq"), posts)[0]
    assert set(reply) == {"post", "responses"}
    assert set(reply["responses"][0]) == {"text", "score"}
    assert (
        f"   1. {reply['responses'][0]['text']}\n"
        in run("generate", checkpoints("seq2seq"), posts).stdout
    )


def test_a_bad_corpus_is_named_with_its_line_and_leaves_no_folder(tmp_path):
    (tmp_path / "corpus.tsv").write_text("post\tresponse\na\tb\nlonely\n")
    message = refusal(
        "train", tmp_path / "corpus.tsv", "--system", "seq2seq", "--out", tmp_path / "out"
    )
    assert "corpus.tsv, line 3: the header has 2 fields, but this row has 1" in message
    assert not (tmp_path / "out").exists()


def test_a_folder_that_is_no_checkpoint_is_refused(tmp_path, posts):
    assert "is not a Rejoinder checkpoint" in refusal("generate", tmp_path, posts)


def test_int8_is_used_only_when_asked_for_and_is_reported(checkpoints, posts, monkeypatch):
    monkeypatch.setattr(prepared, "_LARGE", 1)
    folder = checkpoints("seq2seq")
    exact, rounded = (
        run_json("generate", folder, posts, "--device", "cpu", *more)[0]["responses"][0]["score"]
        for more in ([], ["--int8"])
    )
    assert 1e-4 < abs(exact - rounded) < 0.2
    assert ", in int8" in run("evaluate", folder, posts, "--int8").stdout
    assert "int8" not in run("evaluate", folder, posts).stdout.replace(str(folder), "")
