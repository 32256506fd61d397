from pathlib import Path
from typing import Any

import click
from rich.progress import Progress, TaskID

from models_core.card import Epoch
from models_core.catalogue import RECIPES, SIZES, SYSTEMS, systems_served_by
from models_core.corpus import read_corpus
from models_core.files.dialogues import PARALLEL
from models_core.settings import MAX_EPOCHS, MAX_SEED, TrainingSettings
from models_core.training.observer import Observer
from rejoinder.commands import options
from rejoinder.commands.progress import progress_bar

_COLLAPSES = {
    "mechanisms": "The mechanisms have collapsed: a few of them explain nearly every pair.",
    "expected_k": "Expected K has collapsed: it is much the same for every post.",
}


@click.command()
@click.argument(
    "paths", metavar="CORPUS...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option("--system", type=click.Choice(list(SYSTEMS)), required=True)
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), required=True)
@click.option(
    "--size", type=click.Choice(list(SIZES)), default=TrainingSettings.size, show_default=True
)
@click.option(
    "--epochs", type=click.IntRange(1, MAX_EPOCHS), help="At most. The default depends on the size."
)
@click.option("--seed", type=click.IntRange(0, MAX_SEED), default=0, show_default=True)
@click.option(
    "--recipe", type=click.Choice(RECIPES), default=TrainingSettings.recipe, show_default=True
)
@click.option(
    "--reuse", type=options.CHECKPOINT_FOLDER, help="A checkpoint whose parts to copy in."
)
@options.device
@options.reading
@options.as_json
def train(
    *,
    paths: tuple[Path, ...],
    out: Path,
    reuse: Path | None,
    device: str,
    as_json: bool,
    **settings: Any,
) -> None:
    """Train a system on a corpus. The same command resumes a stopped run."""
    files = [options.user_file(path) for path in _with_their_responses(paths)]
    corpus = read_corpus(*files)
    for file in files:
        options.tell_notes(file)
    click.echo(f"{corpus.name}: {len(corpus.pairs):,} pairs.", err=True)
    from models_core.training import trainer

    with progress_bar() as bar:
        display = _Display(bar)
        card = trainer.train(
            corpus,
            out,
            TrainingSettings(**settings),
            reusing=reuse,
            observer=display,
            device=device,
        )
    if card.validation and not display.trained:
        click.echo(
            "No network was trained: each has had its epochs, stopped early, "
            "or has no resume file to go on from.",
            err=True,
        )
    if as_json:
        options.print_json({"out": str(out)} | card.summary())
    else:
        click.echo(f"{out} answers as: {', '.join(systems_served_by(card.stored_parts))}.")


def _with_their_responses(paths: tuple[Path, ...]) -> list[Path]:
    beside = [path.with_suffix(PARALLEL[path.suffix]) for path in paths if path.suffix in PARALLEL]
    return list(dict.fromkeys([*paths, *filter(Path.exists, beside)]))


class _Display(Observer):
    def __init__(self, bar: Progress) -> None:
        self.bar, self.trained = bar, False
        self.tasks: dict[str, TaskID] = {}

    def began(self, networks: list[str]) -> None:
        self.tasks = {part: self.bar.add_task(f"Training {part}", total=None) for part in networks}

    def stepped(self, part: str, step: int, steps: int) -> None:
        self.trained = True
        self.bar.update(self.tasks[part], completed=step, total=steps)

    def finished_epoch(self, part: str, epoch: Epoch) -> None:
        line = f"{part}, epoch {epoch.number}: training loss {epoch.training_loss:.3f}"
        if found := epoch.validation:
            line += f", validation loss {found.loss:.3f}"
            if found.mechanisms_in_use is not None:
                line += f", {found.mechanisms_in_use} mechanisms in use"
            if found.expected_k_mean is not None:
                line += (
                    f", expected K {found.expected_k_mean:.1f} ± {found.expected_k_deviation:.1f}"
                )
            line += "".join(f"\n  {_COLLAPSES[kind]}" for kind in found.collapsed)
        self.bar.console.print(line)
