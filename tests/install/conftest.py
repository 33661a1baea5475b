import os
import subprocess

import pytest

from tests.install.team import Clone
from tests.support import require

_PACKAGES = ("husky@9.1.7", "husky8@npm:husky@8.0.3", "lefthook@2.3.3")


@pytest.fixture(autouse=True)
def not_in_ci(isolated, monkeypatch):
    for name in list(os.environ):
        if name in ("CI", "HUSKY", "XDG_CONFIG_HOME") or name.startswith("LEFTHOOK"):
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def node_modules(tmp_path_factory):
    """The real husky and lefthook. Their install scripts are not run, since they write hooks."""
    if os.name == "nt":
        pytest.skip("needs a POSIX shell")
    folder = tmp_path_factory.mktemp("npm")
    options = ("--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline")
    subprocess.run([require("npm"), "install", *options, *_PACKAGES], check=True, capture_output=True)
    return folder / "node_modules"


@pytest.fixture
def clone(repo):
    return Clone(repo.path)
