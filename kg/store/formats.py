"""What was stored in an older format, as today's code takes it. Nothing is rewritten, so nothing can be lost."""

import numpy as np

from kg.store.archives import Arrays

_SIGNALS_OF_FORMAT_1 = {
    "alike own": (" own", " new"),
    "alike sibling": (" own", " new"),
    "alike other": (" own", " new"),
    "alike all": (" own", " new", " newest"),
    "alike lately": (" new", " newest"),
    "related": ("count own", "active own", "active new", "count sibling", "sibling own"),
    "direct": ("",),
    "paths": ("two", "three", "specific"),
    "ease": ("", "scaled"),
    "esp": ("", " new"),
    "psi": (" new",),
    "skipgram": ("",),
    "popularity": ("own", "count", "new", "newest", "latest", "active", "sibling", "new sibling", "trend", "edges"),
    "activity": ("own", "new", "sibling", "edges", "trend"),
}


def ranker_arrays(stored: Arrays) -> Arrays:
    """In format 1 a ranker, and its unfinished job, had no papers or hierarchy, and did not name its signals."""
    signals = np.array([f"{kind}/{name}" for kind, names in _SIGNALS_OF_FORMAT_1.items() for name in names])
    named = {name.replace("trees", "signals"): signals for name in stored if name.startswith("trees")}
    return named | {"papers": np.zeros_like(stored["counts"]), "branches": np.empty((0, 2), np.int32)} | stored
