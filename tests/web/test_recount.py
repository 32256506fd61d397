"""Whatever labelers and admins do, in any order, a plain recount equals the export and results.

The recount knows only what the API acknowledged. All labels here are simulated.
"""

import json
import random
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import count
from statistics import mean

import pytest
from django.utils import timezone

from annotation.labelling import composing
from annotation.labelling.models import Assignment
from tests.support.files import csv_file

LEVELS = ["Bad", "Normal", "Good"]
HEADER = ("post", "system", "response")
SHARED_TEXT = "no idea"


@dataclass
class Sitting:
    """One task, as its labeler knows it."""

    task: dict
    state: str = "open"
    finished: int = 0
    labels: dict = field(default_factory=dict)
    corrected: dict = field(default_factory=dict)
    """When each response's label was last changed."""


class Study:
    def __init__(self, seed, campaign_of, scripts_of, api, *, spread):
        self.random, self.clock, self.api = random.Random(seed), count(1), api
        self.scripts_of, self.overlap = scripts_of, 1 + seed % 3
        # Then a labeler gives all of a post one level, though strict and lenient people differ.
        self.rates_alike = seed % 2 == 0
        self.posts, self.lists, self.sittings = (
            [f"p{number}" for number in range(11 if spread else 3)],
            {},
            defaultdict(list),
        )
        self.excluded, self.revoked, self.has_topped_up = set(), set(), False
        self.campaign = campaign_of(
            rows=self.write_lists(["A", "B"], self.posts),
            overlap=self.overlap,
            spread=spread,
            labelers=5,
            grouping=False,
            repeats_a_task=1,
            checks=csv_file([("response", "label"), ("check", "Bad")]),
        )

    def write_lists(self, systems, posts):
        for system in systems:
            for post in posts:
                texts = [f"{system} on {post}", SHARED_TEXT]
                self.lists[post, system] = self.random.sample(texts, self.random.randint(1, 2))
        return [HEADER, *((*key, text) for key, texts in self.lists.items() for text in texts)]

    def scripts(self):
        return [s for s in self.scripts_of(self.campaign) if s.labeler.name not in self.revoked]

    def take(self, script):
        if (task := script.take()) is None:
            return None
        own = self.sittings[script.labeler.name, task["post"]]
        if not any(each.task["id"] == task["id"] for each in own):
            assert self.has_topped_up or not own, (
                "Nobody gets a post again, unless an admin chose so."
            )
            own.append(Sitting(task))
        return next(each for each in own if each.task["id"] == task["id"])

    def send(self, script, sitting, responses, **body):
        own = self.sittings[script.labeler.name, sitting.task["post"]]
        usual = next((label for each in own for label in each.labels.values()), None)
        if usual is None or sitting.state == "rated":
            usual = self.random.choice(LEVELS)
        labels = {
            each["id"]: usual if self.rates_alike else self.random.choice(LEVELS)
            for each in responses
        }
        answers = [{"response": key, "label": label} for key, label in labels.items()]
        reply, now = script.patch(sitting.task, answers, **body), next(self.clock)
        assert reply.status_code == 200, reply.json()
        for key, label in labels.items():
            if sitting.labels.get(key, label) != label:
                sitting.corrected[key] = now
        sitting.labels |= labels
        receipt = reply.json()
        state = "skipped" if receipt.get("skipped") else "rated" if receipt["done"] else "open"
        if state != sitting.state:
            sitting.state, sitting.finished = state, now
        return state

    def last_sitting(self, script, state):
        mine = [own[-1] for (who, _), own in self.sittings.items() if who == script.labeler.name]
        return self.random.choice([each for each in mine if each.state == state] or [None])

    def finish(self, script):
        if sitting := self.take(script):
            assert self.send(script, sitting, sitting.task["responses"], done=True) == "rated"
        return sitting

    def begin(self, script):
        if sitting := self.take(script):
            assert self.send(script, sitting, sitting.task["responses"][:1]) == "open"

    def skip(self, script):
        sitting = self.last_sitting(script, "rated") if self.random.random() < 0.3 else None
        if sitting := sitting or self.take(script):
            assert self.send(script, sitting, [], flag="Broken", skip=True) == "skipped"

    def undo_skip(self, script):
        if sitting := self.last_sitting(script, "skipped"):
            assert self.send(script, sitting, [], skip=False) == "open"

    def correct(self, script):
        if not (sitting := self.last_sitting(script, "rated")):
            return
        responses = sitting.task["responses"]
        if not self.rates_alike:
            assert self.send(script, sitting, [self.random.choice(responses)]) == "rated"
        elif len(self.sittings[script.labeler.name, sitting.task["post"]]) == 1:
            assert self.send(script, sitting, responses) == "rated"

    def exclude_or_readmit(self, script):
        name = script.labeler.name
        self.excluded ^= {name}
        verb = "exclude" if name in self.excluded else "readmit"
        self.api(f"/study/labelers/{name}/{verb}", {"reason": "Simulated"})

    def revoke_or_renew(self, script):
        name = self.random.choice([script.labeler.name, *sorted(self.revoked)])
        self.revoked ^= {name}
        self.api(f"/study/labelers/{name}/{'revoke' if name in self.revoked else 'renew'}", {})
        if not self.scripts():
            self.api("/study/invitations", {})

    def lapse(self, _script):
        leased = Assignment.objects.exclude(leased_until=None)
        leased.update(leased_until=timezone.now() - timedelta(seconds=1))

    def add(self, _script):
        systems = list(dict.fromkeys(system for _, system in self.lists))
        if self.random.random() < 0.3 or self.campaign.spread:
            self.posts.append(f"p{len(self.posts)}")
            rows = self.write_lists(systems, self.posts[-1:])
        else:
            rows = self.write_lists([f"N{len(systems)}"], self.posts)
        top_up = self.random.random() < 0.5
        self.has_topped_up |= top_up
        self.api("/study/additions", {"top_up": top_up}, responses=rows)

    def recount(self):
        """For each post, the first to finish the largest pool, and each text's last correction."""
        sheets = defaultdict(list)
        for (who, post), own in self.sittings.items():
            answers = {}
            for sitting in (each for each in own if each.state == "rated"):
                for response in sitting.task["responses"]:
                    key, text = response["id"], response["text"]
                    when = sitting.corrected.get(key, 0)
                    if text != "check" and when > answers.get(text, (-1,))[0]:
                        answers[text] = when, sitting.labels[key]
            if answers and who not in self.excluded:
                sheets[post].append((own[0].finished, who, answers))
        labels, awaited = [], set()
        seats = {post.text: post.seats or self.overlap for post in self.campaign.posts.all()}
        for (post, system), texts in self.lists.items():
            largest = max((len(answers) for *_, answers in sheets[post]), default=0)
            first = sorted(each for each in sheets[post] if len(each[2]) == largest)[: seats[post]]
            if post in awaited or not (first and set(texts) <= first[0][2].keys()):
                awaited.add(post)  # Systems count in the order in which they were added.
                continue
            labels += [
                (post, system, text, who, answers[text][1])
                for _, who, answers in first
                for text in texts
            ]
        return sorted(labels)

    def exported(self):
        lines = self.api.client.get("/api/v1/campaigns/study/labels.jsonl").content.splitlines()
        columns = (*HEADER, "labeler", "label")
        return sorted(tuple(map(json.loads(line).get, columns)) for line in lines)

    def check_results(self):
        by_response = defaultdict(lambda: defaultdict(list))
        for post, system, text, _who, label in self.recount():
            by_response[system][post, text].append(LEVELS.index(label))
        if not by_response:
            return
        results = self.api("/study/results?measure=mean@1")
        means = {name: mean(map(mean, own.values())) for name, own in by_response.items()}
        assert {name: each["mean"] for name, each in results["systems"].items()} == pytest.approx(
            means
        )
        if self.rates_alike:
            assert all(abs(each["gap"] or 0) < 1e-9 for each in results["comparisons"])
            shown = [each["figures"]["mean@1"]["value"] for each in results["shown"].values()]
            assert shown == pytest.approx(shown[:1] * len(shown))


@pytest.mark.parametrize(
    ("seed", "spread"),
    [*((seed, False) for seed in (*range(12), 72)), (1, True), (2, True), (5, True)],
)
def test_a_plain_recount_equals_the_export_and_the_results(
    seed, spread, campaign_of, scripts_of, api, monkeypatch
):
    monkeypatch.setattr(composing, "shuffler", random.Random(seed))
    study = Study(seed, campaign_of, scripts_of, api, spread=spread)
    weights = {
        study.finish: 12,
        study.begin: 3,
        study.correct: 4,
        study.skip: 2,
        study.undo_skip: 1,
        study.lapse: 1,
        study.exclude_or_readmit: 1.5,
        study.revoke_or_renew: 1.5,
        study.add: 1.5,
    }
    for step, action in enumerate(study.random.choices(list(weights), weights.values(), k=60)):
        action(study.random.choice(study.scripts()))
        assert study.exported() == study.recount(), (step, action.__name__)
        if step % 10 == 9:
            study.check_results()

    # The overview's count of missing labelers is exactly what it takes to finish.
    for missing in range(api("/study")["labelers_needed"], -1, -1):
        study.lapse(None)
        for script in study.scripts():
            while study.finish(script):
                pass
        progress = api("/study")["progress"]
        assert (progress["counted"] == progress["needed"]) == (missing == 0)
        api("/study/invitations", {})
    assert progress["complete_posts"] + progress["given_up_posts"] == len(study.posts)
    assert study.exported() == study.recount()
    study.check_results()
