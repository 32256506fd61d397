"""Roles and ids in additions, practice files and the archive."""

import pytest

from annotation.campaigns.additions import add_to_campaign
from annotation.campaigns.known_answers import Use, read_known_answers
from annotation.campaigns.models import Post, Response
from annotation.scoring.exports.archive import read_archive
from models_core.errors import UserError
from models_core.files.source import UserFile
from models_core.text.turns import replies_in
from tests.support.files import csv_file
from tests.support.outputs import (
    OPENING,
    QUESTIONS,
    SPEAKERS,
    answer,
    batch_reply,
    completion,
    lines,
)


def file_of(*records):
    return UserFile("f.jsonl", lines(*records))


def test_an_addition_keeps_roles_and_joins_by_id_to_old_and_new_posts(campaign_of):
    campaign = campaign_of(rows=[("post_id", "post", "a"), ("q1", "Hi", "x")])
    posts = UserFile("q.jsonl", QUESTIONS["q.jsonl"])
    add_to_campaign(campaign, who="", posts=posts, responses=[file_of(answer("a", "A1", "A2"))])
    later = [file_of(answer("b", "B1", "B2")), file_of(batch_reply("q1", completion("b", "y")))]
    add_to_campaign(campaign, who="", responses=later)
    rows = Response.objects.filter(system__name="b").order_by("post")
    assert [(each.post.roles, replies_in(each.text)) for each in rows] == [
        ([], ["y"]),
        (["user", "user"], ["B1", "B2"]),
    ]
    with pytest.raises(UserError, match="this post is not in the campaign"):
        add_to_campaign(
            campaign, who="", responses=[file_of(batch_reply("q9", completion("a", "z")))]
        )


def test_practice_keeps_roles(campaign):
    file = file_of({"messages": OPENING, "response": "x", "label": "Good"})
    [practice] = read_known_answers(campaign, Use.PRACTICE, file)
    assert (len(practice.turns), tuple(practice.roles)) == (3, SPEAKERS)


def test_the_archive_keeps_roles(finished, owner):
    post = Post.objects.order_by("pk").first()
    Post.objects.filter(pk=post.pk).update(turns=["Be brief.", "Hi"], roles=["system", "user"])
    data = owner.get("/campaigns/study/archive.zip").content
    posts = {each.key: each for each in read_archive(UserFile("a.zip", data)).counted.posts}
    assert posts.pop(post.key).roles == ["system", "user"]
    assert not any(each.roles for each in posts.values())


UNNUMBERED = [("post", "system", "response"), ("Hi", "a", "x"), ("Bye", "a", "y")]
ONLY_IDS = [("post_id", "system", "response"), (1, "b", "Goodbye"), (2, "b", "Hello")]


def replies_of_b():
    return dict(Response.objects.filter(system__name="b").values_list("post__turns__0", "text"))


@pytest.mark.parametrize("sample", [None, 1])
def test_ids_alone_are_not_joined_to_posts_that_the_campaign_numbered(campaign_of, sample):
    campaign = campaign_of(rows=UNNUMBERED, sample=sample)
    with pytest.raises(UserError, match=r"line \d: .* numbered its posts itself.* post column"):
        add_to_campaign(campaign, who="", responses=[csv_file(ONLY_IDS)])
    assert not replies_of_b()


def test_a_posts_file_shows_whether_the_ids_mean_the_numbered_posts(campaign_of):
    campaign = campaign_of(rows=UNNUMBERED)

    def add(*posts):
        add_to_campaign(campaign, who="", posts=csv_file(posts), responses=[csv_file(ONLY_IDS)])

    with pytest.raises(UserError, match="numbered its posts itself"):
        add(("post",), ("Bye",), ("Hi",))
    with pytest.raises(UserError, match="post_id 1 is another post"):
        add(("post_id", "post"), (1, "Bye"), (2, "Hi"))
    add(("post_id", "post"), (1, "Hi"), (2, "Bye"))
    assert replies_of_b() == {"Hi": "Goodbye", "Bye": "Hello"}


def test_numbers_that_a_file_gave_are_ids_but_those_of_later_posts_are_not(campaign_of):
    campaign = campaign_of(rows=[("post_id", "post", "a"), (2, "Hi", "x"), (1, "Bye", "y")])
    add_to_campaign(campaign, who="", responses=[csv_file(ONLY_IDS)])
    assert replies_of_b() == {"Hi": "Hello", "Bye": "Goodbye"}
    add_to_campaign(campaign, who="", responses=[csv_file([UNNUMBERED[0], ("Why?", "a", "z")])])
    with pytest.raises(UserError, match="numbered its posts itself"):
        add_to_campaign(campaign, who="", responses=[csv_file([ONLY_IDS[0], (3, "b", "So")])])
