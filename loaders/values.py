"""Numbers, years and PMIDs as tables spell them. Each function gives null for a value that it cannot read."""

import polars as pl

BAD_PMID = "its PMID is not plainly a whole number"
ROUNDED = "has an id such as 1.2E+07, which a spreadsheet has rounded; save that column as text"
BAD_YEAR = "its year is not a four-digit year or a date with one"

_UNKNOWN = ["na", "n/a", "#n/a", "nan", "null", "none", "unknown", "-", "[]"]
_YEAR = r"(1[6-9]\d\d|2[01]\d\d)"


def known(text: pl.Expr) -> pl.Expr:
    """Null in place of the usual words for a missing value."""
    return pl.when(~text.str.to_lowercase().is_in(_UNKNOWN)).then(text)


def is_rounded(text: pl.Expr) -> pl.Expr:
    return text.str.contains(r"^\d([.,]\d+)?[Ee]\+\d+$").fill_null(False)


def whole_number(text: pl.Expr) -> pl.Expr:
    """`1234`, `1,234`, `1 234` and `1234.0`. `1.234` and `1.000` could be read two ways, so they are not."""
    grouped = text.str.contains(r"^\d{1,3}([,'\s]\d{3})+(\.0+)?$|^\d{1,3}(\.\d{3}){2,}$")
    digits = pl.when(grouped).then(text.str.replace(r"\.0{1,2}$", "").str.replace_all(r"\D", ""))
    return digits.otherwise(text.str.extract(r"^\+?([0-9]+)(?:[.,]0{1,2})?$")).cast(pl.Int64, strict=False)


def year(text: pl.Expr) -> pl.Expr:
    """The year of a date in any spelling that gives all four digits of it; 0 where there is no date."""
    found = pl.coalesce(
        text.str.extract(rf"(?:^|\D){_YEAR}(?:\D|$)"),
        text.str.extract(rf"^{_YEAR}[01]\d[0-3]\d$"),
        whole_number(text).cast(pl.String).str.extract(rf"^({_YEAR}|0)$"),
    )
    return pl.when(known(text).is_null()).then(0).otherwise(found.cast(pl.Int16))


def pmids(text: pl.Expr) -> pl.Expr:
    """A list of the PMIDs in a cell: `123`, `PMID:123`, `123 [2]` (a version), a PubMed link, or several."""
    cited = known(text).str.replace_all(r"""(?i)\b(doi|pmc|pmcid|isbn|clinicaltrials):[^\s|;,'"]+""", "")  # As in KGX.
    cited = pl.when(cited.str.contains(r"\w") | (cited == text)).then(cited)
    bare = cited.fill_null("0").str.replace_all(r"(?i)pmid:?\s*|pubmed:|https?://\S*?/(pubmed/)?|\s\[\d+\]", "")
    several = bare.str.extract_all(r"""[^\s|;,/\[\]'"]+""").list.eval(pl.element().cast(pl.Int64, strict=False))
    found = pl.when(whole_number(bare).is_not_null()).then(pl.concat_list(whole_number(bare))).otherwise(several)
    return pl.when(
        found.list.len() > 0, found.list.drop_nulls().list.len() == found.list.len(), found.list.min() >= 0
    ).then(found)


def truth(text: pl.Expr) -> pl.Expr:
    words = dict.fromkeys(["true", "t", "yes", "y", "1", "negation", "neg"], True)
    words |= dict.fromkeys(["false", "f", "no", "n", "0"], False)
    return known(text).fill_null("0").str.to_lowercase().replace_strict(words, default=None)


def each_distinct(column: pl.Series, read: pl.Expr) -> pl.Series:
    """Evaluate an expression of `column` once for each distinct value."""
    table = column.unique().to_frame().with_columns(read.alias("read"))
    return column.to_frame().join(table, on=column.name, how="left", nulls_equal=True, maintain_order="left")["read"]


def pmid_lists(column: pl.Series) -> pl.Series:
    plain = column.cast(pl.Int64, strict=False)
    if plain.null_count() == column.null_count() and not (plain < 0).any():
        return plain.fill_null(0).reshape((len(plain), 1)).arr.to_list()
    return each_distinct(column, pmids(pl.col("pmid")))


def label(text: pl.Expr) -> pl.Expr:
    words = dict.fromkeys(["1", "1.0", "1,0", "true", "t", "yes", "y", "positive", "pos"], 1)
    words |= dict.fromkeys(["0", "0.0", "0,0", "-1", "false", "f", "no", "n", "negative", "neg"], 0)
    return text.str.to_lowercase().replace_strict(words, default=None, return_dtype=pl.Int64)
