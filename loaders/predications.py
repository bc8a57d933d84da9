"""Rows of strings to validated predications. Every format that holds predications ends here."""

import polars as pl

from loaders import hetionet, values, vocabulary
from loaders.batch import CONCEPTS, PREDICATIONS, SENTENCES, TRIPLE, Batch
from loaders.delimited import Piece
from loaders.vocabulary import MAX_TEXT

SIDES = ("subject", "object")
_PARTS = ("", "_id", "_cui", "_name", "_type", "_novelty")
COLUMNS = (
    *(side + part for side in SIDES for part in _PARTS),
    *("predicate", "negated", "pmid", "year", "sentence_id", "sentence", "count"),
)
"""`subject` holds an id or a name. `subject_cui` is an id column in which a bare number is a gene."""

MAX_COUNT = 1_000_000_000
FIRST_OF_LINE = pl.when(pl.col("line").ne_missing(pl.col("line").shift())).then("line")


def validated(piece: Piece) -> Batch:
    rows = piece.rows.with_columns(
        pl.lit(None, pl.String).alias(name) for name in COLUMNS if name not in piece.rows.columns
    )
    rows = hetionet.respelled(rows)
    concepts, (subject_forms, object_forms) = _written_forms(rows, piece.memory)
    faults = dict(concepts.drop_nulls("fault").select("form", "fault").iter_rows())

    def read(column: str, expression: pl.Expr) -> pl.Series:
        return values.each_distinct(rows[column], expression)

    negated = read("negated", values.truth(pl.col("negated")))
    table = rows.select(
        "line",
        "text",
        subject=subject_forms,
        object=object_forms,
        subject_fault=subject_forms.replace_strict(faults, default=None, return_dtype=pl.String),
        object_fault=object_forms.replace_strict(faults, default=None, return_dtype=pl.String),
        predicate=read("predicate", vocabulary.predicate(pl.col("predicate"))),
        predicate_fault=read("predicate", _predicate_fault(vocabulary.predicate(pl.col("predicate")))),
        negated=negated,
        pmid=values.pmid_lists(rows["pmid"]),
        pmid_rounded=values.is_rounded(pl.col("pmid")),
        year=read("year", values.year(pl.col("year"))),
        sentence=pl.col("sentence_id").cast(pl.Int64, strict=False).fill_null(0).clip(0),
        wording=_wording(),
        said="sentence",
        count=read("count", values.whole_number(values.known(pl.col("count")).fill_null("1"))),
    ).with_columns(fault=_row_fault())

    aside = table.filter(pl.col("fault").is_not_null() | (pl.col("count") == 0)).select(
        "line",
        outcome=pl.when(pl.col("fault").is_null()).then(pl.lit("skipped")).otherwise(pl.lit("rejected")),
        reason=pl.col("fault").fill_null("its count is 0"),
        text="text",
    )
    sound = table.filter(pl.col("fault").is_null(), pl.col("count") > 0)
    uses = pl.concat([sound["subject"], sound["object"]]).alias("form").value_counts(name="uses")
    found = _predications(sound, concepts)
    return Batch(
        read=len(rows) + len(piece.broken),
        concepts=concepts.join(uses, on="form")
        .with_columns(label=None, tree_numbers=None, official=True)
        .select(CONCEPTS.names())
        .cast(CONCEPTS),
        predications=found.drop("said"),
        sentences=_sentences(found),
        set_aside=pl.concat([piece.broken, aside]).sort("line"),
    )


def _written_forms(rows: pl.DataFrame, memory: dict[str, pl.DataFrame]) -> tuple[pl.DataFrame, list[pl.Series]]:
    """A `form` is a hash of one way that a concept is written. Gives the concepts of each, and each row's two forms."""
    names = [part.lstrip("_") or "either" for part in _PARTS]
    both = pl.concat(
        rows.select(pl.col(side + part).alias(name) for part, name in zip(_PARTS, names, strict=True)) for side in SIDES
    )
    numbers = both.hash_rows().alias("form")
    distinct, known = numbers.unique().to_frame(), memory.get("forms")
    new = distinct if known is None else distinct.join(known.select("form"), on="form", how="anti")
    forms = both.with_columns(numbers).filter(numbers.is_in(new["form"].implode())).unique("form")
    found = _concepts(forms).select("form", "id", "name", "types", "other_ids", "generic", "fault")
    found = found.with_columns(pl.col(pl.String) + "")  # Copied, or they would keep the whole piece in memory.
    known = memory["forms"] = found if known is None else pl.concat([known, found], rechunk=known.n_chunks() > 20)
    return known.join(distinct, on="form", how="semi"), [numbers[: len(rows)], numbers[len(rows) :]]


def _concepts(forms: pl.DataFrame) -> pl.DataFrame:
    """A row for each concept of each form.

    SemMedDB writes `C1414968|2597` for a concept that is also a gene, and `4914|7170` for either of two genes.
    """
    either, given, name, piped = pl.col("either"), pl.col("given"), pl.col("name"), pl.col("piped")
    stated = values.known(pl.coalesce("cui", "id"))
    either_is_id = stated.is_null() & (vocabulary.looks_like_id(either) | name.is_not_null())
    forms = forms.select(
        "form",
        given=pl.coalesce(stated, pl.when(either_is_id).then(either)).str.replace_all(r"\p{Cc}+", " "),
        name=vocabulary.name(pl.coalesce(name, pl.when(~either_is_id).then(either))),
        types=vocabulary.semantic_types(values.known(pl.col("type"))),
        generic=values.whole_number(pl.col("novelty")).eq_missing(0),
        from_umls=pl.col("cui").is_not_null(),
    ).with_columns(piped=given.str.contains("|", literal=True).fill_null(False))

    gene_ids = given.str.extract_all(r"\b\d+\b").list.eval("NCBIGene:" + pl.element())
    has_cui = given.str.contains(r"^[Cc]")
    forms = forms.with_columns(
        fault=pl.when(given.is_null() & name.is_null())
        .then(pl.lit("is missing"))
        .when(values.is_rounded(pl.coalesce(given, name)))
        .then(pl.lit(values.ROUNDED))
        .when(piped & ~given.str.contains(r"^([Cc]\d{7}|\d*)(\|\d*)+$") | ~given.str.contains(r"\w"))
        .then(pl.lit("has a malformed id"))
        .when((given.str.len_chars() > MAX_TEXT) | (name.str.len_chars() > MAX_TEXT))
        .then(pl.lit(f"is longer than {MAX_TEXT:,} characters")),
        other_ids=pl.when(piped & has_cui).then(gene_ids).otherwise(pl.lit([], pl.List(pl.String))),
        part=pl.int_ranges(pl.when(piped & ~has_cui).then(given.str.count_matches(r"\|") + 1).otherwise(1)),
    ).explode("part", empty_as_null=False)

    def part(column: pl.Expr) -> pl.Expr:
        return pl.when(piped).then(column.str.split("|").list.get(pl.col("part"), null_on_oob=True)).otherwise(column)

    is_gene = given.str.contains(r"^\d+$") & (piped | pl.col("from_umls") | pl.col("types").list.contains("gngm"))
    return (
        forms.with_columns(given=part(given), name=part(name).replace("", None))
        .filter(given.ne_missing("") | pl.col("fault").is_not_null())
        .with_columns(
            id=pl.coalesce(
                vocabulary.standard_id(given),
                pl.when(is_gene).then("NCBIGene:" + given),
                given,
                vocabulary.id_from_name(name),
            )
        )
    )


def _wording() -> pl.Expr:
    sentence_id = values.known(pl.col("sentence_id"))
    numbered = sentence_id.cast(pl.Int64, strict=False) > 0
    return pl.when(numbered).then(pl.lit(0, pl.UInt64)).otherwise(pl.coalesce(sentence_id, "sentence").hash())


def _predicate_fault(predicate: pl.Expr) -> pl.Expr:
    return (
        pl.when(predicate.is_null())
        .then(pl.lit("its predicate is missing"))
        .when(~predicate.str.contains(r"\p{L}"))
        .then(pl.lit("its predicate has no letters"))
        .when(predicate.str.len_chars() > MAX_TEXT)
        .then(pl.lit(f"its predicate is longer than {MAX_TEXT:,} characters"))
        .when(predicate.str.extract("^([^:]*)").is_in(vocabulary.DERIVED))
        .then("the predicate " + predicate + " is reserved for edges that are not predications")
    )


def _row_fault() -> pl.Expr:
    unreadable = {
        "negated": "its negation is neither true nor false",
        "pmid": values.BAD_PMID,
        "year": values.BAD_YEAR,
        "count": "its count is not plainly a whole number",
    }
    return pl.coalesce(
        "its subject " + pl.col("subject_fault"),
        "predicate_fault",
        "its object " + pl.col("object_fault"),
        pl.when("pmid_rounded").then(pl.lit(f"its PMID column {values.ROUNDED}")),
        *(pl.when(pl.col(column).is_null()).then(pl.lit(reason)) for column, reason in unreadable.items()),
        pl.when(pl.col("count") > MAX_COUNT).then(pl.lit(f"its count is over {MAX_COUNT:,}")),
    )


def _predications(rows: pl.DataFrame, concepts: pl.DataFrame) -> pl.DataFrame:
    ids = concepts.select("form", "id").rechunk()
    predicate = pl.col("predicate")
    rows = rows.with_columns(
        predicate=pl.when("negated", ~predicate.str.starts_with("NEG_")).then("NEG_" + predicate).otherwise(predicate),
        count=pl.when(pl.col("pmid").list.len() > 1).then(1).otherwise("count"),
    ).select(*PREDICATIONS, "said")
    for side in SIDES:
        rows = rows.join(ids, left_on=side, right_on="form", maintain_order="left_right")
        rows = rows.with_columns(pl.col("id").alias(side)).drop("id")
    return rows.explode("pmid", empty_as_null=False).with_columns(FIRST_OF_LINE).cast(PREDICATIONS)


def _sentences(found: pl.DataFrame) -> pl.DataFrame:
    said = found.filter(pl.col("pmid") > 0, pl.col("said").str.contains(r"\w\s+\w")).rename({"said": "text"})
    return said.select("pmid", "sentence", "text", *(pl.when(sentence=0).then(name) for name in TRIPLE)).cast(SENTENCES)
