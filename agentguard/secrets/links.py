"""The syntax that ties a value to a name, in programs, config files, commands and prose."""

import re
from collections.abc import Iterator

_QUOTE = r"""(?:[rbufL@$]#?)?(?=["'`])"""
_LOOKS_UP = (
    r"[\w.]*(?i:get|read|load|fetch|find|hash|decrypt|compile|lookup|uuid|import|require|resolve"
    r"|validate|md5|sha\d)|is[A-Z_]"
)
_CONVERTS = r"[\w.]{1,30}\.GetBytes|\w{1,30}\(\)\.encode"
_WRAPPER = rf"(?:new |\[\])?(?:{_CONVERTS}|(?!{_LOOKS_UP})[\w.:]{{0,40}}(?:<\w+>)?)\(\s*(?:default=)?"
_OPERATOR = r"(?::[=-]?(?!\?)|=>|={1,3}|[?+]=|<-|!==?)\**[ \t]*"
_TYPE = r"(?::[\w\[\]<>&'.?| ]{1,40}|\[\d*\] ?|\{[\w; ]+\} |(?:As )?[sS]tring +)"
_METHOD = r"\.(?:unwrap_or\w*|or\w+|default|equals)\(\s*(?:\|_?\| )?"
_RETURNS = r"(?:[\w :>-]{0,20}?[:{]\s*return | => )"
_FIELD_NAMES = "type|description|sensitive|secret|noecho|required|help|enabled|sync|scope|label|title"
_OTHER_FIELD = rf"""(?:["']?(?i:{_FIELD_NAMES})["']? ?[ =:]|# )(?:(?!\w\()[^\n]){{0,100}}?\s+"""
_SAME_CALL = r"(?:[^\n;(){}]|\)\.\w+\(){0,100}?"
_VALUE_FIELD = r"""["']?(?i:value|default|defaultValue|content|secret_string|ParameterValue)["']?"""
# Each link has the characters that it can start with, so that few are ever compiled.
_LINKS = (
    # name = v, name: v, ${name:-v}, and a value on the next line or in a YAML block
    (":=?+<!", _OPERATOR + r"(?:[&!][\w!]+ +(?=[^\s#]))?(?:(?:[|>][-+]?|\\|# [^\n]*)?\r?\n[ \t]+(?:- )?)?"),
    # name = Secret("v"), name = ["v"], name = b"v", $name = ConvertTo-SecureString "v"
    (":=", rf"[:=][=>]?\s*(?:{_WRAPPER}|[\[{{]\s*|ConvertTo-SecureString (?:-String )?)?{_QUOTE}"),
    # name: Type = "v", name string = "v", name[] = "v", Name { get; } = "v"
    (":[{sSA", rf"{_TYPE}=\s*(?:{_WRAPPER})?{_QUOTE}"),
    # env.name || "v", var("name").unwrap_or("v"), fetch("name") { "v" }
    ("|?o.{", rf"(?:(?:\|\|=?|\?[?:]=?|or|\{{|\| ?default\(?)\s*|{_METHOD}){_QUOTE}"),
    # the same, with the operator on the next line
    ("\r\n", rf"\s+(?:\|\||\?[?:]|(?:\) )?or) {_QUOTE}"),
    # name = other || "v", name = getenv("OTHER", "v")
    (":=", rf"""[:=][^\n,;]{{1,60}}?(?:\|\||\?| or| else|\| default|(?i:env|get)[\w.]*\(["']\w+["'],)\s*{_QUOTE}"""),
    # name: string().default("v"), name = Field(title="t", default="v"), option("name", type=str, default="v")
    (":=", rf"[:=] ?[\w.]+\({_SAME_CALL}(?:\)\.default\(|, ?(?:default|value) ?[=:] ?){_QUOTE}"),
    (",ed", rf"{_SAME_CALL}(?:envD|\bd)efault(?:_value|Value)? ?[=:] ?{_QUOTE}"),
    # name=${1:-v}, name: ${OTHER:v}. In ${env:OTHER}, a word in lower case says where to look.
    (":=", r"""[:=] ?["']?\$\{(?:\w+:?-|\w+:=|[A-Z][A-Z\d_]{5,}:(?![?+]))"""),
    # name() { return "v" }, name = () => "v", name by lazy { "v" }
    ("(:=b", rf"(?:(?:[:=] ?)?\((?:self|cls)?\){_RETURNS}|by lazy \{{\s*){_QUOTE}"),
    # [name, setName] = useState("v")
    (",", rf", set\w+\] = [\w.<>]+\({_QUOTE}"),
    # <name>v</name>, <key>name</key><string>v</string>, <td>name</td><td>v</td>
    ("<>", r">\s*(?:<!\[CDATA\[|<value>)?|(?:</\w+>:?\s*){1,2}(?:<(?:string|value|td|dd|code)\b[^<>]{0,40}>){0,2}"),
    # name="name" value="v", and a `value:` or `default =` a little below the name
    (",{:\r\nvVcdt", rf"[,:]? ?\{{?\s*(?:{_OTHER_FIELD}){{0,3}}{_VALUE_FIELD}\s*[:=] *"),
    # name <<< v, name = [[v]] in Lua, {name, <<"v">>} in Erlang
    ("<=,", r"""<<< ?|= ?\[\[(?=[\w+/=-]+\]\])|, ?<<(?=")"""),
    # find("name").fill("v"), in a script that drives a browser
    (".", rf"\.(?:fill|type|send_keys|sendKeys|pressSequentially)\({_QUOTE}"),
    # | name | v |, name -> v, set name --body v, and a command that goes on in the next line
    (
        "|-\\\xe2\xef",
        r"\| *|(?:->|-|\xe2\x80[\x93\x94]|\xe2\x86\x92) |\xef\xbc\x9a ?|(?:--body|--value|-Value|-[bw]) |\\\s+",
    ),
)
_ARGUMENT = rf",\s*(?:default ?[=:] ?)?{_QUOTE}"
_SECOND_OF_TWO = rf""":?= \(?["'][^"'\n]{{0,80}}["'], {_QUOTE}"""  # user, name = "u", "v"
_OPENS_A_PAIR = r"""(?:\(\s*(?:&\w+, )?|"String", |^|\n)\\?["'](?:#|\w*\[\w+=["']?)?[\w.:]*\Z"""
_ELEMENT = r"""(?:\s+[\w:-]+=["'][^"'<>]{0,80}["']){0,4}?(?:\s+(?:\w+:)?(?:value|content)=|>\s*(?:<value>)?)"""
_OWN_LINE = r"(?::|= ?[\"']{3})?\**\s*\n *(?:```\w*\s+|- )?(?=[`\"']?[\w+/.~-]+=*[`\"']{0,3}\r?(?:\n|\Z))"
_SENTENCE = r"(?:[ (][\w ()'/,-]{0,50}?)??(?: (?:is|was|to|be|now|use|reads):?|:\**| ?=| -) {1,4}\**"
_OTHER_SUBJECT = r"(?i)\b(?:id|uuid|hash|sha\w*|commit|digest|checksum|fingerprint|request|trace|version|name|public)\b"
_VALUE_THEN_NAME = r"""value["']? ?[:=] *(\S+?),?\s+(?:WHERE )?["']?(?:name|key)["']? ?[:=] *["']?\Z"""
_VALUE_THEN_COMMAND = r"(?:echo (?:-n )?|printf (?:\S+ )?)(\S+) \| [\w -]{1,40} \Z"
_VALUE_THEN_HEADER = r"""Value\((\S+|"\w+ \S+"), forHTTPHeaderField: "\Z"""
_VALUE_THEN_PROSE = r"""(?<!\S)(\S{8,}) as (?:the|your|my|our|an?) (?:[\w-]+ ){0,2}[`"']?\Z"""

SURE, LOOSE = True, False


def after_name(lead: str, name: str, text: str, name_end: int) -> Iterator[tuple[int, bool]]:
    """Where in `text` the value may start, and whether the syntax leaves no doubt that it is the name's value."""
    closed = len(text) - len(text[name_end:].lstrip("\"'`])}*"))
    at = len(text) - len(text[closed:].lstrip(" \t"))
    opener = text[at : at + 1]
    for openers, pattern in _LINKS:
        if opener in openers and (link := re.compile(pattern).match(text, at)):
            yield link.end(), SURE
    if opener == "(" and not re.match(_LOOKS_UP, name) and (link := re.compile(rf"\(\s*{_QUOTE}").match(text, at)):
        yield link.end(), SURE
    if opener == "," and (link := re.compile(_ARGUMENT).match(text, at)):
        # In a list that is neither options nor arguments, the next item may be only the next item.
        yield link.end(), name[0] == "-" or bool(re.search(_OPENS_A_PAIR, lead[-60:]))
    elif opener in (",", ";"):
        yield at + 1, name.isupper() and lead[-1:] in "\n,;"
    if opener in ":=" and lead.endswith(", ") and (link := re.compile(_SECOND_OF_TWO).match(text, at)):
        yield link.end(), SURE
    if "<" in lead and opener != ">" and (link := re.compile(_ELEMENT).match(text, closed)):
        yield link.end(), SURE
    if opener in ":=\r\n" and (link := re.compile(_OWN_LINE).match(text, at)):
        yield link.end(), LOOSE
    if name[0] == "-" and opener in "\r\n" and (link := re.compile(r"\s+- ").match(text, at)):
        yield link.end(), SURE
    if at > closed and opener not in ":=":  # ENV name v, --name v, password v
        yield at, SURE


def in_sentence(text: str, name_end: int) -> int | None:
    """Where the value starts in "the password for staging is v"."""
    link = re.compile(_SENTENCE).match(text, len(text) - len(text[name_end:].lstrip("\"'`*")))
    return link.end() if link and not re.search(_OTHER_SUBJECT, link[0].replace("_", " ")) else None


def before_name(lead: str) -> int | None:
    """Where in `lead` the value starts, if it comes first."""
    signs = (
        ("value", _VALUE_THEN_NAME),
        ("echo ", _VALUE_THEN_COMMAND),
        ("printf ", _VALUE_THEN_COMMAND),
        ("forHTTP", _VALUE_THEN_HEADER),
        (" as ", _VALUE_THEN_PROSE),
    )
    return next((link.start(1) for sign, pattern in signs if sign in lead and (link := re.search(pattern, lead))), None)
