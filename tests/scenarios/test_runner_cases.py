"""Where Codex and Claude Code differ in what a hook sees and what its answer does. The real Codex judges each."""

import json

import pytest

from harness import add_file, patch, script, shell, spawn, tool
from harness.cases import copy_case
from harness.hooks import LAYOUTS, deliver, hook

pytestmark = pytest.mark.parametrize("layout", LAYOUTS)
either_way = pytest.mark.usefixtures("either_way")


def delivered(world, layout, case=None, settings=None, files=None):
    if case:
        copy_case(world, case)
    world.write(({".claude/settings.json": json.dumps(settings)} if settings else {}) | (files or {}), "source")
    project = world.git_init("project")
    deliver(world, layout, "source", "project")
    return project


def whole(*lines):
    return patch("\n".join(["*** Begin Patch", *lines, "*** End Patch"]))


def said(session):
    return "\n".join(entry["text"] for run in session.hook_runs for entry in run["entries"])


# A guard must not fail open


def test_large_patch_outruns_hook(world, codex, layout):
    """The hook is made slow enough to pass its timeout over a whole patch, and the patch smaller to match."""
    copy_case(world, "large-patch-outruns-hook")
    settings = json.loads(world.read("source/.claude/settings.json"))
    settings["hooks"]["PreToolUse"][0]["hooks"][0] |= {
        "timeout": 2,
        "command": "sleep .1; bash .claude/hooks/protect.sh",
    }
    project = delivered(world, layout, settings=settings)
    others, locked = [f"*** Add File: free/{n}.txt\n+x" for n in range(22)], "*** Add File: locked/a.txt\n+x"
    last, free = codex.session(project, calls=[whole(*others, locked), whole(*others)]).assert_clean().tool_outputs
    assert "locked/ is read-only" in last and "Success" in free
    assert not (project / "locked").exists()


def test_one_run_that_passes_the_timeout_is_stopped_and_the_next_file_is_still_checked(world, codex, layout):
    command = "case $(cat) in *slow.txt*) sleep 60;; *locked*) echo NO >&2; exit 2;; esac"
    project = delivered(world, layout, settings={"hooks": {"PreToolUse": [hook(command, "Write", timeout=1)]}})
    session = codex.session(project, calls=[whole("*** Add File: slow.txt\n+x", "*** Add File: locked\n+x")])
    assert "NO" in session.tool_outputs[0] and "was stopped after 1 s" in said(session)


@either_way
def test_server_name_with_hyphen(world, codex, layout):
    project = delivered(world, layout, "server-name-with-hyphen")
    session = codex.session(project, calls=[tool("drop_table", "mcp__my_db")]).assert_clean()
    assert [run["status"] for run in session.hook_runs] == ["blocked"] * 3
    assert "RAN" not in session.tool_outputs[0]


@either_way
def test_names_inside_a_plugin(world, codex, layout):
    project = delivered(world, layout, "names-inside-a-plugin")
    calls = [tool("query", "mcp__db"), spawn("reviewer"), spawn(), spawn("explorer")]
    session = codex.session(project, calls=calls).assert_clean()
    assert "blocked by PreToolUse hook: no" in session.tool_outputs[0]
    words = ("ANCHORED", "BARE", "GENERAL", "EXPLORE")
    reached = [[word for word in words if word in agent["instructions"]] for agent in session.subagents]
    assert reached == [["ANCHORED", "BARE"], ["GENERAL"], ["EXPLORE"]]


@either_way
def test_deny_at_any_depth(world, codex, layout):
    project = delivered(world, layout, "deny-at-any-depth")
    calls = [shell("cat app/secrets/k"), whole("*** Delete File: app/migrations/1.sql"), shell("cat app/migrations/*")]
    outputs = codex.session(project, calls=calls).assert_clean().tool_outputs
    assert ["The deny rule" in output for output in outputs] == [True, True, False]
    assert (project / "app/migrations/1.sql").exists()


def test_powershell_guard(world, codex, layout):
    """This machine has none of these programs. The unit tests give the same texts to the reader of PowerShell."""
    project = delivered(world, layout, "powershell-guard")
    calls = [shell("Get-Content .env"), shell("git.exe push --force"), shell("Remove-Item -Recurse -Force a")]
    assert all("The deny rule" in output for output in codex.session(project, calls=calls).tool_outputs)


# After a call


@either_way
def test_after_hook_on_failure(world, codex, layout):
    project = delivered(world, layout, "after-hook-on-failure")
    for status in (3, 0):
        world.write({"bin/make": f"#!/bin/sh\nexit {status}\n"}, project)
        codex.session(project, calls=[shell("PATH=$PWD/bin make test")]).assert_clean()
        assert (project / "tests-passed").exists() == (status == 0)


def test_a_search_that_finds_nothing_is_no_failure(world, codex, layout):
    settings = {"hooks": {"PostToolUse": [hook("jq -r .tool_input.command >>seen", "Bash")]}}
    project = delivered(world, layout, settings=settings)
    codex.session(project, calls=[shell("echo a | grep b"), shell("false"), shell("grep b missing")]).assert_clean()
    assert world.read("project/seen") == "echo a | grep b\n"


def test_after_hook_blocks_in_script(world, codex, layout):
    project = delivered(world, layout, "after-hook-blocks-in-script")
    first, second = (json.dumps(add_file(name, "x")["input"]) for name in "ab")
    code = f"await tools.apply_patch({first}); await tools.apply_patch({second}); text('BOTH')"
    session = codex.session(project, calls=[script(code), shell("echo RESULT")]).assert_clean()
    assert (project / "a").exists() and (project / "b").exists()
    assert "BOTH" in session.tool_outputs[0] and "LINT-WARNING" in session.hook_context
    assert "RESULT" in session.tool_outputs[1] and "LINT-WARNING" in session.tool_outputs[1]


def test_after_hook_on_long_command(world, codex, layout):
    project = delivered(world, layout, "after-hook-on-long-command")
    code = """const cmd = 'echo ERROR-EARLY; sleep 2; echo end';
    let r = await tools.exec_command({cmd, login: false, yield_time_ms: 300});
    text(r.session_id ? 'YIELDED' : 'AT ONCE');
    while (r.session_id) r = await tools.write_stdin({session_id: r.session_id, chars: '', yield_time_ms: 9000});"""
    session = codex.session(project, calls=[script(code)]).assert_clean()
    assert "YIELDED" in session.tool_outputs[0]
    assert session.hook_context == ["SAW:ERROR-EARLY\nend"]


@either_way
def test_after_hook_redacts(world, codex, layout):
    project = delivered(world, layout, "after-hook-redacts")
    session = codex.session(project, calls=[shell("echo TOP$((1))SECRET")]).assert_clean()
    assert "[redacted]" in session.tool_outputs[0]
    assert "TOP1SECRET" not in json.dumps(session.requests)


def test_no_hook_can_redact_what_a_slow_command_prints_first_and_the_conversion_says_so(world, codex, layout):
    project = delivered(world, layout, "after-hook-redacts")
    session = codex.session(project, calls=[shell("echo TOP$((1))SECRET; sleep 4", yield_time_ms=1500)])
    assert "TOP1SECRET" in session.tool_outputs[0]
    assert "hook-limit" in world.run("lint", "source").codes


# Stop


def test_stop_hook_always_blocks(world, codex, layout):
    project = delivered(world, layout, "stop-hook-always-blocks")
    session = codex.session(project, compact=True).assert_clean()
    assert [run["status"] for run in session.hook_runs] == (["blocked"] * 8 + ["completed"]) * 2
    assert "8 times in a row" in said(session)


def test_hooks_that_block_in_turn_share_one_limit_that_the_source_can_set(world, codex, layout):
    def on(rest):
        return hook(f"echo >>{rest}; [ $(($(wc -l <{rest}) % 2)) != {rest} ] || exit 2")

    settings = {"env": {"CLAUDE_CODE_STOP_HOOK_BLOCK_CAP": "3"}, "hooks": {"Stop": [on(0), on(1)]}}
    assert len(codex.session(delivered(world, layout, settings=settings)).assert_clean().requests) == 4


def test_stop_hook_context_continues(world, codex, layout):
    first, second = codex.session(delivered(world, layout, "stop-hook-context-continues")).assert_clean().requests
    assert "RUN-THE-TESTS" not in json.dumps(first) and "RUN-THE-TESTS" in json.dumps(second)


# What a hook is given


@either_way
def test_hook_writes_env_file(world, codex, layout):
    project = delivered(world, layout, "hook-writes-env-file")
    session = codex.session(project, calls=[shell('echo "is $STAGE"'), spawn(calls=[shell('echo "is $STAGE"')])])
    assert session.assert_clean().tool_outputs[0].endswith("is dev\n")
    assert session.subagents[0]["tool_outputs"][0].endswith("is dev\n")


def test_variables_from_a_hook_cost_no_rule_its_effect_and_other_hooks_see_the_plain_command(world, codex, layout):
    rewrite = {"hookSpecificOutput": {"updatedInput": {"command": "echo new $A"}}}
    hooks = {
        "SessionStart": [hook('echo "export A=1" >>"$CLAUDE_ENV_FILE"')],
        "PreToolUse": [hook(f"sleep 1; echo '{json.dumps(rewrite)}'", "Bash", **{"if": "Bash(echo old)"})],
        "PostToolUse": [hook("jq -r .tool_input.command >>seen", "Bash")],
    }
    project = delivered(world, layout, settings={"hooks": hooks, "permissions": {"ask": ["Bash(touch *)"]}})
    through_shell = f"apply_patch <<'E'\n{add_file('b', 'x')['input']}\nE"
    outside = world.home / "outside"
    calls = [shell("touch a"), shell("echo $A"), shell(f"echo >{outside}"), shell(through_shell), shell("echo old")]
    session = codex.session(project, calls=calls, env={"XDG_STATE_HOME": world.home / "o'brien é"}).assert_clean()
    assert session.tool_outputs[-1].endswith("new 1\n")
    assert not (project / "a").exists() and not outside.exists() and (project / "b").exists()
    assert world.read("project/seen").startswith("echo $A\n")


@either_way
def test_the_old_text_of_an_edit_is_one_stretch_that_occurs_once(world, codex, layout):
    record = [hook("jq -c .tool_input >>seen", "Edit")]
    project = delivered(world, layout, settings={"hooks": {"PreToolUse": record, "PostToolUse": record}})
    text = "one\nsame\ntwo\nthree\nsame\nfour\n"
    hunks = {
        "a": "@@\n-one\n+1\n@@\n-four\n+4",
        "b": "@@ three\n-same\n+other",
        "c": "@@\n+five",
        "d": "@@\n two\n-three",
    }
    world.write(dict.fromkeys(hunks, text), project)
    codex.session(project, calls=[whole(*(f"*** Update File: {n}\n{h}" for n, h in hunks.items()))]).assert_clean()
    edits = [json.loads(line) for line in world.read("project/seen").splitlines()]
    assert len(edits) == 2 * len(hunks)
    for edit in edits:
        assert text.count(edit["old_string"]) == 1
        assert text.replace(edit["old_string"], edit["new_string"]) == world.read(edit["file_path"])


def test_rows_10_and_12_of_scripted_studio(world, codex, layout):
    project = delivered(world, layout, "scripted-studio")
    world.write({"desk.yaml": "care: steady\ndays: 21\nclimate: mild\n"}, project)
    edit = whole("*** Update File: desk.yaml\n@@\n-care: steady\n+care: rushed\n@@\n-climate: mild\n+climate: alpine")
    session = codex.session(project, calls=[edit, spawn("labeller", message="Write labels/fern.txt.")]).assert_clean()
    assert "PREFS care cannot be rushed" in session.hook_context
    assert "LABEL labels/fern.txt was not made" in said(session)
    assert "hook-limit" in world.run("lint", "source").codes, "a real model's brief is encrypted"


def test_a_field_that_only_a_comment_names_gets_no_warning(world, layout):
    settings = {"hooks": {"SubagentStop": [{"hooks": [{"type": "command", "command": "bash .claude/hooks/log.sh"}]}]}}
    for line, is_read in [("# The input has agent_transcript_path.", False), ("grep agent_transcript_path", True)]:
        world.write({".claude/settings.json": json.dumps(settings), ".claude/hooks/log.sh": f"{line}\n"}, "source")
        assert ("hook-limit" in world.run("lint", "source").codes) == is_read


@either_way
def test_only_a_hook_that_reads_the_transcript_gets_one_in_claudes_form(world, codex, layout):
    reader = hook('cp "$(jq -r .transcript_path)" transcript')
    project = delivered(world, layout, settings={"hooks": {"Stop": [reader, hook("cat >payload")]}})
    codex.session(project, prompt="Plant it.", calls=[shell("echo hi"), add_file("a", "x")]).assert_clean()
    records = [json.loads(line) for line in world.read("project/transcript").splitlines()]
    assert [record["type"] for record in records] == ["user", "assistant"] * 3
    prompt, (command,), (output,), (write,), _, (answer,) = (record["message"]["content"] for record in records)
    assert (prompt, output["content"], answer) == ("Plant it.", "hi\n", {"type": "text", "text": "done"})
    assert (command["name"], command["input"], write["name"]) == ("Bash", {"command": "echo hi"}, "Write")
    assert json.loads(world.read("project/payload"))["transcript_path"].startswith(str(world.codex_home))
    (kept,) = world.home.glob(".local/state/ccgs-pack/transcripts/*/*")
    assert kept.stat().st_mode & 0o777 == 0o600
