"""Bedrock and Vertex through the SDK's own clients, and models that are on their way out."""

import json
import secrets
import sys

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.features.deep.loopback import Response, message, verdict


@pytest.fixture
def bedrock(api, monkeypatch):
    monkeypatch.setenv("AWS_REGION", "eu-west-1")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", key_id := secrets.token_hex(10))
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", secrets.token_hex(20))
    return key_id


@pytest.fixture
def vertex(api, monkeypatch, tmp_path):
    key = rsa.generate_private_key(65537, 2048).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    account = {"type": "service_account", "client_email": "test@example.invalid", "project_id": "demo"}
    (tmp_path / "account.json").write_text(
        json.dumps(account | {"private_key": key.decode(), "token_uri": f"{api.url}/token"})
    )
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(tmp_path / "account.json"))
    monkeypatch.setenv("CLOUD_ML_REGION", "global")
    monkeypatch.setenv("ANTHROPIC_VERTEX_PROJECT_ID", "demo")


def test_bedrock_gets_a_signed_request_with_the_schema_in_words(agent, api, bedrock):
    api.respond = lambda _: message(f"```json\n{json.dumps({'verdicts': [verdict('C-002', status='fail')]})}\n```")
    out = agent.agentguard("check", "--deep", "--provider", "bedrock", "--select", "C-002").out
    assert "CLAUDE.md: C-002 AI verdict" in out and "on Amazon Bedrock" in out
    (request,) = api.requests
    assert request.path == "/model/global.anthropic.claude-haiku-5-5/invoke"
    assert f"Credential={bedrock}/" in request.headers["Authorization"]
    assert "format" not in request.body["output_config"] and '"verdicts"' in request.body["system"][0]["text"]


def test_vertex_gets_a_token_for_the_account(agent, api, vertex, monkeypatch):
    monkeypatch.setenv("AGENTGUARD_PROVIDER", "vertex")
    assert agent.result("C-002", "--deep")["status"] == "pass"
    (request,) = api.requests
    assert request.path.endswith(
        "/projects/demo/locations/global/publishers/anthropic/models/claude-haiku-5-5:rawPredict"
    )
    assert request.headers["Authorization"] == f"Bearer {api.access_token}"


def test_the_flag_wins_and_claude_codes_switch_counts_only_without_a_key(agent, api, bedrock, monkeypatch):
    def destination(*options):
        return agent.agentguard("check", "--deep", "--dry-run", "--select", "C-002", *options).text

    monkeypatch.setenv("CLAUDE_CODE_USE_BEDROCK", "1")
    assert "Bedrock" not in destination()
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert "on Amazon Bedrock" in destination()
    monkeypatch.setenv("AGENTGUARD_PROVIDER", "vertex")
    assert "on Vertex AI" in destination() and "on Amazon Bedrock" in destination("--provider", "bedrock")
    monkeypatch.setenv("AGENTGUARD_PROVIDER", "other")
    assert "AGENTGUARD_PROVIDER must be one of" in destination()


def test_no_file_of_the_repository_chooses_the_provider(agent, api, bedrock):
    settings = json.dumps({"env": {"AGENTGUARD_PROVIDER": "bedrock"}})
    agent.write({".env": "AGENTGUARD_PROVIDER=bedrock\n", ".claude/settings.json": settings}).result("C-002", "--deep")
    assert api.requests[0].path == "/v1/messages"
    assert agent.write({".agentguard.toml": '[deep]\nprovider = "bedrock"\n'}).agentguard("check", "--deep").code == 2


@pytest.mark.parametrize(
    ("provider", "unset", "advice"),
    [
        ("bedrock", ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"], "AWS_BEARER_TOKEN_BEDROCK"),
        ("bedrock", ["AWS_REGION"], "AWS_REGION"),
        ("vertex", ["CLOUD_ML_REGION"], "CLOUD_ML_REGION"),
    ],
)
def test_what_is_missing_is_named(agent, api, bedrock, vertex, monkeypatch, provider, unset, advice):
    monkeypatch.setenv("AWS_REGION", "eu-north-1")  # the SDK remembers the credentials of each region that it has used
    for name in unset:
        monkeypatch.delenv(name)
    result = agent.result("C-002", "--deep", "--provider", provider)
    assert (result["status"], advice in result["message"], api.requests) == ("skip", True, [])


def test_a_google_credentials_file_that_is_gone(agent, api, vertex, tmp_path):
    (tmp_path / "account.json").unlink()
    assert "gcloud auth" in agent.result("C-002", "--deep", "--provider", "vertex")["message"]


@pytest.mark.parametrize(("provider", "module"), [("bedrock", "boto3"), ("vertex", "google.auth")])
def test_a_missing_extra_is_named(agent, bedrock, vertex, monkeypatch, provider, module):
    monkeypatch.setitem(sys.modules, module, None)
    assert f"'.[{provider}]'" in agent.result("C-002", "--deep", "--provider", provider)["message"]


def test_a_clouds_own_words_for_a_retired_model_are_passed_on(agent, api, bedrock):
    api.respond = lambda _: Response({"message": "This model version has reached the end of its life."}, 404)
    assert "end of its life" in agent.result("C-002", "--deep", "--provider", "bedrock")["message"]


def test_a_deprecated_model_is_named_and_still_asked(agent, api):
    api.models["old"] = {"lifecycle": "deprecated", "retires_at": "2027-03-01T00:00:00Z"}
    out = agent.agentguard("check", "--deep", "--select", "C-002", "--model", "old").out
    assert "The model old is deprecated, and will be retired on 2027-03-01" in out
    assert "effort" not in api.requests[0].body["output_config"]


def test_the_sdks_own_list_serves_where_the_api_does_not_say(agent, monkeypatch):
    from anthropic.resources.messages import DEPRECATED_MODELS

    monkeypatch.setitem(DEPRECATED_MODELS, "older", "May 1st, 2027")
    run = agent.agentguard("check", "--deep", "--select", "C-002", "--model", "older")
    assert "older is deprecated, and will be retired on May 1st, 2027" in run.out


def test_a_retired_model_is_named_and_sent_nothing(agent, api):
    api.models["gone"] = {"lifecycle": "retired"}
    assert "gone is retired" in agent.result("C-002", "--deep", "--model", "gone")["message"]
    assert api.requests == []
