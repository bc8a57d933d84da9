"""How much evidence each edge gained in each year."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from embeddings.arrays import Counts, Rows
from kg.store.database import Database, in_parallel
from kg.store.edges import Edges, Years

_PAGE = 100_000  # Occurrences.


@dataclass(frozen=True)
class History:
    """An item for each edge and year, and for each paper if it was read so, in that order. All are dated."""

    edges: Edges
    rows: Rows
    years: Rows
    counts: Counts
    papers: Counts
    pmids: Counts
    """0 unless it was read by paper."""

    @classmethod
    def read(cls, database: Database, edges: Edges, *, by_paper: bool = False) -> "History":
        order, packed = np.argsort(edges.ids), pl.col("packed")
        ids = edges.ids[order]

        def page(some: Counts) -> pl.DataFrame:
            columns = database.read("graph.history", edges=some.tolist(), pmids=by_paper)[0]
            table = pl.DataFrame({name: pl.Series(columns[name], dtype=pl.Int64) for name in ("edge", "packed")})
            table = table.with_columns(
                pmid=pl.Series(columns["pmid"], dtype=pl.Int64) if by_paper else pl.lit(0, pl.Int64)
            )
            table = table.with_columns(row=order[ids.searchsorted(table["edge"].to_numpy())].astype(np.int32))
            grouped = table.group_by("row", "pmid", year=(packed // 2 % 4096).cast(pl.Int32))
            return grouped.agg(count=(packed // 8192).sum(), papers=(packed % 2).sum())

        pages = np.split(ids, 1 + np.flatnonzero(np.diff(np.cumsum(edges.counts[order].clip(max=_PAGE)) // _PAGE)))
        table = pl.concat(in_parallel(page, pages)).sort("row", "year", "pmid")
        return cls(edges, *(table[name].to_numpy() for name in ("row", "year", "count", "papers", "pmid")))

    def within(self, years: Years) -> Edges:
        edges, chosen = self.edges, (years.since <= self.years) & (self.years <= years.until)
        counts, papers = (
            np.bincount(self.rows, column * chosen, len(edges.ids)).astype(np.int64)
            for column in (self.counts, self.papers)
        )
        kept, papers = counts > 0, np.where(papers > 0, papers, counts)
        return replace(
            edges, triples=edges.triples[kept], counts=counts[kept], papers=papers[kept], ids=edges.ids[kept]
        )
