from collections.abc import Sequence
from datetime import timedelta
from pkgutil import resolve_name

import msgspec
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models.functions import Now
from django.http import HttpRequest, QueryDict
from django.utils import translation
from django.utils.datastructures import MultiValueDict

from annotation.accounts.access import signed_in_user
from annotation.forms import FileForm
from annotation.jobs.actions import start_run
from annotation.jobs.attempts import Attempt, SupersededError
from annotation.jobs.models import Queue, Run
from annotation.jobs.status import run_status
from annotation.uploads.models import StagedFile, Upload
from models_core.errors import UserError
from models_core.files.source import Reading, UserFile

READ_TASK = "read"

_KEPT_FOR = timedelta(days=1)


def stage(request: HttpRequest, form: FileForm, *, slug: str = "") -> Upload:
    for old in Upload.objects.filter(created_at__lt=Now() - _KEPT_FOR):
        discard(old)
    sent: list[tuple[str, UploadedFile[bytes]]] = [
        (name, file) for name in form.file_fields for file in request.FILES.getlist(name)
    ]
    upload = Upload(
        user=signed_in_user(request),
        page=request.path,
        form=f"{type(form).__module__}:{type(form).__qualname__}",
        slug=slug,
        data=request.POST.urlencode(),
    )
    files = [
        StagedFile(name, file.name or "", default_storage.save(f"uploads/{upload.pk}-{n}", file))
        for n, (name, file) in enumerate(sent)
    ]
    upload.files = msgspec.to_builtins(files)
    upload.save()
    read_again(upload, [each.reading for each in files], importing=False)
    return upload


@transaction.atomic
def read_again(upload: Upload, readings: Sequence[Reading], *, importing: bool) -> None:
    """Unless it is being imported, or has been."""
    upload = Upload.objects.select_for_update().get(pk=upload.pk)
    if upload.destination or (upload.importing and upload.run and run_status(upload.run).active):
        return
    Run.objects.filter(upload=upload).delete()
    files = upload.staged
    for file, reading in zip(files, readings, strict=True):
        file.reading = reading
    arguments = {"language": translation.get_language()}
    upload.run = start_run(task=READ_TASK, jobs=[arguments], queue=Queue.QUICK)
    upload.files, upload.importing, upload.error = msgspec.to_builtins(files), importing, ""
    upload.save()


def read(attempt: Attempt) -> None:
    """A worker's part. A fault in a file is the upload's result, and not the job's failure."""
    upload = Upload.objects.filter(run__jobs=attempt.job_id).select_related("user").first()
    if upload is None:
        raise SupersededError
    staged, error = upload.staged, ""
    with translation.override(attempt.arguments["language"]):
        try:
            if not upload.importing:
                _filled_in(upload, staged).read_files()
            elif not upload.destination:
                # Recorded even by an attempt that was given up on, for the import did happen.
                upload.destination = _filled_in(upload, staged).store()
                upload.save(update_fields=["destination"])
                _delete_files(upload)
        except UserError as fault:
            error = str(fault)
    with attempt.finishing():
        upload.files, upload.error = msgspec.to_builtins(staged), error
        upload.save(update_fields=["files", "error"])


def _filled_in(upload: Upload, staged: Sequence[StagedFile]) -> FileForm:
    """Reading the form's files will fill in what each of `staged` has seen."""
    files = MultiValueDict[str, UserFile]()
    for each in staged:
        with default_storage.open(each.stored) as stream:
            file = UserFile.from_stream(each.name, stream, each.reading)
        files.appendlist(each.field, file)
        each.seen = file.seen
    kind: type[FileForm] = resolve_name(upload.form)
    form = kind.revived(QueryDict(upload.data), files, user=upload.user, slug=upload.slug)
    if not form.is_valid():
        raise UserError(" ".join(str(each) for field in form.errors.values() for each in field))
    return form


def discard(upload: Upload) -> None:
    _delete_files(upload)
    Run.objects.filter(upload=upload).delete()
    upload.delete()


def _delete_files(upload: Upload) -> None:
    for file in upload.staged:
        default_storage.delete(file.stored)
