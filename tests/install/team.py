"""A clone that can be asked whether its commits, merges and pushes are really guarded."""

import os
import shutil
import sys

from tests.support import Repo, github_token

LEAK = {"leak.py": f'value = "{github_token()}"\n'}


def path_without_agentguard():
    folders = os.environ["PATH"].split(os.pathsep)
    return os.pathsep.join(folder for folder in folders if not shutil.which("agentguard", path=folder))


class Clone(Repo):
    def install(self, *options):
        run = self.agentguard("install", *options)
        assert run.code == 0, run.text
        return run.out

    def script(self, path, text):
        self.write({path: text})
        (self.path / path).chmod(0o755)
        return self

    def files(self):
        """The content of each file that git would commit."""
        names = self.git("ls-files", "--cached", "--others", "--exclude-standard").splitlines()
        return {name: self.read(name) for name in names if (self.path / name).is_file()}

    def share(self):
        """Commit everything, none of which may name this machine."""
        assert not [name for name, text in self.files().items() if sys.prefix in text or str(self.path) in text]
        return self.commit()

    def colleague(self):
        self.git("clone", "-q", ".", "../colleague")
        return Clone(self.path.parent / "colleague")

    def blocks_commit(self, env=None):
        head = self.git("rev-parse", "HEAD")
        run = self.stage(LEAK).try_commit(env=env)
        self.git("reset", "-q", "--hard", head)
        return run.code != 0 and run.text.count("leak.py:1: S-003") == 1

    def blocks_merge(self):
        """No real merge without conflicts adds a secret, so git is asked to run that hook on a staged one."""
        run = self.stage(LEAK).run("git", "hook", "run", "pre-merge-commit")
        self.git("reset", "-q", "--hard")
        return run.code != 0 and "leak.py:1: S-003" in run.text

    def blocks_push(self, env=None):
        """Of a branch that is not checked out, while the one that is has nothing to push."""
        remote = Repo(self.path.with_suffix(".git")).init("--bare")
        self.run("git", "remote", "add", "target", remote.path)
        self.git("push", "-q", "--no-verify", "-u", "target", "main")
        self.git("checkout", "-q", "-B", "side")
        self.commit(LEAK)
        self.git("checkout", "-q", "main")
        run = self.run("git", "push", "target", "side", env=env)
        return run.code != 0 and "leak.py:1: S-003" in run.text

    def is_guarded(self):
        return self.blocks_commit() and self.blocks_merge() and self.blocks_push()

    def hook(self, code="DR-005"):
        """The doctor's verdict."""
        check = self.result(code, command="doctor")
        return f"{check['status']}: {check['message']}"
