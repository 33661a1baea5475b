"""Read any number of blobs through one git process."""

from collections import OrderedDict
from collections.abc import Sequence
from contextlib import suppress

from agentguard.base import limits
from agentguard.base.errors import GitError, UnreadableError
from agentguard.base.model import Location
from agentguard.git.repository import Process, Repository
from agentguard.git.snapshot import too_large

NOT_FETCHED = "its content is not in this clone"

_AT_ONCE = 60  # the requests must fit the smallest pipe, or git and Python would wait for each other
_SMALL = 256 * 1024
_KEPT_BYTES = 16 * limits.MEGABYTE


class Blobs:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._process: Process | None = None
        self._ahead: dict[str, bytes] = {}
        self._recent = OrderedDict[str, bytes]()  # several rules read each staged file
        self._recent_bytes = 0

    def start(self) -> Process:
        self._process = self._process or self._repository.start("cat-file", "--batch", interactive=True)
        return self._process

    def read(self, object_id: str, path: str, limit: int = limits.FILE_BYTES) -> bytes:
        content = self._recent.get(object_id)
        if content is None:
            content = self._ahead.pop(object_id, None)
        if content is None or len(content) > limit:
            self._ask([object_id])
            content = self._reply(path, limit)
        if len(content) <= _SMALL and object_id not in self._recent:
            self._keep(object_id, content)
        return content

    def _keep(self, object_id: str, content: bytes) -> None:
        self._recent[object_id] = content
        self._recent_bytes += len(content)
        while self._recent_bytes > _KEPT_BYTES:
            self._recent_bytes -= len(self._recent.popitem(last=False)[1])

    def read_ahead(self, object_ids: Sequence[str]) -> None:
        """Ask for many small objects at once, since waiting for each reply takes longer than reading it."""
        wanted = [object_id for object_id in object_ids if object_id not in self._recent]
        with suppress(UnreadableError):  # `read` meets it again, and knows the path
            for start in range(0, len(wanted), _AT_ONCE):
                batch = wanted[start : start + _AT_ONCE]
                self._ask(batch)
                for object_id in batch:
                    self._ahead[object_id] = self._reply("", _SMALL)

    def _ask(self, object_ids: Sequence[str]) -> None:
        requests = self.start().pipes[0]
        try:
            requests.write("".join(f"{object_id}\n" for object_id in object_ids).encode())
            requests.flush()
        except OSError:
            self.close()
            raise GitError("git cat-file stopped before it had been asked for every file") from None

    def _reply(self, path: str, limit: int) -> bytes:
        replies = self.start().pipes[1]
        header = replies.readline().split()
        if len(header) != 3:
            self.close()  # some git versions exit here instead of answering "missing"
            raise UnreadableError(Location(path), NOT_FETCHED)
        size = int(header[2])
        if size > limit:
            self.close()  # quicker than reading past it
            raise too_large(path, limit)
        content = replies.read(size)
        if replies.read(1) != b"\n":
            self.close()
            raise GitError(f"git cat-file stopped in the middle of {path}")
        return content

    def close(self) -> None:
        if self._process:
            self._process.stop()
            self._process = None
