"""The ERM paper's Table 1, for the dashboard and the terminal alike."""

from dataclasses import dataclass
from typing import NamedTuple

from annotation.results.report import Json, gettext_noop

TOP = 5

_NOT_THAT_DEEP = gettext_noop("The system has no labelled response at this rank.")


class Cell(NamedTuple):
    text: str
    reason: str = ""
    """Why there is no figure."""


class Group(NamedTuple):
    title: str
    headings: list[str]
    translatable: bool = False
    """Whether the headings are our words, and not symbols or the user's."""


@dataclass(frozen=True)
class Table:
    groups: list[Group]
    rows: dict[str, list[list[Cell]]]
    """Each system's cells, group by group."""

    @property
    def reasons(self) -> list[str]:
        cells = (cell for row in self.rows.values() for group in row for cell in group)
        return list(dict.fromkeys(cell.reason for cell in cells if cell.reason))


def table_one(report: Json, *, own_posts: bool) -> Table:
    """By default on the posts that all systems answered, so that skipping gains nothing."""
    systems = report["systems"] if own_posts else report["common_posts"]["systems"]
    reached = [min(TOP, len(each["acceptable_at"])) for each in systems.values()] or [1]
    depths = [str(k) for k in range(1, max(reached) + 1)]
    # A depth that every system reaches comes first, as only there can all be compared.
    diversity_depths = [str(k) for k in sorted({min(reached), max(reached)})]
    grouped = report["settings"]["recall_pool"] is not None

    groups = [
        Group(gettext_noop("Percent acceptable"), [f"@{k}" for k in depths]),
        Group(gettext_noop("Percent of whole list"), report["settings"]["scale"]),
    ]
    if grouped:
        groups.append(
            Group(
                gettext_noop("Diversity"), [*(f"P@{k}" for k in diversity_depths), "P", "R", "F1"]
            )
        )
    groups.append(
        Group(
            gettext_noop("Lists"),
            [gettext_noop("Length"), gettext_noop("Posts")],
            translatable=True,
        )
    )

    rows = {}
    for name, figures in systems.items():
        row = [
            [_percent(figures["acceptable_at"].get(k)) for k in depths],
            [_percent(share) for share in figures["levels"].values()],
        ]
        if grouped:
            why = figures.get("undefined", _NOT_THAT_DEEP)
            cut = [figures["diversity_at"].get(k, {}).get("precision") for k in diversity_depths]
            row.append(
                [_share(precision, _NOT_THAT_DEEP) for precision in cut]
                + [_share(v, why) for v in figures["diversity"].values()]
            )
        answered = report["systems"][name]["posts"]
        row.append([Cell(f"{figures['mean_list_length']:.1f}"), Cell(str(answered))])
        rows[name] = row
    return Table(groups, rows)


def shows_own_posts(report: Json, *, asked: bool) -> bool:
    return asked or not report["common_posts"]["posts"]


def _percent(share: float | None) -> Cell:
    return Cell("–", _NOT_THAT_DEEP) if share is None else Cell(f"{100 * share:.2f}")


def _share(share: float | None, reason: str) -> Cell:
    return Cell("–", reason) if share is None else Cell(f"{share:.4f}")
