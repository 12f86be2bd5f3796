"""Files as people save them give the clean file's output, or a message that names the file and the cause."""

import json
import re
import unicodedata

import pytest

from harness.exporting import export, refused

BOM = b"\xef\xbb\xbf"
SAVED = {
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "bom": lambda data: BOM + data,
    "bom-and-mixed-ends": lambda data: BOM + data.replace(b"\n", b"\r\n", 2),
}
NOT_UTF8 = {"utf-16": "UTF-16", "utf-16-be": "UTF-16", "latin-1": "Latin-1"}


def pretty(value):
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"


def hooks(script):
    handler = {"type": "command", "command": f'bash "{script}"', "async": True}
    return {"PostToolUse": [{"matcher": "Write|Edit", "hooks": [handler]}]}


SKILL = """---
name: sow
description: >
  Sows a bed,
  café style.
allowed-tools: Read, Bash(git add:*)
disable-model-invocation: true
user-invocable: false
model: sonnet
---
Read `my notes.md`, then run /reap.

```sh
echo done
```
"""
AGENT = "---\nname: hand\ndescription: Helps at the café.\ntools: Read, Grep\nskills: sow, reap\n---\nHelp out.\n"
SCRIPT = "#!/bin/bash\n# café\necho checked\n"
SERVERS = pretty({"mcpServers": {"tides": {"command": "tide-server", "args": ["--port", "café"]}}})
SETTINGS = """[pack]
name = "farm"
description = "The café's farm"

[source]
exclude = ["old/**", "tmp/**"]

[[patch]]
file = "CLAUDE.md"
old = '''Be kind
at'''
new = '''Be gentle
at'''
"""
PROJECT = {
    "ccgs-pack.toml": SETTINGS,
    "CLAUDE.md": "# Farm\n\nBe kind\nat the café.\n\n" + "Work on.\n" * 80 + "\n@.claude/docs/steps.md\n",
    "my barn/CLAUDE.md": "Shut the café door.\n",
    ".mcp.json": SERVERS,
    ".claude/settings.json": pretty(
        {
            "env": {"PLACE": "café"},
            "permissions": {"deny": ["Bash(shred *)", "Bash(dd *)"]},
            "hooks": hooks("$CLAUDE_PROJECT_DIR/.claude/hooks/my check.sh"),
        }
    ),
    ".claude/hooks/my check.sh": SCRIPT,
    # Small enough to be inlined, unless each CR counts.
    ".claude/docs/steps.md": "café\n" + "x\n" * 1800,
    ".claude/skills/sow/SKILL.md": SKILL,
    ".claude/skills/sow/my notes.md": "Notes of the café.\n",
    ".claude/commands/reap.md": "Reaps for the café.\n\nUse $ARGUMENTS.\n",
    ".claude/agents/hand.md": AGENT,
    ".claude/rules/tables.md": '---\npaths: "data/*.{csv,tsv}, my docs/*.md"\n---\nKeep the café header.\n',
}
PLUGIN = {
    ".claude-plugin/plugin.json": pretty({"name": "farm", "description": "café", "keywords": ["soil", "seed"]}),
    ".claude-plugin/marketplace.json": pretty(
        {"name": "fair", "plugins": [{"name": "farm", "source": "./", "x": "é"}]}
    ),
    ".mcp.json": SERVERS,
    "LICENSE": "Free for each café.\n",
    "hooks/hooks.json": pretty({"description": "café", "hooks": hooks("${CLAUDE_PLUGIN_ROOT}/hooks/check")}),
    "hooks/check": SCRIPT,
    "skills/sow/SKILL.md": SKILL,
    "commands/reap.md": PROJECT[".claude/commands/reap.md"],
    "agents/hand.md": AGENT,
}
TREES = {"project": PROJECT, "plugin": PLUGIN}


def built(world, files, folder):
    """The build's output. Modes are alike, as `write` takes a script with a BOM for no script."""
    source = world.write(files, folder)
    for name in files:
        (source / name).chmod(0o644)
    world.run("build", folder, "--out", f"{folder}-dist")
    return world.snapshot(f"{folder}-dist")


def assert_same_pack(world, clean, variant, *, renamed=False):
    """The report names the source's lines, so it is left out. MIGRATION.md names its files as they are spelt."""

    def comparable(name, content):
        if renamed and name.endswith("MIGRATION.md"):
            return content.lower()
        return re.sub(rb"[0-9a-f]{12,}", b"HASH", content) if renamed and name.endswith(".json") else content

    folders = "plugins/" if renamed else ("plugins/", "releases/")
    expected, actual = (
        {
            name: comparable(name, data)
            for name, (data, _) in built(world, files, folder).items()
            if data and name.startswith(folders)
        }
        for files, folder in ((clean, "clean"), (variant, "variant"))
    )
    assert expected
    assert [name for name in {*expected, *actual} if actual.get(name) != expected.get(name)] == []


@pytest.mark.parametrize("tree", TREES)
@pytest.mark.parametrize("form", SAVED)
def test_line_ends_and_a_bom_change_no_byte(world, tree, form):
    saved = {name: SAVED[form](text.encode()) for name, text in TREES[tree].items()}
    assert built(world, saved, "my cópy") == built(world, TREES[tree], "clean")


@pytest.mark.parametrize(
    ("tree", "old", "new"),
    [
        ("project", "SKILL.md", "skill.md"),
        ("project", "SKILL.md", "Skill.MD"),
        ("project", "skills/", "Skills/"),
        ("project", "commands/reap.md", "Commands/reap.MD"),
        ("project", "agents/", "Agents/"),
        ("project", "rules/", "Rules/"),
        ("project", "CLAUDE.md", "Claude.md"),
        ("project", "settings.json", "Settings.json"),
        ("project", ".mcp.json", ".MCP.json"),
        ("project", "ccgs-pack.toml", "CCGS-Pack.toml"),
        ("plugin", "plugin.json", "Plugin.json"),
        ("plugin", "marketplace.json", "Marketplace.json"),
        ("plugin", "hooks.json", "Hooks.json"),
        ("plugin", "skills/sow/SKILL.md", "Skills/sow/skill.md"),
        ("plugin", "LICENSE", "License"),
    ],
)
def test_letter_case_of_a_file_name(world, tree, old, new):
    """Not of a subfolder's CLAUDE.md, where another spelling is taken for a page about Claude."""
    renamed = {
        name if name.startswith("my barn/") else name.replace(old, new): text for name, text in TREES[tree].items()
    }
    assert renamed != TREES[tree]
    assert_same_pack(world, TREES[tree], renamed, renamed=True)


@pytest.mark.parametrize(
    ("tree", "old", "new"),
    [
        *(("project", "invocation: true", f"invocation: {word}") for word in ("yes", "On", "1", '"TRUE"')),
        *(("project", "invocable: false", f"invocable: {word}") for word in ("No", "off", "0")),
        ("project", "disable-model-invocation", "Disable_Model_Invocation"),
        ("project", "model: sonnet", "Model: Sonnet"),
        ("project", "Read, Bash(git add:*)", "Read Bash(git add:*)"),
        ("project", "Read, Bash(git add:*)", "\n  - Read\n  - Bash(git add:*)"),
        ("project", "Read, Grep", "Read,Grep"),
        ("project", "Read, Grep", '["Read, Grep"]'),
        ("project", "sow, reap", "[sow, reap]"),
        ("project", '"data/*.{csv,tsv}, my docs/*.md"', "\n- data/*.{csv,tsv}\n- my docs/*.md"),
        ("project", '"async": true', '"async": "yes"'),
        ("project", '"Write|Edit"', '["Write", "Edit"]'),
        ("project", '[\n      "Bash(shred *)",\n      "Bash(dd *)"\n    ]', '"Bash(shred *), Bash(dd *)"'),
        ("project", '["old/**", "tmp/**"]', '"old/**, tmp/**"'),
        ("project", "[[patch]]", "[[Patch]]"),
        ("project", "[pack]\nname", "[Pack]\nName"),
        ("plugin", '[\n    "soil",\n    "seed"\n  ]', '"soil, seed"'),
    ],
)
def test_other_spellings_of_a_value(world, tree, old, new):
    respelt = {name: text.replace(old, new) for name, text in TREES[tree].items()}
    assert respelt != TREES[tree]
    assert_same_pack(world, TREES[tree], respelt)


def test_names_with_accents_and_spaces_load_however_they_are_composed(world, codex):
    files = {
        "ccgs-pack.toml": '[pack]\nname = "farm"\n',
        ".claude/skills/crème brûlée/SKILL.md": "Bakes.\n",
        ".claude/skills/がっこう/SKILL.md": "Teaches.\n",
        ".claude/commands/mise à jour.md": "Updates.\n",
        ".claude/agents/Chef Pâtissier.md": "---\nname: Chef Pâtissier\n---\nCooks.\n",
    }
    assert_same_pack(world, files, {unicodedata.normalize("NFD", name): text for name, text in files.items()})
    project = world.git_init("mon été")
    export(world, source="variant", into="mon été")
    session = codex.session(project).assert_clean()
    assert session.skill_names[:2] == ["creme-brulee", "mise-a-jour"]
    assert [skill["description"] for skill in session.skills if skill["name"].startswith("x-")] == ["Teaches."]
    assert "chef-patissier" in session.agents


@pytest.mark.parametrize("tree", TREES)
@pytest.mark.parametrize("encoding", NOT_UTF8)
def test_text_that_is_not_utf8_is_named_with_its_cause(world, tree, encoding):
    for name, text in TREES[tree].items():
        world.write({**TREES[tree], name: text.encode(encoding)}, "farm")
        result = world.json("build", "farm", "--out", "dist", "--strict", expect=1)
        found = [it for it in result["diagnostics"] if it["code"] == "not-utf8"]
        assert {it["file"] for it in found} == {f"farm/{name}"}, result
        assert NOT_UTF8[encoding] in found[0]["message"]
        assert not (world.path / "dist").exists()


def test_unclosed_frontmatter_is_named(world):
    world.write({".claude/commands/reap.md": "---\ndescription: Reaps.\n\n# Reap\n\nCut.\n\n---\n\nBind.\n"}, "farm")
    world.git_init("game")
    assert ".claude/commands/reap.md:1: warning[bad-frontmatter]" in export(world).stderr
    assert '"Reaps."\n---\n\n# Reap\n\nCut.\n\n---\n\nBind.\n' in world.read("game/.agents/skills/reap/SKILL.md")


def test_the_models_file(world):
    world.write({".claude/agents/hand.md": AGENT}, "farm")
    world.git_init("game")
    export(world)
    models = "game/.codex/models.toml"
    for form, effort in zip(SAVED.values(), ("low", "xhigh", "high"), strict=True):
        world.write({models: form(f'# café\n[Agents.Hand]\nEffort = "{effort.upper()}"\n'.encode())})
        export(world)
        assert f'model_reasoning_effort = "{effort}"' in world.read("game/.codex/agents/hand.toml")
    for encoding, cause in NOT_UTF8.items():
        world.write({models: "# café\n".encode(encoding)})
        stderr = refused(world, "not-utf8", "export", "farm", "--into", "game").stderr
        assert "models.toml" in stderr
        assert cause in stderr


@pytest.mark.parametrize("name", ["my kéy", "my kéy.pub", "notes.txt.minisig", "trusted-keys.json"])
def test_keys_and_signatures(world, name):
    world.write({"notes.txt": "Notes.\n"})
    sign = ("sign", "notes.txt", "--key", "my kéy")
    world.run("keygen", "--out", "my kéy", "--no-password")
    world.run("trust", "add", "my kéy.pub")
    world.run(*sign)
    signature = world.read("notes.txt.minisig")
    path = (world.home / ".config/ccgs-pack" if name.endswith(".json") else world.path) / name
    command = {"my kéy": sign, "my kéy.pub": ("verify", "notes.txt", "--pubkey", name)}.get(
        name, ("verify", "notes.txt")
    )
    clean = path.read_bytes()
    expected = world.run(*command).stdout
    for form in SAVED.values():
        path.write_bytes(form(clean))
        assert world.run(*command).stdout == expected
        assert command != sign or world.read("notes.txt.minisig") == signature
    for encoding in ("utf-16", "utf-16-le"):
        path.write_bytes(clean.decode().encode(encoding))
        stderr = refused(world, "not-utf8", *command).stderr
        assert name in stderr
        assert "UTF-16" in stderr
