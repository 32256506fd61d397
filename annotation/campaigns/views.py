from collections.abc import Callable

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotation.accounts.access import access_site_admin, signed_in_user
from annotation.campaigns import lifecycle
from annotation.campaigns.access import access_campaign, campaigns_of
from annotation.campaigns.creation import create_campaign
from annotation.campaigns.forms import CampaignForm, LabelersForm, MemberForm
from annotation.campaigns.labelers import add_labelers, invite_link, renew_token
from annotation.campaigns.members import add_member
from annotation.campaigns.models import Campaign, Role
from annotation.campaigns.queries import fill_statuses, fills_with_seen_posts, systems_with_coverage
from annotation.forms import errors_shown_on
from annotation.jobs.models import Run
from models_core.errors import UserError


def home(request: HttpRequest) -> HttpResponse:
    user = signed_in_user(request)
    runs = set(campaigns_of(user, Role.ADMIN))
    visible = (
        campaigns_of(user, Role.RESEARCHER).annotate(post_count=Count("posts")).order_by("-pk")
    )
    cards = [(each, each in runs, fill_statuses(each)) for each in visible]
    live = any(status.active for _, _, fills in cards for status in fills)
    return render(request, "campaigns/home.html", {"cards": cards, "live": live})


def new_campaign(request: HttpRequest) -> HttpResponse:
    access_site_admin(request)
    form = CampaignForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with errors_shown_on(form):
            return redirect("campaign", create_campaign(form.plan()).slug)
    return render(request, "campaigns/new.html", {"form": form})


def overview(request: HttpRequest, slug: str) -> HttpResponse:
    campaign = access_campaign(request, slug, Role.ADMIN)
    fills = fill_statuses(campaign)
    context = {
        "campaign": campaign,
        "is_admin": True,
        "fills": fills,
        "live": any(status.active for status in fills),
        "next_stages": lifecycle.next_stages(campaign),
        "post_count": campaign.posts.count(),
        "seen": fills_with_seen_posts(campaign),
        "systems": systems_with_coverage(campaign),
    }
    return render(request, "campaigns/overview.html", context)


@require_POST
def move(request: HttpRequest, slug: str) -> HttpResponse:
    campaign = access_campaign(request, slug, Role.ADMIN)
    try:
        lifecycle.move_to(campaign, request.POST.get("stage", ""))
    except UserError as error:
        messages.error(request, str(error))
    return redirect("campaign", slug)


def delete(request: HttpRequest, slug: str) -> HttpResponse:
    campaign = access_campaign(request, slug, Role.ADMIN)
    if request.method != "POST":
        return render(request, "campaigns/delete.html", {"campaign": campaign})
    try:
        lifecycle.delete_campaign(campaign)
    except UserError as error:
        messages.error(request, str(error))
        return redirect("campaign", slug)
    return redirect("home")


@require_POST
def steer_fill(
    request: HttpRequest, slug: str, fill_id: int, action: Callable[[Run], None]
) -> HttpResponse:
    campaign = access_campaign(request, slug, Role.ADMIN)
    action(get_object_or_404(campaign.fills, pk=fill_id).run)
    return redirect("campaign", slug)


def people(request: HttpRequest, slug: str) -> HttpResponse:
    return _people_page(request, access_campaign(request, slug, Role.ADMIN))


@require_POST
def invite(request: HttpRequest, slug: str) -> HttpResponse:
    campaign = access_campaign(request, slug, Role.ADMIN)
    form = LabelersForm(request.POST)
    if not form.is_valid():
        return _people_page(request, campaign, labelers_form=form)
    add_labelers(campaign, count=form.cleaned_data["count"])
    return redirect("people", slug)


@require_POST
def renew(request: HttpRequest, slug: str, name: str) -> HttpResponse:
    campaign = access_campaign(request, slug, Role.ADMIN)
    renew_token(get_object_or_404(campaign.labelers, name=name))
    return redirect("people", slug)


@require_POST
def enrol(request: HttpRequest, slug: str) -> HttpResponse:
    campaign = access_campaign(request, slug, Role.ADMIN)
    form = MemberForm(request.POST)
    if form.is_valid():
        with errors_shown_on(form):
            if link := add_member(campaign, **form.cleaned_data):
                return _people_page(
                    request, campaign, newcomer=form.cleaned_data["name"], link=link
                )
            return redirect("people", slug)
    return _people_page(request, campaign, member_form=form)


@require_POST
def dismiss(request: HttpRequest, slug: str, member_id: int) -> HttpResponse:
    campaign = access_campaign(request, slug, Role.ADMIN)
    others = campaign.memberships.exclude(user=signed_in_user(request))
    get_object_or_404(others, pk=member_id).delete()
    return redirect("people", slug)


@never_cache
def _people_page(request: HttpRequest, campaign: Campaign, **extra: object) -> HttpResponse:
    labelers = campaign.labelers.select_related("user")
    context = {
        "campaign": campaign,
        "is_admin": True,
        "labelers": [(labeler, invite_link(labeler)) for labeler in labelers],
        "members": campaign.memberships.select_related("user").order_by("pk"),
        "labelers_form": LabelersForm(),
        "member_form": MemberForm(),
    }
    return render(request, "campaigns/people.html", context | extra)
