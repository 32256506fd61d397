"""Where one study stands: its looks, decisions and verdict, from its labels and its rule alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from annotation.stats.estimates import Claim
from annotation.stats.labels import Floats, Mask
from annotation.stats.sequential.boundary import looks
from annotation.stats.sequential.evidence import Evidence
from annotation.stats.sequential.race import Race
from annotation.stats.sequential.rule import Action, Ending, StoppingRule
from annotation.stats.sequential.sums import Readout
from annotation.stats.student import ALPHA


class Interim(NamedTuple):
    """One point of the chart. Arrays are [systems, systems]: the row's less the column's."""

    posts: int
    judgments: int
    leader: int | None
    value: Floats
    """Each gap, and on the diagonal each system's own figure. NaN where there is none."""
    bounds: Floats
    """The low and high bounds that decide, [systems, systems, 2]. NaN while there are none."""


class Decision(NamedTuple):
    posts: int
    judgments: int
    system: int
    action: Action
    rival: int
    """The system that it was shown to be behind, or else the leader."""


@dataclass(frozen=True)
class Progression:
    looks: tuple[Interim, ...]
    decisions: tuple[Decision, ...]
    ending: Ending | None
    """It is None while the study should go on."""
    pick: int | None
    """The winner, or else the system that leads."""
    dealt: tuple[int, ...]
    """The systems to put in the next post. There are none once the study has ended."""
    pairs: tuple[tuple[int, int], ...]
    """The pairs to choose from for the next post, where votes are head to head."""
    next_look: int
    """Until so many posts are settled, nothing changes unless the budget or the posts run out."""
    ahead: dict[Claim, Mask]
    """Whether the row's system is shown to be better than the column's, corrected for all pairs."""
    intervals: dict[Claim, Floats]
    """95% intervals at the last look that allow for stopping, shaped as `Interim.bounds`."""
    posts: Floats
    """How many posts each gap and each system's figure rests on."""
    holds_for: Claim | None
    """The widest claim for which the goal is met, if it is."""


def follow(
    evidence: Evidence, rule: StoppingRule, settled: int, *, last: bool = False
) -> Progression:
    """Replays a study over its first `settled` posts, all of which are finished or given up.

    `last` says that no more will come, as the posts have run out or the campaign is closed.
    """
    differences = evidence.differences
    race = Race(rule, int(differences.labeler.max(initial=0)) + 1)
    spent = np.pad(evidence.judgments, (1, settled))[: settled + 1].cumsum()
    taken: list[Interim] = []
    decisions: list[Decision] = []
    readout, start = race.sums.read(), 0
    for posts, is_planned in _looks_due(spent, rule.budget, last=last):
        end = int(np.searchsorted(differences.post, posts))
        race.sums.add(differences.where(slice(start, end)))
        before, start = (race.dealt[0].copy(), race.dropped[0].copy()), end
        readout = race.look(spent[[posts]], is_planned=is_planned)
        # Where nothing more is dealt, no system is set aside or dealt again.
        race.end(np.array([last and posts == settled]), Ending.POSTS)
        bounds = _around(readout, readout.radius(race.alpha), rule)
        value = np.where(readout.posts[0] > 0, readout.value[0], np.nan)
        taken.append(Interim(posts, int(spent[posts]), _leader(race), value, bounds))
        decisions += _decisions(race, taken[-1], *before)
        if not race.running[0]:
            break
    race.end(np.array([last]), Ending.POSTS)

    ahead_for_others, holds_for_others = race.for_other_labelers(readout)
    is_met = race.ending[0] in (Ending.WINNER, Ending.DIFFERENCE, Ending.TIE)
    return Progression(
        looks=tuple(taken),
        decisions=tuple(decisions),
        ending=race.ending[0],
        pick=_leader(race),
        dealt=tuple(np.flatnonzero(race.dealt[0]).tolist()),
        pairs=tuple((one, other) for one, other in np.argwhere(race.pairs[0]).tolist()),
        next_look=next(posts for posts in looks() if posts > settled),
        ahead={Claim.THESE: race.ahead[0], Claim.OTHERS: ahead_for_others[0]},
        intervals={
            claim: _around(readout, race.radius(readout, ALPHA / 2, claim), rule) for claim in Claim
        },
        posts=readout.posts[0].round(),
        holds_for=(Claim.OTHERS if holds_for_others[0] else Claim.THESE) if is_met else None,
    )


def _looks_due(spent: Floats, budget: int | None, *, last: bool) -> list[tuple[int, bool]]:
    """Lists the looks, and whether each was planned. That at the end of the budget was."""
    is_spent = budget is not None and bool(spent[-1] >= budget)
    end = int(np.searchsorted(spent, budget or 0)) if is_spent else len(spent) - 1
    due = dict.fromkeys(takewhile(lambda posts: posts <= end, looks()), True)
    if last or is_spent:
        due.setdefault(end, is_spent)
    return list(due.items())


def _leader(race: Race) -> int | None:
    return int(race.leader[0]) if race.leader[0] >= 0 else None


def _decisions(race: Race, look: Interim, dealt: Mask, dropped: Mask) -> Iterator[Decision]:
    leader, ahead = int(race.leader[0]), race.ahead[0]
    for system in np.flatnonzero(race.dropped[0] & ~dropped).tolist():
        rival = leader if ahead[leader, system] else int(ahead[:, system].argmax())
        yield Decision(look.posts, look.judgments, system, Action.DROPPED, rival)
    if race.running[0]:
        for system in np.flatnonzero((race.dealt[0] != dealt) & ~race.dropped[0]).tolist():
            action = Action.SET_ASIDE if dealt[system] else Action.RETURNED
            yield Decision(look.posts, look.judgments, system, action, leader)


def _around(readout: Readout, radius: Floats, rule: StoppingRule) -> Floats:
    """Gives both bounds of the one study, kept within what the scale allows."""
    low, high = rule.scale
    widest = high if rule.head_to_head else high - low
    reach = np.where(np.isfinite(radius[0]), radius[0], np.nan)[..., None]
    ends = readout.value[0][..., None] + reach * [-1, 1]
    is_own = np.eye(rule.systems, dtype=bool)[..., None]
    return np.asarray(np.where(is_own, ends.clip(low, high), ends.clip(-widest, widest)))
