from dataclasses import replace
from typing import Any

import click

from annotation.scale import Scale
from models_core.files.source import UserFile
from rejoinder.commands import options

_NO_CUTTING = 10_000  # A width at which Rich never shortens a name to fit.


@click.command()
@click.argument("file", metavar="LABELS", type=options.USER_FILE)
@options.scale
@options.acceptable_from
@click.option("--recall-pool", metavar="SYSTEM", multiple=True, help="Repeatable. By default, all.")
@options.as_json
def score(
    *,
    file: UserFile,
    scale: str,
    acceptable_from: str | None,
    recall_pool: tuple[str, ...],
    as_json: bool,
) -> None:
    """Compute a study's figures from a labels file."""
    from annotation.results.labels_file import read_labels
    from annotation.results.report import build_report

    study = read_labels(file, Scale.parse(scale, acceptable_from))
    if unknown := set(recall_pool).difference(study.systems):
        raise file.error(f"it has no system named {min(unknown)}.")
    report = build_report(replace(study, recall_pool=recall_pool))
    if as_json:
        options.print_json(report)
    else:
        _print_tables(report)


def _print_tables(report: dict[str, Any]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    from annotation.results.table import shows_own_posts, table_one

    console = Console(markup=False, highlight=False, emoji=False, width=_NO_CUTTING)
    console.print("{labels:,} labels by {labelers:,} labelers on {posts:,} posts.".format(**report))
    own_posts = shows_own_posts(report, asked=False)
    if own_posts:
        console.print(
            "No post has every system's answer, so each system is scored on its own posts."
        )
    elif (common := report["common_posts"]["posts"]) < report["posts"]:
        console.print(f"The tables cover the {common:,} posts that every system answered.")

    # A table for each group of columns, as all of them would not fit a terminal.
    table = table_one(report, own_posts=own_posts)
    for index, group in enumerate(table.groups):
        shown = Table(group.title, box=box.SIMPLE_HEAD, show_edge=False)
        for heading in group.headings:
            shown.add_column(heading, justify="right", no_wrap=True)
        for name, row in table.rows.items():
            shown.add_row(name, *(cell.text for cell in row[index]))
        console.print("", shown)
    for reason in table.reasons:
        console.print(f"– {reason}")

    agreement = report["agreement"]
    if "undefined" in agreement:
        console.print(f"\nAgreement is undefined. {agreement['undefined']}")
    else:
        line = "\nFleiss' kappa {fleiss_kappa:.4f}, ordinal alpha {krippendorff_alpha:.4f}"
        console.print(f"{line}, on {{units:,}} responses.".format(**agreement))
