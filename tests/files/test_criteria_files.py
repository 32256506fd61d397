"""Criteria files, as people write them."""

import json
import re
from pathlib import Path

import pytest

from annotation.criteria.comment import Comment
from annotation.criteria.default import QUALITY
from annotation.criteria.definitions import chosen_criteria, criteria_from, read_criteria
from annotation.criteria.kinds import as_data
from annotation.criteria.levels import Levels
from annotation.criteria.preference import Preference
from annotation.criteria.ready_made import READY_MADE, all_as_shown
from annotation.criteria.slider import Slider
from annotation.scoring.labels_file import read_labels
from models_core.errors import UserError
from models_core.files.source import UserFile
from tests.support.criteria import EVERY_KIND, EVERY_KIND_YAML
from tests.support.files import csv_file


def read(text):
    return read_criteria(UserFile("c.yaml", text.encode()))


def test_each_kind_is_read_and_no_and_yes_stay_text():
    assert read(EVERY_KIND_YAML) == (
        Levels(
            name="helpful",
            question="How well does this answer the post?",
            levels=("Poor", "Fair", "Good"),
            descriptions=("It misleads", "", "It settles the matter"),
            acceptable_from="Fair",
        ),
        Slider(name="fluency", range=(0, 100), ends=("Gibberish", "Native")),
        Levels(name="repetitive", levels=("No", "Yes"), lower_is_better=True, optional=True),
        Comment(name="remarks"),
    )


@pytest.mark.parametrize(
    "levels",
    [
        "{1: Bad, 2.0: ''}",
        "[1: Bad, 2.0]",
        "[{name: 1, description: Bad}, {name: 2.0}]",
        "1，2.0\n  descriptions: [Bad, '']",
    ],
)
def test_levels_and_their_descriptions_have_several_spellings(levels):
    expected = Levels(name="a", levels=("1", "2.0"), descriptions=("Bad", ""))
    assert read(f"- name: a\n  levels: {levels}\n  question:\n") == (expected,)


@pytest.mark.parametrize("criteria", [EVERY_KIND, *(each for _, each in READY_MADE.values())])
def test_what_is_written_out_reads_back_however_it_is_saved(criteria):
    data = as_data(criteria)
    data[0]["question"] = "好吗？🙂"
    expected = criteria_from(data)
    assert (expected[0].question, expected[1:]) == ("好吗？🙂", criteria[1:])
    for text in (json.dumps(data), json.dumps(data, indent="\t", ensure_ascii=False)):
        assert read(text) == read("\ufeff" + text.replace("\n", "\r\n")) == expected


def test_the_documented_file_has_every_kind():
    page = (Path(__file__).parents[2] / "docs" / "criteria.md").read_text()
    criteria = read(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])
    kinds = [each.kind for each in criteria]
    assert kinds == ["levels", "slider", "levels", "comment", "preference"]


def test_a_preference_may_force_a_choice_and_may_not_apply():
    free, forced = read(
        "- {name: a, kind: preference}\n- {name: b, kind: preference, ties: No, optional: Yes}"
    )
    assert (free.outline, forced.outline) == ("A · Tie · B", "A · B · Does not apply")
    assert [free.value_of(label) for label in ("A", "tie", "b")] == [1, 0.5, 0]
    with pytest.raises(UserError, match="not on the scale a,b, does not apply"):
        forced.value_of("tie")


def test_a_comment_is_asked_of_pairs_only_if_the_main_criterion_is():
    rating, remarks, better = EVERY_KIND[0], Comment(name="remarks"), Preference(name="better")

    def of_pairs(*criteria):
        return [each["name"] for each in all_as_shown(criteria) if each.get("of_pairs")]

    assert of_pairs(rating, remarks, better) == ["better"]
    assert of_pairs(better, rating, remarks) == ["better", "remarks"]


def test_a_file_that_was_pasted_from_a_web_page_reads_the_same():
    assert read(EVERY_KIND_YAML.replace(" ", "\N{NO-BREAK SPACE}")) == EVERY_KIND


def test_an_anchor_shares_a_scale():
    first, second = read("- {name: a, levels: &five [1, 2, 3, 4, 5]}\n- {name: b, levels: *five}")
    assert first.levels == second.levels == tuple("12345")


A = "- name: a\n  levels: [1, 2]\n"
PREFERENCE = "- name: a\n  kind: preference\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: it must be a list of criteria"),
        ("name: a\nlevels: [1, 2]", "line 1: it must be a list of criteria"),
        (A + "  question: Rate this: now", "line 3: this is not YAML or JSON"),
        (A + "- fluency", "line 3: a criterion needs a name, and levels or a range"),
        (A + "- name: b", "line 3: a criterion needs levels, a range, or a kind"),
        (A + "- levels: [1, 2]", "line 3: a criterion needs a name"),
        (A + "- name: A\n  kind: comment", "line 3: an earlier criterion is also named A"),
        (A + "  name: b", "line 3: name is given twice"),
        (A + "  range: [0, 1]", "line 3: a criterion of this kind has no range"),
        (A + "  optinal: true", "line 3: a criterion of this kind has no optinal"),
        (A + "  optional: perhaps", "line 3: optional is not as it should be"),
        (A + "  acceptable_from: 3", "line 1: Name the lowest acceptable level, one of: 1, 2"),
        (A + "- name: b\n  kind: stars", "line 4: the kinds of criterion are: levels, slider"),
        (A + "- name: b\n  kind: slider", "line 3: this is not as it should be"),
        (A + "- name: b\n  range: [5, 5]", "line 3: A range needs two numbers"),
        (A + "- name: b\n  range: [0, nan]", "line 3: A range needs two numbers"),
        (A + "- name: b\n  range: 0-100", "line 4: range is not as it should be"),
        (A + '  question: "\\0"', "line 3: a text can have up to 1,000 characters"),
        ("- name: a\n  kind: comment", "line 1: the first criterion is the main one"),
        ("- name: a\n  levels: [Good, good]", "line 1: A scale needs two or more different"),
        (f"- name: a\n  levels: {list(range(12))}", "line 1: A campaign's scale can have up to 11"),
        ("- name: a\n  levels: &l [*l]", "line 2: this list is too long, or is nested too deep"),
        ("[" * 5000, "line 1: this is not YAML or JSON"),
        (PREFERENCE + "  levels: [A, B]", "line 3: a criterion of this kind has no levels"),
        (PREFERENCE + "  acceptable_from: a", "line 3: a criterion of this kind has no acceptable"),
        (PREFERENCE + "  ties: half", "line 3: ties is not as it should be"),
        (A + "  ties: false", "line 3: a criterion of this kind has no ties"),
        (A * 21, "line 41: there can be up to 20 criteria"),
        (A + "#" * 100_000, "line 1: it has more than the limit of 100,000 characters"),
    ],
    ids=lambda each: each[:40],
)
def test_a_bad_file_gets_its_line_and_cause(text, message):
    with pytest.raises(UserError) as refused:
        read(text)
    assert str(refused.value).startswith(f"c.yaml, {message}")


def test_a_list_that_was_never_a_file_names_the_criterion():
    with pytest.raises(UserError, match="Criterion 2: A range needs"):
        criteria_from([{"name": "a", "levels": [1, 2]}, {"name": "b", "range": [1, 0]}])


def test_criteria_and_a_scale_exclude_each_other():
    assert (chosen_criteria(None), chosen_criteria("erm")) == (None, (QUALITY,))
    assert not chosen_criteria(None, "1,2,3")[0].has_threshold
    with pytest.raises(UserError, match="not both"):
        chosen_criteria("dialogue", "1,2")


@pytest.mark.parametrize(
    ("levels", "lower_is_better", "accepted"),
    [("123", False, "23"), ("123", True, "12"), ("321", False, "21"), ("321", True, "21")],
)
def test_acceptable_means_the_threshold_or_better(levels, lower_is_better, accepted):
    criterion = Levels(
        name="a", levels=tuple(levels), acceptable_from="2", lower_is_better=lower_is_better
    )
    assert "".join(n for n in levels if criterion.accepts(criterion.value_of(n))) == accepted


@pytest.mark.parametrize(
    ("cell", "right"),
    [
        ("-5--1", [-5, -1]),
        ("8 to 2", [2, 8]),
        ("1..2.5", [1, 2.5]),
        ("9", [7, 10]),
        ("−3", [-5, -1]),
    ],
)
def test_a_sliders_right_answer_is_a_stretch(cell, right):
    assert Slider(name="a", range=(-10, 10)).right_answers(cell) == right


def test_a_thousand_with_a_comma_is_never_taken_for_one_on_a_slider():
    def labels(*cells):
        rows = [(n, "A", "L", cell) for n, cell in enumerate(cells)]
        file = csv_file([("post_id", "system", "labeler", "label"), *rows])
        return read_labels(file).study

    assert labels("1,000", "2,000").criterion.levels == ("1", "2")
    with pytest.raises(UserError, match='line 4: the label "1,000" is not on the scale'):
        labels("250", "800", "1,000")
