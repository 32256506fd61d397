"""Options and output that several commands share."""

import json
from pathlib import Path

import click

from annotation.scale import DEFAULT_LEVELS
from models_core.catalogue import DEFAULT_BEAM, MAX_BEAM
from models_core.files.source import UserFile


class UserFileType(click.File):
    """A path, or - for standard input."""

    def __init__(self) -> None:
        super().__init__("rb")

    def convert(  # type: ignore[override]
        self, value: str, param: click.Parameter | None, ctx: click.Context | None
    ) -> UserFile:
        name = "standard input" if value == "-" else Path(value).name
        return UserFile.from_stream(name, super().convert(value, param, ctx))


USER_FILE = UserFileType()
CHECKPOINT_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)

as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
device = click.option(
    "--device", default="auto", show_default=True, help="auto, cpu, cuda or cuda:N."
)
beam = click.option(
    "--beam", type=click.IntRange(1, MAX_BEAM), default=DEFAULT_BEAM, show_default=True
)
int8 = click.option(
    "--int8", is_flag=True, help="Round the weights: faster on a CPU, but some responses change."
)
scale = click.option(
    "--scale", default=DEFAULT_LEVELS, show_default=True, help="Levels, worst first."
)
acceptable_from = click.option(
    "--acceptable-from", metavar="LEVEL", help="The lowest acceptable level.  [default: Normal]"
)


def print_json(document: object) -> None:
    click.echo(json.dumps(document, ensure_ascii=False, indent=1))
