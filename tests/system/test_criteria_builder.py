"""An admin builds criteria in a form, beside a preview."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.files import response_rows
from tests.system.pages import assert_accessible

CHECKS = "**/criteria/preview/"


@pytest.fixture
def builder(admin_page):
    """Open the builder of the test's campaign."""

    def open_page(**screen):
        page = admin_page("criteria/", **screen)
        expect(page.locator("#questions button:visible").first).to_be_visible()
        return page

    return open_page


@pytest.fixture
def draft(shared_site, slug):
    def create(*options):
        file = shared_site.write_table("responses.csv", response_rows(1))
        shared_site.run("campaign", "create", slug, "--responses", file, "--draft", *options)

    return create


@pytest.fixture
def stored(shared_site, slug):
    query = f"select criteria_data from campaigns_campaign where slug = '{slug}'"
    return lambda: json.loads(shared_site.query(query)[0][0])


def field(page, name, role="textbox"):
    """Find it in the criterion that is open."""
    return page.locator("details[open]").get_by_role(role, name=name, exact=True)


def click(page, name, place=0):
    page.get_by_role("button", name=name, exact=True).nth(place).click()


def add(page, name, kind):
    click(page, "Add a criterion")
    page.keyboard.type(name)
    field(page, "Kind of answer", "combobox").select_option(label=kind)


def save(page):
    click(page, "Save")
    page.wait_for_url("**/set-up/")


def test_criteria_of_every_kind_are_built_tried_and_saved(draft, builder, stored):
    draft()
    page = builder()
    field(page, "Level").nth(1).fill("So-so, <b>")  # The lowest acceptable, by another name.
    click(page, "Add a level")
    page.keyboard.type("Fine\n")  # Enter does not send the form.
    field(page, "Description").nth(3).fill("No fault")
    click(page, "Move this level up", 3)
    click(page, "Add a level")
    add(page, "remarks", "Comment")
    add(page, "fluency", "Slider")
    field(page, "Highest number", "spinbutton").fill("10")
    field(page, "What the highest means").fill("Flawless")
    field(page, "Offer “does not apply”", "checkbox").check()
    add(page, "rude", "Yes or no")
    field(page, "Question").fill("Is it rude?")
    field(page, "No is better", "checkbox").check()
    add(page, "needless", "Levels")
    click(page, "Remove this criterion", 4)
    click(page, "Move down", 1)
    expect(page.locator(".so-far small")).to_have_text(["quality", "fluency", "remarks", "rude"])
    assert_accessible(page)

    page.locator("#preview .response").click()
    page.keyboard.type("27\nok\n1")
    expect(page.locator("#tried")).to_have_text("So-so, <b> · 7 · ok · No")
    save(page)
    quality, *others = stored()
    assert quality["levels"] == ["Bad", "So-so, <b>", "Fine", "Good"]
    assert (quality["descriptions"][2], quality["acceptable_from"]) == ("No fault", "So-so, <b>")
    slider = {"optional": True, "range": [0, 10], "ends": ["", "Flawless"]}
    rude = {"question": "Is it rude?", "lower_is_better": True, "levels": ["No", "Yes"]}
    assert others == [
        {"kind": "slider", "name": "fluency", **slider},
        {"kind": "comment", "name": "remarks"},
        {"kind": "levels", "name": "rude", **rude},
    ]

    before, page = stored(), builder()
    expect(page.locator("summary .hint")).to_have_text(["Levels", "Slider", "Comment", "Yes or no"])
    field(page, "Kind of answer", "combobox").select_option(label="Slider")
    field(page, "Kind of answer", "combobox").select_option(label="Levels")
    save(page)
    assert stored() == before


def test_a_preference_is_built_and_tried_on_a_pair(draft, builder, stored):
    draft()
    page = builder()
    pair, single = page.locator("#preview .side"), page.locator("#preview .response")
    add(page, "ruder", "Choice of two responses")
    expect(page.locator(".preference button:visible")).to_have_count(3)
    field(page, "Allow a tie", "checkbox").uncheck()
    field(page, "The chosen one is the worse", "checkbox").check()
    expect(page.locator(".preference button:visible")).to_have_count(2)
    expect(single).to_be_hidden()
    assert_accessible(page)
    pair.last.click()
    page.keyboard.press("ArrowRight")
    expect(pair.last).to_be_hidden()
    page.keyboard.press("3")
    expect(page.locator("#tried")).to_have_text("Good · B")
    save(page)
    ruder = {"kind": "preference", "name": "ruder", "lower_is_better": True, "ties": False}
    assert stored()[1] == ruder

    page = builder(locale="zh-CN", viewport={"width": 390, "height": 720})
    page.locator("summary").last.click()
    expect(page.locator("details[open] [data-setting=ties]")).not_to_be_checked()
    page.locator("button[value=side-by-side]").click()
    expect(page.locator("#only-question")).to_have_text("总的来说，你更愿意收到哪条回复？")
    assert_accessible(page)


def test_a_ready_made_set_or_a_file_replaces_the_criteria_until_that_is_undone(
    draft, builder, stored
):
    draft()
    page = builder(locale="zh-CN", viewport={"width": 390, "height": 720}, color_scheme="dark")
    names, file = page.locator("summary strong"), page.locator("[type=file]")
    page.locator("button[value=assistant]").click()
    expect(page.locator("#questions")).to_contain_text("这个回答对提问者有多大帮助？")
    assert_accessible(page)

    def upload(text):
        file.set_input_files({"name": "c.yaml", "mimeType": "text/yaml", "buffer": text.encode()})

    upload("- name: 流畅\n  range: [0, 9]\n- name: 流畅\n  kind: comment")
    expect(page.locator("#not-loaded")).to_contain_text("c.yaml, 第 3 行")
    upload("- name: 流畅\n  range: [0, 9]")
    expect(names).to_have_text(["流畅"])
    expect(page.get_by_role("slider")).to_be_visible()
    page.locator("#undo").click()
    page.locator("#builder .primary").click()
    page.wait_for_url("**/set-up/")
    assert [each["name"] for each in stored()][:2] == ["helpful", "correct"]


def test_a_fault_is_shown_on_its_criterion_and_a_refusal_loses_nothing(draft, builder, stored):
    draft()
    page = builder()
    add(page, "fluency", "Slider")
    field(page, "Highest number", "spinbutton").fill("")
    fault = page.locator("#cards > li").nth(1).locator(".fault")
    expect(fault).to_contain_text("A range needs two numbers")
    assert_accessible(page)
    page.locator("summary").first.click()
    click(page, "Save")
    expect(field(page, "Name")).to_have_value("fluency")

    # With no word from the preview, the form is sent, and the server refuses it.
    page.route(CHECKS, lambda route: route.abort())
    field(page, "Question").fill("Does it “flow”?\n</textarea>")
    click(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("line 2: A range needs two numbers")
    page.unroute(CHECKS)
    page.locator("summary").nth(1).click()
    expect(field(page, "Question")).to_have_value("Does it “flow”?\n</textarea>")
    field(page, "Highest number", "spinbutton").fill("5")

    other = builder()
    field(other, "Question").fill("Another admin’s")
    save(other)
    click(page, "Save")
    expect(page.get_by_text("someone else changed the same thing")).to_be_visible()
    save(page)
    assert stored()[1]["range"] == [0, 5]


def test_the_preview_outlasts_a_failing_server_and_ignores_a_late_reply(draft, builder):
    draft()
    page, held = builder(), []
    question = page.locator("#only-question")
    page.route(CHECKS, lambda route: route.fulfill(status=502, body="Bad gateway"))
    field(page, "Question").fill("First")
    expect(page.locator("#unreachable")).to_be_visible()
    page.get_by_role("button", name="Open-domain dialogue").click()
    expect(page.locator("#not-loaded")).to_have_text("The server did not answer. Try again.")
    page.unroute(CHECKS)
    expect(question).to_have_text("First")
    expect(page.locator("#unreachable")).to_be_hidden()

    page.route(CHECKS, lambda route: held.append(route) if not held else route.continue_())
    with page.expect_request(CHECKS):
        field(page, "Question").fill("Slow")
    field(page, "Question").fill("Quick")
    expect(question).to_have_text("Quick")
    with page.expect_event("requestfinished"):
        held[0].continue_()
    page.evaluate("fetch('/health')")  # By its reply, the page has had the late one.
    expect(question).to_have_text("Quick")
    expect(field(page, "Question")).to_be_focused()


def test_an_open_campaign_shows_its_criteria_and_takes_no_change(shared_site, slug, builder):
    shared_site.create_campaign(slug, response_rows(1), "--criteria", "dialogue")
    page = builder()
    expect(page.locator("summary")).to_have_count(5)
    expect(
        page.locator("#builder :is(input, textarea, select, button):enabled:visible")
    ).to_have_count(0)
    page.locator("summary").nth(4).click()
    expect(page.get_by_role("heading", name="Does it contradict itself")).to_be_visible()
    assert_accessible(page)


def test_uploaded_labels_keep_their_scale_but_change_how_it_is_read(
    shared_site, slug, builder, stored
):
    rows = [("post", "system", "response", "labeler", "label")]
    rows += [("p", "A", f"r{level}", "L1", level) for level in (1, 2, 3)]
    shared_site.run("campaign", "upload", slug, shared_site.write_table("labels.csv", rows))
    page = builder()
    expect(field(page, "Name")).to_be_disabled()
    expect(field(page, "Level").first).to_be_disabled()
    field(page, "Question").fill("How many errors?")
    field(page, "Lower is better", "checkbox").check()
    page.get_by_label("Lowest acceptable level").first.select_option("2")
    save(page)
    changed = {"question": "How many errors?", "lower_is_better": True, "acceptable_from": "2"}
    assert stored()[0].items() >= changed.items()


def test_an_admins_pages_fit_a_phone_with_twenty_long_names(shared_site, slug, draft, builder):
    names = [f"{n:02}_&#{'w' * 45}" for n in range(20)]
    criteria = [{"name": name, "levels": ["No", "Yes"]} for name in names]
    (shared_site.folder / "long.json").write_text(json.dumps(criteria))
    draft("--criteria", "long.json")
    page = builder(viewport={"width": 375, "height": 720})
    for route in ("set-up", "main-comparison", "practice", "quality"):
        page.goto(f"{shared_site.address}/campaigns/{slug}/{route}/")
        assert_accessible(page, route)
    page.get_by_label("Criterion").select_option(names[7])
    click(page, "Show")
    page.wait_for_url("**/quality/?criterion=07*")
    expect(page.get_by_label("Criterion")).to_have_value(names[7])
