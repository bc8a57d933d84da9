import csv
import gzip
import io

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from loaders import delimited, formats
from loaders.batch import FormatError

HEADER = ["subject_id", "subject_name", "subject_type", "predicate", "object_id", "object_name", "pmid", "year"]
ROWS = [
    ["MESH:D006220", "Haloperidol", "phsu", "TREATS", "UMLS:C0036341", "Schizophrenia", "101", "1999"],
    ["MESH:D015057", '2,4-D; "the" salt', "phsu", "CAUSES", "MESH:D012859", "Sjögren's syndrome", "102", ""],
]


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "table"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        batches = [batch for _, batch in formats.read(path, **options)]
        tables = (pl.concat(getattr(b, name) for b in batches) for name in ("predications", "concepts", "set_aside"))
        return (*tables, sum(batch.read for batch in batches))

    return read


def saved(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"delimiter": "\t", "lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


CLEAN = saved([HEADER, *ROWS])
RESAVED = {
    "clean": CLEAN,
    "commas": saved([HEADER, *ROWS], delimiter=","),
    "semicolons": saved([HEADER, *ROWS], delimiter=";"),
    "pipes": saved([HEADER, *ROWS], delimiter="|"),
    "all quoted": saved([HEADER, *ROWS], delimiter=",", quoting=csv.QUOTE_ALL),
    "backslashes": saved([HEADER, *ROWS], delimiter=",", quoting=csv.QUOTE_ALL, doublequote=False, escapechar="\\"),
    "never quoted": "\n".join(map("\t".join, [HEADER, *ROWS])),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "title": "My export\t\t\nof May, 2020\n\n" + CLEAN,
    "blank rows": saved([HEADER, [], ROWS[0], [""] * 8, ROWS[1], [], []]),
    "header twice": saved([HEADER, ROWS[0], HEADER, ROWS[1]]),
    "spelled header": saved([[name.replace("_", " ").title() for name in HEADER], *ROWS]),
    "other order": saved([["note", *row[::-1]] for row in [HEADER, *ROWS]]),
    "empty columns": saved([["", *row, "", ""] for row in [HEADER, *ROWS]]),
    "padding": saved([[f" {cell} " for cell in row] for row in [HEADER, *ROWS]]),
    "lower case": CLEAN.replace("TREATS", "treats").replace("MESH:D", "mesh:d").replace("phsu", "PHSU"),
    "bare ids": CLEAN.replace("MESH:", "").replace("UMLS:", ""),
    "floats": CLEAN.replace("101", "101.0").replace("1999", "1999.0"),
    "dates": CLEAN.replace("1999", "3 Feb 1999"),
    "nulls": CLEAN.replace("102\t", "102\tNA"),
    "line break in a cell": saved([[*HEADER, "note"], [*ROWS[0], "two\nlines"], [*ROWS[1], ""]]),
    "gzip": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("content", RESAVED.values(), ids=RESAVED)
def test_a_table_reads_the_same_however_it_was_saved(read, content):
    predications, concepts, aside, count = read(content)
    assert predications.select("subject", "predicate", "object", "pmid", "year", "count").rows() == [
        ("MESH:D006220", "TREATS", "UMLS:C0036341", 101, 1999, 1),
        ("MESH:D015057", "CAUSES", "MESH:D012859", 102, 0, 1),
    ]
    assert sorted(concepts.select("name", "types").rows()) == [
        ('2,4-D; "the" salt', ["phsu"]),
        ("Haloperidol", ["phsu"]),
        ("Schizophrenia", []),
        ("Sjögren's syndrome", []),
    ]
    assert (count, len(aside)) == (2, 0)


cells = st.text("ab ,;|\t\"'\\\n#é", max_size=6).map(lambda text: f"x{text}x")


@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=30), st.sampled_from("\t,;|"), st.integers(8, 400))
def test_names_survive_any_quoting_and_any_cut_into_pieces(read, monkeypatch, pairs, separator, piece):
    monkeypatch.setattr(delimited, "PIECE", piece)
    monkeypatch.setattr(delimited, "_LINES_IN_A_ROW", 14)
    rows = [["subject_name", "predicate", "object_name"], *([s, "P", o] for s, o in pairs)]
    predications, _, aside, count = read(saved(rows, delimiter=separator))
    expected = [tuple("NAME:" + " ".join(name.split()) for name in pair) for pair in pairs]
    assert predications.select("subject", "object").rows() == expected
    assert (count, len(aside)) == (len(pairs), 0)


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("\tP\tb\t1\t2000\t1", "subject is missing"),
        ("a\t\tb\t1\t2000\t1", "predicate is missing"),
        ("a\t1176\tb\t1\t2000\t1", "no letters"),
        ("a\tnear\tb\t1\t2000\t1", "reserved"),
        ("a\tP\tb\t2.2E+07\t2000\t1", "PMID column has an id such as 1.2E+07"),
        ("1,01E+08\tP\tb\t1\t2000\t1", "a spreadsheet has rounded"),
        ("a\tP\tb\t-5\t2000\t1", "PMID"),
        ("a\tP\tb\t1\t01/02/03\t1", "year"),
        ("a\tP\tb\t1\t2000\t1.234", "count"),
        ("a\tP\tb\t1\t2000\t-1", "count"),
        ("a\tP\tb\t1\t2000\t99999999999", "count"),
        ("a\tP\tb", "6 fields"),
        ("a\tP\tb\t1\t2000\t1\textra", "6 fields"),
        ("a" * 1001 + "\tP\tb\t1\t2000\t1", "longer"),
    ],
)
def test_a_bad_row_is_set_aside_with_its_line_and_reason(read, row, reason):
    good = "a\tP\tb\t1\t2000\t1\n"
    predications, _, aside, count = read(f"Title\n\nsubject\tpredicate\tobject\tpmid\tyear\tcount\n{good}{row}\n{good}")
    assert (count, predications["line"].to_list()) == (3, [4, 6])
    assert aside.select("line", "outcome", "text").rows() == [(5, "rejected", row)]
    assert reason in aside["reason"][0]


def test_a_stray_quote_does_not_swallow_the_rows_after_it(read):
    predications, *_ = read('subject\tpredicate\tobject\n"5 prime\tP\tb\nc\tP\td\ne 3"\tP\tf\n')
    assert predications["subject"].to_list() == ['NAME:"5 prime', "NAME:c", 'NAME:e 3"']


@pytest.mark.parametrize(
    ("cell", "pmids"),
    [
        ("21975581 [2]", [21975581]),
        ("PMID:12|PMID:34", [12, 34]),
        ("['PMID:12', 'PMID:34']", [12, 34]),
        ("21,975,581", [21975581]),
        ("21975581, 21975582", [21975581, 21975582]),
        ("https://pubmed.ncbi.nlm.nih.gov/123/", [123]),
        (r"\N", [0]),
    ],
)
def test_pmids(read, cell, pmids):
    predications, *_ = read(f"subject\tpredicate\tobject\tpmid\na\tP\tb\t{cell}\n")
    assert predications["pmid"].to_list() == pmids
    assert predications["line"].count() == 1


def test_piped_ids_are_one_concept_with_a_cui_and_several_without(read):
    rows = [
        "SUBJECT_CUI,SUBJECT_NAME,PREDICATE,OBJECT_CUI,OBJECT_NAME",
        "C1414968|2597,GAPDH gene|GAPDH,compared_with,4914|7170,NTRK1|TPM3",
        "C0000001,a,ISA,1|medd,b",
    ]
    predications, concepts, aside, _ = read("\n".join(rows))
    assert predications.select("subject", "predicate", "object").rows() == [
        ("UMLS:C1414968", "COMPARED_WITH", "NCBIGene:4914"),
        ("UMLS:C1414968", "COMPARED_WITH", "NCBIGene:7170"),
    ]
    assert sorted(concepts.select("name", "other_ids").rows()) == [
        ("GAPDH gene", ["NCBIGene:2597"]),
        ("NTRK1", []),
        ("TPM3", []),
    ]
    assert aside["reason"].to_list() == ["its object has a malformed id"]


def test_a_negation_column_negates(read):
    predications, *_ = read("subject,predicate,object,negated\na,biolink:treats,b,True\na,TREATS(INFER),c,\n")
    assert predications["predicate"].to_list() == ["NEG_TREATS", "TREATS"]


def test_another_encoding_must_be_named(read):
    with pytest.raises(FormatError, match="--encoding"):
        read(CLEAN.encode("cp1252"))
    assert "Sjögren's syndrome" in read(CLEAN.encode("cp1252"), encoding="cp1252")[1]["name"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("name,age\nAda,36\n", "subject, predicate and object"),
        ("subject,predicate,object,Subject\na,P,b,c\n", "twice"),
        (gzip.compress(CLEAN.encode())[:-20], "cut short"),
    ],
)
def test_an_unreadable_file_names_its_cause(read, content, cause):
    with pytest.raises(FormatError, match=cause):
        read(content)
