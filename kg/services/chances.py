"""Discoveries by the ranker: how likely each is, and what speaks for it."""

from typing import TYPE_CHECKING

import numpy as np
from typing_extensions import TypedDict

from embeddings import neighbours
from embeddings.arrays import Rows
from kg.connection import View
from kg.errors import PredigraphError
from kg.services import notes
from kg.services.models import default
from kg.services.ranking import Hit, Mask, hit
from kg.store.snapshot import Snapshot

if TYPE_CHECKING:
    from kg.store.rankers import StoredRanker

_WORDS = {
    "alike own": "concepts that share its other {predicate} links have this one too",
    "alike sibling": "concepts that resemble it in related links have this one",
    "alike other": "concepts that resemble it in other kinds of link have this one",
    "alike all": "concepts that resemble it overall have this link",
    "alike lately": "concepts that were lately studied in the same ways have gained this link",
    "alike papers": "concepts that were studied in the same papers have this link",
    "alike hierarchy": "concepts that are near it in the hierarchy have this link",
    "related": "the candidate resembles what it is linked to already",
    "direct": "the two are linked already, by another predicate",
    "paths": "specific paths of two or three steps join the two",
    "ease": "its existing links usually go with this one (EASE)",
    "esp": "ESP's vectors point to it",
    "psi": "concepts with similar PSI vectors have this link",
    "skipgram": "the two lie close on random walks (skip-gram)",
    "popularity": "the candidate has gained many such links, or has lately",
}
_SHOWN, _EXPLAINED = 3, 1000


class Chance(TypedDict):
    """All are None where no ranker was used."""

    probability: float | None
    meaning: str | None
    lift: float | None
    """The probability over what popularity alone would give."""
    signals: list[str] | None
    """What raised it most."""


NO_CHANCE: Chance = {"probability": None, "meaning": None, "lift": None, "signals": None}


def ranker_named(view: View, name: str | None) -> "StoredRanker | None":
    """The ranker of that name or, with no name, the default one."""
    kind, job = view.models.get((name or default(view, ("ranker",)) or "").lower(), ("", 0))
    if kind != "ranker":
        return None
    from kg.store.rankers import StoredRanker  # Its learners are slow to import.

    return view.graph.models.get(job, lambda: StoredRanker(view.graph.database, view.graph.concepts, job))


def obstacle(model: "StoredRanker", members: list[int], predicate: str) -> str | None:
    """Why the ranker cannot answer this."""
    if len(members) != 1:
        return "it takes one concept, not a group"
    if model.places[members[0]] < 0:
        return "the concept was not in the data that it was trained on"
    return None if predicate in model.node["serves"] else f"it had too little of {predicate} to learn from"


def refuse_or_note(model: "StoredRanker", why: str, required: bool) -> None:
    sentence = f"The ranker '{model.node['name']}' cannot answer, since {why}"
    if required:
        raise PredigraphError(f"{sentence}.")
    notes.note(f"{sentence}; vectors are used instead.")


def ranked(
    graph: Snapshot, model: "StoredRanker", row: int, predicate: str, searched: Mask, top: int, novel: bool
) -> list[tuple[Hit, Chance]]:
    """`searched` marks the graph's concepts that may be shown."""
    from embeddings.examples import SHORTLIST, Table

    signals, ranker = model.serving(predicate)
    table = next(Table.pieces(signals, np.array([model.places[row]], np.int64), model.vectors))
    rows: Rows = model.rows[signals.candidates]
    columns = table.shortlist(0, searched[rows] & (model.places[rows] == signals.candidates), max(SHORTLIST, top))
    found = ranker.rank(table, 0, columns)
    scores = found.novelty if novel else found.probabilities
    best = neighbours.best(scores, top)
    if not len(best):
        return []
    added = ranker.contributions(found.features[best[:_EXPLAINED]])
    similarities, years = signals.esp(table.queries, model.vectors)[0][columns], model.node["horizon"]
    meaning = (
        f"Of pairs that were rated so in {model.node['cuts'][0]}, this share was reported within {years} years. "
        "A report is not proof."
        if years
        else "Of pairs that were rated so with a fifth of the graph hidden, this share was among the hidden ones."
    )
    return [
        (
            hit(graph.concepts, other, float(scores[i]), float(similarities[i])),
            {
                "probability": float(found.probabilities[i]),
                "meaning": meaning,
                "lift": float(found.probabilities[i] / found.by_popularity[i]),
                "signals": _in_words({kind: own[rank] for kind, own in added.items()}, predicate)
                if rank < _EXPLAINED
                else [],
            },
        )
        for rank, (i, other) in enumerate(zip(best.tolist(), rows[columns[best]].tolist(), strict=True))
    ]


def _in_words(added: dict[str, float], predicate: str) -> list[str]:
    raising = sorted((kind for kind in _WORDS if added.get(kind, 0) > 0.05), key=lambda kind: -added[kind])
    return [_WORDS[kind].format(predicate=predicate.removesuffix("-INV")) for kind in raising[:_SHOWN]]
