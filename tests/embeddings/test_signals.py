"""The sparse signals, against their definitions."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from embeddings import signals
from embeddings.embedded import embed
from embeddings.timeline import Timeline

events = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 1), st.integers(4, 8), st.integers(1, 4)), unique=True)


def timeline(found):
    found = np.array(sorted({*found, (0, 0, 4, 1), (1, 0, 5, 1)}), np.int32)
    triples, rows = np.unique(found[:, :3], axis=0, return_inverse=True)
    years, branches = found[:, 3], np.array([[4, 0], [5, 0], [5, 1]], np.int32)
    papers = 10 * years + found[:, 2] % 2
    return Timeline(
        triples, rows.astype(np.int32), years, np.ones(len(found), np.int64), papers, branches
    ), found.tolist()


@given(events)
def test_the_past_and_its_new_pairs(found):
    whole, found = timeline(found)
    past = whole.at(2)
    early = [tuple(event[:3]) for event in found if event[3] <= 2]
    assert dict(zip(map(tuple, past.triples.tolist()), past.counts.tolist(), strict=True)) == {
        t: early.count(t) for t in early
    }
    own, settled = signals.Signals(past, 0, [0, 2]), {(s, o) for s, _, o in early}
    expected = {(s, o) for s, p, o, _ in found if p == 0 and past.known[s] and o in own.candidates} - settled
    assert {(a, own.candidates[b]) for a, b in zip(*own.new_pairs(whole.triples).nonzero(), strict=True)} == expected


@given(events)
def test_damped_paths(found):
    whole, found = timeline(found)
    own, nodes = signals.Signals(whole.at(4), 0, [0]), range(whole.concepts)
    near = [{e[2] for e in found if e[0] == n} | {e[0] for e in found if e[2] == n} for n in nodes]
    for column, b in enumerate(own.candidates):
        walks = [(x, y) for x, y in product(near[0], near[b]) if y in near[x]]
        expected = sum((len(near[x]) * len(near[y])) ** -0.5 for x, y in walks)
        assert own.paths(np.array([0]))[1][0, column] == pytest.approx(expected, rel=1e-4)


@given(events)
def test_ease_is_a_ridge_regression_of_each_column_on_the_others(found):
    whole, _ = timeline([event for event in found if event[1] == 0])
    own = signals.Signals(whole.at(4), 0, [0])
    table = np.zeros((whole.concepts, whole.concepts))
    table[tuple(whole.triples[:, ::2].T)] = 1
    for column, target in enumerate(table[:, own.candidates].T):
        rest = np.delete(table[:, own.candidates], column, axis=1)
        weights = np.linalg.solve(rest.T @ rest + signals.EASE_RIDGE * np.eye(rest.shape[1]), rest.T @ target)
        np.testing.assert_allclose(own.ease(np.arange(whole.concepts))[:, column], rest @ weights, atol=1e-5)


@given(events)
def test_the_past_knows_only_its_own_papers(found):
    whole, found = timeline(found)
    cited = {(concept, 10 * year + o % 2) for s, _, o, year in found if year <= 2 for concept in (s, o)}
    pmids = sorted({pmid for _, pmid in cited})
    assert {(concept, pmids[paper]) for concept, paper in whole.at(2).mentions.tolist()} == cited


@given(events)
def test_the_promise_is_a_distribution_over_the_open_pairs(found):
    past = timeline(found)[0].at(4)
    own, queries = signals.Signals(past, 0, [0, 2]), np.arange(2)
    pairs, open_ = own.of_pairs(queries, embed(past, 0, lambda _: None)), own.open(queries)
    assert all(np.isfinite(values).all() and values.shape == open_.shape for values in pairs.values())
    assert (pairs[signals.PROMISE][open_] > 0).all()
    np.testing.assert_allclose((pairs[signals.PROMISE] * open_).sum(axis=1), open_.any(axis=1), rtol=1e-4)
