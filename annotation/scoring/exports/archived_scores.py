"""Scorers' scores as an archive holds them: a line of JSON for each, which names its scorer."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, partial
from typing import Annotated

import msgspec

from annotation.formats.score_spellings import LARGEST_SCORE
from annotation.limits import MAX_RANK
from annotation.scoring.scorers import Score, Scorer, ScorerInfo, Scorers
from models_core.errors import gettext as _
from models_core.files.source import UserFile

_Rank = Annotated[int, msgspec.Meta(ge=0, le=MAX_RANK)]


class _Line(msgspec.Struct, omit_defaults=True, gc=False):
    """A scorer's name, and then the fields of a `Score`."""

    scorer: str
    post_id: str
    system: str
    rank: _Rank
    score: Annotated[float, msgspec.Meta(ge=-LARGEST_SCORE, le=LARGEST_SCORE)] | None
    criterion: str = ""
    rival_system: str = ""
    rival_rank: _Rank = 0


def export_scores(scorers: Iterable[Scorer]) -> bytes:
    lines = (_Line(each.name, *score) for each in scorers for score in each.scores)
    return msgspec.json.Encoder().encode_lines(lines)


def archived_scorers(infos: Sequence[ScorerInfo], member: UserFile) -> Scorers:
    """Give an archive's scorers, whose member is read when a score is first needed."""

    @cache
    def by_scorer() -> dict[str, list[Score]]:
        try:
            lines = msgspec.json.Decoder(_Line).decode_lines(member.data)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            cause = _("it is not a readable archive ({error}).").format(error=error)
            raise member.error(cause) from error
        scores = defaultdict(list)
        for line in lines:
            scores[line.scorer].append(Score._make(msgspec.structs.astuple(line)[1:]))
        return scores

    def scores_of(name: str) -> list[Score]:
        return by_scorer()[name]

    return Scorers.of(Scorer(info, partial(scores_of, info.name)) for info in infos)
