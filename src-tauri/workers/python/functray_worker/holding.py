"""Keeps a result in its slot, and sends it inside a summary of the whole."""

from __future__ import annotations

import itertools
import sys
from typing import Any

from .kinds import kind_of
from .results import DEEPEST, MOST_GENERATED_ITEMS, Encoder, too_many_items
from .summaries import summary
from .wire import Packed

_SCALARS = {float, int, bool, complex, type(None)}
_BYTES_PER_ITEM = 32


class Survey:
    """About how much memory a value takes, and what is in it at any depth."""

    def __init__(self, value: Any) -> None:
        self.bytes = 0
        self.has_objects = self.has_generators = False
        self._seen: set[int] = set()
        pending = [value]
        while pending:
            pending += self._parts(pending.pop())

    def _parts(self, value: Any) -> Any:
        if type(value) in _SCALARS or id(value) in self._seen:
            return ()
        self._seen.add(id(value))
        kind = kind_of(type(value))
        if type(value) in (list, tuple) or isinstance(value, dict):
            parts = value.values() if isinstance(value, dict) else value
            self.bytes += _BYTES_PER_ITEM * len(parts)
            return () if set(map(type, parts)) <= _SCALARS else parts
        if kind in ("array", "series"):
            self.bytes += int(value.nbytes)
        elif kind == "frame":
            self.bytes += int(value.memory_usage().sum())
        elif kind in ("scalar", "spelled", "set"):
            self.bytes += sys.getsizeof(value)
        self.has_generators |= kind == "generator"
        self.has_objects |= kind in ("object", "generator", "picture")
        if isinstance(value, tuple):
            return value
        attributes = list(vars(value).values()) if type(value).__dictoffset__ else []
        if kind == "record":
            return attributes
        # Deeper in an object may be all of the interpreter.
        return [it for it in attributes if kind_of(type(it)) in ("array", "frame", "series")]


def encode_and_hold(
    value: Any, encoder: Encoder, held: dict[int, Any], slot: int
) -> dict[str, Any]:
    """Gives the reply's `value`, unless the pictures that go with the reply say all."""
    survey = Survey(value)
    if survey.has_generators:
        value = _drained(value, DEEPEST)
        survey = Survey(value)
    result = encoder.encode(value)
    pictures = sys.modules.get("functray_worker.pictures")
    if pictures is not None and pictures.says_nothing_else(result):
        return {}
    is_summary = type(result) is Packed and "summary" in result.placeholder
    is_scalar = not is_summary and type(value) is not str and not _has_parts(value)
    if slot and not is_scalar:
        if not is_summary:
            result = summary(value, content=result, is_plain=True, is_open=True)
        result.placeholder["summary"].update(bytes=survey.bytes, has_objects=survey.has_objects)
        held[slot] = value
    return {"value": result}


def _has_parts(value: Any) -> bool:
    return type(value) in (list, tuple, dict) or bool(getattr(value, "ndim", 0))


def _drained(value: Any, levels: int) -> Any:
    """With lists for generators, which would be empty the second time that they are read."""
    cls: Any = type(value)
    if kind_of(cls) == "generator":
        cls, value = list, list(itertools.islice(value, MOST_GENERATED_ITEMS + 1))
        if len(value) > MOST_GENERATED_ITEMS:
            raise too_many_items()
    if levels and cls is dict:
        return {key: _drained(part, levels - 1) for key, part in value.items()}
    if levels and cls in (list, tuple):
        return cls(_drained(part, levels - 1) for part in value)
    return value
