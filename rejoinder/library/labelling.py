"""A labeler's side of a running site."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from urllib.parse import quote

from models_core.errors import UserError
from rejoinder.library.connection import DEFAULT_TIMEOUT, Connected, JsonObject, campaign_route

_REASONS = {
    "held": "The remaining posts are leased to others, the first until {retry_at}.",
    "paused": "The campaign is paused, or not yet open.",
}


class RemoteLabeler(Connected):
    """Takes and answers a campaign's tasks. The token is the last part of an invite link."""

    def __init__(
        self, url: str, slug: str, token: str, *, timeout: float = DEFAULT_TIMEOUT
    ) -> None:
        super().__init__(url, token, timeout=timeout)
        self.slug = slug

    def next(self) -> JsonObject:
        """Ask for work. The reply has a `task`, or the `reason` why there is none."""
        return self._connection.send("POST", campaign_route(self.slug, "next"), {})

    def tasks(self) -> Iterator[JsonObject]:
        """Yield each task until all is done. Finish or skip one before asking for the next."""
        last = None
        while task := (step := self.next())["task"]:
            if task["id"] == last:
                raise UserError(f"Task {last} is still open. Finish or skip it first.")
            last = task["id"]
            yield task
        if step["reason"] != "done":
            raise UserError(_REASONS[step["reason"]].format_map(step))

    def answer(
        self,
        task: Mapping[str, Any],
        answers: Iterable[Mapping[str, Any]] = (),
        *,
        done: bool = True,
        **fields: Any,
    ) -> JsonObject:
        """Save answers, each with a `response` id, a `label` and any `criteria` and `meaning`.

        A pair's label is "a", "b" or "tie". Other fields are the API's, such as `flag` and `skip`.
        """
        changes = {"answers": list(map(dict, answers)), "done": done, **fields}
        return self._connection.send("PATCH", f"tasks/{quote(task['id'], safe='')}", changes)

    def progress(self) -> JsonObject:
        """Say how many tasks are done, and of how many."""
        progress: JsonObject = self._connection.get(campaign_route(self.slug, "progress"))
        return progress
