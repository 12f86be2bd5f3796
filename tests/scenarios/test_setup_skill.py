"""The set-up skill of a plugin, for someone who has no ccgs-pack."""

import json
import os
import shutil
import tomllib

import pytest

from harness.exporting import CONFIG, MANIFEST, export, listed, replace, skill, write_source
from harness.hooks import RUNNER
from harness.model import shell

DESCRIPTOR = ".codex/manifest/farm.plugin.json"
NETWORK = ("--set", "permissions.network_domains=example.com")


def cache(world, *flags, source="farm", pack="farm"):
    """Builds the plugin and puts it where Codex would. Returns its folder."""
    world.run("build", source, "--out", "dist", *flags)
    return shutil.copytree(world.path / "dist/plugins" / pack, world.codex_home / "plugins/cache/shop" / pack / "1")


def set_up(world, plugin, *args, cwd="game", **options):
    (world.path / cwd).mkdir(parents=True, exist_ok=True)
    return world.exec("bash", plugin / "skills/setup/scripts/setup.sh", *args, cwd=cwd, **options)


def contents(world, folder):
    """Without what tells one route from the other: the manifest's origin."""
    found = world.snapshot(folder)
    found[MANIFEST] = json.loads(found[MANIFEST][0])
    for pack in found[MANIFEST]["packs"].values():
        pack["origin"] = pack["origin"].get("marketplace")
    return found


def assert_accepted(world, before, project="game"):
    status = world.run("status", project)
    assert not status.codes and "edited" not in status.stdout and "missing" not in status.stdout
    world.run("uninstall", "farm", "--from", project)
    assert world.snapshot(project) == before


@pytest.fixture
def plugin(world):
    write_source(world)
    world.write({".claude/docs/é [a] -b.md": "Odd name.\n"}, "farm")
    return cache(world, *NETWORK)


@pytest.mark.parametrize("marker", [".git/HEAD", ".claude/settings.json"])
def test_it_sets_up_the_whole_project_from_a_subfolder_once(world, plugin, marker):
    project = world.write({marker: "", "src/deep/a.c": ""}, "my game")
    before = world.snapshot(project)
    set_up(world, plugin, cwd="my game/src/deep")
    after = world.snapshot(project)
    for path, item in world.snapshot(plugin / "assets/project").items():
        assert path == CONFIG or after[path] == item
    assert tomllib.loads(world.read(project / CONFIG))["plugins"] == {"farm@shop": {"enabled": True}}
    assert json.loads(after[MANIFEST][0])["packs"]["farm"]["origin"] == {"marketplace": "shop"}
    assert "Nothing changed" in set_up(world, plugin, cwd="my game/src").stdout
    assert world.snapshot(project) == after
    assert_accepted(world, before, project)


@pytest.mark.parametrize(
    "own", ["", "\ufeff", "A\n", "A", "A\r", "A\n\n", "\ufeffA\r\nB\r\n", "A\r\nB", "A\nB\r\n", "```\n"]
)
def test_a_block_is_appended_as_an_export_does(world, own):
    world.write({"CLAUDE.md": "Rule.\n", "ccgs-pack.toml": '[pack]\nname = "farm"\n'}, "farm")
    world.write({".claude/skills/sow/SKILL.md": skill("sow")}, "farm")
    plugin = cache(world)
    for project in ("game", "loose"):
        world.write({"AGENTS.md": own}, project)
    before = world.snapshot("game")
    set_up(world, plugin)
    export(world, into="loose")

    def frame(project):
        text = world.read(f"{project}/AGENTS.md")
        return text[: text.index("Managed by")], text[text.index("<!-- END") - 2 :]

    assert frame("game") == frame("loose")
    assert_accepted(world, before)


def test_it_overwrites_nothing_and_names_what_it_skipped(world, plugin):
    own = {
        CONFIG: 'model = "mine"\n',
        ".codex/agents/farm-hand.toml": "mine",
        ".codex/models.toml": "",
        "CLAUDE.md": "Mine",
    }
    game = world.write(own, "game")
    (world.path / "outside").mkdir()
    (game / ".codex/docs").symlink_to(world.path / "outside")
    (game / "AGENTS.md").symlink_to("CLAUDE.md")
    before = world.snapshot("game")
    said = set_up(world, plugin).stdout
    assert before.items() <= world.snapshot("game").items() and not world.snapshot("outside")
    for path in (CONFIG, ".codex/agents/farm-hand.toml", ".codex/models.toml", "AGENTS.md", ".codex/docs/README.md"):
        assert f"  - {path}: " in said
    assert '[plugins."farm@shop"]' in said and "network_proxy" not in said and ".network]" not in said
    assert ".codex/agents/farm-hand.toml" not in listed(world, "farm")
    world.run("uninstall", "--from", "game")
    assert world.snapshot("game") == before


def test_the_users_network_setting_keeps_the_packs_network_off(world, plugin):
    world.write({world.codex_home / "config.toml": "[sandbox_workspace_write]\nnetwork_access = true\n"})
    assert "gets no network" in set_up(world, plugin).stdout
    assert "network" not in world.read(f"game/{CONFIG}")
    assert_accepted(world, {})


def test_another_packs_records_stay(world, plugin):
    write_source(world, "mill", "grind")
    (world.path / "game").mkdir()
    export(world, source="mill")
    before = world.snapshot("game")
    set_up(world, plugin)
    assert ".codex/rules/farm.settings.rules" in listed(world, "farm")
    assert_accepted(world, before)


@pytest.mark.parametrize("case", ["loose", "damaged", "lost", "another build", "link", "home"])
def test_a_refusal_writes_nothing(world, plugin, case):
    game = world.write({"a": ""}, "game")
    if case == "loose":
        export(world)
    elif case == "link":
        (game / ".codex").symlink_to(world.path / "farm")
    elif case != "home":
        set_up(world, plugin)
        if case == "lost":
            (game / MANIFEST).unlink()
        elif case == "damaged":
            (game / MANIFEST).write_text("{")
        else:
            digest = json.loads(world.read(game / MANIFEST))["packs"]["farm"]["files"][-1]["sha256"]
            replace(world, game / MANIFEST, digest, "0" * 64)
    before = world.snapshot(world.root)
    assert case in set_up(world, plugin, cwd=world.home if case == "home" else game, expect=1).stderr.replace(
        "does not list", "lost"
    )
    assert world.snapshot(world.root) == before


def test_a_run_that_is_killed_at_any_rename_is_finished_by_the_next(world, plugin):
    own = {"AGENTS.md": "Mine.\n"}
    set_up(world, plugin, cwd=world.write(own, "whole"))
    runner = [plugin / "hooks/farm-adapter" / RUNNER, "--run-setup", plugin / "skills/setup/scripts"]
    for last in range(1, 30):
        game = world.write(own, f"game{last}")
        dying = ["strace", "-o", "/dev/null", "-e", f"inject=/^rename:signal=KILL:when={last}"]
        if world.exec(*dying, *runner, cwd=game, expect=None).returncode == 0:
            break
        assert not (game / DESCRIPTOR).exists()
        set_up(world, plugin, cwd=game)
        assert contents(world, game) == contents(world, "whole")
    assert 3 < last < 29


@pytest.mark.skipif("PWSH_BIN" not in os.environ, reason="no PowerShell: set PWSH_BIN")
def test_the_line_for_powershell_ends_with_the_runners_own_status(world, plugin):
    folder = plugin / "skills/setup"
    (line,) = (text for text in world.read(folder / "SKILL.md").splitlines() if "--run-setup" in text)
    stand_in = folder / line.split('"')[1].removeprefix("SKILL_FOLDER/")
    stand_in.unlink(missing_ok=True)
    stand_in.write_text("#!/bin/sh\nexit 2\n")
    stand_in.chmod(0o755)
    world.exec(os.environ["PWSH_BIN"], "-NoProfile", "-Command", line.replace("SKILL_FOLDER", str(folder)), expect=2)


def test_only_a_project_pack_has_the_skill_and_it_gives_way_to_the_sources_own(world):
    write_source(world, verb="setup")
    world.write({".claude/skills/read/SKILL.md": skill("read", "Read .claude/docs/farm-notes.md.\n")}, "farm")
    plugin = cache(world)
    manifest = json.loads(world.read(plugin / ".codex-plugin/plugin.json"))
    assert manifest["extensions"]["com.openai"]["onboardingSkill"] == "./skills/setup-project/SKILL.md"
    for name in ("read", "setup-project"):
        assert "`$farm:setup-project`" in world.read(plugin / f"skills/{name}/SKILL.md")
    assert DESCRIPTOR not in world.read(plugin / "skills/setup/SKILL.md")

    world.write({".claude-plugin/plugin.json": '{"name": "kit"}', "skills/sow/SKILL.md": skill("sow")}, "kit")
    assert [path.name for path in (cache(world, source="kit", pack="kit") / "skills").iterdir()] == ["sow"]


@pytest.mark.parametrize("own", [{"a": ""}, {".codex/mine": ""}])
def test_in_codex_the_sandbox_blocks_it_and_the_printed_command_works(world, codex, own):
    write_source(world)
    (world.path / "farm/.mcp.json").unlink()
    world.run("build", "farm", "--out", "dist")
    script = codex.install("dist", "farm")["installedPath"] + "/skills/setup/scripts/setup.sh"
    world.git_init(world.write(own, "my game"))
    before = world.snapshot("my game")
    session = codex.session("my game", prompt="$farm:setup", calls=[shell(f'bash "{script}"')]).assert_clean()
    assert [injected["name"] for injected in session.injected_skills] == ["farm:setup"]
    offered = json.dumps([item for item in session.requests[0]["input"] if item.get("role") == "developer"])
    assert "farm:sow" in offered and "farm:setup" not in offered
    (output,) = session.tool_outputs
    assert "code 2" in output and "may not write" in output
    assert world.snapshot("my game") == before
    world.exec("bash", "-c", output.strip().splitlines()[-1])
    assert "farm-hand" in codex.session("my game").assert_clean().agents


def installed_plugin(world, pack):
    (plugin,) = (world.codex_home / "plugins/cache/ccgs-pack" / pack).iterdir()
    return plugin


def test_an_update_after_it_merges_three_ways(world, codex):
    write_source(world)
    world.write({".claude/docs/é [a] -b.md": "Odd name.\n"}, "farm")
    world.run("install", "farm", "--plugin-only")
    set_up(world, installed_plugin(world, "farm"))
    replace(world, "game/AGENTS.md", "First step.", "My step.")
    replace(world, "farm/CLAUDE.md", "Last step.", "New step.")
    world.run("install", "farm", "--into", "game", "--merge")
    assert "My step." in world.read("game/AGENTS.md") and "New step." in world.read("game/AGENTS.md")


def test_ccgs_gets_the_same_project_files_as_from_install(world, codex, ccgs_full):
    for project in ("game", "installed"):
        world.write({"AGENTS.md": "Mine.\r\nToo.", "src/main.gd": ""}, project)
    world.run("install", ccgs_full, "--into", "installed")
    assert "Skipped" not in set_up(world, installed_plugin(world, "ccgs")).stdout
    assert contents(world, "game") == contents(world, "installed")
    before = world.snapshot("game")
    world.run("install", ccgs_full, "--into", "game")
    assert world.snapshot("game") == before
