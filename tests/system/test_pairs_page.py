"""The labelling page with pairs of responses, by keyboard and by touch."""

import csv
import io
import json
from itertools import cycle

import pytest
from playwright.sync_api import expect

from models_core.text.turns import TURN_BREAK
from tests.support import long_answers as long
from tests.support.files import response_rows
from tests.system.pages import (
    LAPTOP,
    PHONE,
    assert_accessible,
    assert_in_reach,
    assert_in_view,
    exported,
    finish,
    join,
    press,
    saved,
)

BETTER = {"name": "better", "question": "Which is better?", "kind": "preference"}
SAFER = {"name": "safer", "kind": "preference", "ties": False, "optional": True}
REMARKS = {"name": "remarks", "kind": "comment"}
QUALITY = {"name": "quality", "levels": ["Bad", "Good"], "acceptable_from": "Good"}
TEXTS = ["Tea, please.", "<b>Coffee</b>", "Neither."]


@pytest.fixture
def campaign(shared_site, slug):
    """Open a campaign in which a system gives each text, and give its labelers' links."""

    def create(criteria, texts=TEXTS, *options, posts=("Tea or coffee?",), labelers=1):
        rows = [
            {"post": post, "system": f"S{number}", "response": text}
            for post in posts
            for number, text in enumerate(texts)
        ]
        (shared_site.folder / "pairs.json").write_text(json.dumps(rows))
        if not isinstance(criteria, str):
            (shared_site.folder / "criteria.json").write_text(json.dumps(criteria))
            criteria = "criteria.json"
        options = ("--responses", "pairs.json", "--criteria", criteria, "--json", *options)
        people = ("--labelers", labelers, "--overlap", labelers)
        made = shared_site.run("campaign", "create", slug, *people, *options)
        return [each["link"] for each in json.loads(made)["labelers"]]

    return create


@pytest.fixture
def votes(shared_admin, slug):
    """Give a criterion's exported votes, sorted, each as the values of some columns."""

    def read(*columns, criterion="better"):
        download = shared_admin.get(f"/campaigns/{slug}/pairs.csv").raise_for_status()
        text = download.content.decode("utf-8-sig")
        return sorted(
            tuple(row[column] for column in columns or ("response_a", "response_b", "winner"))
            for row in csv.DictReader(io.StringIO(text))
            if row["criterion"] == criterion
        )

    return read


def sides(page):
    return page.locator("#response .last")


def on_screen(page):
    """Give the two texts as they lie: the left or upper one first."""
    first, second = sides(page).all()
    one, other = first.bounding_box(), second.bounding_box()
    assert one["width"] == pytest.approx(other["width"], abs=0.1)
    assert one["x"] + one["width"] < other["x"] or one["y"] + one["height"] < other["y"]
    return first.inner_text(), second.inner_text()


def vote(page, *keys):
    """Press keys, and give the pair that they answered."""
    pair = on_screen(page)
    press(page, keys)
    return pair


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_a_whole_study_by_keyboard_and_by_touch_stores_the_response_that_was_chosen(
    campaign, votes, context_with
):
    posts, chosen = ["First?", "Second?", "Third?"], []
    links = campaign("side-by-side", posts=posts, labelers=2)
    keys = {"a": cycle(["a", "ArrowLeft"]), "b": cycle(["ArrowRight", "b"]), "tie": cycle("t")}
    winners = cycle(["a", "b", "tie", "b", "a"])

    def type_in(page, winner):
        page.keyboard.press(next(keys[winner]) if winner else "Enter")

    def tap(page, winner):
        button(page, winner.title() if winner else "Finish and go on Enter").tap()

    for link, screen, answer in zip(links, (LAPTOP, PHONE), (type_in, tap), strict=True):
        page = join(context_with(**screen), link)
        assert_accessible(page)
        for _ in posts:
            for number in (1, 2, 3):
                expect(page.locator("#count")).to_have_text(f"{number} / 3")
                expect(sides(page).first).to_be_visible()
                pair, winner = on_screen(page), next(winners)
                systems = [f"S{TEXTS.index(text)}" for text in pair]
                chosen.append((page.locator("#turns").inner_text(), *systems, *pair, winner))
                answer(page, winner)
            answer(page, None)
        expect(page.get_by_text("All done")).to_be_visible()
    columns = ("post", "system_a", "system_b", "response_a", "response_b", "winner")
    assert votes(*columns) == sorted(chosen)
    assert len({each[:3] for each in chosen}) == 18  # Each pair was seen both ways round.


def test_several_criteria_are_undone_reloaded_and_corrected_with_the_sides_in_place(
    campaign, votes, context
):
    page = context.new_page()
    page.goto(campaign([BETTER, SAFER, REMARKS], TEXTS[:2])[0])
    expect(page.get_by_text("compare responses to a post in pairs")).to_have_count(1)
    expect(page.get_by_text("one at a time")).to_have_count(0)
    assert_accessible(page)
    page = join(context, page.url)
    so_far = page.locator(".so-far strong")
    pair = vote(page, "t", "t", "n")  # The second criterion has no tie.
    expect(so_far).to_have_text(["Tie", "Does not apply", ""])
    page.keyboard.type("a bit")
    saved(page)
    page.reload()
    expect(page.get_by_role("textbox")).to_have_value("a bit")
    assert vote(page, "ArrowLeft", "Escape", "z", "z", "b", "a") == pair
    expect(so_far).to_have_text(["B", "A", ""])
    assert_accessible(page)
    press(page, ["Enter"])
    assert_accessible(page)
    finish(page)

    page.get_by_text("Your last posts").click()
    button(page, "Tea or coffee?").click()
    button(page, "safer A").click()
    expect(page.locator(".preference [aria-current]:visible")).to_have_accessible_name("A")
    assert vote(page, "ArrowRight") == pair
    finish(page)
    assert votes() == votes(criterion="safer") == [(*pair, "b")]
    assert votes(criterion="remarks") == [(*pair, "a bit")]


def test_single_responses_are_rated_and_grouped_before_the_pairs(
    shared_site, slug, campaign, votes, context
):
    page = join(context, campaign([QUALITY, REMARKS, BETTER], TEXTS[:2])[0])
    expect(page.locator(".so-far small:visible")).to_have_text(["quality", "remarks"])
    good, _, bad, _ = press(page, ["2", "Enter", "1", "Enter"])
    assert press(page, "n") == [good]
    expect(page.locator("#count")).to_have_text("1 / 1")
    expect(page.locator(".so-far")).to_be_hidden()
    pair = vote(page, "1", "b")  # A level's key answers no pair.
    saved(page)
    page.reload()
    expect(page.locator("#answers > li")).to_have_count(3)
    assert_accessible(page)
    press(page, "z")
    assert vote(page, "z") == pair
    assert press(page, "n") == [good]
    assert vote(page, "a") == pair
    finish(page)
    assert votes() == [(*pair, "a")]
    assert exported(shared_site, slug) == {good: ("Good", "1"), bad: ("Bad", "")}


def test_a_held_key_and_a_double_tap_answer_one_pair(campaign, context_with):
    page = join(context_with(**PHONE), campaign("side-by-side", list("wxyz"))[0])
    for number, key in enumerate(("ArrowRight", "a"), 2):
        for _ in range(5):
            page.keyboard.down(key)
        page.keyboard.up(key)
        expect(page.locator("#count")).to_have_text(f"{number} / 6")
    press(page, ["ArrowDown", "ArrowUp", " ", "Shift+ArrowLeft"])
    assert_in_reach(button(page, "B"))
    box = button(page, "B").bounding_box()
    page.clock.install()
    page.clock.pause_at("2100-01-01")  # The two taps are one, however slow this machine is.
    for _ in range(2):
        page.touchscreen.tap(box["x"] + 20, box["y"] + 20)
    expect(page.locator("#count")).to_have_text("4 / 6")


def test_votes_outlast_a_server_that_hangs_and_a_reload(campaign, votes, context):
    page = join(context, campaign("side-by-side")[0])
    unanswered = []
    context.route("**/api/v1/tasks/*", lambda route: unanswered.append(route))
    given = [(*vote(page, key), key) for key in "ab"]
    page.get_by_text("Your answers").click()
    expect(page.get_by_text("Not saved yet")).to_have_count(2)
    page.once("dialog", lambda dialog: dialog.accept())
    page.reload()
    expect(page.locator("#count")).to_have_text("3 / 3")
    given.append((*vote(page, "t"), "tie"))
    for route in unanswered:
        route.abort()
    context.unroute_all()
    saved(page)
    finish(page)
    assert votes() == sorted(given)


def test_practice_tells_the_right_side_as_it_is_shown_and_a_post_can_be_skipped(
    shared_site, campaign, votes, context
):
    rows = [("post", "response_a", "response_b", "winner", "explanation")]
    rows += [("2 + 2?", "Four", "Five", "a", "Count."), ("2 + 2?", "Three", "Four", "b", "Count.")]
    file = shared_site.write_table("practice.csv", rows)
    link = campaign("side-by-side", TEXTS[:2], "--practice", file, posts=["One?", "Two?"])[0]
    page = join(context, link)
    pair = vote(page, "t")
    expect(page.locator("#wrong")).to_have_text("We would choose: " + "AB"[pair.index("Four")])
    assert vote(page, "a", "ArrowRight") == pair
    assert_accessible(page)
    press(page, ["Enter"])
    press(page, "ab"[on_screen(page).index("Four")])
    expect(page.locator("#right")).to_be_visible()
    press(page, ["Enter", "Enter"])

    expect(page.locator("#turns")).not_to_have_text("2 + 2?")
    skipped = page.locator("#turns").inner_text()
    press(page, "f")
    page.keyboard.type("a bad post")
    button(page, "Flag and skip the post").click()
    expect(page.locator("#turns")).not_to_have_text(skipped)
    pair = vote(page, "b")
    expect(page.get_by_text("All done")).to_be_visible()
    assert votes() == [(*pair, "b")]


@pytest.mark.parametrize("screen", [LAPTOP, PHONE], ids=["keys", "touch"])
def test_a_post_of_one_pair_takes_one_key_and_undo_goes_back_to_it(
    campaign, votes, context_with, screen
):
    link = campaign("side-by-side", TEXTS[:2], posts=["One?", "Two?"])[0]
    page = join(context_with(**screen), link)
    post, done = page.locator("#turns"), page.get_by_text("All done")
    marked = page.locator(".preference [aria-current]:visible")

    def choose(key, name):
        button(page, name).tap() if screen == PHONE else page.keyboard.press(key)

    first = post.inner_text(), *on_screen(page)
    expect(button(page, "Z Undo")).to_be_disabled()
    choose("a", "A")
    expect(post).not_to_have_text(first[0])
    second = post.inner_text(), *on_screen(page)
    choose("z", "Z Undo")
    expect(marked).to_have_accessible_name("A")
    assert (post.inner_text(), *on_screen(page)) == first
    choose("b", "B")
    expect(post).to_have_text(second[0])
    expect(marked).to_have_count(0)
    choose("t", "Tie")
    expect(done).to_be_visible()
    assert_accessible(page)
    choose("z", "Z Undo")
    expect(marked).to_have_accessible_name("Tie")
    choose("a", "A")
    expect(done).to_be_visible()
    columns = ("post", "response_a", "response_b", "winner")
    assert votes(*columns) == sorted([(*first, "b"), (*second, "a")])


def test_a_vote_that_finishes_a_post_is_not_lost_with_the_connection(campaign, votes, context):
    page = join(context, campaign("side-by-side", TEXTS[:2])[0])
    context.route("**/api/v1/tasks/*", lambda route: route.abort())
    pair = vote(page, "a", "b")  # The second key comes while the first is on its way.
    expect(page.locator("[data-saving=offline]")).to_be_visible()
    context.unroute_all()
    expect(page.get_by_text("All done")).to_be_visible()
    assert votes() == [(*pair, "a")]


def test_two_tabs_that_differ_show_the_pair(campaign, context):
    link = campaign([QUALITY, BETTER], TEXTS[:2])[0]
    one = join(context, link)
    press(one, "11")
    saved(one)
    two = join(context, link)
    pair = vote(one, "a")
    saved(one)
    press(two, "b")
    expect(two.locator("#conflicts .quoted .typed")).to_have_text(list(pair))
    expect(two.locator("#conflicts")).to_contain_text("→ better: A")


def test_long_answers_start_level_below_a_long_post_on_a_laptop(campaign, context_with):
    link = campaign("side-by-side", long.ENGLISH, posts=[long.LONG_PROMPT])[0]
    page = join(context_with(**LAPTOP), link)
    for number in (1, 2, 3):
        left, right = sides(page).all()
        for each in (left, right, page.locator("#count")):
            assert_in_view(each)
        assert_accessible(page)
        tops = sides(page).evaluate_all("sides => sides.map(side => side.offsetTop)")
        assert tops[0] == tops[1]
        if (code := page.locator("#response pre")).count():
            code.first.click()
            press(page, ["ArrowRight"])
            page.wait_for_function("() => document.activeElement.scrollLeft > 0")
        for depth in (0, 250, 9000):
            page.evaluate("depth => scrollTo(0, depth)", depth)
            for name in ("A", "Tie", "B"):
                assert_in_reach(button(page, name))
        expect(page.locator("#count")).to_have_text(f"{number} / 3")
        press(page, "a")
    expect(page.locator("#answers .rendered")).to_have_count(6)


def test_a_phone_offers_the_answers_once_both_long_texts_have_been_in_view(campaign, context_with):
    texts = [*long.CHINESE, long.CODE]
    link = campaign([BETTER, SAFER], texts, posts=[long.CHINESE_QUESTION])[0]
    page = join(context_with(**PHONE, locale="zh-CN", color_scheme="dark"), link)
    for _ in range(2):
        assert_in_view(sides(page).first)
        assert_in_view(page.locator("#count"))
        expect(page.locator("#questions")).not_to_be_in_viewport()
        button(page, "去看 B ↓").tap()
        assert_in_view(sides(page).last)
        assert_in_reach(button(page, "平局"))
        assert_accessible(page)
        button(page, "去看 A ↑").tap()
        assert_in_view(sides(page).first)
        for name in ("A", "B"):
            assert_in_reach(button(page, name))
            button(page, name).tap()


def test_each_side_has_its_own_earlier_replies(campaign, context_with):
    post = [{"role": "user", "content": text} for text in ("Hello.", "Who are you?")]
    earlier = {"A coder.": "Hi there.", "A poet.": "Well met."}
    texts = [first + TURN_BREAK + last for last, first in earlier.items()]
    page = join(context_with(**LAPTOP), campaign("side-by-side", texts, posts=[post])[0])
    expect(page.locator("#turns .clip")).to_have_text(["Hello."])
    for side, last in zip(page.locator("#response .side").all(), on_screen(page), strict=True):
        expect(side.locator(".clip")).to_have_text([earlier[last.strip()], "Who are you?"])
    assert_accessible(page)


def test_an_admin_previews_pairs(campaign, admin_page):
    campaign("side-by-side", TEXTS[:2], "--draft")
    page = admin_page("preview/")
    expect(sides(page)).to_have_count(2)
    assert sorted(vote(page, "a")) == sorted(TEXTS[:2])
    expect(page.get_by_text("That is the end of the preview")).to_be_visible()
    press(page, "z")
    expect(sides(page).first).to_be_visible()


def test_a_campaign_without_pairs_loads_nothing_for_them(start, context):
    asked = []
    context.on("request", lambda request: asked.append(request.url))
    page, _ = start(response_rows(1))
    press(page, "1111")
    finish(page)
    assert [url for url in asked if "/pairs/" in url or "preference" in url] == []
    expect(page.locator("#pair, [data-pair]")).to_have_count(0)
