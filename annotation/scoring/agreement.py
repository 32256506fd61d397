"""A study's agreement figures. They cover all its labels, whichever systems are shown."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from annotation.scoring.analysis import Figure
from annotation.scoring.scales import Scale, scale_of
from annotation.scoring.study import Study
from annotation.stats.agreement import (
    Units,
    fleiss_kappa,
    interval_alpha,
    ordinal_alpha,
)
from annotation.stats.estimates import Estimate
from annotation.stats.labels import Floats, Integers, Labels, combinations
from annotation.stats.pairs import Pairs, cohen_kappa, mean_of_each
from annotation.stats.votes import as_labels
from models_core.errors import gettext as _
from models_core.errors import gettext_noop

NO_GROUPS = gettext_noop("Responses were not grouped by meaning.")
NO_PAIRS = gettext_noop("No response has two or more labels.")
ONE_LEVEL = gettext_noop("All labels are the same, so chance explains the agreement.")
ONE_SIDE = gettext_noop("All labels are acceptable, or none is.")
ALIKE_GROUPS = gettext_noop("Too few responses were grouped by two labelers to allow for chance.")
NO_REPEATS = gettext_noop("No response was shown to a labeler twice.")
ONE_VOTE_EACH = gettext_noop("No pair of responses has two or more votes.")
ALL_TIES = gettext_noop("All votes are ties, so chance explains the agreement.")
NO_REPEATED_PAIRS = gettext_noop("No pair was shown to a labeler twice.")

_OUTCOMES = 3  # A loss, a tie and a win.


class Coefficient(NamedTuple):
    """One figure of agreement."""

    title: str
    meaning: str
    figure: Figure
    wording: str
    """Its clause in the methods paragraph."""


class LabelerPair(NamedTuple):
    first: str
    second: str
    texts: int
    same: float
    """The share of the texts on which they agree."""
    confusion: Floats | None = None
    """Texts by the first's level and the second's. Only levels have it, and `kappa`."""
    kappa: float | None = None
    correlation: float | None = None
    """Pearson's. Only numbers have it, and `difference`."""
    difference: float | None = None
    """The mean distance between their answers."""


class Concord(NamedTuple):
    """How often two votes on one pair of texts compare in each way. Sides play no part."""

    same: int
    opposite: int
    one_tie: int
    two_ties: int


def agreement_figures(study: Study) -> tuple[dict[str, Figure], int]:
    """Gives the study's figures by their keys, and the number of texts with two or more labels."""
    found, units = coefficients(study)
    return {key: each.figure for key, each in found.items()}, units


def coefficients(study: Study) -> tuple[dict[str, Coefficient], int]:
    """Does as `agreement_figures`, with the words that go with each figure."""
    if study.criterion.compares:
        return _of_votes(study)
    scale = scale_of(study.criterion)
    units = int((np.bincount(study.arrays.one_each[1]) > 1).sum())
    of_scale = _of_numbers(study) if scale.is_continuous else _of_levels(study, scale)
    found = dict(chain(of_scale, _of_groups(study)))
    if not units:
        found = {k: each._replace(figure=Figure(None, {}, NO_PAIRS)) for k, each in found.items()}
    return found | {"self_agreement": _self_agreement(study, scale)}, units


def labeler_pairs(study: Study) -> list[LabelerPair]:
    if study.criterion.compares:
        pairs = _labeler_pairs(study, _votes_as_labels(study), _OUTCOMES)
        return [each._replace(texts=each.texts // 2) for each in pairs]
    scale = scale_of(study.criterion)
    return _labeler_pairs(study, study.arrays, len(scale.levels), scale.near)


def confusion_of(study: Study, pairs: list[LabelerPair]) -> Floats:
    """Sums the matrices of all pairs, with each counted in both orders."""
    levels = len(scale_of(study.criterion).levels)
    tables = (pair.confusion for pair in pairs if pair.confusion is not None)
    total = sum(tables, np.zeros((levels, levels)))
    return total + total.T


def concord_of(pairs: list[LabelerPair]) -> Concord:
    """Counts how each two votes on one pair of texts compare."""
    tables = (pair.confusion for pair in pairs if pair.confusion is not None)
    # Each vote is there in both orders of its texts, so the row of the first's wins has half.
    _losses, ties, wins = sum(tables, np.zeros((_OUTCOMES, _OUTCOMES))).astype(int).tolist()
    return Concord(wins[2], wins[0], wins[1] + ties[2], ties[1] // 2)


def _labeler_pairs(study: Study, labels: Labels, levels: int, near: float = 0) -> list[LabelerPair]:
    """Compare each two labelers' labels, which are numbers if there are no `levels`."""
    pairs = Pairs.of(labels)
    pair, labelers = pairs.labelers()
    apart = np.abs(pairs.first.value - pairs.second.value)
    agree = ((apart - near).round(9) <= 0).astype(np.float64)
    columns: dict[str, Sequence[Any]] = {
        "texts": np.bincount(pair).tolist(),
        "same": _or_none(mean_of_each(pair, agree)),
    }
    if not levels:
        columns["correlation"] = _or_none(pairs.correlations(pair))
        columns["difference"] = _or_none(mean_of_each(pair, apart))
    else:
        tables = pairs.confusions(pair, levels)
        columns |= {"confusion": list(tables), "kappa": _or_none(cohen_kappa(tables))}
    names = study.labelers
    return [
        LabelerPair(names[one], names[other], **{key: each[n] for key, each in columns.items()})
        for n, (one, other) in enumerate(labelers.tolist())
    ]


def first_votes(study: Study) -> Integers:
    """Find the places in `study.votes` of each labeler's first vote on each two shown texts."""
    rows = np.flatnonzero(study.votes.applies & study.votes.shown)
    votes = study.votes.where(rows)
    texts = combinations(*np.sort([votes.first_text, votes.second_text], axis=0))[0]
    return rows[combinations(votes.post, votes.labeler, texts)[1]]


def _votes_as_labels(study: Study) -> Labels:
    """Take each of `first_votes` once in each order of its texts."""
    return as_labels(study.votes.where(first_votes(study)))


def _of_votes(study: Study) -> tuple[dict[str, Coefficient], int]:
    units = Units.of(_votes_as_labels(study), _OUTCOMES)
    lack = ALL_TIES if len(units.post) else ONE_VOTE_EACH
    again = _repeated(study, NO_REPEATED_PAIRS)
    return {
        "fleiss_kappa": Coefficient(
            _("Fleiss’ kappa"),
            _("Agreement on the winner or on a tie, beyond chance: 0 is chance and 1 is perfect."),
            _figure(_halved(fleiss_kappa(units)), lack),
            "Fleiss' kappa was {}",
        ),
        "krippendorff_alpha": Coefficient(
            _("Krippendorff’s alpha, ordinal"),
            _("Like kappa, but a tie and a choice disagree less than opposite choices."),
            _figure(_halved(ordinal_alpha(units)), lack),
            "Krippendorff's ordinal alpha, with a tie between the two choices, was {}",
        ),
        "self_agreement": Coefficient(
            _("Self-agreement"),
            _("The share of repeated pairs that got the same vote as the first time."),
            again,
            "Labelers gave a repeated pair the same vote {:.0%} of the time.",
        ),
    }, len(units.post) // 2


def _halved(estimate: Estimate) -> Estimate:
    """Count each rare vote once, though it is there in both orders of its texts."""
    return replace(estimate, rare_cases=estimate.rare_cases and estimate.rare_cases / 2)


def _of_levels(study: Study, scale: Scale) -> Iterator[tuple[str, Coefficient]]:
    units = Units.of(study.arrays, len(scale.levels))
    yield (
        "fleiss_kappa",
        Coefficient(
            _("Fleiss’ kappa"),
            _("Agreement on the level, beyond chance: 0 is chance and 1 is perfect."),
            _figure(fleiss_kappa(units), ONE_LEVEL),
            "Fleiss' kappa was {} on the levels",
        ),
    )
    if study.criterion.has_threshold:
        yield (
            "acceptable_kappa",
            Coefficient(
                _("Kappa, acceptable or not"),
                _("Fleiss’ kappa with the levels merged into acceptable and not acceptable."),
                _figure(fleiss_kappa(units.split_by(scale.acceptable)), ONE_SIDE),
                "{} on acceptable or not",
            ),
        )
    yield (
        "krippendorff_alpha",
        Coefficient(
            _("Krippendorff’s alpha, ordinal"),
            _("Like kappa, but neighbouring levels disagree less than distant ones."),
            _figure(ordinal_alpha(units), ONE_LEVEL),
            "Krippendorff's ordinal alpha was {}",
        ),
    )


def _of_numbers(study: Study) -> Iterator[tuple[str, Coefficient]]:
    yield (
        "krippendorff_alpha",
        Coefficient(
            _("Krippendorff’s alpha, interval"),
            _("How near labelers’ answers to a response are: 0 is chance and 1 is perfect."),
            _figure(interval_alpha(study.arrays), ONE_LEVEL),
            "Krippendorff's interval alpha was {}",
        ),
    )


def _of_groups(study: Study) -> Iterator[tuple[str, Coefficient]]:
    if not study.criterion.has_threshold:
        return
    figure = Figure(None, {}, NO_GROUPS)
    if study.grouped:
        figure = _figure(Pairs.of(study.arrays).adjusted_rand(), ALIKE_GROUPS)
    yield (
        "groups_rand",
        Coefficient(
            _("Agreement on groups"),
            _(
                "The adjusted Rand index: how often two labelers put the same two responses "
                "together, beyond chance."
            ),
            figure,
            "the adjusted Rand index between groupings was {}",
        ),
    )


def _self_agreement(study: Study, scale: Scale) -> Coefficient:
    figure = _repeated(study, NO_REPEATS)
    meaning = _("The share of repeated responses that got the same level as the first time.")
    again = "the same level"
    if scale.is_continuous:
        meaning = _(
            "The share of repeated responses that got an answer within a tenth of the range of "
            "the first."
        )
        again = "an answer within a tenth of the range of their first"
    wording = f"Labelers gave a repeated response {again} {{:.0%}} of the time."
    return Coefficient(_("Self-agreement"), meaning, figure, wording)


def _repeated(study: Study, reason: str) -> Figure:
    same, repeats = np.sum([(0, 0), *study.about.repeats.values()], axis=0).tolist()
    return Figure(same / repeats, {}) if repeats else Figure(None, {}, reason)


def _figure(estimate: Estimate, reason: str) -> Figure:
    return Figure.at_each_depth(estimate, reason)[0]


def _or_none(values: Floats) -> list[float | None]:
    return [None if np.isnan(each) else each for each in values.tolist()]
