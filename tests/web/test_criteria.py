"""Setting up a campaign of several criteria, and labelling it through the API."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from django.utils.html import strip_tags

from annotation.campaigns.labelers import token_of
from annotation.campaigns.models import Campaign
from annotation.campaigns.settings import GOAL_SETTINGS, PAIR_SETTINGS, SETTINGS
from annotation.criteria.definitions import criteria_from
from annotation.criteria.kinds import as_data
from annotation.criteria.ready_made import READY_MADE
from annotation.results.queries import campaign_study
from tests.support.commands import refusal, run_json
from tests.support.criteria import EVERY_KIND, EVERY_KIND_YAML
from tests.support.files import csv_bytes, csv_file, response_rows
from tests.support.html_forms import values_on

USUAL = {"helpful": "Poor", "fluency": 50, "repetitive": "No"}


@pytest.fixture
def several_of(campaign_of):
    return lambda **plan: campaign_of(criteria=EVERY_KIND, **plan)


@pytest.fixture
def script(several_of, scripts_of):
    return scripts_of(several_of())[0]


def answers(task, **labels):
    return [{"response": each["id"], "criteria": USUAL | labels} for each in task["responses"]]


def values(campaign):
    tables = campaign_study(campaign).tables
    return {each.name: {label.value for label in table} for each, table in tables.items()}


def test_each_setting_is_a_column_a_field_of_the_api_and_an_option(campaign, api, tmp_path):
    (file := tmp_path / "r.csv").write_bytes(csv_bytes(response_rows()))
    run_json("campaign", "create", "c", "--responses", file, "--repeats", 2, "--checks-a-task", 0)
    defaults = {name: each.default for name, each in SETTINGS.items()}
    changed = {"title": "c", "display": "typed", "repeats_a_task": 2, "checks_a_task": 0}
    optional = {name: defaults.pop(name) for name in (*GOAL_SETTINGS, *PAIR_SETTINGS)}
    assert api("/c").items() >= (defaults | changed).items()
    assert not api("/c").keys() & optional.keys()

    options = ("--criteria", "side-by-side", "--pairs-a-post", 1, "--budget", 500, "--draft")
    run_json("campaign", "create", "d", "--responses", file, *options)
    assert api("/d").items() >= (optional | {"pairs_a_post": 1, "budget": 500}).items()


def test_criteria_come_by_command_by_api_and_by_name(api, tmp_path):
    (responses := tmp_path / "r.csv").write_bytes(csv_bytes(response_rows()))
    (file := tmp_path / "c.yaml").write_text(EVERY_KIND_YAML)
    for slug, named in (("file", file), ("set", "dialogue")):
        run_json("campaign", "create", slug, "--responses", responses, "--criteria", named)
    api("", {"slug": "text", "criteria": EVERY_KIND_YAML}, responses=response_rows(), status=201)
    upload = SimpleUploadedFile("c.yaml", file.read_bytes())
    api("", {"slug": "sent", "criteria_file": upload}, responses=response_rows(), status=201)
    for slug in ("file", "text", "sent"):
        assert api(f"/{slug}")["criteria"] == as_data(EVERY_KIND)
    assert api("/set")["criteria"] == as_data(READY_MADE["dialogue"][1])
    assert (api("/file")["levels"], api("/file")["acceptable_from"]) == (
        ["Poor", "Fair", "Good"],
        "Fair",
    )


def test_a_bad_criteria_file_stores_nothing(api, tmp_path):
    (responses := tmp_path / "r.csv").write_bytes(csv_bytes(response_rows()))
    (file := tmp_path / "c.yaml").write_text(bad := EVERY_KIND_YAML.replace("100", "0"))
    told = refusal("campaign", "create", "c", "--responses", responses, "--criteria", file)
    assert "c.yaml, line 9: A range needs two numbers" in told
    refused = api("", {"slug": "c", "criteria": bad}, responses=response_rows(), status=400)
    assert "A range needs two numbers" in refused["detail"]
    assert not Campaign.objects.exists()


def test_a_drafts_criteria_can_change_until_it_opens(campaign_of, api):
    campaign_of(open_when_ready=False)
    changed = api("/study/criteria", {"criteria": [{"name": "好", "range": [-1, 1]}]})
    assert (changed["levels"], changed["acceptable_from"], changed["grouping"]) == (
        None,
        None,
        False,
    )
    assert "needs a lowest" in api("/study/settings", {"grouping": True}, status=400)["detail"]
    assert "Criterion 1" in api("/study/criteria", {"criteria": [{}]}, status=400)["criteria"][0]
    api("/study/stage", {"stage": "open"})
    assert "froze" in api("/study/criteria", {"criteria": "erm"}, status=400)["detail"]
    assert api("/study/settings", {"lease_minutes": 5})["criteria"] == changed["criteria"]


def test_the_work_counts_each_criterion_but_reads_a_text_once(several_of, campaign_of, api):
    several_of(grouping=False), campaign_of("one", grouping=False)
    several, one = api("/study/review"), api("/one/review")
    assert several["judgments"] == 3 * one["judgments"] == 108
    assert one["hours"] < several["hours"] < 3 * one["hours"]


def test_answers_arrive_one_at_a_time_and_all_but_comments_are_needed(script):
    task = script.take()
    first = task["responses"][0]["id"]
    script.patch(task, answers(task)[1:])
    script.patch(task, [{"response": first, "label": "Good"}])
    receipt = script.patch(task, [{"response": first, "criteria": {"fluency": 0}}], done=True)
    assert receipt.json()["missing"] == [
        {"response": first, "needs": "label", "criterion": "repetitive"},
        {"response": first, "needs": "meaning"},
    ]
    last = {"repetitive": "does not apply", "remarks": "=1+1\r\n好"}
    assert script.patch(
        task, [{"response": first, "criteria": last, "meaning": 1}], done=True
    ).json() == {
        "done": True,
        "answers": [
            {
                "response": first,
                "label": "Good",
                "criteria": {"fluency": 0, "repetitive": "does not apply", "remarks": "=1+1\n好"},
                "meaning": 1,
                "revision": 3,
            }
        ],
    }
    assert values(script.labeler.campaign) == {
        "helpful": {0, 2},
        "fluency": {0, 50},
        "repetitive": {0, None},
        "remarks": {"=1+1\n好"},
    }


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({"fluency": 100.5}, "not on the scale 0…100"),
        ({"fluency": "nan"}, "not on the scale"),
        ({"fluency": "does not apply"}, "not on the scale"),
        ({"repetitive": True}, "Not a valid string"),
        ({"remarks": "x" * 2001}, "up to 2,000 characters"),
        ({"fluent": 1}, "The criteria are: helpful, fluency"),
    ],
)
def test_a_bad_answer_is_refused_with_its_cause_and_changes_nothing(script, labels, message):
    task = script.take()
    refused = script.patch(task, answers(task, **labels))
    assert (refused.status_code, message in refused.text) == (400, True)
    assert script.take()["answers"] == []


def test_a_finished_task_can_be_corrected_but_must_stay_complete(script):
    script.patch(task := script.take(), answers(task, remarks="Hm"), done=True)
    assert script.patch(task, answers(task, fluency=None)).status_code == 400
    assert script.patch(task, answers(task, fluency=72.5, remarks=None)).status_code == 200
    stored = values(script.labeler.campaign)
    assert (stored["fluency"], stored["remarks"]) == ({72.5}, set())


def test_another_tab_cannot_overwrite_an_answer_that_it_has_not_seen(script):
    script.patch(task := script.take(), answers(task)[:1], client="one", seq=1)
    clash = script.patch(task, answers(task, fluency=9)[:1], client="two", seq=1)
    assert (clash.status_code, clash.json()["conflicts"][0]["criteria"]["fluency"]) == (409, 50)


@pytest.mark.parametrize(
    "rows",
    [
        [
            ("post", "context", "response", "label", "Fluency", "repetitive", "explanation"),
            ("Tea?", "Likes tea", "Yes.", "Fair, Good", "70-100", "", "Brief."),
        ],
        [
            ("post", "context", "response", "criterion", "label", "explanation"),
            ("Tea?", "Likes tea", "Yes.", "helpful", "Fair, Good", "Brief."),
            ("Tea?", "Likes tea", "Yes.", "Fluency", "70 to 100", ""),
        ],
    ],
)
def test_practice_gives_the_right_answers_of_any_criteria(several_of, scripts_of, rows):
    task = scripts_of(several_of(practice=csv_file(rows)))[0].take()
    assert (task["post"], task["context"]) == ("Tea?", "Likes tea")
    assert task["practice"] == [
        {
            "response": task["responses"][0]["id"],
            "labels": ["Fair", "Good"],
            "criteria": {"fluency": [70, 100]},
            "explanation": "Brief.",
        }
    ]


def test_criteria_that_checks_do_not_use_can_still_change(several_of, api):
    several_of(checks=csv_file([("response", "fluency"), ("asdf", "0-20")]), open_when_ready=False)
    helpful, fluency, *_rest = as_data(EVERY_KIND)
    api("/study/criteria", {"criteria": [fluency | {"question": "Fluent?"}, helpful]})
    refused = api("/study/criteria", {"criteria": [fluency | {"range": [0, 10]}]}, status=400)
    assert "right answers for: fluency. Remove them before" in refused["detail"]


def test_checks_repeats_and_others_measure_a_labeler_on_each_criterion(several_of, scripts_of, api):
    checks = csv_file([("response", "helpful", "fluency"), ("asdf", "Poor", "0-20")])
    first, second, _third = scripts_of(several_of(posts=1, checks=checks, repeats_a_task=1))
    task = first.take()
    shown = [each["text"] for each in task["responses"]]
    given = answers(task)
    [repeat] = [n for n, text in enumerate(shown) if shown.index(text) < n]
    given[repeat]["criteria"] |= {"fluency": 60, "repetitive": "Yes"}
    first.patch(task, given, done=True)
    second.patch(task := second.take(), answers(task, fluency=61), done=True)

    def shares(query):
        record = api(f"/study/quality?criterion={query}")["labelers"][0]
        return [
            record[key] for key in ("check_accuracy", "self_agreement", "agreement_with_others")
        ]

    assert shares("helpful") == [1, 1, 1]
    assert shares("fluency") == [0, 1, 0]
    assert shares("repetitive") == [None, 0, 1]
    assert shares("") == [1 / 2, 2 / 3, 2 / 3]
    about = campaign_study(first.labeler.campaign).about
    assert (about.repeats["L1"], about.other_repeats["repetitive"]["L1"]) == ((1, 1), (0, 1))


def test_a_repeats_comment_is_kept_and_its_rating_stands_only_if_corrected(several_of, scripts_of):
    rows = [("post", "system", "response"), ("p", "A", "r")]
    script = scripts_of(campaign := several_of(rows=rows, repeats_a_task=1))[0]
    first, repeat = answers(task := script.take())
    repeat["criteria"] |= {"fluency": 10, "remarks": "Again?"}
    script.patch(task, [first, repeat], done=True)
    script.patch(task, [repeat | {"criteria": {"remarks": "Seen it"}}])
    assert (values(campaign)["fluency"], values(campaign)["remarks"]) == ({50}, {"Seen it"})
    script.patch(task, [repeat | {"criteria": {"fluency": 20}}])
    assert values(campaign)["fluency"] == {20}


def test_ready_made_criteria_are_translated_and_an_admins_own_never(campaign_of, owner):
    def briefing(slug, criteria):
        campaign_of(slug, criteria=criteria)
        page = owner.get(f"/campaigns/{slug}/preview/", headers={"Accept-Language": "zh-CN"})
        return [
            (each["label"], each["name"])
            for each in page.context["briefing"]["criteria"][0]["levels"]
        ]

    assert briefing("own", EVERY_KIND) == [(name, name) for name in ("Poor", "Fair", "Good")]
    assert not any(name.isascii() for _label, name in briefing("set", READY_MADE["assistant"][1]))


def test_a_set_with_a_file_and_criteria_with_the_papers_protocol_are_refused(api):
    def told(**body):
        return api("", {"slug": "s"} | body, responses=response_rows(), status=400)["detail"]

    file = SimpleUploadedFile("c.yaml", EVERY_KIND_YAML.encode())
    assert "set or a criteria file, not both" in told(criteria="dialogue", criteria_file=file)
    assert "so give no criteria" in told(criteria="dialogue", paper_protocol=True)
    assert not Campaign.objects.exists()


def test_long_chinese_criteria_are_held_to_the_same_limit_as_english_ones(several_of, api):
    several_of(open_when_ready=False)
    criteria = [{"name": str(n), "question": "好" * 1000, "range": [0, 9]} for n in range(20)]
    assert len(api("/study/criteria", {"criteria": criteria})["criteria"]) == 20


def test_practice_keeps_each_rows_explanation_and_a_level_with_a_comma(campaign_of, scripts_of):
    criteria = criteria_from(
        [{"name": "true", "levels": ["No", "Yes, mostly"]}, {"name": "new", "levels": [0, 1]}]
    )
    rows = [
        ("post", "response", "criterion", "label", "explanation"),
        ("p", "r", "true", "yes, mostly", "One slip."),
        ("p", "r", "new", "1,0", "Either will do."),
    ]
    campaign = campaign_of(criteria=criteria, practice=csv_file(rows))
    [told] = scripts_of(campaign)[0].take()["practice"]
    assert (told["labels"], told["criteria"]) == (["Yes, mostly"], {"new": ["1", "0"]})
    assert told["explanation"] == "One slip.\nEither will do."


def test_an_admin_who_saves_second_reads_the_criteria_of_the_first(several_of, owner, api):
    several_of(open_when_ready=False)
    page = "/campaigns/study/criteria/"
    form = values_on(owner.get(page)) | {"criteria": '[{"name": "mine", "range": [0, 5]}]'}
    api("/study/criteria", {"criteria": "assistant"})
    refused = owner.post(page, form)
    notices = strip_tags(refused.text.partition('id="as-text"')[0])
    assert "Are its facts, reasoning and code right?" in notices
    assert "Mostly · Fully · Does not apply" in notices
    assert "&quot;levels&quot;" not in notices
    assert owner.post(page, values_on(refused)).status_code == 302
    assert api("/study")["criteria"][0]["name"] == "mine"


def test_no_labeler_is_sent_a_category(several_of, scripts_of, client):
    rows = [("post", "context", "category", "system", "response"), ("p", "c", "zqkind", "A", "r")]
    script = scripts_of(several_of(rows=rows))[0]
    script.patch(task := script.take(), answers(task), done=True)
    link = f"/join/{token_of(script.labeler)}/"
    pages = client.get(link), client.post(link, follow=True)
    again = script.client.get(f"/api/v1/tasks/{task['id']}")
    assert campaign_study(script.labeler.campaign).categories == {"1": "zqkind"}
    assert [each.status_code for each in (*pages, again)] == [200] * 3
    assert "zqkind" not in str([task, script.progress(), *(each.text for each in (*pages, again))])


def test_new_criteria_cannot_take_the_main_measure_away_unnoticed(several_of, api, owner):
    several_of(open_when_ready=False, main_measure="acceptable@1")
    helpful, fluency, *_rest = as_data(EVERY_KIND)
    swapped = {"criteria": [fluency, helpful]}
    assert "main measure, acceptable@1" in api("/study/criteria", swapped, status=400)["detail"]
    api("/study/main-comparison", {"measure": "mean"})
    assert api("/study/criteria", swapped)["main_measure"] == "mean@1"
    assert "main criterion, fluency" in owner.get("/campaigns/study/main-comparison/").text


def test_half_answered_work_counts_neither_when_skipped_nor_when_taken_over(several_of, scripts_of):
    skipper, idler, quick = scripts_of(campaign := several_of(posts=1, overlap=1))
    half = answers(task := skipper.take(), fluency=None, remarks="Skipped")
    assert skipper.patch(task, half, flag="Broken", done=True).json()["skipped"]
    idler.patch(slow := idler.take(), answers(slow, fluency=None, remarks="Late"))
    assert quick.next()["reason"] == "held"
    idler.labeler.assignments.update(leased_until=timezone.now())
    quick.patch(task := quick.take(), answers(task), done=True)
    assert idler.patch(slow, answers(slow, fluency=9), done=True).json()["done"]
    assert (values(campaign)["fluency"], values(campaign)["remarks"]) == ({50}, set())
