from http import HTTPStatus

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST

from annotation.accounts.access import signed_in_user
from annotation.campaigns.access import access_campaign
from annotation.campaigns.labelers import labeler_for_member
from annotation.campaigns.models import Role, Stage
from annotation.labelling import access, blind
from annotation.labelling.preview import preview_tasks


@login_not_required
@never_cache
def join(request: HttpRequest, token: str) -> HttpResponse:
    """Show an invite, and admit on a POST alone, since chat apps fetch links to preview them."""
    labeler = access.labeler_with_token(token)
    if labeler is None:
        return needs_invite(request)
    if request.method == "POST":
        access.admit(request, labeler)
        return redirect("label", labeler.campaign.slug)
    # Someone from a crowd may still come in, for their completion code.
    if labeler.campaign.stage == Stage.CLOSED and not labeler.from_crowd:
        text = _("There is nothing more for you to label here.")
        return render(
            request, "message.html", {"title": _("This campaign is closed."), "text": text}
        )
    return render(request, "labelling/join.html", {"briefing": blind.briefing(labeler.campaign)})


def preview(request: HttpRequest, slug: str) -> HttpResponse:
    campaign = access_campaign(request, slug, Role.ADMIN)
    context = {"briefing": blind.briefing(campaign), "preview": {"tasks": preview_tasks(campaign)}}
    return render(request, "labelling/label.html", context)


@require_POST
def join_as_member(request: HttpRequest, slug: str) -> HttpResponse:
    campaign = access_campaign(request, slug, Role.ADMIN)
    if not campaign.collects:
        raise Http404
    access.admit(request, labeler_for_member(campaign, signed_in_user(request)))
    return redirect("label", slug)


@login_not_required
@never_cache
@ensure_csrf_cookie
def label(request: HttpRequest, slug: str) -> HttpResponse:
    labeler = access.labeler_in(access.admitted_labelers(request), slug)
    if labeler is None:
        return needs_invite(request)
    briefing = blind.briefing(labeler.campaign, labeler.name)
    context = {"briefing": briefing, "keeps_pace": labeler.campaign.may_stop}
    return render(request, "labelling/label.html", context)


def needs_invite(request: HttpRequest) -> HttpResponse:
    return render(request, "labelling/needs_invite.html", status=HTTPStatus.NOT_FOUND)
