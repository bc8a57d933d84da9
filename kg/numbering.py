"""Numbers in place of texts."""

import polars as pl


class Numbering:
    """Texts, numbered in the order that they come."""

    def __init__(self) -> None:
        self.texts = pl.Series("text", [], pl.String)
        self._numbers = dict[str, int]()

    def numbers(self, column: pl.Series) -> pl.Series:
        distinct, before = column.unique(), len(self._numbers)
        own = pl.Series(
            [self._numbers.setdefault(text, len(self._numbers)) for text in distinct.to_list()], dtype=pl.UInt32
        )
        self.texts = pl.concat([self.texts, pl.Series("text", distinct.filter(own >= before).to_list(), pl.String)])
        return column.replace_strict(distinct, own, return_dtype=pl.UInt32).cast(pl.UInt32)
