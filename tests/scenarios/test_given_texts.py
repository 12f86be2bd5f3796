"""Rules, imports and long skills reach the model when Claude Code would load them. The real Codex judges."""

import json

import pytest

from harness import add_file, answer, script, shell, spawn
from harness.enforcing import ENFORCE, counts, installed, page, refused, settings, skill, told, update
from harness.hooks import LAYOUTS, deliver

pytestmark = pytest.mark.parametrize("layout", LAYOUTS)
either_way = pytest.mark.usefixtures("either_way")
RULES = ENFORCE | {
    ".claude/rules/tables.md": page("TABLE-RULE\n\n@../docs/units.md", paths=["data/**/*.{csv,tsv}", "!data/old/**"]),
    ".claude/docs/units.md": "UNITS-PAGE\n",
    "art/CLAUDE.md": "ART-RULE\n",
}
FILES = {"data/rain.csv": "mm\n40\n", "data/notes.md": "x\n", "art/a.txt": "x\n", "other.csv": "x\n"}
IMPORTS = ENFORCE | {
    "CLAUDE.md": "# Game\n\n" + "Be kind. " * 60 + "\n\n@.claude/docs/small.md\n\n@.claude/docs/prefs.md\n",
    ".claude/docs/small.md": "SMALL-PAGE\n",
    ".claude/docs/prefs.md": "<!-- HIDDEN -->\nPREFS-PAGE\n",
    "ccgs-pack.toml": '[hooks]\nenforce = true\n[documents]\nseeds = [".claude/docs/prefs.md"]\n',
}


@either_way
def test_a_rule_comes_with_the_first_read_of_a_matching_file(world, codex, layout):
    installed(world, layout, RULES, own=FILES)
    commands = [
        "cat other.csv data/notes.md data/old/rain.csv; ls data; rg -n mm data",
        "cd data && for f in *.csv; do head -1 $f; done",
        "cat data/rain.csv",
        "sed -n 1p art/a.txt",
    ]
    session = codex.session("project", calls=[*map(shell, commands), update("data/rain.csv", "40", "41")])
    assert refused(session.assert_clean().tool_outputs) == [False] * 5
    assert counts(session.requests, "TABLE-RULE") == counts(session.requests, "UNITS-PAGE") == [0, 0, 1, 1, 1, 1]
    assert counts(session.requests, "ART-RULE") == [0, 0, 0, 0, 1, 1]


@either_way
@pytest.mark.parametrize(
    "change", [add_file("data/rain.csv", "41"), shell("echo 41 > data/rain.csv")], ids=["patch", "shell"]
)
def test_a_first_edit_waits_for_its_rule(world, codex, layout, change):
    installed(world, layout, RULES, own=FILES)
    calls = [add_file("other.csv", "y"), change, shell("cp data/rain.csv between"), change]
    session = codex.session("project", calls=calls).assert_clean()
    assert refused(session.tool_outputs) == [False, True, False, False]
    assert counts(session.requests, "TABLE-RULE") == [0, 0, 1, 1, 1]
    assert (world.read("project/between"), world.read("project/data/rain.csv")) == ("mm\n40\n", "41\n")


def test_a_read_in_the_same_script_does_not_count_as_seen(world, codex, layout):
    installed(world, layout, RULES, own=FILES)
    edit = f"try {{ await tools.apply_patch({json.dumps(add_file('data/new.csv', 'x')['input'])}) }} catch {{}}\n"
    code = "await tools.exec_command({cmd: 'cat data/rain.csv', login: false});\n" + edit * 2
    session = codex.session("project", calls=[script(code)]).assert_clean()
    assert counts(session.requests, "TABLE-RULE") == [0, 1]
    assert not (world.path / "project/data/new.csv").exists()


def test_a_rule_comes_once_for_each_thread_and_again_after_a_compaction(world, codex, layout):
    installed(world, layout, RULES, own=FILES)
    read = shell("cat data/rain.csv")
    calls = [read, spawn(calls=[read, read]), spawn(calls=[read], fork_turns="all"), answer(), answer(), read, read]
    session = codex.session("project", calls=calls, compact=True).assert_clean()
    fresh, forked = (counts(subagent["requests"], "TABLE-RULE") for subagent in session.subagents)
    assert (fresh, forked[-1]) == ([0, 1, 1], 1)
    assert counts(session.requests[-3:], "TABLE-RULE") == [0, 1, 1]


def test_a_session_in_a_folder_gets_its_instructions_once(world, codex, layout):
    installed(world, layout, RULES | {"art/CLAUDE.md": "ART-RULE, as @../.claude/docs/units.md says.\n"}, own=FILES)
    session = codex.session("project", subdir="art", calls=[add_file("b.txt", "x")]).assert_clean()
    assert refused(session.tool_outputs) == [False]
    assert counts(session.requests, "ART-RULE") == counts(session.requests, "UNITS-PAGE") == [1, 1]


def test_imports_arrive_before_the_first_call_as_they_are_now(world, codex, layout):
    installed(world, layout, IMPORTS)
    first = told(codex.session("project").assert_clean().requests[0])
    assert [first.count(word) for word in ("SMALL-PAGE", "PREFS-PAGE", "HIDDEN")] == [1, 1, 0]
    world.write({"prefs.md": "\ufeffNEW-PREFS\r\n", "small.md": "NEW-SMALL\n"}, "project/.codex/docs")
    calls = [spawn(), spawn(fork_turns="all"), answer(), answer()]
    session = codex.session("project", calls=calls, compact=True).assert_clean()
    for request in [session.requests[0], session.requests[-1], *(one["requests"][0] for one in session.subagents)]:
        assert [told(request).count(word) for word in ("NEW-PREFS", "NEW-SMALL", "PREFS-PAGE")] == [1, 1, 0]


def test_a_subagent_gets_the_imports_again_after_it_is_compacted(world, codex, layout):
    installed(world, layout, IMPORTS)
    fills = shell("yes word | head -c 30000") | {"tokens": 10**6}
    calls = [fills, answer(), add_file("a", "x"), add_file("a", "x")]
    (subagent,) = codex.session("project", calls=[spawn(calls=calls)]).subagents
    assert counts(subagent["requests"], "PREFS-PAGE") == [1, 1, 0, 1, 1]
    assert refused(subagent["tool_outputs"][2:]) == [True, False]


def test_a_resumed_session_gets_nothing_twice_and_no_state_is_left(world, codex, layout):
    installed(world, layout, RULES | IMPORTS, own=FILES)
    look = shell(f"stat -c %a {world.home}/.local/state/ccgs-pack/threads/*")
    calls = [shell("cat data/rain.csv"), look, answer(), update("data/rain.csv", "40", "41")]
    session = codex.session("project", calls=calls, then="Go on.", resume=True).assert_clean()
    assert session.tool_outputs[1].endswith("700\n")
    assert [told(session.requests[-1]).count(word) for word in ("PREFS-PAGE", "TABLE-RULE")] == [1, 1]
    assert world.read("project/data/rain.csv") == "mm\n41\n"
    assert list(world.home.glob(".local/state/ccgs-pack/threads/*")) == []


def test_an_import_brings_no_file_from_outside_and_none_that_is_denied(world, codex, layout):
    installed(world, layout, IMPORTS | settings(permissions={"deny": ["Read(.env)"]}), own={".env": "DENIED-TEXT"})
    world.write({"outside.md": "OUTSIDE-TEXT", "project/plain.md": "PLAIN-TEXT"})
    (world.path / "project/out.md").symlink_to("../outside.md")
    (world.path / "project/env.md").symlink_to(".env")
    names = ["../outside.md", world.path / "outside.md", "out.md", ".env", "env.md", "plain.md"]
    world.write({"project/.codex/docs/prefs.md": "".join(f"Read `{name}` before you start work.\n" for name in names)})
    first = told(codex.session("project").assert_clean().requests[0])
    assert [word in first for word in ("OUTSIDE-TEXT", "DENIED-TEXT", "PLAIN-TEXT")] == [False, False, True]


def test_a_state_folder_that_cannot_be_made_stops_no_work(world, codex, layout):
    installed(world, layout, RULES | IMPORTS, own=FILES)
    world.write({world.home / ".local/state/ccgs-pack/threads": "a file"})
    session = codex.session("project", calls=[add_file("data/new.csv", "x")])
    assert (refused(session.tool_outputs), counts(session.requests, "PREFS-PAGE")) == ([False], [1, 1])


@either_way
def test_a_long_skill_that_is_opened_with_cat_arrives_whole(world, codex, layout):
    long = "".join(f"Step {number} of the plan.\n" for number in range(3000))
    skills = installed(world, layout, ENFORCE | skill("long", long) | skill("short", "SHORT-TEXT"))
    commands = [f"cat {skills}/short/SKILL.md", f"head -20 {skills}/long/SKILL.md", f"cat {skills}/long/SKILL.md"]
    session = codex.session("project", calls=map(shell, commands)).assert_clean()
    assert "Step 1500 of" not in session.tool_outputs[2], "Codex still cuts it"
    assert counts(session.requests, long.strip()) == [0, 0, 0, 1]
    assert counts(session.requests, "SHORT-TEXT") == [0] * 4


def text_size(node):
    if isinstance(node, dict | list):
        return sum(map(text_size, node.values() if isinstance(node, dict) else node))
    return len(node.encode()) if isinstance(node, str) else 0


def test_ccgs_arrives_whole_within_its_budget_and_says_what_it_costs(world, codex, layout, ccgs_full, ccgs_converted):
    bare = codex.session(world.git_init("bare")).requests[0]
    world.git_init("game")
    deliver(world, layout, ccgs_full, "game")
    session = codex.session("game").assert_clean()
    first = told(session.requests[0])
    assert [
        one["name"] for one in session.skills if one["description"] not in first and "setup" not in one["name"]
    ] == []
    for name in ("technical-preferences", "coding-standards"):
        assert world.read(f"game/.codex/docs/{name}.md").strip().splitlines()[-1] in first
    for words in ("wants the studio's approvals", "verdict comes only from that role", "counts only if it ran"):
        assert words in session.instructions
    tokens = (text_size(session.requests[0]) - text_size(bare)) / 4
    assert tokens < 18_000
    report = json.loads((ccgs_converted / "dist/reports/ccgs.json").read_text())
    doctor = world.json("doctor", "game", expect=None)
    (summary,) = [check["summary"] for check in doctor["result"]["checks"] if check["name"] == "cost"]
    for figure in (report["session_tokens"]["total"], int(summary.split()[-2])):
        assert figure == pytest.approx(tokens, rel=0.03)
