"""What a request gets when it fails for a reason that is not its own."""

import errno
import sys
from http import HTTPStatus

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django.views import defaults

_NO_ROOM = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}


def server_error(request: HttpRequest) -> HttpResponse:
    error = sys.exception()
    is_full = isinstance(error, OSError) and error.errno in _NO_ROOM
    if not (is_full or isinstance(error, OperationalError | InterfaceError)):
        return defaults.server_error(request)
    text = _(
        "The server’s disk is full, or its database does not answer. What was already saved is "
        "safe. Try again shortly."
    )
    status, headers = HTTPStatus.SERVICE_UNAVAILABLE, {"Retry-After": "5"}
    if request.path_info.startswith("/api/v1/"):
        return JsonResponse({"detail": text}, status=status, headers=headers)
    page = render_to_string("message.html", {"title": _("Not available just now"), "text": text})
    return HttpResponse(page, status=status, headers=headers)
