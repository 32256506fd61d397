"""A study's automatic measures, and how well each follows its human labels."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from msgspec import Struct

from annotation.formats.responses_file import Listed
from annotation.scoring import correlations
from annotation.scoring.analysis import Analysis, Entry, Figure
from annotation.scoring.correlations import Correlation
from annotation.scoring.rating_analysis import RatingAnalysis
from annotation.scoring.study import Study
from models_core.errors import gettext_noop
from models_core.measures.measure import DEPTHS, MetricValue
from models_core.text.posts import PostText

if TYPE_CHECKING:
    from models_core.text.vectors import WordVectors

_FULL_BLEU, _MOST_POSTS = 99.999, 0.95

_DISTINCT = gettext_noop(
    "Distinct runs of {n} words over all such runs, in the first {k} responses."
)
_EMBEDDING = gettext_noop("How like its closest reference the first response is, by word vectors.")
_WITHHELD = gettext_noop("It is withheld until you have finished labelling.")
_NOT_BY_RESPONSE = gettext_noop("It has no value for a single response.")


class MetricDescription(NamedTuple):
    title: str
    meaning: str
    digits: int = 4
    n: int = 0
    k: int = 1
    needs_references: bool = False


TERMS = {
    "bleu_4": MetricDescription(
        "BLEU-4",
        gettext_noop("Word overlap of the first response with the references."),
        2,
        needs_references=True,
    ),
    **{
        f"distinct_{n}_at_{k}": MetricDescription(f"Dist-{n}@{k}", _DISTINCT, n=n, k=k)
        for k in DEPTHS
        for n in (1, 2)
    },
    **{
        f"embedding_{name}": MetricDescription(name.title(), _EMBEDDING, needs_references=True)
        for name in ("average", "greedy", "extrema")
    },
    "words": MetricDescription(
        gettext_noop("Words"), gettext_noop("The length of the first response, in words."), 1
    ),
}


class Automatic(Struct):
    """The automatic measures over all of a study's posts, labelled yet or not."""

    post_ids: list[str]
    systems: dict[str, dict[str, MetricValue]]
    firsts: dict[str, dict[str, list[float | None]]]
    """By system and measure, the score of the first response to each post."""

    def without_lengths(self) -> "Automatic":
        withheld = {"words": MetricValue.missing(_WITHHELD)}
        systems = {name: measures | withheld for name, measures in self.systems.items()}
        return Automatic(self.post_ids, systems, self.firsts)

    def of(self, analysis: Analysis, entry: Entry, key: str) -> Figure:
        own = [self.systems[analysis.study.systems[system]][key] for system in entry.systems]
        values = [each.value for each in own if each.value is not None]
        if len(values) < len(own):
            return Figure(None, {}, next(each.undefined for each in own if each.undefined))
        return Figure(float(np.mean(values)), {})

    def covers(self, study: Study) -> bool:
        return (
            study.posts.keys() <= set(self.post_ids) and set(study.systems) <= self.systems.keys()
        )

    @property
    def references(self) -> list[str]:
        """Names the systems whose first response is nearly always one of the references."""
        found = []
        for name, firsts in self.firsts.items():
            scores = [each for each in firsts.get("bleu_4", ()) if each is not None]
            if scores and np.mean(np.greater(scores, _FULL_BLEU)) >= _MOST_POSTS:
                found.append(name)
        return found

    @property
    def keys(self) -> list[str]:
        """Names the measures that some system has a value for."""
        measured = self.systems.values()
        return [key for key in TERMS if any(each[key].value is not None for each in measured)]


def measure_automatically(
    posts: Sequence[PostText], listed: Sequence[Listed], vectors: "WordVectors | None" = None
) -> Automatic:
    if not any(each.text for each in listed):
        return Automatic([post.key for post in posts], {}, {})
    # They load sacreBLEU and jieba, which the web process leaves to workers.
    from annotation.scoring.evaluation import entrants_from
    from models_core.measures.texts import measure_first_responses, measure_responses

    references = [post.references for post in posts]
    found = Automatic([post.key for post in posts], {}, {})
    for name, entrant in entrants_from(listed, posts=len(posts), source="").items():
        found.firsts[name] = measure_first_responses(entrant.lists, references, vectors)
        words = [each for each in found.firsts[name]["words"] if each is not None]
        found.systems[name] = measure_responses(entrant.lists, references, vectors) | {
            "words": MetricValue(float(np.mean(words)), "rank:1")
        }
    return found


def correlations_with_labels(
    analysis: RatingAnalysis, automatic: Automatic
) -> dict[str, Correlation]:
    """Responses are held against their mean level, and systems against the chosen measure.

    Hidden systems count. One that is the reference would be scored against itself, so it does not.
    """
    scores, study, entries = analysis.as_labelled, analysis.study, analysis.all_entries
    mean = analysis.measure_of("mean")
    tallies = [mean.kind.tally(scores, system).at(1) for system in range(len(study.systems))]
    levels = np.array([each.formula(scores.sheets.by_post(each.parts))[:, 0] for each in tallies])
    levels *= mean.direction
    places = {key: place for place, key in enumerate(automatic.post_ids)}
    order = [places[key] for key in study.posts]
    human = np.array([analysis.figure(entry, analysis.measure).value for entry in entries], float)
    human *= analysis.measure.direction
    is_reference = np.isin(study.systems, automatic.references)

    found = {}
    for key in automatic.keys * study.has_texts:
        left_out = is_reference & TERMS[key].needs_references
        firsts = [automatic.firsts[name].get(key) for name in study.systems]
        by_response, responses = Figure(None, {}, _NOT_BY_RESPONSE), 0
        if firsts[0]:
            scored = np.where(left_out[:, None], np.nan, np.array(firsts, float)[:, order])
            by_response, responses = correlations.by_response(scored, levels)
        values = [
            None
            if left_out[list(entry.systems)].any()
            else automatic.of(analysis, entry, key).value
            for entry in entries
        ]
        systems = correlations.by_system(np.array(values, float), human)
        found[key] = Correlation(by_response, responses, systems)
    return found
