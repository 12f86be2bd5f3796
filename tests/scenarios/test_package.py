"""The packages, and the man page and completions in them."""

import re
import shutil

import pytest

from harness import REPO
from harness.commands import commands
from harness.terminal import on_terminal
from harness.world import BINARY

BUILD = BINARY.parent
COMMON = [
    "share/doc/ccgs-pack/docs/commands.md",
    "share/bash-completion/completions/ccgs-pack",
    "share/fish/vendor_completions.d/ccgs-pack.fish",
]

pytestmark = pytest.mark.skipif(
    not (BUILD / "CPackConfig.cmake").exists(), reason="CCGS_PACK is not in the build folder that made it"
)


@pytest.fixture
def prefix(world):
    """What the README's steps install."""
    world.exec("cmake", "--install", BUILD, "--prefix", world.home / ".local")
    world.env["PATH"] = f"{world.home}/.local/bin:{world.env['PATH']}"
    return world.home / ".local"


def pack(world, generator, pattern):
    world.exec(
        "cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", world.path / "made", umask=0o077
    )
    [package] = (world.path / "made").glob(pattern)
    return package


def assert_works(world, codex, root, files):
    assert [name for name in [*COMMON, *files] if not (root / name).stat().st_size] == []
    assert [path for path in root.rglob("*") if path.stat().st_mode & 0o066 != 0o044] == []
    assert (root / "share/doc/ccgs-pack/LICENSE").read_text() == (REPO / "LICENSE").read_text()
    world.exec(root / "bin/ccgs-pack", "build", "builtin:studio-kit")
    codex.install("dist", "studio-kit")
    assert "studio-kit:handoff" in codex.session(world.git_init("game")).assert_clean().skill_names


def test_the_tarball_builds_the_kit(world, codex):
    world.exec("tar", "-xzf", pack(world, "TGZ", "*.tar.gz"))
    [root] = world.path.glob("ccgs-pack-*")
    assert_works(world, codex, root, ["share/man/man1/ccgs-pack.1", "share/zsh/site-functions/_ccgs-pack"])


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="no dpkg-shlibdeps: a .deb is made on Debian")
def test_the_deb_builds_the_kit_and_declares_its_libraries(world, codex):
    package = pack(world, "DEB", "*.deb")
    world.exec("dpkg-deb", "--extract", package, "root")
    files = [
        "share/man/man1/ccgs-pack.1.gz",
        "share/zsh/vendor-completions/_ccgs-pack",
        "share/doc/ccgs-pack/copyright",
    ]
    assert_works(world, codex, world.path / "root/usr", files)

    def field(name):
        return world.exec("dpkg-deb", "--field", package, name).stdout

    assert world.run("--version").stdout == f"ccgs-pack {field('Version')}"
    libraries = re.findall(r"NEEDED +(\S+)", world.exec("objdump", "-p", "root/usr/bin/ccgs-pack").stdout)
    declared = [entry.split()[0] for entry in field("Depends").split(",")]
    provided = {
        line.split("/")[-1]
        for line in world.exec(
            "dpkg-query", "--listfiles", *(name for name in declared if name.startswith(("lib", "zlib")))
        ).stdout.splitlines()
    }
    assert libraries and set(libraries) <= provided
    assert "git" in declared


def test_man_finds_the_page_and_it_has_every_command(world, prefix):
    outcome = world.exec("man", "--warnings=w", "ccgs-pack", env={"MANWIDTH": "250"})
    assert outcome.stderr == ""
    parts = dict(re.findall(r"^   (\w.*)\n((?:(?: {4}.*)?\n)*)", outcome.stdout, re.MULTILINE))
    for command in commands()[1:]:
        text = " ".join(parts[command.name].split())
        own = [f"{flag} {meaning}" for flag, (_, meaning) in command.flags.items() if flag not in ("--help", "--json")]
        for expected in [*command.examples, *(part for row in own for part in row.split(" ", 1))]:
            assert expected in text, command.name


def completions(world):
    """{what is typed before Tab: its last word afterwards}"""
    world.write({"studio/CLAUDE.md": "", "studio.key": "", "release.key": ""})
    cases = {
        "build --format z": "zip",
        "build --format=z": "zip",
        "build --out stu": "studio",
        "build --key rel": "release.key",
        "build --set rel": "rel",
        "build --strict rel": "release.key",
        "build test --stri": "--strict",
        "build --dry": "--dry",
        "status stu": "studio",
        "export --into game stud --dry": "--dry-run",
        "marketplace add --installation no": "not-available",
        "generate z": "zsh",
    }
    for command in commands():
        for word in [*command.members, *command.flags]:
            cases[" ".join([*command.words, word[:-1]])] = word
    return cases


def last_word(line):
    return re.split("[ =]", line.rstrip(" =/"))[-1]


SHELLS = {
    "bash": (["bash", "--norc", "-i"], "source /usr/share/bash-completion/bash_completion"),
    "zsh": (["zsh", "-f", "-i"], "fpath+=~/.local/share/zsh/site-functions; autoload compinit; compinit -u"),
}


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_every_command_and_option(world, prefix, shell):
    command, set_up = SHELLS[shell]
    cases = completions(world)
    with on_terminal(world, *command) as (read, write):
        # The echo of what is typed never holds the prompt's text.
        write(f"{set_up}; ccgs-pack() {{ echo \"$*\" >>~/lines; }}; PS1=rea''dy:\n")
        read("ready:")
        for number, typed in enumerate(cases):
            write(f"ccgs-pack {typed}\t\nPS1=rea''dy{number}:\n")
            read(f"ready{number}:")
    assert dict(zip(cases, map(last_word, (world.home / "lines").read_text().splitlines()), strict=True)) == cases


def test_fish_completes_every_command_and_option(world, prefix):
    cases = completions(world)
    script = 'for typed in $argv; echo (complete -C "ccgs-pack $typed" | cut -f1); end'
    offers = world.exec("fish", "-c", script, "--", *cases)
    assert offers.stderr == ""
    for (typed, word), line in zip(cases.items(), offers.stdout.splitlines(), strict=True):
        offered = [last_word(offer) for offer in line.split()]
        assert offered == [] if word == last_word(typed) else word in offered, typed
