import json
import random
import string
import uuid

import pytest

from agentguard.secrets.typed_keys import is_key
from tests.support import BASE62


def drawn(alphabet, length, seed=0):
    return "".join(random.Random(seed).choices(alphabet, k=length))


KEYS = {
    "mixed": "k" + drawn(BASE62, 39),
    "hex": "a" + drawn("0123456789abcdef", 31),
    "capitals": "K" + drawn(string.ascii_uppercase + string.digits, 23),
    "prefixed": "crm_live_" + drawn(BASE62, 24),
    "uuid": str(uuid.UUID(int=random.Random(0).getrandbits(128))),
}


@pytest.mark.parametrize("key", KEYS.values(), ids=KEYS)
def test_no_rule_and_no_doctor_check_prints_one(agent, key):
    typed = "${" + key + "}"
    servers = {
        "crm": {"command": "npx", "env": {"CRM_API_KEY": typed}},
        "erp": {"command": typed},
        "x": {"type": typed},
    }
    services = [{"name": "db", "kind": "database", "url_env": key}]
    agent.write({".mcp.json.template": json.dumps({"mcpServers": servers})})
    agent.write({"agentarmy.services.json": json.dumps({"services": services})})
    for example in ({}, {".env.example": f"{key}=\n"}, {".env.example": "OTHER=\n"}):
        agent.stage(example)
        for command in ("check", "hook", "doctor --live --component repo,database"):
            for form in ("text", "json"):
                run = agent.agentguard(*command.split(), "--format", form)
                assert run.code in (0, 1) and key not in run.text


def test_the_remedy_is_to_name_the_variable(agent):
    agent.write({".mcp.json.template": json.dumps({"mcpServers": {"a": {"env": {"A": "${" + KEYS["mixed"] + "}"}}}})})
    (finding,) = agent.findings("K-002")
    assert finding["line"] == 1 and "Rotate" in finding["remedy"]


@pytest.mark.parametrize(
    "name",
    [
        "AWS_S3_BUCKET",
        "GCP_SA_JSON_B64",
        "X509_PKCS12_CRT",
        "n8n_mcp_url",
        "PGPASSWORD",
        "KUBECONFIG",
        "githubPersonalAccessToken",
        "APPLICATIONINSIGHTS_CONNECTION_STRING",
        "CLAUDE_PLUGIN_ROOT",
        "workspaceFolder",
    ],
)
def test_a_name_is_not_a_key(name):
    assert not is_key(name)
