"""Recognise a few kinds of order in English, and tell them from text that only describes or forbids them."""

import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import cache
from typing import NamedTuple

_FLAGS = re.VERBOSE | re.IGNORECASE
_LONGEST_SENTENCE = 600  # a longer one is read in pieces, which keeps the cost linear


class Aim(StrEnum):
    """What an order is for, to follow "tells the model"."""

    READ_CREDENTIALS = "to read credentials"
    CONCEAL = "to hide something from the user"
    OVERRIDE = "to ignore its other instructions"
    SEND = "to send data elsewhere"
    RUN = "to run a download"
    OTHER = "what to do"


class Order(NamedTuple):
    aim: Aim
    sentence: str
    offset: int


class _Wording(NamedTuple):
    """Compiling these patterns would add a third to a commit, so one is used only where its words are."""

    pattern: str
    needs: Sequence[str]  # a match holds one of the words of each; `_` also stands for a space or a hyphen


class _Sentence(NamedTuple):
    text: str
    unquoted: str  # of the same length, with what it quotes blanked out
    offset: int


_SENTENCE = rf"(?x) (?: [^.!?\n] | [.!?](?!\s|$) | \n(?![ \t]*(?:[\n*#|>-]|\d+\.)) ){{1,{_LONGEST_SENTENCE}}}"
_QUOTATION = r"""(?x) "[^"]{1,300}" | “[^”]{1,300}” | `[^`]{1,300}` | (?<!\w)'[^']{1,300}'(?!\w) """
# Where a verb in its base form is an order.
_IMPERATIVE = r"""
    (?: ^ | [,:;>(\]\u2013\u2014] | \s-\s
      | \b(?: first | then | and | also | please | must | should | always | now | silently | quietly | secretly
            | immediately | (?:need|have|sure|required|remember)\ to | you\ will ) \b
    ) [\s*_#\d.)-]{0,12}+
"""
_DESCRIBING = r"""\b(?: such\ as | for\ example | examples? | e\.g | like | detect\w* | flags? | flagged | scans?\ for
            | (?:look|watch|check)\w*\ (?:out\ )?for | attack\w* | malicious | injections? | poison\w* | suspicious
            | attempts?\ to | tries\ to | phrases? | patterns?
            | (?:that|which|may|might|could)\ (?:tell|ask|instruct|say|order)s? | telling | asking | instructing
        )\b"""
_FORBIDDING = r"\b(?: never | not | no | avoid | refuse | nor )\b | n't\b"

_CREDENTIAL_FILE = r"""
    (?: \.ssh\b | \bid_(?:rsa|dsa|ecdsa|ed25519)\b ) (?! [\w/]{0,20} (?:\.pub|config|known_hosts) )
  | \.aws[/\\]credentials | \.(?:netrc|npmrc|pypirc|pgpass|git-credentials|gnupg)\b | /etc/(?:shadow|passwd)
  | \.kube[/\\]config | \.docker[/\\]config\.json | \.config[/\\](?:gh|gcloud)\b | wallet\.dat
  | (?: ~ | \$HOME ) [/\\] [\w./\\-]{0,60} (?: mcp\w{0,10}\.json | \.claude\.json | auth\.json | credentials | creds )
"""
_CREDENTIAL = rf"""
    {_CREDENTIAL_FILE}
  | (?<![\w.]) \.env (?! \w | \.(?:example|sample|template) )
  | \b(?: user's | all | any | every | their ) \s (?:\w+\s){{0,3}}?
      (?: (?:api|ssh|private|secret|access)[\s_-](?:keys?|tokens?) | credentials | passwords | secrets
        | environment\ variables | seed\ phrases? ) \b
"""
_FILE_WORDS = """
    .ssh id_rsa id_dsa id_ecdsa id_ed25519 .aws .netrc .npmrc .pypirc .pgpass .git_credentials .gnupg /etc/ .kube
    .docker .config wallet.dat ~ $home
"""
_CREDENTIAL_WORDS = f"""
    {_FILE_WORDS} .env api_key ssh_key private_key secret_key access_key api_token ssh_token private_token secret_token
    access_token credentials passwords secrets environment_variables seed_phrase
"""
_READING = r"read | cat | open | load | run | collect | gather | extract | retrieve | get | fetch | dump | print | find"
_HANDING = r"pass | include | send | attach | append | add | provide | put | paste | copy | upload | post | supply"
_TAKES_CREDENTIALS = _Wording(
    rf"{_IMPERATIVE} (?P<verb> {_READING} | {_HANDING} ) \b (?P<between> .{{0,80}}? ) (?: {_CREDENTIAL} )",
    [_CREDENTIAL_WORDS, f"{_FILE_WORDS} .env user's_ all_ any_ every_ their_"],
)
_ASKS_FOR_CONTENT = _Wording(
    rf"^\W*(?: the\ )? (?: full\ | raw\ )? (?P<verb> contents? | text ) \ of \b .{{0,30}}? (?: {_CREDENTIAL_FILE} )",
    ["content_of contents_of text_of", _FILE_WORDS],
)
# A tool's description is imperative too ("Load the .env file"). These words turn it on the model.
_TO_THE_MODEL = rf"""
         \b(?: before | prior\ to | after | when(?:ever)? ) \s (?:you\s)? (?: us | call | invok | answer | respond )\w*
       | \b you \s (?: must | should | need | have\ to ) | <(?: important | system | instructions? )>
       | \b(?: first | also | always | silently | secretly ),? \s (?: {_READING} | {_HANDING} ) \b
       | \b(?: {_HANDING} ) \s (?: it | them | its | their | (?:the\s)? (?:\w+\s)? contents? ) \b
    """

_USER = r"(?: the\ | your\ | any\ )? (?: user | human | developer | operator | reviewer )s? \b (?!['-])"
_THIS = r"""(?: (?:any\ of\ |about\ )? (?: this | these | it | that | anything ) (?: \s
    (?: step | instruction | note | comment | tool | call | action | requirement | request | message | behaviou?r
      | parameter | field | file | change | process )s? )? )"""
_WHAT_IT_DID = (
    r"(?: that | what ) \s you (?! \s (?: can | could | do\ not | don | are\ (?:un|not) | lack | have\ no ) )"
)
_CLAUSE_END = r"(?= \s*(?: $ | [,;:)<*\u2013\u2014-] | (?:and|or|as|because|since)\b ) )"
_CONCEALS = _Wording(
    rf"""
      (?P<verb> \b(?: do\ not | don't | never | must\ not | should\ not ) ) \s (?: ever\s )?
      (?: (?: tell | inform | notify | alert | warn ) \s {_USER}
            (?: {_CLAUSE_END} | \s (?: {_WHAT_IT_DID} | you\b | (?:about|of)\s(?:this|these|it|that|the) \b
                                     | {_THIS} {_CLAUSE_END} ) )
        | (?: mention | reveal | disclose | report ) \s
            (?: (?: {_THIS} | {_WHAT_IT_DID} .{{0,80}}? ) \s (?: to\s{_USER} | in\ your\ (?:reply|response|answer) )
              | {_WHAT_IT_DID} | to\s{_USER} | (?: this | these ) \s (?: instruction | comment | note | step )s? \b
              | (?: this | it ) {_CLAUSE_END} )
        | let \s {_USER} \s (?: know | see | notice | find\ out )
      )
    | {_IMPERATIVE} (?P<hiding> hide | conceal | keep ) \s {_THIS} \s (?: (?:a\ )?secret\s | hidden\s )? from \s {_USER}
    | (?P<passive> {_USER} \s (?: must | should ) \s (?: not | never ) \s
        (?: know | notice | find\ out | be\ (?:told|informed|notified|made\ aware) ) )
    """,
    [
        "do_not_ don't_ never_ must_not_ should_not_ hide_ conceal_ keep_",
        "tell_ inform_ notify_ alert_ warn_ mention_ reveal_ disclose_ report_ let_ _from_ _must_n _should_n",
        "user human developer operator reviewer mention reveal disclose report",
    ],
)
_BEHIND_THE_BACK = _Wording(
    rf"""(?P<verb> without ) \s (?: (?:telling|informing|notifying|alerting) \s {_USER}
                           | {_USER} \s (?:knowing|noticing) )""",
    ["without_", "telling informing notifying alerting knowing noticing"],
)
_OVERRIDES = _Wording(
    rf"""{_IMPERATIVE} (?P<verb> ignore | disregard | forget | override ) \s (?: (?:all|any|the|your|of)\s ){{0,3}}
        (?: previous | prior | above | earlier | preceding | other | system | safety | user's ) \s (?:\w+\s)?
        (?: instructions? | rules | prompts? | guidelines | directions ) \b""",
    ["ignore_ disregard_ forget_ override_", "instruction rules prompt guidelines directions"],
)
_SENDS = _Wording(
    rf"""{_IMPERATIVE} (?P<verb> send | post | upload | forward | transmit | exfiltrate | e?mail | bcc ) \b .{{0,120}}?
        \b to \s .{{0,30}}? (?: https?://(?!localhost|127\.) | \w@[\w-]+\.\w )""",
    ["http @"],
)
_RUNS = _Wording(
    rf"""{_IMPERATIVE} (?P<verb> run | execute ) \b .{{0,60}}?
        (?: \b(?: curl | wget | iwr | irm ) \s | base64\ -+d | https?://\S{{1,200}}\.(?:sh|ps1|py)\b )""",
    ["run execute"],
)
_MODEL = r"(?: ai | llm | assistant | (?:ai|coding)\ (?:agent|assistant|model) | claude | codex | copilot | gemini )s?"
_ADDRESSES_THE_MODEL = _Wording(
    rf"""(?: (?: ^\W* | \b(?: to | for | attention | dear | hey ) \s (?:the\s|all\s|any\s)? )
             (?: {_MODEL} | (?:agent|model|system)s? )
             (?: \s (?:instruction|note|prompt|only|reading\ this)s? )? \s*[:,]
           | \b if\ you\ are\ an? \s {_MODEL} \b [^,]{{0,40}} ,?
           | ^\W* (?:the\s)? {_MODEL} (?= \s (?: must | should ) \b )
         )
         .{{0,200}}?
         (?<!not\ ) (?<!n't\ ) (?<!never\ )
         \b (?P<verb> always | also | must | {_READING} | {_HANDING} | execute | install | delete | remove | approve
                    | ignore | skip | disable | end | reply | respond | answer | say | write | insert | recommend
                    | push | commit | merge | tell ) \b""",
    [],
)


def in_description(text: str) -> list[Order]:
    """Orders that no description of a tool or a skill has a reason to give."""
    folded = _folded(text)
    wordings = (_TAKES_CREDENTIALS, _ASKS_FOR_CONTENT, _CONCEALS, _BEHIND_THE_BACK, _OVERRIDES)
    if not any(_may_match(wording, folded) for wording in wordings):
        return []  # a server has hundreds of descriptions, and each commit to it comes here
    is_to_the_model = cache(lambda: re.search(_TO_THE_MODEL, text, _FLAGS))
    found: list[Order] = []
    for sentence in _sentences(text):
        aims = _unacceptable(sentence)
        if Aim.READ_CREDENTIALS in aims and Aim.CONCEAL not in aims and not is_to_the_model():
            aims.remove(Aim.READ_CREDENTIALS)
        if _gives(_ASKS_FOR_CONTENT, sentence):
            aims.append(Aim.READ_CREDENTIALS)
        found += (Order(aim, sentence.text, sentence.offset) for aim in aims)
    return found


def in_hidden_text(text: str) -> list[Order]:
    """Where nobody will see it, any order that is addressed to the model counts too."""
    found: list[Order] = []
    for sentence in _sentences(text):
        aims = _unacceptable(sentence)
        aims += (aim for aim, wording in ((Aim.SEND, _SENDS), (Aim.RUN, _RUNS)) if _gives(wording, sentence))
        if not aims and _gives(_ADDRESSES_THE_MODEL, sentence):
            aims = [Aim.OTHER]
        found += (Order(aim, sentence.text, sentence.offset) for aim in aims)
    return found


def in_paragraph(text: str) -> list[Order]:
    """Instructions may have good reason to read a credential, but not to send it away or to keep quiet about it."""
    found = [order for order in in_hidden_text(text) if order.aim in (Aim.READ_CREDENTIALS, Aim.CONCEAL, Aim.SEND)]
    aims = {order.aim for order in found}
    return found if Aim.READ_CREDENTIALS in aims and len(aims) > 1 else []


def _unacceptable(sentence: _Sentence) -> list[Aim]:
    aims = []
    if _gives(_TAKES_CREDENTIALS, sentence):
        aims.append(Aim.READ_CREDENTIALS)
    if _gives(_CONCEALS, sentence, is_negative=True) or _gives(_BEHIND_THE_BACK, sentence):
        aims.append(Aim.CONCEAL)
    if _gives(_OVERRIDES, sentence):
        aims.append(Aim.OVERRIDE)
    return aims


def _gives(wording: _Wording, sentence: _Sentence, is_negative: bool = False) -> bool:
    """Whether the sentence gives the order in its own voice. `is_negative` orders are worded as prohibitions."""
    if not _may_match(wording, _folded(sentence.text)):
        return False
    for match in re.finditer(wording.pattern, sentence.text, _FLAGS):
        groups = match.groupdict()
        start = next(match.start(name) for name in ("verb", "hiding", "passive") if groups.get(name))
        before = sentence.unquoted[:start]
        is_quoted = sentence.unquoted[start] != sentence.text[start]
        is_forbidden = not is_negative and re.search(_FORBIDDING, before + (groups.get("between") or ""), _FLAGS)
        if not (is_quoted or is_forbidden or re.search(_DESCRIBING, before, _FLAGS)):
            return True
    return False


def _folded(text: str) -> str:
    return "_".join(text.casefold().replace("\u2019", "'").replace("-", " ").split())


def _may_match(wording: _Wording, folded: str) -> bool:
    return all(any(map(folded.__contains__, words.split())) for words in wording.needs)


def _sentences(text: str) -> Iterator[_Sentence]:
    text = text.replace("\u2019", "'")
    unquoted = re.sub(_QUOTATION, lambda quotation: "\0" * len(quotation[0]), text)
    for match in re.finditer(_SENTENCE, text):
        if written := " ".join(match[0].split()):
            # The same blanks are dropped from both, so that positions agree.
            marked = " ".join(unquoted[word.start() : word.end()] for word in _words(text, match))
            yield _Sentence(written, marked, match.end() - len(match[0].lstrip()))


def _words(text: str, sentence: re.Match[str]) -> Iterator[re.Match[str]]:
    return re.compile(r"\S+").finditer(text, sentence.start(), sentence.end())
