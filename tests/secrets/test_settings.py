"""Credentials that are told by the kind of text that they stand in."""

from random import Random

import pytest

from agentguard.secrets.scanner import scan
from tests.secrets.corpus import draw

WORDS = "orbit lemon canyon fiscal pupil velvet sniff gadget humble oyster ranch tissue".split()  # noqa: SIM905
SAS = "https://acme.blob.core.windows.net/out?sv=2024-11-04&sr=c&sp=%s&se=%s-01-01T00%%3A00%%3A00Z&sig={a43}%%3D"
RECORD = '{"cookies": [{"name": "%s",\n "value": "{a48}", "expires": %s, "httpOnly": true}]}'
BLOCKS = [
    ("session-cookie", "curl -H 'Cookie: theme=dark; sessionid={n32}' https://acme.io"),
    ("session-cookie", "curl -b 'lang=en; _acme_session={a60}%3D%3D' https://acme.io"),
    ("session-cookie", 'get(url, cookies={"lang": "en", "remember_web": "{a60}"})'),
    ("session-cookie", '{"env": {"FORUM_COOKIE": "{u80}"}}'),
    ("session-cookie", 'SITE_COOKIES="a=1; SESSDATA={h8}%2C{d10}%2C{a40}"'),
    ("session-cookie", "#HttpOnly_.acme.io\tTRUE\t/\tTRUE\t0\t__Secure-1PSID\t{u70}"),
    ("session-cookie", RECORD.replace("\n", "") % ("connect.sid", -1)),
    ("signed-url", SAS % ("rwdl", 2099)),
    ("signed-url", "https://a.logic.azure.com/run?sp=%2Ftriggers%2Fmanual%2Frun&amp;sv=1.0&amp;sig={u43}"),
    ("signed-url", "SharedAccessSignature sr=hub.acme.io&sig={a43}%3D&se=4100000000&skn=owner"),
    ("generic-key", 'Bash(echo \\"{a40}\\" | npx vercel env add MAPS_API_KEY production)'),
    ("generic-secret", "printf '%s' {h48} | wrangler secret put UPSTREAM"),
    ("generic-secret", "gh secret set DEPLOY --repo acme/site --body {a40}"),
    ("generic-secret", 'gh auth login --with-token <<< "{h40}"'),
    ("generic-secret", "az keyvault secret set --vault-name main --name mail --value {a32}"),
    ("generic-key", "npx convex env set MAIL_TOKEN {a32}"),
    ("password", "aws ssm put-parameter --name /prod/db/password --type SecureString --value '{a20}'"),
    ("password", "security add-generic-password -a ops -s mail -w {a20}"),
    ("wallet-key", 'base: { url: RPC, accounts: ["0x{h64}"] }'),
    ("wallet-key", 'accounts: process.env.KEY ? [\n  "{h64}",\n] : []'.replace("\n", "")),
    ("wallet-key", "const signer = new ethers.Wallet('0x{h64}', provider)"),
    ("wallet-key", 'privateKeyToAccount("0x{h64}")'),
    ("recovery-phrase", f'MNEMONIC="{" ".join(WORDS)}"'),
    ("recovery-phrase", f"**Seed phrase**: {' '.join(WORDS)}"),
    ("password", "Sign in to the console as ops/Harbour{d4}!x."),
    ("password", "Test account: `qa@acme.io` / `Lantern#{d4}`"),
]
WARNS = [
    ("session-cookie", "Set-Cookie: JSESSIONID={h32}; Path=/; HttpOnly"),
    ("signed-url", SAS % ("r", 2099)),
    (
        "signed-url",
        "https://acme.s3.amazonaws.com/a?X-Amz-Date=20990101T000000Z&X-Amz-Expires=60&X-Amz-Signature={h64}",
    ),
    ("signed-url", "https://storage.googleapis.com/a/b?Expires=4100000000&Signature={a120}"),
    ("url-key", '"url": "https://mcp.acme.io/{uuid}/sse"'),
    ("url-key", "claude mcp add crm https://hooks.acme.io/api/mcp/{a32}"),
]
HARMLESS = [
    "Cookie: csrftoken={a64}; _ga=GA1.2.{d10}.{d10}; _hjSession_1={a60}",
    "Cookie: sessionid=${SESSION_ID_FROM_THE_LOGIN}",
    "SESSION_COOKIE=acme_customer_portal_session_cookie_v2",
    "const AUTH_COOKIE = readTheCookieThatHoldsTheSession2(request)",
    ".acme.io\tTRUE\t/\tTRUE\t1500000000\tsessionid\t{a32}",
    ".acme.io\tTRUE\t/\tTRUE\t0\tvisitor\t{a32}",
    RECORD % ("connect.sid", 1500000000.5),
    RECORD % ("layout", -1),
    SAS % ("rwdl", 2019),
    SAS % ("rwdl", "soon"),
    "https://acme.s3.amazonaws.com/a?X-Amz-Date=20200101T000000Z&X-Amz-Expires=60&X-Amz-Signature={h64}",
    "https://images.acme.io/a.png?w=200&sig={h40}",
    "https://github.com/acme/tools/tree/{h40}/mcp",
    "https://mcp.acme.io/servers/search-the-documentation-v2/sse",
    "https://blog.acme.io/mcp/posts/{h32}/cover.png",
    'echo "{a40}" | vercel env add BUILD_ID production',
    'echo "$MAPS_API_KEY" | vercel env add MAPS_API_KEY production  # build a1b2',
    "gh secret set DEPLOY --body $(cat deploy-2024a1.txt)",
    'deployedIn: "0x{h64}"',
    'accounts: ["0x{h40}"]',
    'accounts: ["0x' + "0" * 63 + '1"]',
    'MNEMONIC="' + "test " * 11 + 'junk"',
    "mnemonic: keep the twelve words that your wallet shows and never type them",
    "Log in with OAuth2/OpenID and a1b2 scopes",
    "Sign in as admin/ChangeMe123!",
]


def seen(template):
    return [
        (it.kind, it.line, it.confident) for it in scan(b"\n" + draw(Random(5), template).encode() + b"\n", "notes")
    ]


@pytest.mark.parametrize(("kind", "template"), BLOCKS)
def test_it_blocks(kind, template):
    assert seen(template) == [(kind, 2, True)]


@pytest.mark.parametrize(("kind", "template"), WARNS)
def test_it_warns(kind, template):
    assert seen(template) == [(kind, 2, False)]


@pytest.mark.parametrize("template", HARMLESS)
def test_its_near_miss_is_silent(template):
    assert seen(template) == []


def test_a_saved_login_is_reported_on_the_line_of_its_value():
    assert seen(RECORD % ("sid", -1)) == [("session-cookie", 3, True)]


def test_a_prefix_inside_another_token_is_no_credential():
    assert seen('{"client_secret": "pi_{a24}_secret_{a25}"}') == []
    assert seen("NOTES_secret_{a43}") == [("notion-token", 2, True)]
