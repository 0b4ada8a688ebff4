"""The user's own modules: always compiled from source, and watched for edits."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from types import ModuleType

from .edits import SearchedFolder, SourceFile
from .import_effects import ImportEffects
from .module_state import Snapshot

STANDARD_FOLDERS = [os.path.dirname(os.__file__)] + [
    folder for folder in sys.path if os.path.basename(folder) in ("lib-dynload", "DLLs")
]


def identity(file: str) -> str:
    return os.path.normcase(os.path.abspath(file))


def _prefixes(folders: Iterable[str]) -> tuple[str, ...]:
    return tuple(os.path.join(identity(folder), "") for folder in folders)


_STANDARD = _prefixes(STANDARD_FOLDERS)
_WORKER = _prefixes([os.path.dirname(os.path.dirname(__file__))])


def _is_in_site_packages(path: str) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(path.split(os.sep))


def is_standard(file: str) -> bool:
    return os.path.normcase(file).startswith(_STANDARD) and not _is_in_site_packages(file)


def _packages_installed_in(folders: list[str]) -> Iterator[str]:
    """What `pip install --target` has put in folders that `PYTHONPATH` names."""
    for folder in folders:
        if _is_in_site_packages(folder) or is_standard(os.path.join(folder, "")):
            continue
        with suppress(OSError):
            for name in os.listdir(folder):
                if name.endswith(".dist-info"):
                    with open(os.path.join(folder, name, "RECORD"), encoding="utf-8") as record:
                        packages = {line.partition("/")[0] for line in record} - {"", ".", ".."}
                    yield from (os.path.join(folder, package) for package in packages)


class _LoadedModule:
    def __init__(self, module: ModuleType, file: SourceFile) -> None:
        self.name = module.__name__
        self.module = module
        self.file = file
        self.snapshot: Snapshot | None = None


class LocalModules:
    """Hooks the loader of source files, which every way of importing goes through."""

    def __init__(self, source_folders: list[str], interpreter_path: list[str]) -> None:
        self.served: set[str] = set()
        self.import_effects = ImportEffects()
        self._source_folders = _prefixes(source_folders)
        self._interpreter_path = _prefixes(interpreter_path)
        self._foreign = _STANDARD + _WORKER + _prefixes(_packages_installed_in(interpreter_path))
        self._loaded: dict[str, _LoadedModule] = {}
        self._searched: dict[str, SearchedFolder] = {}
        self._patches: dict[str, Callable[[ModuleType], None]] = {}
        execute_installed = SourceFileLoader.exec_module

        def execute(loader: SourceFileLoader, module: ModuleType) -> None:
            if self.is_local(os.fspath(loader.path)):
                self._execute(module, os.fspath(loader.path))
                return
            execute_installed(loader, module)
            if loader.name in self._patches:
                self._patches[loader.name](module)

        SourceFileLoader.exec_module = execute  # type: ignore[method-assign, assignment]

    def patch_on_import(self, name: str, patch: Callable[[ModuleType], None]) -> None:
        self._patches[name] = patch
        if name in sys.modules:
            patch(sys.modules[name])

    def is_local(self, file: str) -> bool:
        """Whether the file is the user's own: served, or neither standard nor installed."""
        file = identity(file)
        if file in self.served:
            return True
        return not _is_in_site_packages(file) and not file.startswith(self._foreign)

    def is_script(self, file: str) -> bool:
        """Whether it is local, and not just a library of the user's on the interpreter's path."""
        file = identity(file)
        is_in_source = file in self.served or file.startswith(self._source_folders)
        return self.is_local(file) and (is_in_source or not file.startswith(self._interpreter_path))

    def module_of(self, file: str) -> ModuleType | None:
        """The module that importing this file has made, under any name."""
        loaded = self._loaded.get(identity(file))
        return loaded.module if loaded and sys.modules.get(loaded.name) is loaded.module else None

    def note_search(self, folder: str, name: str) -> None:
        self._searched.setdefault(folder, SearchedFolder(folder)).note_search(name)

    def were_edited(self) -> bool:
        # Copies, as a thread of the user's may be importing.
        for loaded in list(self._loaded.values()):
            if loaded.file.was_edited():
                return True
        return any(map(SearchedFolder.gained_a_module, list(self._searched.values())))

    def hold_state(self) -> bool:
        snapshots = [loaded.snapshot for loaded in list(self._loaded.values())]
        return any(snapshot is None or snapshot.holds_state() for snapshot in snapshots)

    def _execute(self, module: ModuleType, file: str) -> None:
        key = identity(file)
        loaded = _LoadedModule(module, SourceFile(os.path.abspath(file)))
        if sys.modules.get(loaded.name) is not module:
            # The user's code runs a private copy. It is watched, but no import may be given it.
            key = f"copy of {key}"
        earlier = self._loaded.get(key)
        self._loaded[key] = loaded
        try:
            with self.import_effects.recording(module):
                exec(compile(loaded.file.source, file, "exec", dont_inherit=True), vars(module))
        except BaseException:
            if earlier:
                self._loaded[key] = earlier
            else:
                self._loaded.pop(key, None)
            raise
        loaded.snapshot = Snapshot(module)
