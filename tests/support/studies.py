"""Studies with simulated labels, for tests of what is made of them."""

import copy

import numpy as np

from annotation.criteria.default import QUALITY
from annotation.scoring.study import Label, Study
from benchmarks.statistics.world import System, World

TWO = (System(0.9, 2, 5), System(0.2, 4, 4))


def scores_of(posts=40, labelers=3, systems=TWO, *, taste=0.2, seed=0):
    return World.draw(np.random.default_rng(seed), posts, labelers, systems, taste).whole_study()


def study_of(names="AB", **world):
    labels = scores_of(**world).labels
    columns = ("post", "system", "rank", "text", "labeler", "level", "meaning")
    rows = zip(*(getattr(labels, column).tolist() for column in columns), strict=True)
    return Study(
        {
            QUALITY: [
                Label(
                    str(p),
                    f"post {p}",
                    names[s],
                    rank,
                    f"text {t}",
                    f"L{who + 1}",
                    level,
                    str(m) * bool(level),
                )
                for p, s, rank, t, who, level, m in rows
            ]
        },
        grouped=True,
    )


def figures_in(report):
    """What labels alone decide: less a campaign's own facts, settings, pace and references."""
    report = copy.deepcopy(report)
    report["agreement"]["figures"].pop("self_agreement", None)
    report["cautions"] = [each for each in report["cautions"] if not each.startswith("This view")]
    return {
        key: each
        for key, each in report.items()
        if key not in {"about", "power", "automatic", "stopping"}
    }
