"""What the scenarios of enforcement share."""

import json

from .cases import copy_case
from .hooks import deliver
from .model import patch, text_parts

ENFORCE = {"ccgs-pack.toml": "[hooks]\nenforce = true\n"}


def page(body="Work.", **keys):
    """A skill, an agent or a rule. Each value is written as JSON, which is YAML too."""
    lines = "".join(f"{key.replace('_', '-')}: {json.dumps(value)}\n" for key, value in keys.items())
    return f"---\n{lines}---\n{body}\n"


def agent(name, **keys):
    return {f".claude/agents/{name}.md": page(name=name, description="Works.", **keys)}


def skill(name, body="Work.", **keys):
    return {f".claude/skills/{name}/SKILL.md": page(body, name=name, description="Works.", **keys)}


def settings(**keys):
    return {".claude/settings.json": json.dumps(keys)}


def installed(world, layout, files, *, case=None, own=None):
    """Puts the pack `source` into `project`, which has the files `own`. Returns the folder of its skills."""
    if case:
        copy_case(world, case)
    world.write(files, "source")
    world.write(own or {}, "project")
    world.git_init("project")
    home = deliver(world, layout, "source", "project")
    return home / "skills" if layout == "plugin" else world.path / "project/.agents/skills"


def called(layout, name):
    return f"${name}" if layout == "loose" else f"$source:{name}"


def update(path, old, new):
    return patch(f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch")


def told(request):
    """All that a request holds beside the model's own calls and their output."""
    messages = [item for item in request["input"] if item.get("type") == "message"]
    return "\n".join(text for item in messages for text in text_parts(item["content"]))


def counts(requests, word):
    return [told(request).count(word) for request in requests]


def refused(outputs):
    return ["blocked by PreToolUse hook" in output for output in outputs]
