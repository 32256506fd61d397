"""Simulated labelers. Their labels exercise the flow and mean nothing."""

import random
import time

import httpx


def simulated_answers(task, seed=""):
    answers = []
    for response in task["responses"]:
        rng = random.Random(f"{seed}/{task['post']}/{response['text']}")
        answer = {"response": response["id"], "label": rng.choice(["Bad", "Normal", "Good"])}
        answers.append(
            answer if answer["label"] == "Bad" else answer | {"meaning": rng.randint(1, 3)}
        )
    return answers


def label_everything(address, slug, token, seed=""):
    """Work until told that all is done, and return the posts in the order given."""
    posts = []
    deadline = time.monotonic() + 300
    headers = {"Authorization": f"Bearer {token}"}
    with httpx.Client(
        base_url=f"{address}/api/v1", headers=headers, timeout=60, trust_env=False
    ) as api:
        while time.monotonic() < deadline:
            step = api.post(f"/campaigns/{slug}/next").raise_for_status().json()
            if task := step["task"]:
                body = {"answers": simulated_answers(task, seed), "done": True}
                api.patch(f"/tasks/{task['id']}", json=body).raise_for_status()
                posts.append(task["post"])
            elif step["reason"] == "done":
                return posts
            else:
                time.sleep(0.1)
    raise TimeoutError(f"The campaign never came to an end for {seed}.")
