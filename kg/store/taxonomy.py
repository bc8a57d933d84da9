"""Which concepts are kinds of which: by ISA edges, and by MeSH tree numbers."""

import re

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order

from embeddings.arrays import Rows
from kg.store.concepts import Concepts
from kg.store.edges import Edges


def links(concepts: Concepts, edges: Edges) -> Rows:
    """Rows of a concept and one just above it. `C06.552` is under `C06`, and `C06.552/C000001` under that."""
    owners = {number: row for row, numbers in enumerate(concepts.tree_numbers) for number in numbers}
    parents = ((row, owners.get(re.sub(r"[./][^./]*$", "", number), row)) for number, row in owners.items())
    tree = np.array(list(parents), np.int32).reshape(-1, 2)
    isa = edges.predicates.get("ISA")
    found = np.concatenate([tree, edges.triples[2 * edges.triples[:, 1] == isa, ::2]])
    return np.unique(found[found[:, 0] != found[:, 1]], axis=0)


def branches(concepts: Concepts, rows: list[int]) -> Rows:
    """Rows of a place in `rows` and a branch that it is in. `C06.552` is in `C06` and in `C06.552`."""
    pairs = {
        (place, number[: end.start()])
        for place, row in enumerate(rows)
        for number in concepts.tree_numbers[row]
        for end in re.finditer(r"[./]|$", number)
    }
    numbers = {name: number for number, name in enumerate(sorted({name for _, name in pairs}))}
    return np.array(sorted((place, numbers[name]) for place, name in pairs), np.int32).reshape(-1, 2)


def narrower(taxonomy: Rows, concepts: int, row: int) -> list[int]:
    """A concept and everything under it."""
    downwards = sparse.csr_array((np.ones(len(taxonomy)), (taxonomy[:, 1], taxonomy[:, 0])), shape=(concepts, concepts))
    return sorted(breadth_first_order(downwards, row, return_predecessors=False).tolist())
