"""The judgments that spreading saves where every system is measured, by the product's intervals."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from annotation.stats.assisting import assisted
from annotation.stats.estimates import TAIL_POSTS, Claim
from annotation.stats.gaps import Gap, with_tests
from annotation.stats.labels import NO_MEANING, Floats, Labels
from annotation.stats.quality import as_given
from annotation.stats.scores import Scores, Statistic
from benchmarks.savings.ratings import RatingTable
from benchmarks.savings.timetable import OVERLAP, Timetable

USUAL_POSTS = 300

_SCORED_POSTS = 10  # For each labelled one.


def gap_interval(
    table: RatingTable, full_share: float, studies: int, random: np.random.Generator
) -> dict[str, float]:
    """Gives both designs about the same judgments. A width falls with the root of those."""
    spread_posts = round(USUAL_POSTS * OVERLAP / (1 + full_share * (OVERLAP - 1)))
    usual, spread = (
        np.mean([_costs(table, posts, share, random) for _ in range(studies)], axis=0)
        for posts, share in ((USUAL_POSTS, 1), (spread_posts, full_share))
    )
    return {"ratio": usual[0] / spread[-1], "without_scorer": usual[0] / spread[0]}


def _costs(
    table: RatingTable, posts: int, full_share: float, random: np.random.Generator
) -> Floats:
    """Gives judgments times mean width squared, and for a spread study with the scorer too."""
    sheets = Timetable.of(posts, np.ones(OVERLAP), full_share, random)
    drawn = random.integers(len(table.labels), size=posts * _SCORED_POSTS)
    values = table.labels[drawn[sheets.post], sheets.labeler]
    sheet, system = np.indices(values.shape).reshape(2, -1)
    post, labeler, ones = sheets.post[sheet], sheets.labeler[sheet], np.ones_like(sheet)
    labels = Labels(post, system, ones, system, labeler, values.ravel(), NO_MEANING * ones)
    mean = Statistic(
        "mean",
        lambda scores, each: scores.mean(each, as_given),
        bounds=lambda _scores: table.file.scale,
        tail_posts=TAIL_POSTS * table.file.is_slider,
    )
    scores, everywhere = Scores(labels, range(table.systems)), np.ones(posts, bool)
    widths = []
    for pair in combinations(range(table.systems), 2):
        gaps = [Gap.between(*pair, *(scores.point((each,), mean, 1, everywhere) for each in pair))]
        if full_share < 1:
            scored = (table.scores[:, pair[0]] - table.scores[:, pair[1]])[drawn]
            helped, _ = assisted(gaps[0].estimate, scored[:posts], scored[posts:])
            gaps.append(replace(gaps[0], estimate=helped, intervals={}, p_values={}))
        widths.append([np.ptp(with_tests(gap).intervals[Claim.THESE]) for gap in gaps])
    return np.asarray(values.size * np.mean(widths, axis=0) ** 2)
