"""The job that previews or imports an upload."""

from django.conf import settings
from django.urls import get_resolver, set_script_prefix

from annotation.jobs.attempts import Attempt
from annotation.uploads import actions
from worker.app import job


@job(actions.READ_TASK)
def read_upload(attempt: Attempt) -> None:
    # It links and translates as the site does. The site's URLs set up the translation.
    set_script_prefix(settings.FORCE_SCRIPT_NAME or "/")
    _ = get_resolver().url_patterns
    actions.read(attempt)
