from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext
from django.views.decorators.cache import never_cache

from annotation.accounts.access import signed_in_user
from annotation.campaigns import lifecycle, queries
from annotation.campaigns.acceptance import unaccepted
from annotation.campaigns.access import access_campaign, campaigns_of
from annotation.campaigns.crowd import crowd_of, public_link
from annotation.campaigns.design_faults import design_fault
from annotation.campaigns.display import is_rendered
from annotation.campaigns.goals import goal_fault
from annotation.campaigns.labelers import invite_link
from annotation.campaigns.models import Campaign, Role, Stage
from annotation.campaigns.settings import SETTINGS
from annotation.criteria.base import Rating
from annotation.criteria.kinds import ratings_in
from annotation.labelling import seats, steering, topups
from annotation.labelling.goal_status import goal_status
from annotation.labelling.obstacles import obstacles
from annotation.labelling.progress import campaign_progress, flagged_tasks, hours_left
from annotation.labelling.quality import records
from annotation.labelling.readers import review_for
from annotation.labelling.release import is_waiting
from annotation.limits import MAX_RANK
from annotation.managing.member_operations import Enrol
from annotation.managing.people_operations import Invite
from annotation.results.about import plan_of
from annotation.results.pages.forms import POSTS_RULES
from annotation.results.scorers.status import scorer_statuses


def home(request: HttpRequest) -> HttpResponse:
    user = signed_in_user(request)
    runs = set(campaigns_of(user, Role.ADMIN))
    visible = (
        campaigns_of(user, Role.RESEARCHER).annotate(post_count=Count("posts")).order_by("-pk")
    )
    cards = [(each, each in runs, queries.fill_statuses(each)) for each in visible]
    live = any(status.active for _, _, fills in cards for status in fills)
    return render(request, "campaigns/home.html", {"cards": cards, "live": live})


def overview(request: HttpRequest, slug: str) -> HttpResponse:
    campaign = access_campaign(request, slug, Role.ADMIN)
    if is_waiting(campaign):
        return redirect("review", slug)  # That address is served apart from labelling.
    return _overview(request, campaign)


def review(request: HttpRequest, slug: str) -> HttpResponse:
    campaign = access_campaign(request, slug, Role.ADMIN)
    if is_waiting(campaign):
        reviewed = review_for(request, campaign)
        threats = [each for each in unaccepted(campaign, reviewed.findings) if each.is_threat]
        held = campaign.stage != Stage.DRAFT
        faulty = not held and bool(design_fault(campaign))
        shown = {"review": reviewed, "threats": threats, "held": held, "design_is_faulty": faulty}
        shown["goal_is_faulty"] = faulty and bool(goal_fault(campaign))
        return _overview(request, campaign, **shown)
    if not lifecycle.is_filled(campaign):
        return redirect("campaign", slug)
    reviewed = review_for(request, campaign)
    return tab(request, campaign, "review", review=reviewed, **_in_the_way(campaign))


def _in_the_way(campaign: Campaign) -> dict[str, object]:
    """Say what stops the study, and whether top-ups are a way past it."""
    outgrown = topups.outgrown(campaign).filter(seats.able(campaign, "labeler__"))
    return {
        "obstacles": obstacles(campaign),
        "may_top_up": campaign.round and not campaign.top_ups and outgrown.exists(),
    }


def _overview(request: HttpRequest, campaign: Campaign, **more: object) -> HttpResponse:
    steering.look_if_due(campaign)
    fills = queries.fill_statuses(campaign)
    has_progress = campaign.collects and campaign.stage != Stage.DRAFT
    progress = campaign_progress(campaign) if has_progress else None
    if progress and campaign.has_pairs:  # Pairs multiply, so their work is hard to guess.
        more["hours_left"] = hours_left(campaign, progress)
    return tab(
        request,
        campaign,
        "overview",
        fills=fills,
        live=any(status.active for status in fills),
        next_stages=lifecycle.next_stages(campaign),
        progress=progress,
        goal=goal_status(campaign),
        goal_title=_goal_title(campaign),
        seen=queries.fills_with_seen_posts(campaign),
        **_in_the_way(campaign),
        **more,
    )


def _goal_title(campaign: Campaign) -> str:
    return gettext((SETTINGS["goal"].choices or {})[campaign.goal])


def set_up(request: HttpRequest, slug: str) -> HttpResponse:
    campaign = access_campaign(request, slug, Role.ADMIN)
    return tab(
        request,
        campaign,
        "set_up",
        post_count=campaign.posts.count(),
        is_rendered=is_rendered(campaign),
        systems=queries.systems_with_coverage(campaign),
        known=queries.known_answer_counts(campaign),
        whole=MAX_RANK,
        plan=plan_of(campaign),
        goal_title=_goal_title(campaign),
        posts_rule=dict(POSTS_RULES).get(campaign.posts_rule),
    )


def scorers(request: HttpRequest, slug: str) -> HttpResponse:
    campaign = access_campaign(request, slug, Role.ADMIN)
    statuses = scorer_statuses(campaign)
    live = any(each.judge and each.judge.run.active for each in statuses)
    return tab(request, campaign, "scorers", scorers=statuses, live=live)


@never_cache
def people(request: HttpRequest, slug: str, **extra: object) -> HttpResponse:
    campaign, user = access_campaign(request, slug, Role.ADMIN), signed_in_user(request)
    crowd = crowd_of(campaign)
    return tab(
        request,
        campaign,
        "people",
        labelers=[(each, invite_link(each)) for each in campaign.labelers.select_related("user")],
        crowd=crowd,
        obstacles=obstacles(campaign),
        public_link=crowd and public_link(crowd),
        members=campaign.memberships.select_related("user").order_by("pk"),
        labelers_form=Invite(campaign=campaign, user=user),
        member_form=Enrol(campaign=campaign, user=user),
        **extra,
    )


def quality(request: HttpRequest, slug: str) -> HttpResponse:
    campaign = access_campaign(request, slug, Role.ADMIN)
    chosen = named_criteria(campaign, request.GET.get("criterion", ""))
    flags = flagged_tasks(campaign).select_related("labeler", "assignment__post")
    return tab(
        request,
        campaign,
        "quality",
        records=records(campaign, chosen),
        criteria=ratings_in(campaign.criteria),
        chosen=chosen,
        flags=flags.order_by("assignment__post", "labeler"),
        events=campaign.events.all(),
    )


def named_criteria(campaign: Campaign, name: str) -> list[Rating]:
    """Give the criterion of that name, or none for no name."""
    found = [each for each in ratings_in(campaign.criteria) if each.name == name]
    if name and not found:
        raise Http404
    return found


def tab(request: HttpRequest, campaign: Campaign, name: str, **context: object) -> HttpResponse:
    context |= {"campaign": campaign, "is_admin": True}
    return render(request, f"campaigns/{name}.html", context)
