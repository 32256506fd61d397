"""Labels that were collected elsewhere, stored as a closed campaign."""

from collections import Counter

from annotation.campaigns.creation import Plan, importing
from annotation.campaigns.importing import store_posts, store_responses
from annotation.campaigns.labelers import add_labelers
from annotation.campaigns.limits import MAX_OVERLAP
from annotation.campaigns.models import Campaign, Labeler, Origin, Response
from annotation.database.writing import insert
from annotation.labelling.models import UploadedLabel
from annotation.results.labels_file import LabelsFile
from annotation.results.measuring import current_measuring


def store_labels(file: LabelsFile, *, slug: str, title: str = "") -> Campaign:
    """Its labelers get pseudonyms, and only admins see the names in the file."""
    study, posts, listed = file
    sheets = Counter(post for post, _ in {(each.post_id, each.labeler) for each in study.labels})
    plan = Plan(
        slug=slug,
        title=title,
        scale=study.scale,
        grouping=study.grouped,
        overlap=min(max(sheets.values()), MAX_OVERLAP),
        labelers=0,
        origin=Origin.SIMULATED if study.about.simulated else Origin.UPLOADED,
    )
    with importing(plan) as campaign:
        store_responses(campaign, store_posts(campaign, posts, free_seats=0), listed)
        added = add_labelers(campaign, count=len(study.labelers), revoked=True)
        labelers = dict(zip(study.labelers, added, strict=True))
        for name, labeler in labelers.items():
            labeler.participant = name
        Labeler.objects.bulk_update(added, ["participant"], batch_size=200)

        stored = Response.objects.filter(system__campaign=campaign)
        rows = stored.values_list("post__key", "system__name", "rank", "pk")
        responses = {row[:3]: row[3] for row in rows}
        labels = (
            (responses[each.post_id, each.system, each.rank], labelers[each.labeler].pk, *each[6:])
            for each in study.labels
        )
        insert(UploadedLabel, ("response_id", "labeler_id", "level", "meaning"), labels)
    current_measuring(campaign)
    return campaign
