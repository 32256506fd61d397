"""What the verdict that is safe to stop on says of the posts that it reads. Votes are simulated."""

from tests.support.pairs import pairs_campaign, voters_of


def test_it_names_the_unfinished_post_that_holds_it_back(owner):
    campaign = pairs_campaign("study", posts=50, overlap=1, labelers=2)
    steady, leaver = voters_of(campaign)

    def verdict():
        pair = "?first=alpha&second=delta"
        said = owner.get(f"/campaigns/study/results.json{pair}").json()["stopping"]["verdict"]
        assert said in " ".join(owner.get(f"/campaigns/study/results/{pair}").text.split())
        return said

    for _post in range(10):
        steady.finish()
    abandoned = leaver.take()
    for _post in range(30):
        steady.finish()
    key = campaign.posts.order_by("place")[10].key
    assert "This rests on 10 of the 40 posts that have labels." in verdict()
    assert f"cannot pass post {key}, which is unfinished" in verdict()
    leaver.finish(abandoned)
    assert "of the 41 posts that have labels." in verdict()
    assert "cannot pass" not in verdict()
