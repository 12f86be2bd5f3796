"""What the scenarios of hooks share."""

import json
import platform
import shutil

LAYOUTS = ["loose", "plugin"]
RUNNER = "ccgs-hook-linux-" + {"x86_64": "x64", "aarch64": "arm64"}[platform.machine()]


def hook(command, matcher="", **keys):
    """A group with one handler, for Claude Code's settings."""
    return {"matcher": matcher, "hooks": [{"type": "command", "command": command, **keys}]}


def copy_runner(world, *folders):
    """Makes each folder the runner's of a pack named `kit`."""
    settings = json.dumps({"hooks": {"Stop": [hook("true")]}})
    files = {".claude/settings.json": settings, "ccgs-pack.toml": '[pack]\nname = "kit"\n'}
    world.run("export", world.write(files, world.root / "kit"), "--into", world.root / "with-runner")
    for folder in folders:
        shutil.copytree(world.root / "with-runner/.codex/hooks/kit-adapter", folder)


def path_without(world, *programs):
    """A PATH with every program of the system but these."""
    folder = world.root / "fewer-programs"
    folder.mkdir()
    for entry in world.env["PATH"].split(":"):
        for program in (world.root / entry).glob("*"):
            if program.name not in programs and not (folder / program.name).is_symlink():
                (folder / program.name).symlink_to(program)
    return folder


def deliver(world, layout, source, project):
    """Puts a pack into a project. Returns the folder that holds its `hooks/`."""
    if layout == "loose":
        world.run("export", source, "--into", project, "--merge")
        return world.path / project / ".codex"
    world.run("install", source, "--into", project, "--merge")
    (plugin,) = world.codex_home.glob("plugins/cache/*/*/*")
    return plugin
