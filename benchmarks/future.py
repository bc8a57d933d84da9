"""The ranker on the future task, beside the baselines at several cuts, and beside PyKEEN if it is installed."""

import importlib.util
import time
from collections import defaultdict
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.harness import OPEN_GRAPH, duration, median, peak_memory, row, settle, workers
from kg.evaluation.trial import BASELINES, Trial, scored, trained
from kg.progress import silent

UNTIL = 2012
TASKS = [
    ("TREATS", UNTIL),
    ("TREATS", 2005),
    ("TREATS", 2016),
    ("TREATS-INV", UNTIL),
    ("CAUSES", UNTIL),
    ("INHIBITS", UNTIL),
]


def mean_precisions(trial, scores):
    found = defaultdict(list)
    for queries, methods in scores:
        for name, own in methods.items():
            for test, figures in trial.measured(queries, own):
                found[test, name].append(figures[0])
    return {key: np.mean(precisions) for key, precisions in found.items()}


@threadpool_limits.wrap(1)
def beside_baselines(trial, name):
    scores = scored(trial, *trained(trial, 0, silent, True))
    found = mean_precisions(trial, ((queries, {m: own[m] for m in ("ranker", *BASELINES)}) for queries, own in scores))
    for test in ("all", "little studied", "unpopular targets"):
        ours, others = found[test, "ranker"], ", ".join(f"{other} {found[test, other]:.4f}" for other in BASELINES)
        row(f"MAP, {name} after {trial.until}, {test}", f"{ours:.4f}", others, ours / found[test, "recent popularity"])
    return found["all", "ranker"]


def by_pykeen(trial, name, budget):
    """Trained for at least `budget` seconds. It is given its best epoch on the test years, which favours it."""
    import torch
    from pykeen.models import model_resolver
    from pykeen.training import SLCWATrainingLoop
    from pykeen.triples import CoreTriplesFactory

    past, signals = trial.signals.past, trial.signals
    triples = CoreTriplesFactory.create(torch.as_tensor(past.triples, dtype=torch.long))
    loss = (
        {"loss": "nssa", "loss_kwargs": {"margin": 6}}
        if name != "ComplEx"
        else {"loss": "crossentropy", "entity_initializer": "xavier_uniform", "regularizer": None}
    )
    model = model_resolver.make(name, triples_factory=triples, embedding_dim=64, random_seed=0, **loss)
    loop = SLCWATrainingLoop(
        model=model,
        triples_factory=triples,
        optimizer_kwargs={"lr": 0.02},
        negative_sampler_kwargs={"num_negs_per_pos": 8},
        automatic_memory_optimization=False,
    )
    asked = torch.as_tensor(np.column_stack([trial.queries, np.full(len(trial.queries), signals.predicate >> 1)]))
    spent, epochs, best = 0, 0, 0
    while spent < budget:
        started, epochs = time.perf_counter(), epochs + 2
        loop.train(triples, num_epochs=epochs, batch_size=2048, continue_training=epochs > 2, use_tqdm=False)
        spent += time.perf_counter() - started
        with torch.no_grad():
            scores = torch.cat(
                [model.predict_t(some, tails=torch.as_tensor(signals.candidates)) for some in asked.split(8)]
            )
        best = max(best, mean_precisions(trial, [(trial.queries, {name: scores.numpy()})])["all", name])
    return best, f"{epochs} epochs, {spent:.0f} s"


def run(graph):
    graph.load(OPEN_GRAPH)
    graph.train("esp")
    settle(graph)
    taken, peak = peak_memory(partial(graph.train, "ranker", until=UNTIL), workers(graph))
    row("`kg train ranker --until 2012`", f"{taken:.0f} s, {peak / 2**20:.0f} MB in the largest process")
    for concept in ("metformin", "MESH:D056486"):
        ask = partial(graph.cypher, "CALL kg.discover($concept) YIELD probability RETURN probability", concept=concept)
        row(f"`CALL kg.discover('{concept}')` with it", duration(median(ask, 50, 20)))
    trials = [Trial.of(graph.view().graph, until, predicate) for predicate, until in TASKS]
    ours, *_ = (beside_baselines(trial, predicate) for trial, (predicate, _) in zip(trials, TASKS, strict=True))
    for name in ("TransE", "ComplEx", "RotatE") if importlib.util.find_spec("pykeen") else ():
        theirs, how = by_pykeen(trials[0], name, taken)
        row("MAP on TREATS", f"{ours:.4f}", f"PyKEEN's {name}, {how}: {theirs:.4f}", ours / theirs)
