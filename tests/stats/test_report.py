"""The report's figures against their definitions, written out with loops."""

import random
from statistics import mean

import pytest

from annotation.criteria.default import QUALITY
from annotation.scoring.choice import Choice
from annotation.scoring.power import power_analysis
from annotation.scoring.rating_analysis import RatingAnalysis
from annotation.scoring.rating_report import rating_report
from annotation.scoring.study import Label, Study
from tests.support.commands import refusal, run, run_json


def random_study(seed):
    """Lists of unequal length, shared texts, skipped posts, and labelers who miss a system."""
    rng, labels = random.Random(seed), []
    for post in map(str, range(rng.randint(1, 5))):
        lists = {
            system: rng.choices("abcdef", k=rng.randint(1, 4))
            for system in rng.sample("XYZ", rng.randint(1, 3))
        }
        for labeler in rng.sample("ABCD", rng.randint(1, 3)):
            levels = {text: rng.choice([0, 0, 1, 2]) for text in "abcdef"}
            meanings = {text: str(rng.randint(1, 3)) if levels[text] else "" for text in "abcdef"}
            labels += [
                Label(post, post, system, rank, text, labeler, levels[text], meanings[text])
                for number, (system, texts) in enumerate(lists.items())
                if number == 0 or rng.random() < 0.85
                for rank, text in enumerate(texts, 1)
            ]
    rng.shuffle(labels)
    return Study({QUALITY: labels}, grouped=True)


def report_of(study, **choice):
    analysis = RatingAnalysis(study, Choice(**choice))
    return rating_report(analysis, None, power_analysis(analysis))


def grouped_by(labels, *fields):
    groups = {}
    for label in labels:
        groups.setdefault(tuple(getattr(label, field) for field in fields), []).append(label)
    return groups.values()


def like_for_like(labels):
    """Less the work that misses a system, if labelers were meant to rate whole posts."""
    kept, votes = [], []
    sometimes_partial = {  # With so few posts, one such sheet is more than a tenth.
        sheet[0].labeler
        for post in grouped_by(labels, "post")
        for sheet in grouped_by(post, "labeler")
        if len(sheet) < len(grouped_by(post, "system", "rank"))
    }
    for post in grouped_by(labels, "post"):
        sheets, lists = list(grouped_by(post, "labeler")), grouped_by(post, "system")
        responses = len(grouped_by(post, "system", "rank"))
        whole = {sheet[0].labeler for sheet in sheets if len(sheet) == responses}
        if len(lists) > 1:
            only_whole = any({each.labeler for each in own} <= whole for own in lists)
            votes.append(only_whole or len(whole - sometimes_partial) > 1)
        for sheet in sheets:
            kept += sheet * (not whole or len(grouped_by(sheet, "system")) == len(lists))
    return kept if 2 * sum(votes) > len(votes) else labels


def share(labels, levels):
    return mean(
        mean(each.value in levels for each in response)
        for response in grouped_by(labels, "post", "rank")
    )


def diversity(labels, system, k):
    precisions, recalls = [], []
    for post in grouped_by(labels, "post"):
        of_post = [], []
        for sheet in grouped_by(post, "labeler"):
            if own := [each for each in sheet if each.system == system and each.rank <= k]:
                n, pool = (len({each.meaning for each in part} - {""}) for part in (own, sheet))
                of_post[0].append(n / len(own))
                if pool and {each.system for each in sheet} == {each.system for each in labels}:
                    of_post[1].append(n / pool)
        for means, values in zip((precisions, recalls), of_post, strict=True):
            means += [mean(values)] if values else []
    p, r = mean(precisions), mean(recalls) if recalls else None
    return {"precision": p, "recall": r, "f1": r and 2 * p * r / (p + r)}


@pytest.mark.parametrize("seed", range(60))
def test_every_figure_follows_its_definition(seed):
    study = random_study(seed)
    labels = like_for_like(study.labels)
    for system, figures in report_of(study)["systems"].items():
        own = [each for each in labels if each.system == system]
        depths = range(1, max(each.rank for each in own) + 1)
        assert list(figures["levels"].values()) == pytest.approx(
            [share(own, {n}) for n in range(3)]
        )
        assert figures["acceptable_at"] == pytest.approx(
            {str(k): share([each for each in own if each.rank <= k], {1, 2}) for k in depths}
        )
        for k in depths:
            assert figures["diversity_at"][str(k)] == pytest.approx(diversity(labels, system, k))


@pytest.fixture
def labels_file(tmp_path):
    def write(rows, header="post,system,response,labeler,label"):
        (tmp_path / "labels.csv").write_text("\n".join([header, *rows.split()]))
        return tmp_path / "labels.csv"

    return write


def test_a_text_that_two_systems_gave_is_one_unit_of_agreement(labels_file):
    shared = "p,X,a,A,Good p,X,a,B,Good p,X,b,A,Bad p,X,b,B,Good"
    alone = run_json("score", labels_file(shared))["agreement"]
    assert (
        run_json("score", labels_file(f"{shared} p,Y,a,A,Bad p,Y,a,B,Good"))["agreement"] == alone
    )
    figures = alone["fleiss_kappa"], alone["krippendorff_alpha"], alone["units"]
    assert figures == pytest.approx((-1 / 3, 0, 2))


def test_skipping_hard_posts_does_not_raise_a_system_in_the_table(labels_file):
    file = labels_file("easy,X,a,A,Good easy,Y,b,A,Good hard,X,c,A,Bad")
    report = run_json("score", file)
    assert [each["acceptable"] for each in report["systems"].values()] == [0.5, 1]
    assert [each["acceptable"] for each in report["common_posts"]["systems"].values()] == [1, 1]
    table = run("score", file).stdout
    assert "that every system answered" in table
    assert "50.00" not in table


def test_an_undefined_figure_is_null_with_its_reason(labels_file):
    report = run_json(
        "score",
        labels_file("p,X,a,A,Bad, p,X,a,B,Bad,", "post,system,response,labeler,label,meaning"),
    )
    assert report["systems"]["X"]["diversity"] == {"precision": 0, "recall": None, "f1": None}
    assert "acceptable response" in report["systems"]["X"]["undefined"]
    assert report["agreement"]["fleiss_kappa"] is None
    assert "All labels are the same" in report["agreement"]["undefined"]


def test_a_numeric_scale_gives_the_mean_of_its_numbers(labels_file):
    file = labels_file("p,X,a,A,5.0 p,X,a,B,2")
    figures = run_json("score", file, "--scale", "1,2,3,4,5", "--acceptable-from", 3)["systems"][
        "X"
    ]
    assert (figures["mean"], figures["acceptable"], figures["diversity"]) == (3.5, 0.5, None)
    plain = run_json("score", file, "--scale", "1,2,3,4,5")
    assert (plain["systems"]["X"]["acceptable"], plain["settings"]["measure"]) == (None, "mean")
    said = refusal("score", file, "--scale", "1,2,3")
    assert 'labels.csv, line 2: the label "5" is not on the scale' in said


def test_the_table_keeps_long_names_and_has_a_depth_that_all_systems_reach(labels_file):
    short, long = (f"{'name' * 25}-{end}" for end in "ab")
    rows = f"p,{short},a,A,Good,1 p,{long},a,A,Good,1 p,{long},b,A,Bad,"
    table = run("score", labels_file(rows, "post,system,response,labeler,label,meaning")).stdout
    assert "P@1 P@2 P R F1" in " ".join(table.split())
    assert f"{short} 1.0000 – 1.0000" in " ".join(table.split())
