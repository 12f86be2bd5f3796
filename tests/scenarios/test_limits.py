"""Each limit in docs/sources.md, at it and one past it, and what happens to links. Every run has 2 GB of memory."""

import json
import os

import pytest

MIB = 1 << 20
SKILL = "---\ndescription: Go.\n---\nGo on.\n"
SECRET = "words from outside the source"
MANIFEST = ".claude-plugin/plugin.json"


def capped(world, *args, expect=0):
    return world.exec("prlimit", "--as=2000000000", world.binary, *args, expect=expect)


def project(world, files=None):
    return world.write({".claude/skills/go/SKILL.md": SKILL, **(files or {})}, "kit")


def sparse(path, size):
    with path.open("wb") as file:
        file.truncate(size)


def file_size(world, size):
    sparse(project(world) / ".claude/skills/go/data.bin", size)


def total_size(world, size):
    folder = project(world) / ".claude/skills/go"
    for index in range(4):
        sparse(folder / f"{index}.bin", 32 * MIB - len(SKILL) * (index == 0))
    sparse(folder / "last.bin", size - 128 * MIB)


def pack_entries(world, count):
    folder = project(world) / ".claude/skills/go"
    for index in range(count - len([".claude", "skills", "go", "SKILL.md"])):
        (folder / f"{index}.bin").touch()


def linked_folders(world, count):
    source = project(world, {"shared/a.bin": ""})
    for index in range(count):
        (source / f".claude/skills/go/{index}").symlink_to(source / "shared")


def source_files(world, count):
    plugins = [{"name": name, "source": f"./{name}"} for name in "ab"]
    files = {".claude-plugin/marketplace.json": json.dumps({"name": "kit", "plugins": plugins})}
    source = world.write(files | {f"{name}/skills/go/SKILL.md": SKILL for name in "ab"}, "kit")
    for index in range(count - 3):
        (source / "ab"[index % 2] / f"skills/go/{index}.bin").touch()


def path_parts(world, count):
    project(world, {".claude/" + "d/" * (count - 2) + "a.md": "Deep.\n"})


def path_bytes(world, size):
    project(world, {(".claude/" + ("d" * 200 + "/") * 2).ljust(size, "f"): "Long.\n"})


def frontmatter(world, text):
    project(world, {".claude/skills/go/SKILL.md": f"---\n{text}\n---\nGo on.\n"})


def frontmatter_bytes(world, size):
    frontmatter(world, "description: Go.\nmore: ".ljust(size - 1, "x"))


def yaml_depth(world, depth):
    frontmatter(world, "description: Go.\nmore: " + "[" * (depth - 1) + "]" * (depth - 1))


def yaml_copies(world, count):
    frontmatter(world, f"description: Go.\nbase: &a {'x' * 5000}\nmore: [{'*a,' * (count - 1)}]")


def markdown_markers(world, depth):
    project(world, {"CLAUDE.md": "> 1. " * 100 + "- " * (depth - 200) + "Deep.\n"})


def markdown_indents(world, depth):
    project(world, {"CLAUDE.md": "".join("  " * level + "- Item.\n" for level in range(depth))})


def json_depth(world, depth):
    project(world, {".claude/settings.json": '{"a":' * depth + "1" + "}" * depth})


def json_entries(world, count):
    project(world, {".claude/settings.json": json.dumps({"more": [0] * count})})


def json_total(world, count):
    """One entry for `more`, one for each of its lists, and those of the lists."""
    project(world, {".claude/settings.json": json.dumps({"more": [[0] * 999] * 99 + [[0] * (count - 99_002)]})})


def settings_values(world, count):
    """The table and the list are values too."""
    project(world, {"ccgs-pack.toml": f"[documents]\nseeds = {json.dumps(['word'] * (count - 2))}\n"})


def config_entries(world, count):
    project(world, {".claude/settings.json": json.dumps({"env": {f"V{index}": "1" for index in range(count)}})})


def toml_depth(world, depth):
    """Codex's config is the only TOML with keys of the user's choosing."""
    project(world)
    world.write({"game/.codex/config.toml": "[a.b]\n" + ".".join("k" * (depth - 2)) + " = 1\n"})


def imports(world, count):
    pages = {f"docs/{index}.md": f"Page {index}.\n" for index in range(count)}
    project(world, pages | {"CLAUDE.md": "".join(f"@{page}\n" for page in pages)})


def exclude(world, glob):
    project(world, {"ccgs-pack.toml": f'[source]\nexclude = ["{glob}"]\n'})


def glob_patterns(world, count):
    exclude(world, "{" + ",".join(map(str, range(count))) + "}")


def glob_bytes(world, size):
    exclude(world, "x" * size)


LIMITS = [
    (file_size, 32 * MIB, "too-large"),
    (total_size, 128 * MIB, "source-too-large"),
    (linked_folders, 500, "source-too-large"),
    (path_parts, 40, "too-deep"),
    (path_bytes, 512, "too-deep"),
    (frontmatter_bytes, 65_536, "yaml-too-large"),
    (yaml_depth, 32, "yaml-too-large"),
    (yaml_copies, 10, "yaml-too-large"),
    (markdown_markers, 256, "too-deep"),
    (markdown_indents, 256, "too-deep"),
    (json_depth, 64, "bad-json"),
    (json_entries, 5000, "bad-json"),
    (json_total, 100_000, "bad-json"),
    (settings_values, 5000, "bad-toml"),
    (config_entries, 200, "source-too-large"),
    (imports, 100, "too-many-imports"),
    (glob_patterns, 256, "glob-too-large"),
    (glob_bytes, 4096, "glob-too-large"),
]
each_limit = pytest.mark.parametrize(("make", "limit", "code"), LIMITS, ids=[row[0].__name__ for row in LIMITS])


def assert_refused(world, code, commands=2):
    (world.path / "game").mkdir()
    for command in (["build", "kit", "--out", "dist"], ["export", "kit", "--into", "game"])[:commands]:
        assert set(capped(world, *command, expect=1).codes) == {code}
    assert not (world.path / "dist").exists()
    assert world.snapshot("game") == {}


def export_release(world, archive):
    capped(world, "export", archive, "--into", world.git_init("game"), "--allow-unsigned")


@each_limit
def test_a_source_at_the_limit_builds_and_its_release_installs(world, make, limit, code):
    make(world, limit)
    assert code not in capped(world, "build", "kit", "--out", "dist").codes
    export_release(world, min(world.path.glob("dist/releases/*-loose.tar.gz")))
    assert "Go on." in world.read("game/.agents/skills/go/SKILL.md")


@each_limit
def test_a_source_past_the_limit_is_refused(world, make, limit, code):
    make(world, limit + 1)
    assert_refused(world, code)


# Making and installing thousands of files is slow, so each of these makes one source for both sides of its limit.
def test_the_entries_of_a_pack(world):
    pack_entries(world, 15_000)
    capped(world, "build", "kit", "--out", "built")
    (archive,) = world.path.glob("built/releases/*-loose.tar.gz")
    capped(world, "export", archive, "--into", world.git_init("trial"), "--allow-unsigned", "--dry-run")
    world.write({"kit/.claude/skills/go/last.bin": ""})
    assert_refused(world, "source-too-large", commands=1)


def test_the_files_of_a_source(world):
    source_files(world, 20_000)
    capped(world, "export", "kit", "--into", world.git_init("trial"), "--dry-run")
    world.write({"kit/a/skills/go/last.bin": ""})
    assert_refused(world, "source-too-large", commands=1)


@pytest.mark.parametrize(("depth", "status"), [(64, 0), (65, 1)])
def test_the_depth_of_toml(world, depth, status):
    toml_depth(world, depth)
    before = world.snapshot("game")
    outcome = capped(world, "export", "kit", "--into", "game", "--merge", expect=status)
    assert ("bad-toml" in outcome.codes) == (world.snapshot("game") == before) == bool(status)


@pytest.mark.parametrize(("hops", "is_kept"), [(4, True), (5, False)])
def test_the_depth_of_imports(world, hops, is_kept):
    chain = {f"{hop}.md": f"@{hop + 1}.md\n" for hop in range(1, hops)}
    project(world, chain | {"CLAUDE.md": "@1.md\n", f"{hops}.md": "The far end.\n"})
    outcome = capped(world, "build", "kit", "--out", "dist")
    assert ("import-too-deep" not in outcome.codes) == holds(world, "dist", "The far end.") == is_kept


def laughs(levels):
    return "k0: &k0 x\n" + "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n},' * 9}]\n" for n in range(levels))


BOMBS = {
    "aliases": ({".claude/commands/a.md": f"---\n{laughs(12)}---\n"}, "yaml-too-large"),
    "yaml": ({".claude/commands/a.md": f"---\na: {'[' * 60_000}\n---\n"}, "yaml-too-large"),
    "markdown": ({"CLAUDE.md": "- " * 200_000 + "x" + "\n" * 200_000}, "too-deep"),
    "json": ({".claude/settings.json": "[" * 500_000}, "bad-json"),
    "toml-key": ({"ccgs-pack.toml": "a." * 500_000 + "a = 1\n"}, "bad-toml"),
    "toml-header": ({"ccgs-pack.toml": "a = '''#''''\n[" + '"#".' * 200_000 + "a]\n"}, "bad-toml"),
    "toml-array": ({"ccgs-pack.toml": "a = " + "[" * 500_000}, "bad-toml"),
    "braces": ({"ccgs-pack.toml": f'source.exclude = "{"{a,b}" * 60}"\n'}, "glob-too-large"),
    "imports": ({"CLAUDE.md": "@a.md\n" * 50_000, "a.md": "x" * 5000}, "too-many-imports"),
}


@pytest.mark.parametrize("name", BOMBS)
def test_a_small_file_cannot_take_all_the_memory_or_stack(world, name):
    files, code = BOMBS[name]
    project(world, files)
    assert_refused(world, code)


def test_links_that_double_at_each_level_are_refused(world):
    source = project(world)
    for level in range(30):
        (source / f"l{level}").mkdir()
        for name in "ab":
            (source / f"l{level}" / name).symlink_to(f"../l{level + 1}")
    world.write({"kit/l30/a.bin": ""})
    (source / ".claude/docs").symlink_to("../l0")
    assert_refused(world, "source-too-large")


@pytest.mark.parametrize("opening", ["[", "*a "])
def test_brackets_and_emphasis_nest_to_any_depth(world, opening):
    text = opening * 20_000 + "Run `/go`.\n"
    project(world, {".claude/commands/deep.md": text, "CLAUDE.md": text})
    capped(world, "build", "kit", "--out", "dist")
    assert "Run `$kit:go`." in world.read("dist/plugins/kit/skills/deep/SKILL.md")


def test_excluded_files_do_not_count(world):
    project(world)
    folder = world.write({"kit/.claude/cache/big.bin": ""}) / "kit/.claude/cache"
    sparse(folder / "big.bin", 1 << 32)
    for index in range(15_001):
        (folder / str(index)).touch()
    capped(world, "build", "kit", "--out", "dist", "--set", "source.exclude=.claude/cache")
    assert ".claude/cache" in world.read("dist/reports/kit.json")


@pytest.mark.parametrize("kind", ["tar.gz", "tar.zst", "zip"])
def test_content_that_shrinks_like_a_bomb_still_installs_and_opens_elsewhere(world, kind):
    file_size(world, 32 * MIB)
    capped(world, "build", "kit", "--out", "dist", "--format", kind)
    archive = world.path / f"dist/releases/kit-0.0.0-loose.{kind}"
    export_release(world, archive)
    assert (world.path / "game/.agents/skills/go/data.bin").stat().st_size == 32 * MIB
    world.exec({"zip": "unzip", "tar.gz": "gzip", "tar.zst": "zstd"}[kind], "-t", archive)


def holds(world, folder, text):
    contents = (content for content, _ in world.snapshot(folder).values())
    return any(isinstance(content, bytes) and text.encode() in content for content in contents)


def codes_with_notes(world):
    outcome = capped(world, "build", "kit", "--out", "dist", "--json")
    return [diagnostic["code"] for diagnostic in json.loads(outcome.stdout)["diagnostics"]]


READ_PLACES = [
    ".claude/skills/go/notes.md",
    ".claude/skills/other",
    ".claude/skills/other/SKILL.md",
    ".claude/agents",
    ".claude/agents/aide.md",
    ".claude/commands/run.md",
    ".claude/rules/rule.md",
    ".claude/settings.json",
    ".mcp.json",
    "CLAUDE.md",
    "ccgs-pack.toml",
]


def vacant(world, place):
    path = project(world) / place
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


@pytest.mark.parametrize("place", READ_PLACES)
@pytest.mark.parametrize(("kind", "code"), [("fifo", "special-file"), ("loop", "broken-link")])
def test_a_fifo_or_a_link_to_itself_is_skipped_with_a_warning(world, place, kind, code):
    path = vacant(world, place)
    if kind == "fifo":
        os.mkfifo(path)
    else:
        path.symlink_to(path.name)
    assert code in capped(world, "build", "kit", "--out", "dist").codes
    assert "Go on." in world.read("dist/plugins/kit/skills/go/SKILL.md")


def test_a_link_to_a_folder_above_is_skipped_with_a_warning(world):
    vacant(world, ".claude/skills/go/up").symlink_to("../..")
    assert capped(world, "build", "kit", "--out", "dist").codes == ["link-loop"]
    assert not (world.path / "dist/plugins/kit/skills/go/up").exists()


def test_links_inside_the_source_become_copies(world):
    source = project(world, {"shared/other/SKILL.md": SKILL, "shared/notes.txt": "Notes.\n"})
    (source / ".claude/skills/other").symlink_to("../../shared/other")
    (source / "shared/other/notes.txt").symlink_to(source / "shared/notes.txt")
    assert capped(world, "build", "kit", "--out", "dist").codes == []
    assert world.snapshot("dist/plugins/kit/skills/other")["notes.txt"][0] == b"Notes.\n"


@pytest.fixture
def outside(world):
    return world.write({"SKILL.md": SKILL + SECRET, "a.md": SECRET, "a.json": "{}"}, "kit-outside")


@pytest.mark.parametrize("place", READ_PLACES)
def test_a_link_that_leaves_the_source_is_refused(world, outside, place):
    vacant(world, place).symlink_to(outside / "a.md" if "." in place.rsplit("/", 1)[-1] else outside)
    assert_refused(world, "link-leaves-source")


@pytest.mark.parametrize("target", ["../kit-outside/a.md", "{outside}/a.md", "~/a.md", "door/a.md", ".git/a.md"])
def test_an_import_brings_in_nothing_from_outside(world, outside, target):
    source = project(world, {"CLAUDE.md": f"@{target.format(outside=outside)}\n", ".git/a.md": SECRET})
    (source / "door").symlink_to(outside)
    world.write({world.home / "a.md": SECRET})
    assert {"dangling-import", "personal-file"} & set(codes_with_notes(world))
    assert not holds(world, "dist", SECRET)


@pytest.mark.parametrize("key", ["skills", "commands", "agents", "hooks", "mcpServers"])
@pytest.mark.parametrize("path", ["../kit-outside", "{outside}", "./door"])
def test_a_manifest_path_that_leaves_the_source_is_refused(world, outside, key, path):
    manifest = {"name": "kit", key: path.format(outside=outside)}
    source = world.write({MANIFEST: json.dumps(manifest), "skills/go/SKILL.md": SKILL}, "kit")
    if path == "./door":
        (source / "door").symlink_to(outside)
    assert_refused(world, "link-leaves-source" if path == "./door" else "path-leaves-source")


def test_a_link_brings_in_nothing_from_the_git_folder(world):
    world.write({"kit/.git/config": SECRET})
    vacant(world, ".claude/skills/go/notes.txt").symlink_to("../../../.git/config")
    assert "personal-file" in codes_with_notes(world)
    assert not holds(world, "dist", SECRET)


NAMED = {
    "plugin": {MANIFEST: '{"name": "NAME"}', "skills/go/SKILL.md": SKILL},
    "skill": {MANIFEST: '{"name": "kit"}', "skills/go/SKILL.md": "---\nname: NAME\n---\nGo on.\n"},
    "agent": {".claude/agents/a.md": "---\nname: NAME\ndescription: Aid.\n---\nHelp.\n"},
    "rule": {".claude/rules/a.md": "---\npaths: NAME/**\n---\nA rule.\n"},
    "added-file": {"CLAUDE.md": "Hello.\n", "ccgs-pack.toml": '[[file]]\npath = "NAME/a.md"\ntext = "A."\n'},
}


@pytest.mark.parametrize("owner", NAMED)
@pytest.mark.parametrize("name", ["../../../../escaped", "{work}/escaped", ".."])
def test_a_name_is_refused_or_stays_inside_the_target(world, owner, name):
    name = name.format(work=world.path)
    world.write({path: text.replace("NAME", name) for path, text in NAMED[owner].items()}, "kit")
    target = "a/b/c/d/target"
    game = world.git_init(f"{target}/game")
    before = world.snapshot()
    for command in (["build", "kit", "--out", f"{target}/dist"], ["export", "kit", "--into", game]):
        outcome = capped(world, *command, expect=None)
        assert outcome.returncode == 0 or {"path-leaves-source", "bad-setting"} & set(outcome.codes)
    written = {path for path, entry in world.snapshot().items() if before.get(path) != entry}
    assert [path for path in written if not path.startswith(f"{target}/")] == []
