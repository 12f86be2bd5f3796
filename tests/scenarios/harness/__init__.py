"""What scenarios import; their fixtures are in conftest.py."""

from .codex import Codex, Session
from .model import add_file, answer, patch, script, shell, spawn, tool
from .world import REPO, Outcome, World, snapshot

__all__ = [
    "REPO",
    "Codex",
    "Outcome",
    "Session",
    "World",
    "add_file",
    "answer",
    "patch",
    "script",
    "shell",
    "snapshot",
    "spawn",
    "tool",
]
