"""Whether a scorer can be trusted: how it follows people, and where it leans."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from annotation.scoring import correlations
from annotation.scoring.analysis import Figure
from annotation.scoring.assisted import Assistance, assistance_of
from annotation.scoring.correlations import CONSTANT, NO_RESPONSES, Correlation, rank_correlation
from annotation.scoring.matches import Coverage, LabelledUnits, in_order, key_of, mean_at
from annotation.scoring.scored import Scored
from annotation.stats.agreement import summed_by_post
from annotation.stats.alt_test import AltTest, alt_test, leads_by_agreement, leads_by_distance
from annotation.stats.correlation import centred_ranks, spearman, spearman_within
from annotation.stats.estimates import Claim, Estimate
from annotation.stats.labels import Floats, Integers, combinations
from annotation.stats.tallies import weighted_mean
from models_core.errors import gettext_noop

NO_OVERLAP = gettext_noop("Nothing that it scored has two labels.")
OFF_SCALE = gettext_noop("Its scores do not look like answers on the labelers' scale.")
FEW_SHARED = gettext_noop("No labeler shares 30 scored items with another.")
_NO_TEXTS = gettext_noop("The study has no texts.")
_NO_OWN = gettext_noop("No system that it scored is known to be its own model.")
_NO_SIDES = gettext_noop("It does not vote on pairs.")
_ONE_WAY = gettext_noop("It was not asked both ways round.")


class Trust:
    """The checks of one scorer against the labels. Hidden systems count."""

    def __init__(self, scored: Scored, units: LabelledUnits) -> None:
        self.scored, self.name, self._units = scored, scored.scorer.name, units
        self._scores = units.scores_from(scored)
        self._known = np.isfinite(self._scores)
        self.coverage = Coverage.of(scored, units, self._scores)

    @cached_property
    def assistance(self) -> Assistance:
        return assistance_of(self.scored)

    @property
    def is_scale_guessed(self) -> bool:
        """Whether only its scores suggest that it answers the labelers' question."""
        scored = self.scored
        return scored.fits_scale and not (scored.are_votes or scored.scorer.info.model)

    @cached_property
    def is_on_scale(self) -> bool:
        """Whether its scores can stand for labels. A metric that counts the other way cannot."""
        if not self.is_scale_guessed:
            return self.scored.fits_scale
        _low, high = self._with_answers.intervals.get(Claim.THESE, (0, 0))
        return high >= 0

    @cached_property
    def unscored_posts(self) -> int:
        """How many labelled posts it said nothing of at all."""
        return len(np.setdiff1d(self._units.post, self.scored.given.post))

    @cached_property
    def correlation(self) -> Correlation:
        """It is positive if better responses, and better systems, get better scores."""
        analysis, scored, measure = self.scored.analysis, self.scored, self.assistance.measure
        human = [analysis.figure(entry, measure).value for entry in analysis.all_entries]
        own = scored.by_entry(measure.depth) * self._direction
        if self.is_on_scale and not self._units.are_pairs:
            by_response = self._with_answers
        else:
            by_response = rank_correlation(*self._both_ways(self._own, self._human))
        return Correlation(
            by_response,
            self.coverage.labelled,
            correlations.by_system(_scaled(own), np.array(human, float) * measure.direction),
        )

    @property
    def sense(self) -> int:
        """-1 for a metric of which less turns out to be better, such as an error rate."""
        is_reversed = (self.correlation.by_response.value or 0) < 0
        return -1 if is_reversed and not self.is_on_scale else 1

    @cached_property
    def agreement(self) -> tuple[Figure, Figure]:
        """How it agrees with one labeler, and how two labelers agree, on the same items.

        For ratings these are rank correlations. For pairs they are shares of equal votes.
        """
        unit, _labeler, value, score = self._shared
        if not len(unit):
            return Figure(None, {}, NO_OVERLAP), Figure(None, {}, NO_OVERLAP)
        post = self._units.post[unit]
        if self._units.are_pairs:
            same, _firsts = combinations(unit, (2 * value).astype(np.int64))
            among = (np.bincount(same)[same] - 1) / (self._units.sizes[unit] - 1)
            return _mean(1.0 * (value == score), post, (0, 1)), _mean(among, post, (0, 1))
        own = rank_correlation(self._own[unit], value * self._human_direction, post)
        return own, Figure.at_each_depth(spearman_within(value, unit, post), CONSTANT)[0]

    @cached_property
    def alt_test(self) -> AltTest | None:
        return pooled_alt_test([self])

    @property
    def why_no_alt_test(self) -> str:
        return FEW_SHARED if self._can_stand_in else OFF_SCALE

    @cached_property
    def length_bias(self) -> Figure:
        """Its scores' rank correlation with length, less that of the labels."""
        if not self.scored.analysis.study.has_texts:
            return Figure(None, {}, _NO_TEXTS)
        if not self._known.any():
            return Figure(None, {}, NO_RESPONSES)
        own, human = (
            spearman(*self._both_ways(each, self._units.length))
            for each in (self._own * self.sense, self._human)
        )
        return Figure.at_each_depth(own - human, CONSTANT)[0]

    @cached_property
    def own_model_bias(self) -> Figure:
        """How much higher it puts its own model's responses than people do.

        That is in shares of all responses or, for pairs, of the win.
        """
        known = self._known
        own, human = self._own[known] * self.sense, self._human[known]
        if not self._units.are_pairs:
            own, human = (centred_ranks(each) / max(1, len(each)) for each in (own, human))
        side = self._units.side_of(self.scored.scorer.info.own_systems)[known]
        leads, post = (own - human) * side, self._units.post[known]
        return _mean(leads[side != 0], post[side != 0], (-1, 1), _NO_OWN)

    @cached_property
    def position_bias(self) -> Figure:
        """How much more of the win it gives the left side than is due.

        Half is due where it saw the pair both ways round, and elsewhere what people gave that side.
        """
        if not self.scored.are_votes:
            return Figure(None, {}, _NO_SIDES)
        shown = self.scored.arrays
        votes, is_mirrored = in_order(shown)
        human = mean_at(key_of(votes), self._units.key, self._units.mean)
        due = np.where(is_mirrored, 1 - human, human)
        leads = shown.value - np.where(np.isfinite(self._swapped), 0.5, due)
        known = np.isfinite(leads)
        return _mean(leads[known], shown.post[known], (-1, 1))

    @cached_property
    def changes_with_sides(self) -> Figure:
        """The share of pairs on which its verdict changes when the sides are swapped."""
        if not self.scored.are_votes:
            return Figure(None, {}, _NO_SIDES)
        shown, known = self.scored.arrays, np.isfinite(self._swapped)
        changes = shown.value != 1 - self._swapped
        return _mean(1.0 * changes[known], shown.post[known], (0, 1), _ONE_WAY)

    def leads(self) -> tuple[list[str], Floats]:
        """Gives, for each label that the alt-test can use, its labeler and its lead."""
        unit, labeler, value, score = self._shared
        if not self._can_stand_in:
            return [], np.empty(0)
        of = leads_by_agreement if self._units.are_pairs else leads_by_distance
        names = self.scored.analysis.study.labelers
        return [names[each] for each in labeler.tolist()], of(unit, value, score)

    @property
    def _can_stand_in(self) -> bool:
        return self._units.are_pairs or self.is_on_scale

    @property
    def _human_direction(self) -> int:
        return self.scored.plain_measure.direction

    @property
    def _direction(self) -> int:
        """-1 if it answers a question on which less is better."""
        return self._human_direction if self.is_on_scale else 1

    @cached_property
    def _with_answers(self) -> Figure:
        """Its scores' rank correlation with the ratings as given, whichever end is the better."""
        return rank_correlation(*self._both_ways(_scaled(self._scores), self._units.mean))

    @property
    def _human(self) -> Floats:
        """The labels' mean for each unit, where more is better."""
        return (self._units.mean - 0.5 * self._units.are_pairs) * self._human_direction

    @cached_property
    def _own(self) -> Floats:
        """The score of each unit in the same way, as far as its direction is known."""
        scores = self._scores - 0.5 if self._units.are_pairs else _scaled(self._scores)
        return scores * self._direction

    @cached_property
    def _swapped(self) -> Floats:
        """For each of its votes, that on the same pair with the sides swapped, or NaN."""
        key = key_of(self.scored.arrays)
        return mean_at([key[0], *key[3:], *key[1:3]], key, self.scored.arrays.value)

    @cached_property
    def _shared(self) -> tuple[Integers, Integers, Floats, Floats]:
        """The unit, labeler, value and score of each label whose unit has a score and another."""
        units, scores = self._units, self._scores
        if units.are_pairs:  # A win one way round and a tie the other is a win.
            scores = 0.5 + np.sign(self._own) * self.sense * self._human_direction / 2
        kept = (self._known & (units.sizes > 1))[units.unit]
        return units.unit[kept], units.labeler[kept], units.value[kept], scores[units.unit[kept]]

    def _both_ways(self, one: Floats, other: Floats) -> tuple[Floats, Floats, Integers]:
        """Keeps the scored units, with their posts. A pair has no first, so it comes twice."""
        one, other, post = one[self._known], other[self._known], self._units.post[self._known]
        if self._units.are_pairs:
            return np.append(one, -one), np.append(other, -other), np.tile(post, 2)
        return one, other, post


def pooled_alt_test(checks: Iterable[Trust]) -> AltTest | None:
    """Run one alt-test on a scorer's answers to several criteria."""
    labelers, leads = zip(*(each.leads() for each in checks), strict=True)
    numbers: dict[str, int] = {}
    labeler = [numbers.setdefault(name, len(numbers)) for names in labelers for name in names]
    return alt_test(np.array(labeler, np.int64), np.concatenate(leads))


def _mean(
    values: Floats, post: Integers, bounds: tuple[float, float], lack: str = NO_RESPONSES
) -> Figure:
    if not len(values):
        return Figure(None, {}, lack)
    sums = summed_by_post(post, np.column_stack([values, np.ones(len(values))]))
    estimate = Estimate.by_posts(weighted_mean(sums[..., 0], sums[..., 1]), bounds)
    return Figure.at_each_depth(estimate, lack)[0]


def _scaled(values: Floats) -> Floats:
    """Bring values near 1, as ranking rounds away differences that are tiny."""
    largest = np.nanmax(np.abs(values), initial=0)
    return values / 10 ** np.floor(np.log10(largest)) if largest else values
