"""The predications up to a year, with their years, as the ranker and the test of the future take them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from embeddings.timeline import Timeline
from kg.errors import PredigraphError
from kg.store import taxonomy
from kg.store.concepts import Concepts
from kg.store.history import History
from kg.store.predicates import Predicates

_STAND_IN_YEARS = 25


class Dated(NamedTuple):
    """Concepts and predicates are numbered among those in it, so that nothing later changes a number."""

    timeline: Timeline
    ids: list[str]
    predicates: Predicates
    real_years: bool
    """If not, each predication has a random one, so that a cut holds out a random share of them."""


def dated(concepts: Concepts, history: History, until: int | None, predicates: list[str] | None, seed: int) -> Dated:
    """With `until`, the hierarchy is left out, as all that is undated is. Without, undated evidence is the oldest."""
    edges = history.edges
    rows: NDArray[Any] = history.rows
    years: NDArray[Any] = history.years
    counts: NDArray[Any] = history.counts
    papers: NDArray[Any] = history.pmids
    real = bool(until) or (2 * counts.sum() > edges.counts.sum() and np.ptp(years) > 1)
    if not real:
        rows, counts, papers = np.arange(len(edges.counts), dtype=np.int32), edges.counts, np.zeros_like(edges.counts)
        years = np.random.default_rng(seed).integers(1, _STAND_IN_YEARS + 1, len(rows), np.int32)
    elif not until:
        undated = edges.counts - np.bincount(rows, counts, len(edges.counts)).astype(np.int64)
        extra = np.flatnonzero(undated > 0).astype(np.int32)
        order = np.argsort(np.concatenate([extra, rows]), kind="stable")
        oldest: list[NDArray[Any]] = [extra, np.full_like(extra, years.min()), undated[extra], np.zeros_like(extra)]
        columns = zip(oldest, (rows, years, counts, papers), strict=True)
        rows, years, counts, papers = (np.concatenate(pair)[order] for pair in columns)
    chosen = [edges.predicates.find(name) >> 1 for name in predicates or edges.predicates.names]
    kept = (years <= (until or 9999)) & np.isin(edges.triples[rows, 1], chosen)
    if not kept.any():
        raise PredigraphError(
            f"The graph has no predications{f' dated {until} or earlier' * bool(until)} to learn from."
        )
    used, rows = np.unique(rows[kept], return_inverse=True)
    triples = edges.triples[used]
    (members, ends), (kinds, numbers) = (
        np.unique(part, return_inverse=True) for part in (triples[:, ::2], triples[:, 1])
    )
    triples[:, ::2], triples[:, 1] = ends.reshape(-1, 2), numbers
    names = Predicates([edges.predicates.names[kind] for kind in kinds])
    branches = taxonomy.branches(concepts, [] if until else members.tolist())
    return Dated(
        Timeline(triples, rows.astype(np.int32), years[kept], counts[kept], papers[kept], branches),
        [concepts.ids[row] for row in members],
        names,
        bool(real),
    )
