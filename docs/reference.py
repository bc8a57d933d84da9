"""Writes the reference pages from the code. `make docs` runs it, and a test fails if a page is out of date."""

import inspect
import re
from pathlib import Path

import click

import kg
from kg.cli import main
from kg.predigraph import Predigraph
from kg.results import Rows
from kg.services.service import SERVICES

_WRITTEN = "<!-- `make docs` writes this page. -->"
_PROCEDURES = """SHOW {} YIELD name, description, argumentDescription AS arguments, returnDescription AS result
WHERE name STARTS WITH 'kg.' RETURN * ORDER BY name"""


def commands(group=main, path="kg"):
    for name, command in sorted(group.commands.items()):
        yield f"{path} {name}", command
        if isinstance(command, click.Group):
            yield from commands(command, f"{path} {name}")


def _cell(text):
    return " ".join(text.split()).replace("|", "\\|").replace("*", "\\*")


def command_page():
    yield "# Commands"
    yield "Every command takes `--json`, which prints one JSON value, and exits non-zero with one message on failure."
    yield "Those marked *rows* also take `--csv FILE`, and `--export FILE` for `.graphml`, `.cyjs` or `.ris`."
    for path, command in commands():
        context, names = click.Context(command), {parameter.name for parameter in command.params}
        own = [p for p in command.params if p.name not in ("as_json", "csv", "saved")]
        usage = " ".join([path, *(piece for p in own for piece in p.get_usage_pieces(context))])
        yield f"## {path}"
        yield f"`{usage}`{', *rows*' * ('csv' in names)}. {_cell(command.help)}"
        if records := [record for p in own if isinstance(p, click.Option) and (record := p.get_help_record(context))]:
            yield "\n".join(f"- `{option}` {_cell(text)}".rstrip() for option, text in records)
        if command.epilog:
            yield "```sh\n" + "\n".join(line.strip() for line in command.epilog.splitlines()[2:]) + "\n```"


def _functions(prefix, functions):
    for name, function in functions:
        signature = inspect.signature(function)
        plain = [p.replace(annotation=p.empty) for p in signature.parameters.values() if p.name != "progress"]
        shown = inspect.Signature(plain[prefix != "kg" :])
        yield f"### {prefix}.{name}"
        yield f"`{name}{shown}`" + " Also over HTTP." * (prefix == "graph" and name in SERVICES)
        if text := inspect.getdoc(function):
            yield text


def python_page():
    def methods(owner):
        return sorted((name, f) for name, f in vars(owner).items() if inspect.isfunction(f) and name[0] != "_")

    yield "# Python and HTTP"
    yield (
        "`graph = kg.connect()` has the methods below. A request that cannot be met raises `kg.PredigraphError`. Those "
        "that are served over HTTP take the same arguments as one JSON object; [Queries](queries.md) shows how."
    )
    yield "## The package"
    yield from _functions("kg", [(name, f) for name in kg.__all__ if inspect.isfunction(f := getattr(kg, name))])
    yield "## A graph"
    yield from _functions("graph", methods(Predigraph))
    yield "## A list of rows"
    yield from _functions("rows", methods(Rows))


def cypher_page(graph):
    yield "# Cypher"
    yield (
        "A concept is a name, an id or a node. `options` is a map of the [Python method](python.md)'s options, and "
        "`details` is its whole row. A procedure sees only committed data, and waits at most 120 s. `CALL kg.help()` "
        "gives this list in Neo4j Browser, and [The graph](graph.md) says what your own queries can match."
    )
    for kind in ("PROCEDURES", "FUNCTIONS"):
        yield f"## {kind.capitalize()}"
        for found in graph.cypher(_PROCEDURES.format(kind)):
            text, example = found["description"].split(" Example: ")
            arguments = ", ".join(a["name"] + "?" * ("default" in a) for a in found["arguments"])
            columns = ", ".join(column["name"] for column in found["result"]) if kind == "PROCEDURES" else ""
            yield f"### {found['name']}"
            yield f"`{found['name']}({arguments}){f' YIELD {columns}' * bool(columns)}`"
            yield re.sub(r"(?<= )\*(?= )", r"\\*", text)
            yield f"```cypher\n{example}\n```"


def pages(graph):
    made = {"commands": command_page(), "python": python_page(), "cypher": cypher_page(graph)}
    return {
        Path(__file__).with_name(f"{name}.md"): "\n\n".join([_WRITTEN, *parts]) + "\n" for name, parts in made.items()
    }


if __name__ == "__main__":
    from benchmarks.harness import scratch_stack

    with scratch_stack() as graph:
        for file, text in pages(graph).items():
            file.write_text(text, encoding="utf-8")
