import math
from functools import partial
from itertools import pairwise, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from embeddings import paths
from embeddings.groups import Groups
from tests.embeddings import twins


def every_path(triples, support, passage, allowed, a, b):
    def weights(here, there, mask):
        forwards = [support[r] for r, (s, p, o) in enumerate(triples) if (s, o) == (here, there) and mask[2 * p]]
        return forwards + [
            support[r] for r, (s, p, o) in enumerate(triples) if (o, s) == (here, there) and mask[2 * p + 1]
        ]

    if len(allowed) == 1:
        return weights(a, b, allowed[0])
    return [
        math.prod(
            max(weights(*hop, mask), default=0) for hop, mask in zip(pairwise([a, *middles, b]), allowed, strict=True)
        )
        * math.prod(passage[x] for x in middles)
        for middles in permutations(set(range(len(passage))) - {a, b}, len(allowed) - 1)
    ]


@pytest.mark.parametrize("steps", [1, 2, 3])
@given(st.integers(0, 2**32), st.integers(1, 12))
def test_best_paths_are_the_best_of_all_paths(steps, seed, top):
    rng = np.random.default_rng(seed)
    triples = np.unique(rng.integers([8, 3, 8], size=(50, 3)), axis=0).astype(np.int32)
    support, passage = rng.random(len(triples)).round(1), rng.random(8).round(1)
    allowed = rng.random((steps, 6)) < 0.8

    found = paths.best_paths(paths.adjacency(triples, 8), support, passage, allowed, 0, 1, top)

    expected = sorted(filter(None, every_path(triples.tolist(), support, passage, allowed, 0, 1)), reverse=True)
    assert [path.score for path in found] == pytest.approx(expected[:top])
    for path in found:
        assert [set(hop) for hop in pairwise(path.concepts)] == [set(triples[r, ::2]) for r in path.predications]
        assert path.score == pytest.approx(
            support[list(path.predications)].prod() * passage[list(path.concepts[1:-1])].prod()
        )


@given(st.integers(0, 2**32), st.lists(st.integers(0, 3), min_size=2, max_size=3))
def test_pairs_are_joined_where_some_members_have_such_a_path(seed, steps):
    rng, groups = np.random.default_rng(seed), [[0], [1], [2, 3], [3, 4, 5], []]
    triples = np.unique(rng.integers([7, 2, 7], size=(16, 3)), axis=0).astype(np.int32)
    a, b = rng.integers(len(groups), size=(2, 12), dtype=np.int32)
    walked = partial(every_path, triples.tolist(), [1] * len(triples), [1] * 7, np.eye(4, dtype=bool)[steps])
    expected = sum(any(any(walked(x, y)) for x in groups[i] for y in groups[j]) for i, j in zip(a, b, strict=True))
    assert paths.joined(paths.adjacency(triples, 7), np.array(steps), Groups.of(groups), a, b) == expected


@given(twins.graphs())
def test_adjacency_lists_each_predication_from_both_ends(data):
    graph = paths.adjacency(data.triples, data.concepts)
    here = np.repeat(range(data.concepts), np.diff(graph.starts))
    listed = list(zip(here, graph.neighbours, graph.rows, graph.predicates, strict=True))
    both = [end for r, (s, p, o) in enumerate(data.triples) for end in ((s, o, r, 2 * p), (o, s, r, 2 * p + 1))]
    assert sorted(listed) == sorted(both)
    assert [end[:2] for end in listed] == sorted(end[:2] for end in both)
