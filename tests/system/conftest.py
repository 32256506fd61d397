import re
import shutil
from contextlib import ExitStack, closing

import pytest
from playwright.sync_api import sync_playwright

from benchmarks.services import postgres_server, redis_server
from tests.support.site import Site
from tests.system.pages import join


@pytest.fixture(scope="package")
def postgres():
    with postgres_server() as server:
        yield server


@pytest.fixture
def site_with(tmp_path):
    with ExitStack() as stack:

        def create(name="", **options):
            site = Site(tmp_path / name, **options)
            stack.callback(site.stop)
            return site

        yield create


@pytest.fixture
def site(site_with):
    return site_with()


@pytest.fixture(params=["SQLite and memory", "PostgreSQL and Redis"])
def either_stack(request, tmp_path):
    with ExitStack() as stack:
        environment = {}
        if "Redis" in request.param:
            environment = {
                "DATABASE_URL": request.getfixturevalue("postgres").new_database(),
                "REDIS_URL": stack.enter_context(redis_server()).url,
            }
        site = Site(tmp_path, **environment)
        stack.callback(site.stop)
        yield site


@pytest.fixture(scope="module")
def shared_site(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("site")).serve()
    yield site
    site.stop()


@pytest.fixture(scope="module")
def shared_admin(shared_site):
    with closing(shared_site.admin()) as client:
        yield client


@pytest.fixture
def admin_page(shared_site, shared_admin, slug, context_with):
    """Open one of the pages of the test's campaign, signed in as the site's admin."""

    def open_page(path, **screen):
        context = context_with(**screen)
        cookies = [{"name": name, "value": value} for name, value in shared_admin.cookies.items()]
        context.add_cookies([each | {"url": shared_site.address} for each in cookies])
        page = context.new_page()
        page.goto(f"{shared_site.address}/campaigns/{slug}/{path}")
        return page

    return open_page


@pytest.fixture
def slug(request):
    return re.sub(r"\W", "-", request.node.name)[-45:].strip("-_")


@pytest.fixture
def start(shared_site, slug, context):
    """Create a campaign, and open its first labeler's page by keyboard."""

    def begin(rows, *options):
        labelers = shared_site.create_campaign(slug, rows, "--overlap", 1, *options)
        return join(context, labelers[0]["link"]), labelers

    return begin


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def context_with(browser):
    """Make profiles in which a script error or a breach of the security policy fails the test."""
    faults = []

    def note_breach(line):
        if "Content Security Policy" in line.text:
            faults.append(line.text)

    with ExitStack() as stack:

        def create(**options):
            context = stack.enter_context(browser.new_context(**options))
            context.on("weberror", lambda error: faults.append(error.error))
            context.on("console", note_breach)
            return context

        yield create
    assert faults == []


@pytest.fixture
def context(context_with):
    return context_with()
