"""Labels or votes that were collected elsewhere, stored as a closed campaign."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain
from operator import attrgetter

from django.db.models import CharField
from django.db.models.functions import Cast
from django.urls import reverse

from annotation.campaigns.creation import CampaignPlan, importing
from annotation.campaigns.importing import store_posts, store_responses
from annotation.campaigns.labelers import add_labelers
from annotation.campaigns.models import Campaign, Labeler, Origin, Response
from annotation.criteria.default import QUALITY
from annotation.criteria.definitions import chosen_criteria
from annotation.formats.score_matching import Scorable
from annotation.labelling.deletion import delete_campaign
from annotation.labelling.uploaded import Answers, Shown, Uploaded, store_uploaded
from annotation.limits import MAX_OVERLAP
from annotation.results.automatic_job import current_measuring
from annotation.results.pages.address import query_for
from annotation.results.scorers.storage import store_scorers
from annotation.results.uploaded_archives import (
    check_names,
    every_label,
    keep_as_sequential,
    store_settings,
)
from annotation.scoring.exports.archive import Archive, is_archive, read_archive
from annotation.scoring.labels_file import LabelOptions, LabelsFile
from annotation.scoring.scorers_file import with_files
from annotation.scoring.study import Study, pseudonyms
from models_core.errors import gettext as _
from models_core.files.source import UserFile


def upload_labels(
    file: UserFile,
    options: LabelOptions,
    *,
    slug: str,
    title: str = "",
    scores: Sequence[UserFile] = (),
) -> str:
    """Store a labels file or an archive, with any scores, and give the path of its results."""
    labels, archive = read_upload(file, options)
    if scores:
        has_ids = bool(archive) or "post_id" in file.seen.roles
        known = Scorable(labels.posts, labels.listed, is_complete=False, has_ids=has_ids)
        scorers = with_files(labels.study.scorers, scores, known, labels.study.criteria)
        labels = labels._replace(study=replace(labels.study, scorers=scorers))
    about = labels.study.about
    store_labels(labels, slug=slug, title=title or about.title, archive=archive)
    view = query_for(archive.settings.choice, about.usual_choice) if archive else ""
    return reverse("results", args=[slug]) + view


def read_upload(file: UserFile, options: LabelOptions) -> tuple[LabelsFile, Archive | None]:
    """Read every label of a labels file or an archive, and store nothing."""
    if not is_archive(file):
        return options.read(file), None
    archive = read_archive(file)
    if chosen_criteria(*options) not in (None, (QUALITY,), archive.criteria):
        raise file.error(
            _("an archive has its own scale. To change it, upload its labels.jsonl instead.")
        )
    labels = every_label(archive)
    check_names(file, labels.study)
    return labels, archive


def store_labels(
    file: LabelsFile, *, slug: str, title: str = "", archive: Archive | None = None
) -> Campaign:
    """Store a closed campaign. Its labelers get pseudonyms, and only admins see their names."""
    study, posts, listed = file
    sheets = set(map(attrgetter("post_id", "labeler"), chain(*study.tables.values())))
    plan = CampaignPlan(
        slug=slug,
        title=title,
        criteria=study.criteria,
        grouping=study.grouped,
        overlap=min(max(Counter(post for post, _who in sheets).values()), MAX_OVERLAP),
        labelers=0,
        origin=Origin.SIMULATED if study.about.simulated else Origin.UPLOADED,
    )
    with importing(plan) as campaign, ExitStack() as undo:
        # Labels protect their campaign from the plain deletion with which `importing` gives up.
        undo.callback(delete_campaign, campaign, typed_name=campaign.slug)
        store_responses(campaign, store_posts(campaign, posts, free_seats=0), listed)
        labelers = _store_labelers(campaign, {who for _post, who in sheets}, study.about.excluded)
        store_uploaded(campaign, _by_item(campaign, study, labelers))
        campaign.missing_labels = study.missing
        if archive:
            store_settings(campaign, archive, study)
        elif study.about.sequential:
            keep_as_sequential(campaign, study)
        store_scorers(campaign, study.scorers.values(), replacing=False)
        undo.pop_all()
    if campaign.has_singles:  # Automatic measures are set only beside ratings.
        current_measuring(campaign)
    return campaign


def _by_item(campaign: Campaign, study: Study, labelers: dict[str, int]) -> Uploaded:
    """Gather each labeler's answers to each stored response, and to each pair of them."""
    stored = Response.objects.filter(system__campaign=campaign)
    rows = stored.values_list("post__key", "system__name", "rank", "pk")
    responses = {row[:3]: row[3] for row in rows}
    items: dict[tuple[Shown, int], tuple[Answers, str]] = {}
    for criterion, table in study.tables.items():
        for post, _post, system, rank, _response, labeler, value, meaning, rival in table:
            own = responses[post, system, rank]
            shown = (own, responses[post, rival.system, rival.rank]) if rival else own
            key = shown, labelers[labeler]
            items.setdefault(key, ({}, meaning))[0][criterion.name] = value
    return items


def _store_labelers(campaign: Campaign, labelled: set[str], excluded: list[str]) -> dict[str, int]:
    """Store labelers under the pseudonyms that `score` gives, and give their ids by name."""
    names = pseudonyms([*labelled, *excluded])
    added = add_labelers(campaign, count=len(names), revoked=True)
    # Names must differ at every step, and L2 may be about to take that of L3.
    campaign.labelers.update(name=Cast("pk", CharField()))
    labelers = dict(zip(names, added, strict=True))
    for name, labeler in labelers.items():
        labeler.name, labeler.participant = names[name], name
        labeler.excluded = name in excluded
    Labeler.objects.bulk_update(added, ["name", "participant", "excluded"], batch_size=200)
    return {name: labeler.pk for name, labeler in labelers.items()}
