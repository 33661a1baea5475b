from tests.support import github_token


def leak(seed):
    return f'value = "{github_token(seed)}"\n'


def pointed_out(folder):
    run = folder.agentguard("allow", "--all")
    assert run.code == 0, run.text
    return [line.split(": ")[0].strip() for line in run.out.splitlines() if line.startswith("  ")]


def test_accepting_everything_points_out_each_secret_that_is_in_no_commit(repo):
    repo.commit({"old.py": leak(0), "gone.py": leak(1)})
    repo.commit({"gone.py": None})
    repo.stage({"staged.py": leak(2)}).write({"staged.py": None})
    repo.write({"old.py": leak(0) + leak(3), "back.py": leak(1), "copy.py": leak(0)})
    assert pointed_out(repo) == ["old.py:2", "staged.py:1"]
    assert repo.agentguard("check").code == 0


def test_a_credential_file_that_is_only_staged_is_pointed_out(repo):
    repo.write({".env": "PORT=80\n"}).git("add", "-f", ".env")
    assert pointed_out(repo) == [".env"]


def test_a_folder_without_history_makes_no_claim(folder):
    assert pointed_out(folder.write({"a.py": leak(0)})) == []
