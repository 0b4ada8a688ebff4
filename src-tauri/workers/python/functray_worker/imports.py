"""Lets each of the user's files import as if it were run by itself.

A file's siblings come first for that file alone. So two folders can each have a `utils.py`, and a
`signal.py` hides the standard module from neither this worker nor NumPy. An import in such a file
takes three steps: `SearchPath` finds the module's location, `ModuleNames` gives a name that means
that location alone, and Python imports that name.
"""

from __future__ import annotations

import builtins
import functools
import importlib
import os
import sys
from collections.abc import Sequence
from types import ModuleType
from typing import Any, NamedTuple

from .local_modules import LocalModules, identity
from .module_names import Location, ModuleNames, Registry
from .search_path import SearchPath, find_in, import_root

_import = builtins.__import__
_import_module = importlib.import_module
# Python has these before it runs a script, so no sibling ever hides them.
_PRELOADED = {*sys.builtin_module_names, "abc", "codecs", "encodings", "io", "os", "site", "stat"}
_PRELOADED.add("__main__")


class ImportSetup(NamedTuple):
    source_folders: list[str]
    # DataFlux Func scripts, which import each other by id.
    scripts: dict[str, str]
    interpreter_path: list[str]
    registry_folder: str


class Loaded(NamedTuple):
    module: ModuleType
    import_root: str
    # Where importing it changed the working folder to, if it did.
    working_folder: str | None


class Importer:
    def __init__(self, setup: ImportSetup) -> None:
        self.setup = setup
        self.modules = LocalModules(setup.source_folders, setup.interpreter_path)
        self.path = SearchPath(setup.source_folders, self.modules)
        self.names = ModuleNames(Registry(setup.registry_folder), self.modules)
        self._script_sets = {
            identity(file): id.partition("__")[0] for id, file in setup.scripts.items()
        }
        self._is_script = functools.cache(self.modules.is_script)
        self._resolved: dict[tuple[str, str, str], str] = {}
        builtins.__import__ = self._import_statement
        importlib.import_module = self._import_module

    def load_file(self, file: str) -> Loaded:
        self.modules.served.add(identity(file))
        self._is_script.cache_clear()
        self.path.switch_to(import_root(file))
        return self._load(self.names.name_of(file))

    def load_module(self, name: str) -> Loaded:
        root = next(iter(self.setup.source_folders), "")
        self.path.switch_to(root)
        head, dot, rest = name.partition(".")
        location = self.path.find(head, root)
        return self._load(self._name_if_local(location, head) + dot + rest)

    def _load(self, name: str) -> Loaded:
        effects = self.modules.import_effects
        effects.start_afresh()
        folder = None
        parts = name.split(".")
        for length in range(1, len(parts) + 1):
            module = _import_module(".".join(parts[:length]))
            folder = effects.repeat(module) or folder
        return Loaded(module, self.path.root, folder)

    def _import_statement(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        file = self._script_of(_globals_of_caller() if globals is None else globals)
        if file is None:
            return _import(name, globals, locals, fromlist, level)
        if fromlist == [] and globals is not None and globals is locals:
            # C code, such as `pickle`, imports like this, and then reads `sys.modules[name]`.
            self._refuse_if_ambiguous(file, name.partition(".")[0])
            return _import(name, globals, locals, fromlist, level)
        if level:
            module = self._import_relative(file, name, globals, fromlist, level)
        else:
            head, dot, rest = name.partition(".")
            unique = self._resolve(file, head)
            if unique is None:
                raise ModuleNotFoundError(f"No module named {head!r}", name=head)
            module = _import(unique + dot + rest, globals, locals, fromlist, 0)
            if not fromlist:
                module = sys.modules[unique]
        self._note_import(file, module, fromlist)
        if locals is globals:
            # The statement is at the top of its file.
            variables = getattr(module, "__dict__", {})
            members = [variables.get(member) for member in fromlist or name.split(".")[1:2]]
            for imported in (module, *members):
                self.modules.import_effects.repeat(imported)
        return module

    def _import_module(self, name: str, package: str | None = None) -> ModuleType:
        file = self._script_of(_globals_of_caller())
        head, dot, rest = name.partition(".")
        if file is not None and head:
            # What cannot be resolved may be a unique name already, from some `__module__`.
            head = self._resolve(file, head) or head
        module = _import_module(head + dot + rest, package)
        if file is not None:
            self._note_import(file, module, None)
        return module

    def _note_import(self, importer: str, module: object, members: Sequence[str] | None) -> None:
        name = getattr(module, "__name__", "")
        names = self.modules.imported_by.setdefault(importer, set())
        if not members or "*" in members:
            names.add(f"{name}.*")
        for member in members or ():
            names.add(f"{name}.{member}.*" if f"{name}.{member}" in sys.modules else name)

    def _import_relative(
        self, importer: str, name: str, globals: Any, fromlist: Sequence[str] | None, level: int
    ) -> ModuleType:
        package = globals.get("__package__")
        if package and level <= package.count(".") + 1:
            return _import(name, globals, None, fromlist, level)
        # This is `from .models import Beam`, where no `__init__.py` makes the folder a package.
        folder = importer
        for _ in range(level):
            folder = os.path.dirname(folder)
        package = self.names.package_for(folder)
        return _import(f"{package}.{name}" if name else package, None, None, fromlist, 0)

    def _refuse_if_ambiguous(self, importer: str, name: str) -> None:
        file = getattr(sys.modules.get(name), "__file__", None)
        is_users = isinstance(file, str) and self.modules.is_local(file)
        if is_users and self._resolve(importer, name) not in (name, None):
            raise ImportError(
                f"Two folders of this source each have a module '{name}', and pickle cannot tell"
                " them apart. Rename one, or serve the folders as two sources."
            )

    def _script_of(self, globals: object) -> str | None:
        file = globals.get("__file__") if type(globals) is dict else None
        return file if type(file) is str and self._is_script(file) else None

    def _resolve(self, importer: str, name: str) -> str | None:
        """The unique name for a top-level name. None if only another folder has such a module."""
        key = (importer, name, self.path.root)
        if self._resolved.get(key) not in sys.modules:
            location = self._locate(importer, name)
            is_missing = location is None and not self.names.is_found_off_the_path(name)
            if is_missing and self.names.is_taken(name):
                return None
            self._resolved[key] = self._name_if_local(location, name)
        return self._resolved[key]

    def _locate(self, importer: str, name: str) -> Location | None:
        if name in _PRELOADED:
            return None
        own_set = self._script_sets.get(identity(importer), "")
        script = self.setup.scripts.get(own_set + name if name.startswith("__") else name)
        if script:
            return script
        # A `statistics.py` that imports `statistics` means the other one. A package means itself.
        itself = None if os.path.basename(importer) == "__init__.py" else importer
        location = self.path.find(name, import_root(importer), ignore=itself)
        if location is None and not self.names.is_found_off_the_path(name):
            # Scripts in a folder with an `__init__.py` often import each other by plain name.
            return find_in([os.path.dirname(importer)], name)
        return location

    def _name_if_local(self, location: Location | None, name: str) -> str:
        if location is None:
            return name
        path = location if isinstance(location, str) else os.path.join(location[0], "__init__.py")
        # What is in a zip file has no folder on disk.
        is_local = self.modules.is_local(path) and os.path.isdir(os.path.dirname(path))
        return self.names.name_of(location) if is_local else name


def _globals_of_caller() -> dict[str, Any] | None:
    """Those of the code that called the function that asks."""
    # `inspect.currentframe` is this, and importing it takes a tenth of the worker's memory.
    frame = sys._getframe(1).f_back
    return frame.f_globals if frame else None
