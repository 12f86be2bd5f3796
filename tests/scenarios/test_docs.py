"""The manual agrees with the source, and its links lead somewhere."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

import pytest

REPO = Path(__file__).resolve().parents[2]
PAGES = sorted([*REPO.glob("*.md"), *REPO.glob("docs/**/*.md"), REPO / "dist/README.md"])


def first_column(page):
    return re.findall(r"^\| `([^`]+)` \|", (REPO / "docs" / page).read_text(), re.MULTILINE)


def prose(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)", re.sub(r"`[^`\n]*`", "", prose(page))):
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and target.suffix == ".md" and anchor not in anchors(target)):
            broken.append(link)
    return broken


@pytest.mark.parametrize("kind", ["commands", "diagnostics"])
def test_the_generated_part_of_a_page_is_fresh(world, kind):
    page = REPO / f"docs/{kind}.md"
    start, end = f"<!-- Made by `ccgs-pack generate {kind}`. -->\n", "<!-- End of the generated part. -->\n"
    head, rest = page.read_text().split(start)
    fresh = f"{head}{start}\n{world.run('generate', kind).stdout}\n{end}{rest.split(end)[1]}"
    if os.environ.get("CCGS_UPDATE_GOLDEN") == "1":
        page.write_text(fresh)
    assert page.read_text() == fresh, "to renew the page, run this test with CCGS_UPDATE_GOLDEN=1"


def test_every_diagnostic_code_is_used():
    """The compiler checks the other direction: that every code in use has a row."""
    files = [path for folder in ("packager", "signing", "marketplace") for path in (REPO / folder).rglob("*.cpp")]
    source = "".join(path.read_text() for path in [*files, REPO / "packager/cli/command.h"])
    assert [code for code in first_column("diagnostics.md") if f'"{code}"' not in source] == []


def test_the_table_of_settings_has_exactly_the_keys_of_the_source():
    keys = re.findall(r'\{"(\w+\.[\w.]+)",\s*&', (REPO / "packager/model/settings.cpp").read_text())
    tables = re.search(r"kRowTables = \{(.+)\}", (REPO / "packager/model/settings_reader.cpp").read_text())[1]
    documented = first_column("settings.md")
    assert sorted(key for key in documented if key[0].isalpha()) == sorted(keys)
    assert {key.strip("[]") for key in documented if key.startswith("[[")} == set(re.findall(r"\w+", tables))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(REPO)))
def test_relative_links_lead_somewhere(page):
    assert broken_links(page) == []


def test_the_readme_lists_every_page():
    readme = (REPO / "README.md").read_text()
    assert [page.name for page in REPO.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []


def test_a_missing_file_or_heading_is_a_broken_link(tmp_path):
    page = tmp_path / "a.md"
    page.write_text("# The `top`\n[a](a.md#the-top) [b](b.md) [c](#gone) [d](https://example.com) `[e](e.md)`\n")
    assert broken_links(page) == ["b.md", "#gone"]
