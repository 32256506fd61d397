"""Rejoinder as its users run it: real processes, with a home of their own."""

import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import httpx
import psycopg2

from tests.support.files import csv_bytes
from tests.support.services import free_port, wait_for

PASSWORD = "a long test password"


class Site:
    def __init__(self, folder, command=(sys.executable, "-m", "rejoinder"), **environment):
        self.folder, self.command = folder, command
        self.environment = os.environ | {
            "REJOINDER_HOME": str(folder / "home"),
            "REJOINDER_WORKER_TIMEOUT": "3",
            **environment,
        }
        self.port = free_port()
        self.address = f"http://127.0.0.1:{self.port}"
        self.processes = []

    def run(self, *arguments):
        command = [*self.command, *map(str, arguments)]
        result = subprocess.run(command, env=self.environment, cwd=self.folder, capture_output=True)
        assert result.returncode == 0, result.stderr.decode()
        return result.stdout

    def start(self, *arguments):
        with (self.folder / "log").open("ab") as log:
            process = subprocess.Popen(
                [*self.command, *arguments],
                env=self.environment,
                cwd=self.folder,
                stdout=log,
                stderr=log,
            )
        self.processes.append(process)
        return process

    def serve(self, *, sample=False):
        starts = self.log.count("Ctrl-C stops it")
        self.server = self.start(
            "serve", "--port", str(self.port), *([] if sample else ["--no-sample"])
        )
        wait_for(
            lambda: self.log.count("Ctrl-C stops it") > starts or self.server.poll() is not None,
            "the server",
        )
        assert self.server.poll() is None, self.log
        return self

    def stop(self):
        for process in self.processes:
            process.send_signal(signal.SIGINT)
        for process in self.processes:
            process.wait(30)

    @property
    def log(self):
        return (self.folder / "log").read_text() if (self.folder / "log").exists() else ""

    @property
    def welcome_link(self):
        return re.findall(r"http\S+/welcome/\S+", self.log)[-1]

    def worker_pids(self, queue="batch"):
        """Of this site's workers, in the order in which they became ready."""
        return [int(pid) for pid in re.findall(rf"Worker {queue}-(\d+)@\S+ is ready", self.log)]

    def connect(self):
        if url := self.environment.get("DATABASE_URL"):
            return psycopg2.connect(url)
        return sqlite3.connect(self.folder / "home" / "rejoinder.sqlite3", timeout=30)

    def query(self, sql):
        with closing(self.connect()) as connection:
            cursor = connection.cursor()
            cursor.execute(sql)
            return cursor.fetchall()

    def count(self, table, where="true"):
        return self.query(f"select count(*) from {table} where {where}")[0][0]

    def create_campaign(self, slug, rows, *options):
        (self.folder / "responses.csv").write_bytes(csv_bytes(rows))
        arguments = ["campaign", "create", slug, "--responses", "responses.csv", "--json", *options]
        return json.loads(self.run(*arguments))["labelers"]

    def admin(self):
        """An HTTP client that has used the first administrator's link."""
        client = httpx.Client(
            base_url=self.address, follow_redirects=True, trust_env=False, timeout=60
        )
        page = client.get(self.welcome_link)
        form = {"new_password1": PASSWORD, "new_password2": PASSWORD}
        client.post(page.url, data=form | {"csrfmiddlewaretoken": client.cookies["rejoinder_csrf"]})
        return client
