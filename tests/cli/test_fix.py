from tests.support import AGENT_FILES


def test_an_agent_outside_a_sparse_checkout_is_left_alone(repo):
    repo.write(AGENT_FILES, "here").commit(AGENT_FILES, "away")
    repo.git("sparse-checkout", "set", "here")
    run = repo.agentguard("fix")
    assert run.code == 0
    assert "sparse checkout: away/.gitignore" in run.out
    assert repo.git("diff", "--name-only") == "here/.gitignore"
