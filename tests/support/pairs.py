"""Campaigns of pairs, and simulated labelers for them. Their votes mean nothing."""

import random

from django.test import Client

from annotation.campaigns.creation import CampaignPlan, create_campaign
from annotation.campaigns.labelers import token_of
from annotation.criteria.kinds import asked_of
from annotation.criteria.preference import Preference
from tests.support.files import csv_file

BETTER = Preference(name="better", question="Which is the better response?")
SKILLS = {"alpha": 1.2, "beta": 0.4, "gamma": 0.0, "delta": -1.0}


def pair_rows(posts=6, skills=SKILLS, *, first_post=1):
    """Give a responses file. Each text ends in its worth, which simulated labelers go by."""
    rows = [("post", "system", "response")]
    for post in range(first_post, first_post + posts):
        for system, skill in skills.items():
            drawn = random.Random(f"{post}/{system}")
            text = f"Reply {drawn.randrange(10**6)} is worth {drawn.gauss(skill, 1):.2f}"
            rows.append((f"Post {post}", system, text))
    return rows


def pairs_campaign(slug="pairs", *, rows=None, posts=6, criteria=(BETTER,), **plan):
    """Make an open campaign. `plan` may have a baseline, pairs_a_post or any other setting."""
    responses = [csv_file(rows or pair_rows(posts))]
    plan = {"accept_findings": True} | plan
    return create_campaign(CampaignPlan(slug=slug, responses=responses, criteria=criteria, **plan))


def simulated_vote(left, right, seed="", *, ties=True):
    """Prefer the text that seems worth more, which is the same on whichever side it is."""

    def seeming(text):
        worth = float(text.rpartition(" ")[2]) if " is worth " in text else 0
        return random.Random(f"{seed}/{text}").gauss(worth, 0.6)

    gap = seeming(left) - seeming(right)
    return "tie" if ties and abs(gap) < 0.25 else "a" if gap > 0 else "b"


def simulated_item(item, criteria, seed=""):
    """Answer every rating that is asked of an item, be it a pair or one response."""
    labels = {}
    for each in asked_of(criteria, pair="a" in item):
        own = f"{seed}/{each.name}"
        if each.compares:
            labels[each.name] = simulated_vote(
                item["a"]["text"], item["b"]["text"], own, ties=each.ties
            )
        elif each.kind != "comment":
            choices = each.levels if each.kind == "levels" else each.range
            labels[each.name] = random.Random(f"{own}/{item['text']}").choice(choices)
    return {"response": item["id"], "criteria": labels, "meaning": 1}


class Voter:
    """A simulated labeler at the API, who keeps each finished task and its answers."""

    def __init__(self, labeler):
        self.labeler, self.campaign, self.finished = labeler, labeler.campaign, []
        self.client = Client(headers={"Authorization": f"Bearer {token_of(labeler)}"})

    def take(self):
        return self.client.post(f"/api/v1/campaigns/{self.campaign.slug}/next").json()["task"]

    def patch(self, task, answers=(), **body):
        body = {"answers": list(answers), **body}
        return self.client.patch(f"/api/v1/tasks/{task['id']}", body, "application/json")

    def finish(self, task=None):
        task, criteria = task or self.take(), self.campaign.criteria
        answers = [simulated_item(each, criteria, self.labeler.name) for each in task["responses"]]
        response = self.patch(task, answers, done=True)
        assert response.status_code == 200, response.json()
        self.finished.append((task, answers))
        return task

    def finish_all(self):
        return [self.finish(task) for task in iter(self.take, None)]


def voters_of(campaign):
    return [Voter(labeler) for labeler in campaign.labelers.all()]


def labelled_pairs(slug="pairs", **plan):
    """Make a campaign as `pairs_campaign` does, and have its labelers finish it."""
    campaign = pairs_campaign(slug, **plan)
    for voter in voters_of(campaign):
        voter.finish_all()
    return campaign
