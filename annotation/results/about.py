"""What a campaign's results need to know besides its labels."""

import json
from contextlib import suppress

from msgspec.structs import replace

from annotation.campaigns.fills import settings_used, unusable_replies
from annotation.campaigns.models import Campaign, Event, Origin, Stage, System
from annotation.labelling.quality import self_agreement
from annotation.results.models import UploadedArchive
from annotation.results.protocol import protocol_of
from annotation.scoring.about import About, AnalysisPlan, usual_choice_of
from annotation.scoring.choice import Choice, Skipped
from annotation.scoring.measures import Measure
from models_core.catalogue import SYSTEMS
from models_core.errors import UserError

_CHANGES_OF_ANALYSIS = (
    Event.What.PLAN,
    Event.What.ACCEPTABLE,
    Event.What.RECALL_POOL,
    Event.What.SEEDS,
)


def about_campaign(campaign: Campaign, *, with_excluded: bool, awaited_posts: list[str]) -> About:
    systems = list(campaign.systems.select_related("fill__model"))
    excluded = list(campaign.labelers.filter(excluded=True).values_list("name", flat=True))
    if archive := uploaded_archive(campaign):
        about = archive.described(with_excluded=with_excluded)
        whole = archive.described(with_excluded=True)
        repeats = {campaign.criterion.name: whole.repeats, **whole.other_repeats}
    else:
        about = About(
            interim=campaign.stage != Stage.CLOSED,
            sources={system.name: _source(system) for system in systems},
            protocol=protocol_of(campaign) if campaign.collects else None,
            awaited_posts=awaited_posts,
        )
        repeats = self_agreement(campaign)
    repeats = {
        criterion: {name: n for name, n in counts.items() if with_excluded or name not in excluded}
        for criterion, counts in repeats.items()
    }
    return replace(
        about,
        title=campaign.title,
        simulated=campaign.origin == Origin.SIMULATED,
        plan=plan_of(campaign),
        excluded=excluded,
        repeats=repeats.pop(campaign.criterion.name, {}),
        other_repeats=repeats,
        recall_pool=_recall_pool(systems),
        seed_of=_seeds(systems),
    )


def uploaded_archive(campaign: Campaign) -> UploadedArchive | None:
    return None if campaign.collects else UploadedArchive.objects.filter(campaign=campaign).first()


def usual_choice(campaign: Campaign) -> Choice:
    """Give the view that the campaign's admins have set up."""
    systems = list(campaign.systems.all())
    return usual_choice_of(_recall_pool(systems), _seeds(systems), plan_of(campaign))


def comparable_names(campaign: Campaign) -> list[str]:
    return list(dict.fromkeys(each.seed_of or each.name for each in campaign.systems.all()))


def plan_of(campaign: Campaign) -> AnalysisPlan | None:
    """Give the analysis plan, less what a later change of scale or systems has made void."""
    measure = ""
    if named := campaign.main_measure:
        with suppress(UserError):
            measure = Measure.parse(named, campaign.criterion, grouped=campaign.grouping).key
    groups = {each.name: each.seed_of or each.name for each in campaign.systems.all()}
    pair = [groups.get(name, name) for name in campaign.main_comparison]
    first, second = pair if len(set(pair).intersection(groups.values())) == 2 else ("", "")
    changes = campaign.events.filter(what__in=_CHANGES_OF_ANALYSIS).values_list("what", flat=True)
    archive = uploaded_archive(campaign)
    earlier = archive.described().plan if archive else None
    if not (
        campaign.main_measure
        or pair
        or campaign.posts_rule
        or earlier
        or Event.What.PLAN in changes
    ):
        return None
    unchanged = not changes and (earlier is None or earlier.before_opening)
    return AnalysisPlan(
        measure, first, second, unchanged, Skipped(campaign.posts_rule or Skipped.COMMON)
    )


def _recall_pool(systems: list[System]) -> tuple[str, ...]:
    return tuple(system.name for system in systems if system.in_recall_pool)


def _seeds(systems: list[System]) -> dict[str, str]:
    return {system.name: system.seed_of for system in systems if system.seed_of}


def _source(system: System) -> str:
    if (fill := system.fill) is None:
        return ""
    model = fill.model
    if model.language_model:
        settings = json.dumps(settings_used(system, model.language_model), ensure_ascii=False)
        lost = (f"{problem}: {len(keys)}" for problem, keys in unusable_replies(fill).items())
        return "; replies left out, ".join([settings, *lost])
    recipe = system.recipe or model.recipe
    facts = [system.kind, f"size {model.size}", f"recipe {recipe}", f"seed {model.seed}"]
    if model.ready and model.summary:
        facts.append(f"weights {model.summary.parts[SYSTEMS[system.kind].parts[0]].sha256[:12]}")
    return ", ".join([*facts, f"beam {fill.beam}"])
