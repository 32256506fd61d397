"""One study as several analyses side by side: one for each criterion, or for each category."""

from collections import defaultdict
from collections.abc import Mapping

from msgspec.structs import replace

from annotation.criteria.kinds import Criteria
from annotation.scoring.analysing import with_choice
from annotation.scoring.analysis import Analysis
from annotation.scoring.cautions import cautions
from annotation.scoring.choice import Choice
from annotation.scoring.measures import Measure
from annotation.scoring.study import Study, rating_named
from models_core.errors import UserError

MOST_CATEGORIES = 100

Breakdown = Mapping[str, Analysis]
"""An analysis for each criterion or category, by its name."""


def by_criterion(analysis: Analysis) -> Breakdown:
    """Analyse each criterion that has figures, the main one first, under the same choice."""
    study = analysis.whole
    return {
        each.name: analysis
        if each == analysis.study.criterion
        else with_choice(analysis, turned_to(each.name, analysis.choice, study))
        for each in study.ratings
    }


def by_category(analysis: Analysis) -> Breakdown:
    """Analyse each category on the measure of the whole. Of very many, take the largest."""
    posts = analysis.whole.posts_by_category
    largest = set(sorted(posts, key=lambda name: -len(posts[name]))[:MOST_CATEGORIES])

    def within(name: str) -> Analysis:
        part = with_choice(analysis, replace(analysis.choice, category=name))
        if part.measure == analysis.measure:
            return part
        # Its lists are of other lengths, and so its own default depth is another.
        return with_choice(analysis, replace(part.choice, measure=analysis.measure.key))

    return {name: within(name) for name in posts if name in largest}


def turned_to(criterion: str, choice: Choice, study: Study) -> Choice:
    """Give the same choice for another criterion. An empty name stands for all of them."""
    if rating_named(criterion, study.criteria) != rating_named(choice.criterion, study.criteria):
        planned = study.about.usual_choice.measure
        is_carried = choice.measure != planned and has_measure(
            criterion, choice.measure, study.criteria
        )
        usual = study.narrowed(criterion).about.usual_choice.measure
        choice = replace(choice, measure=choice.measure if is_carried else usual)
    return replace(choice, criterion=criterion)


def has_measure(criterion: str, key: str, criteria: Criteria) -> bool:
    """Say whether a measure that was chosen for one criterion exists for this other one too."""
    try:
        Measure.parse(key, rating_named(criterion, criteria), grouped=False)
    except UserError:
        return False
    return True


def cautions_across(breakdown: Breakdown) -> list[str]:
    """Say each caution once, and name those that it is about unless it holds for all."""
    labelled = {name: each for name, each in breakdown.items() if each.entries}
    about = defaultdict(list)
    for name, analysis in labelled.items():
        for sentence in cautions(analysis):
            about[sentence].append(name)
    return [
        sentence if len(names) == len(labelled) else f"{', '.join(names)}: {sentence}"
        for sentence, names in about.items()
    ]
