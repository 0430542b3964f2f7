import json

import numpy as np
import pandas as pd
import pytest

from dnaloom.classifier.paper.pairs import random_pairs
from dnaloom.cli.main import main
from dnaloom.core.fasta import write_fasta
from dnaloom.thermo import Conditions, fast, open_engine

A, B = "GATTCGAGCTAG", "CTAGCTCGAATC"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run(command):
    assert main(["thermo", *command.split()]) == 0


def test_all_against_all_as_a_matrix_and_as_a_table(folder, monkeypatch):
    monkeypatch.setattr(fast, "BLOCK_PAIRS", 64 * 32)
    table = random_pairs(70, seed=1)
    for side in "ab":
        write_fasta(f"{side}.fa", ((f'={side}"{i}', strand.lower()) for i, strand in enumerate(table[side])))
    run("yield a.fa b.fa -o out.npy --celsius 30")
    matrix, record = np.load("out.npy"), json.loads((folder / "out.npy.json").read_text())
    assert matrix == pytest.approx(open_engine("fast", Conditions(30)).yield_matrix(table["a"], table["b"]), rel=1e-5)
    assert (record["engine"], record["celsius"], record["rows"][1]) == ("fast", 30, '=a"1')
    run("yield a.fa b.fa -o out.tsv --celsius 30 --threshold 0.3")
    listed = pd.read_csv("out.tsv", sep="\t")
    assert set(zip(listed["a"], listed["b"], strict=True)) == {
        (f"'=a\"{i}", f"'=b\"{j}") for i, j in np.argwhere(matrix >= 0.3)
    }
    assert 50 < len(listed) < 1000


def test_pairs_with_their_own_conditions_keep_their_order_and_columns(folder):
    (folder / "p.csv").write_text(
        f"Probes\nNote;A;B;Celsius;Sodium;Yield\n=x;{A};{B};50;;0.4\n;{A};{B};;0,05;\n007;{A};{B};50;;\n"
    )
    run("yield --pairs p.csv -o out.tsv --celsius 30")
    table = pd.read_csv("out.tsv", sep="\t", dtype={"note": str}, keep_default_na=False)
    expected = [open_engine("vienna", c).hybridize([A], [B])["dg"][0] for c in (Conditions(50), Conditions(30, 0.05))]
    assert table["dg"].tolist() == pytest.approx([*expected, expected[0]], abs=1e-4)
    assert table["note"].tolist() == ["'=x", "", "007"]
    assert (table["input_yield"][0], set(table["engine"])) == ("0.4", {"vienna"})


def test_melt_and_tube(folder, capsys):
    (folder / "p.tsv").write_text(f"a\tb\tconcentration\n{A}\t{B}\t1e-4\n{A}\t{B}\t\n")
    run("melt --pairs p.tsv -o out.tsv")
    high, low = pd.read_csv("out.tsv", sep="\t")["tm_celsius"]
    assert 30 < low < high - 15 < 60
    (folder / "t.tsv").write_text(f"sequence\tconcentration\n{B}\t3e-6\n{B}\t1e-6\n")
    run(f"tube {A} t.tsv -o out.tsv --probe-concentration 1e-6")
    assert pd.read_csv("out.tsv", sep="\t")["bound"].tolist() == pytest.approx([7.5e-7, 2.5e-7], rel=0.01)
    assert "100.0% of the probe" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (f"a,b\n{A},{B}\n{A},ACGU\n", "line 3: a strand may have only A, C, G and T, not 'U'"),
        (f"a,b\n{A},{'A' * 201}\n", "line 2: a strand must have 1 to 200"),
        (f"a,b,sodium\n{A},{B},50\n", "line 2: sodium must be from 0.05 to 1.1 mol/L"),
        (f"a,b,celsius\n{A},{B},warm\n", "line 2: .*warm"),
        (f"a,b,Temperature\n{A},{B},50\n", "name the column 'temperature' celsius"),
        (f"a,b,sodium (mM)\n{A},{B},1\n", "name the column .* sodium"),
    ],
)
def test_a_bad_table_is_one_line_and_no_output(folder, capsys, table, cause):
    (folder / "p.csv").write_text(table)
    assert main(["thermo", "yield", "--pairs", "p.csv", "-o", "out.tsv"]) == 1
    assert pd.Series(capsys.readouterr().err.splitlines()).str.contains(cause).tolist() == [True]
    assert not (folder / "out.tsv").exists()
