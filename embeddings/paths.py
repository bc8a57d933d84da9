"""The best paths of up to three steps between two concepts.

A path's score is the product of its edges' support and its middle concepts' passage, each at most 1.
Of the edges that join two neighbouring concepts, only the best is used, so no two paths visit the same concepts.
"""

import heapq
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from embeddings.arrays import Counts, Reals, Rows, starts
from embeddings.groups import Groups
from embeddings.jit import inner, kernel
from embeddings.neighbours import best

BUDGET = 30_000_000
"""Edges to look at for the middle one of three steps. The most promising are looked at first."""


class Adjacency(NamedTuple):
    """Every predication from both of its ends, sorted by concept and then by neighbour."""

    starts: Counts
    neighbours: Rows
    predicates: Rows
    """2p leaving the subject, and 2p + 1 leaving the object."""
    rows: Rows
    """The predication's number."""


def adjacency(triples: Rows, concepts: int) -> Adjacency:
    ends = np.concatenate([triples[:, 0], triples[:, 2]])
    bounds = starts(ends, concepts)
    unsorted = Adjacency(bounds, ends, np.empty_like(ends), np.empty_like(ends))
    result = Adjacency(bounds, np.empty_like(ends), np.empty_like(ends), np.empty_like(ends))
    _sort_twice(triples, unsorted, result)
    return result


@kernel
def _sort_twice(triples: Rows, unsorted: Adjacency, result: Adjacency) -> None:
    """Group the ends by concept. Walking those groups in order then gives every concept its neighbours in order."""
    filled = unsorted.starts.copy()
    for row in range(len(triples)):
        for inverse in range(2):
            here = triples[row, 2 * inverse]
            _append(unsorted, filled, here, triples[row, 2 - 2 * inverse], 2 * triples[row, 1] + inverse, row)
    filled = result.starts.copy()
    for there in range(len(filled) - 1):
        for i in range(unsorted.starts[there], unsorted.starts[there + 1]):
            _append(result, filled, unsorted.neighbours[i], there, unsorted.predicates[i] ^ 1, unsorted.rows[i])


@inner
def _append(graph: Adjacency, filled: Counts, concept: int, neighbour: int, predicate: int, row: int) -> None:
    i = filled[concept]
    graph.neighbours[i], graph.predicates[i], graph.rows[i] = neighbour, predicate, row
    filled[concept] += 1


class Path(NamedTuple):
    score: float
    concepts: tuple[int, ...]
    predications: tuple[int, ...]


def best_paths(
    graph: Adjacency, support: Reals, passage: Reals, allowed: NDArray[np.bool_], a: int, b: int, top: int
) -> list[Path]:
    """Paths with a step for each row of `allowed`, which marks the directed predicates that the step may take.

    Every direct edge is a path of its own. An edge whose support is 0, or a middle whose passage is 0, is not used.
    """
    if len(allowed) == 1:
        span = slice(*graph.starts[a : a + 2])
        rows = graph.rows[span][(graph.neighbours[span] == b) & allowed[0][graph.predicates[span]]]
        return [Path(float(support[r]), (a, b), (int(r),)) for r in rows[best(support[rows], top)] if support[r]]

    backwards = allowed[-1].reshape(-1, 2)[:, ::-1].ravel()
    (first, first_rows), (last, last_rows) = (links(graph, support, allowed[0], a), links(graph, support, backwards, b))
    first *= passage
    first[[a, b]] = last[[a, b]] = 0
    if len(allowed) == 2:
        middles = np.flatnonzero(first * last)
        return [
            Path(float(first[x] * last[x]), (a, x, b), (int(first_rows[x]), int(last_rows[x])))
            for x in middles[best(first[middles] * last[middles], top)].tolist()
        ]

    last *= passage
    nearby = np.flatnonzero(first)
    nearby = nearby[np.argsort(-first[nearby], kind="stable")]
    found = _middle_steps(graph, support, allowed[1], nearby, first, last, top, BUDGET)
    return [
        Path(score, (a, -x, -y, b), (int(first_rows[-x]), row, int(last_rows[-y])))
        for score, x, y, row in sorted(found, reverse=True)
        if score
    ]


@kernel
def links(graph: Adjacency, support: Reals, allowed: NDArray[np.bool_], concept: int) -> tuple[Reals, Rows]:
    """For every concept, the support and number of the best allowed edge to it from `concept`."""
    strongest, rows = np.zeros(len(graph.starts) - 1), np.zeros(len(graph.starts) - 1, np.int32)
    for i in range(graph.starts[concept], graph.starts[concept + 1]):
        neighbour, row = graph.neighbours[i], graph.rows[i]
        if allowed[graph.predicates[i]] and support[row] > strongest[neighbour]:
            strongest[neighbour], rows[neighbour] = support[row], row
    return strongest, rows


@kernel
def _middle_steps(
    graph: Adjacency,
    support: Reals,
    allowed: NDArray[np.bool_],
    nearby: Counts,
    first: Reals,
    last: Reals,
    top: int,
    budget: int,
) -> list[tuple[float, int, int, int]]:
    """A heap of (score, -x, -y, predication) for the best steps from x to y."""
    heap = [(0.0, 0, 0, 0) for _ in range(top)]
    ceiling = last.max()
    for x in nearby:
        if first[x] * ceiling <= heap[0][0] or budget <= 0:
            break
        i, end = graph.starts[x], graph.starts[x + 1]
        budget -= end - i
        while i < end:
            y, strongest, row = graph.neighbours[i], 0.0, 0
            promising = y != x and first[x] * last[y] > heap[0][0]
            while i < end and graph.neighbours[i] == y:
                if promising and allowed[graph.predicates[i]] and support[graph.rows[i]] > strongest:
                    strongest, row = support[graph.rows[i]], graph.rows[i]
                i += 1
            score = first[x] * strongest * last[y]
            if score > heap[0][0]:
                heapq.heapreplace(heap, (score, -x, 0 - y, row))
    return heap


@kernel
def joined(graph: Adjacency, steps: Counts, ends: Groups, a: Rows, b: Rows) -> int:
    """How many pairs of groups `a[i]` and `b[i]` have a path by these two or three directed predicates."""
    count, marks, mark = 0, np.zeros(len(graph.starts) - 1, np.int64), 0
    for i in range(len(a)):
        found = False
        for first in ends.members[ends.starts[a[i]] : ends.starts[a[i] + 1]]:
            for last in ends.members[ends.starts[b[i]] : ends.starts[b[i] + 1]]:
                mark += 1
                found = found or _leads(graph, steps, first, last, marks, mark)
        count += found
    return count


@inner
def _leads(graph: Adjacency, steps: Counts, a: int, b: int, marks: Counts, mark: int) -> bool:
    """The concepts that lead to b are marked, but only once a is known to have a first step, since b may be a hub."""
    marked = False
    for i in range(graph.starts[a], graph.starts[a + 1]):
        x = graph.neighbours[i]
        if graph.predicates[i] != steps[0] or x in (a, b):
            continue
        if not marked:
            for j in range(graph.starts[b], graph.starts[b + 1]):
                if graph.predicates[j] == steps[-1] ^ 1 and graph.neighbours[j] not in (a, b):
                    marks[graph.neighbours[j]], marked = mark, True
            if not marked:
                return False
        if len(steps) == 2 and marks[x] == mark:
            return True
        for j in range(graph.starts[x], graph.starts[x + 1] if len(steps) == 3 else 0):
            if graph.predicates[j] == steps[1] and marks[graph.neighbours[j]] == mark and graph.neighbours[j] != x:
                return True
    return False


@kernel
def reach(graph: Adjacency, support: Reals, passage: Reals, allowed: NDArray[np.bool_], a: int) -> Reals:
    """For every concept, the summed scores of all the paths from `a` that `best_paths` could give.

    With three steps, a walk that ends on its first middle concept is counted too.
    """
    weights = np.zeros(len(passage))
    weights[a] = 1
    for step in range(len(allowed)):
        following = np.zeros(len(passage))
        for x in np.flatnonzero(weights):
            weight, last, strongest = weights[x] * (passage[x] if step else 1.0), -1, 0.0
            for i in range(graph.starts[x], graph.starts[x + 1]):
                y = graph.neighbours[i]
                if y != last:
                    last, strongest = y, 0.0
                if y != x and y != a and allowed[step, graph.predicates[i]] and support[graph.rows[i]] > strongest:
                    following[y] += weight * (support[graph.rows[i]] - strongest)
                    strongest = support[graph.rows[i]]
        weights = following
    return weights
