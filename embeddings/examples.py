"""Pairs with their signals: a table of them to rank, and a sample of them to learn from."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from embeddings import neighbours
from embeddings.arrays import Counts, Floats, Reals
from embeddings.embedded import Embedded
from embeddings.predications import Progress
from embeddings.signals import PROMISE, Signals
from embeddings.timeline import Timeline

FEWEST_QUERIES, MOST_QUERIES, PAIRS = 400, 1500, 30_000_000
"""A slice asks about as many concepts as make so many pairs, within those bounds."""

SHORTLIST = 5000
_MOST_POSITIVES = 50
_NEGATIVES, _NEGATIVES_FOR_A_POSITIVE = 30, 10


class Table(NamedTuple):
    """Some queries against all candidates."""

    signals: Signals
    queries: Counts
    pairs: dict[str, Floats]

    @classmethod
    def pieces(cls, signals: Signals, queries: Counts, vectors: Embedded) -> Iterator["Table"]:
        step = int(np.clip(2_000_000 // signals.past.concepts, 1, 64))
        for some in (queries[first : first + step] for first in range(0, len(queries), step)):
            yield cls(signals, some, signals.of_pairs(some, vectors))

    @property
    def names(self) -> list[str]:
        return [*self.pairs, *self.signals.of_candidates, *self.signals.of_subjects]

    def features(self, names: list[str], rows: Counts, columns: Counts) -> Floats:
        def signal(name: str) -> Floats:
            if name in self.pairs:
                return self.pairs[name][rows, columns]
            if name in self.signals.of_candidates:
                return self.signals.of_candidates[name][columns]
            return self.signals.of_subjects[name][self.queries[rows]]

        return np.stack(list(map(signal, names)), dtype=np.float32).T

    def shortlist(self, row: int, wanted: NDArray[np.bool_], most: int = SHORTLIST) -> Counts:
        columns = np.flatnonzero(wanted)
        return np.sort(columns[neighbours.best(self.pairs[PROMISE][row, columns], most)])


class Examples(NamedTuple):
    features: Floats
    labels: NDArray[np.bool_]
    weights: Reals
    """How many pairs each stands for."""
    queries: Counts
    positives: Counts
    """How many its query has."""

    @classmethod
    def joined(cls, parts: "list[Examples]") -> "Examples":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def where(self, kept: NDArray[np.bool_]) -> "Examples":
        columns: list[Any] = [column[kept] for column in self]
        return Examples(*columns)


def sample(
    signals: Signals, vectors: Embedded, timeline: Timeline, seed: int, progress: Progress
) -> tuple[list[str], Examples]:
    """The pairs that were linked after the cut, and others drawn by their promise, with the names of the features.

    Concepts that gained nothing are sampled too, or every probability would be too high.
    """
    generator, truth = np.random.default_rng(seed), signals.new_pairs(timeline.triples)
    gained, eligible = np.diff(truth.indptr), signals.askable
    standing, chosen = np.zeros(len(gained)), []
    asked = int(np.clip(PAIRS // len(signals.candidates), FEWEST_QUERIES, MOST_QUERIES))
    for group, most in ((eligible[gained[eligible] > 0], asked), (eligible[gained[eligible] == 0], asked // 5)):
        chosen.append(generator.permutation(group)[:most])
        standing[group] = max(1, len(group) / most)
    queries, parts, names = np.sort(np.concatenate(chosen)), list[Examples](), list[str]()
    for table in Table.pieces(signals, queries, vectors):
        labels, positives, names = truth[table.queries].toarray(), gained[table.queries, None], table.names
        negatives = _NEGATIVES + _NEGATIVES_FOR_A_POSITIVE * positives.clip(max=_MOST_POSITIVES)
        chance = np.where(labels, _MOST_POSITIVES / positives.clip(1), negatives * table.pairs[PROMISE]).clip(max=1)
        rows, columns = np.nonzero((generator.random(chance.shape) < chance) & signals.open(table.queries))
        own, features = table.queries[rows], table.features(names, rows, columns)
        parts.append(Examples(features, labels[rows, columns], standing[own] / chance[rows, columns], own, gained[own]))
        progress(float(np.searchsorted(queries, table.queries[-1])) / len(queries))
    return names, Examples.joined(parts)
