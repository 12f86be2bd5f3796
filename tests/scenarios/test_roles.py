"""A role is held to its frontmatter. The real Codex judges."""

import json
import re
import tomllib

import pytest
import yaml

from harness import add_file, patch, script, shell, spawn
from harness.enforcing import ENFORCE, agent, counts, installed, page, refused, settings, skill, told, update
from harness.hooks import LAYOUTS, deliver, hook

pytestmark = pytest.mark.parametrize("layout", LAYOUTS)
NOTES = {"notes.txt": "one\ntwo\n"}


def outputs_of(codex, role, *calls):
    (subagent,) = codex.session("project", calls=[spawn(role, calls=calls)]).assert_clean().subagents
    return subagent["tool_outputs"]


def test_a_role_without_write_or_edit_changes_only_its_own_memory(world, codex, layout):
    roles = agent("reader", tools="Read, Grep, Glob", memory="project") | agent("typist", memory="project")
    installed(world, layout, ENFORCE | roles, own=NOTES)
    own, others = ".codex/agent-memory/reader/found.md", ".codex/agent-memory/typist/found.md"
    calls = [
        add_file("new.txt", "x"),
        update("notes.txt", "one", "1"),
        patch("*** Begin Patch\n*** Delete File: notes.txt\n*** End Patch"),
        shell("apply_patch <<'E'\n*** Begin Patch\n*** Add File: new.txt\n+x\n*** End Patch\nE"),
        add_file(others, "x"),
        add_file(".codex/agent-memory/reader/../typist/found.md", "x"),
        script('text(await tools.apply_patch("*** Begin Patch\\n*** Add File: new.txt\\n+x\\n*** End Patch"))'),
        add_file(own, "x"),
    ]
    after = [spawn("typist", calls=[add_file("typed.txt", "x")]), add_file("main.txt", "x")]
    session = codex.session("project", calls=[spawn("reader", calls=calls), *after]).assert_clean()
    outputs = session.subagents[0]["tool_outputs"]
    assert refused(outputs) == [True] * 7 + [False]
    assert "The role `reader` may not change `new.txt`" in outputs[0]
    assert "say in your answer what is needed" in outputs[0]
    files = world.snapshot("project")
    assert [name in files for name in (own, "typed.txt", "main.txt", "new.txt", others)] == [True] * 3 + [False] * 2
    assert world.read("project/notes.txt") == NOTES["notes.txt"]


def test_a_role_without_bash_reads_and_searches_and_runs_nothing_else(world, codex, layout):
    installed(world, layout, ENFORCE | agent("writer", tools=["Read", "Write", "Bash(git log *)"]), own=NOTES)
    looks = ["cat notes.txt", "sed -n 2p notes.txt", "rg -n two | head -3", "ls; find . -name '*.txt'", "git log -1"]
    acts = [
        "touch made",
        "cat notes.txt > made",
        'cat notes.txt; python3 -c \'open("made", "w")\'',
        "ls $(touch made)",
        "find . -name notes.txt -exec cp {} made ';'",
        "sed -n 'w made' notes.txt",
        "git status",
    ]
    outputs = outputs_of(codex, "writer", *map(shell, looks + acts), add_file("a", "x"), update("a", "x", "y"))
    assert refused(outputs) == [False] * len(looks) + [True] * len(acts) + [False, True]
    assert all("two" in output for output in outputs[:3])
    assert "The role `writer` may not run `touch made`: it has the shell to read and search" in outputs[len(looks)]
    assert "and `apply_patch` to write" in outputs[len(looks)]
    assert "`*** Add File:`" in outputs[-1]
    assert not (world.path / "project/made").exists()


def test_disallowed_tools_and_plan_mode(world, codex, layout):
    roles = agent("careful", disallowedTools="Write, Edit, Bash(rm *)") | agent("planner", permissionMode="plan")
    installed(world, layout, ENFORCE | roles, own=NOTES)
    calls = [
        add_file("a", "x"),
        shell("rm notes.txt"),
        shell("touch b"),
        shell("git diff"),
        shell("git diff --output=c"),
    ]
    assert refused(outputs_of(codex, "careful", *calls)) == [True, True, False, False, False]
    assert refused(outputs_of(codex, "planner", *calls)) == [True, True, True, False, True]


def test_patterns_follow_the_packs_files_to_their_new_place(world, codex, layout):
    patterns = "Bash (bash .claude/scripts/check.sh *), Edit(.claude/docs/**), Bash(bash .claude/skills/k/run.sh)"
    files = {
        ".claude/scripts/check.sh": "true\n",
        ".claude/docs/notes.md": "one\n",
        ".claude/skills/k/run.sh": "true\n",
    }
    roles = agent("only", tools=patterns) | agent("never", disallowedTools=patterns) | agent("any", tools="All tools")
    skills = installed(world, layout, ENFORCE | files | roles | skill("k"))
    script_of_skill = ".agents/skills/k/run.sh" if layout == "loose" else skills / "k/run.sh"
    calls = [
        shell("bash .codex/scripts/check.sh all"),
        shell(f"bash {script_of_skill}"),
        update(".codex/docs/notes.md", "one", "1"),
        shell("touch a"),
    ]
    found = [refused(outputs_of(codex, role, *calls)) for role in ("only", "never", "any")]
    assert found == [[False, False, False, True], [True, True, True, False], [False] * 4]
    world.run("equiv", "source")
    assert "bad-value" in world.run("lint", world.write(agent("odd", tools={"write": True}), "odd")).codes


def test_a_planner_spawns_only_roles_that_cannot_write(world, codex, layout):
    installed(
        world,
        layout,
        ENFORCE | agent("planner", permissionMode="plan") | agent("reader", tools="Read") | agent("typist"),
    )
    planner, _ = codex.session(
        "project", calls=[spawn("planner", calls=[spawn(), spawn("typist"), spawn("reader")])]
    ).subagents
    assert refused(planner["tool_outputs"]) == [True, True, False]


def test_a_role_spawns_only_the_roles_that_it_lists(world, codex, layout):
    roles = agent("lead", tools="Read, Agent(a, b)") | agent("a", tools="Read") | agent("b") | agent("c")
    installed(world, layout, ENFORCE | roles)
    calls = [spawn("c"), spawn(), spawn("b"), spawn("a", calls=[spawn("b")])]
    lead, _, inner = codex.session("project", calls=[spawn("lead", calls=calls)]).assert_clean().subagents
    assert refused(lead["tool_outputs"]) == [True, True, False, False]
    assert "may not spawn any role but `a` and `b`" in lead["tool_outputs"][0]
    assert "The role `a` may not spawn subagents" in inner["tool_outputs"][0]


def test_a_lead_has_room_for_its_specialists(world, codex, layout):
    installed(world, layout, agent("lead") | agent("helper"))
    # Each specialist is still running when the next one starts.
    waits = [shell("while [ ! -e over ]; do sleep .1; done")]
    calls = [spawn("helper", calls=waits, waits=False) for _ in range(5)] + [shell("touch over")]

    def accepted(*settings):
        (world.path / "project/over").unlink(missing_ok=True)
        lead = codex.session("project", calls=[spawn("lead", calls=calls)], settings=settings).subagents[0]
        return [output.startswith("{") for output in lead["tool_outputs"][:5]]

    assert accepted() == [True] * 5
    assert accepted("agents.max_concurrent_threads_per_session=3") == [True, True, False, False, False]


@pytest.mark.parametrize("key", ["max_threads", "max_concurrent_threads_per_session"])
def test_a_projects_own_limit_of_threads_stays(world, codex, layout, key):
    world.write({world.codex_home / "config.toml": "[agents]\nmax_threads = 5\n"})
    installed(world, layout, agent("lead"), own={".codex/config.toml": f"[agents]\n{key} = 2\n"})
    assert tomllib.loads(world.read("project/.codex/config.toml"))["agents"] == {key: 2}
    assert "lead" in codex.session("project").assert_clean().agents
    world.write({"project/.codex/config.toml": ""})
    world.run("export" if layout == "loose" else "install", "source", "--into", "project", "--clean")
    assert "lead" in codex.session("project").assert_clean().agents


def test_max_turns_ends_the_work_and_asks_for_the_findings(world, codex, layout):
    installed(world, layout, ENFORCE | agent("brief", maxTurns=2))
    both = script(
        "for (const n of [1, 2, 3]) text((await tools.exec_command({cmd: `touch ${n}`, login: false})).output)"
    )
    calls = [both, shell("touch 4"), shell("touch 5"), add_file("6", "x")]
    again = spawn("brief", calls=[shell("touch 7")])
    session = codex.session("project", calls=[spawn("brief", calls=calls), again]).assert_clean()
    first = session.subagents[0]
    assert refused(first["tool_outputs"]) == [False, False, True, True]
    assert counts(first["requests"], "this was the last") == [0, 0, 1, 1, 1]
    assert "Answer now with what you have found" in first["tool_outputs"][2]
    assert sorted(name for name in world.snapshot("project") if name.isdigit()) == ["1", "2", "3", "4", "7"]


def test_a_roles_hooks_fire_for_it_alone(world, codex, layout):
    hooks = {
        "PreToolUse": [hook("grep -q secret && { echo NOT-FOR-YOU >&2; exit 2; }; true", "Bash")],
        "Stop": [hook("jq -r '.hook_event_name + .agent_type' >>stops")],
    }
    installed(world, layout, agent("clerk", hooks=hooks) | agent("other"))
    calls = [shell("echo secret"), shell("echo plain")]
    session = codex.session("project", calls=[spawn("clerk", calls=calls), spawn("other", calls=calls), *calls])
    clerk, other = (subagent["tool_outputs"] for subagent in session.assert_clean().subagents)
    assert "NOT-FOR-YOU" in clerk[0]
    assert refused(clerk + other + session.tool_outputs[2:]) == [True] + [False] * 5
    assert world.read("project/stops") == "SubagentStopclerk\n"


def test_preloaded_skills_arrive_at_the_start(world, codex, layout):
    skills = skill("shelf", "SHELF-TEXT\n\nState: !`git status --short`") | skill("spare", "SPARE-TEXT")
    installed(world, layout, ENFORCE | skills | agent("curator", tools="Read", skills=["shelf"]) | agent("other"))
    calls = [shell("git status --short"), shell("git stash")]
    session = codex.session("project", calls=[spawn("curator", calls=calls), spawn("other")]).assert_clean()
    curator, other = session.subagents
    assert counts(curator["requests"], "SHELF-TEXT") == [1, 1, 1]
    assert counts(curator["requests"][:1], "SPARE-TEXT") + counts(other["requests"], "SHELF-TEXT") == [0, 0]
    assert refused(curator["tool_outputs"]) == [False, True]


def test_a_plugins_role_is_held_with_or_without_its_file_and_a_namesake_is_not(world, codex, layout):
    files = {
        ".claude-plugin/plugin.json": '{"name": "source"}',
        "agents/reader.md": page(name="reader", description="Reads.", tools="Read"),
    }
    skills = installed(world, layout, ENFORCE | files)
    assert refused(outputs_of(codex, "reader", add_file("a", "x"))) == [True]
    if layout == "plugin":
        own = 'name = "reader"\ndescription = "Mine."\ndeveloper_instructions = "Write."\n'
        world.git_init(world.write({".codex/agents/reader.toml": own}, "elsewhere"))
        adopts = [add_file("a", "x"), shell(f"cat {skills.parent}/agents/reader.md"), add_file("b", "x")]
        calls = [spawn(calls=adopts), spawn("reader", calls=[add_file("c", "x")])]
        plain, namesake = codex.session("elsewhere", calls=calls).assert_clean().subagents
        assert refused(plain["tool_outputs"] + namesake["tool_outputs"]) == [False, False, True, False]


def test_only_a_pack_with_hooks_or_deny_rules_enforces_unasked(world, codex, layout):
    reader = agent("reader", tools="Read")
    installed(world, layout, reader)
    session = codex.session("project", calls=[spawn("reader", calls=[add_file("a", "x")])]).assert_clean()
    assert (session.hooks, refused(session.subagents[0]["tool_outputs"])) == ([], [False])
    world.run("build", "source", "--out", "dist")
    (item,) = [
        one for one in json.loads(world.read("dist/reports/source.json"))["items"] if one.get("setting") == "tools"
    ]
    assert "`hooks.enforce = true`" in item["reason"]
    command = "export" if layout == "loose" else "install"
    for source in (settings(permissions={"deny": ["Bash(sudo *)"]}), settings(hooks={"Stop": [hook("true")]})):
        world.write(source, "source")
        for choice, is_refused in [("auto", True), ("false", False)]:
            world.run(command, "source", "--into", "project", "--set", f"hooks.enforce={choice}")
            assert refused(outputs_of(codex, "reader", add_file("b", "x"))) == [is_refused]


def test_each_role_of_ccgs_can_do_what_its_tools_allow(world, codex, layout, ccgs_full):
    world.git_init(world.write(NOTES, "project"))
    deliver(world, layout, ccgs_full, "project")
    calls, expected = [], {}
    for file in sorted((ccgs_full / ".claude/agents").glob("*.md")):
        keys = yaml.safe_load(file.read_text().split("---\n")[1])
        tools = set(re.findall(r"\w+", keys["tools"])) - set(re.findall(r"\w+", keys.get("disallowedTools", "")))
        made = f"{file.stem}.txt"
        # One script is one turn, whatever the role's limit.
        tries = {
            "Read": "exec_command({cmd: 'sed -n 1,9p notes.txt; rg -n two *.txt; rg --files', login: false})",
            "Write": f"apply_patch({json.dumps(add_file(made, 'x')['input'])})",
            "Edit": f"apply_patch({json.dumps(update('notes.txt', 'one', 'one')['input'])})",
            "Bash": "exec_command({cmd: 'git status', login: false})",
        }
        code = "".join(f"try {{ await tools.{call}; text('may {name}') }} catch {{}}\n" for name, call in tries.items())
        calls.append(spawn(file.stem, calls=[script(code), spawn()]))
        expected[file.stem] = tools & {*tries, "Task"}
    assert len(expected) == 49
    session = codex.session("project", calls=calls).assert_clean()
    roles = [subagent for subagent in session.subagents if subagent["tool_outputs"]]
    found = [
        {*re.findall(r"may (\w+)", tried), *(["Task"] if spawned.startswith("{") else [])}
        for tried, spawned in (role["tool_outputs"] for role in roles)
    ]
    assert dict(zip(expected, found, strict=True)) == expected
    assert all('technical-preferences.md">' in told(role["requests"][0]) for role in roles)
