"""One zip file from which `rejoinder score` gives every figure again."""

import io
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath

import msgspec

from annotation.results.choice import Choice
from annotation.results.exports.sheets import Rows, as_json_lines, export_labels
from annotation.results.labels_file import LabelsFile, read_labels
from annotation.results.study import About, Study
from annotation.results.tracking import Automatic
from annotation.scale import Scale
from models_core.errors import gettext as _
from models_core.files.source import UserFile
from models_core.posts import Post

FORMAT_VERSION = 1

_SETTINGS, _LABELS, _WITH_EXCLUDED = "study.json", "labels.jsonl", "labels-with-excluded.jsonl"


class Settings(msgspec.Struct):
    format_version: int
    scale: list[str]
    acceptable_from: str
    grouped: bool
    choice: Choice
    about: About
    about_with_excluded: About
    automatic: Automatic | None


@dataclass(frozen=True)
class Archive:
    labels: LabelsFile
    choice: Choice
    automatic: Automatic | None


def write_archive(
    studies: tuple[Study, Study],
    *,
    choice: Choice,
    automatic: Automatic,
    posts: list[Post],
    more: Mapping[str, Rows],
) -> bytes:
    """`studies` are without and with the excluded labelers. `more` is for readers, not `score`."""
    study, with_excluded = studies
    levels = study.scale.levels
    settings = Settings(
        FORMAT_VERSION,
        list(levels),
        levels[study.scale.acceptable_from],
        study.grouped,
        choice,
        study.about,
        with_excluded.about,
        automatic,
    )
    records = [{"post_id": p.key, "post": p.turns, "reference": p.references} for p in posts]
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(_SETTINGS, msgspec.json.format(msgspec.json.encode(settings)))
        archive.writestr(_LABELS, export_labels(study, "jsonl"))
        if study.about.excluded:
            archive.writestr(_WITH_EXCLUDED, export_labels(with_excluded, "jsonl"))
        archive.writestr("posts.jsonl", msgspec.json.Encoder().encode_lines(records))
        for name, rows in more.items():
            if len(rows) > 1:
                archive.writestr(name, as_json_lines(rows))
    return data.getvalue()


def is_archive(file: UserFile) -> bool:
    return file.suffix == ".zip"


def read_archive(file: UserFile, *, with_excluded: bool | None = None) -> Archive:
    """By default, it counts the excluded labelers if the page that it came from did."""
    try:
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            settings = _settings(file, _member(file, archive, _SETTINGS))
            if with_excluded is None:
                with_excluded = settings.choice.with_excluded
            both = with_excluded and settings.about.excluded
            member = _member(file, archive, _WITH_EXCLUDED if both else _LABELS)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, msgspec.DecodeError) as error:
        raise file.error(
            _("it is not a readable archive ({error}).").format(error=error)
        ) from error
    labels = read_labels(member, Scale.parse(",".join(settings.scale), settings.acceptable_from))
    about = settings.about_with_excluded if with_excluded else settings.about
    study = replace(labels.study, grouped=settings.grouped, about=about)
    choice = msgspec.structs.replace(settings.choice, with_excluded=with_excluded)
    automatic = settings.automatic
    covered = automatic and automatic.covers(study)
    return Archive(labels._replace(study=study), choice, automatic if covered else None)


def _settings(file: UserFile, member: UserFile) -> Settings:
    version = msgspec.json.decode(member.data, type=dict).get("format_version")
    if version != FORMAT_VERSION:
        raise file.error(
            _("it has format {version}; this Rejoinder reads {ours}.").format(
                version=version, ours=FORMAT_VERSION
            )
        )
    return msgspec.json.decode(member.data, type=Settings)


def _member(file: UserFile, archive: zipfile.ZipFile, name: str) -> UserFile:
    """Wherever it is, as a folder that was unpacked and zipped again has its name in front."""
    found = [each for each in archive.infolist() if PureWindowsPath(each.filename).name == name]
    if len(found) != 1:
        raise file.error(
            _("a campaign's archive has one {name}, and this has not.").format(name=name)
        )
    file.check_size(found[0].file_size)
    return UserFile(f"{file.name}/{name}", archive.read(found[0]))
