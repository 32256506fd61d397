import json
import random
from dataclasses import replace

import pytest

from annotation.criteria.comment import Comment
from annotation.criteria.default import QUALITY, on_scale
from annotation.criteria.preference import Preference
from annotation.scoring.about import About
from annotation.scoring.exports.rows import FORMATS, export_labels, export_pairs
from annotation.scoring.labels_file import read_labels
from annotation.scoring.study import Label, Rival
from models_core.errors import UserError
from models_core.files.source import Reading, UserFile
from models_core.text.turns import TURN_BREAK
from tests.support.files import csv_file

HEADER = "post,system_a,system_b,labeler,winner"


def file_of(*lines, **columns):
    return UserFile("f.csv", "\n".join(lines).encode(), Reading(columns=columns))


def records(*each):
    return UserFile("f.jsonl", "\n".join(map(json.dumps, each)).encode())


def votes_in(file, *criteria, **options):
    study = read_labels(file, criteria or None, **options).study
    return {
        criterion.name: [(v.system, v.rival.system, v.labeler, v.value) for v in table]
        for criterion, table in study.tables.items()
    }


def test_a_vote_has_the_left_response_as_its_own():
    file = file_of(
        "post_id,post,category,system_a,system_b,response_a,response_b,labeler,winner",
        "q,Hi,chat,X,Y,Hello,,ada,b",
        "q,Hi,chat,Y,X,,Hello,ada,tie",
        "q,Hi,chat,X,Y,Go away,,ada,a",
    )
    study, posts, listed = read_labels(file)
    assert study.answers == [
        Label("q", "Hi", "X", 1, "Hello", "ada", 0, "", Rival("Y", 1, "")),
        Label("q", "Hi", "Y", 1, "", "ada", 0.5, "", Rival("X", 1, "Hello")),
        Label("q", "Hi", "X", 2, "Go away", "ada", 1, "", Rival("Y", 1, "")),
    ]
    assert (study.categories, len(posts), len(listed)) == ({"q": "chat"}, 1, 3)
    assert file.seen.told() == []


@pytest.mark.parametrize(
    "lines",
    [
        ["question_id,model_a,model_b,judge,winner", "model_a", "model_b", "tie (bothbad)"],
        ["prompt,left,right,worker,winner", "left", "right", "tie"],
        ["post,Model A,Model B,annotator,Preference", " A ", "Response B", "Both bad"],
        ["post,system_1,system_2,rater,label", "X", "Y", "draw"],
        ["post,model_a,model_b,judge,verdict", "[[A>>B]]", "B>A", "A=B"],
        ["问题,模型A,模型B,标注者,胜者", "左", "B更好", "平局"],
        [
            "post,model_a,model_b,judge,winner_model_a,winner_model_b,winner_tie",
            "1,0,0",
            "False,True,False",
            "0.0,0.0,1.0",
        ],
    ],
)
def test_the_usual_columns_and_spellings_give_the_same_votes(lines):
    header, *winners = lines
    file = file_of(header, *(f"{n},X,Y,ada,{winner}" for n, winner in enumerate(winners)))
    assert votes_in(file) == {"preference": [("X", "Y", "ada", value) for value in (1, 0, 0.5)]}


@pytest.mark.parametrize(
    ("rows", "values"),
    [
        (["B,A,ada,a", "A,B,ada,a"], [1, 1]),
        (["B,A,ada,A", "C,A,ada,C", "A,B,ada,B"], [0, 1, 0]),
        (["B,A,ada,A", "B,C,ada,A"], [1, 1]),
        (["2,1,ada,1", "3,1,ada,3"], [0, 1]),
    ],
)
def test_a_system_named_like_a_side_is_told_by_the_whole_file(rows, values):
    file = file_of(HEADER, *(f"p,{row}" for row in rows))
    assert [vote[-1] for vote in votes_in(file)["preference"]] == values


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([HEADER, "p,X,Y,ada,a", "p,X, X,ada,a"], "line 3: both sides of this pair are X"),
        ([HEADER, "p,X,Y,ada,X", "q,X,Y,ada,Z"], "line 3: the winner “Z” is not a, b or tie"),
        ([HEADER, "p,X,Y,ada,1", "q,X,Y,ada,2"], "line 2: the winner “1” is a number"),
        ([HEADER, "p,A,B,ada,A", "q,B,A,ada,A"], "line 3: the winner “A” is the name of one side"),
        ([HEADER, "p,B,C,ada,C", "q,B,C,ada,A", "r,A,C,ada,A"], "line 3: the winner “A” is not"),
        ([HEADER, "p,X,Y,ada,a", "p,X,Y,ada,b"], "line 3: ada has already voted on this pair"),
        ([HEADER, "p,X,Y,ada,a", "q,Y,x,ada,b"], "line 3: the system “x” is “X” on line 2"),
        (["left,right,annotator1,annotator2", "X,Y,0,2"], "line 2: the winner “0” is a number"),
        ([HEADER, "p,X,,ada,a"], "line 2: the system needs a name"),
        ([HEADER, "p,X,Y,,a"], "line 2: the labeler needs a name"),
        ([HEADER, "p,X,Y,ada,NA"], "no label that can be scored"),
        (["post,system_a,labeler,winner", "p,X,ada,a"], "no column is named system_b"),
        (["post,system_a,system_b,labeler", "p,X,Y,ada"], "no column is named winner"),
        ([f"{HEADER},response_a", "p,X,Y,ada,a,Hi"], "no column is named response_b"),
        (["left,right,winner_a,winner_b", "X,Y,1,1"], "line 2: of the columns for a, b and a tie"),
        (["post,left,right,winner,eval_aspect", "p,X,Y,a,fun", "p,X,Y,b,wit"], "as criterion"),
        (
            [
                f"{HEADER},rank_a,rank_b,response_a,response_b",
                "p,X,Y,L1,a,1,1,x,y",
                "p,Y,X,L1,a,1,1,y,z",
            ],
            "line 3: X has another response at this rank, on line 2",
        ),
        (
            ["left,right,winner,conversation_a,conversation_b", "X,Y,a,[{'role': 'user'}],[]"],
            "line 2: the conversation_a is not a list of messages",
        ),
    ],
)
def test_an_unclear_file_is_refused_with_its_line_and_cause(lines, message):
    with pytest.raises(UserError, match=message):
        read_labels(file_of(*lines))


def test_missing_winners_are_counted_and_does_not_apply_is_an_answer():
    file = file_of(HEADER, "p,X,Y,ada,", "p,X,Y,bo,NaN", "p,X,Y,cy,does not apply", "p,X,Y,di,a")
    study = read_labels(file).study
    assert ([each.value for each in study.answers], study.missing) == ([None, 1], {"preference": 2})
    assert "Rows with no winner, which enter no figure: 2." in file.seen.told()


def test_with_no_labeler_each_vote_on_a_pair_is_the_next_labelers():
    file = file_of("post,left,right,winner", "p,X,Y,left", "p,Y,X,left", "p,X,Z,tie", "q,X,Y,tie")
    assert [vote[2] for vote in votes_in(file)["preference"]] == ["L1", "L2", "L1", "L1"]
    assert any("No column names the labeler" in note for note in file.seen.told())


def test_with_no_post_each_row_has_its_own_and_that_is_told():
    file = file_of("model_a,model_b,judge,winner", "X,Y,ada,model_a", "X,Y,ada,model_b")
    assert list(read_labels(file).study.posts) == ["1", "2"]
    assert "each of the 2 rows is read as on a post of its own" in file.seen.told()[0]


TWO_CRITERIA = {
    "fun": [("X", "Y", "ada", 1), ("Y", "X", "ada", 0.5)],
    "wit": [("X", "Y", "ada", 0)],
    "notes": [("Y", "X", "ada", "left")],
}
WIDE = ("post,system_a,system_b,labeler,fun,wit,notes", "p,X,Y,ada,X,b,", "p,Y,X,ada,tie,,left")
LONG = (
    f"{HEADER},criterion",
    *("p,X,Y,ada,X,fun", "p,X,Y,ada,b,wit", "p,Y,X,ada,tie,fun", "p,Y,X,ada,left,notes"),
)


@pytest.mark.parametrize("lines", [WIDE, LONG])
def test_criteria_come_in_a_column_or_in_a_column_each(lines):
    assert votes_in(file_of(*lines)) == TWO_CRITERIA
    assert votes_in(file_of(*lines), criterion="wit") == {"wit": TWO_CRITERIA["wit"]}
    given = (Preference(name="fun"), QUALITY, Preference(name="wit"), Comment(name="notes"))
    assert votes_in(file_of(*lines), *given) == TWO_CRITERIA


def test_labelers_may_have_a_column_each():
    file = file_of("post,model_a,model_b,rater1,rater2", "p,X,Y,a,tie")
    assert votes_in(file) == {"preference": [("X", "Y", "rater1", 1), ("X", "Y", "rater2", 0.5)]}


def test_columns_can_be_named():
    names = {"one": "system_a", "two": "system_b", "pick": "winner"}
    file = file_of("post,one,two,labeler,pick", "p,X,Y,ada,b", **names)
    assert votes_in(file) == {"preference": [("X", "Y", "ada", 0)]}


@pytest.mark.parametrize(
    ("lines", "criteria", "message"),
    [
        ([HEADER, "p,X,Y,ada,a"], (on_scale("1,2", "2"),), "have no scale"),
        (
            [HEADER, "p,X,Y,ada,tie"],
            (Preference(name="better", ties=False),),
            "line 2: this is a tie",
        ),
        (["post_id,system,labeler,label", "p,X,ada,1"], (Preference(name="better"),), "system_a"),
    ],
)
def test_criteria_that_do_not_fit_the_file_are_refused(lines, criteria, message):
    with pytest.raises(UserError, match=message):
        read_labels(file_of(*lines), criteria)


def test_identical_texts_tie_even_where_a_choice_is_forced():
    file = file_of(f"{HEADER},response_a,response_b", "p,X,Y,ada,tie,same,same ")
    forced = Preference(name="better", ties=False)
    assert votes_in(file, forced) == {"better": [("X", "Y", "ada", 0.5)]}


def test_a_labelers_name_is_one_in_either_unicode_form():
    file = file_of(HEADER, "p,X,Y,Zo\u00eb,a", "q,X,Y,Zoe\u0308,a")
    assert read_labels(file).study.labelers == ["Zoë"]


def chat(*texts):
    return [{"role": ("user", "assistant")[n % 2], "content": t} for n, t in enumerate(texts)]


def test_votes_on_the_turns_of_one_conversation_share_its_post():
    pair = {
        "model_a": "X",
        "model_b": "Y",
        "judge": "expert_0",
        "winner": "model_a",
        "conversation_a": chat("One?", "x1", "Two?", "x2"),
        "conversation_b": chat("One?", "y1", "Two?", ""),
    }
    turns = [(81, 1), (81, 2), (82, 1)]
    study, posts, _listed = read_labels(
        records(*(pair | {"question_id": key, "turn": turn} for key, turn in turns))
    )
    assert [(post.turns, post.roles) for post in posts] == [
        (["One?", "Two?"], ["user", "user"]),
        (["One?"], ["user"]),
    ]
    assert [(each.response, each.rival.response) for each in study.answers[:2]] == [
        ("x1", "y1"),
        (f"x1{TURN_BREAK}x2", f"y1{TURN_BREAK}"),
    ]
    with pytest.raises(UserError, match="line 1: the user says different things"):
        read_labels(records(pair | {"conversation_b": chat("Other?", "y")}, pair))


def test_turns_may_be_lists_in_json_within_the_cells():
    header = ("id", "model_a", "model_b", "prompt", "response_a", "response_b")
    row = (7, "X", "Y", '["One?","Two?"]', '["x1","x2"]', '["y1",null]', 0, 1, 0)
    file = csv_file([(*header, "winner_model_a", "winner_model_b", "winner_tie"), row])
    [vote] = read_labels(file).study.answers
    assert (vote.post, vote.response, vote.value) == ("One?\nTwo?", f"x1{TURN_BREAK}x2", 0)


ODD = ["", "=1+1", "'-x", '["a"]', "NA", "1.0", " two\nlines ", "你 好", f"a{TURN_BREAK}b"]


@pytest.mark.parametrize("format_name", FORMATS)
@pytest.mark.parametrize("seed", range(8))
def test_an_export_reads_back_to_the_same_study(seed, format_name):
    drawn = random.Random(seed)
    systems = drawn.choice([["a", "b"], ["left", "a", "=x", "7"], ["A", "B", "tie"]])
    texts = {(s, rank): drawn.choice(ODD) * (seed > 1) for s in systems for rank in (1, 2)}
    rows = [("post_id", "post", "category", "system_a", "rank_a", "response_a", "system_b")]
    rows[0] += ("rank_b", "response_b", "labeler", "better", "why")
    for post in range(5):
        for labeler in ("L1", "L2"):
            sides = [(s, drawn.randint(1, 1 + seed % 2)) for s in drawn.sample(systems, 2)]
            rows.append(
                (
                    *(post, f"Post {post}" * (seed > 0), "xy"[post % 2]),
                    *(cell for side in sides for cell in (*side, texts[side])),
                    labeler,
                    drawn.choice(["model_a", "model_b", "tie", "does not apply"]),
                    drawn.choice(["", "a", "=shorter"]),
                )
            )
    criteria = (Preference(name="better", optional=True), Comment(name="why"))
    study = read_labels(records(*(dict(zip(rows[0], r, strict=True)) for r in rows[1:])), criteria)[
        0
    ]
    study = replace(study, about=About(simulated=seed == 3))
    exported = UserFile(f"f.{format_name}", export_pairs(study, format_name))
    assert read_labels(exported, criteria).study == study
    assert export_labels(study, "csv") == export_pairs(study, "csv")
