"""The memory and time that a job asks a scheduler for."""

import math
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

GZIP_RATIO = 4  # about that of reads, genomes and tables of calls


def growing(least: float, per_mb: float = 0) -> Callable[..., int]:
    """A resource of Snakemake's: so much, and more for each uncompressed MB of input. Each retry doubles it."""

    def resource(wildcards: Any, input: Sequence[str], attempt: int) -> int:
        megabytes = sum(map(_bytes, input)) / 1e6 if per_mb else 0
        return math.ceil((least + per_mb * megabytes) * 2 ** (attempt - 1))

    return resource


def _bytes(path: str) -> int:
    """For an input that is yet to be made this raises FileNotFoundError, on which Snakemake asks again later."""
    size = os.stat(path).st_size  # noqa: PTH116, since the error must have the path as Snakemake gave it
    if Path(path).is_dir():
        return sum(file.stat().st_size for file in Path(path).rglob("*") if file.is_file())
    return size * (GZIP_RATIO if path.endswith((".gz", ".bgz")) else 1)
