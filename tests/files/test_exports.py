import csv
import io
import json
import re
import shutil
import subprocess
import zipfile
from itertools import product
from xml.etree import ElementTree

import openpyxl
import pytest

from annotation.scoring.charts import Look, depth_chart
from annotation.scoring.choice import Choice
from annotation.scoring.exports.files import Results
from annotation.scoring.exports.rows import export_labels
from annotation.scoring.power import power_analysis
from annotation.scoring.rating_analysis import RatingAnalysis
from annotation.scoring.simulated import simulated_labels
from benchmarks.statistics.world import System
from tests.support.commands import refusal, run, run_json
from tests.support.files import csv_bytes
from tests.support.studies import study_of

ODD = ["=1+1", "<b>hi</b>", "50% & up_", r"[a]|\b{$#~^}", "*x\ny", "_é(", "β≤Ł“”—", *"BCDEFGHIJ"]


def results_of(study, **choice):
    analysis = RatingAnalysis(study, Choice(**choice))
    return Results(analysis, None, power_analysis(analysis))


@pytest.fixture(scope="module")
def sixteen():
    systems = [System(n / 10, 1 if n == 0 else 6, 6) for n in range(16)]
    return results_of(study_of(ODD, posts=15, systems=systems))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_latex_compiles_alone_and_in_a_paper_with_no_row_off_the_page(sixteen, tmp_path):
    names = [name for name in sixteen.file_names() if name.endswith(".tex")]
    for name in names:
        (tmp_path / name).write_bytes(sixteen.file(name))
    inputs = "".join(rf"\input{{{name}}}" for name in names)
    (tmp_path / "paper.tex").write_text(
        r"\documentclass[twocolumn]{article}\usepackage[margin=2.5cm]{geometry}"
        rf"\usepackage{{booktabs,graphicx}}\begin{{document}}{inputs}Fin\end{{document}}"
    )
    for name in ("table-1.tex", "comparisons.tex", "paper.tex"):
        command = ["pdflatex", "-halt-on-error", "-draftmode", "-interaction=nonstopmode", name]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
        assert done.returncode == 0, done.stdout
        assert not re.search("too large|Overfull", done.stdout)
    assert r"50\% \& up\_" in (tmp_path / "table-1.tex").read_text()


def test_a_chinese_name_asks_for_xelatex():
    assert b"ctex" in results_of(study_of("甲乙")).file("table-1.tex")
    others = results_of(study_of(["βЖ", "a--b🤗"])).file("table-1.tex").decode()
    assert ("ctex" in others, others.isascii()) == (False, True)
    assert all(part in others for part in (r"\beta", "U+0416", "a-{}-b", "U+1F917"))


def test_markdown_keeps_its_columns_and_has_no_markup_of_the_users(sixteen):
    text = sixteen.file("table-1.md").decode()
    rows = [line for line in text.splitlines() if line.startswith("|")]
    assert len(rows) == 18
    assert len({len(re.findall(r"(?<!\\)\|", row)) for row in rows}) == 1
    assert "<b>" not in text + sixteen.file("methods.md").decode()


def test_spreadsheets_have_unrounded_numbers_and_names_as_text(sixteen):
    figures = json.loads(sixteen.file("results.json"))["shown"]["=1+1"]["figures"]["f1"]
    header, *rows = openpyxl.load_workbook(io.BytesIO(sixteen.file("table-1.xlsx"))).active.rows
    [row] = [row for row in rows if row[0].value == "=1+1"]
    cells = {heading.value: cell for heading, cell in zip(header, row, strict=True)}
    assert cells["System"].data_type == "s"
    found = [cells[f"Diversity: F1{end}"].value for end in ("", " low", " high")]
    assert found == pytest.approx([figures["value"], *figures["these_labelers"]])

    gaps = list(csv.DictReader(io.StringIO(sixteen.file("comparisons.csv").decode("utf-8-sig"))))
    assert len(gaps) == 120
    assert "'=1+1" in {row["Second"] for row in gaps}
    assert min(float(row["These labelers: Gap low"]) for row in gaps) < 0


def test_a_figure_has_every_name_as_text(sixteen):
    texts = ElementTree.fromstring(sixteen.file("figure-2.svg")).itertext()
    assert {" ".join(name.split()) for name in ODD} <= {text.strip() for text in texts}
    assert b"/Type3" not in sixteen.file("ranking.pdf")


def test_each_system_has_its_own_style_whichever_others_are_shown(sixteen):
    def styles(analysis):
        return {each.name: each.style for each in depth_chart(analysis).panels[0].series}

    every = styles(sixteen.analysis)
    assert len({(colour, marker) for colour, marker, _ in every.values()}) == 16
    assert (
        styles(RatingAnalysis(sixteen.analysis.study, Choice(systems=("C", "J")))).items()
        <= every.items()
    )
    entry = sixteen.analysis.entries[0]
    assert len({Look.of(entry._replace(style=n)) for n in range(64)}) == 64


def test_every_file_of_a_simulated_study_says_so(tmp_path):
    (tmp_path / "labels.csv").write_bytes(export_labels(simulated_labels().study, "csv"))
    assert "Simulated" in run("score", tmp_path / "labels.csv", "--out", tmp_path / "out").stdout
    files = list((tmp_path / "out").iterdir())
    assert len(files) == 12 * 4 + 3 * 2 + 2
    for path in files:
        data = path.read_bytes()
        if path.suffix == ".xlsx":
            data = zipfile.ZipFile(path).read("xl/sharedStrings.xml")
        assert re.search(b'Simulated: |"simulated": true', data), path.name


def test_score_prints_intervals_and_takes_the_dashboards_choices(tmp_path):
    file = tmp_path / "labels.jsonl"
    file.write_bytes(export_labels(study_of("ABC", systems=[System(0, 2, 2)] * 3), "jsonl"))
    report = run_json("score", file, "--measure", "F1@1", "--seed-of", "C", "B", "--seed", 7)
    assert (report["settings"]["measure"], report["settings"]["seed"]) == ("f1@1", 7)
    figure = report["shown"]["A"]["figures"]["acceptable@2"]
    for claim in ("these_labelers", "other_labelers"):
        written = "{:.2f} [{:.1f}, {:.1f}]".format(
            *(100 * n for n in (figure["value"], *figure[claim]))
        )
        assert written in run("score", file, "--claim", claim).stdout
    assert re.search("(A or C|C or A) is higher", run("score", file, "--compare", "A", "C").stdout)
    assert "no system named D" in refusal("score", file, "--system", "D")


@pytest.mark.parametrize(
    ("members", "message"),
    [
        (None, "not a readable archive"),
        ({"labels.csv": "x"}, "has one study.json"),
        ({"study.json": "{"}, "not a readable archive"),
        ({"study.json": '{"format_version": 9}'}, "it has format 9"),
        ({"study.json": '{"format_version": 1}'}, "missing required field"),
    ],
)
def test_a_zip_that_is_no_archive_is_refused_with_the_cause(tmp_path, members, message):
    (path := tmp_path / "a.zip").write_bytes(b"PK")
    if members:
        with zipfile.ZipFile(path, "w") as archive:
            for name, text in members.items():
                archive.writestr(name, text)
    assert message in refusal("score", path)


def test_score_writes_what_it_can_draw_and_names_no_labeler(tmp_path):
    study = study_of(["\U00013000\x07", "B"], posts=3)
    named = [each._replace(labeler=f"{each.labeler}@example.org") for each in study.labels]
    (tmp_path / "f.jsonl").write_bytes(export_labels(study.with_labels(named), "jsonl"))
    warnings = run("score", tmp_path / "f.jsonl", "--out", tmp_path / "out").stderr
    assert re.search(r"ranking.pdf is not written.*U\+13000.*Noto Sans CJK", warnings)
    assert ElementTree.parse(tmp_path / "out/figure-2.svg")
    assert not [
        path for path in (tmp_path / "out").iterdir() if b"example.org" in path.read_bytes()
    ]


def words_in(figure):
    return " ".join(" ".join(ElementTree.fromstring(figure).itertext()).split())


@pytest.mark.parametrize("name", ["ranking", "levels", "figure-2"])
def test_a_figure_has_the_whole_of_each_long_name(name):
    names = [f"meta-llama/Meta-Llama-3.1-{size}-Instruct-Turbo-2024" for size in ("8B", "70B")]
    drawn = words_in(results_of(study_of(names)).file(f"{name}.svg")).replace(" ", "")
    assert all(each in drawn for each in names)


def test_a_figure_says_how_many_posts_it_rests_on_and_what_its_intervals_claim():
    study = study_of(posts=30)
    few = [each for each in study.labels if each.system == "A" or int(each.post_id) < 6]
    study = study.with_labels(few)
    common = words_in(results_of(study).file("ranking.svg"))
    assert ("scored on 6 posts" in common, "CIs" in common) == (True, False)
    own = words_in(results_of(study, posts="own", claim="other_labelers").file("ranking.svg"))
    assert all(part in own for part in ("A (30)", "B (6)", "other posts and other labelers"))


def test_a_table_sorts_the_numbers_in_names_by_size():
    table = results_of(study_of(posts=2, labelers=11)).table("labeler-pairs")
    names = [row[0].text for row in table.sorted_by("first", rising=True).rows]
    assert list(dict.fromkeys(names)) == [f"L{number}" for number in range(1, 11)]


def test_a_system_that_is_the_reference_is_left_out_of_the_correlations(tmp_path):
    def report(systems):
        rows = [("post", "reference", "system", "response", "labeler", "label")]
        for post, (system, words) in product(range(12), systems.items()):
            reference = [f"word{post}{n}" for n in range(8)]
            response = " ".join([*reference[:words], *["other"] * (8 - words)])
            label = "Good" if words == 8 else ("Bad", "Normal")[(post * words) % 3 > 0]
            rows.append((post, " ".join(reference), system, response, "L1", label))
        (file := tmp_path / "labels.csv").write_bytes(csv_bytes(rows))
        return run_json("score", file)["automatic"], file

    others = {"A": 3, "B": 4, "C": 5, "D": 6}
    (alone, _), (found, file) = report(others), report(others | {"human": 8})
    assert (alone["references"], found["references"]) == ([], ["human"])
    assert found["tracking"]["bleu_4"] == alone["tracking"]["bleu_4"]
    assert found["tracking"]["words"]["responses"] == 60
    run("score", file, "--out", tmp_path)
    assert "as it is the reference: human" in (tmp_path / "tracking.md").read_text()
