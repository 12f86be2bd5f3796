"""A studio in a repository, and the games and machines of a team that uses it."""

import json

from .codex import Codex
from .exporting import MANIFEST, write_source
from .world import World


def command_of(layout):
    return "export" if layout == "loose" else "install"


def publish(world, tag=None, repository="farm"):
    """Commits what has changed in the studio."""
    world.git(repository, "add", "--all")
    world.git(repository, "commit", "--quiet", "--allow-empty", "--message=Change")
    if tag:
        world.git(repository, "tag", tag)


def studio(world):
    """Makes the repository `farm` with the tag v1.0.0, and returns its URL."""
    world.git(world.git_init(write_source(world)), "tag", "v1.0.0")
    return (world.path / "farm").as_uri()


def record(world, project="game", pack="farm"):
    return json.loads(world.read(f"{project}/{MANIFEST}"))["packs"][pack]


def teammate(world, project="game"):
    """Another machine with a clone of the project in `clone`, and its Codex."""
    if (world.path / project / ".git").exists():
        publish(world, repository=project)
    else:
        world.git_init(project)
    other = World(world.root / "teammate")
    world.others.enter_context(other.without_plugin_sync())
    other.git(".", "clone", "--quiet", world.path / project, "clone")
    return other, Codex(other)


def is_clean(world, project):
    return world.git(project, "status", "--porcelain").stdout == ""
