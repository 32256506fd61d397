"""A researcher at the dashboard of a preference, in a browser. The votes are simulated."""

from itertools import combinations

import pytest
from playwright.sync_api import expect

from tests.support.files import csv_bytes
from tests.support.pairs import SKILLS, pair_rows, simulated_vote
from tests.system.test_tour import SCREENS, Visitor

POSTS = 24
LIST = "Consider **this**:\n\n- a point\n- `" + "wide_code " * 20 + "`\n\n"
STOPS = {
    "Comparisons": "Every pair, with intervals and p-values",
    "Length": "Controlled for length and Markdown",
    "Categories": "Category",
    "Power": "Smallest gap detected",
    "Agreement": "Bias to a side",
    "Posts": "All votes",
    "Disputed": "The most disputed pairs",
    "Export": "Preference data to train on",
    "Summary": "Leaderboard",
}


def votes():
    yield (
        "post",
        "category",
        "system_a",
        "system_b",
        "response_a",
        "response_b",
        "labeler",
        "winner",
    )
    texts = {
        (post, system): LIST * (number % 3) + text
        for number, (post, system, text) in enumerate(pair_rows(POSTS)[1:])
    }
    for number in range(1, POSTS + 1):
        post, category = f"Post {number}", ("code", "chat")[number % 2]
        for pair in combinations(SKILLS, 2):
            for turn, labeler in enumerate(("L1", "L2", "L3"), number):
                systems = pair[:: (-1) ** turn]
                shown = [texts[post, each] for each in systems]
                yield post, category, *systems, *shown, labeler, simulated_vote(*shown, labeler)


@pytest.fixture(scope="module")
def cookies(shared_site):
    (shared_site.folder / "votes.csv").write_bytes(csv_bytes(list(votes())))
    shared_site.run("campaign", "upload", "votes", "votes.csv")
    jar = shared_site.admin().cookies
    return [{"name": name, "value": jar[name], "url": shared_site.address} for name in jar]


@pytest.mark.parametrize("language", SCREENS)
def test_every_tab_is_accessible_and_a_cell_leads_to_its_votes(
    browser, cookies, shared_site, language
):
    with browser.new_context(**SCREENS[language]) as context:
        context.add_cookies(cookies)
        reader = Visitor(context, language)
        page, tabs = reader.page, reader.page.locator(".pills").first
        page.goto(f"{shared_site.address}/campaigns/votes/results/")
        for tab, words in STOPS.items():
            tabs.get_by_text(reader.said(tab), exact=True).click()
            reader.sees(words, tab)

        tabs.get_by_text(reader.said("Comparisons"), exact=True).click()
        page.locator(".matrix tbody tr").first.get_by_role("link").last.click()
        sides = page.locator(".sides").first.locator("> div")
        expect(sides.locator("> p > strong")).to_have_text(["alpha", "delta"])
        left, right = (each.bounding_box() for each in sides.all())
        is_phone = page.viewport_size["width"] < 500
        assert (left["x"] == right["x"], left["y"] == right["y"]) == (is_phone, not is_phone)

        page.locator(".case > a").first.click()
        expect(page.locator(".sides")).to_have_count(6)
        expect(page.locator(".sides .rendered li").first).to_have_text("a point")
        reader.sees("Votes", "post")
