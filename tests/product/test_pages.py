"""Neo4j Browser's guide, the explorer and the API's docs, in Chromium."""

import html
import re
from urllib.parse import urlencode

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import cypher
from kg.loading.storing import EXAMPLE
from tests.support import Neo4jBrowser, chromium, cli, empty, table

ODD = ["<script>alert(1)</script>", "=1+1", 'a\\u0022 "b']


@pytest.fixture(scope="module")
def graph(connection, tmp_path_factory):
    """The example's facts as a user's own, each with a made-up PMID, a year and a sentence."""
    folder = tmp_path_factory.mktemp("pages")
    header, *lines = [line for line in (EXAMPLE / "predications.tsv").read_text().splitlines() if line[:1] not in "#"]
    rows = [[line, 1000 + n, 1990 + n % 30, f"Sentence {n} says <b>so</b>."] for n, line in enumerate(lines)]
    odd = [[name, "phsu", "INHIBITS", "Blood viscosity", "phsf", 7] for name in ODD]
    (folder / "abstracts").write_bytes((EXAMPLE / "abstracts.pubtator").read_bytes())
    empty(connection).load(
        table(folder / "facts", [header, "pmid", "year", "sentence"], *rows),
        table(folder / "odd", "subject subject_type predicate object object_type pmid", *odd),
        folder / "abstracts",
    )
    connection.train("esp")
    connection.train("skipgram", min_count=2, dimensions=32)
    connection.build_network(k=3)
    return connection


@pytest.fixture(scope="module")
def explorer(graph):
    with chromium() as page:
        page.faults = []
        page.on("console", lambda message: message.type == "error" and page.faults.append(message.text))
        page.on("pageerror", lambda error: page.faults.append(str(error)))
        page.on("dialog", lambda dialog: page.faults.append(dialog.message))
        page.on(
            "request",
            lambda request: (
                request.url.startswith((graph.addresses.api, "data:", "blob:")) or page.faults.append(request.url)
            ),
        )
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        page.ticketed = cli("explore")["url"]
        page.goto(page.ticketed)
        page.get_by_text("Or try").wait_for()
        yield page


@pytest.fixture
def page(explorer, graph):
    explorer.goto(f"{graph.addresses.api}/#/")
    explorer.get_by_text("Or try").wait_for()
    yield explorer
    faults, explorer.faults[:] = explorer.faults.copy(), []
    assert faults == []


def accessible(page):
    page.locator("main[aria-busy=false]").wait_for()
    found = Axe().run(page).response["violations"]
    assert [(v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")] == []


def saved(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return download.value.path().read_bytes()


def copied(page):
    page.get_by_role("button", name="Copy as Cypher").click()
    page.get_by_text("Copied.").wait_for()
    return page.evaluate("navigator.clipboard.readText()")


def test_from_a_name_to_a_prediction_its_evidence_and_its_papers(page, graph):
    accessible(page)
    page.get_by_role("combobox", name="Find a drug").press_sequentially("fish o")
    page.get_by_role("option", name="Fish oil").click()
    page.get_by_role("heading", name="Predicted, not published").wait_for()
    accessible(page)
    best = graph.discover("fish oil")[0]["name"]
    page.locator(".predicted tbody a").first.click()
    expect(page.locator("h1")).to_have_text(f"Fish oil treats {best}?")
    assert page.evaluate("document.querySelector('.canvas').cy.edges('.dashed').data('text')") == "predicted: treats?"
    page.locator(".side ol button").first.click()
    expect(page.locator(".side li a").first).to_have_attribute(
        "href", re.compile(r"https://pubmed.ncbi.nlm.nih.gov/\d+/")
    )
    page.reload()
    expect(page.locator(".side blockquote")).to_contain_text("says <b>so</b>.")
    accessible(page)
    assert saved(page, "Save papers").startswith(b"TY  - JOUR\r\n")

    edges = "document.querySelector('.canvas').cy.edges().length"
    before = page.evaluate(edges)
    page.evaluate("void document.querySelector('.canvas').cy.nodes('.end')[1].emit('tap')")
    page.get_by_text("Each click draws").wait_for()
    assert page.evaluate(edges) > before
    page.get_by_label("Papers, at least").fill("2")
    page.keyboard.press("Enter")
    page.wait_for_url(re.compile("min_papers=2"))
    page.wait_for_timeout(1000)  # It must outlast the redrawing of what was expanded.
    page.get_by_text("The graph has no such evidence").wait_for()


def test_the_year_slider_narrows_what_is_published(page, graph):
    page.goto(f"{graph.addresses.api}/#/concept?id=metformin")
    page.locator("#until").fill("1999")
    page.get_by_text("Undated evidence is left out").wait_for()
    query = (
        "MATCH (:Concept {name: 'Metformin'})-[r]-() WHERE any(y IN r.years WHERE 0 < y <= 1999) RETURN count(r) AS n"
    )
    expect(page.locator(".columns section").first.locator("tbody tr")).to_have_count(graph.cypher(query)[0]["n"])


@pytest.mark.parametrize(
    ("view", "options", "text"),
    [
        ("concept", {"id": "metformin"}, "Its nearest vectors"),
        ("evidence", {"a": "metformin"}, "best-published links"),
        (
            "examples",
            {"pairs": "allopurinol, gout\nomeprazole, reflux disease", "id": "psoriasis"},
            "Click one for its evidence",
        ),
        ("network", {}, "Communities, largest first"),
        ("network", {"community": 1}, "Community 1 of"),
        ("compare", {"a": "metformin", "b": "pioglitazone"}, "They share"),
        ("map", {}, "Placed by t-SNE"),
        ("jobs", {}, "Queue a job"),
    ],
)
def test_every_view_has_an_address_cypher_a_table_and_a_picture(page, graph, view, options, text):
    page.goto(f"{graph.addresses.api}/#/{view}?{urlencode(options)}")
    page.get_by_text(text).wait_for()
    accessible(page)
    assert graph.cypher(copied(page))
    assert saved(page, "Save CSV").count(b"\n") > 1
    assert saved(page, "Save image").startswith(b"\x89PNG")


@pytest.mark.parametrize("name", ODD)
def test_a_name_stays_text(page, graph, name):
    page.get_by_role("combobox", name="Find a drug").fill(name)
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(name)
    page.get_by_role("link", name="Draw its links").click()
    expect(page.locator(".side ol button")).to_have_text(f"{name} inhibits Blood viscosity")
    assert graph.cypher(copied(page))[0]["path"]["nodes"][0]["name"] == name
    assert b'"=' not in saved(page, "Save CSV")
    assert "<script" not in graph.explain(name, "NAME:blood viscosity")._repr_html_()


def test_a_job_is_queued_followed_and_cancelled(page, graph):
    page.get_by_role("link", name="Models and jobs").click()
    page.get_by_text("Queue a job").wait_for()
    for label, value in {"Name": "long", "Dimensions": "65536", "Epochs": "1000"}.items():
        page.get_by_label(label).fill(value)
    page.get_by_role("button", name="Train", exact=True).click()
    page.get_by_role("cell", name="Training").first.wait_for()
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("cell", name="cancelled").first.wait_for()
    page.get_by_label("Dimensions").fill("100")
    page.get_by_role("button", name="Train", exact=True).click()
    page.get_by_text("must be a multiple of 64").wait_for()


def test_what_cannot_be_shown_says_what_to_do(page, graph):
    page.goto(f"{graph.addresses.api}/#/concept?id=metformn")
    page.get_by_text("did you mean Metformin").wait_for()
    with page.context.browser.new_context() as stranger:
        (other := stranger.new_page()).goto(page.ticketed)
        other.get_by_text("is not signed in").wait_for()


def test_the_api_is_described_offline(page, graph):
    page.goto(f"{graph.addresses.api}/docs")
    page.get_by_text("/api/discover").click()
    page.get_by_text("Rank concepts for one concept").wait_for()
    assert page.get_by_text("Resolver error").count() == 0


def test_every_query_of_the_guide_runs_in_the_browser(explorer, graph, home):
    queries = list(
        map(html.unescape, re.findall(r"runnable\">(.*?)</pre>", (cypher.BROWSER / "guide.html").read_text(), re.S))
    )
    with explorer.context.browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        browser, edges = Neo4jBrowser(page := context.new_page(), home), graph.view().graph.edges()
        guide = page.get_by_test_id("frame").filter(has_text="guide.html")
        for query in queries:
            while not (block := guide.locator("pre.runnable", has_text=query.splitlines()[-1])).count():
                guide.get_by_test_id("nextSlide").click()
            frames = page.get_by_test_id("frame").count()
            block.first.click()
            page.get_by_test_id("editor-Run").click()
            expect(page.get_by_test_id("frame")).to_have_count(frames + 1)
            frame = page.get_by_test_id("frame").first
            frame.get_by_test_id("cypherFrameSidebarCode").or_(frame.get_by_text("ERROR")).first.wait_for()
            assert "ERROR" not in frame.inner_text(), query
            if query.endswith("RETURN prediction"):
                expect(frame.locator("svg g.relationship")).to_have_count(8)
                assert {circle.get_attribute("fill") for circle in frame.locator("circle.b-outline").all()} == {
                    "#F9C28B",
                    "#9CD0F2",
                }
        assert [url for url in browser.requests if not url.startswith(("http://127.0.0.1:", "blob:", "data:"))] == []
    assert graph.view().graph.edges() is edges


def test_help_describes_every_procedure_with_an_example(graph):
    helped = {row["name"]: row["example"] for row in graph.cypher("CALL kg.help()")}
    listed = [
        row for kind in ("PROCEDURES", "FUNCTIONS") for row in graph.cypher(f"SHOW {kind} WHERE name STARTS WITH 'kg.'")
    ]
    assert helped.keys() == {row["name"] for row in listed}
    assert all(row["name"] + "(" in helped[row["name"]] in row["description"] for row in listed)
