"""A researcher at the Summary of a study with a goal, in a browser. The labels are simulated."""

import pytest
from playwright.sync_api import expect

from tests.support.sequential import archived, simulated_study
from tests.system.test_tour import SCREENS, Visitor


@pytest.fixture(scope="module")
def cookies(shared_site):
    archived(simulated_study(), shared_site.folder / "closing.zip")
    shared_site.run("campaign", "upload", "closing", "closing.zip")
    jar = shared_site.admin().cookies
    return [{"name": name, "value": jar[name], "url": shared_site.address} for name in jar]


@pytest.mark.parametrize("language", SCREENS)
def test_the_chart_fits_the_screen_and_a_name_picks_out_its_line(
    shared_site, browser, cookies, language
):
    with browser.new_context(**SCREENS[language]) as context:
        context.add_cookies(cookies)
        reader = Visitor(context, language)
        reader.page.goto(f"{shared_site.address}/campaigns/closing/results/")
        reader.sees("How the gaps close", "closing")
        width = reader.page.evaluate("document.documentElement.scrollWidth")
        assert width <= SCREENS[language]["viewport"]["width"]
        chart = reader.page.locator("#closing")
        chart.get_by_role("button", name="beta").click()
        expect(chart.locator("g.picked")).to_have_attribute("data-series", "beta")
        expect(chart.locator("g.faded")).to_have_count(2)
