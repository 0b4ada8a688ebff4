"""What the top of a module does to the working folder and to `sys.path`.

A module runs only once, for whichever call imports it first. These effects are recorded then, and
repeated for later importers, so that no result depends on the order of calls.
"""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any, NamedTuple


class _Move(NamedTuple):
    folder: str
    # The module whose own code called `os.chdir`.
    mover: ModuleType


class _Effects:
    def __init__(self, module: ModuleType) -> None:
        self.module = module
        self.moves: list[_Move] = []
        self.inserted: list[str] = []
        self.appended: list[str] = []


class ImportEffects:
    def __init__(self) -> None:
        # By `id`, since an import can give any object.
        self._recorded: dict[int, _Effects] = {}
        # The modules that are running their top level, outermost first.
        self._running: list[_Effects] = []
        self._have_moved: set[ModuleType] = set()
        self._chdir = os.chdir

        # Comparing folders would miss a module that goes to the one where it happens to start.
        @functools.wraps(os.chdir)
        def chdir(path: Any) -> None:
            self._chdir(path)
            if innermost := self._running[-1:]:
                self._note(_Move(os.getcwd(), innermost[0].module))

        os.chdir = chdir

    @contextmanager
    def recording(self, module: ModuleType) -> Iterator[None]:
        effects = _Effects(module)
        first_folder, first_path = _current_folder(), list(sys.path)
        self._running.append(effects)
        try:
            yield
        finally:
            self._running.remove(effects)
        folders = [move.folder for move in effects.moves]
        if len(set(folders)) > 1 and folders[-1] == first_folder:
            effects.moves.clear()  # It came back to wherever it was.
        inserted, appended = _new_entries(first_path)
        effects.inserted = list(dict.fromkeys(inserted + effects.inserted))
        effects.appended = list(dict.fromkeys(appended + effects.appended))
        if effects.moves or effects.inserted or effects.appended:
            self._recorded[id(module)] = effects

    def start_afresh(self) -> None:
        """From here on, each module counts as not yet imported."""
        self._have_moved.clear()

    def repeat(self, module: object) -> str | None:
        """Does what a first import of the module would. Returns the folder that it goes to."""
        effects = self._recorded.get(id(module))
        if effects is None:
            return None
        inserted, appended = effects.inserted, effects.appended
        if sys.path[: len(inserted)] != inserted:
            sys.path[:0] = inserted
        # One copy may be on the path for another folder's sake: see `SearchPath.borrowed`.
        sys.path.extend([entry for entry in appended if sys.path.count(entry) < 2])
        move = effects.moves[-1] if effects.moves else None
        if move and move.mover not in self._have_moved:
            self._chdir(move.folder)
            self._note(move)
        # Had they been imported first, the modules that import this one would have had its effects.
        for importer in list(self._running):
            importer.inserted += inserted
            importer.appended += appended
            if move and not importer.moves:
                importer.moves.append(move)
        return move.folder if move else None

    def _note(self, move: _Move) -> None:
        self._have_moved.add(move.mover)
        for effects in list(self._running):
            effects.moves.append(move)


def split_at_standard_library(path: list[str]) -> tuple[list[str], list[str]]:
    standard = os.path.dirname(os.__file__)
    index = path.index(standard) if standard in path else 0
    return path[:index], path[index:]


def _new_entries(first_path: list[str]) -> tuple[list[str], list[str]]:
    """What `sys.path` has gained: ahead of the standard library, and behind it."""

    def gained(old: list[str], new: list[str]) -> list[str]:
        return [entry for entry in new if new.count(entry) > old.count(entry)]

    old_front, old_back = split_at_standard_library(first_path)
    front, back = split_at_standard_library(sys.path)
    return gained(old_front, front), gained(old_back, back)


def _current_folder() -> str | None:
    try:
        return os.getcwd()
    except FileNotFoundError:
        return None
