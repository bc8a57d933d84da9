"""Predications with their years, and the graph as it stood at the end of one."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from embeddings.arrays import Counts, Reals, Rows
from embeddings.predications import Predications


class Timeline(NamedTuple):
    """`rows`, `years`, `counts` and `papers` are the evidence, item by item, sorted by predication and year."""

    triples: Rows
    rows: Rows
    years: Rows
    counts: Counts
    papers: Counts
    """PMIDs, or 0."""
    branches: Rows
    """Rows of a concept and a branch of the hierarchy that it is in."""

    @property
    def concepts(self) -> int:
        return int(self.triples[:, ::2].max()) + 1

    @property
    def first_years(self) -> Rows:
        return self.years[np.flatnonzero(np.diff(self.rows, prepend=-1))]

    def at(self, year: int) -> "Past":
        """Age is the share of the evidence that came later, so it means the same however fast the graph grew."""
        seen = self.years <= year
        rows, years, counts = self.rows[seen], self.years[seen], self.counts[seen]
        yearly = np.bincount(years, counts)
        ages = (1 - (yearly.cumsum() - yearly / 2) / yearly.sum())[years]
        firsts = np.flatnonzero(np.diff(rows, prepend=-1))
        lasts = np.append(firsts[1:], len(rows)) - 1
        recent = np.add.reduceat(counts * np.exp(-ages / 0.2), firsts)
        totals = np.add.reduceat(counts, firsts)
        cited = seen & (self.papers > 0)
        papers = np.unique(self.papers[cited], return_inverse=True)[1]
        mentions = np.column_stack([self.triples[self.rows[cited], ::2].ravel(), papers.repeat(2)]).astype(np.int32)
        triples = self.triples[rows[firsts]]
        return Past(self.concepts, triples, totals, ages[firsts], ages[lasts], recent, mentions, self.branches)


@dataclass(frozen=True)
class Past:
    concepts: int
    triples: Rows
    counts: Counts
    first_ages: Reals
    last_ages: Reals
    recent: Reals
    """The count, with older evidence weighing less."""
    mentions: Rows
    """Rows of a concept and a paper that says something of it."""
    branches: Rows

    @cached_property
    def known(self) -> NDArray[np.bool_]:
        return np.bincount(self.triples[:, ::2].ravel(), minlength=self.concepts) > 0

    @cached_property
    def directed(self) -> Rows:
        """Every predication from its subject, and then every one from its object: near end, predicate, far end."""
        s, p, o = self.triples.T
        return np.concatenate([np.column_stack([s, 2 * p, o]), np.column_stack([o, 2 * p + 1, s])])

    def predications(self) -> Predications:
        """In the numbers of the `known` concepts. A concept's types are the predicates that lead to it, since the
        types that it has today may come from later papers."""
        numbers = (np.cumsum(self.known) - 1).astype(np.int32)
        triples = np.column_stack([numbers[self.triples[:, 0]], self.triples[:, 1], numbers[self.triples[:, 2]]])
        used, kinds = np.unique(self.directed[:, 1], return_inverse=True)
        keys = np.unique(numbers[self.directed[:, 2]].astype(np.int64) * len(used) + kinds)
        return Predications(triples, self.counts, np.column_stack(np.divmod(keys, len(used))).astype(np.int32))
