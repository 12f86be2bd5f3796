"""The hook adapter: payloads in and JSON out, then the same answers judged by the real Codex."""

import json
import os
import random
import re
import shlex
import shutil

import pytest

from harness import add_file, patch, shell, spawn
from harness.hooks import copy_runner

RECORD = 'cat >>"$HOME/seen"'
TAKES_CONTEXT = ["SessionStart", "UserPromptSubmit", "SubagentStart", "PreToolUse", "PostToolUse"]


def bash(command):
    return {"tool_name": "Bash", "tool_input": {"command": command}}


def apply_patch(*lines):
    text = "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""])
    return {"tool_name": "apply_patch", "tool_input": {"command": text}}


def prints(answer):
    return shlex.join(["printf", "%s\\n", json.dumps(answer)])


def decides(decision, **more):
    return prints({"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": decision, **more}})


def context(reply):
    return reply["hookSpecificOutput"]["additionalContext"]


def denial(reply):
    assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"
    return reply["hookSpecificOutput"]["permissionDecisionReason"]


class Hooks:
    """The adapter, installed loose in a project and in a plugin beside it."""

    def __init__(self, world):
        self.world = world
        self.root = world.write({"src/deep/keep": ""}, under="my game")
        self.plugin = world.path / "the plugin"
        self.folders = {"loose": self.root / ".codex/hooks/kit-adapter", "plugin": self.plugin / "hooks/kit-adapter"}
        copy_runner(world, *self.folders.values())

    def call(self, event, *arguments, payload=None, layout="loose", subdir=".", env=None):
        cwd = self.root / subdir
        if not isinstance(payload, str):
            fields = {"session_id": "s1", "cwd": str(cwd), "hook_event_name": event, **(payload or bash("true"))}
            payload = json.dumps(fields, separators=(",", ":"), ensure_ascii=False)
        if layout == "plugin":
            env = {"PLUGIN_ROOT": self.plugin, "PLUGIN_DATA": self.world.home / "data", **(env or {})}
        start = [shutil.which("bash"), self.folders[layout] / "run.sh", "--pack", "kit", "--layout", layout]
        outcome = self.world.exec(*start, *arguments, stdin=payload, cwd=cwd, env=env)
        assert outcome.stderr == ""
        return json.loads(outcome.stdout) if outcome.stdout else None

    def run(self, event, command, *flags, **options):
        return self.call(event, "--event", event, *flags, "--", command, **options)

    def seen(self, payload, *flags, event="PreToolUse", **options):
        """The payloads that a hook receives."""
        log = self.world.home / "seen"
        log.write_text("")
        assert self.run(event, RECORD, *flags, payload=payload, **options) is None
        return [json.loads(line) for line in log.read_text().split("\n") if line]

    def replay(self, session="s1"):
        return self.call("SessionStart", "--replay-compaction", payload={"session_id": session, "source": "compact"})

    def declare(self, *hooks):
        """Writes hooks.json from (event, command, flags...) and commits the project."""
        start = 'bash "$(git rev-parse --show-toplevel)/.codex/hooks/kit-adapter/run.sh" --pack kit --layout loose '
        replay = {"type": "command", "command": start + "--replay-compaction"}
        events = {"SessionStart": [{"matcher": "compact", "hooks": [replay]}]}
        for event, command, *flags in hooks:
            handler = {"type": "command", "command": start + shlex.join(["--event", event, *flags, "--", command])}
            events.setdefault(event, []).append({"hooks": [handler]})
        self.world.write({".codex/hooks.json": json.dumps({"hooks": events})}, under=self.root)
        return self.world.git_init(self.root)


@pytest.fixture
def hooks(world):
    return Hooks(world)


# Where a hook runs

WHERE = (
    'printf "%s\\n" "$PWD" "$CLAUDE_PROJECT_DIR" "$CLAUDE_PLUGIN_ROOT" "$PACK_HOOKS_DIR"; : >"$CLAUDE_PLUGIN_DATA/x"'
)


def test_a_loose_hook_runs_at_the_root_of_a_project_without_git(world, hooks):
    before = world.snapshot()
    lines = context(hooks.run("SessionStart", WHERE, subdir="src/deep")).split("\n")

    assert lines == [str(hooks.root / path) for path in (".", ".", ".codex/packs/kit", ".codex/hooks")]
    assert (world.home / ".local/share/ccgs-pack/plugin-data/kit/x").exists()
    assert world.snapshot() == before


@pytest.mark.parametrize(
    ("files", "root"),
    [
        ([".codex/manifest/kit.plugin.json"], "."),
        ([".git/HEAD", "src/.codex/manifest/kit.plugin.json"], "src"),
        ([".git"], "."),
        ([".codex/manifest/other.plugin.json", ".codex/manifest/other.loose.json"], "src/deep"),
        ([".codex/manifest/kit.loose.json", "src/.git/HEAD"], "src"),
    ],
)
def test_a_plugin_hook_finds_the_root(world, hooks, files, root):
    world.write(dict.fromkeys(files, "{}"), under=hooks.root)
    lines = context(hooks.run("SessionStart", WHERE, layout="plugin", subdir="src/deep")).split("\n")

    assert lines == [str(hooks.root / root)] * 2 + [str(hooks.plugin), str(hooks.plugin / "hooks")]
    assert (world.home / "data/x").exists()


@pytest.mark.parametrize(
    ("markers", "flags", "runs"),
    [
        ([], ["--needs-setup"], False),
        (["plugin"], ["--needs-setup"], True),
        (["loose"], [], False),
        (["loose", "plugin"], ["--needs-setup"], False),
    ],
)
def test_a_plugin_hook_is_silent_unless_the_project_is_its_own(world, hooks, markers, flags, runs):
    world.write({f".codex/manifest/kit.{marker}.json": "{}" for marker in markers}, under=hooks.root)
    before = world.snapshot(world.root)
    reply = hooks.run("SessionStart", "echo hi; touch ran", *flags, layout="plugin", subdir="src")

    assert (reply is not None) == runs
    assert (world.snapshot(world.root) != before) == runs


def test_python_leaves_no_cache_in_the_plugin(world, hooks):
    world.write({"hooks/a.py": "import b", "hooks/b.py": "print('imported')"}, under=hooks.plugin)
    before = world.snapshot()

    assert context(hooks.run("SessionStart", 'python3 "$PACK_HOOKS_DIR/a.py"', layout="plugin")) == "imported"
    assert world.snapshot() == before


def test_env_reaches_the_hook_as_text(hooks):
    flags = ["--env", "A=$(x) 'y'=z", "--env", "event=mine"]
    reply = hooks.run("SessionStart", 'echo "$A $event ${LC_ALL-unset}"', *flags)
    assert context(reply) == "$(x) 'y'=z mine unset"


# What a hook receives


def test_a_patch_becomes_one_call_for_each_file(world, hooks):
    world.write({"src/gone.txt": "bye\n", "src/old.txt": "one\ntwo\nthree\n"}, under=hooks.root)
    payload = apply_patch(
        *["*** Add File: it's $(new) é.txt", '+say "hi"\\', "+*** Add File: not-a-file", "+"],
        *["*** Update File: ../a.txt", "@@ def f():", " keep", "-was", "+is", "*** End of File"],
        "*** Delete File: ./gone.txt",
        *["*** Update File: old.txt", "*** Move to: /elsewhere/new.txt", "@@", "-two", "+2"],
    )
    calls = [(call["tool_name"], call["tool_input"]) for call in hooks.seen(payload, subdir="src")]

    def edit(path, old, new):
        return "Edit", {"file_path": f"{hooks.root}/{path}", "old_string": old, "new_string": new, "replace_all": False}

    content = 'say "hi"\\\n*** Add File: not-a-file\n\n'
    assert calls == [
        ("Write", {"file_path": f"{hooks.root}/src/it's $(new) é.txt", "content": content}),
        edit("a.txt", "keep\nwas", "keep\nis"),
        edit("src/gone.txt", "bye\n", ""),
        edit("src/old.txt", "one\ntwo\nthree\n", ""),
        ("Write", {"file_path": "/elsewhere/new.txt", "content": "one\n2\nthree\n"}),
    ]


def test_an_update_shows_every_hunk(hooks):
    (call,) = hooks.seen(apply_patch("*** Update File: a", "@@", "-a", "+b", "@@", " *** Add File: c", "+d"))

    assert call["tool_input"]["new_string"] == "b\n*** Add File: c\nd"
    assert [edit["old_string"] for edit in call["tool_input"]["edits"]] == ["a", "*** Add File: c"]


def test_an_edit_has_the_line_ends_of_its_file_and_an_append_is_at_its_end(world, hooks):
    world.write({"crlf": b"a\r\nb\r\nc\r\n", "longer": "x\ny\nx\n"}, under=hooks.root)
    (before,) = hooks.seen(apply_patch("*** Update File: crlf", "@@", " a", "-b", "+B"))
    (after,) = hooks.seen(apply_patch("*** Update File: longer", "@@", "+x"), event="PostToolUse")

    sides = [(call["tool_input"]["old_string"], call["tool_input"]["new_string"]) for call in (before, after)]
    assert sides == [("a\r\nb", "a\r\nB"), ("y", "y\nx")]


def test_headers_with_crlf_or_padding_still_name_their_files(hooks):
    calls = hooks.seen(apply_patch("*** Add File: a \r", "+x\r", "  *** Add File: b", "+y"))
    assert [call["tool_input"] for call in calls] == [
        {"file_path": f"{hooks.root}/a", "content": "x\n"},
        {"file_path": f"{hooks.root}/b", "content": "y\n"},
    ]


def test_hunks_of_a_moved_file_replace_whole_lines_in_order(world, hooks):
    world.write({"a": b"lead one\r\none\r\ntwo\r\ngone\r\nend\r\none\r\n"}, under=hooks.root)
    hunks = ["@@", "-one", "-two", "+1", "+2", "@@", "-gone", "@@", "-one", "+last"]
    (call,) = hooks.seen(apply_patch("*** Update File: a", "*** Move to: b", *hunks), "--matcher", "Write")

    assert call["tool_input"]["content"] == "lead one\r\n1\n2\nend\r\nlast\n"


def test_after_a_move_the_hook_gets_the_new_file(world, hooks):
    world.write({"b": "moved\n"}, under=hooks.root)
    payload = apply_patch("*** Update File: a", "*** Move to: b")
    (call,) = hooks.seen(payload, "--matcher", "Write", event="PostToolUse")

    assert call["tool_input"]["content"] == "moved\n"
    assert call["tool_response"] == {"filePath": f"{hooks.root}/b", "success": True}


@pytest.mark.parametrize("padding", range(4))
def test_a_long_payload_arrives_whole(hooks, padding):
    command = " " * padding + "🚀" * 3000
    (call,) = hooks.seen(bash(command))
    assert call["tool_input"]["command"] == command


def test_a_shell_result_has_claudes_shape(hooks):
    (call,) = hooks.seen({**bash("ls"), "tool_response": "a\n"}, event="PostToolUse")
    assert call["tool_response"]["stdout"] == "a\n"


SPAWN = {"tool_name": "collaborationspawn_agent", "tool_input": {"agent_type": "writer", "message": "Write."}}
MCP = {"tool_input": {"tool_name": "Bash"}, "tool_name": "mcp__db__query"}
TWO_FILES = apply_patch("*** Add File: src/deep/a.ts", "+x", "*** Update File: docs/b.md", "@@", "+y")


def test_a_spawn_becomes_an_agent_call(hooks):
    (call,) = hooks.seen(SPAWN)
    assert (call["tool_input"]["subagent_type"], call["tool_input"]["prompt"]) == ("writer", "Write.")


@pytest.mark.parametrize(
    ("matcher", "payload", "tools"),
    [
        ("", TWO_FILES, ["Write", "Edit"]),
        ("*", bash("ls"), ["Bash"]),
        ("Write", TWO_FILES, ["Write"]),
        ("Read, Edit", TWO_FILES, ["Edit"]),
        ("MultiEdit|NotebookEdit", TWO_FILES, []),
        ("^(?!Write)\\w+$", TWO_FILES, ["Edit"]),
        ("Bas", bash("ls"), []),
        ("Ba.", bash("ls"), ["Bash"]),
        ("Task", SPAWN, ["Task"]),
        ("Agent|Task", SPAWN, ["Agent"]),
        ("Bash", SPAWN, []),
        ("mcp__db__.*", MCP, ["mcp__db__query"]),
        ("Bash", MCP, []),
    ],
)
def test_matchers(hooks, matcher, payload, tools):
    assert [call["tool_name"] for call in hooks.seen(payload, "--matcher", matcher)] == tools


def test_other_events_match_on_their_own_field(hooks):
    assert hooks.seen({"source": "resume"}, "--matcher", "startup|resume", event="SessionStart")
    assert not hooks.seen({"agent_type": "writer"}, "--matcher", "write", event="SubagentStart")


@pytest.mark.parametrize(
    ("rule", "command", "runs"),
    [
        ("Bash(git push *)", "git push", True),
        ("Bash(git push:*)", "git  push origin", True),
        ("Bash(git push *)", "git pushy", False),
        ("Bash(ls*)", "lsof", True),
        ("Bash(make test)", "make test all", False),
        ("Bash(git * main)", "git merge --ff main", True),
        ("Bash(git push *)", "make && git push | cat", True),
        ("Bash(git push *)", "make\ngit \\\n push", True),
        ("Bash(git push *)", "A='b c' timeout -s KILL 5 nice git push 2>&1", True),
        ("Bash(git push *)", "if true; then git 'push'; fi", True),
        ("Bash(git push *)", 'echo "at $(git push)"', True),
        ("Bash(git push *)", "echo `git push`", True),
        ("Bash(git push *)", 'echo "at $(date)"', False),
        ("Bash(git push *)", "echo 'a; git push' \"b && git push\"", False),
        ("Bash(git push *)", "$GIT push", True),
        ("Bash(git push *)", "echo 'open", True),
        ("Bash(*>.env*)", "echo x >.env.local", True),
        ("Bash(a.c)", "abc", False),
        ("Bash", "ls", True),
        ("Edit(*)", "ls", False),
    ],
)
def test_if_on_commands(hooks, rule, command, runs):
    assert bool(hooks.seen(bash(command), "--if", rule)) == runs


@pytest.mark.parametrize(
    ("rule", "payload", "tools"),
    [
        ("Edit(*.ts)", TWO_FILES, ["Write"]),
        ("Edit(**/*.[mt][ds])", TWO_FILES, ["Write", "Edit"]),
        ("Edit(/docs/**)", TWO_FILES, ["Edit"]),
        ("Edit(./src/)", TWO_FILES, ["Write"]),
        ("Edit(src/*.ts)", TWO_FILES, []),
        ("Edit(//**/b.m?)", TWO_FILES, ["Edit"]),
        ("Edit(~/**)", TWO_FILES, []),
        ("Write(*.md)", TWO_FILES, []),
        ("Task(writer)", SPAWN, ["Agent"]),
        ("Agent(tester)", SPAWN, []),
        ("mcp__db", MCP, ["mcp__db__query"]),
        ("mcp__d", MCP, []),
    ],
)
def test_if_on_other_tools(hooks, rule, payload, tools):
    assert [call["tool_name"] for call in hooks.seen(payload, "--if", rule)] == tools


# What Codex gets back


@pytest.mark.parametrize("event", TAKES_CONTEXT)
def test_advice_on_stderr_reaches_the_model(hooks, event):
    reply = hooks.run(event, "echo careful >&2")
    assert reply == {"hookSpecificOutput": {"hookEventName": event, "additionalContext": "careful"}}


@pytest.mark.parametrize("text", ["[kit] ready", "{not json", '{"a": 1} and more', "a & b \\n \\ 100%s"])
def test_plain_text_stays_text(hooks, text):
    assert context(hooks.run("SessionStart", shlex.join(["printf", "%s\\n", text]))) == text


@pytest.mark.parametrize("length", [300, 9_800])
def test_any_text_survives(world, hooks, length):
    alphabet = [chr(code) for code in range(1, 128)] + ["é", "🚀"]
    text = "a" + "".join(alphabet + random.Random(length).choices(alphabet, k=length)) + "z"
    world.write({"text": text}, under=hooks.root)

    assert context(hooks.run("SessionStart", "cat text")) == text
    assert denial(hooks.run("PreToolUse", "cat text >&2; exit 2")) == text


@pytest.mark.parametrize(
    ("event", "command", "text_of"),
    [
        ("SessionStart", "cat text", context),
        ("PostToolUse", "cat text >&2", context),
        ("UserPromptSubmit", "jq -aRs '{hookSpecificOutput: {additionalContext: .}}' text", context),
        ("PreToolUse", "cat text >&2; exit 2", denial),
        ("Stop", "cat text >&2; exit 2", lambda reply: reply["reason"]),
        ("Stop", "cat text", lambda reply: reply["systemMessage"]),
        ("Stop", "jq -aRs '{continue: false, stopReason: .}' text", lambda reply: reply["stopReason"]),
    ],
)
def test_long_text_is_cut_between_characters(world, hooks, event, command, text_of):
    world.write({"text": "a" + "🚀éé\n" * 50_000 + "z"}, under=hooks.root)
    text = text_of(hooks.run(event, command))

    assert 9_000 < len(text) <= 10_000
    assert re.fullmatch("a[🚀é\n]+.*190202 of 200002 characters were cut.*[🚀é\n]+z", text)


def test_the_files_of_a_patch_share_one_limit(hooks):
    payload = apply_patch(*(f"*** Add File: {name}\n+x" for name in "abc"))
    command = "jq -j '.tool_input.file_path[-1:] as $name | range(6000) | $name' >&2"
    text = context(hooks.run("PostToolUse", command, payload=payload))

    assert len(text) <= 10_000 and text.startswith("aaa") and text.endswith("ccc")


def test_a_hook_may_block_over_a_broken_script_of_the_users(world, hooks):
    world.write({"build.sh": "if then\n", "lint.sh": "bash -n build.sh\n"}, under=hooks.root)

    assert "syntax error" in hooks.run("Stop", "bash lint.sh")["reason"]


def test_python_still_imports_the_projects_own_modules(world, hooks):
    world.write({"mine.py": "print('mine')\n", "lib/sitecustomize.py": "print('site')\n"}, under=hooks.root)
    reply = hooks.run("SessionStart", "python3 -m mine", env={"PYTHONPATH": hooks.root / "lib"})

    assert context(reply) == "site\nmine"


def test_a_hook_may_ignore_a_large_payload(hooks):
    assert hooks.run("PreToolUse", "true", payload=apply_patch("*** Add File: a", *["+" + "x" * 99] * 5000)) is None


def test_an_error_is_a_notice_and_blocks_nothing(hooks):
    reply = hooks.run("PreToolUse", "no-such-program")

    assert "status 127" in reply["systemMessage"]
    assert "no-such-program" in context(reply)
    assert "permissionDecision" not in reply["hookSpecificOutput"]


@pytest.mark.parametrize("event", ["PostToolUse", "UserPromptSubmit", "Stop", "SubagentStop"])
@pytest.mark.parametrize("command", ["echo no >&2; exit 2", prints({"decision": "block", "reason": "no", "x": 1})])
def test_a_block_keeps_its_reason(hooks, event, command):
    assert hooks.run(event, command) == {"decision": "block", "reason": "no"}


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("exit 2", "gave no reason"),
        ("echo 'BLOCKED: cannot open files under secrets/' >&2; exit 2", "secrets/"),
        (r"""printf '{"decision": "block", "reason": "cut \303"}'""", "cut \ufffd"),
        (r"""echo '{"decision": "block", "reason": "\ud83d\ude80 cut \ud83d"}'""", "🚀 cut \ufffd"),
        (decides("deny"), "gave no reason"),
        (decides("deny", permissionDecisionReason="it's $(bad)") + "; exit 1", "it's $(bad)"),
        (decides("ask", permissionDecisionReason="sure?"), "sure?"),
        (decides("ask"), "confirm"),
        (decides("defer"), "confirm"),
        (decides("allow") + "; echo no >&2; exit 2", "no"),
        (prints({"continue": False, "stopReason": "halt"}), "halt"),
    ],
)
def test_a_guard_never_fails_open(hooks, command, reason):
    assert reason in denial(hooks.run("PreToolUse", command))


def test_a_call_between_two_blocks_on_stop_starts_the_count_again(world, hooks):
    transcript = world.home / "transcript"
    transcript.write_text("{}\n")

    def blocks(is_active=True):
        payload = {"turn_id": "t", "stop_hook_active": is_active, "transcript_path": str(transcript)}
        return "decision" in hooks.run("Stop", "exit 2", payload=payload)

    assert [blocks(False), *(blocks() for _ in range(5))] == [True] * 6
    transcript.write_text('{}\n{"payload":{"type":"custom_tool_call"}}\n')
    assert [blocks() for _ in range(9)] == [True] * 8 + [False]


def test_an_allow_says_nothing(hooks):
    assert hooks.run("PreToolUse", decides("allow", permissionDecisionReason="fine")) is None


def test_a_rewritten_edit_is_refused_with_the_wanted_input(hooks):
    command = decides("allow", updatedInput={"content": "censored"})
    assert "censored" in denial(hooks.run("PreToolUse", command, payload=TWO_FILES))


def test_a_permission_request_is_approved_only_for_the_whole_patch(hooks):
    allow = prints({"hookSpecificOutput": {"decision": {"behavior": "allow"}}})
    reply = hooks.run("PermissionRequest", allow, payload=TWO_FILES)

    assert reply["hookSpecificOutput"]["decision"] == {"behavior": "allow"}
    assert hooks.run("PermissionRequest", allow, "--if", "Edit(*.md)", payload=TWO_FILES) is None


def test_compaction_text_is_private_and_replayed_once_in_its_own_session(world, hooks):
    before = world.snapshot()
    for event, command in [("PostCompact", "echo after"), ("PreCompact", "echo before"), ("PreCompact", "echo before")]:
        assert hooks.run(event, command) is None
    store = world.home / ".local/state/ccgs-pack/compaction"

    assert {mode for _, mode in world.snapshot(store).values()} == {0o700, 0o600}
    assert hooks.replay("../s2") is None
    assert context(hooks.replay()) == "before\nafter"
    assert hooks.replay() is None
    assert world.snapshot(store) == {}
    assert world.snapshot() == before


def test_compaction_text_that_nobody_collected_is_dropped_in_time(world, hooks):
    for session in ("old", "recent", "s1"):
        hooks.run("PreCompact", "echo state", payload={"session_id": session})
    store = world.home / ".local/state/ccgs-pack/compaction"
    os.utime(store / "kit.old", (0, 0))

    assert context(hooks.replay()) == "state"
    assert [path.name for path in store.iterdir()] == ["kit.recent"]


def path_with(world, *programs):
    folder = world.root / "few"
    folder.mkdir()
    for program in programs:
        (folder / program).symlink_to(shutil.which(program))
    return folder


def test_it_needs_no_program_but_bash(world, hooks):
    env = {"PATH": path_with(world, "bash", "cat")}

    assert denial(hooks.run("PreToolUse", decides("deny", permissionDecisionReason="no"), env=env)) == "no"
    assert hooks.run("PreToolUse", decides("allow"), env=env) is None
    assert context(hooks.run("PreToolUse", "echo careful >&2", "--matcher", "Bash", env=env)) == "careful"
    assert context(hooks.run("SessionStart", "echo hi", env=env)) == "hi"
    assert hooks.seen(TWO_FILES, env=env) == hooks.seen(TWO_FILES)
    assert hooks.seen(bash("ls"), "--matcher", "^Bash$", env=env)
    assert not hooks.seen(bash("ls"), "--if", "Bash(git *)", env=env)


@pytest.mark.parametrize(
    ("flags", "payload", "cause"),
    [
        (["--what"], None, "unknown argument --what"),
        (["--matcher", "("], None, "not a regular expression"),
        ([], "not json", "cannot read"),
        ([], {"tool_name": "apply_patch", "tool_input": {}}, "cannot read"),
    ],
)
def test_a_guard_that_cannot_run_refuses(hooks, flags, payload, cause):
    assert cause in denial(hooks.run("PreToolUse", "true", *flags, payload=payload))


# The real Codex


@pytest.mark.usefixtures("either_way")
def test_codex_counts_no_answer_as_a_failure(codex, hooks):
    events = [*TAKES_CONTEXT, "Stop", "SubagentStop", "PreCompact", "PostCompact", "SessionEnd"]
    noisy = {"suppressOutput": True, "decision": "approve", "reason": "r", "systemMessage": "m", "new": 1}
    noisy["hookSpecificOutput"] = {"hookEventName": "Wrong", "additionalContext": "c", "permissionDecision": "allow"}
    commands = ["echo '[x] out'; echo err >&2", "exit 1", "kill -9 $$", "printf 'a\\0\\377\\033'", prints(noisy)]
    project = hooks.declare(*[(event, command) for event in events for command in commands])
    session = codex.session(project, calls=[shell("echo ran"), spawn()], compact=True).assert_clean()

    assert {run["event"] for run in session.hook_runs} >= set(events) - {"SessionEnd"}
    assert {run["status"] for run in session.hook_runs} == {"completed"}
    assert session.tool_outputs[0].endswith("ran\n")
    assert "[x] out\nerr" in session.hook_context


def test_codex_gets_context_from_a_subfolder_and_after_compaction(world, codex, hooks):
    script = '#!/bin/sh\ncat "$CLAUDE_PROJECT_DIR/motto.txt"\n'
    world.write({"motto.txt": "[motto] onward", "motto.sh": script}, under=hooks.root)
    project = hooks.declare(
        ("SessionStart", '"$CLAUDE_PROJECT_DIR"/motto.sh'), ("PreCompact", "echo state"), ("PostCompact", "echo reread")
    )
    session = codex.session(project, subdir="src/deep", compact=True).assert_clean()

    assert set(session.hook_context) == {"[motto] onward", "state\nreread"}


@pytest.mark.usefixtures("either_way")
def test_codex_refuses_a_whole_patch_for_one_guarded_file(codex, hooks):
    guard = "if jq -r .tool_input.file_path | grep /frozen/ >&2; then exit 2; fi"
    project = hooks.declare(("PreToolUse", guard, "--matcher", "Write|Edit"))
    both = apply_patch("*** Add File: a.txt", "+a", "*** Add File: frozen/b.txt", "+b")["tool_input"]["command"]
    session = codex.session(project, calls=[patch(both), add_file("c.txt", "/frozen/")]).assert_clean()

    assert f"blocked by PreToolUse hook: {project}/frozen/b.txt" in session.tool_outputs[0]
    assert [path.name for path in project.rglob("?.txt")] == ["c.txt"]


@pytest.mark.usefixtures("either_way")
def test_codex_obeys_ask_allow_and_rewrites(codex, hooks):
    project = hooks.declare(
        ("PreToolUse", decides("ask", permissionDecisionReason="CONFIRM"), "--if", "Bash(touch launched)"),
        ("PreToolUse", decides("allow", permissionDecisionReason="routine"), "--if", "Bash(touch other)"),
        ("PreToolUse", decides("allow", updatedInput={"command": "touch new"}), "--if", "Bash(touch old)"),
        ("PreToolUse", "jq -r .tool_input.subagent_type >&2; exit 2", "--matcher", "Task"),
    )
    calls = [shell("touch launched"), shell("touch other"), shell("touch old"), spawn()]
    session = codex.session(project, calls=calls).assert_clean()

    assert "CONFIRM" in session.tool_outputs[0]
    assert "general-purpose" in session.tool_outputs[3]
    assert {path.name for path in project.glob("[a-z]*")} == {"new", "other", "src"}


@pytest.mark.usefixtures("either_way")
def test_codex_shows_an_edit_hook_a_patch_sent_through_the_shell(world, codex, hooks):
    project = hooks.declare(("PreToolUse", "jq -r .tool_input.file_path >&2; exit 2", "--matcher", "Write"))
    text = apply_patch("*** Add File: a.txt", "+a")["tool_input"]["command"]
    calls = [shell(f"{before}apply_patch <<'EOF'\n{text}EOF") for before in ("", "cd src && ")]
    at_root, below = codex.session(project, calls=calls).assert_clean().tool_outputs

    assert f"{project}/a.txt" in at_root
    assert f"{project}/src/a.txt" in below
    assert not list(project.rglob("a.txt"))
