"""The syntax that ties a value to a name, in programs, config files, commands and prose.

Every pattern here is in verbose form, so a space that counts is written `[ ]`. Text is bytes read as Latin-1.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple


class Link(NamedTuple):
    openers: str  # the characters that it can start with, so that few patterns are ever compiled
    pattern: str  # from there to the start of the value


_QUOTE = r"""(?: [rbufL@$] \#? )? (?= ["'`] )"""  # a string's prefix, as in b"v" and r#"v"#
_LOOKS_UP = r"""
    [\w.]* (?i: get | read | load | fetch | find | hash | decrypt | compile | lookup | uuid | import | require | resolve
              | validate | md5 | sha\d )
    | is[A-Z_]
"""
_CONVERTS = r"[\w.]{1,30} \.GetBytes | \w{1,30} \(\) \.encode"
_WRAPPER = rf"""
    (?: new[ ] | \[\] )?
    (?: {_CONVERTS} | (?! {_LOOKS_UP} ) [\w.:]{{0,40}} (?: <\w+> )? )
    \( \s* (?: default= )?
"""
_SAME_CALL = r"(?: [^\n;(){}] | \)\.\w+\( ){0,100}?"

# name = v, name: v, ${name:-v}, and a value on the next line or in a YAML block
_ASSIGNMENT = r"""
    (?: :{2,3}= | :[=-]?(?!\?) | => | ={1,3} | [?+.]= | <- | !==? ) \** [ \t]*
    (?: [&!][\w!]+ [ ]+ (?=[^\s#]) )?                                   # a YAML anchor or tag
    (?: (?: [|>][-+]? | \\ | \#[ ][^\n]* )? \r?\n [ \t]+ (?:-[ ])? )?   # on to the next line
"""
# name = Secret("v"), name = ["v"], name = b"v", $name = ConvertTo-SecureString "v"
_WRAPPED = rf"""
    [:=][=>]? \s*
    (?: {_WRAPPER} | [\[{{] \s* | ConvertTo-SecureString[ ] (?:-String[ ])? )?
    {_QUOTE}
"""
# name: Type = "v", name[] = "v", Name { get; } = "v", name string = "v"
_TYPED = rf"""
    (?: :[\w\[\]<>&'.?| ]{{1,40}} | \[\d*\][ ]? | \{{[\w; ]+\}}[ ] | (?:As[ ])? [sS]tring [ ]+ )
    = \s* (?:{_WRAPPER})? {_QUOTE}
"""
# env.name || "v", fetch("name") { "v" }, var("name").unwrap_or("v")
_FALLBACK = rf"""
    (?: (?: \|\|=? | \?[?:]=? | or | \{{ | \|[ ]?default\(? ) \s*
      | \. (?: unwrap_or\w* | or\w+ | default | equals ) \( \s* (?: \|_?\|[ ] )?
    ) {_QUOTE}
"""
_FALLBACK_ON_NEXT_LINE = rf"\s+ (?: \|\| | \?[?:] | (?:\)[ ])? or ) [ ] {_QUOTE}"
# name = other || "v", name = getenv("OTHER", "v")
_FALLBACK_OF_OTHER = rf"""
    [:=] [^\n,;]{{1,60}}?
    (?: \|\| | \? | [ ]or | [ ]else | \|[ ]default | (?i:env|get) [\w.]* \( ["']\w+["'] , )
    \s* {_QUOTE}
"""
# name: string().default("v"), name = Field(title="t", default="v")
_FIELD_DEFAULT = rf"""
    [:=] [ ]? [\w.]+ \( {_SAME_CALL}
    (?: \)\.default\( | ,[ ]? (?:default|value) [ ]?[=:][ ]? ) {_QUOTE}
"""
# option("name", type=str, default="v")
_OPTION_DEFAULT = rf"{_SAME_CALL} (?: envD | \bd ) efault (?:_value|Value)? [ ]?[=:][ ]? {_QUOTE}"
# name=${1:-v}, name: ${OTHER:v}. In ${env:OTHER}, a word in lower case says where to look.
_SHELL_DEFAULT = r"""[:=] [ ]? ["']? \$\{ (?: \w+:?- | \w+:= | [A-Z][A-Z\d_]{5,} : (?![?+]) )"""
# name() { return "v" }, name = () => "v", name by lazy { "v" }
_GETTER = rf"""
    (?: (?:[:=][ ]?)? \( (?:self|cls)? \) (?: [\w :>-]{{0,20}}? [:{{] \s* return[ ] | [ ]=>[ ] )
      | by[ ]lazy[ ]\{{ \s*
    ) {_QUOTE}
"""
# [name, setName] = useState("v")
_REACT_STATE = rf",[ ]set\w+\] [ ]=[ ] [\w.<>]+ \( {_QUOTE}"
# <name>v</name>, <key>name</key><string>v</string>, <td>name</td><td>v</td>
_MARKUP = r"""
    > \s* (?: <!\[CDATA\[ | <value> )?
    | (?: </\w+> :? \s* ){1,2} (?: < (?:string|value|td|dd|code) \b [^<>]{0,40} > ){0,2}
"""
# name="name" value="v", and a `value:` or `default =` a little below the name
_VALUE_FIELD = r"""
    [,:]? [ ]? \{? \s*
    (?:                                     # other fields or comments between the two
        (?: ["']? (?i: type | description | sensitive | secret | noecho | required | help | enabled | sync | scope
                     | label | title ) ["']? [ ]? [ =:]
          | \#[ ] )
        (?: (?!\w\() [^\n] ){0,100}? \s+
    ){0,3}
    ["']? (?i: value | default | defaultValue | content | secret_string | ParameterValue ) ["']? \s* [:=] [ ]*
"""
_RARE_QUOTES = r"""
    <<< [ ]?                                # a shell's here-string
    | = [ ]? \[\[ (?= [\w+/=-]+ \]\] )      # Lua
    | , [ ]? << (?=")                       # Erlang
"""
# find("name").fill("v"), in a script that drives a browser
_FORM_INPUT = rf"\. (?: fill | type | send_keys | sendKeys | pressSequentially ) \( {_QUOTE}"
_SEPARATOR = r"""
    \| [ ]*                                                     # a table's cell
    | (?: -> | - | \xe2\x80[\x93\x94] | \xe2\x86\x92 ) [ ]      # dashes and arrows
    | \xef\xbc\x9a [ ]?                                         # a full-width colon
    | (?: --body | --value | -Value | -[bw] ) [ ]               # set name --body v
    | \\ \s+                                                    # a command that goes on in the next line
"""
_LINKS = (
    Link(":=?+.<!", _ASSIGNMENT),
    Link(":=", _WRAPPED),
    Link(":[{sSA", _TYPED),
    Link("|?o.{", _FALLBACK),
    Link("\r\n", _FALLBACK_ON_NEXT_LINE),
    Link(":=", _FALLBACK_OF_OTHER),
    Link(":=", _FIELD_DEFAULT),
    Link(",ed", _OPTION_DEFAULT),
    Link(":=", _SHELL_DEFAULT),
    Link("(:=b", _GETTER),
    Link(",", _REACT_STATE),
    Link("<>", _MARKUP),
    Link(",{:\r\nvVcdt", _VALUE_FIELD),
    Link("<=,", _RARE_QUOTES),
    Link(".", _FORM_INPUT),
    Link("|-\\\xe2\xef", _SEPARATOR),
)

# These also depend on what stands before the name.
_FIRST_ARGUMENT = rf"\( \s* {_QUOTE}"
_NEXT_ARGUMENT = rf", \s* (?: default [ ]?[=:][ ]? )? {_QUOTE}"
_OPENS_A_PAIR = r"""
    (?: \( \s* (?:&\w+,[ ])? | "String",[ ] | ^ | \n )  # the name is the first argument
    \\? ["'] (?: \# | \w*\[\w+= ["']? )? [\w.:]* \Z     # perhaps inside a CSS selector
"""
_SECOND_OF_TWO = rf""":?=[ ] \(? ["'] [^"'\n]{{0,80}} ["'] ,[ ] {_QUOTE}"""  # user, name = "u", "v"
_ELEMENT = r"""
    (?: \s+ [\w:-]+ = ["'] [^"'<>]{0,80} ["'] ){0,4}?   # other attributes
    (?: \s+ (?:\w+:)? (?:value|content) = | > \s* (?:<value>)? )
"""
_OWN_LINE = r"""
    (?: : | =[ ]?["']{3} )? \** \s* \n [ ]* (?: ```\w*\s+ | -[ ] )?
    (?= [`"']? [\w+/.~-]+ =* [`"']{0,3} \r? (?:\n|\Z) )
"""
_NEXT_LIST_ITEM = r"\s+ -[ ]"

_SENTENCE = r"""
    (?: [ (] [\w ()'/,-]{0,50}? )??                     # "for staging"
    (?: [ ] (?:is|was|to|be|now|use|reads) :? | :\** | [ ]?= | [ ]- )
    [ ]{1,4} \**
"""

# Where the value comes first: a piece of text that must be there, and the pattern.
_VALUE_FIRST = (
    ("value", r"""value["']? [ ]?[:=][ ]* (\S+?) ,? \s+ (?:WHERE[ ])? ["']?(?:name|key)["']? [ ]?[:=][ ]* ["']? \Z"""),
    (" | ", r"(?: echo[ ] (?:-n[ ])? | printf[ ] (?:\S+[ ])? ) (\S+) [ ]\|[ ] [\w -]{1,40} [ ] \Z"),
    ("forHTTP", r"""Value\( ( \S+ | "\w+[ ]\S+" ) ,[ ]forHTTPHeaderField:[ ]" \Z"""),
    (" as ", r"""(?<!\S) (\S{8,}) [ ]as[ ] (?:the|your|my|our|an?) [ ] (?:[\w-]+[ ]){0,2} [`"']? \Z"""),
)

SURE, LOOSE = True, False


@cache
def _verbose(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.VERBOSE)


def after_name(lead: str, name: str, text: str) -> Iterator[tuple[int, bool]]:
    """Where the value may start in the text after a name, and whether the syntax surely ties the two."""
    closed = len(text) - len(text.lstrip("\"'`])}*"))
    at = len(text) - len(text[closed:].lstrip(" \t"))
    opener = text[at : at + 1]
    for openers, pattern in _LINKS:
        if opener in openers and (link := _verbose(pattern).match(text, at)):
            yield link.end(), SURE
    if opener == "(" and not _verbose(_LOOKS_UP).match(name) and (link := _verbose(_FIRST_ARGUMENT).match(text, at)):
        yield link.end(), SURE
    if opener == "," and (link := _verbose(_NEXT_ARGUMENT).match(text, at)):
        # In a list that is neither options nor arguments, the next item may be only the next item.
        yield link.end(), name[0] == "-" or bool(_verbose(_OPENS_A_PAIR).search(lead[-60:]))
    elif opener in (",", ";"):
        yield at + 1, name.isupper() and lead[-1:] in "\n,;"
    if opener in ":=" and lead.endswith(", ") and (link := _verbose(_SECOND_OF_TWO).match(text, at)):
        yield link.end(), SURE
    if "<" in lead and opener != ">" and (link := _verbose(_ELEMENT).match(text, closed)):
        yield link.end(), SURE
    if opener in ":=\r\n" and (link := _verbose(_OWN_LINE).match(text, at)):
        yield link.end(), LOOSE
    if name[0] == "-" and opener in "\r\n" and (link := _verbose(_NEXT_LIST_ITEM).match(text, at)):
        yield link.end(), SURE
    if at > closed and opener not in ":=":  # ENV name v, --name v, password v
        yield at, SURE


def in_sentence(text: str) -> int | None:
    """Where the value starts in "the password for staging is v"."""
    link = _verbose(_SENTENCE).match(text, len(text) - len(text.lstrip("\"'`*")))
    return link.end() if link else None


def before_name(lead: str) -> int | None:
    """Where in `lead` the value starts, if it comes first."""
    for sign, pattern in _VALUE_FIRST:
        if sign in lead and (link := _verbose(pattern).search(lead)):
            return link.start(1)
    return None
