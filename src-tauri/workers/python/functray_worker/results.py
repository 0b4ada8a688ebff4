"""Turns what a function returns into values that the wire can carry."""

from __future__ import annotations

from typing import Any

from .arguments import only_type
from .wire import Packed, pack_floats, pack_number

DEEPEST = 64
MOST_GENERATED_ITEMS = 1_000_000
_INTEGERS = range(-(2**63), 2**64)


class ResultError(Exception):
    """The function ran, but what it returned cannot be sent."""


def to_json(value: Any, depth: int = 0) -> Any:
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
        raise ResultError(f"The result contains itself, or is nested more than {DEEPEST} levels.")
    if kind is list or kind is tuple:
        item_kind = only_type(value) if len(value) > 8 else None
        if item_kind is float:
            return pack_floats(value)
        if _needs_no_change(value, item_kind):
            return list(value)
        return [to_json(item, depth + 1) for item in value]
    if kind is dict:
        return _object(value, depth + 1)
    from .rich_results import simplify

    return simplify(value, depth)


def too_many_items() -> ResultError:
    return ResultError(f"The result yields more than {MOST_GENERATED_ITEMS:,} items.")


def valid_text(text: str) -> str:
    """Replaces lone surrogates, which file names can hold and JSON readers refuse."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _needs_no_change(items: Any, kind: type | None) -> bool:
    if kind is int:
        return min(items) in _INTEGERS and max(items) in _INTEGERS
    return kind is bool or (kind is str and "".join(items).isascii())


def _object(mapping: dict[Any, Any], depth: int) -> Any:
    result = {
        key if type(key) is str and key.isascii() else _key(key, depth): to_json(item, depth)
        for key, item in mapping.items()
    }
    if len(result) == len(mapping):
        return result
    # Keys such as 1 and "1" would become one.
    return to_json(list(mapping.items()), depth - 1)


def _key(key: Any, depth: int) -> str:
    plain = list(key) if isinstance(key, tuple) else to_json(key, depth)
    return str(key if type(plain) is Packed else plain)


def _digits(number: int) -> str:
    # `str` refuses an int of more than 4,300 digits.
    from decimal import Decimal

    return str(Decimal(number))
