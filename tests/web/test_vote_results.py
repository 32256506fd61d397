"""The dashboard of a preference, through HTTP. The votes are simulated."""

import html
import io
import re
from collections import Counter

import pandas as pd
import pytest

from annotation.campaigns.lifecycle import move_to
from annotation.criteria.comment import Comment
from annotation.criteria.levels import Levels
from annotation.criteria.preference import Preference
from annotation.jobs.models import Job
from annotation.results.pages.views import TABS
from tests.support.commands import run
from tests.support.files import csv_bytes
from tests.support.pairs import (
    BETTER,
    SKILLS,
    labelled_pairs,
    pair_rows,
    pairs_campaign,
    simulated_item,
    voters_of,
)

CAMPAIGN = "/campaigns/pairs/"
RESULTS = f"{CAMPAIGN}results/"
FLUENT = Levels(name="fluent", question="Is it fluent?", levels=("No", "Partly", "Yes"))
REMARKS = Comment(name="remarks", question="Why?")
HEADER = ("post_id", "system_a", "system_b", "labeler", "winner")


def words(markup):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup)).split())


def cases(page):
    return [words(each) for each in re.findall("<article.*?</article>", page, re.DOTALL)]


def tabs_in(page):
    row = re.search('<nav class="pills" aria-label="Results">(.*?)</nav>', page, re.DOTALL)[1]
    return re.findall(">([^<>]+)</a>", row)


@pytest.fixture
def upload(tmp_path):
    def send(rows, header=HEADER):
        (tmp_path / "votes.csv").write_bytes(csv_bytes([header, *rows]))
        assert run("campaign", "upload", "pairs", tmp_path / "votes.csv").exit_code == 0

    return send


def met(one, other, winners, posts=12):
    """Give each of two labelers' votes on every post, with the winners taken in turn."""
    return [
        (post, one, other, labeler, winners[(post + turn) % len(winners)])
        for post in range(1, posts + 1)
        for turn, labeler in enumerate(("L1", "L2"))
    ]


def follow_every_link(client, query="post=1"):
    """Open every tab, and one link of each shape on it. Give the tabs' pages."""
    pages, shapes = {}, {}
    for name, tab in TABS.items():
        response = client.get(f"{RESULTS}{tab.path}?{query}", follow=True)
        assert response.status_code == 200, name
        pages[name] = page = response.text
        assert not re.search(r"\b(nan|None|inf)\b", page), name
        for link in map(html.unescape, re.findall(f'href="({RESULTS}.*?|[?].*?)"', page)):
            address = link if link.startswith("/") else response.request["PATH_INFO"] + link
            shape = re.sub("(?<!criterion)=[^&]*", "", address)
            shapes[shape] = address.partition("#")[0]
    for address in shapes.values():
        assert client.get(address, follow=True).status_code == 200, address
    return pages


@pytest.mark.parametrize("tasks", [0, 1, 36])
def test_every_link_of_every_tab_leads_somewhere(owner, tasks):
    campaign = pairs_campaign(posts=12)
    voters = voters_of(campaign)
    for number in range(tasks):
        voters[number % 3].finish()
    first = campaign.posts.order_by("place").first()
    pages = follow_every_link(owner, f"post={first.key}")
    assert tabs_in(pages["results"]) == [
        *("Summary", "Comparisons", "Length", "Power", "Agreement"),
        *("Posts", "Disputed", "Export"),
    ]
    assert not re.search('name="(pool|elastic|posts|seeds)"|id="k"', pages["results"])
    assert not Job.objects.filter(run__measuring__isnull=False).exists()


def test_every_file_on_offer_can_be_downloaded(owner):
    labelled_pairs(posts=12)
    links = re.findall(rf'href="({CAMPAIGN}[\w-]+\.\w+)"', owner.get(f"{RESULTS}exports/").text)
    names = {link.removeprefix(CAMPAIGN) for link in links}
    assert {"leaderboard.tex", "ranking.svg", "pairs.csv", "preferences.jsonl"} <= names
    for link in (each for each in links if not each.endswith((".pdf", ".xlsx", ".md"))):
        assert owner.get(link).status_code == 200, link


def test_the_pages_and_the_api_count_the_votes_of_the_export(owner, api):
    labelled_pairs(posts=12)
    votes = pd.read_csv(io.BytesIO(owner.get(f"{CAMPAIGN}pairs.csv").content))
    votes["chosen"] = votes.system_a.where(votes.winner == "a", votes.system_b)
    votes.loc[votes.winner == "tie", "chosen"] = "tie"
    theirs = votes[votes[["system_a", "system_b"]].isin(["beta", "gamma"]).all(axis=1)]
    won, tied, lost = (sum(theirs.chosen == each) for each in ("beta", "tie", "gamma"))

    page = owner.get(f"{RESULTS}posts/?of=beta&against=gamma").text
    assert f"All votes beta {won} Tie {tied} gamma {lost}" in words(page)
    margins = []
    for case in cases(page):
        on_post = theirs[theirs.post == re.match(r"Post \d+", case)[0]]
        for chosen, voters in on_post.groupby("chosen").labeler:
            assert f"{', '.join(sorted(voters))} chose {chosen.replace('tie', 'a tie')} " in case
        margins.append(sum(on_post.chosen == "beta") - sum(on_post.chosen == "gamma"))
    assert margins == sorted(margins, reverse=True)
    assert len(margins) == 12

    matrix = owner.get(f"{RESULTS}comparisons/").text
    cell = re.search(r'of=beta&amp;against=gamma"[^>]*>(.*?)</a>', matrix)[1]
    assert re.findall(r"\d+", cell) == [str(won), str(tied), str(lost)]
    summary = words(owner.get(RESULTS).text).replace("−", "-")
    for name, figures in api("/pairs/results")["systems"].items():
        assert re.search(rf"{name} .{{0,20}}{figures['strength']:.3f}", summary)


def test_disputed_pairs_are_those_that_labelers_differ_on_with_opposite_choices_first(
    owner, upload
):
    rows = [
        *[(1, "x", "y", "L1", "a"), (1, "y", "x", "L2", "b")],  # The same choice, sides swapped.
        *[(2, "x", "y", "L1", "a"), (2, "x", "y", "L2", "tie")],
        *[(3, "x", "y", "L1", "a"), (3, "y", "x", "L2", "a")],
        *[(4, "x", "y", "L1", "tie"), (4, "x", "y", "L2", "b")],
    ]
    upload(rows)
    opposite, half, _other_half = cases(owner.get(f"{RESULTS}disputed/").text)
    assert re.match("Post 3 (L1 chose x L2 chose y|L2 chose y L1 chose x)", opposite)
    assert re.match("Post 2 L1 chose x L2 chose a tie", half)
    page = owner.get(f"{RESULTS}agreement/?one=L1&other=L2").text
    cells = re.findall(r'href="([^"]*levels=[^"]*)">(\d+)<', page)
    assert [count for _link, count in cells] == ["1", "1", "2", "0"]
    for link, count in cells:
        assert len(cases(owner.get(html.unescape(link)).text)) == int(count), link


def test_a_post_has_each_pair_once_and_says_which_tied_unseen(owner):
    rows = [("post", "system", "response")]
    rows += [("Hi", "x", "**Same**"), ("Hi", "y", "**Same**"), ("Hi", "z", "<b>Other</b>")]
    labelled_pairs(rows=rows, display="rendered")
    page = owner.get(f"{RESULTS}post/?post=1").text
    assert Counter("texts are the same" in each for each in cases(page)) == {True: 1, False: 2}
    assert page.count("<strong>Same</strong>") == 4
    assert "<b>Other" not in page


def test_a_comment_says_which_system_its_writer_saw_as_a(owner):
    campaign = pairs_campaign(posts=1, criteria=(BETTER, REMARKS))
    written_by, expected = {text: system for _post, system, text in pair_rows(1)}, set()
    for voter in voters_of(campaign):
        task = voter.take()
        answers = [simulated_item(each, campaign.criteria) for each in task["responses"]]
        answers[0]["criteria"]["remarks"] = "A is <i>odd</i>"
        assert voter.patch(task, answers, done=True).status_code == 200
        seen = written_by[task["responses"][0]["a"]["text"]]
        expected.add(f"{voter.labeler.name} · saw {seen} as A A is <i>odd</i>")
    for path in ("comments/", "post/?post=1"):
        page = owner.get(RESULTS + path).text
        assert set(map(words, re.findall('<p class="remark">.*?</p>', page))) == expected


@pytest.mark.parametrize("criteria", [(BETTER, FLUENT, REMARKS), (FLUENT, BETTER, REMARKS)])
def test_a_campaign_of_ratings_and_preferences_has_the_tabs_of_each(owner, work, criteria):
    rows = pair_rows(10)
    rows = [(*rows[0], "category"), *((*row, f"kind {len(row[0])}") for row in rows[1:])]
    labelled_pairs(rows=rows, criteria=criteria)
    owner.get(f"{RESULTS}?criterion=fluent")
    work()
    votes, ratings = (
        follow_every_link(owner, f"post=1&criterion={each}") for each in ("better", "fluent")
    )
    assert set(tabs_in(ratings["results"])) - set(tabs_in(votes["results"])) == {"Automatic"}
    assert "See the votes on this post" in ratings["post"]
    assert "See the ratings of this post" in votes["post"]
    turned = owner.get(f"{RESULTS}automatic/?criterion=better&system=beta")
    assert turned.url == f"{RESULTS}?criterion=better&system=beta"
    assert owner.get(f"{CAMPAIGN}results.json").status_code == 200


@pytest.mark.parametrize(
    "rows",
    [
        pytest.param(met("x", "y", ["a"]), id="one always wins"),
        pytest.param(met("x", "y", ["a"]) + met("y", "z", ["a", "b", "a"]), id="unbeaten"),
        pytest.param(met("x", "y", ["a", "b"]) + met("v", "w", ["a", "b"]), id="unconnected"),
        pytest.param(met("x", "y", ["tie"]), id="only ties"),
        pytest.param([(1, "x", "y", "L1", "a")], id="one vote"),
    ],
)
def test_votes_with_no_texts_and_no_full_ranking_still_have_every_page(owner, upload, rows):
    upload(rows)
    pages = follow_every_link(owner)
    assert "Length" not in tabs_in(pages["results"])
    assert "preferences.jsonl" not in pages["exports"]
    assert "texts are the same" not in pages["post"]


def test_unconnected_systems_have_no_best_and_no_chart_of_strengths(owner, upload):
    upload(met("x", "y", ["a", "b"]) + met("v", "w", ["a", "b"]))
    page = owner.get(RESULTS).text
    assert "never met each other" in page
    assert not re.search("The best two|bars paper ranking", page)


def test_the_drill_down_follows_seeds_and_exclusions(owner, api):
    campaign = labelled_pairs(posts=10)
    for system in campaign.systems.filter(name__in=["alpha", "beta"]):
        api(f"/pairs/systems/{system.pk}", {"seed_of": "ours"})
    api("/pairs/labelers/L2/exclude", {"reason": "Careless"})

    def shown(query):
        page = owner.get(f"{RESULTS}posts/?{query}").text
        counts = re.search(r"All votes \S+ (\d+) Tie (\d+) \D+ (\d+)", words(page)).groups()
        return sum(map(int, counts)), len(cases(page)), "L2" in "".join(cases(page))

    assert shown("of=ours&against=gamma") == (40, 20, False)
    assert shown("of=ours&against=gamma&excluded=kept") == (60, 20, True)
    assert shown("of=alpha&against=beta&seeds=apart") == (20, 10, False)
    assert "1–20 / 40" in owner.get(f"{RESULTS}posts/?of=ours").text
    follow_every_link(owner)


def test_the_job_for_automatic_measures_ends_well_where_votes_are_the_main_criterion(owner, work):
    labelled_pairs(criteria=(BETTER, FLUENT))
    owner.get(RESULTS)
    work()
    report = owner.get(f"{CAMPAIGN}results.json").json()
    assert report["criteria"]["fluent"]["automatic"]["systems"].keys() == SKILLS.keys()


def test_two_systems_that_never_met_lead_to_their_other_pairs(owner):
    labelled_pairs(baseline="alpha")
    page = owner.get(f"{RESULTS}posts/?of=beta&against=gamma").text
    assert "never compared with each other" in page
    assert len(cases(owner.get(f"{RESULTS}posts/?of=beta").text)) == 6


def test_where_the_chosen_one_is_the_worse_the_least_chosen_come_first(owner):
    worse = Preference(name="rude", question="Which is ruder?", lower_is_better=True)
    labelled_pairs(posts=12, criteria=(worse,))
    page = owner.get(f"{RESULTS}posts/?of=gamma&against=beta").text
    assert re.match(r"Post \d+ L1, L2, L3 chose beta ", cases(page)[0])


@pytest.mark.parametrize(
    ("address", "status"),
    [
        ("?measure=acceptable", 400),
        ("?system=nobody", 400),
        ("?criterion=nothing", 400),
        ("?k=3&posts=bad&elastic=alpha&pool=beta&seeds=apart", 200),
        ("?measure=win_rate&claim=other_labelers&system=beta", 200),
        ("comparisons/?system=beta", 200),
        ("length/?system=beta", 200),
        ("posts/?of=alpha&against=alpha&page=99", 200),
        ("posts/?of=nobody", 400),
        ("post/?post=nothing", 404),
        ("disputed/?levels=3,0", 404),
        ("disputed/?one=L1&other=L1", 200),
        ("power/?plan_gap=-1&plan_posts=x", 200),
        ("power/?plan_gap=0.3&plan_posts=1&sd_noise=0", 200),
        ("by-depth/", 302),
    ],
)
def test_an_address_typed_by_hand_gets_a_page_or_its_cause(owner, address, status):
    labelled_pairs(posts=10, overlap=2)
    assert owner.get(RESULTS + address).status_code == status


def test_names_and_texts_are_never_markup(owner, upload):
    tag = "<img src=x>"
    header = (*HEADER, "post", "response_a", "response_b")
    rows = met(tag, f"{tag}2", ["a", "b", "a"])
    upload([(*row, tag, tag, f"{tag} {tag}") for row in rows], header)
    for name, page in follow_every_link(owner).items():
        assert tag not in page, name


def test_a_reader_who_has_yet_to_vote_sees_figures_but_no_texts(owner):
    campaign = pairs_campaign(posts=10, criteria=(BETTER, REMARKS))
    voters_of(campaign)[0].finish_all()
    owner.post(f"{CAMPAIGN}join/")
    for name, tab in TABS.items():
        page = owner.get(f"{RESULTS}{tab.path}?post=1", follow=True)
        assert "is worth" not in page.text
        if name in {"posts", "post", "disputed", "comments", "length"}:
            assert page.status_code == 403
    assert set(SKILLS) <= set(words(owner.get(RESULTS).text).split())
    move_to(campaign, "closed")
    assert "is worth" in owner.get(f"{RESULTS}posts/").text


def test_a_live_page_is_sent_again_once_a_task_is_finished(owner):
    voter = voters_of(pairs_campaign())[0]
    seen = {"Results-Version": re.search('"Results-Version": "(.*?)"', owner.get(RESULTS).text)[1]}
    assert owner.get(RESULTS, headers=seen).status_code == 204
    voter.finish()
    assert "Leaderboard" in owner.get(RESULTS, headers=seen).text


def test_preference_data_from_ratings_is_counted_only_when_asked(campaign_of, scripts_of, owner):
    for script in scripts_of(campaign_of("pairs")):
        script.finish_all()
    page = owner.get(f"{RESULTS}exports/").text
    assert "Left out as ties" not in page
    assert "/pairs.csv" not in page
    rows = owner.get(f"{CAMPAIGN}preferences.jsonl").getvalue().count(b"\n")
    assert f"rejected response: {rows}." in owner.get(f"{RESULTS}exports/?counts=yes").text
