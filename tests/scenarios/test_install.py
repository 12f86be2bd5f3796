"""`install`, `uninstall --plugin` and the switch between layouts, with the real Codex."""

import json
import shutil
import tomllib

import pytest

from harness import REPO
from harness.exporting import CONFIG, MANIFEST, SKILL, append, backups, export, refused, replace, skill, write_source
from harness.kit import CCGS_SKILL_COUNT

ID = "farm@ccgs-pack"
SOURCE_SKILL = "farm/.claude/skills/sow/SKILL.md"
USER_CONFIG = '# Mine.\r\nmodel_verbosity   = "low" # why not\r\n\r\n[tui]\r\nanimations = false\r\n# The end'


@pytest.fixture(autouse=True)
def _farm(world, codex):
    write_source(world)
    append(world, "farm/CLAUDE.md", "\nBegin with `/sow`.\n")
    world.git_init("game")


def install(world, *flags, source="farm", into="game", **options):
    return world.run("install", source, *(("--into", into) if into else ()), *flags, **options)


def data(world):
    return world.home / ".local/share/ccgs-pack"


def enabled(world, config=None):
    plugins = tomllib.loads(world.read(config or world.codex_home / "config.toml")).get("plugins", {})
    return {name: table["enabled"] for name, table in plugins.items()}


def state(world):
    """Every file that an install may touch."""
    folders = [world.path, data(world), world.codex_home / "plugins/cache"]
    files = {(top, name): entry for top in folders if top.exists() for name, entry in world.snapshot(top).items()}
    config = world.codex_home / "config.toml"
    kept = {key: entry for key, entry in files.items() if entry[0] is not None or key[0] == world.path}
    return kept, config.exists() and (config.read_bytes(), config.stat().st_mode)


def linked_config(world):
    real = world.write({"codex.toml": USER_CONFIG}, "dotfiles") / "codex.toml"
    real.chmod(0o640)
    (world.codex_home / "config.toml").symlink_to(real)
    return real


def write_tools(world):
    manifest = json.dumps({"name": "tools", "version": "1.0.0"})
    world.write({".claude-plugin/plugin.json": manifest, "skills/dig/SKILL.md": skill("dig")}, "tools")


def wrapped_codex(world, script):
    """Runs `script` in place of Codex, with the number of the call in $n and the real one as `real`."""
    count = world.root / "calls"
    count.write_text("0")
    head = f'n=$(($(cat {count}) + 1)); echo $n > {count}\nreal() {{ {world.root}/bin/codex "$@"; }}\n'
    world.write({world.root / "bin/wrapped": f"#!/bin/sh\n{head}{script}\n"})
    return {"CODEX_BIN": world.root / "bin/wrapped"}


def test_a_project_pack_is_on_only_in_its_project(world, codex):
    outcome = install(world, source="../farm", into=None, cwd="game")
    assert outcome.codes == []
    assert "trust it; then approve the hooks when it asks" in outcome.stdout.splitlines()[-1]
    shutil.rmtree(world.path / "farm")
    assert enabled(world) == {ID: False}
    assert json.loads(world.read(f"game/{MANIFEST}"))["packs"]["farm"]["origin"] == {"marketplace": "ccgs-pack"}
    assert not (world.path / "game/.agents/skills").exists()
    session = codex.session("game")
    assert "farm:sow" in session.skill_names
    assert "farm-hand" in session.agents
    assert {run["status"] for run in session.hook_runs} == {"completed"}
    elsewhere = codex.session(world.git_init("other")).assert_clean()
    assert (elsewhere.skills, elsewhere.hooks) == ([], [])


def test_a_second_run_never_calls_codex_and_changes_nothing(world):
    install(world)
    before = state(world)
    assert "Up to date" in install(world, env=wrapped_codex(world, "exit 1")).stdout
    assert state(world) == before


@pytest.mark.parametrize("lost", ["cache", "cached file", "registration", "plugin", "folder", "scope"])
def test_a_second_run_repairs(world, codex, lost):
    (world.codex_home / "config.toml").touch()
    install(world)
    files = state(world)[0]
    cache = world.codex_home / "plugins/cache"
    {
        "cache": lambda: shutil.rmtree(cache),
        "cached file": lambda: next(cache.rglob("sow/SKILL.md")).unlink(),
        "registration": lambda: codex.cli("plugin", "marketplace", "remove", "ccgs-pack"),
        "plugin": lambda: codex.cli("plugin", "remove", ID),
        "folder": lambda: shutil.rmtree(data(world)),
        "scope": lambda: codex.cli("plugin", "add", ID),
    }[lost]()
    install(world)
    assert state(world)[0] == files
    assert [(it["pluginId"], it["enabled"]) for it in codex.json("plugin", "list")["installed"]] == [(ID, False)]


def test_the_users_config_keeps_its_bytes_link_and_mode(world, codex):
    real = linked_config(world)
    before = state(world)
    install(world)
    install(world, "--set", "pack.version=2.0.0")
    assert real.read_bytes().decode().startswith(USER_CONFIG)
    assert real.stat().st_mode & 0o777 == 0o640
    assert enabled(world) == {ID: False}
    world.run("uninstall", "--plugin", cwd="game")
    assert state(world) == before
    assert (world.codex_home / "config.toml").is_symlink()
    assert not data(world).exists()
    assert not (world.codex_home / "plugins/cache/ccgs-pack").exists()
    assert codex.json("plugin", "list")["installed"] == []


def test_a_killed_install_is_finished_with_every_step_left(world):
    install(world, env=wrapped_codex(world, 'real "$@"; [ "$2" != add ] || kill -KILL $PPID'), expect=-9)
    assert enabled(world) == {ID: True}
    assert "trust it; then approve the hooks if it asks" in install(world).stdout
    assert enabled(world) == {ID: False}
    assert not (world.path / "game/.ccgs-pack-work").exists()


@pytest.mark.parametrize("codex_status", [0, 130])
def test_an_interrupt_finishes_the_install_or_undoes_it(world, codex_status):
    real = linked_config(world)
    before = state(world)
    script = f'real "$@"; [ "$2" != add ] || {{ kill -TERM $PPID; exit {codex_status}; }}'
    install(world, env=wrapped_codex(world, script), expect=-15)
    assert real.read_bytes().decode().startswith(USER_CONFIG)
    if codex_status:
        assert state(world) == before
    else:
        assert "Up to date" in install(world).stdout


def test_hook_approval_outlives_a_second_run_and_a_second_project(world, codex):
    install(world)
    codex.session("game")
    install(world)
    install(world, into=world.git_init("other"))
    with_trust = {"settings": [f'projects={{"{world.path / "other"}"={{trust_level="trusted"}}}}']}
    runs = codex.session("other", trusted=False, **with_trust).hook_runs
    assert {run["status"] for run in runs} == {"completed"}


def test_checking_an_export_over_the_plugin_says_that_it_would_switch(world):
    install(world)
    assert "switch it to loose files" in export(world, "--check", expect=1).stderr


def test_a_dry_run_shows_files_and_commands(world):
    before = state(world)
    shown = install(world, "--dry-run").stdout
    assert "create  .codex/agents/farm-hand.toml" in shown
    assert "codex plugin marketplace add" in shown
    assert f"codex plugin add {ID}" in shown
    assert state(world) == before
    assert not data(world).exists()


def test_a_refusal_in_one_project_comes_before_any_call(world):
    world.write({f"mine/{CONFIG}": 'model = "x"\n'})
    before = state(world)
    outcome = world.run("install", "farm", "--into", "game", "mine", expect=1, env=wrapped_codex(world, "exit 1"))
    assert outcome.codes == ["needs-merge"]
    assert world.read(world.root / "calls") == "0"
    assert state(world) == before


@pytest.mark.parametrize("failure", ["", 'real "$@";'], ids=["before its work", "after its work"])
@pytest.mark.parametrize(("job", "call"), [("first", 1), ("first", 2), ("update", 1), ("remove", 1), ("remove", 2)])
def test_a_failing_call_undoes_the_earlier_steps(world, job, call, failure):
    linked_config(world)
    if job != "first":
        install(world)
        append(world, "farm/CLAUDE.md", "Newer.\n")
    before = state(world)
    env = wrapped_codex(world, f'if [ $n = {call} ]; then {failure} echo "Error: no" >&2; exit 1; fi\nreal "$@"')
    words = ("uninstall", "--plugin", "--from", "game") if job == "remove" else ("install", "farm", "--into", "game")
    assert world.run(*words, expect=1, env=env).codes == ["codex-refused"]
    assert state(world) == before


def test_a_project_that_fails_last_undoes_codex_and_the_other_projects(world):
    world.git_init("later")
    before = state(world)
    intruder = world.path / "later/AGENTS.md"
    env = wrapped_codex(world, f'echo Mine > {intruder}\nreal "$@"')
    outcome = world.run("install", "farm", "--into", "game", "later", expect=1, env=env)
    assert outcome.codes == ["changed-meanwhile"]
    intruder.unlink()
    assert state(world) == before


def test_without_codex_it_offers_export(world):
    outcome = install(world, expect=1, env={"CODEX_BIN": "no-such-codex"})
    assert outcome.codes == ["missing-program"]
    assert "ccgs-pack export" in outcome.stderr
    assert not data(world).exists()


def test_plugin_only_keeps_the_scope(world):
    before = world.snapshot()
    assert "`$farm:setup`" in install(world, "--plugin-only", into=None).stdout
    assert world.snapshot() == before
    assert enabled(world) == {ID: True}
    install(world)
    assert "Up to date" in install(world, "--plugin-only", into=None).stdout
    assert enabled(world) == {ID: False}
    install(world, "--plugin-only", expect=2)


def test_install_takes_over_a_project_that_the_setup_skill_made(world, codex):
    world.write({"farm/.claude/skills/setup/SKILL.md": skill("setup")})
    assert "`$farm:setup-project`" in install(world, "--plugin-only", into=None).stdout
    world.exec("bash", next((world.codex_home / "plugins/cache").rglob("setup.sh")), cwd="game")
    assert install(world).codes == []
    assert (enabled(world), enabled(world, f"game/{CONFIG}")) == ({ID: False}, {ID: True})
    assert "farm:sow" in codex.session("game").skill_names


def test_uninstall_keeps_what_is_not_that_packs(world, codex):
    write_tools(world)
    before = world.snapshot()
    install(world, source="tools", into=None)
    assert world.snapshot() == before
    world.run("install", "farm", "--into", "game", "second")
    world.write({"plugin-data/note": "kept"}, data(world))
    refused(world, "which-pack", "uninstall", "--plugin")
    refused(world, "not-installed", "uninstall", "frm", "--plugin")
    result = world.json("uninstall", "farm", "--plugin", "--from", "game")["result"]
    assert result["remaining"] == [str(world.path / "second")]
    assert codex.session("game").assert_clean().skill_names == ["tools:dig"]
    world.run("uninstall", "--plugin")
    assert list(world.snapshot(data(world))) == ["plugin-data", "plugin-data/note"]
    assert not (world.codex_home / "config.toml").exists()
    assert "nothing was changed" in world.run("uninstall", "farm", "--plugin").stdout


def test_the_same_pack_from_another_marketplace_is_never_doubled(world, codex):
    world.run("build", "farm")
    codex.install("dist", "farm")
    refused(world, "other-plugin", "install", "farm", "--plugin-only")
    assert install(world).codes == ["other-plugin"]
    assert enabled(world, f"game/{CONFIG}") == {ID: True, "farm@farm": False}
    assert "Up to date" in install(world).stdout
    session = codex.session("game")
    assert (session.skill_names.count("farm:sow"), len(session.hooks)) == (1, 7)


def test_leaving_the_plugin_needs_a_config_that_says_which_copies_are_on(world):
    install(world)
    append(world, world.codex_home / "config.toml", "[broken\n")
    refused(world, "bad-toml", "export", "farm", "--into", "game")


def test_switching_layouts_keeps_edits_and_doubles_nothing(world, codex):
    export(world)
    role = "game/.codex/agents/farm-hand.toml"
    replace(world, "game/AGENTS.md", "Second step.", "MY-RULE")
    replace(world, role, "Help out.", "MY-ROLE")
    append(world, f"game/{SKILL}", "MY-SKILL\n")
    hooks = json.loads(world.read("game/.codex/hooks.json"))
    hooks["hooks"]["SessionStart"][0]["hooks"][0]["timeout"] = 77
    world.write({"game/.codex/hooks.json": json.dumps(hooks)})

    assert install(world).codes == ["edit-set-aside"] * 2
    assert "MY-SKILL" in backups(world, SKILL)[0]
    session = codex.session("game")
    assert [name for name in session.skill_names if name.endswith("sow")] == ["farm:sow"]
    assert len(session.hooks) == 7  # its own, the guard, and five that follow a thread
    assert "MY-RULE" in session.instructions
    assert "$farm:sow" in session.instructions

    codex.cli("plugin", "add", ID)  # on everywhere, so only the project's own entry keeps it out
    assert export(world).codes == []
    session = codex.session("game")
    assert (session.skill_names, len(session.hooks)) == (["sow"], 7)
    assert "MY-RULE" in session.instructions
    assert "$farm:sow" not in session.instructions
    assert "MY-ROLE" in world.read(role)
    export(world, "--check", env={"CODEX_HOME": world.root / "teammate"})
    install(world)
    assert enabled(world, f"game/{CONFIG}") == {ID: True}


def test_a_plugin_beside_a_loose_copy_is_named(world):
    export(world)
    assert install(world, "--plugin-only", source="../farm", into=None, cwd="game").codes == ["loose-copy"]


def test_the_first_format_of_the_list_of_installs_is_read(world):
    sample = (REPO / "tests/fixtures/formats/installs-1.json").read_text()
    world.write({"installs.json": sample}, data(world))
    install(world)
    listed = json.loads(world.read(data(world) / "installs.json"))
    assert sorted(listed["projects"]["farm"]) == sorted(["/home/sam/old-game", str(world.path / "game")])
    assert listed["plugins"]["barn"] == json.loads(sample)["plugins"]["barn"]
    world.write({"installs.json": '{"format": 1, "projects": {}}'}, data(world))  # `plugins` may be absent
    install(world)
    for text, code in [('{"format": 2}', "newer-format"), ("[", "bad-install-list")]:
        world.write({"installs.json": text}, data(world))
        refused(world, code, "install", "farm", "--into", "game")


def test_ccgs_installs_from_a_tag_and_updates_from_a_branch(world, codex, ccgs_full):
    shutil.copytree(ccgs_full, world.path / "upstream", symlinks=True, ignore=shutil.ignore_patterns(".git"))
    upstream = world.git_init("upstream")
    world.git(upstream, "tag", "v1.0.0")
    append(world, "upstream/.claude/skills/start/SKILL.md", "\nNEWER-SKILL\n")
    append(world, "upstream/CLAUDE.md", "\nNEWER-RULE\n")
    world.git(upstream, "commit", "--quiet", "--all", "--message=Newer")

    first = install(world, source=f"file://{upstream}#v1.0.0")
    assert first.stdout.endswith("type `$ccgs:start`.\n")
    assert "NEWER-RULE" not in world.read("game/AGENTS.md")
    assert install(world, source=f"file://{upstream}#main").codes == first.codes == ["unsupported-hook"]
    shutil.rmtree(upstream)

    session = codex.session("game", prompt="$ccgs:start").assert_clean()
    assert len(set(session.skill_names) - {"ccgs:setup"}) == CCGS_SKILL_COUNT
    assert len(set(session.agents) - {"default", "explorer", "worker"}) == 49
    assert "NEWER-SKILL" in session.injected_skills[0]["body"]
    assert "NEWER-RULE" in session.instructions
    assert session.hook_runs
    elsewhere = codex.session(world.git_init("other")).assert_clean()
    assert (elsewhere.skills, elsewhere.hooks) == ([], [])
