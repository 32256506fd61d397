"""The site as an operator sets it up. Nothing here needs a container engine."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import boto3
import pytest
import yaml
from moto.server import ThreadedMotoServer

from benchmarks import planted
from benchmarks.services import free_port, is_listening, program, redis_server, wait_for
from benchmarks.site import PASSWORD
from tests.support.files import response_rows
from tests.support.labelers import label_everything
from tests.system.pages import exported, finish, join, press

ROOT = Path(__file__).parents[2]
SECRETS = {"POSTGRES_PASSWORD": "p@ss/word", "REJOINDER_SECRET_KEY": "not a secret " * 5}
POSTS = list(dict.fromkeys(each.post for each in planted.posts(300, seed=5)))


def compose_config(folder, settings):
    shutil.copy(ROOT / "docker-compose.yml", folder)
    (folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    command = [program("docker-compose"), "--profile", "gpu", "config"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, env={"PATH": "/bin"})


@pytest.fixture
def services(tmp_path):
    done = compose_config(tmp_path, SECRETS)
    assert done.returncode == 0, done.stderr
    return yaml.safe_load(done.stdout)["services"]


@pytest.mark.parametrize("lacking", SECRETS)
def test_compose_has_no_default_secret(tmp_path, lacking):
    done = compose_config(tmp_path, SECRETS | {lacking: ""})
    assert (done.returncode > 0, "Set it in .env" in done.stderr) == (True, True)


def test_compose_publishes_only_the_web_port_and_runs_nothing_as_root(services):
    assert [name for name, each in services.items() if "ports" in each] == ["web"]
    assert all(
        "healthcheck" in each and ("build" in each or each["user"]) for each in services.values()
    )
    assert re.findall(r"(?m)^USER (.*)", (ROOT / "Dockerfile").read_text()) == ["rejoinder"]


def test_the_commands_and_settings_of_compose_run_a_study(
    services, site_with, postgres, checkpoints
):
    with redis_server() as redis:
        web, database = site_with("web"), postgres.new_database()
        here = {
            "postgres://rejoinder@postgres:5432/rejoinder": database,
            "redis:6379": f"127.0.0.1:{redis.port}",
            "6379": redis.port,
            "5432": postgres.port,
            "0.0.0.0": "127.0.0.1",
            "8000": web.port,
            "/files": web.folder / "files",
        }

        def local(text):
            return re.sub("|".join(map(re.escape, here)), lambda found: str(here[found[0]]), text)

        def is_healthy(name):
            name_of_program, *arguments = map(local, services[name]["healthcheck"]["test"][1:])
            folders = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
            command = [shutil.which(name_of_program, path=folders), *arguments]
            return not subprocess.run(command, env=web.environment, capture_output=True).returncode

        for name in ("web", "worker", "quick-worker", "demo-worker"):
            site = web if name == "web" else site_with(name)
            site.environment |= {k: local(v) for k, v in services[name]["environment"].items()}
            site.environment["no_proxy"] = "127.0.0.1"
            site.start(*map(local, services[name]["command"][1:]))
            if name == "web":
                wait_for(lambda: is_healthy("web") and "/welcome/" in web.log, "the site")
                assert not is_healthy("worker")
                admin = web.admin()
                for (sample,) in web.query("select name from trained_trainedmodel"):
                    admin.post(f"/models/{sample}/cancel/")  # They would take a minute.
        assert is_healthy("postgres")
        assert is_healthy("redis")
        wait_for(lambda: all(web.client().get("/health").json()["workers"].values()), "workers")
        assert is_healthy("worker")

        web.run("model", "add", checkpoints("seq2seq"), "--name", "m")
        labelers = web.create_campaign("study", response_rows(2), "--system", "m", "--beam", 5)
        assert len(label_everything(web.address, "study", labelers[0]["token"])) == 2
        assert re.search(r"quick-\d+@.*Responses · study · m", admin.get("/workers/").text, re.S)


@pytest.fixture(params=["a folder", "S3"])
def storage(request, tmp_path):
    if request.param == "a folder":
        yield {"REJOINDER_STORAGE": str(tmp_path / "shared")}
        return
    server = ThreadedMotoServer("127.0.0.1", port := free_port(), verbose=False)
    server.start()
    access = {"aws_access_key_id": "a", "aws_secret_access_key": "b"}
    url = f"http://127.0.0.1:{port}"
    boto3.client("s3", "us-east-1", endpoint_url=url, **access).create_bucket(Bucket="lab")
    yield {name.upper(): value for name, value in access.items()} | {
        "AWS_ENDPOINT_URL": url,
        "AWS_EC2_METADATA_DISABLED": "true",
        "REJOINDER_STORAGE": "s3://lab/rejoinder",
    }
    server.stop()


def test_two_workers_with_homes_of_their_own_train_and_fill_one_campaign(
    site_with, postgres, storage
):
    with redis_server() as redis:
        shared = storage | {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url}
        web = site_with("web", **shared).serve()
        workers = [site_with(name, **shared) for name in ("one", "two")]
        for worker in workers:
            worker.start("worker")
        web.start_training(web.admin(), planted.pairs(600), epochs=3)
        wait_for(lambda: web.count("trained_trainedmodel", "ready"), "the training")
        web.write_table("posts.csv", zip(["post", *POSTS]))
        web.run(
            "campaign",
            "create",
            "s",
            "--posts",
            "posts.csv",
            "--system",
            "m:erm-25-all",
            "--beam",
            30,
        )
        wait_for(lambda: web.count("campaigns_campaign", "stage = 'open'"), "the fill")
        assert web.count("campaigns_response") == 25 * len(POSTS)
        assert len(web.query("select distinct worker from jobs_job where task = 'fill'")) == 2
        assert not [site for site in (web, *workers) if (site.home / "files").exists()]
        web.run("backup", "b.zip")
        (alone := site_with("alone")).run("restore", web.folder / "b.zip")
        assert len(list(alone.home.glob("files/checkpoints/*/erm-25.safetensors"))) == 1


@contextmanager
def documented_proxy(folder, port, site):
    """nginx, with the very block that docs/running.md gives."""
    [block] = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/running.md").read_text(), re.S)
    key = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key -out certificate"
    subprocess.run(["openssl", *key.split()], cwd=folder, check=True, capture_output=True)
    scratch = "".join(
        f"{kind}_temp_path {folder}/t;"
        for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{ {scratch}"
        f"access_log {folder}/access; server {{ listen 127.0.0.1:{port} ssl;"
        "ssl_certificate certificate; ssl_certificate_key key;"
        f"{block.replace(':8000', f':{site.port}')} }} }}"
    )
    command = [program("nginx"), "-e", "stderr", "-c", folder / "nginx.conf"]
    with subprocess.Popen(command) as nginx:
        try:
            wait_for(lambda: is_listening(port), "nginx")
            yield
        finally:
            nginx.terminate()


def test_a_browser_signs_in_and_labels_through_an_https_proxy_under_a_path(site_with, browser):
    port = free_port()
    public = f"https://127.0.0.1:{port}/eval/"
    site = site_with(REJOINDER_PUBLIC_URL=public, REJOINDER_PROXIES="1").serve()
    assert b"no issues" in site.run("check", "--deploy", "--fail-level", "WARNING")
    [labeler] = site.create_campaign("study", response_rows(1), "--labelers", 1, "--overlap", 1)
    forged = {"X-Forwarded-For": "203.0.113.9"}
    with (
        documented_proxy(site.folder, port, site),
        browser.new_context(ignore_https_errors=True, extra_http_headers=forged) as context,
    ):
        requests, failures = [], []
        context.on("request", requests.append)
        context.on("response", lambda reply: reply.status >= 400 and failures.append(reply.url))
        page = join(context, labeler["link"])
        press(page, "1111")
        finish(page)
        page.goto(site.welcome_link)
        for field in page.locator("[type=password]").all():
            field.fill(PASSWORD)
        page.keyboard.press("Enter")
        page.get_by_role("link", name="Workers").click()
        assert all(cookie["secure"] for cookie in context.cookies())
        assert {each.headers.get("referer") for each in requests} <= {None, public[: -len("eval/")]}
    assert (failures, len(exported(site, "study"))) == ([], 4)
    assert site.query("select ip_address from axes_accesslog") == [("127.0.0.1",)]
    assert labeler["token"] not in site.log + (site.folder / "access").read_text()
