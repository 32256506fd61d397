"""Filling a campaign with trained systems' responses, a batch of posts a job."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from annotation.campaigns.lifecycle import is_filled, lock, move_to
from annotation.campaigns.models import Campaign, Fill, Response, Stage, System
from annotation.jobs.actions import start_run
from annotation.jobs.attempts import Attempt
from annotation.trained.models import TrainedModel
from annotation.trained.storage import fetch_part
from models_core.catalogue import served_system
from models_core.errors import UserError
from models_core.fingerprints import count_seen

FILL_TASK = "fill"
POSTS_A_BATCH = 10


class TrainedSystem(NamedTuple):
    model: TrainedModel
    kind: str

    @classmethod
    def named(cls, name: str) -> "TrainedSystem":
        """From MODEL, or MODEL:SYSTEM for another system that the model can answer as."""
        model_name, _, kind = name.partition(":")
        ready = TrainedModel.objects.filter(ready=True)
        model = ready.filter(name=model_name).first()
        if model is None:
            known = ", ".join(ready.values_list("name", flat=True)) or "none"
            raise UserError(f"There is no trained model named {model_name}. There are: {known}.")
        return cls(model, served_system(kind or model.system, parts=model.parts).name)


def system_names(chosen: Sequence[TrainedSystem]) -> dict[str, TrainedSystem]:
    """A system goes by its kind, unless two models answer as the same kind."""
    kinds = Counter(each.kind for each in set(chosen))
    return {
        each.kind if kinds[each.kind] == 1 else f"{each.kind} ({each.model.name})": each
        for each in chosen
    }


def start_fills(campaign: Campaign, chosen: Sequence[TrainedSystem], *, beam: int) -> None:
    """One fill for each model, so that its systems share their searches."""
    by_model: dict[TrainedModel, dict[str, str]] = defaultdict(dict)
    for name, (model, kind) in system_names(chosen).items():
        by_model[model][name] = kind
    posts = dict(campaign.posts.order_by("pk").values_list("pk", "turns")) if chosen else {}
    post_ids = list(posts)
    batches = [post_ids[i : i + POSTS_A_BATCH] for i in range(0, len(post_ids), POSTS_A_BATCH)]
    for model, kinds in by_model.items():
        run = start_run(
            task=FILL_TASK,
            jobs=({"posts": batch} for batch in batches),
            after=None if model.ready else model.run,
        )
        fill = Fill(campaign=campaign, model=model, beam=beam, run=run)
        if model.ready:
            fingerprints = fetch_part(model.folder, "fingerprints")
            seen = count_seen(fingerprints, (turns[-1] for turns in posts.values()))
            fill.seen_as_posts, fill.seen_as_responses = seen
        fill.save()
        System.objects.bulk_create(
            System(campaign=campaign, name=name, fill=fill, kind=kind)
            for name, kind in kinds.items()
        )


def finish_batch(attempt: Attempt, *, fill: Fill, responses: Iterable[Response]) -> None:
    with attempt.finishing():
        # Under the lock, whichever of two last batches commits second sees that the first is done.
        campaign = lock(fill.campaign)
        Response.objects.bulk_create(responses)
        if campaign.opens_when_filled and campaign.stage == Stage.DRAFT and is_filled(campaign):
            move_to(campaign, Stage.OPEN)
