"""Where a chart's marks go on the page."""

import math
from collections.abc import Callable
from typing import NamedTuple

from annotation.scoring.charts import Chart, Panel, Point, Series
from annotation.scoring.tables.table import Cell

Json = dict[str, object]

_LEFT, _RIGHT, _TOP, _BOTTOM = 40, 390, 8, 222  # In a view box of 400 by 250.
_MOST_TICKS = 7
_EVERY_MARKER_UP_TO = 10
_NARROWEST_LABELLED = 9  # Percent of a bar.


class Axis(NamedTuple):
    low: float
    high: float

    @classmethod
    def around(cls, panel: Panel) -> "Axis":
        ends = [end for series in panel.series for point in series.points for end in point[1:]]
        low, high = min(ends, default=0), max(ends, default=1)
        if high - low < 1e-9:
            low, high = min(0, low), max(1, high)
        margin = (high - low) / 25
        return cls(low - margin, high + margin)

    def along(self, value: float, start: float, end: float) -> float:
        return round(start + (end - start) * (value - self.low) / (self.high - self.low), 1)

    def ticks(self, start: float, end: float) -> list[tuple[float, str]]:
        least = (self.high - self.low) / _MOST_TICKS
        power = 10.0 ** math.floor(math.log10(least))
        step = next(each * power for each in (1, 2, 5, 10) if each * power >= least)
        steps = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return [(self.along(n * step, start, end), f"{round(n * step, 9):g}") for n in steps]


def depth_plot(panel: Panel) -> Json:
    stretch: Callable[[float], float] = math.log if panel.logarithmic else float
    first, last = (0.85, panel.deepest * 1.1) if panel.logarithmic else (0.5, panel.deepest + 0.5)
    across, up = Axis(stretch(first), stretch(last)), Axis.around(panel)

    def x(k: float) -> float:
        return across.along(stretch(k), _LEFT, _RIGHT)

    def y(value: float) -> float:
        return up.along(value, _BOTTOM, _TOP)

    def line(series: Series) -> Json:
        points = series.points
        if series.flat:
            spans = [(x(first), points[0]), (x(last), points[0])]
        elif len(points) == 1:
            spans = [(x(points[0].k) + side, points[0]) for side in (-3, 3)]
        else:
            spans = [(x(point.k), point) for point in points]
        outline = [(at, p.low) for at, p in spans] + [(at, p.high) for at, p in reversed(spans)]
        marked = spans[-1:] if series.flat else [(x(point.k), point) for point in points]
        return {
            "series": series,
            "path": " ".join(f"{at},{y(point.value)}" for at, point in spans),
            "band": " ".join(f"{at},{y(value)}" for at, value in outline),
            "marks": [
                (at, y(p.value), panel.key if series.flat else f"{panel.key}@{p.k}", _written(p))
                for at, p in marked
                if p.k <= _EVERY_MARKER_UP_TO or p.k % 5 == 0
            ],
        }

    return {
        "title": panel.title,
        "x_ticks": [(x(k), k) for k in panel.depth_ticks],
        "y_ticks": up.ticks(_BOTTOM, _TOP),
        "lines": [line(series) for series in panel.series if series.points],
    }


def closing_plot(chart: Chart) -> Json:
    """Places bounds against judgments, in percent of the plot, so that they fit any screen."""
    [panel] = chart.panels
    assert panel.window
    across, up = Axis(0, panel.deepest * 1.03), Axis(*panel.window)

    def x(judgments: float) -> float:
        return across.along(judgments, 0, 100)

    def y(value: float) -> float:
        return up.along(value, 100, 0)

    def line(series: Series) -> Json:
        points, last = series.points, series.points[-1]
        outline = [(p.k, p.low) for p in points] + [(p.k, p.high) for p in reversed(points)]
        return {
            "series": series,
            "path": " ".join(f"{x(point.k)},{y(point.value)}" for point in points),
            "band": " ".join(f"{x(judgments)},{y(value)}" for judgments, value in outline),
            "end": (x(last.k), y(last.value)),
        }

    return {
        "chart": chart,
        "title": panel.title,
        "x_ticks": across.ticks(0, 100),
        "y_ticks": up.ticks(100, 0),
        "zero": y(0),
        "guides": [(y(guide.value), guide.label) for guide in panel.guides],
        "lines": list(map(line, panel.series)),
    }


def ranking_plot(chart: Chart, digits: int | None = None) -> Json:
    """Places the marks in percent of the width, so that they fit any screen.

    Figures are written to `digits` decimals, or else to three significant digits.
    """
    [panel] = chart.panels
    axis = Axis.around(panel)
    rows = [
        (series, [[axis.along(each, 4, 96) for each in point[1:]] for point in series.points])
        for series in panel.series
    ]
    texts = [" ".join(_written(each, digits) for each in series.points) for series in panel.series]
    return {
        "title": panel.title,
        "notes": chart.notes,
        "ticks": axis.ticks(4, 96),
        "rows": [(*row, text) for row, text in zip(rows, texts, strict=True)],
    }


def level_bars(chart: Chart) -> list[tuple[str, list[Json]]]:
    rows = []
    for row in zip(*(panel.series for panel in chart.panels), strict=True):
        start = 0.0
        parts: list[Json] = []
        for panel, series in zip(chart.panels, row, strict=True):
            share = series.points[0].value if series.points else 0
            place = {
                "start": f"{start:.2f}",
                "width": f"{share:.2f}",
                "middle": f"{start + share / 2:.2f}",
            }
            label = f"{share:.0f}" if share >= _NARROWEST_LABELLED else ""
            parts.append({"panel": panel, "label": label, "dark": _is_dark(panel.colour), **place})
            start += share
        rows.append((row[0].name, parts))
    return rows


def _written(point: Point, digits: int | None = None) -> str:
    def write(number: float) -> str:
        if digits is not None:
            return Cell.number(number, digits).text
        return f"{number:.0f}" if abs(number) >= 100 else f"{number:#.3g}".rstrip(".")

    value, low, high = map(write, point[1:])
    return value if point.low == point.high else f"{value} [{low}, {high}]"


def _is_dark(colour: str) -> bool:
    """Says whether white has more contrast on this colour than black has."""
    red, green, blue = ((channel / 255) ** 2.2 for channel in bytes.fromhex(colour[1:]))
    return bool(0.2126 * red + 0.7152 * green + 0.0722 * blue < 0.179)
