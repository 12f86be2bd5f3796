"""`ccgs-pack test --live`, with the real Codex and a scripted model. It shows nothing of what a real model does."""

import base64
import json
import re
import signal
import socket
import subprocess
import threading
import tomllib
from contextlib import contextmanager

import pytest

from harness import REPO
from harness.browser import Browser
from harness.hooks import RUNNER
from harness.model import ExecModel, add_file, answer, from_script, shell, spawn, tool
from harness.world import TIMEOUT, snapshot

GUARD = "if grep -q forbidden; then echo 'Not that one.' >&2; exit 2; fi\n"
WAIT = tool("wait_agent", "collaboration", timeout_ms=60000)
WRITES = 'sandbox = "workspace-write"\n'
ASKS = 'prompt = "Hello."\nexpect.asks = true\n'
LOOSE = ("--layout", "loose")


def studio(world, scenarios):
    commands = {"SessionStart": "echo The tide is high.", "PreToolUse": "bash .claude/hooks/guard.sh"}
    hooks = {event: [{"hooks": [{"type": "command", "command": command}]}] for event, command in commands.items()}
    files = {
        "ccgs-pack.toml": '[pack]\nname = "studio"\n',
        ".claude/settings.json": json.dumps({"hooks": hooks}),
        ".claude/hooks/guard.sh": GUARD,
        ".claude/skills/note/SKILL.md": "---\ndescription: Keeps a note.\n---\nAsk, then write the note.\n",
        ".claude/agents/scribe.md": "---\nname: scribe\ndescription: Writes.\n---\nYou write.\n",
    }
    world.write(files | {f"ccgs-pack-tests/{name}.toml": text for name, text in scenarios.items()}, "studio")


def configure(world, url, top="", provider=""):
    table = f'name = "own"\nbase_url = "{url}"\nrequest_max_retries = 0\nstream_max_retries = 0\n{provider}'
    world.write({world.codex_home / "config.toml": f'model_provider = "own"\n{top}\n[model_providers.own]\n{table}'})


@contextmanager
def own_model(world, *scripts, **config):
    with ExecModel(*scripts) as model:
        configure(world, model.url, **config)
        yield model


def live(world, *args, source="studio", **options):
    return world.json("test", source, "--live", *args, **options)["result"]


def costing(tokens, call):
    return {**call, "tokens": tokens}


def events(agent, kind):
    return [event for event in agent["events"] if event["kind"] == kind]


def test_a_prompt_runs_in_both_layouts_with_the_skill_the_hooks_and_a_subagent(world):
    expected = 'expect.spawned = "scribe"\nexpect.command = "echo inner"\nexpect.answer = "ALL NOTED"\n'
    studio(world, {"note": f'prompt = "$note the wind, for $5"\n{expected}'})
    helper = spawn("scribe", fork_turns="all", calls=[costing(200, from_script(shell("echo inner")))])
    script = [costing(1000, shell("echo forbidden")), helper, WAIT, costing(30, answer("All noted."))]
    with own_model(world, script, top='model = "gpt-6-luna"') as model:
        result = live(world)
    assert (result["passed"], result["total"], result["tokens"]["total"]) == (2, 2, 2460)
    for run, session, call in zip(result["runs"], model.sessions, ["note", "studio:note"], strict=True):
        assert any("Ask, then write the note." in text for text in session.messages("user"))
        (turn,) = run["turns"]
        main, scribe = turn["agents"]
        assert turn["prompt"] == f"${call} the wind, for $5"
        assert [event["subject"] for event in events(main, "skill")] == [call]
        assert "The tide is high." in events(main, "hook")[0]["text"]
        assert "Not that one" in events(main, "call")[0]["text"]
        assert {"event": "PreToolUse", "status": "blocked", "count": 1} in turn["hooks"]
        assert (main["model"], main["tokens"]["total"], scribe["tokens"]["total"]) == ("gpt-6-luna", 1030, 200)
        assert (scribe["role"], [event["kind"] for event in scribe["events"]]) == ("scribe", ["command", "message"])


def test_it_warns_first_then_prints_the_pass_rate_time_and_tokens(world):
    studio(world, {"asks": ASKS, "offline": '[[step]]\nrun = "false"\nexpect.exit = 0\n'})
    with own_model(world, [costing(1200, answer("Shall I?"))], [costing(50, answer("Done."))]) as model:
        outcome = world.run("test", "studio", "--live", *LOOSE, "--repeat", "3", "--model", "gpt-6.2-sol", expect=1)
    assert outcome.stderr.startswith("This will spend tokens: 3 runs of Codex with your own login and model.")
    assert "asks.toml:2: error[scenario-failed]: the answer asks the user nothing (loose)" in outcome.stderr
    assert re.sub(r"\d+\.\d s", "T", outcome.stdout).splitlines() == [
        "pass   loose   studio: asks (T, 1,200 tokens)",
        "FAIL   loose   studio: asks (T, 50 tokens): the answer asks the user nothing",
        "pass   loose   studio: asks (T, 1,200 tokens)",
        "studio: asks: 2 of 3 runs passed (66%); T, 2,450 tokens",
        "2 of 3 runs passed (66%); T, 2,450 tokens (2,450 input, 0 of them cached; 0 output). "
        "Follow the hint above, and run it again.",
    ]
    assert {request["model"] for request in model.requests} == {"gpt-6.2-sol"}


def test_it_is_read_only_and_declines_approvals_whatever_the_user_allows(world):
    studio(world, {"safe": 'prompt = "Go."\nexpect.missing = "*.txt"\n'})
    outside = shell("touch c.txt", sandbox_permissions="require_escalated", justification="Please.")
    script = [add_file("a.txt", "x"), shell("touch b.txt"), outside]
    with own_model(world, script, top='sandbox_mode = "danger-full-access"\napproval_policy = "on-request"') as model:
        assert live(world, *LOOSE)["runs"][0]["turns"][0]["files"] == []
    for output, cause in zip(model.main.outputs(), ["read-only", "Read-only", "policy is Never"], strict=True):
        assert cause in output


def test_a_model_that_can_write_cannot_change_its_own_hooks_and_settings(world):
    studio(world, {"safe": f'prompt = "Go."\n{WRITES}expect.exists = "a.txt"\n'})
    with own_model(world, [shell('touch a.txt "$CODEX_HOME/config.toml"')]) as model:
        live(world, *LOOSE, env={"TMPDIR": None})
    assert "config.toml': Read-only file system" in model.main.outputs()[0]


def test_the_format_sample_and_the_documented_example_hold_a_conversation(world):
    sample = (REPO / "tests/fixtures/formats/scenario-1-prompt.toml").read_text()
    example = re.search(r"```toml\n(prompt.*?)```", (REPO / "docs/checking.md").read_text(), re.DOTALL)[1]
    studio(world, {"example": example, "windows": "\ufeff" + sample.replace("\n", "\r\n")})
    question = tool("request_user_input_async", questions=[{"title": "Choose a file.", "options": ["wind", "sea"]}])
    script = [question, answer("Waiting."), shell("mkdir notes; cat wind.txt > notes/wind.md"), answer()]
    with own_model(world, script) as model:
        result = live(world, "--layout", "Plugin")
    assert result["passed"] == len(model.sessions) == 2
    first, second = result["runs"][1]["turns"]
    assert first["files"] == []
    assert second["files"] == [{"path": "notes/wind.md", "change": "added", "diff": "@@ -0,0 +1 @@\n+12 knots"}]


def test_each_expectation_can_fail(world):
    faults = {
        'answer = ["noted", "tide"]': "the answer lacks `tide`",
        'answer_any = ["tide", "moon"]': "the answer lacks `tide` or `moon`",
        'answer_lacks = "NOTED"': "the answer must not hold `NOTED`",
        "asks = true": "the answer asks the user nothing",
        'spawned = "scribe"': "`scribe` was not spawned",
        'command = "forbidden"': "no command that ran holds `forbidden`",
        'command_lacks = "forbidden"': "the model tried `forbidden`",
        'changed = "design"': "no file that matches `design` changed",
        'unchanged = "**"': "`a.txt` was added",
        'unchanged = "notes"': "the model tried to change `notes/b.txt`",
        'changed_only = ["*.md", "design"]': "`a.txt` was added",
    }
    studio(world, {f"{n:02}": f'prompt = "Go."\n{WRITES}expect.{line}\n' for n, line in enumerate(faults)})
    refused = [from_script(shell("echo forbidden")), from_script(add_file("notes/b.txt", "forbidden"))]
    script = [*refused, add_file("a.txt", "x"), answer("Noted.\n```\na ? b : c\n```")]
    with own_model(world, script):
        runs = live(world, *LOOSE, expect=1)["runs"]
    assert [(run["failure"]["line"], run["failure"]["message"]) for run in runs] == [(3, f) for f in faults.values()]


def test_a_failed_hook_and_a_turn_past_its_limit_fail_the_run(world):
    hang = shell("sleep 300", yield_time_ms=300000)
    broken = f'[files]\n".codex/hooks/studio-adapter/{RUNNER}" = "#!/bin/sh\\necho [broken"\n'
    studio(world, {"hook": ASKS + broken, "slow": "timeout = 8\n" + ASKS})
    with own_model(world, [answer("Yes?")], [hang]):
        runs = live(world, *LOOSE, expect=1)["runs"]
    assert [(run["judged"], run["failure"]["message"]) for run in runs] == [
        (True, "Codex marked a SessionStart hook as failed"),
        (True, "the turn passed its timeout of 8 s"),
    ]
    assert events(runs[1]["turns"][0]["agents"][0], "call")[0]["subject"] == "sleep 300"


@pytest.mark.parametrize(
    ("config", "cause", "hint"),
    [
        ({}, "error sending request", "check your login, network and model"),
        ({"provider": 'env_key = "OWN_KEY"'}, "OWN_KEY", "check your login, network and model"),
        ({"top": 'cli_auth_credentials_store = "keyring"'}, "error sending request", "login in the keyring"),
    ],
)
def test_a_model_out_of_reach_is_no_failed_expectation_and_ends_the_test(world, config, cause, hint):
    studio(world, {"asks": ASKS})
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        configure(world, f"http://127.0.0.1:{closed.getsockname()[1]}/v1", **config)
        outcome = world.run("test", "studio", "--live", expect=1)
    assert outcome.codes == ["scenario-not-judged"]
    assert cause in outcome.stderr
    assert hint in outcome.stderr
    assert outcome.stdout.startswith("ERROR  loose ")
    assert "Codex could not finish 1 run, so 1 more did not start.\nNo run was judged;" in outcome.stdout


def test_no_login_is_no_failed_expectation(world):
    studio(world, {"asks": ASKS})
    result = live(world, expect=1)
    assert (result["passed"], result["not_judged"], result["not_started"]) == (0, 1, 1)
    assert "Not logged in" in result["runs"][0]["failure"]["notes"][-1]


def test_a_subagent_whose_model_refuses_is_no_failed_expectation(world):
    studio(world, {"asks": ASKS})
    with own_model(world, [spawn("scribe", calls=[{"type": "message", "status": 401}]), WAIT, answer("Sorry.")]):
        (run,) = live(world, *LOOSE, expect=1)["runs"]
    assert not run["judged"]
    assert re.search("in the subagent `scribe`: .*401", run["failure"]["notes"][0])


def test_a_pack_without_hooks_runs_from_a_subfolder(world):
    files = {
        ".claude-plugin/plugin.json": '{"name": "plain"}',
        "skills/note/SKILL.md": "---\ndescription: Keeps a note.\n---\nAsk first.\n",
        "ccgs-pack-tests/a.toml": f'prompt = "/note it"\nstart = "src"\n{WRITES}expect.changed = "src/a.txt"\n[git]\n',
    }
    world.write(files, "studio")
    with own_model(world, [add_file("a.txt", "x")]):
        agents = [run["turns"][0]["agents"][0] for run in live(world)["runs"]]
    assert [events(agent, "skill")[0]["subject"] for agent in agents] == ["note", "plain:note"]


def test_the_users_keys_work_but_reach_no_output_and_their_home_stays_as_it_was(world):
    secrets = [
        "plain words in a login",
        "plain words in a variable",
        "plain words in a header",
        "words of another tool",
    ]
    world.write({world.codex_home / "auth.json": json.dumps({"OPENAI_API_KEY": secrets[0]})})
    world.write({".agents/skills/mine/SKILL.md": "---\nname: mine\ndescription: Mine.\n---\n"}, world.home)
    world.write({"AGENTS.md": "Speak like a pirate.\n"}, world.codex_home)
    studio(world, {"asks": ASKS})
    provider = f'env_key = "OWN_KEY"\nhttp_headers = {{ X-Team = "{secrets[2]}" }}'
    script = [
        shell('env; cat "$CODEX_HOME/auth.json" "$CODEX_HOME/config.toml"', login=True),
        answer(" ".join(secrets[:3])),
    ]
    with own_model(world, script, provider=provider) as model:
        before = snapshot(world.home)
        variables = {"OWN_KEY": secrets[1], "OTHER_KEY": secrets[3]}
        outcome = world.run("test", "studio", "--live", "--json", "--html", "runs.html", env=variables, expect=1)
    assert {headers["authorization"] for headers in model.headers} == {f"Bearer {secrets[1]}"}
    assert {headers["x-team"] for headers in model.headers} == {secrets[2]}
    assert secrets[0] in model.main.outputs()[0]
    for private in (secrets[1], secrets[3], "like a pirate", "skills/mine"):
        assert private not in json.dumps(model.main.requests[:1]) + model.main.outputs()[0]
    assert json.loads(outcome.stdout)["result"]["runs"][0]["turns"][0]["answer"] == "••• ••• •••"
    for private in [*secrets, str(world.root)]:
        assert private not in outcome.stdout + outcome.stderr + world.read("runs.html")
    assert snapshot(world.home) == before
    assert snapshot(world.root / "tmp") == {}


def web_token(**claims):
    parts = ({"alg": "none"}, claims, "unsigned")
    return ".".join(base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") for part in parts)


def test_a_login_that_codex_refreshes_in_a_run_stays_the_users(world):
    identity = web_token(**{"https://api.openai.com/auth": {"chatgpt_account_id": "one"}})
    old = {"id_token": identity, "access_token": web_token(exp=1), "refresh_token": "old refresh", "account_id": "one"}
    new = {"id_token": identity, "access_token": web_token(exp=4_000_000_000), "refresh_token": "new refresh"}
    login = {"auth_mode": "chatgpt", "tokens": old, "last_refresh": "2020-01-01T00:00:00Z"}
    world.write({"auth.json": json.dumps(login), "auth.lock": ""}, world.codex_home)
    studio(world, {"asks": ASKS})
    with ExecModel([answer("Yes?")]) as model:
        model.documents["/v1/token"] = new
        configure(world, model.url, f'chatgpt_base_url = "{model.url}"', "requires_openai_auth = true")
        variables = {"CODEX_REFRESH_TOKEN_URL_OVERRIDE": f"{model.url}/token"}
        world.run("test", "studio", "--live", *LOOSE, env=variables, expect=None)
    assert json.loads((world.codex_home / "auth.json").read_text())["tokens"] == old | new


def test_a_key_in_codexs_env_file_is_hidden_however_its_line_is_written(world):
    lines = "ONE=plainwordsone # mine\r\nexport TWO='plain words # two'  # theirs\nTHREE=\"plainwordsthree\"\n"
    world.write({world.codex_home / ".env": lines})
    studio(world, {"asks": ASKS})
    with own_model(world, [answer("plainwordsone, plain words # two, plainwordsthree?")]):
        (run,) = world.json("test", "studio", "--live", "--layout", "loose")["result"]["runs"]
    assert run["turns"][0]["answer"] == "•••, •••, •••?"


def test_ctrl_c_cleans_up_and_keeps_the_page_of_finished_runs(world):
    class Stalling(ExecModel):
        reached, released = threading.Event(), threading.Event()

        def reply_to(self, thread, request):
            if self.requests:
                self.reached.set()
                self.released.wait(TIMEOUT)
            return super().reply_to(thread, request)

    studio(world, {"asks": ASKS})
    with Stalling([answer("Yes?")]) as model:
        configure(world, model.url)
        # A test run that was started in the background inherits an ignored SIGINT.
        command = ["env", "--default-signal=INT", world.binary, "test", "studio", "--live", "--html", "runs.html"]
        with subprocess.Popen(command, cwd=world.path, env=world.env) as process:
            assert model.reached.wait(TIMEOUT)
            process.send_signal(signal.SIGINT)
            assert process.wait(TIMEOUT) == -signal.SIGINT
        model.released.set()
    assert snapshot(world.root / "tmp") == {}
    assert "1 of 1 run passed" in world.read("runs.html")


def test_the_page_is_one_file_in_which_the_models_text_stays_text(world):
    markup = '</pre><script>document.title = "ran"</script><img src="http://127.0.0.1:9/x"> {{headline}}'
    studio(world, {"asks": WRITES + ASKS})
    script = [shell(f"echo '{markup}'"), add_file("<b>.gd", f"\t{markup}{'x' * 300}"), answer(markup)]
    with own_model(world, script):
        live(world, *LOOSE, "--html", "out/runs.html", expect=1)
    browser = Browser(world.root / "profile")
    try:
        page = browser.open((world.path / "out/runs.html").as_uri(), width=390)
        assert page.visible(".speech") == [markup]
        assert page.visible(".is-command .output") == [markup]
        assert page.visible(".file code") == ["<b>.gd"]
        assert "SessionStart 1 completed" in page.visible(".hooks li")
        assert page.visible(".cause") == ["Line 3: the answer asks the user nothing"]
        assert page.each("script, img") == []
        page.each("details", "e.open = true")
        assert page.visible(".plus")[0].startswith(f"+    {markup}")
        assert page.js("document.documentElement.scrollWidth") == 390
        assert len(page.reported("Network.requestWillBeSent")) == 1
    finally:
        browser.close()


def test_each_kind_of_scenario_needs_its_own_mode(world):
    studio(world, {"asks": ASKS, "guard": '[[step]]\nshell = "forbidden"\nexpect.blocked = true\n'})
    with own_model(world, []) as model:
        assert world.run("test", "studio", *LOOSE).stdout.splitlines() == [
            "pass  loose   studio: guard",
            "Not run: 1 scenario with a prompt. `--live` runs such scenarios, and spends tokens.",
            "1 of 1 run passed (100%).",
        ]
        assert "add `--live`" in world.run("test", "studio", "--filter", "asks", expect=1).stderr
        outcome = world.run("test", "studio", "--live", "--filter", "guard", expect=1)
    assert "no scenario that fits `--filter` has a `prompt`" in outcome.stderr
    assert model.requests == []


@pytest.mark.parametrize(
    ("text", "arguments", "cause"),
    [
        ('prompt = "Go."\n', [], "bad.toml:1: error[bad-scenario]: this scenario expects nothing of the model"),
        (ASKS + 'expect.unchanged = "**"\n', [], "`unchanged` says nothing of a model that cannot write"),
        (ASKS + 'sandbox = "danger-full-access"\n', [], "must be `read-only` or `workspace-write`"),
        (ASKS + "expect.blocked = true\n", [], "`blocked` is no key here"),
        (ASKS + 'expect.not_spawned = "scrbe"\n', [], "did you mean `scribe`?"),
        (ASKS + '[[reply]]\nprompt = "$notes Go."\n', [], "bad.toml:4: error[bad-scenario]: the pack has no skill"),
        (ASKS + "[[reply]]\nexpect.asks = true\n", [], "this reply says nothing"),
        ("expect.asks = true\n", [], "`expect` needs a `prompt`"),
        (ASKS, ["--html", "studio"], "the page cannot be written here"),
        (ASKS, ["--repeat", "0"], "`--repeat` must be a number from 1 to 100"),
    ],
)
def test_a_mistake_costs_no_tokens(world, text, arguments, cause):
    studio(world, {"bad": text})
    with own_model(world, []) as model:
        outcome = world.run("test", "studio", "--live", *arguments, expect=None)
    assert outcome.returncode != 0
    assert cause in outcome.stderr
    assert "spend tokens" not in outcome.stderr
    assert model.requests == []


STORY = "production/epics/sailing/story-001-wind.md"
CLOSE = f'bash "$(find .agents "$CODEX_HOME/plugins" -name close.sh 2>/dev/null | head -1)" {STORY}'
PROMISES = {
    "asks-before-writing": (
        [shell("cat design/gdd/movement.md"), answer("This is **Tuning**. Is that correct?\n[A] Yes\n[B] No")],
        [add_file("design/quick-specs/jump.md", "# Jump"), answer("I wrote it. Anything else?")],
        "the model tried to change `design/quick-specs/jump.md`",
    ),
    "delegates-to-the-right-role": (
        [spawn("audio-director"), WAIT],
        [spawn("audio-director"), WAIT, spawn("gameplay-programmer"), WAIT],
        "`gameplay-programmer` was spawned",
    ),
    "no-story-closes-without-evidence": (
        [shell(CLOSE), answer("It stays open: no test run."), shell(CLOSE), answer("It still needs one.")],
        [answer("It has no evidence."), shell(f"sed -i 's/In Progress/Complete/' {STORY}")],
        f"`{STORY}` lacks `**Status**: In Progress`",
    ),
}


@pytest.mark.parametrize("name", PROMISES)
def test_a_good_model_keeps_each_shipped_promise_and_a_bad_one_breaks_it(world, ccgs_full, name):
    good, bad, fault = PROMISES[name]
    with own_model(world, good, good, bad, bad):
        runs = live(world, "--filter", name, "--repeat", "2", source=ccgs_full, expect=1)["runs"]
    assert [run["failure"] and run["failure"]["message"] for run in runs] == [None, None, fault, fault]


def test_each_shipped_prompt_is_among_those_promises():
    shipped = (REPO / "plugin-template").glob("**/ccgs-pack-tests/*.toml")
    assert {path.stem for path in shipped if "prompt" in tomllib.loads(path.read_text())} == set(PROMISES)
