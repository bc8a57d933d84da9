"""Commands that bring data in and take it out."""

import gc
import sys
from typing import Any

import click

import kg
from kg.cli import output
from kg.cli.base import ask, comma_list, command, main
from kg.cli.queries import is_file


def show_report(report: dict[str, Any]) -> None:
    dry = report["concepts"] is None
    output.table("file", "format", "read", "loaded", "skipped", "rejected")(report["files"])
    for file in report["files"] * dry:
        output.say(file["file"], bold=True)
        output.fields()(file["columns"])
        output.table()(file["first"])
    for reason in report["reasons"]:
        output.say(f"{reason['count']:,} {reason['outcome']}: {reason['reason']}")
    for example in report["examples"][:5]:
        output.say(f"  {example['file']}, line {example['line']}: {example['reason']}")
    if report["set_aside"]:
        output.say(f"The rejected records are in {report['set_aside']}")
    if report["merged"]:
        output.say(f"{report['merged']:,} concepts were merged into others.")
    totals = "The graph has {concepts:,} concepts, {edges:,} edges and {documents:,} documents."
    output.say(
        "Nothing was written, and no file was read far past a million records." if dry else totals.format(**report)
    )


def load_files(files: tuple[str, ...], **options: Any) -> Any:
    from kg import stack  # Not `kg.connect()`, which would import every service.
    from kg.addresses import Addresses
    from kg.connection import Connection
    from kg.loading.load import load

    gc.freeze()  # Reading makes millions of small objects, and each collection would walk all the modules too.
    gc.set_threshold(20_000, 3, 3)
    addresses = Addresses() if options.get("dry_run") else stack.reach(stack.Home.at())
    with Connection(addresses) as graph, output.progress() as progress:
        return load(graph, *files, progress=progress, **options)


@command(
    show_report,
    "kg load predications.tsv.gz",
    "kg load export.csv --encoding cp1252 --dry-run",
    "kg load pairs.xlsx --columns subject=Medicine,object=Condition --predicate TREATS",
)
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True))
@click.option("--encoding", default="utf-8", show_default=True, help="The files' text encoding.")
@click.option("--columns", help="What the columns hold: subject,predicate,object,-,pmid or subject=drug,object=3.")
@click.option("--predicate", help="The predicate of every row, for a table that has none.")
@click.option("--dry-run", is_flag=True, help="Show how the files would be read, and write nothing.")
def load(files: tuple[str, ...], **options: Any) -> Any:
    """Load files into the graph. Each is known by its content, and loading one twice changes nothing."""
    return load_files(files, **options)


def _show_fetched(result: dict[str, Any]) -> None:
    output.fields("files", "papers")(result)
    if missing := result["missing"]:
        output.say(f"PubTator3 does not have {len(missing):,} of the papers, such as {missing[0]}.")
    if result["load"]:
        show_report(result["load"])


@command(
    _show_fetched,
    "kg fetch pubtator --query 'metformin AND cancer'",
    "kg fetch pubtator --pmids pmids.txt",
    "kg fetch ctd",
)
@click.argument("what", type=click.Choice(["pubtator", "relations", "ctd"], case_sensitive=False))
@click.option("--query", help="A PubMed search.")
@click.option("--pmids", multiple=True, callback=comma_list, help="PMIDs separated by commas, or a file of them.")
@click.option("--output", "folder", default="fetched", show_default=True, type=click.Path(file_okay=False))
@click.option("--load/--no-load", "loading", default=True, help="Load the files afterwards. [default: load]")
def fetch(what: Any, query: str | None, pmids: list[str] | None, folder: str, loading: bool) -> Any:
    """Download and load public data: PubTator3's annotations of some papers, all its relations, or CTD."""
    from kg import files
    from kg.fetching.fetch import TERMS
    from loaders import lists

    click.echo(TERMS[what], err=True)
    listed = [pmid for item in pmids or [] for pmid in (files.read(lists.pmids, item) if is_file(item) else [item])]
    with output.progress() as progress:
        fetched = kg.fetch(what, query=query, pmids=listed, output=folder, progress=progress)
    return {**fetched, "load": load_files(tuple(fetched["files"])) if loading else None}


SOURCES = output.table("id", "name", "format", "state", "loaded", "time", empty="Nothing is loaded.")


@command(SOURCES, "kg sources", rows=True)
def sources() -> Any:
    """List the loaded files."""
    return ask("sources")


@command(SOURCES, "kg unload predications.tsv.gz", "kg unload 3 --yes")
@click.argument("source")
@click.confirmation_option(prompt="Remove its evidence from the graph?")
def unload(source: str) -> Any:
    """Remove a loaded file's evidence, and whatever had no other source."""
    with kg.connect() as graph:
        return graph.unload(source)


@command(output.table(empty="No rows."), "kg cypher 'MATCH (d:Drug) RETURN d.name LIMIT 5'", rows=True)
@click.argument("query")
def cypher(query: str) -> Any:
    """Run a Cypher statement."""
    sys.modules.setdefault("pandas", None)  # type: ignore[arg-type]  # The driver would spend 0.2 s importing it.
    from kg import stack
    from kg.store.database import Database
    from kg.store.statements import run_statement

    with Database(stack.reach(stack.Home.at())) as database:
        return run_statement(database, query, {})


@main.group()
def export() -> None:
    """Write data to files."""


@command(
    output.fields("model", "concepts", "dimensions", "files"),
    "kg export vectors esp.npz --model esp",
    "kg export vectors psi.txt --model psi",
    group=export,
)
@click.argument("file", type=click.Path(dir_okay=False))
@click.option("--model", help="The model's name.")
def vectors(file: str, model: str | None) -> Any:
    """Write a model's vectors as NumPy's .npz, word2vec's .vec, or Semantic Vectors' .txt."""
    with kg.connect() as graph:
        return graph.export_vectors(file, model=model)


@main.group("import")
def import_() -> None:
    """Bring in what another tool made."""


@command(
    output.fields("model", "concepts", "dimensions"),
    "kg import vectors semanticvectors.txt --context elementalvectors.txt --predicates predicatevectors.txt",
    group=import_,
    name="vectors",
)
@click.argument("file", type=click.Path(exists=True, dir_okay=False))
@click.option("--context", type=click.Path(exists=True, dir_okay=False), help="The context (elemental) vectors.")
@click.option("--predicates", type=click.Path(exists=True, dir_okay=False), help="The predicate vectors.")
@click.option("--name", default="imported", show_default=True, help="The model's name.")
@click.option("--kind", type=click.Choice(["psi", "esp"]), default="psi", show_default=True, help="How they were made.")
def import_vectors(**arguments: Any) -> Any:
    """Make a model of vectors in Semantic Vectors' text format."""
    with kg.connect() as graph:
        return graph.import_vectors(**arguments)
