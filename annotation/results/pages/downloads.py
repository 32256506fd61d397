"""The files of a campaign's results, for the browser and the API alike."""

from django.http import Http404, HttpResponse
from django.utils.http import content_disposition_header

from annotation.campaigns.access import access_campaign
from annotation.campaigns.importing import stored_posts
from annotation.campaigns.models import Role
from annotation.criteria.kinds import has_pairs
from annotation.results.archiving import campaign_archive
from annotation.results.pages.request import ResultsRequest
from annotation.scoring.exports import preferences
from annotation.scoring.exports.files import file_stem
from annotation.scoring.exports.rows import FORMATS, export_labels, export_pairs

MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "json": "application/json",
    "jsonl": "application/jsonl; charset=utf-8",
    "md": "text/markdown; charset=utf-8",
    "pdf": "application/pdf",
    "svg": "image/svg+xml",
    "tex": "application/x-tex",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "zip": "application/zip",
}


def download(reading: ResultsRequest, file_name: str) -> HttpResponse:
    """Send one file. The labels, the pairs and the archive hold every criterion and category."""
    campaign, (name, _dot, format_name) = reading.campaign, file_name.rpartition(".")
    data: bytes | None
    view: tuple[str, ...] = ()
    headers = {}
    if name == "labels" and format_name in FORMATS:
        data = export_labels(reading.study, format_name)
        reading.keep_blind()
    elif name == "pairs" and format_name in FORMATS and has_pairs(campaign.criteria):
        data = export_pairs(reading.study, format_name)
        reading.keep_blind()
    elif file_name in preferences.FILES:
        found = chosen_preferences(reading)
        reading.keep_blind()
        data = b"".join(found.lines(chat=preferences.FILES[file_name]))
        counts = found.counts._asdict().items()
        headers["Preference-Counts"] = ", ".join(f"{key}={count}" for key, count in counts)
        view = reading.choice.criterion, reading.choice.category
    elif file_name == "archive.zip":
        if identities := reading.request.GET.get("identities") == "yes":
            access_campaign(reading.request, campaign.slug, Role.ADMIN)
        reading.across_criteria()
        reading.across_categories()
        data = campaign_archive(campaign, reading.choice, identities=identities)
        reading.keep_blind(every_post=True)
    else:
        if name in {"power", "results"}:
            reading.power_form.require_valid()
        data = reading.results.file(file_name)
        view = reading.choice.criterion, reading.choice.category
    if data is None:
        raise Http404
    saved_as = "-".join(filter(None, (campaign.slug, file_stem(*view), file_name)))
    headers["Content-Disposition"] = content_disposition_header(True, saved_as) or ""
    return HttpResponse(data, MEDIA_TYPES[format_name], headers=headers)


def chosen_preferences(reading: ResultsRequest) -> preferences.PreferenceData:
    """Give the preference data of the chosen criterion and category."""
    study = reading.study.narrowed(reading.choice.criterion, reading.choice.category)
    return preferences.preference_data(study, stored_posts(reading.campaign).values())
