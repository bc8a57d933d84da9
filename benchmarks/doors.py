"""Every feature through every door: on the example, the real data, and a generated graph with ten times its edges."""

import csv
import tempfile
from functools import partial
from pathlib import Path

import urllib3

from benchmarks import generated
from benchmarks.harness import OPEN_GRAPH, duration, row, scratch_stack, seconds, settle, typical
from kg.loading.storing import EXAMPLE
from tests.support import DATA, cli

ROWS = 6_800_000
PAIRS = """MATCH (a:Drug)-[:TREATS]->(b:Disease) WHERE COUNT { (a)--() } < 500
RETURN a.id AS a, b.id AS b ORDER BY a, b LIMIT 100"""


def questions(graph):
    """Each service with its arguments and its options, about concepts that are well studied without being hubs."""
    drug = graph.cypher("CALL kg.example() YIELD node RETURN node.id AS id")[0]["id"]
    disease = graph.discover(drug, model="esp", type="Disease")[0]["id"]
    known = [[found["a"], found["b"], 1] for found in graph.cypher(PAIRS)]
    labelled = known + [[a, b, 0] for (a, _, _), (_, b, _) in zip(known, known[::-1], strict=True)]
    linked = graph.cypher("MATCH (a)-[:SHARES_CONTEXT]->(b) RETURN a.id AS a, b.id AS b ORDER BY a, b LIMIT 1")[0]
    for model in ("esp", "psi", "ranker"):
        if any(found["name"] == model for found in graph.models()):
            yield "discover", {"concept": drug}, {"model": model}
    yield "discover", {"concept": drug}, {"model": "esp", "paths": 3}
    yield "similar", {"concept": drug}, {}
    yield "search", {"expression": f"S({drug}) * P(TREATS)"}, {}
    yield "analogy", {"a": known[0][0], "b": known[0][1], "c": disease}, {}
    yield "relate", {"a": drug, "b": disease}, {}
    yield "explain", {"a": drug, "b": disease}, {}
    yield "pathways", {"pairs": known}, {}
    yield "score", {"pairs": labelled}, {}
    yield "classify", {"pairs": labelled}, {}
    yield "associations", {"drug": linked["a"]}, {}
    yield "context", linked, {}
    yield "jobs", {}, {}


def doors(graph, folder, service, arguments, options):
    def over_http():
        headers = {"Authorization": f"Bearer {graph.addresses.token}"}
        reply = urllib3.request(
            "POST", f"{graph.addresses.api}/api/{service}", json=arguments | options, headers=headers, timeout=120
        )
        assert reply.status == 200, reply.data
        return reply.json()

    words = list(arguments.values())
    if "pairs" in arguments:
        with (file := folder / "pairs.csv").open("w") as stream:
            csv.writer(stream).writerows([["subject", "object", "label"], *arguments["pairs"]])
        words = [file]
    parameters = arguments | ({"options": options} if options else {})
    call = f"CALL kg.{service}({', '.join('$' + name for name in parameters)}) YIELD details RETURN details"
    return {
        "Python": partial(getattr(graph, service), **arguments, **options),
        "HTTP": over_http,
        "Cypher": partial(graph.cypher, call, **parameters),
        "command": partial(cli, service, *words, *(f"--{name}={value}" for name, value in options.items())),
    }


def measure(graph, name, folder, files, ranker):
    jobs = [["load", *files], *(["train", kind] for kind in ("esp", "psi", "skipgram")), ["network", "build"], *ranker]
    for words in jobs:
        row(
            f"{name}: `kg {words[0]} {' '.join(words[1:]) if words[0] != 'load' else ''}`",
            duration(seconds(partial(cli, *words))),
        )
        graph.restarted()
        settle(graph)
    row(f"{name}: its size", "{concepts:,} concepts, {edges:,} edges".format(**graph.database.read("graph.stamp")[0]))
    for service, arguments, options in questions(graph):
        times = (
            f"{door} {duration(typical(work))}"
            for door, work in doors(graph, folder, service, arguments, options).items()
        )
        bare = duration(typical(partial(graph.cypher, "RETURN 1"), 0.1))
        row(f"{name}: `{service}` {options or ''}", ", ".join(times), f"`RETURN 1`: {bare}")


def run(graph):
    with tempfile.TemporaryDirectory() as name:
        measure(graph, "Example", folder := Path(name), [EXAMPLE], [])
        measure(graph, "Real", folder, [OPEN_GRAPH, DATA / "literature"], [["train", "ranker"]])
        generated.write(file := folder / "predications.csv.gz", ROWS, seed=1)
        with scratch_stack() as large:
            measure(large, "Generated", folder, [file], [["train", "ranker", "--predicates", "TREATS"]])
