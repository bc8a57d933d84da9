"""The graph cut at a year: what is asked, what came true, and what each method makes of the past."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from embeddings import neighbours, ranker
from embeddings.arrays import Counts, Rows
from embeddings.embedded import Embedded, embed
from embeddings.examples import Table
from embeddings.signals import Signals
from kg.errors import PredigraphError
from kg.progress import Progress
from kg.store.history import History
from kg.store.predicates import Predicates
from kg.store.snapshot import Snapshot
from kg.training import ranker_job
from kg.training.dated import Dated, dated

DEPTH, POPULAR, RECENT_YEARS = 1000, 100, 5
MOST_QUERIES = 3000
BASELINES = ("popularity", "recent reports", "recent popularity", "damped paths", "EASE")


class Trial(NamedTuple):
    """Nothing but `later`, `years`, `truth` and the choice of `queries` comes from after the cut."""

    until: int
    data: Dated
    signals: Signals
    queries: Counts
    later: Rows
    years: Rows
    """The predicate's later reports of known concepts, and the year of each."""
    truth: sparse.csr_array
    studied: Counts
    """Each concept's occurrences."""

    @classmethod
    def of(cls, graph: Snapshot, until: int, predicate: str, min_occurrences: int = 5) -> "Trial":
        history = History.read(graph.database, edges := graph.edges(), by_paper=True)
        data = dated(graph.concepts, history, until, None, 0)
        directed = Predicates(data.predicates.names, f"The graph of {until}").find(predicate)
        signals = Signals(past := data.timeline.at(until), directed, data.predicates.settling(directed))
        places = np.full(len(graph.concepts), -1, np.int32)
        places[[graph.concepts.row_of_id[id_] for id_ in data.ids]] = np.arange(len(data.ids))
        reports = edges.triples[history.rows]
        ends, own = places[reports[:, ::2]], reports[:, 1] == edges.predicates.find(predicate) >> 1
        kept = own & (history.years > until) & (ends >= 0).all(axis=1)
        truth = signals.new_pairs(later := np.insert(ends[kept], 1, directed >> 1, axis=1))
        studied = np.bincount(past.directed[:, 0], np.tile(past.counts, 2), past.concepts).astype(np.int64)
        queries = np.flatnonzero((np.diff(truth.indptr) > 0) & (studied >= min_occurrences))
        if not len(queries):
            raise PredigraphError(f"No concept that was known by {until} gains a {predicate} link after it.")
        queries = np.sort(np.random.default_rng(0).permutation(queries)[:MOST_QUERIES])
        return cls(until, data, signals, queries, later, history.years[kept], truth, studied)

    def measured(self, queries: Counts, scores: NDArray[Any]) -> Iterator[tuple[str, tuple[float, float, float]]]:
        """For each query and each test that it is in: its average precision, and its recall at 10 and at 100."""
        popularity, little = self.signals.of_candidates["popularity/own"], np.median(self.studied[self.queries])
        obscure = ~np.isin(np.arange(len(popularity)), neighbours.best(popularity, POPULAR))
        shuffled = np.random.default_rng(0).permutation(len(popularity))  # So that no tie is broken by an id.
        for query, own, open_, true in zip(
            queries, scores, self.signals.open(queries), self.truth[queries].toarray(), strict=True
        ):
            tests = {"all": open_, "unpopular targets": open_ & obscure} | (
                {"little studied": open_} if self.studied[query] <= little else {}
            )
            for test, shown in tests.items():
                if found := int((true & shown).sum()):
                    columns = shuffled[shown[shuffled]]
                    ranks = 1 + np.flatnonzero(true[columns[neighbours.best(own[columns], DEPTH)]])
                    precision = (np.arange(1, len(ranks) + 1) / ranks).sum() / found
                    yield test, (precision, (ranks <= 10).sum() / found, (ranks <= 100).sum() / found)


def trained(trial: Trial, seed: int, progress: Progress, learn: bool) -> tuple[Embedded, ranker.Ranker | None]:
    """Exactly as `kg train ranker --until` would."""
    data, directed = trial.data, trial.signals.predicate
    cuts = ranker.cuts(data.timeline) if learn else []
    learn = bool(ranker_job.learnable(data, cuts, [directed]))
    pasts = [trial.signals.past, *map(data.timeline.at, cuts * learn)]
    with ThreadPoolExecutor(min(3, os.cpu_count() or 1)) as pool:
        vectors = list(pool.map(lambda past: embed(past, seed, lambda _: progress("Embedding each cut", 0.1)), pasts))
    if not learn:
        return vectors[0], None
    slices = list(zip(pasts[1:], vectors[1:], strict=True))
    fitted = ranker_job.fit(
        data.timeline, slices, data.predicates, directed, seed, lambda done: progress("Learning", 0.2 + done / 2)
    )
    return vectors[0], ranker.Ranker(fitted)


def scored(
    trial: Trial, vectors: Embedded, model: ranker.Ranker | None
) -> Iterator[tuple[Counts, dict[str, NDArray[Any]]]]:
    """Some queries, with every method's scores for all candidates."""
    signals, timeline = trial.signals, trial.data.timeline

    def pairs_of_candidates(rows: NDArray[Any]) -> Counts:
        own = (triples := timeline.triples[rows])[triples[:, 1] == signals.predicate >> 1]
        return np.bincount(own[:, 0 if signals.predicate & 1 else 2], minlength=timeline.concepts)[signals.candidates]

    since = trial.until - RECENT_YEARS
    reported, gained = np.unique(timeline.rows[timeline.years > since]), timeline.first_years > since
    counts: list[NDArray[Any]] = [
        signals.of_candidates["popularity/own"],
        *map(pairs_of_candidates, (reported, gained)),
    ]
    for table in Table.pieces(signals, trial.queries, vectors):
        shape, pairs = (len(table.queries), len(signals.candidates)), table.pairs
        scores: dict[str, NDArray[Any]] = {name: np.zeros(shape) for name in ("ranker", "ranker, novel") if model}
        for row, open_ in enumerate(signals.open(table.queries) if model else []):
            assert model
            found = model.rank(table, row, columns := table.shortlist(row, open_))
            scores["ranker"][row, columns], scores["ranker, novel"][row, columns] = (
                found.probabilities,
                1 + found.novelty,
            )
        scores |= {"esp": pairs["esp/"], "psi neighbours": pairs["psi/ new"], "skipgram": pairs["skipgram/"]}
        popular = (np.broadcast_to(own, shape) for own in counts)
        yield (
            table.queries,
            scores | dict(zip(BASELINES, (*popular, pairs["paths/three"], pairs["ease/"]), strict=True)),
        )
