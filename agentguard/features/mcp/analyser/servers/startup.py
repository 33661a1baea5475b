"""Run a package as its start would, then whatever speaks of a server and was not reached."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial

from agentguard.base import paths
from agentguard.features.mcp.analyser import discovery, vocabulary
from agentguard.features.mcp.analyser.evaluator.machine import Machine
from agentguard.features.mcp.analyser.evaluator.values import Arguments, Closure, Value

_COMMENT_LINE = r"\n[ \t]*(?://|# |\* ).*"


def start_up(machine: Machine, texts: Mapping[str, str], marked: Collection[str]) -> None:
    makers = [path for path in marked if vocabulary.may_make_a_server(texts[path]) or _has_an_sdk(texts[path])]
    if not makers:
        return
    own = [path for path in texts if not discovery.is_aside_from(path, makers) or path in marked]
    declarers = [path for path in own if vocabulary.may_declare(texts[path])]
    started = dict.fromkeys([*declarers, *makers, *_entries(texts, makers)])
    start_modules(machine, started)
    for closure in list(machine.closures.values()):
        if closure.function.name in vocabulary.ENTRY_FUNCTIONS and not closure.owner and closure.at.path in started:
            _run(machine, closure)
    run_unreached(machine, {*makers, *declarers}, vocabulary.may_declare)


def _entries(texts: Mapping[str, str], makers: Collection[str]) -> list[str]:
    """The files that may start a server: beside its own file, or in a folder above.

    One above that does not name the folder which leads down is left out if another does. It is then the start of a
    command-line tool in the same package, which can take longer to follow than the server.
    """
    around, leading = [], []
    for path in filter(vocabulary.is_named_as_an_entry, texts):
        folder = paths.folder_of(path)
        ways = [paths.below(maker, folder).split("/") for maker in makers if paths.within(maker, folder)]
        if ways:
            around.append(path)
        if any(len(way) == 1 or way[0] in texts[path] for way in ways):
            leading.append(path)
    return leading if set(leading) - set(makers) else around


def _has_an_sdk(text: str) -> bool:
    return discovery.names_an_sdk(text) or discovery.is_bundle(text)


def start_modules(machine: Machine, files: Iterable[str]) -> None:
    for path in files:
        machine.attempt(partial(machine.start, machine.modules.at(path)))


def run_unreached(machine: Machine, files: Collection[str], is_wanted: Callable[[str], bool]) -> None:
    """Run each function in these files that makes a server, then each whose text is wanted."""
    seen = 0
    while fresh := list(machine.closures)[seen:]:  # running one function makes those inside it
        seen += len(fresh)
        sources = {
            function: re.sub(_COMMENT_LINE, "", function.source())
            for function in fresh
            if machine.closures[function].at.path in files and not _was_reached(machine, machine.closures[function])
        }
        for test in (vocabulary.may_make_a_server, is_wanted):
            for function, source in sources.items():
                if function not in machine.entered and test(source):
                    _run(machine, machine.closures[function])


def _was_reached(machine: Machine, closure: Closure) -> bool:
    return closure.function in machine.entered or bool(machine.memory and machine.memory.was_called(closure.at))


def _run(machine: Machine, closure: Closure) -> None:
    def run() -> Value | None:
        callee = bound(machine, closure)
        is_done = closure.function in machine.entered  # by the constructor, perhaps
        return None if is_done else machine.call(callee, Arguments.unknown(closure.at))

    machine.attempt(run, origin=closure.at.path)


def bound(machine: Machine, closure: Closure) -> Closure:
    """A method, with an instance of its class."""
    if not closure.owner or closure.this or closure.has_decorator("staticmethod"):
        return closure
    return closure._replace(this=machine.instance_of(closure.owner))
