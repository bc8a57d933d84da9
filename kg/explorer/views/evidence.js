// The published paths from a to b as a graph or, without b, the links of a. Concepts can be expanded, and edges opened.

import { ask, attempt } from "../api.js";
import { address, button, counted, h, named, notice, number, words } from "../dom.js";
import { Drawing, edge, node } from "../drawing.js";
import { filters, limits } from "../filters.js";
import { literal, titled } from "../tools.js";
import { papers } from "./papers.js";
import { percent } from "./predictions.js";

const PATHS = 6, AROUND = 12, EXPANDED = 6, MOST_DRAWN = 40, WIDTH = 780, ROW = 68;
const published = (link) => edge(link, `${words(link.predicate)} (${number(link.papers || link.count)})`);

// A row for each path, between its two ends.
function inRows(paths, a, b) {
  const rows = paths.map(({ concepts }) => concepts.slice(1, -1)), placed = new Map([[a.id, [0, 0]], [b.id, [WIDTH, 0]]]);
  const fresh = rows.filter((ids, row) => ids.some((id) => !rows.slice(0, row).flat().includes(id)));
  const direct = rows.some((ids) => !ids.length) && fresh.length % 2; // Its line needs the middle row free.
  fresh.forEach((ids, row) => ids.forEach((id, step) => {
    const x = ids.length === 1 ? 0.5 : 0.36 + 0.28 * step;
    if (!placed.has(id)) placed.set(id, [x * WIDTH, ROW * (row - (fresh.length - 1 + direct) / 2)]);
  }));
  return { positions: Object.fromEntries([...placed].map(([id, [x, y]]) => [`n${id}`, { x, y }])), height: ROW * (fresh.length + direct) };
}

function inRing(centre, links) {
  const ids = [...new Set(links.map(({ id }) => id))].filter((id) => id !== centre.id);
  const at = (turn) => ({ x: (WIDTH / 2) * Math.sin(2 * Math.PI * turn), y: -240 * Math.cos(2 * Math.PI * turn) });
  return { positions: Object.fromEntries([[`n${centre.id}`, { x: 0, y: 0 }], ...ids.map((id, i) => [`n${id}`, at((i + 0.5) / ids.length)])]) };
}

export async function evidence(options, graph, life) {
  const within = limits(options), expanded = JSON.parse(options.expand ?? "[]");
  const around = (concept, top) => ask("concept", { concept, top, predicates: options.only, ...within });
  const question = { top: options.only ? 200 : PATHS, pathways: options.pathways && JSON.parse(options.pathways), ...within };
  const [a, b, found, [predicted]] = await Promise.all([
    around(options.a, Math.min(MOST_DRAWN, options.top ?? AROUND)),
    options.b && around(options.b, 1),
    options.b ? ask("explain", { a: options.a, b: options.b, ...question }) : [],
    options.claim && !options.pathways ? attempt("discover", { concept: options.a, candidates: options.b, predicate: options.claim, direction: "objects", known: true }) : [],
  ]);
  const paths = found.filter((path) => !options.only || path.steps.some((step) => step.predicate === options.only)).slice(0, PATHS);
  const links = b ? paths.flatMap((path) => path.steps) : a.links;
  const brief = ({ id, name, label }) => ({ id, name, label });
  const elements = [...[a, b].filter(Boolean).map((end) => node(brief(end), "end")), ...(b ? paths.flatMap((path) => path.nodes) : links).map((row) => node(brief(row))), ...links.map(published)];
  const [subject, object] = options.claim?.endsWith("-INV") ? [b, a] : [a, b], claimed = options.claim && words(options.claim.replace(/-INV$/, ""));
  const { positions, height } = b ? inRows(paths, a, b) : inRing(a, links), arch = height + 70;
  if (claimed) elements.push(edge({ subject: subject.id, object: object.id }, `predicted: ${claimed}?`, "dashed arch", { arch: subject === a ? -arch : arch }));

  const drawing = new Drawing("A graph of the evidence. The same links are listed beside it.", { solid: "Published (papers)", ...(claimed && { dashed: "Predicted" }) });
  const side = h(".card.side", { tabindex: 0, role: "region", "aria-label": "Details" });
  const fill = (...content) => side.replaceChildren(h("div", content));
  const remember = (changes) => history.replaceState(null, "", address("evidence", Object.assign(options, changes)));
  const names = (id) => drawing.cy.getElementById(`n${id}`).data("name");
  const opener = (link) => h("div", button(`${names(link.subject)} ${words(link.predicate)} ${names(link.object)}`, () => open([link.subject, link.predicate, link.object]), ".link"),
    " ", h("span.soft.small.clipped", link.pmids?.length === 0 ? counted(link.count, "report") : counted(link.papers, "paper"), link.contrary?.length > 0 && ", contested"));
  const back = () => h("p", button("← All the evidence", list, ".link"));
  let cited = [];

  function list() {
    remember({ edge: undefined });
    fill(
      predicted?.probability != null && [h("h2", `Chance: ${percent(predicted.probability)}`), h("p.soft.small", predicted.meaning), h("ul.small", predicted.signals.map((text) => h("li", text)))],
      h("h2", b ? "Published paths, best first" : "Its best-published links"),
      h("p.soft.small", "Click a link for its papers, and a concept in the graph to expand it."),
      links.length ? h("ol.plain", b ? paths.map((path) => h("li", path.steps.map(opener))) : links.map((link) => h("li", opener(link))))
        : notice("The graph has no such evidence. Widen the filters, or load more papers."),
    );
  }

  async function open([subject, predicate, object]) {
    const found = await attempt("edge", { subject, predicate, object, since: within.since, until: within.until });
    if (life.aborted) return;
    remember({ edge: JSON.stringify([subject, predicate, object]) });
    drawing.cy.$(":selected").unselect();
    drawing.cy.getElementById(published({ subject, predicate, object, papers: 1 }).data.id).select();
    cited = found.pmids ?? [];
    fill(back(), found.problem ? notice(found.problem) : papers(found));
  }

  async function expand(id) {
    const own = await around(id, 200), centre = drawing.cy.getElementById(`n${id}`);
    if (life.aborted || centre.empty()) return;
    const fresh = own.links.filter((link) => drawing.cy.getElementById(published(link).data.id).empty()).slice(0, EXPANDED);
    const near = (i) => ({ position: { x: centre.position("x") + 150 * Math.cos(i), y: centre.position("y") + 150 * Math.sin(i) } });
    drawing.add([...fresh.map((link, i) => node(brief(link), "", near(i))), ...fresh.map(published)]);
    drawing.cy.edges(".arch").data("arch", 60);
    drawing.spread();
    fill(back(), h("h2", named(own)), h("p.soft.small", `It has ${counted(own.total, "link")}. Each click draws the next ${EXPANDED} with the most papers.`), h("ul.plain", fresh.map((link) => h("li", opener(link)))));
  }

  async function shown() {
    const cy = drawing.start(elements, { name: "preset", positions }, life);
    const opened = options.edge;
    cy.on("tap", "edge", ({ target }) => (target.hasClass("dashed") ? list() : open(["subject", "predicate", "object"].map((part) => target.data("link")[part]))));
    cy.on("tap", "node", ({ target }) => {
      remember({ edge: undefined, expand: JSON.stringify([...JSON.parse(options.expand ?? "[]"), target.data("concept").id]) });
      expand(target.data("concept").id).catch((error) => fill(back(), notice(error.message)));
    });
    list();
    for (const id of expanded) await expand(id);
    if (opened) await open(JSON.parse(opened));
    else if (expanded.length && !life.aborted) list();
  }

  const drawn = () => drawing.cy.edges().not(".dashed").map((item) => item.data("link"));
  const tools = {
    drawing,
    cypher: () => `UNWIND ${literal(drawn().map((link) => [link.subject, link.predicate.split(":")[0], link.object]))} AS link\nMATCH path = (:Concept {id: link[0]})-[r]->(:Concept {id: link[2]}) WHERE type(r) = link[1] RETURN path`,
    rows: () => drawn().map((link) => ({ subject: names(link.subject), predicate: link.predicate, object: names(link.object), papers: link.papers, pubmed: link.pubmed ?? null })),
    pmids: () => [...new Set([...paths.flatMap((path) => path.pmids), ...cited])],
  };
  const predicates = b ? {} : a.predicates;
  for (const path of found) for (const name of new Set(path.steps.map((step) => step.predicate))) predicates[name] = (predicates[name] ?? 0) + 1;
  const title = claimed ? `${subject.name} ${claimed} ${object.name}?` : b ? `From ${a.name} to ${b.name}` : `The links of ${a.name}`;
  return {
    content: [titled(title, tools, claimed && h("span.soft", "A hypothesis")), filters("evidence", options, graph.years, predicates), h(".split", drawing.element, side)],
    shown,
  };
}
