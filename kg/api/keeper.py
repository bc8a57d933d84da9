"""What the API does between requests: it rescues lost tasks, and gets ready for the next question."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from embeddings import groups, neighbours, paths
from kg.errors import PredigraphError
from kg.predigraph import Predigraph
from kg.services import browse, notes
from kg.store.database import Database

log = logging.getLogger(__name__)

rehearsed = threading.Event()
"""Set once a question would no longer wait for the graph to be read, or it is too large to be read unasked."""

_INTERVAL = 3
_MOST_EDGES = 3_000_000


def start(graph: Predigraph) -> None:
    models = dict[str, int]()

    def rehearse_new_models() -> None:
        nonlocal models
        stamp = graph.database.read("graph.stamp")
        before, models = models, {name: job for row in stamp for name, _, job in row["models"]}
        if models.items() - before.items() and stamp[0]["edges"] <= _MOST_EDGES:
            _rehearse(graph)
        rehearsed.set()

    def get_ready() -> None:
        _load_kernels()
        with suppress(PredigraphError), Database(graph.addresses) as database:
            while database.trouble():
                time.sleep(0.1)
        _repeat("get ready for questions", rehearse_new_models)

    for work in (get_ready, lambda: _repeat("look after jobs", lambda: graph.queue.sweep(graph.database))):
        threading.Thread(target=work, daemon=True).start()


def _repeat(purpose: str, work: Callable[[], None]) -> None:
    last_fault = None
    while True:
        try:
            work()
            last_fault = None
        except Exception as error:  # Whichever server is away, it is expected back.
            if str(error) != last_fault:
                log.warning("Cannot %s for now: %s", purpose, error)
            last_fault = str(error)
        time.sleep(_INTERVAL)


def _rehearse(graph: Predigraph) -> None:
    """Ask the usual questions. A graph may lack the model for one, and a Neo4j of the user's own the plugin."""
    for example in browse.example(graph):
        for service in ("similar", "discover"):
            with suppress(PredigraphError), notes.collecting():
                getattr(graph, service)(example["id"])
        with suppress(PredigraphError):
            graph.cypher("CALL kg.similar($id) YIELD node RETURN node.name", id=example["id"])
        graph.suggest(example["name"][:100])


def _load_kernels() -> None:
    vectors = np.zeros((2, 2), np.uint64)
    scores = neighbours.similarities(vectors, vectors)[0]
    neighbours.standardised(scores, scores, np.ones(2, bool))
    rows = np.zeros(2, np.int32)
    neighbours.paired(vectors, groups.superposed(vectors, groups.Groups.of([[0, 1]])), rows, rows)
    graph = paths.adjacency(np.array([[0, 0, 1]], np.int32), 2)
    paths.best_paths(graph, np.ones(1), np.ones(2), np.ones((3, 2), bool), 0, 1, 1)
