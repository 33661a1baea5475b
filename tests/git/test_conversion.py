"""`check` judges what git would store, with git as the judge of that."""

import itertools
import os

import pytest

from agentguard.base import limits
from agentguard.git.folder import work_tree
from agentguard.git.repository import Repository
from tests.support import github_token

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs a shell command")

ATTRIBUTES = ["", "text", "-text", "text=auto", "eol=lf", "eol=crlf", "text=auto eol=crlf", "binary", "crlf", "ident"]
CONTENTS = [
    b"a\r\nb\r\n",
    b"a\r\nb\nc",
    b"a\rb\r\n",
    b"a\0\r\n",
    b"\x01a\r\n",
    b"\x01" + b"a" * 128 + b"\r\n",
    b"a\r\n\x1a",
    b"$Id: 12ab $ and $Id:\r\n$",
]
LEAK = f"{github_token()}\n"


def assert_git_agrees(repo):
    snapshot = work_tree(Repository(repo.path), as_stored=True)
    predicted = {path: snapshot.raw(path) for path in snapshot.paths}
    snapshot.close()
    repo.stage()
    stored = {path: Repository(repo.path).run("cat-file", "blob", f":{path}") for path in predicted}
    assert predicted == stored


@pytest.mark.parametrize("autocrlf", ["false", "true", "input"])
@pytest.mark.parametrize("earlier", [None, b"old\r\n"], ids=["new", "committed-with-crlf"])
def test_line_ends_and_idents(repo, autocrlf, earlier):
    cases = itertools.product(enumerate(ATTRIBUTES), enumerate(CONTENTS))
    files = {f"{kind}/{number}": content for (kind, _), (number, content) in cases}
    if earlier:
        repo.commit(dict.fromkeys(files, earlier))
    repo.git("config", "core.autocrlf", autocrlf)
    lines = "".join(f"{kind}/* {attributes}\n" for kind, attributes in enumerate(ATTRIBUTES))
    assert_git_agrees(repo.write(files | {".gitattributes": lines}))


def test_a_working_tree_encoding(repo):
    lines = (
        "a working-tree-encoding=UTF-16 text\nb working-tree-encoding=UTF-16LE-BOM\nc working-tree-encoding=CP1252\n"
    )
    text = "café\r\n"
    files = {"a": text.encode("utf-16"), "b": b"\xff\xfe" + text.encode("utf-16-le"), "c": text.encode("cp1252")}
    assert_git_agrees(repo.write(files | {".gitattributes": lines}))


def test_a_script_is_not_blamed_for_the_line_ends_of_its_checkout(agent):
    agent.write({".trinity/pre-check": "#!/bin/sh\r\nexit 0\r\n", ".gitignore": ".env\n"})
    assert "CRLF" in agent.agentguard("check", "--select", "A-004").out
    agent.git("config", "core.autocrlf", "true")
    assert "CRLF" not in agent.agentguard("check", "--select", "A-004").out


@posix_only
@pytest.mark.parametrize("name", ["lfs", "git-crypt", "git-crypt-team"])
def test_a_known_filter_hides_content_only_once_it_is_set_up(repo, name):
    repo.write({".gitattributes": f"*.dat filter={name}\n", "a.dat": LEAK})
    assert repo.places("S-003") == ["a.dat:1"]
    repo.git("config", f"filter.{name}.clean", "touch ran")
    assert repo.places("S-003") == []
    assert not (repo.path / "ran").exists()


def test_a_large_lfs_file_is_not_read(repo):
    repo.write({".gitattributes": "*.gguf filter=lfs -text\n", "model.gguf": ""})
    os.truncate(repo.path / "model.gguf", limits.FILE_BYTES + 1)
    assert repo.agentguard("check").code == 1
    repo.git("config", "filter.lfs.process", "git-lfs filter-process")
    assert repo.agentguard("check").code == 0


@posix_only
def test_another_filter_is_known_by_what_it_stored_until_the_file_changes(repo):
    repo.git("config", "filter.strip.clean", "touch ../ran; sed /ghp_/d")
    repo.commit({".gitattributes": "*.ipynb filter=strip\n", "é a.ipynb": f"{LEAK}kept\n"})
    (repo.path / "../ran").unlink()
    assert repo.places("S-003") == []
    assert repo.write({"é a.ipynb": f"more\n{LEAK}"}).places("S-003") == ["é a.ipynb:2"]
    assert not (repo.path / "../ran").exists()


@posix_only
def test_a_file_that_was_staged_before_its_filter_is_still_in_the_clear(repo):
    repo.commit({"a.dat": LEAK})
    repo.write({".gitattributes": "*.dat filter=git-crypt\n"}).git("config", "filter.git-crypt.clean", "true")
    assert repo.places("S-003") == ["a.dat:1"]
