"""Files read into a scratch folder, split so that any one part fits in memory."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import polars as pl

from kg.loading import digests, preview
from kg.loading.spill import Spill
from kg.numbering import Numbering
from kg.store import sentences, years
from kg.store.evidence import PAPER_OR_YEAR
from loaders.batch import CONCEPTS, DOCUMENTS, LINKS, PREDICATIONS, SENTENCES, TRIPLE, YEARS, Batch

_EXAMPLES = 10
_NAMES = 25  # The most that one load adds to a concept.
_FILE: dict[str, pl.DataType] = {"file": pl.Int32()}
_NUMBERED: dict[str, pl.DataType] = dict.fromkeys(TRIPLE, pl.UInt32())
_ENTRIES = pl.Schema(_FILE | _NUMBERED | dict.fromkeys(["sentence", "pmid", "year", "reported"], pl.Int64()))


@dataclass
class Tally:
    """What became of one file's records."""

    name: str
    path: str
    formats: set[str] = field(default_factory=set)
    columns: dict[str, str] = field(default_factory=dict)
    first: preview.Records = field(default_factory=list)
    read: int = 0
    reasons: Counter[tuple[str, str]] = field(default_factory=Counter)
    examples: list[dict[str, str | int]] = field(default_factory=list)
    digest: int = 0
    """The same for the same records, however they were ordered, spelled or compressed."""
    wording: int = 0
    """A digest of what it says of its concepts, which can change while the records stay the same."""

    source: int | None = None

    @property
    def format(self) -> str:
        return ", ".join(sorted(self.formats))

    def count(self, outcome: str) -> int:
        return sum(n for (kind, _), n in self.reasons.items() if kind == outcome)


class Staging:
    """Every table has the column `file`. In `entries`, concepts and predicates are places in `ids` and `predicates`."""

    def __init__(self, folder: Path, parts: int, rejects: IO[bytes]) -> None:
        def spill(name: str, schema: pl.Schema, key: pl.Expr) -> Spill:
            return Spill(folder / name, pl.Schema(schema | _FILE), key, parts)

        self.folder, self.parts, self._rejects = folder, parts, rejects
        self.files: list[Tally] = []
        self.ids, self.predicates = Numbering(), Numbering()
        self._rows = spill("rows", pl.Schema(PREDICATIONS | _NUMBERED), pl.col("subject"))
        self.entries = spill("entries", _ENTRIES, pl.col("subject"))
        self.documents = spill("documents", DOCUMENTS, pl.col("id"))
        self.years = spill("years", YEARS, pl.col("pmid") // years.BLOCK)
        self.sentences = spill("sentences", SENTENCES, pl.col("pmid") // sentences.BLOCK)
        self.links = pl.Schema(LINKS | _FILE).to_frame()
        self._concepts = [pl.Schema(CONCEPTS | _FILE).to_frame()]
        self.size = Counter[str]()
        """Once settled: `entries`, `triples`, and bytes of `text`."""

    def add(self, tally: Tally, batches: Iterable[tuple[str, Batch]], progress: Callable[[int, float], None]) -> None:
        file = pl.lit(len(self.files), pl.Int32)
        self.files.append(tally)
        for format_, batch in batches:
            tally.formats |= {format_} - {""}
            tally.read += batch.read
            tally.columns, tally.first = tally.columns or batch.columns, tally.first or preview.first(batch)
            self._set_aside(tally, batch.set_aside)
            self._add_concepts(batch.concepts.with_columns(file=file))
            if len(rows := batch.predications):
                ends = self.ids.numbers(pl.concat([rows["subject"], rows["object"]]))
                predicates = self.predicates.numbers(rows["predicate"])
                self._rows.add(
                    rows.with_columns(predicates, subject=ends[: len(rows)], object=ends[len(rows) :], file=file)
                )
            for name in ("documents", "years", "sentences"):
                getattr(self, name).add(getattr(batch, name).with_columns(file=file))
            self.links = pl.concat([self.links, batch.links.with_columns(file=file)])
            progress(tally.read, batch.done)

    def _set_aside(self, tally: Tally, rows: pl.DataFrame) -> None:
        tally.reasons.update({(o, r): n for o, r, n in rows.group_by("outcome", "reason").len().iter_rows()})
        rejected = rows.filter(outcome="rejected").select(pl.lit(tally.name).alias("file"), "line", "reason", "text")
        rejected.write_ndjson(self._rejects)
        tally.examples += rejected.head(_EXAMPLES - len(tally.examples)).drop("text").to_dicts()

    def _add_concepts(self, concepts: pl.DataFrame) -> None:
        self._concepts.append(concepts)
        if sum(map(len, self._concepts[1:])) > max(500_000, 2 * len(self._concepts[0])):
            together = pl.concat(self._concepts)
            keyed = together.select("uses", key=together.drop("uses").hash_rows()).with_row_index()
            merged = keyed.group_by("key").agg(pl.col("index").min(), pl.col("uses").sum())
            self._concepts = [together[merged["index"]].with_columns(merged["uses"])]

    def kinds(self) -> pl.DataFrame:
        """Each `id`, with the `types` and the `label` that any row gives it."""
        return pl.concat(self._concepts).select("id", "types", "label").unique()

    def concepts(self, sources: dict[int, int], renamed: dict[str, str]) -> pl.DataFrame:
        """A row for each id of the files that have `sources`, with its names in order of use."""
        source = pl.col("file").replace_strict(sources, default=None, return_dtype=pl.Int64)
        rows = pl.concat(self._concepts).with_columns(pl.col("id").replace(renamed), source=source).drop_nulls("source")
        names = rows.drop_nulls("name").group_by("id", "name").agg(pl.col("official").any(), pl.col("uses").sum())
        ranked = names.sort(~pl.col("official"), -pl.col("uses"), "name").group_by("id")
        table = rows.group_by("id").agg(
            pl.col("types", "other_ids", "tree_numbers").explode(empty_as_null=False).drop_nulls().unique().sort(),
            pl.col("generic").any(),
            labels=pl.col("label").drop_nulls().unique(),
            sources=pl.col("source").unique().sort(),
        )
        table = table.join(ranked.agg(pl.col("official").any(), names=pl.col("name").head(_NAMES)), on="id", how="left")
        return table.with_columns(pl.col("names").fill_null([]), pl.col("official").fill_null(False)).sort("id")

    def settle(self, progress: Callable[[float], None]) -> None:
        """Once every file is in: drop each file's repeats, add up its counts, and take its digest."""
        ids, predicates = digests.of_texts(self.ids.texts), digests.of_texts(self.predicates.texts)
        for part in range(self.parts):
            progress(part / self.parts)
            self.entries.add(entries := self._added_up(self._rows.read(part, remove=True)))
            self._digest(entries.with_columns(spelled(entries, ids, predicates)))
            documents, said = self.documents.read(part), self.sentences.read(part)
            self.skip(documents.filter(~pl.struct("file", "id").is_first_distinct()), "it repeats an earlier document")
            self._digest(documents.select("file", "id", "tokens").unique())
            self._digest(said.filter(pl.col("sentence") > 0).select("file", "pmid", "sentence").unique())
            self._digest(self.years.read(part).unique())
            text = int(documents.estimated_size() + said.estimated_size() / 2)
            self.size.update(entries=len(entries), triples=entries.select(TRIPLE).hash_rows().n_unique(), text=text)
        self._digest(
            self.links.select("file", pl.concat_str("a", "b", "name", separator="\t", ignore_nulls=True)).unique()
        )
        described = pl.concat(self._concepts)
        vocabularies = [number for number, file in enumerate(self.files) if not file.digest]
        self._digest(described.filter(pl.col("file").is_in(vocabularies)).select("file", "id").unique())
        said_of = ("name", "generic", pl.col("types", "tree_numbers").list.join("|"))
        wording = pl.concat_str("id", *said_of, separator="\t", ignore_nulls=True)
        for file, digest in digests.by_file(described.select("file", wording).unique()).items():
            self.files[file].wording = digest

    def _added_up(self, rows: pl.DataFrame) -> pl.DataFrame:
        entry = ["file", *TRIPLE, "paper", "sentence"]
        rows = rows.with_columns(paper=PAPER_OR_YEAR, year=pl.col("year").cast(pl.Int64))
        alone = rows.select(entry).hash_rows().is_unique()  # Most are, and need no grouping.
        others = rows.filter(~alone).with_columns(new=pl.struct(*entry, "wording", "count").is_first_distinct())
        self.skip(others.filter(~pl.col("new"), pl.col("line").is_not_null()), "it repeats an earlier row")
        reported = (pl.col("count") * pl.col("new")).sum()
        summed = others.group_by(entry).agg(pl.col("pmid").first(), pl.col("year").max(), reported=reported)
        return pl.concat(
            table.select(*_ENTRIES) for table in (rows.filter(alone).rename({"count": "reported"}), summed)
        )

    def rename(self, renamed: dict[str, str]) -> bool:
        """Give concepts other ids. Returns whether any two became one, so that their entries need combining."""
        texts, self.ids = self.ids.texts.replace(renamed), Numbering()
        if texts.is_unique().all():
            self.ids.texts = texts
            return False
        numbers, before = self.ids.numbers(texts), self.entries
        self.entries = Spill(self.folder / "renamed", _ENTRIES, pl.col("subject"), self.parts)
        for entries in (before.read(part, remove=True) for part in range(self.parts)):
            self.entries.add(entries.with_columns(numbers.gather(entries[c]).alias(c) for c in ("subject", "object")))
        return True

    def skip(self, rows: pl.DataFrame, reason: str) -> None:
        for file, count in rows["file"].value_counts().iter_rows():
            self.files[file].reasons["skipped", reason] += count

    def _digest(self, rows: pl.DataFrame) -> None:
        for file, digest in digests.by_file(rows).items():
            self.files[file].digest = (self.files[file].digest + digest) % 2**64


def spelled(entries: pl.DataFrame, concepts: pl.Series, predicates: pl.Series) -> list[pl.Series]:
    """The TRIPLE's columns, looked up by their numbers."""
    return [(predicates if name == "predicate" else concepts).gather(entries[name]).alias(name) for name in TRIPLE]
