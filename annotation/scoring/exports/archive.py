"""One zip file from which `rejoinder score` gives every figure again."""

import io
import zipfile
import zlib
from collections import ChainMap
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import PureWindowsPath
from typing import Annotated, Any

import msgspec

from annotation.criteria.base import Rating
from annotation.criteria.default import on_scale
from annotation.criteria.kinds import AnyCriterion, Criteria, asked_of
from annotation.criteria.levels import Levels
from annotation.limits import MAX_CRITERIA, MAX_CRITERION_NAME, MAX_SCORERS
from annotation.scoring.about import About
from annotation.scoring.automatic_measures import Automatic
from annotation.scoring.choice import Choice
from annotation.scoring.exports.archived_scores import archived_scorers, export_scores
from annotation.scoring.exports.rows import Rows, as_json_lines, export_labels, export_pairs
from annotation.scoring.labels_file import LabelsFile, joined, read_labels, with_posts
from annotation.scoring.scorers import ScorerInfo, Scorers
from annotation.scoring.study import Study
from models_core.errors import UserError
from models_core.errors import gettext as _
from models_core.files.source import Reading, UserFile
from models_core.files.table import read_table
from models_core.text.posts import POST_COLUMNS, PostIndex, PostText

FORMAT_VERSIONS = (1, 2)
"""Version 1 has one scale of levels. It is written whenever it can hold the study."""

_SETTINGS, _POSTS, _SCORES = "study.json", "posts.jsonl", "scores.jsonl"
_EXPORTS = {"labels": export_labels, "pairs": export_pairs}


class ArchiveSettings(msgspec.Struct, kw_only=True, omit_defaults=True):
    """The contents of study.json. Version 2 has `criteria` in place of the two keys of a scale."""

    format_version: int
    scale: tuple[str, ...] = ()
    acceptable_from: str | None = None
    criteria: tuple[AnyCriterion, ...] = ()
    missing: dict[str, int] = {}
    grouped: bool
    choice: Choice
    about: About
    about_with_excluded: About
    automatic: Automatic | None
    scorers: Annotated[list[ScorerInfo], msgspec.Meta(max_length=MAX_SCORERS)] = []


@dataclass(frozen=True)
class Archive:
    settings: ArchiveSettings
    members: Mapping[str, UserFile]

    @cached_property
    def counted(self) -> LabelsFile:
        return self._labels(self.settings.about, with_excluded=False)

    @cached_property
    def with_excluded(self) -> LabelsFile:
        """The labels had nobody been excluded. Work in an excluded labeler's place is not there."""
        if not self.settings.about.excluded:
            return self.counted
        return self._labels(self.settings.about_with_excluded, with_excluded=True)

    @property
    def criteria(self) -> Criteria:
        return _criteria(self.settings)

    def automatic_for(self, study: Study) -> Automatic | None:
        automatic = self.settings.automatic
        return automatic if automatic and automatic.covers(study) else None

    def _labels(self, about: About, *, with_excluded: bool) -> LabelsFile:
        if about.recall_pool is None:  # Release 0.1.0 kept only the reader's choice.
            choice = self.settings.choice
            pool = choice.recall_pool or tuple(about.sources)
            about = msgspec.structs.replace(about, recall_pool=pool, seed_of=choice.seed_of)
        members = map(
            self.members.__getitem__, _answer_files(self.criteria, with_excluded=with_excluded)
        )
        files = [read_labels(member, self.criteria) for member in members if member.data]
        tables = ChainMap(*(dict(file.study.tables) for file in files))
        study = Study(
            {each: tables.get(each, []) for each in self.criteria},
            self.settings.grouped,
            about,
            missing=self.settings.missing,
            scorers=self._scorers,
        )
        _study, posts, listed = files[0] if len(files) == 1 else joined(study, files)
        whole = {(post.key, post.text): post for post in self._posts}
        posts = [whole.get((post.key, post.text), post) for post in posts]
        return LabelsFile(with_posts(study, [*self._posts, *posts]), posts, listed)

    @cached_property
    def _scorers(self) -> Scorers:
        infos = self.settings.scorers
        return archived_scorers(infos, self.members[_SCORES]) if infos else Scorers()

    @cached_property
    def _posts(self) -> list[PostText]:
        """Every post, labelled or not, with its turns, roles and references."""
        index = PostIndex()
        if file := self.members.get(_POSTS):
            for row in read_table(file, required=(), optional=("post", *POST_COLUMNS)):
                index.number(row)
        return index.posts


def write_archive(
    studies: tuple[Study, Study],
    *,
    choice: Choice,
    automatic: Automatic | None,
    posts: list[PostText],
    more: Mapping[str, Rows],
) -> bytes:
    """Zip a study, without and with its excluded labelers. `more` is for readers, not `score`."""
    study, with_excluded = studies
    settings = ArchiveSettings(
        **_questions(study, has_roles=any(post.roles for post in posts)),
        grouped=study.grouped,
        choice=choice,
        about=study.about,
        about_with_excluded=with_excluded.about,
        automatic=automatic,
        scorers=[each.info for each in study.scorers.values()],
    )
    written = msgspec.to_builtins(settings)
    if not choice.assist:
        del written["choice"]["assist"]
    records = list(map(_post_record, posts))
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(_SETTINGS, msgspec.json.format(msgspec.json.encode(written)))
        for is_second, each in enumerate(studies if study.about.excluded else [study]):
            for name, kind in _answer_files(study.criteria, with_excluded=bool(is_second)).items():
                archive.writestr(name, _EXPORTS[kind](each, "jsonl"))
        archive.writestr(_POSTS, msgspec.json.Encoder().encode_lines(records))
        if study.scorers:
            archive.writestr(_SCORES, export_scores(study.scorers.values()))
        for name, rows in more.items():
            if len(rows) > 1:
                archive.writestr(name, as_json_lines(rows))
    return data.getvalue()


def _answer_files(criteria: Criteria, *, with_excluded: bool) -> dict[str, str]:
    """Name the members that hold these criteria's answers, each with its kind: labels or pairs."""
    kinds = (kind for kind in _EXPORTS if asked_of(criteria, pair=kind == "pairs"))
    return {f"{kind}{'-with-excluded' * with_excluded}.jsonl": kind for kind in kinds}


def _questions(study: Study, *, has_roles: bool) -> dict[str, Any]:
    """Give what study.json says of the criteria, in the earliest format that can say it."""
    main = study.criteria[0]
    if isinstance(main, Levels) and not (
        study.contexts or study.categories or study.missing or study.scorers or has_roles
    ):
        has_texts = all(each.post for each in study.tables[main][:1])
        with suppress(UserError):  # A level's name may have a comma.
            as_scale = on_scale(",".join(main.levels), main.acceptable_from)
            if main.has_threshold and has_texts and study.criteria == (as_scale,):
                scale = {"scale": main.levels, "acceptable_from": main.acceptable_from}
                return {"format_version": 1, **scale}
    return {"format_version": 2, "criteria": study.criteria, "missing": dict(study.missing)}


def _post_record(post: PostText) -> dict[str, object]:
    said = [
        {"role": role, "content": turn} for role, turn in zip(post.roles, post.turns, strict=False)
    ]
    given = {
        "post": said or (post.text and post.turns),
        "context": post.context,
        "category": post.category,
    }
    filled = {name: value for name, value in given.items() if value}
    return {"post_id": post.key, **filled, "reference": post.references}


def is_archive(file: UserFile) -> bool:
    return file.suffix == ".zip"


def read_archive(file: UserFile) -> Archive:
    try:
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            settings = _settings(file, _member(file, archive, _SETTINGS))
            criteria = _criteria(settings)
            names = [*_answer_files(criteria, with_excluded=False)]
            names += _answer_files(criteria, with_excluded=True) if settings.about.excluded else ()
            names += [_POSTS] * bool(_entries(archive, _POSTS)) + [_SCORES] * bool(settings.scorers)
            members = {name: _member(file, archive, name) for name in names}
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, msgspec.DecodeError) as error:
        raise file.error(
            _("it is not a readable archive ({error}).").format(error=error)
        ) from error
    if not any(member.data for name, member in members.items() if name not in (_POSTS, _SCORES)):
        raise file.error(_("its study has no labels yet."))
    return Archive(settings, members)


def _settings(file: UserFile, member: UserFile) -> ArchiveSettings:
    version = msgspec.json.decode(member.data, type=dict).get("format_version")
    if version not in FORMAT_VERSIONS:
        raise file.error(
            _("it has format {version}; this Rejoinder reads {ours}.").format(
                version=version, ours=", ".join(map(str, FORMAT_VERSIONS))
            )
        )
    settings = msgspec.json.decode(member.data, type=ArchiveSettings)
    try:
        _check(_criteria(settings))
    except UserError as error:
        raise member.error(str(error)) from error
    return settings


def _criteria(settings: ArchiveSettings) -> Criteria:
    return settings.criteria or (on_scale(",".join(settings.scale), settings.acceptable_from),)


def _check(criteria: Criteria) -> None:
    """Refuse criteria that no campaign could have had, as in a study.json that was edited."""
    names = {each.name for each in criteria if 0 < len(each.name) <= MAX_CRITERION_NAME}
    is_sound = len(names) == len(criteria) <= MAX_CRITERIA and isinstance(criteria[0], Rating)
    if not is_sound or b"\\u0000" in msgspec.json.encode(criteria).replace(b"\\\\", b""):
        raise UserError(_("no campaign could have these criteria."))
    for each in criteria:
        each.checked()


def _entries(archive: zipfile.ZipFile, name: str) -> list[zipfile.ZipInfo]:
    """Find a member at any depth, as zipping an unpacked folder puts its name in front."""
    return [each for each in archive.infolist() if PureWindowsPath(each.filename).name == name]


def _member(file: UserFile, archive: zipfile.ZipFile, name: str) -> UserFile:
    found = _entries(archive, name)
    if len(found) != 1:
        raise file.error(
            _("a campaign's archive has one {name}, and this has not.").format(name=name)
        )
    file.check_size(found[0].file_size)
    reading = Reading(columns={"context": "context"})  # It is never the post here.
    return UserFile(f"{file.name}/{name}", archive.read(found[0]), reading)
