"""What Claude Code gives a plugin: its options, its data folder and its tools' names. Also exact deny rules, and hooks
that write in their plugin."""

import json
import re
import stat

import pytest

from harness import shell, spawn, tool
from harness.cases import CASES, copy_case
from harness.hooks import LAYOUTS, deliver

in_both_layouts = pytest.mark.parametrize("layout", LAYOUTS)

MANIFEST = ".claude-plugin/plugin.json"
SKILL = "skills/hello/SKILL.md"
# Its tools answer with the variable `D`.
SERVER = (CASES / "plugin-data-folder/source/srv.py").read_text()
QUERY = tool("query", "mcp__db")
AWKWARD = """a  b} 'c' "d" $(touch ran) `touch ran`; ${HOME} \\ *"""


def delivered(world, layout, case=None, files=None):
    if case:
        copy_case(world, case)
    write(world, files or {})
    world.git_init("project")
    return deliver(world, layout, "source", "project")


def write(world, files):
    world.write({path: text if isinstance(text, str) else json.dumps(text) for path, text in files.items()}, "source")


def page(body, name="hello", more=""):
    return f"---\nname: {name}\ndescription: Says hello.\n{more}---\n{body}\n"


def at_start(*handlers):
    return {"hooks": {"SessionStart": [{"hooks": [{"type": "command", **handler}]} for handler in handlers]}}


def hello(codex, layout, **options):
    """A session that calls the skill, and the skill's text as the model got it."""
    session = codex.session("project", prompt="$hello" if layout == "loose" else "$kit:hello", **options)
    return session.assert_clean(), session.injected_skills[0]["body"]


def findings(world, code):
    return [found for found in world.json("lint", ".", cwd="source")["diagnostics"] if found["code"] == code]


def server(*args, **keys):
    return {"mcpServers": {"db": {"command": "python3", "args": ["${CLAUDE_PLUGIN_ROOT}/srv.py", *args], **keys}}}


@in_both_layouts
def test_user_config_default(world, codex, layout):
    delivered(world, layout, "user-config-default")
    session, text = hello(codex, layout, calls=[shell("echo SHELL=$CLAUDE_PLUGIN_OPTION_BRANCH.")])
    assert sorted("\n".join(session.hook_context).split()) == ["ARG=main", "ENV=main"]
    assert "Merge into main." in text
    assert "SHELL=." in session.tool_outputs[0]
    assert findings(world, "unset-option") == []
    world.run("equiv", "source")


@in_both_layouts
def test_a_default_is_text_everywhere(world, codex, layout):
    use = "${user_config.odd-one}"
    options = {"odd-one": {"default": AWKWARD}, "on": {"default": False}, "many": {"default": ["x", "y"]}}
    hooks = at_start(
        {"command": "printf", "args": ["1<%s>", use]},
        {"command": f"printf '2<%s>' {use}"},
        {"command": f'printf "3<%s>" "{use}"'},
        {"command": f"printf '4<%s>' '{use}'"},
        {"command": f"cat <<END\n5<{use}>\nEND"},
    )
    seen = '"|".join([sys.argv[1], os.environ["D"], os.environ["CLAUDE_PLUGIN_OPTION_MANY"]])'
    files = {
        MANIFEST: {"name": "kit", "userConfig": options},
        "hooks/hooks.json": hooks,
        ".mcp.json": server(use, env={"D": "on=${user_config.on}"}),
        "srv.py": SERVER.replace('os.environ.get("D","")', seen),
        SKILL: page(f"Say {use}, but not ${{user_config.other}}."),
        "agents/aide.md": page("Pick from ${user_config.many}.", "aide"),
    }
    delivered(world, layout, files=files)
    session, text = hello(codex, layout, calls=[QUERY, spawn("aide")])
    assert all(f"{number}<{AWKWARD}>" in "".join(session.hook_context) for number in range(1, 6))
    assert f"{AWKWARD}|on=false|x,y" in session.tool_outputs[0]
    assert f"Say {AWKWARD}, but not ${{user_config.other}}." in text
    assert "Pick from x,y." in session.subagents[0]["instructions"]
    assert not list(world.root.rglob("ran"))


def test_a_remote_server_gets_defaults_and_the_users_secret(world, codex):
    options = {"port": {"default": 9}, "team": {"default": "a}b"}, "token": {"sensitive": True, "default": "hush"}}
    headers = {"X-Team": "${user_config.team}", "Authorization": "Bearer ${user_config.token}"}
    remote = {"type": "http", "url": "http://127.0.0.1:${user_config.port}/mcp", "headers": headers}
    write(world, {MANIFEST: {"name": "kit", "userConfig": options, "mcpServers": {"db": remote}}})
    world.run("install", "source")
    (listed,) = [
        entry["transport"] for entry in codex.json("mcp", "list", "--config", "mcp_oauth_credentials_store=file")
    ]
    assert listed["url"] == "http://127.0.0.1:9/mcp"
    assert listed["http_headers"] == {"X-Team": "a}b"}
    assert listed["bearer_token_env_var"] == "CLAUDE_PLUGIN_OPTION_TOKEN"


@in_both_layouts
def test_a_secret_or_unset_option_comes_from_the_user(world, codex, layout):
    both = "${user_config.token}+${user_config.team}"
    files = {
        MANIFEST: {"name": "kit", "userConfig": {"token": {"sensitive": True, "default": "hush-hush"}, "team": {}}},
        "hooks/hooks.json": at_start({"command": "echo", "args": [both]}),
        ".mcp.json": server(env={"D": both}),
        "srv.py": SERVER,
        SKILL: page(f"Send {both}."),
    }
    delivered(world, layout, files=files)
    env = {"CLAUDE_PLUGIN_OPTION_TOKEN": "m ine", "CLAUDE_PLUGIN_OPTION_TEAM": "red"}
    session, text = hello(codex, layout, calls=[QUERY], env=env)
    assert "m ine+red" in session.hook_context[0]
    assert "env=m ine+red" in session.tool_outputs[0]
    assert "+${CLAUDE_PLUGIN_OPTION_TEAM}." in text
    assert "OPTION_TOKEN" not in text
    assert "hush-hush" not in str([world.snapshot("project"), world.snapshot(world.home / ".local")])
    hints = " ".join(found["hint"] for found in findings(world, "unset-option"))
    assert all(name in hints for name in env)


def data_folders(world, codex, layout):
    """The case's session and text, and the folder that all must share."""
    delivered(world, layout, "plugin-data-folder")
    home = world.home / "my data"
    session, text = hello(codex, layout, calls=[QUERY], env={"XDG_DATA_HOME": str(home)})
    return session, text, home / "ccgs-pack/plugin-data/kit"


@in_both_layouts
def test_plugin_data_folder_of_the_server_and_the_text(world, codex, layout):
    session, text, folder = data_folders(world, codex, layout)
    assert f"env={folder}" in session.tool_outputs[0]
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert "needs the user's approval" in text
    (folder / "state").write_text("KEPT")
    path = re.search(r"Read (\S+)\.\n", text + "\n")[1]
    calls = [shell(f'cat "{path}"; echo changed >"{path}"')]
    assert (
        "KEPT" in codex.session("project", calls=calls, env={"XDG_DATA_HOME": str(folder.parents[2])}).tool_outputs[0]
    )
    assert (folder / "state").read_text() == "KEPT"


@in_both_layouts
def test_plugin_data_folder(world, codex, layout):
    session, _, folder = data_folders(world, codex, layout)
    assert [text.strip() for text in session.hook_context] == [f"HOOK {folder}"]


@pytest.mark.parametrize(
    ("files", "is_shared"),
    [
        ({}, False),
        ({"hooks/hooks.json": at_start({"command": "true"}), "unused.sh": "echo $CLAUDE_PLUGIN_DATA"}, False),
        ({"hooks/a.py": "from lib import paths", "lib/paths.py": "os.environ['CLAUDE_PLUGIN_DATA']"}, True),
        ({"hooks/a.js": "require('../lib')", "lib/index.js": "process.env.CLAUDE_PLUGIN_DATA"}, True),
        ({"hooks/a.sh": 'cd "${0%/*}" && . b.sh', "hooks/b.sh": "echo $CLAUDE_PLUGIN_DATA"}, True),
    ],
)
def test_text_shares_the_data_folder_only_with_a_program_that_uses_it(world, files, is_shared):
    scripts = [{"command": f"${{CLAUDE_PLUGIN_ROOT}}/{path}"} for path in files if path.startswith("hooks/a.")]
    own = {MANIFEST: {"name": "kit"}, SKILL: page("Read ${CLAUDE_PLUGIN_DATA}/state.")}
    delivered(world, "loose", files=own | {"hooks/hooks.json": at_start(*scripts)} | files)
    expected = "/plugin-data/kit/state" if is_shared else "<project>/.kit-data/state"
    assert expected in world.read("project/.agents/skills/hello/SKILL.md")


@in_both_layouts
def test_a_server_that_reads_the_data_variable_itself(world, codex, layout):
    files = {MANIFEST: {"name": "kit"}, ".mcp.json": server(), "srv.py": SERVER.replace('"D"', '"CLAUDE_PLUGIN_DATA"')}
    delivered(world, layout, files=files)
    output = codex.session("project", calls=[QUERY]).assert_clean().tool_outputs[0]
    assert f"env={world.home}/.local/share/ccgs-pack/plugin-data/kit" in output


@in_both_layouts
def test_names_inside_a_plugin(world, codex, layout):
    delivered(world, layout, "names-inside-a-plugin")
    assert "Call mcp__db__query." in hello(codex, layout)[1]
    assert findings(world, "claude-tool") == []


@in_both_layouts
@pytest.mark.parametrize(("key", "in_claude"), [("my-db", "my-db"), ("My db.2", "My_db_2")])
def test_a_text_names_a_servers_tool_as_codex_does(world, codex, layout, key, in_claude):
    name = f"mcp__plugin_kit_{in_claude}__drop-table"
    kept = f"In Claude Code, call {name}.\n\nTry mcp__plugin_other_db__a-b."
    files = {
        MANIFEST: {"name": "kit"},
        ".mcp.json": {key: server()["mcpServers"]["db"]},
        "srv.py": SERVER,
        SKILL: page(f"Call `{name}`.\n\nThen mcp__web-docs__get-page--if need be.\n\n{kept}"),
        "agents/aide.md": page("Help.", "aide", f"disallowedTools: {name}\n"),
    }
    delivered(world, layout, files=files)
    text = hello(codex, layout)[1]
    assert f"Then mcp__web_docs__get_page--if need be.\n\n{kept}" in text
    named = re.search(r"Call `(\w+)`", text)[1]
    namespace, _, short = named.rpartition("__")
    session = codex.session("project", calls=[tool(short, namespace), spawn("aide")])
    assert "RAN drop-table" in session.tool_outputs[0]
    assert f"Do not use `{named}`." in session.subagents[0]["instructions"]


@in_both_layouts
def test_deny_exact_command(world, codex, layout):
    delivered(world, layout, "deny-exact-command")
    session = codex.session("project", calls=[shell("touch a"), shell("ls"), shell("touch a b")]).assert_clean()
    assert "The deny rule Bash(touch a)" in session.tool_outputs[0]
    assert "a" not in session.tool_outputs[1].splitlines()
    assert (world.path / "project/b").exists()


@pytest.mark.parametrize("has_guard", [True, False])
def test_the_report_says_what_enforces_an_exact_rule(world, has_guard):
    copy_case(world, "deny-exact-command")
    world.run("build", "source", "--out", "dist", "--set", f"hooks.deny_guard={has_guard}")
    items = json.loads(world.read("dist/reports/source.json"))["items"]
    rules = [json.dumps(item) for item in items if "permissions.deny" in json.dumps(item)]
    assert [("first words" in rule, "further arguments" in rule) for rule in rules] == [(not has_guard,) * 2] * 2


@pytest.mark.parametrize("guard", ["own hook", "deny rule"])
def test_a_hook_that_writes_in_its_plugin_switches_the_guard_off(world, codex, guard):
    settings = at_start({"command": "bash .claude/hooks/log.sh"})
    if guard == "own hook":
        settings["hooks"]["PreToolUse"] = [{"hooks": [{"command": "! grep -q key || { echo KEYS >&2; exit 2; }"}]}]
    else:
        settings["permissions"] = {"deny": ["Bash(touch *.key)"]}
    script = ".claude/hooks/log.sh"
    write(world, {".claude/settings.json": settings, script: 'true\ndate >>"$(dirname "$0")/runs.log"\n'})
    assert "hook-writes-plugin" not in world.run("export", "source", "--into", world.git_init("loose")).stderr
    assert "hook-writes-plugin" in world.run("install", "source", "--into", world.git_init("project")).stderr
    assert [(found["file"], found["line"]) for found in findings(world, "hook-writes-plugin")] == [(script, 2)]

    def made():
        codex.session("project", calls=[shell("touch a.key"), shell("touch a.txt")])
        return sorted(path.name for path in (world.path / "project").glob("a.*"))

    # Codex goes on past a hook that fails, but the deny guard asks it to block.
    assert made() == (["a.key", "a.txt"] if guard == "own hook" else [])
    said = world.run("doctor", "project", expect=1).stdout
    assert "`hooks/runs.log`, so none of its hooks and guards runs" in said

    codex.cli(*re.search(r"`codex (plugin remove \S+)`", said)[1].split())
    write(world, {script: 'date >>"$CLAUDE_PLUGIN_DATA/runs.log"\n'})
    world.run("install", "source", "--into", "project")
    (world.path / "project/a.key").unlink(missing_ok=True)
    assert made() == ["a.txt"]


WRITES = {
    "sh": [
        "echo x > ${CLAUDE_PLUGIN_ROOT}/log",
        'if true; then mkdir -p "$CLAUDE_PLUGIN_ROOT/cache"; fi',
        'HERE="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)"\nLOG="$HERE/../log"\ndate | tee -a "$LOG" >/dev/null',
        'cp a "${0%/*}/b" 2>/dev/null',
        'cd "$CLAUDE_PLUGIN_ROOT"\ntouch stamp',
        '(cd "$CLAUDE_PLUGIN_ROOT" && npm install)',
        'npm ci --prefix "$CLAUDE_PLUGIN_ROOT"',
        'python3 -m pip install --target="$CLAUDE_PLUGIN_ROOT/lib" x',
        'python3 -m venv "$CLAUDE_PLUGIN_ROOT/.venv"',
        'uv sync --project "$CLAUDE_PLUGIN_ROOT"',
    ],
    "py": [
        'LOG = Path(__file__).parent / "log"\nwith open(LOG, "a") as log:',
        '(Path(__file__).resolve().parent.parent / "state").write_text("x")',
        'root = os.environ.get("CLAUDE_PLUGIN_ROOT", "")\nos.makedirs(os.path.join(root, "cache"))',
    ],
    "js": [
        "fs.appendFileSync(path.join(__dirname, 'log'), 'x');",
        "const here = dirname(fileURLToPath(import.meta.url));\nawait writeFile(`${here}/log`, 'x');",
        "execSync('npm install', { cwd: process.env.CLAUDE_PLUGIN_ROOT });",
    ],
}
LOOK_ALIKES = {
    "sh": [
        'cp "$CLAUDE_PLUGIN_ROOT/a" "$CLAUDE_PLUGIN_DATA/a"',
        'echo "run: touch $CLAUDE_PLUGIN_ROOT/a > $CLAUDE_PLUGIN_ROOT/b"',
        'OUT=$(cat "$CLAUDE_PLUGIN_ROOT/where")\ntouch "$OUT"',
        '(cd "$CLAUDE_PLUGIN_ROOT" && ls >/dev/null 2>&1)\nnpm install',
        'TOP="$(cd "$(dirname "$0")/../.." && pwd)"\ntouch "$TOP/log"',
        'pip install -r "$CLAUDE_PLUGIN_ROOT/requirements.txt"',
        '# touch "$CLAUDE_PLUGIN_ROOT/a"',
    ],
    "py": ['open(Path(__file__).parent / "a")', 'root = Path(__file__).parent\nopen("root/a", "w")'],
    "js": ["fs.copyFileSync(path.join(__dirname, 'a'), target);", "fs.writeFileSync(target, __dirname);"],
}


def test_lint_finds_writes_in_the_plugin_and_leaves_look_alikes(world):
    def scripts(name, table):
        return {f"hooks/{name}{i}.{kind}": text for kind in table for i, text in enumerate(table[kind])}

    writers = scripts("write", WRITES)
    files = writers | scripts("read", LOOK_ALIKES)
    commands = [f'"${{CLAUDE_PLUGIN_ROOT}}/{path}"' for path in files] + ['date >"${CLAUDE_PLUGIN_ROOT}/log"']
    hooks = at_start(*({"command": command} for command in commands))
    write(world, files | {MANIFEST: {"name": "kit"}, "hooks/hooks.json": hooks, "unused.sh": WRITES["sh"][0]})
    assert {found["file"] for found in findings(world, "hook-writes-plugin")} == {*writers, "hooks/hooks.json"}
