"""Picks the analysis that a criterion's answers need."""

from annotation.scoring.analysis import Analysis
from annotation.scoring.choice import Choice
from annotation.scoring.rating_analysis import RatingAnalysis
from annotation.scoring.stopping.analyses import SequentialRatings, SequentialVotes
from annotation.scoring.study import Study, rating_named
from annotation.scoring.vote_analysis import VoteAnalysis


def analyse(study: Study, choice: Choice, counted: Study | None = None) -> Analysis:
    """`counted` is the study without its excluded labelers, if `study` has them."""
    compares = rating_named(choice.criterion, study.criteria).compares
    if study.about.is_sequential:
        return (SequentialVotes if compares else SequentialRatings)(study, choice, counted)
    return (VoteAnalysis if compares else RatingAnalysis)(study, choice, counted)


def with_choice(analysis: Analysis, choice: Choice) -> Analysis:
    """Look at the same study in another way, such as by another criterion."""
    return analyse(analysis.whole, choice, analysis.counted)
