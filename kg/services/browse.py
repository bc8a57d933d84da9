"""Looking around: finding a concept, what is published about it, and the papers of one edge."""

from collections import Counter
from typing import Annotated, Any

import numpy as np
import polars as pl
from pydantic import Field

from embeddings import neighbours
from kg.connection import Connection
from kg.errors import PredigraphError
from kg.services import papers
from kg.services.evidence import Count
from kg.services.models import PREDICATION_KINDS, choose, default
from kg.services.service import Text, Texts, Year, service
from kg.store import evidence
from kg.store.concepts import Brief, fold
from kg.store.edges import Years
from kg.store.predicates import contraries
from kg.store.snapshot import Snapshot

Few = Annotated[int, Field(ge=1, le=10_000)]


class Suggestion(Brief):
    edges: int
    matched: str | None
    """The synonym or id that had the text, if the name did not."""


class Link(Brief):
    """An edge, and the concept at its other end."""

    subject: str
    predicate: str
    object: str
    outgoing: bool
    papers: int
    """The count stands in where no paper is named."""


@service
def suggest(connection: Connection, text: Text, *, top: Few = 10, type: Text | None = None) -> list[Suggestion]:
    """Concepts with the text in a name, synonym or id, the best studied first; or else those spelled like it."""
    graph = connection.view().graph
    concepts, degrees = graph.concepts, graph.degrees
    found = concepts.containing(text)
    found = found.filter(concepts.of_type(type)[found["row"].to_numpy()]) if type else found
    ranked = found.with_columns(edges=degrees[found["row"].to_numpy()]).bottom_k(
        30 * top, by=["fit", -pl.col("edges"), "row", "word"]
    )
    best = (
        ranked.sort("fit", -pl.col("edges"), "row", "word")
        .unique("row", keep="first", maintain_order=True)
        .select("row", "word")
        .rows()
    )
    alike = [] if best else concepts.matches(text) or concepts.suggestions(text, top)
    return [
        {
            **concepts.brief(row),
            "edges": int(degrees[row]),
            "matched": None if fold(text) in fold(concepts.names[row]) else word,
        }
        for row, word in (best + [(row, None) for row in alike if not type or concepts.of_type(type)[row]])[:top]
    ]


@service
def concept(
    connection: Connection,
    concept: Text,
    *,
    predicates: Texts | None = None,
    top: Few = 15,
    min_papers: Count = 1,
    since: Year | None = None,
    until: Year | None = None,
) -> dict[str, Any]:
    """A concept's names, how many edges it has of each predicate, and the `top` of them with the most papers.

    Co-occurrences and curated pairs are listed only if `predicates` names them, or if it has no predications.
    """
    graph = connection.view().graph
    concepts, row = graph.concepts, graph.concepts.find(concept)
    totals, links, total = Counter[str](), list[Link](), 0
    for edges in (graph.edges(Years.between(since, until), literature=kind) for kind in (False, True)):
        ends = np.arange(*edges.adjacency.starts[row : row + 2])
        ends = ends[edges.papers[edges.adjacency.rows[ends]] >= min_papers]
        kinds = edges.adjacency.predicates[ends] >> 1
        totals.update(dict(zip(edges.predicates.names, np.bincount(kinds).tolist(), strict=False)))
        if predicates:
            ends = ends[np.isin(kinds, [p >> 1 for p in map(edges.predicates.get, predicates) if p is not None])]
        elif links:
            continue
        total += len(ends)
        for end in ends[neighbours.best(edges.papers[edges.adjacency.rows[ends]].astype(float), top)]:
            s, p, o = edges.triples[number := edges.adjacency.rows[end]].tolist()
            links.append(
                {
                    **concepts.brief(o if s == row else s),
                    "subject": concepts.ids[s],
                    "predicate": edges.predicates.names[p],
                    "object": concepts.ids[o],
                    "outgoing": s == row,
                    "papers": int(edges.papers[number]),
                }
            )
    return {
        **concepts.brief(row),
        "synonyms": concepts.aliases[row] + concepts.joined_ids[row],
        "types": concepts.types[row],
        "predicates": dict((+totals).most_common()),
        "total": total,
        "links": sorted(links, key=lambda link: -link["papers"])[:top],
    }


@service
def edge(
    connection: Connection,
    subject: Text,
    predicate: Text,
    object: Text,
    *,
    top: Few = 200,
    since: Year | None = None,
    until: Year | None = None,
) -> dict[str, Any]:
    """One edge's evidence: its `top` newest papers, its sentences, its count in each year, and what contradicts it."""
    graph, years = connection.view().graph, Years.between(since, until)
    s, o = map(graph.concepts.find, (subject, object))
    edges = graph.edges(years, literature=graph.edges(literature=True).predicates.get(predicate) is not None)
    name = edges.predicates.name(edges.predicates.find(predicate))
    between = {edges.predicates.names[edges.triples[row, 1]]: row for row in edges.between(s, o).tolist()}
    if name not in between:
        raise PredigraphError(
            f"The graph does not say that {subject} {name} {object}" + " in those years" * bool(years) + "."
        )
    found = papers.summaries(graph, edges, [between[name]], years, top, 10)[between[name]]
    entries = evidence.read(graph.database, [int(edges.ids[between[name]])]).filter(pl.col("occurrences") > 0)
    dated = entries.filter(pl.col("year").is_between(*(years or Years(1, 9999))))
    known = dict(dated.select("pmid", "year").iter_rows())
    return {
        **found,
        "subject": graph.concepts.brief(s),
        "object": graph.concepts.brief(o),
        "cited": [
            paper | {"year": known.get(paper["pmid"], paper["year"])}
            for paper in papers.described(graph.database, found["pmids"])
        ],
        "by_year": dated.group_by("year").agg(count=pl.col("occurrences").sum()).sort("year").to_dicts(),
        "contrary": sorted(between.keys() & contraries(name)),
    }


@service
def example(connection: Connection) -> list[dict[str, Any]]:
    """A concept that is well studied without being a hub, to ask about by TREATS or else the commonest predicate.

    There is no row if the graph has no edges, and `model` is null if no model of predications is trained.
    """
    view = connection.view()
    graph, model = view.graph, default(view, PREDICATION_KINDS)
    predications = len(graph.edges().triples) > 0
    edges = graph.edges(literature=not predications)
    if not len(edges.triples):
        return []
    uses, names = np.bincount(edges.triples[:, 1], minlength=len(edges.predicates)), edges.predicates.names
    known = np.ones(len(graph.concepts), bool)
    if model:
        space = choose(view, model)
        uses, known = uses * np.isin(names, space.node.get("predicates", [])), space.places >= 0
    p = max(range(len(names)), key=lambda p: (uses[p] > 0 and names[p] == "TREATS", uses[p]))
    objects = (
        np.bincount(edges.triples[edges.triples[:, 1] == p, 0], minlength=len(known)) * known * ~graph.concepts.generic
    )
    row = int(np.argsort(-objects, kind="stable")[np.count_nonzero(objects) // 100])
    return [{**graph.concepts.brief(row), "predicate": names[p] if predications else None, "model": model}]


@service
def overview(connection: Connection) -> dict[str, Any]:
    """How much the graph holds, of which predicates and years."""
    graph = connection.view().graph
    return graph.derived.get("overview", lambda: _overview(graph)) | {
        "documents": graph.database.read("literature.count")[0]["documents"]
    }


def _overview(graph: Snapshot) -> dict[str, Any]:
    edges, years = graph.edges(), [graph.history(literature=kind).years for kind in (False, True)]
    uses = Counter(dict(zip(edges.predicates.names, np.bincount(edges.triples[:, 1]).tolist(), strict=False)))
    spans = [int(end) for some in years if len(some) for end in (some.min(), some.max())]
    graph.concepts.containing("")  # So that the first suggestions come at once.
    return {
        "concepts": len(graph.concepts),
        "predications": len(edges.triples),
        "predicates": dict((+uses).most_common()),
        "years": [min(spans), max(spans)] if spans else None,
    }
