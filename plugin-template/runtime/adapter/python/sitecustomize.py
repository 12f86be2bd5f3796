"""Keeps a file in the project from standing in for an installed module when a hook runs Python.

`python -c` and `python -m` search the current folder first, and the sandbox can write there. PYTHONSAFEPATH needs
Python 3.11, and would also hide a script's own neighbours.
"""

import os
import sys
from importlib import import_module, machinery

HERE = os.path.dirname(__file__)
# The standard library tries these and does without them, so they are not found elsewhere.
OPTIONAL = {"java", "msvcrt", "nt", "org", "sitecustomize", "usercustomize", "winreg"}


class ProjectFinder(machinery.FileFinder):
    def find_spec(self, name: str, target: object = None) -> "machinery.ModuleSpec | None":
        if name in OPTIONAL or name in getattr(sys, "stdlib_module_names", ()) or name.startswith("_"):
            return None
        elsewhere = [entry for entry in sys.path if os.path.realpath(entry) != self.path]
        return None if machinery.PathFinder.find_spec(name, elsewhere) else super().find_spec(name)


def guard(folder: str) -> None:
    sys.path_importer_cache[folder] = ProjectFinder(folder, (machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES))


def run_hidden_sitecustomize() -> None:
    """Homebrew's Python, for one, needs its own."""
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != HERE]
    own = sys.modules.pop(__name__)
    try:
        import_module(__name__)
    except ImportError:
        sys.modules[__name__] = own


guard(os.getcwd())
run_hidden_sitecustomize()
