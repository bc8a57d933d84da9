"""Answers as graphs, for NetworkX, py2neo and files."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kg.errors import PredigraphError

if TYPE_CHECKING:
    import networkx as nx

_OF_A_STEP = ("count", "papers", "first_year", "last_year", "pmids")


def of_rows(rows: Iterable[Mapping[str, Any]]) -> "nx.MultiDiGraph[str]":
    """An edge's key and `type` are its predicate. `predicted` tells a hypothesis from what is published."""
    import networkx as nx

    graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()

    def node(row: Mapping[str, Any]) -> None:
        graph.add_node(row["id"], **{name: row[name] for name in ("name", "label") if row.get(name)})

    def edge(a: str, type_: str, b: str, row: Mapping[str, Any], *names: str, predicted: bool) -> None:
        a, b = (b, a) if type_.endswith("-INV") else (a, b)
        type_ = "PREDICTED_" * predicted + type_.removesuffix("-INV")
        graph.add_edge(
            a, b, type_, type=type_, predicted=predicted, **{n: row[n] for n in names if row.get(n) is not None}
        )

    for row in rows:
        for path in [row] if "nodes" in row else row.get("paths") or []:
            for end in path["nodes"]:
                node(end)
            for step in path["steps"]:
                edge(step["subject"], step["predicate"], step["object"], step, *_OF_A_STEP, predicted=False)
        if "id" in row and "name" in row:
            node(row)
        if row.get("of"):
            node(row["of"])
            edge(
                row["of"]["id"], row.get("predicate") or "LINK", row["id"], row, "score", "probability", predicted=True
            )
        elif "subject_name" in row:
            for side in ("subject", "object"):
                node({"id": row[side], "name": row[f"{side}_name"]})
            edge(
                row["subject"],
                row.get("type", "LINK"),
                row["object"],
                row,
                "score",
                "status",
                predicted="type" not in row,
            )
    return graph


def to_py2neo(graph: "nx.MultiDiGraph[str]") -> Any:
    try:
        from py2neo import Node, Relationship, Subgraph
    except ImportError:
        raise PredigraphError("This needs py2neo: pip install py2neo==2021.2.4") from None
    nodes = {
        id_: Node("Concept", own.get("label", "Concept"), id=id_, name=own.get("name"))
        for id_, own in graph.nodes.items()
    }
    edges = [Relationship(nodes[a], own["type"], nodes[b], **own) for a, b, own in graph.edges(data=True)]
    return Subgraph(nodes.values(), edges) if nodes else None


def write(graph: "nx.MultiDiGraph[str]", file: Path) -> None:
    """Cytoscape JSON for a name that ends in .cyjs or .json, and otherwise GraphML."""
    import networkx as nx

    graph = graph.copy()
    for number, (_, _, own) in enumerate(graph.edges(data=True)):
        own["id"] = f"e{number}"
    if file.suffix.lower() in (".cyjs", ".json"):
        file.write_text(json.dumps(nx.cytoscape_data(graph)), encoding="utf-8")
        return
    for own in (*graph.nodes.values(), *graph.edges.values()):
        for name, value in own.items():  # GraphML has no lists, and XML no control characters.
            if isinstance(value, list | str):
                own[name] = re.sub(r"[\x00-\x1f]", " ", value if isinstance(value, str) else "|".join(map(str, value)))
    nx.write_graphml(graph, file, edge_id_from_attribute="id")
