"""What each chart shows, for the page and for print alike. No Django here."""

from statistics import median
from typing import Literal, NamedTuple

from msgspec import Struct

from annotation.results.analysis import Analysis, Entry, Figure
from annotation.results.cautions import marks
from annotation.results.measures import Measure
from annotation.results.tables.systems import depth_measures
from annotation.scale import Scale
from annotation.stats.scores import Kind

MAX_BANDS = 5
"""With more systems than this, bands would hide the lines."""

# Okabe and Ito's colours for colour-blind readers, with wine in place of a yellow too pale to see.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#882255", "#333333")
_MARKERS = ("circle", "square", "triangle", "diamond")
_UNACCEPTABLE = ("#a8420b", "#d97a2b", "#f0b374", "#f9dcb8")
_ACCEPTABLE = ("#0b4f85", "#3f87bf", "#8fbfe0", "#c9e0f0")


class Style(NamedTuple):
    colour: str
    marker: str
    hollow: bool

    @classmethod
    def of(cls, entry: Entry) -> "Style":
        """No two of the first 64 are alike, and those of one colour differ in shape and fill."""
        lap, colour = divmod(entry.style, len(_COLOURS))
        marker = _MARKERS[(colour + lap + lap // len(_MARKERS)) % len(_MARKERS)]
        return cls(_COLOURS[colour], marker, lap % 2 == 1)


class Point(NamedTuple):
    k: int
    value: float
    low: float
    high: float


class Series(Struct):
    name: str
    style: Style
    points: list[Point]
    flat: bool = False
    """A reference line: its one point holds at every k."""


class Panel(Struct):
    key: str
    title: str
    series: list[Series]
    colour: str = ""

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
    kind: Literal["depth", "ranking", "levels"]
    panels: list[Panel]
    stamp: str


def depth_chart(analysis: Analysis) -> Chart:
    def series(entry: Entry, measure: Measure) -> Series:
        curve = analysis.curve(entry, measure.kind)
        return _series(analysis, entry, measure, curve[-1:] if entry.elastic else curve)

    panels = [
        Panel(measure.key, _axis(measure), [series(entry, measure) for entry in analysis.entries])
        for measure in depth_measures(analysis)
    ]
    return _chart(analysis, "depth", panels)


def ranking_chart(analysis: Analysis) -> Chart:
    return _chart(analysis, "ranking", [_ranked(analysis, analysis.measure)])


def levels_chart(analysis: Analysis) -> Chart:
    scale, panels = analysis.study.scale, []
    for level, colour in enumerate(level_colours(scale)):
        measure = Measure(Kind("level", level), scale, analysis.measure.depth)
        panels.append(Panel(measure.key, measure.title, _ranked(analysis, measure).series, colour))
    return _chart(analysis, "levels", panels)


def level_colours(scale: Scale) -> list[str]:
    """Orange for the levels that are not acceptable and blue for the rest, darkest at the ends."""
    bad, good = scale.acceptable_from, len(scale.levels) - scale.acceptable_from
    return [*_shades(_UNACCEPTABLE, bad), *reversed(_shades(_ACCEPTABLE, good))]


def _shades(ramp: tuple[str, ...], count: int) -> list[str]:
    return [ramp[step * len(ramp) // count] for step in range(count)]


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
    return Series(entry.name, Style.of(entry), points, entry.elastic)


def _axis(measure: Measure) -> str:
    return f"{measure.title}, %" if measure.in_percent else measure.title


def _chart(
    analysis: Analysis, kind: Literal["depth", "ranking", "levels"], panels: list[Panel]
) -> Chart:
    return Chart(kind, panels, " ".join(marks(analysis)))
