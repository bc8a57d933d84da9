"""What else might a concept treat, cause, inhibit or be treated by?"""

from collections import Counter
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field

from embeddings.arrays import Rows
from embeddings.pathways import ALIKE, Pairs, Pathway, Reasoner
from kg.connection import Connection
from kg.errors import PredigraphError
from kg.services import chances, groups, ranking, roles
from kg.services import pathways as routes
from kg.services.chances import NO_CHANCE, Chance
from kg.services.evidence import Count, Lens, Path
from kg.services.models import PREDICATION_KINDS, choose, default
from kg.services.pairs import GivenPairs, Matched
from kg.services.ranking import Hit, Mask
from kg.services.service import Text, Texts, Top, Year, service
from kg.store.concepts import Brief
from kg.store.edges import Years
from kg.store.models import Model
from kg.store.snapshot import Snapshot

if TYPE_CHECKING:
    from kg.store.rankers import StoredRanker

_EXPLAINED = 100


class Discovery(Hit, Chance):
    of: Brief | None
    """The concept that was asked about, unless that was a group."""
    predicate: str | None
    """From the concept that was asked about to this one: `TREATS`, or `TREATS-INV` for "is treated by"."""
    known: list[str]
    """The predicates that link the two in the graph already."""
    paths: list[Path] | None
    """None unless asked for."""


@service
def discover(
    connection: Connection,
    concept: Texts,
    *,
    predicate: Text | None = None,
    pathways: Texts | None = None,
    examples: GivenPairs = None,
    model: Text | None = None,
    top: Top = 10,
    type: Text | None = None,
    candidates: Texts | None = None,
    known: bool = False,
    direction: Literal["objects", "subjects"] | None = None,
    paths: Annotated[int, Field(ge=0, le=20)] = 0,
    min_papers: Count = 1,
    since: Year | None = None,
    until: Year | None = None,
    generic: bool = False,
    direct: bool = False,
    skip_unknown: bool = False,
    novel: bool = False,
) -> list[Discovery]:
    """Rank concepts for one concept or a group: by a predicate (TREATS), by pathways, or by analogy to examples.

    A predicate is ranked by the ranker if there is one, and `novel` then puts first what popularity does not explain.
    Pairs that the graph already asserts, denies or contradicts are left out unless `known`. Without `direction`,
    a concept of a kind that usually stands at the far end, as a disease does of TREATS, gets subjects. Without
    `type` or `candidates`, those ranked are of the kinds that usually stand at the other end. `paths` adds evidence
    to the first 100 rows. An edge outside the years, or in fewer than `min_papers`, is not known and is no evidence,
    and a candidate needs one edge that is.
    """
    view = connection.view()
    graph, lens = view.graph, Lens.of(view.graph, Years.between(since, until), min_papers, generic)
    members = groups.all_members(graph, concept, skip_unknown)
    searched = lens.candidates & graph.concepts.of_type(type) if type else lens.candidates.copy()
    listed = groups.all_members(graph, candidates, skip_unknown) if candidates else []
    if candidates:
        searched &= np.isin(np.arange(len(searched)), listed)
    links = lens.links(np.array(members, np.int32))
    question = _Question(graph, members, *links, searched, bool(candidates or type), predicate, direction, known, top)

    by_pathways, answer = bool(pathways) or examples is not None, None
    if (ranker := chances.ranker_named(view, model)) and (model or not by_pathways):
        name = _asked(question)
        if why := "it follows no pathways" if by_pathways else chances.obstacle(ranker, members, name):
            chances.refuse_or_note(ranker, why, bool(model) or novel or not default(view, PREDICATION_KINDS))
        else:
            answer = _by_ranker(question, ranker, name, novel)
    if not answer:
        if novel:
            raise PredigraphError(
                "'novel' needs a ranker, and no pathways or examples; train one with `kg train ranker`."
            )
        space = choose(view, model)
        group, reason = groups.with_vectors(graph, space, concept, members), routes.reasoner(graph, space, direct)
        if candidates:
            groups.with_vectors(graph, space, candidates, listed)
        shown = None if examples is None else Matched.to(graph, space, examples).examples(skip_unknown)
        answer = _by_vectors(
            question, space, reason, group, routes.chosen(graph, space, reason, pathways, shown), shown
        )
    return _rows(question, answer, lens, paths)


class _Question(NamedTuple):
    graph: Snapshot
    members: list[int]
    others: Rows
    links: Rows
    """The members' neighbours, sorted, and the directed predicate that leads to each."""
    searched: Mask
    narrowed: bool
    """Whether the caller has said which kinds of concept to rank."""
    predicate: str | None
    direction: str | None
    known: bool
    top: int

    def hidden(self, predicate: str | None) -> Rows:
        in_graph = self.graph.edges().predicates
        settling = [] if self.known or not predicate else in_graph.settling(in_graph.find(predicate))
        return np.concatenate([self.members, *(self.others[self.links == p] for p in settling)]).astype(np.int32)

    def faces_backwards(self, asked: int | None, near: set[int], far: set[int]) -> bool:
        if self.direction or (asked or 0) & 1:
            return self.direction == "subjects"
        return roles.stands_last(self.graph, self.members[0], near, far)

    def among(self, last_steps: set[int]) -> Mask:
        if self.narrowed:
            return self.searched
        usual = np.logical_or.reduce([roles.role(self.graph, step).usual for step in last_steps])
        return np.asarray(self.searched & usual)


class _Answer(NamedTuple):
    predicate: str | None
    rated: list[tuple[Hit, Chance]]


def _asked(question: _Question) -> str:
    in_graph = question.graph.edges().predicates
    asked = in_graph.find(question.predicate or "TREATS")
    return in_graph.name(asked ^ question.faces_backwards(asked, {asked}, {asked}))


def _by_ranker(question: _Question, ranker: "StoredRanker", name: str, novel: bool) -> _Answer:
    graph = question.graph
    searched = question.among({graph.edges().predicates.find(name)})
    searched[question.hidden(name)] = False
    return _Answer(name, chances.ranked(graph, ranker, question.members[0], name, searched, question.top, novel))


def _by_vectors(
    question: _Question, space: Model, reason: Reasoner, group: Rows, followed: list[Pathway], shown: Pairs | None
) -> _Answer:
    graph = question.graph
    plan = _plan(graph, space, reason, question.predicate, followed, shown)
    backwards = question.faces_backwards(None if followed else plan.claim, plan.near, plan.far)
    name = None if plan.claim is None else space.predicates.name(plan.claim ^ backwards)
    if followed:
        similarities = reason.score_all(followed, group, as_object=backwards)
    else:
        similarities = reason.score_all(_for_predicate(graph, space, reason, (plan.claim or 0) ^ backwards), group)
    searched = question.among({step ^ 1 for step in plan.near} if backwards else plan.far)
    partners = _partners(shown, group, backwards) if shown and not question.known else group
    left_out = np.concatenate([space.places[question.hidden(name)], partners])
    found = ranking.hits(space, similarities, searched[space.rows], question.top, left_out[left_out >= 0])
    return _Answer(name, [(hit, NO_CHANCE) for hit in found])


def _rows(question: _Question, answer: _Answer, lens: Lens, paths: int) -> list[Discovery]:
    concepts, in_graph, members = question.graph.concepts, question.graph.edges().predicates, question.members
    rows = np.array([concepts.row_of_id[hit["id"]] for hit, _ in answer.rated], np.int32)
    spans = zip(rows.tolist(), *(question.others.searchsorted(ends).tolist() for ends in (rows, rows + 1)), strict=True)
    of = concepts.brief(members[0]) if len(members) == 1 else None
    return [
        {
            **hit,
            **chance,
            "of": of,
            "predicate": answer.predicate,
            "known": sorted(set(map(in_graph.name, question.links[first:last].tolist()))),
            "paths": lens.between(members, [row], paths) if paths and rank < _EXPLAINED else None,
        }
        for rank, ((hit, chance), (row, first, last)) in enumerate(zip(answer.rated, spans, strict=True))
    ]


class _Plan(NamedTuple):
    claim: int | None
    """The directed predicate that the rows would have, in the model's numbers."""
    near: set[int]
    far: set[int]
    """The first and the last steps, in the graph's numbers. They say what kinds of concept stand at the ends."""


def _plan(
    graph: Snapshot, space: Model, reason: Reasoner, predicate: str | None, followed: list[Pathway], shown: Pairs | None
) -> _Plan:
    if predicate or not followed:
        claim: int | None = space.predicates.find(predicate or "TREATS")
    else:
        claim = _commonest_link(reason, shown) if shown else space.predicates.get("TREATS")
    outline = [(claim,)] if claim is not None and (shown or not followed) else followed
    near, far = ({graph.edges().predicates.find(space.predicates.name(p[end])) for p in outline} for end in (0, -1))
    return _Plan(claim, near, far)


def _partners(examples: Pairs, group: Rows, backwards: bool) -> Rows:
    """The concepts that the examples already pair with the group."""
    own, other = (examples.b, examples.a) if backwards else (examples.a, examples.b)
    ends = examples.ends
    touching = np.unique(np.repeat(np.arange(len(ends.sizes())), ends.sizes())[np.isin(ends.members, group)])
    return np.concatenate([group, *map(ends.group, np.unique(other[np.isin(own, touching)]))])


def _commonest_link(reason: Reasoner, examples: Pairs) -> int | None:
    graph, links, sample = reason.graph, Counter[int](), routes.sampled(examples, 200)
    for a, b in zip(sample.a, sample.b, strict=True):
        span = slice(*graph.starts[sample.ends.group(a)[0] :][:2])
        links.update(graph.predicates[span][np.isin(graph.neighbours[span], sample.ends.group(b))].tolist())
    return links.most_common(1)[0][0] if links else None


def _for_predicate(graph: Snapshot, model: Model, reason: Reasoner, directed: int) -> list[Pathway]:
    """PSI's context vectors are random, so only pathways lead it to objects that it was not told of."""

    def usual() -> list[Pathway]:
        ends = np.flatnonzero(reason.graph.predicates == directed & ~1)
        ends = np.random.default_rng(0).permutation(ends)[:500]
        pairs = np.column_stack([reason.graph.starts.searchsorted(ends, "right") - 1, reason.graph.neighbours[ends]])
        votes = reason.nearest(Pairs.of(pairs))
        return [pathway for pathway, _ in votes.most_common() if pathway != ALIKE][: routes.KEPT]

    if model.kind == "esp":
        return [(directed,)]
    return [(directed,), *model.derived.get(("pathways", directed >> 1), usual)]
