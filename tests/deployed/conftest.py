"""Checks that install or start something large. `./run test NAME` runs check_NAME.py, and plain `./run test` none."""

import subprocess
import sys

import pytest


@pytest.fixture(scope="session")
def wheel(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", folder, root], check=True)
    return next(folder.glob("*.whl"))


@pytest.fixture
def venv(root, tmp_path):
    """Makes an environment outside the checkout, with a `pip install` for each list. Returns its Python."""

    def make(*installs):
        subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
        python = tmp_path / "venv/bin/python"
        for arguments in installs:
            subprocess.run([python, "-m", "pip", "install", "-qc", root / "constraints.txt", *arguments], check=True)
        return python

    return make
