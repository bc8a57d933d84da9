"""Queries on the open graph: beside a bare query, from many clients, between hubs, and in bulk."""

import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import polars as pl

from benchmarks.harness import OPEN_GRAPH, compare, duration, median, row, settle

HUBS = [("MESH:D008687", "MESH:D056486"), ("MESH:D004317", "MESH:D012640"), ("MESH:D014635", "MESH:D007674")]
COUNT = """MATCH path = (:Concept {id: $a})-[*1..3]-(:Concept {id: $b}) RETURN count(path)"""
CLIENTS = 8


def run(graph):
    graph.load(OPEN_GRAPH)
    graph.train("esp")
    settle(graph)
    drugs = [found["id"] for found in graph.cypher("MATCH (d:Drug) RETURN d.id AS id ORDER BY id LIMIT 2000")]
    for service in ("discover", "similar"):

        def ask(drug, service=service):
            return graph.cypher(f"CALL kg.{service}($drug) YIELD node, score RETURN node.name, score", drug=drug)

        with ThreadPoolExecutor(CLIENTS) as pool:
            rate = len(drugs) / median(lambda: list(pool.map(ask, drugs)), 1)
        ours, bare = (median(work, 500, 100) for work in (partial(ask, "metformin"), partial(graph.cypher, "RETURN 1")))
        row(
            f"`CALL kg.{service}`, and its times a bare query",
            duration(ours),
            f"`RETURN 1`: {duration(bare)}",
            ours / bare,
        )
        row(f"The same from {CLIENTS} clients, each time for another drug", f"{rate:.0f} a second")

    concepts = graph.view().graph.concepts
    for a, b in HUBS:
        ours = median(partial(graph.cypher, "CALL kg.explain($a, $b) YIELD path RETURN path", a=a, b=b), 20, 5)
        ends = " and ".join(concepts.names[concepts.find(end)] for end in (a, b))
        compare(
            f"`kg.explain`: {ends}",
            ours,
            "Counting the paths in Cypher",
            median(partial(graph.cypher, COUNT, a=a, b=b), 3),
        )

    generator, ids = np.random.default_rng(0), np.array(concepts.ids)
    ends = (ids[generator.choice(concepts.families[label], 10**6)] for label in ("Drug", "Disease"))
    with tempfile.NamedTemporaryFile(suffix=".tsv") as file:
        pl.DataFrame(dict(zip(("subject", "object"), ends, strict=True))).write_csv(file.name, separator="\t")
        command = [sys.executable, "-m", "kg", "score", file.name, "--predicate", "TREATS"]
        for output in (["--json"], ["--csv", "/dev/null"]):
            taken = median(partial(subprocess.run, command + output, stdout=subprocess.DEVNULL, check=True), 3)
            row(f"`kg score {output[0]}`, a million pairs", duration(taken))
