"""Jobs done in the test's own process, as a worker would do them."""

from annotation.jobs.models import Job
from worker.app import run_job
from worker.automatic_measures import measure_campaign
from worker.filling import fill_batch
from worker.judging import judge_batch
from worker.reading import read_upload
from worker.surveying import survey_mechanisms
from worker.training import add_sample_responses, train_model
from worker.trials import try_model

_WORK = {
    "fill": fill_batch,
    "judge": judge_batch,
    "measure": measure_campaign,
    "read": read_upload,
    "sample_responses": add_sample_responses,
    "survey": survey_mechanisms,
    "train": train_model,
    "trial": try_model,
}


def do_jobs(at_most=1000, **which):
    for _ in range(at_most):
        job = Job.objects.ready().filter(**which).order_by("pk").first()
        if job is None:
            break
        run_job(job.pk, _WORK[job.task])


def send_to_preview(client, path, form, **options):
    """The page after a worker has read what was sent: the preview, or else the form again."""
    page = client.post(path, form, follow=True, **options)
    if page.request["PATH_INFO"].startswith("/uploads/"):
        do_jobs(task="read")
        return client.get(page.request["PATH_INFO"], follow=True, **options)
    return page


def send_and_import(client, path, form, **options):
    page = send_to_preview(client, path, form, **options)
    if 'name="import"' in page.text:
        return send_to_preview(client, page.request["PATH_INFO"], {"import": ""}, **options)
    return page
