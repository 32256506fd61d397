"""Results across criteria and categories, as `score` gives them."""

import io
import itertools
import random
import shutil
import subprocess
from dataclasses import replace

import pandas as pd
import pytest
from scipy.stats import spearmanr
from statsmodels.stats.multitest import multipletests

from annotation.scoring import breakdown
from annotation.scoring.about import About
from annotation.scoring.score_file import score_file
from annotation.scoring.standings import compact_letters
from models_core.files.source import UserFile
from tests.support.commands import refusal, run, run_json
from tests.support.criteria import EVERY_KIND_YAML
from tests.support.several import simulated_frame, written

RATINGS = ("helpful", "fluency", "repetitive")
ACROSS = {"criterion", "criteria", "correlations", "categories"}
NUMBERS = {"Poor": 0, "Fair": 1, "Good": 2, "No": 0, "Yes": 1, "does not apply": None}


@pytest.fixture(scope="module")
def frame():
    return simulated_frame(depth=2)


@pytest.fixture(scope="module")
def study(frame, tmp_path_factory):
    return written(frame, tmp_path_factory.mktemp("several"))


@pytest.fixture(scope="module")
def report(study):
    return run_json("score", *study)


def scored(frame, **options):
    file = UserFile("labels.csv", frame.to_csv(index=False).encode())
    return score_file(file, criteria=EVERY_KIND_YAML, **options)


def sheet(results, name):
    return pd.read_csv(io.BytesIO(results.file(f"{name}.csv")), index_col=0, keep_default_na=False)


def test_each_criterion_has_the_figures_that_it_has_alone(frame, study, report, tmp_path):
    assert (report["criterion"], list(report["criteria"])) == ("helpful", list(RATINGS[1:]))
    main = {key: each for key, each in report.items() if key not in ACROSS}
    for name, beside_others in {"helpful": main, **report["criteria"]}.items():
        alone = run_json("score", *study, "--criterion", name)
        # The hours that more labels would take depend on how much is asked.
        assert alone | {"power": None} == beside_others | {"power": None}
    alone = frame[frame.criterion == "helpful"].drop(columns=["category", "criterion"])
    assert run_json("score", *written(alone, tmp_path)[:1], "--scale", "Poor,Fair,Good").keys() == (
        main.keys()
    )


def test_correlations_equal_scipys(frame, report):
    rated = frame[frame.criterion != "remarks"]
    numbers = rated.label.map(lambda label: NUMBERS.get(label, label)).astype(float)
    means = numbers.groupby([rated.system, rated.post_id, rated["rank"], rated.criterion]).mean()
    responses = means.unstack().round(9)
    systems = responses.groupby("system").mean()
    pairs = [(each["first"], each["second"]) for each in report["correlations"]]
    assert pairs == list(itertools.combinations(RATINGS, 2))
    for (one, other), found in zip(pairs, report["correlations"], strict=True):
        value = found["by_response"]["value"]
        assert value == pytest.approx(spearmanr(responses[one], responses[other])[0])
        low, high = found["by_response"]["these_labelers"]
        assert low < value < high
        assert found["responses"] == len(responses)
        assert found["by_system"] == {
            "value": pytest.approx(spearmanr(systems[one], systems[other])[0])
        }


def test_criteria_that_were_asked_of_different_posts_and_systems(frame):
    dropped = (frame.criterion == "fluency") & ((frame.post_id > 15) | (frame.system == "A"))
    dropped |= (frame.criterion == "repetitive") & (frame.post_id <= 15)
    results = scored(frame[~dropped], systems=["A", "B"])
    assert [each["responses"] for each in results.report()["correlations"]] == [120, 250, 0]
    assert [row[2].value is None for row in results.table("overview").rows].count(True) == 1


def test_systems_share_a_letter_exactly_if_no_test_tells_them_apart(frame, report):
    table = sheet(scored(frame), "overview")
    for name, own in {"helpful": report, **report["criteria"]}.items():
        figure, _low, _high, letters, bold = (table[c] for c in table if c.startswith(name))
        beaten = {gap["second"] for gap in own["comparisons"] if gap["holds_for"]}
        assert set(bold[bold == ""].index) == beaten
        for gap in own["comparisons"]:
            shared = set(letters[gap["first"]]) & set(letters[gap["second"]])
            assert bool(shared) == (gap["holds_for"] is None)
        assert ("↓" in figure.name) == (name == "repetitive")
        assert (bold["A"], bold["E"]) == ("yes", "")
    assert "Holm’s correction covers the pairs of one criterion" in table.Notes.iloc[0]


def test_hiding_the_best_systems_makes_no_other_one_bold(frame):
    rows = scored(frame, systems=["C", "E"]).table("overview").rows
    assert [row[0].text for row in rows] == ["C", "E"]
    assert not any(cell.bold for row in rows for cell in row)


@pytest.mark.parametrize("seed", range(20))
def test_letters_hold_any_pattern_of_tests(seed):
    rng = random.Random(seed)
    places, share = list(range(rng.randint(1, 9))), rng.random()
    pairs = list(map(frozenset, itertools.combinations(places, 2)))
    apart = {pair for pair in pairs if rng.random() < share}
    letters = compact_letters(places, apart)
    assert letters[0].startswith("a")
    assert {p for p in pairs if not set.intersection(*(set(letters[n]) for n in p))} == apart


def test_the_criteria_are_listed_with_their_counts_and_alpha(frame, report):
    table = sheet(scored(frame), "criteria")
    assert list(table["Does not apply"]) == [0, 0, (frame.label == "does not apply").sum()]
    alphas = [
        each["agreement"]["krippendorff_alpha"] for each in (report, *report["criteria"].values())
    ]
    assert list(table["Krippendorff’s alpha"]) == pytest.approx(alphas)


def test_a_measure_goes_along_to_the_criteria_that_have_it(frame):
    def measures(measure):
        return [each.measure.key for each in scored(frame, measure=measure).criteria.values()]

    assert measures("mean@1") == ["mean@1"] * 3
    assert measures("level:Good") == ["level:Good", "mean@2", "mean@2"]


def test_a_category_has_its_own_figures_and_allows_for_the_others(frame, study, report, tmp_path):
    assert list(report["categories"]) == ["chat", "maths", "rare"]
    narrowed = run_json("score", *study, "--category", "maths")
    assert narrowed.keys() == report.keys() - {"categories"}
    assert report["categories"]["maths"].items() <= narrowed.items()
    alone = run_json("score", *written(frame[frame.category == "maths"], tmp_path))
    assert narrowed["systems"] == alone["systems"]
    assert narrowed["correlations"] == alone["correlations"]

    tests = [gap["these_labelers"] for gap in narrowed["comparisons"]]
    holm = multipletests([each["p"] for each in tests], method="holm")[1]
    assert [each["p_holm"] for each in tests] == pytest.approx((3 * holm).clip(max=1))
    assert narrowed["power"]["comparisons"] == 3 * len(tests)
    assert "multiplied by 3" in " ".join(narrowed["cautions"])


def test_a_category_that_lacks_a_system_or_a_criterion_or_a_depth(frame):
    is_rare = frame.category == "rare"
    dropped = is_rare & (
        (frame.system == "A") | (frame.criterion == "fluency") | (frame["rank"] > 1)
    )
    results = scored(frame[~dropped], compare=("A", "B"))
    assert {each.measure.key for each in results.categories.values()} == {"acceptable@2"}
    rare = results.table("categories").rows[-1]
    assert (rare[1].value, sum(cell.value is None for cell in rare[2:])) == (2, 1)
    assert not any(cell.letters or cell.interval for cell in rare)

    narrowed = scored(frame[~dropped], compare=("A", "B"), category="rare")
    assert narrowed.report()["criteria"]["fluency"]["labels"] == 0
    for each in (narrowed, *narrowed.others.values()):
        assert all(each.file(name) for name in each.file_names() if name[-3:] not in {"svg", "pdf"})


def test_of_very_many_categories_the_largest_are_shown(frame, monkeypatch):
    monkeypatch.setattr(breakdown, "MOST_CATEGORIES", 2)
    table = scored(frame).table("categories")
    assert [row[0].text for row in table.rows] == ["All posts", "chat", "maths"]
    assert "These are the 2 largest of 3 categories." in table.notes
    assert "Posts with no category, which count only in the first row: 4." in table.notes


def test_an_unknown_name_gets_the_right_ones(frame, study, tmp_path):
    assert "chat, maths, rare" in refusal("score", *study, "--category", "law")
    assert "helpful, fluency, repetitive" in refusal("score", *study, "--criterion", "wit")
    plain = written(frame.drop(columns="category"), tmp_path)
    assert "have no categories" in refusal("score", *plain, "--category", "chat")


def test_the_terminal_opens_with_all_criteria(study):
    printed = run("score", *study).stdout
    titles = ("Systems by criteria", "The criteria", "Correlations", "Agreement", "By category")
    assert sorted(titles, key=printed.index) == list(titles)
    assert "Systems by criteria" not in run("score", *study, "--criterion", "fluency").stdout


def test_out_has_a_folder_for_each_further_criterion(frame, tmp_path, monkeypatch):
    monkeypatch.setattr("annotation.scoring.exports.files.CHARTS", {})
    odd = "../a_b & 流畅"
    renamed = frame.replace({"criterion": {"fluency": odd}})
    study = written(renamed, tmp_path, EVERY_KIND_YAML.replace("fluency", odd))
    run("score", *study, "--out", out := tmp_path / "out")
    assert sorted(each.name for each in out.glob("*/")) == ["2-a-b-流畅", "3-repetitive"]
    assert r"../a\_b \& 流畅" in (latex := (out / "overview.tex").read_text())
    assert r"\textsuperscript{a}\,\textbf{" in latex
    assert "**" in (out / "overview.md").read_text().splitlines()[4]
    for name in ("table-1.md", "categories.md", "methods.md"):
        assert "repetitive" in (out / "3-repetitive" / name).read_text()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_latex_compiles_with_letters_arrows_and_many_systems(tmp_path):
    frame = simulated_frame({"chat": 10}, {f"S{n}": n / 4 - 2 for n in range(14)})
    results = scored(frame)
    assert results.file("categories.tex").count(b"begin{tabular}") == 2
    for name in ("overview.tex", "criteria.tex", "correlations.tex", "categories.tex"):
        (tmp_path / name).write_bytes(results.file(name))
        command = ["pdflatex", "-halt-on-error", "-draftmode", "-interaction=nonstopmode", name]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
        assert done.returncode == 0, done.stdout
        assert "U+" not in (tmp_path / name).read_text()


def test_narrowing_puts_a_criterion_first_with_its_own_repeats(frame):
    about = About(repeats={"L1": (1, 2)}, other_repeats={"fluency": {"L1": (3, 4)}})
    whole = replace(scored(frame).analysis.whole, about=about, grouped=True)
    study = whole.narrowed("fluency", "rare")
    assert [each.name for each in study.criteria] == ["fluency", "helpful", "repetitive", "remarks"]
    assert {each.post_id for table in study.tables.values() for each in table} == {"35", "36"}
    assert (study.about.repeats, study.grouped) == ({"L1": (3, 4)}, False)
    assert study.about.other_repeats == {"helpful": {"L1": (1, 2)}}
    assert whole.narrowed("helpful") is whole


def test_within_a_category_holm_is_said_to_cover_its_own_pairs(study):
    results = score_file(UserFile.at(study[0]), criteria=EVERY_KIND_YAML, category="chat")
    text = results.file("comparisons.md").decode()
    assert "Holm's correction is for 10 comparisons." in text
    assert "multiplied by 3" in text


def test_a_level_keeps_its_commas_in_the_table_of_criteria(frame, tmp_path):
    labels, *_criteria = written(frame.replace({"Yes": "Yes,a lot"}), tmp_path)
    criteria = EVERY_KIND_YAML.replace("[No, Yes]", '[No, "Yes,a lot"]')
    table = score_file(UserFile.at(labels), criteria=criteria).table("criteria")
    assert [row[1].text for row in table.rows] == ["Poor, Fair, Good", "0…100", "No, Yes,a lot"]
