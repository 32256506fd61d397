"""The parts of a study's JSON that are the same for ratings and for votes."""

import math
from typing import Any

import msgspec

from annotation.scoring import agreement, verdicts
from annotation.scoring.analysis import Analysis, Figure
from annotation.scoring.correlations import Correlation
from annotation.scoring.power import Option, PowerAnalysis
from annotation.scoring.study import Study
from annotation.stats.gaps import Gap

Json = dict[str, Any]


def correlation_report(correlation: Correlation) -> Json:
    return {
        "by_response": figure_report(correlation.by_response),
        "responses": correlation.responses,
        "by_system": figure_report(correlation.by_system),
    }


def about_report(study: Study) -> Json:
    about: Json = msgspec.to_builtins(msgspec.structs.replace(study.about, order=msgspec.UNSET))
    if not study.about.other_repeats:
        del about["other_repeats"]
    return about


def gap_report(analysis: Analysis, gap: Gap) -> Json:
    tests: Json = {
        claim: {
            "interval": list(gap.intervals.get(claim, ())) or None,
            "p": p,
            "p_holm": gap.corrected[claim],
        }
        for claim, p in gap.p_values.items()
    }
    return {
        **dict(zip(("first", "second"), analysis.names_in(gap), strict=True)),
        **(
            {"measure": analysis.measure_in(gap).key, "k": gap.best_depth} if gap.best_depth else {}
        ),
        "posts": (gap.head_to_head or gap.estimate).crossing.posts,
        "gap": number_or_none(gap.value),
        **tests,
        "holds_for": gap.holds_for,
        "verdict": " ".join(verdicts.verdict(analysis, gap)),
    }


def agreement_report(study: Study, pairs: list[agreement.LabelerPair], confusion: object) -> Json:
    figures, units = agreement.agreement_figures(study)
    alpha, kappa = figures["krippendorff_alpha"], figures.get("fleiss_kappa")
    return {
        "fleiss_kappa": kappa.value if kappa else None,
        "krippendorff_alpha": alpha.value,
        "units": units,
        **({"undefined": alpha.reason} if alpha.reason else {}),
        "figures": {key: figure_report(figure) for key, figure in figures.items()},
        "confusion": confusion,
        "pairs": list(map(_pair, pairs)),
    }


def other_answers(study: Study) -> Json:
    """Counts the answers that are no labels, if the study can have any."""
    counts = {}
    if study.criterion.optional:
        counts["labels_not_applicable"] = len(study.answers) - len(study.labels)
    if missing := study.missing.get(study.criterion.name):
        counts["labels_missing"] = missing
    return counts


def power_report(power: PowerAnalysis) -> Json:
    return {
        "standard_deviations": {key: each**0.5 for key, each in power.sources._asdict().items()},
        "assumed": list(power.assumed),
        "comparisons": power.comparisons,
        "options": {key: option_report(each) for key, each in power.options.items()},
        "for_wanted_gap": {
            claim: option_report(each) for claim, each in power.for_wanted_gap.items()
        },
    }


def figure_report(figure: Figure) -> Json:
    extras = {"seeds": list(figure.seeds), "undefined": figure.reason}
    intervals = {claim: list(ends) for claim, ends in figure.intervals.items()}
    return {"value": figure.value} | intervals | {key: each for key, each in extras.items() if each}


def number_or_none(value: float) -> float | None:
    return None if math.isnan(value) else value


def option_report(option: Option) -> Json:
    design = option.design._asdict() | {"seeds": [count for _, count in option.design.seeds]}
    del design["tail_posts"], design["kurtosis"]
    if option.votes is not None:
        design["votes"] = option.votes
    return design | {"hours": option.hours, "smallest_gap": option.smallest_gaps}


def _pair(pair: agreement.LabelerPair) -> Json:
    found = {"labelers": [*pair[:2]], "texts": pair.texts, "same": pair.same, "kappa": pair.kappa}
    if pair.difference is None:
        return found
    return found | {"correlation": pair.correlation, "difference": pair.difference}
