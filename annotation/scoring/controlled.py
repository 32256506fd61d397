"""The ranking that is left where the two responses of a pair are alike in length and Markdown."""

from functools import cached_property

import numpy as np

from annotation.scoring.analysis import Entry, Figure
from annotation.scoring.entry_fit import CONFOUNDED, EntryFit
from annotation.scoring.study import Study
from annotation.scoring.vote_analysis import VoteAnalysis
from annotation.stats.bradley_terry import STRENGTH
from annotation.stats.estimates import Claim
from annotation.stats.labels import Floats
from models_core.errors import gettext as _
from models_core.errors import gettext_noop

COVARIATES = {
    "length": gettext_noop("Twice the words add {value} to a response’s log odds of being chosen."),
    "markdown": gettext_noop("Twice the Markdown adds {value}."),
}

_NO_EFFECT = gettext_noop("It never differs within a pair, or the votes cannot single it out.")
_MOST_NAMED = 6


class ControlledRanking:
    """A second fit, with the gaps in length and in Markdown as covariates. It needs texts."""

    def __init__(self, analysis: VoteAnalysis) -> None:
        self.analysis = analysis
        gaps = _gaps_in_style(analysis.study, analysis.whole)[analysis.study.votes.applies]
        self.fit = EntryFit(analysis.votes, analysis.all_entries, gaps)

    def strength(self, entry: Entry) -> Figure:
        return self.fit.figure(entry, STRENGTH)

    @cached_property
    def coefficients(self) -> dict[str, Figure]:
        """What twice as much of each covariate adds to a response's log odds."""
        figures = (Figure.at_each_depth(e, _NO_EFFECT)[0] for e in self.fit.ranking.coefficients)
        return dict(zip(COVARIATES, figures, strict=True))

    @cached_property
    def places(self) -> dict[Entry, tuple[int, int]]:
        """The place of each entry that has a controlled strength: as voted, and controlled."""
        plain = self.analysis.full_ranking
        order = self.fit.best_first(self.analysis.measure.direction)
        return {
            entry: (place, order.index(entry) + 1)
            for place, entry in enumerate(plain, 1)
            if self.strength(entry).value is not None
        }

    @cached_property
    def caution(self) -> str:
        """What must stand beside the plain ranking, if style may be behind it."""
        if self.fit.ranking.confounded:
            return _(CONFOUNDED)
        return " ".join(filter(None, [self._on_order(), self._on_main_gap()]))

    @property
    def effects(self) -> list[str]:
        """Says what each covariate is worth, in a sentence each."""
        claim, write = self.analysis.choice.claim, self.analysis.measure_of(STRENGTH).written
        unknown = {
            "length": _("The effect of length is unknown."),
            "markdown": _("The effect of Markdown is unknown."),
        }
        said = []
        for key, figure in self.coefficients.items():
            if figure.value is None:
                said.append(f"{unknown[key]} {_(figure.reason)}")
                continue
            value = write(figure.value)
            if ends := figure.intervals.get(claim):
                low, high = map(write, ends)
                value = _("{value} (95% CI {low} to {high})").format(
                    value=value, low=low, high=high
                )
            else:
                value = _("{value} (with too few posts or labelers for an interval)").format(
                    value=value
                )
            said.append(_(COVARIATES[key]).format(value=value))
        return said

    @property
    def _style_matters(self) -> bool:
        ends = (each.intervals.get(Claim.THESE, (0, 0)) for each in self.coefficients.values())
        return any(low * high > 0 for low, high in ends)

    def _on_order(self) -> str:
        """Name the systems that move, unless they are only near-equals that change places."""
        analysis, places = self.analysis, self.places
        moved = [each for each in analysis.ranking if len(set(places.get(each, ()))) > 1]
        told_apart = (analysis.entries_in(gap) for gap in analysis.gaps if gap.holds_for)
        overturns = any(
            places[first][1] > places[second][1]
            for first, second in told_apart
            if first in places and second in places
        )
        if not moved or not (overturns or self._style_matters):
            return ""
        moved.sort(key=lambda each: -abs(places[each][0] - places[each][1]))
        moves = [
            _("{name} from {before} to {after}").format(name=each.name, before=before, after=after)
            for each in moved[:_MOST_NAMED]
            for before, after in [places[each]]
        ]
        said = _("The ranking changes once it is controlled for length and Markdown: {moves}.")
        return said.format(moves=", ".join(moves + ["…"] * (len(moved) > _MOST_NAMED)))

    def _on_main_gap(self) -> str:
        analysis, gap = self.analysis, self.analysis.main_gap
        if not (gap and gap.holds_for and self._style_matters):
            return ""
        [left] = self.fit.gaps(analysis.entries_in(gap), STRENGTH)
        ends = left.intervals.get(Claim.THESE)
        if ends is None or all(end * gap.sign > 0 for end in ends):
            return ""
        first, second = analysis.names_in(gap)
        said = _("Length and Markdown could explain the whole gap between {first} and {second}.")
        return said.format(first=first, second=second)


def _gaps_in_style(study: Study, whole: Study) -> Floats:
    """Give how many doublings the left response has over the right, [votes, covariates]."""
    votes, answers = study.votes, study.answers
    both = np.concatenate([votes.first_text, votes.second_text])
    _texts, firsts, text = np.unique(both, return_index=True, return_inverse=True)
    responses = [each.response for each in answers]
    responses += [each.rival.response for each in answers if each.rival]
    counts = [whole.count_style(responses[each]) for each in firsts.tolist()]
    # One is added, as a response may have no Markdown, or no words at all.
    left, right = np.log2(1 + np.array(counts, np.float64))[text].reshape(2, len(answers), -1)
    return np.asarray(left - right)
