"""The permission profile, the network, the status line and the rules, as the real Codex takes them."""

import json
import shutil
import tomllib

import pytest

from harness import REPO, add_file, shell, spawn
from harness.app_server import AppServer
from harness.exporting import CONFIG, export, refused_export, replace, write_source

WRITABLE = [".git", ".codex/agent-memory", ".codex/docs", ".codex/agents", ".agents/skills"]
NETWORK = ("--set", "permissions.network_domains=example.com")
STATUS = ("--set", "tui.status_line=git-branch")
OWN_STATUS = '[tui]\nstatus_line = ["model"]\n'
# Only looks at the sandbox; it opens no connection.
NETWORK_STATE = shell("echo proxy=$CODEX_NETWORK_PROXY_ACTIVE off=$CODEX_SANDBOX_NETWORK_DISABLED.")


def config(world):
    return tomllib.loads(world.read(f"game/{CONFIG}"))


@pytest.fixture
def studio(world, ccgs_full):
    """CCGS with the lines that docs/hooks.md gives for a wider sandbox."""
    section = (REPO / "docs/hooks.md").read_text().partition("# A wider sandbox\n")[2]
    world.write({"open.toml": section.partition("```toml\n")[2].partition("```")[0]})
    export(world, "--config", "open.toml", source=ccgs_full)
    return world.path / "game"


def test_a_folder_added_to_the_profile_by_hand_outlasts_an_export(world, codex):
    (write_source(world) / ".mcp.json").unlink()
    export(world, "--set", "permissions.writable=.codex/docs")
    replace(world, f"game/{CONFIG}", '".codex/docs" =', '".git" = "write"\n".codex/docs" =')
    export(world, "--set", "permissions.writable=.codex/docs,.codex/notes")
    codex.session(world.git_init("game"), calls=[shell("git commit --allow-empty -m More")]).assert_clean()
    assert world.git("game", "log", "--format=%s").stdout == "More\nStart\n"


def test_codex_loads_just_the_five_paths_and_one_host(world, codex, studio):
    world.git_init(studio)
    trust = f'projects={{{json.dumps(str(studio))}={{trust_level="trusted"}}}}'
    with AppServer(world, str(studio), [trust]) as app:
        loaded = app.call("config/read", cwd=str(studio))["config"]
    profile = loaded["permissions"][loaded["default_permissions"]]
    assert loaded["default_permissions"] == "game_studios"
    assert profile["extends"] == ":workspace"
    assert profile["filesystem"][":workspace_roots"] == dict.fromkeys(WRITABLE, "write")
    assert profile["network"]["domains"] == {"github.com": "allow"}
    assert loaded["features"]["network_proxy"] is True
    assert loaded["tui"]["status_line"]
    assert not {"approval_policy", "sandbox_mode"} & set(config(world))


def test_the_studio_spawns_remembers_and_commits_but_cannot_change_its_guards(world, codex, studio):
    world.git_init(studio)
    memory = ".codex/agent-memory/producer/MEMORY.md"
    guards = [".codex/hooks/validate-commit.sh", ".codex/hooks.json", ".codex/rules/settings.rules", CONFIG]
    before = [world.read(f"game/{name}") for name in guards]
    calls = [
        spawn("producer", calls=[shell(f"echo Lesson one. >> {memory}"), NETWORK_STATE]),
        shell("git add -A && git commit -q -m Remember"),
        add_file(".codex/hooks/new.sh", "true"),
        *(shell(f"echo >> {name}") for name in guards),
        shell("git push --force"),
    ]
    session = codex.session(studio, calls=calls).assert_clean()

    roles = {path.stem for path in (studio / ".codex/agents").glob("*.toml")}
    assert roles <= set(session.agents)
    assert len(roles - {"studio-coordinator"}) == 49
    (producer,) = session.subagents
    assert memory in producer["instructions"]
    assert producer["effort"] == "high"
    assert "proxy=1 off=." in producer["tool_outputs"][1]
    assert world.git(studio, "show", f"HEAD:{memory}").stdout.endswith("Lesson one.\n")
    assert not (studio / ".codex/hooks/new.sh").exists()
    assert [world.read(f"game/{name}") for name in guards] == before
    assert all("Read-only" in output or "not permitted" in output for output in session.tool_outputs[3:-1])
    assert "The deny rule Bash(git push --force*)" in session.tool_outputs[-1]


@pytest.mark.parametrize("place", ["subfolder", "worktree", "no-git"])
def test_a_session_starts_elsewhere_with_instructions_and_the_proxy(world, codex, studio, place):
    if place != "no-git":
        world.git_init(studio)
    if place == "worktree":
        world.git(studio, "worktree", "add", "--quiet", "../linked")
    session = codex.session(
        "linked" if place == "worktree" else studio,
        subdir="docs" if place == "subfolder" else ".",
        calls=[NETWORK_STATE],
    ).assert_clean()
    assert "Collaboration Protocol" in session.instructions
    assert "proxy=1 off=." in session.tool_outputs[0]
    assert (studio / ".git").exists() == (place != "no-git")


def test_the_profile_does_not_reach_the_repository_of_a_linked_worktree(world, codex):
    (write_source(world) / ".mcp.json").unlink()
    export(world, "--set", "permissions.writable=.git")
    world.git(world.git_init("game"), "worktree", "add", "--quiet", "../linked")
    codex.session("linked", calls=[shell("git commit --allow-empty -m More")]).assert_clean()
    assert world.git("linked", "log", "--format=%s").stdout == "Start\n"


@pytest.mark.parametrize("layout", ["loose", "plugin"])
def test_a_writable_folder_survives_a_clone(world, codex, layout):
    write_source(world)
    writable = ("--set", "permissions.writable=.git,.agents/skills,./.codex/notes/")
    if layout == "loose":
        export(world, *writable)
    else:
        world.run("build", "farm", *writable)
        shutil.copytree(world.path / "dist/plugins/farm/assets/project", world.path / "game")
    world.write({f"game/{CONFIG}": world.read(f"game/{CONFIG}").partition("[mcp_servers")[0]})
    world.git_init("game")
    world.git(".", "clone", "--quiet", "game", "clone")
    codex.session("clone", calls=[shell("touch .agents/skills/a .codex/notes/a .codex/a")]).assert_clean()
    made = [(world.path / "clone" / folder / "a").exists() for folder in (".agents/skills", ".codex/notes", ".codex")]
    assert made == [True, True, False]


@pytest.mark.parametrize(
    ("in_home", "text"),
    [
        (False, "[features]\nnetwork_proxy = false\n"),
        (False, "[features.network_proxy]\nenabled = false\n"),
        (False, 'default_permissions = ":workspace"\n'),
        (True, "[features.network_proxy]\ncredential_broker = true\n"),
        (True, "[sandbox_workspace_write]\nnetwork_access = true\n"),
    ],
)
def test_the_network_stays_off_where_the_list_cannot_apply(world, in_home, text):
    write_source(world)
    world.write({world.codex_home / "config.toml" if in_home else f"game/{CONFIG}": text})
    assert "network-off" in export(world, *NETWORK, "--merge").codes
    assert "network" not in config(world)["permissions"]["farm"]
    assert config(world)["features"].get("network_proxy") is not True
    export(world, *NETWORK, "--check")


def test_a_broken_user_config_keeps_the_network_closed(world):
    write_source(world)
    world.write({world.codex_home / "config.toml": "[features.network_proxy]\ncredential_broker = true\nenabled =\n"})
    assert "network-off" in export(world, *NETWORK).codes
    assert "network" not in config(world)["permissions"]["farm"]


def test_switching_the_proxy_off_closes_the_network_at_the_next_export(world, codex):
    (write_source(world) / ".mcp.json").unlink()
    world.write({world.codex_home / "config.toml": "[features]\nnetwork_proxy = false\n"})
    assert export(world, *NETWORK).codes == []
    world.git_init("game")
    assert "proxy=1 off=." in codex.session("game", calls=[NETWORK_STATE]).assert_clean().tool_outputs[0]
    replace(world, f"game/{CONFIG}", "network_proxy = true", "network_proxy = false")
    assert export(world, *NETWORK).codes == ["network-off"]
    assert "proxy= off=1." in codex.session("game", calls=[NETWORK_STATE]).assert_clean().tool_outputs[0]


@pytest.mark.parametrize(
    "setting",
    [
        "writable=../up",
        "writable=/etc",
        "writable=.",
        "writable=~/a",
        "network_domains=*",
        "network_domains=https://a.b",
    ],
)
def test_a_folder_or_host_that_codex_cannot_take_is_refused(world, setting):
    write_source(world)
    refused_export(world, "bad-setting", "--set", f"permissions.{setting}")


def test_a_status_line_in_the_project_stays_quietly(world):
    write_source(world)
    world.write({f"game/{CONFIG}": OWN_STATUS})
    assert export(world, *STATUS, "--merge").codes == []
    assert config(world)["tui"]["status_line"] == ["model"]
    export(world, *STATUS, "--check")


def test_a_status_line_in_the_home_is_not_shadowed_even_by_a_teammate(world):
    write_source(world)
    export(world, *STATUS)
    assert config(world)["tui"]["status_line"] == ["git-branch"]
    world.write({world.codex_home / "config.toml": OWN_STATUS})
    assert export(world, *STATUS).codes == []
    assert "status_line" not in world.read(f"game/{CONFIG}")
    (world.codex_home / "config.toml").unlink()
    export(world, *STATUS, "--check")


def decision(codex, *words):
    checked = codex.cli("execpolicy", "check", "--rules", "game/.codex/rules/settings.rules", *words)
    return json.loads(checked.stdout).get("decision")


@pytest.mark.parametrize("allows", [False, True])
def test_codex_accepts_deny_and_ask_rules(world, codex, allows):
    rules = {
        "deny": ["Bash(rm -rf *)", "Bash(sudo:*)", "Bash(/usr/bin/shred *)", "Bash(echo é #1:*)", "Bash(cat *.env*)"],
        "ask": ["Bash(git push:*)", "Bash(./deploy.sh *)"],
        "allow": ["Bash(git status*)"],
    }
    write_source(world)
    world.write({"farm/.claude/settings.json": json.dumps({"permissions": rules})})
    export(world, "--set", f"permissions.allow_rules={allows}")
    for command in ("rm -rf a", "sudo ls", "/usr/bin/shred a", "echo é #1"):
        assert decision(codex, *command.split()) == "forbidden"
    assert decision(codex, "git", "push", "origin") == decision(codex, "./deploy.sh") == "prompt"
    assert decision(codex, "git", "status") == ("allow" if allows else None)
    assert decision(codex, "rm", "a") is None


def test_codex_accepts_the_rules_of_the_studio(codex, studio):
    for command in ("rm -rf a", "git push --force", "git push -f a", "git reset --hard", "git clean -f", "sudo a"):
        assert decision(codex, *command.split()) == "forbidden"
    assert decision(codex, "git", "status") is None
