import numpy as np
import pytest

from embeddings import ranker
from embeddings.embedded import embed
from embeddings.examples import Table, sample
from embeddings.signals import Signals
from embeddings.timeline import Timeline


@pytest.mark.parametrize("hub", [0, 1])
def test_it_learns_where_one_concept_gained_everything(hub):
    """Concept 0 is among those that are kept for the calibration, and 1 is not."""
    early = [(2, 0, target, 1) for target in range(3, 60)] + [(0, 0, 3, 1), (1, 0, 4, 1)]
    events = np.array(sorted(early + [(hub, 0, target, 2) for target in range(10, 30)]), np.int32)
    ones, rows = np.ones(len(events), np.int64), np.arange(len(events), dtype=np.int32)
    timeline = Timeline(events[:, :3], rows, events[:, 3], ones, 0 * ones, np.empty((0, 2), np.int32))
    signals = Signals(past := timeline.at(1), 0, [0])
    vectors = embed(past, 0, lambda _: None)
    names, examples = sample(signals, vectors, timeline, 0, lambda _: None)

    model = ranker.Ranker(ranker.fit(names, [examples], 0, lambda _: None))

    table = next(Table.pieces(signals, np.array([hub]), vectors))
    found = model.rank(table, 0, np.flatnonzero(signals.open(table.queries)[0]))
    assert 10 < found.probabilities.sum() < 30  # It gained 20.
    assert {"ease", "paths", "popularity"} <= model.contributions(found.features).keys()
