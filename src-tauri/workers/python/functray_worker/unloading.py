"""Forgets edited modules without a restart, so that held objects live on."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Iterable
from types import FunctionType, ModuleType
from typing import Any

from .local_modules import LoadedModule, LocalModules, identity


def unload_edited(modules: LocalModules, held: list[Any]) -> str | None:
    """Returns a note for the caller, which may be empty, or `None` if only a restart will do."""
    stale = {file: it for file, it in modules.loaded.items() if it.file.was_edited()}
    # What a library on the interpreter's path imports is not recorded.
    is_traceable = all(os.path.isabs(file) and modules.is_script(file) for file in modules.loaded)
    if modules.gained_a_module() or not is_traceable:
        return None
    while more := _files_importing(stale.values(), modules) - set(stale):
        stale.update({file: modules.loaded[file] for file in more})
    kept = [it for file, it in modules.loaded.items() if file not in stale]
    # A stale module may have registered something in one that it imports, and would do so again.
    changed = [it for it in kept if it.snapshot is None or it.snapshot.has_changed()]
    variables = [value for it in kept for value in _variables(it.module)]
    if _files_importing(changed, modules) & set(stale) or _is_in_use(stale, held + variables):
        return None
    for file, loaded in stale.items():
        del modules.loaded[file]
        _forget(loaded.module)
    files = [file for file, it in stale.items() if it.snapshot is None or it.snapshot.holds_state()]
    names = ", ".join(map(os.path.basename, files))
    return names and f"Note: {names} ran again after an edit, so its module state was lost.\n"


def _files_importing(imported: Iterable[LoadedModule], modules: LocalModules) -> set[str]:
    names = set()
    for loaded in imported:
        parts = loaded.name.split(".")
        names.add(loaded.name)
        names.update(".".join([*parts[:length], "*"]) for length in range(1, len(parts) + 1))
    files = {identity(file) for file, used in modules.imported_by.items() if used & names}
    return files & set(modules.loaded)


def _variables(module: ModuleType) -> list[Any]:
    """Without the submodules of a package, which `_forget` takes out of it."""
    named = [value for name, value in vars(module).items() if not name.startswith("__")]
    return [value for value in named if type(value) is not ModuleType]


def _is_in_use(stale: dict[str, LoadedModule], values: list[Any]) -> bool:
    """Whether one of the values would go on running the old code."""
    names = {loaded.name for loaded in stale.values()}
    seen: set[int] = set()
    pending = list(values)
    while pending:
        value = pending.pop()
        if id(value) in seen:
            continue
        seen.add(id(value))
        cls = value if issubclass(type(value), type) else type(value)
        owners = [base.__module__ for base in cls.__mro__]
        if issubclass(cls, ModuleType) and cls is not value:
            owners.append(value.__name__)
        elif type(value) is FunctionType:
            owners.append(value.__globals__.get("__name__", ""))
            pending += [*(value.__closure__ or ()), value.__defaults__]
        elif cls is not value:
            pending += gc.get_referents(value)
        if not names.isdisjoint(owners):
            return True
    return False


def _forget(module: ModuleType) -> None:
    for name in [name for name, other in list(sys.modules.items()) if other is module]:
        del sys.modules[name]
        package, _, own_name = name.rpartition(".")
        if getattr(sys.modules.get(package), own_name, None) is module:
            delattr(sys.modules[package], own_name)
