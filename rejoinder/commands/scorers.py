"""The `campaign` commands that add and remove scorers."""

import click

from models_core.files.source import UserFile
from rejoinder import startup
from rejoinder.commands import options
from rejoinder.commands.trials import report_trial


@click.command()
@click.argument("slug")
@click.option(
    "--scores", "files", type=options.USER_FILE, multiple=True, help="A file to add. Repeatable."
)
@click.option("--replace", is_flag=True, help="Let its scorers replace those of the same names.")
@click.option("--remove", metavar="SCORER", multiple=True, help="Delete one. Repeatable.")
@options.reading
@options.as_json
def scorers(
    slug: str, files: tuple[UserFile, ...], replace: bool, remove: tuple[str, ...], as_json: bool
) -> None:
    """List a campaign's metrics and judges, after adding or removing any."""
    startup.open_database()
    from annotation.campaigns.access import campaign_named
    from annotation.managing.api.scorer_serializers import ScorerSerializer
    from annotation.results.scorers.status import scorer_statuses
    from annotation.results.scorers.storage import campaign_scorers, remove_scorer
    from annotation.results.scorers.uploading import upload_scores

    campaign = campaign_named(slug)
    names = [campaign_scorers(campaign).named(name).name for name in remove]
    for stored in campaign.scorers.filter(name__in=names):
        remove_scorer(stored)
    for file in files:
        upload_scores(campaign, file, replacing=replace)
    statuses = scorer_statuses(campaign)
    if as_json:
        options.print_json(ScorerSerializer(statuses, many=True).data)
        return
    for each in statuses:
        counts = f"{each.unreadable:,} unreadable, {each.info.unmatched:,} unmatched"
        run = f"; {each.judge.run.state}. {each.judge.run.error}".strip() if each.judge else "."
        click.echo(f"{each.info.name}: {each.scores:,} model-labelled scores, {counts}{run}")
    if not statuses:
        click.echo(f"{slug} has no scorers.")


@click.command()
@click.argument("slug")
@click.argument("model")
@click.option(
    "--at-most",
    type=click.IntRange(0),
    metavar="REQUESTS",
    help="Send up to this many. Without it, they are only counted.",
)
def judge(slug: str, model: str, at_most: int | None) -> None:
    """Have a language model answer a campaign's criteria. It is asked only what is new to it."""
    startup.open_database()
    from annotation.campaigns.access import campaign_named
    from annotation.results.scorers.judges import Backlog, judge_named, start_judging

    backlog, chosen = Backlog(campaign_named(slug)), judge_named(model)
    if at_most is None:
        backlog.check()
        needed = backlog.requests(chosen)
        click.echo(f"{model} needs {needed:,} requests. To send them, add --at-most {needed}.")
        return
    requests = start_judging(backlog, chosen, at_most=at_most).requests
    click.echo(f"A worker will send {model} {requests:,} requests.")
    click.echo(f"To follow them, run: rejoinder campaign scorers {slug}", err=True)
    if error := report_trial(chosen):
        mend = f"Mend that, and then run: rejoinder model try {model}"
        click.echo(f"Warning: {error} {mend}", err=True)
