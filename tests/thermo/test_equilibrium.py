import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq

from dnaloom.classifier.paper.pairs import random_pairs
from dnaloom.core.sequences import reverse_complements
from dnaloom.thermo import Conditions, open_engine, tube
from dnaloom.thermo.equilibrium import pair_yields

RT = Conditions().rt_kcal
energies = st.floats(-18, 0)


def solve(ab, aa, bb, equal=False):
    return pair_yields(*np.array([[ab], [aa], [bb]], float), np.array([equal]), RT, 1e-9)[0]


@given(energies, energies, energies)
def test_a_pairs_yield_solves_mass_action(ab, aa, bb):
    k_ab, k_aa, k_bb = (1e-9 * np.exp(-dg / RT) for dg in (ab, aa, bb))

    def free_b(a):
        return brentq(lambda b: b + 2 * k_bb * b * b + k_ab * a * b - 1, 0, 1, xtol=1e-15)

    a = brentq(lambda a: a + 2 * k_aa * a * a + k_ab * a * free_b(a) - 1, 0, 1, xtol=1e-15)
    assert solve(ab, aa, bb) == pytest.approx(k_ab * a * free_b(a), rel=1e-6)


@pytest.mark.parametrize("dg", [-40, -100, -600])
def test_strands_that_bind_themselves_as_well_as_each_other_share_evenly(dg):
    assert solve(dg, dg + RT * np.log(2), dg + RT * np.log(2)) == pytest.approx(0.5, abs=1e-6)
    assert solve(dg, dg, dg, equal=True) == pytest.approx(1)


@pytest.mark.parametrize("probe_molar", [1e-12, 1e-9, 1e-5])
def test_a_tube_conserves_mass_and_obeys_mass_action(probe_molar, rng):
    table = random_pairs(400, seed=1)
    probe = table["a"][0]
    targets = [*table["b"], table["b"][0], *reverse_complements([probe]), "GC" * 40, "A" * 20]
    molar = 10 ** rng.uniform(-13, -7, len(targets))
    result = tube(probe, probe_molar, targets, molar, engine="fast")
    assert result.free_probe + 2 * result.probe_homodimer + result.bound.sum() == pytest.approx(
        probe_molar, rel=1e-9, abs=0
    )
    assert result.free + 2 * result.homodimer + result.bound == pytest.approx(molar, rel=1e-9, abs=0)
    assert result.bound == pytest.approx(result.free_probe * result.free * np.exp(-result.dg / RT), rel=1e-6, abs=0)


def test_one_target_is_a_pair_and_a_better_one_takes_its_probe():
    probe, weak = "GATTCGAGCTAGCATTGCAG", "CTGCAATGCTAG"
    alone = tube(probe, 1e-9, [weak], 1e-9)
    assert alone.bound[0] / 1e-9 == pytest.approx(open_engine(alone.engine).hybridize([probe], [weak])["yield"][0])
    crowded = tube(probe, 1e-9, [weak, *reverse_complements([probe])], [1e-9, 2e-9])
    assert crowded.bound[0] < 0.001 * alone.bound[0]
