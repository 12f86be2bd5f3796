"""The program's commands, as its `--help` lists them."""

import functools
import re
import subprocess
from dataclasses import dataclass

from .world import BINARY


@dataclass(frozen=True)
class Command:
    words: tuple  # empty for the program itself
    flags: dict  # {"--out": ("DIR", "Where to write")}
    members: list
    examples: list

    @property
    def name(self):
        return " ".join(self.words)


def _section(text, heading):
    return "".join(re.findall(rf"^{heading}:\n((?: .*\n)*)", text, re.MULTILINE))


@functools.cache
def commands(*words):
    """The command `words`, and all below it."""
    text = subprocess.run([BINARY, *words, "--help"], capture_output=True, text=True, check=True).stdout
    rows = re.findall(r"^  (?:-h,)?(--[\w-]+)(?: ([A-Z=]+)\b)?(?: \.\.\.| REQUIRED)*\s+(.+)", text, re.MULTILINE)
    members = re.findall(r"^  (\S+)", _section(text, "(?:Subcommands|For .+)"), re.MULTILINE)
    examples = [line.strip() for line in _section(text, "Examples").splitlines()]
    command = Command(words, {name: (value, meaning) for name, value, meaning in rows}, members, examples)
    return [command, *(below for member in members for below in commands(*words, member))]


def leaves():
    return [command for command in commands() if not command.members]
