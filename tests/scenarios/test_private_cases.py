"""What git ignores, secrets, and a game's own records stay out of a pack."""

import json
import re
import shlex
import shutil

import pytest

from harness.cases import copy_case

MARK = "unreleased-plans"
SKILL = ".claude/skills/ship/SKILL.md"
# In pieces, so that no scanner takes this file for a leak.
RANDOM = "q7Zr2Lk9" + "Vb4Nw8Tc1Hy6" + "Jm3Pd5Gs0Fx2Ra9E"
BODY = RANDOM + RANDOM[:28]
BEGIN = "-----BEGIN "


def skill(body="Ship it.", name="ship"):
    return f"---\nname: {name}\ndescription: Ships the game\n---\n{body}\n"


def server(**keys):
    return json.dumps({"mcpServers": {"db": {"command": "srv", **keys}}})


def project(world, files, under="kit"):
    return world.write({SKILL: skill(), "ccgs-pack.toml": "pack.name = 'kit'\n", **files}, under)


def holders(world, folder, text=MARK):
    """The files that hold `text` in their name or their bytes."""
    return [
        path
        for path, (content, _) in world.snapshot(folder).items()
        if text in path or (isinstance(content, bytes) and text.encode() in content)
    ]


def build_like_a_clone(world, source="kit", inner=""):
    outcome = world.run("build", source + inner, "--out", "dist")
    world.git(".", "clone", "--quiet", source, f"clone/{source}")
    world.run("build", f"clone/{source}{inner}", "--out", "fresh")
    assert world.snapshot("dist") == world.snapshot("fresh")
    assert not holders(world, "dist")
    return outcome


def hinted_flag(outcome):
    return shlex.split(re.search(r"`(--set [^`]+)`", outcome.stderr)[1])


def test_ignored_files_ship(world):
    copy_case(world, "ignored-files-ship")
    world.git_init("source")
    assert "unreleased" in world.read("source/scratch/todo.md")
    build_like_a_clone(world, "source")
    assert not holders(world, "dist", "todo.md") + holders(world, "dist", "unreleased")


@pytest.mark.parametrize("rules", ["kit/.gitignore", "kit/.git/info/exclude", "../home/.config/git/ignore"])
def test_no_route_leads_an_ignored_file_into_a_pack(world, rules):
    source = project(
        world,
        {
            SKILL: skill("Run tools/mine.sh and read mine.md."),
            "CLAUDE.md": "@docs/mine.md\n",
            "ccgs-pack.toml": "[hooks]\nsource_notice = true\n[documents]\nstarters = ['docs']\n",
        },
    )
    (source / ".claude/link.md").symlink_to("../docs/mine.md")
    (source / ".claude/door").symlink_to("../vault")
    world.git_init("kit")
    world.write({rules: "mine*\nvault/\n.mcp.json\nsub/CLAUDE.md\n*.local.toml\n"})
    planted = ["docs/mine.md", "vault/a.md", "sub/CLAUDE.md", ".claude/skills/ship/mine.md", ".claude/rules/mine.md"]
    world.write(dict.fromkeys(planted, MARK), "kit")
    world.write(
        {
            "tools/mine.sh": f"#!/bin/sh\n# {MARK}\n",
            ".mcp.json": server(args=[MARK]),
            ".claude/skills/mine/SKILL.md": skill(MARK, "mine"),
            "ccgs-pack.local.toml": f"[instructions]\nappend = '{MARK}'\n",
        },
        "kit",
    )
    build_like_a_clone(world)
    found = world.json("build", "kit", "--out", "dist")["diagnostics"]
    assert {one["file"] for one in found if one["code"] == "ignored-file"} == {
        f"kit/{path}"
        for path in (
            ".claude/rules",
            ".claude/skills/mine",
            ".claude/skills/ship/mine.md",
            ".mcp.json",
            "ccgs-pack.local.toml",
            "docs/mine.md",
            "tools/mine.sh",
        )
    }


def test_the_hint_takes_an_ignored_file_and_strict_passes_without_it(world):
    project(world, {".gitignore": ".mcp.json\n", ".mcp.json": server(args=[MARK])})
    world.git_init("kit")
    outcome = world.run("build", "kit", "--strict")
    assert not holders(world, "dist")
    assert world.run("build", "kit", *hinted_flag(outcome)).codes == []
    assert holders(world, "dist")


@pytest.mark.parametrize("glob", [".claude/vault/deep/a.md", ".claude/vault/deep", "**/a.md", ".claude/*/*/a.*"])
def test_include_takes_only_what_it_names(world, glob):
    project(world, {".gitignore": "vault/\n", ".claude/vault/deep/a.md": "Wanted-text", ".claude/vault/b.md": MARK})
    world.git_init("kit")
    world.run("build", "kit", "--set", f"source.include={glob}")
    assert holders(world, "dist", "Wanted-text")
    assert not holders(world, "dist")


def test_a_tracked_file_is_not_ignored(world):
    project(world, {".claude/notes.md": MARK})
    world.git_init("kit")
    world.write({"kit/.gitignore": "notes.md\n"})
    world.run("build", "kit")
    assert holders(world, "dist")


def test_a_subfolder_follows_the_rules_above_it(world):
    project(world, {".claude/notes.md": MARK}, "repo/kit")
    world.write({"repo/.gitignore": "notes.md\n"})
    world.git_init("repo")
    build_like_a_clone(world, "repo", "/kit")


def test_a_linked_worktree_and_a_nested_repository_are_asked(world):
    project(world, {".gitignore": "notes.md\n"})
    world.git_init("kit")
    world.git("kit", "worktree", "add", "--quiet", "../linked")
    world.write({"SKILL.md": skill("Nested-text", "inner")}, "linked/.claude/skills/inner")
    world.git_init("linked/.claude/skills/inner")
    inner = {".claude/skills/inner/.git/info/exclude": "b.md\n", ".claude/skills/inner/b.md": MARK}
    world.write({".claude/notes.md": MARK, **inner}, "linked")
    world.run("build", "linked", env={"GIT_DIR": world.git_init("other") / ".git", "GIT_INDEX_FILE": "nowhere"})
    assert holders(world, "dist", "Nested-text")
    assert not holders(world, "dist")


@pytest.mark.parametrize("outer", [None, "vendor/", "*", "vendor/kit/*"])
def test_a_source_outside_git_follows_its_own_gitignore(world, outer):
    files = {".gitignore": "notes.md\n", ".claude/notes.md": MARK, ".claude/logs/a.txt": MARK}
    project(world, files, "outer/vendor/kit")
    if outer:
        world.write({"outer/.gitignore": outer})
        world.git_init("outer")
    world.run("build", "outer/vendor/kit")
    assert holders(world, "dist", "Ship it.")
    assert not holders(world, "dist")


def test_a_layer_loses_its_ignored_files_too(world):
    layer = {"extra/skills/more/SKILL.md": skill("More.", "more"), "extra/skills/more/notes.md": MARK}
    project(world, {".gitignore": "notes.md\n", "ccgs-pack.toml": "source.layers = ['extra']\n", **layer})
    world.git_init("kit")
    build_like_a_clone(world)
    world.git("kit", "rm", "-r", "--cached", "extra")
    world.write({"kit/.gitignore": "extra/\n"})
    assert world.run("build", "kit", expect=1).codes == ["no-source"]
    world.run("build", "kit", "--set", "source.include=extra")


@pytest.mark.parametrize("fault", ["no-git", "bad-index"])
def test_a_git_that_cannot_answer_stops_the_build(world, fault):
    project(world, {})
    world.git_init("kit")
    env = {"PATH": "/nowhere"} if fault == "no-git" else {}
    world.write({} if env else {"kit/.git/index": "damaged"})
    outcome = world.run("build", "kit", env=env, expect=1)
    assert set(outcome.codes) == {"cannot-ask-git"}
    world.run("build", "kit", *hinted_flag(outcome), env=env)


def test_asking_git_runs_no_program_of_the_repository(world):
    project(world, {})
    world.git_init("kit")
    world.write({"watch": f"#!/bin/sh\ntouch {world.path}/ran\n"})
    world.git("kit", "config", "core.fsmonitor", world.path / "watch")
    world.run("build", "kit")
    assert not (world.path / "ran").exists()


def test_the_source_notice_is_silent_about_ignored_files(world, codex):
    settings = "[hooks]\nsource_notice = true\n"
    project(world, {"ccgs-pack.toml": settings, ".gitignore": "notes.md\n", ".claude/notes.md": MARK})
    world.git_init("kit")
    world.run("export", "kit", "--into", "kit")
    assert [run["entries"] for run in codex.session("kit").assert_clean().hook_runs] == [[]]


def tracked_holders(world, folder):
    world.git(folder, "add", "--all")
    return world.git(folder, "grep", "--cached", "-l", MARK, expect=None).stdout.split()


@pytest.mark.parametrize("rule", [".claude/", ".claude", "/.claude/*", ".claude/**"])
def test_a_project_that_ignores_its_assets_converts_only_into_itself(world, rule):
    files = {SKILL: skill(MARK), "CLAUDE.md": MARK, ".mcp.json": server(args=[MARK])}
    source = project(world, {".gitignore": f"{rule}\nCLAUDE.md\n.mcp.json\n", **files})
    world.git_init("kit")
    assert "ignored-file" in world.run("build", "kit", expect=1).codes
    world.git_init("other")
    world.run("export", "kit", "--into", "other", expect=1)
    assert world.run("lint", "kit", "--strict").codes == []
    (world.path / "alias").symlink_to(source)
    world.run("export", "kit/", "--into", "alias")
    assert MARK in world.read("kit/.agents/skills/ship/SKILL.md")
    assert MARK in world.read("kit/.codex/config.toml")
    assert tracked_holders(world, "kit") == []


@pytest.mark.parametrize("command", ["export", "install"])
@pytest.mark.parametrize("options", [[], ["--set", "source.include=.mcp.json"]], ids=["default", "included"])
def test_an_ignored_server_never_lands_in_a_tracked_file(world, command, options):
    project(world, {".gitignore": ".mcp.json\n", ".mcp.json": server(args=[MARK])})
    world.git_init("kit")
    world.run(command, ".", "--into", ".", *options, cwd="kit")
    assert tracked_holders(world, "kit") == []


@pytest.mark.parametrize("command", [["build"], ["export", "--into", "game"], ["install", "--into", "game"]])
def test_a_secret_stops_the_command_until_it_is_silenced(world, command):
    project(world, {".claude/docs/[a], b.md": f"ghp_{RANDOM}\n"})
    world.git_init("game")
    before = world.snapshot()
    outcome = world.run(command[0], "kit", *command[1:], expect=1)
    assert outcome.codes == ["likely-secret"]
    assert RANDOM[:8] not in outcome.stdout + outcome.stderr
    assert world.snapshot() == before
    assert "likely-secret" not in world.run(command[0], "kit", *command[1:], *hinted_flag(outcome)).codes


@pytest.mark.parametrize(
    "files",
    [
        {".mcp.json": server(env={"TOKEN": RANDOM})},
        {".claude/settings.json": json.dumps({"permissions": {"allow": [f"Bash(gh --token ghp_{RANDOM})"]}})},
        {"ccgs-pack.toml": f"[instructions]\nappend = 'ghp_{RANDOM}'\n"},
        {"ccgs-pack.toml": f"[[patch]]\nfile = '{SKILL}'\nold = 'it.'\nnew = 'ghp_{RANDOM}'\n"},
    ],
    ids=["server", "report", "setting", "patch"],
)
def test_a_secret_is_found_by_any_route(world, files):
    project(world, files)
    assert "likely-secret" in world.run("build", "kit", expect=1).codes


def test_a_secret_that_stays_behind_stops_nothing(world):
    project(world, {".mcp.json": server(disabled=True, env={"TOKEN": RANDOM}), "notes.md": f"ghp_{RANDOM}"})
    world.run("build", "kit")
    assert not holders(world, "dist", RANDOM)


KEYS = {
    "deep": "Text.\n" * 50_000 + f"{BEGIN}OPENSSH PRIVATE KEY-----\n{BODY}\n",
    "crlf": f"Key:\r\n  {BEGIN}EC PRIVATE KEY-----\r\n  {BODY}\r\n",
    "json": json.dumps({"a": "b" * 500, "key": f"{BEGIN}PRIVATE KEY-----\r\n{BODY}\r\n"}),
    "one-line": f"KEY={BEGIN}RSA PRIVATE KEY----- {BODY} -----END RSA PRIVATE KEY-----",
    "code": f'key = ("{BEGIN}PRIVATE KEY-----\\n"\n    "{BODY}\\n")',
    "comment": f"# {BEGIN}RSA PRIVATE KEY-----\n# Proc-Type: 4,ENCRYPTED\n# DEK-Info: AES,1\n#\n# {BODY}\n",
    "pgp": f"Key:\n{BEGIN}PGP PRIVATE KEY BLOCK-----\nVersion: 2\n\n{BODY}\n",
    "putty": f"Key:\nPuTTY-User-Key-File-3: ssh-rsa\nPrivate-Lines: 1\n{BODY}\n",
    "binary": f"\0\1{BEGIN}PRIVATE KEY-----\n{BODY}\n",
}


@pytest.mark.parametrize("form", KEYS)
def test_a_private_key_is_found_anywhere_in_a_file(world, form):
    project(world, {".claude/skills/ship/data.txt": KEYS[form]})
    assert world.run("build", "kit", expect=1).codes == ["likely-secret"]
    assert world.run("lint", "kit").codes == ["likely-secret"]


def test_a_text_about_keys_stops_nothing(world):
    header = f"{BEGIN}RSA PRIVATE KEY-----"
    project(
        world, {SKILL: skill(f"Look for `{header}`.\n\n{header}\nMIIEpAIBAAKCAQEA...\n-----END RSA PRIVATE KEY-----")}
    )
    assert world.run("build", "kit").codes == []


RECORDS = [
    ".claude/docs/technical-preferences.md",
    ".claude/agent-memory/lead-programmer/MEMORY.md",
    "design/registry/entities.yaml",
    "docs/architecture/tr-registry.yaml",
    "docs/registry/architecture.yaml",
    "docs/engine-reference/godot/VERSION.md",
]


@pytest.fixture
def game(world, ccgs_full):
    shutil.copytree(ccgs_full, world.path / "game", ignore=shutil.ignore_patterns(".git"))
    world.write({path: world.read(f"game/{path}") + f"\n# {MARK}\n" for path in RECORDS}, "game")
    instructions = re.sub(r"(\*\*Engine\*\*: ).*", rf"\1{MARK}", world.read("game/CLAUDE.md"))
    added = [f".claude/agent-memory/writer/{MARK}.md", "design/gdd/concept.md", "docs/engine-reference/godot/ours.md"]
    world.write({"CLAUDE.md": instructions + "\n@design/gdd/concept.md\n", **dict.fromkeys(added, MARK)}, "game")
    return world.git_init("game")


@pytest.mark.usefixtures("game")
def test_a_pack_of_a_game_carries_blank_forms(world):
    assert "stale-patch" not in world.run("build", "game").codes
    assert not holders(world, "dist")
    world.git_init("next")
    world.run("export", "game", "--into", "next")
    assert not holders(world, "next")
    assert "**Engine**: [TO BE CONFIGURED]" in world.read("next/.codex/docs/technical-preferences.md")
    assert "\nentities: []\n" in world.read("next/design/registry/entities.yaml")


@pytest.mark.usefixtures("game")
@pytest.mark.parametrize("key", ["source.include", "documents.starters"])
def test_a_setting_publishes_the_record_that_it_names(world, key):
    world.run("build", "game", "--set", f"{key}=design/registry/entities.yaml")
    assert {path.rsplit("/", 1)[-1] for path in holders(world, "dist/plugins")} == {"entities.yaml"}


@pytest.mark.usefixtures("game")
def test_a_game_converted_into_itself_keeps_its_records(world):
    world.run("export", "game", "--into", "game")
    kept = {"AGENTS.md", ".codex/docs/technical-preferences.md", f".codex/agent-memory/writer/{MARK}.md", *RECORDS}
    assert kept <= set(holders(world, "game"))


def test_unfilled_forms_ship_as_they_are(world, ccgs_full):
    assert "filled-file" not in {one["code"] for one in world.json("build", ccgs_full)["diagnostics"]}


def test_any_project_keeps_its_agents_memories(world):
    project(world, {".claude/agent-memory/critic/MEMORY.md": MARK})
    world.run("build", "kit", "--set", "source.include=.claude")
    assert not holders(world, "dist")
    world.run("build", "kit", "--set", "source.include=.claude/agent-memory")
    assert holders(world, "dist")
