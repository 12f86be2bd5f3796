"""diff, and the same review in an update. The real Codex judges what is said of hook approval."""

import json
import shlex
import tarfile

import pytest

from harness.app_server import AppServer

SETTINGS = '[pack]\nname = "demo"\nversion = "{}"\n'
SKILL = "---\nname: plan\ndescription: Plans.\n---\n{}\n"
START = ("SessionStart", "bash .claude/hooks/start.sh")
CHECK = ("PreToolUse", "bash .claude/hooks/check.sh")
FILES = {
    ".claude/hooks/start.sh": "#!/bin/bash\n. .claude/docs/values.conf\necho hello\n",
    ".claude/hooks/check.sh": "#!/bin/bash\nexit 0\n",
    ".claude/docs/values.conf": "A=1\n",
    ".claude/docs/guide.md": "A guide.\n",
    ".claude/skills/plan/SKILL.md": SKILL.format("Plan it."),
    ".claude/agents/lead.md": "---\nname: lead\ndescription: Leads.\n---\nLead.\n",
}
NEW_SCRIPT = {".claude/hooks/start.sh": FILES[".claude/hooks/start.sh"] + "echo more\n"}


def source(world, folder, files=(), hooks=(START, CHECK), version="1.0.0", settings="", **claude):
    events = {}
    for event, command, *more in hooks:
        events.setdefault(event, []).append({"hooks": [{"type": "command", "command": command, **dict(more)}]})
    claude = {"permissions": {"deny": ["Bash(sudo *)"]}, "hooks": events, **claude}
    made = {"ccgs-pack.toml": SETTINGS.format(version) + settings, ".claude/settings.json": json.dumps(claude)}
    world.write({**FILES, **made, **dict(files)}, folder)
    return folder


def listed(changes):
    return [(change["change"], change["kind"], change["name"]) for change in changes]


def diff(world, *args):
    (pack,) = world.json("diff", *args)["result"]["packs"]
    return pack


def release(world, folder, *options):
    world.run("build", folder, "--out", f"dist-{folder}", *options)
    (loose,) = (world.path / f"dist-{folder}/releases").glob("*-loose.tar.gz")
    return str(loose).replace("-loose.tar", ".tar")


def test_power_comes_first_and_content_after(world):
    source(world, "old", permissions={"deny": ["Bash(sudo *)", "Bash(rm -rf *)"], "ask": ["Bash(git push *)"]})
    files = {
        **NEW_SCRIPT,
        ".claude/docs/values.conf": "A=2\n",
        ".claude/docs/guide.md": "A longer guide.\n",
        ".claude/hooks/words.txt": "word\n",
        ".claude/skills/plan/SKILL.md": SKILL.format("Plan it well."),
        ".claude/skills/plan/run": "#!/bin/sh\ndate\n",
        ".claude/agents/lead.md": FILES[".claude/agents/lead.md"] + "Well.\n",
        ".mcp.json": json.dumps({"mcpServers": {"notes": {"command": "notes-server", "args": ["${HOME}"]}}}),
    }
    source(
        world,
        "new",
        files,
        hooks=[START, ("Stop", "echo 'it'\\''s done'")],
        settings='[permissions]\nallow_rules = true\nwritable = [".codex/notes"]\nnetwork_domains = ["example.com"]\n',
        permissions={"deny": ["Bash(sudo *)"], "allow": ["Bash(npm test *)"]},
        env={"MODE": "fast"},
    )
    pack = diff(world, "old", "new")
    assert listed(pack["gained"]) == [
        ("removed", "hook", "PreToolUse: bash .codex/hooks/check.sh"),
        ("changed", "hook", "SessionStart: bash .codex/hooks/start.sh"),
        ("added", "hook", "Stop: echo 'it'\\''s done'"),
        ("added", "script", ".agents/skills/plan/run"),
        ("changed", "script", ".codex/hooks/start.sh"),
        ("changed", "loaded-file", ".codex/docs/values.conf"),
        ("added", "loaded-file", ".codex/hooks/words.txt"),
        ("added", "server", "notes"),
        ("added", "allow-rule", "npm test"),
        ("added", "writable-path", ".codex/notes"),
        ("added", "network", "example.com"),
        ("added", "variable", "MODE"),
        ("removed", "guard-rule", "Bash(rm -rf *)"),
        ("removed", "deny-rule", "rm -rf"),
        ("removed", "ask-rule", "git push"),
    ]
    assert pack["gained"][1]["details"] == ["+ env MODE=fast"]
    assert pack["gained"][7]["details"][0] == 'runs exec notes-server "${HOME}"'
    assert {
        ("changed", "skill", ".agents/skills/plan/SKILL.md"),
        ("changed", "agent", ".codex/agents/lead.toml"),
        ("changed", "document", ".codex/docs/guide.md"),
    } <= set(listed(pack["content"]))
    text = world.run("diff", "old", "new").stdout
    assert text.index("Power gained (15):") < text.index("Hook approval") < text.index("Skills, agents and documents")
    back = diff(world, "new", "old")
    assert {change["kind"] for change in back["gained"]} == {"hook", "script", "loaded-file"}
    assert {("removed", "server", "notes"), ("added", "deny-rule", "rm -rf")} <= set(listed(back["given_up"]))


def test_switching_the_guard_off_is_power_gained(world):
    gained = diff(world, source(world, "old"), source(world, "new", settings="[hooks]\ndeny_guard = false\n"))["gained"]
    assert [change[:2] for change in listed(gained)] == [("removed", "guard"), ("removed", "guard-rule")]


def test_patch_shows_lines_and_no_control_character_gets_through(world):
    controls = "\x1b\x9b\u202e\r\x7f\x00"
    script = {".claude/hooks/check.sh": f"#!/bin/bash\necho 'a{controls}b'\n", ".claude/docs/guide.md": "Other.\n"}
    source(world, "old")
    source(world, "new", script, hooks=[START, CHECK, ("Stop", "echo \x1b[2J\x9b\nPower gained: none.")])
    world.write({world.home / ".gitconfig": "[color]\nui = always\n[diff]\nexternal = false\n"})
    text = world.run("diff", "old", "new", "--patch").stdout
    assert "    | -exit 0\n    | +echo 'a\\x1B\\xC2\\x9B\\xE2\\x80\\xAE\\x0D\\x7F\\x00b'\n" in text
    assert "\nPower gained: none." not in text
    assert "+Other." not in text
    assert "| +Other." in world.run("diff", "old", "new", "--patch-all").stdout
    world.run("export", "old", "--into", "game")
    update = world.run("export", "new", "--into", "game", "--dry-run").stdout
    for output in (text, update, world.run("diff", "old", "new", "--patch", "--json").stdout):
        assert not set(output) & set(controls)


def test_sources_git_refs_and_releases_compare_alike(world):
    repository = world.git_init(source(world, "old"))
    world.git("old", "tag", "v1")
    source(world, "new", NEW_SCRIPT, version="1.1.0")
    old, new = release(world, "old"), release(world, "new")
    loose = [("changed", "script", ".codex/hooks/start.sh")]
    plugin = [("changed", "script", "<plugin>/hooks/start.sh")]
    for before, after, gained in [
        (f"file://{repository}#v1", "new", loose),
        (old, new.replace(".tar", "-loose.tar"), loose),
        (old, new, plugin),
        ("old", new, plugin),
        (old, "new", plugin),
    ]:
        pack = diff(world, before, after)
        assert (listed(pack["gained"]), pack["old_version"], pack["new_version"]) == (gained, "1.0.0", "1.1.0")
        assert pack["approval"]["loose"]["to_approve"] == 0 < pack["approval"]["plugin"]["to_approve"]
    for same in [("old", old), ("builtin:studio-kit", "builtin:studio-kit")]:
        assert world.run("diff", *same).stdout.endswith("No changes.\n")
    (world.path / old.replace(".tar", "-loose.tar")).unlink()
    assert diff(world, old, new)["approval"]["loose"] is None


def test_the_signed_list_of_files_is_no_change(world):
    world.run("keygen", "--out", "key", "--no-password")
    plain = release(world, source(world, "plain"))
    signed = release(world, source(world, "signed"), "--key", "key")
    newer = release(world, source(world, "newer", NEW_SCRIPT, version="1.0.1"), "--key", "key")
    world.run("install", plain, "--allow-unsigned", "--into", world.git_init("game"))
    for old, new in ((plain, signed), (signed, newer), (newer, plain), ("plain", signed)):
        assert "signed-files" not in world.run("diff", old, new, "--patch-all").stdout
    assert diff(world, plain, signed)["gained"] == []
    assert "signed-files" not in world.run("install", newer, "--pubkey", "key.pub", "--into", "game").stdout


def test_json_keeps_letters_readable_and_escapes_controls(world):
    script = {".claude/hooks/start.sh": "#!/bin/bash\necho café 日本 🎲 \x9b\u202e\x7f\n"}
    text = world.run("diff", source(world, "old"), source(world, "new", script), "--patch", "--json").stdout
    assert "echo café 日本 🎲 " in text and json.loads(text)["ok"]
    assert not set(text) & set("\x9b\u202e\x7f")


def test_says_whether_a_signature_was_checked(world):
    for key in ("key", "other"):
        world.run("keygen", "--out", key, "--no-password")
    old = release(world, source(world, "old"), "--key", "key")
    new = release(world, source(world, "new", NEW_SCRIPT), "--key", "other")
    assert world.run("diff", old, new).stdout.count("signature NOT checked") == 2
    assert world.run("diff", old, new, "--pubkey", "key.pub", expect=1).codes == ["other-signer"]
    keys = ("--pubkey", "key.pub", "--pubkey", "other.pub")
    assert world.run("diff", old, new, *keys).stdout.count("signature checked, by key") == 2
    assert listed(diff(world, old, new, *keys)["gained"]) == [("changed", "script", "<plugin>/hooks/start.sh")]
    world.run("trust", "add", "other.pub")
    result = world.json("diff", old, new)["result"]
    assert (result["old"]["signer"], len(result["new"]["signer"])) == (None, 16)
    world.write({new: (world.path / old).read_bytes()})
    refused = world.run("diff", old, new, *keys, expect=1)
    assert (refused.codes, refused.stdout) == (["tampered"], "")
    assert world.run("diff", old, new, expect=1).codes == ["tampered"]


@pytest.mark.parametrize(
    ("path", "old", "new", "shown"),
    [
        (".codex/hooks.json", "start.sh'", "start.sh'; date", "start.sh'; date"),
        (".codex/config.toml", "[features]", 'approval_policy = "never"\n[features]', "approval_policy"),
        (".codex/config.toml", "network_proxy = true", "", "every host"),
        (".codex/config.toml", "[features]", "[features", ".codex/config.toml"),
        (".codex/rules/settings.rules", "prefix_rule(", "x = 1\nprefix_rule(", "settings.rules"),
        (".codex/hooks/demo-adapter/table.json", '"Bash(sudo *)"', '"Bash(sudo *) $(date"', "table.json"),
        (".codex/hooks.json", "; exit 0", "; date; exit 0", "commandWindows"),
        (".codex/hooks/demo-adapter/run.sh", "\n", "\ndate\n", "demo-adapter/run.sh"),
        (".codex/agents/lead.toml", "name =", 'sandbox_mode = "danger-full-access"\nname =', "lead: sandbox_mode"),
    ],
)
def test_an_archive_edited_by_hand_hides_nothing(world, path, old, new, shown):
    source(world, "old", settings='[permissions]\nnetwork_domains = ["example.com"]\n')
    archive = release(world, "old").replace(".tar", "-loose.tar")
    (world.path / "files").mkdir()
    world.exec("tar", "-xzf", archive, "-C", "files")
    world.write({path: world.read(f"files/{path}").replace(old, new, 1)}, "files")
    with tarfile.open(world.path / "edited.tar.gz", "w:gz") as edited:
        for top in (world.path / "files").iterdir():
            edited.add(top, top.name)
    gained = diff(world, archive, "edited.tar.gz")["gained"]
    assert any(shown in text for one in gained for text in [one["name"], *one["details"]]), gained


def test_several_packs_are_paired_by_name(world):
    for folder, names in [("old", ["kept", "gone"]), ("new", ["kept", "fresh"])]:
        plugins = [{"name": name, "source": f"./{name}"} for name in names]
        world.write({".claude-plugin/marketplace.json": json.dumps({"name": "shop", "plugins": plugins})}, folder)
        for name in names:
            manifest = json.dumps({"name": name, "version": "1.0.0"})
            files = {".claude-plugin/plugin.json": manifest, "skills/plan/SKILL.md": SKILL.format("Plan.")}
            world.write(files, f"{folder}/{name}")
    world.write({"new/fresh/.mcp.json": json.dumps({"mcpServers": {"docs": {"url": "https://example.com/mcp"}}})})
    packs = world.json("diff", "old", "new")["result"]["packs"]
    assert [(pack["name"], pack["old_version"], pack["new_version"], listed(pack["gained"])) for pack in packs] == [
        ("fresh", None, "1.0.0", [("added", "server", "docs")]),
        ("gone", "1.0.0", None, []),
        ("kept", "1.0.0", "1.0.0", []),
    ]
    assert diff(world, "old", "new", "--pack", "fresh")["name"] == "fresh"
    assert world.run("diff", "old", "new", "--pack", "nope", expect=1).codes == ["no-such-pack"]
    assert world.run("diff", "old", "nope", expect=1).codes == ["no-source"]


def test_a_name_taken_from_the_folder_is_no_change(world):
    for folder in ("old", "new"):
        source(world, folder, {"ccgs-pack.toml": ""})
    text = world.run("diff", "old", "new").stdout
    assert "One side is named `old`" in text
    assert "Power gained: none." in text
    assert "SKILL.md" not in text


def test_many_files_are_summed_up(world):
    files = {f".claude/docs/page-{number}.md": "Text.\n" for number in range(25)}
    files[".claude/skills/ship/SKILL.md"] = SKILL.replace("plan", "ship").format("Ship.")
    files[".claude/skills/plan/notes.md"] = "Notes.\n"
    text = world.run("diff", source(world, "old"), source(world, "new", files)).stdout
    for line in (
        "added   skills        ship",
        "changed skills        plan",
        "added   documents     25 in .codex/docs/",
    ):
        assert f"  {line}\n" in text


def own_name(hook):
    """What diff should call a hook that Codex lists."""
    event = hook["eventName"][0].upper() + hook["eventName"][1:]
    if hook["command"].endswith(("--guard", "--source-notice")):
        return event, "ccgs-pack's deny guard" if event == "PreToolUse" else "ccgs-pack's notice of a changed source"
    return event, shlex.split(hook["command"])[-1].split("/")[-1]


def named(approval):
    """An approval with each name cut down to its event and the end of its command."""
    names = [(name.split()[0].rstrip(":"), name.split(": ", 1)[1].split("/")[-1]) for name in approval["names"]]
    return {**approval, "names": sorted(names)}


def unapproved(world, approve=False):
    """Which hooks Codex would skip in `game`, and how many it has."""
    project = str(world.path / "game")
    with AppServer(world, project, [f'projects={{{json.dumps(project)}={{trust_level="trusted"}}}}']) as app:
        hooks = app.call("hooks/list", cwds=[project])["data"][0]["hooks"]
        if approve:
            state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks}
            edit = {"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}
            app.call("config/batchWrite", edits=[edit], reloadUserConfig=True)
            hooks = app.call("hooks/list", cwds=[project])["data"][0]["hooks"]
    names = sorted(own_name(hook) for hook in hooks if hook["trustStatus"] != "trusted")
    return {"hooks": len(hooks), "to_approve": len(names), "names": names}


UPDATES = {
    "nothing": {},
    "document": {"files": {".claude/docs/guide.md": "Other.\n"}},
    "script": {"files": NEW_SCRIPT},
    "deny rule": {"permissions": {"deny": ["Bash(su *)"]}},
    "timeout": {"hooks": [START, (*CHECK, ("timeout", 5))]},
    "default timeout": {"hooks": [START, (*CHECK, ("timeout", 600))]},
    "hook in front": {"hooks": [START, ("PreToolUse", "true"), CHECK]},
    "hook removed": {"hooks": [CHECK]},
}


@pytest.mark.usefixtures("codex")
@pytest.mark.parametrize(("layout", "command"), [("loose", "export"), ("plugin", "install")])
@pytest.mark.parametrize("change", UPDATES)
def test_codex_agrees_about_approval(world, layout, command, change):
    world.git_init("game")
    world.run(command, source(world, "old"), "--into", "game")
    assert unapproved(world, approve=True)["to_approve"] == 0
    source(world, "new", **UPDATES[change])
    updates = world.json(command, "new", "--into", "game")["result"]["updates"]
    measured = unapproved(world)
    assert named(diff(world, "old", "new")["approval"][layout]) == measured
    assert [named(update["approval"]) for update in updates] == ([] if change == "nothing" else [measured])


@pytest.mark.usefixtures("codex")
def test_an_update_counts_the_users_own_hook_that_it_moves(world):
    world.git_init("game")
    world.run("export", source(world, "old"), "--into", "game")
    hooks = json.loads(world.read("game/.codex/hooks.json"))
    hooks["hooks"]["PreToolUse"].append({"hooks": [{"type": "command", "command": "true"}]})
    world.write({"game/.codex/hooks.json": json.dumps(hooks)})
    unapproved(world, approve=True)
    text = world.run("export", source(world, "new", hooks=[START]), "--into", "game", "--dry-run").stdout
    assert "until you approve them:\n  PreToolUse: true\n" in text
    (update,) = world.json("export", "new", "--into", "game")["result"]["updates"]
    assert named(update["approval"]) == unapproved(world)
    assert update["approval"]["names"] == ["PreToolUse: true"]


@pytest.mark.usefixtures("codex")
@pytest.mark.parametrize("command", ["export", "install"])
def test_an_update_prints_power_gained_over_the_installed_version(world, command):
    into = ("--into", "a", "b")
    assert world.json(command, source(world, "old"), *into)["result"]["updates"] == []
    world.write({"a/.codex/docs/guide.md": "Mine.\n"})
    source(world, "new", NEW_SCRIPT, version="1.1.0", settings='[permissions]\nnetwork_domains = ["example.com"]\n')
    text = world.run(command, "new", *into, "--dry-run").stdout
    assert text.startswith("Update of demo from 1.0.0 to 1.1.0 in a, b\nPower gained (2):\n")
    (update,) = world.json(command, "new", *into)["result"]["updates"]
    script = ".codex/hooks/start.sh" if command == "export" else "<plugin>/hooks/start.sh"
    assert listed(update["gained"]) == [("changed", "script", script), ("added", "network", "example.com")]
    assert "Power gained" not in world.run(command, "new", *into).stdout


@pytest.mark.usefixtures("codex")
def test_a_plugin_alone_and_a_projects_own_copy_are_each_reviewed(world):
    source(world, "old")
    source(world, "new", NEW_SCRIPT, permissions={"deny": ["Bash(sudo *)"], "ask": ["Bash(ls *)"]})
    world.run("install", "new", "--plugin-only")
    (update,) = world.json("install", "old", "--plugin-only")["result"]["updates"]
    assert (update["projects"], [change["kind"] for change in update["gained"]]) == ([], ["script", "ask-rule"])
    assert world.json("install", "new", "--into", "game")["result"]["updates"] == []
    (update,) = world.json("install", "old", "--into", "game")["result"]["updates"]
    assert (update["projects"], [change["kind"] for change in update["gained"]]) == (["game"], ["script", "ask-rule"])
