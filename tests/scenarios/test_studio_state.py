"""The studio's state as the model and the user get it: run cards, the MCP server and the board."""

import json
import shutil

import pytest

from harness import REPO, shell, tool
from harness.hooks import LAYOUTS, deliver
from harness.kit import OTHER, PNG, SHOT, STORY, Game, exported_kit, settings, story

STUDIO = REPO / "tests/fixtures/ccgs-1.3"
STANDARD = settings("project:\n  stage: Production\nmodes:\n  rigor: standard")


@pytest.fixture
def game(world):
    made = Game(world)
    made.write(STANDARD)
    return made


def card(game, skill, *more):
    return game.run("status", "--card", skill, *more)


@pytest.mark.parametrize(
    ("rigor", "evidence", "reviewers", "panel"),
    [
        ("minimal", "nothing, since tests are waived", "no independent review", "none. Spawn no director"),
        ("standard", "a passing test run, or it stays open", "asks the user", "spawn technical-director and producer"),
        ("full", "a passing test run, or it stays open", "lead-programmer", "spawn creative-director"),
    ],
)
def test_a_card_has_the_one_path_that_applies(game, rigor, evidence, reviewers, panel):
    game.write(settings(f"project:\n  stage: Polish\nmodes:\n  rigor: {rigor}"))
    text = card(game, "story-done", STORY)
    for part in (f"rigor {rigor} (from project.yaml)", f"Evidence for Logic: {evidence}", reviewers, "close.sh STORY"):
        assert part in text
    assert "UI" not in text
    assert panel in card(game, "gate-check")
    assert "Polish to Release" in card(game, "gate-check")


def test_a_card_finds_the_story_in_hand(game):
    assert "no one story is named yet" in card(game, "dev-story")
    assert OTHER in card(game, "dev-story", "story-002")
    game.write({OTHER: story(status="Ready")})
    assert STORY in card(game, "dev-story")
    assert "there is no story" in game.run("status", "--card", "dev-story", "story-003.md", expect=2)


def test_a_card_takes_no_other_story_for_the_one_that_is_named(game):
    naval, land = "production/epics/naval-combat/story-002.md", "production/epics/combat/story-002.md"
    game.write({naval: story(status="Ready"), land: story(status="Ready"), OTHER: story(status="Ready")})
    launcher = exported_kit(game.world) / ".codex/hooks/studio-kit-adapter/run.sh"

    def card_for(words):
        payload = json.dumps({"cwd": str(game.path), "turn_id": words, "prompt": f"$dev-story {words}"})
        options = ["--pack", "studio-kit", "--layout", "loose", "--event", "UserPromptSubmit", "--studio"]
        return game.world.exec("sh", launcher, *options, stdin=payload, cwd=game.path).stdout

    assert naval in card_for(naval)
    for words in ("hud story-002", "production/epics/hud/story-001.md"):
        assert "no one story is named" in card_for(words)


def test_the_longest_card_has_at_most_2_kb_and_keeps_its_command(game):
    long = "production/epics/" + "é" * 100 + "/story-003.md"
    wrong = "".join(f"    {kind}: {'ü' * 300}\n" for kind in ("logic", "integration", "visual", "ui", "config"))
    game.write(settings(f"modes:\n  rigor: full\ncommands:\n  test: {'ß' * 900}\ntesting:\n  strict:\n{wrong}"))
    game.write({long: story("Logic, Integration, Visual/Feel, UI, Config/Data", "In Progress " + "ö" * 300)})
    for skill in ("dev-story", "gate-check"):
        assert len(card(game, skill, long).encode()) <= 2000
        assert "\nClose" in card(game, skill, long)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_in_codex_a_skill_starts_with_its_card_and_story_done_closes_through_ours(world, codex, game, layout):
    world.env["CI"] = "1"
    game.write({"production/gates.json": '{"story_closure": "enforce"}'})
    world.git_init(game.path)
    installed = deliver(world, layout, shutil.copytree(STUDIO, world.path / "studio"), game.path)
    skills = game.path / ".agents/skills" if layout == "loose" else installed / "skills"
    calls = [
        shell(f"cat '{skills}/story-done/SKILL.md' '{skills}/gate-check/SKILL.md'"),
        shell(f"bash .codex/scripts/md-section.sh set-field '{OTHER}' Status Complete"),
    ]
    prompt = f"${'' if layout == 'loose' else 'ccgs:'}story-done {OTHER} --review solo"
    session = codex.session(game.path, prompt=prompt, calls=calls).assert_clean()

    closing, gate = [text for text in session.hook_context if text.startswith("Run card")]
    assert f"{OTHER} (In Progress)" in closing
    assert "review mode solo (from --review)" in closing
    assert gate.startswith("Run card for gate-check")
    assert sum(text.count("Review mode: ") for text in session.hook_context) == 1
    (page,) = session.injected_skills
    assert "close-story" in page["body"]
    assert "Status Complete" not in page["body"]
    assert "story gate refuses" in session.tool_outputs[1]
    command = closing.split("only with: ")[1].splitlines()[0].replace("STORY", f"'{OTHER}'")
    assert "EVIDENCE_MISSING" in world.exec("bash", "-c", command, cwd=game.path, expect=1).stdout


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("layout", LAYOUTS)
def test_codex_lists_the_server_and_calls_it(world, codex, game, layout):
    world.git_init(game.path)
    deliver(world, layout, "builtin:studio-kit", game.path)
    game.test()
    calls = [
        tool("list_mcp_resources"),
        tool("read_mcp_resource", server="studio-state", uri="studio://status"),
        *(tool(name, "mcp__studio_state") for name in ("status", "next_step", "stories")),
        tool("run_card", "mcp__studio_state", skill="dev-story", story=OTHER),
    ]
    # Codex's own folder is not the session's.
    session = codex.session(game.path, subdir="src", calls=calls, env={"PWD": str(world.home)}).assert_clean()
    listed, resource, status, step, stories, run_card = session.tool_outputs
    assert "studio://status" in listed
    assert "Rigor: standard (from project.yaml)" in resource
    assert "Stage: Production (from project.yaml)" in status
    assert f"Finish the story {STORY}" in step
    assert "In Progress: can be closed" in stories
    assert "0001 test: 3 passed" in stories
    assert "close-story/scripts" in run_card


def ask(game, *requests):
    lines = [text if isinstance(text, str) else json.dumps({"jsonrpc": "2.0", "id": 1, **text}) for text in requests]
    launcher = exported_kit(game.world) / ".codex/hooks/studio-kit-adapter/studio.sh"
    said = game.world.exec("sh", launcher, "serve", cwd=game.path, stdin="\n".join(lines)).stdout
    return [json.loads(line) for line in said.splitlines()]


def call(name, **arguments):
    return {"method": "tools/call", "params": {"name": name, "arguments": arguments}}


def test_the_server_reads_only_the_project_and_writes_nothing(world, game):
    secret = "<!-- STATUS -->\nTask: SECRET\n<!-- /STATUS -->\nStatus: SECRET\n"
    outside = world.write({"active.md": secret, "evidence/story.md": secret}, "outside")
    game.write({".env": "SECRET\n"})
    for name, target in [("session-state", outside), ("epics/far", outside), ("review-mode.txt", "../.env")]:
        (game.path / "production" / name).symlink_to(target)
    assert "SECRET" in game.run("status")
    before = world.snapshot()
    answers = ask(
        game,
        call("status"),
        call("next_step"),
        call("stories", closed=True),
        call("run_card", skill="dev-story", story="../outside/active.md"),
    )
    assert "SECRET" not in json.dumps(answers)
    assert [answer["result"]["isError"] for answer in answers] == [False, False, False, True]
    assert world.snapshot() == before


def test_the_server_answers_a_wrong_request_and_goes_on(game):
    read = {"method": "resources/read", "params": {"uri": "file:///etc/passwd"}}
    *errors, tools = ask(
        game,
        "{",
        '{"method": "notifications/initialized"}',
        "[]",
        {"method": "nothing"},
        call("write"),
        read,
        {"method": "tools/list"},
    )
    assert [answer["error"]["code"] for answer in errors] == [-32700, -32601, -32602, -32002]
    assert [one["annotations"]["readOnlyHint"] for one in tools["result"]["tools"]] == [True] * 4


def test_the_server_gives_many_stories_in_parts(game):
    game.write({f"production/epics/old/story-{n:03}.md": story(status="Done") for n in range(60)})
    texts = [
        one["result"]["content"][0]["text"]
        for one in ask(
            game, call("stories"), call("stories", closed=True), call("stories", closed=True, match="OLD/story-05")
        )
    ]
    assert [text.count("\nproduction/epics/") for text in texts] == [2, 50, 10]
    assert "first 50" in texts[1]


def test_the_board_shows_the_same_facts_and_keeps_text_as_text(game, browser):
    hostile = '<img src=x onerror="document.title=1"> & {}'
    picture = (
        REPO / "docs/example/closed/production/qa/evidence/coast/story-001-beam/0002-screenshot.png"
    ).read_bytes()
    game.write({SHOT: picture, STORY: story("UI").replace("Café", hostile), OTHER: story(status="Blocked")})
    game.write({f"production/epics/old/story-{n:03}.md": story(status="Done") for n in range(12)})
    game.run("receipt", "screenshot", STORY, SHOT, "--shows", hostile)
    game.run("status", "--html", subdir="src")
    board = game.path / "production/studio-board.html"
    assert str(game.world.root) not in board.read_text()
    for width in (1280, 390):
        page = browser.open(board.as_uri(), width=width)
        assert page.each("[aria-current]") == ["Production"]
        assert page.each(".columns h2") == ["To do 0", "Under way 1", "Blocked 1", "Closed 12"]
        assert page.each("h3")[0] == hostile
        assert page.each("img", "e.naturalWidth") == [640]
        assert page.js("document.documentElement.scrollWidth") == width
        assert [one["request"]["url"][:5] for one in page.reported("Network.requestWillBeSent")] == ["file:", "data:"]


def test_the_board_replaces_only_a_board(game):
    game.write({"mine.html": "Mine", SHOT: PNG})
    assert "is not a board" in game.run("status", "--html", "mine.html", expect=2)
    assert (game.path / "mine.html").read_text() == "Mine"
    for _ in range(2):
        game.run("status", "--html", "docs/board.html")
