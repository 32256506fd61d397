import io
import shutil
import subprocess
import zipfile
from dataclasses import replace
from itertools import combinations

import msgspec
import numpy as np
import pytest
from scipy import stats

import rejoinder
from annotation.scoring.choice import Choice
from annotation.scoring.exports.archive import write_archive
from annotation.scoring.score_file import score_file
from annotation.scoring.scorer_results import SCORER_TABLES
from annotation.scoring.scorers import Scorer, ScorerInfo, Scorers
from annotation.stats.assisting import correction
from models_core.errors import UserError
from models_core.files.source import UserFile
from tests.support.commands import refusal, run, run_json
from tests.support.scorers import file_of, noisy, qualities, ratings, scores, votes

RESPONSES = qualities(300)
LABELS, GOOD = ratings(RESPONSES, 40), noisy(RESPONSES)
THESE = "these_labelers"


def results_of(given, labels=LABELS, **options):
    return score_file(file_of(labels, "labels.csv"), scores=[file_of(given)], **options)


def assisted_by(values, labels=LABELS, **options):
    results = results_of(scores(RESPONSES, m=values), labels, assist="m", **options)
    return results.scorer_results.report()["assisted"]


def shifted_mean(labelled, scored, rest):
    found = correction((labelled - labelled.mean()) / len(labelled), scored, rest)
    return labelled.mean() + (found.shift if found else 0)


def test_over_every_choice_of_labelled_posts_the_mean_is_exactly_right():
    random = np.random.default_rng(0)
    human = random.exponential(size=14) ** 2
    score = 7 - 3 * human + random.normal(size=14)
    chosen = [np.isin(np.arange(14), each) for each in combinations(range(14), 10)]
    means = [shifted_mean(human[each], score[each], score[~each]) for each in chosen]
    assert np.mean(means) == pytest.approx(human.mean(), abs=1e-12)
    assert np.std(means) < np.std([human[each].mean() for each in chosen])


def test_with_many_labels_it_is_the_published_estimator_and_its_interval():
    responses = qualities(1200)
    labels, score = ratings(responses, 300), noisy(responses)
    found = results_of(scores(responses, m=score), labels.drop(columns="response"), assist="m")
    figure = found.scorer_results.report()["assisted"]["systems"]["B"]["mean"]

    human = labels[labels.system == "B"].groupby("post_id").label.mean().to_numpy()
    every = score[responses.system == "B"].to_numpy()
    seen, rest = every[:300], every[300:]
    weight = np.cov(human, seen)[0, 1] / (1 + 300 / 900) / every.var(ddof=1)
    mean = human.mean() + weight * (rest.mean() - seen.mean())
    error = np.sqrt((human - weight * seen).var() / 300 + (weight * rest).var() / 900)
    assert figure["value"] == pytest.approx(mean, abs=0.2 * error)
    assert figure["weight"] == pytest.approx(weight, rel=0.1)
    assert np.ptp(figure[THESE]) == pytest.approx(2 * stats.norm.ppf(0.975) * error, rel=0.05)
    assert figure["human"]["value"] == pytest.approx(human.mean())


def test_a_good_scorer_narrows_both_claims_for_the_mean_and_for_acceptable():
    found = assisted_by(GOOD, acceptable_from="3")
    assert found["model_labelled"]
    assert (found["labelled_posts"], found["unlabelled_posts"]) == (40, 260)
    assert found["width"] < 0.85
    for figures in found["systems"].values():
        assert list(figures) == ["acceptable", "mean"]
        mean = figures["mean"]
        assert np.ptp(mean[THESE]) < 0.8 * np.ptp(mean["human"][THESE])
        assert mean["other_labelers"][0] <= mean[THESE][0] < mean["value"] < mean[THESE][1]


@pytest.mark.parametrize("scale", [-1, 1e-14, 1e9])
def test_neither_a_scorers_scale_nor_its_favour_for_a_system_moves_a_figure(scale):
    plain = assisted_by(GOOD)
    other = assisted_by(scale * (GOOD + 5 * (RESPONSES.system == "C")))
    for name, figures in plain["systems"].items():
        assert other["systems"][name]["mean"][THESE] == pytest.approx(figures["mean"][THESE])
    for own, its in zip(plain["comparisons"], other["comparisons"], strict=True):
        assert its["gap"] == pytest.approx(own["gap"])


def test_a_useless_scorer_costs_little_and_one_wild_score_does_no_harm():
    useless = np.random.default_rng(5).normal(size=len(RESPONSES))
    assert 0.95 < assisted_by(useless)["width"] < 1.03
    for place in (0, -4):
        wild = GOOD.to_numpy().copy()
        wild[place] = 1e9
        mean = assisted_by(wild)["systems"]["A"]["mean"]
        assert mean[THESE] == pytest.approx(mean["human"][THESE], abs=0.15)


def test_a_scorer_that_misses_one_systems_bad_responses_does_not_flatter_it():
    is_missed = (RESPONSES.system == "A") & (RESPONSES.quality < 0.5)
    mean = assisted_by(GOOD.mask(is_missed))["systems"]["A"]["mean"]
    assert mean["value"] == pytest.approx(mean["human"]["value"], abs=0.15)


def test_no_human_figure_changes_and_a_study_without_scorers_has_no_word_of_them():
    alone = score_file(file_of(LABELS))
    helped = results_of(scores(RESPONSES, m=GOOD), assist="m")
    report = helped.report()
    assert report.keys() - alone.report().keys() == {"scorers", "built_in_scorers", "assisted"}
    assert {key: report[key] for key in alone.report()} == alone.report()
    assert helped.file("table-1.csv") == alone.file("table-1.csv")
    assert not [name for name in alone.file_names() if "scorer" in name or "assist" in name]
    assert b"scorer" not in alone.file("methods.md")
    assert b"PPI++" in helped.file("methods.md")
    for name in ("scorers", "tracking", "scorer-agreement", "scorer-biases", "assisted"):
        for end in ("csv", "md", "tex"):
            assert b"model-labelled" in helped.file(f"{name}.{end}")


def test_other_tables_read_neither_the_scorers_nor_their_scores():
    def refuse():
        raise AssertionError

    plain = score_file(file_of(LABELS))
    study = replace(plain.analysis.study, scorers=Scorers(refuse))
    results = replace(plain, analysis=type(plain.analysis)(study, Choice()))
    assert all(map(results.table, ("table-1", "comparisons", "agreement")))
    study = replace(study, scorers=Scorers.of([Scorer(ScorerInfo(name="m"), refuse)]))
    results = replace(plain, analysis=type(plain.analysis)(study, Choice()))
    assert "scorers" in results.table_names
    assert b"1 automatic scorer, m," in results.file("methods.md")


def test_each_scorer_that_could_have_been_tried_is_corrected_for():
    alone = assisted_by(GOOD)["comparisons"]
    several = results_of(scores(RESPONSES, m=GOOD, n=GOOD + 1, o=-GOOD), assist="m")
    found = several.scorer_results.report()["assisted"]
    assert "multiplied by 3" in found["cautions"][-1]
    for own, its in zip(alone, found["comparisons"], strict=True):
        assert its[THESE]["p_holm"] == pytest.approx(min(1, 3 * own[THESE]["p_holm"]))
    ordered = sorted(each[THESE]["p"] for each in alone)
    assert min(each[THESE]["p_holm"] for each in alone) == pytest.approx(6 * ordered[0])


def test_it_says_when_nothing_can_be_gained_and_when_the_posts_are_no_random_part():
    found = assisted_by(GOOD, ratings(RESPONSES, 300).drop(columns="response"))
    assert "nothing to gain" in found["cautions"][1]
    assert all(
        each["mean"][THESE] == each["mean"]["human"][THESE] for each in found["systems"].values()
    )
    assert "Fewer than 10 posts" in assisted_by(GOOD, ratings(RESPONSES, 9))["cautions"][1]
    assert "only if the labelled posts are a random part" in assisted_by(GOOD)["cautions"][-1]
    easy_first = assisted_by(GOOD + (RESPONSES.post_id < "p040"))
    assert easy_first["posts_differ"]
    assert "probably not a random part" in easy_first["cautions"][-1]


def test_a_category_counts_only_the_posts_that_are_known_to_be_in_it():
    labels = LABELS.assign(category=np.where(LABELS.post_id < "p020", "x", "y"))
    found = assisted_by(GOOD, labels, category="x")
    assert (found["labelled_posts"], found["unlabelled_posts"]) == (20, 0)


def test_seeds_are_assisted_as_one_system_and_hiding_one_changes_nothing():
    seeded = assisted_by(GOOD, seed_of={"A": "AB", "B": "AB"})
    assert list(seeded["systems"]) == ["AB", "C", "D"]
    assert seeded["systems"]["AB"]["mean"]["weight"] > 0
    [gap] = assisted_by(GOOD, systems=["A", "C"])["comparisons"]
    assert gap in assisted_by(GOOD)["comparisons"]


@pytest.mark.parametrize("is_judge", [True, False])
def test_votes_or_a_metric_narrow_the_strengths_of_a_preference(is_judge):
    people = votes(RESPONSES, 40, ["L1", "L2", "L3"])
    given = votes(RESPONSES, 300, ["m"], noise=0.3) if is_judge else scores(RESPONSES, m=GOOD)
    found = results_of(given, people, assist="m").scorer_results.report()["assisted"]
    everyone = score_file(file_of(votes(RESPONSES, 300, ["L1", "L2", "L3"]))).analysis
    assert found["width"] < 0.8
    for entry in everyone.entries:
        low, high = found["systems"][entry.name]["strength"][THESE]
        assert low < everyone.figure(entry, everyone.measure).value < high


def test_a_system_with_no_strength_keeps_its_human_tests():
    people = votes(RESPONSES, 40, ["L1", "L2"])
    people.loc[people.system_a == "A", "winner"], people.loc[people.system_b == "A", "winner"] = (
        "ab"
    )
    report = results_of(scores(RESPONSES, m=GOOD), people, assist="m").report()
    assert report["assisted"]["systems"]["A"]["strength"]["value"] is None
    assert report["assisted"]["comparisons"][0][THESE] == report["comparisons"][0][THESE]


def archive_of(results):
    study, choice = results.analysis.whole, results.analysis.choice
    study = replace(study, about=msgspec.structs.replace(study.about, recall_pool=()))
    written = write_archive(
        (study, study), choice=choice, automatic=results.automatic, posts=results.posts, more={}
    )
    return UserFile("study.zip", written)


@pytest.mark.parametrize("of_pairs", [False, True])
def test_an_archive_gives_the_same_again(of_pairs):
    labels = votes(RESPONSES, 20, ["L1", "L2"]) if of_pairs else LABELS
    given = scores(RESPONSES, m=GOOD.mask(GOOD > 2), A=-GOOD)
    given = votes(RESPONSES, 60, ["m"], both_ways=True) if of_pairs else given
    results = results_of(given, labels, assist="m")
    again = score_file(archive_of(results))
    assert again.scorer_results.report() == results.scorer_results.report()
    assert "assisted" not in score_file(archive_of(results), assist="").report()


def test_a_view_gets_no_stronger_assisted_verdict_than_the_studys_own_settings():
    is_skipped = (LABELS.system == "D") & (LABELS.post_id > "p011")
    archive = archive_of(results_of(scores(RESPONSES, m=GOOD), LABELS[~is_skipped], assist="m"))

    def corrected(**view):
        gaps = score_file(archive, **view).scorer_results.report()["assisted"]["comparisons"]
        return {frozenset((each["first"], each["second"])): each[THESE] for each in gaps}

    own, view = corrected(), corrected(posts="own")
    assert all(view[pair]["p_holm"] >= own[pair]["p_holm"] for pair in own)
    assert any(6 * view[pair]["p"] < own[pair]["p_holm"] for pair in own)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_a_scorers_name_stays_text_in_latex_and_in_a_spreadsheet(tmp_path):
    name = r"=50% & {a}_\\b#"
    results = results_of(scores(RESPONSES, **{name: GOOD}), assist=name)
    for each in SCORER_TABLES:
        (tmp_path / f"{each}.tex").write_bytes(results.file(f"{each}.tex"))
    inputs = "".join(rf"\input{{{each}}}" for each in SCORER_TABLES)
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}"
        rf"\begin{{document}}{inputs}\end{{document}}"
    )
    command = ["pdflatex", "-halt-on-error", "-draftmode", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
    assert done.returncode == 0, done.stdout
    assert f"'{name}".encode() in results.file("scorers.csv")


def test_an_archive_without_scorers_has_no_word_of_them_and_a_damaged_one_is_refused():
    with zipfile.ZipFile(io.BytesIO(archive_of(score_file(file_of(LABELS))).data)) as plain:
        assert "scores.jsonl" not in plain.namelist()
        assert not {b'"assist"', b'"scorers"'} & set(
            plain.read("study.json").replace(b":", b" ").split()
        )
    whole, data = archive_of(results_of(scores(RESPONSES, m=GOOD))), io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(whole.data)) as source, zipfile.ZipFile(data, "w") as copy:
        for name in source.namelist():
            copy.writestr(name, b'{"scorer": 1}' if name == "scores.jsonl" else source.read(name))
    with pytest.raises(UserError, match=r"scores\.jsonl: it is not a readable archive"):
        score_file(UserFile("study.zip", data.getvalue())).report()


def test_the_command_and_python_take_the_same_options(tmp_path):
    labels, given = tmp_path / "labels.csv", tmp_path / "scores.csv"
    LABELS.to_csv(labels, index=False)
    scores(RESPONSES, m=GOOD).to_csv(given, index=False)
    options = "score", labels, "--scores", given, "--assist"
    printed = run(*options, "m").stdout
    assert "m (model-labelled) follows the labels closely" in printed
    assert "Assisted by m, whose scores are model-labelled" in printed
    assert "There is no scorer x. There are: m." in refusal(*options, "x")
    assert "no scorers" in refusal("score", labels, "--assist", "m")

    report = run_json(*options, "m")
    for source in (given, [given], scores(RESPONSES, m=GOOD)):
        with pytest.warns(UserWarning, match="Scales found"):
            results = rejoinder.score(labels, scores=source, assist="m")
        assert results.to_dict() == report
    assert results.scorer_verdicts == {"m": report["scorers"]["m"]["verdict"]}
    assert "assisted-comparisons" in results.table_names
