"""Archives of simulated studies with a goal, dealt by the stopping rule without a database."""

from dataclasses import replace
from itertools import product

import numpy as np
from msgspec import UNSET, structs

from annotation.criteria.default import QUALITY
from annotation.criteria.preference import Preference
from annotation.criteria.slider import Slider
from annotation.scoring.about import About, PairDesign, Protocol
from annotation.scoring.automatic_measures import Automatic
from annotation.scoring.choice import Choice
from annotation.scoring.course import course_of
from annotation.scoring.dealt import Aim, DealingOrder
from annotation.scoring.exports.archive import write_archive
from annotation.scoring.study import Label, Rival, Study
from annotation.stats.sequential.rule import Goal
from annotation.stats.sequential.spreading import labelers_at
from models_core.text.posts import PostText

CRITERIA = {
    "levels": QUALITY,
    "slider": Slider(name="adequacy", question="How adequate is it?", range=(0, 100)),
    "pairs": Preference(name="better", question="Which is better?"),
}
SKILLS = {"alpha": 0.9, "beta": 0.7, "gamma": -0.3, "delta": -1.2}
LABELERS = ("L1", "L2", "L3", "L4")
SECONDS = 4


def simulated_study(
    kind="levels", skills=SKILLS, *, posts=400, until=None, overlap=3, noise=0.6, baseline="", **aim
):
    """Label post after post as the rule deals them, up to its ending or to `until` posts."""
    criterion, random = CRITERIA[kind], np.random.default_rng(0)
    aim = Aim(**{"goal": Goal.BEST, "margin": 5 if kind == "slider" else 10} | aim)
    keys, labels = tuple(map(str, range(1, posts + 1))), []

    def study_at(settled):
        design = PairDesign(baseline, None, len(skills) - 1) if criterion.compares else UNSET
        protocol = Protocol(
            **dict.fromkeys(("practice", "checks_a_task", "repeats_a_task", "from_crowd"), 0),
            posts=posts,
            sampled=False,
            overlap=overlap,
            invited=len(LABELERS),
            guidelines="Rate them.",
            flagged_posts=0,
            dates=None,
            pairs=design,
            hours=len(labels) * SECONDS / 3600,
            seconds_a_task=SECONDS * len(skills),
            order_seed=0,
            topped_up_posts=0,
        )
        about = About(
            title="Simulated",
            simulated=True,
            interim=until is not None,
            sources=dict.fromkeys(skills, ""),
            protocol=protocol,
            recall_pool=(),
            order=DealingOrder(posts=keys, settled=settled, is_final=settled == posts, aim=aim),
        )
        return Study({criterion: list(labels)}, grouped=False, about=about)

    def said(key, system):
        return system, 1, f"What {system} said to post {key}{' and more' * (int(key) % 3)}"

    course, turn = course_of(study_at(0)), 0
    while not course.progression.ending and turn < (until or posts):
        key, names, dealt = keys[turn], course.names, course.progression.dealt
        worth = {name: skill + random.normal(0, 0.7) for name, skill in skills.items()}
        seats = labelers_at(turn, overlap) if aim.spread else overlap
        pairs = [(names[one], names[other]) for one, other in course.progression.pairs]
        if baseline:
            pairs = [(names[each], baseline) for each in dealt if names[each] != baseline]
        for seat, shown in product(range(seats), pairs if criterion.compares else dealt):
            who, luck = LABELERS[(turn + seat) % len(LABELERS)], random.normal(0, noise)
            if criterion.compares:
                left, right = shown[:: (-1) ** (turn + seat)]
                value = int(np.digitize(worth[left] - worth[right] + luck, [-0.3, 0.3])) / 2
                answer = *said(key, left), who, value, "", Rival(*said(key, right))
            else:
                seen = worth[names[shown]] + luck
                value = int(np.digitize(seen, [0, 0.8]))
                if kind == "slider":
                    value = float(np.clip(round(50 + 15 * seen), 0, 100))
                answer = *said(key, names[shown]), who, value, ""
            labels.append(Label(key, f"Post {key}", *answer))
        turn += 1
        is_spent = aim.budget and len(labels) >= aim.budget
        if turn >= course.progression.next_look or turn == posts or is_spent:
            course = course_of(study_at(turn))
    aim = structs.replace(aim, decisions=course.decisions)
    return study_at(turn)


def with_aim(study, **changes):
    order = study.about.order
    order = structs.replace(order, aim=structs.replace(order.aim, **changes))
    return replace(study, about=structs.replace(study.about, order=order))


def archived(study, path):
    keys = study.about.order.posts
    posts = [
        PostText(key, [f"Post {key}"], "", category=study.categories.get(key, "")) for key in keys
    ]
    automatic = Automatic([], {}, {})
    path.write_bytes(
        write_archive((study, study), choice=Choice(), automatic=automatic, posts=posts, more={})
    )
    return path
