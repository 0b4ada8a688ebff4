"""Prints where a module is, without importing it or its packages.

The arguments are the module's dotted name, and then more folders to look in.
"""

import sys

# The working folder comes first under `-c`, and a file there could hide the imports below.
sys.path[:] = [folder for folder in sys.path if folder]

import json  # noqa: E402
from importlib.machinery import PathFinder  # noqa: E402
from importlib.util import find_spec  # noqa: E402


def location(name: str) -> "str | None":
    """A package's folder or a module's file; else how it is built in, or None if it is missing."""
    first, *rest = name.split(".")
    spec = find_spec(first)
    for part in rest:
        folders = list(spec.submodule_search_locations or []) if spec else []
        spec = PathFinder.find_spec(part, folders)
    if spec is None:
        return None
    return next(iter(spec.submodule_search_locations or []), spec.origin)


sys.path[:0] = sys.argv[2:]
print("\n" + json.dumps(location(sys.argv[1])))
