"""The number of threads changes nothing that is written or printed."""

import os

import pytest


def long_source(world):
    """Enough text for several gzip members, with a warning in many files so that their order shows."""
    text = "Run /s1, read `.claude/docs/missing-{0}.md`, then use the Task tool.\n" + "More words {0}.\n" * 2000
    files = {}
    for index in range(12):
        page = f"---\nname: a{index}\ndescription: Number {index}.\n---\n{text.format(index)}"
        files[f".claude/skills/s{index}/SKILL.md"] = files[f".claude/agents/a{index}.md"] = page
        files[f".claude/docs/d{index}.md"] = text.format(index)
        files[f".claude/skills/s{index}/latin.md"] = files[f".claude/docs/latin{index}.md"] = b"caf\xe9\n"
    world.write(files, "kit")


@pytest.mark.parametrize("command", ["build", "export"])
def test_any_number_of_threads_gives_the_same_bytes(world, command):
    long_source(world)
    world.run("keygen", "--out", "key", "--no-password")
    options = ["--key", "key", "--format", "tar.gz,tar.zst,zip", "--out"] if command == "build" else ["--into"]
    results = []
    for threads in (1, 2, 7):
        printed = world.json(command, "kit", *options, "out", env={"CCGS_PACK_THREADS": threads})
        results.append((printed, world.snapshot("out")))
        (world.path / "out").rename(world.path / f"out-{threads}")
    assert [one["code"] for one in results[0][0]["diagnostics"]].count("not-utf8") == 24
    assert results[1:] == results[:1] * 2


def test_a_script_under_test_gets_every_core(world):
    cores = len(os.sched_getaffinity(0))
    scenario = f'[[step]]\nrun = "echo cores=$(nproc)"\nexpect.output = "cores={cores}"\n'
    files = {f"ccgs-pack-tests/{number}.toml": scenario for number in range(4)}
    world.write(files | {".claude/commands/go.md": "Go.\n"}, "kit")
    assert "8 of 8 runs passed" in world.run("test", "kit", env={"CCGS_PACK_THREADS": 4}).stdout
