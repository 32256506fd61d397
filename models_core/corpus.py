"""Post and response pairs to train on."""

import hashlib
import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import msgspec

from models_core.errors import UserError
from models_core.errors import gettext as _
from models_core.files.source import UserFile
from models_core.files.table import read_table

MAX_VALIDATION_POSTS = 2_000


class Pair(NamedTuple):
    post: str
    response: str


@dataclass(frozen=True)
class Corpus:
    name: str
    pairs: Sequence[Pair]
    skipped: int = 0
    """Rows left out because their post or response is empty."""

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(msgspec.json.encode(self.pairs)).hexdigest()

    def split(self, *, validation_share: float, seed: int) -> tuple[list[Pair], list[Pair]]:
        """Training and validation pairs. A post's pairs all fall on one side."""
        if not validation_share:
            return list(self.pairs), []
        posts = list(dict.fromkeys(pair.post for pair in self.pairs))
        if len(posts) < 2:
            raise UserError(
                _("{file}: training needs at least two different posts.").format(file=self.name)
            )
        count = min(max(1, int(len(posts) * validation_share)), MAX_VALIDATION_POSTS)
        held_out = set(random.Random(seed).sample(posts, count))
        validation = [pair for pair in self.pairs if pair.post in held_out]
        # A matcher takes a pair's neighbours for wrong answers, so they must not share its post.
        random.Random(seed).shuffle(validation)
        return [pair for pair in self.pairs if pair.post not in held_out], validation


def read_corpus(file: UserFile) -> Corpus:
    table = read_table(file, required=("post", "response"))
    pairs = [Pair(row["post"].strip(), row["response"].strip()) for row in table.rows]
    usable = [pair for pair in pairs if all(pair)]
    if not usable:
        raise file.error(_("no row has both a post and a response."))
    return Corpus(file.name, usable, skipped=len(pairs) - len(usable))
