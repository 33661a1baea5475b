import json

import pytest

MANIFEST = "agentarmy.services.json"
API = {"name": "api", "kind": "backend"}
DATABASE = {"name": "db", "kind": "database"}


def declaring(*services):
    """The first service opens on line 3, and its third field is on line 6."""
    return json.dumps({"services": services}, indent=2)


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ('{\n"services": [],\n}', 2),
        ("[]", 1),
        ('{\n"services": {}}', 2),
        ('{"services": [],\n"schema_version": "v2"}', 2),
        (declaring("api"), 3),
        (declaring({"kind": "backend"}), 3),
        (declaring(API, API), 8),
        (declaring({**API, "required": "false"}), 6),
        (declaring({**API, "build": ["make"]}), 6),
        (declaring({**API, "build": "a\0"}), 6),
        (declaring({**API, "path": "a/../../b"}), 6),
        (declaring({**API, "path": "C:\\api"}), 6),
        (declaring({**API, "openapi": "/etc/api.json"}), 6),
        (declaring({**API, "health_url": "localhost:3000"}), 6),
        (declaring({**API, "health_url": "redis://localhost"}), 6),
        (declaring(DATABASE), 3),
        (declaring({**DATABASE, "host": "db"}), 6),
        (declaring({**DATABASE, "port": 70000, "host": "db"}), 6),
        (declaring({**DATABASE, "url_env": "$URL"}), 6),
    ],
)
def test_a_broken_manifest_is_one_finding_with_a_line(folder, content, line):
    assert folder.write({MANIFEST: content}).places("SV") == [f"{MANIFEST}:{line}"]
    assert folder.result("SV-001")["status"] == "fail"


def test_a_sound_manifest_as_windows_saves_it(folder):
    api = {**API, "path": ".\\api\\", "openapi": "../api.json", "test": None, "description": "x", "$comment": "y"}
    content = declaring(api, {**DATABASE, "host": "::1", "port": "5432"})
    folder.write({".agent/services.json": "\ufeff" + content.replace("\n", "\r\n")})
    folder.write({"api/main.py": "", "api.json": '{"openapi": "3.1.0"}'})
    assert {check["status"] for check in folder.checks("check", "--select", "SV")} == {"pass"}


@pytest.mark.parametrize(("service", "line"), [({**API, "healthUrl": "x"}, 6), ({"name": "a", "kind": "bakend"}, 5)])
def test_misspellings(folder, service, line):
    (finding,) = folder.write({MANIFEST: declaring(service)}).findings("SV-002")
    assert (finding["line"], "did you mean" in finding["message"]) == (line, True)


def test_a_missing_folder_blocks_unless_it_is_optional_or_ignored(folder):
    assert folder.write({MANIFEST: declaring({**API, "path": "api"})}).result("SV-003")["status"] == "fail"
    assert (
        folder.write({MANIFEST: declaring({**API, "path": "api", "required": False})}).result("SV-003")["status"]
        == "warn"
    )
    assert folder.write({".gitignore": "api/\n"}).places("SV-003") == []


def test_a_contract_that_is_missing_or_broken(folder):
    assert folder.write({MANIFEST: declaring({**API, "openapi": "api.json"})}).places("SV-004") == [f"{MANIFEST}:6"]
    assert "api.json:2" in folder.write({"api.json": "{\n,"}).findings("SV-004")[0]["message"]
    assert folder.write({".gitignore": "api.json\n"}).places("SV-004") == []


def test_names_are_compared_as_people_read_them(folder):
    def named(*names):
        return folder.write({MANIFEST: declaring(*({**API, "name": name} for name in names))}).places("SV-001")

    assert named("कि", "की") == []
    assert named("caf\u00e9 api", "cafe\u0301-api") == [f"{MANIFEST}:8"]


def test_a_second_manifest(folder):
    folder.write({MANIFEST: declaring(), ".agent/services.json": declaring()})
    assert folder.places("SV-005") == [".agent/services.json:1"]


def test_the_hook_judges_the_manifest_only_when_it_is_staged_and_runs_nothing(repo):
    run = repo.stage({MANIFEST: declaring({**API, "required": 1, "build": "echo > built"})}).agentguard("hook")
    assert (run.code, f"{MANIFEST}:6: SV-001" in run.out) == (1, True)
    repo.commit()
    assert repo.stage({"other.txt": "x"}).agentguard("hook").code == 0
    assert not (repo.path / "built").exists()


@pytest.mark.parametrize("url", ["${DATABASE_URL}", "postgresql://db:$PORT/app"])
def test_a_variable_in_place_of_an_address_is_pointed_to_url_env(folder, url):
    (finding,) = folder.write({MANIFEST: declaring({**DATABASE, "url": url})}).findings("SV-001")
    assert "url_env" in finding["message"]
