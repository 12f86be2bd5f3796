"""`doctor`: each check fails when it should, by the real Codex's judgement, and its fix works."""

import json
import shutil

import pytest

from harness import shell
from harness.app_server import AppServer
from harness.codex import approve
from harness.exporting import CONFIG, MANIFEST, SKILL, append, replace, skill, write_source

ROLE = "game/.codex/agents/farm-hand.toml"
HOOKS = "game/.codex/hooks.json"
both_layouts = pytest.mark.parametrize("command", ["export", "install"])


@pytest.fixture(autouse=True)
def _farm(world, codex):
    write_source(world)
    replace(world, "farm/.claude/agents/farm-hand.md", "description:", "memory: project\ndescription:")
    world.git_init("game")


def configure(world, top="", end="", file=None):
    file = world.path / (file or world.codex_home / "config.toml")
    file.write_text(f"{top}\n{file.read_text() if file.exists() else ''}\n{end}\n")


def trust(world, folder="game", level="trusted"):
    configure(world, end=f'[projects."{world.path / folder}"]\ntrust_level = "{level}"')


def approve_hooks(world):
    with AppServer(world, world.path / "game") as app:
        approve(app, app.call("hooks/list", cwds=[str(world.path / "game")])["data"][0]["hooks"])


def ready(world, command="export"):
    world.run(command, "farm", "--into", "game")
    trust(world)
    approve_hooks(world)


def problems(world, *flags, project="game", **options):
    """{check: "STATUS CODE..."} for those that found something."""
    document = world.json("doctor", project, *flags, expect=None, **options)
    checks = document["result"]["checks"]
    assert document["ok"] == all(check["status"] != "failed" for check in checks)
    assert all(found["message"] and found["hint"] for found in document["diagnostics"])
    return {check["name"]: " ".join([check["status"], *check["codes"]]) for check in checks if check["codes"]}


def cache(world):
    (folder,) = world.codex_home.glob("plugins/cache/ccgs-pack/farm/*")
    return folder


def with_program(world, name, output):
    world.write({name: f"#!/bin/sh\necho '{output}'\n"}, "fake")
    return {"PATH": f"{world.path / 'fake'}:{world.env['PATH']}"}


@both_layouts
@pytest.mark.parametrize("source", ["farm", "ccgs"])
def test_a_fresh_install_asks_for_trust_and_approval_and_is_then_clean(world, request, command, source):
    world.run(command, request.getfixturevalue("ccgs_full") if source == "ccgs" else source, "--into", "game")
    for flags in ((), ("--live",)):
        assert problems(world, *flags) == {"trust": "failed project-untrusted", "hooks": "failed hooks-unapproved"}
    trust(world)
    assert problems(world) == {"hooks": "failed hooks-unapproved"}
    approve_hooks(world)
    assert problems(world) == {}
    outcome = world.run("doctor", "game", "--live")
    assert outcome.stdout.splitlines()[-1] == "Ready."
    assert {"trust", "hooks", "sandbox", "live-skills"} <= {
        line.split()[1] for line in outcome.stdout.splitlines() if line.startswith("ok ")
    }


@both_layouts
def test_it_changes_nothing_and_starts_no_turn_or_server(world, command):
    world.run(command, "farm", "--into", "game")
    server = f'[mcp_servers.mine]\ncommand = "touch"\nargs = ["{world.path}/started"]'
    configure(world, top=f'sqlite_home = "{world.home}/state"', end=server)
    log = world.root / "requests"
    spy = f'#!/bin/sh\ncase "$*" in *app-server) tee -a {log};; esac | {world.root}/bin/codex "$@"\n'
    world.write({world.root / "bin/spy": spy})
    folders = (world.path, world.home, world.root / "tmp")
    before = [world.snapshot(folder) for folder in folders]
    assert "trust" in problems(world, "--live", env={"CODEX_BIN": world.root / "bin/spy"})
    assert [world.snapshot(folder) for folder in folders] == before
    methods = {json.loads(line)["method"] for line in log.read_text().splitlines()}
    assert methods == {"initialize", "initialized", "config/read", "hooks/list", "skills/list"}


def test_each_failure_is_printed_once_with_its_fix(world):
    world.run("export", "farm", "--into", "game")
    outcome = world.run("doctor", cwd="game/.codex", expect=1)
    lines = outcome.stdout.splitlines()
    at = next(number for number, line in enumerate(lines) if line.startswith("FAIL  hooks"))
    assert "fix: " in lines[at + 1] and "/hooks" in lines[at + 1]
    assert lines[-1].startswith("2 checks failed.") and outcome.stderr == ""


def test_no_folder_no_pack_and_a_broken_manifest(world):
    assert world.run("doctor", "nowhere", expect=1).codes == ["not-a-project"]
    assert problems(world, "--live") == {"packs": "failed no-pack"}
    ready(world)
    world.write({f"game/{MANIFEST}": '{"format": 1, "packs": 3}'})
    assert problems(world, "--live") == {"packs": "failed bad-manifest"}


def test_a_missing_or_old_codex(world):
    ready(world)
    assert problems(world, "--live", env={"CODEX_BIN": "/nowhere"}) == {"codex": "failed missing-program"}
    with_program(world, "codex", "codex-cli 0.98.0")
    assert problems(world, env={"CODEX_BIN": world.path / "fake/codex"})["codex"] == "failed program-version"


@pytest.mark.parametrize(
    ("name", "old", "severity"),
    [("bash", "GNU bash, version 2.05b", "failed"), ("jq", "jq-1.5", "warning"), ("git", "git version 1.9", "warning")],
)
def test_a_missing_or_old_tool(world, name, old, severity):
    ready(world)
    assert problems(world, env=with_program(world, name, old))[name] == "failed program-version"
    (world.path / "few").mkdir()
    for kept in {"bash", "jq", "git", "node", "uname"} - {name}:
        (world.path / "few" / kept).symlink_to(shutil.which(kept))
    assert problems(world, env={"PATH": world.path / "few"}) == {name: f"{severity} missing-program"}


@both_layouts
def test_a_missing_git_fails_if_a_server_starts_through_it(world, command):
    world.write({"farm/.mcp.json": json.dumps({"mcpServers": {"farm": {"command": "serve", "args": ["${CROP}"]}}})})
    ready(world, command)
    (world.path / "few").mkdir()
    for kept in ("bash", "jq", "node", "uname"):
        (world.path / "few" / kept).symlink_to(shutil.which(kept))
    assert problems(world, env={"PATH": world.path / "few"}) == {"git": "failed missing-program"}


def test_wsl(world):
    ready(world)
    wsl = {"WSL_DISTRO_NAME": "Debian", **with_program(world, "uname", "6.6.87.2-microsoft-standard-WSL2")}
    drive = world.path / "drive"
    answers = rf"""case "$2" in {drive}/*) printf 'C:\\x';; *) printf '%s' '\\wsl.localhost\Debian';; esac"""
    world.write({"fake/wslpath": f"#!/bin/sh\n{answers}\n"})
    assert problems(world, env=wsl) == {}
    world.git_init("drive/game")
    assert problems(world, project="drive/game", env=wsl)["windows"] == "warning windows-setup"
    (drive / "codex").symlink_to(world.root / "bin/codex")
    assert problems(world, env={**wsl, "CODEX_BIN": drive / "codex"}) == {"windows": "failed windows-setup"}
    (world.path / "codex.exe").symlink_to(world.root / "bin/codex")
    assert problems(world, env={**wsl, "CODEX_BIN": world.path / "codex.exe"}) == {"windows": "failed windows-setup"}
    with_program(world, "uname", "4.4.0-19041-Microsoft")
    assert "wsl --set-version Debian 2" in world.run("doctor", "game", env=wsl, expect=1).stdout


@pytest.mark.parametrize(("text", "code"), [("model = ", "bad-toml"), ("approval_policy = 3", "codex-failed")])
def test_a_config_that_codex_rejects(world, text, code):
    ready(world)
    configure(world, top=text)
    assert problems(world)["config"] == f"failed {code}"


def test_a_config_may_name_files_beside_it(world):
    ready(world)
    world.write({world.codex_home / "mine.md": "Be brief.\n"})
    configure(world, top='model_instructions_file = "mine.md"')
    assert problems(world, "--live") == {}


def test_a_project_marked_untrusted(world):
    world.run("export", "farm", "--into", "game")
    trust(world, level="untrusted")
    assert problems(world) == {"trust": "failed project-untrusted", "hooks": "failed hooks-unapproved"}


@both_layouts
def test_approval_lost_by_an_update(world, command):
    ready(world, command)
    append(world, "farm/.claude/skills/sow/SKILL.md", "One more step.\n")
    world.run(command, "farm", "--into", "game")
    assert problems(world) == ({"hooks": "failed hooks-changed"} if command == "install" else {})
    replace(world, "farm/.claude/settings.json", '"type": "command"', '"timeout": 7, "type": "command"')
    world.run(command, "farm", "--into", "game")
    assert problems(world) == {"hooks": "failed hooks-changed"}
    approve_hooks(world)
    assert problems(world) == {}


@both_layouts
def test_hooks_that_are_switched_off(world, command):
    ready(world, command)
    replace(world, world.codex_home / "config.toml", "trusted_hash", "enabled = false\ntrusted_hash")
    assert problems(world) == {"hooks": "failed hooks-off"}
    configure(world, end="[features]\nhooks = false")
    assert problems(world) == {"hooks": "failed hooks-not-loaded"}


def test_a_byte_order_mark_voids_the_hooks_but_a_hook_of_your_own_does_not_count(world):
    ready(world)
    hooks = json.loads(world.read(HOOKS))
    hooks["hooks"]["Stop"] = [{"hooks": [{"type": "command", "command": "true"}]}]
    world.write({HOOKS: json.dumps(hooks)})
    assert problems(world) == {}
    world.write({HOOKS: "\ufeff" + json.dumps(hooks)})
    assert problems(world)["hooks"] == "failed hooks-not-loaded"


def test_without_git_a_subfolder_needs_a_root_marker(world):
    shutil.rmtree(world.path / "game/.git")
    ready(world)
    assert problems(world) == {"subfolders": "warning no-project-root"}
    configure(world, top='project_root_markers = [".git", ".codex"]')
    assert problems(world) == {}


def test_root_markers_count_only_in_the_users_config(world, codex):
    shutil.rmtree(world.path / "game/.git")
    ready(world)
    world.write({"game/src/main.c": ""})
    markers = 'project_root_markers = [".codex"]'
    configure(world, top=markers, file=f"game/{CONFIG}")
    assert "sow" not in codex.session("game", subdir="src").skill_names
    assert problems(world) == {"subfolders": "warning no-project-root"}
    configure(world, top=markers)
    assert "sow" in codex.session("game", subdir="src").skill_names
    assert problems(world, project="game/src") == {}


@pytest.mark.parametrize(
    ("others", "active"),
    [
        (["9.0.0", "10.0.0", "10.0.0-rc.1"], "10.0.0"),
        (["1.0.0-rc.9+f", "1.0.0-rc.10+a"], "1.0.0-rc.10+a"),
        (["local", "next"], "local"),
    ],
)
def test_of_several_cached_versions_the_one_that_codex_loads_is_checked(world, others, active):
    ready(world, "install")
    installed = cache(world)
    for version in others:
        shutil.copytree(installed, installed.parent / version)
    with AppServer(world, world.path / "game") as app:
        skills = app.call("skills/list", cwds=[str(world.path / "game")])["data"][0]["skills"]
    assert str(installed.parent / active / "skills/sow/SKILL.md") in [entry["path"] for entry in skills]
    assert "cache" not in problems(world)
    (installed.parent / active / "stray.txt").write_text("x")
    assert problems(world)["cache"] == "failed bad-cache"


def test_a_marketplace_that_is_void_gone_or_unknown(world, codex):
    ready(world, "install")
    (listing,) = world.home.glob(".local/share/ccgs-pack/**/.agents/plugins/marketplace.json")
    listing.write_text("\ufeff" + listing.read_text())
    assert problems(world)["marketplace"].startswith("failed")
    listing.unlink()
    assert problems(world) == {"marketplace": "failed marketplace-gone"}
    codex.cli("plugin", "marketplace", "remove", "ccgs-pack")
    assert problems(world) == {"marketplace": "failed plugin-unlisted"}
    world.run("install", "farm", "--into", "game")
    assert problems(world) == {}


def test_a_changed_or_missing_cache(world, codex):
    ready(world, "install")
    (cache(world) / "stray.txt").write_text("x")
    assert problems(world) == {"cache": "failed bad-cache", "hooks": "failed hooks-changed"}
    codex.cli("plugin", "remove", "farm@ccgs-pack")
    assert problems(world) == {"cache": "failed bad-cache"}
    world.run("install", "farm", "--into", "game")
    assert problems(world) == {}


def test_an_edit_to_both_copies_of_a_signed_plugin(world, codex):
    world.run("keygen", "--out", "key", "--no-password")
    world.run("build", "farm", "--key", "key")
    (loose,) = world.path.glob("dist/releases/*-loose.tar.gz")
    install = ("install", loose, "--pubkey", "key.pub", "--into", "game")
    world.run(*install)
    assert " files that key " in world.run("doctor", "game", expect=1).stdout
    (stored,) = world.home.glob(".local/share/ccgs-pack/marketplace/plugins/farm")
    for folder in (stored, cache(world)):
        append(world, folder / "skills/sow/SKILL.md", "More.\n")
    assert problems(world)["cache"] == "failed bad-cache"
    assert "changed: skills/sow/SKILL.md" in world.run("doctor", "game", expect=1).stdout
    codex.cli("plugin", "remove", "farm@ccgs-pack")
    world.run(*install)
    assert "cache" not in problems(world)


def test_scope(world):
    ready(world, "install")
    replace(world, world.codex_home / "config.toml", "enabled = false", "enabled = true")
    assert problems(world) == {"scope": "warning wrong-scope"}
    world.git_init("other")
    assert problems(world, project="other") == {"scope": "failed wrong-scope"}  # on, without its files
    world.run("export", "farm", "--into", "other")
    assert problems(world, project="other")["scope"] == "failed wrong-scope"  # twice
    replace(world, f"game/{CONFIG}", "enabled = true", "enabled = false")
    found = problems(world, "--live")
    assert (found["scope"], found["live-skills"]) == ("failed wrong-scope", "failed not-loaded")


def test_a_plugin_without_project_files_needs_no_trust(world):
    world.write({".claude-plugin/plugin.json": '{"name": "tools"}', "skills/dig/SKILL.md": skill("dig")}, "tools")
    world.run("install", "tools")
    assert "Codex loaded 1 of 1" in world.run("doctor", "game", "--live").stdout


@both_layouts
def test_drift(world, command):
    ready(world, command)
    append(world, "game/.codex/docs/farm-notes.md", "A seed is ours to change.\n")
    assert problems(world) == {}
    append(world, ROLE, "# Mine.\n")
    assert problems(world) == {"drift": "warning files-edited"}
    (world.path / ROLE).unlink()
    assert problems(world) == {"drift": "failed files-missing"}


def test_a_broken_models_file_is_not_taken_for_another_build(world):
    ready(world, "install")
    world.write({"game/.codex/models.toml": "[tiers\n"})
    assert problems(world)["drift"] == "failed bad-toml"


def test_a_project_whose_files_are_not_those_of_its_plugin(world):
    ready(world, "install")
    append(world, "farm/CLAUDE.md", "A new rule.\n")
    teammate = {"CODEX_HOME": world.root / "teammate", "XDG_DATA_HOME": world.root / "teammate/data"}
    world.run("install", "farm", "--into", "game", env=teammate)  # as a `git pull` would bring it
    assert problems(world)["drift"] == "warning files-lag"


@both_layouts
def test_collisions(world, command):
    ready(world, command)
    world.write({".agents/skills/sow/SKILL.md": skill("sow"), ".codex/agents/x.toml": world.read(ROLE)}, world.home)
    severity = "failed" if command == "export" else "warning"
    assert problems(world) == {"skills": f"{severity} skill-collision", "agents": "failed agent-collision"}


@pytest.mark.parametrize("holder", [".claude-plugin", ".cursor-plugin"])
def test_a_plugin_manifest_above_the_git_root(world, holder):
    ready(world)
    world.write({f"{holder}/plugin.json": '{"name": "outer"}'})
    assert problems(world, "--live") == {"prefix": "failed skills-prefixed", "live-skills": "failed not-loaded"}


@both_layouts
def test_instructions_that_are_cut_or_hidden(world, command):
    ready(world, command)
    append(world, "game/AGENTS.md", "Mine.\n" * 6000)
    assert problems(world) == {"instructions": "failed instructions-cut"}
    configure(world, top="project_doc_max_bytes = 80000", file=f"game/{CONFIG}")
    assert problems(world) == {}
    world.write({"game/AGENTS.override.md": "Mine alone.\n"})
    assert problems(world) == {"instructions": "failed instructions-hidden"}


def test_a_fallback_file_above_the_project_takes_from_the_budget(world, codex):
    shutil.rmtree(world.path / "game/.git")
    world.git_init()
    world.write({"TEAM.md": "Ours.\n" * 6000})
    trust(world, ".")
    ready(world)
    assert "Rule of farm." in codex.session(".", subdir="game").instructions
    assert problems(world) == {}
    configure(world, top='project_doc_fallback_filenames = ["TEAM.md"]')
    assert "Rule of farm." not in codex.session(".", subdir="game").instructions
    assert problems(world) == {"instructions": "failed instructions-cut"}


@both_layouts
@pytest.mark.parametrize(("model", "expected"), [("gpt-0", {"models": "warning unknown-model"}), ("gpt-6-luna", {})])
def test_model_slugs(world, command, model, expected):
    world.write({"game/.codex/models.toml": f'[agents.farm-hand]\nmodel = "{model}"\n'})
    ready(world, command)
    assert problems(world) == expected


@pytest.mark.parametrize(("file", "is_selected"), [(None, True), (f"game/{CONFIG}", True), (f"game/{CONFIG}", False)])
def test_a_sandbox_mode_is_reported_when_codex_lets_it_win(world, codex, file, is_selected):
    ready(world)
    if not is_selected:
        replace(world, f"game/{CONFIG}", 'default_permissions = "farm"', "")
        configure(world, top='default_permissions = "farm"')
    configure(world, top='sandbox_mode = "workspace-write"', file=file)
    assert problems(world).get("sandbox") == (None if is_selected else "failed profile-overridden")
    codex.session("game", calls=[shell("touch .codex/agent-memory/proof")])
    assert (world.path / "game/.codex/agent-memory/proof").exists() == is_selected


def test_another_profile_is_selected(world):
    ready(world)
    replace(world, f"game/{CONFIG}", 'default_permissions = "farm"', 'default_permissions = ":workspace"')
    assert problems(world)["sandbox"] == "warning profile-overridden"


def test_live_finds_a_rejected_skill(world):
    ready(world)
    world.write({f"game/{SKILL}": "\n" + world.read(f"game/{SKILL}")})
    assert problems(world) == {"drift": "warning files-edited"}
    assert problems(world, "--live")["live-skills"] == "failed not-loaded"


@both_layouts
def test_live_finds_a_skill_that_is_off(world, command):
    ready(world, command)
    file = world.path / "game" / SKILL if command == "export" else cache(world) / "skills/sow/SKILL.md"
    configure(world, end=f'[[skills.config]]\npath = "{file}"\nenabled = false')
    assert problems(world, "--live") == {"live-skills": "warning not-loaded"}


def test_live_finds_a_server_that_is_missing(world):
    ready(world)
    replace(world, f"game/{CONFIG}", "mcp_servers.farm", "mcp_servers.renamed")
    assert problems(world, "--live")["live-servers"] == "failed not-loaded"


@both_layouts
@pytest.mark.parametrize("file", [ROLE, "game/.codex/rules/settings.rules"])
def test_live_finds_a_rejected_agent_or_rule(world, command, file):
    ready(world, command)
    append(world, file, "maxTurns = nonsense(3)\n" if file != ROLE else "maxTurns = 3\n")
    assert problems(world, "--live")["live-warnings"] == "failed not-loaded"
