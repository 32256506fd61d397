import gc
import os
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from annotation import limits
from annotation.campaigns.settings import SETTINGS
from annotation.criteria.default import QUALITY
from annotation.criteria.kinds import main_of
from models_core.files.source import UserFile
from rejoinder import startup
from rejoinder.commands import options
from rejoinder.commands.scorers import judge, scorers
from rejoinder.commands.trials import report_fills

if TYPE_CHECKING:
    from annotation.campaigns.models import Campaign


def _settings(command: Callable[..., None]) -> Callable[..., None]:
    """Add an option for each of a campaign's settings."""
    for name, setting in reversed(SETTINGS.items()):
        flag = setting.option or f"--{name.replace('_', '-')}"
        other = click.FLOAT if setting.is_fraction else None
        choice = click.Choice(list(setting.choices)) if setting.choices else other
        command = click.option(
            f"{flag}/--no-{flag[2:]}" if isinstance(setting.default, bool) else flag,
            name,
            type=click.IntRange(*setting.bounds) if setting.bounds else choice,
            default=setting.default,
            show_default=bool(setting.default),
            help=f"{setting.label}.",
        )(command)
    return command


@click.group()
def campaign() -> None:
    """Create and open campaigns, and upload or export labels."""


campaign.add_command(scorers)
campaign.add_command(judge)


@campaign.command()
@click.argument("slug")
@click.option(
    "--responses", type=options.USER_FILE, multiple=True, help="Your systems' own. Repeatable."
)
@click.option("--posts", type=options.USER_FILE, help="Needed only without --responses.")
@click.option(
    "--system",
    "systems",
    multiple=True,
    metavar="MODEL[:SYSTEM]",
    help="A model to fill it with. Repeatable.",
)
@click.option("--sample", type=click.IntRange(1), help="Use this many of the posts, at random.")
@click.option("--seed", type=int, default=0, show_default=True, help="Of the sample and the order.")
@click.option(
    "--depth",
    type=click.IntRange(1, limits.MAX_RANK),
    default=limits.MAX_RANK,
    help="Responses from each system, at most.",
)
@click.option(
    "--paper-protocol", is_flag=True, help="The ERM paper's systems, sample and settings."
)
@click.option("--practice", type=options.USER_FILE, help="Responses to practise on, with labels.")
@click.option("--checks", type=options.USER_FILE, help="Hidden responses with known labels.")
@click.option(
    "--labelers",
    type=click.IntRange(0, limits.MAX_NEW_LABELERS),
    default=limits.DEFAULT_OVERLAP,
    show_default=True,
)
@_settings
@click.option(
    "--guidelines-file", type=options.USER_FILE, help="Further guidelines, from a text file."
)
@click.option(
    "--measure", default="", help="The main measure, such as mean, acceptable@5 or strength."
)
@click.option(
    "--compare", "main_comparison", nargs=2, metavar="FIRST SECOND", help="The main comparison."
)
@click.option(
    "--accept-findings", is_flag=True, help="Open it even if the files could give a system away."
)
@click.option("--draft", is_flag=True, help="Leave it a draft, to look over on the site.")
@options.criteria
@options.scale
@options.acceptable_from
@options.beam
@options.reading
@options.as_json
def create(
    *,
    systems: tuple[str, ...],
    criteria: UserFile | str | None,
    scale: str | None,
    acceptable_from: str | None,
    guidelines: str,
    guidelines_file: UserFile | None,
    measure: str,
    main_comparison: tuple[str, str] | None,
    draft: bool,
    paper_protocol: bool,
    as_json: bool,
    **plan: Any,
) -> None:
    """Create and open a campaign, and print its labelers' links.

    With trained systems, it opens once a worker has filled it. It stays a draft if the checks find
    text that could give a system away, or that looks garbled.
    """
    from annotation.criteria.definitions import chosen_criteria

    asked = chosen_criteria(criteria, scale, acceptable_from) or (QUALITY,)
    if os.path.isfile(guidelines):  # noqa: PTH113  Unlike Path's, it takes a text of any length.
        raise click.UsageError("--guidelines takes the text. For a file, use --guidelines-file.")
    if guidelines_file and not guidelines_file.text.strip():
        raise guidelines_file.error("it is empty.")
    written = [guidelines, guidelines_file.text if guidelines_file else ""]
    gc.disable()  # What is read stays in use until the command ends.
    click.get_current_context().call_on_close(gc.enable)
    startup.open_database()
    from annotation.campaigns.creation import CampaignPlan, create_campaign
    from annotation.campaigns.fills import TrainedSystem
    from annotation.campaigns.protocol import as_in_paper

    chosen = CampaignPlan(
        **plan,
        criteria=asked,
        trained=[TrainedSystem.named(name) for name in systems],
        guidelines="\n\n".join(filter(None, written)),
        main_comparison=main_comparison or (),
        open_when_ready=not draft,
    )
    chosen = as_in_paper(chosen) if paper_protocol else chosen
    if measure:
        from annotation.scoring.measures import Measure

        main = main_of(chosen.criteria)
        key = Measure.parse(measure, main, grouped=chosen.grouping and main.has_threshold).key
        chosen = replace(chosen, main_measure=key)
    _announce(create_campaign(chosen, tell=_warn), as_json=as_json)


def _warn(finding: object) -> None:
    click.echo(f"Warning: {finding}", err=True)


def _announce(made: "Campaign", *, as_json: bool) -> None:
    from annotation.campaigns.labelers import invite_link, token_of
    from annotation.campaigns.models import Stage
    from annotation.campaigns.queries import fills_with_seen_posts

    labelers = [
        {"name": labeler.name, "link": invite_link(labeler), "token": token_of(labeler)}
        for labeler in made.labelers.all()
    ]
    if len(labelers) < made.overlap:
        click.echo(f"Each post needs {made.overlap} labelers. Invite more on the site.", err=True)
    for fill in fills_with_seen_posts(made):
        _warn(
            f"the corpus of {fill.model} has {fill.seen_as_posts} of these posts as posts "
            f"and {fill.seen_as_responses} as responses, punctuation aside."
        )
    report_fills(made)
    how_to_open = f"open it on the site, or run: rejoinder campaign accept {made.slug}"
    if made.stage == Stage.OPEN:
        state = "is open"
    elif made.opens_when_filled:
        state = "opens once a worker has filled it"
        click.echo(f"If the checks find a problem in the responses, {how_to_open}", err=True)
    else:
        state = "is a draft"
        click.echo(f"Labelers get nothing until you {how_to_open}", err=True)
    if as_json:
        options.print_json({"slug": made.slug, "stage": made.stage, "labelers": labelers})
        return
    click.echo(f"{made.slug} has {made.posts.count():,} posts and {state}.")
    for labeler in labelers:
        click.echo(f"{labeler['name']}  {labeler['link']}")


@campaign.command()
@click.argument("slug")
@click.option(
    "--by-system", is_flag=True, help="Also print each system's style. Not if you will label."
)
def review(slug: str, *, by_system: bool) -> None:
    """Print what the checks find in a campaign's posts and responses."""
    startup.open_database()
    from annotation.campaigns.access import campaign_named
    from annotation.campaigns.review import review as review_of

    reviewed = review_of(campaign_named(slug))
    for finding in reviewed.findings:
        click.echo(f"{finding} Posts: {', '.join(finding.posts)}" if finding.posts else finding)
    if not reviewed.findings:
        click.echo("The checks find nothing.")
    style = reviewed.style
    if style and (by_system or style.guessing.is_guessable):
        click.echo("\n".join(["", *style.sentences, ""]))
        hint = "To see each system's style, add --by-system. Do not if you will label."
        click.echo("\n".join(map(str, style.systems)) if by_system else hint)
    elif by_system:
        click.echo("Too few posts have a response from two or more systems to compare styles.")


@campaign.command()
@click.argument("slug")
def accept(slug: str) -> None:
    """Open a draft, or deal an addition that waits, whatever the checks have found."""
    startup.open_database()
    from annotation.campaigns.access import campaign_named
    from annotation.labelling.release import deal

    for finding in deal(campaign_named(slug), who="", accepting=True):
        click.echo(f"Accepted: {finding}")
    click.echo(f"{slug} is {campaign_named(slug).stage}, and nothing in it waits.")


@campaign.command()
@click.argument("slug")
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["csv", "jsonl", "xlsx", "archive"]),
    default="csv",
    show_default=True,
)
@click.option("--identities", is_flag=True, help="In the archive, say who the labelers are.")
@click.option("--pairs", is_flag=True, help="Write the votes of a campaign that also has ratings.")
def export(slug: str, format_name: str, identities: bool, pairs: bool) -> None:
    """Write the counted labels, or the whole archive as a zip file, to standard output."""
    if identities and format_name != "archive":
        raise click.UsageError("--identities needs --format archive.")
    startup.open_database()
    from annotation.campaigns.access import campaign_named
    from annotation.results.about import usual_choice
    from annotation.results.archiving import campaign_archive
    from annotation.results.queries import campaign_study
    from annotation.scoring.exports.rows import export_labels, export_pairs

    named = campaign_named(slug)
    if pairs and not named.has_pairs:
        raise click.UsageError(f"{slug} has no pairs.")
    if format_name == "archive":
        click.echo(campaign_archive(named, usual_choice(named), identities=identities), nl=False)
    else:
        write = export_pairs if pairs else export_labels
        click.echo(write(campaign_study(named), format_name), nl=False)


@campaign.command()
@click.argument("slug")
@click.argument("file", metavar="LABELS", type=options.USER_FILE)
@click.option("--title", default="", help="By default, SLUG.")
@click.option(
    "--scores", type=options.USER_FILE, multiple=True, help="Metrics' or judges'. Repeatable."
)
@options.criteria
@options.labels_scale
@options.acceptable_from
@options.reading
def upload(
    slug: str, file: UserFile, title: str, scores: tuple[UserFile, ...], **named: Any
) -> None:
    """Give a dashboard to labels that were collected elsewhere, or to a campaign's archive."""
    startup.open_database()
    from annotation.accounts.links import absolute_link
    from annotation.results.uploads import upload_labels
    from annotation.scoring.labels_file import LabelOptions

    path = upload_labels(file, LabelOptions(**named), slug=slug, title=title, scores=scores)
    click.echo(absolute_link(path))
