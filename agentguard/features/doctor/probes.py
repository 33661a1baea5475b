"""Ask a server whether it is ready. No proxy is used, and nothing that the server writes reaches a report."""

import base64
import http.client
import socket
import ssl
import struct
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import NamedTuple, TypeVar

from agentguard.features.doctor.addresses import Address

NETWORK_ERRORS = (OSError, UnicodeError, http.client.HTTPException)
_LONGEST_REPLY = 4096
_POSTGRESQL_BUSY = {b"57P03": "is starting up or shutting down", b"53300": "has no free connection"}
_REDIS_BUSY = {
    b"-LOADING": "is still loading its data",
    b"-BUSY": "is busy with a script",
    b"-MASTERDOWN": "has lost its primary",
    b"-MISCONF": "cannot save its data",
    b"-DENIED": "is in protected mode",
    b"-ERR max number": "has no free connection",
}
_MYSQL_BUSY = {1040: "has no free connection", 1053: "is shutting down"}

Value = TypeVar("Value")


class Answer(NamedTuple):
    ready: bool
    state: str  # follows the address in a sentence
    http_status: int = 0


def ask(address: Address, seconds: float) -> Answer:
    try:
        return within(seconds, lambda: _talk(address, seconds))
    except NETWORK_ERRORS as error:
        return Answer(False, failure(error, seconds))


def within(seconds: float, work: Callable[[], Value]) -> Value:
    """A socket's timeout covers neither the name look-up nor a reply that trickles in, so a thread does the work."""
    result: Future[Value] = Future()

    def run() -> None:
        try:
            result.set_result(work())
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return result.result(seconds)


def failure(error: Exception, seconds: float) -> str:
    causes = {
        TimeoutError: f"gave no answer within {seconds * 1000:g} ms",
        ConnectionRefusedError: "refused the connection",
        ConnectionError: "closed the connection without an answer",
        socket.gaierror | UnicodeError: "has a host name that does not resolve",
        ssl.SSLCertVerificationError: "has a certificate that is not trusted",
        ssl.SSLError: "failed the TLS handshake",
        http.client.HTTPException: "does not speak HTTP",
    }
    return next((cause for kind, cause in causes.items() if isinstance(error, kind)), "cannot be reached")


def _talk(address: Address, seconds: float) -> Answer:
    if address.protocol in ("http", "https"):
        return _http(address, seconds)
    if address.protocol in ("arcadedb", "arcadedbs"):
        answer = _http(address._replace(user="", resource="/api/v1/ready"), seconds)
        return answer._replace(state="is ready") if answer.ready else answer
    with socket.create_connection((address.host, address.port), seconds) as connection:
        if address.protocol == "rediss":
            with ssl.create_default_context().wrap_socket(connection, server_hostname=address.host) as secured:
                return _redis(secured, address)
        if dialogue := _DIALOGUES.get(address.protocol):
            return dialogue(connection, address)
    return Answer(True, "accepts TCP connections")


def get(address: Address, seconds: float, most_bytes: int = 0) -> tuple[int, bytes]:
    """The status, and the start of the body. A redirect is not followed."""
    kind = http.client.HTTPSConnection if address.protocol in ("https", "arcadedbs") else http.client.HTTPConnection
    headers = {"User-Agent": "agentguard-doctor", "Accept": "*/*"}
    if address.user or address.password:
        headers["Authorization"] = "Basic " + base64.b64encode(f"{address.user}:{address.password}".encode()).decode()
    connection = kind(address.host, address.port, timeout=seconds)
    try:
        connection.request("GET", address.resource, headers=headers)
        with connection.getresponse() as response:
            return response.status, response.read(most_bytes) if most_bytes else b""
    finally:
        connection.close()


def _http(address: Address, seconds: float) -> Answer:
    status = get(address, seconds)[0]
    redirect = ", a redirect, which is not followed" if status // 100 == 3 else ""
    return Answer(status // 100 == 2, f"answered HTTP {status}{redirect}", status)


def _postgresql(connection: socket.socket, address: Address) -> Answer:
    """As for pg_isready, a request for a password, or the refusal of this user, shows a working server."""
    user = address.user or "postgres"
    fields = ("user", user, "database", address.resource or user)
    startup = b"".join(field.replace("\0", "").encode() + b"\0" for field in fields) + b"\0"
    connection.sendall(struct.pack("!IHH", len(startup) + 8, 3, 0) + startup)
    kind, length = struct.unpack("!cI", _receive(connection, 5))
    if kind not in (b"R", b"E") or not 8 <= length <= _LONGEST_REPLY:
        return Answer(False, "does not speak the PostgreSQL protocol")
    body = _receive(connection, length - 4)
    code = next((field[1:] for field in body.split(b"\0") if field.startswith(b"C")), b"")
    return Answer(False, _POSTGRESQL_BUSY[code]) if code in _POSTGRESQL_BUSY else Answer(True, "is ready")


def _redis(connection: socket.socket, _: Address) -> Answer:
    connection.sendall(b"*1\r\n$4\r\nPING\r\n")
    with connection.makefile("rb") as stream:
        reply = stream.readline(_LONGEST_REPLY)
    if not reply:
        raise ConnectionError
    if reply.startswith(b"+PONG"):
        return Answer(True, "is ready")
    if reply.startswith((b"-NOAUTH", b"-NOPERM")):
        return Answer(True, "is up, and asks for a password")
    other = "answered PING with an error" if reply.startswith(b"-") else "does not speak the Redis protocol"
    return Answer(False, next((state for sign, state in _REDIS_BUSY.items() if reply.startswith(sign)), other))


def _mysql(connection: socket.socket, _: Address) -> Answer:
    """The server speaks first: a greeting that starts with version 10, or an error."""
    sequence, version, code = struct.unpack("<3xBBH", _receive(connection, 7))
    if sequence == 0 and version == 10:
        return Answer(True, "is ready")
    if sequence <= 1 and version == 0xFF:
        return Answer(False, _MYSQL_BUSY.get(code, f"turned the connection away with error {code}"))
    return Answer(False, "does not speak the MySQL protocol")


def _receive(connection: socket.socket, size: int) -> bytes:
    received = b""
    while len(received) < size:
        if not (part := connection.recv(size - len(received))):
            raise ConnectionError
        received += part
    return received


_DIALOGUES: Mapping[str, Callable[[socket.socket, Address], Answer]] = {
    "postgresql": _postgresql,
    "redis": _redis,
    "mysql": _mysql,
}
