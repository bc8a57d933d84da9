import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from kg import PredigraphError

DATA = Path(os.environ.get("KG_TEST_DATA") or Path(__file__).parents[2] / "shared" / "data")


def missing(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def empty(graph):
    """Job ids go on counting, so that a worker's late word on an old job cannot touch a new one."""
    graph.view()
    for job in graph.jobs():
        if job["state"] in ("queued", "running"):
            with suppress(PredigraphError):  # It may have ended meanwhile.
                graph.cancel(job["id"])
    graph.cypher("MATCH (j:Job) DETACH DELETE j")
    graph.cypher("MATCH ()-[r]->() CALL (r) { DELETE r } IN TRANSACTIONS OF 20000 ROWS ON ERROR CONTINUE")
    graph.cypher("MATCH (n) WHERE NOT n:Predigraph CALL (n) { DETACH DELETE n } IN TRANSACTIONS OF 2000 ROWS")
    for index in graph.cypher("SHOW VECTOR INDEXES YIELD name"):
        graph.cypher(f"DROP INDEX `{index['name']}` IF EXISTS")
    graph.database.write("graph.revise")
    return graph


def run(*arguments, **variables):
    command = [sys.executable, "-m", "kg", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, text=True, env=os.environ | variables)


def cli(*arguments, **variables):
    done = run(*arguments, "--json", **variables)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def table(path, *rows):
    """Write rows given as "a b c" or as lists."""
    cells = (row.split() if isinstance(row, str) else map(str, row) for row in rows)
    path.write_text("".join("\t".join(row) + "\n" for row in cells), encoding="utf-8")
    return path


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.05)
    return result


def exported(graph, model, folder):
    graph.export_vectors(folder / "vectors.npz", model=model)
    with np.load(folder / "vectors.npz") as arrays:
        return dict(arrays)


def names(rows):
    return [row["name"] for row in rows]


@contextmanager
def chromium():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not program:
        missing("Chromium is not installed")
    flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=flags)
        yield browser.new_context(viewport={"width": 1366, "height": 768}).new_page()
        browser.close()


class Neo4jBrowser:
    """The real Neo4j Browser, logged in."""

    def __init__(self, page, home):
        self.page, self.requests = page, []
        page.on("requestfinished", lambda request: self.requests.append(request.url))
        page.goto(cli("open", KG_HOME=str(home.path))["url"])
        page.get_by_test_id("username").fill("neo4j")
        page.get_by_test_id("password").fill(home.secrets()["neo4j"])
        page.get_by_test_id("connect").click()
        page.get_by_text("Predigraph: what else").wait_for()

    def run(self, query):
        """The frame that shows the result."""
        self.page.locator("#monaco-main-editor").click()
        self.page.keyboard.insert_text(query)
        self.page.get_by_test_id("editor-Run").click()
        frame = self.page.get_by_test_id("frame").filter(has_text=query[:40]).first
        frame.wait_for()
        return frame
