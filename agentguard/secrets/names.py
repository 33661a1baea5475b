"""What a name says of the value that it is given."""

import re
from functools import lru_cache

from agentguard.secrets.looks import PIECE

PASSWORD, SECRET, KEY, VAGUE = "password", "secret", "key", "vague"


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PASSWORD_ENDINGS = tuple(_words("password passwords passwd passphrase passcode passwort storepass keypass"))
_PASSWORDS = _words("pass pwd pw psk requirepass sshpass masterauth senha bindpw dbpass")
_OTHER_PASSES = _words(
    "should must will first second single multi render by low high and to no quality last nord kee proton"
)
_KEYS = _words("auth authorization bearer credential credentials creds pat")
_KEY_KINDS = _words("""
    api secret access private priv auth admin master license licence signing sign encryption encrypt crypto aes app
    application service role account subscription client consumer shared preshared hmac jwt webhook deploy server
    developer dev prod production live bot write ingest integration functions fernet mcp sdk management root openai
    anthropic claude gemini google mistral cohere exa serp serpapi serper twilio azure aws stripe sendgrid mailgun
    deepgram together voyage brave groq datadog dd algolia pinecone weaviate qdrant rapidapi maps weather
""")
# Words that make a key or a token an identifier, a cursor or something meant to be published.
_NOT_SECRET = _words("""
    public pub publishable anon site cache idempotency idempotence idempotent partition sort foreign object s3 row
    model project issue dedup dedupe lock translation i18n gpg pgp host instrumentation next page paging pagination
    continuation cursor sync resume csrf xsrf cancel cancellation change request correlation trace marker hashed hash
    encrypted sealed example sample dummy fake mock invalid expired placeholder verification verify unique file lookup
    index item record entity node asset image content message event group thread job build version restore search
    websocket recaptcha pad eos bos unk mask contract device upload flag feature config setting kms lease fencing
    socket action registration update creation import export dkim indexnow unit product
    authenticity progress forward backward continue task
""")
_NEVER_SECRET = _words("public publishable anon hashed encrypted example dummy fake mock placeholder csrf xsrf")
_SENT_TO_BROWSERS = tuple(map(_words, ("algolia search", "segment write", "analytics write", "rudderstack write")))
_SUFFIXES = _words("""
    value val string str text plain plaintext raw data b base hex prod production dev development staging stage live
    test qa old new backup primary secondary default fallback current previous header literal v
""")
_ABOUT_A_SECRET = _words("""
    id ids uuid guid sid name names hash hashed sha md digest checksum fingerprint thumbprint path file dir url uri
    endpoint type kind ref arn version label prefix suffix pattern regex format length len size count limit field
    param env var address salt hint policy expiry expires ttl encrypted enc public pub user username client domain
    provider method mode scheme commit rev etag signature sig nonce state tenant issuer audience store alias chars
    vault ring location owner
""")


@lru_cache(maxsize=4096)
def role_of(name: str, previous: str = "") -> str:
    """PASSWORD, SECRET, KEY, VAGUE or nothing. `previous` is the word before it, as in "API key"."""
    words = _words_in(name)
    if len(words) == 1 and previous:
        words.insert(0, previous.lower())
    if not _NEVER_SECRET.isdisjoint(words) or name == "1Password":
        return ""
    if words[-1:] == ["key"] and any(pair.issubset(words) for pair in _SENT_TO_BROWSERS):
        return VAGUE
    for place in reversed(range(len(words))):
        if role := _role(words[place], words[place - 1] if place else "", name):
            suffixes = set(words[place + 1 :]) - _SUFFIXES
            if not suffixes:
                return role
            if role == VAGUE or not _ABOUT_A_SECRET.isdisjoint(suffixes):
                return ""
            return role if name.isupper() and place and len(suffixes) == 1 else VAGUE
    return ""


def may_label_a_secret(name: str) -> bool:
    """In a group of credentials, `search` labels one, and `id`, `hash` or `public` do not."""
    return not any(word in _ABOUT_A_SECRET or word in _NEVER_SECRET for word in _words_in(name))


def _words_in(name: str) -> list[str]:
    return [word.lower() for word in re.findall(PIECE, name.replace("Auth", "_auth"))]


def _role(word: str, before: str, name: str) -> str:
    if word in _PASSWORDS or word.endswith(_PASSWORD_ENDINGS):
        return "" if word == "pass" and before in _OTHER_PASSES else PASSWORD
    if word in _KEYS:
        return KEY
    word = word.removesuffix("s")
    if word.endswith("secret"):
        return SECRET
    if word.endswith("token"):
        before = word.removesuffix("token") or before
        return "" if before in _NOT_SECRET else VAGUE if before == "client" else KEY
    if not word.endswith("key"):
        return ""
    before = word.removesuffix("key") or before
    if before in _NOT_SECRET:
        return ""
    return KEY if before in _KEY_KINDS or (name.isupper() and "_KEY" in name) else VAGUE
