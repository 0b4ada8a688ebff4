"""Where an import looks. Each folder of served files has a `sys.path` of its own."""

from __future__ import annotations

import os
import sys
from importlib.machinery import PathFinder

from .import_effects import split_at_standard_library
from .local_modules import LocalModules
from .module_names import Location


def import_root(file: str) -> str:
    """The file's folder or, in a package, the folder that holds the package."""
    root = os.path.dirname(os.path.abspath(file))
    while os.path.isfile(os.path.join(root, "__init__.py")) and root != os.path.dirname(root):
        root = os.path.dirname(root)
    return root


class SearchPath:
    def __init__(self, source_folders: list[str], modules: LocalModules) -> None:
        # The import root of the running call.
        self.root = ""
        # What calls in other folders added to their path. It stays within reach, last, since a
        # library that adds to the path runs only once for all who import it.
        self.borrowed: list[str] = []
        self._source_folders = source_folders
        self._modules = modules
        self._initial = list(sys.path)
        self._paths: dict[str, list[str]] = {}
        self._added: dict[str, None] = {}

    def switch_to(self, root: str) -> None:
        if root == self.root:
            return
        self._paths[self.root] = self._own_entries()
        own = self._paths.get(root) or self._fresh_path(root)
        self.root = root
        self.borrowed = [entry for entry in self._added if entry not in own]
        sys.path[:] = own + self.borrowed

    def find(self, name: str, root: str, ignore: str | None = None) -> Location | None:
        """Looks for a top-level module, as a file whose import root is `root` sees them."""
        front, back = split_at_standard_library(self._own_entries())
        path = [root, *front, *self._source_folders, *back]
        for folder in (root, *self._source_folders):
            self._modules.note_search(folder, name)
        return find_in(path, name, ignore) or find_in([*self.borrowed, *self._added], name, ignore)

    def _fresh_path(self, root: str) -> list[str]:
        # The user's folders come last for libraries, and for `pickle`, which go by name alone.
        return list(dict.fromkeys(filter(None, [*self._initial, root, *self._source_folders])))

    def _own_entries(self) -> list[str]:
        """`sys.path` without what is borrowed. Takes note of what the user's code has added."""
        entries = [entry for entry in sys.path if isinstance(entry, str)]
        for entry in self.borrowed:
            if entry in entries:
                # If the entry is there twice, this folder has added it as well, and that one stays.
                copies = [index for index, other in enumerate(entries) if other == entry]
                del entries[copies[-1]]
        fresh = self._fresh_path(self.root)
        self._added.update(dict.fromkeys(entry for entry in entries if entry not in fresh))
        return entries


def find_in(folders: list[str], name: str, ignore: str | None = None) -> Location | None:
    """As in Python, a module in any of the folders beats subfolders with no `__init__.py`."""
    portions: list[str] = []
    for folder in dict.fromkeys(folders):
        spec = PathFinder.find_spec(name, [folder])
        if spec is None:
            continue
        if spec.origin is None:
            portions += spec.submodule_search_locations or []
        elif spec.origin != ignore:
            return spec.origin
    return portions or None
