"""The C++ keeps the rules of docs/architecture.md that no compiler checks."""

import re
from pathlib import Path

REPO = Path(__file__).resolve().parents[2]
SOURCES = {
    str(path.relative_to(REPO)): path.read_text()
    for folder in ("packager", "marketplace", "signing", "plugin-template")
    for path in (REPO / folder).rglob("*")
    # The studio kit is the one part that is about CCGS.
    if path.suffix in (".cpp", ".h") and path.parent.name != "studio"
}


def files_with(pattern):
    return {name: found for name, text in SOURCES.items() if (found := re.findall(pattern, text))}


def files_naming(names):
    """A name of one word, such as `start`, is ordinary English, so only the others count."""
    telling = sorted(name for name in names if "-" in name)
    assert telling
    return files_with(rf"(?<![\w-])(?:{'|'.join(map(re.escape, telling))})(?![\w-])")


def test_no_name_in_the_ccgs_profile_is_in_the_source():
    profile = (REPO / "plugin-template/profiles/ccgs.toml").read_text()
    assert files_naming(re.findall(r"\.claude/(?:skills|agents|hooks|rules|docs)/([\w-]+)", profile)) == {}
    assert files_with(r"(?i)game.?studios|donchitos|\$ccgs:") == {}


def test_no_name_in_ccgs_is_in_the_source(ccgs_full):
    paths = (ccgs_full / ".claude").rglob("*")
    assert files_naming({path.stem for path in paths if path.parent.name != ".claude"}) == {}
