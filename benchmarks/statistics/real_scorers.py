"""Scorers on real studies. Run `python -m benchmarks.statistics.real_scorers FOLDER`.

It needs `pip install ppi-python`, which is too heavy to be among the tests' requirements. FOLDER
has NAME.csv.gz and NAME.scores.csv.gz for summeval, hanna and wmt23-zhen.
"""

from pathlib import Path

import click
import numpy as np

from annotation.scoring.assisted import assistance_of
from annotation.scoring.choice import Choice
from annotation.scoring.rating_analysis import RatingAnalysis
from annotation.scoring.score_file import score_file
from annotation.scoring.scored import Scored
from annotation.scoring.study import Study
from annotation.stats.estimates import Claim
from models_core.files.source import UserFile

PUBLISHED = {
    "gemini_flash": (0.00, 0.46),
    "gemini_pro": (0.00, 0.44),
    "gpt-4o": (0.00, 0.48),
    "llama-31": (0.00, 0.58),
    "gpt-4o-mini": (0.00, 0.54),
    "mistral-v03": (0.00, 0.62),
}
"""The winning rates and advantages on all of SummEval, in the notebook of nitaytech/AltTest."""
SETTINGS = (
    ("wmt23-zhen", "mqm", "MetricX-23-refA"),
    ("summeval", "coherence", "gpt-4o"),
    ("summeval", "relevance", "gpt-4o"),
    ("hanna", "Relevance", "ChatGPT/prompt1"),
)
LABELLED = 30


def _files(folder: Path, name: str) -> tuple[UserFile, list[UserFile]]:
    return UserFile.at(folder / f"{name}.csv.gz"), [UserFile.at(folder / f"{name}.scores.csv.gz")]


def alt_tests_agree(folder: Path) -> bool:
    labels, scores = _files(folder, "summeval")
    report, agree = score_file(labels, scores=scores).scorer_results.report(), True
    for name, published in PUBLISHED.items():
        test = report["scorers"][name]["alt_test_on_all_criteria"]
        found = round(test["winning_rate"], 2), round(test["advantage"], 2)
        click.echo(f"Alt-test of {name}: {found}, published {published}")
        agree &= found == published
    return agree


def against_ppi(study: Study, scorer: str, draws: int) -> dict[str, float]:
    """Keep the labels of a few random posts, and estimate each system's mean in three ways.

    Errors and distances are in standard errors of the human mean. The truth is that of all posts.
    """
    from ppi_py import ppi_mean_ci, ppi_mean_pointestimate

    random, whole = np.random.default_rng(0), RatingAnalysis(study, Choice(measure="mean"))
    truths = {each.name: whole.figure(each, whole.measure).value for each in whole.entries}
    errors, widths = [], []
    for _ in range(draws):
        kept = set(random.choice(list(study.posts), LABELLED, replace=False))
        part = study.with_labels([each for each in study.answers if each.post_id in kept])
        analysis = RatingAnalysis(part, Choice(measure="mean"))
        scored = Scored(analysis, study.scorers[scorer])
        assistance = assistance_of(scored)
        for entry, scores in zip(analysis.all_entries, scored.by_post(), strict=True):
            human, own, _weight = assistance.figure(entry, analysis.measure)
            given = analysis.by_post(entry), scores[:LABELLED], scores[LABELLED:]
            if given[1].std():
                values = np.array([human.value, own.value, ppi_mean_pointestimate(*given)[0]])
                errors.append((values - truths[entry.name]) / given[0].std() * LABELLED**0.5)
                ends = human.intervals[Claim.THESE], own.intervals[Claim.THESE]
                widths.append([*map(np.ptp, ends), np.ptp(ppi_mean_ci(*given, alpha=0.05))])
    found, (human_width, own_width, ppi_width) = np.array(errors), np.mean(widths, axis=0)
    squares = np.square(found).mean(axis=0)
    return {
        "distance from ppi-python": np.abs(found[:, 1] - found[:, 2]).mean(),
        "squared error over the human mean's": squares[1] / squares[0],
        "ppi-python's": squares[2] / squares[0],
        "width over the human interval's": own_width / human_width,
        "ppi-python's width": ppi_width / human_width,
    }


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--draws", type=click.IntRange(1), default=100, show_default=True)
def main(folder: Path, draws: int) -> None:
    """Hold the alt-test to its published figures, and assisted means to ppi-python's."""
    agree = alt_tests_agree(folder)
    for name, criterion, scorer in SETTINGS:
        labels, scores = _files(folder, name)
        study = score_file(labels, criterion=criterion, scores=scores).analysis.study
        figures = against_ppi(study, scorer, draws)
        written = ", ".join(f"{key} {value:.2f}" for key, value in figures.items())
        click.echo(f"{name}, {criterion}, {scorer}: {written}")
    raise SystemExit(not agree)


if __name__ == "__main__":
    main()
