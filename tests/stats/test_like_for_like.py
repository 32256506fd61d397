"""Systems are compared only on work that covers both, and no view strengthens a verdict."""

import random
from dataclasses import replace
from itertools import combinations, product
from statistics import mean

import pytest

from annotation.criteria.default import QUALITY
from annotation.scoring.about import About
from annotation.scoring.choice import Choice
from annotation.scoring.exports.methods import methods_paragraph
from annotation.scoring.rating_analysis import RatingAnalysis
from annotation.scoring.study import Label, Study
from annotation.scoring.verdicts import heading, verdict
from benchmarks.statistics.world import System
from tests.stats.test_report import report_of
from tests.support.studies import study_of


def study_from(work):
    """From each label's post, system, labeler and level."""
    labels = [Label(str(p), str(p), s, 1, s, who, level, "") for p, s, who, level in work]
    return Study({QUALITY: labels}, grouped=False)


def hand_over(posts=12):
    before = product(range(posts), "AB", ("L1", "L2", "L3"), [2])
    return [*before, *product(range(posts), ("A", "B", "NEW"), ("L4", "L5", "L6"), [0])]


@pytest.mark.parametrize("posts", ["common", "own", "bad"])
@pytest.mark.parametrize("missing", [None, (0, "A", "L4", 0)])
def test_a_hand_over_to_stricter_labelers_invents_no_gap(posts, missing):
    report = report_of(study_from(each for each in hand_over() if each != missing), posts=posts)
    assert [each["acceptable"] for each in report["systems"].values()] == [0, 0, 0]
    assert {each["figures"]["mean"]["value"] for each in report["shown"].values()} == {0}
    assert [each["gap"] for each in report["comparisons"]] == [0, 0, 0]
    left_out = 72 + 2 * bool(missing)
    assert report["labels_left_out"] == left_out
    assert f" {left_out} are left out of the systems' figures" in " ".join(report["cautions"])
    assert report["agreement"]["fleiss_kappa"] < 1  # It still has everyone's labels.


def test_someone_who_rates_only_the_newcomer_does_not_bring_the_gap_back():
    report = report_of(study_from([*hand_over(), *product(range(12), ["NEW"], ["L7"], [0])]))
    assert [each["acceptable"] for each in report["systems"].values()] == [0, 0, 0]


def test_where_nobody_rated_every_system_each_pair_has_the_labelers_who_rated_both():
    lenient = product(range(12), "AB", ("L1", "L2", "L3"), [2])
    report = report_of(study_from([*lenient, *product(range(12), "AC", ("L4", "L5", "L6"), [0])]))
    gaps = {"".join(sorted(c["first"] + c["second"])): c for c in report["comparisons"]}
    assert (gaps["AB"]["gap"], gaps["AC"]["gap"]) == (0, 0)
    assert "the labelers who rated both" in " ".join(report["cautions"])


@pytest.mark.parametrize("design", ["own labelers", "one rates all too", "crowd", "uneven crowd"])
def test_a_design_with_different_labelers_keeps_every_label_and_takes_the_wider_test(design):
    rng, workers = random.Random(0), [f"L{n}" for n in range(8)]
    labelers_of = {
        "own labelers": lambda system: [f"{system}{n}" for n in range(3)],
        "one rates all too": lambda system: [f"{system}1", f"{system}2", "chief"],
        "crowd": lambda _system: rng.sample(workers, 3),
        "uneven crowd": lambda _system: rng.sample(workers, rng.randint(2, 4)),
    }[design]
    work = [
        (post, system, who, rng.randrange(3))
        for post, system in product(range(40), "AB")
        for who in labelers_of(system)
    ]
    report = report_of(study_from(work))
    plain = [
        mean(mean(each[3] for each in work if each[:2] == (post, system)) for post in range(40))
        for system in "AB"
    ]
    assert [each["mean"] for each in report["systems"].values()] == pytest.approx(plain)
    [gap] = report["comparisons"]
    assert (report["labels_left_out"], gap["these_labelers"]) == (0, gap["other_labelers"])
    smallest = report["power"]["options"]["as_planned"]["smallest_gap"]
    assert smallest["these_labelers"] == smallest["other_labelers"]
    assert smallest["these_labelers"] > gap["these_labelers"]["interval"][1] - gap["gap"]


def uneven_study(seed):
    """Has two seeds, two elastic systems, skipped posts and an excluded labeler: both ways."""
    systems = [
        System(1, 3, 3),
        System(0.4, 3, 3),
        System(0.6, 1, 4),
        System(0, 4, 4),
        System(0, 1, 3),
    ]
    whole = study_of(["a1", "a2", "B", "C", "D"], posts=40, labelers=5, systems=systems, seed=seed)
    about = About(recall_pool=(), seed_of={"a1": "A", "a2": "A"}, excluded=["L5"])
    labels = [each for each in whole.labels if each.system != "D" or int(each.post_id) < 20]
    kept = replace(whole.with_labels(labels), about=about)
    return kept.with_labels([each for each in labels if each.labeler != "L5"]), kept


@pytest.mark.parametrize("measure", ["", "f1"])
def test_hiding_systems_changes_nothing_about_the_others(measure):
    study, _kept = uneven_study(0)
    usual = {"seed_of": study.about.seed_of, "measure": measure}
    full = report_of(study, **usual)
    for systems in combinations(["a1", "B", "C", "D"], 2):
        part = report_of(study, systems=systems, **usual)
        assert part["shown"].items() <= full["shown"].items()
        assert len(part["shown"]) == len(part["hidden"]) == 2
        assert [each in full["comparisons"] for each in part["comparisons"]] == [True]
        assert all(each in full["best_fixed_k"] for each in part["best_fixed_k"])
        assert part["settings"] == full["settings"]
        assert part["power"]["comparisons"] == 6


def test_the_words_say_what_is_hidden():
    study = study_of("ABCD", systems=[System(q, 2, 2) for q in (3, 2, 1, 0)])
    analysis = RatingAnalysis(study, Choice(systems=("A", "C")))
    assert heading(analysis, analysis.main_gap) == "The best two of those shown"
    methods = methods_paragraph(analysis)
    for words in ("of 4 systems", "Hidden: B, D.", "Holm's correction for 6 pairs"):
        assert words in methods
    first_two = RatingAnalysis(study, Choice(systems=("A", "B")))
    assert heading(first_two, first_two.main_gap) == "The best two"


VIEWS = {
    "own posts": {"posts": "own"},
    "skips as bad": {"posts": "bad"},
    "seeds apart": {"seed_of": {}},
    "other seeds": {"seed_of": {"a1": "A", "a2": "A", "C": "E", "D": "E"}},
    "smaller pool": {"recall_pool": ("a1", "a2", "B", "C")},
    "fewer elastic": {"elastic": ("B",)},
    "with excluded": {"with_excluded": True},
}


@pytest.mark.parametrize("view", VIEWS)
def test_no_view_gives_a_smaller_corrected_p_than_the_study(view):
    raised = 0
    for seed, measure in product(range(4), ("", "f1")):
        counted, kept = uneven_study(seed)
        usual = {"seed_of": counted.about.seed_of, "measure": measure}
        own, choice = RatingAnalysis(counted, Choice(**usual)), Choice(**usual | VIEWS[view])
        seen = RatingAnalysis(kept if choice.with_excluded else counted, choice, counted)
        unchecked = RatingAnalysis(seen.study, choice)
        unchecked.as_set_up = None
        assert seen.measure == own.measure
        for family in ("all_pairs", "elastic_pairs"):
            ours, theirs, free = (getattr(each, family) for each in (own, seen, unchecked))
            limits = {frozenset(p): g.corrected for g in ours.gaps for p in ours.systems_in(g)}
            for gap, uncapped in zip(theirs.gaps, free.gaps, strict=True):
                for pair, claim in product(map(frozenset, theirs.systems_in(gap)), gap.corrected):
                    assert gap.corrected[claim] >= limits.get(pair, {}).get(claim, 0)
                raised += gap.corrected != uncapped.corrected
                if gap.holds_for != uncapped.holds_for:
                    assert "own settings support no more" in " ".join(verdict(seen, gap))
    assert raised
