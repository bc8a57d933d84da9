"""Exact nearest neighbours."""

import math

import numpy as np
from numpy.typing import NDArray

from embeddings.arrays import WORD, Counts, Floats, Reals, Rows, Words, aligned
from embeddings.jit import approximate, inner, kernel
from embeddings.simd import LANES, lower_to_distances, popcount

_RUN = 64


def similarities(cues: Words, vectors: Words) -> Reals:
    """The similarity of every cue to every vector, shaped (cues, vectors)."""
    return _highest(cues, vectors, 1)


def nearest(cues: Words, vectors: Words, top: int) -> Counts:
    """The rows of each cue's `top` nearest vectors, as `best` would order them. Memory is read once for all cues.

    They all lie in the `top` runs of rows that have the highest similarities, so only those are looked at again.
    """
    found = np.empty((len(cues), min(top, len(vectors))), np.int64)
    for i, highest in enumerate(_highest(cues, vectors, _RUN)):
        rows = (_RUN * np.sort(best(highest, top))[:, None] + np.arange(_RUN)).ravel()
        rows = rows[rows < len(vectors)]
        found[i] = rows[best(similarities(cues[i, None], vectors.take(rows, axis=0))[0], top)]
    return found


def _highest(cues: Words, vectors: Words, run: int) -> Reals:
    """Each cue's highest similarity in each run of so many vectors."""
    if cues.shape[1] != vectors.shape[1]:
        raise ValueError("Cues and vectors differ in their number of dimensions.")
    cues, vectors = (np.require(table, requirements=("C", "W")) for table in (cues, vectors))
    result, whole = np.empty((len(cues), -(-len(vectors) // run))), len(cues) // LANES * LANES
    if whole:
        lanes = aligned((whole // LANES, cues.shape[1], LANES), np.uint64)
        lanes[:] = cues[:whole].reshape(-1, LANES, cues.shape[1]).transpose(0, 2, 1)
        _scan_in_lanes(lanes, vectors, run, result)
    _scan(cues[whole:], vectors, run, result[whole:])
    return result


@kernel
def _scan(cues: Words, vectors: Words, run: int, result: Reals) -> None:
    if run == 1:  # Compiled apart, with no loop over a run.
        _scan_runs(cues, vectors, 1, result)
    else:
        _scan_runs(cues, vectors, run, result)


@inner
def _scan_runs(cues: Words, vectors: Words, run: int, result: Reals) -> None:
    words = vectors.shape[1]
    tile = max(1, 2048 // (words * run))  # 16 kB of vectors stay in the first-level cache while the cues pass by.
    for start in range(0, result.shape[1], tile):
        for cue in range(len(cues)):
            for column in range(start, min(start + tile, result.shape[1])):
                least = WORD * words
                for row in range(column * run, min((column + 1) * run, len(vectors))):
                    distance = 0
                    for word in range(words):
                        distance += popcount(cues[cue, word] ^ vectors[np.uint64(row), word])
                    least = min(least, distance)
                result[cue, np.uint64(column)] = 1 - 2 * least / (WORD * words)


@kernel
def _scan_in_lanes(cues: Words, vectors: Words, run: int, result: Reals) -> None:
    """Cues are shaped (groups, words, LANES), so that one instruction serves several and nothing is summed across."""
    bits, least = WORD * vectors.shape[1], np.empty((_RUN, LANES), np.int64)
    tile = _RUN // run
    for start in range(0, result.shape[1], tile):
        columns = min(tile, result.shape[1] - start)
        for group in range(len(cues)):
            least[:columns] = bits
            for i in range(columns):
                for row in range((start + i) * run, min((start + i + 1) * run, len(vectors))):
                    lower_to_distances(least, i, cues, group, vectors, row)
            for lane in range(LANES):
                for i in range(columns):
                    result[LANES * group + lane, np.uint64(start + i)] = 1 - 2 * least[i, lane] / bits


@approximate
def standardised(some: Reals, scores: Reals, counted: NDArray[np.bool_]) -> Reals:
    """`some` in standard deviations above the mean of the `counted` scores; all zero where those do not differ."""
    origin, count, total, squares = scores[counted.argmax()] if len(scores) else 0.0, 0, 0.0, 0.0
    for i in range(len(scores)):
        apart = (scores[i] - origin) * counted[i]
        count, total, squares = count + counted[i], total + apart, squares + apart * apart
    if not squares:
        return np.zeros(len(some))
    return (some - origin - total / count) / math.sqrt(squares / count - (total / count) ** 2)


def best(scores: Reals | Floats, top: int) -> Counts:
    """The positions of the `top` highest scores, best first. Of equal scores, the earlier comes first."""
    if top >= len(scores):
        return np.argsort(-scores, kind="stable")
    many = len(scores) // _RUN  # The highest of any `top` disjoint sets bound those that are wanted.
    bounds = scores[: _RUN * many].reshape(_RUN, many).max(axis=0) if many > 8 * top else scores
    contenders = np.flatnonzero(scores >= np.partition(bounds, -top)[-top])
    return contenders[np.argsort(-scores[contenders], kind="stable")[:top]]


@kernel
def paired(left: Words, right: Words, a: Rows, b: Rows) -> Reals:
    """The similarity of `left[a[i]]` to `right[b[i]]`, for each i."""
    result, words = np.empty(len(a)), left.shape[1]
    for i in range(len(a)):
        distance = 0
        for word in range(words):
            distance += popcount(left[np.uint32(a[i]), word] ^ right[np.uint32(b[i]), word])
        result[i] = 1 - 2 * distance / (WORD * words)
    return result
