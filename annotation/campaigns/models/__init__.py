"""The tables of campaigns."""

from annotation.campaigns.models.allocation import Lineup, Pairing, PairTally, Pursuit
from annotation.campaigns.models.campaign import Campaign, Origin, Stage
from annotation.campaigns.models.log import AcceptedFinding, Event
from annotation.campaigns.models.people import Crowd, Labeler, Membership, Role
from annotation.campaigns.models.texts import Fill, KnownAnswer, Post, Reply, Response, System

__all__ = [
    "AcceptedFinding",
    "Campaign",
    "Crowd",
    "Event",
    "Fill",
    "KnownAnswer",
    "Labeler",
    "Lineup",
    "Membership",
    "Origin",
    "PairTally",
    "Pairing",
    "Post",
    "Pursuit",
    "Reply",
    "Response",
    "Role",
    "Stage",
    "System",
]
