"""Finds and unpacks what scripts/release wrote. `release_files.py FOLDER` unpacks this machine's archive there."""

import os
import platform
import shutil
import sys
import tempfile
from pathlib import Path

REPO = Path(__file__).resolve().parents[2]
RELEASE = Path(os.environ.get("CCGS_RELEASE") or REPO / "build/release").absolute()
PLATFORMS = ["linux-x64", "linux-arm64", "darwin-arm64", "darwin-x64", "win32-x64"]
HOST = f"{sys.platform}-{'arm64' if platform.machine().lower() in ('arm64', 'aarch64') else 'x64'}"


def released(pattern):
    [path] = RELEASE.glob(pattern)
    return path


def unpack(name, folder):
    """Puts the archive for the platform `name` at `folder`, and returns its program."""
    is_windows = name.startswith("win32")
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        shutil.unpack_archive(released(f"ccgs-pack-*-{name}.{'zip' if is_windows else 'tar.gz'}"), scratch)
        [top] = Path(scratch).iterdir()
        top.rename(folder)
    return folder / "bin" / ("ccgs-pack.exe" if is_windows else "ccgs-pack")


if __name__ == "__main__":
    unpack(HOST, Path(sys.argv[1]).absolute())
