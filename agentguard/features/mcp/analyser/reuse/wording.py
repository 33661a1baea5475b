"""What an edit does to the choices that the analyser makes by a file's words alone, without running it."""

import re
from collections import Counter

from agentguard.base import paths
from agentguard.features.mcp.analyser import TOOLS, discovery, vocabulary
from agentguard.features.mcp.analyser.reuse.record import Record
from agentguard.parse.text import Text

_RELEASE = rf"""["']{vocabulary.VERSION_NUMBER}["']"""


def is_a_release(old: Text, new: Text) -> bool:
    """Whether only version numbers differ."""
    return old.content != new.content and re.sub(_RELEASE, "0", old.content) == re.sub(_RELEASE, "0", new.content)


def changes_every_tool(old: Text, new: Text) -> bool:
    words = (*vocabulary.REDIRECTS, vocabulary.ZOD_4)
    is_bundled_anew = discovery.is_bundle(old.content) != discovery.is_bundle(new.content)
    return is_bundled_anew or any((word in old.content) != (word in new.content) for word in words)


def may_declare(record: Record, old: Text, new: Text) -> bool:
    """Whether other files may now be started, or a server be found to be served in another way."""
    if old.content == new.content or (not old.content and _may_be_an_entry(record, new.path)):
        return True  # with the same text, it has joined the package or left it
    of_the_file = [vocabulary.serving_words, discovery.is_marked_text, discovery.names_an_sdk]
    of_a_line = [vocabulary.may_make_a_server, vocabulary.may_declare]
    if new.path in record.reached:
        of_the_file.append(vocabulary.may_print)
    if new.path in record.variables:
        of_a_line.append(lambda text: "print(" in text)  # a server's lifespan is run only if it prints
    if guesses_tools(record):
        of_the_file.append(vocabulary.may_describe_tools)
        of_a_line += [vocabulary.has_a_description] if vocabulary.may_describe_tools(new.content) else []
    before, after = Counter(old.lines), Counter(new.lines)
    edited = "\n".join([*(before - after), *(after - before), ""])
    is_another_kind = any(fact(old.content) != fact(new.content) for fact in of_the_file)
    return is_another_kind or any(test(edited) for test in of_a_line)


def _may_be_an_entry(record: Record, path: str) -> bool:
    if not vocabulary.is_named_as_an_entry(path):
        return False
    return any(paths.within(reached, paths.folder_of(path)) for reached in record.reached)


def guesses_tools(record: Record) -> bool:
    return any(TOOLS in server.unlisted or not server.items for server in record.servers)
