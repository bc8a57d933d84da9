"""The exact top 10 of 400,000 binary vectors, beside FAISS, on one thread each."""

from functools import partial

import faiss
import numpy as np

from benchmarks.harness import compare, median
from embeddings import binary, neighbours


def run(graph):
    faiss.omp_set_num_threads(1)
    for bits in (1024, 8192):
        vectors, cues = np.split(
            np.random.default_rng(0).integers(0, 2**64, (400_064, bits // 64), np.uint64), [400_000]
        )
        (index := faiss.IndexBinaryFlat(bits)).add(vectors.view(np.uint8))
        for some, runs in ((cues[:1], 31), (cues, 3)):
            ours, theirs = (
                partial(neighbours.nearest, some, vectors, 10),
                partial(index.search, some.view(np.uint8), 10),
            )
            np.testing.assert_array_equal(binary.similarity(vectors[ours()], some[:, None]), 1 - 2 * theirs()[0] / bits)
            compare(f"{len(some)} at once, {bits:,} bits", median(ours, runs), "FAISS", median(theirs, runs))
