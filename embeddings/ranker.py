"""Learning from a graph's own past which signals foretell a new predication.

The graph is cut at earlier years. Signals come from before each cut, and the pairs that were linked after it are the
positives. The loss is noise-contrastive (Gutmann and Hyvarinen, 2010): a concept's new pairs are told from pairs drawn
by a cheap blend, the promise. So the learners rank within a concept, and spend nothing on how much it will gain:

    margin = log promise + linear model + boosted trees

A logistic curve, fitted on concepts that neither learner saw, turns the margin into a probability.
"""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
import xgboost
from numpy.typing import NDArray
from scipy.special import expit

from embeddings.arrays import Counts, Floats, Reals
from embeddings.examples import Examples, Table
from embeddings.predications import Progress
from embeddings.signals import PROMISE, PROMISING
from embeddings.timeline import Timeline

LATER_SHARES = (0.18, 0.05, 0.36)
"""Each cut leaves about this share of the predications to be found. The probabilities are those of the first."""

FEWEST_POSITIVES = 200
TREES = 60
SETTINGS = {
    "objective": "binary:logistic",
    "max_depth": 4,
    "eta": 0.12,
    "subsample": 0.6,
    "colsample_bytree": 0.25,
    "min_child_weight": 2,
    "lambda": 20,
    "max_bin": 64,
    "nthread": 1,
}
NOISE = 20
"""The weight of a concept's negatives over that of its positives."""

_HELD_OUT = 6  # One concept in so many is kept for the calibration.
_POPULAR = ("popularity/own", "popularity/new", "popularity/newest", "popularity/edges")


def cuts(timeline: Timeline) -> list[int]:
    """There are none if all predications are from one year."""
    firsts = timeline.first_years
    years = np.unique(firsts)[:-1]
    later = 1 - np.cumsum(np.bincount(firsts))[years] / len(firsts)
    return list(dict.fromkeys(int(years[np.abs(later - share).argmin()]) for share in LATER_SHARES if len(years)))


class Fitted(NamedTuple):
    signals: NDArray[np.str_]
    """The names of those that it uses, so that it outlives the adding of others."""
    trees: NDArray[np.uint8]
    """In XGBoost's own UBJSON."""
    linear: Floats
    """Rows of each signal's scale, its usual value once squashed, and its weight."""
    calibration: Reals
    by_popularity: Reals
    """Each has the weights of a logistic curve, and then its intercept."""


def fit(names: list[str], slices: list[Examples], seed: int, progress: Progress) -> Fitted:
    parts = [data.where(data.positives > 0) for data in slices]
    if any((part.queries % _HELD_OUT).any() for part in parts):  # All that was gained may be one hub's.
        parts = [part.where(part.queries % _HELD_OUT > 0) for part in parts]
    promise = names.index(PROMISE)
    data, masses = Examples.joined(parts), [_contrast(part, promise) for part in parts]
    each = np.mean([mass.sum() for mass in masses])  # The latest cut has the fewest pairs, and is most like today.
    weights = np.concatenate([mass * each / max(mass.sum(), 1e-9) for mass in masses])
    linear, intercept = _linear(data.features, data.labels, weights, promise)

    class Reporter(xgboost.callback.TrainingCallback):
        def after_iteration(self, model: Any, epoch: int, evals_log: Any) -> bool:
            progress(epoch / TREES)
            return False

    so_far = intercept + _terms(linear, data.features).sum(axis=1)
    matrix = xgboost.QuantileDMatrix(
        data.features, data.labels, weight=weights, base_margin=so_far, max_bin=SETTINGS["max_bin"], nthread=1
    )
    trees = xgboost.train(SETTINGS | {"seed": seed}, matrix, TREES, callbacks=[Reporter()])
    linear[2, promise] += 1
    held = slices[0].where(slices[0].queries % _HELD_OUT == 0)
    held = held if 0 < held.labels.sum() < len(held.labels) else slices[0]
    inputs = _inputs(names, held.features, _margins(trees, linear, held.features))
    curves = (_logistic(columns, held.labels, held.weights, 1) for columns in inputs)
    return Fitted(np.array(names), np.frombuffer(trees.save_raw("ubj"), np.uint8), linear, *curves)


def _contrast(data: Examples, promise: int) -> Reals:
    """The weights of one slice. A concept with many positives weighs little more than another."""
    noise = np.where(data.labels, 1, NOISE * data.positives * data.features[:, promise])
    return np.asarray(data.weights * noise / data.positives**0.7)


def _linear(features: Floats, labels: NDArray[np.bool_], weights: Reals, promise: int) -> tuple[Floats, float]:
    """On inverse hyperbolic sines, which take 0 and less. On a tiny scale, as the promise is given, one is a log."""
    scales = 2 * np.abs(features).mean(axis=0) + 1e-9
    scales[promise] = 1e-12
    usual = (squashed := np.arcsinh(features / scales)).mean(axis=0)
    *found, intercept = _logistic(squashed - usual, labels, weights, 0.02)
    return np.array([scales, usual, found], np.float32), intercept


def _logistic(inputs: Floats | Reals, labels: NDArray[np.bool_], weights: Reals, freedom: float) -> Reals:
    from sklearn.linear_model import LogisticRegression  # Slow to import, and answering does without it.

    curve = LogisticRegression(solver="newton-cholesky").fit(inputs, labels, freedom * weights)
    return np.append(curve.coef_[0], curve.intercept_)


def _terms(linear: Floats, features: Floats) -> Floats:
    return np.asarray((np.arcsinh(features / linear[0]) - linear[1]) * linear[2])


def _margins(trees: xgboost.Booster, linear: Floats, features: Floats) -> Floats:
    by_trees = trees.inplace_predict(features, predict_type="margin") if len(features) else 0
    return np.asarray(by_trees + _terms(linear, features).sum(axis=1))


def _inputs(names: list[str], features: Floats, margins: Floats) -> tuple[Reals, Reals]:
    activity = np.log1p(
        features[:, [i for i, name in enumerate(names) if name.startswith("activity")]], dtype=np.float64
    )
    popularity = np.log(features[:, [names.index(name) for name in _POPULAR]] + 1e-5)
    return np.column_stack([margins, activity]), np.column_stack([popularity, activity])


class Ranked(NamedTuple):
    """Of some pairs."""

    features: Floats
    probabilities: Reals
    by_popularity: Reals

    @property
    def novelty(self) -> Reals:
        """p log(p / q): high only for a pair that is both likely, and likelier than its popularity would make it."""
        return np.asarray(self.probabilities * np.log(self.probabilities / self.by_popularity))


class Ranker:
    def __init__(self, fitted: Fitted) -> None:
        self._fitted = fitted
        self.signals: list[str] = fitted.signals.tolist()
        self._trees = xgboost.Booster({"nthread": 1}, model_file=bytearray(fitted.trees.tobytes()))

    def rank(self, table: Table, row: int, columns: Counts) -> Ranked:
        fitted, features = self._fitted, table.features(self.signals, np.full(len(columns), row), columns)
        inputs = _inputs(self.signals, features, _margins(self._trees, fitted.linear, features))
        pairs = zip(inputs, (fitted.calibration, fitted.by_popularity), strict=True)
        return Ranked(features, *(expit(given @ curve[:-1] + curve[-1]).clip(1e-12) for given, curve in pairs))

    def contributions(self, features: Floats) -> dict[str, Floats]:
        """What each kind of signal added to each pair's margin. The promise's part goes to the kinds that it blends."""
        by_trees = self._trees.predict(xgboost.DMatrix(features, nthread=1), pred_contribs=True, approx_contribs=True)
        added = dict(zip(self.signals, (by_trees[:, :-1] + _terms(self._fitted.linear, features)).T, strict=True))
        if (blended := added.pop(PROMISE, None)) is not None:
            parts = features[:, [self.signals.index(name) for name in PROMISING]].T
            for name, part in zip(PROMISING, parts / parts.sum(axis=0).clip(1e-12), strict=True):
                added[name] = added[name] + blended * part
        kinds = defaultdict[str, Floats](lambda: np.zeros(len(features), np.float32))
        for name, values in added.items():
            kinds[name.partition("/")[0]] += values
        return dict(kinds)
