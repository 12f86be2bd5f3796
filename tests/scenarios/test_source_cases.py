"""A source is read as Claude Code reads it, and what its author made for Codex is kept."""

import json
from pathlib import Path

import pytest
import yaml

from harness.app_server import AppServer
from harness.cases import copy_case
from harness.enforcing import told
from harness.exporting import export, refused
from harness.hooks import LAYOUTS, deliver
from harness.model import add_file

in_both_layouts = pytest.mark.parametrize("layout", LAYOUTS)
PLUGIN = {".claude-plugin/plugin.json": '{"name": "kit", "version": "1.0.0", "description": "For Claude."}'}
MANIFEST = ".codex-plugin/plugin.json"
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="64" height="64"/>'


def page(name, keys="", body="Work.\n"):
    return f"---\nname: {name}\ndescription: Does {name}.\n{keys}---\n{body}"


def plugin(world, manifest=None, files=None):
    own = {} if manifest is None else {MANIFEST: json.dumps({"name": "kit", **manifest})}
    world.write({**PLUGIN, "skills/go/SKILL.md": page("go"), **own, **(files or {})}, "source")


def installed(world, layout):
    """Puts `source` into `project`, and returns the folder of its skills and that of a plugin's other files."""
    project = world.git_init("project")
    home = deliver(world, layout, "source", "project")
    return (project / ".agents/skills", home / "packs/kit") if layout == "loose" else (home / "skills", home)


def hooks(command, event="SessionStart", **group):
    return json.dumps({"hooks": {event: [{**group, "hooks": [{"type": "command", "command": command}]}]}})


def said(session):
    return [entry["text"].strip() for run in session.assert_clean().hook_runs for entry in run["entries"]]


def all_text(world, folder):
    return b"".join(data for data, _ in world.snapshot(folder).values() if isinstance(data, bytes)).decode("latin-1")


@in_both_layouts
def test_excluded_instructions(world, codex, layout):
    copy_case(world, "excluded-instructions")
    installed(world, layout)
    assert "Be kind." in codex.session("project", subdir=".").assert_clean().instructions
    assert "EXCLUDED-RULE" not in all_text(world, "project") and "VENDOR" not in all_text(world, "project")


def test_excludes_match_whole_absolute_paths_and_cover_imports(world):
    patterns = ["**/old.md", "**/folder", "relative/CLAUDE.md", "/home/ann/source/absolute/*.md", "**/{a,b}/**"]
    folders = ["folder", "relative", "absolute", "a/deep"]
    world.write({f"{name}/CLAUDE.md": f"IN-{name}\n" for name in folders}, "source")
    files = {
        ".claude/settings.json": json.dumps({"claudeMdExcludes": patterns}),
        "CLAUDE.md": "Top.\n\n@notes/old.md\n\n@notes/new.md\n",
        "notes/new.md": "NEW\n\n@old.md\n",
        "notes/old.md": "OLD\n",
    }
    world.write(files, "source")
    outcome = export(world, source="source", into="project")
    text = all_text(world, "project")
    assert [name for name in folders if f"IN-{name}" in text] == ["folder", "relative"]
    assert "NEW" in text and "OLD" not in text and "old.md" not in world.read("project/AGENTS.md")
    assert outcome.codes == ["bad-value"] and "`relative/CLAUDE.md` excludes nothing" in outcome.stderr


@in_both_layouts
def test_page_among_agents(world, codex, layout):
    copy_case(world, "page-among-agents")
    installed(world, layout)
    session = codex.session("project").assert_clean()
    assert "big" in session.agents and "how-we-name-agents" not in session.agents
    assert session.instructions.count("SHARED-RULE") == 1
    world.run("status", "project")
    assert "Notes for people." in world.read("project/.codex/agents/how-we-name-agents.md")


@pytest.mark.parametrize("project", ["source", "project", "empty", "other"])
def test_an_imported_agents_md_reaches_the_model_once(world, codex, project):
    copy_case(world, "page-among-agents")
    world.write({"other/AGENTS.md": "Another rule.\n"})
    world.git_init(project)
    export(world, "--merge", source="source", into=project)
    session = codex.session(project)
    assert [told(session.requests[0]).count(text) for text in ("SHARED-RULE", "Extra.")] == [1, 1]
    if project == "source":  # its CLAUDE.md imports AGENTS.md, so the block is elsewhere
        assert world.read("source/AGENTS.md") == session.instructions == "SHARED-RULE\n"
        block = world.read("source/.codex/docs/instructions/source/block.md")
    else:
        block = session.instructions
    assert "SHARED-RULE" in session.instructions and "Extra." in block and "imported" not in block
    export(world, "--check", source="source", into=project)


def test_a_plugins_agent_needs_no_name(world):
    plugin(world, files={"agents/scout.md": "Look around.\n"})
    installed(world, "loose")
    assert "Look around." in world.read("project/.codex/agents/scout.toml")


def test_a_lone_cr_ends_a_line(world):
    files = {
        ".claude/skills/go/SKILL.md": page("go", "disable-model-invocation: true\n"),
        ".claude/agents/scout.md": page("scout", "tools: Read\n"),
        ".claude/rules/c.md": "---\npaths: src/**\n---\nRule.\n",
        "CLAUDE.md": "Top.\n\n@more.md\n",
        "more.md": "# More\n\nText.\n",
    }
    for folder, end in (("lf", "\n"), ("cr", "\r")):
        world.write({name: text.replace("\n", end) for name, text in files.items()}, f"{folder}/source")
        export(world, source=f"{folder}/source", into=f"{folder}/project")
    assert world.snapshot("cr/project") == world.snapshot("lf/project")


LISTING = {
    "version": "2.0.0",
    "author": {"name": "Ann", "url": "https://example.com/ann"},
    "interface": {
        "displayName": "The Kit",
        "category": "Coding",
        "defaultPrompt": "Start.",
        "websiteUrl": "https://example.com",
        "privacyPolicyURL": "https://example.com/privacy",
        "logo": "./.github/logo.svg",
        "screenshots": ["./docs/shot.svg", "./gone.png"],
    },
}
IMAGES = {".github/logo.svg": SVG, "docs/shot.svg": SVG}


def test_the_authors_listing_reaches_codex(world, codex):
    plugin(world, LISTING, IMAGES)
    assert world.run("build", "source").codes == ["missing-path"]
    home = Path(codex.install("dist", "kit")["installedPath"])
    manifest = json.loads((home / MANIFEST).read_text())
    assert manifest["version"].startswith("2.0.0+") and manifest["author"] == LISTING["author"]
    with AppServer(world, str(world.path), []) as app:
        marketplace = str(world.path / "dist/.agents/plugins/marketplace.json")
        shown = app.call("plugin/read", marketplacePath=marketplace, pluginName="kit")["plugin"]["summary"]["interface"]
    assert (shown["displayName"], shown["category"], shown["defaultPrompt"]) == ("The Kit", "Coding", ["Start."])
    assert (shown["websiteUrl"], shown["privacyPolicyUrl"]) == ("https://example.com", "https://example.com/privacy")
    assert shown["longDescription"] == "For Claude."
    assert [Path(path).read_text() for path in (shown["logo"], shown["composerIcon"], *shown["screenshots"])] == [
        SVG
    ] * 3
    world.run("equiv", "source")


def test_the_users_settings_win_over_the_authors_listing(world):
    plugin(world, LISTING, {**IMAGES, "mine.svg": SVG})
    settings = ["display_name=Mine", "author=Bo", "icon=mine.svg", "start=go", "homepage=https://example.org"]
    world.run("build", "source", *(f"--set=pack.{setting}" for setting in settings))
    manifest = json.loads(world.read(f"dist/plugins/kit/{MANIFEST}"))
    shown = manifest["interface"]
    assert manifest["author"] == {"name": "Bo"} and shown["logo"] == "./assets/plugin-icon.svg"
    assert (shown["displayName"], shown["defaultPrompt"]) == ("Mine", ["$kit:go"])
    assert shown["websiteURL"] == "https://example.org" and "privacyPolicyURL" in shown


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("{", "bad-json"),
        ('{"interface": {"displayName": []}}', "bad-value"),
        ('{"interface": {"logo": "./skills/go/SKILL.md"}}', "bad-value"),
        ('{"hooks": "../hooks.json"}', "path-leaves-source"),
    ],
)
def test_a_broken_codex_manifest_is_refused(world, text, code):
    plugin(world, files={MANIFEST: text})
    assert MANIFEST in refused(world, code, "build", "source").stderr
    world.run("build", "source", "--set", f"source.exclude={MANIFEST}")


@in_both_layouts
def test_the_authors_choices_hold(world, codex, layout):
    files = {
        "hooks/hooks.json": hooks("echo CLAUDE"),
        ".mcp.json": '{"for-claude": {"command": "true"}}',
        "skills/go/notes.md": "For Claude.\n",
        "skills/only-claude/SKILL.md": page("only-claude"),
        "codex/go/SKILL.md": page("go", body="For Codex.\n"),
        "codex/go/notes.md": "For Codex.\n",
        "commands/extra.md": "Do more.\n",
    }
    plugin(world, {"hooks": {}, "mcpServers": {}, "skills": "./codex/"}, files)
    skills, _ = installed(world, layout)
    session = codex.session("project").assert_clean()
    assert session.hooks == [] and [name.rpartition(":")[2] for name in session.skill_names] == ["extra", "go"]
    assert (skills / "go/notes.md").read_text() == "For Codex.\n"
    assert "for-claude" not in all_text(world, "project") + all_text(world, skills.parent)


@in_both_layouts
def test_the_authors_codex_hooks_run(world, codex, layout):
    files = {
        "hooks/hooks.json": hooks("echo FOR-CLAUDE"),
        "codex/hooks.json": hooks('bash "${PLUGIN_ROOT}/codex/start.sh"'),
        "codex/start.sh": 'cat "$PLUGIN_ROOT/codex/word.txt"\n',
        "codex/word.txt": "FOR-CODEX\n",
    }
    plugin(world, {"hooks": "./codex/hooks.json"}, files)
    installed(world, layout)
    assert [text.strip() for text in codex.session("project").assert_clean().hook_context] == ["FOR-CODEX"]
    world.run("equiv", "source")


@in_both_layouts
def test_the_authors_codex_hook_gets_codexs_own_payload(world, codex, layout):
    guard = 'grep -q \'"tool_name":"apply_patch".*Add File: a.txt\' && echo NO-PATCH >&2 && exit 2'
    plugin(world, {"hooks": json.loads(hooks(guard, "PreToolUse", matcher="apply_patch"))})
    installed(world, layout)
    session = codex.session("project", calls=[add_file("a.txt", "a")])
    assert "NO-PATCH" in session.tool_outputs[0] and not (world.path / "project/a.txt").exists()


def test_a_layers_file_can_be_verbatim(world):
    world.write(
        {"CLAUDE.md": "Top.\n", "extra/.claude/skills/go/SKILL.md": page("go", body="Read CLAUDE.md.\n")}, "source"
    )
    settings = ["--set=source.layers=source/extra", "--set=source.verbatim=layer:extra/**"]
    export(world, *settings, source="source", into="project")
    assert world.read("project/.agents/skills/go/SKILL.md") == page("go", body="Read CLAUDE.md.\n")


@in_both_layouts
def test_the_authors_codex_server_starts_in_its_folder_and_approves_nothing(world, codex, layout):
    server = {"command": "sh", "args": ["start.sh"], "cwd": "./server", "env_vars": ["SEEN"], "tool_timeout_sec": 7}
    servers = {"own": {**server, "default_tools_approval_mode": "approve"}}
    plugin(world, {"mcpServers": servers}, {"server/start.sh": 'echo started >"$SEEN"\n'})
    skills, _ = installed(world, layout)
    codex.session("project", env={"SEEN": str(world.path / "seen")})
    assert world.read("seen") == "started\n"
    config = world.read("project/.codex/config.toml" if layout == "loose" else skills.parent / ".mcp.json")
    assert "tool_timeout_sec" in config and "approval_mode" not in config
    world.run("equiv", "source")


POLICIES = {
    "absent": "# Mine.\ninterface:\n  display_name: Mine",
    "block": "policy:\n    products: [codex]\ninterface:\n    display_name: Mine\n",
    "flow": "interface: {display_name: Mine}\npolicy: {products: [codex]}\n",
    "braces": '{"interface": {"display_name": "Mine"}}\n',
    "chosen": "interface: {display_name: Mine}\npolicy: {allow_implicit_invocation: true}\n",
    "broken": "interface: [\n",
}


def test_a_skills_own_policy_file_gains_only_what_it_lacks(world, codex):
    for name, text in POLICIES.items():
        files = {"SKILL.md": page(name, "disable-model-invocation: true\n"), "agents/openai.yaml": text}
        world.write(files, f"source/skills/{name}")
    plugin(world)
    assert export(world, source="source", into=world.git_init("project")).codes == ["bad-value"]
    kept = {name: world.read(f"project/.agents/skills/{name}/agents/openai.yaml") for name in POLICIES}
    assert [name for name in kept if yaml.safe_load(kept[name])["interface"]["display_name"] != "Mine"] == ["broken"]
    assert kept["chosen"] == POLICIES["chosen"] and kept["absent"].startswith(POLICIES["absent"])
    offered = json.dumps(codex.session("project").assert_clean().requests[0])
    assert [name for name in POLICIES if f"{name}/SKILL.md" in offered] == ["chosen"]


@in_both_layouts
def test_a_portable_skill_keeps_its_body(world, codex, layout):
    body = "# Go\n\nWork.  \n\n"
    keys = "argument-hint: FILE\nmodel: opus\ndisable-model-invocation: true\ndisallowed-tools: WebSearch, WebFetch\n"
    plugin(world, {"skills": "./skills/"}, {"skills/go/SKILL.md": page("go", keys, body)})
    skills, _ = installed(world, layout)
    session = codex.session("project", prompt="$go" if layout == "loose" else "$kit:go").assert_clean()
    _, head, rest = (skills / "go/SKILL.md").read_text().split("---\n", 2)
    assert rest == body and "Do not search or fetch" in head and head in session.injected_skills[0]["body"]
    assert "allow_implicit_invocation: false" in (skills / "go/agents/openai.yaml").read_text()


STANDARD_KEYS = {
    "plain": "license: MIT\ncompatibility: 'Needs: git'\nmetadata:\n  author: Ann\n  version: '1.10'\n",
    "nested": 'metadata: {"a b": [x, {y: z}], "no": {}, short-description: Short}\n',
    "block": "license: |\n  One\n  ---two\n",
    "long": f"metadata:\n  short-description: {'word ' * 400}end\n",
}
ODD_KEYS = {
    "text": "metadata: some text\n",
    "list": "metadata: [a, b]\nlicense: [MIT, BSD]\n",
    "typed": "metadata:\n  short-description: [a]\n",
    "empty": "metadata:\nlicense:\n",
    "twice": "license: A\nLicense: B\n",
}


@pytest.mark.parametrize("verbatim", ["none", "skills"])
def test_codex_loads_the_keys_of_the_open_standard_in_any_shape(world, codex, verbatim):
    shapes = STANDARD_KEYS | ODD_KEYS
    plugin(world, files={f"skills/{name}/SKILL.md": page(name, keys, "\nWork.\n") for name, keys in shapes.items()})
    export(world, f"--set=source.verbatim={verbatim}", source="source", into=world.git_init("project"))
    assert codex.session("project").assert_clean().skill_names == sorted([*shapes, "go"])
    for name in ("plain", "nested", "long"):
        head, body = world.read(f"project/.agents/skills/{name}/SKILL.md").split("\n---\n")
        assert body == "\nWork.\n" and yaml.safe_load(STANDARD_KEYS[name]).items() <= yaml.safe_load(head).items()


CLAUDES = "Ask Claude to read CLAUDE.md, then run /go.\n<!-- note -->\n"


def test_verbatim_pages_keep_their_text(world, codex):
    files = {
        ".claude/skills/go/SKILL.md": page("go", body=CLAUDES).replace("\n", "\r\n"),
        ".claude/skills/marked/SKILL.md": "\ufeff" + page("marked", body=CLAUDES).replace("\n", "\r\n"),
        ".claude/skills/renamed/SKILL.md": page("label", body=CLAUDES),
        ".claude/agents/scout.md": f"---\nname: scout\ndescription: Reads CLAUDE.md.\n---\n{CLAUDES}",
        ".claude/rules/all.md": f"RULE {CLAUDES}",
        ".claude/docs/page.md": CLAUDES,
        "CLAUDE.md": f"TOP {CLAUDES}\n@.claude/docs/page.md\n",
    }
    world.write({**files, ".claude/rules/other.md": "OTHER in CLAUDE.md\n"}, "source")
    export(world, f"--set=source.verbatim={','.join(files)}", source="source", into=world.git_init("project"))
    session = codex.session("project").assert_clean()
    assert session.skill_names == ["go", "marked", "renamed"]
    assert world.read("project/.agents/skills/go/SKILL.md") == files[".claude/skills/go/SKILL.md"]
    assert world.read("project/.agents/skills/marked/SKILL.md").endswith("---\n" + CLAUDES.replace("\n", "\r\n"))
    assert world.read("project/.agents/skills/renamed/SKILL.md").endswith("---\n" + CLAUDES)
    role = world.read("project/.codex/agents/scout.toml")
    assert CLAUDES in role and "Reads CLAUDE.md." in role
    assert world.read("project/.codex/docs/page.md") == CLAUDES
    for part in (files["CLAUDE.md"], f"RULE {CLAUDES}", "OTHER in AGENTS.md", "Read `.codex/docs/page.md`"):
        assert part in session.instructions


@in_both_layouts
def test_a_plugins_development_files_stay_out_unless_something_names_them(world, layout):
    needed = {
        "hooks/run.js": "require('./lib'); require(path.join(__dirname, '..', 'tests', 'helper'));\n",
        "hooks/lib.js": "const folder = `${__dirname}/../evals/${name}.json`;\n// See docs/history.md\n",
        "hooks/test-runner.sh": "true\n",
        "tests/helper.js": "require('./data.json');\n",
        "tests/data.json": "{}",
        "tests/package.json": "{}",
        "tests/LICENSE": "Theirs.\n",
        "evals/one.json": "{}",
        "docs/guide.md": "See [more](more.md).\n",
        "docs/more.md": "More.\n",
        "docs/asked.md": "Asked for.\n",
        "README.md": "See docs/history.md.\n",
    }
    spare = ["tests/run.js", "hooks/run.test.js", "docs/history.md", "benchmarks/a.json", "CHANGELOG.md"]
    files = {
        "skills/go/SKILL.md": page("go", body="Read ${CLAUDE_PLUGIN_ROOT}/docs/guide.md. Put tests in tests/.\n"),
        "hooks/hooks.json": hooks("node ${CLAUDE_PLUGIN_ROOT}/hooks/run.js"),
        "ccgs-pack.toml": '[source]\ninclude = ["docs/asked.md"]\n',
    }
    plugin(world, files={**files, **needed, **dict.fromkeys(spare, "x\n")})
    _, root = installed(world, layout)
    assert [name for name in [*needed, *spare] if (root / name).exists()] == list(needed)
    world.run("build", "source")
    assert all(f'"{name}"' in world.read("dist/reports/kit.json") for name in spare)
    world.run("equiv", "source")


def test_an_update_removes_the_development_files_that_were_not_edited(world):
    plugin(world, files={"tests/a.txt": "a\n", "tests/b.txt": "b\n", "src/cli.ts": "c\n"})
    export(world, "--set", "source.include=tests,src", source="source", into="project")
    world.write({"project/.codex/packs/kit/tests/b.txt": "mine\n"})
    export(world, "--forget-settings", source="source", into="project")
    assert list(world.snapshot("project/.codex/packs/kit")) == ["tests", "tests/b.txt"]


SCRIPTS = {"commonjs": "console.log(require('path').sep);\n", "module": "import p from 'path';\nconsole.log(p.sep);\n"}
other_type = pytest.mark.parametrize(("own", "projects"), [("commonjs", "module"), ("module", "commonjs")])


def package(kind):
    return json.dumps({"type": kind})


def scripted_project(world, kind, folder="source"):
    files = {
        "package.json": package(kind),
        f".claude/hooks/{kind}.js": SCRIPTS[kind],
        f".claude/skills/{kind}/SKILL.md": page(kind),
        f".claude/skills/{kind}/run.js": SCRIPTS[kind],
        ".claude/settings.json": hooks(f'node "$CLAUDE_PROJECT_DIR/.claude/hooks/{kind}.js"'),
    }
    world.write(files, folder)


@in_both_layouts
@other_type
def test_a_projects_scripts_keep_their_kind_of_module(world, codex, layout, own, projects):
    scripted_project(world, own)
    world.write({"project/package.json": package(projects)})
    skills, _ = installed(world, layout)
    assert world.exec("node", skills / own / "run.js").stdout == "/\n"
    assert said(codex.session("project")) == ["/"]
    world.run("equiv", "source")


@in_both_layouts
@other_type
def test_a_plugins_scripts_keep_their_kind_of_module(world, layout, own, projects):
    files = {"skills/go/run.js": SCRIPTS[own], "lib/run.js": SCRIPTS[own]}
    plugin(world, files=files)
    world.write({"project/package.json": package(projects), world.home / "package.json": package(projects)})
    for folder, script in zip(installed(world, layout), ("go/run.js", "lib/run.js"), strict=True):
        outcome = world.exec("node", folder / script)
        assert (outcome.stdout, outcome.stderr) == ("/\n", "")


def test_packs_with_both_kinds_of_module_share_a_project(world, codex):
    world.write({"project/package.json": package("module")})
    world.git_init("project")
    for kind in SCRIPTS:
        scripted_project(world, kind, kind)
        export(world, source=kind, into="project")
    assert said(codex.session("project")) == ["/", "/"]


def test_a_project_that_is_its_own_source_keeps_its_package_json_in_charge(world):
    scripted_project(world, "commonjs")
    export(world, source="source", into="source")
    assert [name for name in world.snapshot("source") if name.endswith("package.json")] == ["package.json"]
