"""What a question returns in Python: a list of rows that shows as a table, and converts."""

import os
from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from kg import graphs, tables
from kg.errors import PredigraphError

if TYPE_CHECKING:
    import networkx as nx

    from kg.connection import Connection

_Row = TypeVar("_Row", bound=Mapping[str, Any])
_Parameters = ParamSpec("_Parameters")
_SHOWN = 30
_DETAILS = ("of", "nodes", "steps", "concepts")


class Rows(list[_Row]):
    def __init__(self, rows: Iterable[_Row], cite: Callable[[list[int]], str]) -> None:
        super().__init__(rows)
        self._cite = cite

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)

    def _repr_html_(self) -> str:
        first: list[Mapping[str, Any]] = list(self[:_SHOWN])
        names = [
            name
            for name in (first or [{}])[0]
            if name not in _DETAILS and any(tables.cell(row.get(name)) for row in first)
        ]
        table = tables.html([[row.get(name) for name in names] for row in first], names)
        return f"{table}<p>{len(self):,} rows{f', of which {_SHOWN} are shown' * (len(self) > _SHOWN)}</p>"

    def to_pandas(self) -> Any:
        """A data frame, with a column for each field."""
        try:
            import pandas as pd
        except ImportError:
            raise PredigraphError("This needs pandas: pip install pandas") from None
        return pd.DataFrame(list(self))

    def to_networkx(self) -> "nx.MultiDiGraph[str]":
        """The concepts, with the published steps of any paths, and predictions marked `predicted`."""
        return graphs.of_rows(self)

    def to_py2neo(self) -> Any:
        """The same as a py2neo Subgraph that is bound to no database, or None if there are no concepts."""
        return graphs.to_py2neo(self.to_networkx())

    def to_ris(self) -> str:
        """The papers that the rows cite, for a reference manager."""
        cited = (pmid for row in self for part in (row, *(row.get("paths") or [])) for pmid in part.get("pmids") or [])
        return self._cite(list(dict.fromkeys(cited)))

    def save(self, file: str | os.PathLike[str]) -> None:
        """As .csv, .graphml, .cyjs (Cytoscape JSON) or .ris."""
        match (path := Path(file)).suffix.lower():
            case ".csv":
                tables.write_csv(self, path)
            case ".graphml" | ".cyjs":
                graphs.write(self.to_networkx(), path)
            case ".ris":
                if not (text := self.to_ris()):
                    raise PredigraphError("These rows cite no papers; ask for paths, on data that has PMIDs.")
                path.write_text(text, encoding="utf-8", newline="")
            case _:
                raise PredigraphError(f"Cannot write {path.name}: its name must end in .csv, .graphml, .cyjs or .ris.")


def rows(
    service: "Callable[Concatenate[Connection, _Parameters], list[_Row]]",
) -> "Callable[Concatenate[Connection, _Parameters], Rows[_Row]]":
    @wraps(service)
    def call(connection: "Connection", /, *arguments: _Parameters.args, **options: _Parameters.kwargs) -> Rows[_Row]:
        from kg.services.texts import ris

        return Rows(service(connection, *arguments, **options), lambda pmids: ris(connection, pmids))

    return call
