"""Turns JSON arguments into the types that a function declares."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

from .wire import GAP

Converter = Callable[[Any], Any]

NOT_FINITE = {"NaN": float("nan"), "Inf": float("inf"), "-Inf": float("-inf")}
_MOST_WRAPPED = 100
_HAS_VARARGS, _HAS_VARKEYWORDS = 0x04, 0x08


class ArgumentError(Exception):
    """An argument does not fit its declared type."""


def mismatch(value: object, wanted: str) -> TypeError:
    return TypeError(f"{value!r:.60} is not {wanted}")


def plain_scalar(value: Any) -> Any:
    """A held value may be one of NumPy's numbers."""
    return value.item() if type(value).__module__ == "numpy" and not value.ndim else value


def to_float(value: Any) -> float:
    if type(value) is float:
        return value
    value = plain_scalar(value)
    if type(value) in (int, float):
        return float(value)
    if type(value) is str and value in NOT_FINITE:
        return NOT_FINITE[value]
    raise mismatch(value, "a number")


def to_int(value: Any) -> int:
    value = plain_scalar(value)
    if type(value) is int:
        return value
    if type(value) is not float or not value.is_integer():
        raise mismatch(value, "an integer")
    if not -(2**63) < value < 2**64:
        raise mismatch(value, "an integer of at most 64 bits, so digits may have been lost")
    return int(value)


def only_type(items: Any) -> type | None:
    """The type of every item, if they share one. It takes no Python step for each."""
    kinds = list(map(type, items))
    return kinds[0] if kinds and kinds.count(kinds[0]) == len(kinds) else None


def unchanged(value: Any) -> Any:
    return value


_SIMPLE: dict[str, Converter] = {
    "float": to_float,
    "int": to_int,
    "str": unchanged,
    "bool": unchanged,
}


class Parameters:
    """One converter a parameter, worked out once."""

    def __init__(self, function: Any, own_name: str) -> None:
        self._positional: list[str] = []
        self._converters: dict[str, Converter] = {}
        self._defaults: dict[str, Any] = {}
        self._fields: dict[str, Any] = {}
        self._rest = self._any_name = ""
        self._by_position: list[str] = []
        is_class = isinstance(function, type)
        if is_class:
            function, own_name = function.__init__, "__init__"
        wrapper, function = function, _undecorated(function, own_name)
        code = getattr(function, "__code__", None)
        if code is None:
            return
        names = list(code.co_varnames)
        self._positional = names[is_class or hasattr(wrapper, "__self__") : code.co_argcount]
        self._by_position = [name for name in self._positional if _needs_position(wrapper, name)]
        count = code.co_argcount + code.co_kwonlyargcount
        if code.co_flags & _HAS_VARARGS:
            self._rest = names[count]
            count += 1
        if code.co_flags & _HAS_VARKEYWORDS:
            self._any_name = names[count]
            count += 1
        defaults = dict(zip(reversed(self._positional), reversed(function.__defaults__ or ())))
        defaults.update(function.__kwdefaults__ or {})
        self._defaults = defaults
        # `size: int = Field(5, gt=0)` must give the function 5, not Pydantic's description of it.
        self._fields = {n: d for n, d in defaults.items() if type(d).__name__ == "FieldInfo"}
        hints = annotations_of(function)
        for name in names[:count]:
            if name in hints and name != "self":
                self._converters[name] = _from_hint(hints[name], function.__globals__)
            else:
                self._converters[name] = _without_hint(defaults.get(name))

    def convert(self, args: list[Any], kwargs: dict[str, Any]) -> None:
        converters, name = self._converters, ""
        try:
            for index, value in enumerate(args):
                name = self._positional[index] if index < len(self._positional) else self._rest
                if value is GAP:
                    args[index] = self._defaults.get(name)
                elif name and value is not None:
                    args[index] = converters[name](value)
            for name, value in kwargs.items():
                convert = converters.get(name) or converters.get(self._any_name)
                if value is not None and convert:
                    kwargs[name] = convert(value)
        except (TypeError, ValueError, ArithmeticError) as error:
            message = f"Invalid argument '{name}': {error}"
            raise ArgumentError(message).with_traceback(error.__traceback__) from None
        for name, field in self._fields.items():
            given = name in kwargs or name in self._positional[: len(args)]
            if not given and not field.is_required():
                kwargs[name] = field.get_default(call_default_factory=True)
        if self._by_position:
            for name in self._positional[len(args) :]:
                if name not in kwargs or name not in self._by_position:
                    break
                args.append(kwargs.pop(name))


def _needs_position(wrapper: Any, name: str) -> bool:
    """Whether a decorator refuses this keyword, as `singledispatch` and `wrapper(*args)` do."""
    code = getattr(wrapper, "__code__", None)
    if code is None:
        return False
    takes_it = code.co_flags & _HAS_VARKEYWORDS or name in code.co_varnames[: code.co_argcount]
    return hasattr(wrapper, "dispatch") or not takes_it


def _undecorated(function: Any, name: str) -> Any:
    """The function as it is written, even under a decorator that forgot `functools.wraps`."""
    candidates = [function]
    for candidate in candidates:
        if len(candidates) > _MOST_WRAPPED:
            break
        if hasattr(candidate, "__wrapped__"):
            candidates.append(candidate.__wrapped__)
        elif getattr(getattr(candidate, "__code__", None), "co_name", None) == name:
            return candidate
        else:
            for cell in getattr(candidate, "__closure__", None) or ():
                try:
                    candidates += filter(callable, [cell.cell_contents])
                except ValueError:
                    continue  # The variable has no value yet.
    return function


def annotations_of(owner: Any) -> dict[str, Any]:
    if sys.version_info >= (3, 14):
        import annotationlib

        return annotationlib.get_annotations(owner, format=annotationlib.Format.FORWARDREF)
    if isinstance(owner, type):
        return dict(vars(owner).get("__annotations__", {}))
    return dict(owner.__annotations__)


def _from_hint(hint: Any, scope: dict[str, Any]) -> Converter:
    name = hint.__name__ if type(hint) is type and hint.__module__ == "builtins" else hint
    if type(name) is str and name in _SIMPLE:
        return _SIMPLE[name]
    from .declared_types import converter_for

    return converter_for(hint, scope)


def _without_hint(default: object) -> Converter:
    """The host has read it by its documentation and its uses. JSON only lacks tuples."""
    if type(default) is tuple:
        return lambda value: tuple(value) if type(value) is list else value
    return unchanged
