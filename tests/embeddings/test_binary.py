import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from embeddings import binary, neighbours, randomness
from embeddings.randomness import Stream
from tests.embeddings import twins

seeds = st.integers(0, 2**63 - 1)


def vectors(seed, rows, words):
    return binary.random_vectors(seed, Stream.SEMANTIC, range(rows), range(words))


@given(seeds, st.integers(0, 5), st.integers(0, 1020))
def test_any_part_of_the_random_table_equals_its_twin(seed, row, word):
    part = binary.random_vectors(seed, Stream.CONTEXT, range(row, 6), range(word, word + 3))
    assert np.array_equal(twins.unpacked(part), twins.random_bits(seed, Stream.CONTEXT, 6, range(word, word + 3))[row:])


@given(seeds)
def test_binding_is_undone_by_itself_and_keeps_distances(seed):
    a, b, c = vectors(seed, 3, 4)
    assert np.array_equal(binary.bind(binary.bind(a, b), b), a)
    assert binary.similarity(binary.bind(a, c), binary.bind(b, c)) == binary.similarity(a, b)


@given(seeds, st.integers(1, 8))
def test_superposition_is_the_majority_in_any_order(seed, count):
    rows = vectors(seed, count, 8)
    votes = twins.signs(twins.unpacked(rows)).sum(axis=0)
    result = binary.superpose(rows)
    assert np.array_equal(twins.unpacked(result)[votes != 0], votes[votes != 0] > 0)
    assert np.array_equal(result, binary.superpose(rows[::-1].copy()))


def test_ties_favour_neither_side():
    rows = vectors(1, 2, 500)
    result = binary.superpose(rows)
    assert twins.unpacked(result).mean() == pytest.approx(0.5, abs=0.02)
    assert binary.similarity(rows, result) == pytest.approx([0.5, 0.5], abs=0.02)


@given(seeds, st.integers(1, 3), st.integers(0, 70), st.sampled_from([1, 3, 8, 16, 129]))
def test_scan_equals_its_twin(seed, cues, rows, words):
    a, b = vectors(seed, cues, words), vectors(seed // 2, rows, words)
    expected = [[twins.sim(x, y) for y in twins.unpacked(b)] for x in twins.unpacked(a)]
    assert neighbours.similarities(a, b).tolist() == expected


@given(st.lists(st.integers(-3, 3), max_size=30), st.integers(1, 40))
def test_best_is_a_stable_sort(scores, top):
    expected = sorted(range(len(scores)), key=lambda i: -scores[i])[:top]
    assert neighbours.best(np.array(scores, float), top).tolist() == expected


@given(seeds, st.integers(1, 5), st.sampled_from([2, 50, 10**6]))
def test_best_of_many_is_too(seed, top, distinct):
    scores = np.random.default_rng(seed).integers(distinct, size=3001).astype(float)
    assert neighbours.best(scores, top).tolist() == np.argsort(-scores, kind="stable")[:top].tolist()


@given(
    seeds, st.integers(0, 40), st.integers(0, 700), st.integers(1, 19), st.integers(1, 12), st.sampled_from([4, 2**64])
)
def test_the_scans_equal_comparing_every_pair(seed, cues, rows, words, top, distinct):
    cues, table = np.split(np.random.default_rng(seed).integers(0, distinct, (cues + rows, words), np.uint64), [cues])
    expected = binary.similarity(cues[:, None], table[None])
    np.testing.assert_array_equal(neighbours.similarities(cues, table), expected)
    np.testing.assert_array_equal(neighbours.nearest(cues, table, top), np.argsort(-expected, kind="stable")[:, :top])


@given(st.lists(st.tuples(st.integers(-9, 9), st.booleans())))
def test_scores_are_standard_deviations_above_the_mean_of_those_counted(given):
    scores, counted = np.array([score / 10 for score, _ in given]), np.array([kept for _, kept in given], bool)
    some = scores[counted]
    expected = (scores - some.mean()) / some.std() if len(set(some)) > 1 else 0 * scores
    np.testing.assert_allclose(neighbours.standardised(scores, scores, counted), expected, atol=1e-9)


@given(seeds, st.lists(st.floats(0, 4), max_size=20))
def test_sample_equals_its_twin(seed, expected):
    assert randomness.shuffled_sample(np.uint64(seed), np.array(expected)).tolist() == twins.shuffled_sample(
        seed, expected
    )


@given(st.lists(st.lists(st.floats(0.01, 1000), min_size=1, max_size=12), min_size=1, max_size=3))
def test_urns_draw_in_proportion_to_weight(pools):
    starts, weights = np.cumsum([0, *map(len, pools)]), np.concatenate(pools)
    urns = randomness.urns(starts, np.arange(len(weights), dtype=np.int32), weights)
    own, alias, chance = urns.slots.T
    drawn = np.bincount(own, chance / 2**32) + np.bincount(alias, 1 - chance / 2**32, len(weights))
    assert drawn == pytest.approx(np.concatenate([np.array(p) / sum(p) * len(p) for p in pools]), abs=1e-6)
