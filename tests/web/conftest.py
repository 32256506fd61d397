import pytest
from django.test import Client

from annotation.accounts.actions import create_user
from annotation.campaigns.creation import Plan, create_campaign
from annotation.campaigns.labelers import token_of
from annotation.campaigns.models import Membership
from annotation.jobs.models import Job
from annotation.trained.actions import add_checkpoint
from tests.support.files import csv_file, response_rows
from tests.support.labelers import simulated_answers
from worker.app import run_job
from worker.filling import fill_batch
from worker.training import train_model


@pytest.fixture(autouse=True)
def _database_and_files(db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"


class Script:
    """A labeler at the API."""

    def __init__(self, labeler):
        self.labeler, self.slug = labeler, labeler.campaign.slug
        self.client = Client(
            enforce_csrf_checks=True, headers={"Authorization": f"Bearer {token_of(labeler)}"}
        )

    def next(self):
        return self.client.post(f"/api/v1/campaigns/{self.slug}/next").json()

    def take(self):
        return self.next()["task"]

    def patch(self, task, answers=(), **body):
        body = {"answers": list(answers), **body}
        return self.client.patch(f"/api/v1/tasks/{task['id']}", body, "application/json")

    def finish(self, task=None):
        task = task or self.take()
        response = self.patch(task, simulated_answers(task, self.labeler.name), done=True)
        assert response.status_code == 200, response.json()
        return task


@pytest.fixture
def campaign_of():
    def create(slug="study", *, rows=None, posts=3, **plan):
        return create_campaign(
            Plan(slug=slug, responses=csv_file(rows or response_rows(posts)), **plan)
        )

    return create


@pytest.fixture
def campaign(campaign_of):
    return campaign_of()


@pytest.fixture
def scripts_of():
    return lambda campaign: [Script(labeler) for labeler in campaign.labelers.all()]


@pytest.fixture
def script(campaign, scripts_of):
    return scripts_of(campaign)[0]


@pytest.fixture
def signed_in():
    def sign_in(name, campaign=None, role=None, site_admin=False):
        client = Client()
        client.user = create_user(name, site_admin=site_admin)
        if campaign:
            Membership.objects.create(campaign=campaign, user=client.user, role=role)
        client.force_login(client.user, "django.contrib.auth.backends.ModelBackend")
        return client

    return sign_in


@pytest.fixture
def owner(signed_in):
    return signed_in("owner", site_admin=True)


@pytest.fixture
def model_of(checkpoints):
    return lambda system, name=None: add_checkpoint(name=name or system, local=checkpoints(system))


@pytest.fixture
def work():
    """Do the jobs that are ready, as a worker would, in this process."""

    def run(at_most=1000):
        functions = {"train": train_model, "fill": fill_batch}
        for _ in range(at_most):
            if job := Job.objects.ready().order_by("pk").first():
                run_job(job.pk, functions[job.task])
            else:
                break

    return run
