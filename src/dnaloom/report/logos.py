"""Sequence logos."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.patches import PathPatch
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from dnaloom.core.sequences import COLOURS


def draw_logo(axes: Axes, shares: pd.DataFrame, bottom: float = 0, scale: float = 1) -> None:
    """`shares` has a row for each position and a column for each base. A bit is `scale` high."""
    bits = 2 + (shares * np.log2(shares.clip(lower=1e-9))).sum(axis=1)
    for letter, colour in COLOURS.items():
        shape = TextPath((0, 0), letter, size=1, prop=FontProperties(family="DejaVu Sans", weight="bold"))
        box = shape.get_extents()
        for left, (row, total) in enumerate(zip(shares.to_dict("records"), bits * scale, strict=True)):
            below = sum(share for other, share in row.items() if (share, other) < (row[letter], letter))
            if row[letter] * total > 0.01:
                place = Affine2D().translate(-box.x0, -box.y0).scale(0.92 / box.width, row[letter] * total / box.height)
                placed = place.translate(left + 0.04, bottom + below * total).transform_path(shape)
                axes.add_artist(PathPatch(placed, facecolor=colour, linewidth=0))
