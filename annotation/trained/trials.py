"""The one request that shows whether a language model answers, before a fill or a judge needs it.

Only workers have the keys, so it is a job. It is the model's run, which those wait for.
"""

from dataclasses import dataclass, replace
from datetime import timedelta

from django.db import transaction
from django.db.models.functions import Now
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from annotation.jobs.actions import cancel_run, repeat_run, retry_run, start_run
from annotation.jobs.attempts import Attempt
from annotation.jobs.models import ACTIVE, Job, JobState, Queue, Run
from annotation.jobs.status import RunStatus, has_worker, run_status
from annotation.trained.models import TrainedModel
from models_core.errors import UserError
from models_core.language_models.prompts import TRIAL
from models_core.language_models.replies import ChatReply, Problem
from models_core.language_models.settings import Endpoint, LanguageModel

TRIAL_TASK = "trial"
QUICK_SECONDS = 15
"""How long a trial may hold a worker of the quick queue, which uploads need too."""

_GOOD_FOR = timedelta(hours=1)


@dataclass(frozen=True)
class Trial:
    settings: LanguageModel
    status: RunStatus
    reply: ChatReply | None
    """None unless the trial has passed."""

    post = TRIAL.turns[0]

    @property
    def warnings(self) -> list[str]:
        """What the reply shows that may spoil a fill, though the model does answer."""
        if (reply := self.reply) is None:
            return []
        found = []
        if reply.problem:
            found.append(_("A fill would leave this reply out (%s).") % _(reply.problem))
        if self.settings.seed is not None and reply.seed is None:
            found.append(_("The server refuses a seed, so none is sent."))
        asked = self.settings.recorded["model"].rpartition("/")[2].removesuffix("-latest")
        if asked.casefold() not in reply.made_by.casefold():
            other = _("The server answered as {served}. Check that this is {asked}.")
            found.append(other.format(served=reply.made_by, asked=self.settings.model))
        return found


def trial_of(model: TrainedModel) -> Trial | None:
    """Give a language model's last trial, if it has had one."""
    if not (model.language_model and model.run):
        return None
    status, reply = run_status(model.run), None
    if status.state == JobState.DONE:
        # The trial may have ended since the model was read.
        stored = TrainedModel.objects.values_list("trial_reply", flat=True).get(pk=model.pk)
        reply = ChatReply(**stored) if stored else None
    return Trial(model.language_model, status, reply)


@transaction.atomic
def start_trial(model: TrainedModel) -> None:
    if not model.language_model:
        raise UserError(_("Only a language model has a trial."))
    # An endpoint's trial need not wait behind a training or a fill.
    is_quick = isinstance(model.language_model, Endpoint) and has_worker(Queue.QUICK)
    queue, arguments = Queue.QUICK if is_quick else Queue.BATCH, {"language": get_language()}
    model.run = TrainedModel.objects.select_for_update().get(pk=model.pk).run
    if model.run:
        repeat_run(model.run, arguments=arguments, queue=queue)
    else:
        model.run = start_run(task=TRIAL_TASK, jobs=[arguments], queue=queue)
        model.save(update_fields=["run"])


def ensure_recent_trial(model: TrainedModel) -> None:
    """Start a trial, unless one is under way or has passed within the hour."""
    if model.run:
        passed = model.run.jobs.filter(state=JobState.DONE, heartbeat_at__gte=Now() - _GOOD_FOR)
        if passed.exists() or model.run.jobs.filter(state__in=ACTIVE).exists():
            return
    start_trial(model)


def status_behind_trial(run: Run, trial: Trial | None) -> RunStatus:
    """Say where a run stands. What stops or delays the trial that it waits for does so to it."""
    status = run_status(run)
    if trial and run.after_id and status.active:
        if trial.status.stopped:
            return replace(trial.status, percent=status.percent)
        if trial.status.active:
            return replace(status, delay=trial.status.delay)
    return status


def cancel_with_trial(run: Run, model: TrainedModel) -> None:
    """Cancel a model's run, and the trial that it waits for unless another run does too."""
    cancel_run(run)
    trial = run.after if model.language_model else None
    if trial and not Job.objects.filter(run__after=trial, state__in=ACTIVE).exists():
        cancel_run(trial)


def retry_with_trial(run: Run, model: TrainedModel) -> None:
    """Resume a model's run, after a new trial if the last one did not pass."""
    if model.language_model and run.after and run_status(run.after).stopped:
        start_trial(model)
    retry_run(run)


def finish_trial(attempt: Attempt, model: TrainedModel, reply: ChatReply) -> None:
    if reply.problem == Problem.REJECTED:
        raise UserError(reply.made_by)
    with attempt.finishing():
        TrainedModel.objects.filter(pk=model.pk).update(trial_reply=reply._asdict())
