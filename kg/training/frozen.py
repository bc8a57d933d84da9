"""The predications that a job trains on, chosen once from one state of the graph."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np

from embeddings.arrays import Rows
from embeddings.predications import Predications, frequencies
from kg.errors import PredigraphError
from kg.store import taxonomy
from kg.store.concepts import Concepts
from kg.store.database import Database, Row
from kg.store.edges import Edges, Years


@dataclass(frozen=True)
class Frozen:
    """Concepts, predicates and types are numbered in sorted order, so the order of loading changes no bit."""

    data: Predications
    ids: list[str]
    predicates: list[str]
    facts: Row
    taxonomy: Rows
    """Pairs of a concept and one just above it, if the settings ask to retrofit."""


def freeze(
    database: Database, settings: Row, held_out: Collection[tuple[str, str]] = (), check: Callable[[], object] = object
) -> Frozen:
    """`held_out` names pairs of ids whose edges, either way, are left out. `check` may raise to stop."""
    until, predicates, max_frequency = settings.get("until"), settings.get("predicates"), settings["max_frequency"]
    with database.exclusive():
        revision = database.read("graph.stamp")[0]["revision"]
        concepts = Concepts(database)
        edges = Edges.read(database, concepts, Years.between(None, until), check=check)

    chosen = {edges.predicates.find(name) >> 1 for name in predicates or edges.predicates.names}
    wanted = np.isin(edges.triples[:, 1], list(chosen))
    for a, b in ((concepts.row_of_id[a], concepts.row_of_id[b]) for a, b in held_out):
        wanted[edges.between(a, b)] = wanted[edges.between(b, a)] = False
    triples, counts = edges.triples[wanted], edges.counts[wanted]
    too_frequent = frequencies(triples[:, 0], triples[:, 2], counts, len(concepts)) > max_frequency
    wanted = ~too_frequent[triples[:, 0]] & ~too_frequent[triples[:, 2]]
    triples, counts = triples[wanted], counts[wanted]
    undated = sum(edges.undated[edges.predicates.names[p]] for p in chosen)
    if not len(triples):
        raise PredigraphError(_why_nothing(until, undated, bool(too_frequent.any())))

    used = np.bincount(triples[:, ::2].ravel(), minlength=len(concepts)) > 0
    used_predicates = np.bincount(triples[:, 1]) > 0
    triples[:, ::2] = (np.cumsum(used) - 1)[triples[:, ::2]]
    triples[:, 1] = (np.cumsum(used_predicates) - 1)[triples[:, 1]]
    rows = np.flatnonzero(used).tolist()
    types = [sorted(concepts.types[row]) or [""] for row in rows]
    numbers = np.unique([name for names in types for name in names], return_inverse=True)[1]
    typed = np.column_stack([np.repeat(np.arange(len(types)), list(map(len, types))), numbers]).astype(np.int32)
    facts = {
        "revision": revision,
        "concepts": len(rows),
        "predications": len(triples),
        "occurrences": int(counts.sum()),
        "undated_left_out": undated,
        "frequent_left_out": int(too_frequent.sum()),
    }
    names = [edges.predicates.names[p] for p in np.flatnonzero(used_predicates)]
    links = taxonomy.links(concepts, edges) if settings.get("retrofit") else np.empty((0, 2), np.int32)
    links = (np.cumsum(used) - 1)[links[used[links].all(axis=1)]].astype(np.int32)
    if settings.get("retrofit") and not len(links):
        raise PredigraphError(
            "There is no hierarchy to retrofit to; load ISA predications, or CTD's disease vocabulary."
        )
    return Frozen(
        Predications(np.ascontiguousarray(triples), counts, typed), [concepts.ids[r] for r in rows], names, facts, links
    )


def _why_nothing(until: int | None, undated: int, too_frequent: bool) -> str:
    if too_frequent:
        return "Every predication has a concept that occurs more often than max_frequency allows."
    if until:
        return f"No predication is dated {until} or earlier ({undated:,} occurrences have no year)."
    return "The graph has no predications to train on; load some with `kg load`."
