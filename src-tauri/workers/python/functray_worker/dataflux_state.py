"""`DFF.STORE` and `DFF.CACHE`, which every process of a home shares, and `DFF.CTX`."""

from __future__ import annotations

import functools
import json
import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from fnmatch import fnmatchcase
from types import FrameType
from typing import Any

from .calls import Worker

# Names a file that the host wrote. Child processes inherit it.
_SETUP_VARIABLE = "FUNCTRAY_DATAFLUX"
_FORMAT = 1
_BUSY_SECONDS = 60
_SCHEMA = [
    """CREATE TABLE entries (
        helper TEXT NOT NULL, scope TEXT NOT NULL, key TEXT NOT NULL, expiry REAL,
        value TEXT NOT NULL, PRIMARY KEY (helper, scope, key))""",
    "CREATE INDEX expiries ON entries (expiry) WHERE expiry NOT NULL",
    f"PRAGMA user_version = {_FORMAT}",
]
_ENTRY = "helper = ? AND scope = ? AND key = ?"


class _Entries:
    """One helper's keys and values. The default scope is the script that named the helper."""

    def __init__(self, frame: FrameType | None) -> None:
        self._script = None
        while frame is not None and self._script is None:
            self._script = _script_id(frame.f_code.co_filename)
            frame = frame.f_back

    def set(
        self,
        key: object,
        value: Any,
        expires: float | None = None,
        not_exists: bool = False,
        scope: str | None = None,
    ) -> bool:
        """Returns whether it was set."""
        row = (*self._entry(key, scope), _expiry(expires), self._encode(value))
        conflict = "IGNORE" if not_exists else "REPLACE"
        with _transaction() as database:
            insert = f"INSERT OR {conflict} INTO entries VALUES (?, ?, ?, ?, ?)"
            return database.execute(insert, row).rowcount > 0

    def get(self, key: object, scope: str | None = None) -> Any:
        with _transaction() as database:
            query = f"SELECT value FROM entries WHERE {_ENTRY}"
            row = database.execute(query, self._entry(key, scope)).fetchone()
        return None if row is None else self._decode(row[0])

    __call__ = get

    def delete(self, key: object, scope: str | None = None) -> None:
        with _transaction() as database:
            database.execute(f"DELETE FROM entries WHERE {_ENTRY}", self._entry(key, scope))

    def keys(self, pattern: str = "*", scope: str | None = None) -> list[str]:
        with _transaction() as database:
            query = "SELECT key FROM entries WHERE helper = ? AND scope = ? ORDER BY key"
            rows = database.execute(query, self._place(scope))
            return [key for (key,) in rows if fnmatchcase(key, pattern)]

    def _place(self, scope: str | None) -> tuple[str, str]:
        scope = scope or self._script
        if scope is None:
            raise LookupError("This code is in no script, so it must give a `scope`.")
        return type(self).__name__, scope

    def _entry(self, key: object, scope: str | None) -> tuple[str, str, str]:
        return (*self._place(scope), str(key))

    def _encode(self, value: Any) -> str:
        raise NotImplementedError

    def _decode(self, text: str) -> Any:
        raise NotImplementedError


class Store(_Entries):
    def _encode(self, value: Any) -> str:
        return json.dumps(value)

    def _decode(self, text: str) -> Any:
        return json.loads(text)


class Cache(_Entries):
    def incr(self, key: object, step: int = 1, scope: str | None = None) -> int:
        entry = self._entry(key, scope)
        with _transaction() as database:
            query = f"SELECT expiry, value FROM entries WHERE {_ENTRY}"
            expiry, value = database.execute(query, entry).fetchone() or (None, 0)
            total = int(value) + step
            row = (*entry, expiry, str(total))
            database.execute("REPLACE INTO entries VALUES (?, ?, ?, ?, ?)", row)
        return total

    def expire(self, key: object, expires: float, scope: str | None = None) -> bool:
        """Returns whether there is such a key."""
        values = (time.time() + expires, *self._entry(key, scope))
        with _transaction() as database:
            update = f"UPDATE entries SET expiry = ? WHERE {_ENTRY}"
            return database.execute(update, values).rowcount > 0

    def _encode(self, value: Any) -> str:
        if isinstance(value, bytes):
            return value.decode()
        if isinstance(value, (str, int, float)):
            return str(value)
        kind = type(value).__name__
        raise TypeError(f"DFF.CACHE keeps text, not a {kind}. Use json.dumps, or DFF.STORE.")

    def _decode(self, text: str) -> Any:
        return text


class Context:
    """Values that last for one call, in all of its scripts and threads."""

    def __init__(self) -> None:
        self._call = 0
        self._values: dict[Any, Any] = {}
        self._lock = threading.Lock()

    def has(self, key: object) -> bool:
        return key in self._current()

    def get(self, key: object) -> Any:
        return self._current().get(key)

    __call__ = get

    def get_all(self) -> dict[Any, Any]:
        return dict(self._current())

    def set(self, key: object, value: Any) -> None:
        self._current()[key] = value

    def delete(self, key: object) -> None:
        self._current().pop(key, None)

    def clear(self) -> None:
        self._current().clear()

    def _current(self) -> dict[Any, Any]:
        with self._lock:
            if self._call != Worker.requests:
                self._call = Worker.requests
                self._values = {}
            return self._values


CONTEXT = Context()


def _expiry(expires: float | None) -> float | None:
    return time.time() + expires if expires else None


@functools.cache
def _setup() -> Any:
    with open(os.environ[_SETUP_VARIABLE], encoding="utf-8") as file:
        return json.load(file)


@functools.cache
def _script_ids() -> dict[str, str]:
    return {_real(file): id for id, file in _setup()["scripts"].items()}


@functools.cache
def _script_id(file: str) -> str | None:
    return _script_ids().get(_real(file))


def _real(file: str) -> str:
    return os.path.normcase(os.path.realpath(file))


@contextmanager
def _transaction() -> Iterator[sqlite3.Connection]:
    """Each has a connection of its own, which is safe in any thread and after a fork."""
    file = _setup()["database"]
    with closing(sqlite3.connect(file, timeout=_BUSY_SECONDS, isolation_level=None)) as database:
        database.execute("BEGIN IMMEDIATE")
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > _FORMAT:
            raise RuntimeError(f"{file} was written by a newer Functray. Update this one.")
        if version == 0:
            for statement in _SCHEMA:
                database.execute(statement)
        database.execute("DELETE FROM entries WHERE expiry <= ?", (time.time(),))
        yield database
        database.execute("COMMIT")
