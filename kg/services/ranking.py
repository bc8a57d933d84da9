"""Similarities to rows of concepts, best first."""

import numpy as np
from numpy.typing import NDArray
from typing_extensions import TypedDict

from embeddings import neighbours
from embeddings.arrays import Reals, Rows
from kg.store.concepts import Concepts
from kg.store.models import Model

Mask = NDArray[np.bool_]


class Hit(TypedDict):
    id: str
    name: str
    score: float
    """Standard deviations above the mean of the vectors searched."""
    similarity: float
    types: list[str]
    label: str | None


def of_type(model: Model, kind: str | None) -> Mask:
    """Which of the model's rows have a label or semantic type; all of them for None."""
    return model.concepts.of_type(kind)[model.rows] if kind else np.ones(len(model.rows), bool)


def hits(model: Model, similarities: Reals, searched: Mask, top: int, hidden: Rows | None = None) -> list[Hit]:
    """`hidden` rows count towards the mean, so that a concept's score does not depend on which are shown."""
    shown = searched.copy()
    shown[[] if hidden is None else hidden] = False
    if not (top := min(top, int(np.count_nonzero(shown)))):
        return []
    best = neighbours.best(np.where(shown, similarities, -np.inf), top)
    scores = neighbours.standardised(similarities[best], similarities, searched)
    found = zip(model.rows[best].tolist(), scores.tolist(), similarities[best].tolist(), strict=True)
    return [hit(model.concepts, *each) for each in found]


def hit(concepts: Concepts, row: int, score: float, similarity: float) -> Hit:
    brief = concepts.brief(row)
    return {
        "id": brief["id"],
        "name": brief["name"],
        "score": score,
        "similarity": similarity,
        "types": list(concepts.types[row]),
        "label": brief["label"],
    }
