"""Maps between vocabularies: the UMLS's MRCONSO, and tables with a column of ids for each."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import combinations

import polars as pl

from loaders import delimited, values, vocabulary
from loaders.batch import LINKS, Batch, set_aside
from loaders.delimited import Layout, Piece, column_key
from loaders.inputs import Input

_MRCONSO = {
    "cui": 0,
    "language": 1,
    "status": 2,
    "form": 4,
    "preferred": 6,
    "source": 11,
    "kind": 12,
    "code": 13,
    "name": 14,
}
# A MeSH descriptor's other terms are often narrower concepts, with CUIs of their own.
_HEADINGS = {
    "MSH": ["MH", "NM"],
    "DRUGBANK": ["IN"],
    "RXNORM": ["IN", "PIN", "MIN", "BN", "SCD", "SBD"],
    "MDR": ["PT", "LLT"],
}
_IN_A_HEADER = {
    "MEDDRA": "meddra|mdr",
    "RXNORM": "rxnorm|rxcui",
    "CHEBI": "chebi",
    "OMIM": "omim",
    "NCBIGene": "entrez|ncbigene",
}
_ROLES = "drug(?!bank)|chemical|compound|disease|indication|outcome|effect|event|subject|object|target|head|tail"


def read_mrconso(source: Input) -> Iterator[Batch] | None:
    if not re.match(r"\s*C\d{7}\|[A-Z]{3}\|[PS]\|L\d+\|", source.head):
        return None
    return delimited.batches(source, Layout("|", _MRCONSO, 19, 0), _atoms)


def _atoms(piece: Piece) -> Batch:
    source = pl.col("source")
    heading = pl.any_horizontal((source == name) & pl.col("kind").is_in(kinds) for name, kinds in _HEADINGS.items())
    preferred = pl.concat_str("language", "status", "form", "preferred") == "ENGPPFY"
    rows = piece.rows.with_columns(heading=heading.fill_null(False), preferred=preferred.fill_null(False))
    used = pl.col("heading") | pl.col("preferred")
    links = rows.filter(used).select(
        "line",
        a=vocabulary.standard_id(pl.col("cui")),
        b=pl.when("heading").then(vocabulary.standard_id(source + ":" + pl.col("code"))),
        name=pl.when("preferred").then(vocabulary.name(pl.col("name").str.head(vocabulary.MAX_TEXT))),
    )
    reason = "it is no preferred name, nor a heading of MeSH, DrugBank, RxNorm or MedDRA"
    aside = [piece.broken, set_aside(rows.filter(~used), "skipped", reason)]
    aside.append(set_aside(rows.filter(used).filter(links["a"].is_null()), "rejected", "it has no CUI"))
    return Batch(len(rows) + len(piece.broken), links=links.drop_nulls("a"), set_aside=pl.concat(aside))


def read_table(source: Input) -> Iterator[Batch] | None:
    """Two columns or more of ids, each of its own vocabulary. A header such as `drug, disease` is not a map's."""
    rows = [row for row in delimited.first_rows(source) if sum(map(bool, row[3])) >= 2]
    if not rows:
        return None
    separator = Counter(s for _, _, s, _ in rows).most_common(1)[0][0]
    (top, line, first), *rest = ((n, line, fields) for n, line, s, fields in rows if s == separator)
    width = 1 + max(i for i, field in enumerate(first) if field)
    headed = pl.select(vocabulary.standard_id(pl.lit(pl.Series(first)))).to_series().count() == 0
    keys = list(map(column_key, first[:width])) if headed else [""] * width
    body = [
        [field or None for field in (fields + [""] * width)[:width]]
        for fields in [first, *(row[2] for row in rest)][headed:]
    ]
    sample = pl.DataFrame(body, {str(i): pl.String for i in range(width)}, orient="row").select(values.known(pl.all()))
    told = next((str(i) for i, key in enumerate(keys) if key in ("source", "sab", "vocabulary")), None)
    ids = {str(i): _id(str(i), key, told) for i, key in enumerate(keys)}
    found = sample.select(id_.str.extract("^([^:]+)") for id_ in ids.values())
    kinds = {c.name: c.drop_nulls().mode().min() for c in found if 2 * c.count() > sample[c.name].count()}
    roles = {tuple(re.findall(_ROLES, keys[int(i)])) for i in kinds}
    if len(kinds) < 2 or len(set(kinds.values())) < len(kinds) or len(roles) > 1 or (not headed and width > 2):
        return None
    columns = {name: int(name) for name in [*kinds, told] if name}
    layout = Layout(separator, columns, width, top + headed, line if headed else None)
    return delimited.batches(source, layout, partial(_links, [ids[name] for name in kinds]))


def _id(column: str, key: str, source: str | None) -> pl.Expr:
    """A bare number is of the vocabulary that its header names, or else the row's `source`."""
    named = next((name for name, words in _IN_A_HEADER.items() if re.search(words, key)), None)
    prefix = pl.col(source) if source and key in ("identifier", "code", "xref") else pl.lit(named, pl.String)
    prefixed = pl.when(pl.col(column).str.contains(r"^\d+$")).then(prefix + ":" + pl.col(column)).otherwise(column)
    return vocabulary.standard_id(prefixed).alias(column)


def _links(ids: list[pl.Expr], piece: Piece) -> Batch:
    rounded = pl.any_horizontal(values.is_rounded(pl.exclude("line", "text")))
    faulty = set_aside(piece.rows.filter(rounded), "rejected", f"it {values.ROUNDED}")
    rows = piece.rows.filter(~rounded).select("line", "text", *ids)
    links = pl.concat(rows.select("line", a=a, b=b).drop_nulls() for a, b in combinations(rows.columns[2:], 2))
    aside = set_aside(
        rows.join(links, on="line", how="anti"), "skipped", "it does not have two ids of known vocabularies"
    )
    return Batch(
        read=len(piece.rows) + len(piece.broken),
        links=links.with_columns(a=pl.min_horizontal("a", "b"), b=pl.max_horizontal("a", "b"), name=None).cast(LINKS),
        set_aside=pl.concat([piece.broken, faulty, aside]),
    )
