"""What speaks for a pair that is not linked yet, from the graph as it stood at one time.

For a concept a and a directed predicate, each signal is a number for every candidate b. All are products of sparse
matrices, so their cost grows with the edges. EASE is dense, and so is kept to a fixed number of columns.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse

from embeddings import neighbours
from embeddings.arrays import Counts, Floats, Rows
from embeddings.embedded import Embedded
from embeddings.timeline import Past

PROMISE, PROMISING = "promise/", ("ease/share", "paths/share", "popularity/share")
"""A cheap blend of three shares, which sums to 1 over a concept's open pairs and is never 0."""

EASE_COLUMNS, EASE_RIDGE = 2000, 200
_SAME_KIND = 0.5  # Two predicates lead to one kind of concept if this share of one's edges end where the other's do.


class Signals:
    """`settling` lists the directed predicates by which a pair is no longer open: this one, and its contraries."""

    def __init__(self, past: Past, predicate: int, settling: list[int]) -> None:
        self.past, self.predicate = past, predicate
        self._near, self._by, self._far = past.directed.T
        self._own = self._by == predicate
        alike = self._same_kind(predicate)
        self._sibling, self._other = alike & ~self._own, ~alike
        self.candidates: Counts = np.unique(self._far[alike]).astype(np.int64)
        self.subjects: Counts = np.unique(self._near[self._own]).astype(np.int64)
        self.askable: Counts = np.unique(self._far[self._same_kind(predicate ^ 1)]).astype(np.int64)
        """The concepts of the subjects' kind."""
        self._settled = self._matrix(np.isin(self._by, settling))[:, self.candidates]

    def _same_kind(self, predicate: int) -> NDArray[np.bool_]:
        """The edges that lead to the kind of concept that this predicate does."""
        reached = np.bincount(self._far[self._by == predicate], minlength=self.past.concepts) > 0
        overlap = np.bincount(self._by, reached[self._far]) / np.bincount(self._by).clip(1)
        return np.asarray(overlap[self._by] >= _SAME_KIND)

    def _matrix(self, chosen: NDArray[np.bool_] | slice, weights: NDArray[Any] | None = None) -> sparse.csr_array:
        near, size = self._near[chosen], self.past.concepts
        values = np.ones(len(near)) if weights is None else np.tile(weights, 2)[chosen]
        return sparse.csr_array((values.astype(np.float32), (near, self._far[chosen])), shape=(size, size))

    def open(self, queries: Counts) -> NDArray[np.bool_]:
        return np.asarray((self._settled[queries].toarray() == 0) & (queries[:, None] != self.candidates))

    @cached_property
    def _links(self) -> dict[str, sparse.csr_array]:
        """From every concept to the candidates."""
        past, fresh = self.past, np.exp(-self.past.first_ages / 0.25)
        chosen = {
            "own": (self._own, None),
            "count": (self._own, np.log1p(past.counts)),
            "new": (self._own, fresh),
            "newest": (self._own, np.exp(-past.first_ages / 0.08)),
            "latest": (self._own, np.exp(-past.first_ages / 0.03)),
            "active": (self._own, np.log1p(past.recent)),
            "sibling": (self._sibling, None),
            "new sibling": (self._sibling, fresh),
        }
        return {name: self._matrix(*how)[:, self.candidates] for name, how in chosen.items()}

    @cached_property
    def _everything(self) -> sparse.csr_array:
        matrix = self._matrix(slice(None))
        matrix.data[:] = 1
        return matrix

    @cached_property
    def _damped(self) -> sparse.csr_array:
        """Each step is divided by the root of the degree that it leads to."""
        return (self._everything * _inverse_root(np.diff(self._everything.indptr))).tocsr()

    @cached_property
    def _to_candidates(self) -> sparse.csr_array:
        return self._everything[:, self.candidates]

    @cached_property
    def _company(self) -> dict[str, sparse.csr_array]:
        """Every concept by the papers that it is in, and by the branches of the hierarchy."""
        pairs = {"papers": self.past.mentions, "hierarchy": self.past.branches}
        return {name: _unit_rows(_incidence(rows, self.past.concepts)) for name, rows in pairs.items()}

    @cached_property
    def _profiles(self) -> dict[str, tuple[sparse.csr_array, sparse.csr_array]]:
        """Every concept by its own edges of each kind, and the same for the subjects, transposed."""
        weights = np.log1p(self.past.counts) + np.log1p(self.past.recent)
        kinds = {"own": self._own, "sibling": self._sibling, "other": self._other, "all": np.ones_like(self._own)}
        found = {name: _unit_rows(self._matrix(chosen, weights)) for name, chosen in kinds.items()}
        found["lately"] = _unit_rows(self._matrix(slice(None), np.exp(-self.past.last_ages / 0.1)))
        return {name: (profile, profile[self.subjects].T.tocsr()) for name, profile in (found | self._company).items()}

    @cached_property
    def _targets(self) -> dict[str, tuple[sparse.csr_array, sparse.csr_array]]:
        """The candidates by what leads to them, and that transposed."""
        inward = {"own": self._links["own"], "new": self._links["new"], "sibling": self._links["sibling"]}
        found = {name: _unit_rows(matrix.T.tocsr()) for name, matrix in inward.items()}
        found |= {name: profile[self.candidates] for name, profile in self._company.items()}
        return {name: (profile, profile.T.tocsr()) for name, profile in found.items()}

    @cached_property
    def _votes(self) -> dict[str, sparse.csr_array]:
        return {name: self._links[name][self.subjects].T.tocsr() for name in ("own", "new", "newest")}

    @cached_property
    def _ease(self) -> tuple[sparse.csr_array, Floats, Counts]:
        """Steck's closed form (2019), on the commonest columns of this predicate and its siblings."""
        both = sparse.hstack([self._links["own"], self._links["sibling"].sign()], format="csr")
        uses = both.sum(axis=0) * np.repeat([3, 1], len(self.candidates))
        columns = np.sort(neighbours.best(uses, min(EASE_COLUMNS, int(np.count_nonzero(uses)))))
        both, own = both[:, columns], columns[columns < len(self.candidates)]
        gram = (both.T @ both).toarray() + np.float32(EASE_RIDGE) * np.eye(len(columns), dtype=np.float32)
        inverse = linalg.inv(gram, overwrite_a=True, check_finite=False)[:, : len(own)]
        weights = np.ascontiguousarray(-inverse / np.diag(inverse))
        np.fill_diagonal(weights, 0)
        return both, weights, own

    def ease(self, queries: Counts) -> Floats:
        (both, weights, own), scores = self._ease, np.zeros((len(queries), len(self.candidates)), np.float32)
        scores[:, own] = both[queries] @ weights
        return scores

    def paths(self, queries: Counts) -> tuple[Floats, Floats]:
        """The degree-damped counts of paths of two steps, and of three."""
        first = self._damped[queries]
        second = (first @ self._damped).toarray()
        return (first @ self._to_candidates).toarray(), np.asarray(second @ self._to_candidates)

    @cached_property
    def of_candidates(self) -> dict[str, Floats]:
        """Shares, so that a learner can carry them from a smaller graph to a larger."""
        found = {f"popularity/{name}": _share(matrix.sum(axis=0)) for name, matrix in self._links.items()}
        found["popularity/trend"] = _ratio(self._links["new"].sum(axis=0), self._links["own"].sum(axis=0))
        return found | {"popularity/edges": _share(np.diff(self._everything.indptr)[self.candidates])}

    @cached_property
    def of_subjects(self) -> dict[str, Floats]:
        past, edges = self.past, np.diff(self._everything.indptr)
        found = {f"activity/{name}": self._links[name].sum(axis=1) for name in ("own", "new", "sibling")}
        fresh = np.bincount(self._near, np.tile(np.exp(-past.last_ages / 0.15), 2), past.concepts)
        return found | {"activity/edges": edges, "activity/trend": _ratio(fresh, edges)}

    def of_pairs(self, queries: Counts, vectors: Embedded) -> dict[str, Floats]:
        """Each is shaped (queries, candidates). A name's first part says what kind of signal it is."""
        found, open_ = dict(self._apart(queries, vectors)), self.open(queries)
        parts = (found["ease/"].clip(0), found["paths/three"] ** 2, self.of_candidates["popularity/new"], np.ones(1))
        *shares, even = (_share_among(part, open_) for part in parts)
        promise = sum(shares) + 0.3 * even + 1e-9
        total = (promise * open_).sum(axis=1, keepdims=True).clip(0.3)
        return found | {
            name: values / total for name, values in zip((*PROMISING, PROMISE), (*shares, promise), strict=True)
        }

    def _apart(self, queries: Counts, vectors: Embedded) -> Iterator[tuple[str, Floats]]:
        is_self = queries[:, None] == self.subjects

        def voted(name: str, similarities: NDArray[Any], *by: str) -> Iterator[tuple[str, Floats]]:
            """The subjects vote for what they are linked to, the most similar loudest."""
            weights = _scaled(np.where(is_self, 0, similarities).clip(0).astype(np.float32)) ** 2
            weights /= weights.sum(axis=1, keepdims=True).clip(1e-9)
            for links in by:
                yield f"{name} {links}", (self._votes[links] @ weights.T).T

        for name, (profile, subjects) in self._profiles.items():
            links = {"all": ("own", "new", "newest"), "lately": ("new", "newest")}.get(name, ("own", "new"))
            yield from voted(f"alike {name}/", (profile[queries] @ subjects).toarray(), *links)
        for start, through in (
            ("count", "own"),
            ("active", "own"),
            ("active", "new"),
            ("count", "sibling"),
            ("sibling", "own"),
            ("active", "papers"),
            ("active", "hierarchy"),
        ):
            profile, transposed = self._targets[through]
            mine = self._links[start][queries]
            near = mine @ profile  # There are far more papers than concepts, so those stay sparse.
            summed = (near @ transposed).toarray() if through in self._company else near.toarray() @ transposed
            yield f"related/{start} {through}", summed / mine.sum(axis=1).clip(1e-9)[:, None]
        two, three = self.paths(queries)
        yield "direct/", self._to_candidates[queries].toarray()
        yield "paths/two", two
        yield "paths/three", _scaled(three)
        yield "paths/specific", _scaled(three * _inverse_root(self.of_candidates["popularity/edges"]))
        yield "ease/", (ease := self.ease(queries))
        yield "ease/scaled", _scaled(ease)
        semantic = vectors.esp_semantic
        yield "esp/", _standard(self.esp(queries, vectors))
        yield from voted(
            "esp/", _standard(neighbours.similarities(semantic[queries], semantic[self.subjects])) - 1, "new"
        )
        semantic = vectors.psi_semantic
        yield from voted("psi/", neighbours.similarities(semantic[queries], semantic[self.subjects]), "new")
        yield "skipgram/", _standard(vectors.skipgram[queries] @ vectors.skipgram[self.candidates].T)

    def esp(self, queries: Counts, vectors: Embedded) -> NDArray[Any]:
        cues = vectors.esp_semantic[queries] ^ vectors.esp_predicates[self.predicate]
        return neighbours.similarities(cues, vectors.esp_context[self.candidates])

    def new_pairs(self, triples: Rows) -> sparse.csr_array:
        """Which open pairs of known concepts these later predications link by this predicate."""
        near, far = triples[triples[:, 1] == self.predicate >> 1, ::2].T[:: -1 if self.predicate & 1 else 1]
        kept, size = self.past.known[near] & (near != far), self.past.concepts
        later = sparse.csr_array((np.ones(kept.sum(), bool), (near[kept], far[kept])), shape=(size, size))
        return later[:, self.candidates] > self._settled.astype(bool)


def _inverse_root(values: NDArray[Any]) -> Floats:
    return np.asarray(1 / np.sqrt(np.maximum(values, 1e-9)), np.float32)


def _incidence(pairs: Rows, rows: int) -> sparse.csr_array:
    shape = (rows, pairs[:, 1].max(initial=0) + 1)
    return sparse.csr_array((np.ones(len(pairs), np.float32), pairs.T), shape=shape).sign()


def _unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    """Weighed by inverse frequency, so that a hub says little."""
    weighed = (matrix * np.log(1 + matrix.shape[0] / (10 + matrix.sign().sum(axis=0))).astype(np.float32)).tocsr()
    return (weighed * _inverse_root(weighed.power(2).sum(axis=1))[:, None]).tocsr()


def _share(values: NDArray[Any]) -> Floats:
    return np.asarray(values / max(values.sum(), 1e-9), np.float32)


def _share_among(values: NDArray[Any], among: NDArray[np.bool_]) -> Floats:
    """All 0 in a row where none of them has any."""
    totals = (values * among).sum(axis=1, keepdims=True)
    return np.asarray(values * (totals > 1e-9) / totals.clip(1e-9), np.float32)


def _ratio(part: NDArray[Any], whole: NDArray[Any]) -> Floats:
    return np.asarray(part / (whole + 1), np.float32)


def _scaled(scores: NDArray[Any]) -> Floats:
    return np.asarray(scores / scores.max(axis=1, keepdims=True).clip(1e-9), np.float32)


def _standard(scores: NDArray[Any]) -> Floats:
    return np.asarray(
        (scores - scores.mean(axis=1, keepdims=True)) / scores.std(axis=1, keepdims=True).clip(1e-9), np.float32
    )
