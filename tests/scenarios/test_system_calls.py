"""Only packager/os calls the operating system, so a port changes that folder alone."""

import re
from pathlib import Path

import pytest

REPO = Path(__file__).resolve().parents[2]
# What is not code: comments, and raw, plain and character literals.
PROSE = re.compile(
    r"""//[^\n]*|/\*.*?\*/|R"(\w*)\(.*?\)\1"|"(?:\\.|[^"\\\n])*"|(?<!\w)'(?:\\.[^']*|[^'\\])'""", re.DOTALL
)
LIBRARIES = r"archive|archive_entry|libdeflate|yaml|md4c|utf8proc|(?:fmt|openssl|toml\+\+)/\w+"
OS_USE = re.compile(
    "|".join(
        [
            rf"#include <(?!(?:{LIBRARIES})\.h>)[\w/]+\.h>",
            r"#include <(?:csignal|clocale|fstream|iostream)>",
            r"\bfilesystem::(?!path\b)\w+",
            r"(?<![\w>])::(?!archive\b)[a-z_]\w*\(",
            r"\bstd::(?:getenv|system|signal|raise|fopen|tmpfile|setlocale|localtime|mktime|random_device|exit)\b",
            r"(?<![\w:.>])(?:getenv|setenv|popen|fopen|fork|getpid|isatty)\(",
        ]
    )
)


def os_uses(source):
    return OS_USE.findall(PROSE.sub("", source))


def test_only_os_calls_the_system():
    folders = ("packager", "signing", "marketplace", "plugin-template")
    files = [path for folder in folders for path in (REPO / folder).rglob("*") if path.suffix in (".cpp", ".h")]
    uses = {path.relative_to(REPO).as_posix(): os_uses(path.read_text()) for path in files}
    assert uses["packager/os/posix/disk.cpp"]
    outside = {name for name, found in uses.items() if found and not name.startswith("packager/os/")}
    # This asks the C library for a locale, and reads nothing of the machine.
    assert outside == {"packager/archive/utf8_locale.h"}


@pytest.mark.parametrize(
    "line",
    [
        "#include <unistd.h>",
        "#include <sys/stat.h>",
        "#include <fstream>",
        "std::filesystem::exists(path);",
        "previous_(::uselocale(utf8()))",
        'f(\'"\', std::getenv("HOME"));',
    ],
)
def test_a_call_is_found_unless_it_is_only_mentioned(line):
    assert os_uses(line)
    assert not os_uses(f"// {line}")
