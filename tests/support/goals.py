"""Campaigns with a goal, and simulated labelers of unequal speed. Their labels mean nothing."""

import random

from annotation.criteria.default import QUALITY
from annotation.criteria.slider import Slider
from tests.support.pairs import BETTER, Voter, pair_rows, pairs_campaign, simulated_vote

SKILLS = {"alpha": 1.5, "beta": 0.9, "gamma": -1.0, "delta": -2.5}
CRITERIA = {
    "levels": QUALITY,
    "slider": Slider(name="worth", question="What is it worth?", range=(0, 100)),
    "pairs": BETTER,
}


def goal_campaign(kind="levels", *, slug="study", posts=200, skills=SKILLS, rows=None, **plan):
    """Make an open campaign, which is to find the best unless `plan` gives it another goal."""
    plan = {"goal": "best", "grouping": False} | plan
    rows = rows or pair_rows(posts, skills)
    return pairs_campaign(slug, rows=rows, criteria=(CRITERIA[kind],), **plan)


def simulated_label(item, criterion, seed=""):
    """Answer an item by the worth that its texts end in."""
    if criterion.compares:
        label = simulated_vote(item["a"]["text"], item["b"]["text"], seed)
    else:
        worth = float(item["text"].rpartition(" ")[2])
        seeming = random.Random(f"{seed}/{item['text']}").gauss(worth, 0.6)
        if criterion.kind == "slider":
            label = min(100, max(0, round(50 + 12 * seeming)))
        else:
            label = criterion.levels[(seeming > 0.3) + (seeming > 1.5)]
    return {"response": item["id"], "criteria": {criterion.name: label}}


class Rater(Voter):
    """A simulated labeler at the API, who goes by each text's worth."""

    def step(self):
        return self.client.post(f"/api/v1/campaigns/{self.campaign.slug}/next").json()

    def finish(self, task=None):
        task, criterion = task or self.take(), self.campaign.criterion
        answers = [
            simulated_label(item, criterion, self.labeler.name) for item in task["responses"]
        ]
        response = self.patch(task, answers, done=True)
        assert response.status_code == 200, response.json()
        self.finished.append((task, answers))
        return task


def raters_of(campaign):
    return [Rater(labeler) for labeler in campaign.labelers.all()]


def work(raters, *, rounds=10**6):
    """Let them label until none gets a task. The first does three a round, and the second two."""
    for _round in range(rounds):
        tasks = [
            rater.finish(task)
            for place, rater in enumerate(raters)
            for _each in range(max(1, 3 - place))
            if (task := rater.take())
        ]
        if not tasks:
            return
