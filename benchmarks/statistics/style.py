"""Simulations of the two checks on style. Run `python -m benchmarks.statistics.style`."""

from collections import Counter

import numpy as np

from annotation.criteria.slider import Slider
from annotation.scoring.choice import Choice
from annotation.scoring.length import LengthAnalysis
from annotation.scoring.rating_analysis import RatingAnalysis
from annotation.scoring.study import Label, Study
from annotation.scoring.styles import review_styles
from annotation.stats.estimates import Claim

SCORE = Slider(name="score", range=(0, 100))
LONGER = 0.5
"""How much longer A is than B, in log words."""
CAUSES = {"wholly": (0, 16), "partly": (8, 16), "not at all": (8, 0)}
"""A's true lead at equal length, and what labelers give for a unit of log length."""

_OPENINGS = ("Sure!", "Here is", "The answer", "I think", "well,", "好的，")


def study_with_length(
    seed: int,
    lead: float,
    slope: float,
    *,
    posts: int = 100,
    labelers: int = 4,
    longer: float = LONGER,
) -> Study:
    """Simulate labelers who reward length, and who differ in strictness and in taste for A."""
    random, labels = np.random.default_rng(seed), []
    strictness, taste = random.normal(0, 4, labelers), random.normal(0, 1.5, labelers)
    for post in range(posts):
        size, ease = random.normal(3.5, 0.3), random.normal(45, 5)
        for system, is_a in (("A", 1), ("B", 0)):
            words = round(np.exp(size + longer * is_a + random.normal(0, 0.45)))
            worth = ease + lead * is_a + slope * (np.log1p(words) - size) + random.normal(0, 5)
            answers = worth + strictness + taste * is_a + random.normal(0, 6, labelers)
            text = " ".join([system] * words)
            labels += [
                Label(str(post), f"post {post}", system, 1, text, f"L{who}", answer, "")
                for who, answer in enumerate(answers.clip(0, 100).tolist(), 1)
            ]
    return Study({SCORE: labels}, grouped=False)


def alike_systems(seed: int, posts: int, systems: int) -> dict[str, dict[str, list[str]]]:
    """Simulate systems with one style between them, whose responses follow their posts."""
    random = np.random.default_rng(seed)
    habits = list(zip(random.normal(3, 0.6, posts), random.random(posts), strict=True))

    def response(size: float, formality: float) -> str:
        body = " word" * round(np.exp(size + random.normal(0, 0.4)))
        points = "\n- **one**\n- two" * int(random.random() < formality)
        return f"{random.choice(_OPENINGS)}{body}{random.choice(['.', '!', ''])}{points}"

    return {
        f"S{system}": {str(post): [response(*each)] for post, each in enumerate(habits)}
        for system in range(systems)
    }


def is_guessable(systems: dict[str, dict[str, list[str]]]) -> bool:
    review = review_styles(systems)
    return bool(review and review.guessing.is_guessable)


def main(studies: int = 400) -> None:
    for posts, systems in ((10, 2), (30, 2), (30, 5), (200, 3)):
        alarms = sum(is_guessable(alike_systems(seed, posts, systems)) for seed in range(studies))
        print(f"{systems} alike systems, {posts} posts: guessable in {alarms / studies:.1%}")
    for posts in (30, 100):
        for cause, (lead, slope) in CAUSES.items():
            said, held = Counter[str](), []
            for seed in range(studies):
                analysis = RatingAnalysis(
                    study_with_length(seed, lead, slope, posts=posts), Choice()
                )
                [found] = LengthAnalysis(analysis).gaps
                truth = lead if analysis.ranking[0].name == "A" else -lead
                said[found.explains.value] += 1
                if found.at_equal_length:
                    low, high = found.at_equal_length.intervals[Claim.OTHERS]
                    held.append(low <= truth <= high)
            print(f"{posts} posts, {cause} length: held in {np.mean(held):.1%}; {dict(said)}")


if __name__ == "__main__":
    main()
