"""Tells whether the user's code on disk is still the code that was loaded."""

from __future__ import annotations

import os
import sys
import time

# The coarsest file systems keep times in steps of two seconds.
_CLOCK_STEP_NS = 2_000_000_000


class _Stamp:
    """Spares a closer look at a file or folder that cannot have changed since it was made."""

    def __init__(self, path: str) -> None:
        self._path = path
        status = os.stat(path)
        # A second change within one step of the clock would leave the same times.
        is_settled = time.time_ns() - status.st_ctime_ns > _CLOCK_STEP_NS
        self._fields = _fields(status) if is_settled else None

    def still_holds(self) -> bool:
        return self._fields is not None and self._fields == _fields(os.stat(self._path))


def _fields(status: os.stat_result) -> tuple[int, ...]:
    # A program can set the modification time back, but not the change time.
    return status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino


class SourceFile:
    def __init__(self, path: str) -> None:
        self._path = path
        self.source = self._read()

    def was_edited(self) -> bool:
        """A file that was saved with no change is no reason to lose a loaded model."""
        try:
            # On Windows `st_ctime` is the time of creation, so only the contents can tell.
            if sys.platform != "win32" and self._stamp.still_holds():
                return False
            return self._read() != self.source
        except OSError:
            return True

    def _read(self) -> bytes:
        # The stamp comes first: an edit in between is then seen on the next call.
        self._stamp = _Stamp(self._path)
        with open(self._path, "rb", buffering=0) as file:
            return file.read()


class SearchedFolder:
    """A folder where imports looked in vain. A file of such a name would now be the one to run."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._stamp: _Stamp | None = None
        self._missing: set[str] = set()

    def note_search(self, name: str) -> None:
        for file in (f"{name}.py", os.path.join(name, "__init__.py")):
            path = os.path.join(self._path, file)
            if os.access(path, os.F_OK):
                self._missing.discard(path)
            else:
                self._missing.add(path)

    def gained_a_module(self) -> bool:
        try:
            if self._stamp and self._stamp.still_holds():
                return False
            self._stamp = _Stamp(self._path)
        except OSError:
            return False
        return any(os.access(path, os.F_OK) for path in list(self._missing))
