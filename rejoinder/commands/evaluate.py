from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from models_core.card import checked_file, read_card
from models_core.catalogue import SYSTEMS, served_system, systems_served_by
from models_core.errors import UserError
from models_core.files.source import UserFile
from models_core.text.posts import PostText, read_posts
from rejoinder.commands import options
from rejoinder.library.progress import progress_bar

if TYPE_CHECKING:
    from annotation.scoring.evaluation import Entrant
    from annotation.scoring.labels_file import LabelsFile
    from models_core.text.vectors import WordVectors

_EXISTING = click.Path(exists=True, path_type=Path)


@click.command()
@click.argument("sources", metavar="[SOURCE]...", nargs=-1, type=_EXISTING)
@click.argument("file", metavar="POSTS", type=options.USER_FILE)
@click.option(
    "--system",
    "systems",
    type=click.Choice([*SYSTEMS, "all"]),
    multiple=True,
    help="Repeatable. By default, the one that each checkpoint was trained as.",
)
@click.option(
    "--vectors",
    type=_EXISTING,
    help="A checkpoint, or word2vec text. By default, the first checkpoint's.",
)
@click.option("--labels", type=options.USER_FILE, help="Human labels, for nG@1, P+ and nERR@10.")
@options.criteria
@click.option("--criterion", metavar="NAME", help="Of the labels. By default, the first.")
@options.labels_scale
@options.acceptable_from
@click.option("--seed", type=int, default=0, show_default=True, help="For retrieval's distractors.")
@options.beam
@options.int8
@options.device
@options.reading
@options.as_json
def evaluate(
    *,
    sources: tuple[Path, ...],
    file: UserFile,
    systems: tuple[str, ...],
    vectors: Path | None,
    labels: UserFile | None,
    criteria: UserFile | str | None,
    criterion: str | None,
    scale: str | None,
    acceptable_from: str | None,
    as_json: bool,
    **generation: Any,
) -> None:
    """Compute automatic measures against the references in POSTS.

    A SOURCE is a checkpoint's folder or a responses file.
    """
    from annotation.formats.responses_file import read_responses
    from annotation.scoring import evaluation
    from annotation.scoring.labels_file import LabelOptions

    if not sources and not labels:
        raise UserError("Name a checkpoint or a responses file before POSTS, or give --labels.")
    posts = read_posts(file, with_references=True)
    folders = [source for source in sources if source.is_dir()]
    wanted = _systems_by_folder(folders, systems)
    word_vectors = _read_vectors(vectors or next(iter(folders), None))

    found: list[tuple[str, Entrant]] = []
    for path in (source for source in sources if source not in folders):
        listed = read_responses([options.user_file(path)], posts)[1]
        found += evaluation.entrants_from(listed, posts=len(posts), source=str(path)).items()
    if labels:
        read = LabelOptions(criteria, scale, acceptable_from).read(labels, criterion=criterion)
        found += _labelled(labels, read, posts)
    for folder, names in wanted.items():
        found += _generated(folder, names, posts, **generation)

    names = [name for name, _ in found]
    entrants = {
        name if names.count(name) == 1 else f"{name} ({entrant.about['source']})": entrant
        for name, entrant in found
    }
    if len(entrants) < len(found):
        raise UserError("Two sources have the same name. Rename one.")
    report = evaluation.automatic_report(posts, entrants, word_vectors)
    if as_json:
        options.print_json(report)
    else:
        _print_report(report)


def _systems_by_folder(folders: Sequence[Path], asked: Sequence[str]) -> dict[Path, list[str]]:
    wanted = {}
    for folder in folders:
        card = read_card(folder)
        served = systems_served_by(card.stored_parts)
        names = [name for name in served if name in asked or "all" in asked]
        # With none of those asked for, this says what the checkpoint does serve.
        wanted[folder] = names or [
            served_system(next(iter(asked), card.origin.system), parts=card.stored_parts).name
        ]
    if unserved := set(asked) - {"all"}.union(*wanted.values()):
        raise UserError(f"No checkpoint that was named answers as {min(unserved)}.")
    return wanted


def _read_vectors(source: Path | None) -> "WordVectors | None":
    from models_core.text.vectors import checkpoint_vectors, read_word_vectors

    if source is None or source.is_file():
        return read_word_vectors(options.user_file(source)) if source else None
    return checkpoint_vectors(source)


def _labelled(
    file: UserFile, read: "LabelsFile", posts: Sequence[PostText]
) -> Iterator[tuple[str, "Entrant"]]:
    """Give each system of a labels file, with the measures that come from its labels."""
    from annotation.formats.responses_file import match_posts
    from annotation.scoring.choice import Choice
    from annotation.scoring.evaluation import entrants_from
    from annotation.scoring.rating_analysis import RatingAnalysis
    from annotation.scoring.rating_report import graded_measures

    has_ids = "post_id" in file.seen.roles  # Otherwise its posts are merely numbered.
    answered = read.posts if has_ids else [replace(post, key="") for post in read.posts]
    numbers = match_posts(file, answered, posts, "the posts file")
    for number, post in zip(numbers, answered, strict=True):
        posts[number].add_references(post.references)
    listed = [each._replace(post=numbers[each.post]) for each in read.listed]
    is_rated = not read.study.criterion.compares
    graded = graded_measures(RatingAnalysis(read.study, Choice())) if is_rated else {}
    for name, entrant in entrants_from(listed, posts=len(posts), source=file.name).items():
        entrant.measures = graded.get(name, {})
        if not read.study.has_texts:
            entrant.lists = [[] for _post in posts]
        yield name, entrant


def _generated(
    folder: Path,
    names: Sequence[str],
    posts: Sequence[PostText],
    *,
    seed: int,
    beam: int,
    int8: bool,
    device: str,
) -> Iterator[tuple[str, "Entrant"]]:
    from annotation.scoring.evaluation import Entrant
    from models_core.checkpoint import Checkpoint
    from models_core.generation import generate_together
    from models_core.measures.scoring import measure_scores
    from models_core.text.fingerprints import count_seen

    checkpoint = Checkpoint.load(folder, device, int8=int8)
    fingerprints = checked_file(folder, checkpoint.card, "fingerprints").read_bytes()
    seen = count_seen(fingerprints, (post.turns[-1] for post in posts))
    with progress_bar() as bar:
        stream = generate_together(
            checkpoint, [post.turns for post in posts], systems=names, beam=beam
        )
        replies = list(bar.track(stream, len(posts), description=f"Generating from {folder}"))
    for name in names:
        lists = [[response.text for response in reply[name].responses] for reply in replies]
        about = {
            "source": str(folder),
            "recipe": checkpoint.card.recipe_of(name),
            "seed": checkpoint.card.origin.seed,
            "beam": beam,
            "int8": int8,
            "posts_in_corpus": seen._asdict(),
        }
        yield name, Entrant(lists, about, measure_scores(checkpoint, name, posts, seed=seed))


def _print_report(report: dict[str, Any]) -> None:
    for name, system in report["systems"].items():
        recipe = f", recipe {system['recipe']}" if "recipe" in system else ""
        recipe += ", in int8" if system.get("int8") else ""
        answered = f"{system['posts_answered']} of {report['posts']} posts"
        click.echo(f"{name}: {answered}, from {system['source']}{recipe}")
        if any((seen := system.get("posts_in_corpus", {})).values()):
            line = "  Its corpus has {as_posts} of them as posts and {as_responses} as responses."
            click.echo(line.format(**seen))
        for key, measure in system["measures"].items():
            value = "–" if measure["value"] is None else f"{measure['value']:.4f}"
            click.echo(f"  {key:<18} {value:>9}  {measure['undefined'] or measure['signature']}")
