from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from rejoinder import startup
from rejoinder.commands import options

Command = TypeVar("Command", bound=Callable[..., Any])


def _repeatable(name: str, parameter: str, meaning: str) -> Callable[[Command], Command]:
    return click.option(
        name, parameter, metavar="SYSTEM", multiple=True, help=f"{meaning} Repeatable."
    )


@click.command()
@click.argument("file", metavar="LABELS", type=options.USER_FILE)
@options.criteria
@options.labels_scale
@options.acceptable_from
@click.option("--criterion", metavar="NAME", help="Report this one alone, and not all.")
@click.option("--category", metavar="NAME", help="Count only the posts of this category.")
@_repeatable("--system", "systems", "Show only these. The others still count.")
@_repeatable("--recall-pool", "recall_pool", "Take recall against these, not all.")
@_repeatable("--elastic", "elastic", "Set its whole lists against others' best k.")
@click.option(
    "--seed-of",
    type=(str, str),
    metavar="SYSTEM NAME",
    multiple=True,
    help="Average SYSTEM with the other seeds of NAME. Repeatable.",
)
@click.option("--measure", help="To compare on, such as acceptable@5, f1, level:Good or win_rate.")
@click.option("--compare", type=(str, str), metavar="A B", help="By default, the best two.")
@click.option(
    "--posts",
    type=click.Choice(["common", "own", "bad"]),
    help="If systems skipped posts: use those all answered, each one's own, or count them bad.",
)
@click.option(
    "--claim",
    type=click.Choice(["these_labelers", "other_labelers"]),
    help="Whom the tables' intervals speak for.",
)
@click.option(
    "--with-excluded/--without-excluded", default=None, help="An archive's excluded labelers."
)
@click.option("--seed", type=click.IntRange(0), help="Of the resamples for the best fixed k.")
@click.option(
    "--scores",
    type=options.USER_FILE,
    multiple=True,
    help="Metrics' or judges' scores or votes, to check against the labels. Repeatable.",
)
@click.option(
    "--assist", metavar="SCORER", help="Also estimate the figures over all posts, with its help."
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Also write every table and figure to this folder.",
)
@click.option(
    "--preferences",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write prompt, chosen and rejected to this file, as JSON Lines to train on.",
)
@click.option("--chat", is_flag=True, help="Write the preferences as messages, and never as texts.")
@options.reading
@options.as_json
def score(
    *, out: Path | None, preferences: Path | None, chat: bool, as_json: bool, **asked: Any
) -> None:
    """Compute a study's figures from a labels file, a pairs file or a campaign's archive."""
    from annotation.scoring.score_file import score_file
    from rejoinder.commands.terminal import print_results

    if chat and not preferences:
        raise click.UsageError("--chat needs --preferences.")
    startup.collect_garbage_rarely()
    results = score_file(**asked)
    for warning in results.save(out) if out else ():
        click.echo(f"Warning: {warning}", err=True)
    if preferences:
        results.preferences.save(preferences, chat=chat)
        click.echo(f"{preferences}: {results.preferences.counts.told()}", err=True)
    if as_json:
        options.print_json(results.report())
    else:
        print_results(results)
