import json

import pytest

from annotation.criteria.default import QUALITY
from annotation.criteria.preference import Preference
from annotation.criteria.slider import Slider
from annotation.formats.responses_file import Listed
from annotation.formats.score_matching import Scorable
from annotation.scoring.score_file import score_file
from annotation.scoring.scorers import Score
from annotation.scoring.scorers_file import read_scorers
from models_core.errors import UserError
from models_core.files.source import Reading, UserFile
from models_core.text.posts import PostText

POSTS = [PostText("1", ["hi"], "line 2"), PostText("2", ["bye"], "line 3")]
LISTED = [
    Listed(0, "A", 1, "hello"),
    Listed(0, "A", 2, "hey"),
    Listed(0, "B", 1, "what"),
    Listed(1, "A", 1, "ciao"),
    Listed(1, "B", 1, "no"),
]
CRITERIA = QUALITY, Slider(name="Fluency", range=(0, 100)), Preference(name="better")
BOTH = {
    "bleu": [Score("1", "A", 1, 0.5), Score("2", "B", 1, -1.25)],
    "judge": [Score("1", "A", 1, 4), Score("2", "B", 1, None)],
}


def read(text, name="scores.csv", *, complete=True, columns=None):
    file = UserFile(name, text.encode(), Reading(columns=columns or {}))
    found = read_scorers(file, Scorable(POSTS, LISTED, complete), CRITERIA)
    return {each.name: each for each in found}, " ".join(file.seen.told())


def scores_in(text, *more, **options):
    return {name: each.scores for name, each in read(text, *more, **options)[0].items()}


@pytest.mark.parametrize(
    "text",
    [
        "post_id,system,scorer,score\n1,A,bleu,.5\n2,B,bleu,-1.25\n1,A,judge,4\n2,B,judge,NA",
        "post,model,metric,value\nhi,A,bleu,5e-1\nbye,B,bleu,−1.25\nhi,A,judge,4.0\nbye,B,judge,",
        "post_id,system,labeler,label\n1,A,bleu,0.5\n2,B,bleu,-1.25\n1,A,judge,4\n2,B,judge,nan",
        ",post_id,system,bleu,judge,seed,note\n0,1,A,0.5,4,1,fine\n1,2,B,-1.25,#N/A,1,",
        "post_id;system;bleu;judge\n1;A;0,5;4\n2;B;-1,250;NA",
    ],
)
def test_every_layout_gives_the_same_scores(text):
    assert scores_in(text) == BOTH


def test_json_lines_and_chosen_columns_are_read_too():
    records = [
        {"post_id": 1, "system": "A", "bleu": 0.5, "judge": 4},
        {"post_id": 2, "system": "B", "bleu": -1.25, "judge": None},
    ]
    assert scores_in("\n".join(map(json.dumps, records)), "scores.jsonl") == BOTH
    text = "post_id,system,length,x\n1,A,7,8"
    assert list(scores_in(text, columns={"length": "scorer-scores"})) == ["length"]
    assert list(scores_in("post_id,system,score\n1,A,7", "comet.csv")) == ["comet"]


def test_a_response_is_found_by_its_rank_or_its_text():
    second = {"m": [Score("1", "A", 1, 1), Score("1", "A", 2, 2)]}
    assert scores_in("post_id,system,rank,m\n1,A,1,1\n1,A,2,2") == second
    assert scores_in("post_id,system,rank,m\n1,A,0,1\n1,A,1,2") == second
    found = scores_in("post_id,system,response,m\n1,A, hey,2\n1,A,hello,1")
    assert sorted(found["m"]) == second["m"]


def test_levels_are_read_as_numbers_and_criteria_as_the_study_spells_them():
    rows = "1,A,quality,m,good\n1,A,fluency,m,80\n1,A,wit,m,3"
    found, notes = read(f"post_id,system,criterion,scorer,score\n{rows}")
    assert found["m"].scores == [
        Score("1", "A", 1, 2, "quality"),
        Score("1", "A", 1, 80, "Fluency"),
    ]
    assert "wit" in notes
    assert found["m"].scores_for(CRITERIA[2]) == []


def test_scores_that_match_nothing_are_counted_and_an_unknown_post_may_be_unlabelled():
    text = "post_id,system,rank,m\n1,A,1,1\n1,Z,1,1\n1,B,2,1\n9,A,1,1\n1,A,1,1"
    found, notes = read(text)
    assert (len(found["m"].scores), found["m"].info.unmatched) == (1, 3)
    assert "not read: 3 (line 3…)" in notes
    assert "count once: 1" in notes
    found, _notes = read(text, complete=False)
    assert (len(found["m"].scores), found["m"].info.unmatched) == (2, 2)


def test_a_judges_votes_keep_their_sides_and_an_unreadable_one_is_never_guessed():
    rows = ["1,B,A,what,hey,j,a", "1,A,B,hey,what,j,tie", "2,A,B,ciao,no,j,I cannot say"]
    header = "post_id,system_a,system_b,response_a,response_b,{},winner"
    for column in ("judge", "scorer"):
        assert scores_in("\n".join([header.format(column), *rows]))["j"] == [
            Score("1", "B", 1, 1, "", "A", 2),
            Score("1", "A", 2, 0.5, "", "B", 1),
            Score("2", "A", 1, None, "", "B", 1),
        ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("post_id,system,score\n1,A,high", "line 2: the score “high” of scores is not a number"),
        ("post_id,system,m\n1,A,85%", "line 2: the score “85%” of m"),
        ("post_id,system,score\n1,A,inf", "line 2: the score “inf”"),
        ("post_id,system,score\n1,A,1e99", "line 2: the score “1e99”"),
        ('post_id,system,score\n1,A,"1,234"\n1,B,12', "line 2: the score “1,234”"),
        (
            "post_id,system,score\n1,A,1\n1,A,2",
            "line 3: scores has another score for this, on line 2",
        ),
        ("post_id,system,scorer,score\n1,A,,1", "line 2: a scorer needs a name"),
        ("post_id,system,scorer,score\n1,A,m,1\n1,B,M,1", "line 3: the scorer “M” is “m”"),
        ("post_id,system,scorer\n1,A,m", "no column is named score"),
        ("system,score\nA,1", "no column is named post"),
        ("post_id,system,score\n1,Z,1", "line 2: no score matches a response"),
        ("post_id,post,system,score\n1,bye,A,1", "line 2: post_id 1 is another post"),
        ("post_id,system,criterion,score\n1,A,wit,1", "it has scores for wit"),
        ("post_id,system,score,own_system\n1,A,1,Z", "line 2: the own_system Z"),
        ("system_a,system_b,winner\nA,B,a", "no column gives the post"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_its_line_and_cause(text, cause):
    with pytest.raises(UserError, match=cause):
        read(text)


def test_ids_are_not_matched_to_the_numbers_given_to_posts_that_had_none():
    labels = UserFile("labels.csv", b"post,system,response,labeler,label\nhi,A,x,L1,Good")

    def scored(*texts):
        files = [UserFile("m.csv", each.encode()) for each in texts]
        return score_file(labels, scores=files).scorer_results.checks["m"].coverage

    with pytest.raises(UserError, match="Give both files a post_id"):
        scored("post_id,system,score\n1,A,1")
    assert scored("post_id,post,system,score\n1,bye,A,1\n2,hi,A,1")[:3] == (1, 1, 0)
    with pytest.raises(UserError, match="already has a scorer m"):
        scored(*["post,system,score\nhi,A,1"] * 2)
