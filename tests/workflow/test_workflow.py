"""The whole workflow, run as a user runs it: in a folder of their own, on their own files."""

import re
import subprocess
import sys

import numpy as np
import pytest
import yaml
from sklearn.datasets import load_iris

from dnaloom.classifier.paper import pairs
from dnaloom.core.fasta import write_fasta
from dnaloom.core.tables import read_results
from dnaloom.thermo import screen


def snakemake(root, folder, *arguments, check=True):
    command = [sys.executable, "-m", "snakemake", "--snakefile", root / "workflow/Snakefile", *arguments]
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert (done.returncode == 0) == check, done.stdout
    return done.stdout


@pytest.fixture(scope="module")
def project(root, tiny_bert, tmp_path_factory):
    folder = tmp_path_factory.mktemp("a project")
    (folder / "my notes.txt").write_text("Keep this.\n" * 50)
    (folder / "files.csv").write_bytes(b"My files\r\nFile;Path\r\nnotes;my notes.txt\r\n#old;gone.txt\r\n")
    with np.load(root / "resources/demo/mnist_test.npz") as digits:
        x, y = digits["x"][digits["y"] < 3], np.array(["<b>zero", "$1", "=2"])[digits["y"][digits["y"] < 3]]
    np.savez(folder / "train.npz", x=x[::2], y=y[::2])
    np.savez(folder / "test.npz", x=x[1::2], y=y[1::2])
    (folder / "images.csv").write_text("dataset,train,test,epochs\nthree,train.npz,test.npz,3\n")
    own = {
        "storage": {"sheet": "files.csv"},
        "classifier": {"sheet": "images.csv"},
        "methylation": {"model": str(tiny_bert)},
    }
    (folder / "own.yaml").write_text(yaml.safe_dump(own))

    def run(*arguments):
        return snakemake(root, folder, *arguments, "--configfile", root / "tests/workflow/tiny.yaml", "own.yaml")

    run()
    return folder, run


def test_the_tables_hold_results(project):
    results = project[0] / "results"
    for codec in ("tree", "rsrl"):
        assert (results / f"storage/{codec}/files/notes/decoded/my notes.txt").read_text() == "Keep this.\n" * 50
    [model] = read_results(results / "storage/files.tsv")["model"].dropna()
    assert (results / f"storage/rsrl/models/{model}.safetensors").exists()
    summary = read_results(results / "classifier/summary.tsv").iloc[0]
    assert (summary["instances"], summary["queries"], summary["engine"]) == (6, 6, "vienna")
    predictions = read_results(results / "classifier/datasets/three/default/predictions.tsv")
    assert predictions["predicted"].equals(predictions["backbone_predicted"])
    assert "GATC" in read_results(results / "methylation/samples/Geobacillus/fold0/rules.tsv")["motif"].tolist()
    metrics = read_results(results / "methylation/metrics.tsv").set_index(["model", "test"])
    assert metrics["auc"]["bert164-cleaned0.9", "untouched"] > 0.7
    assert metrics["auc"]["fast-shuffled", "untouched"] < 0.6 < metrics["auc"]["fast", "untouched"]
    sample = results / "methylation/samples/Geobacillus"
    assert len(read_results(sample / "motifs.tsv")) == 4
    assert (
        (sample / "scores.bedGraph").read_text().count("\n") == read_results(sample / "scan.tsv")["adenines"][0] > 10**5
    )


def test_the_report_is_self_contained(project):
    page = (project[0] / "results/report.html").read_text(encoding="utf-8")
    assert page.index("Claims") < page.index("<img")
    assert page.count("<img") >= 3
    assert all(link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="([^"]*)"', page))
    assert "<b>zero" not in page


def test_a_second_run_has_nothing_to_do(project):
    assert "Nothing to be done" in project[1]()


def test_the_same_seed_gives_the_same_tables(project):
    folder, run = project
    before = {
        path: path.read_bytes() for path in folder.glob("results/**/*") if path.suffix in (".tsv", ".fasta", ".html")
    }
    run("--forceall")
    assert len(before) > 30
    assert [path.name for path, content in before.items() if path.read_bytes() != content] == []


def test_the_sweep_shows_where_decoding_fails(project):
    folder, run = project
    run("storage_sweep")
    trials = read_results(folder / "results/storage/sweep.tsv").sort_values("dropout")
    assert trials["decoded"].tolist() == [True, False]
    assert (folder / "results/storage/sweep.svg").read_text(encoding="utf-8").count("<svg") == 1


def test_a_screen_in_shards_is_the_whole_screen(root, tmp_path):
    table = pairs.random_pairs(80, seed=1)
    for side in "ab":
        write_fasta(tmp_path / f"{side}.fa", ((f"{i:03}", strand) for i, strand in enumerate(table[side])))
    (tmp_path / "own.yaml").write_text("thermo: {screen: {fasta: [a.fa, b.fa], shards: 4}}")
    snakemake(root, tmp_path, "screen", "--configfile", "own.yaml")
    # A shard alone would be small enough for the referee.
    assert screen(tmp_path / "a.fa", tmp_path / "b.fa", tmp_path / "whole.tsv", threshold=0.01) == "fast"
    whole = read_results(tmp_path / "whole.tsv")
    assert len(whole) > 100
    assert read_results(tmp_path / "results/thermo/screen.tsv").equals(whole)


def test_a_table_without_a_test_file_and_its_plate(root, tmp_path):
    iris = load_iris(as_frame=True)
    iris.data.assign(label=iris.target_names[iris.target]).to_csv(tmp_path / "iris.csv")
    (tmp_path / "plate.csv").write_text("probe,tube,reading\nprobe_0,setosa,90\nprobe_0,virginica,12\n,,10\n")
    (tmp_path / "sets.csv").write_text("dataset,train,plate\niris,iris.csv,plate.csv\n")
    own = {"storage": {"sheet": None}, "classifier": {"sheet": "sets.csv"}, "methylation": {"sheet": None}}
    (tmp_path / "own.yaml").write_text(yaml.safe_dump(own))
    snakemake(root, tmp_path, "--configfile", "own.yaml")
    [summary] = read_results(tmp_path / "results/classifier/summary.tsv").to_dict("records")
    assert (summary["method"], summary["instances"], summary["queries"]) == ("default", 120, 30)
    assert summary["accuracy"] > 0.85
    assert "Highest as predicted" in (tmp_path / "results/report.html").read_text(encoding="utf-8")


def test_the_other_experiments_with_cleaning_by_motifs(root, tiny_bert, tiny_gpt, tmp_path):
    (tmp_path / "peaks.bed").write_text("".join(f"contig_3\t{at}\t{at + 99}\n" for at in range(500, 9000, 900)))
    files = "resources/demo/geobacillus.fasta.gz,resources/demo/geobacillus.bedmethyl.gz"
    (tmp_path / "s.csv").write_text(f"sample,genome,calls,peaks,known_motifs\nmine,{files},peaks.bed,GATC GAAGY\n")
    experiments = ["dictionaries", "dataset08", "cross_species", "generative", "peaks", "planted"]
    methylation = {"sheet": "s.csv", "model": str(tiny_bert), "experiments": experiments, "cleaning_by": "motifs"}
    methylation |= {"cleaning": [], "default": {"run": False}, "generative": {"models": [str(tiny_gpt)]}}
    own = {"storage": {"sheet": None}, "classifier": {"sheet": None}, "methylation": methylation}
    (tmp_path / "own.yaml").write_text(yaml.safe_dump(own))
    snakemake(root, tmp_path, "--configfile", root / "tests/workflow/tiny.yaml", "own.yaml")
    results = tmp_path / "results/methylation"
    assert sorted(path.stem for path in results.glob("experiments/*.svg")) == sorted(experiments)
    assert "GRNGAAGY" in read_results(results / "samples/mine/fold0/rules.tsv")["motif"].tolist()
    assert read_results(results / "samples/mine/motifs.known.tsv")["found"].tolist() == [True, False]
    assert read_results(results / "experiments/peaks.tsv")["peaks"].tolist() == [10, 10]
    assert set(read_results(results / "experiments/dataset08.tsv")["dataset08"]) == {"resampled"}


def test_window_tables_with_the_builtin_filter_and_no_other_pipeline(project, root, tmp_path):
    windows = read_results(project[0] / "results/methylation/samples/Geobacillus/dataset.tsv")
    windows[["label", "sequence"]].to_csv(tmp_path / "windows.csv", index=False)
    (tmp_path / "samples.tsv").write_text("sample\twindows\nmine\twindows.csv\n")
    methylation = {
        "sheet": "samples.tsv",
        "filter": "builtin",
        "features": [],
        "experiments": ["patterns"],
        "default": {"pooled": True},
    }
    own = {"storage": {"sheet": None}, "classifier": {"sheet": None}, "methylation": methylation}
    (tmp_path / "own.yaml").write_text(yaml.safe_dump(own))
    snakemake(root, tmp_path, "--configfile", root / "tests/workflow/tiny.yaml", "own.yaml")
    assert "built-in near-duplicate filter" in (tmp_path / "results/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("target", "overlays", "wanted", "unwanted"),
    [
        ("all", ["paper"], "download_model", "nupack"),
        ("classifier", ["paper", "nupack"], "classifier_dry_lab", "methylation_train"),
        ("methylation", ["config"], "methylation_train", "rsrl_train"),
        ("methylation", ["paper", "laptop"], "fast-planted0.3-cleaned0.75", "download_model"),
        ("methylation_generative", ["paper"], "Qwen2.5-7B", "methylation_score_peaks"),
        ("storage", ["config"], "rsrl_decode", "download"),
        ("downloads", ["paper"], "geobacter/genome", "rsrl_train"),
    ],
)
def test_dry_runs(root, tmp_path, target, overlays, wanted, unwanted):
    plan = snakemake(root, tmp_path, target, "-n", "--configfile", *(root / f"config/{name}.yaml" for name in overlays))
    plan = plan[plan.index("Job stats") :].replace(str(tmp_path), "")
    assert wanted in plan
    assert unwanted not in plan


@pytest.mark.parametrize(
    ("config", "sheet", "message"),
    [
        ("classifier: {instances_per_clas: 3}", "", "config, classifier: unknown name 'instances_per_clas'; is it"),
        ("methylation: {folds: 9}", "", "config, methylation.folds: 9 is greater"),
        ("storage: {sheet: s.csv}", "file,path\na,nowhere\n", "s.csv, line 2: nowhere does not exist"),
        ("storage: {sheet: s.csv}", "file,path\n../a,s.csv\n", "s.csv, line 2, file: a name may have"),
        ("storage: {sheet: s.csv}", "file,path\na,s.csv\nA,s.csv\n", "s.csv, line 3: the file 'A' stands twice"),
        ("methylation: {sheet: s.csv}", "sample,genome\na,s.csv\n", "s.csv, line 2: a sample needs either"),
    ],
)
def test_a_mistake_is_one_line_before_any_job(root, tmp_path, config, sheet, message):
    (tmp_path / "own.yaml").write_text(config)
    (tmp_path / "s.csv").write_text(sheet)
    output = snakemake(root, tmp_path, "--configfile", "own.yaml", check=False)
    assert f"dnaloom: {message}" in output
    assert "Traceback" not in output


def test_a_jobs_bad_input_is_one_line_too(root, tmp_path):
    (tmp_path / "own.yaml").write_text("methylation: {sheet: s.csv}")
    (tmp_path / "s.csv").write_text("sample,windows\na,s.csv\n")
    output = snakemake(root, tmp_path, "results/methylation/datasets.tsv", "--configfile", "own.yaml", check=False)
    assert "dnaloom: s.csv: found no header with the columns sequence, label" in output
