"""The commands of the three guides, run as they are printed, do what the guides promise."""

import json
import re
import shutil

import pytest

from harness import REPO, spawn
from harness.exporting import append, replace, skill

CCGS_URL = "https://github.com/Donchitos/Claude-Code-Game-Studios"
PLUGIN_URL = "https://example.com/lighthouse.git"
PROJECTS = ["harbour", "island", "storm"]


class Guide:
    """A page's `sh` blocks are its commands, and each line of its `text` blocks must be in their output."""

    def __init__(self, world, page, cwd="."):
        self.world, self.cwd = world, world.path / cwd
        _, *parts = re.split(r"^## (.+)\n", (REPO / "docs" / page).read_text(), flags=re.MULTILINE)
        self.sections = dict(zip(parts[::2], parts[1::2], strict=True))
        self.unread = set(self.sections)
        (world.root / "bin/ccgs-pack").symlink_to(world.binary)
        world.env |= {"PATH": f"{world.root / 'bin'}:{world.env['PATH']}", "CCGS_PACK_PASSWORD": "a password"}

    def lines(self, heading, language):
        blocks = re.findall(rf"^```{language}\n(.*?)^```", self.sections[heading], re.MULTILINE | re.DOTALL)
        return "".join(blocks).splitlines()

    def follow(self, heading):
        output = ""
        for command in self.lines(heading, "sh"):
            if command.startswith("cd "):
                self.cwd /= command.removeprefix("cd ")
            else:
                output += self.shell(command).stdout
        assert [line for line in self.lines(heading, "text") if line not in output.splitlines()] == [], output
        self.unread.discard(heading)
        return output

    def shell(self, command, expect=0):
        return self.world.exec("bash", "-c", f"{command} 2>&1", cwd=self.cwd, expect=expect)


def hook_on(event, command):
    return {event: [{"hooks": [{"type": "command", "command": command}]}]}


def serve(world, repository, url):
    """Makes git, and so Codex, fetch `url` from a local folder."""
    world.git(".", "config", "--global", f"url.{(world.path / repository).as_uri()}.insteadOf", url)


def write_small_studio(world):
    producer = "---\nname: producer\ndescription: Plans.\n---\nYou are the Producer.\n\nPlan.\n\nTrack.\n\nReport.\n"
    files = {
        "ccgs-pack.toml": '[pack]\nname = "ccgs"\nstart = "start"\n',
        "CLAUDE.md": "Make a game.\n",
        ".claude/settings.json": json.dumps({"hooks": hook_on("SessionStart", "bash .claude/hooks/session-start.sh")}),
        ".claude/hooks/session-start.sh": "#!/bin/bash\necho Welcome\n",
        ".claude/skills/start/SKILL.md": skill("start"),
        ".claude/agents/producer.md": producer,
    }
    world.git(world.git_init(world.write(files, "upstream")), "tag", "v1.0.0")


def write_plugin(world):
    hooks = hook_on("SessionStart", 'bash "${CLAUDE_PLUGIN_ROOT}/hooks/greet.sh"') | hook_on("Notification", "true")
    files = {
        ".claude-plugin/plugin.json": json.dumps({"name": "lighthouse", "version": "1.0.0"}),
        ".gitignore": "dist/\n",
        "hooks/hooks.json": json.dumps({"hooks": hooks}),
        "hooks/greet.sh": "#!/bin/bash\necho The lamp is lit\n",
        "skills/shine/SKILL.md": skill("shine"),
        "notes/ideas.md": "See /Users/ada/lamp.txt\n",
    }
    return world.write(files, "lighthouse")


@pytest.mark.parametrize("studio", ["small", "real"])
def test_a_game_developer_installs_edits_updates_and_uninstalls(world, codex, studio, request):
    if studio == "real":
        world.git(".", "clone", "--quiet", "--branch=v1.0.0", request.getfixturevalue("ccgs_full"), "upstream")
        world.git("upstream", "switch", "--quiet", "--create", "next")
    else:
        write_small_studio(world)
    serve(world, "upstream", CCGS_URL)
    guide = Guide(world, "guide-game-developer.md")
    agent = "my-game/.codex/agents/producer.toml"

    world.git(".", "clone", "--quiet", "upstream", "old-game")
    append(world, "old-game/CLAUDE.md", "\nOur engine is Godot.\n")
    guide.cwd = world.path / "old-game"
    guide.follow("Convert a game that has CCGS")
    assert "Our engine is Godot." in codex.session("old-game").assert_clean().instructions
    guide.shell("ccgs-pack uninstall --plugin")
    guide.cwd = world.path

    assert "This project: " in guide.follow("Install")
    assert "FAIL  hooks" in guide.shell("ccgs-pack doctor", expect=1).stdout
    append(world, world.codex_home / "config.toml", f'\n[projects."{guide.cwd}"]\ntrust_level = "trusted"\n')
    session = codex.session("my-game", prompt="$ccgs:start").assert_clean()
    assert [called["name"] for called in session.injected_skills] == ["ccgs:start"]
    assert session.hook_context
    assert codex.session(world.git_init("other-game")).skill_names == []
    guide.follow("Start the studio")
    codex.cli("plugin", "remove", "ccgs@ccgs-pack")
    assert f"comes from {CCGS_URL}" in guide.follow("Join a game")

    replace(world, agent, "You are the Producer", "Keep sprints short. You are the Producer")
    guide.follow("Edit an agent")

    append(world, "upstream/.claude/agents/producer.md", "\nName the biggest risk.\n")
    append(world, "upstream/.claude/hooks/session-start.sh", "true\n")
    world.git("upstream", "commit", "--quiet", "--all", "--message=Improve")
    world.git("upstream", "tag", "v1.3.0")
    guide.follow("Update")
    (producer,) = codex.session("my-game", calls=[spawn("producer")]).assert_clean().subagents
    assert "Keep sprints short." in producer["instructions"]
    assert "Name the biggest risk." in producer["instructions"]

    world.write({"my-game/design/concept.md": "Boats.\n"})
    guide.follow("Uninstall")
    session = codex.session("my-game").assert_clean()
    assert (session.skills, session.hooks, session.instructions) == ([], [], "")
    assert "Keep sprints short." in world.read(agent)
    assert world.read("my-game/design/concept.md") == "Boats.\n"
    assert not guide.unread


def test_a_teammate_s_install_in_a_clone_is_a_first_install(world):
    write_small_studio(world)
    world.run("install", "upstream", "--into", "game")
    world.git(".", "clone", "--quiet", world.git_init("game"), "clone")
    world.run("uninstall", "ccgs", "--plugin")
    said = world.run("install", "../upstream", cwd="clone").stdout
    assert "Update" not in said and "trust it" in said
    assert world.git("clone", "status", "--porcelain").stdout == ""


def test_an_author_publishes_a_marketplace_and_a_signed_release(world, codex):
    world.git_init(write_plugin(world))
    world.git(".", "clone", "--quiet", "--bare", "lighthouse", "origin.git")
    serve(world, "origin.git", PLUGIN_URL)
    world.git("lighthouse", "remote", "add", "origin", PLUGIN_URL)
    world.git("lighthouse", "push", "--quiet", "--set-upstream", "origin", "main")
    game = world.git_init("game")
    guide = Guide(world, "guide-author.md", "lighthouse")

    assert {"machine-path", "unsupported-hook"} <= set(re.findall(r"\[(.+?)\]", guide.follow("See what Codex loses")))
    guide.shell("ccgs-pack lint --strict", expect=1)
    world.write({"lighthouse/ccgs-pack.toml": "\n".join(guide.lines("See what Codex loses", "toml"))})
    assert "lighthouse, in the plugin layout: translation changes" in guide.follow("Read the translation")
    guide.follow("Try it")
    assert codex.session(game).assert_clean().skill_names == ["lighthouse:shine"]

    guide.follow("Publish a git marketplace")
    assert codex.session(game).skill_names == []
    guide.follow("Tell your users")
    session = codex.session(game).assert_clean()
    assert session.skill_names == ["lighthouse:shine"]
    assert "The lamp is lit" in "".join(session.hook_context)

    world.git(".", "clone", "--quiet", PLUGIN_URL, "ci")
    guide.cwd = world.path / "ci"
    guide.follow("Check it in CI")
    assert json.loads(world.read("lint.sarif"))["version"] == "2.1.0"
    append(world, "ci/skills/shine/SKILL.md", "One more step.\n")
    assert "[stale]" in guide.shell(guide.lines("Check it in CI", "sh")[-1], expect=1).stdout

    guide.cwd = world.path / "lighthouse"
    guide.follow("Sign a release")
    assert world.git("lighthouse", "status", "--porcelain").stdout == ""
    assert not (world.path / "release/plugins/lighthouse/notes").exists()
    assert "add its `--key`" in guide.shell("ccgs-pack build --out ../release --check", expect=1).stdout
    assert not guide.unread


def test_a_team_lead_reviews_a_release_and_rolls_it_out(world, codex):
    def publish(version):
        world.run("build", "lighthouse", "--key", "release.key", "--set", f"pack.version={version}")
        shutil.copytree(world.path / "dist/releases", world.path, dirs_exist_ok=True)

    def versions():
        return {world.json("status", name)["result"]["packs"][0]["version"] for name in PROJECTS}

    write_plugin(world)
    world.run("keygen", "--out", "release.key", "--no-password")
    publish("1.0.0")
    append(world, "lighthouse/hooks/greet.sh", "git status --short\n")
    replace(world, "lighthouse/skills/shine/SKILL.md", "Last step.", "Better last step.")
    publish("1.1.0")
    for name in PROJECTS:
        world.git_init(name)
    guide = Guide(world, "guide-team-lead.md")
    edited = "island/.agents/skills/shine/SKILL.md"

    assert "[unknown-signer]" in guide.shell(guide.lines("Trust the key", "sh")[-1], expect=1).stdout
    guide.follow("Trust the key")
    replace(world, edited, "Second step.", "Our second step.")
    guide.follow("Read the diff")
    assert versions() == {"1.0.0"}

    guide.follow("Roll it out")
    assert versions() == {"1.1.0"}
    assert "Our second step." in world.read(edited) and "Better last step." in world.read(edited)
    world.git(".", "clone", "--quiet", world.git_init("island"), "teammate")
    session = codex.session("teammate").assert_clean()
    assert session.skill_names == ["shine"]
    assert "The lamp is lit" in "".join(session.hook_context)
    guide.follow("Check it in CI")
    script = world.path / "storm/.codex/packs/lighthouse/hooks/greet.sh"
    text = script.read_text()
    script.write_text(f"{text}true\n")
    assert "[program-edited]" in guide.shell(guide.lines("Check it in CI", "sh")[0], expect=1).stdout
    script.write_text(text)

    guide.follow("Go back")
    assert versions() == {"1.0.0"}
    assert "Our second step." in world.read(edited) and "Better last step." not in world.read(edited)
    assert not guide.unread
