"""The job in which a language model judges one batch of a campaign's posts."""

from annotation.jobs.attempts import Attempt, SupersededError
from annotation.results.models import Judging
from annotation.results.scorers.asking import JudgedBatch
from annotation.results.scorers.judges import JUDGE_TASK, as_judge
from models_core.device import memory_errors_explained
from worker.app import job
from worker.speakers import in_askers_language, speaker_of


@job(JUDGE_TASK)
def judge_batch(attempt: Attempt) -> None:
    judgings = Judging.objects.select_related("scorer__campaign", "model")
    judging = judgings.filter(run__jobs=attempt.job_id).first()
    if judging is None:
        raise SupersededError
    batch = JudgedBatch(attempt, judging)
    with memory_errors_explained("Free some memory, and retry."), in_askers_language(attempt):
        batch.ask(speaker_of(as_judge(judging.model)))
    batch.finish()
