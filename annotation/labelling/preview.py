"""Tasks as a labeler would get them, for an admin to try. Nothing is stored."""

from annotation.campaigns.display import display_of
from annotation.campaigns.lifecycle import dealable
from annotation.campaigns.models import Campaign
from annotation.labelling import blind, composing
from annotation.labelling.models import Task

_POSTS = 3


def preview_tasks(campaign: Campaign) -> list[blind.Json]:
    campaign.display = display_of(campaign)  # Worked out once for all the tasks, and not saved.
    posts = campaign.posts.filter(dealable(campaign)).order_by("place")[:_POSTS]
    rounds = [(items, None) for items in composing.practice_rounds(campaign)]
    tasks = [(composing.first_items(post, campaign), post) for post in posts]
    return [blind.task(Task(), items, campaign, post) for items, post in [*rounds, *tasks] if items]
