"""Verdicts kept in the user's cache folder: one small file for each question and content, with an answer per model."""

import json
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256

from agentguard.edits import files
from agentguard.features.deep import prompt
from agentguard.features.deep.questions.values import DOCUMENT_BYTES, Answer, Ask, Verdict

_UNUSED_SECONDS = 90 * 24 * 3600


class Cache:
    def __init__(self, folder: str) -> None:
        self._folder = folder

    def get(self, ask: Ask, model: str = "") -> Answer | None:
        """That model's answer, or with no model the latest."""
        fitting = [answer for answer in self._stored(ask) if model in ("", answer.model)]
        return fitting[-1] if fitting else None

    def put(self, ask: Ask, answer: Answer) -> None:
        """Raises UsageError if the folder cannot be written."""
        # A Trinity agent's home folder, and so its cache, is inside its repository.
        if not os.path.exists(ignore_file := os.path.join(self._folder, ".gitignore")):
            files.replace(ignore_file, b"*\n")
        kept = [*(other for other in self._stored(ask) if other.model != answer.model), answer]
        by_model = {entry.model: [verdict._asdict() for verdict in entry.verdicts] for entry in kept}
        files.replace(self._place(ask), json.dumps(by_model).encode())

    def prune(self, in_use: Iterable[Ask]) -> None:
        """Every edit leaves entries behind, so delete those that no run has needed for a long time."""
        for ask in in_use:
            with suppress(OSError):
                os.utime(self._place(ask))
        oldest = time.time() - _UNUSED_SECONDS
        with suppress(OSError), os.scandir(self._folder) as entries:
            for entry in entries:
                if entry.name.endswith(".json") and entry.stat().st_mtime < oldest:
                    os.unlink(entry.path)

    def _stored(self, ask: Ask) -> list[Answer]:
        """A damaged entry is a miss."""
        try:
            with open(self._place(ask), "rb") as file:
                by_model = json.load(file).items()
            answers = [Answer(tuple(Verdict(**one) for one in stored), model, True) for model, stored in by_model]
        except (OSError, ValueError, TypeError, AttributeError, RecursionError):
            return []
        return [answer for answer in answers if answer.verdicts and all(map(_is_well_typed, answer.verdicts))]

    def _place(self, ask: Ask) -> str:
        contents = [(file.name, file.digest) for file in ask.subject.documents]
        asked = json.dumps([prompt.SYSTEM, prompt.SCHEMA, DOCUMENT_BYTES, prompt.check_text(ask), contents])
        return os.path.join(self._folder, f"{sha256(asked.encode()).hexdigest()}.json")


def _is_well_typed(verdict: Verdict) -> bool:
    return list(map(type, verdict)) == list(Verdict.__annotations__.values())
