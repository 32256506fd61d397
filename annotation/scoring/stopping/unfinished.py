"""Whether an ordinary campaign's verdict is safe to stop on, while some posts are not done."""

from collections.abc import Iterator
from typing import NamedTuple

from annotation.scoring.analysis import Analysis
from annotation.scoring.stopping.findings import Findings, findings_of
from annotation.scoring.stopping.sentences import what_bounds_need
from annotation.scoring.study import Study
from annotation.stats.estimates import Claim
from annotation.stats.sequential.rule import Ending
from models_core.errors import gettext as _


class EarlyVerdict(NamedTuple):
    """The main comparison by bounds that allow for stopping. If one is better, it is `ahead`."""

    findings: Findings
    ahead: str
    behind: str
    holds_for: Claim | None

    @classmethod
    def of(cls, analysis: Analysis) -> "EarlyVerdict | None":
        """There is none for another criterion or a category, or for a measure that is no mean."""
        findings = analysis.findings if analysis.follows_goal else None
        if not (findings and analysis.main_gap):
            return None
        first, second = analysis.names_in(analysis.main_gap)
        if findings.ahead(second, first):
            first, second = second, first
        return cls(findings, first, second, findings.ahead(first, second))

    def worded(self, sentences: dict[Claim | None, str]) -> str:
        look, measure = self.findings.last_look, self.findings.measure.title
        return sentences[self.holds_for].format(
            ahead=self.ahead, behind=self.behind, measure=measure, posts=look.posts if look else 0
        )


def stopping_verdict(analysis: Analysis) -> list[str]:
    """Gives what must stand beside the usual verdict. A finished study needs nothing."""
    if not (is_unfinished(analysis.counted) and analysis.main_gap):
        return []
    early = EarlyVerdict.of(analysis)
    return _while_open(early) if analysis.study.about.interim else _once_closed(early)


def is_unfinished(study: Study) -> bool:
    """Says whether an ordinary campaign is short of the size that was fixed in advance."""
    about = study.about
    if about.is_sequential or not (order := about.order) or (about.interim and order.is_final):
        return False
    if not order.aim:  # It keeps its order only until it is whole and closed.
        return True
    findings = findings_of(study) if order.aim.budget and not order.aim.budget_raised else None
    if findings and findings.ending == Ending.BUDGET:
        return False
    given_up = about.protocol.given_up_posts if about.protocol else 0
    return about.interim or len(study.posts) + given_up < len(order.posts)


def _while_open(early: EarlyVerdict | None) -> list[str]:
    if early is None:
        return [_("This verdict does not allow for looking early, so it is not safe to stop on.")]
    if not early.findings.bounds(early.ahead, early.behind):
        return [
            _("Not yet safe to stop on."),
            what_bounds_need(early.findings),
            *_posts_read(early.findings),
        ]
    sentences = {
        None: _(
            "Not yet safe to stop on: allowing for looking at any time, the first {posts:,} "
            "finished posts cannot tell {ahead} from {behind} on {measure}."
        ),
        Claim.THESE: _(
            "Safe to stop on: even allowing for looking at any time, {ahead} is better than "
            "{behind} on {measure}, for these labelers only."
        ),
        Claim.OTHERS: _(
            "Safe to stop on: even allowing for looking at any time, {ahead} is better than "
            "{behind} on {measure}, and that can be expected of other labelers too."
        ),
    }
    return [early.worded(sentences), *_posts_read(early.findings)]


def _posts_read(findings: Findings) -> Iterator[str]:
    """Says how many of the labelled posts the last look read, and why it left out the others."""
    order, look, labelled = findings.course.order, findings.last_look, findings.study.posts.keys()
    read = len(labelled & order.posts[: look.posts if look else 0])
    if look:
        rests = _("This rests on {read:,} of the {labelled:,} posts that have labels.")
        yield rests.format(read=read, labelled=len(labelled))
    if not labelled.isdisjoint(order.posts[order.settled + 1 :]):
        yield _(
            "Posts are read in the order of dealing, so that quick work is not favoured, and the "
            "reading cannot pass post {post}, which is unfinished. If it was abandoned, it is "
            "dealt again once no other post is left."
        ).format(post=order.posts[order.settled])
    elif look and read < len(labelled):
        yield _("Finished posts are read in batches, and the next batch is not yet full.")


def _once_closed(early: EarlyVerdict | None) -> list[str]:
    closed = _(
        "Labelling ended before every post was done, so the usual intervals and p-values hold "
        "only if the results played no part in ending it."
    )
    sentences = {
        None: _("Allowing for that, the labels cannot tell {ahead} from {behind} on {measure}."),
        Claim.THESE: _(
            "Even allowing for that, {ahead} is better than {behind} on {measure}, for these "
            "labelers only."
        ),
        Claim.OTHERS: _(
            "Even allowing for that, {ahead} is better than {behind} on {measure}, and that can "
            "be expected of other labelers too."
        ),
    }
    return [closed, early.worded(sentences)] if early else [closed]
