"""What the workflow settles before any job starts: which models each experiment needs, and which filter to run."""

import re
import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dnaloom.core.errors import UserError

CD_HIT = "cd-hit-est"
EXPERIMENTS = (
    *("features", "dictionaries", "patterns", "cleaning", "dataset08"),
    *("cross_species", "generative", "peaks", "planted"),
)
BERTS = {"bert4": (4, 0), "bert164": (164, 0), "bert164b": (164, 1), "bert164c": (164, 2)}  # features, dictionary
DATASET08 = 0.8

_NAME = re.compile(r"(.+?)(-shuffled)?(?:-planted([\d.]+))?(?:-(cleaned|random|dataset)([\d.]+))?")


@dataclass(frozen=True)
class Variant:
    """A model, and what is done to its training windows."""

    model: str  # fast, one of BERTS, or lora-NAME
    shuffled: bool = False  # the labels, before anything else
    planted: float = 0.0  # the share of negatives that true sites replace
    deletion: str = ""  # cleaned, random (as many as cleaning deletes), or dataset (cleaned and filled up again)
    threshold: float = 0.0

    @property
    def name(self) -> str:
        deleted = f"-{self.deletion}{self.threshold}" * bool(self.deletion)
        return self.model + "-shuffled" * self.shuffled + f"-planted{self.planted}" * bool(self.planted) + deleted

    @classmethod
    def named(cls, name: str) -> "Variant":
        model, shuffled, planted, deletion, threshold = _NAME.fullmatch(name).groups()  # type: ignore[union-attr]
        return cls(model, bool(shuffled), float(planted or 0), deletion or "", float(threshold or 0))


def lora_name(model: str) -> str:
    return "lora-" + re.sub(r"[^\w.]+", "_", Path(model).name)


def variants(experiment: str, settings: Mapping[str, Any], sample: Mapping[str, Any]) -> list[str]:
    """The names of those that an experiment needs of a sample. `settings` is the config's methylation section."""
    models, thresholds = settings["models"], [float(threshold) for threshold in settings["cleaning"]]
    berts = [f"bert{features}" for features in sorted(settings["features"])]
    generative = list(map(lora_name, settings["generative"]["models"]))
    with_and_without = [{}, *([{"deletion": "cleaned", "threshold": min(thresholds)}] if thresholds else [])]
    dataset08 = {"deletion": "dataset", "threshold": DATASET08}

    def each(names: list[str], *changes: dict[str, Any]) -> list[str]:
        return [Variant(name, **change).name for name in names for change in changes]

    def deleting(deletion: str) -> list[dict[str, Any]]:
        return [{"deletion": deletion, "threshold": threshold} for threshold in thresholds]

    planted = [{"planted": share} | change for share in (0.0, *settings["planted"]) for change in with_and_without]
    needed = {
        "features": [*berts, *each(models, {}, {"shuffled": True})],
        "dictionaries": [name for name in BERTS if name != "bert4" and "bert164" in berts],
        "patterns": [],
        "cleaning": each(berts[-1:] + models, {}, *deleting("cleaned"))
        + each(models, *deleting("random"), *({"shuffled": True} | change for change in with_and_without)),
        "dataset08": each(berts * ("bert164" in models) + models, {}, dataset08),
        "cross_species": models,
        "generative": each([*generative, *berts[:1], *models], dataset08) * bool(generative),
        "peaks": each(models, {}, dataset08) * ("peaks" in sample),
        "planted": each(models, *planted) * ("calls" in sample),
    }
    return list(dict.fromkeys(needed[experiment]))


def choose_filter(wanted: str, deployed: bool) -> tuple[str, str]:
    """The near-duplicate filter, `cd-hit` or `builtin`, and the command for CD-HIT, which conda may have `deployed`."""
    beside_python = shutil.which(CD_HIT, path=Path(sys.executable).parent)
    command = CD_HIT if deployed or shutil.which(CD_HIT) else beside_python
    if wanted == "cd-hit" and not command:
        raise UserError(f"config, methylation.filter: {CD_HIT} is not on PATH; install it, or choose builtin")
    return "cd-hit" if command and wanted != "builtin" else "builtin", command or CD_HIT
