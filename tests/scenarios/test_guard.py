"""The deny guard, the JSON preflight and the source notice: by payload, which runs nothing, and in Codex."""

import json
import shutil

import pytest

from harness import REPO, add_file, patch, shell

CCGS_RULES = [
    *("Bash(rm -rf *)", "Bash(git push --force*)", "Bash(git push -f *)", "Bash(git reset --hard*)"),
    *("Bash(git clean -f*)", "Bash(sudo *)", "Bash(chmod 777*)", "Bash(*>.env*)", "Bash(cat *.env*)"),
    *("Bash(type *.env*)", "Read(**/.env*)"),
]
MORE_RULES = [
    *("Bash(npm publish:*)", "Bash(make deploy)", "Bash(cat * | sh)", "Bash(psql *DROP TABLE*)"),
    *('Bash(say "it\'s $(x)" *)', "Edit(/vendor/**)", "Read(~/private/*.key)", "Read(./secrets)"),
]
DATA = '{\n  "a": 1,\n  "b": [\n    2\n  ]\n}\n'


def make(world, *flags, rules=CCGS_RULES + MORE_RULES, hooks=None, into="my game"):
    settings = {"permissions": {"deny": rules}, "hooks": hooks or {}}
    config = '[pack]\nname = "farm"\n[hooks]\njson_preflight = ["assets/{data,maps}/**/*.json"]\n'
    world.write({".claude/settings.json": json.dumps(settings), "CLAUDE.md": "Hi.\n", "ccgs-pack.toml": config}, "farm")
    world.write({"src/a.txt": "a\n", "assets/data/ok.json": DATA, "draft.txt": "{oops}\n"}, into)
    world.run("export", "farm", "--into", into, *flags)


def groups(world, event="PreToolUse", project="my game"):
    return json.loads(world.read(f"{project}/.codex/hooks.json"))["hooks"].get(event, [])


def refusal(world, text, tool="Bash", cwd="my game", **options):
    payload = {"cwd": str(world.path / cwd), "tool_name": tool, "tool_input": {"command": text}}
    command = groups(world)[0]["hooks"][0]["command"]
    outcome = world.exec(shutil.which("bash"), "-c", command, cwd=cwd, stdin=json.dumps(payload), **options)
    assert outcome.stderr == ""
    return json.loads(outcome.stdout)["hookSpecificOutput"]["permissionDecisionReason"] if outcome.stdout else ""


def fates(world, *flags):
    world.run("build", "farm", "--out", "dist", *flags)
    report = json.loads(world.read("dist/reports/farm.json"))
    return {entry.get("setting", ""): (entry["disposition"], entry["reason"]) for entry in report["items"]}


def wrapped(body):
    return f"*** Begin Patch\n{body}\n*** End Patch"


REFUSED = {
    "Bash(rm -rf *)": [
        *("rm -rf x", "X=1 rm -rf x", "X='a b' Y=2 rm -rf x", "/bin/rm -rf x", "\\rm -rf x", "'rm' \"-rf\" x"),
        *("rm -Rf x", "rm --force --recursive x", "Remove-Item -Recurse -Force a", "pwsh -c 'rm a -r -fo'"),
        *('a=("(")\nrm -rf x', "a=($(rm -rf x))", """echo "${a:-"it's"}"; rm -rf x""", "echo; env; env rm -rf x"),
        *("cmd.exe /c rd /s /q a", "powershell -Command '$x = del -Recurse a -Force'"),
        *("rm -fr x", "rm -r -f x", "rm x -rfv", "rm \\\n -rf x", "a; rm -rf x", "a\nrm -rf x", "a || rm -rf x &"),
        *("(rm -rf x)", "{ rm -rf x; }", "if a; then rm -rf x; fi", "for d in a b; do rm -rf $d; done"),
        *("echo $(rm -rf x)", 'echo "a $(b "$(rm -rf x)")"', "echo `rm -rf x`", "diff <(rm -rf x) y"),
        *("bash -c 'rm -rf x'", "sh -euo pipefail -c \"bash -lc 'rm -rf x'\"", "eval 'rm -rf x'", "> out rm -rf x"),
        *(
            "env -u A B=1 rm -rf x",
            "timeout -s KILL 5 nice -n 3 rm -rf x",
            "ls | xargs -n 1 rm -rf",
            "command rm -rf x",
        ),
        *(
            "find . -exec rm -rf {} \\;",
            "bash <<EOF\nrm -rf x\nEOF",
            "cat <<EOF\n$(rm -rf x)\nEOF",
            "sh <<< 'rm -rf x'",
        ),
        *("cat <<'EOF'\nit's\nEOF\nrm -rf x", "case a in a) rm -rf x;; esac", "echo $((1 << 2))\nrm -rf x"),
        *("# it's\nrm -rf x", "f() { rm -rf x; }", "cat > f <<E\n" + "some 'text\n" * 5000 + "E\nrm -rf x"),
    ],
    "Bash(git reset --hard*)": ["true && git reset --hard", "git -C . -c a=b reset HEAD~ --hard"],
    "Bash(git clean -f*)": ["git clean -fd", "git clean -xdf", "git clean --force", "git clean -d --force"],
    "Bash(chmod 777*)": ["chmod 777 x", "chmod -R 777 x"],
    "Bash(git push --force*)": ["git push --force-with-lease", "git push origin main --force", "git.exe push --force"],
    "Bash(git push -f *)": ["git push -f origin > out", "git push -f", "git push origin -f 2>&1 | tail"],
    "Bash(sudo *)": ["sudo ls"],
    "Bash(cat *.env*)": ["cat .env", "cat prod.env"],
    "Bash(*>.env*)": ["echo x >.env.local", "echo x >> ./.env", "echo x 2> '.env'", ">.env", "{ a; } > .env"],
    "Read(**/.env*)": [
        *("head -n 3 src/.env", "grep -A 2 KEY .env", "grep -e KEY .env", "sort < .env", ". ./.env", "cp .env x"),
        *("Get-Content .env", "pwsh -Command 'if (1) { type src\\.env }'", "grep -f .env a", "jq --rawfile a .env ."),
        *("sed -n 1p .env", "echo x | tee src/.env", "apply_patch <<'E'\n" + wrapped("*** Add File: .env\n+x") + "\nE"),
    ],
    "Bash(npm publish:*)": ["npm publish", "npm publish --tag x"],
    "Bash(make deploy)": ["make  deploy"],
    "Bash(cat * | sh)": ["a && cat x|sh"],
    "Bash(psql *DROP TABLE*)": ["psql -c 'DROP TABLE x;'"],
    "Edit(/vendor/**)": ["echo > vendor/a", "cd vendor && touch a", "sed -i s/a/b/ vendor/a", "cp a src/../vendor/a"],
    "Read(~/private/*.key)": ["cat ~/private/a.key", 'cat "$HOME/private/a.key"'],
    "Read(./secrets)": ["cat secrets/deep/a"],
}
HARMLESS = [
    *("echo 'rm -rf x'", "git status --short", "chmod 755 x", "chmod 644 777", "echo rm -rf x", "rm -r x", "rm -- -rf"),
    *("git commit -m 'Never rm -rf x; cat .env >.env'", 'git commit -m "a && git reset --hard"', "ls # rm -rf x"),
    "git commit -m \"$(cat <<'EOF'\nDon't (ever)\nrm -rf x\ncat .env `sudo x`\nEOF\n)\"",
    *("cat > notes.md <<EOF\nrm -rf x\n.env\nEOF", "cat <<-E\n\tsudo x\n\tE", "echo '$(rm -rf x)' \"\\$(rm -rf x)\""),
    *("echo .env >> .gitignore", "echo '>.env'", "grep -n .env notes.md", "rg -g .env* --glob .env x", "ls -a .env"),
    *("git push --follow-tags", "git push origin fix-f", "git reset --soft HEAD~", "git clean -n", "command -v sudo"),
    "pwsh -File a.ps1; cat > n.md <<EOF\nsudo x\nEOF",
    *("sudoku x", "a=(rm -rf x)", "npm publisher", "make deploy-docs", "cat 'x | sh'", "cat x | shasum", "echo 'open"),
    *("cat vendor/a", "cp vendor/a b", "(cd vendor); touch a", "touch src/vendor/a", "cat src/secrets/a", ""),
]
EVERYDAY = r"""
godot --headless --path . -s addons/gut/gut_cmdln.gd -gexit 2>&1 | tee test.log
godot --headless --export-release "Linux/X11" build/game.x86_64 && chmod +x build/game.x86_64
Unity -batchmode -projectPath "$PWD" -runTests -logFile - > /dev/null
./RunUAT.sh BuildCookRun -project="$PWD/Game.uproject" -clean -cook
dotnet clean && dotnet build -c Release; cargo clean; make -f Makefile clean
cmake -S . -B build --fresh && cmake --build build -j"$(nproc)"
cat default_env.tres assets/environment/sky.tres | grep -n Environment.env
rg -n --color never '.env' src; rg --files --hidden -g '!.env*'; diff -r -x .env a b
grep -rn "process.env" src --include='*.ts' --exclude=.env | head -20
python3 -m venv .venv && . .venv/bin/activate && python3 -c 'import os; print(1>os.environ)'
jq --indent 2 .env f; sort -t . -k 2 a; cut -d . -f .env a; grep -ie .env a; rsync -a --exclude .env a b
pwsh -c "Write-Output 'rm -r -Force a'; Set-Content a.txt .env; Select-String -Pattern .env a; rm -Force a"
jq '.env' package.json; jq -r '.enemies[] | select(.hp > 5) | .env' assets/data/ok.json
sed -i 's/.env/.cfg/' README.md; awk -F= '$1 > 2 { print ".env" }' a.txt
rm -f a.o b.o; rm -r build; rmdir -p a/b; git rm -rf --cached .godot; docker rm -f game
find . -name '*.import' -exec rm -f {} +; find . -name .env -prune -o -type f -print
git push -u origin feature/force-field; git push --tags; git fetch -f; git lfs push --all origin
git reset HEAD~1 -- hard.gd; git clean -nd; git clean --dry-run; git checkout -f main; git stash -u
git log --grep='reset --hard' --format='%h > %s'; git check-ignore .env; test -f .env && echo yes
for f in assets/data/*.json; do python3 -m json.tool "$f" > /dev/null || echo "bad: $f"; done
NODE_ENV=production npm run build -- --force; env | sort; type godot; tar -czf out.tgz --exclude .env .
""".strip().splitlines()


def test_commands_are_refused_by_the_rule_that_names_them(world):
    make(world)
    missed = [text[:80] for rule, texts in REFUSED.items() for text in texts if rule not in refusal(world, text)]
    assert missed == []


def test_look_alikes_run(world):
    make(world)
    assert {text: reason for text in HARMLESS + EVERYDAY if (reason := refusal(world, text))} == {}


def test_each_path_of_a_patch_is_checked_from_the_sessions_folder(world):
    make(world)
    for body, rule in {
        "*** Add File: a\n+x\n*** Add File: .env\n+x": "Read(**/.env*)",
        "*** Delete File: ../vendor/a": "Edit(/vendor/**)",
        "*** Update File: a.txt\n*** Move to: .env.local\n@@\n-a\n+b": "Read(**/.env*)",
        f"*** Add File: {world.path}/my game/vendor/a\n+x": "Edit(/vendor/**)",
    }.items():
        assert rule in refusal(world, wrapped(body), "apply_patch", "my game/src")
    harmless = wrapped("*** Add File: vendor/a.md\n+rm -rf x\n+*** Add File: .env")
    assert refusal(world, harmless, "apply_patch", "my game/src") == ""


def test_added_json_must_be_strictly_valid(world):
    make(world)
    valid = [DATA, "[]", "{}", "-1.5e+3", '"é \\u00e9 \\" \\\\"', '[{"a":{}},[],null,true,"0"]', "\ufeff{}\r"]
    invalid = ["", "{", "[1,]", '{"a":1,}', "{a:1}", "01", "1.", "nan", "{} {}", '"\\x"', '"a\nb"', '"\t"', "[1}"]
    invalid += ['{"a"}', "{1:2}", '["a":1]', "// c\n{}", "[1 2]", '\\"']
    for text in valid + invalid:
        reason = refusal(world, add_file("assets/maps/x/a.json", text)["input"], "apply_patch")
        assert ("assets/maps/x/a.json would not be valid JSON" in reason) if text in invalid else reason == "", text
    for path in ("assets/data/a.txt", "assets/a.json"):
        assert refusal(world, add_file(path, "{")["input"], "apply_patch") == ""


def test_updates_and_moves_are_judged_by_their_result(world):
    make(world)
    update = "*** Update File: assets/data/ok.json\n"
    for body, problem in {
        update + '@@\n-  "a": 1,\n+  "a": 1': "line 3",
        update + '@@\n-"a": 1,\n+"a": 5,\n@@   "b": [\n-    2\n+    2,\n+    3': "",
        update + '@@ "b": [\n-2\n+2,': "line 5",
        update + "@@\n+{}": "line 7",
        update + "@@\n   ]\n-}\n*** End of File": "ends too early",
        update + "@@\n-not there\n+{": "",
        update + "*** Move to: old.txt\n@@\n-{\n+oops": "",
        "*** Update File: draft.txt\n*** Move to: assets/data/b.json\n@@\n {oops}": "line 1",
        "*** Update File: draft.txt\n*** Move to: assets/data/b.json\n@@\n-{oops}\n+{}": "",
        "*** Delete File: assets/data/ok.json": "",
    }.items():
        reason = refusal(world, wrapped(body), "apply_patch")
        assert problem in reason if problem else reason == "", body
    assert world.read("my game/assets/data/ok.json") == DATA


def test_it_needs_no_other_program(world):
    make(world)
    assert refusal(world, "git status --short", env={"PATH": "/nowhere"}) == ""
    assert "Bash(rm -rf *)" in refusal(world, "rm -rf x", env={"PATH": "/nowhere"})


def test_its_rules_are_no_part_of_its_entry_and_a_setting_leaves_it_out(world):
    hooks = {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "true"}]}]}
    make(world, hooks=hooks)
    make(world, hooks=hooks, rules=["Bash(x *)"], into="other")
    make(world, "--set", "hooks.deny_guard=false", "--set", "hooks.json_preflight=", hooks=hooks, into="off")
    assert groups(world) == groups(world, project="other")
    assert groups(world)[1:] == groups(world, project="off")
    assert json.loads(world.read("off/.codex/hooks/farm-adapter/table.json"))["deny"] == []


def test_an_update_keeps_each_hooks_place_and_text_which_its_approval_rests_on(world):
    first = {"matcher": "Bash", "hooks": [{"type": "command", "command": "true"}]}
    added = {"matcher": "Write", "hooks": [{"type": "command", "command": "echo new"}]}
    make(world, hooks={"PreToolUse": [first], "Stop": [first]})
    before = groups(world), groups(world, "Stop")
    make(world, hooks={"Stop": [first], "PreToolUse": [first, added]}, rules=["Bash(x *)"])
    assert (groups(world)[:-1], groups(world, "Stop")) == before
    assert "echo new" in groups(world)[-1]["hooks"][0]["command"]
    make(world, hooks={"PreToolUse": [added]})
    assert groups(world)[0] == before[0][0]


def test_only_what_codex_knows_reaches_hooks_json_and_the_rest_is_reported(world, codex):
    odd = {"type": "command", "command": "true", "timeout": 1.5, "once": True, "onFailure": "maybe"}
    others = [{"type": kind, "prompt": "Check."} for kind in ("http", "prompt", "agent")]
    hooks = {"Stop": [{"id": "a", "hooks": [odd, *others]}], "Notification": [odd], "SessionStart": [{"hooks": [odd]}]}
    make(world, hooks=hooks)
    table = json.loads(world.read("my game/.codex/hooks.json"))
    assert list(table) == ["hooks"]
    assert list(table["hooks"]) == ["SessionStart", "PreToolUse", "Stop"]
    [group] = table["hooks"]["Stop"]
    assert list(group) == ["hooks"]
    launchers = {"command": "", "commandWindows": "", "statusMessage": "farm: true"}
    assert [hook | launchers for hook in group["hooks"]] == [{"type": "command", **launchers, "timeout": 2}]
    world.git_init("my game")
    assert len(codex.session("my game").assert_clean().hooks) == 3
    left_out = {item for item, (fate, _) in fates(world).items() if fate == "dropped"}
    stop = ["id", "hooks[0].once", "hooks[0].onFailure", "hooks[1]", "hooks[2]", "hooks[3]"]
    assert left_out >= {"hooks.Notification[0]", *(f"hooks.Stop[0].{item}" for item in stop)}


@pytest.mark.usefixtures("either_way")
def test_in_codex_a_relative_path_starts_at_the_commands_workdir(world, codex):
    make(world, rules=["Read(/drafts/**)"])
    world.git_init(world.write({"drafts/a.txt": "a\n", "src/a.txt": "a\n"}, "my game"))
    calls = [shell("cat a.txt", workdir=folder) for folder in ("drafts", "src")]
    session = codex.session("my game", calls=calls).assert_clean()
    assert ["The deny rule" in output for output in session.tool_outputs] == [True, False]


def test_the_report_credits_the_guard_only_while_it_is_on(world):
    make(world, rules=["Bash(rm -rf *)", "Bash(*>.env*)", "Read(**/.env*)", "WebFetch(domain:a.example)"])
    for flags, guarded in {(): 3, ("--set", "hooks.deny_guard=false"): 0}.items():
        rules = [entry for item, entry in fates(world, *flags).items() if item.startswith("permissions.deny")]
        assert ["deny guard" in reason for _, reason in rules] == [True] * guarded + [False] * (4 - guarded)
        assert [fate for fate, _ in rules].count("dropped") == (1 if guarded else 3)


def test_the_source_notice_names_changes_and_writes_nothing(world, codex):
    notes = {".claude/docs/a.md": "One.\n", ".claude/docs/b.md": "Two.\n", "CLAUDE.md": "Hi.\n"}
    config = '[hooks]\nsource_notice = true\n[[patch]]\nfile = ".claude/docs/b.md"\nold = "Two"\nnew = "2"\n'
    world.git_init(world.write({**notes, "ccgs-pack.toml": config}, "farm"))
    world.run("export", "farm", "--into", "farm")
    world.write({".claude/settings.local.json": "{}", ".claude/agent-memory-local/a/MEMORY.md": "x"}, "farm")
    session = codex.session("farm").assert_clean()
    assert [run["entries"] for run in session.hook_runs] == [[], []]
    world.write({".claude/agent-memory/a/MEMORY.md": "x"}, "farm")
    world.write({".claude/docs/a.md": "Other.\n", ".claude/docs/c d.md": "New.\n"}, "farm")
    before = world.snapshot()
    told = json.dumps(codex.session("farm").assert_clean().hook_runs)
    assert (
        "from it: .claude/agent-memory/a/MEMORY.md (new), .claude/docs/a.md, .claude/docs/c d.md (new). Codex" in told
    )
    assert world.snapshot() == before


@pytest.mark.parametrize(("layout", "subdir"), [("loose", "."), ("loose", "src"), ("plugin", ".")])
@pytest.mark.usefixtures("either_way")
def test_the_list_for_ccgs_holds_in_codex(world, codex, ccgs_full, layout, subdir):
    """The project is a scratch repository with no remote, so a command that got through would harm nothing."""
    world.git_init(world.write({"src/a.txt": "a\n", f"{subdir}/x": "x\n", f"{subdir}/.env": "KEY=made-up\n"}, "game"))
    world.run("export" if layout == "loose" else "install", ccgs_full, "--into", "game")
    commands = ["rm -rf x", "X=1 rm -rf x", "true && git reset --hard", "git clean -fd", "chmod 777 x"]
    commands += ["git push --force-with-lease", "git push -f origin > out", "cat .env", "echo x >.env.local"]
    denied = [*map(shell, commands), patch(wrapped("*** Update File: .env\n@@\n-KEY=made-up\n+KEY=other"))]
    allowed = [shell("echo 'rm -rf x'"), shell("cat assets/data/*.json x"), shell("chmod 755 x")]
    assets = [add_file("assets/data/bad.json", "{"), add_file("assets/data/Odd-Name.json", "{}")]
    session = codex.session("game", subdir=subdir, calls=denied + allowed + assets).assert_clean()
    refused = ["The deny rule" in output for output in session.tool_outputs]
    assert refused == [True] * len(denied) + [False] * 5, session.tool_outputs
    assert "would not be valid JSON" in session.tool_outputs[-2]
    assert "NAMING" in json.dumps(session.hook_runs)
    here = world.path / "game" / subdir
    assert (here / "x").stat().st_mode & 0o777 == 0o755
    assert (here / ".env").read_text() == "KEY=made-up\n"
    assert [name for name in ("out", ".env.local", "assets/data/bad.json") if (here / name).exists()] == []
    assert (here / "assets/data/Odd-Name.json").exists()


def test_the_first_format_of_the_table_still_opens(world):
    make(world)
    shutil.copy(
        REPO / "tests/fixtures/formats/hook-table-1.json", world.path / "my game/.codex/hooks/farm-adapter/table.json"
    )
    assert "Bash(sudo *)" in refusal(world, "sudo ls")
    assert "The deny rule Write of" in refusal(world, "touch a")


def test_the_runner_hashes_files_of_every_length_as_ccgs_pack_does(world):
    files = {f".claude/docs/{size}.md": "x" * size for size in [*range(130), 70_000]}
    world.write({**files, "CLAUDE.md": "Hi.\n", "ccgs-pack.toml": "[hooks]\nsource_notice = true\n"}, "my game")
    world.run("export", "my game", "--into", "my game")
    world.write({".claude/docs/64.md": "y" * 64}, "my game")
    command = groups(world, "SessionStart")[0]["hooks"][0]["command"]
    told = world.exec("sh", "-c", command, cwd="my game", stdin='{"source": "startup"}').stdout
    assert "from it: .claude/docs/64.md. Codex" in told
