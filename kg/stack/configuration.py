"""The configuration files and command lines of the services."""

import os
import shlex
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from string import Template

import psutil

from kg.errors import StackError
from kg.stack.home import MARKER, Home, Plan
from kg.stack.runtime import Runtime, run

# Paths are relative to the home, and commands arrive through the environment, so that nothing needs quoting.
_SUPERVISOR = """\
[supervisord]
logfile=logs/supervisor.log
pidfile=supervisord.pid
umask=077
silent=true
"""
_PROGRAM = """
[program:{name}]
command=%(ENV_KG_COMMAND_{name})s
priority={order}
autorestart=true
startsecs=2
startretries=20
stopwaitsecs={patience}
stopsignal={signal}
killasgroup=true
redirect_stderr=true
stdout_logfile=logs/{name}.log
stdout_logfile_maxbytes=10MB
stdout_logfile_backups=2
"""
_REDIS = """\
bind 127.0.0.1
port {port}
requirepass {password}
save ""
set-proc-title no
"""


def configure(home: Home, plan: Plan) -> dict[str, str]:
    """Install and write all that the plan's services need, and return the supervisor's variables."""
    python = [sys.executable, "-P", "-m"]
    commands = {
        "worker": [*python, "workers", "--processes", str(plan.workers)],
        "api": [*python, "kg.api", "--port", str(plan.ports["api"])],
    }
    if "neo4j" in plan.services:
        commands["neo4j"] = _neo4j(home, plan, Runtime.install())
    if "redis" in plan.services:
        home.write("redis.conf", _REDIS.format(port=plan.ports["redis"], password=home.secrets()["redis"]))
        commands["redis"] = [str(Runtime.install().redis), "./redis.conf"]

    # A worker is stopped cold: its tasks are taken up again after the next start.
    programs = (
        _PROGRAM.format(
            name=name,
            order=order,
            patience=600 if name == "neo4j" else 5,
            signal="QUIT" if name == "worker" else "TERM",
        )
        for order, name in enumerate(plan.services)
    )
    home.write("supervisord.conf", _SUPERVISOR + "".join(programs))
    return {f"KG_COMMAND_{name}": shlex.join(commands[name]) for name in plan.services}


def memory() -> int:
    """The bytes that the stack sizes itself by: the machine's, or `KG_MEMORY` gigabytes."""
    try:
        return int(float(os.environ.get("KG_MEMORY") or 0) * 2**30) or psutil.virtual_memory().total
    except (ValueError, OverflowError):
        raise StackError("KG_MEMORY must be a number of gigabytes, such as 16.") from None


def _megabytes(share: float, least: int, most: int) -> int:
    """Neo4j takes its share only as the graph grows into it."""
    return max(least, min(most, int(share * memory() / 2**20)))


def java(runtime: Runtime, *, brief: bool) -> list[str]:
    """The start of a command that runs one of Neo4j's main classes. A `brief` one is not worth optimising.

    The first server that stops leaves an archive of its classes, which spares every later start a third of its time.
    """
    return [
        str(runtime.java()),
        *("-Xms256m", "-XX:+UseParallelGC", f"-Xmx{_megabytes(0.2, 768, 16_384)}m", "-XX:+ExitOnOutOfMemoryError"),
        *("-XX:GCTimeRatio=12", "-XX:TrimNativeHeapInterval=5000"),  # Or an idle server holds a gigabyte.
        *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in ("java.nio", "java.io", "sun.nio.ch")),
        "-XX:TieredStopAtLevel=1" if brief else "-XX:CompileThresholdScaling=4",  # Code that only starts it stays cold.
        *(f"-XX:SharedArchiveFile={runtime.plugin().with_suffix('.jsa')}", "-XX:+VerifySharedSpaces", "-Xlog:cds*=off"),
        *("-Dfile.encoding=UTF-8", "-Djava.awt.headless=true", "-cp"),
        f"{runtime.neo4j_jars() / '*'}:{runtime.plugin()}",
    ]


def marked(home: Home) -> dict[str, str]:
    """The variables by which `kg down` knows a Neo4j process that a killed command left behind."""
    return {MARKER: str(home.path), "SUPERVISOR_PROCESS_NAME": "neo4j"}


def admin(home: Home, root: Path, purpose: str, *arguments: str, heard: Callable[[str], None] | None = None) -> None:
    """Run `neo4j-admin` in the Neo4j folder `root`. Its arguments may hold a secret, so they go through a file."""
    with tempfile.NamedTemporaryFile("w", dir=home.path) as file:
        file.write("\n".join(["org.neo4j.server.startup.Neo4jAdminCommand", *arguments]))
        file.flush()
        variables = {"NEO4J_HOME": str(root), "NEO4J_CONF": str(root / "conf")} | marked(home)
        run(
            purpose,
            *java(Runtime.install(), brief="import" not in arguments),
            f"@{file.name}",
            env=variables,
            folder=root,
            heard=heard,
        )


def guide_commands(api: str) -> str:
    """What Neo4j Browser runs when it has connected."""
    return f"style {api}/browser/style.grass; play {api}/browser/guide.html"


def write_settings(root: Path, ports: dict[str, int], own: list[str]) -> None:
    """Lines of `own` take the place of the generated ones."""
    template = Template(Path(__file__).with_name("neo4j.conf").read_text())
    lines = template.substitute(
        ports, guide=guide_commands(f"http://127.0.0.1:{ports.get('api')}"), page_cache=_megabytes(0.25, 256, 65_536)
    ).splitlines()
    replaced = {line.partition("=")[0].strip() for line in own}
    (root / "conf").mkdir(parents=True, exist_ok=True)
    kept = [line for line in lines if line.partition("=")[0] not in replaced]
    (root / "conf" / "neo4j.conf").write_text("\n".join(kept + own) + "\n")


def server(root: Path, *, brief: bool = False) -> list[str]:
    main = "org.neo4j.server.CommunityEntryPoint"
    program, *options = java(Runtime.install(), brief=brief)
    archiving = ["-XX:+AutoCreateSharedArchive"] * (not brief)
    return [program, *archiving, *options, main, f"--home-dir={root}", f"--config-dir={root / 'conf'}"]


def _neo4j(home: Home, plan: Plan, runtime: Runtime) -> list[str]:
    root, custom = home.neo4j, home.neo4j / "custom.conf"
    write_settings(root, plan.ports, custom.read_text().splitlines() if custom.exists() else [])
    for folder in ("plugins", "import"):
        (root / folder).mkdir(exist_ok=True)
    (root / "plugins" / "predigraph.jar").write_bytes(runtime.plugin().read_bytes())
    if not (root / "data").is_symlink():  # A link, so that another store can take its place in one step.
        (root / "store").mkdir(exist_ok=True)
        (root / "data").symlink_to("store")
    if not (root / "data" / "dbms" / "auth.ini").exists():
        admin(home, root, "set Neo4j's password", "dbms", "set-initial-password", home.secrets()["neo4j"])
    return server(root.relative_to(home.path))
