"""Follows a path into a value, and changes what is at its end. `select.rs` parses paths."""

from __future__ import annotations

import copy
import types
from typing import Any

from .arguments import ArgumentError
from .kinds import field_names, kind_of
from .summaries import is_routine, lineage

Step = dict[str, Any]

_OF_ARRAYS = ("shape", "size", "ndim", "T", "real", "imag")
# Through these, a path could reach all of the interpreter.
_CLOSED = (types.ModuleType, types.FrameType, types.CodeType, types.TracebackType)


class MemberNeededError(Exception):
    """The path goes to a member of an object, which the host must first allow."""


class Path:
    def __init__(self, steps: list[Step], allowed: int) -> None:
        self._steps = steps
        self._allowed = allowed

    def read(self, value: Any) -> Any:
        for position in range(len(self._steps)):
            value = self._part(value, position)
        return value

    def change(self, root: Any, new: Any) -> Any:
        """Gives a changed copy, or `None` where an object on the path was changed in place."""
        changed = self._changed(root, 0, new)
        # A function that writes to the copy must not change the original.
        return None if changed is root else _copy_of_data(changed)

    def _changed(self, value: Any, position: int, new: Any) -> Any:
        if position + 1 < len(self._steps):
            part = self._part(value, position)
            new = self._changed(part, position + 1, new)
            if new is part:
                return value
        is_member, key = self._place(value, position)
        return _with_member(value, key, new) if is_member else _with_item(value, key, new)

    def _part(self, value: Any, position: int) -> Any:
        is_member, key = self._place(value, position)
        if kind_of(type(value)) == "mapping" and key not in value:
            raise ArgumentError(f"There is no key {key!r}. The keys are {list(value)[:40]}.")
        part = getattr(value, key) if is_member else value[key]
        is_code = is_routine(part) or issubclass(type(part), _CLOSED)
        if isinstance(part, types.MethodType) or (is_member and is_code):
            raise ArgumentError(f"`{key}` is code. `select` reads data, and calls nothing.")
        return part

    def _place(self, value: Any, position: int) -> tuple[bool, Any]:
        """Whether the step names a member, and its name or else its index."""
        step, cls = self._steps[position], type(value)
        kind = kind_of(cls)
        is_name = step["kind"] == "name"
        key = step["of"] if is_name else _index(step["of"])
        is_field = kind == "record" and type(key) is str and key in field_names(value)
        is_key = kind == "mapping" and is_name and (cls is dict or key in value)
        is_key |= kind == "frame" and is_name and key in value.columns
        if is_key or not (is_name or is_field):
            is_indexer = cls.__module__ == "pandas.core.indexing"
            is_tuple = kind == "record" and isinstance(value, tuple)
            if is_tuple and type(key) is int:
                key, is_field = field_names(value)[key], True
            elif kind in ("object", "record", "generator", "picture") and not is_indexer:
                raise ArgumentError(f"A {cls.__name__} has no items to select. Name a property.")
            else:
                return False, key
        if key.startswith("_") or is_routine(value) or kind == "generator":
            raise ArgumentError(f"`{key}` is private.")
        if kind in ("array", "scalar"):
            if key not in _OF_ARRAYS:
                raise ArgumentError(f"Of a {cls.__name__}, `select` names {', '.join(_OF_ARRAYS)}.")
        elif position >= self._allowed:
            needed = {"step": position, "name": key, "is_field": is_field}
            raise MemberNeededError({**needed, "lineage": lineage(cls, key)})
        return True, key


def _index(subscripts: list[Step]) -> Any:
    indices = tuple(map(_subscript, subscripts))
    return indices[0] if len(indices) == 1 else indices


def _subscript(subscript: Step) -> Any:
    kind, of = subscript["kind"], subscript["of"]
    if kind in ("key", "at"):
        return of if kind == "key" else of["offset"]
    offsets = [position and position["offset"] for position in of]
    return offsets if kind == "list" else slice(*offsets)


def _with_member(value: Any, name: str, new: Any) -> Any:
    cls = type(value)
    is_known = any(name in vars(owner) for owner in cls.__mro__)
    if not is_known and name not in getattr(value, "__dict__", ()):
        raise ArgumentError(f"A {cls.__name__} has no property `{name}`.")
    if is_routine(getattr(cls, name, None)):
        raise ArgumentError(f"`{name}` is a method.")
    if isinstance(value, tuple):
        return value._replace(**{name: new})  # type: ignore[attr-defined]
    if getattr(getattr(cls, "__dataclass_params__", None), "frozen", False):
        import dataclasses

        return dataclasses.replace(value, **{name: new})
    if kind_of(cls) in ("array", "frame", "series"):
        value = value.copy()
    setattr(value, name, new)
    return value


def _with_item(value: Any, key: Any, new: Any) -> Any:
    kind = kind_of(type(value))
    if type(value) is tuple:
        return tuple(_with_item(list(value), key, new))
    if kind == "object":
        raise ArgumentError('To change a table, select the column first, as in ["volts"][3].')
    if kind in ("array", "sparse"):
        _check_fit(new, value.dtype)
    changed = value.copy() if kind in ("array", "sparse", "frame", "series") else copy.copy(value)
    changed[key] = new
    return changed


def _check_fit(new: Any, dtype: Any) -> None:
    """NumPy would cut 1.5 to 1 in an array of integers, and a long text to the array's width."""
    import numpy

    given = numpy.asarray(new)
    if dtype.kind in "fc":
        fits = given.dtype.kind in "biuf" or given.dtype.kind == dtype.kind
    else:
        fits = dtype.kind not in "biuSU" or numpy.array_equal(given.astype(dtype), given)
    if not fits:
        raise ArgumentError(f"An array of {dtype} cannot hold {new!r:.60}.")


def _copy_of_data(value: Any) -> Any:
    """Objects in it stay the same ones."""
    cls = type(value)
    if cls is dict:
        return {key: _copy_of_data(part) for key, part in value.items()}
    if cls in (list, tuple):
        return cls(map(_copy_of_data, value))
    return value.copy() if kind_of(cls) in ("array", "frame", "series") else value
