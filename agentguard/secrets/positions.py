"""Credentials that have no name, and are told by their place in a URL, a command or a call."""

import re
from collections.abc import Iterator

from agentguard.secrets import looks, stand_ins, values
from agentguard.secrets.hits import CONFIDENT, DOUBTFUL, HARMLESS, Hit
from agentguard.secrets.keywords import PASSWORD_LABELS
from agentguard.secrets.names import KEY, PASSWORD, SECRET

_USER_INFO = rb"""://([^\s:/"'`<>]{0,100}):(?!\d{1,5}[/?,])([^\s"'`\\]{1,300}?)@([\w.%\[\]${}-]{1,200}+)(?![^\s"'`/,\\]{0,40}@)"""
_TOKEN_AS_USER = rb"://([\w-]{20,200})(?::|:x-oauth-basic)?@(?:git|bitbucket|dev\.azure)"
_PLAY_HOSTS = (".local", ".test", ".example", ".invalid", "example.com", "example.org", "docker.internal", "localhost")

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
}
_ECHOED = rb"""echo (?:-n )?["']?([^\s"']{6,200})["']? \Z"""
_BEFORE = {
    b"@tcp(": rb"""\w:([^\s"'`]{6,100})\Z""",
    b"chpasswd": rb"""echo ["']?[\w.-]{1,40}:([^\s"']{6,200})["']? ?\| ?(?:sudo )?\Z""",
    b"| docker login": _ECHOED,
    b"| sudo -S": _ECHOED,
}
_AFTER_LABEL = r"""\** ?(?::|：|=|是|为|は)\** {0,4}["'`]?([!#-&*-;?-Z^_a-z~=]{6,200}+)(?<![.,;])(?![(<\[{\\])"""  # noqa: RUF001


def url(data: bytes, at: int) -> Iterator[Hit]:
    if match := re.compile(_TOKEN_AS_USER).match(data, at):
        yield from _judged(match, KEY)
    elif match := re.compile(_USER_INFO).match(data, at):
        user, password, host = (part.decode("latin-1") for part in match.groups())
        plain = re.sub(r"%([2-7][0-9A-F])", lambda escape: chr(int(escape[1], 16)), password)
        is_dummy = password == user or (plain != password and stand_ins.dummy_share(plain) >= 0.5)
        tier = HARMLESS if is_dummy else max(values.judge(it, PASSWORD) for it in (password, plain))
        if not looks.is_random(password):
            is_play = "." not in host or host.startswith(("127.", "0.")) or host.endswith(_PLAY_HOSTS)
            is_play |= password.endswith("1234")
            tier = min(tier, DOUBTFUL) if is_play and tier < CONFIDENT else tier and CONFIDENT
        if tier:
            yield values.hit(*match.span(2), password, PASSWORD, tier)._replace(
                kind="url-password", name="password in a URL"
            )


def argument(data: bytes, start: int, end: int) -> Iterator[Hit]:
    keyword = data[start:end]
    if keyword in _BEFORE:
        match = re.compile(_BEFORE[keyword]).search(data, max(start - 220, 0), start)
    else:
        match = re.compile(_AFTER.get(keyword) or _KEY_AFTER[keyword]).match(data, end)
    if match:
        yield from _judged(match, SECRET if keyword in _KEY_AFTER else PASSWORD)


def labelled(data: bytes, start: int, end: int) -> Iterator[Hit]:
    """A value after a word for password or key in a language other than English."""
    if match := re.compile(_AFTER_LABEL.encode()).match(data, end):
        yield from _judged(match, PASSWORD if data[start:end].decode() in PASSWORD_LABELS else KEY)


def _judged(match: re.Match[bytes], role: str) -> Iterator[Hit]:
    value = match[1].decode("latin-1")
    if tier := values.judge(value, role):
        yield values.hit(*match.span(1), value, role, tier)
