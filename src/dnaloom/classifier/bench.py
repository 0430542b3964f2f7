"""What to order, and how to pipette it."""

from collections.abc import Iterator

import pandas as pd

from dnaloom.classifier.drylab import Rack
from dnaloom.classifier.strands import Strands, at_even_steps
from dnaloom.classifier.tubes import Mix, background_nm
from dnaloom.core.sequences import gc_fraction, longest_run, to_matrix
from dnaloom.thermo.fast import Fast

STOCK_NM, STOCK_UL = 10_000.0, 100.0  # of a tube's pool or of a probe, once dissolved
DILUTED_UL = 1000.0
WELL_UL, PART_UL = 100.0, 10.0  # a well takes one part of the pool's working stock and one of the probe's
BACKGROUND_SAMPLE, FOLDING_SAMPLE = 96, 500
PMOL = STOCK_NM * STOCK_UL / 1000


def library_order(library: Strands) -> pd.DataFrame:
    """One pool for each tube, with equal amounts of its strands."""
    table = library.table.rename(columns={"class": "tube"})
    return table[["tube", "name", "sequence"]].assign(pmol=PMOL / table.groupby("tube")["name"].transform("size"))


def probe_order(probes: Strands) -> pd.DataFrame:
    return probes.table[["name", "sequence", "example"]].assign(pmol=PMOL)


def plan(mix: Mix, rack: Rack) -> pd.DataFrame:
    """The steps from dry strands to wells. No transfer is smaller than 10 µL."""
    conditions = rack.engine.conditions
    strength = WELL_UL / PART_UL
    buffer = f"buffer with {conditions.sodium:g} M sodium and {conditions.magnesium:g} M magnesium"
    wells = f"each well ({len(rack.classes)} for a probe, one for each tube)"
    rest = WELL_UL - 2 * PART_UL
    steps = [
        *_dilutions("each tube's pool", mix.instances_nm * strength),
        *_dilutions("each probe", mix.probe_nm * strength),
        (wells, "add the pool's working stock", PART_UL, rest, mix.instances_nm),
        (wells, "add the probe's working stock", PART_UL, 0, mix.probe_nm),
        ("blanks", "for each pool and each probe, a well with it alone", PART_UL, WELL_UL - PART_UL, None),
        ("blanks", "a well of buffer", 0, WELL_UL, None),
        (
            "all wells",
            f"heat to 95 °C, cool slowly to {conditions.celsius:g} °C, add a duplex dye, and read",
            0,
            0,
            None,
        ),
        ("all steps", f"use {buffer}", 0, 0, None),
    ]
    table = pd.DataFrame(steps, columns=["what", "action", "take_ul", "buffer_ul", "gives_nm"])
    return table.rename_axis("step").set_axis(range(1, len(table) + 1)).reset_index(names="step")


def _dilutions(what: str, working_nm: float) -> Iterator[tuple[str, str, float, float, float]]:
    yield what, f"dissolve {PMOL:g} pmol", 0, STOCK_UL, STOCK_NM
    stock_nm = STOCK_NM
    if DILUTED_UL * working_nm / stock_nm < PART_UL:
        yield what, "dilute", PART_UL, 9 * PART_UL, (stock_nm := stock_nm / 10)
    take_ul = min(STOCK_UL, DILUTED_UL * working_nm / stock_nm)
    yield what, "dilute to the working stock", take_ul, round(take_ul * (stock_nm / working_nm - 1), 1), working_nm


def describe_tubes(mix: Mix, rack: Rack) -> pd.DataFrame:
    """A row for each tube: its concentrations, its background, and the quality of its strands."""
    rows, folder = [], Fast(rack.engine.conditions)
    for label, instances in zip(rack.classes, rack.instances, strict=True):
        bases = to_matrix(instances, len(instances[0]))
        some, more = (instances[at_even_steps(len(instances), n)].tolist() for n in (BACKGROUND_SAMPLE, FOLDING_SAMPLE))
        gc, folding = 100 * gc_fraction(bases), folder.folding(more)
        rows.append(
            {"tube": label, "instances": len(instances), "distinct_strands": len(set(instances))}
            | {"each_instance_nm": mix.instances_nm / len(instances), **vars(mix), "noise_nm": mix.noise_nm}
            | {"background_nm": background_nm(some, mix.instances_nm, rack.engine)}
            | {"least_gc_percent": gc.min(), "most_gc_percent": gc.max(), "longest_run": longest_run(bases).max()}
            | {"mean_folding_kcal": folding.mean(), "strongest_folding_kcal": folding.min()}
        )
    return pd.DataFrame(rows)
