"""How good a library is, on labelled queries. The paper's method and the default are scored alike."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from dnaloom.classifier.drylab import Rack, read_out
from dnaloom.classifier.strands import Strands
from dnaloom.classifier.tubes import Mix
from dnaloom.thermo.engine import Engine

SIZES = (1, 2, 5, 10, 20, 50, 100)  # strands a class
CURVE_PAIRS = 40_000_000  # at most, for all smaller libraries together
NEIGHBOURS = 10
RANKED_PAIRS, RANKED_PROBES, RANKED_INSTANCES = 1_000_000, 500, 6000
CHECKED_PROBES = 500


@dataclass(frozen=True)
class Trial:
    """A library, the queries to try on it, and how its tubes are simulated and read."""

    library: Strands
    probes: Strands
    mix: Mix
    engine: Engine
    by_sums: bool = False  # the paper's readout
    effort: float = 1.0  # scales the samples, for an engine that is slow

    def predict(self, probes: Strands, per_class: int | None = None, exact: bool = False) -> pd.DataFrame:
        rack = Rack(self.library.first(per_class), self.engine)
        return read_out(probes, rack, self.mix, exact or self.by_sums, self.by_sums)

    def sample(self, count: float) -> Strands:
        return self.probes.spread(max(1, int(count)))


def accuracies(predictions: pd.DataFrame) -> dict[str, float]:
    right = predictions["predicted"] == predictions["class"]
    return {
        "queries": len(predictions),
        "accuracy": right.mean(),
        "backbone_accuracy": predictions["backbone_right"].mean(),
        "noisy_accuracy": predictions["chance_right"].fillna(0).mean(),
        "pairs_accuracy": (predictions["pairs_predicted"] == predictions["class"]).mean(),
        "balanced_accuracy": right.groupby(predictions["class"]).mean().mean(),
        "worst_class_accuracy": right.groupby(predictions["class"]).mean().min(),
        "too_close": predictions["too_close"].mean(),
    }


def size_curve(trial: Trial, predictions: pd.DataFrame) -> pd.DataFrame:
    """Accuracy with the first so many strands of each class, and with all of them."""
    members = trial.library.table["class"].value_counts()
    sizes = [size for size in SIZES if size < members.max()]
    probes = trial.sample(trial.effort * CURVE_PAIRS / max(1, sum(sizes) * len(members)))
    runs = {size: trial.predict(probes, size) for size in sizes} | {members.max(): predictions}
    return pd.DataFrame(
        {"per_class": size, "instances": members.clip(upper=size).sum()} | accuracies(run) for size, run in runs.items()
    )


def neighbours(trial: Trial) -> dict[str, float]:
    """Within a query's own class, how well the energy of binding finds the instances that are nearest in features.

    Where energies tie, as for equal strands, each of the tied instances counts in part.
    """
    library = trial.library
    rows: list[tuple[float, float, float]] = []
    largest = min(RANKED_INSTANCES, library.table["class"].value_counts().max())
    probes = trial.sample(min(RANKED_PROBES, trial.effort * RANKED_PAIRS / largest))
    for label, own in probes.table.groupby("class").indices.items():
        some, members = probes.take(own), library.take(np.flatnonzero(library.table["class"] == label))
        if len(members := members.spread(RANKED_INSTANCES)) < 3:
            continue
        dg = pd.DataFrame(trial.engine.matrices(some.sequences, members.sequences)[0])
        apart = pd.DataFrame(cdist(some.features, members.features)).rank(axis=1)
        count = min(NEIGHBOURS, len(members) // 2)
        first, last = dg.rank(axis=1, method="min"), dg.rank(axis=1, method="max")
        among = ((count - first + 1) / (last - first + 1)).clip(0, 1)
        x, y = (ranks.sub(ranks.mean(axis=1), axis=0) for ranks in (dg.rank(axis=1), apart))
        spearman = (x * y).sum(axis=1) / ((x * x).sum(axis=1) * (y * y).sum(axis=1)).pow(0.5).clip(lower=1e-9)
        recall = (among * (apart <= count)).sum(axis=1) / count
        rows += zip(spearman, recall, [count / len(members)] * len(some), strict=True)
    names = ["neighbour_spearman", "neighbour_recall", "neighbour_recall_by_chance"]
    return pd.DataFrame(rows, columns=names, dtype=float).mean().to_dict()


def skipping_check(trial: Trial, predictions: pd.DataFrame) -> dict[str, int]:
    """Of some queries for which pairs were skipped, how many get another class when every pair is done."""
    skipped = np.flatnonzero(predictions["estimated_tubes"] > 0)
    probes = trial.probes.take(skipped).spread(CHECKED_PROBES)
    before = predictions.set_index("name").loc[probes.table["name"], "predicted"].to_numpy()
    changed = (trial.predict(probes, exact=True)["predicted"] != before).sum() if len(probes) else 0
    return {"checked_without_skipping": len(probes), "changed_without_skipping": changed}


def summarize(trial: Trial, predictions: pd.DataFrame, curve: pd.DataFrame) -> dict[str, object]:
    instances = trial.library.table
    return {
        "classes": instances["class"].nunique(),
        "instances": len(instances),
        "distinct_strands": instances["sequence"].nunique(),
        **accuracies(predictions),
        "engine": trial.engine.name,
        "one_strand_accuracy": curve["accuracy"].iloc[0],
        **neighbours(trial),
        **predictions[["own_yield", "other_yield"]].mean().to_dict(),
        **vars(trial.mix),
        **skipping_check(trial, predictions),
    }
