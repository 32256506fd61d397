"""The methods paragraph's sentences on what labelers were shown, and how blind that was."""

from collections.abc import Iterator

from annotation.scoring.about import AcceptedThreat, Protocol
from annotation.scoring.exports.english import counted, listed

_THREATS = {
    "named": "held a word that is a model's name",
    "unknown_word": "held an unknown-word token",
    "control_token": "held a model's control token",
    "invisible": "had no visible character",
    "spacing": "had spacing that another system lacked",
    "garbled": "looked garbled",
    "baseline": "could be told for the baseline's, by being in every one of a post's pairs",
}


def conduct(protocol: Protocol, shown: str, kept: str) -> Iterator[str]:
    """`shown` says what a labeler saw, and `kept` whose work counts on a post that has grown."""
    if protocol.order_seed is not None:
        yield f"Posts were dealt in a random order (seed {protocol.order_seed})."
    yield shown
    if protocol.accepted_threats:
        found = listed(map(_described, protocol.accepted_threats))
        yield (
            f"Checks found that {found}. These texts were accepted for labelling as they were, "
            "and may have given a system away or affected its labels."
        )
    if protocol.topped_up_posts is None:
        yield "If systems were added during labelling, that part of it may not have been blind."
    elif protocol.topped_up_posts:
        yield (
            f"On {counted(protocol.topped_up_posts, 'post')}, responses that were added later went "
            "to labelers who had already rated the post. That part of the study was not blind, as "
            "they could tell which texts were new."
        )
    if protocol.replaced_posts:
        yield (
            f"On {counted(protocol.replaced_posts, 'post')}, responses were added after labelling "
            f"had begun, and {kept}."
        )


def _described(threat: AcceptedThreat) -> str:
    texts = counted(threat.texts, "response" if threat.system else "text")
    whose = f" of {threat.system}" if threat.system else " of the posts, practice or checks"
    return f"{texts}{whose} {_THREATS.get(threat.kind, 'had a fault')}"
