"""The hosts and environment variables that code names. Code can also compute either, which is not seen."""

import re
from collections.abc import Iterator

from agentguard.features.risks.addresses import belongs_to, hosts_in
from agentguard.features.risks.code.trace import Language

# Addresses that name a format or a licence, or stand in an example. Nothing connects to them.
_IDENTIFIERS = (
    *("w3.org", "openxmlformats.org", "schemas.microsoft.com", "purl.org", "json-schema.org", "openoffice.org"),
    *("www.apache.org", "example.com", "example.org"),
)
_PROGRAM_VARIABLE = re.compile(
    r"""
    (?: environ(?:\.get)? | getenv | \.env\.get | \.env ) \s* [\[(] \s* ["'] (?P<quoted> [A-Za-z_]\w* ) ["']
  | (?: process | Bun ) \.env\. (?P<member> [A-Za-z_]\w* )
  | \$env: (?P<powershell> \w+ )
    """,
    re.VERBOSE,
)
_SHELL_VARIABLE = re.compile(r"(?: \$\{?(?:env:)? | \{env: ) (?P<name> [A-Z][A-Z0-9_]+ ) \b", re.VERBOSE)
_ASSIGNED = re.compile(r"""\b (?P<name> [A-Z][A-Z0-9_]+ ) \+?= (?! "? \$\{? (?P=name) \b )""", re.VERBOSE)
_SET_BY_THE_SYSTEM = re.compile(
    r"""HOME | PATH | PWD | SHELL | TMPDIR | IFS | OSTYPE | RANDOM | LINENO | SECONDS | PPID | PIPESTATUS | BASH\w*
      | ARGUMENTS | \w+_(?: PLUGIN_ROOT | PLUGIN_DATA | PROJECT_DIR | SKILL_DIR )""",
    re.VERBOSE,
)


def hosts_named(source: str) -> Iterator[tuple[int, str]]:
    for number, line in _code_lines(source):
        for host in hosts_in(line) if "://" in line else ():
            if "." in host and not belongs_to(host, _IDENTIFIERS):
                yield number, host


def variables_read(source: str, language: Language) -> Iterator[tuple[int, str]]:
    is_shell = language is Language.SHELL
    pattern = _SHELL_VARIABLE if is_shell else _PROGRAM_VARIABLE
    own = {match["name"] for match in _ASSIGNED.finditer(source)} if is_shell else set()
    for number, line in _code_lines(source):
        for match in pattern.finditer(line):
            name = match[match.lastgroup or 0]
            if name not in own and not _SET_BY_THE_SYSTEM.fullmatch(name):
                yield number, name


def _code_lines(source: str) -> Iterator[tuple[int, str]]:
    lines = enumerate(source.split("\n"), 1)
    return ((number, line) for number, line in lines if not line.lstrip().startswith(("#", "//", "* ", "/*")))
