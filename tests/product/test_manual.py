"""The manual's examples, links and generated pages."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest

from docs import reference
from kg.cli import main

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def blocks(page):
    return re.findall(r"```(\w+)\n(.*?)```", page.read_text(), re.DOTALL)


def follow(page, graph, folder, languages=("sh", "python", "cypher", "text")):
    """Runs a page's examples, and returns what the last of them printed."""
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    printed = ""
    for language, block in (found for found in blocks(ROOT / page) if found[0] in languages):
        if language == "text":
            assert block.strip() in printed
        elif language == "cypher":
            assert graph.cypher(block)
        else:
            command = ["sh", "-ec", block] if language == "sh" else [sys.executable, "-c", block]
            done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
            printed = done.stdout
    return printed


def test_the_examples_run_and_print_what_they_show(blank, tmp_path):
    assert "Blood viscosity" not in follow("docs/tutorial.md", blank, tmp_path)
    assert "Fish oil" in (tmp_path / "ranking.csv").read_text().splitlines()[1]
    follow("docs/methods.md", blank, tmp_path)
    follow("README.md", blank, tmp_path, ["cypher"])
    follow("docs/models.md", blank, tmp_path)
    calls = [block for _, block in blocks(ROOT / "docs" / "cypher.md") if block.startswith("CALL")]
    for call in calls:  # Those that name a job depend on the reader's own jobs, and so are only planned.
        assert blank.cypher(f"EXPLAIN {call}") == [] if re.search(r"\(\d", call) else blank.cypher(call), call


def test_every_command_that_is_shown_parses():
    """Many need files of the reader's own, and so cannot be run."""
    shown = [
        line
        for page in PAGES
        for language, block in blocks(page)
        for line in re.findall(r"(?:^|&& )(kg [^&>\n]*)", block, re.MULTILINE)
        if language == "sh"
    ]
    assert len(shown) > 100
    for line in shown:
        command, (_, *words) = main, shlex.split(line, comments=True)
        while isinstance(command, click.Group) and words and not words[0].startswith("-"):
            command = command.commands[words.pop(0)]
        assert not command.make_parser(click.Context(command)).parse_args(words)[1], line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_reference_is_up_to_date(connection):
    for file, text in reference.pages(connection).items():
        assert file.read_text() == text, "run `make docs`"
