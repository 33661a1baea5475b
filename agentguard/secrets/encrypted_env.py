"""Environment files that dotenvx or sops has encrypted, which are made to be committed."""

import re

_CIPHERTEXT = r"""(?x)
    ["']? (?: encrypted: [A-Za-z0-9+/]{80,} =*                  # dotenvx
            | ENC\[AES256_GCM,data: [^\s\]]* ,type:\w+\]        # sops
          ) ["']? (?: [ ]+ \#.* )?
"""
_METADATA = ("DOTENV_PUBLIC_KEY", "sops_")


def has_ciphertext(text: str) -> bool:
    return any(re.fullmatch(_CIPHERTEXT, line.partition("=")[2].strip()) for line in text.splitlines())


def first_plain_line(text: str) -> int:
    """The first line that gives a value in the clear, or 0."""
    for number, line in enumerate(text.splitlines(), 1):
        setting = line.strip().removeprefix("export ")
        value = setting.partition("=")[2].strip() if "=" in setting else setting
        is_empty = setting.startswith("#") or not value.strip("\"'")
        if not (is_empty or setting.startswith(_METADATA) or re.fullmatch(_CIPHERTEXT, value)):
            return number
    return 0
