"""What holds across all commands. Each test walks the commands that `--help` lists, so a new one is held to it too."""

import re
import shlex
from collections import defaultdict

import pytest

from harness import REPO
from harness.commands import commands, leaves
from harness.terminal import on_terminal

PAGE = (REPO / "docs/commands.md").read_text()
PARTS = dict(re.findall(r"^##+ (.+)\n((?:(?!##+ ).*\n)*)", PAGE, re.MULTILINE))
STUDIO = {
    "studio/.claude/skills/start/SKILL.md": "---\nname: start\ndescription: Begin here.\n---\nBegin.\n",
    "studio/CLAUDE.md": "# Studio\n",
    "afile": "neither a folder nor a key\n",
}
INSTALLED = "Installed studio 0.0.0. Now start Codex in the project and trust it"

# In an order that works: a command, arguments that it takes, its last line then, and arguments that it refuses.
TOUR = [
    ("init", "studio", "Wrote .* until you uncomment a setting", "studio"),
    ("config", "studio", None, "afile"),
    ("generate", "man", None, None),
    ("lint", "studio", "studio: 0 errors", "afile"),
    ("test", "builtin:studio-kit --filter status", r"(\d+) of \1 runs passed", "afile"),
    ("equiv", "studio", "The plugin and the loose files agree. Add `--live`", "afile"),
    ("diff", "studio builtin:studio-kit", r"\d+ changes, \d+ with power gained", "studio afile"),
    ("keygen", "--out key --no-password", "Made key .* Sign with", "--out key --no-password"),
    ("build", "studio --key key", "Built dist. To add it to Codex:", "afile"),
    ("sign", "afile --key key", "Signed 1 file .* Publish", "afile --key afile"),
    ("trust add", "key.pub", "Key .* is now trusted", "afile"),
    ("trust list", "", "1 trusted key", None),
    ("verify", "dist", r"Verified \d+ files", "studio/CLAUDE.md"),
    ("trust remove", "key.pub", "Key .* is no longer trusted", "key.pub"),
    ("trust revoke", "key.pub", "Key .* is now revoked", "afile"),
    ("export", "studio --into loose", "Exported studio 0.0.0. Start Codex", "studio --into afile"),
    ("install", "studio --into game", INSTALLED, "studio --into afile"),
    ("sync", "game", "Synced studio 0.0.0. ", "afile"),
    ("update", "--in game", "Updated to studio 0.0.0. ", "--in afile"),
    ("status", "game", "All that the packs own is as it was installed", "afile"),
    ("doctor", "game", "Ready", "loose"),
    ("sessions", "", "No Codex is running", None),
    ("uninstall", "--from game --plugin", "Uninstalled", "--from afile"),
    ("marketplace add", "dist/plugins/studio", "It is listed. To install it:", "afile"),
    ("marketplace list", "", "1 marketplace, 0 problems", "--root studio"),
    ("marketplace register", "", "Codex knows .* Install from it", "studio"),
    ("marketplace unregister", "", "Codex has forgotten", "studio"),
    ("marketplace remove", "studio", "Removed studio@", "studio"),
]
QUICK = {"init", "config", "generate", "keygen", "status", "sessions", "marketplace list", "marketplace remove"}
QUICK |= {"trust add", "trust list", "trust remove", "trust revoke"}


def tour(world):
    """Gives each stop's name, the words that work, the last line, and the words that fail or None."""
    world.write(STUDIO)
    for name, good, last_line, bad in TOUR:
        if name == "sync":  # as on a teammate's machine
            world.exec(*world.codex_command, "plugin", "remove", "studio@ccgs-pack")
        if name == "update":
            world.write({"studio/CLAUDE.md": "# A newer studio\n"})
        if name == "doctor":
            world.write({world.codex_home / "config.toml": config_of(world) + trust(world.path / "game")})
        yield name, f"{name} {good}".split(), last_line, bad and f"{name} {bad}".split()


def config_of(world):
    path = world.codex_home / "config.toml"
    return path.read_text() if path.exists() else ""


def trust(folder, level="trusted"):
    return f'\n[projects."{folder}"]\ntrust_level = "{level}"\n'


def result_section(command):
    """What the page says of the command's JSON result, and of the results that it links to."""
    own = PARTS[f"Result of {command.split()[0]}"]
    return own + "".join(PARTS[f"Result of {name}"] for name in re.findall(r"\]\(#result-of-(\w+)\)", own))


def closing_line(text):
    return [line for line in text.splitlines() if not line.startswith("  ")][-1]


def usage_error(world, *words):
    document = world.json(*words, expect=2)
    assert list(document) == ["command", "ok", "result", "diagnostics"]
    [diagnostic] = document["diagnostics"]
    assert diagnostic["code"] == "usage"
    return diagnostic


def slip(word):
    return word[:-2] + word[-1] + word[-2] if word[-1] != word[-2] else word + word[-1]


def keys_in(value):
    if isinstance(value, list):
        return {key for item in value for key in keys_in(item)}
    if not isinstance(value, dict):
        return set()
    described_elsewhere = ("origin", "assets", "source", "value")
    return set(value) | keys_in([item for key, item in value.items() if key not in described_elsewhere])


def test_the_tour_visits_every_command():
    assert sorted(stop[0] for stop in TOUR) == sorted(command.name for command in leaves())


def test_the_page_has_every_command_and_option():
    assert sorted(re.findall(r"^## ([a-z]+)$", PAGE, re.MULTILINE)) == sorted(commands()[0].members)
    for command in leaves():
        documented = {"--help", "--json", *re.findall(r"--[\w-]+", PARTS[command.name])}
        assert set(command.flags) <= documented, command.name


def test_an_option_means_the_same_wherever_it_is():
    uses = defaultdict(list)
    for command in commands():
        for flag, (value, meaning) in command.flags.items():
            uses[flag].append((bool(value), re.split(r"[:;] | \(", meaning)[0]))
    assert {flag: found for flag, found in uses.items() if len(set(found)) > 1} == {}


def test_help_groups_the_commands_by_who_uses_them(world):
    groups = dict(re.findall(r"^For (.+):\n((?: .*\n)+)", world.run("--help").stdout, re.MULTILINE))
    assert list(groups) == ["game developers", "authors of packs", "publishers", "team leads", "everyone"]
    assert "  install " in groups["game developers"]
    assert sum(len(rows.splitlines()) for rows in groups.values()) == len(commands()[0].members)


def test_help_has_examples_with_real_options():
    for command in commands():
        assert command.examples, command.name
        for example in command.examples:
            program, *words = shlex.split(example)
            assert (program, *words[: len(command.words)]) == ("ccgs-pack", *command.words)
            named = [other for other in commands() if tuple(words[: len(other.words)]) == other.words][-1]
            assert {word for word in words if word.startswith("-")} <= set(named.flags), example


def test_a_mistyped_command_suggests_the_right_one(world):
    for command in commands()[1:]:
        *group, last = command.words
        assert usage_error(world, *group, slip(last))["hint"] == f"did you mean `ccgs-pack {command.name}`?"


def test_a_mistyped_option_suggests_the_right_one(world):
    for command in commands():
        for flag in command.flags:
            found = usage_error(world, *command.words, slip(flag))
            assert found["message"].endswith(f"has no option `{slip(flag)}`")
            assert found["hint"] == f"did you mean `{flag}`?"


@pytest.mark.parametrize(
    ("typed", "hint"),
    [
        ("biuld status", "did you mean `ccgs-pack build`?"),
        ("biuld --help", "did you mean `ccgs-pack build`?"),
        ("--json biuld", "did you mean `ccgs-pack build`?"),
        ("market", "did you mean `ccgs-pack marketplace`?"),
        ("list", "did you mean `ccgs-pack marketplace list` or `ccgs-pack trust list`?"),
        ("help", "did you mean `ccgs-pack --help`?"),
        ("export --dry", "did you mean `--dry-run`?"),
        ("equiv --plugin x", "did you mean `--plugin-dir`?"),
        ("build -out x", "did you mean `--out`?"),
        ("build --uot=x", "did you mean `--out`?"),
        ("build --colourless", "see `ccgs-pack build --help`"),
        ("export", "see `ccgs-pack export --help`"),
        ("trust", "use `add`, `list`, `remove` or `revoke`; `ccgs-pack trust --help` explains them"),
        ("generate csh", "use `bash`, `commands`, `diagnostics`, `fish`, `man` or `zsh`"),
    ],
)
def test_other_slips(world, typed, hint):
    assert usage_error(world, *typed.split())["hint"] == hint
    assert world.snapshot() == {}


def test_json_is_one_documented_object(world, codex):
    for name, good, _, bad in tour(world):
        for words, status in [(good, 0), (bad, 1)] if bad else [(good, 0)]:
            document = world.json(*words, expect=status)
            assert list(document) == ["command", "ok", "result", "diagnostics"]
            assert document["command"] == name
            assert document["result"] if status == 0 else document["diagnostics"]
            assert keys_in(document["result"]) <= set(re.findall(r"`(\w+)`", result_section(name))), name
            assert keys_in(document["diagnostics"]) <= set(re.findall(r'"(\w+)":', PAGE))


def test_the_last_line_says_what_happened_and_a_pipe_gets_no_progress(world, codex):
    for name, good, last_line, bad in tour(world):
        outcome = world.run(*good)
        assert not last_line or re.match(last_line, closing_line(outcome.stdout)), outcome.stdout
        assert "...\n" not in outcome.stderr and "\x1b" not in outcome.stderr + outcome.stdout, name
        if bad:
            outcome = world.run(*bad, expect=1)
            assert re.search(r"\. .* run (it|this) again\.$", closing_line(outcome.stderr + outcome.stdout)), name


def test_long_work_shows_progress_on_a_terminal(world, codex):
    for name, good, _, _ in tour(world):
        with on_terminal(world, world.binary, *good) as (read, _):
            assert read().splitlines()[0].endswith("...") == (name not in QUICK), name


def test_a_dry_run_says_so_and_writes_nothing(world, codex):
    dry = {command.name for command in leaves() if "--dry-run" in command.flags}
    for name, good, _, _ in tour(world):
        if name in dry:
            before = world.snapshot(), config_of(world)
            last_line = world.run(*good, "--dry-run").stdout.splitlines()[-1]
            assert last_line == "Nothing was written; run it without `--dry-run` to apply this.", name
            assert (world.snapshot(), config_of(world)) == before
        if name != "test":
            world.run(*good)


@pytest.mark.parametrize("command", ["install", "export"])
@pytest.mark.parametrize(
    ("levels", "asks"),
    [
        ({}, True),
        ({"repo/game": "trusted"}, False),
        ({"repo": "trusted"}, False),
        ({"repo": "trusted", "repo/game": "untrusted"}, True),
        ({".": "trusted"}, True),
    ],
)
def test_only_an_untrusted_project_is_to_be_trusted(world, codex, command, levels, asks):
    world.write(STUDIO)
    world.git_init("repo")
    config = "".join(trust(world.path / folder, level) for folder, level in levels.items())
    world.write({world.codex_home / "config.toml": config})
    assert ("trust it" in world.run(command, "studio", "--into", "repo/game/").stdout) == asks
    # The doctor asks Codex itself.
    checks = world.json("doctor", "repo/game", expect=None)["result"]["checks"]
    assert [check["status"] != "ok" for check in checks if check["name"] == "trust"] == [asks]


def test_install_reports_a_refused_release_once(world, codex):
    world.write(STUDIO)
    for key, version in [("a", "2.0.0"), ("b", "1.0.0")]:
        world.run("keygen", "--out", key, "--no-password")
        world.run("build", "studio", "--key", key, "--out", f"dist-{key}", "--set", f"pack.version={version}")
    world.run("install", "dist-a/releases/studio-2.0.0.tar.gz", "--pubkey", "a.pub", "--into", "game")
    older = ("dist-b/releases/studio-1.0.0.tar.gz", "--pubkey", "b.pub", "--into", "game")
    assert world.run("install", *older, expect=1).codes == ["new-signer", "downgrade"]
