"""The paper's six measures of a predictor, and its recall at 1% false positives."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn import metrics

NAMES = ("auc", "acc", "precision", "recall", "f1", "mcc", "recall_at_1_percent")


def measure(labels: ArrayLike, scores: ArrayLike) -> dict[str, float]:
    """A window is called at a score of 0.5. With one class alone, only the measures that it defines."""
    truth, called = np.asarray(labels), np.asarray(scores) >= 0.5
    result = dict.fromkeys(NAMES, np.nan) | {"acc": metrics.accuracy_score(truth, called)}
    if truth.any():
        result["recall"] = metrics.recall_score(truth, called)
    if 0 < truth.sum() < len(truth):
        result["auc"] = metrics.roc_auc_score(truth, scores)
        result["precision"] = metrics.precision_score(truth, called, zero_division=np.nan)
        false, true, _ = metrics.roc_curve(truth, scores, drop_intermediate=False)
        result["recall_at_1_percent"] = true[false <= 0.01].max()
        result["f1"] = metrics.f1_score(truth, called)
        result["mcc"] = metrics.matthews_corrcoef(truth, called)
    return result
