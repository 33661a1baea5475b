"""Read any number of blobs through one git process."""

from agentguard import limits
from agentguard.errors import GitError, UnreadableError
from agentguard.model import Location
from agentguard.sources.git import Process, Repository
from agentguard.sources.snapshot import too_large

NOT_FETCHED = "its content is not in this clone"


class Blobs:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._process: Process | None = None

    def start(self) -> Process:
        self._process = self._process or self._repository.start("cat-file", "--batch")
        return self._process

    def read(self, object_id: str, path: str, limit: int = limits.FILE_BYTES) -> bytes:
        requests, replies = self.start().pipes
        requests.write(object_id.encode() + b"\n")
        requests.flush()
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
