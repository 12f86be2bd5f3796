"""The instructions, guides and reference pages of a converted project, and of CCGS above all."""

import json
import re
import shutil

import pytest

from harness import REPO
from harness.exporting import MANIFEST, export, listed, write_source
from harness.kit import CCGS_SKILL_COUNT, KIT_SKILLS

GUIDES = [f".codex/docs/{name}.md" for name in ("README", "MIGRATION", "COEXISTENCE")]
FRAMEWORK = "CCGS Skill Testing Framework"


@pytest.fixture
def game(ccgs_converted):
    return ccgs_converted / "game"


def test_two_packs_share_the_guides_and_each_takes_back_its_own_part(world):
    write_source(world)
    write_source(world, "mill", "grind", "dd")
    export(world)
    alone = [world.read(f"game/{page}") for page in GUIDES]
    assert {listed(world, "farm")[page] for page in GUIDES} == {"marker-block"}
    export(world, source="mill")
    readme = world.read(f"game/{GUIDES[0]}")
    assert [word for word in ("`$sow`", "`farm-hand`", "`$grind`", "`mill-hand`") if word not in readme] == []
    assert "`.codex/docs/mill-notes.md`, from `.claude/docs/mill-notes.md`" in world.read(f"game/{GUIDES[2]}")
    world.run("uninstall", "mill", cwd="game")
    assert [world.read(f"game/{page}") for page in GUIDES] == alone


def test_the_guides_name_only_what_the_pack_has(world):
    world.write({"CLAUDE.md": "Be kind.\n"}, "farm")
    export(world)
    text = "".join(world.read(f"game/{page}") for page in GUIDES)
    assert "| Instructions |" in text
    assert [word for word in ("| Skills", "| Agents", "/hooks", "spawn_agent", "{") if word in text] == []


def test_a_stray_or_personal_file_changes_no_guide(world):
    write_source(world)
    export(world)
    before = world.snapshot("game")
    personal = json.dumps({"permissions": {"allow": ["Bash(ls)"]}})
    world.write({"notes.txt": "x", "CLAUDE.local.md": "Mine.\n", ".claude/settings.local.json": personal}, "farm")
    world.write({"draft.md": "x", ".claude/docs/draft.md": "x"}, "farm")
    export(world, "--set", "source.exclude=**/draft.md")
    changed = {path for path, _ in before.items() ^ world.snapshot("game").items()}
    assert changed == {MANIFEST}, "only the manifest, which remembers the setting"


def test_the_guides_make_way_for_a_page_of_the_source(world):
    world.write({"CLAUDE.md": "Be kind.\n", ".claude/docs/Readme.md": "OUR-PAGE\n"}, "farm")
    export(world)
    assert "OUR-PAGE" in world.read("game/.codex/docs/Readme.md")
    assert "MIGRATION.md" in world.read("game/.codex/docs/about-farm/README.md")


def test_a_pack_made_from_a_plugin_has_no_guides(world):
    export(world, source="builtin:studio-kit")
    assert set(listed(world, "studio-kit")).isdisjoint(GUIDES)


def test_an_inlined_import_stays_inside_its_section(world):
    imported = "# Title\n\n## Part\n\n```sh\n# comment\n```\n"
    world.write({"CLAUDE.md": "# Farm\n\n## Layout\n\n@.claude/a.md\n\n## Next\n", ".claude/a.md": imported}, "farm")
    export(world)
    headings = re.findall(r"(?m)^#.*", world.read("game/AGENTS.md"))
    assert headings[:6] == ["# Farm", "## Layout", "### Title", "#### Part", "# comment", "## Next"]


def test_ccgs_has_the_kit_without_its_agent_and_every_template(game, ccgs_full):
    skills = {path.name for path in (game / ".agents/skills").iterdir()}
    assert len(skills) == CCGS_SKILL_COUNT
    assert skills > set(KIT_SKILLS)
    assert len(list(game.glob(".codex/agents/*.toml"))) == 49
    assert [path for path in game.glob(".agents/**/*.*") if "studio-coordinator" in path.read_text()] == []

    def templates(folder):
        return {path.relative_to(folder) for path in (folder / "docs/templates").rglob("*.md")}

    assert templates(game / ".codex") == templates(ccgs_full / ".claude")
    assert len(templates(game / ".codex")) == 40
    assert (ccgs_full / "LICENSE").read_text().strip() in (game / "ATTRIBUTION.md").read_text()


def test_the_guides_count_and_name_the_skills_of_the_kit(game):
    lists = [game / ".codex/docs/skills-reference.md", game / "docs/WORKFLOW-GUIDE.md"]
    for page in [*lists, game / ".codex/docs/quick-start.md", game / FRAMEWORK / "README.md", REPO / "README.md"]:
        assert set(re.findall(r"(?i)\b([7-9]\d) skills", page.read_text())) == {str(CCGS_SKILL_COUNT)}, page
    for page in [*lists, game / FRAMEWORK / "AGENTS.md"]:
        assert [name for name in KIT_SKILLS if f"`${name}`" not in page.read_text()] == [], page


def test_the_root_block_is_small_and_says_how_the_studio_works(game):
    text = (game / "AGENTS.md").read_text()
    assert len(text.encode()) < 16384
    for heading in ("Collaboration Protocol", "Phases", "Shared State", "How to Start", "Rules by path"):
        assert f"\n## {heading}\n" in text
    phases = re.findall(r'(?m)^    label: "(.*)"', (game / ".codex/docs/workflow-catalog.yaml").read_text())
    assert len(phases) == 7
    assert ", ".join(phases) in " ".join(text.split())
    indexed = set(re.findall(r"(?m)^- `.*/\*\*`: `(.*)`$", text))
    rules = re.findall(r"(?m)^\| `(.*?)` \| `.*?/\*\*`", (game / ".codex/docs/rules-reference.md").read_text())
    assert len(rules) == 11
    nested = {str(path.relative_to(game)) for path in game.glob("*/**/AGENTS.md")}
    assert nested == {f"{folder}/AGENTS.md" for folder in ("design", "docs", "src", FRAMEWORK)}
    assert indexed == nested | {f".codex/docs/rules/{name}" for name in rules}
    assert all((game / file).is_file() for file in indexed)


@pytest.mark.parametrize("place", ["root", "subfolder", "worktree", "no git"])
def test_codex_gets_the_root_instructions(world, codex, game, place):
    project = shutil.copytree(game, world.path / "game")
    if place != "no git":
        world.git_init("game")
    if place == "worktree":
        world.git("game", "worktree", "add", "../linked")
        project = world.path / "linked"
    session = codex.session(project, subdir="src" if place == "subfolder" else ".").assert_clean()
    assert (game / "AGENTS.md").read_text().strip() in session.instructions
    has_rule = (game / "src/AGENTS.md").read_text().strip() in session.instructions
    assert has_rule == (place == "subfolder")


def test_the_guides_of_ccgs_fit_each_layout(game, ccgs_converted):
    for project, call in ((game, "`$start`"), (ccgs_converted / "dist/plugins/ccgs/assets/project", "`$ccgs:start`")):
        readme, migration, coexistence = ((project / page).read_text() for page in GUIDES)
        assert call in readme
        assert call in (project / "AGENTS.md").read_text()
        dropped = migration.split("### Dropped")[1]
        for word in ("`Notification`", "`notify`", "`.claude/statusline.sh`", "`[tui] status_line`"):
            assert word in dropped
        assert "`Bash(git status*)`" in dropped
        assert "`design/`" in coexistence.split("### Not shared")[0]
        assert "technical-preferences.md" in coexistence.split("### Not shared")[1]


def test_every_upstream_skill_has_a_spec_in_the_catalog(game, ccgs_full):
    catalog = (game / FRAMEWORK / "catalog.yaml").read_text().split("\nagents:")[0]
    specs = dict(re.findall(r"- name: (\S+)\n +spec: (.+)", catalog))
    assert set(specs) == {path.name for path in (ccgs_full / ".claude/skills").iterdir()}
    spec = (game / specs["vertical-slice"]).read_text()
    assert "Codex-only" in spec
    skill = (game / ".agents/skills/vertical-slice/SKILL.md").read_text()
    for word in ("PROCEED", "PIVOT", "KILL", "PIVOT-NOTE.md", "GRAVEYARD.md", "CD-PLAYTEST"):
        assert word in spec
        assert word in skill


def test_no_page_asks_for_what_only_claude_code_has(game):
    stale = re.compile(
        r"Claude(?! Code Game Studios)|CLAUDE_|claude-(opus|sonnet|haiku|code)|settings(\.local)?\.json"
        r"|[Ss]lash [Cc]ommand|`argument-hint`, `user-invocable`|\.toml` frontmatter"
    )
    pages = {game / "AGENTS.md", *game.glob("*/**/AGENTS.md")}
    for folder in (".codex/docs", "docs", FRAMEWORK):
        pages |= set((game / folder).rglob("*.md"))
    pages -= {game / page for page in GUIDES}
    assert [(page.name, line) for page in pages for line in page.read_text().splitlines() if stale.search(line)] == []


def test_the_audit_finds_nothing(world, game, shared_tool):
    world.exec(shared_tool("audit-port"), game, "--list")


def test_our_instruction_files_do_not_make_a_fresh_project_look_started(world, ccgs_checkout):
    export(world, source=ccgs_checkout)
    world.git_init("game")
    assert "NEW PROJECT" in world.exec("bash", ".codex/hooks/detect-gaps.sh", cwd="game").stdout
    assert "Code health" not in world.exec("bash", ".codex/hooks/session-start.sh", cwd="game").stdout
    assert "gdd/AGENTS.md" not in world.exec("bash", ".codex/hooks/pre-compact.sh", cwd="game").stdout


def test_the_personal_rules_example_is_one_that_codex_accepts(world, codex, game):
    page = (game / ".codex/docs/settings-local-template.md").read_text()
    world.write({"personal.rules": re.search(r"(?s)```python\n(.*?)```", page)[1]})
    answer = codex.cli("execpolicy", "check", "--rules", world.path / "personal.rules", "git", "push", "--force")
    assert json.loads(answer.stdout)["decision"] == "forbidden"


@pytest.mark.parametrize("name", ["instructions", "documents", "framework", "phrases", "v1.1", "v1.3.0"])
def test_each_change_to_upstream_text_says_why(name):
    lines = (REPO / f"plugin-template/profiles/ccgs/{name}.toml").read_text().splitlines()
    before = [lines[number - 1] for number, line in enumerate(lines) if re.fullmatch(r"\[\[\w+\]\]", line)]
    assert before
    assert all(line.startswith("# ") for line in before)
