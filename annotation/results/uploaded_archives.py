"""Keeps what an uploaded archive holds beyond a labels file: settings, exclusions and measures."""

from collections import defaultdict
from dataclasses import replace
from itertools import chain, cycle

from msgspec.json import encode

from annotation.campaigns.models import Campaign
from annotation.limits import MAX_NAME_LENGTH
from annotation.results.about import uploaded_archive
from annotation.results.automatic_job import store_automatic
from annotation.results.models import UploadedArchive
from annotation.scoring.about import About
from annotation.scoring.choice import Skipped
from annotation.scoring.exports.archive import Archive
from annotation.scoring.labels_file import LabelsFile, joined
from annotation.scoring.study import Study
from models_core.errors import gettext as _
from models_core.files.source import UserFile


def every_label(archive: Archive) -> LabelsFile:
    """Join the labels that count with those that would, had nobody been excluded."""
    counted, kept = archive.counted, archive.with_excluded
    if kept is counted:
        return counted
    tables = {
        criterion: list(
            {
                (*each[:6], each.rival): each for each in (*table, *counted.study.tables[criterion])
            }.values()
        )
        for criterion, table in kept.study.tables.items()
    }
    return joined(replace(counted.study, tables=tables), (kept, counted))


def check_names(file: UserFile, study: Study) -> None:
    """Refuse a name in the settings that no campaign could have had."""
    about, choice = study.about, study.about.usual_choice
    names = [about.title, *about.sources, *about.seed_of.values(), *about.excluded]
    names += [choice.first, choice.second, *study.scorers]
    if any(len(each) > MAX_NAME_LENGTH for each in names) or "\0" in "".join(
        [*names, choice.measure]
    ):
        raise file.error(_("a name in its study.json is too long, or holds a NUL character."))


def store_settings(campaign: Campaign, archive: Archive, study: Study) -> None:
    """Store an archive's settings. `study` is that of `every_label`, and is already stored."""
    about, plan = study.about, study.about.plan
    for name in dict.fromkeys([*study.systems, *about.sources]):
        settings = {
            "in_recall_pool": not about.recall_pool or name in about.recall_pool,
            "seed_of": about.seed_of.get(name, ""),
        }
        campaign.systems.update_or_create(name=name, defaults=settings)
    if plan:
        campaign.main_measure = plan.measure
        campaign.posts_rule = "" if plan.posts == Skipped.COMMON else plan.posts
        campaign.main_comparison = [plan.first, plan.second] if plan.first else []
    UploadedArchive.objects.create(
        campaign=campaign,
        about=encode(about).decode(),
        about_with_excluded=encode(archive.with_excluded.study.about).decode(),
        stand_ins=_stand_ins(archive),
    )
    if automatic := archive.automatic_for(study):
        store_automatic(campaign, automatic)


def keep_as_sequential(campaign: Campaign, study: Study) -> None:
    """Remember that a labels file was from a study with a goal, so that nothing is tested."""
    sources = dict.fromkeys(study.every_system, "")
    about = encode(About(sources=sources, sequential=True)).decode()
    UploadedArchive.objects.create(
        campaign=campaign, about=about, about_with_excluded=about, stand_ins=[]
    )


def surplus_work(campaign: Campaign, *, with_excluded: bool) -> set[tuple[str, str]]:
    """Give the post and labeler of work in the place of an excluded labeler who counts again."""
    if (archive := uploaded_archive(campaign)) is None:
        return set()
    excluded = campaign.labelers.filter(excluded=True).values_list("name", flat=True)
    absent = set() if with_excluded else set(excluded)
    return {(post, who) for post, who, replaced in archive.stand_ins if replaced not in absent}


def _stand_ins(archive: Archive) -> list[tuple[str, str, str]]:
    excluded = archive.settings.about.excluded
    counted, kept = (_labelers_by_post(f.study) for f in (archive.counted, archive.with_excluded))
    return [
        (post, who, replaced)
        for post, labelers in counted.items()
        for who, replaced in zip(
            sorted(labelers - kept[post]), cycle(sorted(kept[post] - labelers) or excluded)
        )
    ]


def _labelers_by_post(study: Study) -> dict[str, set[str]]:
    found = defaultdict(set)
    for label in chain(*study.tables.values()):
        found[label.post_id].add(label.labeler)
    return found
