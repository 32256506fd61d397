"""Schemathesis, with our own schema, against a real server."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.services import redis_server
from tests.support.files import response_rows
from tests.support.labelers import label_everything

QUICK = ("--phases", "fuzzing", "--max-examples", "10")
THOROUGH = ("--phases", "coverage,fuzzing", "--max-examples", "100")


@pytest.mark.parametrize("database", ["SQLite", "PostgreSQL"])
def test_no_request_gives_a_server_error(site_with, request, database):
    on_postgres = database == "PostgreSQL"
    url = request.getfixturevalue("postgres").new_database() if on_postgres else ""
    # With Redis no worker is started, so nothing ever calls an endpoint that the fuzzer invents.
    with redis_server() as redis:
        site = site_with(DATABASE_URL=url, REDIS_URL=redis.url).serve()
        labelers = site.create_campaign("study", response_rows(12))
        label_everything(site.address, "study", labelers[0]["token"])
        token = labelers[1]["token"]
        task = site.client(token).post("/api/v1/campaigns/study/next").json()["task"]
        (site.folder / "schemathesis.toml").write_text(
            f'[parameters]\n"path.slug" = "study"\n"path.task_id" = "{task["id"]}"\n'
            '"path.system_id" = 1\n'
            '[[operations]]\ninclude-path-regex = "/labelers/"\nparameters = {"path.name" = "L3"}\n'
            '[[operations]]\ninclude-path-regex = "/delete$"\nparameters = {"path.slug" = "none"}\n'
        )
        admin = site.run("api-token", "admin").decode().strip()
        for which, bearer in (("--include-tag", token), ("--exclude-tag", admin)):
            done = subprocess.run(
                [
                    *(Path(sys.executable).with_name("schemathesis"), "run"),
                    *(f"{site.address}/api/schema.json", "--url", site.address),
                    *(which, "Labelling", "--header", f"Authorization: Bearer {bearer}"),
                    *("--checks", "not_a_server_error"),
                    *(THOROUGH if os.environ.get("FUZZ_THOROUGHLY") else QUICK),
                    *("--seed", "1", "--generation-database", "none"),
                    *("--suppress-health-check", "all", "--continue-on-failure"),
                ],
                cwd=site.folder,
                capture_output=True,
                text=True,
            )
            assert done.returncode == 0, done.stdout + done.stderr
        assert site.count("campaigns_labeler") > len(labelers)  # It got past the door.
    assert "Traceback" not in site.log
