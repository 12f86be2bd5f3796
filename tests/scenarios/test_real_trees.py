"""Codex lists every skill, command and agent of each published tree under CCGS_TREES. `-s` prints the counts.

These trees are strangers' code: no hook is approved, and every server is taken out before Codex starts.
"""

import json
import os
import re
import shutil
import tomllib
from collections import Counter
from pathlib import Path

import pytest

from harness.census import census
from harness.skips import NO_TREES

FOLDER = os.environ.get("CCGS_TREES")
TREES = (
    [pytest.param(tree, id=tree.name) for tree in sorted(Path(FOLDER).resolve(strict=True).glob("*/"))]
    if FOLDER
    else [pytest.param(None, marks=pytest.mark.skip(reason=NO_TREES))]
)
# With all the plugins of one of these marketplaces at once, Codex has no room to name every skill to the model.
OVER_BUDGET = {"claude-code-workflows"}  # wshobson/agents


def build(world, tree):
    """{pack: Assets}, once it is sure that every pack with assets was built."""
    built = [pack["name"] for pack in world.json("build", tree)["result"]["packs"]]
    found = {name or built[0]: assets for name, assets in census(tree).items()}
    assert {name for name, assets in found.items() if assets.callable or assets.agents} <= set(built)
    assert any(assets.callable or assets.agents for assets in found.values())
    return {name: found[name] for name in built}


def assert_each_is_listed(names, assets_by_pack):
    """Packs that have one name share it, or each puts its own name before it. No name is listed twice."""
    holders = Counter(name for assets in assets_by_pack.values() for name in assets)
    wanted = {
        f"{pack}-{name}" if holders[name] > 1 and f"{pack}-{name}" in names else name
        for pack, assets in assets_by_pack.items()
        for name in assets
    }
    assert names == sorted(wanted)


def remove_servers(folder):
    for path in folder.rglob(".mcp.json"):
        path.write_text('{"mcpServers": {}}')
    for path in folder.rglob(".codex/config.toml"):
        tables = re.split(r"(?m)^(?=\[)", path.read_text())
        path.write_text("".join(table for table in tables if not table.startswith("[mcp_servers")))
    for path in folder.rglob(".codex/**/*.toml"):
        assert "mcp_servers" not in tomllib.loads(path.read_text()), path
    for path in folder.rglob(".codex-plugin/plugin.json"):
        assert json.loads(path.read_text()).get("mcpServers", "./.mcp.json") == "./.mcp.json", path


def listed(codex, project, over_budget=False):
    """The skills and custom roles in a project. Codex may warn of nothing but an `over_budget` list, and then must."""
    session = codex.session(project, approve_hooks=False)
    assert session.hook_runs == []
    if over_budget:
        (warning,) = session.warnings
        assert warning.startswith("Exceeded skills context budget.")
        session.warnings.remove(warning)
    session.assert_clean()
    return session.skill_names, sorted(set(session.agents) - {"default", "explorer", "worker"})


def print_counts(tree, layout, packs, skills, roles):
    kinds = ("skills", "commands", "agents")
    source = ", ".join(f"{sum(len(getattr(assets, kind)) for assets in packs.values())} {kind}" for kind in kinds)
    print(f"{tree.name}: {len(packs)} packs, {source}; {layout}: {skills} skills, {roles} roles")


@pytest.mark.parametrize("tree", TREES)
def test_loose_files(world, codex, tree):
    packs = build(world, tree)
    project = world.git_init("project")
    world.run("export", tree, "--into", project)
    remove_servers(project)
    skills, roles = listed(codex, project)
    assert_each_is_listed(skills, {pack: assets.callable for pack, assets in packs.items()})
    assert_each_is_listed(roles, {pack: assets.agents for pack, assets in packs.items()})
    print_counts(tree, "loose", packs, len(skills), len(roles))


@pytest.mark.parametrize("tree", TREES)
def test_plugins(world, codex, tree):
    packs = build(world, tree)
    remove_servers(world.path / "dist")
    marketplace = codex.json("plugin", "marketplace", "add", world.path / "dist")["marketplaceName"]
    cached = {pack: Path(codex.json("plugin", "add", f"{pack}@{marketplace}")["installedPath"]) for pack in packs}
    assert codex.json("mcp", "list") == []
    wanted = sorted(f"{pack}:{name}" for pack, assets in packs.items() for name in assets.callable)
    project = world.git_init("project")
    for folder in (path / "assets/project/.codex/agents" for path in cached.values()):
        if folder.exists():
            shutil.copytree(folder, project / ".codex/agents", dirs_exist_ok=True)
    skills, roles = listed(codex, project, over_budget=marketplace in OVER_BUDGET)
    added = [name for name in skills if name not in wanted and re.search(r":setup(-project)?$", name)]
    assert [name for name in skills if name not in added] == wanted
    assert_each_is_listed(roles, {pack: assets.agents for pack, assets in packs.items()})
    print_counts(tree, f"plugins (and {len(added)} set-up skills)", packs, len(wanted), len(roles))
