"""Wherever a concept is asked for, a group will do: a list, `set:NAME`, or `narrower:CONCEPT`."""

from typing import Any, Literal

import numpy as np

from embeddings.arrays import Rows, Words
from embeddings.groups import Groups, superposed
from kg.errors import PredigraphError
from kg.services import notes
from kg.store import taxonomy
from kg.store.database import Database
from kg.store.models import Model
from kg.store.snapshot import Snapshot

SavedKind = Literal["concepts", "pathways"]


def saved_items(database: Database, kind: SavedKind, name: str) -> list[Any] | None:
    found = database.read("saved.get", kind=kind, name=name.strip().lower())
    return list(found[0]["items"]) if found else None


def is_group(text: str) -> bool:
    return text.lower().startswith(("set:", "narrower:"))


def members(graph: Snapshot, text: str) -> list[int]:
    """Rows of the graph's concepts."""
    concepts, (prefix, _, rest) = graph.concepts, text.partition(":")
    if not is_group(text) or concepts.matches(text):
        return [concepts.find(text)]
    if prefix.lower() == "narrower":
        links = graph.derived.get("taxonomy", lambda: taxonomy.links(concepts, graph.edges()))
        if not len(links):
            raise PredigraphError("The graph has no hierarchy; load ISA predications, or CTD's disease vocabulary.")
        return taxonomy.narrower(links, len(concepts), concepts.find(rest))
    if (ids := saved_items(graph.database, "concepts", rest)) is None:
        raise PredigraphError(f"There is no saved set called '{rest}'; `kg sets` lists them.")
    return sorted({concepts.row_of_id[id_] for id_ in ids if id_ in concepts.row_of_id})


def each_members(graph: Snapshot, texts: list[str]) -> tuple[list[list[int]], list[str | None]]:
    """The members of each text, or why it has none. Only the first 50 unknown names get suggestions."""
    found, problems, unknown = list[list[int]](), list[str | None](), 0
    for text in texts:
        try:
            if not is_group(text) and unknown >= 50 and not graph.concepts.matches(text):
                raise PredigraphError(f"No concept is called '{text}'.")
            rows, problem = members(graph, text), None
        except PredigraphError as error:
            rows, problem, unknown = [], str(error), unknown + 1
        found.append(rows)
        problems.append(problem)
    return found, problems


def refuse_unknown(problems: list[str | None], skip_unknown: bool) -> None:
    if listed := [problem for problem in problems if problem]:
        if not skip_unknown:
            raise PredigraphError(f"{notes.several(listed)} Correct what is named, or use skip_unknown.")
        notes.note(f"Left out: {notes.several(listed)}")


def all_members(graph: Snapshot, texts: list[str], skip_unknown: bool = False) -> list[int]:
    if len(texts) == 1:
        return members(graph, texts[0])
    found, problems = each_members(graph, texts)
    refuse_unknown(problems, skip_unknown)
    return sorted({row for rows in found for row in rows})


def no_vector(model: Model, text: str) -> str:
    return f"{text} has no vector in the model '{model.name}', since it was not in the data that it was trained on."


def places(graph: Snapshot, model: Model, texts: list[str], skip_unknown: bool = False) -> Rows:
    return with_vectors(graph, model, texts, all_members(graph, texts, skip_unknown))


def with_vectors(graph: Snapshot, model: Model, texts: list[str], named: list[int]) -> Rows:
    """The model's rows for the members of a group. One that was named by itself and has no vector is noted."""
    rows = np.array(named, np.int64)
    found = model.places[rows]
    if not (found >= 0).any():
        raise PredigraphError(no_vector(model, texts[0]))
    if (found < 0).any() and not any(map(is_group, texts)):
        notes.note("Left out: " + notes.several([no_vector(model, graph.concepts.names[r]) for r in rows[found < 0]]))
    return found[found >= 0]


def vector(table: Words, group: Rows) -> Words:
    return np.asarray(superposed(table, Groups(np.array([0, len(group)]), group))[0])
