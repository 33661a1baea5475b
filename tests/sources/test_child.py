import os
import sys

import pytest

from agentguard.sources import child

ECHO_TO_BOTH = """
import sys
while piece := sys.stdin.buffer.read(1000):
    sys.stdout.buffer.write(piece)
    sys.stderr.buffer.write(piece)
sys.exit(3)
"""


@pytest.fixture(params=["spawned", "subprocess"])
def start(request, monkeypatch):
    if request.param == "subprocess":
        monkeypatch.setattr(sys, "__stdin__", None)
    return lambda code: child.start([sys.executable, "-c", code], os.environ)


def test_more_than_a_pipe_holds_passes_through_all_three_streams(start):
    content, process = bytes(range(256)) * 4000, start(ECHO_TO_BOTH)
    assert process.communicate(content) == (content, content)
    assert process.returncode == 3


def test_a_program_may_leave_its_input_unread(start):
    assert start("print(end='done')").communicate(b"x" * 1_000_000) == (b"done", b"")


def test_a_program_can_be_stopped(start):
    process = start("import time; time.sleep(600)")
    process.kill()
    process.communicate()
    assert process.returncode != 0


def test_a_missing_program_is_an_error():
    with pytest.raises(FileNotFoundError):
        child.start(["no-such-program-anywhere"], os.environ)


@pytest.mark.skipif(os.name != "posix", reason="closes a stream in sh")
def test_the_hook_works_with_its_input_closed(repo):
    run = repo.stage({".gitignore": ""}).run("sh", "-c", "python -m agentguard hook <&-")
    assert run.code == 1
    assert "commit blocked" in run.out
