"""Nearest neighbours of a vector expression, or of a concept."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from embeddings import neighbours, pathways
from embeddings.arrays import Reals, Words
from kg.connection import Connection
from kg.errors import PredigraphError
from kg.services import expression as language
from kg.services import groups, ranking
from kg.services.models import ALL_KINDS, choose
from kg.services.ranking import Hit
from kg.services.service import Text, Texts, Top, service
from kg.store.models import Model


@service
def search(
    connection: Connection,
    expression: Text,
    *,
    among: Literal["context", "semantic", "predicates", "pathways"] | None = None,
    model: Text | None = None,
    top: Top = 10,
    type: Text | None = None,
) -> list[Hit]:
    """The vectors nearest to an expression such as `S(haloperidol) * P(TREATS)`.

    Without `among`, the form of the expression decides which vectors are searched.
    """
    parsed = language.parse(expression)
    view = connection.view()
    space = choose(view, model)
    cue, where = language.evaluate(parsed, view.graph, space), among or language.likely_space(parsed)
    if where in ("context", "semantic"):
        table = space.context if where == "context" else space.semantic
        return ranking.hits(space, neighbours.similarities(cue[None], table)[0], ranking.of_type(space, type), top)
    if type:
        raise PredigraphError(f"Only concepts have a type, and this search is among {where}.")
    return nearest_predicates(space, cue, top) if where == "predicates" else _nearest_pathways(space, cue, top)


@service
def similar(
    connection: Connection, concept: Texts, *, model: Text | None = None, top: Top = 10, type: Text | None = None
) -> list[Hit]:
    """The other concepts whose semantic vectors are nearest to that of this concept or group."""
    view = connection.view()
    space = choose(view, model, ALL_KINDS)
    group, searched = groups.places(view.graph, space, concept), ranking.of_type(space, type)
    searched[group] = False
    return ranking.hits(space, space.similarities(group), searched, top)


@service
def analogy(
    connection: Connection,
    a: Texts,
    b: Texts,
    c: Texts,
    *,
    model: Text | None = None,
    top: Top = 10,
    type: Text | None = None,
) -> list[Hit]:
    """a is to b as what is to c? The semantic vectors nearest to S(a) * C(b) * C(c), other than those three's."""
    view = connection.view()
    space = choose(view, model)
    first, second, third = (groups.places(view.graph, space, texts) for texts in (a, b, c))
    cue = (
        groups.vector(space.semantic, first)
        ^ groups.vector(space.context, second)
        ^ groups.vector(space.context, third)
    )
    similarities = neighbours.similarities(cue[None], space.semantic)[0]
    return ranking.hits(space, similarities, ranking.of_type(space, type), top, np.concatenate([first, second, third]))


@service
def relate(connection: Connection, a: Texts, b: Texts, *, model: Text | None = None, top: Top = 5) -> list[Hit]:
    """How a relates to b: the predicates nearest to S(a) * C(b), then the pathways nearest to S(a) * S(b)."""
    view = connection.view()
    space = choose(view, model)
    cue, other = groups.vector(space.semantic, groups.places(view.graph, space, a)), groups.places(view.graph, space, b)
    predicates = nearest_predicates(space, cue ^ groups.vector(space.context, other), top)
    return predicates + _nearest_pathways(space, cue ^ groups.vector(space.semantic, other), top)


def nearest_predicates(model: Model, cue: Words, top: int) -> list[Hit]:
    similarities = neighbours.similarities(cue[None], model.predicate_vectors)[0]
    return _named(similarities, top, lambda row: (model.predicates.name(row),) * 2)


def _nearest_pathways(model: Model, cue: Words, top: int) -> list[Hit]:
    steps, similarities = pathways.two_step_similarities(cue, model.predicate_vectors)

    def describe(row: int) -> tuple[str, str]:
        first, second = steps[row].tolist()
        readings = pathways.readings((first, second), len(model.predicate_vectors))
        return (
            f"P({model.predicates.name(first)}) * P({model.predicates.name(second ^ 1)})",
            " or ".join(map(model.predicates.pathway, readings)) if first != second ^ 1 else "a and b are alike",
        )

    return _named(similarities, top, describe)


def _named(similarities: Reals, top: int, describe: Callable[[int], tuple[str, ...]]) -> list[Hit]:
    scores = neighbours.standardised(similarities, similarities, np.ones(len(similarities), bool))
    described = {row: describe(row) for row in neighbours.best(scores, top).tolist()}
    return [
        {
            "id": id_,
            "name": name,
            "score": float(scores[row]),
            "similarity": float(similarities[row]),
            "types": [],
            "label": None,
        }
        for row, (id_, name) in described.items()
    ]
