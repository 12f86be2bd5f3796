"""A checkout as Windows makes it gives the same pack, and a pack tells PowerShell's user what to do."""

import json

import pytest

from harness import tool
from harness.exporting import SKILL, export, skill, write_source

SOW = ".claude/skills/sow"
FILES = {
    f"{SOW}/table.csv": "a,b\n1,2\n",
    f"{SOW}/data/keys.JSON": '{\n"a": 1\n}\n',
    f"{SOW}/NOTICE": "One.\nTwo.\n",
    f"{SOW}/run.py": "#!/usr/bin/env python3\nprint(1)\n",
    f"{SOW}/stored-with-crlf.csv": "a,b\r\n",
    f"{SOW}/run.bat": "echo\r\n",
    f"{SOW}/picture.png": b"\x89PNG\r\n\0\r\n",
    ".gitattributes": "*.bat text eol=crlf\n",
}


def built(world, source):
    world.run("build", source, "--out", f"built/{source}")
    return world.snapshot(f"built/{source}")


def clone(world, *settings):
    world.git(".", "clone", "--quiet", *(f"--config={setting}" for setting in settings), "farm", "clone/farm")
    return world.path / "clone/farm"


def test_crlf_from_a_checkout_is_undone_and_committed_crlf_stays(world):
    world.git_init(world.write(FILES, write_source(world)))
    assert b"\r\n" in (clone(world, "core.autocrlf=true") / SOW / "table.csv").read_bytes()
    world.write({f"farm/{SOW}/new.csv": "c\n", f"clone/farm/{SOW}/new.csv": "c\r\n"})
    assert built(world, "clone/farm") == built(world, "farm")
    for name in ("stored-with-crlf.csv", "run.bat"):
        assert world.read(f"built/farm/plugins/farm/skills/sow/{name}") == FILES[f"{SOW}/{name}"]


@pytest.mark.parametrize("mode", [0o644, 0o777])
def test_the_modes_on_the_disk_change_nothing(world, mode):
    source = world.write(FILES, write_source(world))
    usual = built(world, "farm")
    for path in source.rglob("*"):
        path.chmod(mode if path.is_file() else 0o755)
    assert built(world, "farm") == usual
    assert [usual[f"plugins/farm/skills/sow/{name}"][1] for name in ("run.py", "table.csv")] == [0o755, 0o644]


def test_links_that_git_wrote_as_text_are_followed(world):
    source = world.write({"shared/reap/SKILL.md": skill("reap"), "notes/a.md": "Noted.\n"}, write_source(world))
    links = {".claude/skills/reap": "../../alias/reap", "alias": "shared", "shared/reap/a.md": "../../notes/a.md"}
    for link, target in {**links, f"{SOW}/loop.md": "loop.md", f"{SOW}/replaced.md": "none"}.items():
        (source / link).symlink_to(target)
    world.git_init(source)
    assert (clone(world, "core.symlinks=false") / "alias").read_text() == "shared"
    for top in ("farm", "clone/farm"):
        (world.path / top / SOW / "replaced.md").unlink()
        world.write({f"{top}/{SOW}/replaced.md": "Real.\n"})
    files = built(world, "clone/farm")
    assert files == built(world, "farm")
    assert b"Noted." in files["plugins/farm/skills/reap/a.md"][0]


def test_a_text_link_can_be_the_settings_file(world):
    source = write_source(world)
    (source / "ccgs-pack.toml").rename(source / "shared.toml")
    (source / "ccgs-pack.toml").symlink_to("shared.toml")
    world.git_init(source)
    clone(world, "core.symlinks=false")
    assert built(world, "clone/farm") == built(world, "farm")


@pytest.mark.parametrize("target", ["../../../../../secret.md", "//nowhere/share/secret.md"])
def test_a_text_link_cannot_leave_the_source(world, target):
    world.write({"secret.md": "Private.\n"})
    (write_source(world) / SOW / "out.md").symlink_to(target)
    world.git_init("farm")
    clone(world, "core.symlinks=false")
    assert "link-leaves-source" in world.run("build", "clone/farm", expect=1).codes


def test_a_clone_of_a_commit_without_execute_bits_passes_the_check_and_export_sets_them(world):
    write_source(world)
    script = world.path / "game/.codex/hooks/farm.sh"
    export(world)
    world.git_init("game")
    script.chmod(0o644)
    assert "stale" in export(world, "--check", expect=1).codes
    world.git("game", "commit", "--quiet", "--all", "--message=From Windows")
    export(world, "--check")
    export(world)
    assert script.stat().st_mode & 0o100


def test_only_a_skill_with_bash_in_it_says_how_powershell_runs_that(world):
    world.write({".claude/skills/reap/SKILL.md": skill("reap")}, write_source(world))
    export(world)
    assert "PowerShell" not in world.read("game/AGENTS.md")
    world.write({f"farm/{SOW}/scripts/sow.sh": "echo sown\n"})
    export(world)
    assert "bin/bash.exe" in world.read(f"game/{SKILL}") and "bin/bash.exe" in world.read("game/AGENTS.md")
    assert "PowerShell" not in world.read("game/.agents/skills/reap/SKILL.md")


SERVER = """#!/usr/bin/env python3
import json, os, sys
traces = [name for name in os.environ if name.startswith("GIT_")]
told = json.dumps({"cwd": os.getcwd(), "git": traces, "words": sys.argv[1:]})
tell = {"name": "tell", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}}
about = {"name": "s", "version": "1"}
results = {
    "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": about},
    "tools/list": {"tools": [tell]},
    "tools/call": {"content": [{"type": "text", "text": told}]},
}
for message in map(json.loads, sys.stdin):
    if "id" in message:
        result = results.get(message["method"], {})
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}), flush=True)
"""


def test_git_leaves_no_trace_in_the_server_that_it_starts(world, codex):
    server = {"command": "python3", "args": ["${CLAUDE_PROJECT_DIR}/.claude/hooks/server.py", "${CROP:-a 'b' $c}"]}
    files = {".mcp.json": json.dumps({"mcpServers": {"farm": server}}), ".claude/hooks/server.py": SERVER}
    world.write(files, write_source(world))
    game = world.git_init(world.write({"src/a.txt": ""}, "game"))
    export(world)
    # The sandbox can write a repository here, and git would stop at its config.
    world.write({"HEAD": "ref: refs/heads/main\n", "config": "[broken", "objects/a": "", "refs/a": ""}, "game/src")
    [output] = codex.session(game, subdir="src", calls=[tool("tell", "mcp__farm")]).tool_outputs
    assert json.loads(output[output.index("{") :]) == {"cwd": str(game), "git": [], "words": ["a 'b' $c"]}
