"""A flat map of a model's space."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from embeddings import neighbours
from embeddings.arrays import Reals
from kg.connection import Connection
from kg.services import ranking
from kg.services.models import ALL_KINDS, choose
from kg.services.service import Text, service
from kg.store.concepts import Brief


class Point(Brief):
    x: float
    y: float


@service
def atlas(
    connection: Connection,
    *,
    model: Text | None = None,
    type: Text | None = None,
    top: Annotated[int, Field(ge=1, le=3000)] = 500,
    method: Literal["tsne", "axes"] = "tsne",
) -> list[Point]:
    """The best-connected concepts, with similar ones close together: by t-SNE, or at once on two principal axes."""
    view = connection.view()
    graph, space = view.graph, choose(view, model, ALL_KINDS)
    degrees = graph.degrees[space.rows] * ranking.of_type(space, type)
    chosen = neighbours.best(degrees.astype(float), min(top, max(1, int(np.count_nonzero(degrees)))))
    places = space.derived.get(("atlas", type, top, method), lambda: _flattened(space.among(chosen), method))
    return [
        {**graph.concepts.brief(row), "x": x, "y": y}
        for row, (x, y) in zip(space.rows[chosen].tolist(), places.tolist(), strict=True)
    ]


def _flattened(similarities: Reals, method: str) -> Reals:
    centred = similarities - similarities.mean(0) - similarities.mean(1)[:, None] + similarities.mean()
    values, vectors = np.linalg.eigh(np.pad(centred, (0, 1)))
    axes = vectors[:-1, -2:] * np.sqrt(values[-2:].clip(0))
    if method == "axes" or len(axes) < 10 or not axes.std():
        return np.asarray(axes)
    from sklearn.manifold import TSNE

    start = (axes / axes.std() * 1e-4).astype(np.float32)
    tsne = TSNE(
        perplexity=min(20, len(axes) / 4), max_iter=500, metric="precomputed", init=start, random_state=0, n_jobs=1
    )
    return np.asarray(tsne.fit_transform(np.sqrt((1 - similarities).clip(0))), np.float64)
