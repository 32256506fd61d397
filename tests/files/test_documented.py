"""The examples of docs/files.md are read as that page says."""

import re
from pathlib import Path

import pytest

from annotation.formats.responses_file import read_responses
from annotation.limits import MAX_NAME_LENGTH, MAX_RANK
from annotation.scoring.labels_file import read_labels
from models_core.corpus import read_corpus
from models_core.files import limits
from models_core.files.source import Reading, UserFile
from models_core.text.posts import read_posts

PAGE = (Path(__file__).parents[2] / "docs/files.md").read_text()
EXAMPLES = {
    name: UserFile(name, text.encode())
    for name, text in re.findall(r'```\w+ title="(.+)"\n((?s:.*?))```', PAGE)
}


@pytest.mark.parametrize(
    "names", [["long.csv"], ["wide.csv"], ["wide.jsonl"], ["mine.txt", "baseline.txt"]]
)
def test_the_layouts_hold_the_same_responses(names):
    listed = read_responses([EXAMPLES[name] for name in names], read_posts(EXAMPLES["posts.txt"]))
    assert sorted(listed[1]) == [
        (0, "baseline", 1, "是的"),
        (0, "mine", 1, "找点事做"),
        (1, "baseline", 1, "666"),
        (1, "mine", 1, "带上伞"),
    ]


@pytest.mark.parametrize("name", ["pairs.tsv", "lccc.json", "chat.conv", "daily.txt", "chat.jsonl"])
def test_the_corpora_hold_the_same_pair(name):
    assert read_corpus(EXAMPLES[name]).pairs == [("下雨了", "带上伞")]


def test_the_labels_are_grouped():
    study = read_labels(EXAMPLES["labels.csv"]).study
    assert ([each.value for each in study.labels], study.grouped) == ([2, 0], True)


def test_the_layouts_hold_the_same_labels():
    first, *others = (
        read_labels(EXAMPLES[f"by-{name}.csv"]).study for name in ("row", "criterion", "labeler")
    )
    assert [each.allowed for each in first.criteria] == ["2,3,4", "No,Yes"]
    assert others == [first, first]


def test_the_pairs_are_a_win_and_a_tie():
    assert read_labels(EXAMPLES["pairs.csv"]).study.votes.value.tolist() == [1, 0.5]


def test_two_contexts_make_two_posts():
    assert len(read_posts(EXAMPLES["personas.csv"])) == 2


def test_every_limit_is_stated():
    stated = re.findall(r"^\| .+ \| ([\d,]+)( MB)? \|$", PAGE, re.MULTILINE)
    values = {int(n.replace(",", "")) for n, _unit in stated}
    assert values == {MAX_RANK, MAX_NAME_LENGTH} | {
        value for name, value in vars(limits).items() if name.isupper() and name != "MAX_BYTES"
    }


def mapped(name):
    """Give an example with the columns that the page's command gives it."""
    [command] = re.findall(rf"^rejoinder .* {re.escape(name)} .*", PAGE, re.MULTILINE)
    columns = dict(re.findall(r"--column (\S+) (\S+)", command))
    return UserFile(name, EXAMPLES[name].data, Reading(columns=columns))


def test_messages_keep_their_roles():
    [post], [response] = read_responses([EXAMPLES["messages.jsonl"]], None)
    assert (post.roles, response) == (["system", "user"], (0, "mine", 1, "Hello."))


def test_the_mappings_read_other_tools_files():
    [post], [response] = read_responses([mapped("harness.jsonl")], None)
    assert (post.text, response) == ("What is 2 + 2?", (0, "harness", 1, "It is 4."))
    study = read_labels(mapped("potato.jsonl")).study
    assert [
        (each.post_id, each.system, each.labeler, study.criterion.label_of(each.value))
        for each in study.labels
    ] == [("q1", "mine", "ada", "4"), ("q1", "baseline", "ada", "2")]
    assert study.criterion.name == "fluency"
