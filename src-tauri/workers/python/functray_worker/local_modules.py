"""The user's own modules: always compiled from source, and watched for edits."""

from __future__ import annotations

import os
import sys
from importlib.machinery import SourceFileLoader

from .module_state import Snapshot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType

STANDARD_FOLDERS = [os.path.dirname(os.__file__)] + [
    folder for folder in sys.path if os.path.basename(folder) in ("lib-dynload", "DLLs")
]


def _prefixes(folders: list[str]) -> tuple[str, ...]:
    return tuple(os.path.normcase(os.path.join(folder, "")) for folder in folders)


_STANDARD = _prefixes(STANDARD_FOLDERS)
_WORKER = _prefixes([os.path.dirname(os.path.dirname(__file__))])


def _is_installed(file: str) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(file.split(os.sep))


def is_standard(file: str) -> bool:
    return os.path.normcase(file).startswith(_STANDARD) and not _is_installed(file)


def identity(file: str) -> str:
    return os.path.normcase(os.path.abspath(file))


class _Loaded:
    def __init__(self, module: ModuleType, file: str) -> None:
        self.module = module
        self.file = file
        self.snapshot: Snapshot | None = None
        self.stamp, self.source = self.read()

    def read(self) -> tuple[tuple[int, int, int], bytes]:
        # The stamp comes first: an edit in between is then seen on the next call.
        status = os.stat(self.file)
        with open(self.file, "rb") as source:
            return (status.st_mtime_ns, status.st_size, status.st_ino), source.read()

    def was_edited(self) -> bool:
        try:
            status = os.stat(self.file)
            if (status.st_mtime_ns, status.st_size, status.st_ino) == self.stamp:
                return False
            stamp, source = self.read()
        except OSError:
            return True
        if source != self.source:
            return True
        # Saved with no change, which is no reason to lose a loaded model.
        self.stamp = stamp
        return False


class LocalModules:
    """Hooks the loader of source files, which every way of importing goes through."""

    def __init__(
        self, folders: list[str], after_import: dict[str, Callable[[ModuleType], None]]
    ) -> None:
        self._folders = _prefixes(folders)
        self._interpreter_path = _prefixes(sys.path)
        self._served: set[str] = set()
        self._loaded: dict[str, _Loaded] = {}
        # As `__file__` spells them, for a quick test on each import statement.
        self.files: set[str] = set()
        execute_installed = SourceFileLoader.exec_module

        def execute(loader: SourceFileLoader, module: ModuleType) -> None:
            if self.is_local(os.fspath(loader.path)):
                self._execute(module, os.fspath(loader.path))
                return
            execute_installed(loader, module)
            if loader.name in after_import:
                after_import[loader.name](module)

        SourceFileLoader.exec_module = execute  # type: ignore[method-assign, assignment]

    def serve(self, file: str) -> None:
        """A file that calls name is the user's own, wherever it is."""
        self._served.add(identity(file))

    def is_local(self, file: str) -> bool:
        file = identity(file)
        if file in self._served:
            return True
        if _is_installed(file) or file.startswith(_STANDARD + _WORKER):
            return False
        # What the user's code reaches by adding to `sys.path` is theirs too.
        return file.startswith(self._folders) or not file.startswith(self._interpreter_path)

    def module_of(self, file: str) -> ModuleType | None:
        loaded = self._loaded.get(identity(file))
        return loaded.module if loaded else None

    def were_edited(self) -> bool:
        # A copy, as a thread of the user's may be importing.
        return any(map(_Loaded.was_edited, list(self._loaded.values())))

    def hold_state(self) -> bool:
        snapshots = [loaded.snapshot for loaded in list(self._loaded.values())]
        return any(snapshot is None or snapshot.holds_state() for snapshot in snapshots)

    def _execute(self, module: ModuleType, file: str) -> None:
        key = identity(file)
        twin = self._loaded.get(key)
        if twin and getattr(module.__spec__, "_initializing", False):
            # One file imported under two names, such as `rig` and `lab.rig`, has one state.
            sys.modules[module.__name__] = twin.module
            return
        loaded = self._loaded[key] = _Loaded(module, os.path.abspath(file))
        self.files.add(file)
        try:
            exec(compile(loaded.source, file, "exec", dont_inherit=True), vars(module))
        except BaseException:
            if twin:
                self._loaded[key] = twin
            else:
                del self._loaded[key]
            raise
        loaded.snapshot = Snapshot(module)
