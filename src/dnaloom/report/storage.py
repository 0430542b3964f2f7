"""The report's storage section, and the RSRL paper's Figs. 4 to 8."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from numpy.lib.stride_tricks import sliding_window_view

from dnaloom.core.sequences import gc_fraction, to_matrix
from dnaloom.report import plots

LOCAL_NT = 20
DAMAGE = {"substitutions": "Substitutions, %", "errors": "All three kinds of error, %", "dropout": "Strands lost, %"}


def section(tables: Mapping[str, pd.DataFrame]) -> dict[str, Any] | None:
    if "files" not in tables:
        return None
    strands = tables["strands"]
    return {
        "files": {codec: rows.to_dict("records") for codec, rows in tables["files"].groupby("codec")},
        "plot": plots.strand_scores(strands),
        "scored": len(strands),
        "engine": strands["engine"].iloc[0],
        "comparison": _comparison(tables) if "codecs" in tables else None,
    }


def _comparison(tables: Mapping[str, pd.DataFrame]) -> dict[str, Any]:
    measured = tables["codecs"].query("source == 'measured'")
    return {
        **{name: tables[name].to_dict("records") for name in ("codecs", "ablations", "networks")},
        "files": {file: rows.to_dict("records") for file, rows in tables["codec_files"].groupby("file", sort=False)},
        "scores": scores(measured, tables["codec_strands"]),
        "channels": channels(tables["channels"]),
        "window": LOCAL_NT,
    }


@plots.plot
def scores(codecs: pd.DataFrame, strands: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(10, 2 + 0.5 * len(codecs)))
    speed, *spreads, local = figure.subplots(2, 3, sharey=True).flat
    places = np.arange(len(codecs))
    speed.plot(codecs["encode_mb_s"], places, "o", label="encode")
    speed.plot(codecs["decode_mb_s"], places, "x", label="decode")
    speed.set(xlabel="Fig. 4: MB/s", xscale="log", ylim=(len(codecs) - 0.5, -0.5))
    speed.xaxis.set_major_formatter("{x:g}")
    speed.xaxis.set_minor_formatter("")
    speed.set_yticks(places, codecs["codec"])
    speed.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2)
    titles = {
        "two_strand_mfe_kcal": "Fig. 5: two-strand MFE, kcal/mol",
        "mfe_kcal": "Folding MFE, kcal/mol",
        "tm_celsius": "Fig. 6: Tm, °C",
        "gc_percent": "Fig. 7: GC, %",
    }
    for axes, (column, title) in zip(spreads, titles.items(), strict=True):
        axes.errorbar(codecs[column], places, xerr=codecs[f"{column}_sd"], fmt="o")
        axes.set(xlabel=title)
    for place, codec in enumerate(codecs["codec"]):
        if pieces := list(strands["sequence"][strands["codec"] == codec]):
            windows = sliding_window_view(to_matrix(pieces, len(pieces[0])), LOCAL_NT, axis=1)
            options: dict[str, Any] = {"orientation": "horizontal", "whis": (1, 99), "flierprops": {"markersize": 2}}
            local.boxplot(
                100 * gc_fraction(windows).ravel(), positions=[place], widths=0.6, manage_ticks=False, **options
            )
    local.set(xlabel=f"Fig. 8: GC in {LOCAL_NT} nt, %")
    return figure


@plots.plot
def channels(table: pd.DataFrame) -> Figure:
    codecs = table.groupby("codec", sort=False)["bits_per_nt"].mean()
    kinds = dict(list(table.groupby("damage", sort=False)))
    figure = Figure(figsize=(10, 1 + 0.3 * len(codecs)))
    for axes, (damage, rows) in zip(
        figure.subplots(1, len(kinds), squeeze=False, sharey=True)[0], kinds.items(), strict=True
    ):
        cells = rows.pivot(index="codec", columns="rate").loc[codecs.index]
        identical, wrong, trials = (cells[name].to_numpy(int) for name in ("identical", "wrong", "trials"))
        axes.imshow(identical / trials, cmap="RdBu", vmin=-0.4, vmax=1.4, aspect="auto")
        for (row, column), count in np.ndenumerate(identical):
            text = f"{count}/{trials[row, column]}" + (f" ({wrong[row, column]})" if wrong[row, column] else "")
            axes.text(column, row, text, ha="center", va="center")
        axes.set_xticks(range(identical.shape[1]), [f"{100 * rate:g}" for rate in cells["trials"].columns])
        axes.set_yticks(range(len(codecs)), [f"{name}, {density:.2f} bits/nt" for name, density in codecs.items()])
        axes.set(xlabel=DAMAGE[damage])
    return figure
