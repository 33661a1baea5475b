"""Credentials that have no name, and are told by their place in a command or a call."""

import re
from collections.abc import Iterator

from agentguard.secrets.hits import Candidate
from agentguard.secrets.keywords import PASSWORD_LABELS
from agentguard.secrets.names import KEY, PASSWORD, SECRET

_WORD = rb"""\\?["']?([^\s"'`\\]{6,200})"""
_STRING = rb"""\s{0,20}b?\\?["']([^\s"'\\]{6,200})\\?["']"""
_OPTIONS = rb"[^\n|;]{0,160}? "
_SECOND_ARGUMENT = rb"[^\n(),]{1,80}," + _STRING
_THIRD_ARGUMENT = rb"[^\n(),]{1,200}," + _SECOND_ARGUMENT
_AFTER_PAYLOAD = rb"\s{0,20}(?:\{[^{}]{0,200}\}|[^\n(),{}]{1,80})," + _STRING
_BASIC_PAIR = rb"""b?\\?["'`][\w.@-]{1,80}:([^\s"'`\\:]{6,200})\\?["'`]\)"""
_ACCOUNT = rb"""\** {1,4}`?[\w.+@-]{2,80}`? / `?([^\s"'`\\]{6,200}?)[`.,)]{0,2}(?:\s|\Z)"""  # Login: user / password
_USER_AND_WORD = rb"""[ =",]{0,4}\\?["']?(?:[^\s:"']{0,80}:|(?=[\w+/=-]{20,200}:[\s"']))([^\s:"'`\\]{6,200})"""
# By the keyword that the scanner saw: what follows it, up to and with the password.
_AFTER = {
    b" -u ": _USER_AND_WORD,
    b"--user": _USER_AND_WORD,
    b"mysql": _OPTIONS + b"-p" + _WORD,
    b"sshpass": rb" -p ?" + _WORD,
    b"redis-cli": _OPTIONS + b"-a " + _WORD,
    b"mongosh": _OPTIONS + b"-p " + _WORD,
    b"sqlcmd": _OPTIONS + b"-P " + _WORD,
    b"ldapsearch ": _OPTIONS + b"-w " + _WORD,
    b"mosquitto_": _OPTIONS + b"-P " + _WORD,
    b"rabbitmqctl ": rb"(?:add_user|change_password) \S{1,80} " + _WORD,
    b" login -": _OPTIONS + b"-p " + _WORD,
    b"htpasswd -": rb"\w{0,3}b\w{0,3} (?:\S{1,100} ){1,2}?" + _WORD + rb"""\\?["']?\s*(?:\n|\Z|&&|>|\|)""",
    b"smbclient ": _OPTIONS + rb"""-U ["']?[\w\\/.-]{1,80}%""" + _WORD,
    b"sqlplus ": rb"""(?:-\w )?\w{1,40}/([^\s"'`@]{6,100})@""",
    b"SecureString ": rb"(?:-String)?" + _STRING,
    b"IDENTIFIED ": rb"(?:WITH \w+ )?BY" + _STRING,
    b"identified by": _STRING,
    b"login(": _SECOND_ARGUMENT,
    b"Auth(": rb'(?:"", )?' + _SECOND_ARGUMENT,  # Go's PlainAuth starts with an empty identity
    b"basic_auth(": rb"[^\n(),]{1,80},(?: Some\()?" + _STRING,
    b"auth=(": _SECOND_ARGUMENT,
    b"Credential(": _SECOND_ARGUMENT,
    b"Credentials(": _SECOND_ARGUMENT,
    b"getConnection(": _THIRD_ARGUMENT,
    b"new PDO(": _THIRD_ARGUMENT,
    b"new mysqli(": _THIRD_ARGUMENT,
    b"mysqli_connect(": _THIRD_ARGUMENT,
    b"mysql.connect(": _THIRD_ARGUMENT,
    b"new Sequelize(": _THIRD_ARGUMENT,
    b"btoa(": _BASIC_PAIR,
    b"b64encode(": _BASIC_PAIR,
    b"Buffer.from(": _BASIC_PAIR + rb"""\.toString\(\\?["']base64""",
    b"_superuser(": _THIRD_ARGUMENT,
    b"create_user(": _THIRD_ARGUMENT,
    b"set_password(": _THIRD_ARGUMENT,
    b"crypt.hash": rb"(?:Sync)?\(" + _STRING,
    b"hashpw(": _STRING,
    b"NCRYPTED PASSWORD ": _STRING,
    b"ncrypted password ": _STRING,
    b"ogin:": _ACCOUNT,
    b"redentials:": _ACCOUNT,
}
# The same, where it is a key that follows.
_KEY_AFTER = {
    b"jwt.sign(": _AFTER_PAYLOAD,
    b"jwt.encode(": _AFTER_PAYLOAD,
    b"jwt.verify(": _SECOND_ARGUMENT,
    b"jwt.decode(": _SECOND_ARGUMENT,
    b"createHmac(": _SECOND_ARGUMENT,
    b"hmac.new(": _STRING,
    b"Fernet(": _STRING,
    b"cookieParser(": _STRING,
    b"wandb login ": _WORD,
    b"vault login ": _WORD,
    b"operator unseal ": _WORD,
    b"sonar.login": rb"""["']?[=:, ]{1,3}""" + _WORD,
}
_ECHOED = rb"""echo (?:-n )?["']?([^\s"']{6,200})["']? \Z"""
_BEFORE = {
    b"@tcp(": rb"""\w:([^\s"'`]{6,100})\Z""",
    b"chpasswd": rb"""echo ["']?[\w.-]{1,40}:([^\s"']{6,200})["']? ?\| ?(?:sudo )?\Z""",
    b"| docker login": _ECHOED,
    b"| sudo -S": _ECHOED,
}
_AFTER_LABEL = r"""\** ?(?::|：|=|是|为|は)\** {0,4}["'`]?([!#-&*-;?-Z^_a-z~=]{6,200}+)(?<![.,;])(?![(<\[{\\])"""  # noqa: RUF001

_LOGIN_PAIR = rb"""(?x)
    [^\n/]{0,60}? (?: with | as | us(?:e|ing) | is | (?<!\d): | \xef\xbc\x9a ) \** [ ]{0,3} `?
    (?P<user> [A-Za-z][\w.+@-]{1,60} ) `? (?: / | [ ]/[ ] ) `?
    (?P<password> [^\s/"'`\\]{6,60}? ) [`.,;)|]{0,2} (?: \s | \Z | \\n )
"""


def login_pair(data: bytes, _start: int, end: int) -> Iterator[Candidate]:
    """A note such as "sign in with admin/PASSWORD"."""
    if match := re.compile(_LOGIN_PAIR).match(data, end - data.endswith(b":", 0, end)):
        yield Candidate(*match.span("password"), PASSWORD)


def argument(data: bytes, start: int, end: int) -> Iterator[Candidate]:
    keyword = data[start:end]
    if keyword in _BEFORE:
        match = re.compile(_BEFORE[keyword]).search(data, max(start - 220, 0), start)
    else:
        match = re.compile(_AFTER.get(keyword) or _KEY_AFTER[keyword]).match(data, end)
    if match:
        yield Candidate(*match.span(1), SECRET if keyword in _KEY_AFTER else PASSWORD)


def labelled(data: bytes, start: int, end: int) -> Iterator[Candidate]:
    """A value after a word for password or key in a language other than English."""
    if match := re.compile(_AFTER_LABEL.encode()).match(data, end):
        yield Candidate(*match.span(1), PASSWORD if data[start:end].decode() in PASSWORD_LABELS else KEY)
