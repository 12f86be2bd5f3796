"""review-pr turns the findings of a code review into a review receipt."""

import json
import os
from http.server import BaseHTTPRequestHandler
from socketserver import UnixStreamServer
from threading import Thread
from urllib.parse import parse_qs

import pytest

from harness.kit import STORY, Game, settings
from harness.model import ExecModel, answer

CODEX = "chatgpt-codex-connector[bot]"
SAVED = "production/qa/reviews/wind.txt"


@pytest.fixture
def game(world):
    made = Game(world)
    made.write(settings("modes:\n  review_mode: full"))
    world.git_init(made.path)
    return made


def head(game):
    return game.world.git(game.path, "rev-parse", "HEAD").stdout.strip()


def item(hour, body, by=CODEX, **keys):
    return {"user": {"login": by}, "created_at": f"2026-03-01T{hour:02}:00:00Z", "body": body, **keys}


def comment(hour, commit, priority, **keys):
    badge = f"![P{priority} Badge](https://img.invalid/P{priority})"
    body = f"**<sub><sub>{badge}</sub></sub>  Clamp [the] gust**\n\nIt grows."
    return item(hour, body, original_commit_id=commit, path="src/wind.gd", original_line=1, **keys)


def clean(hour, commit):
    return item(hour, f"Codex Review: Didn't find any major issues.\n\n**Reviewed commit:** `{commit[:10]}`")


class GitHub(BaseHTTPRequestHandler):
    """Serves a page for each item of pull request 7. It takes no other method, so nothing can be posted."""

    def do_GET(self):
        path, _, query = self.path.partition("?")
        items = self.server.lists.get(path.removeprefix("/repos/sea/game/"))
        if items is None:
            self.send_error(404)
            return
        page = int(parse_qs(query).get("page", [0])[0])
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        if page + 1 < len(items):
            self.send_header("Link", f'<https://api.github.com{path}?page={page + 1}>; rel="next"')
        self.end_headers()
        self.wfile.write(json.dumps(items[page : page + 1]).encode())

    def log_message(self, *_):
        pass


def from_github(game, reviews=(), comments=(), talk=(), *more, number="7", **options):
    """The real gh sends every request to our socket, for a user who forces colour."""
    name = f"github-{os.getpid()}"
    folder = game.world.write({"config.yml": f'http_unix_socket: "@{name}"\n'}, "gh")
    env = {"GH_CONFIG_DIR": str(folder), "GH_REPO": "sea/game", "GH_TOKEN": "none", "CLICOLOR_FORCE": "1"}
    with UnixStreamServer(f"\0{name}", GitHub) as server:
        server.lists = {"pulls/7/reviews": reviews, "pulls/7/comments": comments, "issues/7/comments": talk}
        Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            return game.run("findings", STORY, "--pr", number, *more, env=env, **options)
        finally:
            server.shutdown()


def test_a_serious_finding_blocks_until_codex_has_reviewed_the_fix(world, game):
    first = head(game)
    found = [comment(1, first, 1), comment(2, first, 0, by="stranger"), comment(3, first, 0, in_reply_to_id=1)]
    from_github(game, [item(1, "Codex Review", commit_id=first, state="COMMENTED")], found)
    assert [one["item"] for one in game.receipt("review")["checklist"]][1:] == ["P1: Clamp [the] gust (src/wind.gd:1)"]
    assert "SIGNOFF_INCOMPLETE" in game.refused()

    game.write({"src/wind.gd": "fixed"})
    assert "src/wind.gd differs" in from_github(game, [], found, expect=1)
    world.git_init(game.path)
    from_github(game, [], found, [clean(4, head(game))])
    assert "Reviewer: chatgpt-codex-connector (Codex), approved" in game.close()


def test_a_small_finding_is_noted_in_the_closure(game):
    from_github(game, [], [comment(1, head(game), 2)])
    assert "has concerns" in game.close()


@pytest.mark.parametrize(
    ("state", "verdict"), [("APPROVED", "approved"), ("COMMENTED", "concerns"), ("CHANGES_REQUESTED", "rejected")]
)
def test_a_persons_review_keeps_its_state(game, state, verdict):
    from_github(game, [item(1, "Seen.", by="Ada", commit_id=head(game), state=state)], [], [], "--reviewer", "ada")
    assert (game.receipt("review")["verdict"], game.receipt("review")["model"]) == (verdict, "human")


def test_no_review_and_a_review_of_an_unknown_commit_give_no_receipt(world, game):
    assert "no review by" in from_github(game, [], [], [item(1, "You have reached your limit.")], expect=2)
    assert "this clone lacks" in from_github(game, [], [], [clean(1, "f" * 40)], expect=1)
    assert "cannot read pull request 8" in from_github(game, number="8", expect=2)
    assert not (game.path / "production/qa").exists()


def test_what_gh_saved_is_read_like_its_answer(game):
    game.write({SAVED: json.dumps([clean(1, head(game))], indent=2).encode("utf-16")})
    assert "approved, with 0 findings" in game.run("findings", STORY, "--file", SAVED)
    game.write({SAVED: json.dumps([clean(1, head(game))])[:-5]})
    assert "not a whole list" in game.run("findings", STORY, "--file", SAVED, expect=2)


def review_by_codex(codex, game, findings, **more):
    place = {"absolute_file_path": str(game.path / "src/wind.gd"), "line_range": {"start": 1, "end": 1}}
    rows = [
        {"title": title, "body": "It grows.", "confidence_score": 1, "code_location": place, **more}
        for title in findings
    ]
    verdict = {
        "findings": rows,
        "overall_correctness": "",
        "overall_explanation": "Read.",
        "overall_confidence_score": 1,
    }
    with ExecModel([answer(json.dumps(verdict))]) as model:
        flags = [word for setting in model.settings for word in ("-c", setting)]
        game.write({SAVED: codex.cli(*flags, "review", "--uncommitted", cwd=game.path).stdout})


def test_the_real_output_of_a_local_review_is_read(codex, game):
    review_by_codex(codex, game, ["[P0] It lacks a key"])
    assert "rejected, with 1 finding" in game.run("findings", STORY, "--file", SAVED)
    review_by_codex(codex, game, ["[P1] Clamp the gust", "[P3] Name it"], priority=1)
    assert "rejected, with 2 findings" in game.run("findings", STORY, "--file", SAVED)
    assert game.receipt("review")["checklist"][1]["item"] == "P1: Clamp the gust — src/wind.gd:1-1"

    review_by_codex(codex, game, [])
    assert "--no-findings" in game.run("findings", STORY, "--file", SAVED, expect=2)
    game.run("findings", STORY, "--file", SAVED, "--no-findings")
    game.run("close", "--check", STORY)
    os.utime(game.path / SAVED, (1e9, 1e9))
    assert "older than the last change" in game.run("findings", STORY, "--file", SAVED, "--no-findings", expect=1)
