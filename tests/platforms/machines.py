"""Worlds in which a released program runs: on this machine, or as Windows under Wine."""

import os
import shutil
import subprocess
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

from harness.world import OFFLINE, REAL_CODEX, REPO, World

WINE_HOME = Path(os.environ["CCGS_WINE"]) if os.environ.get("CCGS_WINE") else None
OFFLINE_WORDS = [word for setting in OFFLINE for word in ("-c", setting)]


class NativeWorld(World):
    """With no XDG variable, so that the program chooses the system's usual folders."""

    is_windows = os.name == "nt"
    has_bash = True

    def __init__(self, root, program):
        super().__init__(root)
        self.binary = program
        self.env = {name: value for name, value in self.env.items() if not name.startswith("XDG_")}
        self.env |= {"no_proxy": "127.0.0.1", "http_proxy": "http://127.0.0.1:9", "https_proxy": "http://127.0.0.1:9"}
        if os.name == "nt":
            self.local_data = self.home / "AppData/Local"
            folders = {"USERPROFILE": self.home, "LOCALAPPDATA": self.local_data, "APPDATA": self.home / "Roaming"}
            self.env = {**os.environ, **self.env, **{name: str(path) for name, path in folders.items()}}
            self.use_windows_codex(next((REPO / ".tools/codex").glob("**/vendor/*/bin/codex.exe")))
        else:
            self.codex_command = [REAL_CODEX, *OFFLINE_WORDS]

    def use_windows_codex(self, program):
        """ccgs-pack finds it as npm leaves it: behind a batch file."""
        self.write({self.root / "bin/codex.cmd": f'@"{self.spelled(program)}" {" ".join(OFFLINE_WORDS)} %*\r\n'})
        self.env["CODEX_BIN"] = self.spelled(self.root / "bin/codex")
        self.codex_command = [program, *OFFLINE_WORDS]

    def exec(self, *command, **options):
        return super().exec(*command, **{"umask": -1, **options} if os.name == "nt" else options)

    def give_bash(self):
        """This machine has its own."""


class WineWorld(NativeWorld):
    """Windows with PowerShell 7, Node and git, but no bash. Its user's folders are Wine's, so tests take turns."""

    is_windows = True
    has_bash = False

    def __init__(self, root, program):
        super().__init__(root, program)
        [profile] = (path for path in (WINE_HOME / "prefix/drive_c/users").iterdir() if path.name != "Public")
        self.local_data = profile / "AppData/Local"
        for folder in ("AppData/Local/ccgs-pack", "AppData/Roaming/ccgs-pack", ".local"):
            shutil.rmtree(profile / folder, ignore_errors=True)
        del self.env["TMPDIR"]  # Debian's Wine looks for its server there
        self.tools = [WINE_HOME / "programs/powershell", WINE_HOME / "programs", WINE_HOME / "git/cmd"]
        self.env |= wine_variables() | {
            "CODEX_HOME": self.spelled(self.codex_home),
            "WINEPATH": ";".join(map(self.spelled, self.tools)),
        }
        self.use_windows_codex(next(WINE_HOME.glob("codex/package/vendor/*/bin/codex.exe")))
        self.codex_command.insert(0, WINE)

    def give_bash(self):
        """Lays out Git for Windows, with the bash of MSYS2. Under Wine that can start a program, but cannot fork."""
        git = self.root / "Git é"
        (git / "cmd").mkdir(parents=True)
        shutil.copy(WINE_HOME / "git/cmd/git.exe", git / "cmd")
        (git / "bin").symlink_to(WINE_HOME / "programs/Library/usr/bin")
        self.env["WINEPATH"] = ";".join(map(self.spelled, [git / "cmd", *self.tools]))
        return git

    def spelled(self, path):
        return "Z:" + str(path).replace("/", "\\")

    def exec(self, program, *args, **options):
        return super().exec(*([WINE] if str(program).endswith(".exe") else []), program, *args, **options)

    @contextmanager
    def open_log(self, path):
        """Without a console, PowerShell ends at once, having done nothing."""
        ours, theirs = os.openpty()

        def copy():
            with path.open("wb", buffering=0) as log, open(ours, "rb", buffering=0) as terminal, suppress(OSError):
                shutil.copyfileobj(terminal, log)

        threading.Thread(target=copy, daemon=True).start()
        with open(theirs, "wb") as stream:
            yield stream


WINE = WINE_HOME and WINE_HOME / "root/usr/lib/wine/wine64"


def wine_variables():
    return {"WINEPREFIX": str(WINE_HOME / "prefix"), "WINEDEBUG": "-all"}


@contextmanager
def wine_server():
    """Wine's own programs would otherwise start with the first command, and keep its pipes open."""
    options = {"env": {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", **wine_variables()}, "timeout": 120}
    options |= {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run([WINE.with_name("wineserver"), "--persistent"], check=True, **options)
    subprocess.run([WINE, "wineboot"], check=True, **options)
    try:
        yield
    finally:
        subprocess.run([WINE.with_name("wineserver"), "--kill"], check=False, **options)


def contents(folder):
    """{path: bytes} of the files outside .git. Windows has no modes to compare."""
    files = (path for path in sorted(folder.rglob("*")) if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def differences(one, other):
    first, second = contents(one), contents(other)
    assert first, f"{one} is empty"
    return sorted(name for name in first.keys() | second.keys() if first.get(name) != second.get(name))
