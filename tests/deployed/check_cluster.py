"""The Slurm profile, on a real Slurm of one node. It needs root, and Debian's slurm-wlm, munge and iproute2."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from dnaloom.cli.main import main

# This Slurm has no accounting, and answers at once.
OPTIONS = [
    *("--slurm-status-command", "squeue", "--slurm-no-account", "--slurm-init-seconds-before-status-checks", "2"),
    *("--retries", "0", "--config", "gpu=True"),
]


def test_the_tiny_config_finishes_with_its_shards_as_jobs(tiny_project, tmp_path):
    assert shutil.which("slurmctld"), "apt install slurm-wlm munge iproute2"
    project, state = tmp_path / "project", tmp_path / "slurm"
    main(["init", str(project)])
    run = [sys.executable, "-m", "dnaloom", "run", "--workflow-profile", "profiles/slurm", *tiny_project(project)]
    # On SIGTERM Snakemake waits for its jobs, hence the kill.
    cluster = ["unshare", "--net", "--mount", Path(__file__).with_name("slurm.sh"), state, "timeout", "-k10", "1h"]
    subprocess.run([*cluster, *run, *OPTIONS], cwd=project, check=True)
    assert (project / "results/report.html").exists()

    jobs = [line.split() for line in (state / "jobs.txt").read_text().splitlines()]
    assert {status for _, status, _ in jobs} == {"COMPLETED"}
    [log] = project.glob(".snakemake/log/*")
    submitted = re.findall(r"SLURM jobid (\d+) \(log: \S*/rule_(\w+)", log.read_text())
    with_gpu = {number for number, _, resources in jobs if "gpu" in resources}
    rules = [rule for _, rule in submitted]
    assert (rules.count("classifier_dry_lab"), rules.count("methylation_scan_shard")) == (4, 2)
    assert "gather" not in rules
    on_gpu = {rule for number, rule in submitted if number in with_gpu}
    assert {"rsrl_train", "classifier_design", "methylation_train"} <= on_gpu
    assert not {"storage_encode", "classifier_dry_lab", "report"} & on_gpu
    assert "GPUs given to this job: 0" in (project / "logs/storage/rsrl/train.log").read_text()
