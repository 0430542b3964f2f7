"""Methylation motifs, and 6mA prediction. See docs/methylation.md."""

from typing import TYPE_CHECKING

from dnaloom.core.exports import on_demand

if TYPE_CHECKING:
    from dnaloom.methylation.calls import Thresholds
    from dnaloom.methylation.motifs.finder import find_motifs
    from dnaloom.methylation.predictor import Predictor, train
    from dnaloom.methylation.samples import from_genome, from_tables
    from dnaloom.methylation.scanning import scan
    from dnaloom.methylation.steps import predict_windows

__all__ = ["Predictor", "Thresholds", "find_motifs", "from_genome", "from_tables", "predict_windows", "scan", "train"]

__getattr__ = on_demand(
    __name__,
    {
        "calls": ["Thresholds"],
        "motifs.finder": ["find_motifs"],
        "predictor": ["Predictor", "train"],
        "samples": ["from_genome", "from_tables"],
        "scanning": ["scan"],
        "steps": ["predict_windows"],
    },
)
