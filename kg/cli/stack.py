"""Commands for the stack."""

import os
import shlex
import shutil
import sys
import time
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

import kg
from kg.cli import output
from kg.cli.base import ask, command

_PATIENCE = 9.5  # Seconds from its start until which `kg up` lets the API read the graph.


def _show_status(status: dict[str, Any]) -> None:
    output.fields()(
        {name: status.get(name) for name in ("home", "browser", "bolt")} | {"http": status["api"]} | status["services"]
    )


@command(_show_status, "kg up", "KG_HOME=~/liver-study kg up --workers 4")
@click.option("--workers", type=click.IntRange(1, 1024), help="Worker processes. [default: one a core, up to 8]")
def up(workers: int | None) -> dict[str, Any]:
    """Start Neo4j, Redis, a worker and the API. The first start downloads them."""
    deadline = time.monotonic() + _PATIENCE
    from kg.stack import Home, control

    control.up(Home.at(), workers)
    with suppress(kg.PredigraphError):  # It is up, whether or not it is ready yet.
        ask("ready", wait=deadline - time.monotonic())
    return control.status(Home.at())


@command(_show_status, "kg down")
def down() -> dict[str, Any]:
    """Stop the stack. The graph stays, and unfinished jobs go on at the next start."""
    from kg.stack import Home, control

    control.down(Home.at())
    return control.status(Home.at())


@command(_show_status, "kg status --json")
def status() -> dict[str, Any]:
    """Show what is running, and where."""
    from kg.stack import Home, control

    return control.status(Home.at())


def _show_variables(variables: dict[str, str]) -> None:
    for name, value in variables.items():
        click.echo(f"{name}={shlex.quote(value)}")


@command(_show_variables, "kg env", "export $(kg env)")
def env() -> dict[str, str]:
    """Print the stack's addresses and secrets as shell variables."""
    from kg import stack

    return stack.reach(stack.Home.at()).environment()


def _show_logs(logs: dict[str, list[str]]) -> None:
    for service, lines in logs.items():
        output.say(f"==> {service} <==", bold=True)
        for line in lines:
            output.say(line)


@command(_show_logs, "kg logs worker --lines 100")
@click.argument("services", nargs=-1, type=click.Choice(["neo4j", "redis", "worker", "api", "supervisor"]))
@click.option("--lines", "-n", default=20, type=click.IntRange(1), show_default=True, help="Lines of each log.")
def logs(services: tuple[str, ...], lines: int) -> dict[str, list[str]]:
    """Print the end of the services' logs."""
    from kg.stack.home import SERVICES, Home

    files = {service: Home.at().log(service) for service in services or SERVICES}
    return {
        service: list(deque(file.read_text(errors="replace").splitlines(), lines)) if file.exists() else []
        for service, file in files.items()
    }


@command(output.fields(), "NEO4J_URI=bolt://db:7687 NEO4J_PASSWORD=... REDIS_URL=redis://:...@db:6379 kg worker")
@click.option("--processes", type=click.IntRange(1, 1024), help="Tasks to run at once. [default: one a core]")
def worker(processes: int | None) -> None:
    """Run a worker here, until it is stopped, for the Neo4j and Redis that the environment names or the stack's."""
    from kg import stack
    from kg.addresses import Addresses
    from kg.stack import probes

    home, given = stack.Home.at(), Addresses.from_environment()
    addresses = given if given.bolt and given.redis else stack.reach(home)
    for name in ("neo4j", "redis"):
        if trouble := probes.PROBES[name](home, addresses):
            raise click.ClickException(f"Cannot reach {name}: {trouble}")
    click.echo(f"Working for {addresses.bolt}; Ctrl-C stops.", err=True)
    arguments = [sys.executable, "-P", "-m", "workers", "--processes", str(processes or os.cpu_count() or 1)]
    os.execve(sys.executable, arguments, os.environ | addresses.environment())


def _show_plugin(result: dict[str, Any]) -> None:
    output.say(f"1. Copy {result['jar']} into the plugins folder of Neo4j 5.26.")
    output.say(f"2. Give Neo4j's process the variables {' and '.join(result['variables'])}, as `kg env` prints them.")
    output.say("3. Add these to neo4j.conf, keeping any values that you have for them, and restart Neo4j:")
    for name, value in result["settings"].items():
        output.say(f"   {name}={value}")


@command(_show_plugin, "kg plugin --output /var/lib/neo4j/plugins")
@click.option("--output", "folder", default=".", show_default=True, type=click.Path(file_okay=False, exists=True))
def plugin(folder: str) -> dict[str, Any]:
    """Build the jar that gives a Neo4j of your own CALL kg.*, and say how to install it."""
    from kg.stack import Home, configuration
    from kg.stack.runtime import Runtime

    plan = Home.at().plan()
    api = Home.at().addresses(plan).api if plan else os.environ.get("KG_API_URL", "http://127.0.0.1:8474")

    return {
        "jar": str(Path(shutil.copy(Runtime.install().plugin(), folder)).resolve()),
        "variables": ["KG_API_URL", "KG_API_TOKEN"],
        "settings": {
            "browser.remote_content_hostname_whitelist": "127.0.0.1,localhost",
            "browser.post_connect_cmd": configuration.guide_commands(api),
        },
    }


_BACKUP = output.fields("file", "time", "concepts", "edges", "models")
_YES = click.option("--yes", is_flag=True, help="Replace what is there without asking.")


@command(_BACKUP, "kg backup graph.backup")
@click.argument("file", type=click.Path(dir_okay=False))
@_YES
def backup(file: str, yes: bool) -> Any:
    """Write the whole graph, with its models, to a file. The stack stops meanwhile."""
    replace = yes or (Path(file).exists() and click.confirm(f"Replace {file}?", abort=True, err=True))
    with kg.connect() as graph:
        return graph.backup(file, replace=replace)


@command(_BACKUP, "KG_HOME=~/copy kg restore graph.backup")
@click.argument("file", type=click.Path(exists=True, dir_okay=False))
@_YES
def restore(file: str, yes: bool) -> Any:
    """Put a backup in the graph's place."""
    from kg.stack import backups

    with kg.connect() as graph:
        if not yes and not backups.is_empty(graph):
            click.confirm(f"Replace all that the graph in {graph.home.path} holds?", abort=True, err=True)
        return graph.restore(file, replace=True)


@command(output.table(), "kg doctor")
def doctor() -> list[dict[str, Any]]:
    """Check Java, ports, memory, disk and versions, without starting anything."""
    from kg.stack import Home, checkup

    rows = [{"check": name, "passed": passed, "found": found} for name, passed, found in checkup.checks(Home.at())]
    if failed := [f"{row['check']}: {row['found']}." for row in rows if not row["passed"]]:
        raise click.ClickException(" ".join(failed))
    return rows
