"""Turns what a function returns into values that the wire can carry."""

from __future__ import annotations

from typing import Any

from .arguments import only_type
from .wire import Packed, pack_floats, pack_number

DEEPEST = 64
MOST_GENERATED_ITEMS = 1_000_000
_INTEGERS = range(-(2**63), 2**64)
# All parts together may have this many times the items of one.
_PARTS = 16
_ALWAYS_SENT = 16


class ResultError(Exception):
    """The function ran, but what it returned cannot be sent."""


class Encoder:
    """Objects, and parts with more than `most_items`, become summaries. `None` is an export."""

    def __init__(self, most_items: int | None) -> None:
        self.exports = most_items is None
        self._most_items = 2**64 if most_items is None else most_items
        self._items_left = self._most_items * _PARTS

    def encode(self, value: Any, depth: int = 0) -> Any:
        kind = type(value)
        if kind is float:
            return value if value - value == 0 else pack_number(value)
        if kind is str:
            return value if value.isascii() else valid_text(value)
        if kind is int:
            return value if value in _INTEGERS else _digits(value)
        if value is None or kind is bool or kind is Packed:
            return value
        if depth >= DEEPEST:
            message = f"The result contains itself, or is nested more than {DEEPEST} levels."
            raise ResultError(message)
        if kind is list or kind is tuple:
            if self.has_room_for(len(value)):
                return self.items(value, depth)
        elif kind is dict and has_names(value) and self.has_room_for(len(value)):
            return self.fields(value, depth)
        from .rich_results import encode_rich

        return encode_rich(value, self, depth)

    def has_room_for(self, count: int) -> bool:
        if count > _ALWAYS_SENT and count > min(self._most_items, self._items_left):
            return False
        self._items_left -= count
        return True

    def items(self, items: Any, depth: int) -> Any:
        kind = only_type(items) if len(items) > 8 else None
        if kind is float:
            return pack_floats(items)
        if _needs_no_change(items, kind):
            return list(items)
        return [self.encode(item, depth + 1) for item in items]

    def fields(self, mapping: dict[Any, Any], depth: int) -> Any:
        fields = {self._name(key): self.encode(item, depth + 1) for key, item in mapping.items()}
        # Keys such as 1 and "1" would become one.
        return fields if len(fields) == len(mapping) else self.items(list(mapping.items()), depth)

    def _name(self, key: Any) -> str:
        if type(key) is str:
            return key if key.isascii() else valid_text(key)
        plain = list(key) if isinstance(key, tuple) else self.encode(key, DEEPEST - 4)
        if type(plain) is Packed:
            plain = plain.placeholder.get("summary", {}).get("content")
        return valid_text(str(key if plain is None or type(plain) is Packed else plain))


def has_names(mapping: Any) -> bool:
    """Whether JSON can spell its keys."""
    return not mapping or only_type(mapping) is str


def too_many_items() -> ResultError:
    return ResultError(f"The result yields more than {MOST_GENERATED_ITEMS:,} items.")


def valid_text(text: str) -> str:
    """Replaces lone surrogates, which file names can hold and JSON readers refuse."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _needs_no_change(items: Any, kind: type | None) -> bool:
    if kind is int:
        return min(items) in _INTEGERS and max(items) in _INTEGERS
    return kind is bool or (kind is str and "".join(items).isascii())


def _digits(number: int) -> str:
    # `str` refuses an int of more than 4,300 digits.
    from decimal import Decimal

    return str(Decimal(number))
