"""The time-sliced test: what was known by a year, against what was reported after it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import Field
from threadpoolctl import threadpool_limits

from embeddings import ranker
from embeddings.embedded import Embedded
from embeddings.examples import Table
from kg.connection import Connection
from kg.drawing import Panel
from kg.evaluation.predications import estimate
from kg.evaluation.report import Result
from kg.evaluation.trial import BASELINES, Trial, scored, trained
from kg.progress import Progress
from kg.services.service import Text, Year
from kg.services.train import Seed
from kg.store.database import Row

_BINS = np.array([0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1])


def future(
    connection: Connection,
    progress: Progress,
    *,
    until: Year,
    predicate: Text = "TREATS",
    models: Annotated[Sequence[Literal["ranker", "esp", "psi", "skipgram"]], Field(min_length=1)] = ("ranker", "esp"),
    min_occurrences: Annotated[int, Field(ge=1)] = 5,
    seed: Seed = 0,
) -> Result:
    """How well what was known by a year ranks the pairs that were first reported after it, beside five baselines."""
    progress("Reading the graph", 0)
    trial = Trial.of(connection.view().graph, until, predicate, min_occurrences)
    figures, left_out = (
        defaultdict[tuple[str, str], list[tuple[float, float, float]]](list),
        {"ranker", "esp", "psi", "skipgram"} - set(models),
    )
    with threadpool_limits(1):
        vectors, model = trained(trial, seed, progress, "ranker" in models)
        for queries, scores in scored(trial, vectors, model):
            progress("Ranking", 0.7 + 0.3 * trial.queries.searchsorted(queries[0]) / len(trial.queries))
            for method in (name for name in scores if name.split()[0].rstrip(",") not in left_out):
                for test, found in trial.measured(queries, scores[method]):
                    figures[test, method].append(found)
        panels = [_reliability(trial, vectors, model)] if model else []
    rows = [row(test, method, found) for (test, method), found in sorted(figures.items(), key=lambda item: item[0][0])]
    summary: Row = {
        "until": until,
        "predicate": predicate,
        "queries": len(trial.queries),
        "new_pairs": int(trial.truth[trial.queries].sum()),
    }
    summary |= {"weight_of_signals": _weights(trial, vectors, model) if model else None}
    summary |= {
        "candidates": len(trial.signals.candidates),
        "ranker": "too little to learn from" if "ranker" in models and not model else None,
    }
    return Result(rows, [_panel(rows), *panels], summary)


def row(test: str, method: str, found: list[tuple[float, float, float]]) -> Row:
    precisions, *recalls = np.array(found).T
    hits = {f"hits_at_{depth}": float(recall.mean()) for depth, recall in zip((10, 100), recalls, strict=True)}
    return {"test": test, "model": method, "queries": len(found), **estimate("map", np.mean, precisions), **hits}


def _weights(trial: Trial, vectors: Embedded, model: ranker.Ranker) -> dict[str, float]:
    """Each kind of signal's share in telling apart the 300 most promising candidates of some queries."""
    spread = defaultdict[str, float](float)
    for table in Table.pieces(trial.signals, trial.queries[:: 1 + len(trial.queries) // 100], vectors):
        for i, open_ in enumerate(trial.signals.open(table.queries)):
            if len(columns := table.shortlist(i, open_, 300)):
                merged = defaultdict[str, np.ndarray](lambda: np.zeros(1))
                for kind, added in model.contributions(model.rank(table, i, columns).features).items():
                    merged[kind.split()[0]] = merged[kind.split()[0]] + added
                for kind, added in merged.items():
                    spread[kind] += float(added.std())
    return {kind: spread[kind] / sum(spread.values()) for kind in sorted(spread, key=lambda kind: -spread[kind])}


def _panel(rows: list[Row]) -> Panel:
    points = {
        row["model"]: [(10, row["hits_at_10"]), (100, row["hits_at_100"])] for row in rows if row["test"] == "all"
    }
    baselines = {name: points.pop(name) for name in BASELINES}
    return Panel("Later pairs found", "rows read", "share found", points, baselines, log_x=True)


def _reliability(trial: Trial, vectors: Embedded, model: ranker.Ranker) -> Panel:
    """On a sample of all concepts that could be asked about, whether or not they gained anything."""
    signals, sums = trial.signals, np.zeros((4, len(_BINS)))
    horizon = trial.until - ranker.cuts(trial.data.timeline)[0]
    truths = (signals.new_pairs(trial.later[trial.years <= trial.until + horizon]), trial.truth)
    for table in Table.pieces(signals, np.sort(np.random.default_rng(0).permutation(signals.askable)[:1500]), vectors):
        soon, ever = (truth[table.queries].toarray() for truth in truths)
        for i, open_ in enumerate(signals.open(table.queries)):
            chances = model.rank(table, i, columns := table.shortlist(i, open_, 300)).probabilities
            counted = (None, chances, soon[i, columns], ever[i, columns])
            sums += [np.bincount(np.digitize(chances, _BINS[1:-1]), weights, len(_BINS)) for weights in counted]
    stated, *came = sums[1:, sums[0] >= 20] / sums[0, sums[0] >= 20]
    lines = {
        name: [(x, y) for x, y in zip(stated.tolist(), shares.tolist(), strict=True) if y]
        for name, shares in zip((f"within {horizon} years, as stated", "in any later year"), came, strict=True)
    }
    exact = {"exact": [(x, x) for x in stated.tolist()]}
    return Panel("Reliability", "probability stated", "share reported later", lines, exact, log_x=True, log_y=True)
