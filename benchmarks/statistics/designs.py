"""Predicted power against simulated, where systems have different labelers or several seeds.

The prediction is the product's own, from each simulated study as the pilot of the same design.
"""

from typing import NamedTuple

import numpy as np

from annotation.criteria.default import QUALITY
from annotation.scoring.choice import Choice
from annotation.scoring.power import power_analysis
from annotation.scoring.rating_analysis import RatingAnalysis
from annotation.scoring.study import Label, Study
from annotation.stats.crossing import VarianceComponents
from annotation.stats.estimates import Claim
from annotation.stats.power import power
from annotation.stats.student import ALPHA
from benchmarks.statistics.false_alarms import SEED_SPREAD
from benchmarks.statistics.world import TASTE, Random, System, World

POSTS = 100


class Shape(NamedTuple):
    lead: float
    """The first system's, in hidden quality. It is set so that the power is about 80%."""
    labelers: int
    overlap: int
    apart: str = ""
    """Whether each "system" or each "response" has labelers of its own."""
    seeds: int = 1


UNUSUAL_DESIGNS = {
    "four labelers for each system": Shape(1.15, 8, 4, "system"),
    "three of thirty for each response": Shape(0.65, 30, 3, "response"),
    "three seeds of each system": Shape(0.9, 3, 3, seeds=3),
}


def promised_and_found(name: str, studies: int) -> tuple[float, float]:
    """Gives the power for these labelers, predicted from the mean spreads, and simulated."""
    shape, random = UNUSUAL_DESIGNS[name], np.random.default_rng([4, len(name)])
    seed_of = {str(n): "AB"[n // shape.seeds] for n in range(2 * shape.seeds)}
    gaps, found, outlooks = [], [], []
    for _ in range(studies):
        analysis = RatingAnalysis(_draw(random, shape), Choice(seed_of=seed_of, measure="mean"))
        [gap] = analysis.gaps
        gaps.append(gap.value if analysis.names_in(gap)[0] == "A" else -gap.value)
        found.append(gaps[-1] > 0 and gap.holds_for is not None)
        outlooks.append(power_analysis(analysis))
    sources = VarianceComponents(*np.mean([each.sources for each in outlooks], axis=0))
    spread = float(
        np.mean([variance for each in outlooks for variance, _ in each.design.seeds] or 0)
    )
    design = outlooks[0].design._replace(
        evenness=float(np.mean([each.design.evenness for each in outlooks])),
        seeds=tuple((spread, count) for _, count in outlooks[0].design.seeds),
    )
    return power(float(np.mean(gaps)), sources, design, Claim.THESE, ALPHA), float(np.mean(found))


def _draw(random: Random, shape: Shape) -> Study:
    luck = random.normal(0, SEED_SPREAD * (shape.seeds > 1), 2 * shape.seeds)
    systems = [System(each + shape.lead * (n < shape.seeds), 1, 1) for n, each in enumerate(luck)]
    # Where the same people rate both, their tastes are part of the gap for these labelers.
    world = World.draw(random, POSTS, shape.labelers, systems, TASTE * bool(shape.apart))
    labels = []
    for post, system in np.ndindex(POSTS, len(systems)):
        labelers = np.arange(shape.overlap) + system * shape.overlap * (shape.apart == "system")
        if shape.apart == "response":
            labelers = random.choice(shape.labelers, shape.overlap, replace=False)
        response = str(post), str(post), str(system), 1, str(system)
        levels = world.value[post, labelers, system, 0].tolist()
        labels += [
            Label(*response, f"L{who}", level, "")
            for who, level in zip(labelers, levels, strict=True)
        ]
    return Study({QUALITY: labels}, grouped=False)
