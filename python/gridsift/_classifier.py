from __future__ import annotations

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_array
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from gridsift._model import model_of
from gridsift._request import Arrays
from gridsift._run import run

_FEATURES = {"dtype": np.float32, "order": "C", "ensure_all_finite": "allow-nan"}
# One learner on ready features is about this share of the work of `train`, with its five folds.
_WORK = 1 / 16


def _checked_weights(sample_weight: ArrayLike, rows: int) -> NDArray[np.float32]:
    weights = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.shape != (rows,):
        raise ValueError(f"sample_weight has the shape {weights.shape}, but X has {rows} rows")
    if weights.min() < 0 or weights.max() == 0:
        raise ValueError("no sample weight may be negative, and not all may be zero")
    # A power of two brings any weights within float32's range, and keeps their ratios.
    return np.asarray(np.ldexp(weights, -np.frexp(weights.max())[1]), np.float32)


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """gridsift's learners as a scikit-learn classifier of two classes. Features may be NaN.

    Parameters
    ----------
    method : gbdt, xgb, blend, rf, extra-trees, tree, adaboost, df, hddf, mlp or softmax. Learned
        features may come first, as in "pca+gbdt".
    trees, leaves, depth, learning_rate, bins, min_leaf, l2, row_sample, feature_sample, epochs :
        The options of `gridsift train`. None leaves one at the method's own default.
    validation : The share of the rows that is set aside for early stopping and calibration.
    options : Any other options of `gridsift train`, by name.
    random_state : The seed. Without one it is 1, so a fit is always repeatable.
    n_jobs : The cores to use; by default all that the data keeps busy. The model is the same.
    verbose : Whether to show notes and progress.

    Attributes
    ----------
    classes_, n_features_in_, feature_names_in_ : As usual in scikit-learn.
    feature_importances_ : Each feature's share of what the trees' splits gained.
    model_ : The `gridsift.Model`, whose file the command line can use.
    """

    __module__ = "gridsift"

    def __init__(
        self,
        method: str = "gbdt",
        *,
        trees: int | None = None,
        leaves: int | None = None,
        depth: int | None = None,
        learning_rate: float | None = None,
        bins: int | None = None,
        min_leaf: int | None = None,
        l2: float | None = None,
        row_sample: float | None = None,
        feature_sample: float | None = None,
        epochs: int | None = None,
        validation: float | None = None,
        options: dict[str, Any] | None = None,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.method = method
        self.trees = trees
        self.leaves = leaves
        self.depth = depth
        self.learning_rate = learning_rate
        self.bins = bins
        self.min_leaf = min_leaf
        self.l2 = l2
        self.row_sample = row_sample
        self.feature_sample = feature_sample
        self.epochs = epochs
        self.validation = validation
        self.options = options
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = True
        return tags

    def _names(self) -> list[str]:
        numbered = (f"x{i}" for i in range(self.n_features_in_))
        return list(getattr(self, "feature_names_in_", numbered))

    def _running_options(self) -> dict[str, Any]:
        ranks = self.n_jobs if self.n_jobs is not None and self.n_jobs >= 0 else None
        return {"ranks": ranks, "quiet": not self.verbose}

    def _training_options(self) -> dict[str, Any]:
        given = self.get_params(deep=False)
        method, more, seed = (given.pop(name) for name in ("method", "options", "random_state"))
        del given["n_jobs"], given["verbose"]
        more = more or {}
        return {
            **given,
            "method": method if "+" in method else f"raw+{method}",
            "seed": seed.randint(2**31) if isinstance(seed, np.random.RandomState) else seed,
            "holdout": None if "folds" in more else 0,
            "min_readings": 1,
            **self._running_options(),
            **more,
        }

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """A row counts in proportion to its weight, in the learner and in the calibration."""
        values, targets = validate_data(self, X, y, **_FEATURES)
        check_classification_targets(targets)
        classes, labels = np.unique(targets, return_inverse=True)
        if len(classes) > 2:
            raise ValueError(
                f"Only binary classification is supported; y has {len(classes)} classes"
            )
        weights = None if sample_weight is None else _checked_weights(sample_weight, len(values))
        arrays = Arrays(values, labels.astype(np.int8), weights, names=self._names())
        self.model_ = model_of(run("train", arrays, self._training_options(), work=_WORK))
        self.classes_ = classes
        return self

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        check_is_fitted(self, "model_")
        arrays = Arrays(validate_data(self, X, reset=False, **_FEATURES), names=self._names())
        # Starting ranks takes longer than most predictions, so n_jobs=8 does not force it.
        options = {**self._running_options(), "ranks": 1 if self.n_jobs == 1 else None}
        outcome = run("predict", arrays, options, model=self.model_._handle)
        second = outcome.tables["probabilities"]["probability"].values
        return np.column_stack([1 - second, second])

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        likelier = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likelier])

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        check_is_fitted(self, "model_")
        shares = run("importances", None, {}, model=self.model_._handle).result["importances"]
        if set(shares) != set(self._names()):
            raise AttributeError(f"{self.method} grows no trees on the given features")
        return np.array([shares[name] for name in self._names()])
