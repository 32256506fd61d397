"""Counting the requests that a language model needs to judge a campaign, and starting them."""

import json
from collections import defaultdict
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import msgspec
from django.db import transaction
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from msgspec.structs import replace

from annotation.campaigns.lifecycle import lock
from annotation.campaigns.models import Campaign, Response, Stage
from annotation.jobs.actions import add_jobs, start_run
from annotation.jobs.models import ACTIVE
from annotation.results.models import Judging
from annotation.results.scorers.cases import Candidate, candidates_in, cases_of
from annotation.results.scorers.storage import check_room, new_scorer
from annotation.scoring.rubric import Rubric, rubrics_of
from annotation.scoring.scorers import ScorerInfo
from annotation.trained.models import CHAT, TrainedModel
from annotation.trained.trials import ensure_recent_trial
from models_core.catalogue import POSTS_A_BATCH
from models_core.errors import UserError
from models_core.language_models.settings import LanguageModel

JUDGE_TASK = "judge"


class DuePost(NamedTuple):
    """A post with a response that a judge has not scored."""

    pk: int
    responses: list[int]
    requests: int
    """It may be none, if the judge has seen all its texts."""


class Backlog:
    """What judges have yet to be asked about a campaign. Its responses are read once for all."""

    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign

    def due(self, model: TrainedModel) -> list[DuePost]:
        """List the posts in the order in which labelers get them, which is random."""
        judging = _judging_by(model, self.campaign)
        if judging is None:
            return self._untouched
        asked = defaultdict(set)
        for post, case in judging.replies.values_list("post", "case").iterator():
            asked[post].add(case)
        scored, rubrics = (
            dict(judging.scorer.bundles.values_list("post", "responses")),
            rubrics_in(judging),
        )
        return [
            self._due(post, rubrics, asked[post])
            for post, candidates in self._posts.items()
            if scored.get(post) != len(candidates)
        ]

    def requests(self, model: TrainedModel) -> int:
        return sum(each.requests for each in self.due(model))

    def check(self) -> None:
        """Refuse a campaign that cannot be judged as it stands."""
        if self.campaign.stage == Stage.DRAFT:
            raise UserError(_("Open the campaign first, as that fixes what a judge is asked."))
        if not any(each.text for candidates in self._posts.values() for each in candidates):
            raise UserError(_("This campaign's labels came without texts, so none can be judged."))

    @cached_property
    def _untouched(self) -> list[DuePost]:
        rubrics = rubrics_of(self.campaign.criteria, self.campaign.guidelines)
        return [self._due(post, rubrics, set()) for post in self._posts]

    @cached_property
    def _posts(self) -> dict[int, list[Candidate]]:
        found = candidates_in(Response.objects.judged_in(self.campaign))
        order = self.campaign.posts.order_by("place", "pk").values_list("pk", flat=True)
        return {post: found[post] for post in order if post in found}

    def _due(self, post: int, rubrics: list[Rubric], asked: set[str]) -> DuePost:
        candidates = self._posts[post]
        cases = cases_of(candidates, rubrics, self.campaign.design)
        new = {each.key for each in cases if not each.is_tie} - asked
        return DuePost(post, [each.pk for each in candidates], len(new))


def possible_judges() -> list[TrainedModel]:
    return list(TrainedModel.objects.filter(system=CHAT, ready=True).order_by("pk"))


def judge_named(name: str) -> TrainedModel:
    models = {each.name: each for each in possible_judges()}
    if name not in models:
        unknown = _("There is no language model named {name}. There are: {known}.")
        raise UserError(unknown.format(name=name, known=", ".join(models) or "–"))
    return models[name]


def as_judge(model: TrainedModel) -> LanguageModel:
    """Give a model's settings, less the prompt with which it would answer a post."""
    if model.language_model is None:
        raise UserError(_("Only a language model can be a judge."))
    return replace(model.language_model, system_prompt="", template="", responses=1)


def rubrics_in(judging: Judging) -> list[Rubric]:
    return msgspec.json.decode(judging.rubrics, type=list[Rubric])


def start_judging(backlog: Backlog, model: TrainedModel, *, at_most: int) -> Judging:
    """Have a model judge as many whole posts as `at_most` requests allow, if it has not yet."""
    backlog.check()
    due = backlog.due(model)
    if not due:
        raise UserError(_("%s has judged every response already.") % model.name)
    totals = list(accumulate(each.requests for each in due))
    chosen = due[: sum(total <= at_most for total in totals)]
    if not chosen:
        raise UserError(_("The next post alone takes %d requests. Allow more.") % totals[0])
    # Each job names its responses, so that nothing that is added meanwhile raises the cost.
    batches = (chosen[at : at + POSTS_A_BATCH] for at in range(0, len(chosen), POSTS_A_BATCH))
    jobs = [
        {
            "posts": [post.pk for post in batch],
            "responses": [pk for post in batch for pk in post.responses],
            "language": get_language(),
        }
        for batch in batches
    ]
    with transaction.atomic():
        campaign, requests = lock(backlog.campaign), totals[len(chosen) - 1]
        judging = _judging_by(model, campaign)
        if judging and judging.run.jobs.filter(state__in=ACTIVE).exists():
            raise UserError(_("%s is still judging. Wait for it, or cancel it first.") % model.name)
        ensure_recent_trial(model)
        if judging:
            judging.run.jobs.all().delete()
            add_jobs(judging.run, task=JUDGE_TASK, jobs=jobs)
        else:
            judging = _new_judging(campaign, model)
            judging.run = start_run(task=JUDGE_TASK, jobs=jobs, after=model.run)
        judging.requests = requests
        judging.save()
    return judging


def _new_judging(campaign: Campaign, model: TrainedModel) -> Judging:
    if campaign.scorers.filter(name=model.name).exists():
        taken = _("An uploaded scorer has the name %s. Remove it, or copy the model under another.")
        raise UserError(taken % model.name)
    check_room(campaign, [model.name], replacing=False)
    settings, rubrics = as_judge(model).recorded, rubrics_of(campaign.criteria, campaign.guidelines)
    del settings["responses"]
    info = ScorerInfo(
        name=model.name,
        model=settings.pop("model"),
        settings=json.dumps(settings, ensure_ascii=False),
        prompts=tuple(each.instructions for each in rubrics),
    )
    written = msgspec.json.encode(rubrics).decode()
    return Judging(scorer=new_scorer(campaign, info), model=model, rubrics=written)


def _judging_by(model: TrainedModel, campaign: Campaign) -> Judging | None:
    return Judging.objects.filter(model=model, scorer__campaign=campaign).first()
