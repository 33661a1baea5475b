"""The hosts that addresses name."""

import ipaddress
import re
from collections.abc import Iterable

_URL = re.compile(
    r"""
    \b (?: https? | wss? | ftp | git\+https | git\+ssh ) ://
    (?: [^\s/\\?\#"'`<>]{0,500} @ )?                  # a user and password, which no report may show
    (?P<host> \[ [0-9a-f:.]{2,45} \] | [\w.-]{1,253} )
    (?P<variable> [${%] )?                            # the name goes on, and is known only at run time
    """,
    re.VERBOSE | re.IGNORECASE,
)
_LOCAL_NAMES = ("localhost", "host.docker.internal")


def hosts_in(text: str) -> list[str]:
    """The host of each URL, in lower case."""
    return [url["host"].lower().rstrip(".") + ("*" if url["variable"] else "") for url in _URL.finditer(text)]


def is_local(host: str) -> bool:
    """Whether it is the user's own machine."""
    try:
        address = ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return host in _LOCAL_NAMES or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def belongs_to(host: str, domains: Iterable[str]) -> bool:
    return any(host == domain or host.endswith(f".{domain}") for domain in domains)
