"""What the text around a value, and the kind of file, say of it. Patterns are in verbose form."""

import re
import time

from agentguard.secrets import looks
from agentguard.secrets.evidence.declare import DOUBT, PROOF, Case, Pieces, contains, starts
from agentguard.secrets.names import KEY, PASSWORD, VAGUE, role_of, words_in

PIECES: Pieces[Case] = Pieces()
evidence = PIECES.declare

_PLAY_HOSTS = (".local", ".test", ".example", ".invalid", "example.com", "example.org", "docker.internal", "localhost")
_USER = r"(?<![a-z]) (?: user (?:[ _]?(?:name|id))? | login | uid ) \\? [\"']? [ ]* (?: [:=] | [ ][\"'] )"
_CALL = r"""["']? [ ]* [:=]+>? \s* (?: new[ ] )? (?P<callee> [\w.:]+ ) (?: <\w+> )? \( \s* \w? ["'`] \Z"""
_DIGEST_ROW = r"""(?m: ^ \W* (?P<name> [\w./-]+ ) \W+ (?P<digest> [0-9a-f]{32,128} | [\w+/]{27,86}=+ ) \W* $ )"""


def _is_parameter(case: Case) -> bool:
    """Whether the name is one in a URL's query."""
    return case.link == "=" and case.lead.endswith(("?", "&", "&amp;", "\\u0026"))


def _url_password_host(case: Case) -> str:
    host = starts(r"@ (?P<host> [\w.-]+ )", case.after) if contains(r":// [^\s/:]* : \Z", case.line[-120:]) else None
    return host["host"] if host else ""


def _is_in_use(case: Case) -> bool:
    """Whether a plain word here is neither a sample, nor a label, nor the name of something else nearby."""
    source = case.source
    return not (source.is_test or source.is_manual or source.is_translation or case.value.lower() in case.around)


def _checksums_nearby(case: Case) -> int:
    if len(case.value) < 28 or case.name.is_variable or not starts(r"(?: [0-9a-f]+ | [\w+/]+=+ ) \Z", case.value):
        return 0
    rows = re.finditer(_DIGEST_ROW, f"{case.lead}\n{case.after}", re.VERBOSE)
    names = [row["name"] for row in rows if len(row["digest"]) == len(case.value)]
    return sum(not role_of(name) and words_in(name)[-1:] not in (("id",), ("sid",)) for name in names)


def _is_inside_text(case: Case) -> bool:
    """In a program's comments, URLs and shell commands, a bare word is no variable."""
    in_string = (case.line + case.link).count('"') % 2 == 1
    in_comment = case.line.lstrip().startswith(("#", "//", "/*", "*"))
    return in_string or in_comment or case.line.endswith(("?", "&")) or case.name.text.startswith("-")


# For a credential, from the strongest down.


@evidence(4, "https://api.acme.io/v1?key={h32}", "sort key={h32}")
def key_in_a_request(case: Case) -> bool:
    """A bare `key` in a URL's query or among a command's options is how many services take their API key."""
    return case.name.text == "--key" or (case.name.text == "key" and _is_parameter(case))


@evidence(2, "mysql://app:{word}77@db.acme.io/main", "mysql://app:{word}77@localhost/main")
def remote_host(case: Case) -> bool:
    """The password is in the URL of a host that others can reach."""
    host = _url_password_host(case)
    if "." not in host or host.startswith(("127.", "0.")) or host.endswith(_PLAY_HOSTS) or case.value.endswith("1234"):
        return False
    return not case.value.isalpha() or _is_in_use(case)


@evidence(1, 'user = "app"\npassword = "{word}"', 'label = "app"\npassword = "{word}"')
def part_of_a_login(case: Case) -> object:
    """The password stands beside a user's name, is set as a variable or is quoted in a sentence, and is no sample."""
    if case.name.role != PASSWORD or not case.link or not _is_in_use(case):
        return False
    if case.name.is_variable and case.link == "=":
        return not case.source.is_code
    if case.is_quoted and contains(r"\b is [ ] \W \Z", case.link):
        return True
    is_literal = case.is_quoted or (case.link.strip() == "=" and not case.source.is_code)
    is_given = starts(r"""["']? [ ]* (?: [:=]=? | => )? [ ]* \\? ["']? \Z""", case.link)
    return is_literal and is_given and contains(_USER, f"{case.lead[-120:]} {case.after[:120]}".lower())


# Against a credential.


@evidence(PROOF, "password = v2{word}Hash*32", 'password = "v2{word}Hash*32"', "app.py")
def expression(case: Case) -> bool:
    """In a program, what has no quotes is code, unless it is plainly random."""
    if not case.source.is_code or not case.link or contains(r"""["'`] (?: \w+[ ]+ )? \Z""", case.link):
        return False
    value = case.value
    is_pasted = value[0].isalnum() and set(".([{}]);*").isdisjoint(value) and case.is_random
    is_type = value.isidentifier() and looks.word_share(value) > 0.45  # such as Ed448PrivateKey
    is_number = bool(starts(r"0[xX][0-9a-fA-F_]{1,19} [uUlLn]{0,3} \Z", value))
    return (is_type or is_number or not is_pasted) and not _is_inside_text(case)


@evidence(PROOF, "pass: events.includes('{chosen}')", "pass: String('{chosen}')", "audit.js")
def argument_of_a_test(case: Case) -> object:
    """The string is given to a call that tests or translates it, and the name gets the call's result."""
    if case.name.text == "pass" and contains(r"[a-z] \( | [=!]= | && | [ ]\?", case.link.replace("String(", "")):
        return not contains(r"env", case.link.lower())
    call = starts(_CALL, case.link)
    tests = r"includes | contains | has\w* | (?:starts|ends)_?with | test | match\w* | index_?of | exists\w*"
    translations = r"t | _+ | gettext"
    return call and starts(rf"(?i: {tests} | {translations} ) \Z", re.split("[.:]", call["callee"])[-1])


@evidence(PROOF, "--- PASS: Test{word}X509 (0.01s)", "USER: ops\nPASS: Test{word}X509")
def verdict(case: Case) -> bool:
    """`pass` is a verb or a test's result here."""
    if case.name.text not in ("pass", "Pass", "PASS") or not case.link:
        return False
    if case.link.startswith(" ") and case.link[1:2] not in ("=", ":"):
        return case.name.text != "PASS" or len(case.line.split()) > 1  # unlike `ENV PASS v`
    if case.link.startswith(", "):
        return True  # a sentence goes on
    is_heading = case.name.text == "PASS" and case.link.lstrip("*]").startswith(":") and not case.is_quoted
    return is_heading and not contains(_USER, case.around) and not case.is_scrambled


@evidence(PROOF, "usernamePassword(credentialsId: '{uuid}')", "usernamePassword(text: '{uuid}')")
def other_subject(case: Case) -> object:
    """Between the name and the value stands a word such as `ID` or `commit`, and the value is that."""
    subjects = "id uuid hash sha commit digest checksum fingerprint request trace version name public"
    is_sentence = not contains(r"""["'] .* ["'] | (?i: value | default ) | [<|] | \n""", case.link.strip("\"'`"))
    if is_sentence and any(word in subjects.split() for word in words_in(case.link)):
        return True
    # Jenkins' credentials('...') and sshagent(credentials: ['...']) take the ID of a stored login.
    return case.name.text == "credentials" and contains(r"[(\[]", case.link) and case.value.count("-") == 4


@evidence(PROOF, "arn:aws:iam:secret:{a32}", "aws secret: {a32}")
def part_of_an_address(case: Case) -> bool:
    """The name is one part of a path, a resource's name or a type's name, and the value is only the next part."""
    lead, link = case.lead, case.link
    if not link:
        return False
    in_path = lead.endswith("/") and not lead.endswith("//") and not link.startswith(("=", " -"))
    in_resource_name = lead.endswith((":", "image: ")) and link.startswith(":") and not link.startswith(": ")
    is_a_provider = case.name.role == VAGUE or case.name.noun == "auth"
    in_user_id = is_a_provider and lead.endswith(('"', "'")) and link == "|"  # such as "auth0|..."
    return in_path or in_resource_name or in_user_id or (lead.endswith("::") and link.startswith('"'))


@evidence(PROOF, "run -e A=my_password \\\n  {l12}", "set my_password \\\n  {l12}")
def next_argument(case: Case) -> bool:
    """The name is itself the value of an option, and what follows is only the command's next argument."""
    return case.lead.endswith("=") and bool(starts(r"[ ]+ (?: \\ \s+ )? \Z", case.link))


@evidence(PROOF, "https://acme.zoom.us/j/{d11}?pwd={a32}", "https://acme.io/login?pwd={a32}")
def link_to_share(case: Case) -> object:
    """The link opens one picture, one meeting or one run of a local page, and is meant to be passed on."""
    addresses = {
        "token": r"(?: alt=media | <img[ ]src= | \. (?: png | jpe?g | gif | svg | webp | mp4 | pdf ) \? ) \S* \Z",
        "pwd": r"zoom\.us/j/\d+ \? \Z",
        "key": r"// (?: localhost | 127\.0\.0\.1 ) : \d+ /\? \Z",
    }
    return case.name.text in addresses and _is_parameter(case) and contains(addresses[case.name.text], case.line)


@evidence(PROOF, "https://cdn.acme.io/a?e=1570000000&token={a40}", "https://cdn.acme.io/a?e=9570000000&token={a40}")
def expired_link(case: Case) -> bool:
    """The token signs a link, and the link says that it has expired."""
    if case.name.noun not in ("token", "auth") or case.name.qualifier in ("api", "access", "refresh"):
        return False
    if not _is_parameter(case):
        return False
    url = re.split(r"""[\s"']""", case.line)[-1] + re.split(r"""[\s"']""", case.after)[0]
    expiry = contains(
        r"(?: [?&;] | u0026 ) (?i: e | exp | expires? | expiry | deadline ) = (\d{10}) (?:\d{3})? \b", url
    )
    return expiry is not None and int(expiry[1]) < time.time()


@evidence(PROOF, "{a30}+Pwd\n{a64}", "Use this Pwd\n{a64}")
def name_by_chance(case: Case) -> bool:
    """Long encoded data spells every short word sooner or later."""
    if not case.link:
        return False
    line = case.line[-50:] + (case.link + case.value + case.after[:50]).partition("\n")[0][:64]
    is_base85 = len(set(line) & set("~^|`{}<>$@#")) > 3 and set(line).isdisjoint(" \"',./:")
    if is_base85 and len(line) > 40 and len(case.line) > 4 and len(case.name.text) < 8:
        return True
    run = ((case.lead[-24:] if case.lead.endswith(("+", "/")) else "") + case.name.text)[-40:]
    is_base64 = len(run) >= 24 and run.replace("+", "").replace("/", "").isalnum()
    return is_base64 and looks.word_share(run) < 0.4 and looks.is_random(run)


@evidence(PROOF, "{noise}Psk>{a5}#7{a4}\x01{noise}", "{noise}\0DB_PASSWORD={a20}\0{noise}", "cover.webp")
def noise(case: Case) -> bool:
    """In compressed data, such as a picture's, a short name and a few characters turn up by chance."""
    nearby = case.lead[-40:] + case.after[:40]
    controls = sum(character < " " and character not in "\t\r\n\x1b" for character in nearby + case.value)
    if not controls:
        return False
    is_text = case.value.isascii() and case.value.isprintable()
    is_compressed = sum(character > "\x7f" for character in nearby) > len(nearby) / 4
    return not is_text or (is_compressed and len(case.name.text) + len(case.value) < 20)


@evidence(PROOF, "sha256:\n a: {h64}\n api_keys: {h64}\n b: {h64}", "mail:\n a: {h64}\n api_keys: {h64}\n b: {h64}")
def table_of_checksums(case: Case) -> object:
    """Its neighbours are digests of the same length, in a table that says so or is long. This row is one too."""
    rows = _checksums_nearby(case)
    return rows >= 5 or (rows >= 2 and contains(r"checksum | hashes | digest | sha-?\d | md5 | integrity", case.around))


@evidence(PROOF, "SPEC CHECKSUMS:\n  FirebaseAuth: {h40}", "SPEC CHECKSUMS:\n  A: 1\nMAIL:\n  FirebaseAuth: {h40}")
def under_a_heading_of_checksums(case: Case) -> object:
    """A lock file lists a digest for each package, however few, under a heading that says so."""
    heading = r"(?i: checksums | patchedDependencies ) \"? : [ {]* \r?\n (?: [ \t]+ .* \n )* [ \t]+ [\"'@\w/-]* \Z"
    return starts(r"(?: [0-9a-f]{32} | [0-9a-f]{40} | [0-9a-f]{64} ) \Z", case.value) and contains(heading, case.lead)


@evidence(PROOF, """<script data-cf-beacon='{"token": "{h32}"}'>""", """<div data-user='{"token": "{h32}"}'>""")
def browser_snippet(case: Case) -> object:
    """The vendor's own snippet hands this token to every visitor."""
    snippets = r"data-cf-beacon | __cfbeacon | _rollbarconfig | nreum | web3forms\.com | chatwootsdk"
    return case.name.role == KEY and not case.name.is_variable and contains(snippets, case.around)


@evidence(PROOF, "mysql://{word}77:{word}77@db.acme.io", "mysql://app:{word}77@db.acme.io")
def same_as_user(case: Case) -> bool:
    """A URL whose password repeats its user's name is a sample or a default."""
    return case.lead.endswith(f"://{case.value}:")


@evidence(DOUBT, "a: {h64}\nb: {h64}\nc: {h64}\napi_keys: {h64}", "a: {h64}\napi_keys: {h64}")
def among_digests(case: Case) -> bool:
    """Several neighbours are digests of the same length."""
    return _checksums_nearby(case) >= 3


@evidence(DOUBT, "appId: 'A1', apiKey: '{h32}', indexName: 'docs'", "appId: 'A1', apiKey: '{h32}'")
def browser_setting(case: Case) -> object:
    """The key is a setting of a script tag, or of a search or analytics library that runs in the browser."""
    if case.name.role != KEY or not {"secret", "admin", "private", "server"}.isdisjoint(case.name.qualifiers):
        return False
    is_doc_search = case.name.text == "apiKey" and "appid" in case.around and "indexname" in case.around
    libraries = r"""
        (?: bugsnag\.start | datadogrum\.init | dd_rum | datadoglogs\.init | honeybadger\.configure | paddle\.initialize
          | amplitude\.init | posthog\.init | shopifybuy\.buildclient ) [^)]* \Z
        | <script [^<>]* \Z
    """
    return is_doc_search or contains(libraries, case.lead.lower())


@evidence(DOUBT, "https://{h32}:{h32}@sentry.io/1747", "https://{h32}:{h32}@acme.io/1747")
def sentry_dsn(case: Case) -> bool:
    """Sentry no longer uses the secret half of a DSN, and the rest is public."""
    return f".{_url_password_host(case)}".endswith(".sentry.io")


@evidence(DOUBT, "https://mcp.acme.io/{h32}/sse", "https://mcp.acme.io/sse?token={h32}")
def segment_of_a_path(case: Case) -> bool:
    """Hosted servers take a key in their path, but a workspace's ID looks the same."""
    return case.kind == "url-key"


@evidence(DOUBT, "Set-Cookie: sessionid={a32}", "Cookie: sessionid={a32}")
def cookie_on_show(case: Case) -> bool:
    """A recorded response, a test or a manual mostly shows a session that nobody signed in to."""
    is_response = "set-cookie" in case.lead[-120:].lower()
    return case.kind == "session-cookie" and (is_response or case.source.is_test or case.source.is_manual)


@evidence(DOUBT, "Sign in with acme/Walnut{word}88", "Sign in with acme/{chosen}")
def pair_like_a_path(case: Case) -> bool:
    """Without a symbol in the second half, `user/password` cannot be told from `owner/repository`."""
    is_pair = case.name.role == PASSWORD and not case.link and case.lead.endswith("/")
    return is_pair and case.value.replace("-", "").replace(".", "").isalnum()


@evidence(DOUBT, "\0\0\0\0 pwd {chosen} must", "\0\0\0\0 api_key={a32}", "a.bin")
def strings_run_together(case: Case) -> bool:
    """In a compiled file, one string runs into the next."""
    return case.around.count("\0") > 3 and looks.word_share(case.value) > 0.45


@evidence(DOUBT, " * client({ apiKey: '{a32}' })", "client({ apiKey: '{a32}' })", "client.js")
def api_documentation(case: Case) -> bool:
    """It is in an example in a doc comment."""
    return case.source.is_code and case.line.lstrip().startswith(("* ", ">>> ")) and not case.name.text.isupper()


@evidence(DOUBT, "password: {chosen}", "password: {a32}", "tests/login.yaml")
def among_tests(case: Case) -> bool:
    """Tests and examples are full of throwaway passwords. A long random key is still likely to be real."""
    return case.source.is_test and not (len(case.value) >= 20 and case.is_random)
