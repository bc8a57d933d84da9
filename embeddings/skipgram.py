"""Skip-gram with negative sampling (Mikolov and others, 2013), arranged for wide windows.

The loss is word2vec's. Three things make it cheap:

- A document is one step, so a pair that occurs many times is computed once, and the work is matrix products.
- Only concepts' vectors are wanted. Every token is a context, but a word is a centre in only some of its documents.
- The contexts are dealt into shards, one to a thread. Each shard has its own copy of the input vectors, and the
  copies are averaged at fixed points, so the result does not depend on how the threads are scheduled.

Steps are sized by AdaGrad, since with a fixed rate the summed gradient of a whole document diverges. Every score
is lowered by log(negatives), as in noise-contrastive estimation, so the vectors need not spend a direction on it.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np
import scipy.linalg  # noqa: F401  # Loads the BLAS that the kernels call, so that its threads can be limited.
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from embeddings import randomness, skipgram_kernel
from embeddings.arrays import Counts, Floats, Rows, aligned, starts
from embeddings.predications import Progress
from embeddings.randomness import Stream
from embeddings.skipgram_kernel import Sampling, Table

SHARDS = 2
RATE = 3.0
WORD_CENTRES = 0.1
SHARED_NEGATIVES = 40
SUBSAMPLING = 1e-3
_ROUND = 256  # Documents between two averagings.


class Documents(NamedTuple):
    """Document i is `tokens[starts[i]:starts[i + 1]]`."""

    tokens: Rows
    starts: Counts


class Weights(NamedTuple):
    """All that changes in training. All but `outputs` have a copy for each shard, as their first axis."""

    inputs: Floats
    input_squares: Floats
    outputs: Floats
    output_squares: Floats


class SkipGram:
    """`counts` gives each token's occurrences. The first `concepts` tokens are concepts, and the rest are words."""

    def __init__(
        self, counts: Counts, concepts: int, *, dimensions: int, window: int, negatives: int, seed: int
    ) -> None:
        self._dimensions, self._seed = dimensions, seed
        share = SUBSAMPLING * max(int(counts.sum()), 100_000) / counts
        tokens = np.arange(len(counts), dtype=np.int32)
        shards = tokens % min(SHARDS, len(counts))
        members = tokens[np.argsort(shards, kind="stable")]
        urns = randomness.urns(
            starts(shards, int(shards.max()) + 1), members, np.asarray(counts[members] ** 0.75, np.float64)
        )
        central = np.where(tokens < concepts, 1, WORD_CENTRES)
        self.sampling = Sampling(np.sqrt(share) + share, central, urns, window, float(negatives), SHARED_NEGATIVES)

    def start(self) -> Weights:
        shape = (len(self.sampling.kept), self._dimensions)
        generator = np.random.default_rng(int(randomness.key(self._seed, Stream.SEMANTIC)))
        inputs = (generator.random(shape, np.float32) - 0.5) / np.float32(np.sqrt(self._dimensions) * 4)
        shards = len(self.sampling.urns.starts) - 1
        copies, squares = aligned((shards, *shape), np.float32), np.ones((shards, shape[0]), np.float32)
        copies[:] = inputs
        return Weights(copies, squares, aligned(shape, np.float32), squares.copy())

    def train(self, weights: Weights, documents: Documents, step: int, steps: int, progress: Progress) -> None:
        """Make one pass over `documents`, in place, as number `step` of `steps`. The rate falls linearly to 0."""
        shards, size = weights.input_squares.shape
        slots, touched = np.full((shards, size, 2), -1, np.int32), np.zeros((shards, size), np.int32)
        key, count = randomness.key(self._seed, Stream.EDGES, step), len(documents.starts) - 1

        def work(some: NDArray[np.int64], rate: float, shard: int) -> None:
            inputs = Table(weights.inputs[shard], weights.input_squares[shard])
            outputs = Table(weights.outputs, weights.output_squares[shard])
            skipgram_kernel.train(
                inputs, outputs, documents.tokens, some, self.sampling, shard, key, rate, slots[shard], touched[shard]
            )

        with threadpool_limits(1, "blas"), ThreadPoolExecutor(shards) as pool:
            for first in range(0, count, _ROUND):
                rate = RATE * (1 - (step + first / count) / steps)
                list(pool.map(partial(work, documents.starts[first : first + _ROUND + 1], rate), range(shards)))
                skipgram_kernel.reconcile(weights.inputs, weights.input_squares, touched)
                progress(min(1, (first + _ROUND) / count))
