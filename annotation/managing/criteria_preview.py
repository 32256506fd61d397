"""Tells the criteria builder how labelers would see some criteria, or what is wrong with them."""

from django.http import HttpRequest, JsonResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotation.campaigns.access import access_campaign
from annotation.campaigns.models import Role
from annotation.criteria.definitions import CriterionError, criteria_in, read_criteria
from annotation.criteria.kinds import Criteria, as_data
from annotation.criteria.ready_made import READY_MADE, all_as_shown
from annotation.limits import MAX_CRITERIA_CHARACTERS
from models_core.errors import UserError
from models_core.files.source import UserFile

_MOST_BYTES = 4 * MAX_CRITERIA_CHARACTERS


@require_POST
def preview_criteria(request: HttpRequest, slug: str) -> JsonResponse:
    """Store nothing. A fault is an ordinary reply, since a form is often half filled in."""
    access_campaign(request, slug, Role.ADMIN)
    try:
        criteria = _sent(request)
    except CriterionError as error:
        return JsonResponse({"error": str(error), "number": error.number})
    except UserError as error:
        return JsonResponse({"error": str(error)})
    return JsonResponse({"criteria": as_data(criteria), "shown": all_as_shown(criteria)})


def _sent(request: HttpRequest) -> Criteria:
    if ready_made := READY_MADE.get(request.POST.get("ready_made", "")):
        return ready_made[1]
    if not (upload := request.FILES.get("criteria_file")):
        return criteria_in(request.POST.get("criteria", ""))
    file = UserFile(upload.name or "", upload.read(_MOST_BYTES + 1))
    if (upload.size or 0) > _MOST_BYTES:
        cause = _("it has more than the limit of {limit:,} characters.")
        raise file.error(cause.format(limit=MAX_CRITERIA_CHARACTERS))
    return read_criteria(file)
