"""The files of a release, as a user would meet them."""

import hashlib
import json
import os
import shutil
import sys
import tarfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from harness import REPO, Codex
from harness.exporting import write_source
from machines import WINE_HOME
from release_files import HOST, PLATFORMS, RELEASE, released

NPM = shutil.which("npm")


def package_for(name):
    return released(f"ccgs-pack-{name}-[0-9]*.tgz" if name else "ccgs-pack-[0-9]*.tgz")


def manifest(name):
    with tarfile.open(package_for(name)) as package:
        return json.load(package.extractfile("package/package.json"))


def npm_install(host, *packages):
    """Returns the launcher."""
    host.exec(NPM, "install", "--global", "--offline", "--prefix", host.root / "npm", *packages)
    return host.root / ("npm/ccgs-pack.cmd" if os.name == "nt" else "npm/bin/ccgs-pack")


def test_the_checksums_cover_every_file():
    listed = dict(line.split()[::-1] for line in (RELEASE / "SHA256SUMS").read_text().splitlines())
    files = [path for path in RELEASE.iterdir() if not path.name.startswith("SHA256SUMS")]
    assert listed == {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in files}
    assert len(files) == 13


@pytest.mark.parametrize("name", PLATFORMS)
def test_each_program_holds_all_five_runners_and_comes_with_its_licences(host, program_for, name):
    host.run("build", "builtin:studio-kit")
    runners = [path.read_bytes() for path in (host.path / "dist/plugins").rglob("ccgs-hook-*")]
    program = program_for(name).read_bytes()
    assert max(map(len, runners)) < 1_500_000
    assert [runner in program for runner in runners] == [True] * 5
    assert str(REPO).encode() not in program
    licences = (program_for(name).parents[1] / "share/doc/ccgs-pack/THIRD-PARTY-LICENSES.txt").read_text()
    assert all(f"\n{library}" in licences for library in ("openssl", "libarchive", "fmtlib", "musl", "libc++"))


def test_the_launcher_has_an_optional_package_for_each_platform_and_no_script():
    launcher, parts = manifest(""), [manifest(name) for name in PLATFORMS]
    assert launcher["optionalDependencies"] == {part["name"]: part["version"] for part in parts}
    assert [f"{part['os'][0]}-{part['cpu'][0]}" for part in parts] == PLATFORMS
    assert not any("scripts" in one for one in [launcher, *parts])


def test_two_commands_lead_from_the_npm_packages_to_an_installed_ccgs(host, ccgs):
    if sys.platform == "linux":
        tools = host.root / "tools"
        tools.mkdir()
        for name in ("node", "git", "sh"):
            (tools / name).symlink_to(shutil.which(name))
    game = host.git_init("game")
    env = {"PATH": tools} if sys.platform == "linux" else {}
    launcher = npm_install(host, package_for(""), package_for(HOST))
    host.exec(launcher, "install", ccgs.as_uri(), cwd=game, env=env)
    assert "ccgs:start" in Codex(host).session(game).skill_names
    assert host.exec(launcher, "no-such-command", expect=2).codes == ["usage"]


@contextmanager
def registry():
    """An npm registry on loopback with the six packages. Gives its address, and the files that were fetched."""
    fetched = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path.endswith(".tgz"):
                fetched.append(self.path[1:])
                body = (RELEASE / self.path[1:]).read_bytes()
            else:
                name = self.path.removeprefix("/ccgs-pack").removeprefix("-")
                entry = manifest(name) | {"dist": {"tarball": f"{address}/{package_for(name).name}"}}
                listing = {"dist-tags": {"latest": entry["version"]}, "versions": {entry["version"]: entry}}
                body = json.dumps({"name": entry["name"], **listing}).encode()
            self.send_response(200)
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield ["--registry", address, "--no-audit", "--no-update-notifier"], fetched
        server.shutdown()


def test_once_published_npx_is_the_whole_set_up_and_fetches_one_program(host):
    game = host.git_init("game")
    with registry() as (flags, fetched):
        host.exec(shutil.which("npx"), "--yes", *flags, "ccgs-pack", "install", "builtin:studio-kit", cwd=game)
    assert sorted(fetched) == [package_for("").name, package_for(HOST).name]
    assert "studio-kit:handoff" in Codex(host).session(game).skill_names


@pytest.mark.skipif(not WINE_HOME, reason="it installs for another system: run scripts/test-platforms")
def test_the_launcher_starts_the_windows_program(world, host):
    with registry() as (flags, _):
        host.exec(NPM, "install", *flags, "--os=win32", "--cpu=x64", "--prefix", world.path, "ccgs-pack")
    launch = [WINE_HOME / "programs/node.exe", "node_modules/ccgs-pack/ccgs-pack.js"]
    world.exec(*launch, "export", "builtin:studio-kit", "--into", "my game é")
    assert (world.path / "my game é/.agents/skills/handoff/SKILL.md").exists()
    world.exec(*launch, "no-such-command", expect=2)


@pytest.mark.skipif(os.name == "nt", reason="the workflow runs the action itself there")
def test_the_action_fetches_its_program_and_fails_on_a_stale_build_or_a_damaged_download(host):
    # `gh release download TAG --repo REPOSITORY --dir FOLDER --clobber --pattern FILE --pattern FILE`
    host.write(
        {"tools/gh": '#!/bin/sh\nmkdir -p "$7"; cd "$FILES"; cp "${10}" "${12}" "$7"; printf "$DAMAGE" >>"$7/${10}"\n'}
    )
    env = {"PATH": f"{host.path / 'tools'}:{host.env['PATH']}", "FILES": RELEASE, "GITHUB_ACTION_PATH": REPO}
    env |= {"RUNNER_OS": "macOS" if sys.platform == "darwin" else "Linux", "RUNNER_ARCH": HOST.split("-")[1].upper()}
    env |= {"RUNNER_TEMP": host.root, "ACTION_REPOSITORY": "a/b", "SOURCE": "farm", "OUT": "dist", "FORMAT": "tar.gz"}
    env |= {"STRICT": "true", "SARIF": "lint.sarif", "PROGRAM": ""}
    action = ["bash", REPO / "scripts/lib/action.sh"]
    write_source(host)
    host.run("build", "farm")
    host.exec(*action, env=env)
    assert json.loads(host.read("lint.sarif"))["runs"]
    assert "FAILED" in host.exec(*action, env=env | {"DAMAGE": "x"}, expect=1).stdout
    host.write({"farm/CLAUDE.md": "Changed.\n"})
    assert "stale" in host.exec(*action, env=env, expect=1).codes


def test_the_launcher_names_a_missing_package(host):
    outcome = host.exec(npm_install(host, package_for("")), "--version", expect=1)
    assert f"the package ccgs-pack-{HOST} is missing" in outcome.stderr


@pytest.mark.skipif(not shutil.which("dpkg-deb"), reason="no dpkg-deb")
@pytest.mark.parametrize(("architecture", "name"), [("amd64", "linux-x64"), ("arm64", "linux-arm64")])
def test_each_deb_holds_the_same_program_and_needs_no_library(host, program_for, architecture, name):
    package = released(f"*_{architecture}.deb")
    host.exec("dpkg-deb", "--extract", package, "root")
    assert (host.path / "root/usr/bin/ccgs-pack").read_bytes() == program_for(name).read_bytes()
    assert host.exec("dpkg-deb", "--field", package, "Depends").stdout == "git\n"
