import inspect

import click
import numpy as np
import pytest
import urllib3

import kg.predigraph  # noqa: F401  # Registers the services.
from kg import PredigraphError
from kg.cli import main
from kg.services.service import SERVICES
from tests.support import Neo4jBrowser, chromium, cli, exported, names, run

SCHIZOPHRENIA_DRUGS = {"Haloperidol", "Chlorpromazine", "Risperidone", "Olanzapine", "Clozapine"}


def post(graph, service, headers=None, **request):
    headers = {"Authorization": f"Bearer {graph.addresses.token}"} | (headers or {})
    return urllib3.request("POST", f"{graph.addresses.api}/api/{service}", headers=headers, **request)


@pytest.mark.parametrize(
    ("service", "arguments", "options"),
    [
        ("search", {"expression": "S(haloperidol) * P(TREATS)"}, {"among": "context", "model": "psi", "top": 3}),
        ("similar", {"concept": "METFORMIN"}, {"type": "drug"}),
        ("discover", {"concept": "fish oil"}, {"predicate": "treats", "paths": 1}),
        ("analogy", {"a": "haloperidol", "b": "schizophrenia", "c": "depression"}, {"model": "psi"}),
        ("relate", {"a": "aspirin", "b": "pain"}, {"top": 2}),
        ("explain", {"a": "fish oil", "b": "EXAMPLE:raynauds-disease"}, {"top": 4}),
    ],
)
def test_every_door_gives_the_same_answer(example, service, arguments, options):
    expected = getattr(example, service)(*arguments.values(), **options)
    assert expected
    assert post(example, service, json=arguments | options).json() == expected
    assert cli(service, *arguments.values(), *(f"--{name}={value}" for name, value in options.items())) == expected
    call = f"CALL kg.{service}({', '.join('$' + name for name in arguments)}, $options) YIELD details RETURN details"
    assert [row["details"] for row in example.cypher(call, options=options, **arguments)] == expected


@pytest.mark.parametrize(
    "name", sorted(set(SERVICES) & set(main.commands) - {"retrain"})
)  # That command also schedules.
def test_a_command_has_the_options_of_its_service(name):
    options = {p.name for p in main.commands[name].params if isinstance(p, click.Parameter)} - {
        "as_json",
        "csv",
        "saved",
    }
    assert options == set(inspect.signature(SERVICES[name]).parameters) - {"connection"}


@pytest.mark.parametrize("model", ["esp", "psi"])
def test_search_finds_what_the_graph_says(example, model):
    def found(expression, top):
        return set(names(example.search(expression, model=model, top=top)))

    assert found("S(haloperidol) * P(TREATS)", 3) == {"Schizophrenia", "Hallucinations", "Bipolar disorder"}
    assert found("S(schizophrenia) * P(TREATS-INV)", 5) == SCHIZOPHRENIA_DRUGS
    assert found("C(schizophrenia) * P(TREATS)", 5) == SCHIZOPHRENIA_DRUGS
    assert found("S(metformin) * C(lactic acidosis)", 1) == {"CAUSES"}
    assert found("S(metformin) + S(aspirin)", 2) == {"Metformin", "Aspirin"}


@pytest.mark.parametrize("model", ["esp", "psi"])
def test_analogy_and_relate(example, model):
    found = names(example.analogy("haloperidol", "schizophrenia", "depression", model=model, top=3))
    assert set(found) <= {"Fluoxetine", "Sertraline", "Duloxetine", "Amitriptyline", "Ketamine"}
    assert example.relate("aspirin", "peptic ulcer", model=model)[0]["name"] == "CAUSES"


def test_search_finds_pathways(example):
    best = example.search("S(fish oil) * S(Raynaud's disease)", model="psi", top=1)[0]
    assert "a -INHIBITS-> ? -ASSOCIATED_WITH-> b" in best["name"]
    assert example.search(best["id"], model="psi", top=1)[0]["similarity"] == 1


@pytest.mark.parametrize(
    "spelling",
    [
        's( "Raynaud\'s disease" )*p(treats-inv)',
        "(S(EXAMPLE:raynauds-disease)) * (P('TREATS'-INV))",
        r"P(TREATS)-INV * S('RAYNAUD\'S  DISEASE') * (C(pain) * C(pain))",
    ],
)
def test_spellings_of_one_expression(example, spelling):
    assert example.search(spelling) == example.search("S(Raynaud's disease) * P(TREATS-INV)")


def test_a_score_is_standard_deviations_above_the_mean_of_what_was_searched(example, tmp_path):
    arrays = exported(example, "esp", tmp_path)
    cue = (
        arrays["semantic"][list(arrays["names"]).index("Aspirin")]
        ^ arrays["predicate_vectors"][list(arrays["predicates"]).index("CAUSES")]
    )
    similarity = 1 - 2 * np.unpackbits(arrays["context"] ^ cue, axis=1).mean(axis=1)
    rows = example.search("S(aspirin) * P(CAUSES)", top=10_000)
    expected = dict(zip(arrays["ids"], (similarity - similarity.mean()) / similarity.std(), strict=True))
    assert {row["id"]: row["score"] for row in rows} == pytest.approx(expected)
    assert [row["score"] for row in rows] == sorted((row["score"] for row in rows), reverse=True)


@pytest.mark.parametrize("model", ["esp", "psi"])
def test_discover_finds_swansons_link(example, model):
    rows = example.discover("fish oil", model=model, top=3)
    assert "Raynaud's disease" in names(rows)
    assert all(row["known"] == [] for row in rows)


def test_discover_leaves_out_what_is_known_or_contradicted_unless_asked(example):
    new = names(example.discover("haloperidol", top=1000))
    everything = {row["name"]: row["known"] for row in example.discover("haloperidol", top=1000, known=True)}
    assert {name: known for name, known in everything.items() if name not in new} == {
        **{name: ["TREATS"] for name in ["Schizophrenia", "Hallucinations", "Bipolar disorder"]},
        **{name: ["CAUSES"] for name in ["Parkinsonism", "Tardive dyskinesia", "QT prolongation"]},
    }
    assert not {"Aspirin", "DRD2"} & everything.keys()


def test_discover_gives_a_disease_its_drugs(example):
    rows = example.discover("Raynaud's disease", model="psi")
    assert rows == example.discover("Raynaud's disease", predicate="TREATS-INV", model="psi")
    assert "Fish oil" in names(rows)
    assert {(row["predicate"], *row["types"]) for row in rows} == {("TREATS-INV", "phsu")}


def test_procedures_yield_real_nodes_and_paths(example):
    rows = example.cypher(
        "MATCH (oil:Drug {name: 'Fish oil'}) CALL kg.discover(oil, {model: 'psi', top: 1}) YIELD node "
        "CALL kg.explain(oil, node, {top: 3}) YIELD path "
        "RETURN node:Disease AS disease, [n IN nodes(path) | n.name] AS names"
    )
    assert [(row["disease"], row["names"][0], row["names"][-1]) for row in rows] == [
        (True, "Fish oil", "Raynaud's disease")
    ] * 3


def test_functions_agree_with_the_services(example):
    rows = example.cypher(
        "MATCH (drug:Drug {name: 'Aspirin'}), (c:Concept) "
        "WITH c, kg.bind(kg.vector(drug, 'psi'), kg.vector('treats-inv', 'psi')) AS cue "
        "RETURN c.id AS id, kg.similarity(cue, kg.vector(c, 'psi', 'context')) AS similarity"
    )
    expected = example.search("S(aspirin) * P(TREATS-INV)", model="psi", top=1000)
    assert {row["id"]: row["similarity"] for row in rows} == {row["id"]: row["similarity"] for row in expected}
    assert example.cypher("RETURN kg.similarity(null, kg.vector('TREATS')) AS x") == [{"x": None}]


@pytest.mark.parametrize(
    ("query", "sentence"),
    [
        ("CALL kg.discover('metformn')", "No concept is called 'metformn'; did you mean Metformin"),
        (
            "CALL kg.discover('metformin', {predicate: 'TREAT'})",
            "The model 'esp' has no predicate 'TREAT'; it has TREATS",
        ),
        ("CALL kg.discover('metformin', {tpo: 3})", "discover has no option 'tpo'"),
        ("CALL kg.discover(null)", "discover needs 'concept'."),
        ("CALL kg.similar('metformin', {top: 0})", "'top' cannot be 0"),
        ("CALL kg.similar('metformin', {type: 'Planet'})", "No concept has the type 'Planet'"),
        ("CALL kg.similar('metformin', {model: 'x'})", "There is no model called 'x'; there is esp, psi."),
        ("CALL kg.similar('metformin', {connection: 1})", "similar has no option 'connection'"),
        ("CALL kg.search('S(aspirin) *')", "Cannot read the expression: it ends too soon"),
        ("CALL kg.search('X(aspirin)')", "Cannot read the expression: it goes wrong at character 1"),
        ("CALL kg.explain('pain', 'fever', {steps: 4})", "'steps' cannot be 4"),
        ("CALL kg.train('esp', {dimensions: 1000})", "'dimensions' must be a multiple of 64, such as 1024."),
        ("CALL kg.train('psi', {epochs: 3})", "psi has no setting 'epochs'"),
        ("CALL kg.train('psi', {name: 'a`b'})", "'a`b' cannot be a name"),
        ("RETURN kg.bind(kg.vector('TREATS', 'esp'), kg.vector('TREATS', 'psi'))", "Both vectors must come from"),
    ],
)
def test_an_error_is_one_readable_sentence(example, query, sentence):
    with pytest.raises(PredigraphError) as caught:
        example.cypher(query)
    assert str(caught.value).startswith(sentence)
    assert "\n" not in str(caught.value)


def test_a_failing_command_says_one_thing_and_prints_no_json(example):
    done = run("similar", "nothing like it", "--json")
    assert (done.returncode, done.stdout, done.stderr) == (1, "", "Error: No concept is called 'nothing like it'.\n")


def test_the_api_is_closed_to_strangers(example):
    assert post(example, "models", {"Authorization": "Bearer guess"}).status == 401
    assert post(example, "models", {"Host": "elsewhere.example"}).status == 400
    assert post(example, "models", body=b"[1").status == 400


def test_the_browser_draws_discoveries_and_asks_no_other_host(example, home):
    with chromium() as page:
        browser = Neo4jBrowser(page, home)
        frame = browser.run("CALL kg.discover('metformin', {predicate: 'TREATS', model: 'esp', top: 10}) YIELD node")
        frame.locator("svg g.node").nth(9).wait_for()
        assert frame.locator("svg g.node").count() == 10
        browser.run("CALL kg.similar('metformn')").get_by_text("did you mean Metformin").wait_for()
        assert [url for url in browser.requests if not url.startswith(("http://127.0.0.1:", "blob:", "data:"))] == []


def test_what_is_left_out_is_said_once(example):
    done = run("discover", "aspirin", "naproxen", "no such thing", "--skip-unknown")
    assert done.stderr.count("Left out") == 1
