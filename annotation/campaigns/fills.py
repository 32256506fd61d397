"""Filling a campaign with trained systems' responses, a batch of posts a job."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from django.utils.translation import get_language
from django.utils.translation import gettext as _

from annotation.campaigns.lifecycle import lock
from annotation.campaigns.models import Campaign, Fill, Post, Response, Stage, System
from annotation.jobs.actions import add_jobs, start_run
from annotation.trained.models import CHAT, TrainedModel
from annotation.trained.storage import fetch_part
from annotation.trained.trials import ensure_recent_trial
from models_core.catalogue import POSTS_A_BATCH, SYSTEMS, has_mechanisms, served_system
from models_core.errors import UserError
from models_core.language_models.settings import Endpoint, LanguageModel
from models_core.text.fingerprints import count_seen
from models_core.text.turns import replies_needed

FILL_TASK = "fill"


class TrainedSystem(NamedTuple):
    model: TrainedModel
    kind: str

    @property
    def key(self) -> str:
        return f"{self.model.name}:{self.kind}"

    @property
    def title(self) -> str:
        name = self.model.name
        return name if self.kind in {CHAT, name} else f"{self.kind} · {name}"

    @property
    def network_with_mechanisms(self) -> str:
        part = SYSTEMS[self.kind].parts[0] if self.kind in SYSTEMS else ""
        return part if has_mechanisms(part) else ""

    @classmethod
    def named(cls, name: str) -> "TrainedSystem":
        """Read MODEL, or MODEL:SYSTEM for another system that the model can answer as."""
        model_name, _colon, kind = name.partition(":")
        ready = TrainedModel.objects.filter(ready=True)
        model = ready.filter(name=model_name).first()
        if model is None:
            known = ", ".join(ready.values_list("name", flat=True)) or "none"
            raise UserError(
                _("There is no trained model named {model_name}. There are: {known}.").format(
                    model_name=model_name, known=known
                )
            )
        if model.language_model:
            return cls(model, CHAT)
        return cls(model, served_system(kind or model.system, parts=model.parts).name)


def every_system() -> list[TrainedSystem]:
    ready = TrainedModel.objects.filter(ready=True).order_by("pk")
    return [TrainedSystem(model, kind) for model in ready for kind in model.served_systems]


def system_names(
    chosen: Sequence[TrainedSystem], taken: Iterable[str] = ()
) -> dict[str, TrainedSystem]:
    """Name each system by its kind, and a language model by its name, unless that is taken."""
    short = {each: each.model.name if each.kind == CHAT else each.kind for each in chosen}
    uses = Counter(short.values()) + Counter(taken)
    return {
        name if uses[name] == 1 else f"{each.kind} ({each.model.name})": each
        for each, name in short.items()
    }


def start_fills(
    campaign: Campaign, chosen: Sequence[TrainedSystem], *, beam: int, **system_fields: object
) -> None:
    """Start one fill for each model, so that its systems share their searches."""
    by_model: dict[TrainedModel, dict[str, str]] = defaultdict(dict)
    taken = set(campaign.systems.values_list("name", flat=True))
    for name, (model, kind) in system_names(chosen, taken).items():
        by_model[model][name] = kind
    for model, kinds in by_model.items():
        post_ids = list(campaign.posts.order_by("pk").values_list("pk", flat=True))
        if model.language_model:
            ensure_recent_trial(model)
        waits = model.language_model or not model.ready
        run = start_run(task=FILL_TASK, jobs=_jobs(post_ids), after=model.run if waits else None)
        fill = Fill.objects.create(campaign=campaign, model=model, beam=beam, run=run)
        _count_seen(fill)
        System.objects.bulk_create(
            System(campaign=campaign, name=name, fill=fill, kind=kind, **system_fields)
            for name, kind in kinds.items()
        )


def extend_fills(campaign: Campaign, post_ids: Sequence[int]) -> None:
    """Have the campaign's trained systems answer these posts too."""
    for fill in campaign.fills.select_related("run", "model"):
        add_jobs(fill.run, task=FILL_TASK, jobs=_jobs(post_ids))
        _count_seen(fill)


def count_requests(model: TrainedModel, roles: Iterable[Sequence[str]], *, depth: int) -> int:
    """Count the requests that a language model needs for posts with these roles, retries aside."""
    each = min(model.language_model.responses, depth) if model.language_model else 0
    return each * sum(map(replies_needed, roles))


def settings_used(system: System, settings: LanguageModel) -> dict[str, Any]:
    """Give the settings that made a system's responses, and name those that were not sent."""
    used = settings.recorded
    if isinstance(settings, Endpoint):
        if system.responses.filter(seed=None).exists():  # The server refused it.
            used.pop("seed", None)
        if unsent := [name for name in ("temperature", "top_p", "seed") if name not in used]:
            used["left_to_server"] = unsent
    return used


def store_batch(fill: Fill, posts: Sequence[Post], responses: Sequence[Response]) -> Campaign:
    """Store a batch and lock the campaign, so that one of two last batches sees the other."""
    campaign = lock(fill.campaign)
    for response in responses:
        response.pending = campaign.stage != Stage.DRAFT
    Response.objects.bulk_create(responses)
    fill.replies.filter(post__in=posts, problem="").delete()
    return campaign


def unusable_replies(fill: Fill) -> dict[str, list[str]]:
    """List the ids of the posts whose replies were left out, by their problem."""
    found = defaultdict(list)
    rows = fill.replies.exclude(problem="").order_by("post").values_list("problem", "post__key")
    for problem, key in rows:
        found[problem].append(key)
    return found


def _jobs(post_ids: Sequence[int]) -> list[dict[str, Any]]:
    starts = range(0, len(post_ids), POSTS_A_BATCH)
    batches = (post_ids[start : start + POSTS_A_BATCH] for start in starts)
    return [{"posts": batch, "language": get_language()} for batch in batches]


def _count_seen(fill: Fill) -> None:
    if fill.model.ready and fill.model.folder:
        lasts = (turns[-1] for turns in fill.campaign.posts.values_list("turns", flat=True))
        seen = count_seen(fetch_part(fill.model.folder, "fingerprints"), lasts)
        fill.seen_as_posts, fill.seen_as_responses = seen
        fill.save(update_fields=["seen_as_posts", "seen_as_responses"])
