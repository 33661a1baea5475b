"""An account with its address. A password is read only together with its address, from one environment variable."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import unquote

from agentguard.base.errors import NotRun
from agentguard.features.doctor import addresses
from agentguard.features.doctor.addresses import Address


@dataclass(frozen=True)
class Login:
    address: Address
    user: str
    password: str = field(default="", repr=False)
    options: Mapping[str, str] = field(default_factory=dict, repr=False)

    @property
    def database(self) -> str:
        return self.address.resource


def from_variable(url: str) -> Login:
    """Raises ValueError as `addresses.from_url` does, and NotRun if another client may read another address in it."""
    address = addresses.from_url(url)
    credentials, _, options = addresses.split(url.strip().partition("://")[2])
    if options.keys() & {"host", "hostaddr", "port", "service"}:
        raise NotRun("the URL's options name another address, so its password was not sent")
    if re.search(r"@.*[/?#]", credentials, re.DOTALL):
        raise NotRun("either `@` in the URL could start the host, so its password was not sent; write the other as %40")
    password = options.pop("password", "") or unquote(credentials.partition(":")[2])
    return Login(address, options.pop("user", "") or address.user, password, options)


def from_manifest(address: Address, url: str) -> Login:
    """Without a password, whatever the URL holds, and without the options that name a file of this machine."""
    options = addresses.split(url.strip().partition("://")[2])[2]
    tls = {name: value for name, value in options.items() if name in ("sslmode", "ssl")}
    return Login(address, options.get("user") or address.user, options=tls)
