"""Gives each of the user's modules a name that means that module alone.

It is the plain name where that is free. Otherwise a hash of the location is added, as in
`utils_5f0c9a1e`. `pickle` sends functions and classes by these names, so a worker and its child
processes share one registry of them.
"""

from __future__ import annotations

import importlib.util
import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Union

from .local_modules import STANDARD_FOLDERS, LocalModules, identity

# A module's file, or the folders of a package that has no `__init__.py`.
Location = Union[str, list[str]]

_COMPILED = (*EXTENSION_SUFFIXES, ".pyc")


class Registry:
    """Names and their locations, in a folder. The first process to claim a name has it for good."""

    def __init__(self, folder: str) -> None:
        self._folder = folder

    def get(self, name: str) -> Location | None:
        try:
            with open(os.path.join(self._entry(name), "location"), "rb") as file:
                location: Location = json.load(file)
        except FileNotFoundError:
            return None
        return location

    def claim(self, name: str, location: Location) -> Location | None:
        """Returns what the name means now."""
        if self.get(name) is None:
            draft = os.path.join(self._folder, f"draft-{os.urandom(8).hex()}")
            os.makedirs(draft)
            with open(os.path.join(draft, "location"), "wb") as file:
                file.write(json.dumps(location).encode())
            try:
                # On every system this is one step, and fails if the entry is there already.
                os.rename(draft, self._entry(name))
            except OSError:
                if self.get(name) is None:
                    raise
        return self.get(name)

    def _entry(self, name: str) -> str:
        # A hash, because some file systems take `Utils` and `utils` for one name.
        return os.path.join(self._folder, _hash(name))


class ModuleNames:
    def __init__(self, registry: Registry, modules: LocalModules) -> None:
        self._registry = registry
        self._modules = modules
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)

    def name_of(self, location: Location) -> str:
        if isinstance(location, list):
            return self._claim_first_free(os.path.basename(location[0]), location)
        is_compiled = location.endswith(_COMPILED)
        folder, file = os.path.split(location)
        stem = file.partition(".")[0] if is_compiled else os.path.splitext(file)[0]
        if stem == "__init__":
            folder, stem = os.path.split(folder)
        stem = stem.replace(".", "_")
        package = os.path.join(folder, "__init__.py")
        if os.path.isfile(package) and package != location:
            return self._claim_first_free(f"{self.name_of(package)}.{stem}", location)
        if is_compiled and not self._claim(stem, location):
            # An extension module loads only under the name that it was built with.
            return f"{self.package_for(folder)}.{stem}"
        return self._claim_first_free(stem, location)

    def package_for(self, folder: str) -> str:
        """The name of a package that stands for any folder."""
        return self._claim_first_free("_folder", [folder])

    def is_taken(self, name: str) -> bool:
        return self._registry.get(name) is not None

    def is_found_off_the_path(self, name: str) -> bool:
        """Whether another finder has the module, such as that of an editable install."""
        others = [finder for finder in sys.meta_path if finder not in (self, PathFinder)]
        return any(hasattr(each, "find_spec") and each.find_spec(name, None) for each in others)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """As a finder on `sys.meta_path`: the registry, the standard library, then the path."""
        location = self._registry.get(name)
        if location is not None:
            spec = _spec_for(name, location)
        else:
            spec = PathFinder.find_spec(name, STANDARD_FOLDERS) if path is None else None
            spec = spec or PathFinder.find_spec(name, path, target)
        is_reload = target is not None
        if spec and spec.origin and not is_reload:
            loaded = self._modules.module_of(spec.origin)
            if loaded is not None:
                spec.loader = _AliasLoader(name, spec.origin, loaded)
        return spec

    def _claim_first_free(self, name: str, location: Location) -> str:
        # A number would mean another module in the next worker, which may read this one's pickles.
        suffix = _hash(_identity(location))[:8]
        while not self._claim(name, location):
            name = f"{name}_{suffix}"
        return name

    def _claim(self, name: str, location: Location) -> bool:
        meaning = self._registry.get(name) or _usual_meaning(name, location)
        if meaning is None or _identity(meaning) == _identity(location):
            meaning = self._registry.claim(name, location)
        return meaning is not None and _identity(meaning) == _identity(location)


class _AliasLoader(SourceFileLoader):
    """One file that is imported under two names, such as `rig` and `lab.rig`, has one state."""

    def __init__(self, name: str, file: str, loaded: ModuleType) -> None:
        super().__init__(name, file)
        self._loaded = loaded

    def exec_module(self, module: ModuleType) -> None:
        if sys.modules.get(self.name) is module:
            sys.modules[self.name] = self._loaded
        else:
            super().exec_module(module)


def _usual_meaning(name: str, location: Location) -> Location | None:
    """What the name imports if the registry has no say. `[]` is something that has no location."""
    package, _, stem = name.rpartition(".")
    spec = None
    if package and name not in sys.modules:
        # `importlib.util.find_spec` would run the package. A subpackage is in its folder for sure.
        if not str(location).endswith("__init__.py"):
            spec = PathFinder.find_spec(stem, [os.path.dirname(str(location))])
    else:
        with suppress(ValueError):  # The name is in `sys.modules`, for an object with no spec.
            spec = importlib.util.find_spec(name)
    if spec is None:
        return [] if name in sys.modules else None
    return spec.origin or list(spec.submodule_search_locations or [])


def _identity(location: Location) -> Location:
    return identity(location) if isinstance(location, str) else list(map(identity, location))


def _hash(value: object) -> str:
    return importlib.util.source_hash(ascii(value).encode()).hex()


def _spec_for(name: str, location: Location) -> ModuleSpec | None:
    if isinstance(location, list):
        spec = ModuleSpec(name, None, is_package=True)
        spec.submodule_search_locations = location
        return spec
    # Python chooses a loader by the suffix, and knows no `.PY`.
    loader = None if location.endswith(_COMPILED) else SourceFileLoader(name, location)
    return importlib.util.spec_from_file_location(name, location, loader=loader)
