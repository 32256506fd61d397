import pytest

from annotation.results.export import FORMATS
from tests.support.commands import run, run_json
from tests.support.files import MARK, response_rows


@pytest.mark.parametrize("grouping", [True, False])
@pytest.mark.parametrize("format_name", FORMATS)
def test_the_dashboard_equals_the_score_of_the_export(
    campaign_of, scripts_of, owner, tmp_path, format_name, grouping
):
    odd = [("=1+1\nsecond line", "-x", text) for text in ("", "007", " 007", "'=A1", "<b>hi</b>")]
    for script in scripts_of(campaign_of(rows=response_rows(6) + odd, grouping=grouping)):
        for _ in range(7):
            script.finish()
    file = tmp_path / f"labels.{format_name}"
    file.write_bytes(run("campaign", "export", "study", "--format", format_name).stdout_bytes)
    report = run_json("score", file)
    assert report["labels"] == 3 * (6 * 5 + 5)
    assert owner.get("/campaigns/study/results.json").json() == report
    file.write_bytes(owner.get(f"/campaigns/study/labels.{format_name}").content)
    assert run_json("score", file) == report

    page = owner.get("/campaigns/study/results/").text
    assert f"{report['agreement']['fleiss_kappa']:.4f}" in page
    assert f">{100 * report['systems']['-x']['acceptable_at']['5']:.2f}<" in page
    assert ("F1" in page) == grouping


def test_a_shared_text_is_credited_to_each_system(script, owner):
    task = script.take()
    answers = [
        {
            "response": each["id"],
            "label": "Good" if each["text"] == "我不知道" else "Bad",
            "meaning": 1,
        }
        for each in task["responses"]
    ]
    script.patch(task, answers, done=True)
    systems = owner.get("/campaigns/study/results.json").json()["systems"]
    assert systems[f"{MARK}-a"]["acceptable_at"] == pytest.approx({"1": 1, "2": 1 / 2, "3": 1 / 3})
    assert systems[f"{MARK}-b"]["acceptable_at"] == pytest.approx({"1": 0, "2": 1 / 2})


def test_the_dashboard_says_why_a_figure_is_missing(campaign, script, owner):
    assert (
        "Figures appear when the first task is finished"
        in owner.get("/campaigns/study/results/").text
    )
    script.finish()
    page = owner.get("/campaigns/study/results/").text
    assert "1 of 9 tasks finished" in page
    assert "No response has two or more labels" in page
    assert "no labelled response at this rank" in page
    assert "nan" not in page.lower()


def test_the_table_defaults_to_the_posts_that_all_systems_answered(campaign_of, scripts_of, owner):
    script = scripts_of(campaign_of(rows=response_rows(2)[:-2]))[0]
    script.finish(), script.finish()
    assert "cover the 1 of 2 labelled posts" in owner.get("/campaigns/study/results/").text
    assert "not strictly comparable" in owner.get("/campaigns/study/results/?posts=own").text


def test_users_text_is_never_markup(campaign_of, scripts_of, owner):
    tag = "<img src=x>"
    campaign = campaign_of(
        rows=[("post", "system", "response"), (tag, tag, tag)], title=tag, guidelines=tag
    )
    scripts_of(campaign)[0].finish()
    owner.post("/campaigns/study/join/")
    for path in ("/", "/campaigns/study/", "/campaigns/study/results/", "/label/study/"):
        page = owner.get(path).text
        assert "&lt;img src=x&gt;" in page
        assert tag not in page
