"""Someone from a crowd, from the platform's link and back to it."""

from playwright.sync_api import expect

from tests.support.files import response_rows
from tests.support.pairs import pair_rows
from tests.system.pages import finish, press


def test_people_go_back_to_the_platform_whether_they_decline_or_finish(site, context):
    site.serve().create_campaign("s", response_rows(1), "--labelers", 0, "--no-grouping")
    platform = f"{site.address}/platform"
    context.route(f"{platform}/*", lambda route: route.fulfill(body="Back on the platform"))
    terms = {"consent": "I agree.", "completion_code": "C0DE42"}
    terms |= {"completion_url": f"{platform}/done", "decline_url": f"{platform}/declined"}
    api = site.client(site.run("api-token", "admin").decode().split()[0])
    link = api.post("/api/v1/campaigns/s/crowd", json=terms).json()["crowd"]["link"]

    page = context.new_page()
    page.goto(f"{link}?PROLIFIC_PID=p1")
    page.get_by_role("link", name="I do not agree").click()
    expect(page).to_have_url(f"{platform}/declined")
    assert site.count("campaigns_labeler") == 0

    page.goto(f"{link}?PROLIFIC_PID=p1")
    page.get_by_role("button", name="I agree").click()
    expect(page.locator("#count")).to_have_text("1 / 4")
    press(page, "1111")
    finish(page)
    expect(page.locator("#code")).to_have_text("C0DE42")
    expect(page).to_have_url(f"{platform}/done")

    context.clear_cookies()
    page.goto(link)
    page.get_by_label("Your participant id").fill("p1")
    page.keyboard.press("Enter")
    expect(page.locator("#code")).to_have_text("C0DE42")
    expect(page.get_by_role("link", name="Go back")).to_have_attribute("href", f"{platform}/done")


def test_undoing_the_last_vote_keeps_someone_from_being_sent_back(site, context):
    rows = pair_rows(1, {"x": 0, "y": 0})
    site.serve().create_campaign("s", rows, "--labelers", 0, "--criteria", "side-by-side")
    terms = {"consent": "I agree.", "completion_code": "C0DE42"}
    terms |= {"completion_url": f"{site.address}/platform/done"}
    api = site.client(site.run("api-token", "admin").decode().split()[0])
    link = api.post("/api/v1/campaigns/s/crowd", json=terms).json()["crowd"]["link"]

    page = context.new_page()
    page.clock.install()
    page.goto(f"{link}?PROLIFIC_PID=p1")
    page.get_by_role("button", name="I agree").click()
    expect(page.locator("#count")).to_have_text("1 / 1")
    page.clock.pause_at("2100-01-01")
    press(page, "a")
    expect(page.locator("#code")).to_be_visible()
    press(page, "z")
    expect(page.locator(".preference [aria-current]:visible")).to_have_accessible_name("A")
    page.clock.run_for(10_000)
    press(page, "b")
    expect(page.locator("#code")).to_be_visible()
    assert site.run("campaign", "export", "s").strip().endswith(b",b")
