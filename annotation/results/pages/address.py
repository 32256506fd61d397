"""A reader's choice, as a page's address keeps it."""

from enum import StrEnum
from typing import TypeVar
from urllib.parse import urlencode

from django.http import QueryDict
from django.utils.translation import gettext as _
from msgspec.structs import replace

from annotation.criteria.kinds import Criteria
from annotation.scoring.breakdown import has_measure
from annotation.scoring.choice import Choice, Skipped
from annotation.scoring.measures import Measure
from annotation.scoring.study import rating_named
from annotation.stats.estimates import Claim
from models_core.errors import UserError

Option = TypeVar("Option", bound=StrEnum)

PARAMETERS = {
    "criterion": "One criterion to report alone. By default, the main one and then the others.",
    "category": "Counts only the posts of this category.",
    "system": "A system to show. Repeatable; by default, all. Hiding one changes no figure.",
    "pool": "A system of the recall pool. Repeatable; by default, the campaign's.",
    "elastic": "A system to set whole against the others' best k. Repeatable; empty for none.",
    "seeds": "`apart` shows each checkpoint alone.",
    "measure": "To compare on, such as `acceptable@5`, `f1` or `level:Good`.",
    "k": "The measure's depth, if it does not have one.",
    "first": "One system of the main comparison.",
    "second": "The other.",
    "posts": "If systems skipped posts: `common`, `own` or `bad`.",
    "claim": "The intervals in tables and charts: `these_labelers` or `other_labelers`.",
    "excluded": "`kept` counts the excluded labelers too.",
    "assist": "A scorer with whose help figures are estimated too, beside the human ones.",
}


_PLAN = ("plan_", "sd_")  # The Power tab's fields.
_IN_ITS_UNITS = ("plan_gap", "sd_")


def choice_in(query: QueryDict, usual: Choice, criteria: Criteria) -> Choice:
    """Read the choice in an address. The measure in `usual` is one of the main criterion.

    `on`, `of` and `against` are a drill-down's, and do not go along to other pages.
    """
    criterion = rating_named(query.get("criterion", ""), criteria)
    planned = usual.measure if criterion == criteria[0] else ""
    measure = query.get("measure") or planned
    if depth := query.get("k"):
        measure = f"{measure or Measure.usual(criterion).key}@{depth}"
    first, second = usual.first, usual.second
    if "of" in query:
        first, second = query.get("of", ""), query.get("against") or query.get("of", "")
    elif {"first", "second"} & query.keys():
        first, second = query.get("first", ""), query.get("second", "")
    return replace(
        usual,
        criterion=query.get("criterion", ""),
        category=query.get("category", ""),
        systems=tuple(query.getlist("system")),
        recall_pool=tuple(query.getlist("pool")) or usual.recall_pool,
        elastic=tuple(filter(None, query.getlist("elastic"))) if "elastic" in query else None,
        seed_of={} if query.get("seeds") == "apart" else usual.seed_of,
        measure=query.get("on") or measure,
        first=_compared(first, query, usual),
        second=_compared(second, query, usual),
        posts=_one_of(Skipped, query.get("posts")) or usual.posts,
        claim=_one_of(Claim, query.get("claim")) or usual.claim,
        with_excluded=query.get("excluded") == "kept",
        assist=query.get("assist", ""),
    )


def for_criterion(query: QueryDict, criterion: str, criteria: Criteria) -> QueryDict:
    """Turn an address to another criterion, or to all, less what would mean nothing there."""
    turned = changed_query(query, criterion=criterion or None)
    if (criterion or criteria[0].name) == (query.get("criterion") or criteria[0].name):
        return turned
    unfit = ["on", *(name for name in query if name.startswith(_IN_ITS_UNITS))]
    if "measure" in query and not has_measure(criterion, query.get("measure", ""), criteria):
        unfit += ["measure", "k"]
    return changed_query(turned, **dict.fromkeys(unfit))


def choice_part(query: QueryDict) -> QueryDict:
    """Keep what goes along from one page to the next."""
    kept = QueryDict(mutable=True)
    for name in PARAMETERS:
        if name in query:
            kept.setlist(name, query.getlist(name))
    for name, value in plan_part(query).items():
        kept[name] = value
    return kept


def plan_part(query: QueryDict) -> dict[str, str]:
    """Pick out what the reader has typed on the Power tab."""
    return {name: query.get(name, "") for name in query if name.startswith(_PLAN) and query[name]}


def query_for(choice: Choice, usual: Choice) -> str:
    """Write the address that `choice_in` reads as `choice`, with no part that is usual anyway."""
    pair_differs = (choice.first, choice.second) != (usual.first, usual.second)
    usual_measure = "" if choice.criterion else usual.measure
    parts = {
        "criterion": [choice.criterion] * bool(choice.criterion),
        "category": [choice.category] * bool(choice.category),
        "system": choice.systems,
        "pool": choice.recall_pool * (choice.recall_pool != usual.recall_pool),
        "elastic": () if choice.elastic is None else choice.elastic or [""],
        "seeds": ["apart"] * (bool(usual.seed_of) and not choice.seed_of),
        "measure": [choice.measure] * (choice.measure != usual_measure),
        "first": [choice.first] * pair_differs,
        "second": [choice.second] * pair_differs,
        "posts": [choice.posts] * (choice.posts != usual.posts),
        "claim": [choice.claim] * (choice.claim != usual.claim),
        "excluded": ["kept"] * choice.with_excluded,
        "assist": [choice.assist] * bool(choice.assist),
    }
    return f"?{urlencode(parts, doseq=True)}".removesuffix("?")


def changed(query: QueryDict, **values: str | None) -> str:
    return f"?{changed_query(query, **values).urlencode(safe='@')}"


def changed_query(query: QueryDict, **values: str | None) -> QueryDict:
    """Copy the query with these values. None takes a parameter out."""
    new = query.copy()
    for name, value in values.items():
        if value is None:
            new.pop(name, None)
        else:
            new[name] = value
    return new


def _compared(name: str, query: QueryDict, usual: Choice) -> str:
    """Name a side of the pair. With seeds apart, their common name stands for the first."""
    firsts = {group: system for system, group in reversed(usual.seed_of.items())}
    return firsts.get(name, name) if query.get("seeds") == "apart" else name


def _one_of(options: type[Option], value: str | None) -> Option | None:
    if value and value not in list(options):
        raise UserError(
            _("{value} is not one of: {options}.").format(value=value, options=", ".join(options))
        )
    return options(value) if value else None
