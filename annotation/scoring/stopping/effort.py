"""The work that a study with a goal took, against what it would have taken without dropping."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from annotation.scoring.advice import written_duration
from annotation.scoring.stopping.findings import Findings
from annotation.scoring.study import Study
from annotation.stats.labels import Integers, combinations
from models_core.errors import gettext as _

_WORTH_TELLING = 2 / 60  # Of an hour.


class Effort(NamedTuple):
    judgments: int
    """The counted ones of the main criterion, whether or not a look has used them."""
    hours: float
    """The active work of all labelers, or 0 if no time was recorded."""
    without_dropping: int
    """The judgments that the same posts and labelers would have needed with every system."""
    posts_not_needed: int
    """The campaign's posts that have no label because the goal was met."""

    @property
    def hours_saved(self) -> float:
        """The most that dropping saved, as a post takes as long to read with fewer systems."""
        return self.hours * (self.without_dropping - self.judgments) / max(1, self.judgments)


def effort_of(findings: Findings) -> Effort:
    study, protocol = findings.study, findings.study.about.protocol
    judgments, breadth = _by_sheet(study)
    spent = int(judgments.sum())
    # The first posts had every system. Shared texts are judged once, so they give the true cost.
    full = judgments[breadth == breadth.max()].mean() * len(judgments) if spent else 0
    left = protocol.posts - len(study.posts) if protocol and findings.course.is_met else 0
    return Effort(spent, protocol.hours if protocol else 0, max(spent, round(full)), max(0, left))


def effort_sentences(findings: Findings, *, with_budget: bool = True) -> Iterator[str]:
    effort, budget = effort_of(findings), findings.rule.budget
    facts = {
        "judgments": effort.judgments,
        "posts": len(findings.study.posts),
        "time": written_duration(effort.hours),
    }
    if effort.hours:
        yield _("{judgments:,} judgments on {posts:,} posts took {time}.").format(**facts)
    else:
        yield _("There are {judgments:,} judgments on {posts:,} posts.").format(**facts)
    if budget and with_budget:
        yield _("The budget is {budget:,} judgments.").format(budget=budget)
    if effort.without_dropping > effort.judgments:
        usual = _(
            "With every system on the same posts, the same labelers would have needed about "
            "{usual:,} judgments, or {times:.1f} times as many."
        )
        if findings.rule.head_to_head:
            usual = _(
                "With as many pairs on each post as on the first, the same labelers would have "
                "needed about {usual:,} judgments, or {times:.1f} times as many."
            )
        times = effort.without_dropping / effort.judgments
        yield usual.format(usual=effort.without_dropping, times=times)
        if effort.hours_saved >= _WORTH_TELLING:
            saved = _("At this study’s pace, that is a saving of up to {time}.")
            yield saved.format(time=written_duration(effort.hours_saved))
    elif len(findings.entered) > 2:
        yield _("No judgments have been saved by dropping systems.")
    if effort.posts_not_needed:
        yield _(
            "The goal was met without the other {posts:,} posts, which would have made the "
            "intervals narrower."
        ).format(posts=effort.posts_not_needed)


def _by_sheet(study: Study) -> tuple[Integers, Integers]:
    """Counts each sheet's judgments, and the systems or the pairs of systems that it covers."""
    if study.criterion.compares:
        votes = study.votes
        post, labeler, shown = votes.post, votes.labeler, votes.shown
        texts = np.sort([votes.first_text, votes.second_text], axis=0)
        systems = np.sort([votes.first, votes.second], axis=0)
    else:
        labels = study.arrays
        post, labeler, shown = labels.post, labels.labeler, np.ones(len(labels.post), bool)
        texts, systems = labels.text[None], labels.system[None]
    sheet, sheets = combinations(post, labeler)
    judged, covered = (combinations(sheet, *each)[1] for each in (texts, systems))
    judgments = np.bincount(sheet[judged[shown[judged]]], minlength=len(sheets))
    return judgments, np.bincount(sheet[covered], minlength=len(sheets))
