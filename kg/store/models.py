"""Models: a `(:Model)` node, and two vectors on each concept that it knows."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embeddings import associations, neighbours
from embeddings.arrays import Counts, Floats, Reals, Rows, Words
from embeddings.groups import Groups, superposed
from kg.errors import PredigraphError
from kg.store.concepts import Concepts
from kg.store.database import Database, Row, in_parallel
from kg.store.edges import Years
from kg.store.memo import Memo
from kg.store.predicates import Predicates

PAGE_BYTES = 1 << 22
PARTS = "(parts)"
"""What a job holds, in place of the names of vectors, if its model is in `(:ModelPart)` nodes."""


class ReplacedError(PredigraphError):
    """The version that was being read is gone."""


def property_names(name: str, version: int) -> dict[str, str]:
    return {role: f"{name}_v{version}_{role}" for role in ("semantic", "context")}


def listed(database: Database) -> list[Row]:
    return [row["model"] for row in database.read("models.all")]


def delete(database: Database, names: list[str]) -> None:
    """The vectors are taken off the concepts later, by a worker."""
    database.write("models.delete", names=names)


def write_vectors(
    database: Database, properties: dict[str, str], ids: list[str], semantic: NDArray[Any], context: NDArray[Any]
) -> None:
    if semantic.dtype == np.float32:
        query, columns = "models.write_real_vectors", [semantic.tolist(), context.tolist()]
    else:
        query, columns = "models.write_vectors", [list(map(np.ndarray.tobytes, table)) for table in (semantic, context)]
    database.write(query, rows=list(zip(ids, *columns, strict=True)), **properties)


def create_vector_index(database: Database, property_: str, dimensions: int) -> None:
    """The index has the property's name. It is there for users' own Cypher: the product's answers are exact."""
    database.define("models.create_vector_index", property_, dimensions=dimensions)


def drop_vector_indexes(database: Database, properties: list[str]) -> None:
    for name in properties:
        database.define("models.drop_vector_index", name)


@dataclass(frozen=True)
class Model:
    """A model in memory. Its tables have a row for each concept that it knows, in the order of their ids."""

    node: Row
    concepts: Concepts
    rows: Rows
    """The row in `concepts` of each of the model's rows."""
    semantic: NDArray[Any]
    stored_context: NDArray[Any]
    derived: Memo = field(default_factory=lambda: Memo(32))
    """For whatever a service works out from this version. It goes when the version does."""

    @classmethod
    def read(cls, database: Database, concepts: Concepts, job: int) -> "Model":
        node = node_of(database, job)
        properties = {role: node[f"{role}_property"] for role in ("semantic", "context")}
        binary = "predicate_vectors" in node
        width, dtype = (node["dimensions"] // 64, np.uint64) if binary else (node["dimensions"], np.float32)
        tables = {role: np.empty((node["concepts"], width), dtype) for role in properties}
        step, rows, filled = max(1, PAGE_BYTES // (16 * width)), [np.empty(0, np.int32)], 0

        def page(first: int) -> Row:
            return database.read(
                "models.read_vectors", nodes=concepts.nodes[first : first + step].tolist(), **properties
            )[0]

        for columns in in_parallel(page, range(0, len(concepts), step)):
            rows.append(concepts.rows_of_nodes(np.array(columns["node"], np.int64)))
            for role, table in tables.items():
                vectors = np.frombuffer(b"".join(columns[role]), dtype) if binary else np.array(columns[role], dtype)
                table[filled : filled + len(rows[-1])] = vectors.reshape(-1, width)
            filled += len(rows[-1])
        node_of(database, job)  # Vectors are removed only after their model, so all of them were there.
        return cls(node, concepts, np.concatenate(rows), tables["semantic"][:filled], tables["context"][:filled])

    @property
    def context(self) -> NDArray[Any]:
        if self.settings.get("semantic_only"):
            raise PredigraphError(f"The model '{self.name}' was imported without context and predicate vectors.")
        return self.stored_context

    @property
    def name(self) -> str:
        return str(self.node["name"])

    @property
    def kind(self) -> str:
        return str(self.node["kind"])

    @cached_property
    def settings(self) -> Row:
        return dict(json.loads(self.node["settings"]))

    @property
    def years(self) -> Years | None:
        return Years.between(None, self.settings.get("until"))

    @cached_property
    def predicates(self) -> Predicates:
        return Predicates(self.node["predicates"], f"The model '{self.name}'")

    @cached_property
    def predicate_vectors(self) -> Words:
        return np.frombuffer(self.node["predicate_vectors"], np.uint64).reshape(-1, self.semantic.shape[1]).copy()

    @cached_property
    def places(self) -> Rows:
        """The model's row for each row of `concepts`, or -1."""
        places = np.full(len(self.concepts), -1, np.int32)
        places[self.rows] = np.arange(len(self.rows))
        return places

    @cached_property
    def unit(self) -> Floats:
        return associations.unit(self.semantic)

    def among(self, rows: Counts) -> Reals:
        """The similarity of each of these semantic vectors to each."""
        return _similarities(table := self._compared[rows], table)

    def similarities(self, group: Rows) -> Reals:
        """Of every semantic vector to a group's."""
        if self.semantic.dtype == np.float32:
            cue: NDArray[Any] = associations.unit(self.unit[group].sum(axis=0, keepdims=True))
        else:
            cue = superposed(self.semantic, Groups(np.array([0, len(group)]), group))
        return np.asarray(_similarities(cue, self._compared)[0])

    @property
    def _compared(self) -> NDArray[Any]:
        return self.unit if self.semantic.dtype == np.float32 else self.semantic


def _similarities(cues: NDArray[Any], table: NDArray[Any]) -> Reals:
    """By the cosine for real numbers, and by Hamming distance for bits."""
    return (cues @ table.T).astype(np.float64) if table.dtype == np.float32 else neighbours.similarities(cues, table)


def node_of(database: Database, job: int) -> Row:
    if not (found := database.read("models.of_job", job=job)):
        raise ReplacedError("The model was replaced while it was being read; ask again.")
    return dict(found[0]["model"])
