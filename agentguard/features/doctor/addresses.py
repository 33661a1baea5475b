"""Where a service listens. An error never quotes a URL, which may hold a password."""

import re
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

_PROTOCOLS = {"postgres": "postgresql", "mariadb": "mysql", "valkey": "redis", "valkeys": "rediss"}
_PORTS = {
    "http": 80,
    "https": 443,
    "postgresql": 5432,
    "redis": 6379,
    "rediss": 6379,
    "mysql": 3306,
    "mongodb": 27017,
    "arcadedb": 2480,
    "arcadedbs": 2490,
}
CATALOG_PROTOCOLS = ("postgresql", "arcadedb", "arcadedbs")  # the databases that the doctor signs in to
_HOST = r"""(?x)
    [\w.-]{1,253}                                                  # a name, or IPv4
    | \[? [0-9A-Fa-f.]* : [0-9A-Fa-f.]* : [0-9A-Fa-f:.]* \]?       # IPv6
"""


class Address(NamedTuple):
    """Its text form leaves out all but the protocol, host and port."""

    protocol: str
    host: str
    port: int
    user: str = ""
    password: str = ""  # only for HTTP; a database's is in its `Login`
    resource: str = ""  # an HTTP path with its query, or a database's name
    has_credentials: bool = False

    def __str__(self) -> str:
        return f"{self.protocol}://{f'[{self.host}]' if ':' in self.host else self.host}:{self.port}"


def from_host(host: str, port: int) -> Address:
    """A database's usual port tells its protocol."""
    if not re.fullmatch(_HOST, host):
        raise ValueError("must be a host name or an IP address alone")
    protocol = next((name for name in ("postgresql", "redis", "mysql") if _PORTS[name] == port), "tcp")
    return Address(protocol, host.strip("[]"), port)


def from_url(url: str) -> Address:
    """Raises ValueError with the end of a sentence about the URL."""
    scheme, separator, rest = url.strip().removeprefix("jdbc:").partition("://")
    if not separator or not re.fullmatch(r"[A-Za-z][\w+.-]{0,30}", scheme):
        raise ValueError("must start with a scheme, such as http:// or postgresql://")
    protocol = scheme.lower().partition("+")[0]  # SQLAlchemy adds its driver
    protocol = _PROTOCOLS.get(protocol, protocol)
    is_web = protocol in ("http", "https")
    try:
        parts = urlsplit(f"//{rest if is_web else _tidied(rest)}")
        host, port = parts.hostname, _PORTS.get(protocol) if parts.port is None else parts.port
        address = from_host(host, port) if host and port else None
    except ValueError:
        raise ValueError("has a host or port that is not valid") from None
    if address is None:
        raise ValueError("names no port" if host else "names no host")
    target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    return address._replace(
        protocol=protocol,
        user=unquote(parts.username or ""),
        password=unquote(parts.password or "") if is_web else "",
        resource=quote(target, "%/?&=:@+,;", errors="replace") if is_web else unquote(parts.path[1:]),
        has_credentials="@" in rest or "=" in rest,
    )


def split(rest: str) -> tuple[str, str, dict[str, str]]:
    """The credentials, location and options after `://`. People leave `/`, `#` and `@` in a password unescaped."""
    start = re.search(r"[?;][\w.-]{1,40}=", rest)
    credentials, _, location = rest[: start.start() if start else None].rpartition("@")
    pairs = rest[start.start() + 1 :].split("&" if start[0][0] == "?" else ";") if start else []
    return credentials, location, {name: unquote(value) for name, _, value in (pair.partition("=") for pair in pairs)}


def _tidied(rest: str) -> str:
    """A connection string with one host, and without its password."""
    credentials, location, _ = split(rest)
    hosts, _, name = location.partition("/")
    user = quote(credentials.partition(":")[0], "%", errors="replace")
    return f"{user}@{hosts.partition(',')[0]}/{name}"
