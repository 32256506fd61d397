"""Charts as SVG and PDF. Run as a program, it draws the chart on its standard input."""

import io
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import matplotlib as mpl
import msgspec
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import findSystemFonts, fontManager
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.transforms import Bbox

from annotation.scoring.charts import MAX_BANDS, Chart, Panel, Series
from annotation.scoring.exports.wrapping import width_of, wrapped
from models_core.text.segmenter import has_chinese

_WIDTH = 6.3  # Inches: the text of an ACL paper.
_MARKERS = {"circle": "o", "square": "s", "triangle": "^", "diamond": "D"}
_CHINESE_FONTS = {
    *("Noto Sans CJK SC", "Noto Sans SC", "Source Han Sans SC"),
    *("Microsoft YaHei", "PingFang SC", "Hiragino Sans GB", "WenQuanYi Zen Hei"),
}
_NAME_WIDTH, _STAMP_WIDTH, _CAPTION_WIDTH = 32, 100, 110  # In Latin letters.
_LINE = 0.135  # Inches.


def draw(chart: Chart, format_name: str) -> bytes:
    chinese = has_chinese(repr(chart))
    settings: dict[Any, Any] = {
        "font.family": ["DejaVu Sans", *_chinese_fonts(look_again=chinese), "sans-serif"],
        "font.size": 8,
        "text.parse_math": False,
        # Publishers dislike Type 3, but most Chinese fonts cannot be embedded as TrueType.
        "pdf.fonttype": 3 if chinese else 42,
        "svg.fonttype": "none",
        "svg.hashsalt": "rejoinder",
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
    data = io.BytesIO()
    with mpl.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("error" if format_name == "pdf" else "ignore", "Glyph .* missing")
        makers = {"depth": _by_depth, "ranking": _ranking, "levels": _levels, "closing": _closing}
        figure = makers[chart.kind](chart)
        page = _add_words(figure, chart)
        undated = {"CreationDate" if format_name == "pdf" else "Date": None}
        described = {"Title": chart.stamp}
        figure.savefig(data, format=format_name, metadata=undated | described, bbox_inches=page)
    return data.getvalue()


def _chinese_fonts(*, look_again: bool) -> list[str]:
    if look_again and _CHINESE_FONTS.isdisjoint(fontManager.get_font_names()):
        # Matplotlib keeps its first list of fonts, which lacks any that was installed since.
        for path in set(findSystemFonts()).difference(each.fname for each in fontManager.ttflist):
            with suppress(OSError, RuntimeError):  # It cannot read every kind of font.
                fontManager.addfont(path)
    return sorted(_CHINESE_FONTS.intersection(fontManager.get_font_names()))


def _add_words(figure: Figure, chart: Chart) -> Bbox:
    """Puts a stamp above the figure and a caption below, and gives the page that holds them."""
    stamp = wrapped(chart.stamp, _STAMP_WIDTH)
    caption = wrapped(" ".join([*chart.notes, *chart.cautions]), _CAPTION_WIDTH)
    space = _LINE / 3 / figure.get_figheight()
    # A legend must be anchored, or it would move to the foot of the taller page. The layout leaves
    # no room for an anchored one, so it is done first.
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    for legend in figure.legends:
        legend.set_bbox_to_anchor((0, 0, 1, 1), figure.transFigure)
    figure.text(0.5, 1 + space, "\n".join(stamp), color="#b02a24", ha="center", va="bottom")
    figure.text(0.01, -space, "\n".join(caption), color="#444444", va="top", fontsize=7)
    above, below = (_LINE * (len(each) + 0.5) * bool(each) for each in (stamp, caption))
    return Bbox.from_extents(0, -below, _WIDTH, figure.get_figheight() + above)


def _by_depth(chart: Chart) -> Figure:
    return _with_legend(chart, _lines)


def _closing(chart: Chart) -> Figure:
    return _with_legend(chart, _bounds)


def _with_legend(chart: Chart, plot: Callable[[Axes, Panel], None]) -> Figure:
    every = chart.panels[0].series
    rows, columns = (2, 2) if len(chart.panels) > 1 else (1, 1)
    names = [_name(each.name) for each in every]
    widest = max(width_of(line) for name in names for line in name.splitlines() or [""])
    legend_columns = max(2, min(6, 80 // (8 + widest)))
    height = 2.8 + 1.6 * (rows - 1) + _row_height(names, 0.17) * -(-len(every) // legend_columns)
    figure = Figure((_WIDTH, height), layout="constrained")
    for axes, panel in zip(
        figure.subplots(rows, columns, squeeze=False).flat, chart.panels, strict=True
    ):
        plot(axes, panel)
    keys = [Line2D([], [], **_line_style(each)) for each in every]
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
    axes.set(
        title="\n".join(wrapped(panel.title, 40)),
        xlabel="k",
        xscale="log" if panel.logarithmic else "linear",
    )
    axes.set_xticks(panel.depth_ticks, list(map(str, panel.depth_ticks)))
    axes.minorticks_off()
    axes.grid(axis="y", linewidth=0.3)


def _bounds(axes: Axes, panel: Panel) -> None:
    for series in panel.series:
        judgments, values, lows, highs = np.array(series.points).T
        colour = series.style.colour
        axes.plot(judgments, values, **_line_style(series), markevery=[-1])
        axes.fill_between(judgments, lows, highs, color=colour, alpha=0.12, linewidth=0)
        if series.is_cut_off:
            axes.plot(judgments[-1], values[-1], color=colour, marker="x", markersize=8)
    axes.axhline(0, color="#586563", linewidth=0.6)
    for value, label in panel.guides:
        axes.axhline(value, color="black", linewidth=0.8, linestyle="--")
        axes.text(0.01, value, label, transform=axes.get_yaxis_transform(), va="bottom")
    axes.set(title="\n".join(wrapped(panel.title, 70)), xlabel="Judgments", ylim=panel.window)
    axes.set_xlim(left=0)
    axes.grid(axis="y", linewidth=0.3)


def _ranking(chart: Chart) -> Figure:
    [panel] = chart.panels
    figure, axes = _with_a_row_each(panel)
    for row, series in enumerate(panel.series):
        for _, value, low, high in series.points:
            axes.hlines(row, low, high, color=series.style.colour)
            axes.plot(value, row, **_line_style(series, markersize=5))
    axes.set_xlabel("\n".join(wrapped(panel.title, 2 * _NAME_WIDTH)))
    axes.grid(axis="x", linewidth=0.3)
    return figure


def _levels(chart: Chart) -> Figure:
    figure, axes = _with_a_row_each(chart.panels[0])
    left = np.zeros(len(chart.panels[0].series))
    for panel in chart.panels:
        shares = [series.points[0].value if series.points else 0 for series in panel.series]
        axes.barh(range(len(left)), shares, left=left, color=panel.colour, edgecolor="white")
        left = left + shares
    axes.set(xlim=(0, 100), xlabel=f"{chart.title}, %")
    titles = ["\n".join(wrapped(panel.title, _NAME_WIDTH // 2)) for panel in chart.panels]
    figure.set_figheight(figure.get_figheight() + _row_height(titles, 0) * -(-len(titles) // 5))
    keys = [Patch(color=panel.colour) for panel in chart.panels]
    figure.legend(keys, titles, loc="outside lower center", ncols=5, frameon=False)
    return figure


def _with_a_row_each(panel: Panel) -> tuple[Figure, Axes]:
    names = [_name(each.name) for each in panel.series]
    figure = Figure((_WIDTH, 1.1 + _row_height(names, 0.22) * len(names)), layout="constrained")
    axes = figure.subplots()
    axes.set_yticks(range(len(panel.series)), names)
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


def _name(name: str) -> str:
    """A long name takes more lines. It is never cut, as any part may be the one that differs."""
    return "\n".join(wrapped(name, _NAME_WIDTH))


def _row_height(names: list[str], of_one_line: float) -> float:
    return of_one_line + _LINE * max(name.count("\n") for name in names)


if __name__ == "__main__":
    from annotation.scoring.exports.files import NO_GLYPH

    try:
        given = msgspec.json.decode(sys.stdin.buffer.read(), type=Chart)
        sys.stdout.buffer.write(draw(given, sys.argv[1]))
    except UserWarning as warning:
        sys.stdout.write(str(warning).split()[1])  # "Glyph 20320 (...) missing" gives its number.
        sys.exit(NO_GLYPH)
