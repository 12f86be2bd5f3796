"""`diff SOURCE`, which shows what translation changes. Git and the exported files judge the patch."""

import json

import pytest

SKILL = ".claude/skills/ship/SKILL.md"
SCRIPT = ".claude/hooks/start.sh"
HEAD = "---\nname: ship\ndescription: Ships.\n---\n"
SETTINGS = '[pack]\nname = "kit"\n'
RANDOM = "q7Zr2Lk9" + "Vb4Nw8Tc1Hy6" + "Jm3Pd5Gs0Fx2Ra9E"
GUIDE = "Read .claude/docs/guide.md."


@pytest.fixture
def source(world):
    world.write({SKILL: HEAD + "Ship it.\n", ".claude/docs/guide.md": "Hi.\n", "ccgs-pack.toml": SETTINGS}, under="src")
    return lambda files: world.write(files, under="src")


def hooks(*commands):
    handlers = [{"type": "command", "command": command} for command in commands]
    return json.dumps({"hooks": {"SessionStart": [{"hooks": handlers}]}}, indent=1)


def changes(world, *options, source="src"):
    files = world.json("diff", source, *options)["result"]["files"]
    return [(file["path"], one["line"], one["rules"]) for file in files for one in file["changes"]]


def test_a_source_that_needs_no_change(world, source):
    before = world.snapshot()
    outcome = world.run("diff", "src")
    assert (outcome.stdout, outcome.stderr) == ("kit, in the loose layout: translation changes no text.\n", "")
    assert world.snapshot() == before


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["lf", "bom-crlf"])
def test_each_line_has_its_number_and_its_own_rule(world, source, saved):
    source({SKILL: saved(f"{HEAD}\nPlain.\n{GUIDE}\nThen run /ship.\n")})
    result = world.json("diff", "src")["result"]
    assert result["files"] == [
        {
            "path": SKILL,
            "pack": "kit",
            "script": False,
            "changes": [
                {"line": 7, "rules": ["path"], "before": [GUIDE], "after": ["Read .codex/docs/guide.md."]},
                {"line": 8, "rules": ["skill-call"], "before": ["Then run /ship."], "after": ["Then run $ship."]},
            ],
        }
    ]
    assert (result["lines"], result["rules"]) == (2, {"path": 1, "skill-call": 1})
    text = world.run("diff", "src").stdout
    assert text.startswith(f"--- a/{SKILL}\n+++ b/{SKILL}\n@@ -4,5 +4,5 @@ path, skill-call\n ---\n")
    assert "changes 2 lines in 1 file (no script).\nLines by rule: path 1, skill-call 1.\nTo stop" in text


def test_scripts_come_first_and_the_patch_gives_what_is_exported(world, source):
    command = 'bash "$CLAUDE_PROJECT_DIR"/' + SCRIPT
    source(
        {
            ".claude/docs/a.md": GUIDE,
            SCRIPT: "#!/bin/bash\nif true; then\n\tcat .claude/docs/guide.md\nfi\n",
            ".claude/settings.json": hooks(command, "true", command),
        }
    )
    found = [(path, line) for path, line, _ in changes(world)]
    assert found == [(SCRIPT, 3), (".claude/settings.json", 8), (".claude/settings.json", 16), (".claude/docs/a.md", 1)]
    world.git_init("game")
    world.run("export", "src", "--into", "game")
    world.write({"all.patch": world.run("diff", "src").stdout})
    world.git_init("src")
    world.git("src", "apply", "../all.patch")
    assert world.read("game/.codex/hooks/start.sh").endswith(world.read(f"src/{SCRIPT}").removeprefix("#!/bin/bash"))
    assert world.read("game/.codex/docs/a.md").endswith("\n" + world.read("src/.claude/docs/a.md"))
    assert SCRIPT not in json.dumps(json.loads(world.read("src/.claude/settings.json")))


def test_a_patch_is_a_rule_and_moves_no_line_number(world, source):
    rows = [(SKILL, "One.", "1\n2\n3"), (SKILL, "Two.", "Run /ship."), (".claude/docs/guide.md", "Hi.\n", "")]
    rows.append(("unshipped.md", "Hi.", "Ho."))
    patches = "".join("[[patch]]\nfile = {}\nold = {}\nnew = {}\n".format(*map(json.dumps, row)) for row in rows)
    source({SKILL: f"{HEAD}One.\n\n{GUIDE}\nTwo.\n", "unshipped.md": "Hi.", "ccgs-pack.toml": SETTINGS + patches})
    assert changes(world) == [
        (".claude/docs/guide.md", 1, ["patch"]),
        (SKILL, 5, ["patch"]),
        (SKILL, 7, ["path"]),
        (SKILL, 8, ["patch", "skill-call"]),
    ]


def test_settings_and_layers_count(world, source):
    source({".claude/docs/a.md": GUIDE, "../extra/skills/more/SKILL.md": HEAD.replace("ship", "more") + "\nRun /ship."})
    assert changes(world, "--set", "source.exclude=.claude/docs/a.md", "--set", "source.layers=extra") == [
        ("layer:extra/skills/more/SKILL.md", 6, ["skill-call"])
    ]


def test_the_layout_follows_the_source_unless_one_is_chosen(world):
    entries = [{"name": name, "source": f"./{name}"} for name in ("one", "two")]
    files = {f"{name}/skills/ship/SKILL.md": HEAD + "Run /ship.\n" for name in ("one", "two")}
    world.write({**files, ".claude-plugin/marketplace.json": json.dumps({"name": "m", "plugins": entries})}, "src")

    def added(*options):
        return [line for line in world.run("diff", "src", *options).stdout.splitlines() if line.startswith("+Run")]

    assert added() == ["+Run $one:ship.", "+Run $two:ship."]
    assert added("--pack", "two") == ["+Run $two:ship."]
    assert added("--pack", "two", "--layout", "loose") == ["+Run $ship."]


def test_a_git_url(world, source):
    source({SKILL: f"{HEAD}{GUIDE}\n"})
    world.git_init("src")
    assert changes(world, source=(world.path / "src").as_uri()) == [(SKILL, 5, ["path"])]


def test_no_secret_and_no_control_character_is_printed(world, source):
    key = f"-----BEGIN RSA PRIVATE KEY-----\n{RANDOM * 2}\n{RANDOM[::-1]}\n-----END RSA PRIVATE KEY-----"
    source({SKILL: f"{HEAD}{key}\n{GUIDE} \x1b[2J\nghp_{RANDOM}\n"})
    text = world.run("diff", "src").stdout
    assert f"-{GUIDE} \\x1B[2J\n" in text
    for output in (text, world.run("diff", "src", "--json").stdout):
        assert not any(part in output for part in (RANDOM[:12], RANDOM[::-1][:12], "\x1b"))


def test_wrong_arguments_say_what_to_do(world, source):
    world.run("build", "src")
    archive = next((world.path / "dist/releases").glob("*.tar.gz"))
    assert "a release is translated already" in world.run("diff", archive, expect=2).stderr
    for options in (("--layout", "flat"), ("src", "--layout", "loose"), ("--pubkey", "key.pub")):
        assert world.run("diff", "src", *options, expect=2).codes == ["usage"]
    source({".mcp.json": "{"})
    outcome = world.run("diff", "src", expect=1)
    assert (outcome.codes, outcome.stdout) == (["bad-json"], "")
