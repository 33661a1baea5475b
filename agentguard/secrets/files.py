"""Files that are credentials."""

from agentguard.base import paths

ENVIRONMENT_FILE = "environment file"
_CREDENTIAL_NAMES = {
    **dict.fromkeys((".env", ".env.local"), ENVIRONMENT_FILE),
    ".env.keys": "dotenvx key file",
    **dict.fromkeys(("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "id_ecdsa_sk", "id_ed25519_sk"), "private key file"),
    **dict.fromkeys((".git-credentials", ".pgpass", "pgpass.conf", ".netrc", "_netrc", ".vault-token"), "login file"),
    **dict.fromkeys(
        (".credentials.json", "application_default_credentials.json", "credentials.tfrc.json"), "login file"
    ),
}
_CREDENTIAL_PATHS = (
    *("/.aws/credentials", "/config/master.key"),
    # The coding agents' stores. A test holds these to the hosts' declarations, which a commit does not load.
    *("/.codex/auth.json", "/.local/share/opencode/auth.json", "/.local/share/opencode/mcp-auth.json"),
    *("/.gemini/oauth_creds.json", "/.gemini/mcp-oauth-tokens.json", "/.gemini/gemini-credentials.json"),
)
_KEY_STORE_MARKS = (b"\xfe\xed\xfe\xed", b"\xce\xce\xce\xce", b"\x03\xd9\xa2\x9a")  # JKS, JCEKS, KeePass
_PUBLIC_STORES = ("trust", "cacerts", "debug.keystore")


def credential_by_name(path: str) -> str:
    """What kind of credential file this is, whatever it holds today, or nothing."""
    name = paths.name_of(path)
    if name.startswith(".env.") and name.endswith(".local"):
        return "" if any(word in name for word in ("example", "sample", "template")) else ENVIRONMENT_FILE
    return "login file" if f"/{path}".endswith(_CREDENTIAL_PATHS) else _CREDENTIAL_NAMES.get(name, "")


def credential_by_content(path: str, content: bytes) -> str:
    """Key stores and binary keys. Certificates and public keys share their file endings, but not their first bytes."""
    if content.startswith(_KEY_STORE_MARKS) or (content[:2] == b"\x30\x82" and content[4:8] == b"\x02\x01\x03\x30"):
        return "" if any(word in paths.name_of(path).lower() for word in _PUBLIC_STORES) else "key store"
    if content[:1] == b"\x30" and len(content) > 40:
        body = 2 + (content[1] - 0x80 if content[1] > 0x80 else 0)
        if content.startswith((b"\x02\x01\x00\x02", b"\x02\x01\x00\x30", b"\x02\x01\x01\x04"), body):
            return "private key file"
    return ""


def is_key_file(content: bytes) -> bool:
    """Whether a file that holds a private key is made for that, and is no program or document."""
    return content[:200].lstrip(b"\xef\xbb\xbf \r\n").startswith((b"-----BEGIN ", b"PuTTY-User-Key", b"Bag Attributes"))
