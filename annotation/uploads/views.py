import uuid

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django_htmx.http import HttpResponseClientRedirect

from annotation.accounts.access import signed_in_user
from annotation.forms import FileForm
from annotation.jobs.status import run_status
from annotation.uploads import actions
from annotation.uploads.models import StagedFile, Upload
from models_core.files.columns import IGNORED, OWN_SYSTEM
from models_core.files.source import ENCODINGS, Reading


def to_preview(request: HttpRequest, form: FileForm, *, slug: str = "") -> HttpResponse | None:
    """If a form was sent with files and is otherwise in order, on to their preview."""
    if any(name in request.FILES for name in form.file_fields) and form.is_valid():
        return redirect("upload", actions.stage(request, form, slug=slug).pk)
    return None


@never_cache
def preview(request: HttpRequest, upload_id: uuid.UUID) -> HttpResponse:
    upload = get_object_or_404(Upload, pk=upload_id, user=signed_in_user(request))
    if upload.destination:
        for file in upload.staged:
            for note in file.seen.told():
                messages.info(request, f"{file.name}: {note}")
        polled = "HX-Request" in request.headers
        return (HttpResponseClientRedirect if polled else redirect)(upload.destination)
    if request.method == "POST":
        if "discard" in request.POST:
            actions.discard(upload)
            return redirect(upload.page)
        readings = [_chosen(request.POST, f"{n}-", file) for n, file in enumerate(upload.staged)]
        # What is imported is what was shown, so a change is previewed first.
        is_as_shown = readings == [file.reading for file in upload.staged]
        actions.read_again(upload, readings, importing="import" in request.POST and is_as_shown)
        return redirect("upload", upload.pk)

    status = run_status(upload.run) if upload.run else None
    context = {
        "upload": upload,
        "files": [(file, _columns(file)) for file in upload.staged],
        "encodings": ENCODINGS,
        "status": status,
        "live": status and status.active,
    }
    return render(request, "uploads/preview.html", context)


def _columns(file: StagedFile) -> list[tuple[str, str, dict[str, str]]]:
    """Each heading, with what it is read as and what it could be."""
    names = {OWN_SYSTEM: _("one system's responses"), IGNORED: _("not read")}
    seen = file.seen
    return [
        (
            heading,
            role or IGNORED,
            {n: names.get(n, n) for n in (*seen.possible_roles, role or IGNORED, IGNORED)},
        )
        for heading, role in zip(seen.headings, seen.roles, strict=False)
    ]


def _chosen(sent: QueryDict, prefix: str, file: StagedFile) -> Reading:
    encoding, shown = sent.get(f"{prefix}encoding", ""), _columns(file)
    reading = Reading(encoding if encoding in ENCODINGS else "", {}, f"{prefix}join" in sent)
    if reading.encoding != file.reading.encoding:
        return reading  # The headings may read differently now.
    roles = {
        heading: asked if (asked := sent.get(f"{prefix}column-{n}", "")) in possible else role
        for n, (heading, role, possible) in enumerate(shown)
    }
    is_changed = any(roles[heading] != role for heading, role, _possible in shown)
    return Reading(
        reading.encoding, roles if is_changed else file.reading.columns, reading.join_words
    )
