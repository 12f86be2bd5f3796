"""Forms met in published trees, each in a small source of our own."""

import json

import pytest

SKILL = "---\ndescription: Does its job.\n---\n"


def exported(world, files):
    """Exports a source into game/ and returns the diagnostics."""
    world.write(files, "src")
    return world.json("export", "src", "--into", world.git_init("game"))["diagnostics"]


def translated(world, text, name="notes.md"):
    moved = {".claude/hooks/lib.sh": "", ".claude/agents/scout.md": SKILL.replace("---\n", "---\nname: scout\n", 1)}
    exported(world, moved | {".claude/skills/triage/SKILL.md": SKILL, f".claude/skills/triage/{name}": text})
    return world.read(f"game/.agents/skills/triage/{name}")


def marketplace(*entries):
    return {".claude-plugin/marketplace.json": json.dumps({"name": "shop", "plugins": entries}, indent=1)}


def local(name):
    return {"name": name, "source": f"./{name}"}


def remote(name):
    return {"name": name, "source": {"source": "github", "repo": f"someone/{name}"}}


def check_lines(world, name, changed, kept):
    lines = [*changed, *kept]
    assert translated(world, "\n".join(lines) + "\n", name).splitlines() == [changed.get(one, one) for one in lines]


def test_paths_that_a_program_joins(world):
    changed = {
        "join(root, '.claude', 'skills', 'rules.json')": "join(root, '.agents', 'skills', 'rules.json')",
        'Path(root) / ".claude" / "agents" / "scout.md"': 'Path(root) / ".codex" / "agents" / "scout.toml"',
        "os.path.join('.claude', 'hooks', name)": "os.path.join('.codex', 'hooks', name)",
        "skipped = ['.git', '.claude', 'docs']": "skipped = ['.git', '.claude', '.codex', '.agents', 'docs']",
    }
    kept = [
        "join(homedir(), '.claude', 'skills')",
        "join(process.env.HOME || '/root', '.claude', 'skills')",
        'Path.home() / ".claude/skills"',
        'os.path.join("~", ".claude", "agents")',
        "join(root, '.claude', 'state.json')",
        "join(root, '.claude', 'settings.json')",
        "use(options.claude)",
    ]
    check_lines(world, "tool.js", changed, kept)


def test_paths_in_a_shell_script(world):
    changed = {
        '. "$TOOL_HOME/.claude/hooks/lib.sh"': '. "$TOOL_HOME/.codex/hooks/lib.sh"',
    }
    kept = ['ls "$HOME/.claude/hooks" ~/.claude/hooks', 'ls "${USER_HOME}/.claude/hooks"', "jq '.claude' a"]
    check_lines(world, "tool.sh", changed, kept)


def test_a_script_still_prints_the_calls_that_it_names(world):
    script = """#!/bin/sh
echo "/triage: no input"
cat <<EOF
Run /triage first.
/triage --all
EOF
cat <<'EOF'
Then /triage again.
EOF
cat <<EOF > paths.txt
/triage
EOF
echo /triage
"""
    translated(world, script, "tool.sh")
    printed = world.exec("game/.agents/skills/triage/tool.sh").stdout
    assert printed == "$triage: no input\nRun $triage first.\n$triage --all\nThen $triage again.\n/triage\n"
    assert world.read("paths.txt") == "/triage\n"


def test_calls_and_variables_in_a_page(world):
    changed = {
        "When /triage routes a request here": "When $triage routes a request here",
        "Open ${CLAUDE_PROJECT_DIR:-${PWD}}/a.txt": "Open <project>/a.txt",
        "Use pin-${CLAUDE_CODE_SESSION_ID:-}": "Use pin-${CODEX_THREAD_ID}",
        "$ /triage --all": "$ $triage --all",
    }
    check_lines(world, "notes.md", changed, ["```sh", "```", "The /triage routes need a login", "The `.claude` key"])


def test_every_spelling_of_an_agent_follows(world):
    text = 'Ask kit::scout, kit:scout or net-4.8-expert.\nsubagent_type="other::judge"\nstd::scout net-4.8-expert.txt\n'
    files = {
        ".claude-plugin/plugin.json": '{"name": "kit"}',
        "commands/go.md": SKILL + text,
        "agents/scout.md": "---\ndescription: Looks.\ntools: Read, Agent(kit:net-4.8-expert, kit:scout)\n---\nLook.\n",
        "agents/net-4.8-expert.md": SKILL + "Help.\n",
    }
    exported(world, files)
    assert 'Ask scout, scout or net-4-8-expert.\nagent_type="judge"\nstd::scout net-4.8-expert.txt\n' in world.read(
        "game/.agents/skills/go/SKILL.md"
    )
    assert "Spawn no role but `net-4-8-expert`, `scout`." in world.read("game/.codex/agents/scout.toml")


@pytest.mark.parametrize(("root", "guide"), [(".claude/", ".codex/guide.md"), ("", ".codex/packs/src/guide.md")])
def test_relative_paths_between_assets_follow(world, root, guide):
    kept = "../ship/SKILL.md, ../../nowhere.md and [notes](./notes.md)\n"
    files = {
        "skills/plan/SKILL.md": SKILL + "Ask [scout](../../agents/scout.md). Keep " + kept,
        "skills/plan/notes.md": "See ../../guide.md.\n",
        "skills/ship/SKILL.md": SKILL,
        "commands/go.md": SKILL + "Read ../skills/plan/notes.md\n",
        "agents/scout.md": SKILL.replace("---\n", "---\nname: scout\n", 1) + "Follow ../commands/go.md\n",
        "guide.md": "# Guide\n",
    }
    exported(world, {root + path: text for path, text in files.items()})
    assert "Ask [scout](../../../.codex/agents/scout.toml). Keep " + kept in world.read(
        "game/.agents/skills/plan/SKILL.md"
    )
    assert world.read("game/.agents/skills/plan/notes.md") == f"See {guide}.\n"
    assert "# Guide" in world.read(f"game/{guide}")
    assert "Read .agents/skills/plan/notes.md" in world.read("game/.agents/skills/go/SKILL.md")
    assert "Follow .agents/skills/go/SKILL.md" in world.read("game/.codex/agents/scout.toml")


@pytest.mark.parametrize("root", [".claude/", ""])
def test_relative_paths_follow_a_skill_that_moves(world, root):
    files = {
        "skills/plan/SKILL.md": SKILL + "Read ../Ship.It/notes.md, ../Ship.It/SKILL.md and ../art/draw/ink.md\n",
        "skills/Ship.It/SKILL.md": SKILL + "Read [notes](./notes.md)\n",
        "skills/Ship.It/notes.md": "Notes\n",
        "skills/art/draw/SKILL.md": SKILL + "Read ../../plan/SKILL.md\n",
        "skills/art/draw/ink.md": "Ink\n",
    }
    exported(world, {root + path: text for path, text in files.items()})
    named = [".agents/skills/ship-it/notes.md", ".agents/skills/ship-it/SKILL.md", ".agents/skills/draw/ink.md"]
    assert "Read {}, {} and {}".format(*named) in world.read("game/.agents/skills/plan/SKILL.md")
    assert all(world.read(f"game/{path}") for path in named)
    assert "Read [notes](./notes.md)" in world.read("game/.agents/skills/ship-it/SKILL.md")
    assert "Read .agents/skills/plan/SKILL.md" in world.read("game/.agents/skills/draw/SKILL.md")


PROJECT = {
    ".claude/skills/plan/SKILL.md": SKILL + "Run `$ROOT/bin/plan.sh`, fill in docs/plan.md, and see src/app.ts.\n",
    "bin/plan.sh": '#!/bin/sh\n. "$(dirname "$0")/lib/words.sh"\necho "$WORD"\n',
    "bin/lib/words.sh": "WORD=planned\n",
    "bin/unnamed.sh": "#!/bin/sh\n",
    "docs/plan.md": "# Plan\n",
    "src/app.ts": "export {}\n",
}


def test_scripts_outside_the_claude_folder_ship_and_pages_are_named(world):
    (warning,) = [found for found in exported(world, PROJECT) if found["severity"] == "warning"]
    assert world.exec("game/bin/plan.sh").stdout == "planned\n"
    assert not {"bin/unnamed.sh", "docs", "src"} & set(world.snapshot("game"))
    assert warning["code"] == "pages-left-out"
    assert "`docs/plan.md`" in warning["message"]
    world.run("build", "src")
    assert "src/app.ts" in world.read("dist/reports/src.json")


@pytest.mark.parametrize("setting", ["documents.starters", "source.exclude"])
def test_either_hint_settles_the_pages(world, setting):
    world.write(PROJECT, "src")
    assert world.run("build", "src", "--strict", "--set", f"{setting}=docs/**").codes == []


def test_a_plugin_that_shares_its_folder_gets_the_files_that_it_names(world):
    files = {
        **marketplace({"name": "kit", "source": "./", "strict": False, "skills": ["./skills/plan"]}),
        "skills/plan/SKILL.md": SKILL + "Run ${CLAUDE_PLUGIN_ROOT}/shared/plan.sh\n",
        "shared/plan.sh": "#!/bin/sh\necho planned\n",
    }
    exported(world, files)
    assert "Run .codex/packs/kit/shared/plan.sh" in world.read("game/.agents/skills/plan/SKILL.md")
    assert world.exec("game/.codex/packs/kit/shared/plan.sh").stdout == "planned\n"


def test_a_workflow_script_is_reported(world):
    files = {".claude-plugin/plugin.json": '{"name": "kit"}', "commands/go.md": SKILL, "workflows/scan.js": "1\n"}
    world.run("build", world.write(files, "src"))
    assert "Codex has no Workflow tool" in world.read("dist/reports/kit.json")


@pytest.fixture
def shop(world):
    listing = marketplace(local("one"), local("two"), *(remote(f"far-{number}") for number in range(40)))
    return world.write({**listing, "one/commands/go.md": SKILL + "One.", "two/commands/do.md": SKILL + "Two."}, "src")


def test_many_warnings_of_one_kind_are_counted(world, shop):
    outcome = world.run("build", shop)
    assert outcome.codes == ["remote-plugin"] * 2
    assert outcome.stderr.endswith("38 more `remote-plugin` warnings not shown; `--json` lists them.\n")
    assert [line.split()[0] for line in outcome.stdout.splitlines()[:3]] == ["one", "two", "2"]
    assert [found["code"] for found in world.json("build", shop)["diagnostics"]].count("remote-plugin") == 40


def test_only_a_picked_remote_plugin_is_reported(world, shop):
    assert world.run("build", shop, "--pack", "one", "--strict").codes == []
    assert world.run("build", shop, "--pack", "far-3", expect=1).codes == ["remote-plugin", "no-such-pack"]


MATERIAL = {
    "CLAUDE.md": "@roles/lead.md\n",
    ".claude/skills/plan/SKILL.md": SKILL + "As roles/lead.md, fill in `templates/{kind}.md` and templates/a.yaml.\n",
    "roles/lead.md": "Run `/plan`.\n",
    "templates/bug.md": "# Bug\n",
    "templates/a.yaml": "a: 1\n",
    "templates/site.html": "<p>\n",
    "prompts/unnamed.md": "# Unnamed\n",
}


def test_named_templates_and_roles_ship_with_no_settings(world):
    assert [found for found in exported(world, MATERIAL) if found["severity"] == "warning"] == []
    assert world.read("game/roles/lead.md") == "Run `$plan`.\n"
    assert set(world.snapshot("game/templates")) == {"bug.md", "a.yaml"}
    assert not (world.path / "game/prompts").exists()


def test_a_list_of_starters_is_the_whole_list(world):
    exported(world, MATERIAL | {"ccgs-pack.toml": 'documents.starters = ["roles/**"]\n'})
    assert not (world.path / "game/templates").exists()


def test_a_plugins_scripts_are_found_from_a_project(world):
    root = ".codex/packs/kit"
    changed = {
        "Run `bash scripts/a.sh x`.": f"Run `bash {root}/scripts/a.sh x`.",
        "sh -e ./scripts/a.sh": f"sh -e {root}/scripts/a.sh",
        "./scripts/a.sh": f"{root}/scripts/a.sh",
        "cat ${CLAUDE_PLUGIN_ROOT:-.}/scripts/a.sh": f"cat {root}/scripts/a.sh",
        'cat "${CLAUDE_PLUGIN_ROOT:-${HOME}/.claude/x}/scripts/a.sh"': f'cat "{root}/scripts/a.sh"',
        "cd ${CLAUDE_PLUGIN_ROOT:?unset}": f"cd {root}",
    }
    kept = ["bash scripts/own.sh", "bash scripts/projects.sh", "Create scripts/a.sh", "${CLAUDE_PLUGIN_ROOTS:-x}"]
    files = {f"{folder}scripts/own.sh": "" for folder in ("", "skills/go/")}
    files |= {".claude-plugin/plugin.json": '{"name": "kit"}', "scripts/a.sh": "echo ran\n"}
    exported(world, files | {"skills/go/SKILL.md": SKILL + "\n".join([*changed, *kept])})
    assert "\n".join([*changed.values(), *kept]) in world.read("game/.agents/skills/go/SKILL.md")
    assert world.exec("bash", f"game/{root}/scripts/a.sh").stdout == "ran\n"


@pytest.mark.parametrize(
    ("text", "is_state"),
    [
        ("Keep notes in .claude/memory/.", True),
        ("Append the result to `.claude/data/seen.json`.", True),
        ("Load .claude/data/today.json.", True),
        ("Create the plan from .claude/data/seen.json.", False),
    ],
)
def test_state_in_a_shipped_folder_is_reported(world, text, is_state):
    files = {
        ".claude/commands/go.md": SKILL + text,
        ".claude/memory/README.md": "Hi.\n",
        ".claude/data/seen.json": "[]",
    }
    assert ("read-only-state" in [found["code"] for found in exported(world, files)]) == is_state
    exclude = "source.exclude=.claude/memory,.claude/data"
    assert "read-only-state" not in world.run("export", "src", "--into", "game", "--set", exclude).codes
    assert text in world.read("game/.agents/skills/go/SKILL.md")


@pytest.mark.parametrize(
    ("path", "code", "place"),
    [("api/Claude.md", "instructions-case", "api/Claude.md"), ("tools/go.md", "other-layout", "tools")],
)
def test_what_lies_beside_a_project_is_reported(world, path, code, place):
    world.write({"CLAUDE.md": "Be brief.\n", path: "Do $ARGUMENTS.\n"}, "src")
    assert code in world.run("build", "src").codes
    assert f'"{place}"' in world.read("dist/reports/src.json")
    assert world.run("build", "src", "--strict", "--set", f"source.exclude={place}").codes == []


def test_loose_commands_beside_instructions_convert_as_the_hint_says(world):
    world.write({"CLAUDE.md": "Be brief.\n", "tools/go.md": "Do $ARGUMENTS.\n"}, "src")
    assert world.json("build", "src", "--set", "source.layout=plugin")["result"]["packs"]
    assert list(world.path.glob("dist/plugins/src/skills/*go/SKILL.md"))


def test_a_patch_can_put_crlf_into_a_file(world):
    patch = '[[patch]]\nfile = ".claude/skills/go/run.bat"\nold = "{}"\nnew = "{}"\n'
    settings = patch.format("one", "1\\r\\n2") + patch.format("2\\n", "two\\n") + patch.format("\\n", "\\r\\n")
    files = {"SKILL.md": SKILL, "run.bat": "one\n"}
    exported(world, {f".claude/skills/go/{name}": text for name, text in files.items()} | {"ccgs-pack.toml": settings})
    assert (world.path / "game/.agents/skills/go/run.bat").read_bytes() == b"1\r\ntwo\r\n"
