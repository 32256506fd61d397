"""Each system's length, and whether length explains the gap between two."""

import math
from dataclasses import replace
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from annotation.scoring.analysis import Entry
from annotation.scoring.rating_analysis import RatingAnalysis
from annotation.stats.adjusting import Lengths, TextProperty
from annotation.stats.estimates import Claim
from annotation.stats.gaps import Gap
from annotation.stats.labels import Floats, Integers
from models_core.errors import gettext as _
from models_core.errors import gettext_noop

_NOTICEABLY_LONGER = 1.1
_UNCOUNTED = -1.0


class Explains(StrEnum):
    """How much of a gap length explains."""

    NONE = "none"
    PART = "part"
    MAYBE_ALL = "maybe_all"
    UNSURE = "unsure"
    NO_GAP = "no_gap"
    NO_OVERLAP = "no_overlap"
    UNTESTED = "untested"
    SKIPPED = "skipped"
    MAYBE_SOME = "maybe_some"
    DESCRIBED = "described"


class Wording(NamedTuple):
    short: str
    sentence: str


WORDINGS = {
    Explains.NONE: Wording(
        gettext_noop("Not the gap"),
        gettext_noop("Length does not explain the gap: it remains at equal length."),
    ),
    Explains.PART: Wording(
        gettext_noop("Part of it"),
        gettext_noop("Length explains part of the gap, and the rest remains at equal length."),
    ),
    Explains.MAYBE_ALL: Wording(
        gettext_noop("Maybe all of it"), gettext_noop("Length could explain the whole gap.")
    ),
    Explains.UNSURE: Wording(
        gettext_noop("Cannot tell"), gettext_noop("Cannot tell whether length explains the gap.")
    ),
    Explains.NO_GAP: Wording(
        gettext_noop("No gap is shown"),
        gettext_noop("The labels show no gap for length to explain."),
    ),
    Explains.NO_OVERLAP: Wording(
        gettext_noop("Cannot tell"),
        gettext_noop(
            "The two systems' lengths barely overlap, so length cannot be told apart from quality."
        ),
    ),
    Explains.UNTESTED: Wording(
        gettext_noop("Cannot tell"), gettext_noop("Too few posts or labelers for a test.")
    ),
    Explains.MAYBE_SOME: Wording(
        gettext_noop("Maybe some of it"),
        gettext_noop("Length could explain some or all of the gap."),
    ),
    Explains.DESCRIBED: Wording(
        gettext_noop("Not tested"),
        gettext_noop("The study stops by its own results, so the gap at equal length has no test."),
    ),
    Explains.SKIPPED: Wording(
        gettext_noop("Cannot tell"),
        gettext_noop("Skipped posts count as bad here, and they have no length to adjust for."),
    ),
}


class AdjustedGap(NamedTuple):
    plain: Gap
    longer_on: tuple[int, int, int]
    """On how many posts the first is longer, the second is, and neither is."""
    explains: Explains
    at_equal_length: Gap | None = None


class LengthAnalysis:
    """The lengths of the responses that an analysis's measure covers. Its study needs texts."""

    def __init__(self, analysis: RatingAnalysis) -> None:
        self.analysis = analysis
        self._lengths = Lengths(analysis.scores, _word_counter(analysis), analysis.measure.depth)

    def words(self, entry: Entry) -> float | None:
        """Give the mean length of an entry's responses, or None if it has none on these posts."""
        mean = self._lengths.mean(entry.systems, self.analysis.posts_of(entry))
        return None if math.isnan(mean) else mean

    @property
    def tell_systems_apart(self) -> bool:
        """Whether the lengths differ enough to show a labeler which system wrote a response."""
        means = list(filter(None, map(self.words, self.analysis.all_entries)))
        return bool(means) and max(means) > _NOTICEABLY_LONGER * min(means)

    @cached_property
    def gaps(self) -> list[AdjustedGap]:
        return list(map(self.adjusted, self.analysis.gaps))

    def adjusted(self, gap: Gap) -> AdjustedGap:
        analysis, lengths = self.analysis, self._lengths
        first, second = analysis.entries_in(gap)
        systems = first.systems + second.systems
        posts = analysis.posts & analysis.scores.covering(systems).shared_by(
            systems, *analysis.measure
        )
        pair = first.systems, second.systems, posts
        longer_on = lengths.longer_on(*pair)
        if not analysis.with_fixed_tests(gap).p_values:
            return AdjustedGap(gap, longer_on, Explains.UNTESTED)
        if not analysis.as_labelled.answered_by(systems)[posts].all():
            return AdjustedGap(gap, longer_on, Explains.SKIPPED)
        if not lengths.overlap(*pair):
            return AdjustedGap(gap, longer_on, Explains.NO_OVERLAP)
        parts = lengths.adjust(gap, *pair)
        if not analysis.is_shown(gap):
            explains = Explains.NO_GAP
        elif _is_surely_part(parts.left, gap):
            explains = Explains.PART if _is_surely_part(parts.explained, gap) else Explains.NONE
        else:
            is_length = _is_surely_part(parts.explained, gap)
            explains = Explains.MAYBE_ALL if is_length else Explains.UNSURE
        if not analysis.is_sequential:
            return AdjustedGap(gap, longer_on, explains, parts.left)
        # Ordinary intervals can raise a doubt here, but they cannot clear length or be reported.
        is_in_doubt = explains in {Explains.PART, Explains.MAYBE_ALL}
        explains = Explains.MAYBE_SOME if is_in_doubt else Explains.DESCRIBED
        return AdjustedGap(gap, longer_on, explains, replace(parts.left, intervals={}))

    def verdict(self, adjusted: AdjustedGap) -> list[str]:
        """Say whether length explains a gap, and then give the grounds."""
        analysis, (plain, longer_on, explains, left) = self.analysis, adjusted
        first, second = analysis.names_in(plain)
        counts = _("{first} is longer on {more:,} posts, and {second} on {fewer:,}.")
        sentences = [
            _(WORDINGS[explains].sentence),
            counts.format(first=first, second=second, more=longer_on[0], fewer=longer_on[1]),
        ]
        if left is None:
            return sentences
        measure = analysis.measure
        grounds = {
            Claim.THESE: _(
                "{first} less {second} is {plain} as labelled, and {left} at equal length "
                "(95% CI {low} to {high})."
            ),
            Claim.OTHERS: _("Allowing for other labelers, that interval is {low} to {high}."),
        }
        gaps = {"plain": measure.amount(plain.value), "left": measure.amount(left.value)}
        if analysis.is_sequential:
            described = _(
                "{first} less {second} is {plain} as labelled, and {left} at equal length."
            )
            sentences.append(described.format(**gaps, first=first, second=second))
        for claim, ends in left.intervals.items():
            low, high = map(measure.written, ends)
            facts = gaps | {"first": first, "second": second, "low": low, "high": high}
            sentences.append(grounds[claim].format(**facts))
        return sentences

    @property
    def main_verdict(self) -> list[str]:
        """The verdict on the main comparison, if there is one."""
        return self.verdict(self._main) if self._main else []

    @property
    def caution(self) -> str:
        """What must stand beside the main comparison's verdict, if length may be behind it."""
        gap, doubts = (
            self.analysis.main_gap,
            {Explains.PART, Explains.MAYBE_ALL, Explains.MAYBE_SOME, Explains.NO_OVERLAP},
        )
        is_shown = gap and self.analysis.is_shown(gap)
        is_in_doubt = is_shown and self._main and self._main.explains in doubts
        return self.main_verdict[0] if is_in_doubt else ""

    @property
    def methods(self) -> list[str]:
        """The methods paragraph's sentence, if the main gap was estimated at equal length."""
        main = self._main
        if not (main and main.at_equal_length) or main.explains == Explains.DESCRIBED:
            return []
        first, second = self.analysis.names_in(main.plain)
        found = WORDINGS[main.explains].sentence.removesuffix(".")
        return [f"{found} ({first} against {second}, by regression on the gap in log word counts)."]

    @cached_property
    def _main(self) -> AdjustedGap | None:
        gap = self.analysis.main_gap
        return self.adjusted(gap) if gap else None


def _word_counter(analysis: RatingAnalysis) -> TextProperty:
    """Make a function that counts the words of texts, each when it is first asked about."""
    count, answers = analysis.whole.count_words, analysis.study.answers
    _texts, firsts = np.unique(analysis.study.arrays.text, return_index=True)
    # One more text, which has no length, fills the lists that stand in for skipped posts.
    words = np.append(np.full(len(firsts), _UNCOUNTED), np.nan)

    def words_of(texts: Integers) -> Floats:
        texts = texts.clip(max=len(firsts))
        new = np.unique(texts[words[texts] == _UNCOUNTED])
        words[new] = [count(answers[each].response) for each in firsts[new].tolist()]
        return words[texts]

    return words_of


def _is_surely_part(part: Gap, whole: Gap) -> bool:
    """Say whether all of a part's interval lies on the same side of 0 as the whole gap."""
    return all(end * whole.value > 0 for end in part.intervals[Claim.THESE])
