import re

from playwright.sync_api import expect

from benchmarks.site import PASSWORD
from tests.support.files import MARK, csv_bytes, response_rows
from tests.system.pages import exported, finish, group_key, join, press, saved


def test_a_post_is_rated_and_grouped_by_keyboard_and_nothing_names_a_system(
    shared_site, slug, start, context
):
    received = []
    context.route(
        "**/*",
        lambda route: (
            received.append(reply := route.fetch(max_redirects=0)),
            route.fulfill(response=reply),
        ),
    )
    page, _ = start(response_rows(1))
    good, bad, normal, last = press(page, "3123")
    assert press(page, "nn") == [good, normal]
    assert press(page, group_key(page, good)) == [last]
    expect(page.locator("#meanings")).to_have_text("2")
    finish(page)
    assert exported(shared_site, slug) == {
        good: ("Good", "1"),
        bad: ("Bad", ""),
        normal: ("Normal", "2"),
        last: ("Good", "1"),
    }
    assert len(received) > 10
    assert not [reply.url for reply in received if MARK in reply.text() + str(reply.headers)]


def test_undo_reload_and_a_correction_all_end_in_the_last_answer(shared_site, slug, start):
    page, _ = start(response_rows(1))
    first, second = press(page, "11")
    saved(page)
    page.reload()
    expect(page.locator("#count")).to_have_text("3 / 4")
    page.keyboard.press("z")
    assert press(page, "211n")[0] == second
    page.get_by_role("listitem").filter(has_text=first).get_by_role("button", name="Bad").click()
    assert press(page, "31") == [first, first]
    finish(page)
    labels = exported(shared_site, slug)
    assert (labels[first], labels[second]) == (("Good", "1"), ("Normal", "1"))


def test_answers_given_offline_survive_a_reload(shared_site, slug, start, context):
    page, _ = start(response_rows(1))
    context.route("**/api/v1/tasks/*", lambda route: route.abort())
    press(page, "111")
    expect(page.get_by_text("No connection")).to_be_visible()
    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    expect(page.locator("#count")).to_have_text("4 / 4")
    press(page, "1")
    context.unroute("**/api/v1/tasks/*")
    finish(page)
    assert list(exported(shared_site, slug).values()) == [("Bad", "")] * 4
    assert page.evaluate("localStorage.length") == 0


def test_two_tabs_lose_no_answer_without_a_word(shared_site, slug, start, context):
    one, labelers = start(response_rows(1), "--no-grouping")
    two = join(context, labelers[0]["link"])
    [text] = press(one, "3")
    saved(one)
    press(two, "1")
    expect(two.locator("#conflicts")).to_have_text(f"{text} → Good")
    two.get_by_role("button", name="Keep my answers").click()
    press(two, "222")
    finish(two)
    assert f"{text},L1,Bad" in shared_site.run("campaign", "export", slug).decode()


def test_a_tab_whose_browser_took_another_invite_stops_and_keeps_its_answer(start, context):
    page, labelers = start(response_rows(2))
    expect(page.locator("#posts-done")).to_be_visible()
    join(context, labelers[1]["link"])
    press(page, "1")
    expect(page.get_by_text("belongs to another invite link")).to_be_visible()
    expect(page.locator("#response")).to_be_hidden()
    expect(join(context, labelers[0]["link"]).locator("#count")).to_have_text("2 / 4")


def test_keys_rate_under_a_chinese_input_method_and_markup_is_text(start):
    page, _ = start([("post", "system", "response"), ("<i>post</i>", "A", "<b>hi</b>")])
    expect(page.locator("#turns")).to_have_text("<i>post</i>")
    expect(page.locator("#response")).to_have_text("<b>hi</b>")
    page.locator("body").dispatch_event("keydown", {"key": "Process", "code": "Digit3"})
    expect(page.get_by_role("button", name="A new meaning")).to_be_visible()


def test_a_labeler_is_told_when_the_last_post_is_held(start, browser):
    _, labelers = start(response_rows(1))
    with browser.new_context(locale="zh-CN") as other:
        expect(
            join(other, labelers[1]["link"]).get_by_text("剩下的帖子正由其他标注者处理")
        ).to_be_visible()


def test_an_admin_sets_a_password_fills_a_campaign_and_reads_its_results(
    shared_site, context, checkpoints
):
    shared_site.run("model", "add", checkpoints("seq2seq"), "--name", "mine")
    page = context.new_page()
    page.goto(shared_site.welcome_link)
    for field in page.locator("[type=password]").all():
        field.fill(PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_role("link", name="New campaign").click()
    page.get_by_label("Short name").fill("by-hand")
    posts = {
        "name": "posts.csv",
        "mimeType": "text/csv",
        "buffer": csv_bytes([("post",), ("one tea",)]),
    }
    page.get_by_label("Posts", exact=True).set_input_files(posts)
    page.get_by_label("seq2seq · mine").check()
    page.get_by_label("Labelers for each post").fill("1")
    page.get_by_role("button", name="Create campaign").click()
    page.get_by_role("button", name="Import").click()
    page.get_by_role("button", name="Open for labelling").click()  # It appears by itself.
    page.get_by_role("link", name="Invite links").click()

    labelling = join(context, page.get_by_label("L1").input_value())
    press(labelling, "33111nn")
    finish(labelling)
    page.get_by_role("link", name="Results").click()
    expect(page.locator("#table-one tbody")).to_contain_text(
        re.compile(r"60\.000\.0040\.000\.8000\.4000")
    )
