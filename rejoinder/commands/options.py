"""Options and output that several commands share."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from models_core.catalogue import DEFAULT_BEAM, MAX_BEAM
from models_core.errors import UserError
from models_core.files.source import Reading, UserFile, checked_encoding

_READING = "rejoinder.reading"


class UserFileType(click.File):
    """A path, or - for standard input."""

    def __init__(self) -> None:
        super().__init__("rb")

    def convert(  # type: ignore[override]
        self, value: str, param: click.Parameter | None, ctx: click.Context | None
    ) -> UserFile:
        name = "standard input" if value == "-" else Path(value).name
        context = ctx or click.get_current_context()
        chosen = context.meta.get(_READING, {})
        encodings = chosen.get("encoding", {})
        reading = Reading(**chosen | {"encoding": encodings.get(name, encodings.get("", ""))})
        file = UserFile.from_stream(name, super().convert(value, param, context), reading)
        context.call_on_close(lambda: tell_notes(file))
        return file


class CriteriaType(UserFileType):
    """A path, or the name of a ready-made set."""

    def convert(  # type: ignore[override]
        self, value: str, param: click.Parameter | None, ctx: click.Context | None
    ) -> UserFile | str:
        from annotation.criteria.ready_made import READY_MADE

        return value if value in READY_MADE else super().convert(value, param, ctx)


def _file_and_encoding(value: str) -> tuple[str, str]:
    """Split NAME or FILE=NAME into a file's name, empty for every file, and an encoding."""
    path, _sign, encoding = value.rpartition("=")
    if path and not Path(path).is_file():
        raise click.BadParameter(f"There is no file {path}.")
    try:
        return Path(path).name, checked_encoding(encoding)
    except UserError as error:
        raise click.BadParameter(str(error)) from error


def user_file(path: Path) -> UserFile:
    return USER_FILE.convert(str(path), None, None)


def tell_notes(file: UserFile) -> None:
    """Print what reading a file has found, unless that is printed already."""
    for note in file.seen.told():
        click.echo(f"{file.name}: {note}", err=True)
    file.seen.notes.clear()


def reading(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that say how the command's files are read."""

    def keep(context: click.Context, option: click.Parameter, value: Any) -> None:
        chosen = dict(value) if option.multiple else value
        if chosen:
            context.meta.setdefault(_READING, {})[option.name] = chosen

    def option(*names: str, **settings: Any) -> Any:
        return click.option(*names, **settings, is_eager=True, expose_value=False, callback=keep)

    for add in (
        option("--join-words", is_flag=True, help="Take out the spaces between Chinese words."),
        option(
            "--column",
            "columns",
            type=(str, str),
            metavar="HEADING NAME",
            multiple=True,
            help="Read a column, or a nested field such as doc.question, as post, response and "
            "so on, or ignore it. Repeatable.",
        ),
        option(
            "--encoding",
            type=_file_and_encoding,
            metavar="[FILE=]NAME",
            multiple=True,
            help="Of every file, or of one: any that Python knows, such as cp1251. "
            "Repeatable.  [default: utf-8]",
        ),
    ):
        command = add(command)
    return command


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
criteria = click.option(
    "--criteria",
    type=CriteriaType(),
    metavar="FILE|NAME",
    help="What labelers are asked: a YAML or JSON file, or erm, dialogue, assistant or "
    "side-by-side.",
)
scale = click.option(
    "--scale", help="The levels of one criterion, worst first.  [default: Bad,Normal,Good]"
)
labels_scale = click.option(
    "--scale", help="The levels of each criterion, worst first.  [default: as in the file]"
)
acceptable_from = click.option(
    "--acceptable-from",
    metavar="LEVEL",
    help="The lowest acceptable level.  [default: Normal, if the scale has it]",
)


def print_json(document: object) -> None:
    click.echo(json.dumps(document, ensure_ascii=False, indent=1))
