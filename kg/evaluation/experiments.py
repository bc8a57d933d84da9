"""The experiments of Cohen and Widdows. Each trains once at the largest size, and measures every prefix."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import rankdata

from embeddings import binary, classification, neighbours, paths
from embeddings.arrays import Counts, Reals
from embeddings.pathways import Pairs, Pathway, Reasoner
from kg import files
from kg.connection import Connection
from kg.drawing import Panel
from kg.errors import PredigraphError
from kg.evaluation.predications import Plan, Trial, baseline, estimate, panel
from kg.evaluation.reference import Reference
from kg.evaluation.report import Result, points
from kg.progress import Progress
from kg.services import pathways, scoring
from kg.services.service import Text
from kg.store.database import Row
from kg.store.predicates import Predicates
from loaders import lists, semantic_vectors

_SAMPLE = 2000


def auroc(labels: Reals, scores: Reals) -> float:
    """By ranks, which is many times quicker to resample than a curve. A missing score counts as no lean."""
    positives = int(labels.sum())
    ranks = rankdata(np.nan_to_num(scores))[labels == 1].sum() - positives * (positives + 1) / 2
    return float(ranks / (positives * (len(labels) - positives))) if 0 < positives < len(labels) else np.nan


def spearman(a: Reals, b: Reals) -> float:
    return float(np.corrcoef(rankdata(a), rankdata(b))[0, 1]) if np.ptp(a) and np.ptp(b) else np.nan


def _f1(labels: Reals, scores: Reals) -> float:
    return float(2 * ((scores > 0) & (labels == 1)).sum() / ((scores > 0).sum() + labels.sum()))


def retrieval(connection: Connection, progress: Progress, **options: Any) -> Result:
    """How much of S(s) * P's nearest 10 the graph really says, for sampled predications of subjects seen 10 times."""
    trial = Trial.of(connection.view().graph, Plan(**options))
    data = trial.chosen.data
    weights = data.counts * (data.frequencies[data.triples[:, 0]] >= 10)
    if not weights.any():
        raise PredigraphError("No subject occurs 10 times, so there is nothing to sample.")
    s, p, _ = np.random.default_rng(trial.plan.seed).choice(data.triples, _SAMPLE, p=weights / weights.sum()).T
    scale = np.array([data.predicates * data.concepts, data.concepts, 1])
    known = data.triples @ scale

    def measured(found: list[Counts]) -> Row:
        asked = (s * scale[0] + p * scale[1])[:, None] + np.array(found)
        return estimate("precision_at_10", np.mean, np.isin(asked, known).mean(axis=1))

    popular = [
        np.bincount(data.triples[data.triples[:, 1] == q, 2], minlength=data.concepts) for q in range(data.predicates)
    ]
    tops = [neighbours.best(counts.astype(float), 10) for counts in popular]
    rows = [baseline("degree") | measured([tops[q] for q in p])]
    for key, vectors in trial.spaces(progress):
        found = neighbours.nearest(vectors.semantic[s] ^ vectors.predicates[2 * p], vectors.context, 10)
        rows.append(key | measured(list(found)))
    summary = {
        "sampled": _SAMPLE,
        "concepts": data.concepts,
        "direct_edges": "in training, since this measures recall of them",
    }
    return Result(rows, [panel("Retrieval", rows, "precision_at_10")], summary)


def _prepared(
    connection: Connection, file: Path, id_map: Path | None, hold_out: bool, options: Row, *, ratings: bool = False
) -> tuple[Trial, Counts, Reals, Row]:
    graph, plan = connection.view().graph, Plan(**options)
    reference = Reference.read(graph.concepts, file, id_map, ratings=ratings)
    trial = Trial.of(graph, plan, reference.pairs if hold_out else ())
    pairs, values, summary = reference.covered(trial)
    return (
        trial,
        pairs,
        values,
        summary | {"direct_edges": "held out" if hold_out else "in training; hold_out removes them"},
    )


def similarity(
    connection: Connection,
    progress: Progress,
    *,
    reference: Path,
    id_map: Path | None = None,
    hold_out: bool = False,
    **options: Any,
) -> Result:
    """Spearman's correlation of the similarity of two concepts' semantic vectors with people's ratings of the pair."""
    trial, pairs, ratings, summary = _prepared(connection, reference, id_map, hold_out, options, ratings=True)
    rows = [baseline(name) | estimate("spearman", spearman, ratings, s) for name, s in trial.baselines(pairs).items()]
    for key, vectors in trial.spaces(progress):
        rows.append(key | estimate("spearman", spearman, ratings, binary.similarity(*vectors.semantic[pairs.T])))
    return Result(rows, [panel("Similarity", rows, "spearman")], summary)


def analogy(
    connection: Connection,
    progress: Progress,
    *,
    reference: Path,
    predicate: Text | None = None,
    examples: Path | None = None,
    id_map: Path | None = None,
    hold_out: bool = False,
    **options: Any,
) -> Result:
    """Discovery by Analogy: how well one predicate, or pathways of two and three, tell positive pairs from negative.

    Pathways are inferred from examples, by default the predicate's edges, and never from a tested pair.
    """
    trial, pairs, labels, summary = _prepared(connection, reference, id_map, hold_out, options)
    data, predicates = trial.chosen.data, Predicates(trial.chosen.predicates)
    directed = predicates.find(predicate or _usual_predicate(connection, trial, pairs[labels == 1]))
    shown = data.triples[data.triples[:, 1] == directed >> 1][:, :: -2 if directed & 1 else 2].astype(np.int64)
    if examples:
        given = Reference.read(connection.view().graph.concepts, examples, id_map)
        shown = given.places(trial)[np.array(given.values) != 0]
    tested = np.isin(np.sort(shown) @ [data.concepts, 1], np.sort(pairs) @ [data.concepts, 1])
    shown = np.random.default_rng(trial.plan.seed).permutation(shown[~tested & (shown >= 0).all(axis=1)])[:500]
    if not len(shown):
        raise PredigraphError("No example pair is left once the tested ones are set apart.")

    graph = paths.adjacency(data.triples, data.concepts)
    rows = [
        baseline(n) | {"predicates": None} | estimate("auroc", auroc, labels, s)
        for n, s in trial.baselines(pairs).items()
    ]
    ways = ("one", "two", "two and three", "two and direct three")
    for key, vectors in trial.spaces(progress):
        second, direct = (
            Reasoner(vectors, lambda: graph, predicates.affirming, direct=choice) for choice in (False, True)
        )
        longer, straight = (pathways.borne_out(reason, predicates, Pairs.of(shown)) for reason in (second, direct))
        followed: list[tuple[Reasoner, list[Pathway]]] = [
            (second, [(directed,)]),
            (second, [p for p in longer if len(p) == 2]),
            (second, longer),
            (direct, straight),
        ]
        for way, (reason, steps) in zip(ways, followed, strict=True):
            rows.append(
                key
                | {"predicates": way}
                | estimate("auroc", auroc, labels if steps else labels[:0], reason.score(steps, Pairs.of(pairs)))
            )
    summary |= {"predicate": predicates.name(directed), "examples": len(shown)}
    return Result(rows, [panel(f"Predicates: {way}", rows, "auroc", predicates=way) for way in ways], summary)


def _usual_predicate(connection: Connection, trial: Trial, positives: Counts) -> str:
    graph = connection.view().graph
    rows, edges = np.array([graph.concepts.row_of_id[id_] for id_ in trial.chosen.ids])[positives], graph.edges()
    links = Counter(p for a, b in rows for p in edges.triples[edges.between(a, b), 1].tolist())
    if not links:
        raise PredigraphError("No positive pair has an edge to show what the pairs mean; name the predicate.")
    return edges.predicates.names[int(links.most_common(1)[0][0])]


def classification_(
    connection: Connection,
    progress: Progress,
    *,
    reference: Path,
    vectors: Path | None = None,
    method: scoring.Method = "nearest",
    id_map: Path | None = None,
    hold_out: bool = False,
    **options: Any,
) -> Result:
    """Classification by Analogy, leaving out in turn each pair, each drug and each outcome."""
    if vectors:
        return _published(reference, vectors, Plan(**options) if "dimensions" in options else None)
    trial, pairs, labels, summary = _prepared(connection, reference, id_map, hold_out, options)
    rows = [
        baseline(name) | {"leave_out": None, "f1": None} | estimate("auroc", auroc, labels, scores)
        for name, scores in trial.baselines(pairs).items()
    ]
    ways: tuple[scoring.LeaveOut, ...] = ("pair", "drug", "outcome")
    for key, space in trial.spaces(progress):
        for way in ways:
            scores = scoring.verdicts(space.semantic, Pairs.of(pairs), labels.astype(np.int64), method, way).scores
            rows.append(key | {"leave_out": way, "f1": _f1(labels, scores)} | estimate("auroc", auroc, labels, scores))
    return Result(rows, [panel(f"Leaving out the {way}", rows, "auroc", leave_out=way) for way in ways], summary)


def _published(reference: Path, file: Path, plan: Plan | None) -> Result:
    """Leave-one-out nearest neighbour on ready-made pair vectors, which `reference` labels by key."""
    vectors, labelled = files.read(semantic_vectors.read, file), files.read(lists.labelled_keys, reference)
    keys = [key for key in vectors if key in labelled]
    labels = np.array([labelled[key] for key in keys])
    if set(labels) != {0, 1} or vectors[keys[0]].dtype != np.uint64:
        raise PredigraphError("This needs binary vectors, with keys of both labels.")
    table, rows = np.stack([vectors[key] for key in keys]), []
    for words in sorted({min(size // 64, table.shape[1]) for size in plan.dimensions} if plan else {table.shape[1]}):
        found = classification.by_neighbours(np.ascontiguousarray(table[:, :words]), labels, np.arange(len(keys)))
        f1 = _f1(labels, labels[found.nearest])
        rows.append({"dimensions": 64 * words, "f1": f1} | estimate("auroc", auroc, labels, found.scores))
    lines = {"AUROC": points(rows, "dimensions", "auroc", "low", "high"), "F1": points(rows, "dimensions", "f1")}
    return Result(
        rows, [Panel(file.name, "bits", "", lines, log_x=True)], {"pairs": len(labelled), "covered": len(keys)}
    )
