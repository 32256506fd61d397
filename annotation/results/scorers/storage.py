"""Keeping a campaign's scorers, and giving them to its study."""

import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial

import msgspec
from django.db import transaction
from django.utils.translation import gettext as _
from msgspec.structs import replace

from annotation.campaigns.lifecycle import lock
from annotation.campaigns.models import Campaign, Response, System
from annotation.jobs.models import Run
from annotation.limits import MAX_SCORERS
from annotation.results.models import Judging, ScoreBundle, StoredScorer
from annotation.scoring.scorers import Score, Scorer, ScorerInfo, Scorers
from annotation.trained.models import TrainedModel
from annotation.trained.trials import cancel_with_trial
from models_core.errors import UserError

_Packed = list[tuple[str, int, int, float | None, str, int, int]]
"""The fields of each `Score`. A system is its row's id, so a later namesake gets none of them."""
_NO_RIVAL = 0


def campaign_scorers(campaign: Campaign) -> Scorers:
    """Give a campaign's scorers, which cost no query until they are looked at."""

    def load() -> Iterator[Scorer]:
        for row, info in described_scorers(campaign):
            yield Scorer(info, partial(_scores_of, row))

    return Scorers(load)


def described_scorers(campaign: Campaign) -> list[tuple[StoredScorer, ScorerInfo]]:
    """List a campaign's scorers, each with what holds of it as the campaign is now."""
    rows = list(campaign.scorers.select_related("judging__model__run", "judging__run"))
    if not rows:
        return []
    systems = list(campaign.systems.select_related("fill__model"))
    responses = Response.objects.judged_in(campaign).count() if campaign.collects else 0

    def described(row: StoredScorer) -> ScorerInfo:
        info, judging = msgspec.json.decode(row.info, type=ScorerInfo), judging_of(row)
        own = (
            each.name
            for each in systems
            if each.name in info.own_systems or (judging and _is_made_by(each, judging.model))
        )
        return replace(info, own_systems=tuple(own), responses=responses or info.responses)

    return [(row, described(row)) for row in rows]


def judging_of(scorer: StoredScorer) -> Judging | None:
    return getattr(scorer, "judging", None)


def bundle_of(scores: Sequence[Score], systems: Mapping[str, int], **fields: int) -> ScoreBundle:
    """Pack scores, given the id of each of their systems."""
    ids = {**systems, "": _NO_RIVAL}
    rows = [
        (post, ids[system], rank, value, criterion, ids[rival], rival_rank)
        for post, system, rank, value, criterion, rival, rival_rank in scores
    ]
    unreadable = sum(each.value is None for each in scores)
    packed = zlib.compress(msgspec.json.encode(rows), level=1)
    return ScoreBundle(
        packed=packed, readable=len(rows) - unreadable, unreadable=unreadable, **fields
    )


def store_scorers(campaign: Campaign, scorers: Iterable[Scorer], *, replacing: bool) -> None:
    """Store scorers whole. They are packed first, so that labelers wait only for a short write."""
    systems, packed = dict(campaign.systems.values_list("name", "pk")), []
    known = {*systems, ""}
    for scorer in scorers:
        kept = [each for each in scorer.scores if {each.system, each.rival_system} <= known]
        info = replace(
            scorer.info, unmatched=scorer.info.unmatched + len(scorer.scores) - len(kept)
        )
        packed.append((info, bundle_of(kept, systems)))
    with transaction.atomic():
        names = [info.name for info, _bundle in packed]
        check_room(lock(campaign), names, replacing=replacing)
        campaign.scorers.filter(name__in=names).delete()
        for info, bundle in packed:
            bundle.scorer = new_scorer(campaign, info)
            bundle.save()


def new_scorer(campaign: Campaign, info: ScorerInfo) -> StoredScorer:
    return campaign.scorers.create(name=info.name, info=msgspec.json.encode(info).decode())


def check_room(campaign: Campaign, names: Sequence[str], *, replacing: bool) -> None:
    """Refuse scorers that are too many, or that would take the place of others unasked."""
    judges = dict(campaign.scorers.values_list("name", "judging"))
    for name in (each for each in names if each in judges):
        if judges[name]:
            raise UserError(_("%s is a judge of this campaign. Use another name.") % name)
        if not replacing:
            taken = _("The campaign already has a scorer %s. Choose to replace it, or rename one.")
            raise UserError(taken % name)
    if len({*judges, *names}) > MAX_SCORERS:
        raise UserError(_("A campaign can have up to %d scorers.") % MAX_SCORERS)


@transaction.atomic
def remove_scorer(scorer: StoredScorer) -> None:
    """Delete a scorer with all its scores. A judge is asked nothing more."""
    if judging := judging_of(scorer):
        cancel_with_trial(judging.run, judging.model)
        Run.objects.filter(pk=judging.run_id).delete()
    StoredScorer.objects.filter(pk=scorer.pk).delete()


def _scores_of(scorer: StoredScorer) -> Iterator[Score]:
    """Unpack a scorer's scores, less those of systems that were removed or cut short since."""
    rows = list(
        System.objects.filter(campaign=scorer.campaign_id).values_list("pk", "name", "depth")
    )
    names = {pk: name for pk, name, _depth in rows} | {_NO_RIVAL: ""}
    depths = {pk: depth for pk, _name, depth in rows} | {_NO_RIVAL: 0}
    for packed in scorer.bundles.order_by("post_id").values_list("packed", flat=True):
        for post, system, rank, value, criterion, rival, rival_rank in msgspec.json.decode(
            zlib.decompress(packed), type=_Packed
        ):
            if rank <= depths.get(system, -1) and rival_rank <= depths.get(rival, -1):
                yield Score(post, names[system], rank, value, criterion, names[rival], rival_rank)


def _is_made_by(system: System, judge: TrainedModel) -> bool:
    """Tell whether a system is the judge's model under any prompt. An upload has only its name."""
    maker = system.fill.model if system.fill else None
    return bool(_model_names(judge) & (_model_names(maker) if maker else {system.name.casefold()}))


def _model_names(model: TrainedModel) -> set[str]:
    served = model.language_model.recorded["model"] if model.language_model else model.name
    return {model.name.casefold(), served.casefold(), served.casefold().rpartition("/")[2]}
