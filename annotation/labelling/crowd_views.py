"""The pages of a campaign's public link."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from annotation.campaigns.crowd import enlist, enlisted
from annotation.campaigns.models import Crowd, Labeler, Stage
from annotation.labelling import access, blind, shares, steering
from annotation.labelling.dealing import has_room, is_through
from annotation.labelling.forms import ConsentForm
from annotation.labelling.views import needs_invite


@login_not_required
@never_cache
def join(request: HttpRequest, key: str) -> HttpResponse:
    crowd = Crowd.objects.select_related("campaign").filter(key=key).first()
    if crowd is None:
        return needs_invite(request)
    campaign, browser = crowd.campaign, access.browser_digest(request)
    form = ConsentForm(crowd, request.GET, request.POST if request.method == "POST" else None)
    ids = form.cleaned_data if form.is_valid() else form.given
    held = access.labeler_in(access.admitted_labelers(request), campaign.slug)
    if held and held.from_crowd and ids["participant"] in {"", held.participant}:
        return _let_back(request, held, ids, is_own_browser=True)

    labeler = enlisted(crowd, ids["participant"], browser)
    if labeler is None:
        steering.look_if_due(campaign)
        if not (crowd.admitting and campaign.stage == Stage.OPEN and has_room(campaign)):
            return render(request, "labelling/no_room.html", {"form": form})
        if not form.is_valid():
            context = {"briefing": blind.briefing(campaign), "crowd": crowd, "form": form}
            return render(request, "labelling/join.html", context)
        labeler = enlist(crowd, browser_digest=browser, **ids)
    return _let_back(request, labeler, ids, is_own_browser=labeler.browser_digest == browser)


@login_not_required
def decline(request: HttpRequest, key: str) -> HttpResponse:
    """Send away someone who does not consent, and store nothing of them."""
    crowd = Crowd.objects.filter(key=key).first()
    if crowd and crowd.decline_url:
        return redirect(crowd.decline_url)
    return _message(
        request,
        _("You have not been signed up"),
        _("Nothing about you has been stored. Please return your submission."),
    )


def _let_back(
    request: HttpRequest, labeler: Labeler, ids: dict[str, str], *, is_own_browser: bool
) -> HttpResponse:
    """Meet someone whose id has joined already.

    An id is no secret, so in another browser it gives at most the code, and never the work.
    """
    is_new_submission = ids["session"] not in {"", labeler.session} and labeler.session != ""
    is_finished = (is_new_submission or not is_own_browser) and is_through(labeler)
    if is_new_submission and is_finished:
        return _message(
            request,
            _("You have already taken part"),
            _("Each person can take part once. Please return this new submission."),
        )
    if is_finished:
        ending = blind.ending(labeler, earned=shares.complete(labeler))
        return render(request, "labelling/finished.html", ending)
    if not is_own_browser:
        return _message(
            request,
            _("Someone has already started with this id"),
            _("Go on in the browser where you began, or ask the researcher for your own link."),
        )
    if is_new_submission:  # They gave the first one up, so this is the one to be paid.
        labeler.study, labeler.session = ids["study"], ids["session"]
        labeler.save(update_fields=["study", "session"])
    access.admit(request, labeler)
    return redirect("label", labeler.campaign.slug)


def _message(request: HttpRequest, title: str, text: str) -> HttpResponse:
    return render(request, "message.html", {"title": title, "text": text})
