from pathlib import Path

import click
import msgspec

from models_core.card import Epoch
from models_core.catalogue import SIZES, SYSTEMS
from models_core.corpus import read_corpus
from models_core.files.source import UserFile
from models_core.settings import MAX_EPOCHS, MAX_SEED, TrainingSettings
from rejoinder.commands import options
from rejoinder.commands.progress import progress_bar


@click.command()
@click.argument("file", metavar="CORPUS", type=options.USER_FILE)
@click.option("--system", type=click.Choice(list(SYSTEMS)), required=True)
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), required=True)
@click.option(
    "--size", type=click.Choice(list(SIZES)), default=TrainingSettings.size, show_default=True
)
@click.option(
    "--epochs", type=click.IntRange(1, MAX_EPOCHS), help="At most. The default depends on the size."
)
@click.option("--seed", type=click.IntRange(0, MAX_SEED), default=0, show_default=True)
@options.device
@options.as_json
def train(
    *,
    file: UserFile,
    system: str,
    out: Path,
    size: str,
    epochs: int | None,
    seed: int,
    device: str,
    as_json: bool,
) -> None:
    """Train a system on a corpus. The same command resumes a stopped run."""
    corpus = read_corpus(file)
    skipped = f", and {corpus.skipped:,} rows left out as half empty" if corpus.skipped else ""
    click.echo(f"{corpus.name}: {len(corpus.pairs):,} pairs{skipped}.", err=True)
    from models_core.training import trainer

    with progress_bar() as bar:
        task = bar.add_task(f"Training {system}", total=None)

        class Display(trainer.Observer):
            def stepped(self, step: int, steps: int) -> None:
                bar.update(task, completed=step, total=steps)

            def finished_epoch(self, epoch: Epoch) -> None:
                bar.console.print(_describe(epoch))

        settings = TrainingSettings(system, size, epochs, seed)
        card = trainer.train(corpus, out, settings, observer=Display(), device=device)

    if as_json:
        summary = msgspec.to_builtins(card)
        options.print_json({"out": str(out)} | {k: v for k, v in summary.items() if k != "words"})
    else:
        click.echo(f"{out} holds epoch {card.best_epoch} of {len(card.epochs)}.")


def _describe(epoch: Epoch) -> str:
    line = (
        f"Epoch {epoch.number}: training loss {epoch.training_loss:.3f}, "
        f"validation loss {epoch.validation_loss:.3f}"
    )
    if epoch.mechanisms_in_use is not None:
        line += f", {epoch.mechanisms_in_use} mechanisms in use"
    if epoch.expected_k_mean is not None:
        line += f", expected K {epoch.expected_k_mean:.1f} ± {epoch.expected_k_deviation:.1f}"
    return line
