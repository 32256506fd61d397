"""What an ordinary campaign records for a verdict that is safe to stop on. Labels are simulated."""

from annotation.campaigns import lifecycle
from annotation.labelling.counting import counted_work
from annotation.results.archiving import campaign_archive
from annotation.results.queries import campaign_study
from annotation.scoring.choice import Choice
from annotation.scoring.course import course_of
from annotation.scoring.exports.archive import read_archive
from annotation.stats.estimates import Claim
from models_core.files.source import UserFile
from tests.support.pairs import pairs_campaign, voters_of


def test_only_the_finished_start_of_the_order_is_settled(campaign_of, scripts_of):
    campaign = campaign_of(posts=8, overlap=1)
    assert course_of(campaign_study(campaign)).progression.looks == ()
    quick, slow, _idle = scripts_of(campaign)
    for _post in range(4):
        quick.finish()
    held = slow.take()
    quick.finish_all()
    earlier = counted_work(campaign)
    order = campaign_study(campaign).about.order
    assert order.posts == tuple(campaign.posts.order_by("place").values_list("key", flat=True))
    assert (order.settled, order.is_final) == (4, False)
    assert [look.posts for look in course_of(campaign_study(campaign)).progression.looks] == [4]

    slow.finish(held)
    assert campaign_study(campaign, counted=earlier).about.order.settled == 4
    assert campaign_study(campaign).about.order.is_final
    lifecycle.move_to(campaign, "closed")
    campaign.refresh_from_db()
    assert not campaign_study(campaign).about.order


def test_a_measure_that_is_no_mean_has_no_course(finished):
    assert course_of(campaign_study(finished[0].labeler.campaign), "f1") is None


def test_an_archive_gives_the_course_of_votes_again():
    campaign = pairs_campaign(posts=40, overlap=1, labelers=1, baseline="gamma")
    voters_of(campaign)[0].finish_all()
    course = course_of(campaign_study(campaign))
    ahead = course.progression.ahead[Claim.THESE]
    assert ahead[course.names.index("alpha"), course.names.index("delta")]
    data = campaign_archive(campaign, Choice(), identities=False)
    again = course_of(read_archive(UserFile("study.zip", data)).counted.study)
    assert (again.progression.ahead[Claim.THESE] == ahead).all()
    assert again.judgments.tolist() == [3] * 40
