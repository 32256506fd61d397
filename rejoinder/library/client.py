"""An admin's or a researcher's side of a running site."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from models_core.errors import UserError
from models_core.files.source import UserFile
from rejoinder.library.connection import Connected, JsonObject, campaign_route
from rejoinder.library.labelling import RemoteLabeler
from rejoinder.library.notes import notes_as_warnings
from rejoinder.library.records import Record
from rejoinder.library.sources import CriteriaSource, Source, criteria_of, file_of, paths_in

if TYPE_CHECKING:
    from rejoinder.library.scoring import StudyResults

Files = Mapping[str, Source | None]
"""What to upload, by the name of its field."""


class Client(Connected):
    """A running site, used with a personal token from `rejoinder api-token USER`.

    Fields and replies are the API's, which the site's API page lists.
    """

    def campaigns(self) -> list[JsonObject]:
        """List the campaigns that you can read."""
        return list(self.get("campaigns"))

    def campaign(self, slug: str) -> "RemoteCampaign":
        """Name a campaign that exists already. This sends no request."""
        return RemoteCampaign(self, slug)

    def create_campaign(
        self,
        slug: str,
        responses: Source | None = None,
        *,
        posts: Source | None = None,
        criteria: CriteriaSource | None = None,
        **fields: Any,
    ) -> "RemoteCampaign":
        """Create a draft. Other fields are such as `title`, `overlap`, `goal` and `budget`."""
        files = {"responses": responses, "posts": posts}
        made = self.post("campaigns", files=files, slug=slug, criteria=criteria, **fields)
        return self.campaign(made["slug"])

    def upload_labels(
        self, slug: str, labels: Source, *, criteria: CriteriaSource | None = None, **fields: Any
    ) -> "RemoteCampaign":
        """Make a closed campaign of labels that were collected elsewhere, or of an archive."""
        files = {"labels": labels}
        made = self.post("uploaded-labels", files=files, slug=slug, criteria=criteria, **fields)
        return self.campaign(made["slug"])

    def get(self, route: str, /, **query: Any) -> Any:
        """Read the JSON of any route under /api/v1/, such as `models`."""
        return self._connection.get(route, query)

    def download(self, route: str, /, **query: Any) -> bytes:
        """Fetch the file at any route under /api/v1/."""
        return self._connection.download(route, query)

    def post(
        self,
        route: str,
        /,
        *,
        files: Files | None = None,
        criteria: CriteriaSource | None = None,
        **fields: Any,
    ) -> JsonObject:
        """Carry out any operation under /api/v1/, such as `models/endpoint`."""
        uploads = [
            (name, file)
            for name, source in (files or {}).items()
            if source is not None
            for file in _uploads(name, source, fields.get("encoding", ""))
        ]
        if isinstance(chosen := criteria_of(criteria), UserFile):
            uploads.append(("criteria_file", chosen))
        elif chosen is not None:
            fields["criteria"] = chosen
        with notes_as_warnings(*(file for _name, file in uploads)):
            return self._connection.send("POST", route, fields, uploads)


class RemoteCampaign:
    """One campaign on a site. It keeps no copy, so each method asks the site."""

    def __init__(self, client: Client, slug: str) -> None:
        self.client, self.slug = client, slug

    def __repr__(self) -> str:
        return f"<RemoteCampaign {self.slug} at {self.client.url}>"

    def state(self) -> JsonObject:
        """Read its stage, settings, systems, people and progress."""
        return dict(self.client.get(campaign_route(self.slug)))

    def links(self) -> dict[str, str]:
        """Give each labeler's invite link by their name, unless it is revoked."""
        return {each["name"]: each["link"] for each in self.state()["labelers"] if each["link"]}

    def labeler(self, name: str) -> RemoteLabeler:
        """Act as one of its labelers, such as L1."""
        tokens = {each["name"]: each["token"] for each in self.state()["labelers"]}
        if not (token := tokens.get(name)):
            raise UserError(f"{self.slug} has no labeler {name} with a link.")
        return RemoteLabeler(self.client.url, self.slug, token, timeout=self.client.timeout)

    def open(self, *, accept_findings: bool = False) -> None:
        """Let labelers work. A draft that could give a system away needs `accept_findings`."""
        self.post("stage", stage="open", accept_findings=accept_findings)

    def pause(self) -> None:
        """Deal no tasks until it is opened again."""
        self.post("stage", stage="paused")

    def set_goal(self, **fields: Any) -> JsonObject:
        """Set a draft's `goal`, `margin`, `budget`, `spread`, `measure`, `first` or `second`.

        Once the campaign is open, this can only raise the budget.
        """
        return self.post("goal", **fields)

    def close(self) -> None:
        """End the labelling."""
        self.post("stage", stage="closed")

    def scorers(self) -> list[JsonObject]:
        """List its metrics and judges, with their counts and how far each judge has come."""
        return list(self.state().get("scorers", ()))

    def upload_scores(self, scores: Source, *, replace: bool = False, **fields: Any) -> None:
        """Add the scorers of a scores file, or of a file of a judge's votes."""
        self.post("scores", files={"scores": scores}, replace=replace, **fields)

    def requests_to_judge(self) -> dict[str, int]:
        """Count the requests that each of the site's language models needs. None is sent."""
        return {each["model"]: each["requests"] for each in self.get("judges/requests")}

    def judge(self, model: str, *, at_most: int) -> None:
        """Have a worker ask a language model its criteria, in `at_most` requests."""
        self.post("judges", model=model, at_most=at_most)

    def remove_scorer(self, name: str) -> None:
        """Delete a scorer, with all its scores."""
        ids = {each["name"]: each["id"] for each in self.scorers()}
        if name not in ids:
            raise UserError(f"{self.slug} has no scorer {name}.")
        self.post(f"scorers/{ids[name]}/remove")

    def get(self, route: str, /, **query: Any) -> Any:
        """Read the JSON of any of its routes, such as `review` or `quality`."""
        return self.client.get(campaign_route(self.slug, route), **query)

    def post(self, route: str, /, *, files: Files | None = None, **fields: Any) -> JsonObject:
        """Carry out any of its operations, such as `settings`, and give its new state."""
        return self.client.post(campaign_route(self.slug, route), files=files, **fields)

    def results(self, **options: Any) -> "StudyResults":
        """Fetch its archive and score that here, with the options of `rejoinder.score`."""
        from rejoinder.library.scoring import score

        return score(UserFile(f"{self.slug}.zip", self.export("archive.zip")), **options)

    def export(self, name: str, /, **query: Any) -> bytes:
        """Fetch one of its files, such as labels.csv, table-1.tex or archive.zip."""
        return self.client.download(campaign_route(self.slug, name), **query)


def _uploads(field: str, source: Source, encoding: str) -> list[UserFile]:
    """The site reads the files, so each needs a name that tells it the format."""
    if field == "posts":  # There, a list of texts is the posts themselves.
        return [file_of(source, "posts.json", encoding=encoding, complete=_post)]
    sources: Sequence[Source] = paths_in(source) or [source]
    return [file_of(each, f"{field}.json", encoding=encoding) for each in sources]


def _post(_position: int, entry: object) -> Record:
    return {"post": entry}
