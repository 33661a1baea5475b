"""The one shell splitter, with bash as the oracle for words."""

import random
import shutil
import subprocess

import pytest

from agentguard.parse import shell
from agentguard.parse.invocations import invocations
from agentguard.parse.shell import Quoting


def only(source):
    [command] = shell.parse(source)
    return command


def test_a_word_knows_how_each_part_was_quoted():
    [word] = only("""${ROOT}/a"$HOME b"'$c'\\ """).words
    assert word == "${ROOT}/a$HOME b$c "
    assert [(part.text, part.quoting) for part in word.parts] == [
        ("${ROOT}", Quoting.NONE),
        ("/a", Quoting.NONE),
        ("$HOME", Quoting.DOUBLE),
        (" b", Quoting.DOUBLE),
        ("$c", Quoting.LITERAL),
        (" ", Quoting.LITERAL),
    ]


@pytest.mark.parametrize("source", ['echo "$(date -u)"', "echo `date -u`", "echo <(date -u)"])
def test_a_word_points_to_its_substitution(source):
    inner, outer = shell.parse(source)
    assert outer.words[1].parts[0].substitution is inner
    assert inner[0].words == ["date", "-u"]


def test_redirects_are_kept_apart_from_words():
    command = only("make <in all >'a log' 2>&1 >>more")
    assert command.words == ["make", "all"]
    assert [(*redirect, redirect.writes) for redirect in command.redirects] == [
        ("<", "in", "", False),
        (">", "a log", "", True),
        (">&", "1", "2", False),
        (">>", "more", "", True),
    ]


def test_a_command_knows_its_line_and_the_operator_before_it():
    script = shell.parse("a &&\n b\n\ncat <<E | c\ntext\nE\nd || e $(\nf)")
    assert [(command.words[0], command.after, command.line) for command in shell.commands(script)] == [
        *[("a", "", 1), ("b", "&&", 2), ("cat", ";", 4), ("c", "|", 4)],
        *[("d", ";", 7), ("f", "", 8), ("e", "||", 7)],
    ]


@pytest.mark.parametrize("source", ["echo 'a", 'echo "a', "echo `a", "(" * 60 + " a"])
def test_only_the_strict_parser_refuses_broken_text(source):
    assert shell.parse(source)
    with pytest.raises(shell.ShellSyntaxError):
        shell.parse_strictly(source)


def test_every_command_is_an_invocation():
    calls = list(invocations("> empty; A=1 sudo /bin/bash -c 'git status' 2> log"))
    assert [(call.program, call.arguments, call.depth) for call in calls] == [
        ("", [], 0),
        ("bash", ["-c", "git status"], 0),
        ("git", ["status"], 1),
    ]
    assert [redirect.target for call in calls for redirect in call.command.redirects] == ["empty", "log"]
    assert (calls[1].path, calls[1].command.words[:2]) == ("/bin/bash", ["A=1", "sudo"])


@pytest.mark.parametrize("source", ["a | b", "a |\n b $(c)", "(a) 2>&1 | b", "a | (cd x && b)", "a | sh -c b"])
def test_an_invocation_knows_what_is_piped_into_it(source):
    call = next(call for call in invocations(source) if call.program == "b")
    assert [command.words for command in shell.commands(call.upstream)] == [["a"]]


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_words_are_those_that_bash_reads():
    pieces = ["a", " ", "'b c'", '"d e"', "\\ ", "\\'", '"\\""', "''", "$'f\\tg'", '"\\x"', "\\\n", "h#", "'\\'"]
    chooser = random.Random(1)
    lines = ["printf '<%s>' x " + "".join(chooser.choices(pieces, k=8)) + " x" for _ in range(200)]
    printed = subprocess.run(["bash"], input="; echo\n".join(lines), capture_output=True, text=True, check=True).stdout
    assert ["".join(f"<{word}>" for word in only(line).words[2:]) for line in lines] == printed.split("\n")
