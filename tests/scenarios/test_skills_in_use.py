"""What holds while a skill is in use, and what hooks see of reads and calls. The real Codex judges."""

import json

import pytest

from harness import add_file, answer, shell, spawn, tool
from harness.enforcing import ENFORCE, called, installed, refused, settings, skill, told
from harness.hooks import LAYOUTS, hook

pytestmark = pytest.mark.parametrize("layout", LAYOUTS)
either_way = pytest.mark.usefixtures("either_way")


def logged(world):
    return [json.loads(line) for line in world.read("project/log").splitlines()]


@pytest.mark.parametrize("by_user", [True, False])
def test_disallowed_tools_hold_until_the_next_prompt(world, codex, layout, by_user):
    skills = installed(world, layout, ENFORCE | skill("audit", disallowed_tools="Write, Edit") | skill("audit-all"))
    opening = shell(f"cat {skills}/{'audit-all' if by_user else 'audit'}/SKILL.md")
    calls = [add_file("a", "x"), opening, add_file("b", "x"), shell("true"), answer(), add_file("c", "x")]
    prompt = called(layout, "audit" if by_user else "audit-all") + " now"
    outputs = codex.session("project", prompt=prompt, calls=calls, then="Now write.").assert_clean().tool_outputs
    assert refused(outputs[:4] + outputs[5:]) == [by_user, False, True, False, False]
    assert "While the skill `audit` is in use, this thread may not change `b`" in outputs[2]


def test_listing_skills_starts_none(world, codex, layout):
    skills = installed(world, layout, ENFORCE | skill("audit", disallowed_tools="Write"))
    calls = [shell(f"cat {skills}/*/SKILL.md; head -4 {skills}/audit/SKILL.md"), add_file("a", "x")]
    assert refused(codex.session("project", calls=calls).assert_clean().tool_outputs) == [False, False]


def test_a_skills_hooks_fire_once_it_has_been_used(world, codex, layout):
    hooks = {"PreToolUse": [hook("bash .claude/skills/ship/log.sh", "Bash"), hook("echo x >>once", "Bash", once=True)]}
    files = skill("ship", hooks=hooks) | {".claude/skills/ship/log.sh": "jq .tool_input.command >>log\n"}
    skills = installed(world, layout, files)
    calls = [shell("echo 1"), shell(f"cat {skills}/ship/SKILL.md"), shell("echo 2"), answer(), shell("echo 3")]
    codex.session("project", calls=calls, then="Go on.").assert_clean()
    assert (logged(world), world.read("project/once")) == (["echo 2", "echo 3"], "x\n")
    codex.session("project", calls=[shell("echo 4")]).assert_clean()
    codex.session("project", prompt=called(layout, "ship"), calls=[shell("echo 5")]).assert_clean()
    assert logged(world) == ["echo 2", "echo 3", "echo 5"]


def test_a_forked_skill_limits_its_subagent_alone(world, codex, layout):
    skills = installed(world, layout, ENFORCE | skill("scan", context="fork", disallowed_tools="Write"))
    inner = [shell(f"cat {skills}/scan/SKILL.md"), add_file("a", "x")]
    session = codex.session("project", prompt=called(layout, "scan"), calls=[spawn(calls=inner), add_file("b", "x")])
    assert refused(session.assert_clean().subagents[0]["tool_outputs"] + session.tool_outputs) == [
        False,
        True,
        False,
        False,
    ]


@either_way
def test_hooks_on_read_grep_and_glob_fire_for_the_shell(world, codex, layout):
    before = hook("jq -c '[.tool_name, .tool_input]' >>log", "Read|Grep|Glob")
    after = hook("jq -j .tool_response.file.content >>after", "Read", **{"if": "Read(b.txt)"})
    own = {"a.txt": "".join(f"{number}\n" for number in range(1, 31)), "b.txt": "bee\n"}
    installed(world, layout, settings(hooks={"PreToolUse": [before], "PostToolUse": [after]}), own=own)
    a, b, root = (str(world.path / "project" / name) for name in ("a.txt", "b.txt", ""))
    seen = {
        "cat b.txt": [["Read", {"file_path": b}]],
        "sed -n '5,9p' a.txt": [["Read", {"file_path": a, "offset": 5, "limit": 5}]],
        "nl -ba a.txt | head -n 3": [["Read", {"file_path": a, "offset": 1, "limit": 3}]],
        "tail -n 4 a.txt": [["Read", {"file_path": a, "offset": 27, "limit": 4}]],
        "cat [a].txt": [["Read", {"file_path": a}]],
        "rg -n -g '*.txt' bee": [["Grep", {"pattern": "bee", "path": root, "glob": "*.txt"}]],
        "rg --files -g '*.gd'": [["Glob", {"pattern": "*.gd", "path": root}]],
        "echo cat a.txt; wc -l a.txt": [],
    }
    codex.session("project", calls=map(shell, seen)).assert_clean()
    assert logged(world) == [event for events in seen.values() for event in events]
    assert world.read("project/after") == "bee\n"


def test_a_hook_that_rewrites_a_read_changes_no_command(world, codex, layout):
    reply = json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": {"limit": 1}}})
    installed(world, layout, settings(hooks={"PreToolUse": [hook(f"echo '{reply}'", "Read")]}), own={"a": "1\n2\n"})
    whole, part = codex.session("project", calls=[shell("cat a"), shell("head -1 a")]).assert_clean().tool_outputs
    assert refused([whole, part]) == [True, False]
    assert '"limit":1' in whole


def test_a_prompt_hook_sees_the_call_of_a_skill_as_claude_code_has_it(world, codex, layout):
    hooks = {"UserPromptSubmit": [hook("jq .prompt >>log")], "PreToolUse": [hook("jq .tool_input >>log -c", "Skill")]}
    skills = installed(world, layout, settings(hooks=hooks) | skill("deploy"))
    name = called(layout, "deploy")
    calls = [shell(f"cat {skills}/deploy/SKILL.md")]
    session = codex.session("project", prompt=f"{name} prod, $HOME, {name}-all", calls=calls, then=f"[{name}](x) it")
    assert logged(world) == [f"/deploy prod, $HOME, {name}-all", {"skill": "deploy"}, "/deploy it"]
    assert session.assert_clean().injected_skills


def test_a_denied_skill_cannot_be_opened(world, codex, layout):
    skills = installed(world, layout, settings(permissions={"deny": ["Skill(ship *)"]}) | skill("ship") | skill("shop"))
    calls = [shell(f"cat {skills}/{name}/SKILL.md") for name in ("ship", "shop")]
    assert refused(codex.session("project", calls=calls).assert_clean().tool_outputs) == [True, False]


def test_no_hook_runs_a_skills_opening_command(world, codex, layout):
    installed(world, layout, ENFORCE | skill("look", "State: !`touch ran`", disallowed_tools="Bash"))
    session = codex.session("project", prompt=called(layout, "look")).assert_clean()
    assert "`touch ran`" in told(session.requests[0])
    assert not (world.path / "project/ran").exists()
    calls = [shell("touch ran"), shell("touch other")]
    assert refused(codex.session("project", prompt=called(layout, "look"), calls=calls).tool_outputs) == [False, True]


def test_todo_write_gets_update_plan(world, codex, layout):
    hooks = {"PostToolUse": [hook("jq -c .tool_input.todos >>log", "TodoWrite")]}
    plan = tool("update_plan", plan=[{"step": "Dig", "status": "pending"}])
    installed(world, layout, settings(hooks=hooks) | skill("plan", "Track the steps with the TodoWrite tool."))
    assert codex.session("project", calls=[plan]).assert_clean().tool_outputs == ["Plan updated"]
    assert logged(world) == [[{"content": "Dig", "status": "pending", "activeForm": "Dig"}]]
    assert codex.session(world.git_init("bare"), calls=[plan]).tool_outputs != ["Plan updated"]


def test_the_question_picker_is_a_setting(world, codex, layout):
    installed(world, layout, skill("ask", "Use `AskUserQuestion` to pick a colour."))
    session = codex.session("project", prompt=called(layout, "ask")).assert_clean()
    assert "request_user_input" not in session.injected_skills[0]["body"]
    command = "export" if layout == "loose" else "install"
    world.run(command, "source", "--into", "project", "--set", "skills.question_picker=true")
    session = codex.session("project", prompt=called(layout, "ask"))
    assert "`request_user_input`" in session.injected_skills[0]["body"]
    (warning,) = session.warnings
    assert "default_mode_request_user_input" in warning, "once Codex stops calling it unfinished, switch it on"


@pytest.mark.parametrize(("choice", "is_refused"), [("block", True), ("continue", False)])
def test_on_failure(world, codex, layout, choice, is_refused):
    check = hook("grep -q crash && exit 1; true", "Bash", onFailure=choice)
    others = {
        event: [hook("true", onFailure=choice)]
        for event in ("UserPromptSubmit", "PermissionRequest", "PostToolUse", "Stop")
    }
    installed(world, layout, settings(hooks={"PreToolUse": [check], **others}))
    session = codex.session("project", calls=[shell("echo crash"), shell("echo fine")]).assert_clean()
    assert refused(session.tool_outputs) == [is_refused, False]
