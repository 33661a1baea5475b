"""Whether git reaches agentguard, counting the files that the command itself writes on the way."""

import os

from agentguard.base.decoding import decode
from agentguard.features.guard.session import Session
from agentguard.install.routes import calls_agentguard, folder_runs_agentguard

_LARGEST_HOOK = 200_000


def gate_is_on(session: Session, folder: str, hooks: str) -> bool:
    """Whether a commit in `folder` would run agentguard, if its hooks were those in `hooks`."""
    written = session.written.get(os.path.join(hooks, "pre-commit"))
    if written is not None:
        return calls_agentguard(written)
    repository = session.repository(folder)
    return repository is not None and folder_runs_agentguard(repository, hooks)


def keeps_gate(session: Session, place: str) -> bool:
    """Whether a hook or a manager's file names agentguard, or is the hook that starts a manager which does."""
    if "agentguard" in content(session, place):
        return True
    hooks, name = os.path.split(place)
    repository = session.repository(hooks)
    is_hook = name in ("pre-commit", "pre-push") and os.path.isfile(place)
    return is_hook and repository is not None and folder_runs_agentguard(repository, hooks, name)


def content(session: Session, place: str) -> str:
    if place in session.written:
        return session.written[place]
    if not os.path.isfile(place) or not os.access(place, os.R_OK):
        return ""
    with open(place, "rb") as file:
        return decode(file.read(_LARGEST_HOOK), "replace")
