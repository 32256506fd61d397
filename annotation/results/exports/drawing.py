"""Charts as SVG and PDF. Run as a program, it draws the chart on its standard input."""

import io
import sys
import textwrap
import warnings
from typing import Any

import matplotlib as mpl
import msgspec
import numpy as np
import regex
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from annotation.results.charts import MAX_BANDS, Chart, Panel, Series
from models_core.segmenter import has_chinese

_WIDTH = 6.3  # Inches: the text of an ACL paper.
_MARKERS = {"circle": "o", "square": "s", "triangle": "^", "diamond": "D"}
_CHINESE_FONTS = {
    *("Noto Sans CJK SC", "Noto Sans SC", "Source Han Sans SC"),
    *("Microsoft YaHei", "PingFang SC", "Hiragino Sans GB", "WenQuanYi Zen Hei"),
}
_LONGEST_NAME = 32


def draw(chart: Chart, format_name: str) -> bytes:
    installed = set(fontManager.get_font_names())
    settings: dict[Any, Any] = {
        "font.family": ["DejaVu Sans", *sorted(installed & _CHINESE_FONTS), "sans-serif"],
        "font.size": 8,
        "text.parse_math": False,
        # Publishers dislike Type 3, but most Chinese fonts cannot be embedded as TrueType.
        "pdf.fonttype": 3 if has_chinese(repr(chart)) else 42,
        "svg.fonttype": "none",
        "svg.hashsalt": "rejoinder",
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
    data = io.BytesIO()
    with mpl.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("error" if format_name == "pdf" else "ignore", "Glyph .* missing")
        figure = {"depth": _by_depth, "ranking": _ranking, "levels": _levels}[chart.kind](chart)
        if chart.stamp:
            figure.suptitle(textwrap.fill(chart.stamp, 100), color="#b02a24", fontsize=8)
        undated = {"CreationDate" if format_name == "pdf" else "Date": None}
        described = {"Title": chart.stamp}
        figure.savefig(data, format=format_name, metadata=undated | described)
    return data.getvalue()


def _by_depth(chart: Chart) -> Figure:
    every = chart.panels[0].series
    rows, columns = (2, 2) if len(chart.panels) > 1 else (1, 1)
    legend_columns = max(2, min(6, 80 // (8 + max(len(each.name) for each in every))))
    height = 2.8 + 1.6 * (rows - 1) + 0.17 * -(-len(every) // legend_columns)
    figure = Figure((_WIDTH, height), layout="constrained")
    for axes, panel in zip(
        figure.subplots(rows, columns, squeeze=False).flat, chart.panels, strict=True
    ):
        _lines(axes, panel)
    keys = [Line2D([], [], **_line_style(each)) for each in every]
    names = [_short(each.name) for each in every]
    figure.legend(keys, names, loc="outside lower center", ncols=legend_columns, frameon=False)
    return figure


def _lines(axes: Axes, panel: Panel) -> None:
    for series in filter(lambda each: each.points, panel.series):
        ks, values, lows, highs = np.array(series.points).T
        if series.flat:
            ks, values = np.array([0.85, panel.deepest + 0.4]), values.repeat(2)
        axes.plot(ks, values, **_line_style(series))
        if len(panel.series) <= MAX_BANDS:
            band = axes.fill_between if len(ks) > 1 else axes.vlines
            band(
                ks, lows, highs, color=series.style.colour, alpha=0.15, linewidth=6 * (len(ks) == 1)
            )
    axes.set(title=panel.title, xlabel="k", xscale="log" if panel.logarithmic else "linear")
    axes.set_xticks(panel.depth_ticks, list(map(str, panel.depth_ticks)))
    axes.minorticks_off()
    axes.grid(axis="y", linewidth=0.3)


def _ranking(chart: Chart) -> Figure:
    [panel] = chart.panels
    figure, axes = _with_a_row_each(panel)
    for row, series in enumerate(panel.series):
        for _, value, low, high in series.points:
            axes.hlines(row, low, high, color=series.style.colour)
            axes.plot(value, row, **_line_style(series, markersize=5))
    axes.set_xlabel(panel.title)
    axes.grid(axis="x", linewidth=0.3)
    return figure


def _levels(chart: Chart) -> Figure:
    figure, axes = _with_a_row_each(chart.panels[0])
    left = np.zeros(len(chart.panels[0].series))
    for panel in chart.panels:
        shares = [series.points[0].value if series.points else 0 for series in panel.series]
        axes.barh(range(len(left)), shares, left=left, color=panel.colour, edgecolor="white")
        left = left + shares
    axes.set(xlim=(0, 100), xlabel="%")
    titles = [_short(panel.title) for panel in chart.panels]
    keys = [Patch(color=panel.colour) for panel in chart.panels]
    figure.legend(keys, titles, loc="outside lower center", ncols=5, frameon=False)
    return figure


def _with_a_row_each(panel: Panel) -> tuple[Figure, Axes]:
    figure = Figure((_WIDTH, 1.3 + 0.22 * len(panel.series)), layout="constrained")
    axes = figure.subplots()
    axes.set_yticks(range(len(panel.series)), [_short(each.name) for each in panel.series])
    axes.set_ylim(len(panel.series) - 0.4, -0.6)
    return figure, axes


def _line_style(series: Series, markersize: int = 3) -> dict[str, Any]:
    colour, marker, hollow = series.style
    return {
        "color": colour,
        "marker": _MARKERS[marker],
        "markerfacecolor": "white" if hollow else colour,
        "markersize": markersize,
        "markeredgewidth": 0.7,
        "linewidth": 1,
        "linestyle": "--" if series.flat else "-",
    }


def _short(name: str) -> str:
    """Both ends are kept, as it is often the end that differs."""
    name, half = " ".join(filter(None, regex.split(r"[\p{C}\s]", name))), _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[1 - half :]}"


if __name__ == "__main__":
    from annotation.results.exports.files import NO_GLYPH

    try:
        given = msgspec.json.decode(sys.stdin.buffer.read(), type=Chart)
        sys.stdout.buffer.write(draw(given, sys.argv[1]))
    except UserWarning:
        sys.exit(NO_GLYPH)
