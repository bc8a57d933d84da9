import io
import json
import zipfile

import polars as pl
import pytest

from loaders import formats, named_columns
from loaders.batch import FormatError
from tests.loaders.test_headerless import ROWS

TABLE = pl.DataFrame(
    {"subject": ["aspirin", "a\tb"], "predicate": ["TREATS"] * 2, "object": ["pain", "gout"], "pmid": [7.0, None]}
)
TRIPLES = [("NAME:aspirin", "TREATS", "NAME:pain", 7), ("NAME:a b", "TREATS", "NAME:gout", 0)]


def read(path, content=None, part="predications", readers=formats.READERS):
    if content is not None:
        path.write_text(content)
    return pl.concat(getattr(batch, part) for _, batch in formats.read(path, readers=readers))


def triples(*arguments, **options):
    return read(*arguments, **options).select("subject", "predicate", "object", "pmid").rows()


@pytest.mark.parametrize("write", [pl.DataFrame.write_parquet, pl.DataFrame.write_excel, pl.DataFrame.write_ndjson])
def test_a_table_that_is_not_delimited_text(tmp_path, write):
    write(TABLE, data := io.BytesIO())
    (tmp_path / "table").write_bytes(data.getvalue())
    assert triples(tmp_path / "table") == TRIPLES
    with zipfile.ZipFile(tmp_path / "archive", "w") as archive:
        archive.writestr("table.parquet", data.getvalue())
    assert triples(tmp_path / "archive") == TRIPLES
    (tmp_path / "table").write_bytes(data.getvalue()[:-20])
    with pytest.raises(FormatError):
        triples(tmp_path / "table")


def test_a_sheet_with_a_title_keeps_its_row_numbers(tmp_path):
    TABLE.with_columns(predicate=pl.Series(["TREATS", "1176"])).write_excel(tmp_path / "a.xlsx", position="B3")
    assert triples(tmp_path / "a.xlsx") == TRIPLES[:1]
    assert read(tmp_path / "a.xlsx", part="set_aside")["line"].to_list() == [5]


def test_pipes_that_separate_both_fields_and_ids(tmp_path):
    plain = [[*row[:5], "Cap", *row[6:]] for row in [*ROWS, ROWS[1]]]
    assert triples(tmp_path / "a", "\n".join(map("|".join, plain))) == triples(
        tmp_path / "b", "\n".join(map("\t".join, plain))
    )
    assert len(triples(tmp_path / "a")) == 3


def test_hetionet(tmp_path):
    edges = "source\tmetaedge\ttarget\nCompound::DB00014\tCtD\tDisease::DOID:263\nGene::7\tGr>G\tGene::8\n"
    edges += "Compound::DB00014\tCcSE\tSide Effect::C0000727\nGene::7\tGpPW\tPathway::WP1_r2\n"
    assert triples(tmp_path / "a", edges) == [
        ("DRUGBANK:DB00014", "TREATS", "DOID:263", 0),
        ("NCBIGene:7", "REGULATES", "NCBIGene:8", 0),
        ("DRUGBANK:DB00014", "CAUSES", "UMLS:C0000727", 0),
        ("NCBIGene:7", "PARTICIPATES", "Pathway::WP1_r2", 0),
    ]
    nodes = read(tmp_path / "b", "id\tname\tkind\nCompound::DB00014\tGoserelin\tCompound\n", "concepts")
    assert nodes.select("id", "name", "types").rows() == [("DRUGBANK:DB00014", "Goserelin", ["chem"])]


def test_kgx(tmp_path):
    edges = "id\tsubject\tpredicate\tobject\trelation\tpublications\tnegated\n"
    edges += "e1\tCHEBI:6801\tbiolink:treats\tMONDO:0005148\tRO:0002606\tPMID:1|doi:10.1/x|PMID:2\t\n"
    edges += "e2\tCHEBI:6801\tbiolink:causes\tHP:0001945\tRO:0002410\tdoi:10.1/y\tTrue\n"
    assert triples(tmp_path / "a", edges) == [
        *(("CHEBI:6801", "TREATS", "MONDO:0005148", pmid) for pmid in (1, 2)),
        ("CHEBI:6801", "NEG_CAUSES", "HP:0001945", 0),
    ]


def test_relations_are_the_same_in_bioc_and_in_the_bulk_file(tmp_path):
    drug, disease, variant = (
        ("Chemical", "MESH:D000001"),
        ("Disease", "MESH:D000002"),
        ("Variant", "VariantGroup:0;RS#:12"),
    )
    related = [
        ("Negative_Correlation", drug, disease),
        ("Positive_Correlation", variant, disease),
        ("Bind", drug, ("Gene", "5")),
    ]
    relations = [
        {"infons": {"type": kind, **{f"role{i}": {"type": t, "identifier": id_} for i, (t, id_) in enumerate(ends, 1)}}}
        for kind, *ends in related
    ]
    document = {"id": "9", "passages": [{"offset": 0, "text": "A title"}], "relations": relations}
    bulk = "9\ttreat\tChemical|MESH:D000001\tDisease|MESH:D000002\n9\tcause\tDisease|MESH:D000002\tSNP|RS#:12\n"
    bulk += "9\tinteract\tChemical|MESH:D000001\tGene|5\n"
    expected = [
        ("MESH:D000001", "TREATS", "MESH:D000002", 9),
        ("DBSNP:rs12", "CAUSES", "MESH:D000002", 9),
        ("MESH:D000001", "INTERACTS_WITH", "NCBIGene:5", 9),
    ]
    assert triples(tmp_path / "a", json.dumps(document)) == triples(tmp_path / "b", bulk) == expected


@pytest.mark.parametrize(
    ("content", "columns", "predicate"),
    [
        (
            "x;Medicine;Effect;Condition;PMID\n1;aspirin;treats;pain;7",
            "subject=Medicine,predicate=effect,object=4",
            None,
        ),
        (
            "Medicine,Condition,Ref\naspirin,pain,7",
            {"subject": "Medicine", "object": "Condition", "pmid": "Ref"},
            "treats",
        ),
        ("pain,x,aspirin,treats,7", "object,-,subject,predicate,pmid", None),
        ("Condition,x,Medicine,Effect,Ref\npain,x,aspirin,treats,7", "object,,subject,predicate,pmid", None),
        ("My list\nDrug\tDisease\tPMID\naspirin\tpain\t7", None, "TREATS"),
    ],
)
def test_columns_that_the_user_names(tmp_path, content, columns, predicate):
    assert triples(tmp_path / "a", content, readers=named_columns.readers(columns, predicate)) == TRIPLES[:1]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ("subject,verb", "'verb' is given twice, or is not"),
        ("subject=x,object=b", "no header has"),
        ("subject,object", "its predicate"),
    ],
)
def test_columns_that_do_not_fit(tmp_path, columns, message):
    with pytest.raises(FormatError, match=message):
        triples(tmp_path / "a", "a,b\nc,d", readers=named_columns.readers(columns, None))


@pytest.mark.parametrize(
    "content",
    [
        "D000001\tC0000001\n",
        "A map\n\nUMLS CUI;MeSH\n\nc0000001;mesh:d000001\n",
        "index,CTD_id,UMLS_CUI,type\n0,D000001,C0000001,chemical\n",
        'C0000001|ENG|S|L1|PF|S1|Y|A1||M1|D000001|MSH|MH|D000001|A "name|0|N|256|\n'
        "C0000002|ENG|S|L1|PF|S1|Y|A1||M1|D000001|MSH|PEP|D000001|Narrower|0|N|256|\n",
    ],
)
def test_id_maps(tmp_path, content):
    assert [set(row) for row in read(tmp_path / "a", content, "links").select("a", "b").rows()] == [
        {"MESH:D000001", "UMLS:C0000001"}
    ]


def test_a_bare_number_takes_its_vocabulary_from_its_header_or_its_row(tmp_path):
    assert read(tmp_path / "a", "drugbank_id,RxCUI\nDB00001,5\n", "links")["b"].to_list() == ["RXNORM:5"]
    assert read(tmp_path / "a", "drugbank_id,identifier,source\nDB00001,5,CHEBI\n", "links")["a"].to_list() == [
        "CHEBI:5"
    ]


@pytest.mark.parametrize(
    "content", ["drugbank_id,disease_mesh\nDB00001,D000001", "subject,object\nDB00001,D000001", "D000001,D000002"]
)
def test_a_list_of_pairs_is_no_id_map(tmp_path, content):
    with pytest.raises(FormatError, match="not one that Predigraph knows"):
        read(tmp_path / "a", content)


@pytest.mark.parametrize(
    "content",
    [
        '"6","70","ti","1","21","It \\"helps\\", we found.","119",\\N,\\N,\\N',
        '6,70,ab,1,21,119,RESULTS,,"It ""helps"", we found."',
        'PMID\tSENTENCE_ID\tSENTENCE\n70\t6\tIt "helps", we found.',
    ],
)
def test_sentences(tmp_path, content):
    assert read(tmp_path / "a", content, "sentences").select("pmid", "sentence", "text").rows() == [
        (70, 6, 'It "helps", we found.')
    ]


def test_a_faulty_first_row_is_not_taken_for_a_title(tmp_path):
    rows = ",70,ti,1,21,No id.,119,,,\n" + "6,70,ti,1,21,It helps.,119,,,\n" * 3
    assert read(tmp_path / "a", rows, "set_aside")["line"].to_list() == [1]


def test_a_rounded_id_in_a_map_is_rejected_with_its_cause(tmp_path):
    aside = read(tmp_path / "map", "cui,meddra\nC0018546,10019211\nC0018547,10019212\nC0036341,1.00E+07\n", "set_aside")
    assert aside["line"].to_list() == [4]
    assert "a spreadsheet has rounded" in aside["reason"][0]
