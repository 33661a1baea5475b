"""Verdicts kept in the user's cache folder: one small file for each question and content, with a verdict per model."""

import json
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256

from agentguard.edits import files
from agentguard.features.deep import prompt
from agentguard.features.deep.questions.values import DOCUMENT_BYTES, Ask, Verdict

_UNUSED_SECONDS = 90 * 24 * 3600


class Cache:
    def __init__(self, folder: str) -> None:
        self._folder = folder

    def get(self, ask: Ask, model: str = "") -> Verdict | None:
        """That model's verdict, or with no model the latest."""
        fitting = [verdict for verdict in self._stored(ask) if model in ("", verdict.model)]
        return fitting[-1]._replace(cached=True) if fitting else None

    def put(self, ask: Ask, verdict: Verdict) -> None:
        """Raises UsageError if the folder cannot be written."""
        # A Trinity agent's home folder, and so its cache, is inside its repository.
        if not os.path.exists(ignore_file := os.path.join(self._folder, ".gitignore")):
            files.replace(ignore_file, b"*\n")
        kept = [*(other for other in self._stored(ask) if other.model != verdict.model), verdict]
        files.replace(self._place(ask), json.dumps([one._asdict() for one in kept]).encode())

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

    def _stored(self, ask: Ask) -> list[Verdict]:
        """A damaged entry is a miss."""
        try:
            with open(self._place(ask), "rb") as file:
                verdicts = [Verdict(**fields) for fields in json.load(file)]
        except (OSError, ValueError, TypeError, RecursionError):
            return []
        types = list(Verdict.__annotations__.values())
        return [verdict for verdict in verdicts if list(map(type, verdict)) == types]

    def _place(self, ask: Ask) -> str:
        contents = [(file.name, file.digest) for file in ask.subject.documents]
        asked = json.dumps([prompt.SYSTEM, prompt.SCHEMA, DOCUMENT_BYTES, prompt.check_text(ask), contents])
        return os.path.join(self._folder, f"{sha256(asked.encode()).hexdigest()}.json")
