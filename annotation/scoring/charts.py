"""What each chart shows, for the page and for print alike."""

from statistics import median
from typing import Literal, NamedTuple

from msgspec import Struct

from annotation.scoring.analysis import Analysis, Entry, Figure
from annotation.scoring.cautions import cautions, marks
from annotation.scoring.colours import coloured_bands
from annotation.scoring.measures import Measure
from annotation.scoring.rating_analysis import RatingAnalysis
from annotation.scoring.registry import Section, share_of_band
from annotation.scoring.tables.notes import (
    criterion_notes,
    interval_notes,
    seed_notes,
)
from annotation.scoring.tables.systems import depth_measures, recall_notes
from models_core.errors import gettext as _

MAX_BANDS = 5
"""With more systems than this, bands would hide the lines."""

# Okabe and Ito's colours for colour-blind readers, with wine in place of a yellow too pale to see.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#882255", "#333333")
_MARKERS = ("circle", "square", "triangle", "diamond")


class Look(NamedTuple):
    colour: str
    marker: str
    hollow: bool

    @classmethod
    def of(cls, entry: Entry) -> "Look":
        return cls.at(entry.style)

    @classmethod
    def at(cls, place: int) -> "Look":
        """No two of the first 64 are alike, and those of one colour differ in shape and fill."""
        lap, colour = divmod(place, len(_COLOURS))
        marker = _MARKERS[(colour + lap + lap // len(_MARKERS)) % len(_MARKERS)]
        return cls(_COLOURS[colour], marker, lap % 2 == 1)


class Point(NamedTuple):
    k: int
    value: float
    low: float
    high: float


class Series(Struct):
    name: str
    style: Look
    points: list[Point]
    flat: bool = False
    """A reference line: its one point holds at every k."""
    is_cut_off: bool = False
    """Whether it ends where its system was dropped."""


class Guide(NamedTuple):
    """A dashed line across a panel."""

    value: float
    label: str


class Panel(Struct):
    key: str
    title: str
    series: list[Series]
    colour: str = ""
    guides: list[Guide] = []
    window: tuple[float, float] | None = None
    """The least and the greatest value to show, if that is not all."""

    @property
    def deepest(self) -> int:
        return max((point.k for series in self.series for point in series.points), default=1)

    @property
    def logarithmic(self) -> bool:
        """Whether k is best shown so, as most lists would be crowded into a corner."""
        depths = [each.points[-1].k for each in self.series if each.points and not each.flat]
        return bool(depths) and self.deepest >= 3 * median(depths) > 3

    @property
    def depth_ticks(self) -> list[int]:
        if self.logarithmic:
            return [k for k in (1, 2, 3, 5, 10, 25, 50, 100, 250, 1000) if k <= self.deepest]
        step = next(each for each in (1, 2, 5, 10, 25, 50, 100) if self.deepest <= 10 * each)
        return sorted({1, *range(step, self.deepest + 1, step)})


class Chart(Struct):
    kind: Literal["depth", "ranking", "levels", "closing"]
    panels: list[Panel]
    title: str
    stamp: str
    notes: list[str]
    """What the points rest on, and what their intervals claim."""
    cautions: list[str]


def depth_chart(analysis: RatingAnalysis) -> Chart:
    def series(entry: Entry, measure: Measure) -> Series:
        curve = analysis.curve(entry, measure.kind)
        return _series(analysis, entry, measure, curve[-1:] if entry.elastic else curve)

    measures = depth_measures(analysis)
    panels = [
        Panel(each.key, _axis(each), [series(entry, each) for entry in analysis.entries])
        for each in measures
    ]
    notes = [_("Each list is cut to rank k.")]
    if any(entry.elastic for entry in analysis.entries):
        notes.append(_("A dashed line is an elastic system, with its whole lists."))
    if analysis.measure.at(None) not in measures:
        notes.append(_("%s has no depth, so it is not drawn.") % analysis.measure.title)
    notes += [*interval_notes(analysis), *recall_notes(analysis)]
    return _chart(analysis, "depth", panels, _("Figures against k"), notes)


def ranking_chart(analysis: Analysis) -> Chart:
    measure = analysis.measure
    panel, notes = _ranked(analysis, measure), interval_notes(analysis)
    if isinstance(analysis, RatingAnalysis) and measure.kind.needs_pool:
        notes += recall_notes(analysis)
    return _chart(analysis, "ranking", [panel], panel.title, notes)


def levels_chart(analysis: RatingAnalysis) -> Chart:
    """Shows each system's share of answers at each level, or in each band of a slider."""
    depth, panels, notes = analysis.measure.depth, [], []
    shares = {each.kind.symbol: each for each in analysis.measures_in(Section.LEVELS)}
    for band, colour in coloured_bands(analysis.scale, analysis.study.arrays.value):
        measure = (shares.get(band.name) or Measure(share_of_band(band))).at(depth)
        ranked = _ranked(analysis, measure)
        # A band is no measure that a reader can choose, so it leads to the chosen one.
        key = ranked.key if shares else analysis.measure.key
        panels.append(Panel(key, band.name, ranked.series, colour))
    title = _("Level shares") if shares else _("Shares of answers")
    if not shares:
        notes.append(
            _(
                "Each band holds as near a fifth of all the answers as ties allow. The worst "
                "comes first."
            )
        )
    return _chart(analysis, "levels", panels, title + (f" (k = {depth})" if depth else ""), notes)


def _ranked(analysis: Analysis, measure: Measure) -> Panel:
    series = [
        _series(analysis, entry, measure, [analysis.figure(entry, measure)])
        for entry in analysis.ranking
    ]
    return Panel(measure.key, _axis(measure), series)


def _series(analysis: Analysis, entry: Entry, measure: Measure, figures: list[Figure]) -> Series:
    points = []
    for k, figure in enumerate(figures, 1):
        if figure.value is not None:
            ends = figure.intervals.get(analysis.choice.claim, (figure.value, figure.value))
            points.append(Point(k, *(each * measure.factor for each in (figure.value, *ends))))
    return Series(entry.name, Look.of(entry), points, entry.elastic)


def _axis(measure: Measure) -> str:
    return measure.with_direction(f"{measure.title}, %" if measure.in_percent else measure.title)


def _posts_note(analysis: Analysis) -> str:
    counts = {entry.name: analysis.rated_posts_of(entry) for entry in analysis.ranking}
    if len(set(counts.values())) == 1:
        if (posts := max(counts.values())) == 1:
            return _("Each system is scored on one post.")
        return _("Each system is scored on %d posts.") % posts
    if analysis.study.criterion.compares:  # Where pairs are drawn, hardly two counts are equal.
        ends = {"least": min(counts.values()), "most": max(counts.values())}
        return _("Each system has votes on {least:,} to {most:,} posts.").format(**ends)
    each = ", ".join(f"{name} ({count})" for name, count in counts.items())
    return _("Posts on which each system is scored: %s.") % each


def _chart(
    analysis: Analysis,
    kind: Literal["depth", "ranking", "levels"],
    panels: list[Panel],
    title: str,
    notes: list[str],
) -> Chart:
    notes = [*criterion_notes(analysis.study), _posts_note(analysis), *notes, *seed_notes(analysis)]
    return Chart(kind, panels, title, " ".join(marks(analysis)), notes, cautions(analysis))
