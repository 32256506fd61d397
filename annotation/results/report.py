"""Every figure of a study, as `rejoinder score --json` prints it and the dashboard shows it."""

import math
from typing import Any

import numpy as np

from annotation.results.study import Study
from annotation.stats import agreement
from annotation.stats.diversity import Diversity, diversity_by_system
from annotation.stats.graded import Graded, graded_by_system, level_gains
from annotation.stats.labels import Floats, Labels, combinations
from annotation.stats.quality import level_shares_at

Json = dict[str, Any]


def gettext_noop(message: str) -> str:
    """Marks a text for the dashboard to translate. Django's needs settings; `score` has none."""
    return message


NO_GROUPS = gettext_noop("Responses were not grouped by meaning.")
NO_WHOLE_LIST = gettext_noop("No labeler rated a whole list of this system.")
NO_MEANINGS = gettext_noop("No fully labelled post has an acceptable response.")
NOT_POOLED = gettext_noop("The system is not in the recall pool.")
NO_PAIRS = gettext_noop("No response has two or more labels.")
ONE_LEVEL = gettext_noop("All labels are the same, so chance explains the agreement.")


def build_report(study: Study) -> Json:
    labels, names = study.arrays(), study.systems
    common = labels.on_common_posts()
    systems = _systems(labels, study, names)
    all_in_common = len(common.post) == len(labels.post)
    return {
        "systems": systems,
        "agreement": _agreement(labels, study),
        "common_posts": {
            "posts": len(np.unique(common.post)),
            "systems": systems if all_in_common else _systems(common, study, names),
        },
        "posts": len(np.unique(labels.post)),
        "labelers": len(np.unique(labels.labeler)),
        "labels": len(labels.post),
        "settings": {
            "scale": list(study.scale.levels),
            "acceptable_from": study.scale.levels[study.scale.acceptable_from],
            "recall_pool": study.pooled_systems if study.grouped else None,
            "graded_signature": f"gains:{','.join(f'{gain:g}' for gain in _gains(study))}|beta:1",
        },
    }


def _systems(labels: Labels, study: Study, names: list[str]) -> Json:
    if not len(labels.post):
        return {}
    pool = [names.index(name) for name in study.pooled_systems]
    diversity = diversity_by_system(labels, pool) if study.grouped else {}
    graded = graded_by_system(labels, _gains(study))
    return {
        name: _quality(labels.of_system(system), study)
        | _diversity(diversity.get(system), pooled=system in pool)
        | {"graded": dict(zip(Graded._fields, map(_figure, graded[system]), strict=True))}
        for system, name in enumerate(names)
    }


def _gains(study: Study) -> Floats:
    return level_gains(len(study.scale.levels), study.scale.acceptable_from)


def _quality(labels: Labels, study: Study) -> Json:
    scale = study.scale
    shares = level_shares_at(labels, len(scale.levels))
    acceptable = shares[:, scale.acceptable_from :].sum(axis=1)
    posts, responses = len(np.unique(labels.post)), len(combinations(labels.post, labels.rank)[1])
    return {
        "posts": posts,
        "mean_list_length": responses / posts,
        "acceptable": _figure(acceptable[-1]),
        "acceptable_at": {str(k): _figure(share) for k, share in enumerate(acceptable, 1)},
        "levels": dict(zip(scale.levels, map(_figure, shares[-1]), strict=True)),
        "mean": _figure(shares[-1] @ scale.values),
    }


def _diversity(diversity: Diversity | None, *, pooled: bool) -> Json:
    if diversity is None:
        return {"diversity": None, "diversity_at": None, "undefined": NO_GROUPS}
    at = [
        dict(zip(Diversity._fields, map(_figure, figures), strict=True))
        for figures in zip(*diversity, strict=True)
    ]
    figures: Json = {"diversity": at[-1], "diversity_at": {str(k): v for k, v in enumerate(at, 1)}}
    if at[-1]["f1"] is None:
        no_recall = NO_MEANINGS if pooled else NOT_POOLED
        figures["undefined"] = NO_WHOLE_LIST if at[-1]["precision"] is None else no_recall
    return figures


def _agreement(labels: Labels, study: Study) -> Json:
    counts = agreement.unit_counts(labels, len(study.scale.levels))
    figures: Json = {
        "fleiss_kappa": _figure(agreement.fleiss_kappa(counts)),
        "krippendorff_alpha": _figure(agreement.ordinal_alpha(counts)),
        "units": len(counts),
    }
    if figures["fleiss_kappa"] is None:
        figures["undefined"] = ONE_LEVEL if len(counts) else NO_PAIRS
    return figures


def _figure(value: float) -> float | None:
    return None if math.isnan(value) else float(value)
