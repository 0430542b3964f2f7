"""The package as a user installs it, away from the checkout."""

import os
import subprocess

import pytest

from dnaloom.core.tables import read_results


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_runs_from_a_read_only_installation(source, request, root, venv, tmp_path):
    python = venv([request.getfixturevalue("wheel") if source == "wheel" else f"git+{root.as_uri()}"])
    [package] = tmp_path.glob("venv/lib/*/site-packages/dnaloom")
    assert (package / "py.typed").exists()
    assert list(package.parent.glob("dnaloom-*/licenses/LICENSE"))
    before = set(package.rglob("*"))
    subprocess.run(["chmod", "-R", "a-w", package], check=True)
    # Root writes in spite of modes, unless it gives that power up.
    command = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0) + [python.with_name("dnaloom")]
    environment = os.environ | {"PATH": os.defpath, "XDG_CACHE_HOME": str(tmp_path / "cache")}
    project = tmp_path / "my project"
    # Both sources hold the same files, so the second runs only a part.
    target = "all" if source == "wheel" else "results/storage/tree/files/pdf/round_trip.tsv"
    subprocess.run([*command, "init", project], env=environment, check=True)
    subprocess.run([*command, "run", target], cwd=project, env=environment, check=True)
    assert read_results(project / "results/storage/tree/files/pdf/round_trip.tsv")["identical"].all()
    assert (project / "results/report.html").exists() == (target == "all")
    assert list(tmp_path.glob("cache/dnaloom/kernels-*"))
    assert set(package.rglob("*")) == before
