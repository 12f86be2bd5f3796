"""tidy.py BUILD FILE...: runs clang-tidy on FILEs, except those that passed before and have not changed since."""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

TIDY = "clang-tidy-19"
CONFIG = Path(__file__).resolve().parents[2] / ".clang-tidy"
INCLUDE = re.compile(r'^\s*#\s*include\s*"([^"]+)"', re.MULTILINE)


@dataclass(frozen=True)
class Unit:
    """What the build compiles at once: a file that includes all the sources of one folder."""

    source: Path
    command: str
    inputs: frozenset[Path]  # itself and every project header that it reaches

    def fingerprint(self, tool: bytes) -> str:
        digest = hashlib.sha256(tool + self.command.encode())
        for path in sorted(self.inputs):
            digest.update(hashlib.sha256(path.read_bytes()).digest())
        return digest.hexdigest()


def read_unit(source: Path, command: str) -> Unit:
    roots = [Path(word[2:]) for word in shlex.split(command) if word.startswith("-I")]
    inputs = {source}
    pending = [source]
    while pending:
        path = pending.pop()
        for name in INCLUDE.findall(path.read_text(encoding="utf-8")):
            candidates = (root / name for root in [path.parent, *roots])
            header = next((candidate.resolve() for candidate in candidates if candidate.exists()), None)
            if header and header not in inputs:
                inputs.add(header)
                pending.append(header)
    return Unit(source, command, frozenset(inputs))


def select_units(build: Path, files: list[Path]) -> list[Unit]:
    database = build / "compile_commands.json"
    if not database.exists():
        sys.exit(f"error: {database} is missing\n  hint: configure that folder with -DCCGS_TESTS=ON")
    commands = {Path(entry["file"]).resolve(): entry["command"] for entry in json.loads(database.read_bytes())}
    units = [read_unit(source, command) for source, command in commands.items() if source.exists()]
    chosen: list[Unit] = []
    # A file is checked through the smallest unit that includes it. Sources go first, since they bring most headers.
    for file in sorted(files, key=lambda file: file.suffix != ".cpp"):
        if any(file in unit.inputs for unit in chosen):
            continue
        users = [unit for unit in units if file in unit.inputs]
        if not users:
            sys.exit(f"error: {build} does not compile {file}\n  hint: configure it again, with tests")
        chosen.append(min(users, key=lambda unit: len(unit.inputs)))
    # The longest go first, so that no core waits at the end.
    return sorted(chosen, key=lambda unit: -len(unit.inputs))


def check(build: Path, unit: Unit, stamp: Path) -> bool:
    # GCC reports the compiler warnings; clang only has to accept its flags.
    command = [TIDY, "--quiet", f"-p={build}", f"--config-file={CONFIG}", "--extra-arg=-w", str(unit.source)]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    if done.returncode:
        print(done.stdout, end="", flush=True)
        return False
    stamp.touch()
    return True


def main() -> int:
    build = Path(sys.argv[1])
    units = select_units(build, [Path(name).resolve() for name in sys.argv[2:]])
    tool = subprocess.check_output([TIDY, "--version"]) + CONFIG.read_bytes() + Path(__file__).read_bytes()
    cache = build / "tidy-passed"
    cache.mkdir(exist_ok=True)
    stamps = {unit: cache / unit.fingerprint(tool) for unit in units}
    changed = [unit for unit, stamp in stamps.items() if not stamp.exists()]
    print(f"clang-tidy: {len(changed)} to check, {len(stamps) - len(changed)} unchanged", file=sys.stderr)
    with ThreadPoolExecutor(int(os.environ.get("CCGS_LINT_JOBS", "2"))) as pool:
        results = list(pool.map(lambda unit: check(build, unit, stamps[unit]), changed))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
