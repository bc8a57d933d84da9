"""The vectors that the ranker takes signals from, trained on the graph as it stood at one time."""

from typing import NamedTuple

import numpy as np

from embeddings import associations, esp, paths, psi, walks
from embeddings.arrays import Floats, Words
from embeddings.predications import Progress, blocks, side_by_side
from embeddings.skipgram import SkipGram
from embeddings.timeline import Past


class Embedded(NamedTuple):
    """Each table has a row for every concept."""

    esp_semantic: Words
    esp_context: Words
    esp_predicates: Words
    psi_semantic: Words
    skipgram: Floats


def embed(past: Past, seed: int, progress: Progress) -> Embedded:
    data, generator = past.predications(), np.random.default_rng(seed)
    model = esp.Esp(data, seed=seed, epochs=esp.default_epochs(data))
    learned = side_by_side([model.train(words, lambda _: progress(0.2)) for words in blocks(1024, esp.BLOCK_WIDTH)])
    remembered = psi.Psi(data, seed=seed).train(range(32), lambda _: progress(0.6))
    origins = generator.permutation(np.tile(np.arange(data.concepts, dtype=np.int32), 2))
    documents = walks.walks(paths.adjacency(data.triples, data.concepts), origins, generator)
    skipgram = SkipGram(np.bincount(documents.tokens), data.concepts, dimensions=64, window=5, negatives=5, seed=seed)
    weights = skipgram.start()
    for epoch in range(2):
        skipgram.train(weights, documents, epoch, 2, lambda _: progress(0.8))
    rows = (np.cumsum(past.known) - 1).clip(0)
    return Embedded(
        learned.semantic[rows],
        learned.context[rows],
        learned.predicates,
        remembered.semantic[rows],
        associations.unit(weights.inputs[0])[rows],
    )
