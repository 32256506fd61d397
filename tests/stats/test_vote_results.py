"""The results of a preference, as `score` gives them. All votes here are simulated."""

import io
import json
import shutil
import subprocess
from dataclasses import replace
from itertools import combinations

import krippendorff
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from msgspec import structs
from statsmodels.stats.inter_rater import cohens_kappa
from statsmodels.stats.multitest import multipletests

import rejoinder
from annotation.criteria.levels import Levels
from annotation.scoring.about import About, PairDesign, Protocol
from annotation.scoring.analysing import analyse
from annotation.scoring.choice import Choice
from annotation.scoring.exports.files import Results
from annotation.scoring.power import power_analysis
from annotation.scoring.score_file import score_file
from annotation.stats.bradley_terry import STRENGTH, Ranking
from annotation.stats.estimates import Claim
from annotation.stats.votes import Votes
from models_core.files.source import UserFile
from tests.support.commands import refusal, run, run_json

SKILLS = {"ash": 1.0, "birch": 0.4, "cedar": 0.3, "damson": -0.8}
SHARES = {"a": 1, "tie": 0.5, "b": 0}
COLUMNS = [
    *("post", "category", "system_a", "system_b"),
    *("response_a", "response_b", "labeler", "winner"),
]


def simulated(skills=SKILLS, posts=60, *, pairs=None, labelers=3, left=0, wordy=None, seed=0):
    """Give votes with shuffled sides. Labelers like `wordy`, whose replies are long, for length."""
    random, rows = np.random.default_rng(seed), []
    for post in range(posts):
        words = {name: int(random.integers(5, 40)) * (1 + (name == wordy)) for name in skills}
        texts = {
            name: f"{name} {'**so** ' * random.integers(3)}" + "word " * count
            for name, count in words.items()
        }
        worth = {
            name: random.normal(skill, 0.7) + 1.5 * bool(wordy) * np.log2(words[name])
            for name, skill in skills.items()
        }
        for pair in pairs or combinations(skills, 2):
            for labeler in range(labelers):
                a, b = random.permutation(pair)
                lead = worth[a] - worth[b] + left + random.logistic()
                winner = "tie" if abs(lead) < 0.3 else "ab"[int(lead < 0)]
                sides = a, b, texts[a].strip(), texts[b].strip()
                rows.append((f"Post {post}", "xy"[post % 2], *sides, f"L{labeler + 1}", winner))
    return pd.DataFrame(rows, columns=COLUMNS)


def fixed(frame, winner, loser=None):
    """Let one system win all its votes, or all against another."""
    frame = frame.copy()
    for side, other in ("ab", "ba"):
        rivals = frame[f"system_{other}"] == loser if loser else True
        frame.loc[(frame[f"system_{side}"] == winner) & rivals, "winner"] = side
    return frame


def scored(frame, **options):
    return score_file(UserFile("votes.csv", frame.to_csv(index=False).encode()), **options)


def results_of(study, **choice):
    analysis = analyse(study, Choice(**choice))
    return Results(analysis, None, power_analysis(analysis))


def sheet(results, name):
    return pd.read_csv(io.BytesIO(results.file(f"{name}.csv")), index_col=0)


def cautions(results):
    return " ".join(results.report()["cautions"])


def regression(frame, covariates=None):
    """Fit with statsmodels, and give strengths with mean zero and any coefficients."""
    sides = pd.get_dummies(frame.system_a, dtype=float) - pd.get_dummies(
        frame.system_b, dtype=float
    )
    design = pd.concat([sides.iloc[:, 1:], covariates], axis=1)
    found = sm.GLM(frame.winner.map(SHARES), design, sm.families.Binomial()).fit(tol=1e-12).params
    strengths = found.reindex(sides.columns, fill_value=0)
    return strengths - strengths.mean(), found


def everything_is_written(results):
    json.dumps(results.report(), allow_nan=False)
    for name in results.file_names():
        if name.endswith((".md", ".csv", ".tex")):
            words = results.file(name).decode().replace(",", " ").split()
            assert not {"nan", "inf", "−inf", "-inf", "None"}.intersection(words), name
    return results


@pytest.fixture(scope="module")
def frame():
    return simulated()


@pytest.fixture(scope="module")
def results(frame):
    return everything_is_written(scored(frame))


@pytest.fixture(scope="module")
def report(results):
    return results.report()


def test_strengths_and_win_rates_equal_a_logistic_regressions(frame, results, report):
    strengths, board = regression(frame)[0], sheet(results, "leaderboard")
    assert list(board.index) == list(strengths.sort_values(ascending=False).index)
    for name, strength in strengths.items():
        rate = (1 / (1 + np.exp(strengths.drop(name) - strength))).mean()
        own = report["systems"][name]
        assert (own["strength"], own["win_rate"]) == pytest.approx((strength, rate))
        assert board.loc[name, "Win rate (%)"] == pytest.approx(100 * rate)
        assert board.loc[name, "Elo scale"] == pytest.approx(
            1000 + 400 * np.log10(np.exp(strength))
        )
        ends = report["shown"][name]["figures"]["strength"]["these_labelers"]
        assert list(board.loc[name, ["Strength low", "Strength high"]]) == pytest.approx(ends)
    assert report["cautions"] == []


def test_the_matrix_counts_the_votes_and_leads_to_them(frame, results, report):
    table = results.table("matrix")
    for row in table.rows:
        for column, cell in zip(table.columns[1:], row[1:], strict=True):
            one, other = row[0].text, column.heading
            left = frame[(frame.system_a == one) & (frame.system_b == other)].winner.map(SHARES)
            right = frame[(frame.system_b == one) & (frame.system_a == other)].winner.map(SHARES)
            counts = [int((left == n).sum() + (right == 1 - n).sum()) for n in (1, 0.5, 0)]
            if one != other:
                assert list(report["matrix"][one][other].values()) == counts
                assert cell.text == "{}–{}–{}".format(*counts)
                assert cell.leads_to == {"of": one, "against": other}


def test_ranges_of_ranks_follow_from_holms_tests(report):
    gaps = report["comparisons"]
    tests = [each["these_labelers"] for each in gaps]
    holm = multipletests([each["p"] for each in tests], method="holm")[1]
    assert [each["p_holm"] for each in tests] == pytest.approx(holm)
    told = [gap for gap, p in zip(gaps, holm, strict=True) if p < 0.05]
    assert 0 < len(told) < len(gaps)
    for name, shown in report["shown"].items():
        above, below = (sum(gap[side] == name for gap in told) for side in ("second", "first"))
        assert shown["ranks"]["these_labelers"] == [1 + above, len(SKILLS) - below]
    assert told[0]["verdict"].startswith(f"{told[0]['first']} is preferred to {told[0]['second']}")


def test_agreement_does_not_depend_on_sides_and_counts_each_pair_once(frame, results, report):
    turned = frame.system_a > frame.system_b
    shares = frame.winner.map(SHARES).where(~turned, 1 - frame.winner.map(SHARES))
    pair = np.sort(frame[["system_a", "system_b"]]).sum(axis=1)
    votes = (2 * shares).groupby([frame.post, pair, frame.labeler]).first().unstack()
    both, found = pd.concat([votes, 2 - votes]), report["agreement"]
    alpha = krippendorff.alpha(both.T.to_numpy(), level_of_measurement="ordinal")
    assert (found["krippendorff_alpha"], found["units"]) == (pytest.approx(alpha), len(votes))
    assert found["pairs"][0] == {
        "labelers": ["L1", "L2"],
        "texts": len(votes),
        "same": pytest.approx((votes.L1 == votes.L2).mean()),
        "kappa": pytest.approx(cohens_kappa(pd.crosstab(both.L1.array, both.L2.array)).kappa),
    }
    one, other = np.concatenate([votes[[*two]] for two in combinations(votes, 2)]).T
    kinds = (one == other) & (one != 1), abs(one - other) == 2, abs(one - other) == 1
    counts = [each.sum() for each in (*kinds, (one == 1) & (other == 1))]
    assert list(found["confusion"].values()) == list(sheet(results, "confusion").Times) == counts


def test_a_bias_to_a_side_is_measured_and_cautioned():
    frame = simulated(left=1)
    results, decided = scored(frame), frame[frame.winner != "tie"]
    sides = results.report()["sides"]
    assert sides["left_share"]["value"] == pytest.approx((decided.winner == "a").mean())
    by_labeler = 100 * (decided.winner == "a").groupby(decided.labeler).mean()
    assert dict(sheet(results, "sides")["Left wins (%)"][1:]) == pytest.approx(dict(by_labeler))
    assert "The response on the left won" in cautions(results)
    assert "the bias favours none" in cautions(results)
    unshuffled = cautions(scored(frame[frame.system_a < frame.system_b]))
    assert "stood mostly on one side" in unshuffled
    assert "favours none" not in unshuffled


def test_the_controlled_ranking_stands_beside_the_plain_one():
    frame = simulated({"long": -0.3, "short": 0.3, "other": -1}, wordy="long")
    gaps = {
        name: np.log2((1 + count(frame.response_a)) / (1 + count(frame.response_b)))
        for name, count in {
            "length": lambda texts: texts.str.split().str.len(),
            "markdown": lambda texts: texts.str.count("so"),
        }.items()
    }
    strengths, found = regression(frame, pd.DataFrame(gaps))
    results = everything_is_written(scored(frame))
    report = results.report()
    for name, own in report["systems"].items():
        assert own["strength_controlled"] == pytest.approx(strengths[name])
        assert own["strength"] == pytest.approx(regression(frame)[0][name])
    for name, figure in report["controlled"]["coefficients"].items():
        assert figure["value"] == pytest.approx(found[name])
    assert list(sheet(results, "controlled").index) == ["long", "short", "other"]
    for text in (
        cautions(results),
        *(results.file(f"{n}.md").decode() for n in ("leaderboard", "methods")),
    ):
        assert "long from 1 to 2" in text
        assert "could explain the whole gap between long and short" in text

    blind = replace(results, must_stay_blind=lambda: True)
    assert blind.table("controlled") is None
    assert {own["strength_controlled"] for own in blind.report()["systems"].values()} == {None}
    for name in ("results.json", "methods.md", "leaderboard.md"):
        assert b"Markdown" not in blind.file(name)
        assert b"coefficients" not in blind.file(name)


def test_a_coefficient_with_no_interval_says_why():
    methods = scored(simulated(posts=6, wordy="ash")).file("methods.md").decode()
    assert "(with too few posts or labelers for an interval) to a response" in methods


def test_votes_without_texts_have_no_controlled_ranking(frame):
    results = everything_is_written(scored(frame.drop(columns=["response_a", "response_b"])))
    assert results.table("controlled") is None
    assert results.report()["systems"]["ash"]["strength_controlled"] is None


def test_an_unbeaten_system_has_a_verdict_and_no_number(frame):
    results = everything_is_written(scored(fixed(frame, "damson")))
    report, rest = (
        results.report(),
        frame[(frame.system_a != "damson") & (frame.system_b != "damson")],
    )
    assert next(iter(report["shown"])) == "damson"
    assert report["shown"]["damson"]["ranks"]["these_labelers"] == [1, 1]
    assert report["systems"]["damson"]["strength"] is None
    assert report["systems"]["ash"]["strength"] == pytest.approx(regression(rest)[0]["ash"])
    assert "damson won every vote (540)" in cautions(results)
    gap = report["comparisons"][0]
    assert (gap["gap"], gap["posts"], gap["these_labelers"]["interval"]) == (None, 60, None)
    assert gap["verdict"].startswith("damson is preferred to ash")
    assert ". damson won every vote, so the gap has no finite size. " in gap["verdict"]
    assert results.table("categories").rows[1][2].text == "–"
    assert b"<svg" in results.file("ranking.svg")


def test_systems_that_never_met_have_no_ranking():
    results = everything_is_written(
        scored(simulated(pairs=[("ash", "damson"), ("birch", "cedar")]))
    )
    report = results.report()
    assert {own["strength"] for own in report["systems"].values()} == {None}
    assert "never met each other" in cautions(results)
    assert sheet(results, "leaderboard").Rank.isna().all()
    told = {(gap["first"], gap["second"]) for gap in report["comparisons"] if gap["holds_for"]}
    assert told == {("ash", "damson")}
    assert b"<svg" in results.file("ranking.svg")


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda votes: votes.assign(winner="tie"), "All votes are ties"),
        (lambda votes: votes[:18], "These figures rest on 1."),
        (lambda votes: votes[:1], "lost every vote (1)"),
        (lambda votes: votes[votes.labeler == "L1"], "There is one labeler"),
        (lambda votes: votes.assign(response_a="Same", response_b="Same", winner="tie"), "ties"),
    ],
)
def test_votes_that_tell_little_say_so(frame, change, said):
    results = everything_is_written(scored(change(frame)))
    assert said in cautions(results)
    assert all(gap["holds_for"] != Claim.OTHERS for gap in results.report()["comparisons"])


def test_a_verdict_by_way_of_a_baseline_says_that_the_two_never_met():
    results = scored(
        simulated(pairs=[("birch", "ash"), ("birch", "damson")]), compare=("ash", "damson")
    )
    assert "never met, and assume that one scale fits all systems: ash against damson" in cautions(
        results
    )
    assert b"The two never met, so this rests" in results.file("methods.md")
    assert results.report()["power"]["design"] == "baseline"


def test_a_cycle_of_wins_contradicts_the_ranking(frame):
    cycle = fixed(fixed(fixed(frame, "ash", "birch"), "birch", "cedar"), "cedar", "ash")
    assert "favour the one that the ranking does not" in cautions(scored(cycle))


def test_hiding_a_system_changes_no_figure(frame, report):
    shown = scored(frame, systems=["birch", "damson"]).report()
    assert shown["shown"] == {name: report["shown"][name] for name in ("birch", "damson")}
    assert shown["comparisons"][0] in report["comparisons"]
    assert set(shown["matrix"]["birch"]) == {"damson"}


@pytest.mark.parametrize("measure", ["strength", "win_rate"])
def test_seeds_pool_their_votes_and_their_spread_widens_the_gap(frame, report, measure):
    seeds = {"ash": "ours", "cedar": "ours"}
    results = everything_is_written(scored(frame, seed_of=seeds, measure=measure))
    pooled = frame.replace({"system_a": seeds, "system_b": seeds}).query("system_a != system_b")
    found, as_one = results.report(), scored(pooled, measure=measure).report()
    assert found["systems"] == report["systems"]
    own = found["shown"]["ours"]["figures"]["strength"]
    assert own["value"] == pytest.approx(regression(pooled)[0]["ours"])
    assert sorted(own["seeds"]) == sorted(report["systems"][each]["strength"] for each in seeds)
    for gap, narrow in zip(found["comparisons"], as_one["comparisons"], strict=True):
        widths = (np.ptp(each["these_labelers"]["interval"]) for each in (gap, narrow))
        assert (np.subtract(*widths) > 1e-9) == (gap["first"] == "ours")


def test_where_lower_is_better_the_least_chosen_comes_first(frame):
    criteria = [{"name": "rude", "kind": "preference", "lower_is_better": True}]
    results = rejoinder.score(fixed(frame, "ash"), criteria=criteria)
    order = list(results.to_dict()["shown"])
    assert (order[0], order[-1]) == ("damson", "ash")
    assert results.to_dict()["shown"]["ash"]["ranks"]["these_labelers"] == [4, 4]
    assert results.verdict.startswith("damson is chosen less often than")


def test_a_category_is_a_fit_of_its_own(frame, report):
    strengths = regression(frame[frame.category == "x"])[0]
    found = {name: own["strength"] for name, own in report["categories"]["x"]["systems"].items()}
    assert found == pytest.approx(dict(strengths))


def test_a_preference_and_a_rating_share_an_overview(results):
    study, fluent = results.analysis.study, Levels(name="fluent", levels=("No", "Yes"))
    best = {(each.post_id, each.system, each.labeler): each for each in study.answers}.values()
    labels = [each._replace(value=int(each.value == 1), rival=None) for each in best]
    for tables in ({**study.tables, fluent: labels}, {fluent: labels, **study.tables}):
        mixed = everything_is_written(results_of(replace(study, tables=tables)))
        assert set(sheet(mixed, "overview").index) == set(SKILLS)
        [correlation] = mixed.report()["correlations"]
        assert correlation["by_response"]["value"] is None
        assert correlation["by_system"]["value"] > 0.5


def test_fifty_systems_have_a_matrix_with_numbered_columns():
    skills = {f"A system with the long name {n}": n / 50 for n in range(50)}
    names = list(skills)
    frame = simulated(skills, 10, pairs=list(zip(names, names[1:] + names[:1], strict=True)))
    table = scored(frame).table("matrix")
    assert [each.heading for each in table.columns[1:]] == [str(n + 1) for n in range(50)]
    assert table.rows[49][0].text == f"50. {table.columns[50].meaning}"


def planned(study, design):
    """Give the results of a campaign of six systems that has no vote yet."""
    zeros = ("practice", "checks_a_task", "repeats_a_task", "from_crowd", "flagged_posts", "hours")
    protocol = Protocol(
        **dict.fromkeys(zeros, 0),
        posts=60,
        sampled=False,
        overlap=2,
        invited=2,
        guidelines="",
        seconds_a_task=12 * design.mean,
        dates=None,
        pairs=design,
    )
    about = About(sources=dict.fromkeys("uvwxyz", ""), protocol=protocol, interim=True)
    return results_of(replace(study.with_labels([]), about=about))


@pytest.mark.parametrize(
    "design", [PairDesign("", None, 15), PairDesign("u", None, 5), PairDesign("", 5, 5)]
)
def test_the_planned_error_of_a_gap_is_that_of_simulated_studies(results, design):
    plan = everything_is_written(planned(results.analysis.study, design))
    option, sources = plan.power.as_planned, plan.power.sources
    assert (option.votes, option.hours) == (120 * design.mean, pytest.approx(0.4 * design.mean))
    random, gaps, count = np.random.default_rng(0), [], int(design.mean)
    every = np.array(list(combinations(range(6), 2)))
    post, labeler = np.arange(60).repeat(2 * count), np.tile([0, 1], 60 * count)
    for _ in range(200):
        pairs = np.tile(every[:count], (60, 1))
        if design.at_most:  # A chain through the systems, in an order of each post's own.
            order = random.permuted(np.tile(np.arange(6), (60, 1)), axis=1)
            pairs = np.column_stack([order[:, :-1].ravel(), order[:, 1:].ravel()])
        first, second = pairs.repeat(2, axis=0).T
        worth = random.normal(0, 0.845, (60, 6))  # Two labelers then have a kappa of 0.4.
        won = worth[post, first] - worth[post, second] + random.normal(size=len(post)) > 0
        fit = Ranking(Votes(post, labeler, first, second, first, second, 1.0 * won), 6)
        gaps.append(fit.gaps([0, 1], STRENGTH)[0].value)
    error = (sources.posts / 60 + sources.noise / 120) ** 0.5
    assert error == pytest.approx(np.std(gaps), rel=0.15)


@pytest.mark.parametrize(
    ("design", "said"),
    [
        (PairDesign("", None, 6), "every two systems were compared"),
        (PairDesign("ash", None, 3), "every other system was set against ash"),
        (PairDesign("", 4, 4), "a balanced sample of up to 4 pairs of systems"),
    ],
)
def test_the_methods_give_the_design_the_sides_and_the_fit(results, design, said):
    study = results.analysis.study
    about = planned(study, design).analysis.study.about
    protocol = structs.replace(about.protocol, replaced_posts=2)
    methods = results_of(replace(study, about=About(protocol=protocol))).file("methods.md").decode()
    for part in (said, "Sides were shuffled", "1,080 votes", "Bradley-Terry", "votes still count"):
        assert part in methods


def test_bringing_back_the_excluded_strengthens_no_verdict():
    skills = {"ash": 0, "birch": 0}
    votes = simulated(skills)
    votes = pd.concat(
        [votes, fixed(votes, "ash").replace({"labeler": {f"L{n}": f"L1{n}" for n in (1, 2, 3)}})]
    )
    everyone = replace(scored(votes).analysis.study, about=About(excluded=["L11", "L12", "L13"]))
    counted = everyone.with_labels([each for each in everyone.answers if len(each.labeler) == 2])
    view = analyse(everyone, Choice(with_excluded=True), counted)
    assert view.main_gap.p_values[Claim.THESE] < 0.001
    assert (view.main_gap.holds_for, view.main_gap.capped) == (None, True)
    assert set(view.ranks(Claim.THESE).values()) == {(1, 2)}


def test_a_pilot_plans_each_design(results):
    wanted = replace(results, power=replace(results.power, wanted_gap=0.3))
    table = sheet(wanted, "power")
    assert table.loc["As planned", "Votes"] == 60 * 6 * 3
    assert table.loc["A balanced sample of 3 pairs a post", "Votes"] == 60 * 3 * 3
    enough = table[table.index.str.endswith("for these labelers")]
    assert len(enough) == 3
    assert list(enough["Smallest gap detected: These labelers"]) == pytest.approx(
        [0.3] * 3, rel=0.02
    )
    low, high = results.analysis.main_gap.intervals[Claim.THESE]
    sources = results.power.sources
    assert (sources.posts / 60 + sources.noise / 180) ** 0.5 == pytest.approx(
        (high - low) / 4, rel=0.1
    )


def test_the_command_and_python_give_the_same(frame, tmp_path):
    frame.to_csv(path := tmp_path / "votes.csv", index=False)
    results = rejoinder.score(frame)
    assert results.to_dict() == run_json("score", path)
    assert "Leaderboard" in repr(results)
    assert len(results.table("leaderboard").to_pandas()) == len(SKILLS)
    printed = run("score", path).stdout
    assert all(each in printed for each in ("Leaderboard", "Bias to a side", "is preferred to"))
    for option in (["--posts", "own"], ["--seed", "0"], ["--elastic", "ash"]):
        assert f"{option[0]} is for ratings" in refusal("score", path, *option)
    assert "There are: strength, win_rate." in refusal("score", path, "--measure", "mean")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_the_tables_compile(frame, tmp_path):
    names = {"ash": "a_s & h%"}
    results = scored(fixed(frame, "damson").replace({"system_a": names, "system_b": names}))
    for name in ("leaderboard", "matrix", "controlled"):
        (tmp_path / "table.tex").write_bytes(results.file(f"{name}.tex"))
        command = ["pdflatex", "-halt-on-error", "table.tex"]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
