"""Posts and responses as the drill-down shows them: turn by turn, as labelers saw them."""

from collections.abc import Mapping
from itertools import chain
from typing import NamedTuple

from django.utils.translation import gettext as _

from annotation.campaigns.models import Campaign, Post
from models_core.text.turns import ASSISTANT, SYSTEM, USER, replies_in, replies_needed, speakers_of


class SpokenTurn(NamedTuple):
    speaker: str
    """Its speaker's name for the reader. It is empty where there is only one turn."""
    text: str


class ShownPost(NamedTuple):
    key: str
    turns: list[str]
    roles: list[str]

    @classmethod
    def of(cls, post: Post) -> "ShownPost":
        return cls(post.key, post.turns, post.roles)

    @property
    def spoken(self) -> list[SpokenTurn]:
        if len(self.turns) < 2:
            return [SpokenTurn("", turn) for turn in self.turns if turn]
        speakers = map(_speaker, speakers_of(self.turns, self.roles))
        return list(map(SpokenTurn, speakers, self.turns))

    def as_far_as(self, response: str) -> "ShownPost":
        """Leave off the user's turns after a response's last reply, as a vote may end early."""
        later = replies_needed(self.roles) - len(replies_in(response))
        return ShownPost(self.key, self.turns[:-later], self.roles[:-later]) if later > 0 else self

    def leading_to(self, response: str) -> list[SpokenTurn]:
        """Give a response's earlier replies, each followed by the user's next turn.

        One that ends before the post does starts with its first question, to show which it answers.
        """
        earlier, answered = replies_in(response)[:-1], self.as_far_as(response)
        opening = answered.turns[-len(earlier) - 1] if answered != self else ""
        asked = [""] * len(earlier) + answered.turns
        pairs = zip(earlier, asked[len(asked) - len(earlier) :], strict=True)
        turns = (
            (SpokenTurn(_speaker(ASSISTANT), reply), SpokenTurn(_speaker(USER), question))
            for reply, question in pairs
        )
        return [turn for turn in chain([SpokenTurn(_speaker(USER), opening)], *turns) if turn.text]


def shown_posts(campaign: Campaign, texts: Mapping[str, str]) -> dict[str, ShownPost]:
    """Split posts, given as texts by key, into turns. Only one of several lines is looked up."""
    long = [key for key, text in texts.items() if "\n" in text]
    stored = {post.key: ShownPost.of(post) for post in campaign.posts.filter(key__in=long)}
    return {key: stored.get(key) or ShownPost(key, [text], []) for key, text in texts.items()}


def _speaker(role: str) -> str:
    return {SYSTEM: _("System prompt"), USER: _("User"), ASSISTANT: _("Assistant")}[role]
