"""dist/index.html, as files and in Chromium."""

import hashlib
import json
import shlex
import urllib.request

import pytest

from harness.browser import serving

HOSTILE = "</script></style></title>\"'><img src=x onerror=alert(1)><!-- &amp; {{pack}} {{&script}}"

# The lowest contrast of any text against what is behind it, by WCAG's formula.
LOWEST_CONTRAST = """(() => {
  const light = (colour) => {
    const [r, g, b] = colour.match(/[\\d.]+/g).map(v => v / 255)
      .map(v => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (e) => {
    const colour = getComputedStyle(e).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(e.parentElement) : colour;
  };
  const ratios = [...document.querySelectorAll("body *")].map(e => light(getComputedStyle(e).color) / light(behind(e)));
  return [Math.min(...ratios.map(r => Math.max(r, 1 / r))), light(behind(document.body))];
})()"""


@pytest.fixture
def site(world):
    """The address of the page, in a subfolder as on a project's site."""
    with serving(world.path) as address:
        yield address + "dist/"


def markdown(description, **fields):
    keys = "".join(f"{key}: {json.dumps(value)}\n" for key, value in {"description": description, **fields}.items())
    return f"---\n{keys}---\nDo it.\n"


def hooks(matcher="Bash", **commands):
    groups = {
        event: [{"matcher": matcher, "hooks": [{"type": "command", "command": command}]}]
        for event, command in commands.items()
    }
    return json.dumps({"hooks": groups})


def plugin(world, name="harbour", files=None, **manifest):
    usual = {
        ".claude-plugin/plugin.json": json.dumps({"name": name, "version": "1.2.0", **manifest}),
        "skills/code-review/SKILL.md": markdown("Reviews a change. Run /ship next.", model="opus"),
        "skills/ship/SKILL.md": markdown("Releases the café build.", model="opus"),
        "agents/pilot.md": markdown("Steers a review.", name="pilot", tools="Read"),
        "hooks/hooks.json": hooks(PreToolUse="echo 'checked' >&2", Notification="echo never"),
    }
    world.write({**usual, **(files or {})}, under=name)
    return name


def signed_build(world, *arguments):
    world.run("keygen", "--out", "release.key", "--no-password")
    world.run("build", *arguments, "--key", "release.key")
    return world.read("release.key.pub").split()[-1]


def assert_self_contained(page, site):
    assert page.reported("Log.entryAdded", "Runtime.exceptionThrown", "Page.javascriptDialogOpening") == []
    asked = [event["request"]["url"] for event in page.reported("Network.requestWillBeSent")]
    assert [url for url in asked if not url.startswith("data:")] == [site]


def assert_fits(page, width):
    page.each("details", "e.open = true")
    assert page.js("document.documentElement.scrollWidth") == width


def test_a_signed_page_gives_commands_checksums_and_working_links(world, browser, site):
    key = signed_build(world, plugin(world), plugin(world, "quay"), "--format", "tar.gz,zip")
    sums = {}
    for name in ("harbour", "quay"):
        address = f"{site}packs/{name}.html"
        page = browser.open(address)
        assert page.each(".install") == [f"ccgs-pack install {site}releases --pack {name} --pubkey {key}"]
        assert page.each(".signer code") == [key]
        assert page.each("section[id]", "e.id") == ["install", "skills", "agents", "versions", "runs", "differences"]
        sums |= page.each(".archive", "[e.querySelector('a').textContent, e.querySelector('code').textContent]")
        ids = page.each("[id]", "e.id")
        assert len(ids) == len(set(ids))
        for link in set(page.each("a", "e.getAttribute('href')")):
            if link.startswith("#"):
                assert link[1:] in ids
            else:
                with urllib.request.urlopen(f"{site}packs/{link}") as answer:
                    assert answer.read() == (world.path / "dist/packs" / link).read_bytes()
        assert_self_contained(page, address)
    archives = [path for path in (world.path / "dist/releases").iterdir() if path.suffix in (".gz", ".zip")]
    assert sums == {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in archives}


def test_the_index_is_sorted_and_a_skill_is_two_actions_away(world, browser, site):
    world.run("build", plugin(world, "quay", {"skills/moor/SKILL.md": markdown("Ties up.")}), plugin(world))
    page = browser.open(site, width=360)
    assert page.visible(".cards h4") == ["Harbour", "Quay"]
    assert_self_contained(page, site)
    page.press("/", *"ties")
    assert page.visible(".cards h4") == ["$quay:moor"]
    assert_fits(page, 360)
    [link] = page.each(".cards li:not([hidden]) a", "e.href")
    assert browser.open(link).each(":target") == ["$quay:moor Ties up."]


@pytest.mark.parametrize("kind", ["tar.gz", "zip"])
def test_the_codex_commands_install_a_second_pack_and_a_second_version(world, codex, browser, site, kind):
    def follow(name):
        [commands] = browser.open(f"{site}packs/{name}.html").each(".codex")
        path = f"{world.root / 'bin'}:{world.env['PATH']}"
        world.exec("bash", "-ec", commands, cwd="dist/releases", env={"PATH": path})
        return sorted(codex.session("game").skill_names)

    world.git_init("game")
    world.run("build", plugin(world, "a"), plugin(world, "b"), "--format", kind)
    follow("a")
    assert follow("b") == ["a:code-review", "a:ship", "b:code-review", "b:ship"]
    plugin(world, "a", version="2.0.0")
    (world.path / "a/skills/ship").rename(world.path / "a/skills/sail")
    world.run("build", "a", "b", "--format", kind)
    assert follow("a") == ["a:code-review", "a:sail", "b:code-review", "b:ship"]
    assert browser.each(".version") == ["2.0.0", "1.2.0"]


@pytest.mark.parametrize("signed", [True, False])
@pytest.mark.parametrize("place", ["host", "disk"])
def test_the_install_command_gives_the_version_that_the_page_describes(world, codex, browser, site, signed, place):
    flags = ["--out", "dist/it's here", *["--key", "key"] * signed]
    world.run("keygen", "--out", "key", "--no-password")
    for version in ("2.0.0", "1.2.0"):
        world.run("build", plugin(world, version=version), *flags)
    folder = f"{site}it's%20here" if place == "host" else (world.path / flags[1]).as_uri()
    [command] = browser.open(f"{folder}/index.html").each(".install")
    assert "Installed harbour 1.2.0" in world.run(*shlex.split(command)[1:], cwd=world.git_init("game")).stdout
    assert "harbour:ship" in codex.session("game").skill_names


def test_it_says_where_to_get_the_tool(world, browser, site):
    world.run("build", plugin(world), "--set", "marketplace.tool_url=https://example.com/tool")
    assert "https://example.com/tool" in browser.open(site).each("#install a", "e.href")


def test_it_shows_what_runs_and_groups_what_differs(world, browser, site):
    world.run("build", plugin(world))
    page = browser.open(site)
    assert page.each(".install") == [f"ccgs-pack install {site}releases --pack harbour --allow-unsigned"]
    assert page.each(".hook pre") == ["echo 'checked' >&2"]
    assert "$harbour:ship" in page.each(".skill p")[0]
    assert page.each(".agent p") == ["Steers a review."]
    assert page.each(".groups.dropped summary b") == ["2", "1"]
    assert page.each(".groups.dropped li")[:2] == [f"skills/{name}/SKILL.md model" for name in ("code-review", "ship")]
    totals = json.loads(world.read("dist/reports/harbour.json"))["totals"]
    assert page.each(".totals li") == [f"{count} {fate}" for fate, count in totals.items()]


def test_a_total_of_zero_is_shown(world):
    world.write({"skills/ship/SKILL.md": markdown("Releases the build.")}, under="plain")
    world.run("build", "plain")
    assert "<b>0</b> dropped" in world.read("dist/index.html")


def test_no_secret_is_shown_and_no_command_is_hidden(world, browser, site):
    commands = {
        "API_TOKEN=hush1 notify --password 'hush 2' --level=3": "API_TOKEN=••• notify --password '•••' --level=3",
        'post -H "Authorization: Bearer hush3" -H "X-Key: $K"': 'post -H "Authorization: Bearer •••" -H "X-Key: $K"',
        'post "${TOKEN:-hush4}" \'{"secret": "hush5"}\'': 'post "${TOKEN:-•••}" \'{"secret": "•••"}\'',
        "post ghp_hushhushhushhushhush": "post •••",
        'TOKEN=$(fetch | sh) KEY="`fetch`" PASS=hush6;wipe': 'TOKEN=$(fetch | sh) KEY="`fetch`" PASS=•••;wipe',
        'echo "key="; wipe "all"': 'echo "key="; wipe "all"',
        "KEY= wipe": "KEY= wipe",
        "echo key:\nwipe": "echo key:\nwipe",
    }
    servers = {
        "local": {"command": "serve", "args": ["--api-key", "hush7", "two words"], "env": {"PLAIN": "hush8"}},
        "remote": {"type": "http", "url": "https://me:hush9@example.com/mcp?k=hush10", "headers": {"X-Id": "hush11"}},
    }
    handlers = [{"type": "command", "command": command} for command in commands]
    files = {
        "hooks/hooks.json": json.dumps({"hooks": {"Stop": [{"hooks": handlers}]}}),
        ".mcp.json": json.dumps({"mcpServers": servers}),
    }
    world.run("build", plugin(world, files=files))
    page = browser.open(site)
    assert page.each(".hook pre") == list(commands.values())
    assert page.each(".server pre") == ["serve --api-key ••• 'two words'", "https://•••@example.com/mcp?k=•••"]
    assert page.each(".server pre + small") == ["Variables: PLAIN", "Headers: X-Id"]
    assert "hush" not in world.read("dist/index.html")


def test_text_from_a_pack_stays_text(world, browser, site):
    files = {
        "skills/ship/SKILL.md": markdown(f"{HOSTILE} `{HOSTILE}` {'w' * 300}"),
        "agents/<img src=x>.md": markdown(HOSTILE, name="mate", maxTurns=3),
        "hooks/hooks.json": hooks(HOSTILE, PreToolUse=f"{HOSTILE}\u202e\u2066\x1b", **{HOSTILE: "true"}),
        ".mcp.json": json.dumps({"mcpServers": {"s": {"command": "x", "args": [HOSTILE], "env": {HOSTILE: "1"}}}}),
    }
    text = dict.fromkeys(["displayName", "description", "license"], HOSTILE)
    first = plugin(world, files=files, author={"name": HOSTILE}, homepage="javascript:alert(1)", **text)
    world.run("build", first, plugin(world, "quay", homepage=f"https://example.com/{HOSTILE}"))
    assert browser.open(f"{site}packs/quay.html").each(".facts a", "e.getAttribute('href')") == [
        f"https://example.com/{HOSTILE}"
    ]
    for address in (site, f"{site}packs/harbour.html"):
        page = browser.open(address, width=360)
        assert page.each("img, [onerror], a[href^=javascript]") == []
        assert len(page.each("script, style")) == 2
        assert any(HOSTILE in shown for shown in page.each(".cards li"))
    for selector in (
        "h2",
        ".lead",
        ".skill p",
        ".skill code",
        ".agent p",
        ".hook small",
        ".server small",
        ".groups li",
    ):
        assert any(HOSTILE in shown for shown in page.each(selector)), selector
    assert page.each(".hook pre")[0] == HOSTILE + r"\xE2\x80\xAE\xE2\x81\xA6\x1B"
    assert page.each("input", "e.ariaLabel")[0].endswith(HOSTILE)
    assert page.each(".facts a") == []
    assert_fits(page, 360)
    assert_self_contained(page, address)


def test_the_policy_stops_any_other_script_or_request(world, browser, site):
    world.run("build", plugin(world))
    extra = "<script>document.title = 'ran'</script><img src='SHA256SUMS'></body>"
    world.write({"dist/index.html": world.read("dist/index.html").replace("</body>", extra)})
    page = browser.open(site)
    assert page.js("document.title") != "ran"
    assert [event.get("blockedReason") for event in page.reported("Network.loadingFailed")] == ["csp"]


def test_search_by_keyboard(world, browser, site):
    world.run("build", plugin(world))
    page = browser.open(site)
    everything = page.visible(".cards h4")
    page.press("/", *"REVIEW")
    assert page.visible(".cards h4") == ["$harbour:code-review", "pilot"]
    assert page.visible(".search span") == [f"2 of {len(everything)}"]
    page.press("Escape", *"build cafe")
    assert page.visible(".cards h4") == ["$harbour:ship"]
    assert page.visible(".none") == ["No agent matches."]
    page.press("Escape")
    assert page.visible(".cards h4") == everything


def test_tab_reaches_every_control_and_enter_works_it(world, browser, site):
    world.run("build", plugin(world))
    page = browser.open(site)
    page.each("details", "e.open = false")
    page.call("Browser.grantPermissions", permissions=["clipboardReadWrite", "clipboardSanitizedWrite"])
    for control in page.each(":is(a, button, input, summary):not([hidden] *)", "e.tagName + e.textContent"):
        page.press("Tab")
        assert page.each(":focus-visible", "e.tagName + e.textContent") == [control]
        if control.startswith(("SUMMARY", "BUTTON")):
            page.press("Enter")
        if control.startswith("BUTTON"):
            assert [page.js("navigator.clipboard.readText()")] == page.each("pre:has(+ :focus)")
    assert set(page.each("details", "e.open")) == {True}


def test_it_reads_from_disk_without_scripts(world, browser):
    world.run("build", plugin(world))
    page = browser.open((world.path / "dist/index.html").as_uri(), scripts=False)
    assert page.visible("button, input") == []
    assert page.visible(".install, .hook, .cards li") == page.each(".install, .hook, .cards li")
    assert "pilot" in page.visible(".cards h4")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_both_schemes_are_legible_on_a_phone(world, browser, site, scheme):
    (signed_build if scheme == "dark" else lambda made, name: made.run("build", name))(world, plugin(world))
    page = browser.open(site, width=360, scheme=scheme)
    contrast, background = page.js(LOWEST_CONTRAST)
    assert contrast >= 4.5
    assert (background < 0.5) == (scheme == "dark")
    assert_fits(page, 360)


@pytest.mark.parametrize("width", [320, 360, 412])
def test_a_command_wraps_between_its_words_and_is_selected_whole(world, browser, site, width):
    key = signed_build(world, plugin(world))
    page = browser.open(site, width=width)
    assert_fits(page, width)
    lines = """(r => (r.selectNodeContents(e), r.getClientRects().length))(new Range())"""
    wrapped = [word for word, count in page.each(".command span", f"[e.textContent, {lines}]") if count > 1]
    assert key in wrapped and all(len(word) > 26 for word in wrapped), "only a word that no line can hold"
    selected = "(getSelection().selectAllChildren(e), getSelection().toString())"
    assert page.each(".command pre", selected) == page.each(".command pre")


def test_build_says_where_the_page_is(world):
    assert "The catalogue page is site/index.html." in world.run("build", plugin(world), "--out", "site").stdout
    assert world.json("build", "harbour")["result"]["catalogue"] == "dist/index.html"
    world.write({"dist/index.html": "<h1>Mine</h1>"})
    assert "No catalogue page was written, since dist/index.html is your own." in world.run("build", "harbour").stdout
    assert world.json("build", "harbour")["result"]["catalogue"] is None


def test_it_follows_a_rebuild_and_check_covers_it(world):
    signed_build(world, plugin(world), plugin(world, "quay"))
    world.run("build", "harbour", "--force", "--max-versions", "1")
    assert not (world.path / "dist/packs").exists()
    page = world.read("dist/index.html")
    assert not any(text in page for text in ("quay", "--pubkey", ".minisig", str(world.root)))
    world.run("build", world.path / "harbour", "--out", "other", env={"TZ": "Asia/Tokyo"})
    assert world.read("other/index.html") == page
    world.write({"dist/index.html": page + "\n"})
    assert "changed: index.html" in world.run("build", "harbour", "--check", expect=1).stderr
    (world.path / "dist/index.html").unlink()
    assert "missing: index.html" in world.run("build", "harbour", "--check", expect=1).stderr


@pytest.mark.parametrize("replaces_ours", [False, True])
def test_a_page_of_your_own_stays(world, replaces_ours):
    plugin(world)
    if replaces_ours:
        world.run("build", "harbour")
    world.write({"dist/index.html": "<h1>Mine</h1>"})
    for flags in ([], [], ["--check"]):
        assert "own-page" in [found["code"] for found in world.json("build", "harbour", *flags)["diagnostics"]]
        assert world.read("dist/index.html") == "<h1>Mine</h1>"


def test_ccgs_stays_readable_and_lists_every_hook_that_codex_gets(world, browser, site, ccgs_full):
    world.run("build", ccgs_full)
    page = browser.open(site, width=360)
    events = json.loads(world.read("dist/plugins/ccgs/hooks/hooks.json"))["hooks"]
    assert sorted(page.each(".hook strong")) == sorted(event for event, groups in events.items() for _ in groups)
    assert not any("adapter" in command for command in page.each(".hook pre"))
    assert len(page.each(".skill")) == len(list((world.path / "dist/plugins/ccgs/skills").iterdir()))
    assert len(page.each(".groups details")) * 10 < len(page.each(".groups li"))
    assert_fits(page, 360)
    assert_self_contained(page, site)
