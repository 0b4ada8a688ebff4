"""Lets each of the user's files import as if it were run by itself.

A file's siblings come first for that file alone. So two folders can each have a `utils.py`, and a
`signal.py` hides the standard module from neither this worker nor NumPy. A file whose name is
taken gets a numbered one in `sys.modules`.
"""

from __future__ import annotations

import builtins
import os
import sys
from importlib.machinery import FrozenImporter, ModuleSpec, PathFinder, SourceFileLoader

from .local_modules import STANDARD_FOLDERS, LocalModules, identity

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import ModuleType
    from typing import Any

_import = builtins.__import__
# Python has these before it runs a script, so no sibling ever hides them.
_PRELOADED = {*sys.builtin_module_names, "abc", "codecs", "encodings", "io", "os", "site", "stat"}


class Importer:
    def __init__(self, folders: list[str], scripts: dict[str, str], modules: LocalModules) -> None:
        self._folders = folders
        self._scripts = scripts
        self._script_sets = {identity(file): id.partition("__")[0] for id, file in scripts.items()}
        self._modules = modules
        self._names: dict[str, str] = {}
        self._files: dict[str, str] = {}
        self._resolved: dict[tuple[str, str], str] = {}
        for folder in folders:
            _add_to_path(folder)
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        builtins.__import__ = self._import_statement

    def load_file(self, file: str) -> ModuleType:
        self._modules.serve(file)
        return self._modules.module_of(file) or _load(self._name_of(file))

    def load_module(self, name: str) -> ModuleType:
        head, dot, rest = name.partition(".")
        file = _find_file(head, self._folders)
        return _load(self._name_of(file) + dot + rest if file else name)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        """As a finder on `sys.meta_path`: the names given out here, then the standard library."""
        file = self._files.get(name)
        if file is None:
            return PathFinder.find_spec(name, STANDARD_FOLDERS) if path is None else None
        spec = ModuleSpec(name, SourceFileLoader(name, file), origin=file)
        spec.has_location = True
        if os.path.basename(file) == "__init__.py":
            spec.submodule_search_locations = [os.path.dirname(file)]
        return spec

    def _name_of(self, file: str) -> str:
        """A name that imports exactly this file."""
        key = identity(file)
        if key not in self._names:
            is_package = os.path.basename(file) == "__init__.py"
            place = os.path.dirname(file) if is_package else os.path.splitext(file)[0]
            folder, stem = os.path.split(place)
            stem = stem.replace(".", "_")
            package = os.path.join(folder, "__init__.py")
            if os.path.isfile(package) and identity(package) != key:
                stem = f"{self._name_of(package)}.{stem}"
                search = [folder]
            else:
                _add_to_path(folder)
                search = None
            name, number = stem, 1
            while self._means_another_file(name, search, key):
                number += 1
                name = f"{stem}_{number}"
            self._names[key], self._files[name] = name, file
        return self._names[key]

    def _means_another_file(self, name: str, search: list[str] | None, key: str) -> bool:
        if name in sys.modules:
            return identity(getattr(sys.modules[name], "__file__", None) or "") != key
        if name in sys.builtin_module_names or FrozenImporter.find_spec(name):
            return True
        spec = self.find_spec(name, search)
        spec = spec or PathFinder.find_spec(name.rpartition(".")[2], search)
        return spec is not None and identity(spec.origin or "") != key

    def _import_statement(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        file = globals.get("__file__") if type(globals) is dict else None
        if type(file) is not str or file not in self._modules.files:
            return _import(name, globals, locals, fromlist, level)
        if level:
            package = globals.get("__package__")
            if package and level <= package.count(".") + 1:
                return _import(name, globals, locals, fromlist, level)
            return self._import_relative(file, name, fromlist or (), level)
        head, dot, rest = name.partition(".")
        real = self._resolved.get((file, head)) or self._resolve(file, head)
        module = _import(real + dot + rest, globals, locals, fromlist, 0)
        self._resolved[file, head] = real
        return sys.modules[real] if "." in real and not fromlist else module

    def _resolve(self, importer: str, head: str) -> str:
        if head in _PRELOADED:
            return head
        own_set = self._script_sets.get(identity(importer), "")
        script = self._scripts.get(own_set + head if head.startswith("__") else head)
        if script:
            return self._name_of(script)
        folder = root = os.path.dirname(importer)
        while os.path.isfile(os.path.join(root, "__init__.py")) and root != os.path.dirname(root):
            root = os.path.dirname(root)
        file = _find_file(head, [root, *_path_before_standard(), *self._folders], but=importer)
        if file is None and folder != root and not self._means_another_file(head, None, ""):
            # Scripts in a folder with an `__init__.py` often import each other by plain name.
            file = _find_file(head, [folder])
        return self._name_of(file) if file and self._modules.is_local(file) else head

    def _import_relative(
        self, importer: str, name: str, fromlist: Sequence[str], level: int
    ) -> ModuleType:
        """`from .models import Beam`, where no `__init__.py` makes the folder a package."""
        folder = importer
        for _ in range(level):
            folder = os.path.dirname(folder)
        package = self._names.setdefault(identity(folder), f"_folder_{len(self._names)}")
        if package not in sys.modules:
            sys.modules[package] = type(sys)(package)
            sys.modules[package].__path__ = [folder]
        return _import(f"{package}.{name}" if name else package, None, None, fromlist, 0)


def _load(name: str) -> ModuleType:
    _import(name)
    return sys.modules[name]


def _find_file(name: str, folders: list[str], but: str = "") -> str | None:
    for folder in folders:
        # The finder, unlike a test for the file, minds letter case as Python does.
        spec = PathFinder.find_spec(name, [folder])
        if spec and spec.origin and spec.origin.endswith(".py") and spec.origin != but:
            return spec.origin
    return None


def _add_to_path(folder: str) -> None:
    """Last, for `importlib`, `pickle` and `multiprocessing`, which go by name alone."""
    if folder not in sys.path:
        sys.path.append(folder)


def _path_before_standard() -> list[str]:
    standard = STANDARD_FOLDERS[0]
    return sys.path[: sys.path.index(standard)] if standard in sys.path else []
