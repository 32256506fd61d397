"""The benchmarks of savings run the product's own rule, and can tell when it errs."""

import csv
import gzip
import json
from itertools import product

import numpy as np
import pytest
from click.testing import CliRunner

from annotation.stats.labels import Labels
from annotation.stats.sequential import sums
from annotation.stats.sequential.evidence import Evidence
from annotation.stats.sequential.progression import follow
from annotation.stats.sequential.rule import Goal, StoppingRule
from benchmarks.savings.__main__ import TARGETS, main
from benchmarks.savings.guarantee import QUESTIONS, TEAMS, simulate
from benchmarks.savings.populations import KINDS
from benchmarks.savings.ratings import FILES
from benchmarks.savings.replay import Replay
from benchmarks.savings.timetable import Timetable


@pytest.mark.parametrize("budget", [None, 400])
def test_a_replay_of_many_studies_is_each_study_dealt_post_by_post(budget):
    random, posts, studies = np.random.default_rng(0), 150, 2
    timetable = Timetable.of(posts, np.array([3.0, 2, 1]), 0.1, random)
    given = random.binomial(4, [0.5, 0.65, 0.3, 0.55], (studies, posts, 3, 4)) * 1.0
    rule = StoppingRule(4, (0, 4), Goal.BEST, 0.3, budget)
    replay = Replay(rule, timetable, studies).finish(
        lambda asked, *sheets: given[asked][:, *sheets]
    )

    def progression(own, rows, settled):
        post, labeler, system = np.array(rows, np.int64).reshape(-1, 3).T
        labels = Labels(post, system, post * 0, system, labeler, own[post, labeler, system], post)
        evidence = Evidence.of_labels(labels, np.arange(posts), 4)
        return follow(evidence, rule, settled, last=settled == posts)

    for study, own in enumerate(given):
        rows, found = [], progression(own, [], 0)
        for post, known in enumerate(timetable.known):
            found = progression(own, rows, known) if known >= found.next_look else found
            if len(rows) < (budget or np.inf):
                rows += product([post], timetable.labeler[timetable.post == post], found.dealt)
        found, race = progression(own, rows, posts), replay.race
        assert (found.ending, found.pick) == (race.ending[study], race.leader[study])
        assert (len(rows), found.looks[-1].posts) == (replay.judgments[study], replay.posts[study])


@pytest.mark.parametrize("kind", KINDS)
def test_a_wrong_winner_is_rare(kind):
    random = np.random.default_rng(0)
    found = simulate(KINDS[kind], QUESTIONS["best of two"], TEAMS["3"], 200, random)
    assert found.erred.mean() <= 0.055
    assert found.held.mean(axis=0).min() >= 0.93
    assert found.met.mean() > 0.8


def test_the_simulation_catches_a_rule_that_lets_a_quick_labeler_weigh_more(monkeypatch):
    def by_work(running):
        work = running._by_labeler[0]
        return work / np.maximum(work.sum(axis=0), 1e-9), 1

    monkeypatch.setattr(sums.RunningSums, "_shares", by_work)
    random = np.random.default_rng(0)
    assert (
        simulate(KINDS["levels"], QUESTIONS["two equal"], TEAMS["3"], 50, random).erred.mean() > 0.3
    )


def test_the_command_gives_each_ratio_and_every_setting(tmp_path):
    random = np.random.default_rng(0)
    for file in FILES:
        labels = [("criterion", "post_id", "system", "labeler", "label")]
        scores = [("criterion", "post_id", "system", "scorer", "score")]
        for cell in product(file.tuned_on[:1], range(30), range(3)):
            given = file.scale[1] - random.binomial(4, 0.35 + 0.15 * cell[2], 3)
            labels += [(*cell, *each) for each in enumerate(given)]
            scores.append((*cell, file.scorer, given.mean()))
        for ending, rows in (("csv", labels), ("scores.csv", scores)):
            with gzip.open(tmp_path / f"{file.name}.{ending}.gz", "wt", newline="") as out:
                csv.writer(out).writerows(rows)
    result = CliRunner().invoke(main, [str(tmp_path), "--studies", "100", "--json"])
    found = json.loads(result.stdout)
    assert list(found) == list(TARGETS)
    for key, each in found.items():
        ratios = [row["ratio"] for row in each["settings"].values()]
        assert len(ratios) == (2 if key == "gap_interval" else 3)
        assert each["ratio"] == pytest.approx(np.exp(np.log(ratios).mean()), abs=0.001)
    assert found["certify_best"]["ratio"] > 1


def test_a_folder_without_the_ratings_is_named(tmp_path):
    result = CliRunner().invoke(main, [str(tmp_path)])
    assert (result.exit_code, "wmt23-zhen.csv.gz" in result.output) == (1, True)
