"""Tells whether loading a module afresh would lose anything."""

from __future__ import annotations

import functools
from types import ModuleType
from typing import Any

_MOST_VALUES = 200_000
# Stands for what is too large, or is an object such as an open port.
_OPAQUE = object()
_CACHED_FUNCTION = type(functools.cache(id))
_CONSTANTS = {type(None), bool, int, float, complex, str, bytes, range}
_STATELESS_TYPES = {"module", "builtin_function_or_method", "property", "ufunc"}
_STATELESS_TYPES |= {"staticmethod", "classmethod", "getset_descriptor", "member_descriptor"}
_STATELESS_PACKAGES = {"__future__", "typing", "typing_extensions", "types", "re", "logging"}
_STATELESS_PACKAGES |= {"pathlib", "datetime", "decimal", "fractions", "enum", "dataclasses"}


class Snapshot:
    """A module's variables just after its import."""

    def __init__(self, module: ModuleType) -> None:
        self._module = module
        self._values = _flatten(module)

    def holds_state(self) -> bool:
        return _OPAQUE in self._values or self.has_changed()

    def has_changed(self) -> bool:
        """As far as can be seen."""
        return self._values != _flatten(self._module)


def _flatten(module: ModuleType) -> list[object]:
    """All that the variables hold, as far as it can be looked into."""
    flat: list[object] = []
    seen: set[int] = set()
    pending = _variables(module)
    while pending:
        value = pending.pop()
        if type(value) in _CONSTANTS:
            flat.append(value)
        elif id(value) not in seen:
            seen.add(id(value))
            parts = _parts(value, module.__name__)
            flat.append((id(value), len(parts or ())))
            if parts is None or len(flat) + len(pending) + len(parts) > _MOST_VALUES:
                flat.append(_OPAQUE)
            else:
                pending += parts
    return flat


def _variables(owner: object) -> list[Any]:
    return [value for name, value in list(vars(owner).items()) if not name.startswith("__")]


def _parts(value: Any, module: str) -> list[Any] | None:
    # By `type` alone: `isinstance` and `getattr` can run the code of a proxy.
    kind = type(value)
    if kind in (list, tuple, set, frozenset):
        return list(value)
    if kind is dict:
        return [*value, *value.values()]
    if kind is type(_parts):
        own = value.__module__ == module
        return [*(value.__defaults__ or ()), *_variables(value)] if own else []
    if issubclass(kind, type):
        # Classes with a metaclass, such as enums and models, are full of their library's objects.
        own = kind is type and value.__module__ == module and not issubclass(value, tuple)
        return _variables(value) if own else []
    if kind is _CACHED_FUNCTION:
        return [value.cache_info().currsize]
    if kind.__name__ in _STATELESS_TYPES:
        return []
    if kind.__name__ == "SimpleNamespace":
        return _variables(value)
    packages = {str(base.__module__).partition(".")[0] for base in kind.__mro__}
    return None if packages.isdisjoint(_STATELESS_PACKAGES) or _is_generic(kind) else []


def _is_generic(kind: type) -> bool:
    return any(base.__name__ == "Generic" for base in kind.__mro__)
