"""How far each two criteria go together, by response and by system."""

from itertools import combinations

import numpy as np

from annotation.scoring.analysis import Analysis, Figure
from annotation.scoring.breakdown import Breakdown
from annotation.scoring.correlations import Correlation, by_response, by_system
from annotation.scoring.rating_analysis import RatingAnalysis
from annotation.stats.bradley_terry import STRENGTH
from annotation.stats.labels import Floats
from models_core.errors import gettext_noop

OF_PAIRS = gettext_noop("A preference has no value for a single response.")


def criterion_correlations(criteria: Breakdown) -> dict[tuple[str, str], Correlation]:
    """Correlate the criteria's means wherever both have one. Hidden systems count."""
    ratings = {key: each for key, each in criteria.items() if isinstance(each, RatingAnalysis)}
    studies = [each.study for each in ratings.values()]
    posts = sorted({post for study in studies for post in study.posts})
    deepest: dict[str, int] = {}
    for study in filter(lambda each: each.answers, studies):
        for number, name in enumerate(study.systems):
            depth = int(study.arrays.rank[study.arrays.system == number].max())
            deepest[name] = max(depth, deepest.get(name, 0))
    names = sorted({entry.name for each in criteria.values() for entry in each.all_entries})
    responses = {key: _response_means(each, deepest, posts) for key, each in ratings.items()}
    systems = {key: _system_means(each, names) for key, each in criteria.items()}

    def correlation(one: str, other: str) -> Correlation:
        figure, count = Figure(None, {}, OF_PAIRS), 0
        if one in ratings and other in ratings:
            figure, count = by_response(responses[one], responses[other])
        return Correlation(figure, count, by_system(systems[one], systems[other]))

    return {pair: correlation(*pair) for pair in combinations(criteria, 2)}


def _response_means(analysis: RatingAnalysis, deepest: dict[str, int], posts: list[str]) -> Floats:
    """Average each response's labels, [each system's ranks, posts]. NaN where it has none."""
    means = {name: np.full((depth, len(posts)), np.nan) for name, depth in deepest.items()}
    places = {post: place for place, post in enumerate(posts)}
    columns = [places[post] for post in analysis.study.posts]
    for system, name in enumerate(analysis.study.systems):
        scores = analysis.as_labelled
        tally = analysis.measure_of("mean").kind.tally(scores, system)
        at_each_rank = np.diff(scores.sheets.by_post(tally.parts), axis=1, prepend=0)
        # The differences carry rounding errors, which must not part ties or pass for a label.
        is_labelled = at_each_rank[..., -1] > 0.5
        own = np.where(is_labelled, tally.formula(at_each_rank).round(8), np.nan).T
        means[name][: len(own), columns] = own
    return np.concatenate([np.empty((0, len(posts))), *means.values()])


def _system_means(analysis: Analysis, names: list[str]) -> Floats:
    mean = analysis.measure_of(STRENGTH if analysis.study.criterion.compares else "mean")
    values = {entry.name: analysis.figure(entry, mean).value for entry in analysis.all_entries}
    return np.array([values.get(name) for name in names], float)
