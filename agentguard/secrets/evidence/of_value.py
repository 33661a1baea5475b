"""What a value's own look says of it. Patterns are in verbose form."""

import re

from agentguard.secrets import chance, looks
from agentguard.secrets.escapes import from_base64
from agentguard.secrets.evidence.declare import DOUBT, PROOF, Case, Pieces, contains, starts
from agentguard.secrets.hits import CUT_MARKS
from agentguard.secrets.names import KEY, PASSWORD, SECRET

PIECES: Pieces[Case] = Pieces()
evidence = PIECES.declare

_SYMBOLS = frozenset("!@#$%^&*?~+")
_DUMMY_WORDS = """
    pass word secret token test example sample dummy fake demo mock change your replace placeholder default redacted
    hunter admin qwerty letmein foo xxx here secure strong super wrong invalid postgres mysql root guest todo string
    apikey pwd real user phrase
"""
_LEET = str.maketrans("@4310$5", "aaeioss")


def _dummy_share(value: str) -> float:
    """The part of a value's letters that spell words for dummies, in plain or as in P@ssw0rd."""
    letters = "".join(filter(str.isalpha, value.rstrip("0123456789!@#").lower().translate(_LEET)))
    return sum(len(word) for word in _DUMMY_WORDS.split() if word in letters) / max(len(letters), 1)


def _is_mixed_case(value: str) -> bool:
    return value not in (value.lower(), value.upper())


def _has_digit(value: str) -> bool:
    return any(map(str.isdigit, value))


def _could_be_chosen(value: str) -> bool:
    return len(value) <= 64 and set("([<=:\\|/").isdisjoint(value[:1]) and set("([<=:\\|").isdisjoint(value)


# For a credential, from the strongest down.


@evidence(5, "key={a32}", "key={h32}")
def random_in_both_cases(case: Case) -> bool:
    """Long random text in both cases is a generator's work, and is no hex digest or UUID."""
    value = case.value
    if not 24 <= len(value) <= 128 or not _is_mixed_case(value):
        return False
    return bool(starts(r"[\w+/-]+ =* \Z", value)) and case.is_random and looks.word_share(value) < 0.45


@evidence(4, "API_KEY={h32}", "API_KEY={h16}")
def long_random(case: Case) -> bool:
    """Nobody types this much random text."""
    least = 20 if case.value == case.value.lower() else 16
    return len(case.value) >= least and case.value.isascii() and case.is_random


@evidence(3, "DB_PASSWORD={l12}", "DB_PASSWORD=wachtwoorden")
def generated_password(case: Case) -> bool:
    """A password is short, but a generator explains it better than words do."""
    value = case.value
    if case.name.role != PASSWORD or len(value) < 10:
        return False
    return (case.is_random or chance.is_generated(value)) and not (case.source.is_translation and value.isalpha())


@evidence(3, "DB_PASSWORD={chosen}", "DB_PASSWORD={word}77")
def strong_password(case: Case) -> bool:
    """Somebody chose it to meet a password policy: it mixes letters with digits or symbols."""
    value = case.value
    if case.name.role not in (PASSWORD, SECRET) or len(value) < 8 or not _could_be_chosen(value):
        return False
    if sum(map(str.isalpha, value)) < 3:
        return False
    if not _SYMBOLS.isdisjoint(value):
        return _has_digit(value) or (_is_mixed_case(value) and not _SYMBOLS.isdisjoint(value.strip("!?*#@$&%")))
    is_one_word = value.isascii() and len(re.split("[-_.]", value)) <= 2
    has_digits = contains(r"\d\d$ | \d.+\d", value)
    return (
        case.name.role == PASSWORD and is_one_word and len(value) >= 10 and _is_mixed_case(value) and bool(has_digits)
    )


@evidence(1, "API_KEY={h16}", "API_KEY={h8}")
def short_random(case: Case) -> bool:
    """It is random, but as short as an identifier."""
    return case.value.isascii() and case.is_random


@evidence(1, "DB_PASSWORD={word}77", "DB_PASSWORD=utf-8-bom")
def weak_password(case: Case) -> bool:
    """A word with digits may be a password, or the name of something."""
    value = case.value
    if not _could_be_chosen(value) or not _has_digit(value) or sum(map(str.isalpha, value)) < 3 or _dummy_share(value):
        return False
    if not _SYMBOLS.isdisjoint(value):
        return case.name.role == PASSWORD or len(value) >= 8
    is_one_word = value.isascii() and len(re.split("[-_.]", value)) <= 2
    return case.name.role == PASSWORD and is_one_word and len(value) >= 8 and not value.isupper()


@evidence(0, "DB_USER=app\nDB_PASSWORD={word}", "DB_USER=app\nDB_PASSWORD=required")
def plain_word(case: Case) -> bool:
    """A word is a password only if its surroundings say so."""
    value = case.value
    if case.name.role != PASSWORD or not starts(r"[a-z]+ (?:[_-][a-z]+)? \d* \Z", value):
        return False
    settings = "required optional hidden disabled enabled prompt unknown masked missing present random generate"
    return value not in settings.split() and not _dummy_share(value)


# Against a credential. A value that is scrambled can hold any short piece of syntax by chance.


@evidence(PROOF, "DB_PASSWORD=$VAULT_{word}_24", "DB_PASSWORD=" + "{a9}$({a9}")
def variable(case: Case) -> object:
    """The value is filled in from somewhere else: a variable, a template's slot or a command's output."""
    whole = r"""
        (?: \$\{ | \{\{ | \#\{ | %\{ ) .* \} \#? \Z
        | (?: \$[{(] | \{\{ | \#\{ | %[{(] | <%=? ) (?: [a-z_.]{4} | [A-Z_]{4} )
        | \$ (?: env: | [A-Z_]{5} | [a-z_]{5} ) | %[A-Z_]{5,}% \Z
        | (?: process | import\.meta ) \.env \b
    """
    part = r"""
        \$[{(] | \{\{ | \}\} | \#\{ | %[{(] | <%
        | \{\w*\} | <[\w -]+>
        | \A (?: \$[A-Za-z_][\w:./-]* | %\w+% | @[\w.]+@ | __\w+__ | [<{\[(] .* [>}\])] | <[\w -]+ ) \Z
    """
    certain = r"""
        \$\{ [A-Za-z_][\w.]+ [}:] | \$\( (?: pwd | cat | \w+[ ] ) | \{\{ [\w.]{3,} \}\}
        | \{ (?: [a-z_]{5,} | [A-Z_]{5,} | [A-Za-z]\d{1,3} ) \} | \{ [a-z_.]{3,} \( | = \{ [a-z_]{3,} \. [a-z_]{2}
        | %[sdv] \W %[sdv] | \{\d?\} \W \{\d?\}       # a format string
    """
    value = case.value
    return starts(whole, value) or contains(certain, value) or (contains(part, value) and not case.is_scrambled)


@evidence(PROOF, "API_KEY=op://Work/{a26}/key", "API_KEY=op{n26}")
def reference(case: Case) -> object:
    """The value says where the credential is kept: a file, an address, or a place in a secret store."""
    certain = r"""
        \.{1,2}/ | ~/ | [A-Z]:[\\/] | //?[a-z.]{3,}/ | [a-z]{2,}/[a-z]{3,}/
        | .* :// | (?: arn | urn | env | file | ssm | keyring | data ) : | ref\+ | projects/
        | [a-z-]* (?: ref | vault | secrets? | keychain | store | -sm ) :
        | .* \. (?: json | ya?ml | pem | key | txt | p12 | env | html | png | svg | com | crt
                  | template | xml | csv | parquet | pdf | jpe?g | zip | tar | gz | log ) \Z
        | [\w.+-]* @ (?: [a-z0-9.-]{3,} \.[a-z]{2,10} \b | \d+\.\d+\. )
    """
    likely = r"/ | .* \. (?: js | ts | py | md ) \Z | [\w.+-]* @ [\w.-]+ \.[a-z]{2,10} \b"
    return starts(certain, case.value) or (starts(likely, case.value) and not case.is_scrambled)


@evidence(PROOF, "API_KEY={a24}...", "API_KEY={a24}")
def cut_short(case: Case) -> bool:
    """Part of the value is masked or left out."""
    as_latin_1 = case.value.encode().decode("latin-1")
    return any(mark in as_latin_1 for mark in CUT_MARKS)


@evidence(PROOF, "Authorization: Bearer " + "eyJhbGciOiJIUzI1NiJ9" + ".abc", "Authorization: Bearer {a20}.abc")
def start_of_a_web_token(case: Case) -> object:
    """It is a JSON Web Token's header, which is the same in all of them, with too little after it to be signed."""
    return starts(r"eyJ (?: hbGci | 0eXAi ) [\w-]{10,40} (?: \.[\w-]{0,12} )+ \Z", case.value)


@evidence(PROOF, "DB_PASSWORD=ChangeMe123!", "DB_PASSWORD={chosen}")
def placeholder(case: Case) -> bool:
    """It is made of words such as `change`, `your` and `password`."""
    pair = starts(r"[a-z]{2,12} : (?P<password> .+ )", case.value) if case.name.role == KEY else None
    return _dummy_share(pair["password"] if pair else case.value) >= (0.6 if case.is_random else 0.5)


@evidence(PROOF, "API_KEY=000102030405060708090a0b0c0d0e0f", "API_KEY={h32}")
def counting(case: Case) -> bool:
    """Its characters, or the bytes that they encode, count or repeat."""
    value = case.value
    if looks.is_patterned(value) or chance.counts_bytes(value):
        return True
    return len(value) >= 22 and value.isascii() and chance.is_counting(from_base64(value.encode()))


@evidence(PROOF, '{"pass":' + "[4,9,10,11,13,19,23,28,29,48]}", '{"pass":' + "[94,9,210,11,173,19,23,228,29,48]}")
def rising_numbers(case: Case) -> bool:
    """It is a sorted list of numbers, as in a search index. A key's bytes are in no order."""
    listed = starts(r"\[ (?P<numbers> \d{1,9} (?: , \d{1,9} )+ ) \]", case.value)
    numbers = list(map(int, listed["numbers"].split(","))) if listed else []
    return bool(numbers) and numbers == sorted(numbers)


@evidence(PROOF, "API_KEY={a24}EXAMPLEKEY", "API_KEY={a34}")
def documented_sample(case: Case) -> bool:
    """It is a sample from a vendor's manual or a standard."""
    return looks.is_documented(case.value)


@evidence(PROOF, "DB_PASSWORD=$2b$12${a53}", "DB_PASSWORD=${a4}${a30}")
def digest(case: Case) -> object:
    """It has the marks of a password hash or a checksum."""
    pattern = r"""
        \$ (?: \d[abxy]? | [yPHS] | gy | [a-z][a-z0-9-]{2,13} ) \$ .{20}    # crypt
        | \* [0-9A-F]{40} \Z                                                # MySQL
        | pbkdf2 | scrypt: | argon2 | bcrypt | SCRAM- | \{ (?: S?SHA | bcrypt )
        | sha (?: 1 | 256 | 384 | 512 ) | SHA256: | md5 (?: : | [0-9a-f]{32} )
    """
    return starts(pattern, case.value)


@evidence(PROOF, "API_KEY=encrypted:B{b100}", "ACCESS_TOKEN=AQV{u340}")
def ciphertext(case: Case) -> object:
    """It has the marks of a tool that encrypts values so that they can be committed."""
    pattern = r"""
        ENC[\[(] | encrypted: | \$ANSIBLE | \{cipher\}
        | AQICAH | AQECAH | gAAAAA | U2FsdGVk   # AWS KMS, Fernet and OpenSSL
        | A[gQ] (?= .*[+/] ) [A-Za-z0-9+/]{190} # Sealed Secrets, in standard base64: a key's length, then that key
    """
    return starts(pattern, case.value)


@evidence(PROOF, "API_KEY=pk_live_{a24}", "API_KEY=mk_live_{a24}")
def public_value(case: Case) -> object:
    """Its prefix is that of a publishable key, a public key, a certificate or an object's ID."""
    pattern = r"""
        pk_live_ | pk_test_ | pk\.ey | pk-lf- | phc_ | sb_publishable_ | pub- | pubkey- | public- | rzp_
        | pub[0-9a-f]{32} \Z | NRJS- | ExponentPushToken
        | age1 | ssh- | AAAAB3Nz | AAAAC3Nz | AAAAE2Vj
        | MIIBIjAN | MIICIjAN | MIGfMA0G | MFkwEwYH | MCowBQYD | MII.{5}CCA
        | (?: pi | seti ) _\w+_secret_          # Stripe hands a payment's client secret to the browser
        | toolu_ | msg_ | req_ | tok_ | price_ | cus_
        | 0x[0-9a-fA-F]{40} \Z                  # a wallet's address
        | \W? (?: GHSA | CVE ) - \w{4} -        # an advisory
    """
    return starts(pattern, case.value)


@evidence(PROOF, '"portal-auth": "0.0.0-manual.{h8}{h8}"', '"portal-auth": "0.{h32}"')
def package_version(case: Case) -> object:
    """It is the version or the source of a package whose name holds a word such as `auth`. pnpm adds a digest."""
    pattern = r"""
        (?: [~^v] | [<>=~]=? )? \d{1,4} \. \d{1,4} \. (?: \d{1,14} | x ) (?: [-+_.a-z] [\w.+-]* )? (?: \Z | \( )
        | (?: github | gitlab | bitbucket | npm | workspace | link | catalog | patch ) : | git[@+]
    """
    return starts(pattern, case.value)


@evidence(PROOF, "DB_PASSWORD=2025-03-01T10.00+x1", "DB_PASSWORD={chosen}")
def other_data(case: Case) -> object:
    """It is a date, a colour, a price, a cipher's name, an option, escaped text, or the next setting on the line."""
    certain = r"""
        \d{4}-\d\d-\d\d | (?: \w+ [,:] )? \#[0-9a-fA-F]{6,8} (?: , | \Z )
        | ~? \$? \d[\d.,]* [kKM+]? / [a-z/]+ \Z | (?i: x?chacha20 | aes-?\d{3} ) | --[a-z]{2}
        | .* \\ (?: 0?33 | e | x1[bB] | u001[bB] ) \[           # a terminal's colours
        | .* (?: \\+ u [0-9a-fA-F]{4} ){2}
        | [+-]? [A-Z][A-Z]+_[A-Z_]+ = [^=]
    """
    likely = r"-- | (?: [^,]+, ){4} | [+-]? [A-Z][A-Z_]{3,} = [^=] | [a-z][a-z_]{3,} = [^=]"
    return starts(certain, case.value) or (starts(likely, case.value) and not case.is_scrambled)


@evidence(PROOF, "DB_PASSWORD=^(?=.*[A-Z])(?=.*\\d).{8,}$", "DB_PASSWORD=" + "^{a6}(*{a6}$")
def source_code(case: Case) -> object:
    """It is a call, a member, a redirection or a regular expression."""
    pattern_part = r"""
        \[ \^? (?: a-[zf] | A-[ZF] | 0-9 | \\[wds] ) | \(\?[=:!] | \\[wds] [+*{] | \\x[0-9a-f]{2}
        | \[\^ [^\]]{1,8} \] [+*]       # anything but these
        | \w \[ ["'] \w+ ["'] \]        # a lookup
        | [\w)] \. [a-z]{4,} \( .* [(){}]  # calls in minified code
        | \A (?: [a-z]{3,} \. )+ [a-z]{3}\w* \( (?: \)? \Z | ["'] )
        | (?: \| [a-z]{3,} ){3}         # alternatives
    """
    expression = r"""
        [A-Za-z_][\w.]{2,} [(\[] (?: .* [)\]] \Z | ['"$] | [A-Za-z_.]* \Z )
        | [\w.]+ \?\. [A-Za-z] | [12&] > [/&] | .* \\[wds]
    """
    return contains(pattern_part, case.value) or (starts(expression, case.value) and not case.is_scrambled)


@evidence(PROOF, "password: '管理者に確認してください#2024'", "password: Größe{chosen}")
def prose(case: Case) -> object:
    """Chinese, Japanese and Thai are written without spaces, so a whole sentence can look like one strong password."""
    return sum(ord(character) >= 0xE00 and character.isalpha() for character in case.value) > 1


@evidence(DOUBT, "API_KEY=fake-{a32}", "API_KEY=live-{a32}")
def called_a_sample(case: Case) -> object:
    """The value calls itself a sample, but the rest of it could be real."""
    has_dummy_word = not case.is_random and not case.is_scrambled and _dummy_share(case.value)
    return has_dummy_word or looks.calls_itself_a_sample(case.value) or "EXAMPLE" in case.value


@evidence(DOUBT, "SIGNING_KEY={H40}", "SIGNING_KEY={h40}")
def pgp_key_id(case: Case) -> object:
    """Sixteen or forty hex digits in upper case are how a PGP key is referred to."""
    return case.name.role != PASSWORD and starts(r"(?: [0-9A-F]{16} | [0-9A-F]{40} ) \Z", case.value)
