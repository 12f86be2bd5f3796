"""A scratch machine for one test: its own folder, home and environment."""

import json
import os
import re
import shlex
import stat
import subprocess
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

REPO = Path(__file__).resolve().parents[3]
TIMEOUT = 300  # seconds; only there to end a hang

# Everything that would make Codex call out by itself.
OFFLINE = [
    "analytics.enabled=false",
    "feedback.enabled=false",
    "check_for_update_on_startup=false",
    "features.apps=false",
    "features.remote_plugin=false",
    "features.plugin_sharing=false",
    "features.daemon_auto_start=false",
    "features.daemon_updates=false",
    "features.api_key_model_discovery=false",
]


def find_program(variable, default):
    """The program that `variable` names, else `default` in the repository."""
    return Path(os.environ.get(variable) or REPO / default).absolute()


def behind_launcher(codex):
    """The program that npm's launcher would run, else `codex`. Node takes ten times as long as Codex to start."""
    found = list(codex.resolve().parent.glob("../../codex-*/vendor/*/bin/codex"))
    return found[0].resolve() if codex.resolve().name == "codex.js" and len(found) == 1 else codex


BINARY = find_program("CCGS_PACK", "build/ccgs-pack")
REAL_CODEX = behind_launcher(find_program("CODEX_BIN", ".tools/codex/node_modules/.bin/codex"))


@dataclass
class Outcome:
    returncode: int
    stdout: str
    stderr: str

    @property
    def codes(self):
        """The code of every diagnostic on stderr, in order, whatever its severity."""
        return re.findall(r"^(?:\S.*?: )??(?:error|warning|note)\[([\w.-]+)\]: ", self.stderr, re.MULTILINE)


def snapshot(folder):
    """{relative path: (content, mode)}; content is a file's bytes, "-> TARGET" for a link, None for a folder."""
    found = {}
    for parent, folders, files in os.walk(folder, onerror=_raise):
        for path in (Path(parent, name) for name in folders + files):
            mode = path.lstat().st_mode
            content = None
            if stat.S_ISLNK(mode):
                content = f"-> {path.readlink()}"
            elif stat.S_ISREG(mode):
                content = path.read_bytes()
            found[path.relative_to(folder).as_posix()] = (content, stat.S_IMODE(mode))
    return dict(sorted(found.items()))


def _raise(error):
    raise error


class World:
    """Relative paths, in every method, start at `path`. The home folders are beside it, not in it."""

    def __init__(self, root):
        self.root = root
        self.path = root / "work"
        self.home = root / "home"
        self.codex_home = self.home / ".codex"
        self.binary = BINARY
        for folder in (self.path, self.codex_home, root / "tmp"):
            folder.mkdir(parents=True)
        settings = shlex.join(word for setting in OFFLINE for word in ("-c", setting))
        self.write({root / "bin/codex": f'#!/bin/sh\nexec {shlex.quote(str(REAL_CODEX))} {settings} "$@"\n'})
        self.codex_command = [root / "bin/codex"]
        self.env = {
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "NO_COLOR": "1",
            "HOME": str(self.home),
            "TMPDIR": str(root / "tmp"),
            "CODEX_HOME": str(self.codex_home),
            "CODEX_BIN": str(root / "bin/codex"),
            "XDG_CACHE_HOME": str(self.home / ".cache"),
            "XDG_CONFIG_HOME": str(self.home / ".config"),
            "XDG_DATA_HOME": str(self.home / ".local/share"),
            "XDG_STATE_HOME": str(self.home / ".local/state"),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_AUTHOR_NAME": "Test",
            "GIT_AUTHOR_EMAIL": "test@example.com",
            "GIT_COMMITTER_NAME": "Test",
            "GIT_COMMITTER_EMAIL": "test@example.com",
        }

    @contextmanager
    def without_plugin_sync(self):
        """Codex fetches OpenAI's plugin catalogue at start-up unless another process holds this lock."""
        import fcntl  # Windows has none, and tests/platforms loads this file there

        lock = self.codex_home / ".tmp/plugins.sync.lock"
        lock.parent.mkdir(exist_ok=True)
        with lock.open("w") as held, ExitStack() as self.others:  # those of a test's further machines
            fcntl.flock(held, fcntl.LOCK_EX)
            yield self

    def spelled(self, path):
        """The path as the programs under test write it."""
        return str(path)

    def open_log(self, path):
        """The stderr of a long-running Codex."""
        return path.open("wb")

    def write(self, files, under="."):
        """Writes {path: text or bytes} below `under` and returns that folder. A script (#!) is made executable."""
        for name, content in files.items():
            data = content.encode() if isinstance(content, str) else content
            path = self.path / under / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
            path.chmod(0o755 if data.startswith(b"#!") else 0o644)
        return self.path / under

    def read(self, name):
        return (self.path / name).read_bytes().decode()

    def snapshot(self, folder="."):
        return snapshot(self.path / folder)

    def exec(self, *command, expect=0, env=None, cwd=".", stdin="", umask=0o022):
        """Runs any program. `expect=None` takes any exit status, and None in `env` unsets a variable."""
        words = [str(word) for word in command]
        variables = {name: str(value) for name, value in {**self.env, **(env or {})}.items() if value is not None}
        done = subprocess.run(
            words,
            cwd=self.path / cwd,
            env=variables,
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            timeout=TIMEOUT,
            umask=umask,
            start_new_session=True,  # no terminal, so a password prompt cannot reach the developer
            check=False,
        )
        outcome = Outcome(done.returncode, done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace"))
        assert expect in (None, outcome.returncode), (
            f"`{shlex.join(words)}` exited {outcome.returncode}, not {expect}\n{outcome.stdout}\n{outcome.stderr}"
        )
        return outcome

    def run(self, *args, **options):
        """Runs ccgs-pack; the options are those of `exec`."""
        return self.exec(self.binary, *args, **options)

    def json(self, *args, **options):
        """Runs ccgs-pack with --json and returns {command, ok, result, diagnostics}."""
        outcome = self.run(*args, "--json", **options)
        document = json.loads(outcome.stdout)
        assert document["ok"] == (outcome.returncode == 0), document
        return document

    def git(self, folder, *args, **options):
        return self.exec("git", *args, cwd=folder, **options)

    def git_init(self, folder="."):
        """Makes `folder` a repository with one commit of what it holds, and returns its path."""
        path = self.path / folder
        path.mkdir(parents=True, exist_ok=True)
        self.git(path, "init", "--quiet", "--initial-branch=main")
        self.git(path, "add", "--all")
        self.git(path, "commit", "--quiet", "--allow-empty", "--message=Start")
        return path
