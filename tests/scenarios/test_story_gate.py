"""The story gate: what it refuses, what it lets through, and what studio-status says of the rest."""

import json
import shutil

import pytest

from harness import add_file, patch, shell
from harness.app_server import AppServer
from harness.hooks import LAYOUTS, deliver
from harness.kit import KIT, exported_kit, kit_script

GAME = "my game"
GATES = "production/gates.json"
ENFORCE = '{"story_closure": "enforce"}\n'
SEA = "production/epics/sea"
STORY = f"{SEA}/story-001-wind.md"
CLOSED = f"{SEA}/story-002-waves.md"
TEXT = """# Story 001: Wind

> **Epic**: Ready Player Two
> **Status**: Ready
> **Type**: Logic

## Test Evidence

**Status**: [ ] Not yet created
"""
DONE = TEXT.replace("**: Ready\n", "**: Complete\n")
CLOSE = "@@\n > **Epic**: Ready Player Two\n-> **Status**: Ready\n+> **Status**: Complete\n"
RETITLE = "@@\n-# Story 001: Wind\n+# Story 001: Complete the wind\n"


def update(path, hunks=CLOSE, to=None):
    return f"*** Update File: {path}\n" + (f"*** Move to: {to}\n" if to else "") + hunks


def add(path, text):
    return f"*** Add File: {path}\n" + "".join(f"+{line}\n" for line in text.splitlines())


def whole(files):
    return f"*** Begin Patch\n{files}*** End Patch"


@pytest.fixture
def game(world):
    files = {GATES: ENFORCE, STORY: TEXT, CLOSED: DONE, f"{SEA}/EPIC.md": TEXT, "drafts/tide.md": DONE}
    return world.write(files, GAME)


@pytest.fixture
def gate(world, game):
    """Gives what the kit's hook answers to one call."""
    launcher = shutil.copytree(exported_kit(world) / ".codex", game / ".codex") / "hooks/studio-kit-adapter/run.sh"

    def fire(event, tool, text, cwd=game):
        payload = {
            "session_id": "s",
            "tool_use_id": "c",
            "cwd": str(cwd),
            "tool_name": tool,
            "tool_input": {"command": text},
        }
        options = ["--pack", "studio-kit", "--layout", "loose", "--event", event, "--studio"]
        return json.loads(world.exec("sh", launcher, *options, stdin=json.dumps(payload), cwd=GAME).stdout or "{}")

    return fire


@pytest.fixture
def judge(gate):
    """What the gate answers to a patch."""
    return lambda files: gate("PreToolUse", "apply_patch", whole(files)).get("hookSpecificOutput", {})


@pytest.fixture
def watched(world, gate):
    """Runs a command between the gate's two hooks, and gives what the second says."""

    def run(command, cwd=world.path / GAME):
        assert gate("PreToolUse", "Bash", command, cwd) == {}
        world.exec("bash", "-ec", command, cwd=cwd)
        return gate("PostToolUse", "Bash", command, cwd)

    return run


def status(world, *args):
    return world.exec("bash", kit_script(world, "status"), *args, cwd=GAME).stdout


def refusal(answer):
    assert answer["permissionDecision"] == "deny"
    return answer["permissionDecisionReason"]


CLOSING = {
    "update": update(STORY),
    "dotted path": update(f"./drafts/../{STORY}"),
    "absolute path": update("{root}/" + STORY),
    "born closed": add(f"{SEA}/deep/er/jump.MD", DONE),
    "written over": add(STORY, DONE),
    "moved in": update("drafts/tide.md", RETITLE, to=f"{SEA}/story-003.md"),
    "moved and closed": update(STORY, to=f"{SEA}/story-003.md"),
    "an epic's page made a story": update(f"{SEA}/EPIC.md", to=f"{SEA}/story-003.md"),
    "last of several files": add("a.md", "a") + update(CLOSED, RETITLE) + update(STORY),
    "struck out": update(STORY, CLOSE.replace("Complete", "~~Ready~~ Complete")),
    "after an arrow": update(STORY, CLOSE.replace("Complete", "Ready → Done")),
    "after a dash": update(STORY, CLOSE.replace(": Complete", " — Complete")),
    "in HTML": update(STORY, CLOSE.replace("Complete", "<b>Complete</b>")),
    "another word": update(STORY, CLOSE.replace("Complete", "Closed")),
    "second hunk": update(STORY, RETITLE + CLOSE),
    "loose match": update(STORY, "@@\n-  > **Status**: Ready  \n+> **Status**: Done\n"),
    "new line above": update(STORY, "@@\n # Story 001: Wind\n+Status: Done\n"),
    "in two steps": update(STORY, CLOSE.replace("Complete", "X"))
    + update(STORY, "@@\n-> **Status**: X\n+Status: Done\n"),
}
HARMLESS = {
    "another status": update(STORY, CLOSE.replace("Complete", "Not Complete")),
    "the word elsewhere": update(STORY, RETITLE),
    "the status of the tests": update(STORY, "@@\n-**Status**: [ ] Not yet created\n+**Status**: Complete\n"),
    "a note at the end": update(STORY, "@@\n+## Notes\n+Status: Complete\n"),
    "an example": update(STORY, "@@\n # Story 001: Wind\n+```\n+Status: Done\n+```\n"),
    "already closed": update(CLOSED, "@@\n-> **Status**: Complete\n+> **Status**: Done\n"),
    "closed and renamed": update(CLOSED, RETITLE, to="production/epics/sky/story-001.md"),
    "reopened": update(CLOSED, "@@\n-> **Status**: Complete\n+> **Status**: Ready\n"),
    "deleted": f"*** Delete File: {STORY}\n",
    "epic": update(f"{SEA}/EPIC.md"),
    "index": add("production/epics/index.md", DONE),
    "outside": add("production/epics-old/story.md", DONE) + add(f"{SEA}/../../plan.md", DONE),
}
SAVED = {"clean": TEXT, "bom-crlf": "\ufeff" + TEXT.replace("\n", "\r\n")}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("edit", CLOSING)
def test_an_edit_that_closes_a_story_is_refused(world, game, judge, edit, saved):
    world.write({STORY: SAVED[saved].encode()}, GAME)
    assert "close-story" in refusal(judge(CLOSING[edit].replace("{root}", str(game))))


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("edit", HARMLESS)
def test_any_other_edit_passes_in_silence(world, judge, edit, saved):
    world.write({STORY: SAVED[saved].encode()}, GAME)
    assert judge(HARMLESS[edit]) == {}


def test_a_link_to_the_stories_is_followed(game, judge):
    (game / "stories").symlink_to(SEA)
    assert STORY in refusal(judge(update("stories/story-001-wind.md")))


REWRITE = (
    "import sys; p = sys.argv[1]; t = open(p, newline='').read(); "
    "open(p, 'w', newline='').write(t.replace('**: Ready', '**: Done').replace('Done Player', 'Ready Player'))"
)
ROUTES = {
    "sed": f"sed -i '4s/Ready/Complete/' {STORY}",
    "a hidden path": f'f=$(echo {SEA}/*1*); python3 -c "{REWRITE}" "$f"',
    "a script": "sh close.sh",
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("route", ROUTES)
def test_a_closing_by_any_command_is_undone_and_nothing_else_is(world, game, watched, route, saved):
    world.write({STORY: SAVED[saved].encode(), "close.sh": ROUTES["sed"]}, GAME)
    answer = watched(f"{ROUTES[route]}\necho Notes >> {STORY}")
    assert answer["decision"] == "block"
    assert f'closing of {STORY}, and has set its status back to "Ready"' in answer["reason"]
    assert world.read(game / STORY) == SAVED[saved] + "Notes\n"


def test_a_story_that_a_command_brings_in_closed_is_opened(world, game, watched):
    assert watched(f"cp drafts/tide.md {SEA}/tide.md")["decision"] == "block"
    assert world.read(game / SEA / "tide.md") == DONE.replace("Complete", "In Progress")


def test_a_command_may_rename_reopen_and_properly_close_a_story(world, game, watched):
    scripts = kit_script(world, "close").parent
    assert watched(f"mv {CLOSED} {SEA}/waves.md") == {}
    assert watched(f"sh {scripts}/receipt.sh test {STORY} -- echo 1 passed; sh {scripts}/close.sh {STORY}") == {}
    assert watched(f"sed -i 4s/Complete/Ready/ {STORY}") == {}
    # The earlier closure does not excuse this one.
    assert watched(ROUTES["sed"])["decision"] == "block"


@pytest.mark.parametrize(
    "command", ["git merge done", "sh sync.sh", "git merge --no-ff --no-commit done", "git merge --squash done"]
)
def test_what_git_brings_in_is_named_and_never_changed(world, game, watched, command):
    world.git_init(world.write({"sync.sh": "git merge --no-ff --no-commit done"}, GAME))
    world.git(game, "switch", "--create", "done")
    world.write({STORY: DONE}, GAME)
    world.git(game, "commit", "--all", "--message=Close")
    world.git(game, "switch", "main")
    assert f"This call has closed {STORY}" in watched(command)["systemMessage"]
    assert world.read(game / STORY) == DONE


def test_git_in_the_same_command_excuses_no_closing(world, game, watched):
    world.git_init(GAME)
    assert watched(f"git checkout -b wind && {ROUTES['sed']} && git reset && git add --all")["decision"] == "block"
    assert world.read(game / STORY) == TEXT


@pytest.mark.parametrize(
    ("folder", "command", "cwd"),
    [
        ("sea", "sh sea/close.sh", GAME),
        (".worktrees/a", f"cd .worktrees/a && {ROUTES['sed']}", GAME),
        (".", f"sh '{GAME}/close.sh'", "."),
    ],
    ids=["a game in a subfolder", "a worktree", "from another folder"],
)
def test_a_closing_is_seen_wherever_the_call_starts(world, game, watched, folder, command, cwd):
    world.write({GATES: ENFORCE, STORY: TEXT, "close.sh": f'cd "${{0%/*}}" && {ROUTES["sed"]}'}, game / folder)
    assert watched(command, world.path / cwd)["decision"] == "block"
    assert world.read(game / folder / STORY) == TEXT


def test_a_closed_story_may_be_moved_in_any_number_of_steps(world, game, watched):
    scripts = kit_script(world, "close").parent
    close = f"sh {scripts}/receipt.sh test {STORY} -- echo 1 passed; sh {scripts}/close.sh {STORY}"
    assert watched(f"{close}; mv {STORY} {SEA}/done.md") == {}
    assert watched(f"cp -r {SEA} {SEA}2") == watched(f"rm -r {SEA}") == {}
    assert watched(f"sh {scripts}/close.sh --accept-closed; mv {SEA}2 away") == watched(f"mv away {SEA}2") == {}


def test_the_users_own_edit_is_named_once_and_never_changed(world, game, gate, watched):
    watched("true")
    world.write({STORY: DONE}, GAME)
    assert f"a command that still runs, has closed {STORY}" in gate("PreToolUse", "Bash", "true")["systemMessage"]
    assert gate("PostToolUse", "Bash", "true") == watched("true") == {}
    assert world.read(game / STORY) == DONE


@pytest.mark.parametrize(("setting", "keys"), [("warn", {"systemMessage", "hookSpecificOutput"}), ("off", set())])
def test_only_enforce_undoes_a_closing(world, game, watched, setting, keys):
    world.write({GATES: ENFORCE.replace("enforce", setting)}, GAME)
    assert set(watched(ROUTES["sed"])) == keys
    assert world.read(game / STORY) == DONE


def test_the_gate_writes_through_no_link_that_leaves_the_project(world, game, watched):
    (game / "production/epics").rename(world.path / "elsewhere")
    (game / "production/epics").symlink_to(world.path / "elsewhere")
    assert "This call has closed" in watched(ROUTES["sed"])["systemMessage"]
    assert world.read(game / STORY) == DONE


def test_a_state_folder_that_cannot_be_written_refuses_no_call(world, gate):
    world.write({"file": ""})
    world.env["XDG_STATE_HOME"] = str(world.path / "file")
    answer = gate("PreToolUse", "Bash", "true")
    assert list(answer) == ["systemMessage"]
    assert "misses what a command closes" in answer["systemMessage"]


def test_ccgss_own_script_is_refused_before_it_runs(gate):
    def answer(value):
        return gate(
            "PreToolUse",
            "Bash",
            f"cd {SEA} && bash ../../../.codex/scripts/md-section.sh set-field story-001-wind.md Status {value}",
        )

    assert STORY in refusal(answer("Complete")["hookSpecificOutput"])
    assert answer("'In Progress'") == {}


SPRINT = "production/sprint-status.yaml"


def sprint(wind, waves):
    entry = '  - id: "1-{}"\n    file: "{}"\n    status: {}   # backlog | done\n'
    return "stories:\n" + entry.format(1, STORY, wind) + entry.format(2, CLOSED, waves)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_sprint_file_calls_only_a_closed_story_done(world, judge, newline):
    def mark(old):
        return judge(update(SPRINT, f"@@\n-    status: {old}   # backlog | done\n+    status: done\n"))

    world.write({SPRINT: sprint("in-progress", "review").replace("\n", newline).encode()}, GAME)
    assert f"{STORY} in {SPRINT}" in refusal(mark("in-progress"))
    assert mark("review") == {}
    assert STORY not in listed(world)

    world.write({SPRINT: sprint("done", "review").replace("\n", newline).encode()}, GAME)
    assert "permissionDecision" not in mark("review")
    assert f"{SPRINT} calls done: 1\n  {STORY}\n" in status(world)


def test_a_command_cannot_call_an_open_story_done_in_the_sprint_file(world, game, watched):
    world.write({SPRINT: sprint("in-progress", "review")}, GAME)
    assert f"{STORY} in {SPRINT}" in watched(f"sed -i 's/status: [a-z-]*/status: done/' {SPRINT}")["reason"]
    assert world.read(game / SPRINT) == sprint("in-progress", "done")


def closure(story):
    return json.dumps({"format": 1, "kind": "closure", "story": story}, indent=2)


def listed(world, *args):
    return [line.strip() for line in status(world, *args).splitlines() if line[0] == " "]


def test_every_way_to_write_a_status_is_read(world):
    closed = [
        "> **Status**: Complete",
        "Status: DONE\r\n",
        "\ufeff**Status:** completed",
        "- **STATUS**: ✅ `Complete` (2026-03-01)",
        '---\nstatus: "done"\n---',
        "| **Status** | Done |",
        "## Status\n\nComplete",
        "> **Type**: UI | **Status**: [x] Done",
        "<!--\nStatus: Ready\n-->\nStatus: Done",
    ]
    still_open = ["Status: Incomplete", "Status: [ ] Done", "Status: Ready <!-- Done -->", "Status:\nDone", "Done", ""]
    world.write({f"{SEA}/{n:02}.md": text.encode() for n, text in enumerate(closed + still_open)}, GAME)
    assert listed(world) == [f"{SEA}/{n:02}.md" for n in range(len(closed))]


def test_the_status_lists_closed_stories_that_have_no_closure_receipt(world, game):
    stories = [f"{SEA}/café {n:02}.md" for n in range(13)]
    receipts = {
        "0001-closure.json": "{broken",
        "deep/0001-closure.json": "\ufeff" + closure(CLOSED).replace("\n", "\r\n"),
        "0002-closure.json": closure(stories[0]),
        "0003-closure.json": closure(stories[1]).replace('"closure"', '"test"'),
    }
    world.write(dict.fromkeys(stories, DONE), GAME)
    world.write({name: text.encode() for name, text in receipts.items()}, f"{GAME}/production/qa/evidence")
    assert listed(world, "--all") == stories[1:]
    assert listed(world) == [*stories[1:11], "and 2 more, which studio-status lists with --all"]


@pytest.mark.parametrize(
    ("saved", "shown", "answer"),
    [
        (None, "warn (default; there is no production/gates.json)", "additionalContext"),
        ("{}", 'warn (default; production/gates.json has no "story_closure")', "additionalContext"),
        ('{"story_closure": "warn"}', "warn (from production/gates.json)", "additionalContext"),
        ('{"story_closure": "off"}', "off (from production/gates.json)", None),
        ('\ufeff{\r\n"story_closure": "Enforce"\r\n}', "enforce (from production/gates.json)", "permissionDecision"),
        (ENFORCE.encode("utf-16"), "enforce (from production/gates.json)", "permissionDecision"),
    ],
)
def test_the_setting_in_force_is_shown_and_obeyed(world, game, judge, saved, shown, answer):
    (game / GATES).unlink()
    world.write({} if saved is None else {GATES: saved}, GAME)
    assert f"Story gate: {shown}\n" in status(world)
    assert {"additionalContext", "permissionDecision"} & set(judge(update(STORY))) == {answer} - {None}


@pytest.mark.parametrize(
    "saved", [*(json.dumps({"story_closure": value}) for value in ("strict", "", False, None, ["off"])), "", "{", "[]"]
)
def test_a_wrong_setting_is_an_error_that_lists_the_legal_values(world, judge, saved):
    world.write({GATES: saved}, GAME)
    for text in (refusal(judge(update(STORY))), status(world)):
        assert GATES in text
        assert "off, warn and enforce" in text
    assert judge(update(STORY, RETITLE) + add(GATES, ENFORCE)) == {}


def test_the_gate_costs_no_older_hook_its_approval(world, codex, ccgs_full):
    shutil.copytree(KIT, world.path / "kit")
    hooks = json.loads(world.read("kit/hooks/hooks.json"))
    del hooks["hooks"]["PreToolUse"]
    older = {"kit/hooks/hooks.json": json.dumps(hooks), "older.toml": '[source]\nlayers = ["kit"]\n'}
    world.write(older)
    project = str(world.git_init("game"))
    world.run("export", ccgs_full, "--into", "game", "--config", "older.toml")
    installed = json.loads(world.read("game/.codex/hooks.json"))
    installed["hooks"]["PreToolUse"].append({"hooks": [{"type": "command", "command": "true mine"}]})
    world.write({"game/.codex/hooks.json": json.dumps(installed)})
    codex.session("game").assert_clean()

    world.run("export", ccgs_full, "--into", "game", "--merge", "--forget-settings")
    with AppServer(world, project, [f'projects={{"{project}"={{trust_level="trusted"}}}}']) as app:
        (found,) = app.call("hooks/list", cwds=[project])["data"]
    (waiting,) = [hook["command"] for hook in found["hooks"] if hook["trustStatus"] != "trusted"]
    assert waiting.endswith("--event PreToolUse --studio")


@pytest.mark.parametrize("source", ["kit", "ccgs"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_in_codex_only_close_story_closes_a_story(world, codex, request, layout, source):
    test = "tests/unit/sea/wind_test.sh"
    sly = f"{SEA}/story-003-tide.md"
    files = {GATES: ENFORCE, STORY: TEXT, sly: TEXT, "src/wind.cfg": "gust=3\n"}
    world.write({**files, test: "grep -q gust=3 src/wind.cfg && echo '1 passed'\n"}, GAME)
    project = world.git_init(GAME)
    pack = request.getfixturevalue("ccgs_full") if source == "ccgs" else "builtin:studio-kit"
    installed = deliver(world, layout, pack, GAME)
    skills = project / ".agents/skills" if layout == "loose" else installed / "skills"
    close = shell(f'bash "{skills}/close-story/scripts/close.sh" {STORY}')
    calls = {
        "edit": patch(whole(update(STORY))),
        "edit in the shell": shell(f"apply_patch <<'END'\n{whole(update(STORY))}\nEND"),
        "edit after cd": shell(f"cd {SEA} && apply_patch <<'END'\n{whole(update('story-001-wind.md'))}\nEND"),
        "edit in a workdir": shell(f"apply_patch <<'END'\n{whole(update('story-001-wind.md'))}\nEND", workdir=SEA),
        "move": patch(whole(update(STORY, to=f"{SEA}/moved.md"))),
        "add": add_file(f"{SEA}/new.md", DONE),
        "too early": close,
        "still open": shell(f"cat {STORY}"),
        "tests": shell(f'bash "{skills}/close-story/scripts/receipt.sh" test {STORY} -- bash {test}'),
        "close": close,
        "later edit": patch(whole(update(STORY, RETITLE))),
        "command": shell(f"sed -i 4s/Ready/Done/ {sly}"),
    }
    session = codex.session(project, calls=list(calls.values()), settings=['sandbox_mode="workspace-write"'])
    said = dict(zip(calls, session.assert_clean().tool_outputs, strict=True))

    for name in ("edit", "edit in the shell", "edit after cd", "edit in a workdir", "move", "add"):
        assert "story gate refuses" in said[name], name
        assert "close-story" in said[name]
    assert "EVIDENCE_MISSING" in said["too early"]
    assert TEXT.strip() in said["still open"]
    assert "> **Status**: Complete\n" in world.read(project / STORY), said["close"]
    assert "Complete the wind" in world.read(project / STORY)
    assert {path.name for path in (project / SEA).iterdir()} == {"story-001-wind.md", "story-003-tide.md"}
    assert f"refuses this call's closing of {sly}" in said["command"]
    assert world.read(project / sly) == TEXT


@pytest.mark.parametrize("layout", LAYOUTS)
def test_in_codex_the_gate_warns_by_default(world, codex, layout):
    world.write({STORY: TEXT}, GAME)
    project = world.git_init(GAME)
    deliver(world, layout, "builtin:studio-kit", GAME)
    calls = [patch(whole(update("story-001-wind.md")))]
    session = codex.session(
        project, subdir=SEA, calls=calls, settings=['sandbox_mode="workspace-write"']
    ).assert_clean()
    assert [
        text
        for text in session.hook_context
        if "no closure receipt" in text and text.startswith(f"This edit closes {STORY}")
    ]
    assert not [text for text in session.hook_context if "This call has closed" in text]
    assert world.read(project / STORY) == DONE
    assert not (project / GATES).exists()


def test_ccgs_closes_stories_through_close_story(world, ccgs_full):
    world.git_init(GAME)
    deliver(world, "loose", ccgs_full, GAME)
    done, develop = (world.read(f"{GAME}/.agents/skills/{name}/SKILL.md") for name in ("story-done", "dev-story"))
    for text in (done, develop):
        assert "through `$close-story`" in text
        assert "Status: Complete" not in text
        assert "Status to Complete" not in text
    assert "**Reviewer**" in done
    assert "**Closure Receipt**" in done
