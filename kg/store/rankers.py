"""A ranker: a `(:Model)` whose `(:ModelPart)` nodes hold all that it saw and learned, so it needs no other model."""

import numpy as np

from embeddings.arrays import Rows
from embeddings.embedded import Embedded
from embeddings.ranker import Fitted, Ranker
from embeddings.signals import Signals
from embeddings.timeline import Timeline
from kg.store import archives, formats, models
from kg.store.concepts import Concepts
from kg.store.database import Database
from kg.store.memo import Memo
from kg.store.predicates import Predicates


def write(database: Database, job: int, pieces: list[bytes]) -> None:
    for piece, data in enumerate(pieces):
        database.write("models.save_part", job=job, piece=piece, data=[data])


class StoredRanker:
    def __init__(self, database: Database, concepts: Concepts, job: int) -> None:
        parts = database.read("models.parts", job=job)
        self.node = models.node_of(database, job)  # Parts are removed only after their model, so all were there.
        self._arrays = arrays = formats.ranker_arrays(archives.opened(row["data"] for row in parts))
        self.predicates = Predicates(archives.unpack(arrays["predicates"]), f"The model '{self.node['name']}'")
        self.vectors = Embedded(*map(arrays.__getitem__, Embedded._fields))
        self._past = Timeline(*map(arrays.__getitem__, Timeline._fields)).at(self.node["cuts"][-1])
        self.rows: Rows = np.array(
            [concepts.row_of_id.get(id_, -1) for id_ in archives.unpack(arrays["ids"])], np.int32
        )
        """The row in `concepts` of each of its own, or -1 for one that is gone."""
        self.places = np.full(len(concepts), -1, np.int32)
        self.places[self.rows[self.rows >= 0]] = np.flatnonzero(self.rows >= 0)
        self._served = Memo(6)

    def serving(self, predicate: str) -> tuple[Signals, Ranker]:
        def prepare() -> tuple[Signals, Ranker]:
            directed, number = self.predicates.find(predicate), self.node["serves"].index(predicate)
            fitted = Fitted(*(self._arrays[f"{name} {number}"] for name in Fitted._fields))
            return Signals(self._past, directed, self.predicates.settling(directed)), Ranker(fitted)

        return self._served.get(predicate, prepare)
