"""Training the ranker: freeze the dated predications, embed each cut, fit each directed predicate, publish."""

import numpy as np
from threadpoolctl import threadpool_limits

from embeddings import examples, ranker
from embeddings.embedded import Embedded, embed
from embeddings.predications import Progress
from embeddings.signals import Signals
from embeddings.timeline import Past, Timeline
from kg.errors import PredigraphError
from kg.store import archives, formats, rankers
from kg.store.archives import pack, unpack
from kg.store.concepts import Concepts
from kg.store.database import Row
from kg.store.edges import Edges
from kg.store.history import History
from kg.store.memo import Memo
from kg.store.models import PARTS
from kg.store.predicates import NEGATION, Predicates
from kg.training.dated import Dated, dated
from kg.training.publish import switch
from kg.training.task import Outcome, Stage, Task

FREEZE, EMBED, FIT, PUBLISH = range(4)
MOST_PREDICATES = 12
_FIRST = ("TREATS", "CAUSES", "PREVENTS")
_slices = Memo(1)  # A process that fits several predicates of a job reads its data once.

Slice = tuple[Past, Embedded]


def run(task: Task) -> Outcome:
    with threadpool_limits(1):
        return {FREEZE: _freeze, EMBED: _embed, FIT: _fit, PUBLISH: _publish}[task.stage](task)


def learnable(data: Dated, cuts: list[int], asked: list[int]) -> list[int]:
    """Those of the directed predicates that gained enough open pairs after the cuts, and had some before them."""
    pasts = [data.timeline.at(cut) for cut in cuts]

    def gained(past: Past, directed: int) -> int:
        signals = Signals(past, directed, data.predicates.settling(directed))
        return int(signals.new_pairs(data.timeline.triples).sum()) if len(signals.subjects) > 1 else -1

    counts = {p: [gained(past, 2 * p) for past in pasts] for p in {directed >> 1 for directed in asked}}
    enough = {p for p, n in counts.items() if n and n[0] > 0 and min(n) >= 0 and max(n) >= ranker.FEWEST_POSITIVES}
    return [directed for directed in asked if directed >> 1 in enough]


def fit(
    timeline: Timeline, slices: list[Slice], predicates: Predicates, directed: int, seed: int, progress: Progress
) -> ranker.Fitted:
    found = [
        examples.sample(
            Signals(past, directed, predicates.settling(directed)), vectors, timeline, seed, lambda _: progress(0.2)
        )
        for past, vectors in slices
    ]
    return ranker.fit(found[0][0], [sampled for _, sampled in found], seed, lambda done: progress(0.5 + done / 2))


def _freeze(task: Task) -> Outcome:
    database, given = task.database, task.settings
    with database.exclusive():
        revision, concepts = database.read("graph.stamp")[0]["revision"], Concepts(database)
        history = History.read(database, Edges.read(database, concepts, check=task.check), by_paper=True)
    data = dated(concepts, history, given.get("until"), given.get("predicates"), given["seed"])
    timeline, names = data.timeline, data.predicates.names
    uses, cuts = np.bincount(timeline.triples[:, 1]), ranker.cuts(timeline)
    affirming = (p for p, name in enumerate(names) if not name.startswith(NEGATION))
    tried = sorted(affirming, key=lambda p: (names[p] not in _FIRST, -uses[p]))[:MOST_PREDICATES]
    if not (served := learnable(data, cuts, [2 * p + inverse for p in tried for inverse in (0, 1)])):
        raise PredigraphError(
            f"There is too little to learn a ranker from: no predicate gains {ranker.FEWEST_POSITIVES} pairs of known "
            "concepts in the later part of the data. `kg discover` uses ESP instead, which `kg train esp` makes."
        )
    task.save("data", {**timeline._asdict(), "ids": pack(data.ids), "predicates": pack(names)})
    last = int(timeline.years.max())
    facts: Row = {
        "revision": revision,
        "concepts": len(data.ids),
        "predications": len(timeline.triples),
        "settings": given,
    }
    facts |= {
        "serves": list(map(data.predicates.name, served)),
        "cuts": [*cuts, last],
        "horizon": (last - cuts[0]) * data.real_years,
    }
    stages = [
        Stage("Embedding each cut", len(cuts) + 1, 1),
        Stage("Learning", len(served), len(served) / 2),
        Stage("Storing it", 1, 0.2),
    ]
    return Outcome(stages, facts)


def _frozen(task: Task) -> tuple[Timeline, Predicates]:
    data = formats.ranker_arrays(task.saved(FREEZE, "data")[0])
    return Timeline(*map(data.__getitem__, Timeline._fields)), Predicates(unpack(data["predicates"]))


def _embed(task: Task) -> Outcome:
    past = _frozen(task)[0].at(task.facts["cuts"][task.place])
    task.save(f"vectors {task.place}", embed(past, task.settings["seed"], task.progress)._asdict())
    return Outcome()


def _fit(task: Task) -> Outcome:
    def read() -> tuple[Timeline, list[Slice], Predicates]:
        timeline, predicates = _frozen(task)
        cuts = enumerate(task.facts["cuts"][:-1])
        return (
            timeline,
            [(timeline.at(cut), Embedded(**task.saved(EMBED, f"vectors {n}")[0])) for n, cut in cuts],
            predicates,
        )

    timeline, slices, predicates = _slices.get((task.job["id"], task.job["created"]), read)
    directed = predicates.find(task.facts["serves"][task.place])
    task.save("fitted", fit(timeline, slices, predicates, directed, task.settings["seed"], task.progress)._asdict())
    return Outcome()


def _publish(task: Task) -> Outcome:
    arrays = task.saved(FREEZE, "data")[0] | task.saved(EMBED, f"vectors {len(task.facts['cuts']) - 1}")[0]
    arrays |= {
        f"{name} {n}": array for n, fitted in enumerate(task.saved(FIT, "fitted")) for name, array in fitted.items()
    }
    task.database.write("jobs.hold", job=task.job["id"], properties=[PARTS])
    rankers.write(task.database, task.job["id"], archives.pieces(arrays))
    return switch(task, {})
