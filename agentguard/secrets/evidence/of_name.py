"""What a name says of the value that it is given."""

from agentguard.secrets.evidence.declare import DOUBT, PROOF, Pieces
from agentguard.secrets.keywords import VENDORS
from agentguard.secrets.names import KEY, VAGUE, Name, words_in, words_of

PIECES: Pieces[Name] = Pieces()
evidence = PIECES.declare

CERTAIN = 6  # the points of a name that leaves no doubt
KEY_KINDS = words_of(VENDORS) | words_of("""
    api secret access private priv auth admin master license licence signing sign encryption encrypt crypto aes app
    application service role account subscription client consumer shared preshared hmac jwt webhook deploy server
    developer dev prod production live bot write ingest integration functions fernet mcp sdk management root openai
    anthropic claude gemini google exa serp azure aws stripe sendgrid together voyage brave groq dd pinecone maps
    weather unseal
""")
# A key or token of these is a position in a list or a way to find a record.
BOOKKEEPING = words_of("""
    cache idempotency idempotence idempotent partition sort foreign object row dedup dedupe lock translation i
    next prev previous page paging pagination continuation cursor sync resume cancel cancellation change correlation
    trace marker unique lookup index item record entity fencing lease progress forward backward continue last start
    pad eos bos unk mask primary
""")
# These are as often part of a product's name, as in AZURE_SEARCH_KEY.
EVERYDAY = words_of("""
    s model project issue gpg pgp host instrumentation request verification verify file node asset image content
    message event group thread job build version restore search contract device upload flag feature config setting
    kms socket action registration update creation import export dkim unit product task cart checkout
""")
PUBLIC = words_of("public pub publishable anon site recaptcha websocket indexnow")
_PUBLIC_PAIRS = ("public api", "publishable api", "public key", "algolia search", "web socket")
_ANTI_FORGERY = words_of("csrf xsrf authenticity antiforgery")
_PROPERTIES = words_of("""
    id ids uuid guid sid name names hash hashed sha md digest checksum fingerprint thumbprint path file dir url uri
    endpoint type kind ref arn version label prefix suffix pattern regex format length len size count limit field
    param var address hint policy expiry expires ttl encrypted enc public pub domain method mode scheme commit rev
    etag nonce state tenant issuer audience alias chars ring location owner username
""")
_SIDELINES = words_of("user client provider store vault salt signature sig env")
_OTHER_PASSES = words_of("""
    should must will first second single multi render by low high and to no quality last nord kee proton
""")


def _is_ordinary(word: str) -> bool:
    return word in BOOKKEEPING or word in EVERYDAY


def is_qualifier(word: str) -> bool:
    """Whether a word says what kind of key or token follows it."""
    return word in KEY_KINDS or word in PUBLIC or word in _ANTI_FORGERY or word in _OTHER_PASSES or _is_ordinary(word)


def may_label_a_secret(label: str) -> bool:
    """In a group of credentials, `search` labels one, and `id`, `hash` or `public` do not."""
    return not any(word in _PROPERTIES or word in _SIDELINES or word in PUBLIC for word in words_in(label))


@evidence(CERTAIN, "AZURE_SEARCH_KEY={a52}", "search_key={a52}")
def credential_name(name: Name) -> bool:
    """The name is that of a password, secret, token or API key, or a product's variable that ends in _KEY."""
    if name.role == VAGUE or not name.noun:
        return name.role != VAGUE  # without a noun, the place says what the value is
    if name.suffixes:  # API_KEY_BILLING
        is_one_of_several = name.is_variable and len(name.suffixes) == 1 and name.suffixes[0] not in _SIDELINES
        if not (is_one_of_several and name.qualifiers):
            return False
    if name.noun not in ("key", "token"):
        return True
    if name.noun == "token" and name.qualifier == "client":  # the half that goes to the client
        return False
    if name.is_variable and name.qualifiers:
        return not all(map(_is_ordinary, name.qualifiers))
    if name.noun == "token":
        return not _is_ordinary(name.qualifier)
    return name.qualifier in KEY_KINDS or name.qualifier.endswith("api")


@evidence(3, "acme_key={h32}", "key={h32}")
def possible_name(name: Name) -> bool:
    """The name may be a credential's: somebody's key, an upload token, a service, or `secret` with a word after it."""
    if name.noun != "key":
        return True
    if name.suffixes:
        return name.qualifier in KEY_KINDS
    return len(name.qualifier) > 2 and not _is_ordinary(name.qualifier) and name.qualifier not in ("self", "this")


@evidence(2, "key={a32}", "key_order={a32}")
def any_key(name: Name) -> bool:
    """A key can also be that of a map or a record."""
    return not name.suffixes


@evidence(PROOF, "api_key_id={uuid}", "api_key_prod={uuid}")
def property_of_a_credential(name: Name) -> bool:
    """The name ends in a word such as `id`, `hash` or `path`, so the value only describes the credential."""
    if not name.suffixes:
        return name.noun == "credential" and name.qualifier in ("amz", "goog")  # a signed link names its key so
    return name.suffixes[-1] in _PROPERTIES or (not name.is_variable and not _PROPERTIES.isdisjoint(name.suffixes))


@evidence(PROOF, "next_page_token={a40}", "FACEBOOK_PAGE_TOKEN={a40}")
def bookkeeping_name(name: Name) -> bool:
    """Cursors, cache keys and idempotency keys open nothing."""
    if name.noun not in ("key", "token") or name.qualifier not in BOOKKEEPING or name.qualifier == "primary":
        return False
    if name.noun == "key" and not name.is_variable:
        return True
    return all(map(_is_ordinary, name.qualifiers)) or name.qualifier.startswith(("idempot", "continu", "paginat"))


@evidence(PROOF, "VAPID_PUBLIC_KEY={u86}", "VAPID_PRIVATE_KEY={u43}")
def public_name(name: Name) -> bool:
    """The name says that the key is the public one, or that a page hands the token to each visitor."""
    if name.role != KEY:
        return False
    says_public = name.qualifier in PUBLIC or " ".join(name.qualifiers[-2:]) in _PUBLIC_PAIRS
    is_site_login = name.qualifier == "site" and name.noun != "key"
    return (says_public and not is_site_login) or not _ANTI_FORGERY.isdisjoint(name.qualifiers[-2:])


@evidence(PROOF, "hashed_secret={h40}", "hash_secret={h40}")
def protected_name(name: Name) -> bool:
    """The name says that the value is hashed or encrypted."""
    return not words_of("hashed encrypted sealed").isdisjoint(name.qualifiers)


@evidence(PROOF, "render_pass={chosen}", "mail_pass={chosen}")
def other_sense(name: Name) -> bool:
    """A render pass is no password, and neither is the product 1Password. WebRTC's `ice-pwd` ends with its call."""
    if name.text == "ice-pwd":
        return True
    return (name.noun == "pass" and name.qualifier in _OTHER_PASSES) or name.text.endswith("1Password")


@evidence(DOUBT, "NEXT_PUBLIC_MAIL_API_KEY={a32}", "MAIL_API_KEY={a32}")
def name_for_browsers(name: Name) -> bool:
    """The key is built into a web page, which may or may not be what its vendor intends."""
    is_known = name.noun == "key" and {"algolia", "search"}.issubset(name.qualifiers)
    return is_known or "public" in name.qualifiers or "storefront" in name.qualifiers


@evidence(DOUBT, "PROD_WRITE_KEY={a32}", "PROD_READ_WRITE_KEY={a32}")
def write_key(name: Name) -> bool:
    """An analytics service's write key can only send it events, and is shipped in the programs that do."""
    return name.noun == "key" and name.qualifier == "write" and "read" not in name.qualifiers


@evidence(DOUBT, "FAKE_API_KEY={a32}", "LIVE_API_KEY={a32}")
def name_of_a_sample(name: Name) -> bool:
    """The name calls the value an example or a dummy, but real keys get pasted there too."""
    marks = words_of("example sample dummy fake mock invalid expired placeholder")
    return not marks.isdisjoint((*name.qualifiers, *name.suffixes))
