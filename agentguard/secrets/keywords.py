"""The search for every word that can lead to a credential."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from agentguard.secrets.formats import FORMATS, Format, keyword_of
from agentguard.secrets.matchers import NativeMatcher, Place, PlainMatcher, for_bulk


def _cased(words: str) -> str:
    return f"{words} {words.title()} {words.upper()}"


# Services whose keys have no shape of their own, and are often stored under the service's bare name.
VENDORS = """
    airtable algolia alphavantage assemblyai bitly cloudflare codecov cohere coveralls datadog deepgram deepl etherscan
    finnhub gumroad heroku hubspot infura ipinfo mailchimp mailgun mailjet meraki mistral newrelic newsapi okta
    openweather pagerduty postmark qdrant rapidapi serpapi serper shodan snyk sonar sourcegraph tmdb trello twilio
    virustotal wandb weaviate zendesk
"""
_KEYS = _cased(f"key token auth authorization bearer credential creds {VENDORS}") + " _PAT _pat"
_SERVICES = " _API _api appid APPID license: LICENSE= Client( API( Api("
_PASSWORDS = _cased("secret password passwd passphrase passcode passwort senha pwd psk")
_PASSWORD_ENDINGS = """ PASS Pass _pass -pass .pass epass keypass pass: pass" pass' pass= _PW _pw bindpw masterauth"""
_COMMANDS = (
    " -u ,--user,mysql,sshpass,redis-cli,mongosh,sqlcmd, login -,SecureString ,IDENTIFIED ,identified by,login(,Auth(,"
    "auth=(,Credential(,Credentials(,getConnection(,@tcp(,| docker login,chpasswd,htpasswd -,smbclient ,sqlplus ,"
    "| sudo -S,NCRYPTED PASSWORD ,ncrypted password ,_superuser(,create_user(,set_password(,crypt.hash,hashpw(,"
    "ogin:,redentials:,jwt.sign(,jwt.verify(,jwt.encode(,jwt.decode(,createHmac(,hmac.new(,Fernet(,cookieParser(,"
    "wandb login ,vault login ,basic_auth(,new PDO(,new mysqli(,mysqli_connect(,mysql.connect(,new Sequelize(,btoa(,"
    "Buffer.from(,b64encode(,ldapsearch ,mosquitto_,rabbitmqctl ,sonar.login,operator unseal "
)
_STORES = (
    "env add ,env set ,env:set ,dotenvx set ,config set ,put-parameter ,secret put ,secret set ,secret create ,"
    "secrets create ,secrets set ,secrets:set ,secrets versions add ,-generic-password ,--with-token,--with-api-key,"
    "--password-stdin"
)
_WALLETS = 'accounts:,accounts":,accounts =,Wallet(,KeyToAccount(,from_key(,wallet.add(,roadcast(0x,HDWalletProvider('
_PHRASES = "nemonic,NEMONIC,eed phrase,eed Phrase,eed_phrase,eedPhrase,SEED_PHRASE,ecovery phrase,ecovery Phrase,"
_PHRASES += "ecovery_phrase,RECOVERY_PHRASE,fromPhrase(,助记词"
_LOGINS = "ign in,ign-in,og in,ogin ,ogin:,ogin*,redentials,ccount:,ccount*,ccount is,Auth:,Auth*,账号"
# Labels in other languages. The first letter is left off where it has two cases.
PASSWORD_LABELS = ("密码", "密碼", "口令", "パスワード", "비밀번호", "ароль", "ontraseña", "ot de passe", "ennwort")
KEY_LABELS = ("密钥", "秘钥", "金鑰", "令牌", "APIキー", "トークン", "토큰", "Токен", "токен", "API-ключ")
_ESCAPES = r"%2F %2f %3A %3a %3D %3d %22 %253 \/ \_ \:// \u002 \u003 &quot; &#34;"
_ROUTES = {
    "key": (_KEYS + _SERVICES).split(),
    "password": (_PASSWORDS + _PASSWORD_ENDINGS).split(),
    "command": _COMMANDS.split(","),
    "label": [*PASSWORD_LABELS, *KEY_LABELS],
    "url": ["://"],
    "server_path": ["/mcp", "mcp.", "/sse"],
    "signature": ["sig=", "Signature="],
    "cookie_header": ["ookie", "OOKIE", " -b '", ' -b "'],
    "cookie_record": ['"httpOnly"'],
    "cookie_jar": ["\tTRUE\t/", "\tFALSE\t/"],
    "stored": _STORES.split(","),
    "wallet_key": _WALLETS.split(","),
    "recovery_phrase": _PHRASES.split(","),
    "login_pair": _LOGINS.split(","),
    "escape": _ESCAPES.split(),
    "markdown": [f"{end}|{line_end}" for end in ("--", "-- ", "-:", "-: ") for line_end in "\r\n"],
    "insert": ["INSERT INTO", "insert into"],
    "private_key": ["PRIVATE KEY--", "PRIVATE KEY BLOCK--"],
    "putty_key": ["Private-Lines: "],
    "web_key": ['"kty"', '"kty\\"'],
    "web_token": ["eyJ"],
}
BULK_BYTES = 300_000
_ECHO_REACH, _MOST_REMEMBERED = 250, 1000


class Keywords:
    def __init__(self) -> None:
        shapes: dict[str, list[tuple[Format, str]]] = defaultdict(list)
        for form in FORMATS:
            for shape in form.shapes.split():
                shapes[keyword_of(form, shape)].append((form, shape))
        self.shapes = list(shapes.values())  # by the keyword's number
        self.inner = {number for number, same in enumerate(self.shapes) if same[0][0].keyword}  # not at the start
        self._words = [word.encode() for words in (shapes, *_ROUTES.values()) for word in words]
        self._routes = ["format"] * len(shapes) + [route for route, words in _ROUTES.items() for _ in words]
        self._matcher: PlainMatcher | NativeMatcher = PlainMatcher(self._words)
        self._searched = 0

    def expect(self, size: int) -> None:
        """This many more bytes are to be searched."""
        if self._searched <= BULK_BYTES < self._searched + size:  # now the slower build pays for itself
            self._matcher = for_bulk(self._words)
        self._searched += size

    def places(self, data: bytes) -> dict[str, list[Place]]:
        """Where the keywords are, by the detector that each calls for."""
        self.expect(len(data))
        routes, by_route = self._routes, defaultdict(list)
        for place in self._matcher.find(data):
            by_route[routes[place[0]]].append(place)
        for route, places in by_route.items():
            if len(places) > max(len(data) // 100, 1000) and route != "escape":
                by_route[route] = list(_without_echoes(places, data))
        return by_route


def _without_echoes(places: list[Place], data: bytes) -> Iterator[Place]:
    """Where one line says the same thing over and over, the first time stands for the rest."""
    seen: set[tuple[int, bytes]] = set()
    line_end = 0
    for place in places:
        end = place[2]
        if end > line_end:
            line_end = data.find(b"\n", end) % (len(data) + 1)
            seen.clear()
        around = place[0], data[end - _ECHO_REACH if end > _ECHO_REACH else 0 : end + _ECHO_REACH]
        if around not in seen:
            if len(seen) < _MOST_REMEMBERED:
                seen.add(around)
            yield place


@cache
def keywords() -> Keywords:
    return Keywords()
