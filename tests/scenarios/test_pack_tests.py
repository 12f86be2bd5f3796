"""`ccgs-pack test`: scenarios that pass, scenarios that fail as they should, and agreement with the real Codex."""

import json
import re
import shutil

import pytest

from harness import REPO
from harness.hooks import RUNNER

GUARD = """input=$(cat)
case $input in
  *forbidden*) echo 'Not that one.' >&2; exit 2 ;;
  *risky*) echo 'Take care.' >&2 ;;
esac
"""
GATE = '#!/bin/bash\ngrep -q "Status: done" "$1" || { echo NOT_DONE >&2; exit 1; }\n'
NEXT = "Follow the hint above, and run it again.\n"
PASSING = '[[step]]\nshell = "forbidden"\nexpect.reason = "Not that one."\n'


def handler(command, **more):
    return [{"hooks": [{"type": "command", "command": command, **more}]}]


def studio(world, scenarios, **hooks):
    files = {
        "ccgs-pack.toml": '[pack]\nname = "studio"\n',
        ".claude/settings.json": json.dumps({"hooks": hooks or {"PreToolUse": handler("bash .claude/hooks/guard.sh")}}),
        ".claude/hooks/guard.sh": GUARD,
        ".claude/skills/gate/SKILL.md": "---\ndescription: Closes a story.\n---\nRun scripts/gate.sh.\n",
        ".claude/skills/gate/scripts/gate.sh": GATE,
    }
    world.write(files | {f"ccgs-pack-tests/{name}.toml": text for name, text in scenarios.items()}, "studio")


def failures(world):
    return [run["failure"] for run in world.json("test", "studio", expect=1)["result"]["runs"]]


def test_the_documented_example_and_the_format_sample_pass_in_both_layouts(world):
    example = re.search(r"```toml\n(description.*?)```", (REPO / "docs/checking.md").read_text(), re.DOTALL)[1]
    sample = (REPO / "tests/fixtures/formats/scenario-1.toml").read_text()
    studio(world, {"story/gate": example, "windows": "\ufeff" + sample.replace("\n", "\r\n")})
    before = world.snapshot()
    assert world.run("test", "studio").stdout.splitlines() == [
        "pass  loose   studio: story/gate",
        "pass  plugin  studio: story/gate",
        "pass  loose   studio: windows",
        "pass  plugin  studio: windows",
        "4 of 4 runs passed (100%).",
    ]
    assert world.snapshot() == before


@pytest.mark.parametrize(
    ("step", "line", "cause"),
    [
        ('shell = "ls"\nexpect.blocked = true', 3, "no hook blocked"),
        ('shell = "forbidden"\nexpect.blocked = false', 3, "a hook blocked"),
        ('shell = "forbidden"\nexpect.context_lacks = "x"', 2, "a hook blocked"),
        ('shell = "forbidden"\nexpect.reason = "Other"', 3, "block lacks `Other`"),
        ('shell = "risky"\nexpect.context = [\n"Take care.",\n"More"]', 5, "context lacks `More`"),
        ('shell = "risky"\nexpect.context_lacks = "care"', 3, "must not hold `care`"),
        ('shell = "risky"\nexpect.message = "Take care."', 3, "user lacks"),
        ('shell = "touch made"\nexpect.exists = "made"', 3, "no file matches `made`"),
        ('run = "exit 3"\nexpect.exit = 1', 3, "is 3, not 1"),
        ('run = "false; echo hi"\nexpect.output = "hi"', 2, "is 1, not 0"),
        ('run = "echo hi"\nexpect.output = "ho"', 3, "output lacks `ho`"),
        ('run = "echo hi >&2"\nexpect.output_lacks = "hi"', 3, "must not hold `hi`"),
        ('run = "touch a.md"\nexpect.missing = "*.md"', 3, "`a.md` exists"),
        ('run = "echo hi >a"\nexpect.file.a = "ho"', 3, "`a` lacks `ho`"),
        ('run = "echo hi >a"\nexpect.file_lacks.a = "hi"', 3, "must not hold `hi`"),
        ('run = "true"\nexpect.file_lacks.a = "hi"', 3, "no file matches"),
        ('edit = "a"\nold = "x"\nnew = "y"\nexpect.exists = "a"', 2, "`a` does not exist"),
        ('edit = "a"\nfiles.a = "xx"\nold = "x"\nnew = "y"\nexpect.exists = "a"', 2, "exactly once"),
        ('patch = "*** Begin Patch\\n*** Add File: ../a\\n+x\\n*** End Patch"\nexpect.exists = "a"', 2, "no path"),
        ('patch = "diff a b"\nexpect.exists = "a"', 2, "Begin Patch"),
    ],
)
def test_an_unmet_expectation_fails_at_its_line(world, step, line, cause):
    studio(world, {"wrong": f"[[step]]\n{step}\n"})
    found = failures(world)
    assert [failure["line"] for failure in found] == [line, line]
    assert all(cause in failure["message"] for failure in found), found


def test_a_failure_shows_what_happened_and_lowers_the_rate(world):
    loose_only = '[[step]]\nrun = "echo $LAYOUT"\nexpect.output = "loose"\n'
    studio(world, {"good": PASSING, "half": loose_only})
    outcome = world.run("test", "studio", expect=1)
    assert outcome.stdout.endswith(
        "FAIL  plugin  studio: half: the output lacks `loose`\n3 of 4 runs passed (75%). " + NEXT
    )
    assert "studio/ccgs-pack-tests/half.toml:3: error[scenario-failed]" in outcome.stderr
    assert "(plugin)\n    output: plugin\n" in outcome.stderr
    assert world.json("test", "studio", "--filter", "GOO")["result"]["total"] == 2
    assert world.run("test", "studio", "--filter", "good", "--filter", "nil", expect=1).codes == ["no-scenarios"]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("", 1, "expects nothing"),
        ('\n[[step]]\nshell = "ls"\n', 2, "expects nothing"),
        ('[[steps]]\nshell = "ls"\n', 1, "did you mean `step`"),
        ('[[step]]\nshel = "ls"\n', 2, "did you mean `shell`"),
        (PASSING + 'expect.contxt = "x"\n', 4, "did you mean `context`"),
        (PASSING + "expect.exit = 0\n", 4, "`exit` is no key here"),
        (PASSING + 'expect.context = ""\n', 4, "not empty"),
        (PASSING + "expect.context = []\n", 4, "not empty"),
        (PASSING + 'expect.blocked = "yes"\n', 4, "true or false"),
        (PASSING + 'run = "ls"\n', 1, "both `shell` and `run`"),
        (PASSING + '[files]\n"../a" = "x"\n', 5, "no path inside"),
        (PASSING + '[files]\na.md = "x"\n', 5, "in quotes"),
        (PASSING + '[git]\nbrnch = "x"\n', 5, "did you mean `branch`"),
        (PASSING + '[[step]]\nwrite = "a"\n', 5, "needs `content`"),
        (PASSING + '[[step]]\ncompact = "now"\n', 5, "`manual` or `auto`"),
        ('start = "src"\n' + PASSING, 1, "without git"),
        ("step = 3\n", 1, "must be a table"),
        ("format = 2\n", 1, "newer-format"),
        ("\n[[step\n", 2, "bad-toml"),
    ],
)
def test_a_mistake_names_its_line_and_nothing_runs(world, text, line, cause):
    studio(world, {"good": PASSING, "wrong": text})
    outcome = world.run("test", "studio", expect=1)
    assert outcome.stderr.startswith(f"studio/ccgs-pack-tests/wrong.toml:{line}: error[")
    assert cause in outcome.stderr
    assert "; nothing ran. Follow the hint" in outcome.stdout.splitlines()[-1]


def test_a_source_without_scenarios_does_not_pass(world):
    studio(world, {})
    assert world.run("test", "studio", expect=1).codes == ["no-scenarios"]


def test_a_slow_hook_and_a_slow_command_fail(world):
    scenarios = {"a": PASSING, "b": 'timeout = 1\n[[step]]\nrun = "sleep 600"\nexpect.exit = 0\n'}
    studio(world, scenarios, PreToolUse=handler("sleep 600", timeout=1))
    assert ["1 s" in failure["message"] for failure in failures(world)] == [True] * 4


def test_a_write_in_the_plugins_folder_fails(world):
    studio(world, {"cache": "[[step]]\nrun = 'touch \"$SKILLS/gate/cache\"'\nexpect.exit = 0\n"})
    loose, plugin = failures(world)
    assert loose is None
    assert plugin["notes"] == ["skills/gate/cache"]


def test_a_run_inside_a_git_hook_leaves_that_repository_alone(world):
    studio(world, {"git": '[git]\n[[step]]\nrun = "git log --format=%s"\nexpect.output = "Fixture"\n'})
    repository = world.git_init("studio")
    before = world.snapshot()
    world.run("test", "studio", env={"GIT_DIR": repository / ".git", "GIT_INDEX_FILE": repository / ".git/index"})
    assert world.snapshot() == before


def test_scenarios_change_no_byte_of_a_pack(world):
    studio(world, {})
    world.run("build", "studio", "--out", "without")
    studio(world, {"good": PASSING, "broken": "[["})
    world.write({"studio/ccgs-pack-tests/CLAUDE.md": "Notes on the scenarios.\n"})
    world.run("build", "studio", "--out", "with")
    assert world.snapshot("with/releases") == world.snapshot("without/releases") != {}


def specific(**fields):
    return json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", **fields}})


REPLIES = [
    "echo plain",
    "echo '[studio] ready'",
    "exit 1",
    "exit 2",
    "echo No. >&2; exit 2",
    *(
        f"echo '{reply}'"
        for reply in [
            '{"advice": "x"}',
            '{"systemMessage": "x"}',
            '{"systemMessage": 1}',
            '{"continue": false}',
            '{"decision": "block"}',
            '{"decision": "block", "reason": "No."}',
            '{"decision": "approve"}',
            '{"hookSpecificOutput": {"additionalContext": "x"}}',
            specific(additionalContext="x"),
            specific(permissionDecision="ask", permissionDecisionReason="Sure?"),
            specific(permissionDecision="allow"),
            specific(permissionDecision="allow", updatedInput={"command": "true"}),
            specific(permissionDecision="deny"),
            specific(permissionDecision="deny", permissionDecisionReason="No."),
        ]
    ),
]


def test_replies_are_judged_as_the_real_codex_judges_them(world, codex):
    # The runner gives only valid replies, so each fixture puts a raw one in its place.
    adapter = f".codex/hooks/studio-adapter/{RUNNER}"
    step = '[[step]]\nshell = "true"\nexpect.blocked = false\n'
    scripts = [json.dumps(f"#!/bin/sh\n{reply}") for reply in REPLIES]
    studio(world, {f"{n:02}": f'{step}[files]\n"{adapter}" = {script}\n' for n, script in enumerate(scripts)})
    ours = [
        "completed" if not failure else "failed" if "as failed" in failure["message"] else "blocked"
        for failure in failures(world)[::2]
    ]
    studio(world, {}, PreToolUse=[handler(reply)[0] for reply in REPLIES])
    world.run("export", "studio", "--into", "game")
    world.write({adapter: '#!/bin/sh\nfor reply; do :; done\neval "$reply"\n'}, "game")
    runs = codex.session(world.git_init("game"), calls=[{"shell": "true"}]).hook_runs
    assert list(zip(REPLIES, ours, strict=True)) == list(zip(REPLIES, [run["status"] for run in runs], strict=True))


PATCH = """*** Begin Patch
*** Delete File: old.txt
*** Add File: new.txt
+fresh
*** Update File: a.txt
*** Move to: b.txt
@@ second
-same
+changed
*** End Patch"""


def test_payloads_and_patches_agree_with_the_real_codex(world, codex):
    events = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "SubagentStart", "SubagentStop"]
    events += ["Stop", "PreCompact", "PostCompact"]
    files = {"a.txt": "first\nsame\nsecond\nsame\n", "old.txt": "x\n"}
    files[f".codex/hooks/studio-adapter/{RUNNER}"] = "#!/bin/sh\njq -c . >>payloads.jsonl"
    steps = ['session_start = "startup"', 'prompt = "Hello."', 'shell = "true"', f"patch = {json.dumps(PATCH)}"]
    steps += ['subagent = "default"', 'stop = "Done."', 'compact = "manual"']
    steps += [f"run = '[ $LAYOUT = plugin ] || cp -R . \"{world.path}/ours\"'\nexpect.exit = 0"]
    text = "[files]\n" + "".join(f'"{path}" = {json.dumps(content)}\n' for path, content in files.items())
    studio(world, {"all": text + "".join(f"[[step]]\n{s}\n" for s in steps)}, **dict.fromkeys(events, handler("true")))
    world.run("test", "studio")

    game = world.git_init("game")
    world.run("export", "studio", "--into", "game")
    world.write(files, "game")
    codex.session(game, calls=[{"shell": "true"}, {"patch": PATCH}, {"spawn": {}}], compact=True).assert_clean()

    def payloads(project):
        return [json.loads(line) for line in world.read(f"{project}/payloads.jsonl").splitlines()]

    def shapes(project):
        return {(p["hook_event_name"], p.get("tool_name"), *sorted(p)) for p in payloads(project)}

    def answers(project):
        return [re.sub(r"[\d.]+ seconds", "", p["tool_response"]) for p in payloads(project) if "tool_response" in p]

    assert shapes("ours") == shapes("game")
    assert answers("ours")[1] == answers("game")[1]
    for project in ("ours", "game"):
        texts = {path.name: path.read_text() for path in (world.path / project).glob("*.txt")}
        assert texts == {"new.txt": "fresh\n", "b.txt": "first\nsame\nsecond\nchanged\n"}


def assert_passes_all(result, shipped):
    simulated = [path for path in shipped if path.stem not in result["left_for_live"]]
    assert result["passed"] == 2 * len(simulated) > 0
    assert result["left_for_live"]


def test_the_studio_kit_passes_its_own(world):
    shipped = (REPO / "plugin-template/studio-kit/ccgs-pack-tests").glob("*.toml")
    assert_passes_all(world.json("test", "builtin:studio-kit")["result"], shipped)


def test_ccgs_passes_its_own(world, ccgs_full):
    shipped = (REPO / "plugin-template").glob("**/ccgs-pack-tests/*.toml")
    assert_passes_all(world.json("test", ccgs_full)["result"], shipped)


def test_a_broken_ccgs_hook_is_caught_and_its_scenario_can_be_excluded(world, ccgs_full):
    shutil.copytree(ccgs_full, world.path / "studio", ignore=shutil.ignore_patterns(".git"))
    world.write({"studio/.claude/hooks/validate-push.sh": "exit 0\n"})
    arguments = ["test", "studio", "--filter", "push-warning"]
    assert world.json(*arguments, expect=1)["result"]["passed"] == 0
    exclude = "source.exclude=builtin:profiles/ccgs/ccgs-pack-tests/push-warning.toml"
    assert "no-scenarios" in world.run(*arguments, "--set", exclude, expect=1).codes
