"""The chart of how a study's bounds closed in as its judgments grew."""

from collections.abc import Callable

from annotation.scoring.analysis import Analysis
from annotation.scoring.cautions import marks
from annotation.scoring.charts import Chart, Guide, Look, Panel, Point, Series
from annotation.scoring.stopping.findings import Findings
from annotation.scoring.stopping.sentences import written_margin
from annotation.scoring.tables.notes import criterion_notes
from annotation.stats.sequential.progression import Interim
from annotation.stats.sequential.rule import Goal
from models_core.errors import gettext as _

_HEADROOM = 4  # The first bounds are so wide that they would flatten the last ones.


def closing_chart(analysis: Analysis, findings: Findings) -> Chart | None:
    """Draws the bounds that decide against the judgments spent. None until there is a bound."""
    make = _against_leader if findings.rule.goal == Goal.BEST else _of_pair
    panel, notes = make(analysis, findings)
    if not panel.series:
        return None
    panel.window = _window(panel)
    notes = [
        *criterion_notes(analysis.study),
        *notes,
        _("The bounds are for these labelers, and hold however often anyone looks."),
    ]
    return Chart("closing", [panel], _("How the gaps close"), " ".join(marks(analysis)), notes, [])


def _against_leader(analysis: Analysis, findings: Findings) -> tuple[Panel, list[str]]:
    measure, pick = findings.measure, findings.pick or ""

    def series(name: str) -> Series:
        def point(look: Interim) -> Point | None:
            most = findings.most_ahead(name, look)
            return None if most is None else Point(look.judgments, *[most * measure.factor] * 3)

        return _series(analysis, findings, name, point)

    every = [series(name) for name in findings.rivals if name not in analysis.hidden]
    title = _("The most by which each could be better than {pick}, on {measure}")
    panel = Panel(
        measure.key,
        _in_units(title.format(pick=pick, measure=measure.title), findings),
        [each for each in every if each.points],
        guides=_margins(findings, 1),
    )
    notes = [
        _("The goal is met once every line has ended or is below the margin, which is dashed."),
        *[_("A cross marks where a system was dropped.")] * bool(findings.drops),
    ]
    if len(findings.course.decisions) > len(findings.drops):
        notes.append(_("A line is level while its system is set aside."))
    return panel, notes


def _of_pair(analysis: Analysis, findings: Findings) -> tuple[Panel, list[str]]:
    measure, (first, second) = findings.measure, findings.entered

    def point(look: Interim) -> Point | None:
        if (ends := findings.bounds(first, second, look)) is None:
            return None
        figures = float(look.value[findings.rule.named]), *ends
        return Point(look.judgments, *(measure.factor * each for each in figures))

    series = _series(analysis, findings, first, point)
    series.name = f"{first} − {second}"
    title = _("{first} less {second}, on {measure}").format(
        first=first, second=second, measure=measure.with_direction(measure.title)
    )
    panel = Panel(
        measure.key,
        _in_units(title, findings),
        [series] * bool(series.points),
        guides=_margins(findings, 1, -1),
    )
    goal = _("The goal is met once the band leaves out 0, or lies between the dashed margins.")
    return panel, [_("The line is the gap, and the band lies between its bounds."), goal]


def _series(
    analysis: Analysis, findings: Findings, name: str, point: Callable[[Interim], Point | None]
) -> Series:
    drop = findings.drops.get(name)
    looks = (each for each in findings.progression.looks if not drop or each.posts <= drop.posts)
    styles = {entry.name: entry.style for entry in analysis.all_entries}
    points = [found for found in map(point, looks) if found]
    return Series(name, Look.at(styles.get(name, 0)), points, is_cut_off=bool(drop))


def _margins(findings: Findings, *signs: int) -> list[Guide]:
    margin, label = findings.rule.margin * findings.measure.factor, _("Margin: %s")
    return [Guide(sign * margin, label % written_margin(findings) * (sign > 0)) for sign in signs]


def _in_units(title: str, findings: Findings) -> str:
    return _("%s, in points") % title if findings.measure.in_percent else title


def _window(panel: Panel) -> tuple[float, float]:
    """Chooses the values to show: all the last points and the margins, and the earlier if near."""
    needed = [0, *(guide.value for guide in panel.guides)]
    needed += [end for series in panel.series for end in series.points[-1][1:]]
    every = [end for series in panel.series for point in series.points for end in point[1:]]
    low, high = min(needed), max(needed)
    span = (high - low) or 1
    low = min(low, max(min(every), low - _HEADROOM * span))
    high = max(high, min(max(every), high + _HEADROOM * span))
    return low - span / 10, high + span / 10
