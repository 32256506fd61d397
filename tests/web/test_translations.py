import io
import re
from pathlib import Path

from babel.messages.extract import extract
from babel.messages.pofile import read_po
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils.translation.template import templatize

from tests.support.jobs import send_to_preview

ROOT = Path(__file__).parents[2]
KEYWORDS = dict.fromkeys(("_", "gettext", "gettext_lazy", "gettext_noop"))


def source_messages():
    packages = ("annotation", "models_core", "rejoinder")
    sources = [path.read_text() for name in packages for path in (ROOT / name).rglob("*.py")]
    for path in (ROOT / "templates").rglob("*.html"):
        sources.append(re.sub(r"(?m)^\s+", "", templatize(path.read_text())))
    found = (extract("python", io.BytesIO(source.encode()), KEYWORDS) for source in sources)
    return {message for messages in found for _, message, _, _ in messages}


def test_every_message_has_a_chinese_translation_with_the_same_placeholders():
    with (ROOT / "rejoinder/locale/zh_Hans/LC_MESSAGES/django.po").open("rb") as file:
        catalogue = read_po(file)
    assert {
        each.id for each in catalogue if each.id and each.string and not each.fuzzy
    } == source_messages()
    assert list(catalogue.check()) == []


def test_a_chinese_browser_gets_chinese_pages(campaign, owner):
    assert "新建评测" in owner.get("/", headers={"Accept-Language": "zh-CN"}).text


def test_errors_are_in_the_language_of_the_request(campaign, owner, script):
    def upload(language):
        file = SimpleUploadedFile("r.csv", b"post,system,response\n,A,hi\n")
        headers = {"Accept-Language": language}
        return send_to_preview(
            owner, "/campaigns/study/additions/", {"responses": file, "beam": 5}, headers=headers
        )

    assert "r.csv, 第 2 行: 帖子为空。" in upload("zh-CN").text
    assert "r.csv, line 2: the post is empty." in upload("en").text
    script.client.defaults["HTTP_ACCEPT_LANGUAGE"] = "zh-CN"
    assert "回复" in script.patch(script.take(), done=True).json()["detail"]
