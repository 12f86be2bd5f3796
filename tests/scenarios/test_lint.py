"""`lint`, silencing, SARIF and the zip for OpenAI's public directory."""

import json
import struct
import zipfile

import pytest

SKILL = ".claude/skills/ship/SKILL.md"
# In pieces, so that no scanner takes this file for a leak.
RANDOM = "q7Zr2Lk9" + "Vb4Nw8Tc1Hy6" + "Jm3Pd5Gs0Fx2Ra9E"


def skill(body="Ship it.", name="ship", description="Ships the game", keys=""):
    return f"---\nname: {name}\ndescription: {description}\n{keys}---\n{body}\n"


def hooks(*events):
    handler = [{"hooks": [{"type": "command", "command": "true"}]}]
    return json.dumps({"hooks": dict.fromkeys(events, handler)}, indent=1)


@pytest.fixture
def source(world):
    world.write({SKILL: skill(), "ccgs-pack.toml": '[pack]\nname = "kit"\n'}, under="src")
    return lambda files: world.write(files, under="src")


def lint(world, *options, expect=0):
    return world.json("lint", "src", *options, expect=expect)["diagnostics"]


def places(diagnostics):
    return [(one["code"], one["file"].removeprefix("src/"), one["line"]) for one in diagnostics]


def test_a_clean_source_has_no_findings_and_nothing_is_written(world, source):
    before = world.snapshot()
    outcome = world.run("lint", "src", "--strict")
    assert (outcome.stdout, outcome.stderr) == ("kit: 0 errors, 0 warnings, 0 notes.\n", "")
    assert world.snapshot() == before


def test_one_run_shows_faults_of_reading_converting_and_text(world, source):
    source(
        {
            ".mcp.json": "{",
            ".claude/agents/latin.md": b"caf\xe9",
            ".claude/output-styles/terse.md": "Be terse.",
            ".claude/settings.json": hooks("Notification"),
            "CLAUDE.md": "Hello.\n@docs/gone.md\n",
            SKILL: skill("Open /Users/maria/game."),
        }
    )
    found = [(code, file) for code, file, _ in places(lint(world, expect=1))]
    assert found == [
        ("not-utf8", ".claude/agents/latin.md"),
        ("dropped", ".claude/output-styles/terse.md"),
        ("unsupported-hook", ".claude/settings.json"),
        ("machine-path", SKILL),
        ("bad-json", ".mcp.json"),
        ("dangling-import", "CLAUDE.md"),
    ]


FAULTS = {
    "claude-tool": [
        "Track it with TaskCreate.",
        "Call `EnterPlanMode` first.",
        "Then run `mcp__plugin_my-kit_db__query`.",
        "Watch the log with the Monitor tool.",
        "Check TaskList/TaskCreate often.",
    ],
    "dangling-reference": [
        "Read `.claude/skills/ship/gone.md`.",
        "See [the list](check%20list.md#top).",
        "Run ${CLAUDE_SKILL_DIR}/scripts/gone.sh now.",
        "Read `references/gone.md`.",
    ],
    "dangling-skill": ["Run /shipp first.", "Then run `/deploy now`.", "Run /kit:gone."],
    "dangling-agent": ['subagent_type: "tester"', "Ask @agent-critic.", "Spawn the `level-judge` agent."],
    "machine-path": ["cd /home/maria/game", r"C:\Users\maria\game", r'"C:\\Users\\maria"', "/mnt/c/Users/maria/x"],
    "likely-secret": [
        f"ghp_{RANDOM}",
        f'"API_KEY": "{RANDOM}"',
        f"Authorization: Bearer {RANDOM}",
        f"${{KEY:-sk-ant-{RANDOM}}}",
        f"https://ci:{RANDOM}@git.example.org/x",
        f"-----BEGIN RSA PRIVATE KEY-----\\n{RANDOM}{RANDOM}",
    ],
    "hidden-unicode": [
        "a\u202eb",
        "a\u2066b",
        "a\u200bb",
        "a\u200db",
        "a\ufeffb",
        "a\U000e0041",
        "\U0001f3f4\U000e0072\U000e006d\U000e007f",
        "\U0001f600\ufe0f\ufe01\ufe02",
    ],
}


@pytest.mark.parametrize("code", FAULTS)
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["lf", "bom-crlf"])
def test_each_form_is_a_warning_at_its_line(world, source, code, saved):
    source({SKILL: saved(skill("\n".join(FAULTS[code])))})
    found = lint(world)
    assert places(found) == [(code, SKILL, 5 + index) for index in range(len(FAULTS[code]))]
    assert {one["severity"] for one in found} == {"warning"}
    world.run("lint", "src", "--strict", expect=1)


def test_look_alikes_are_left_alone(world, source):
    harmless = [
        "Run /ship, then run /clear or run /other:thing. Run `/health` as the endpoint. Use and/or in `/tmp`.",
        "Read `src/main.c`, `~/.claude/x.md`, `.claude/skills/[name]/SKILL.md` and [this](notes.md).",
        "See [the site](https://example.com/home/maria/a.md) and `[a](b.md)`.",
        "subagent_type: general-purpose, or the `Explore` agent.",
        "/Users/you/game, /home/$USER/game, /home/runner/work",
        "API_KEY=${API_KEY} token: your-token-goes-here-1 sk-learn-compatible-estimators ghp_" + "x" * 36,
        "postgres://user:password@db/x commit 3f786850e387550fdab836ed7e6dc881de23001b",
        "-----BEGIN RSA PRIVATE KEY-----",
        "\U0001f469\u200d\U0001f4bb \u2764\ufe0f\u200d\U0001f525 1\ufe0f\u20e3 \u0645\u06cc\u200c\u0631\u0648\u0645",
        "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
    ]
    source({SKILL: skill("\n".join(harmless)), ".claude/skills/ship/notes.md": "Notes.", "mine.md": f"ghp_{RANDOM}"})
    assert lint(world) == []


def test_words_and_code_that_look_like_tools_are_left_alone(world, source):
    harmless = [
        "Monitor the build with a Workflow. Monitor tool usage. The TaskCreated event, api.TaskGet, <TaskStop />.",
        "Avoid `SendMessage()` in Unity, and render a `TaskList`. Names start with mcp__plugin_.",
        "```python\nprint(CronList)\n```",
    ]
    model = "Validate with `TaskUpdate`.\n```python\nclass TaskUpdate(BaseModel): ...\n```"
    source({SKILL: skill("\n".join(harmless), keys="allowed-tools: TaskCreate\n"), ".claude/docs/model.md": model})
    assert [one["code"] for one in lint(world)] == ["dropped"]


def test_a_tool_that_is_named_on_purpose_is_left_alone(world, source):
    paragraphs = [
        "Track it with `TaskCreate` in Claude Code, or `update_plan` in Codex.",
        "In Claude Code, call EnterPlanMode first.",
        "<!-- ccgs-pack: off -->\nUse the AskUserQuestion tool and CronList.\n<!-- ccgs-pack: on -->",
        "Do NOT use `EnterWorktree`.",
        "Ask with AskUserQuestion, then call TaskStop.",
    ]
    source({SKILL: skill("\n\n".join(paragraphs))})
    assert [(one["line"], one["message"]) for one in lint(world)] == [(15, "Codex has no `TaskStop` tool")]


def test_a_verbatim_file_may_name_any_tool(world, source):
    source({".claude/docs/kept.md": "Call TaskCreate."})
    assert places(lint(world)) == [("claude-tool", ".claude/docs/kept.md", 1)]
    assert lint(world, "--set", "source.verbatim=.claude/docs/kept.md") == []


def test_only_a_tool_that_outlives_translation_is_named_at_the_saved_line(world, source):
    body = "One.\nUse the AskUserQuestion\ntool if you are in doubt, and then CronList.\nEnd it with ExitPlanMode."
    patch = f'[[patch]]\nfile = "{SKILL}"\nold = "One."\nnew = "1\\n2"\n[[rewrite]]\nold = "CronList"\nnew = "cron"\n'
    agent = skill("Tell each teammate with `SendMessage`.", name="lead")
    source({SKILL: skill(body), ".claude/agents/lead.md": agent, "ccgs-pack.toml": '[pack]\nname = "kit"\n' + patch})
    assert [(one["file"], one["line"], one["message"]) for one in lint(world)] == [
        ("src/.claude/agents/lead.md", 5, "Codex has no `SendMessage` tool"),
        (f"src/{SKILL}", 8, "Codex has no `ExitPlanMode` tool"),
    ]


def test_a_file_of_a_sibling_that_the_page_names_is_not_dangling(world, source):
    body = "See `review`'s\n`references/rules.md` and [its list](review/list.md).\nRead `references/gone.md`."
    source(
        {
            SKILL: skill(body),
            ".claude/skills/other/SKILL.md": skill("Preview `references/rules.md`.", name="other"),
            ".claude/skills/review/SKILL.md": skill(name="review"),
            ".claude/skills/review/references/rules.md": "Rules.",
            ".claude/skills/review/list.md": "List.",
        }
    )
    found = [(file, line) for _, file, line in places(lint(world))]
    assert found == [(".claude/skills/other/SKILL.md", 5), (SKILL, 7)]


def test_samples_state_and_files_made_from_a_form_are_not_dangling(world, source):
    harmless = [
        '```json\n{"command": ".claude/hooks/check.sh"}\n```',
        "Read `.claude/cache/last.json` and `.claude/team.json`.",
        'subagent_type="kit:<name>" /home/testuser/x /home/user2/x',
    ]
    source(
        {
            SKILL: skill("\n".join([*harmless, "```sh\nbash .claude/hooks/gone.sh\n```"])),
            ".claude/team.example.json": "{}",
            ".claude/skills/ship/CHANGELOG.md": "Dropped [this](old.md).",
        }
    )
    assert places(lint(world)) == [("dangling-reference", SKILL, 11)]


def test_findings_are_grouped_by_code_and_no_error_is_hidden(world, source):
    source({f".claude/docs/{n}.md": "Open /Users/maria." for n in range(8)} | {SKILL: skill("Run /shipp.\nRun /gone.")})
    found = [f"src/.claude/docs/{n}.md:1: `/Users/maria` is a folder on one person's machine" for n in range(8)]
    assert world.run("lint", "src").stderr.splitlines() == [
        "warning[dangling-skill]: 2 places",
        f"  src/{SKILL}:5: there is no skill or command `/shipp`",
        "  hint: did you mean `ship`?",
        f"  src/{SKILL}:6: there is no skill or command `/gone`",
        "  hint: add it, or correct the text",
        "warning[machine-path]: 8 places; here are 5, and `lint --all` shows each",
        *(f"  {line}" for line in found[:5]),
        "  hint: use a path from the project, `${CLAUDE_PLUGIN_ROOT}` or `~`",
    ]
    assert world.run("lint", "src", "--all").codes.count("machine-path") == 8
    assert len(lint(world)) == 10
    strict = world.run("lint", "src", "--strict", expect=1).stderr
    assert all(line in strict for line in found)


def test_a_secret_is_never_printed_even_by_another_finding(world, source):
    server = {"command": "srv", "env": {"TOKEN": RANDOM}}
    source({".mcp.json": json.dumps({"mcpServers": {"db": server}}), "CLAUDE.md": f"@docs/ghp_{RANDOM}/a.md\n"})
    outcome = world.run("lint", "src", "--json", "--sarif", "out.sarif")
    assert sorted(outcome.codes) == ["dangling-import", "likely-secret", "likely-secret"]
    assert RANDOM[:12] not in outcome.stdout + outcome.stderr + world.read("out.sarif")


def test_frontmatter_exclusions_and_layers_are_checked(world, source):
    source(
        {
            SKILL: skill("Read `.claude/docs/draft.md`.", keys="context: fork\nagent: nobody\n"),
            ".claude/docs/draft.md": f"ghp_{RANDOM}",
            ".claude/agents/judge.md": skill(name="judge", keys="skills: ship, gone\n"),
            "../extra/skills/more/SKILL.md": skill("a\u202eb", name="more"),
        }
    )
    found = lint(world, "--set", "source.exclude=.claude/docs", "--set", "source.layers=extra")
    assert places(found) == [
        ("dangling-skill", ".claude/agents/judge.md", 4),
        ("dangling-agent", SKILL, 5),
        ("dangling-reference", SKILL, 7),
        ("hidden-unicode", "layer:extra/skills/more/SKILL.md", 5),
    ]


def test_a_plugin_of_a_marketplace_is_judged_from_its_own_root(world):
    entries = [{"name": name, "source": f"./plugins/{name}"} for name in ("one", "two")]
    body = "Run /test and ${CLAUDE_PLUGIN_ROOT}/bin/here.sh.\nRead ${CLAUDE_PLUGIN_ROOT}/gone.md and .claude/x.md."
    files = {
        ".claude-plugin/marketplace.json": json.dumps({"name": "both", "plugins": entries}),
        "plugins/one/skills/ship/SKILL.md": skill(body),
        "plugins/one/bin/here.sh": "#!/bin/sh\n",
        "plugins/two/skills/test/SKILL.md": skill(name="test"),
    }
    world.write(files, under="src")
    assert places(lint(world)) == [("dangling-reference", "plugins/one/skills/ship/SKILL.md", 6)]


def test_lines_are_those_of_the_saved_file_despite_a_patch(world, source):
    patch = '[pack]\nname = "kit"\n[[patch]]\nfile = "CLAUDE.md"\nold = "One."\nnew = "1\\n2\\n3"\n'
    source({"CLAUDE.md": "One.\n@gone.md\n/Users/maria\n", "ccgs-pack.toml": patch})
    assert places(lint(world)) == [("dangling-import", "CLAUDE.md", 2), ("machine-path", "CLAUDE.md", 3)]


def test_lengths_just_under_and_just_over(world, source):
    source({f".claude/commands/{'n' * 64}.md": "Go."})
    source({SKILL: skill(description="é" * 1024), "CLAUDE.md": "Some words.\n\n" * 1000})
    assert lint(world) == []
    source({f".claude/commands/{'m' * 65}.md": "Go."})
    source({SKILL: skill(description="é" * 1025), "CLAUDE.md": "Some words.\n\n" * 1300})
    renamed, *others = places(lint(world))
    assert renamed[:2] == ("name-changed", f".claude/commands/{'m' * 65}.md")
    assert others == [
        ("long-description", SKILL, 3),
        ("long-instructions", "CLAUDE.md", None),
    ]


@pytest.mark.parametrize(
    ("entry", "left"),
    [
        ("machine-path", []),
        ("Machine_Path:./.claude/skills", ["CLAUDE.md"]),
        ("machine-path:*.md", [SKILL]),
        ("machine-path:**#maria", ["CLAUDE.md"]),
        ("likely-secret", [SKILL, "CLAUDE.md"]),
    ],
)
def test_silencing(world, source, entry, left):
    source({SKILL: skill("/Users/maria"), "CLAUDE.md": "/Users/ivan"})
    assert [file for _, file, _ in places(lint(world, "--set", f"lint.silence={entry}"))] == left


@pytest.mark.parametrize("command", ["lint", "build"])
def test_strict_passes_what_is_silenced_or_accepted(world, source, command):
    source({".claude/settings.json": hooks("Notification")})
    entry = "unsupported-hook:.claude/*.json#Notification"
    assert world.run(command, "src", "--strict", "--set", f"lint.silence={entry}").codes == []
    assert "warning[unsupported-hook]" in world.run(command, "src", "--strict", "--set", f"lint.accept={entry}").stderr
    source({".claude/settings.json": hooks("Notification", "TeammateIdle")})
    refused = world.run(command, "src", "--strict", "--set", f"lint.accept={entry}", expect=1)
    assert refused.stderr.count("error[unsupported-hook]") == 1


def test_a_mistyped_code_or_an_error_cannot_be_silenced(world, source):
    source({"ccgs-pack.toml": '[pack]\nname = "kit"\n[lint]\nsilence = ["machine-paht:docs"]\naccept = "bad-json"\n'})
    found = lint(world, expect=1)
    assert places(found) == [("bad-setting", "ccgs-pack.toml", 4), ("bad-setting", "ccgs-pack.toml", 5)]
    assert found[0]["hint"] == "did you mean `machine-path`?"
    world.run("build", "src", expect=1)


def test_sarif_has_rules_levels_and_encoded_relative_paths(world, source):
    source({".claude/docs/café #1.md": "\n/Users/maria", ".mcp.json": "{", ".claude/output-styles/a.md": "A."})
    world.run("lint", world.path / "src", "--sarif", "out/a.sarif", "--set", "pack.nmae=x", expect=1)
    log = json.loads(world.read("out/a.sarif"))
    (run,) = log["runs"]
    assert log["version"] == "2.1.0"
    found = []
    for result in run["results"]:
        rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
        assert rule["id"] == result["ruleId"] != rule["shortDescription"]["text"]
        where = result["locations"][0]["physicalLocation"]
        found.append((rule["id"], result["level"], where["artifactLocation"]["uri"], where["region"]["startLine"]))
    assert found == [
        ("unknown-setting", "error", "src/ccgs-pack.toml", 1),
        ("machine-path", "warning", "src/.claude/docs/caf%C3%A9%20%231.md", 2),
        ("dropped", "note", "src/.claude/output-styles/a.md", 1),
        ("bad-json", "error", "src/.mcp.json", 1),
    ]
    world.run("lint", "../src", "--sarif", "b.sarif", cwd="out", expect=1)
    assert '"uri": ".mcp.json"' in world.read("out/b.sarif")


def contrast_with_white(colour):
    channels = [int(colour[at : at + 2], 16) / 255 for at in (1, 3, 5)]
    linear = [value / 12.92 if value <= 0.03928 else ((value + 0.055) / 1.055) ** 2.4 for value in channels]
    return 1.05 / (0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05)


def test_the_directory_zip_has_skills_only_and_loads_in_codex(world, source, codex):
    settings = {**json.loads(hooks("Stop")), "permissions": {"deny": ["Bash(rm *)"]}}
    source(
        {
            ".claude/settings.json": json.dumps(settings),
            ".claude/hooks/stop.sh": "#!/bin/sh\n",
            ".mcp.json": json.dumps({"mcpServers": {"db": {"command": "true"}}}),
        }
    )
    built = world.json("build", "src", "--strict", "--set", "directory.zip=true")
    assert [one["code"] for one in built["diagnostics"]] == ["directory-omits"] * 3
    assert (world.path / "dist/plugins/kit/hooks/hooks.json").exists()
    with zipfile.ZipFile(world.path / built["result"]["packs"][0]["directory_zip"]) as archive:
        assert [name for name in archive.namelist() if "hooks" in name or ".mcp.json" in name] == []
        listing = json.loads(archive.read(".codex-plugin/plugin.json"))["interface"]
        assert archive.read(listing["logo"].removeprefix("./")).startswith(b"<svg")
        archive.extractall(world.path / "upload/plugins/kit")
    assert len(listing["shortDescription"]) <= 30
    assert contrast_with_white(listing["brandColor"]) >= 2
    world.write({".agents/plugins/marketplace.json": world.read("dist/.agents/plugins/marketplace.json")}, "upload")
    codex.install("upload", "kit")
    assert "kit:ship" in codex.session(world.git_init("game")).assert_clean().skill_names


def broken_rules(world, *settings):
    options = [word for setting in ("directory.zip=true", *settings) for word in ("--set", setting)]
    return [one["message"] for one in lint(world, *options) if one["code"] == "directory-rule"]


@pytest.mark.parametrize(
    ("key", "good", "bad"),
    [
        ("pack.version", "1.2.0-rc.1", "1.2"),
        ("pack.version", "1.0.0", "01.0.0"),
        ("pack.version", "1.0.0-" + "a" * 45, "1.0.0-" + "a" * 46),
        ("pack.display_name", "é" * 30, "é" * 31),
        ("pack.display_name", "a b", '"a\\nb"'),
        ("directory.summary", "s" * 30, "s" * 31),
        ("pack.author", "a" * 80, "a" * 81),
        ("pack.description", "d" * 1024, "d" * 1025),
        ("pack.homepage", "https://example.com", "http://example.com"),
        ("pack.homepage", "https://example.com/@me", "https://me@example.com"),
    ],
    ids=lambda value: value[:16],
)
def test_directory_rules_on_the_listing(world, source, key, good, bad):
    assert broken_rules(world, f"{key}={good}") == []
    assert len(broken_rules(world, f"{key}={bad}")) == 1


ICONS = {
    "png": lambda w, h: b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">II", w, h),
    "jpg": lambda w, h: b"\xff\xd8\xff\xe0\0\4ab\xff\xc0\0\x11\x08" + struct.pack(">HH", h, w),
    "webp": lambda w, h: b"RIFF\0\0\0\0WEBPVP8L\0\0\0\0/" + struct.pack("<I", (w - 1) | (h - 1) << 14),
    "svg": lambda w, h: f'<svg width="100%" viewBox="0 0 {w} {h}"/>',
}


@pytest.mark.parametrize("kind", ICONS)
def test_directory_rules_on_the_icon(world, source, kind):
    for width, height, is_fine in [(48, 48, True), (47, 47, False), (64, 48, False), (4097, 4097, kind == "svg")]:
        source({f"icon.{kind}": ICONS[kind](width, height)})
        refusal = f"the public directory refuses an icon of {width} by {height} pixels"
        assert broken_rules(world, f"pack.icon=icon.{kind}") == ([] if is_fine else [refusal])


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({f".claude/commands/{'n' * 61}.md": "Go."}, "65 characters"),
        ({SKILL: skill(description="d" * 1025)}, "1025 characters"),
        ({SKILL: skill("")}, "no text"),
        ({".claude/skills/ship/agents/openai.yaml": "interface:\n  display_name: Ship\n"}, "short_description"),
        ({".claude/skills/ship/" + "a/" * 18 + "f.txt": ""}, "21 segments"),
        ({f".claude/skills/ship/{number}/a/b/c/f.txt": "" for number in range(1000)}, "files and folders"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_directory_rules_on_skills_and_files(world, source, files, cause):
    source(files)
    (message,) = broken_rules(world)
    assert cause in message


def test_the_directory_needs_a_skill(world):
    world.write({"agents/judge.md": skill(name="judge"), ".claude-plugin/plugin.json": '{"name": "kit"}'}, under="src")
    assert broken_rules(world) == ["the public directory refuses a plugin with no skill"]


def test_ccgs_passes_strict_and_its_known_faults_are_named(world, ccgs_full):
    found = world.json("lint", ccgs_full, "--strict", "--set", "directory.zip=true")["diagnostics"]
    dangling = [one["message"] for one in found if one["code"].startswith("dangling-")]
    for target in ("patch-notes-template.md", "`/validate`", "settings.local.json"):
        assert any(target in message for message in dangling)
    assert len(dangling) <= 8
    assert "warning[unsupported-hook]" in world.run("build", ccgs_full, "--strict").stderr
    assert "hooks.Notification" in world.read("dist/reports/ccgs.json")
