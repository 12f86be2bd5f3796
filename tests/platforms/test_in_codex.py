"""What a pack does inside this platform's Codex."""

import json

import pytest

from harness import add_file, shell, tool
from harness.exporting import write_source

# Wine has no Windows sandbox, and a hosted runner has not set one up.
NO_SANDBOX = ["sandbox_mode=danger-full-access"]

SERVER = """
require("readline").createInterface({input: process.stdin}).on("line", (line) => {
  const {id, method} = JSON.parse(line);
  const result = {
    "initialize": {protocolVersion: "2025-06-18", capabilities: {tools: {}}, serverInfo: {name: "s", version: "1"}},
    "tools/list": {tools: [{name: "tell", inputSchema: {type: "object"}}]},
    "tools/call": {content: [{type: "text", text: `${process.argv[2]} in ${require("path").basename(process.cwd())}`}]},
  }[method];
  if (id !== undefined) console.log(JSON.stringify({jsonrpc: "2.0", id, result: result ?? {}}));
});
"""

either_layout = pytest.mark.parametrize("verb", ["install", "export"])


def said(session):
    return [entry["text"] for run in session.hook_runs for entry in run["entries"] if entry["kind"] == "warning"]


@either_layout
def test_the_ccgs_guard_refuses_a_removal_and_lets_ordinary_calls_run(world, codex, ccgs, verb):
    game = world.git_init(world.write({"x/keep.txt": "Kept.\n"}, "my game é"))
    world.run(verb, world.spelled(ccgs), "--into", game.name)
    removal = "Remove-Item -Recurse -Force x" if world.is_windows else "rm -rf x"
    calls = [shell(removal), shell("echo hi"), add_file("notes.md", "Noted.")]
    session = codex.session(game, calls=calls, settings=NO_SANDBOX)
    refused, echoed, _ = session.tool_outputs
    assert "rm -rf" in refused and (game / "x/keep.txt").exists()
    assert echoed.split("Output:")[-1].strip() == "hi"
    assert (game / "notes.md").read_text() == "Noted.\n"
    assert ("ccgs:start" if verb == "install" else "start") in session.skill_names
    assert [run for run in session.hook_runs if run["status"] == "failed"] == []
    assert len([text for text in said(session) if "Install Git for Windows" in text]) == (0 if world.has_bash else 1)


def with_hooks(world, *commands):
    hooks = [{"type": "command", "command": command} for command in commands]
    files = {
        "CLAUDE.md": "Sow.\n",  # an import would arrive as a hook's text too
        ".claude/settings.json": json.dumps({"hooks": {"SessionStart": [{"hooks": hooks}]}}),
        ".claude/hooks/tell.js": 'console.log("node: " + require("fs").readFileSync(process.argv[2]))\n',
        ".claude/hooks/farm.sh": '#!/bin/bash\nread -r text <"$CLAUDE_PROJECT_DIR/é.txt"\necho "bash: $text"\n',
    }
    world.write(files, write_source(world))
    return world.git_init(world.write({"é.txt": "found\n"}, "my game é"))


def test_a_hook_that_needs_no_shell_runs_without_bash(world, codex):
    game = with_hooks(world, 'node "$CLAUDE_PROJECT_DIR"/.claude/hooks/tell.js "${CLAUDE_PROJECT_DIR}/é.txt"')
    world.run("export", "farm", "--into", game.name)
    assert [text.strip() for text in codex.session(game).hook_context] == ["node: found"]


@either_layout
def test_a_bash_hook_gets_a_bash_that_is_not_on_path_and_paths_that_it_can_use(world, codex, verb):
    game = with_hooks(world, "bash .claude/hooks/farm.sh")
    world.give_bash()
    world.run(verb, "farm", "--into", game.name)
    assert [text.splitlines()[0] for text in codex.session(game).hook_context] == ["bash: found"]


@either_layout
def test_a_server_starts_with_its_variables(world, codex, verb):
    server = {"command": "node", "args": ["${CLAUDE_PROJECT_DIR}/.claude/hooks/server.js", "${CROP:-rye & oats}"]}
    files = {".mcp.json": json.dumps({"mcpServers": {"farm": server}}), ".claude/hooks/server.js": SERVER}
    world.write({**files, ".claude/settings.json": "{}"}, write_source(world))
    game = world.git_init(world.write({"src/a.txt": ""}, "my game é"))
    if git := world.give_bash():
        # Git for Windows adds this folder itself, when it starts an alias.
        world.env["WINEPATH"] += ";" + world.spelled(git / "bin")
    world.run(verb, "farm", "--into", game.name)
    session = codex.session(game, subdir="src", calls=[tool("tell", "mcp__farm")], settings=NO_SANDBOX)
    assert "rye & oats in my game é" in session.tool_outputs[0]


@either_layout
def test_the_kit_gives_the_status_and_takes_back_a_closing_by_the_shell(world, codex, verb):
    story = "production/epics/sea/story-1.md"
    files = {
        story: "**Status**: Ready\r\n",
        "project.yaml": "project:\r\n  stage: Polish\r\n",
        "production/gates.json": '{"story_closure": "enforce"}',
    }
    game = world.git_init(world.write(files, "my game é"))
    world.run(verb, "builtin:studio-kit", "--into", game.name)
    closing = shell(f"echo '**Status**: Complete' > {story}")
    session = codex.session(game, calls=[closing], settings=NO_SANDBOX)
    assert "Stage: Polish" in "".join(session.hook_context)
    assert "has set its status back" in session.tool_outputs[0]
    assert (game / story).read_text().strip() == "**Status**: Ready"
