"""Having a judge score one batch of posts."""

from collections.abc import Iterator, Mapping

from django.utils.translation import gettext as _

from annotation.campaigns.models import Campaign, Post, Response
from annotation.criteria.preference import TIE
from annotation.jobs.attempts import Attempt
from annotation.results.models import JudgeReply, Judging, ScoreBundle
from annotation.results.scorers.cases import Case, candidates_in, cases_of
from annotation.results.scorers.judges import rubrics_in
from annotation.results.scorers.storage import bundle_of
from annotation.scoring.scorers import Score
from annotation.trained.batches import RequestBatch, stopping_the_run
from models_core.errors import UserError, gettext_noop
from models_core.language_models.prompts import TRIAL
from models_core.language_models.replies import ChatReply
from models_core.language_models.speaker import Speaker
from models_core.text.posts import PostText

NO_VERDICT = gettext_noop("not a verdict on the scale")

_PROBES = 20

CaseSlot = tuple[int, str]
"""A post's id, and the key of one of its cases."""


class JudgedBatch:
    """The posts of one job. Their scores are stored together, so no post is ever half scored."""

    def __init__(self, attempt: Attempt, judging: Judging) -> None:
        self._attempt, self._judging = attempt, judging
        self._campaign: Campaign = judging.scorer.campaign
        allowed, rubrics = set(attempt.arguments["responses"]), rubrics_in(judging)
        found = candidates_in(Response.objects.filter(post__in=attempt.arguments["posts"]))
        self._candidates = {
            post: [each for each in candidates if each.pk in allowed]
            for post, candidates in found.items()
        }
        self._posts = Post.objects.in_bulk(self._candidates)
        self._cases = {
            post: list(cases_of(candidates, rubrics, self._campaign.design))
            for post, candidates in self._candidates.items()
        }
        self._asked = {
            (post, case.key): case
            for post, cases in self._cases.items()
            for case in cases
            if not case.is_tie
        }

    def ask(self, speaker: Speaker) -> None:
        """Ask for the verdicts that no earlier attempt got, nor an earlier run."""
        had = self._replies()
        prompts = {
            slot: case.rubric.prompt(_text_of(self._posts[slot[0]]), [c.text for c in case.shown])
            for slot, case in self._asked.items()
            if slot not in had
        }
        if not prompts:
            return
        harmless = TRIAL._replace(schema=next(iter(prompts.values())).schema)
        batch = RequestBatch(self._attempt, prompts, self._store)
        # A few go first, from all over the batch, so that a model that cannot judge costs little.
        if len(prompts) > _PROBES:
            probes = list(prompts)[:: len(prompts) // _PROBES][:_PROBES]
            batch.ask(speaker, only=probes, harmless=harmless)
            self._insist_on_a_verdict(probes)
        batch.ask(speaker, harmless=harmless)

    def finish(self) -> None:
        """Store each post's scores in place of its earlier ones, and end the job."""
        systems, replies = dict(self._campaign.systems.values_list("name", "pk")), self._replies()
        scorer = self._judging.scorer
        bundles = [
            bundle_of(
                list(self._scores(post, replies)),
                systems,
                scorer_id=scorer.pk,
                post_id=post,
                responses=len(candidates),
            )
            for post, candidates in self._candidates.items()
        ]
        with self._attempt.finishing():
            scorer.bundles.filter(post__in=self._posts).delete()
            ScoreBundle.objects.bulk_create(bundles)

    def _insist_on_a_verdict(self, asked: list[CaseSlot]) -> None:
        replies = self._replies()
        problems = [replies[slot].problem for slot in asked if slot in replies]
        if problems and all(problems):
            useless = _(
                "None of {count} verdicts in a row could be read ({problem}), so no more were "
                "asked for. Use another model or other settings, or retry to go on."
            )
            with stopping_the_run(self._attempt):
                raise UserError(useless.format(count=len(problems), problem=_(problems[0])))

    def _scores(self, post: int, replies: Mapping[CaseSlot, JudgeReply]) -> Iterator[Score]:
        """Credit each verdict to every response, or pair, that has its texts."""
        for case in self._cases[post]:
            left, *right = case.shown
            rival = (right[0].system, right[0].rank) if right else ("", 0)
            if case.is_tie:
                given: Mapping[str, float | None] = dict.fromkeys(case.rubric.names, TIE)
            else:
                reply = replies.get((post, case.key))  # It lacks one only if this job is lost.
                given = self._read(case, reply.text if reply else "")
            for name, value in given.items():
                yield Score(self._posts[post].key, left.system, left.rank, value, name, *rival)

    def _store(self, slot: CaseSlot, reply: ChatReply) -> None:
        scores = self._read(self._asked[slot], reply.text).values()
        is_unreadable = bool(scores) and all(each is None for each in scores)
        fields = reply._asdict() | {"problem": reply.problem or NO_VERDICT * is_unreadable}
        JudgeReply.objects.update_or_create(
            fields, judging=self._judging, post_id=slot[0], case=slot[1]
        )

    def _read(self, case: Case, reply: str) -> dict[str, float | None]:
        return case.rubric.scores_in(reply, self._campaign.criteria)

    def _replies(self) -> dict[CaseSlot, JudgeReply]:
        stored = self._judging.replies.filter(post__in=self._posts)
        return {(each.post_id, each.case): each for each in stored}


def _text_of(post: Post) -> PostText:
    """Keep what labelers see of a post: not its category, nor its references."""
    return PostText("", post.turns, "", [], [], post.context, "", post.roles)
