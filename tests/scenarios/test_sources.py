"""Each layout and form of asset that Claude Code reads, on a small tree."""

import json
import re
import threading
import tomllib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from harness import shell, spawn, tool

MANIFEST = ".claude-plugin/plugin.json"
MARKETPLACE = ".claude-plugin/marketplace.json"
SETTINGS = ".claude/settings.json"
COMMAND = "Do it for $ARGUMENTS.\n"


def page(name, body="Work.", **keys):
    lines = "".join(f"{key}: {value}\n" for key, value in {"name": name, "description": "Helps.", **keys}.items())
    return f"---\n{lines}---\n{body}\n"


def on(event, command, **group):
    return {event: [{**group, "hooks": [{"type": "command", "command": command}]}]}


def write(world, files, under="kit"):
    world.write({name: json.dumps(text) if isinstance(text, dict) else text for name, text in files.items()}, under)


def build(world, files, *flags, under="kit"):
    write(world, files, under)
    return world.run("build", under, *flags)


def export(world, files, *flags):
    write(world, files)
    world.git_init("game")
    return world.run("export", "kit", "--into", "game", *flags)


def packs(world):
    """{pack: its skills, and its agents with an `@`}"""
    return {
        plugin.name: sorted(
            [path.parent.name for path in plugin.glob("skills/*/SKILL.md") if path.parent.name != "setup"]
            + [f"@{path.stem}" for path in plugin.glob("assets/project/.codex/agents/*.toml")]
        )
        for plugin in (world.path / "dist/plugins").iterdir()
    }


def fates(world, pack="kit"):
    items = json.loads(world.read(f"dist/reports/{pack}.json"))["items"]
    return {item.get("setting") or item["file"]: item["disposition"] for item in items}


LAYOUTS = {
    "folders of commands": (
        {
            "tools/scan.md": COMMAND,
            "tools/plain.md": "No sign.",
            "flows/ship.md": "---\ndescription: Ships.\n---\nShip.",
            "README.md": COMMAND,
            "examples/one.md": COMMAND,
            "notes/idea.md": "Prose.",
        },
        ["flows-ship", "tools-plain", "tools-scan"],
    ),
    "commands at the top": ({"fix.md": COMMAND, "tidy.md": "Tidy.", "CONTRIBUTING.md": "Help."}, ["fix", "tidy"]),
    "agents at the top": ({"qa.md": page("qa"), "notes.md": "Prose."}, ["@qa"]),
    "agents by category": ({"by/web/a.md": page("ui"), "by/db/b.md": page("dba")}, ["@dba", "@ui"]),
    "skills by category": ({"a/SKILL.md": "A.", "web/b/SKILL.md": "B.", "web/b/ref.md": COMMAND}, ["a", "b"]),
    "only agents": ({"agents/team/qa.md": page("qa")}, ["@qa"]),
    "only commands": ({"commands/go.md": "Go."}, ["go"]),
    "agents beside a contributor's notes": ({"agents/qa.md": page("qa"), "CLAUDE.md": "Be brief."}, ["@qa"]),
    "commands beside personal settings": ({"go.md": COMMAND, ".claude/settings.local.json": {}}, ["go"]),
    "a project's own agents folder": ({"agents/prompt.md": "Prose.", "CLAUDE.md": "Be brief."}, []),
    "a project of only agents": ({".claude/agents/qa.md": page("qa")}, ["@qa"]),
    "a lone skill": ({"SKILL.md": page("solo"), "agents/grader.md": page("grader")}, ["solo"]),
    "a lone skill in a plugin": (
        {MANIFEST: {"name": "kit"}, "SKILL.md": page("solo"), "agents/qa.md": page("qa"), "commands/go.md": "Go."},
        ["@qa", "go", "solo"],
    ),
    "a manifest's paths": (
        {
            MANIFEST: {"name": "kit", "skills": "./more", "commands": ["./x/go.md"], "agents": "./team/"},
            "skills/a/SKILL.md": "A.",
            "more/b/SKILL.md": "B.",
            "x/go.md": "Go.",
            "commands/replaced.md": "No.",
            "team/qa.md": page("qa"),
            "agents/replaced.md": page("replaced"),
        },
        ["@qa", "a", "b", "go"],
    ),
    "a command named readme": (
        {".claude/commands/readme.md": COMMAND, ".claude/commands/git/README.md": "About."},
        ["readme"],
    ),
}


@pytest.mark.parametrize(("files", "assets"), LAYOUTS.values(), ids=LAYOUTS)
def test_a_layout_needs_no_settings(world, files, assets):
    build(world, files)
    assert packs(world) == {"kit": assets}


@pytest.mark.parametrize(("kind", "assets"), [("commands", ["a", "sub-b"]), ("agents", ["@a", "@b"])])
def test_the_source_is_the_folder_of_commands_or_agents_itself(world, kind, assets):
    build(world, {"a.md": "A.", "sub/b.md": "B."}, under=kind)
    assert packs(world) == {kind: assets}


def test_a_repository_of_prose_is_no_source(world):
    write(world, {"README.md": COMMAND, "blog/a.md": page("a", title="A"), "docs/b.md": page("b")})
    assert world.run("build", "kit", expect=1).codes == ["no-assets"]


def test_assets_in_a_second_layout_are_named(world):
    files = {"CLAUDE.md": "Hi.", "web/.claude/commands/go.md": "Go.", ".claude/commands/a.md": "A."}
    assert "other-layout" in build(world, files, "--json").stdout
    assert fates(world)["web/.claude"] == "dropped"
    assert "other-layout" in build(world, {MANIFEST: {"name": "kit"}, "SKILL.md": "S."}, "--json").stdout
    assert fates(world)[".claude/commands"] == "dropped"


def market(*plugins, **keys):
    return {MARKETPLACE: {"name": "shop", "plugins": plugins, **keys}}


SHARED = {"skills/a/SKILL.md": "A.", "skills/b/SKILL.md": "B."}
TOP = {MANIFEST: {"name": "top"}, **SHARED}
OTHER = {"name": "p", "source": "./p"}
MARKETPLACES = {
    "pluginRoot": (
        market({"name": "q", "source": "q"}, OTHER, metadata={"pluginRoot": "./all"}) | {"all/q/commands/x.md": "X."},
        {"p": ["go"], "q": ["x"]},
    ),
    "a shared root": (
        market(*({"name": name, "source": "./", "skills": [f"./skills/{name}"]} for name in "ab")) | SHARED,
        {"a": ["a"], "b": ["b"]},
    ),
    "strict false beside a manifest": (
        market({"name": "a", "source": "./", "strict": False, "skills": "./skills/a"}) | TOP,
        {"a": ["a"]},
    ),
    "an entry adds skills": (
        market(OTHER | {"skills": "./more"}) | {"p/skills/a/SKILL.md": "A.", "p/more/b/SKILL.md": "B."},
        {"p": ["a", "b", "go"]},
    ),
    "the top is listed": (market({"name": "top", "source": "./"}, OTHER) | TOP, {"top": ["a", "b"], "p": ["go"]}),
    "the top is not listed": (market(OTHER) | TOP, {"top": ["a", "b"], "p": ["go"]}),
    "the top is listed by its address": (
        market({"name": "top", "source": {"source": "github", "repo": "a/top"}}, OTHER) | TOP,
        {"top": ["a", "b"], "p": ["go"]},
    ),
}


@pytest.mark.parametrize(("files", "wanted"), MARKETPLACES.values(), ids=MARKETPLACES)
def test_a_marketplace_gives_a_pack_for_each_plugin(world, files, wanted):
    build(world, {"p/commands/go.md": "Go.", **files}, "--strict")
    assert packs(world) == wanted


def test_what_a_marketplace_cannot_carry_is_reported(world):
    remote = {"name": "far", "source": {"source": "npm", "package": "far"}}
    files = market(OTHER | {"lspServers": {}}, remote, renames={"old": "p", "gone": None})
    assert build(world, files | {"p/commands/go.md": "Go.", "p/bin/go": "#!/bin/sh\n"}).codes == ["remote-plugin"]
    found = fates(world, "p")
    assert found["renames.old"] == found["plugins[0].lspServers"] == "dropped"
    assert found["p/bin/go"] == "approximated"


def test_an_entry_and_a_manifest_both_add_hooks_and_servers(world):
    entry = OTHER | {"hooks": on("Stop", "echo ENTRY"), "mcpServers": {"one": {"command": "one"}}}
    manifest = {"name": "p", "hooks": on("Stop", "echo OWN"), "mcpServers": "./servers.json"}
    build(world, market(entry) | {f"p/{MANIFEST}": manifest, "p/servers.json": {"two": {"command": "two"}}})
    assert sorted(json.loads(world.read("dist/plugins/p/.mcp.json"))["mcpServers"]) == ["one", "two"]
    assert re.findall("(OWN|ENTRY)'\"", world.read("dist/plugins/p/hooks/hooks.json")) == ["OWN", "ENTRY"]


def test_a_shared_root_brings_only_the_files_that_its_skills_name(world):
    files = {"skills/a/SKILL.md": "Read ${CLAUDE_PLUGIN_ROOT}/shared/x.md.", "shared/x.md": "X", "site/y.md": "Y"}
    build(world, market({"name": "a", "source": "./", "skills": "./skills/a"}) | files)
    assert [path for path in world.snapshot("dist/plugins/a") if path.endswith(("x.md", "y.md"))] == ["shared/x.md"]


def test_a_lone_skill_shares_its_files_with_the_plugins_hook(world, codex):
    hooks = {"hooks": on("SessionStart", "${CLAUDE_PLUGIN_ROOT}/hello.sh")}
    build(world, {"SKILL.md": page("solo"), "hooks/hooks.json": hooks, "hello.sh": "#!/bin/sh\necho HELLO\n"})
    codex.install("dist", "kit")
    assert "HELLO" in "".join(codex.session(world.git_init("game")).assert_clean().hook_context)
    assert (world.path / "dist/plugins/kit/skills/solo/hello.sh").exists()


def test_references_follow_nested_and_same_named_commands(world):
    calls = "Run /git:sync, /project:db:sync, /only and /git:only. See .claude/commands/db/sync.md."
    files = {"git/sync.md": "Git.", "db/sync.md": "Db.", "git/only.md": "Only.", "all.md": calls}
    export(world, {f".claude/commands/{name}": text for name, text in files.items()})
    wanted = "Run $git-sync, $db-sync, $git-only and $git-only. See .agents/skills/db-sync/SKILL.md."
    assert wanted in world.read("game/.agents/skills/all/SKILL.md")


@pytest.mark.parametrize("folder", [".claude/skills", "skills"])
def test_excluding_a_skills_main_file_leaves_out_its_folder(world, folder):
    files = {"a/SKILL.md": "A.", "a/data.txt": "GONE", "a/in/SKILL.md": "GONE"}
    files |= {"b/SKILL.md": "B.", "b/in/SKILL.md": "GONE", "b/in/data.txt": "Kept."}
    excluded = f"source.exclude={folder}/a/SKILL.md,{folder}/b/in/SKILL.md"
    build(world, {f"{folder}/{name}": text for name, text in files.items()}, "--set", excluded)
    assert "GONE" not in str(world.snapshot("dist/plugins"))
    assert world.read("dist/plugins/kit/skills/b/in/data.txt") == "Kept."
    assert fates(world)[f"{folder}/a/data.txt"] == "dropped"


@pytest.mark.parametrize("is_off", [True, False])
def test_what_the_settings_switch_off_is_left_out(world, is_off):
    settings = {"hooks": on("Stop", "echo HOOKED"), "disableAllHooks": is_off, "disabledMcpjsonServers": ["b"]}
    servers = {"a": {"command": "a"}, "b": {"command": "b"}, "c": {"command": "c", "disabled": True}}
    outcome = export(world, {SETTINGS: settings, ".mcp.json": {"mcpServers": servers}}, "--json")
    assert ("hooks-disabled" in outcome.stdout) == is_off
    assert ("HOOKED" in str(world.snapshot("game/.codex"))) != is_off
    assert list(tomllib.loads(world.read("game/.codex/config.toml"))["mcp_servers"]) == ["a"]


def test_personal_files_stay_out_and_binaries_pass(world):
    names = [".env", "prod.env", "x.local.json", "settings.local.json", "CLAUDE.local.md", "skills/a/.env.local"]
    names += ["history.jsonl", "projects/-home-ann/1.jsonl"]
    binary = b"\x89PNG\r\n\0.claude/docs\xff"
    files = {"skills/a/SKILL.md": "A.", "skills/a/a.png": binary, "skills/a/example.env": "KEY="}
    build(world, {f".claude/{name}": text for name, text in (dict.fromkeys(names, "PRIVATE") | files).items()})
    assert "PRIVATE" not in str([item for item in world.snapshot("dist/plugins").items() if "ccgs-hook" not in item[0]])
    assert world.snapshot("dist/plugins/kit/skills/a")["a.png"][0] == binary
    assert world.read("dist/plugins/kit/skills/a/example.env") == "KEY="


def test_an_import_may_name_a_section(world):
    text = "@docs/a.md#setup\n\nSee @docs/b.md#use, @C#/c.md and @gone.md#top. " + "Be brief. " * 60
    outcome = export(world, {"CLAUDE.md": text, "docs/a.md": "ALPHA", "docs/b.md": "B", "C#/c.md": "C"})
    assert outcome.codes.count("dangling-import") == 1
    block = world.read("game/AGENTS.md")
    assert "ALPHA" in block
    assert "`.codex/docs/imports/kit/docs/b.md` (read it before you start work, especially `#use`)" in block
    assert "`.codex/docs/imports/kit/C#/c.md`" in block


def test_instructions_past_the_budget_arrive_whole(world, codex):
    paragraphs = [f"Rule {number:04}. " + "Keep to it. " * 8 for number in range(900)]
    rule = '---\npaths: "src/*.{c,h}, lib/**"\n---\nC-RULE\n'
    export(world, {"CLAUDE.md": "\n\n".join(paragraphs), ".claude/rules/c.md": rule})
    loaded = codex.session("game").assert_clean().instructions
    assert loaded.strip() == world.read("game/AGENTS.md").strip()
    rest = world.read("game/" + re.search(r"go on in `(.+?)`", loaded)[1])
    assert re.findall(r"Rule \d+", loaded + rest) == [text[:9] for text in paragraphs]
    assert "C-RULE" in world.read("game/" + re.search(r"`src/\*\.\{c,h\}`, `lib/\*\*`: `(.+)`", loaded)[1])


def test_run_time_state_can_be_written_in_the_sandbox(world, codex):
    text = "Run `mkdir -p .claude/run && echo ok > .claude/run/state`. Read .claude/data/a.txt and .claude/da*/a.txt."
    export(world, {".claude/commands/go.md": text, ".claude/data/a.txt": "A"})
    skill = world.read("game/.agents/skills/go/SKILL.md")
    assert "Read .codex/data/a.txt and .codex/da*/a.txt." in skill
    command = re.search(r"Run `(.+?)`", skill)[1]
    session = codex.session("game", calls=[shell(f"{command} && echo SAVED")]).assert_clean()
    assert "\nSAVED" in session.tool_outputs[0]


@pytest.mark.parametrize("name", ["default", "explorer", "worker"])
def test_an_agent_named_as_a_built_in_role_gets_the_packs_name(world, codex, name):
    files = {
        f".claude/agents/{name}.md": page(name, "OUR-ROLE", memory="project"),
        f".claude/agent-memory/{name}/MEMORY.md": "LEARNED",
        "ccgs-pack.toml": "source.include = ['.claude/agent-memory']\n",
        ".claude/commands/go.md": f'Ask `{name}`, with subagent_type: "{name}". The {name} rests.',
        SETTINGS: {"hooks": on("SubagentStart", "touch started", matcher=name)},
    }
    assert "name-changed" in export(world, files).codes
    skill = world.read("game/.agents/skills/go/SKILL.md")
    assert f'Ask `kit-{name}`, with `agent_type`: "kit-{name}". The {name} rests.' in skill
    (subagent,) = codex.session("game", calls=[spawn(f"kit-{name}")]).assert_clean().subagents
    assert "OUR-ROLE" in subagent["instructions"]
    assert "LEARNED" in world.read("game/" + re.search("your memory, `(.+?)`", subagent["instructions"])[1])
    assert (world.path / "game/started").exists()


def test_a_plugins_agent_works_with_no_set_up(world, codex):
    files = {"agents/team/qa.md": page("QA Lead", "QA-ROLE"), "commands/go.md": "Use the `kit:team:QA Lead` agent."}
    build(world, files)
    plugin = codex.install("dist", "kit")["installedPath"]
    calls = [spawn(calls=[shell(f"cat '{plugin}/agents/qa-lead.md'")])]
    session = codex.session(world.git_init("game"), prompt="$kit:go", calls=calls).assert_clean()
    body = session.injected_skills[0]["body"]
    assert "the `qa-lead` agent" in body
    assert "`<plugin>/agents/ROLE.md`" in body
    assert "QA-ROLE" in session.subagents[0]["tool_outputs"][0]


# Its one tool tells what the server was started with.
SERVER = """
import json, os, sys

def answer(request, seen):
    result = {
        "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}},
                       "serverInfo": {"name": "echo", "version": "1"}},
        "tools/list": {"tools": [{"name": "tell", "inputSchema": {"type": "object"},
                                  "annotations": {"readOnlyHint": True}}]},
        "tools/call": {"content": [{"type": "text", "text": "|".join(seen)}]},
    }.get(request["method"], {})
    return json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result})

if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            seen = [*sys.argv[1:], os.environ["MODE"], open(os.environ["DATA"]).read()]
            print(answer(request, seen), flush=True)
"""


def tell(world, codex, layout, files, env):
    write(world, files)
    (world.git_init("game") / "sub").mkdir()
    world.run(layout, "kit", "--into", "game")
    (world.path / "kit").rename(world.path / "moved")
    session = codex.session("game", subdir="sub", calls=[tool("tell", "mcp__echo")], env=env)
    return session.assert_clean().tool_outputs[0]


@pytest.mark.parametrize("layout", ["export", "install"])
@pytest.mark.parametrize("home", ["${CLAUDE_PLUGIN_ROOT}/lib", "${CLAUDE_PLUGIN_ROOT}/skills/db", ".claude/skills/db"])
def test_a_local_server_gets_its_files_and_variables(world, codex, layout, home):
    server = {
        "command": "python3",
        "args": [f"{home}/echo.py", "${WHO}", "${UNSET:-it's two}"],
        "env": {"MODE": "as-${WHO}", "DATA": f"{home}/data.txt"},
    }
    folder = home.removeprefix("${CLAUDE_PLUGIN_ROOT}/")
    files = {f"{folder}/echo.py": SERVER, f"{folder}/data.txt": "FOUND", f"{folder}/SKILL.md": "Db."}
    files |= {".mcp.json": {"mcpServers": {"echo": server}}} | ({MANIFEST: {"name": "kit"}} if folder != home else {})
    assert "a b|it's two|as-a b|FOUND" in tell(world, codex, layout, files, {"WHO": "a b"})
    world.run("equiv", "moved")


def test_a_plugins_options_come_from_the_environment(world, codex):
    server = {
        "command": "python3",
        "args": ["${CLAUDE_PLUGIN_ROOT}/echo.py", "${user_config.api_key}"],
        "env": {"MODE": "${user_config.mode}", "DATA": "/dev/null"},
    }
    manifest = {"name": "kit", "userConfig": {"mode": {"default": "calm"}}, "mcpServers": {"echo": server}}
    files = {MANIFEST: manifest, "echo.py": SERVER}
    assert "KEY|calm|" in tell(world, codex, "install", files, {"CLAUDE_PLUGIN_OPTION_API_KEY": "KEY"})


@pytest.fixture
def remote_server():
    script = {"__name__": "echo"}
    exec(SERVER, script)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            seen = [str(self.headers[name]) for name in ("authorization", "x-key", "x-fixed", "x-mixed")]
            body = script["answer"](request, seen).encode() if "id" in request else b""
            self.send_response(200 if body else 202)
            self.send_header("content-type", "application/json")
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def do_GET(self):
            self.send_error(405)

        def log_message(self, *_):
            """Keeps the access log out of the test output."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("layout", ["export", "install"])
def test_a_remote_server_gets_its_headers(world, codex, remote_server, layout):
    headers = {"Authorization": "Bearer ${TOKEN}", "X-Key": "${KEY}", "X-Fixed": "yes", "X-Mixed": "v${UNSET:-2}"}
    server = {"type": "http", "url": f"${{BASE:-{remote_server}}}/mcp", "headers": headers}
    files = {MANIFEST: {"name": "kit"}, ".mcp.json": {"echo": server}}
    assert "Bearer t|k|yes|v2" in tell(world, codex, layout, files, {"TOKEN": "t", "KEY": "k"})


@pytest.mark.parametrize("layout", ["export", "install"])
def test_a_hook_may_run_a_skills_script(world, codex, layout):
    hooks = on("SessionStart", '"$CLAUDE_PROJECT_DIR"/.claude/skills/a/hello.sh')
    files = {".claude/skills/a/SKILL.md": "A.", ".claude/skills/a/hello.sh": "#!/bin/sh\necho HELLO\n"}
    write(world, files | {SETTINGS: {"hooks": hooks}})
    world.run(layout, "kit", "--into", world.git_init("game"))
    assert "HELLO" in "".join(codex.session("game").assert_clean().hook_context)


def test_a_bare_tree_names_a_page_that_it_cannot_judge(world):
    deep = "[" * 200 + "]" * 200
    world.write({"sow/SKILL.md": "---\nname: sow\ndescription: Sow.\n---\nSow.\n"}, "bare")
    world.write({"team/hand.md": f"---\nname: hand\ndescription: Help.\nmore: {deep}\n---\nHelp.\n"}, "bare")
    assert "team/hand.md: warning[cannot-read]" in world.run("build", "bare").stderr
    assert "cannot-read" not in world.run("build", "bare", "--set", "source.exclude=team/**").codes
