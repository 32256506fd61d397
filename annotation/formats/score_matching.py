"""Which of a study's posts and responses the rows of a scores file are about."""

from collections import defaultdict
from collections.abc import Sequence
from hashlib import sha256
from typing import NamedTuple

from annotation.formats.responses_file import Listed
from models_core.errors import gettext as _
from models_core.files.source import UserFile
from models_core.text.posts import PostText, pooled_text


class Scorable(NamedTuple):
    """The responses that scores can be of. Each post has the id that the study's labels use."""

    posts: Sequence[PostText]
    listed: Sequence[Listed]
    is_complete: bool
    """Whether there are no others. A labels file does not know the posts that nobody labelled."""
    has_ids: bool = True
    """Whether the user gave the ids, or has seen them. If not, a file's ids cannot be these."""


class ResponseFinder:
    def __init__(self, known: Scorable) -> None:
        self._known = known
        self._texts: dict[tuple[str, str], dict[int, str]] = defaultdict(dict)
        for each in known.listed:
            self._texts[known.posts[each.post].key, each.system][each.rank] = pooled_text(each.text)
        self._systems = {each.system for each in known.listed}
        self._has_texts = any(each.text for each in known.listed)
        self._new: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)

    def post_ids(self, file: UserFile, posts: Sequence[PostText]) -> list[str]:
        """Gives each of a file's posts the study's id for it or, if it has none, a new one."""
        known = self._known
        if known.has_ids and posts[0].key:
            texts = {each.key: each.text for each in known.posts}
            for post in posts:
                if post.text and texts.get(post.key, "") not in ("", post.text):
                    cause = _("post_id {key} is another post in {source}.")
                    raise file.error(cause.format(key=post.key, source=_("the study")), post.place)
            return [post.key for post in posts]
        if not posts[0].text or not any(each.text for each in known.posts):
            cause = _(
                "its posts cannot be found in the study, as one knows them only by post_id and the "
                "other only by their text. Give both files a post_id."
            )
            raise file.error(cause)
        by_text = defaultdict(list)
        for each in known.posts:
            by_text[each.text].append(each)
        return [_id_by_text(file, post, by_text[post.text]) for post in posts]

    def rank(self, post_id: str, system: str, stated: int | None, text: str | None) -> int | None:
        """Finds a response by its text if both sides have one, and else by its rank.

        Gives None if the study cannot have it.
        """
        own = self._texts.get((post_id, system))
        if own is None:
            if self._known.is_complete or system not in self._systems:
                return None
            new = self._new[post_id, system]
            return stated or (1 if text is None else new.setdefault(text, len(new) + 1))
        if text is None or not self._has_texts:
            return (stated or 1) if (stated or 1) in own else None
        ranks = [rank for rank, each in own.items() if each == pooled_text(text)]
        return stated if stated in ranks else min(ranks, default=None)


def _id_by_text(file: UserFile, post: PostText, alike: Sequence[PostText]) -> str:
    same = [each for each in alike if each.context == post.context]
    found = same or [each for each in alike if not (each.context and post.context)]
    if len(found) > 1:
        raise file.error(_("two posts have this text. Give both files a post_id."), post.place)
    if found:
        return found[0].key
    return f"#{sha256(repr((post.key, post.text, post.context)).encode()).hexdigest()[:16]}"
