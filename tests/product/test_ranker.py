"""The ranker and the test of the future, on a made-up graph in which drugs of a class treat diseases of that class."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from threadpoolctl import threadpool_limits

from kg import PredigraphError
from kg.evaluation.trial import Trial, scored, trained
from kg.loading.storing import EXAMPLE
from kg.store.database import FORMAT
from tests.support import cli, empty, names, run, table, until


def rows(seed, count, first, last):
    generator = np.random.default_rng(seed)
    drugs, targets = generator.integers(300, size=count), (20 * generator.random(count) ** 2).astype(int)
    classes = np.where(generator.random(count) < 0.85, drugs % 10, generator.integers(10, size=count))
    table = pl.DataFrame(
        {"drug": drugs, "disease": 10 * targets + classes, "year": generator.integers(first, last + 1, count)}
    )
    return table.select(
        "year",
        subject=pl.format("drug {}", "drug"),
        subject_type=pl.lit("phsu"),
        predicate=pl.lit("TREATS"),
        object=pl.format("disease {}", "disease"),
        object_type=pl.lit("dsyn"),
        pmid=pl.int_range(pl.len()) + 100_000 * first,
    )


@pytest.fixture(scope="module")
def graph(connection):
    empty(connection).load(rows(0, 2400, 1990, 2009), rows(1, 600, 2010, 2014))
    connection.train("ranker", until=2009)
    return connection


def test_discover_uses_it_in_both_directions_and_says_why(graph):
    found = cli("discover", "drug 3", "--paths", 1, "--top", 5)
    assert [row["name"][-1] for row in found] == ["3"] * 5
    assert 1 > found[0]["probability"] >= found[-1]["probability"] > 0
    assert "within 5 years" in found[0]["meaning"]
    assert all(row["signals"] and row["paths"] and not row["known"] for row in found)
    backwards = graph.cypher(
        "CALL kg.discover('disease 24', {top: 5}) YIELD name, probability RETURN name, probability > 0 AS rated"
    )
    assert {(row["name"][:4], row["name"][-1], row["rated"]) for row in backwards} == {("drug", "4", True)}
    assert all(row["lift"] > 1 for row in graph.discover("drug 3", novel=True, top=5))
    assert "Probability: Of pairs" in run("discover", "drug 3").stdout


def test_what_it_cannot_answer_goes_to_the_vectors_with_a_note(graph):
    with pytest.raises(PredigraphError, match="one concept, not a group"):
        graph.discover(["drug 1", "drug 11"])
    graph.train("esp", dimensions=128)
    assert "vectors are used instead" in run("discover", "drug 1", "drug 11").stderr
    assert graph.discover("drug 1", model="esp")[0]["probability"] is None


def test_it_beats_popularity_and_its_probabilities_hold(graph, tmp_path):
    result = graph.evaluate("future", until=2009, output=tmp_path)
    found = {row["model"]: row for row in result["rows"] if row["test"] == "all"}
    assert found["ranker"]["low"] > 2 * found["recent popularity"]["high"]
    assert {row["test"] for row in result["rows"]} == {"all", "unpopular targets", "little studied"}
    rated = [row for n in range(0, 300, 3) for row in graph.discover(f"drug {n}", until=2009)]
    assert (
        0.6
        < sum(bool(graph.explain(row["of"]["id"], row["id"], steps=1)) for row in rated)
        / sum(row["probability"] for row in rated)
        < 1.6
    )


@threadpool_limits.wrap(1)
def test_later_rows_change_no_score(graph):
    def scores():
        trial = Trial.of(graph.view().graph, 2009, "TREATS")._replace(queries=np.arange(200, 260))
        return [found for _, found in scored(trial, *trained(trial, 0, lambda *_: None, True))]

    def answer():
        return [(row["id"], row["probability"]) for row in graph.discover("drug 3", until=2009, top=50)]

    graph.close()  # What it has in memory was summed on more threads, and so rounded otherwise.
    before = scores(), answer()
    later = rows(2, 900, 2010, 2020)
    other = later.with_columns(
        predicate=pl.lit("CAUSES"), subject="a new " + pl.col("subject"), object_type=pl.lit("neop")
    )
    graph.load(later, other)
    graph.retrain("ranker")
    np.testing.assert_equal((scores(), answer()), before)
    graph.delete_model("ranker")
    until(lambda: not graph.cypher("MATCH (p:ModelPart) RETURN p.job"))


def test_with_no_years_it_holds_out_edges_and_with_too_little_it_says_so(blank):
    blank.load(EXAMPLE / "predications.tsv")
    with pytest.raises(PredigraphError, match="too little to learn a ranker from"):
        blank.train("ranker")
    blank.load(rows(0, 2000, 1990, 2009).drop("year"))
    blank.train("ranker")
    best = blank.discover("drug 3")[0]
    assert (best["name"][-1], "hidden" in best["meaning"]) == ("3", True)


def test_a_ranker_of_format_1_gives_the_answers_that_it_gave(blank):
    """The archive, and the probabilities, are those of commit f38a4b9."""
    blank.load(rows(0, 2400, 1990, 2009))
    blank.cypher(
        """MATCH (g:Predigraph {role: 'graph'}) SET g.format = 1, g.jobs = g.jobs + 1
        CREATE (:ModelPart {job: g.jobs, piece: 0, data: $data})
        CREATE (:Model {name: 'ranker', kind: 'ranker', version: 1, job: g.jobs, settings: '{"seed": 0}', horizon: 5,
                        trained: datetime(), concepts: 500, predications: 1898, revision: g.revision,
                        serves: ['TREATS', 'TREATS-INV'], cuts: [2004, 2000, 2009]})""",
        data=(Path(__file__).parents[1] / "stored" / "ranker-format-1.npz.zst").read_bytes(),
    )
    blank.close()
    found = [*blank.discover("drug 3", top=2), *blank.discover("disease 24", top=2)]
    assert names(found) == ["disease 3", "disease 13", "drug 104", "drug 224"]
    assert [row["probability"] for row in found] == pytest.approx([0.145314, 0.123323, 0.174633, 0.1704], rel=1e-3)
    assert found[0]["signals"][0] == "ESP's vectors point to it"
    assert blank.cypher("MATCH (g:Predigraph {role: 'graph'}) RETURN g.format AS format") == [{"format": FORMAT}]


def test_the_hierarchy_speaks_for_a_disease_that_little_else_does(blank, tmp_path):
    rare = rows(0, 10, 2000, 2000).with_columns(
        subject=pl.format("other {}", "pmid"), object=pl.format("disease 90{}", pl.int_range(10))
    )
    known = pl.concat(
        [rows(0, 900, 1990, 2009), rows(3, 900, 1990, 2009).with_columns(pmid=pl.col("pmid") + 5000), rare]
    )
    number = pl.col("object").str.slice(8)
    blank.load(known.with_columns(object_id="MESH:D" + number.str.zfill(6), object_name="object").drop("object"))
    medic = [
        [f"disease {n}", f"MESH:D{n:06}", "", "", "", f"C0{n % 10}.{n:03}", "", "", ""]
        for n in [*range(200), *range(900, 910)]
    ]
    header = (
        "DiseaseName DiseaseID AltDiseaseIDs Definition ParentIDs TreeNumbers ParentTreeNumbers Synonyms SlimMappings"
    )
    blank.load(table(tmp_path / "CTD_diseases.tsv", header, *medic))
    blank.train("ranker")
    candidates = [f"disease {n}" for n in range(900, 910)]
    right = [blank.discover(f"drug {n}", candidates=candidates)[0]["name"][-1] == str(n % 10) for n in range(20)]
    assert sum(right) > 10  # By chance, 2.
