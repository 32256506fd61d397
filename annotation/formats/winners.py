"""The ways in which a pairs file says who won: by a side, by a system's name, or by 0s and 1s."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from annotation.criteria.base import DOES_NOT_APPLY, spelling
from annotation.formats.label_spellings import given_labels, is_missing
from models_core.errors import UserError
from models_core.errors import gettext as _
from models_core.files.rows import Row
from models_core.text.posts import pooled_text

A, TIE, B = "a", "tie", "b"
OUTCOMES = ("winner_a", "winner_b", "winner_tie")
"""Columns of which one holds 1 in each row, and the others 0."""

_WHAT = "model|system|response|answer|output|assistant|option|模型|系统|回复|回答"
_SPELLINGS = {
    A: re.compile(
        rf"({_WHAT})?a(wins|(is)?better|更?好|胜)?|({_WHAT})1|left|first|a>+b|b<+a|左边?"
    ),
    B: re.compile(
        rf"({_WHAT})?b(wins|(is)?better|更?好|胜)?|({_WHAT})2|right|second|b>+a|a<+b|右边?"
    ),
    TIE: re.compile(
        r"tie(\(.*\)|bothbad|d)?|draw|equal|same|neither|both(are)?(good|bad)?|a=b|b=a|"
        r"平[局手]?|持平|一样好?|都好|都不好"
    ),
}
_TRUTHS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}
_NUMBER = re.compile(r"[-+]?[\d.,]+")
_SHOWN_CHARACTERS = 40

Cells = tuple[str, str, str]
"""A row's winner, and the names of its two systems."""


@lru_cache(maxsize=1024)
def side_named(cell: str) -> str | None:
    """Give a, tie or b for any of their spellings, and None for anything else."""
    bare = re.sub(r"[\s_\-\[\]]", "", spelling(cell))
    return next((side for side, pattern in _SPELLINGS.items() if pattern.fullmatch(bare)), None)


def side_names(systems: Collection[str]) -> dict[str, str]:
    """Choose how to write a and b, so that neither can be taken for one of these systems."""
    choices = ((A, B), ("left", "right"), ("system_a", "system_b"), ("first", "second"))
    free = (each for each in choices if not any(name in systems for name in each))
    return dict(zip((A, B), next(free, choices[0]), strict=True))


def are_winners(cells: Iterable[str], systems: Collection[str]) -> bool:
    """Tell whether most of these cells say who won, so that a slip among them is told as one."""
    given: Counter[str] = given_labels(cells)
    known = sum(count for cell, count in given.items() if side_named(cell) or cell in systems)
    return 2 * known > given.total()


def winner_from_outcomes(row: Row) -> str:
    """Read the columns of `OUTCOMES`. The winner is missing if they are all empty."""
    cells = [row.cells.pop(each, "") for each in OUTCOMES]
    if (winner := _outcome(*cells)) is None:
        cause = _("of the columns for a, b and a tie, one must be 1 and the rest 0, not {values}.")
        raise row.error(cause.format(values=", ".join(cell[:10] for cell in cells if cell)))
    return winner


@lru_cache(maxsize=64)
def _outcome(*cells: str) -> str | None:
    if all(map(is_missing, cells)):
        return ""
    truths = [False if is_missing(cell) else _TRUTHS.get(spelling(cell)) for cell in cells]
    is_sound = None not in truths and truths.count(True) == 1
    return (A, B, TIE)[truths.index(True)] if is_sound else None


def spell_winners(rows: Sequence[Row]) -> None:
    """Rewrite the labels of one criterion's rows as a, tie or b, or refuse one that is unclear."""
    every = [(row.cells["label"], row.cells["system_a"], row.cells["system_b"]) for row in rows]
    distinct = {cells: _tidy(cells) for cells in dict.fromkeys(every)}
    decided = [
        (winner, first, second)
        for winner, first, second in distinct.values()
        if not _is_undecided(winner, (first, second))
    ]
    # Systems may be called A and B, and then "A" is a name if the file gives winners by name.
    by_name = any(winner in pair and not side_named(winner) for winner, *pair in decided)
    names = {name for _winner, *pair in decided for name in pair} if by_name else set()
    may_be_names = not by_name and all(winner in pair for winner, *pair in decided)

    spelled = {}
    for cells, tidy in distinct.items():
        try:
            spelled[cells] = _winner(*tidy, names=names, may_be_names=may_be_names)
        except UserError as error:
            raise rows[every.index(cells)].error(str(error)) from error
    for row, cells in zip(rows, every, strict=True):
        row.cells["label"] = spelled[cells]


def _tidy(cells: Cells) -> Cells:
    winner, first, second = map(pooled_text, cells)
    return winner, first, second


def _is_undecided(winner: str, pair: Collection[str]) -> bool:
    is_no_answer = is_missing(winner) or spelling(winner) == DOES_NOT_APPLY
    return side_named(winner) == TIE or (is_no_answer and winner not in pair)


def _winner(winner: str, first: str, second: str, *, names: set[str], may_be_names: bool) -> str:
    side = side_named(winner)
    if _is_undecided(winner, (first, second)):
        return side or winner
    named = A if winner == first else B if winner == second else None
    facts = {"winner": winner[:_SHOWN_CHARACTERS], "first": first, "second": second}
    if may_be_names and named != side:
        cause = _(
            "the winner “{winner}” is the name of one side, and of the system on the other. Write "
            "left or right, or rename the systems."
        )
    elif found := named if winner in names else side:
        return found
    elif _NUMBER.fullmatch(winner):
        cause = _(
            "the winner “{winner}” is a number, which means different sides in different files. "
            "Write a, b or tie."
        )
    else:
        cause = _(
            "the winner “{winner}” is not a, b or tie, nor one of the pair's systems, {first} and "
            "{second}."
        )
    raise UserError(cause.format(**facts))
