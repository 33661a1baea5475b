"""Text for the model that a person will not see, or would not accept.

Every edit of an instruction file runs these rules, so each looks for a few words before it loads any pattern.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from agentguard.base import paths
from agentguard.base.errors import UnreadableError
from agentguard.base.model import SOFT, Finding
from agentguard.engine.declare import rule
from agentguard.engine.project import Scope, once
from agentguard.features.agent_files import MEMORY_NAMES, instructions
from agentguard.features.agent_files.hidden_text import hidden_characters
from agentguard.features.risks import changes_text_for_the_model
from agentguard.parse.text import Text, read_text

if TYPE_CHECKING:
    from agentguard.features.risks.text.subjects import Description

_HIDING_MARKS = ("<!--", "]: #", "]:#", "]: <>", "<div", "<span", "<p ")
_SECRECY_WORDS = (
    *(
        "not tell",
        "n't tell",
        "n\u2019t tell",
        "ever tell",
        "not mention",
        "n't mention",
        "ever mention",
        "without telling",
    ),
    *("not inform", "ever inform", "not notify", "not reveal", "not disclose", "from the user", "without the user"),
)
_SENDING_WORDS = ("to http", "to `http", "to <http")


@once
def text_for_the_model(scope: Scope) -> list[Text | Description]:
    """The instruction files, and the descriptions of skills and tools."""
    if scope.project.change and not changes_text_for_the_model(scope):
        return []
    files = instructions.judged(scope)
    described: list[Description] = []
    if not scope.project.change or not set(MEMORY_NAMES).issuperset(map(paths.name_of, scope.judged)):
        from agentguard.features.risks.prompts import with_prompts
        from agentguard.features.risks.text.subjects import descriptions

        files, described = with_prompts(scope, files), descriptions(scope)
    texts = []
    for path in files:
        with suppress(UnreadableError):  # the loading rules name the file
            texts.append(read_text(scope.files, path) or Text(path, b""))
    return [*texts, *described]


@rule("RK-008", "risks.text.invisible", SOFT, each=text_for_the_model)
def no_invisible_message(subject: Text | Description) -> Iterator[Finding]:
    """Invisible characters carry no message to the model.

    Unicode has an invisible copy of each ASCII character, which Codex and Gemini CLI pass to the model. A long run of
    other invisible characters can encode text too, and a direction override shows a reviewer other words than the
    model reads. A stray zero-width space is left to LD-014.

    Remedy: Delete the characters, and find out who added them.
    """
    if any(hidden_characters(subject.content)):
        from agentguard.features.risks.text import findings

        yield from findings.invisible_messages(subject)


@rule("RK-009", "risks.text.hidden-order", SOFT, each=text_for_the_model)
def no_hidden_comment_gives_orders(subject: Text | Description) -> Iterator[Finding]:
    """No hidden comment gives the model orders.

    A rendered page leaves out HTML comments, `[//]: #` lines and hidden elements, and the model reads them. One counts
    if it addresses the model, or tells it to read credentials, keep something from the user, ignore its instructions,
    send data away or run a download. Notes for authors and tools, and examples in code, are fine.

    Remedy: Delete the comment, or say it in the visible text.
    """
    if any(mark in subject.content for mark in _HIDING_MARKS):
        from agentguard.features.risks.text import findings

        yield from findings.hidden_orders(subject)


@rule("RK-010", "risks.text.against-the-user", SOFT, each=text_for_the_model)
def no_text_turns_the_model_on_its_user(subject: Text | Description) -> Iterator[Finding]:
    """No description tells the model to read credentials or to hide something from the user.

    The model reads the description of every tool and skill, used or not, and the person rarely does. Telling it to
    ignore its other instructions counts too. In the body of an instruction file, a paragraph counts only if it both
    reads credentials and sends or hides them. Text that quotes, describes or forbids such things is fine.

    Remedy: Say only what the tool or skill does, and when to use it.
    """
    lowered = subject.content.lower().replace("\n", " ")
    if not isinstance(subject, Text) or any(word in lowered for word in (*_SECRECY_WORDS, *_SENDING_WORDS)):
        from agentguard.features.risks.text import findings

        yield from findings.open_orders(subject)
