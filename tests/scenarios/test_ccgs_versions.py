"""A studio in the shape of CCGS 1.3, and the ways from one version to another."""

import re
import shutil
import tomllib

import pytest

from harness import REPO, shell
from harness.exporting import append, export, replace
from harness.hooks import LAYOUTS, deliver

FIXTURE = REPO / "tests/fixtures/ccgs-1.3"
FULL = "modes:\n  rigor: full\n"
LOGS = "production/session-logs"
REWRITTEN_LOGS = {"cost.md": "cost\n", "state.hash": "state\n", "summary.hash": "summary\n"}
SIGNS_OF_1_0 = {
    "production/stage.txt": "Production\n",
    "production/review-mode.txt": "lean\n",
    ".codex/docs/technical-preferences.md": "- **Engine**: Godot 4\n",
}


@pytest.fixture(autouse=True)
def studio(world):
    world.env["CI"] = "1"
    return shutil.copytree(FIXTURE, world.path / "studio")


def ignored(world, *paths):
    return world.git("game", "check-ignore", *paths, expect=None).stdout.split()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_studio_works_in_codex(world, codex, layout):
    game = world.git_init(world.write({"src/keep": ""}, "game"))
    deliver(world, layout, "studio", "game")
    append(world, "game/project.yaml", FULL)
    (page,) = [*game.glob(".agents/skills/gate-check/SKILL.md"), *world.codex_home.glob("**/gate-check/SKILL.md")]
    opening = re.search(r"bash .*yaml-helper\.sh.? resolve_config", page.read_text())[0]
    calls = [shell(opening), shell("bash .codex/scripts/web-scaffold.sh"), shell("git -C . push origin --mirror")]
    session = codex.session(game, calls=calls).assert_clean()

    assert "rigor=full" in session.tool_outputs[0]
    assert "The deny rule Bash(git *push* --mirror*)" in session.tool_outputs[2]
    assert "at full rigor.\ndesigns=0\ncode=0\nNo engine is chosen." in "\n".join(session.hook_context)
    assert "creative-director" in session.agents
    assert "ENGINE-REFERENCE-IMPORT" in session.instructions
    assert re.search(r"What to do next: `\$(ccgs:)?next-step`", session.instructions)
    for copied in ("credits.yaml", "src/main.ts"):
        assert (game / copied).read_bytes() == (FIXTURE / ".claude/engines/web/scaffold" / copied).read_bytes()
    for starter in ("production/.gdignore", "studio-tests/catalog.yaml", "docs/engine-reference/web/VERSION.md"):
        assert (game / starter).is_file()
    assert "`spawn_agent`" in (page.parent / "references/panel.md").read_text()
    assert "worktree" not in (page.parent.parent / "prototype/SKILL.md").read_text()
    assert "`developer_instructions`" in (page.parent.parent / "setup-engine/references/steps.md").read_text()
    append(world, world.codex_home / "config.toml", f'[projects."{game}"]\ntrust_level = "trusted"\n')
    world.run("doctor", "game")


def test_the_checks_find_nothing_and_the_report_names_the_host(world):
    assert world.run("build", "studio", "--out", "dist", "--strict").codes == []
    world.run("lint", "studio", "--strict")
    world.run("equiv", "studio")
    assert "uses the network, to reach `releases.studio.invalid`" in world.read("dist/reports/ccgs.json")


def test_a_hook_follows_no_link_and_lets_no_project_file_choose_its_python(world):
    export(world, source="studio")
    outside = world.write({"profile": "true\n"}, world.home / "outside")
    (world.path / "game" / LOGS).mkdir()
    for name in ("turns.log", *REWRITTEN_LOGS):
        (world.path / "game" / LOGS / name).symlink_to(outside / "profile")
    for _ in range(2):
        world.exec("bash", ".codex/hooks/session-stop.sh", cwd="game")
    assert (outside / "profile").read_text() == "true\n"
    assert {name: world.read(f"game/{LOGS}/{name}") for name in REWRITTEN_LOGS} == REWRITTEN_LOGS

    # As a version manager's shim does, this one lets a file in the working folder choose the program.
    shim = f'#!/bin/sh\n[ ! -f .python-version ] || exec echo chosen\nexec {shutil.which("python3")} "$@"\n'
    path = f"{world.write({'python': shim}, 'shims')}:{world.env['PATH']}"
    for folder, answer in (("studio/.claude", "chosen"), ("game/.codex", "minimal")):
        root = world.write({".python-version": "mine\n"}, folder.partition("/")[0])
        helper = world.path / folder / "hooks/yaml-helper.sh"
        assert world.exec("bash", helper, "resolve_config", cwd=root, env={"PATH": path}).stdout == f"rigor={answer}\n"


def test_a_pack_made_from_a_game_has_none_of_its_settings(world):
    append(world, "studio/project.yaml", FULL)
    world.write({"project.local.yaml": "modes:\n  rigor: standard\n", "design/game-brief.md": "OUR-GAME\n"}, "studio")
    export(world, source="studio")
    world.run("build", "studio", "--out", "dist")
    seeds = [world.path / "game/project.yaml", *(world.path / "dist").rglob("project.yaml")]
    assert [seed.read_text() for seed in seeds] == ["schema_version: 1\nframework:\n  version: 1.2.0\n"] * 2
    for folder in ("game", "dist"):
        assert [*(world.path / folder).rglob("*.local.yaml"), *(world.path / folder).rglob("game-brief.md")] == []
    world.git_init("game")
    personal = ["project.local.yaml", ".codex/agent-memory/creative-director/MEMORY.md"]
    assert ignored(world, "project.yaml", *personal) == personal


@pytest.mark.parametrize(("route", "sign"), list(zip(("export", "install", "skill"), SIGNS_OF_1_0, strict=True)))
def test_a_game_with_the_settings_of_1_0_gets_no_settings_file(world, route, sign):
    def deliver_to(game):
        if route == "skill":
            world.exec("bash", plugin / "skills/setup/scripts/setup.sh", cwd=game)
        else:
            world.run(route, "studio", "--into", game, "--merge")

    if route == "skill":
        world.run("build", "studio", "--out", "dist")
        plugin = shutil.copytree(world.path / "dist/plugins/ccgs", world.codex_home / "plugins/cache/shop/ccgs/1")
    deliver_to(world.git_init("new"))
    assert world.read("new/project.yaml") == world.read("studio/project.yaml")
    game = world.git_init(world.write({sign: SIGNS_OF_1_0[sign]}, "game"))
    deliver_to(game)
    assert (game / ".codex/scripts/project-state.sh").exists()
    assert not (game / "project.yaml").exists()
    if route == "export":
        export(world, "--check", source="studio")
        world.write({"project.yaml": FULL}, game)
        export(world, "--check", source="studio")
        export(world, source="studio")
        assert world.read("game/project.yaml") == FULL


def test_a_newer_version_gets_one_line_and_only_the_patches_for_safety(world):
    def patched(game):
        hooks = world.path / game / ".codex/hooks"
        return {
            "notice": "ccgs-pack install" in (hooks / "update-check.sh").read_text(),
            "page": (hooks / "../docs/model-tiers.md").exists(),
            "logs": (hooks / "session-stop.sh").read_text().count("append-log.sh"),
            "python": "sys.executable" in (hooks / "yaml-helper.sh").read_text(),
        }

    export(world, source="studio", into="known")
    assert patched("known") == {"notice": True, "page": True, "logs": 4, "python": True}
    replace(world, "studio/.claude/hooks/update-check.sh", "1.3.0", "1.10.0")
    (line,) = export(world, source="studio").stderr.splitlines()
    assert re.search(r"newer-source.* 1\.10\.0 is newer than 1\.3\.0", line)
    assert patched("game") == {"notice": False, "page": False, "logs": 4, "python": True}


def test_an_edited_install_of_1_0_updates_to_1_3(world, ccgs_full):
    export(world, "--set", "instructions.nested=true", source=ccgs_full)
    game = world.path / "game"
    assert (game / "design/gdd/AGENTS.md").exists()
    edited = ["AGENTS.md", "src/gameplay/AGENTS.md", ".codex/docs/technical-preferences.md"]
    for name in edited:
        append(world, f"game/{name}", "\nOUR-NOTE\n")
    replace(world, "game/.codex/docs/technical-preferences.md", "**Engine**: [TO BE CONFIGURED", "**Engine**: [Godot")
    append(world, "game/.agents/skills/localize/SKILL.md", "\nOUR-NOTE\n")

    export(world, "--forget-settings", source="studio")
    assert [name for name in edited if "OUR-NOTE" not in world.read(game / name)] == []
    assert "OUR-NOTE" in world.read(game / ".agents/skills/localize/SKILL.md")
    assert world.read(game / "src/gameplay/AGENTS.md").strip() == "OUR-NOTE"
    assert [path.relative_to(game).as_posix() for path in game.glob("[!.]*/**/AGENTS.md")] == [edited[1]]
    assert "Give each design a goal." in world.read(game / ".codex/docs/rules/design-docs.md")
    assert not (game / ".agents/skills/team-combat").exists()
    assert not (game / "project.yaml").exists()
    assert "designs=0" in world.exec("bash", ".codex/scripts/project-state.sh", cwd=game).stdout


def test_a_scenario_of_the_profile_runs_only_on_its_versions(world):
    scenarios = REPO / "plugin-template/profiles/ccgs/ccgs-pack-tests"
    others = [path.name for path in scenarios.iterdir() if path.stem not in ("compaction", "guard-harmless")]
    excluded = ["builtin:studio-kit/ccgs-pack-tests", *(f"builtin:profiles/ccgs/ccgs-pack-tests/{n}" for n in others)]
    outcome = world.run("test", "studio", "--set", f"source.exclude={','.join(excluded)}")
    assert re.findall(r"ccgs: (\S+)", outcome.stdout) == ["guard-harmless"] * 2


def test_only_the_patches_for_safety_hold_for_every_version():
    for path in (REPO / "plugin-template/profiles/ccgs").glob("*.toml"):
        settings = tomllib.loads(path.read_text())
        for row in settings.get("patch", []) + settings.get("file", []):
            versions = str(row.get("versions", settings.get("versions", "+")))
            assert ("+" in versions) == (path.name == "hooks.toml"), row
