"""Discovery by Analogy: pathways, the predicates along a path, inferred and followed in vectors alone.

If a -P1-> x and x -P2-> b, then S(a) holds P1 * C(x) and S(b) holds P2-INV * C(x), so S(a) * S(b) is near
P1 * P2-INV, whichever concept x is. For a third step y -P3-> b, the second-order vector of b stands in for S(y):
the superposed S of every such y. The direct form uses P3 * C(b) instead, which ESP has trained to lie near them.
"""

from collections import Counter
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from embeddings import neighbours, paths
from embeddings.arrays import Counts, Reals, Rows, Words
from embeddings.groups import Groups, superposed
from embeddings.paths import Adjacency
from embeddings.predications import Vectors

Pathway = tuple[int, ...]
"""The directed predicate of each step from a to b."""

Mask = NDArray[np.bool_]
ALIKE = (0, 1)
"""Every a -P-> x <-P- b has the same vector, zero. This one stands for them all until the graph is asked."""

_THIRDS = 6


class Pairs(NamedTuple):
    """Pair i is group `a[i]` with group `b[i]` of `ends`."""

    ends: Groups
    a: Rows
    b: Rows

    @classmethod
    def of(cls, pairs: Rows | Counts) -> "Pairs":
        distinct, numbers = np.unique(pairs, return_inverse=True)
        return cls(Groups.singles(distinct.astype(np.int32)), *numbers.reshape(-1, 2).T.astype(np.int32))

    def take(self, which: Counts | Mask | slice) -> "Pairs":
        return Pairs(self.ends, self.a[which], self.b[which])


class Inferred(NamedTuple):
    pathway: Pathway
    votes: int
    """The example pairs to which it was the nearest of its length."""
    in_graph: int
    """The example pairs that really have it."""


def two_step_similarities(cue: Words, predicates: Words) -> tuple[Counts, Reals]:
    """Every distinct two-predicate vector, as the steps of one of its readings, and its sim to `cue`."""
    steps = _two_steps(len(predicates))
    return steps, neighbours.similarities(predicates ^ cue, predicates)[steps[:, 0], steps[:, 1] ^ 1]


@lru_cache(8)
def _two_steps(rows: int) -> Counts:
    first, second = np.triu_indices(rows, 1)
    return np.vstack([np.column_stack([first, second ^ 1]), ALIKE])


def readings(pathway: Pathway, rows: int) -> list[Pathway]:
    """XOR forgets order, so all of these paths share one vector. `rows` is the number of directed predicates."""
    if pathway[0] == pathway[1] ^ 1:
        return [(p, p ^ 1, *pathway[2:]) for p in range(rows)]
    return [pathway, (pathway[1] ^ 1, pathway[0] ^ 1, *pathway[2:])]


class Reasoner:
    """A model, with the graph that it was trained on in the model's own numbers. That is read only if needed.

    `links` marks the directed predicates that an inferred pathway may have.
    """

    def __init__(self, vectors: Vectors, graph: Callable[[], Adjacency], links: Mask, *, direct: bool = False) -> None:
        self._links = links
        self.vectors, self._read_graph, self._direct = vectors, graph, direct
        self._second_order = lru_cache(2 * _THIRDS)(self._second_order_vectors)

    @cached_property
    def graph(self) -> Adjacency:
        return self._read_graph()

    @cached_property
    def _leaving(self) -> Mask:
        """Which directed predicates lead away from each concept."""
        table = np.zeros((len(self.vectors.semantic), len(self._links)), bool)
        table[np.repeat(np.arange(len(table), dtype=np.int32), np.diff(self.graph.starts)), self.graph.predicates] = (
            True
        )
        return table & self._links

    @cached_property
    def _follows(self) -> Mask:
        """Whether, anywhere in the graph, a step by the first predicate can be followed by one by the second."""
        return np.array([self._leaving[self._leaving[:, p ^ 1]].any(axis=0) for p in range(len(self._links))])

    def _possible(self, a: Rows, b: Rows, third: int | None = None) -> Mask:
        """Which two-predicate vectors have a reading that could lead from a to b, by the kinds of edge they have.

        Where a pair shares little, its nearest vector is noise, and most vectors stand for no path at all.
        """
        arriving = np.asarray(self._leaving[b].any(axis=0))[np.arange(len(self._links)) ^ 1]
        second = arriving if third is None else self._follows[:, third] & arriving[third]
        both = np.asarray(self._leaving[a].any(axis=0))[:, None] & self._follows & second
        p, q = _two_steps(len(both)).T
        possible = both[p, q] | both[q ^ 1, p ^ 1]
        possible[-1] = both[np.arange(len(both)), np.arange(len(both)) ^ 1].any()
        return np.asarray(possible)

    def _sources(self, third: int) -> Groups:
        """For each concept b, every y with y -third-> b."""
        return Groups(self.graph.starts, self.graph.neighbours).where(self.graph.predicates == third ^ 1)

    def _second_order_vectors(self, third: int) -> tuple[Words, Mask]:
        sources = self._sources(third)
        return superposed(self.vectors.semantic, sources), sources.sizes() > 0

    def _far_end(self, pathway: Pathway) -> tuple[Words, Words, Mask]:
        """What to bind to S(a), the table in which the result should be near b, and which of its rows exist."""
        semantic, context, predicates = self.vectors
        everything = np.ones(len(semantic), bool)
        if len(pathway) == 1:
            return predicates[pathway[0]], context, everything
        bound = predicates[pathway[0]] ^ predicates[pathway[1] ^ 1]
        if len(pathway) == 2:
            return bound, semantic, everything
        if self._direct:
            return bound ^ predicates[pathway[2]], context, everything
        return bound, *self._second_order(pathway[2])

    def score(self, pathways: list[Pathway], pairs: Pairs) -> Reals:
        """Each pair's sim, summed over the pathways."""
        total, near = np.zeros(len(pairs.a)), superposed(self.vectors.semantic, pairs.ends)
        for bound, table, exists in map(self._far_end, pathways):
            ends = pairs.ends.where(exists[pairs.ends.members])
            similarities = neighbours.paired(near ^ bound, superposed(table, ends), pairs.a, pairs.b)
            total += similarities * (ends.sizes() > 0)[pairs.b]
        return total

    def score_all(self, pathways: list[Pathway], group: Rows, *, as_object: bool = False) -> Reals:
        """The score of one group of concepts with every concept: as their a, or as their b."""
        semantic, cue = self.vectors.semantic, Groups(np.array([0, len(group)]), group)
        total = np.zeros(len(semantic))
        for bound, table, exists in map(self._far_end, pathways):
            if not as_object:
                total += neighbours.similarities(superposed(semantic, cue) ^ bound, table)[0] * exists
            elif exists[group].any():
                total += neighbours.similarities(superposed(table, cue.where(exists[group])) ^ bound, semantic)[0]
        return total

    def thirds(self, pairs: Pairs, preferred: list[int]) -> list[int]:
        """The last steps to try: those `preferred`, then those by which the most examples' targets are reached."""
        reached = Counter[int]()
        for b, count in Counter(pairs.b.tolist()).items():
            arrivals = (self.graph.predicates[slice(*self.graph.starts[m : m + 2])] for m in pairs.ends.group(b))
            reached.update(dict.fromkeys((np.unique(np.concatenate(list(arrivals))) ^ 1).tolist(), count))
        return sorted(
            filter(self._links.__getitem__, reached), key=lambda third: (third not in preferred, -reached[third], third)
        )[:_THIRDS]

    def nearest(self, pairs: Pairs, thirds: list[int] | None = None) -> Counter[Pathway]:
        """How many pairs have each pathway as their nearest: of two steps or, given `thirds`, of three."""
        semantic, _, predicates = self.vectors
        ends = superposed(semantic, pairs.ends)
        best: list[tuple[float, Pathway]] = [(-2.0, ())] * len(pairs.a)
        for last in [()] if thirds is None else [(third,) for third in thirds]:
            far, exists = self._before(pairs, *last) if last else (ends[pairs.b], np.ones(len(best), bool))
            for i in np.flatnonzero(exists):
                steps, similarities = two_step_similarities(ends[pairs.a[i]] ^ far[i], predicates)
                if last and self._direct:  # A predicate that comes twice cancels, and leaves a single step.
                    factors = np.column_stack([steps[:, 0], steps[:, 1] ^ 1])
                    similarities[(factors == last[0]).any(axis=1) | (factors[:, 0] == factors[:, 1])] = -2
                similarities[~self._possible(pairs.ends.group(pairs.a[i]), pairs.ends.group(pairs.b[i]), *last)] = -2
                row = similarities.argmax()
                best[i] = max(best[i], (similarities[row], (*steps[row].tolist(), *last)), key=lambda found: found[0])
        return Counter(pathway for _, pathway in best if pathway)

    def _before(self, pairs: Pairs, third: int) -> tuple[Words, Mask]:
        """For each pair, what stands in for S(y). The pair's own a is no y, or its direct edge would explain it."""
        if self._direct:
            far = superposed(self.vectors.context, pairs.ends)[pairs.b] ^ self.vectors.predicates[third]
            return far, np.ones(len(far), bool)
        sources, ends = self._sources(third), pairs.ends
        found = [
            np.setdiff1d(np.concatenate([sources.group(m) for m in ends.group(b)]), ends.group(a))
            for a, b in zip(pairs.a, pairs.b, strict=True)
        ]
        groups = Groups(np.cumsum([0, *map(len, found)]), np.concatenate(found))
        return superposed(self.vectors.semantic, groups), groups.sizes() > 0

    def having(self, pathway: Pathway, pairs: Pairs) -> int:
        """How many pairs the graph really joins by that pathway."""
        return paths.joined(self.graph, np.array(pathway), pairs.ends, *map(np.ascontiguousarray, (pairs.a, pairs.b)))

    def infer(self, pairs: Pairs, top: int, thirds: list[int] | None = None) -> list[Inferred]:
        """The commonest nearest pathways, each in the reading that the graph bears out best."""
        sample, found = pairs.take(slice(None, None, 1 + len(pairs.a) // 50)), []
        for pathway, votes in self.nearest(pairs, thirds).most_common(top):
            linking = (r for r in readings(pathway, len(self._links)) if self._links[list(r)].all())
            reading = max(linking, key=lambda r: self.having(r, sample))
            found.append(Inferred(reading, votes, self.having(reading, pairs)))
        return found
