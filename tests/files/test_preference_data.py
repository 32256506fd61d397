import json
import random
from collections import Counter
from itertools import combinations

import pytest
from msgspec.structs import replace

import rejoinder
from annotation.criteria.default import on_scale
from annotation.criteria.preference import Preference
from annotation.scoring.exports.preferences import preference_data
from annotation.scoring.labels_file import read_labels
from models_core.errors import UserError
from models_core.files.source import UserFile
from models_core.text.turns import TURN_BREAK
from tests.support.commands import run
from tests.support.files import csv_bytes, csv_file

PAIRS = ("post", "system_a", "system_b", "response_a", "response_b", "labeler", "winner")
LABELS = ("post", "system", "response", "labeler", "label")


def data_of(rows, *criteria):
    study, posts, _listed = read_labels(csv_file(rows), criteria or None)
    return preference_data(study, posts)


@pytest.mark.parametrize(
    ("winners", "chosen", "counts"),
    [
        ("X X X", "x", (1, 0, 0, 0)),
        ("Y Y tie", "y", (1, 0, 0, 0)),
        ("X tie", None, (0, 1, 0, 0)),
        ("tie tie tie", None, (0, 1, 0, 0)),
        ("X X Y", None, (0, 0, 1, 0)),
    ],
)
def test_a_pair_is_kept_if_most_prefer_one_and_nobody_the_other(winners, chosen, counts):
    sides = [("X", "Y", "x", "y"), ("Y", "X", "y", "x")]
    rows = [PAIRS, *(("Hi", *sides[n % 2], n, each) for n, each in enumerate(winners.split()))]
    data = data_of(rows)
    expected = [{"prompt": "Hi", "chosen": chosen, "rejected": "xy".replace(chosen or "", "")}]
    assert (list(data.rows()), data.counts) == (expected * bool(chosen), counts)
    inverted = data_of(rows, Preference(name="ruder", lower_is_better=True))
    assert [row["rejected"] for row in inverted.rows()] == [chosen] * bool(chosen)


def test_texts_that_several_systems_gave_make_one_row_and_equal_texts_none():
    pairs = [("X", "Y", "x", "y", "ada", "a"), ("Z", "Y", "x ", "y", "ada", "a")]
    data = data_of(
        [PAIRS, *(("Hi", *row) for row in [*pairs, ("X", "Z", "x", "x ", "ada", "tie")])]
    )
    assert data.counts == (1, 0, 0, 0)


@pytest.mark.parametrize("lower_is_better", [False, True])
def test_ratings_give_what_comparing_every_two_responses_by_hand_gives(lower_is_better):
    drawn, labelers = random.Random(1), ("ada", "bo", "cy")
    rated = {
        (f"p{post}", f"r{n}"): [n // 3 + drawn.randint(1, 2) for _who in labelers]
        for post in range(20)
        for n in range(8)
    }
    rows = [
        (post, text, text, who, label)
        for (post, text), labels in rated.items()
        for who, label in zip(labelers, labels, strict=True)
    ]
    expected, left_out = set(), Counter()
    for ((post, one), mine), ((its_post, other), its) in combinations(rated.items(), 2):
        if post == its_post:
            signs = Counter((a > b) - (a < b) for a, b in zip(mine, its, strict=True))
            if signs[1] and signs[-1]:
                left_out["disputes"] += 1
            elif signs[0] >= 2:
                left_out["ties"] += 1
            else:
                first_wins = bool(signs[1]) != lower_is_better
                expected.add((post, one, other) if first_wins else (post, other, one))
    scale = replace(on_scale("1,2,3,4", "2"), lower_is_better=lower_is_better)
    data = data_of([LABELS, *rows], scale)
    assert sorted(tuple(json.loads(line).values()) for line in data.lines()) == sorted(expected)
    assert data.counts == (len(expected), left_out["ties"], left_out["disputes"], 0)
    assert min(data.counts[:3]) > 0


def test_responses_that_no_labeler_shares_are_compared_by_all_their_ratings():
    ratings = [("x", 5), ("x", 4), ("y", 1), ("y", 3), ("z", 2)]
    data = data_of([LABELS, *(("Hi", t, t, n, label) for n, (t, label) in enumerate(ratings))])
    assert [(row["chosen"], row["rejected"]) for row in data.rows()] == [("x", "y"), ("x", "z")]
    assert data.counts.disputes == 1


def said(*turns):
    roles = {"s": "system", "u": "user", "a": "assistant"}
    return [{"role": roles[turn[0]], "content": turn[2:]} for turn in turns]


def test_turns_or_a_context_make_every_row_conversational():
    vote = {"system_a": "X", "system_b": "Y", "labeler": "ada", "winner": "a"}
    given = [
        {"post": "A", "response_a": "x", "response_b": "y"},
        {
            "post": said("s:Be kind", "u:B"),
            "context": "Facts",
            "response_a": "x",
            "response_b": "y",
        },
        {"post": ["C", "Yes?", "D"], "response_a": "x", "response_b": "y"},
        {
            "post": said("u:E", "u:F", "u:G"),
            "response_a": TURN_BREAK.join(["same", "x2", "x3"]),
            "response_b": TURN_BREAK.join(["same", "y2", "y3"]),
        },
        {"post": "H\nI", "response_a": f"x{TURN_BREAK}x", "response_b": f"y{TURN_BREAK}y"},
    ]
    file = UserFile("f.json", json.dumps([vote | each for each in given]).encode())
    data = preference_data(*read_labels(file)[:2])
    replies = {"chosen": said("a:x"), "rejected": said("a:y")}
    assert list(data.rows()) == [
        {"prompt": said("u:A"), **replies},
        {"prompt": said("s:Facts\n\nBe kind", "u:B"), **replies},
        {"prompt": said("u:C", "a:Yes?", "u:D"), **replies},
        {
            "prompt": said("u:E", "a:same", "u:F"),
            "chosen": said("a:x2", "u:G", "a:x3"),
            "rejected": said("a:y2", "u:G", "a:y3"),
        },
    ]
    assert data.counts.told().endswith("turns are not known: 1.")


def test_messages_can_be_asked_for():
    [row] = data_of([PAIRS, ("Hi", "X", "Y", "x", "y", "ada", "b")]).rows(chat=True)
    assert row == {"prompt": said("u:Hi"), "chosen": said("a:y"), "rejected": said("a:x")}


def test_score_and_python_write_it_only_if_asked_and_tell_the_counts(tmp_path):
    rows = [("Hi", "X", "x", "ada", 3), ("Hi", "Y", "y", "ada", 1), ("Hi", "Z", "z", "ada", 1)]
    (labels := tmp_path / "f.csv").write_bytes(csv_bytes([LABELS, *rows]))
    told = run("score", labels, "--preferences", tmp_path / "command.jsonl", "--chat").stderr
    assert "rejected response: 2. Left out as ties: 1." in told
    with pytest.warns(rejoinder.NoteWarning) as notes:
        results = rejoinder.score(labels, preferences=tmp_path / "python.jsonl", chat=True)
    assert "Left out as ties: 1." in str(notes[-1].message)
    written = (tmp_path / "command.jsonl").read_bytes()
    assert (tmp_path / "python.jsonl").read_bytes() == written
    assert list(map(json.loads, written.splitlines())) == list(results.preferences.rows(chat=True))
    assert not [name for name in results.file_names if name.startswith("preferences")]


def test_a_study_without_texts_has_none():
    with pytest.raises(UserError, match="needs the texts"):
        data_of([("post_id", "left", "right", "winner"), (1, "X", "Y", "left")])
