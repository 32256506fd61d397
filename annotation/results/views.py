from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from annotation.accounts.access import signed_in_user
from annotation.campaigns.access import access_campaign, is_admin
from annotation.campaigns.models import Campaign, Event, Role
from annotation.campaigns.queries import fills_with_seen_posts
from annotation.labelling.access import admitted_labelers
from annotation.labelling.progress import campaign_progress, may_yet_label_counted_posts
from annotation.results.export import FORMATS, export_labels
from annotation.results.queries import campaign_study
from annotation.results.report import Json, build_report
from annotation.results.table import shows_own_posts, table_one
from models_core.errors import UserError


def dashboard(request: HttpRequest, slug: str) -> HttpResponse:
    campaign = access_campaign(request, slug, Role.RESEARCHER)
    report = requested_report(request, campaign)
    own_posts = shows_own_posts(report, asked=request.GET.get("posts") == "own")
    context = {
        "campaign": campaign,
        "is_admin": is_admin(request, campaign),
        "progress": campaign_progress(campaign),
        "report": report,
        "own_posts": own_posts,
        "table": table_one(report, own_posts=own_posts),
        "seen": fills_with_seen_posts(campaign),
        "trained": campaign.systems.exclude(fill=None).select_related("fill__model"),
        "formats": list(FORMATS),
        "with_excluded": _with_excluded(request),
        "excluded": campaign.labelers.filter(excluded=True),
        "events": campaign.events.exclude(what=Event.What.STAGE),
    }
    return render(request, "results/dashboard.html", context)


def figures(request: HttpRequest, slug: str) -> HttpResponse:
    report = requested_report(request, access_campaign(request, slug, Role.RESEARCHER))
    return JsonResponse(report, json_dumps_params={"ensure_ascii": False, "indent": 1})


@never_cache
def export(request: HttpRequest, slug: str, format_name: str) -> HttpResponse:
    campaign = access_campaign(request, slug, Role.RESEARCHER)
    try:
        return labels_download(request, campaign, format_name)
    except UserError as error:
        messages.error(request, str(error))
        return redirect("results", slug)


def requested_report(request: HttpRequest, campaign: Campaign) -> Json:
    return build_report(campaign_study(campaign, with_excluded=_with_excluded(request)))


def _with_excluded(request: HttpRequest) -> bool:
    return request.GET.get("excluded") == "kept"


def labels_download(request: HttpRequest, campaign: Campaign, format_name: str) -> HttpResponse:
    if format_name not in FORMATS:
        raise Http404
    study = campaign_study(campaign)
    # Checked after reading, so that it also covers a task that was finished meanwhile.
    _keep_labeler_blind(request, campaign)
    data = export_labels(study, format_name)
    disposition = content_disposition_header(True, f"{campaign.slug}-labels.{format_name}")
    return HttpResponse(
        data, FORMATS[format_name].media_type, headers={"Content-Disposition": disposition}
    )


def _keep_labeler_blind(request: HttpRequest, campaign: Campaign) -> None:
    labelers = [
        *campaign.labelers.filter(user=signed_in_user(request)),
        *(each for each in admitted_labelers(request) if each.campaign_id == campaign.pk),
    ]
    if may_yet_label_counted_posts(campaign, labelers):
        raise UserError(
            _(
                "You also label this campaign, and the file would tell you who wrote responses "
                "that you have yet to rate. Finish labelling, or close the campaign."
            )
        )
