"""What skip-gram trains on, frozen in pieces: the graph's abstracts, or walks along its predications."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from embeddings import paths, walks
from embeddings.arrays import Counts, Rows
from embeddings.skipgram import Documents
from kg.errors import PredigraphError
from kg.numbering import Numbering
from kg.store.archives import Arrays, pack, unpack
from kg.store.database import Database, Row, in_parallel
from kg.training import frozen

PIECE = 4000
WALKS_FROM_A_CONCEPT = 4

Save = Callable[[str, Arrays], None]


@dataclass(frozen=True)
class Vocabulary:
    """Concepts first and then words, each in sorted order."""

    ids: list[str]
    counts: Counts
    documents: Counts
    """How many documents have each token."""
    renumbering: Rows
    """From the numbers in the saved pieces to the vocabulary's, or to -1 for a token that is left out."""

    def arrays(self) -> Arrays:
        return {**vars(self), "ids": pack(self.ids)}

    @classmethod
    def of(cls, arrays: Arrays) -> "Vocabulary":
        return cls(unpack(arrays["ids"]), arrays["counts"], arrays["documents"], arrays["renumbering"])

    def read(self, piece: Arrays) -> Documents:
        tokens = self.renumbering[piece["tokens"]]
        return Documents(tokens[tokens >= 0], np.concatenate([[0], np.cumsum(tokens >= 0)])[piece["starts"]])


def freeze_abstracts(database: Database, save: Save, *, until: int | None, min_count: int) -> tuple[Vocabulary, Row]:
    """Words in more than half of the abstracts are dropped. Nothing after `until` is read, or counted."""
    with database.exclusive():
        revision = database.read("graph.stamp")[0]["revision"]
        listing = pl.DataFrame(
            database.read("literature.listing")[0], {"node": pl.Int64, "id": pl.String, "year": pl.Int64}
        )
        undated = len(listing.filter(year=0)) if until else 0
        listing = listing.filter(pl.col("year").is_between(1, until)) if until else listing
        if listing.is_empty():
            dated = f" dated {until} or earlier ({undated:,} have no year)" if until else ""
            raise PredigraphError(f"The graph has no abstracts{dated}; load PubTator or BioC files with `kg load`.")
        # Shuffled by their ids, so that the order of loading does not matter.
        mixed = listing.with_columns(order=pl.Series([zlib.crc32(id_.encode()) for id_ in listing["id"]]))
        nodes = mixed.sort("order", "id")["node"]
        pages = [nodes[first : first + PIECE] for first in range(0, len(nodes), PIECE)]
        joined = dict(database.read("joining.joined")[0]["pairs"])
        numbering, tallies = Numbering(), np.zeros((2, 0), np.int64)
        for piece, rows in enumerate(
            in_parallel(lambda page: database.read("literature.tokens", nodes=page.to_list()), pages, 2)
        ):
            documents = _numbered(rows[0]["tokens"], numbering, joined)
            save(f"piece {piece}", documents._asdict())
            size = len(numbering.texts)
            tallies = np.pad(tallies, [(0, 0), (0, size - tallies.shape[1])]) + _tallies(documents, size)

    table = pl.DataFrame({"token": numbering.texts, "count": tallies[0], "documents": tallies[1]}).with_row_index(
        "number"
    )
    table = table.with_columns(word=~pl.col("token").str.contains(":")).sort("word", "token")
    table = table.filter(pl.col("count") >= min_count, ~pl.col("word") | (pl.col("documents") <= len(nodes) / 2))
    ids = table.filter(~pl.col("word"))["token"].to_list()
    if not ids:
        raise PredigraphError(f"No drug or disease is mentioned {min_count} times or more; lower min_count.")
    renumbering = np.full(len(numbering.texts), -1, np.int32)
    renumbering[table["number"].to_numpy()] = np.arange(len(table))
    facts = {"revision": revision, "documents": len(nodes), "pieces": len(pages), "undated_left_out": undated}
    counts, documents_with = (table[name].to_numpy(writable=True) for name in ("count", "documents"))
    return Vocabulary(ids, counts, documents_with, renumbering), facts


def _numbered(texts: list[str], numbering: Numbering, joined: dict[str, str]) -> Documents:
    """An abstract keeps the ids that it was annotated with, and `joined` gives those that they now go by."""
    lists = pl.Series(texts).str.split(" ")
    tokens = lists.explode(empty_as_null=False)
    numbers = numbering.numbers(tokens.replace(joined) if joined else tokens).cast(pl.Int32)
    starts = np.concatenate([[0], lists.list.len().cum_sum().to_numpy()]).astype(np.int64)
    return Documents(numbers.to_numpy(), starts)


def _tallies(documents: Documents, size: int) -> Counts:
    """Each token's occurrences, and the documents that have it."""
    which = np.repeat(np.arange(len(documents.starts) - 1), np.diff(documents.starts))
    distinct = pl.Series(which * size + documents.tokens).unique().to_numpy() % size
    return np.stack([np.bincount(documents.tokens, minlength=size), np.bincount(distinct, minlength=size)])


def freeze_walks(database: Database, save: Save, settings: Row) -> tuple[Vocabulary, Row]:
    chosen = frozen.freeze(database, settings)
    size, generator = chosen.data.concepts, np.random.default_rng(settings["seed"])
    graph = paths.adjacency(chosen.data.triples, size)
    origins = generator.permutation(np.tile(np.arange(size, dtype=np.int32), max(WALKS_FROM_A_CONCEPT, 20_000 // size)))
    tallies, pieces = np.zeros((2, size), np.int64), np.array_split(origins, 1 + len(origins) // (10 * PIECE))
    for piece, some in enumerate(pieces):
        documents = walks.walks(graph, some, generator)
        save(f"piece {piece}", documents._asdict())
        tallies += _tallies(documents, size)
    vocabulary = Vocabulary(chosen.ids, tallies[0], tallies[1], np.arange(size, dtype=np.int32))
    return vocabulary, chosen.facts | {"walks": len(origins), "pieces": len(pieces)}
