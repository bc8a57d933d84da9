// name: format
MATCH (g:Predigraph {role: 'graph'}) RETURN g.format AS format;

// name: create
MERGE (g:Predigraph {role: 'graph'})
  ON CREATE SET g.format = $format, g.revision = randomUUID(), g.sources = 0, g.jobs = 0
MERGE (:Predigraph {role: 'lock'});

// name: upgrade
MATCH (g:Predigraph {role: 'graph'}) SET g.format = $format;

// name: await_indexes
CALL db.awaitIndexes(300);

// name: lock
MATCH (lock:Predigraph {role: 'lock'}) SET lock.held = true;

// name: revise
MATCH (g:Predigraph {role: 'graph'}) SET g.revision = randomUUID();

// name: stamp
// The two counts come from Neo4j's count store. They show most changes made with the user's own Cypher.
MATCH (g:Predigraph {role: 'graph'})
CALL () { MATCH (c:Concept) RETURN count(c) AS concepts }
CALL () { MATCH (:Concept)-[r]->() RETURN count(r) AS edges }
RETURN g.revision AS revision, concepts, edges,
       COLLECT { MATCH (m:Model) WHERE m.job IS NOT NULL RETURN [m.name, m.kind, m.job] } AS models;

// name: concepts
MATCH (c:Concept) WHERE c.id IS :: STRING NOT NULL
RETURN collect(id(c)) AS node, collect(c.id) AS id, collect(toString(coalesce(c.name, c.id))) AS name,
       collect(coalesce(c.synonyms, []) + coalesce(c.other_ids, [])) AS aliases,
       collect(coalesce(c.joined_ids, [])) AS joined_ids,
       collect(coalesce(c.semantic_types, [])) AS types, collect(labels(c)) AS labels,
       collect(coalesce(c.generic, false)) AS generic, collect(coalesce(c.tree_numbers, [])) AS tree_numbers;

// name: degrees
UNWIND $nodes AS node MATCH (c) WHERE id(c) = node
RETURN collect(node) AS node, collect(COUNT { (c)-->() }) AS degree;

// name: nodes
MATCH (c:Concept) WHERE c.id IS :: STRING NOT NULL RETURN collect(id(c)) AS node;

// name: predicates
CALL db.relationshipTypes() YIELD relationshipType RETURN collect(relationshipType) AS names;

// name: edges
// A row for each predicate, so that its name is sent once.
UNWIND $nodes AS node
MATCH (s)-[r]->(o) WHERE id(s) = node
RETURN CASE type(r) WHEN 'CURATED' THEN 'CURATED:' + coalesce(r.kind, '') ELSE type(r) END AS predicate,
       collect(node) AS subject, collect(id(o)) AS object, collect(id(r)) AS edge,
       collect(coalesce(r.count, 1)) AS count, collect(CASE WHEN $papers THEN coalesce(r.papers, 0) END) AS papers;

// name: edges_in_years
UNWIND $nodes AS node
MATCH (s)-[r]->(o) WHERE id(s) = node
WITH node, r, o, coalesce(r.years, [0]) AS years, coalesce(r.occurrences, [coalesce(r.count, 1)]) AS times
RETURN CASE type(r) WHEN 'CURATED' THEN 'CURATED:' + coalesce(r.kind, '') ELSE type(r) END AS predicate,
       collect(node) AS subject, collect(id(o)) AS object, collect(id(r)) AS edge,
       collect(reduce(n = 0, i IN range(0, size(years) - 1) |
                      CASE WHEN $since <= years[i] <= $until THEN n + times[i] ELSE n END)) AS count,
       sum(CASE WHEN 0 IN years
           THEN reduce(n = 0, i IN range(0, size(years) - 1) | CASE years[i] WHEN 0 THEN n + times[i] ELSE n END)
           ELSE 0 END) AS undated;

// name: history
// A number for each dated entry: its occurrences, then 12 bits for its year, and a bit that is set on a paper's first.
UNWIND $edges AS edge
MATCH ()-[r]->() WHERE id(r) = edge
WITH edge, r.years AS years, r.occurrences AS times, r.pmids AS pmids
UNWIND range(0, size(years) - 1) AS i
WITH edge, i, years[i] AS year, times[i] AS n, pmids WHERE year > 0 AND n > 0
RETURN collect(edge) AS edge, collect(CASE WHEN $pmids THEN coalesce(pmids[i], 0) END) AS pmid,
       collect(n * 8192 + year * 2 + CASE WHEN pmids[i] > 0 AND (i = 0 OR pmids[i - 1] <> pmids[i]) THEN 1 ELSE 0 END) AS packed;

// name: evidence
UNWIND $edges AS edge
MATCH ()-[r]->() WHERE id(r) = edge
WITH edge, r, coalesce(r.occurrences, [coalesce(r.count, 1)]) AS times
RETURN collect(edge) AS edge, collect(coalesce(r.pmids, [n IN times | 0])) AS pmid,
       collect(coalesce(r.years, [n IN times | 0])) AS year, collect(coalesce(r.sources, [n IN times | 0])) AS source,
       collect(coalesce(r.sentences, [n IN times | 0])) AS sentence,
       collect(coalesce(r.reported, times)) AS reported, collect(times) AS occurrences;

// name: summaries
UNWIND $edges AS edge
MATCH ()-[r]->() WHERE id(r) = edge
WITH r, coalesce(r.pmids, [0]) AS pmids, coalesce(r.years, [0]) AS years, coalesce(r.occurrences, [coalesce(r.count, 1)]) AS times
CALL (pmids, years, times) {
  UNWIND range(size(times) - 1, 0, -1) AS i
  WITH i WHERE times[i] > 0 AND $since <= years[i] <= $until
  RETURN sum(times[i]) AS count, collect(DISTINCT nullIf(pmids[i], 0)) AS papers,
         min(nullIf(years[i], 0)) AS first_year, max(nullIf(years[i], 0)) AS last_year
}
RETURN elementId(r) AS edge, type(r) AS predicate, count, size(papers) AS papers, papers[..$shown] AS pmids,
       first_year, last_year,
       CASE WHEN $sentences > 0 THEN COLLECT {
         WITH coalesce(r.sentences, []) AS sentences
         UNWIND range(size(times) - 1, 0, -1) AS i
         WITH i, sentences WHERE times[i] > 0 AND pmids[i] > 0 AND $since <= years[i] <= $until
         RETURN [pmids[i], coalesce(sentences[i], 0)] LIMIT $sentences * 3 } ELSE [] END AS said;

// name: empty
RETURN NOT EXISTS { MATCH (n) WHERE NOT n:Predigraph } AS empty;
