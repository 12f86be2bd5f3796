"""Receipts and close-story, run as the model's shell runs them."""

import hashlib
import json
import os
import shutil

import pytest
import yaml

from harness import REPO
from harness.hooks import path_without
from harness.kit import EVIDENCE, KIT, OTHER, PNG, RECEIPTS, SHOT, STORY, Game, exported_kit, kit_script, story
from harness.model import shell

SAMPLES = REPO / "tests/fixtures/formats/receipts-1"


@pytest.fixture
def game(world):
    return Game(world)


@pytest.mark.parametrize("with_git", [True, False])
def test_only_the_games_files_make_the_build(world, game, with_git):
    first = game.run("build-id")
    if with_git:
        world.git_init(game.path)
    game.test()
    game.close()
    outside = [
        "docs/a.txt",
        "design/a.json",
        "src/README.md",
        ".godot/a",
        "src/.godot/a",
        "Library/a",
        "Saved/a",
        "test-results/a.xml",
        "a.log",
    ]
    game.write(
        dict.fromkeys([*outside, "out (1)/a.xml", "src/a.gen.cs"], "x")
        | {"production/qa/build-ignore.txt": "# Generated\r\nout (1)/\r\n*.gen.cs\r\n"}
    )
    assert game.run("build-id", subdir="src") == first

    seen = {first}
    for name in ["src/wind.gd", "src/Library/a.cs", "src/docs/a", "-n", "a\nb", "é\\ $(x).gd", "tests/a_test.gd"]:
        game.write({name: "x"})
        seen.add(game.run("build-id"))
    (game.path / "src/wind.gd").rename(game.path / "src/gust.gd")
    assert len(seen | {game.run("build-id")}) == 9
    if with_git:
        uncommitted = game.run("build-id")
        world.git_init(game.path)
        assert game.run("build-id") == uncommitted


def test_nested_repositories_count_and_ignored_files_do_not(world, game):
    world.git_init(game.write({".gitignore": "*.tmp\n", "src/a.tmp": ""}))
    world.git_init(game.write({"addons/sea/sea.gd": ""}) / "addons/sea")
    assert game.run("build-id", "--files") == "addons/sea/sea.gd\nsrc/wind.gd\n"


def test_a_project_that_an_outer_repository_ignores_still_has_a_build(world, game):
    world.git_init(world.write({".gitignore": "/my game/\n"}))
    assert game.run("build-id", "--files") == "src/wind.gd\n"


def test_a_build_is_the_hash_of_a_list_of_sums_and_needs_no_other_program(world, game):
    # The large file is read in pieces.
    game.write({"src/sea.bin": bytes(range(251)) * 10_000, "src/a\\b\nc": "x", "src/empty": ""})
    sums = "find src -type f -print0 | xargs -0 sha256sum | sed 's/  / /' | LC_ALL=C sort | sha256sum"
    bare = {"PATH": path_without(world, "jq", "sha256sum", "shasum", "git", "awk", "sed", "find", "grep")}
    assert game.run("build-id", env=bare).strip() == world.exec("sh", "-c", sums, cwd=game.path).stdout.split()[0]


def test_jq_can_check_a_seal(world, game):
    game.review("--pass", 'Café \x7f\x01\t"\\ 🎮')
    sealed = world.exec("jq", "-cS", "del(.seal)", game.file("review")).stdout
    assert hashlib.sha256(sealed.encode()).hexdigest() == game.receipt("review")["seal"]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff# A\r\n\r\n> **Status**: {}  \r\n> **Type**: Logic\r\n\r\nStatus: Ready \\n & é",
        "\ufeffStatus: {}\r\ntype: logic\r\n",
        "**Type:** Logic\n**status:** `{}` <!-- Ready -->",
        "| Type | Logic |\n| Status | {} |\n",
        "> **Type**: Logic | **Status**: {} | Ready\n",
        "Type: Logic\n## Status\n\n{}\n",
    ],
)
def test_closing_changes_only_the_status(game, text):
    game.write({STORY: text.format("Ready")})
    (game.path / STORY).chmod(0o664)
    assert "EVIDENCE_MISSING (blocking)" in game.run("close", STORY, expect=1)
    game.run("receipt", "test", f"../{STORY}", "--", "cat src/wind.gd; echo 1 passed", subdir="src")
    game.run("close", STORY, subdir="src")
    assert (game.path / STORY).read_bytes() == text.format("Complete").encode()
    assert (game.path / STORY).stat().st_mode & 0o777 == 0o664
    assert game.receipt("closure")["story"] == STORY


def test_checking_and_closing_again_write_nothing(world, game):
    game.test()
    before = world.snapshot()
    assert "can be closed" in game.run("close", "--check", STORY)
    assert world.snapshot() == before
    game.close()
    before = world.snapshot()
    assert "already closed" in game.close()
    assert world.snapshot() == before


def test_a_story_closed_by_hand_gets_a_closure_only_on_evidence(game):
    game.write({STORY: story(status="DONE")})
    assert game.refused() == ["EVIDENCE_MISSING"]
    game.test()
    game.run("close", STORY)
    assert game.receipt("closure")["previous_status"] == "DONE"


@pytest.mark.parametrize(
    ("output", "counts"),
    [
        ("=== 2 passed, 1 skipped in 0.1s ===", ("passed", 2, 0, 1)),
        ("level 2 failed to load\r\n\x1b[32m4 passed\x1b[0m\r\n", ("passed", 4, 0, 0)),
        ("Test Suites: 1 failed, 1 total\nTests:       1 failed, 5 passed, 6 total", ("failed", 5, 1, 0)),
        ("test result: ok. 3 passed; 0 failed; 1 ignored;\ntest result: ok. 0 passed; 0 failed;", ("passed", 3, 0, 1)),
        ("Overall Summary: 7 test cases | 1 errors | 1 failures | 0 flaky | 2 skipped |", ("failed", 3, 2, 2)),
        ("Tests   5\nPassing Tests         4\nFailing Tests         1", ("failed", 4, 1, 0)),
        ("Ran 4 tests in 0.1s\n\nFAILED (failures=1, errors=1)", ("failed", 2, 2, 0)),
        ("Passed!  - Failed:     0, Passed:     8, Skipped:     1, Total:     9", ("passed", 8, 0, 1)),
        ("100% tests passed, 0 tests failed out of 6", ("passed", 6, 0, 0)),
        ("[  PASSED  ] 2 tests.\n[  FAILED  ] 1 test, listed below:", ("failed", 2, 1, 0)),
        ("1..2\nok 1 - a\nnot ok 2 - b", ("failed", 1, 1, 0)),
        ("Ran 2 tests in 0.1s\n\nOK (skipped=2)", ("empty", 0, 0, 2)),
        ("No test cases found, abort test run!", ("empty", 0, 0, 0)),
        (
            " ❯ a.test.js (4 tests | 1 failed | 1 skipped) 9ms\n Test Files  1 failed (1)\n"
            "      Tests  1 failed | 2 passed | 1 skipped | 1 todo (5)",
            ("failed", 2, 1, 2),
        ),
        (
            "  ✓ shows: 3 failed (2 ms)\nTests:       1 skipped, 1 todo, 2 passed, 4 total\n"
            "Snapshots:   1 passed, 1 total",
            ("passed", 2, 0, 2),
        ),
        (
            "Running 5 tests using 1 worker\n  1 failed\n  1 flaky\n  1 did not run\n  2 passed (3.1s)",
            ("failed", 3, 1, 1),
        ),
        ("      Tests  7 passed (7)\n  ✓  1 boot.spec.ts:3:1 › boots (1.2s)\n  1 passed (2.0s)", ("passed", 8, 0, 0)),
        ("ℹ tests 4\nℹ suites 1\nℹ pass 3\nℹ fail 0\nℹ cancelled 0\nℹ skipped 1", ("passed", 3, 0, 1)),
        (
            "LogAutomationController: Display: Test Completed. Result={Success} Name={A}\n"
            "LogAutomationController: Error: Test Completed. Result={Fail} Name={B}",
            ("failed", 1, 1, 0),
        ),
        (
            "# Subtest: 3 failures in a row\n    ok 1 - a: 2 failed\nok 1 - wind\n1..1\n"
            "# tests 12\n# pass 12\n# fail 0",
            ("passed", 12, 0, 0),
        ),
        ("ok 1 - wind\n1..1\n# pass 0\n# fail 0\n# skipped 1\n# todo 1", ("empty", 0, 0, 2)),
        ("  wave 3: 2 failed, 5 spawned\nTests:       3 passed, 3 total", ("passed", 3, 0, 0)),
        ("Time passed: 120\nno tests found", ("empty", 0, 0, 0)),
        ("Sea suite: 4 passed, 1 failed", ("failed", 4, 1, 0)),
        ("Total tests: 3\n     Passed: 2\n     Failed: 1", ("failed", 2, 1, 0)),
        ("No test files found, exiting with code 1", ("empty", 0, 0, 0)),
        ("All is well", ("empty", None, None, None)),
    ],
)
def test_counts_are_read_from_the_output(game, output, counts):
    game.write({"output.log": output})
    game.test("cat output.log", expect=int(counts[0] != "passed"))
    assert game.counts() == counts
    assert game.receipt("test")["output_sha256"] == hashlib.sha256(output.replace("\r", "").encode()).hexdigest()


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("true", "EVIDENCE_MISSING"),
        ("echo no tests ran", "EVIDENCE_MISSING"),
        ("no-such-runner", "TESTS_FAILED"),
        ("(echo 3 passed; exit 3) | cat", "TESTS_FAILED"),
    ],
)
def test_a_run_that_proves_nothing_closes_nothing(game, command, code):
    game.test()
    assert code in game.test(command, "--no-counts", expect=1)
    assert game.refused() == [code]


def test_a_runner_without_counts_is_accepted_on_request(game):
    game.write({"production/qa/test-command.txt": "\ufeffecho All is well\r\n"})
    game.run("receipt", "test", STORY, "--no-counts")
    assert "were not counted" in game.close()


def test_a_narrower_run_does_not_undo_a_failure(game):
    game.test("echo 2 passed, 1 failed", expect=1)
    assert "Run `echo 2 passed, 1 failed` again" in game.test("echo 1 passed")
    assert game.refused() == ["TESTS_FAILED"]
    assert "does not clear that" in game.run("close", STORY, expect=1)


def test_the_same_tests_with_another_variable_undo_a_failure(game):
    command = """sh -c 'echo 1 ${RESULT:-failed}'"""
    game.test(command, expect=1)
    assert "earlier failure" not in game.test(f"""env OTHER="a b" RESULT=passed {command}""")
    game.close()


@pytest.mark.parametrize(("passed", "clears"), [(3, True), (2, False)])
def test_the_whole_suite_undoes_a_failure_unless_it_has_fewer_tests(game, passed, clears):
    game.write({"production/qa/test-command.txt": f"echo {passed} passed"})
    game.test("echo 2 passed, 1 failed", expect=1)
    assert ("earlier failure" not in game.run("receipt", "test", STORY)) == clears
    game.run("close", STORY, expect=int(not clears))


def test_only_the_projects_own_command_closes_a_story(game):
    game.write({"production/qa/test-command.txt": "cat result.log\r\n"})
    assert "not the command from production/qa/test-command.txt" in game.test()
    assert game.refused() == ["EVIDENCE_MISSING"]
    game.run("receipt", "test", STORY, expect=1)
    game.test()
    assert game.refused() == ["TESTS_FAILED"]
    game.write({"result.log": "5 passed"})
    game.run("receipt", "test", STORY)
    game.test()
    assert "(5 passed, 0 skipped; ran: cat result.log)" in game.close()


def test_another_command_does_not_undo_the_engines_crash(game):
    game.write({"ProjectSettings/ProjectVersion.txt": ""})
    game.run("receipt", "test", STORY, env={"UNITY": "false"}, expect=1)
    game.test()
    assert game.refused() == ["TESTS_FAILED"]


def test_failed_tests_that_never_ran_again_are_named(game):
    game.test("echo 1 failed", expect=1)
    game.write({"src/wind.gd": "changed"})
    game.test()
    assert "TESTS_FAILED (advisory): `echo 1 failed` failed on an earlier build" in game.close()


@pytest.mark.parametrize("kind", ["Logic", "Integration"])
def test_the_test_that_a_story_names_must_exist(game, kind):
    other = {"Logic": "Integration", "Integration": "Logic"}[kind]
    named = f"- {kind}: `tests/unit/sea/wind_test.gd`\n- {other}: `tests/other_test.gd`\n"
    game.write({STORY: story(kind) + named, "tests/other_test.gd": ""})
    game.test()
    assert game.refused() == ["EVIDENCE_MISSING"]
    for name, advised in [("tests/unit/sea/gust_test.gd", True), ("src/tests/wind_test.gd", False)]:
        game.write({name: ""})
        game.test()
        assert ("EVIDENCE_MISSING (advisory)" in game.run("close", "--check", STORY)) == advised


def test_both_places_that_state_a_type_count(game):
    game.write({STORY: story("Config/Data") + "**Story Type**: Logic\n"})
    assert game.refused() == ["EVIDENCE_MISSING"]


def test_a_closure_does_not_outlast_work_on_the_reopened_story(game):
    def listed():
        return STORY in game.run("status")

    game.test()
    game.close()
    game.test()
    assert not listed()
    game.write({STORY: story(), "src/wind.gd": "changed"})
    game.test("cat result.log", expect=1)
    game.write({STORY: story(status="Complete"), "result.log": "1 passed"})
    assert listed()
    assert game.refused() == ["TESTS_FAILED"]
    game.test("cat result.log")
    game.close()
    assert not listed()


def test_another_storys_closure_closes_nothing(game):
    game.run("receipt", "test", OTHER, "--", "echo 3 passed")
    game.run("close", OTHER)
    shutil.copytree(game.path / EVIDENCE / "high seas/story-002", game.path / RECEIPTS)
    game.write({STORY: story(status="Complete")})
    assert game.refused() == ["EVIDENCE_MISSING"]


@pytest.mark.parametrize("flag", ["--playtest", "--walkthrough", "--smoke"])
def test_a_report_from_before_the_last_change_is_refused(game, flag):
    game.write({"production/qa/report.md": "Verdict: PASS\n"})
    os.utime(game.path / "production/qa/report.md", (1e9, 1e9))
    assert "older than the last change to src/wind.gd" in game.review(flag, "production/qa/report.md", expect=1)


JUNIT = """<?xml version="1.0" encoding="UTF-8" ?>
<testsuites tests="3" failures="9"><testsuite name="wind">
  <testcase name="a" status="pass"><system-out><![CDATA[<failure> in a log]]></system-out></testcase>
  <testcase name="b"/>
  <testcase name="c">
    {}
  </testcase>
</testsuite></testsuites>"""
NUNIT = """<test-run id="2" result="{0}"><test-suite type="Assembly">
  <test-case id="1" result="Passed" /><test-case id="2" result="Passed" /><test-case id="3" result="{0}"></test-case>
</test-suite></test-run>"""
UNREAL = '\ufeff{{"succeeded": 1, "succeededWithWarnings": 1, "failed": {}, "notRun": {}, "inProcess": 0}}'
GODOT_REPORTS = (JUNIT.format("<skipped/>"), JUNIT.format("<failure>a</failure><failure>b</failure>"), "<testsuites/>")
# Each stand-in writes its report where the engine's own option says.
ENGINES = {
    "gdunit4": (
        ["project.godot", "addons/gdUnit4/bin/GdUnitCmdTool.gd"],
        '[ "$last" = -rd ] && to=${word#res://}/report_1/results.xml',
        GODOT_REPORTS,
    ),
    "gut": (
        ["src/project.godot", "src/addons/gut/gut_cmdln.gd"],
        '[ "${word%%=*}" = -gjunit_xml_file ] && to=${word#*=}',
        GODOT_REPORTS,
    ),
    "unity": (
        ["ProjectSettings/ProjectVersion.txt"],
        '[ "$last" = -testResults ] && to=$word',
        (NUNIT.format("Skipped"), NUNIT.format("Failed"), '<test-run result="Passed" total="0"></test-run>'),
    ),
    "unreal": (
        ["Sea's End.uproject"],
        '[ "${word%%=*}" = -ReportExportPath ] && to=${word#*=}/index.json',
        (UNREAL.format(0, 1), UNREAL.format(1, 0), '{"succeeded": 0, "failed": 0}'),
    ),
}


@pytest.mark.parametrize("name", ENGINES)
def test_a_preset_reads_the_engines_report(world, game, name):
    files, find_report, (passing, failing, empty) = ENGINES[name]
    game.write(dict.fromkeys(files, ""))
    program = f"""#!/bin/sh
        for word; do {find_report}; last=$word; done
        echo 9 passed
        [ -z "$to" ] || [ -z "$REPORT" ] || {{ mkdir -p "${{to%/*}}" && printf %s "$REPORT" >"$to"; }}"""
    engine = world.write({"an engine": program}) / "an engine"

    def run(report):
        env = {"GODOT": engine, "UNITY": engine, "UE_EDITOR_PATH": engine, "REPORT": report}
        game.run("receipt", "test", STORY, env=env, expect=int(report != passing))
        return game.counts()

    assert run(failing) == ("failed", 2, 1, 0)
    assert run(empty) == ("empty", 0, 0, 0)
    assert run(passing) == ("passed", 2, 0, 1)
    assert run("") == ("empty", None, None, None)
    assert run(passing[:-20])[0] != "passed"
    missing = dict.fromkeys(["GODOT", "UNITY", "UE_EDITOR_PATH"], "no-engine")
    assert "cannot find no-engine" in game.run("receipt", "test", STORY, env=missing, expect=2)


@pytest.mark.parametrize("kind", ["Visual/Feel", "UI", "Config/Data", ""])
def test_advisory_evidence_is_named_and_does_not_block(game, kind):
    game.write({STORY: story(kind)})
    assert "EVIDENCE_MISSING (advisory)" in game.close()
    assert game.receipt("closure")["advisories"]


@pytest.mark.parametrize("kind", ["Integration", "UI + Logic", "Logc"])
def test_blocking_types_and_unknown_ones_need_evidence(game, kind):
    game.write({STORY: story(kind)})
    assert game.refused() == ["EVIDENCE_MISSING"]


@pytest.mark.parametrize(
    ("kind", "flag"), [("Integration", "--playtest"), ("UI", "--walkthrough"), ("Config/Data", "--smoke")]
)
def test_a_document_is_evidence_once_it_is_signed(game, kind, flag):
    report = "production/qa/report.md"
    game.write({STORY: story(kind), report: "### Verdict: PASS\n| QA | Ada | | [ ] Approved |\n"})
    game.review(flag, report)
    assert "SIGNOFF_INCOMPLETE" in game.run("close", "--check", STORY, expect=int(kind == "Integration"))
    game.write({report: "### Verdict: PASS\n| QA | Ada | | [x] Approved |\n"})
    game.review(flag, report)
    game.close()
    assert game.receipt("closure")["advisories"] == []


@pytest.mark.parametrize("verdict", ["FAIL", "[PASS | PASS WITH WARNINGS | FAIL]"])
def test_a_smoke_report_must_say_pass(game, verdict):
    game.write({"docs/smoke.md": f"### Verdict: {verdict}\n"})
    assert "Verdict: PASS" in game.review("--smoke", "docs/smoke.md", expect=1)


def test_the_levels_are_those_of_the_real_table(ccgs_full, game):
    table = (ccgs_full / ".claude/docs/coding-standards.md").read_text()
    game.write({STORY: story("Logic, Integration, Visual/Feel, UI, Config/Data")})
    built_in = game.run("close", STORY, expect=1)
    game.write({".codex/docs/coding-standards.md": table})
    assert game.run("close", STORY, expect=1) == built_in
    game.write({".codex/docs/coding-standards.md": table.replace("ADVISORY", "BLOCKING")})
    assert len(game.refused()) == 6


def test_a_screenshot_and_its_sign_off_are_of_one_build(game):
    table = "| **Visual/Feel** (VFX) | Screenshot | here | BLOCKING |\r\n"
    game.write({STORY: story("Visual/Feel"), ".codex/docs/coding-standards.md": table, SHOT: PNG})
    game.run("receipt", "screenshot", STORY, SHOT)
    assert game.refused() == ["SIGNOFF_INCOMPLETE"]
    game.write({"src/wind.gd": "changed", SHOT: PNG + b"2"})
    game.review()
    assert game.refused() == ["BUILD_MISMATCH", "RECEIPT_STALE"]
    game.run("receipt", "screenshot", STORY, SHOT)
    assert "Reviewer: Ada (human), approved" in game.close()


def test_an_image_serves_one_story_and_one_build(game):
    def record(path=SHOT, of=STORY, expect=1):
        return game.run("receipt", "screenshot", of, path, expect=expect)

    game.write({"src/art.png": PNG + b"art", SHOT: PNG, "docs/copy.png": PNG, "docs/old.png": PNG + b"old"})
    record(expect=0)
    assert game.receipt("screenshot")["image_sha256"] == hashlib.sha256(PNG).hexdigest()
    assert "Already recorded" in record(expect=0)
    assert f"already serves {STORY}" in record("docs/copy.png", of=OTHER)
    assert "part of the build" in record("src/art.png", expect=2)
    assert "not an image" in record(OTHER, expect=2)
    os.utime(game.path / "docs/old.png", (1e9, 1e9))
    assert "older than the last change" in record("docs/old.png")
    for original in ("docs/old.png", "src/art.png"):
        shutil.copyfile(game.path / original, game.path / EVIDENCE / "new.png")
        assert f"a copy of {original}" in record(f"{EVIDENCE}/new.png")
    game.write({"src/wind.gd": "changed"})
    assert "BUILD_MISMATCH: this image was recorded for an earlier build" in record()


def test_an_objection_stands_until_its_reviewer_withdraws_it(game):
    game.review(verdict="CHANGES REQUIRED")
    game.write({"src/wind.gd": "changed"})
    game.test()
    game.review(by="Bo")
    assert game.refused() == ["SIGNOFF_INCOMPLETE"]
    game.review("--fail", "Calm")
    assert game.refused() == ["SIGNOFF_INCOMPLETE"]
    game.file("review").write_text(game.file("review").read_text().replace('"fail"', '"pass"'))
    assert "EVIDENCE_MISSING" in game.refused()
    game.review("--fail", "Calm", verdict="concerns")
    assert "Ada has concerns" in game.close()


def test_a_solo_review_says_that_it_was_not_independent(game):
    game.write({"production/review-mode.txt": "Solo\r\n"})
    game.test()
    game.review("--skip", '"$(x)"')
    assert game.receipt("review")["independent"] is False
    assert game.receipt("review")["checklist"][1] == {"item": '"$(x)"', "result": "skip"}
    assert "no independent review" in game.close()


def test_an_asset_is_verified_against_its_newest_receipt(game):
    words = [
        "asset",
        STORY,
        "art/sail.png",
        "--model",
        "m",
        "--prompt",
        "A sail",
        "--licence",
        "CC0",
        "--approver",
        "Ada",
    ]
    game.write({"art/sail.png": PNG})
    game.run("receipt", *words)
    assert game.receipt("asset")["prompt_sha256"] == hashlib.sha256(b"A sail").hexdigest()
    game.write({"art/sail.png": PNG + b"2"})
    assert "art/sail.png, which has changed" in game.run("verify", expect=1)
    game.run("receipt", *words)
    assert "Receipts checked: 2. Faults: 0" in game.run("verify")


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        (lambda path: path.write_text(path.read_text().replace('"passed": 3', '"passed": 4')), "was edited"),
        (lambda path: path.write_text(path.read_text()[:50]), "not a readable receipt"),
        (lambda path: path.write_text(""), "not a readable receipt"),
        (lambda path: path.write_text('{"format": 2}'), "needs a newer studio kit"),
        (lambda path: path.with_name("0001-test-output.txt").unlink(), "which is missing"),
    ],
)
def test_a_damaged_receipt_is_found_and_is_not_evidence(game, damage, fault):
    game.test()
    damage(game.file("test"))
    assert fault in game.run("verify", subdir="src", expect=1)
    assert game.refused() == ["EVIDENCE_MISSING"]
    game.test()
    game.close()


def test_a_receipt_copied_from_another_story_is_not_evidence(game):
    game.run("receipt", "test", OTHER, "--", "echo", "3", "passed")
    shutil.copytree(game.path / EVIDENCE / "high seas/story-002", game.path / RECEIPTS)
    assert game.refused() == ["EVIDENCE_MISSING"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["close", "nothing.md"], "there is no story at nothing.md"),
        (["close", "src/wind.gd"], "has no status"),
        (["close", "docs/wide.md"], "is not UTF-8"),
        (["receipt", "test", STORY], "no test command"),
        (["receipt", "test", STORY, "--"], "needs a value after --"),
        (["receipt", "test", STORY, "--preset", "doom"], "use godot, unity"),
        (
            ["receipt", "review", STORY, "--reviewer", "Ada", "--model", "m", "--verdict", "approved"],
            "needs a checklist",
        ),
        (["receipt", "asset", STORY, "src/wind.gd", "--model", "m", "--prompt", "p"], "needs --licence"),
    ],
)
def test_a_bad_call_says_why_and_writes_nothing(world, game, words, cause):
    game.write({"docs/wide.md": story().encode("utf-16")})
    before = world.snapshot()
    assert cause in game.run(*words, expect=2)
    assert world.snapshot() == before


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_receipts_of_format_1_are_still_read(world, newline):
    game = Game(world)
    shutil.rmtree(game.path)
    shutil.copytree(SAMPLES, game.path)
    receipts = list(game.path.glob(f"{EVIDENCE}/*/*/*.json"))
    assert {json.loads(path.read_text())["kind"] for path in receipts} == {
        "test",
        "screenshot",
        "review",
        "asset",
        "closure",
    }
    for path in [*receipts, *game.path.rglob("*-output.txt")]:
        path.write_bytes(path.read_bytes().replace(b"\n", newline))
    assert "Receipts checked: 5. Faults: 0" in game.run("verify")

    wind = game.path / "production/epics/sailing/story-001-wind.md"
    wind.write_text(wind.read_text().replace("Complete", "Ready"))
    assert "advisory" not in game.run("close", wind)


@pytest.mark.parametrize("layout", ["loose", "plugin"])
def test_the_workflows_commands_run(world, game, layout):
    workflow = yaml.safe_load((KIT / "skills/close-story/templates/receipts.yml").read_text())
    if layout == "loose":
        shutil.copytree(exported_kit(world), game.path, dirs_exist_ok=True)
    else:
        world.run("build", "builtin:studio-kit")
        for folder in ("skills/close-story", "hooks"):
            shutil.copytree(world.path / "dist/plugins/studio-kit" / folder, game.path / "tools/studio-kit" / folder)
        workflow["env"]["KIT"] = "tools/studio-kit/skills"
    steps = workflow["jobs"]["receipts"]["steps"]
    script = "\n".join(step["run"] for step in steps if "$KIT" in step.get("run", ""))
    for result, status in [("1 passed", 0), ("1 failed", 1)]:
        game.write({"production/qa/test-command.txt": f"echo {result}"})
        world.exec("bash", "-ec", script, cwd=game.path, env=workflow["env"], expect=status)
    assert len(list((game.path / steps[-1]["with"]["path"]).glob("*-test.json"))) == 2


@pytest.mark.parametrize("mode", [0o755, 0o644], ids=["executable", "committed-on-windows"])
def test_a_story_closes_inside_the_sandbox_of_codex(world, codex, game, mode):
    world.git_init(game.path)
    game.write({"src/wind.gd": "uncommitted"})
    outside = game.run("build-id").strip()
    scripts = kit_script(world, "close").parent
    for runner in exported_kit(world).rglob("ccgs-hook-*"):
        runner.chmod(mode)
    calls = [
        shell(f"bash '{scripts}/receipt.sh' test '{STORY}' -- echo 1 passed && bash '{scripts}/close.sh' '{STORY}'")
    ]
    codex.session(game.path, calls=calls)
    assert game.receipt("closure")["build"] == outside
    assert (game.path / STORY).read_text() == story(status="Complete")
