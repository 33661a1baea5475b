from random import Random

import pytest

from tests.secrets.corpus import draw

DOTENVX = '# made by dotenvx\nDOTENV_PUBLIC_KEY="02{h64}"\nMAIL_API_KEY="encrypted:B{b131}"\nUNSET=\n'
SOPS = "MAIL_API_KEY=ENC[AES256_GCM,data:{b43}=,iv:{b43}=,tag:{b22}==,type:str]\nsops_version=3.9.0\n"
ENCRYPTED = [draw(Random(1), text) for text in (DOTENVX, SOPS, "\ufeff" + DOTENVX.replace("\n", "\r\n").rstrip())]


@pytest.mark.parametrize("text", ENCRYPTED, ids=["dotenvx", "sops", "saved on Windows"])
def test_an_encrypted_env_may_be_committed_until_a_value_is_in_the_clear(repo, text):
    repo.stage({".gitignore": ".env.keys\n", ".env": text})
    assert repo.agentguard("hook") == (0, "", "")
    repo.commit()
    assert repo.agentguard("check").code == 0
    repo.stage({".env": text.rstrip() + "\nADMIN_PASSWORD=admin\n"})
    run = repo.agentguard("hook")
    assert run.code == 1
    assert f".env:{len(text.splitlines()) + 1}: SEC-001" in run.text
    assert repo.read(".gitignore") == ".env.keys\n"


def test_a_trinity_agent_commits_no_env_at_all(agent):
    agent.write({".env": ENCRYPTED[0]}).git("add", "-f", ".env")
    assert agent.places("SEC-001", "--staged") == [".env"]


def test_the_keys_that_decrypt_it_are_a_credential_file(repo):
    assert repo.stage({".env.keys": "DOTENV_PRIVATE_KEY=\n"}).agentguard("hook").code == 1


def test_a_symlink_named_env_is_no_credential_until_a_file_replaces_it(repo):
    (repo.path / "web").mkdir()
    (repo.path / "web/.env").symlink_to("../.env")
    repo.git("add", "-f", "web/.env")
    assert repo.agentguard("hook") == (0, "", "")
    repo.commit()
    assert repo.agentguard("check").code == 0
    (repo.path / "web/.env").unlink()
    assert repo.stage({"web/.env": "PORT=1\n"}).agentguard("hook").code == 1
