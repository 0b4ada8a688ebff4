"""Builds a converter from a type hint. A hint that says nothing useful changes nothing."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

from .arguments import (
    NOT_FINITE,
    Converter,
    annotations_of,
    mismatch,
    only_type,
    plain_scalar,
    to_float,
    to_int,
    unchanged,
)
from .string_hints import evaluate

Scope = dict[str, Any]

_WRAPPERS = {"Required", "NotRequired", "ReadOnly", "Final"}
_SEQUENCES = {"list", "Sequence", "MutableSequence", "Iterable", "Collection", "Reversible"}
_MAPPINGS = {"dict", "Mapping", "MutableMapping"}
_FROM_TEXT = {"pathlib.PurePath", "uuid.UUID", "decimal.Decimal", "fractions.Fraction"}


def converter_for(hint: Any, scope: Scope) -> Converter:
    text = hint if isinstance(hint, str) else getattr(hint, "__forward_arg__", None)
    if text is not None:
        return _on_first_use(lambda: converter_for(evaluate(text, scope), scope))
    if type(hint).__name__ == "TypeAliasType":
        return _on_first_use(lambda: converter_for(hint.__value__, _scope_of(hint)))
    if type(hint).__name__ == "InitVar":
        return converter_for(hint.type, scope)
    if hasattr(hint, "__supertype__"):
        return converter_for(hint.__supertype__, scope)
    if hasattr(hint, "__metadata__"):
        return converter_for(hint.__origin__, scope)
    origin, args = getattr(hint, "__origin__", hint), getattr(hint, "__args__", ())
    form = getattr(origin, "_name", None)
    if form == "Union" or type(hint).__name__ in ("UnionType", "Union"):
        return _union(args, scope)
    if form == "Literal":
        return _choice(args)
    if form in _WRAPPERS and args:
        return converter_for(args[0], scope)
    if type(origin).__name__ == "TypeAliasType":
        return converter_for(origin.__value__[args], scope)
    if not isinstance(origin, type):
        return unchanged
    convert = _for_class(origin, args, scope)
    if convert is unchanged or origin.__module__ in ("builtins", "collections.abc", "numpy"):
        return convert
    # A held value may be of the very class.
    return lambda value: value if origin in type(value).__mro__ else convert(value)


def _on_first_use(build: Callable[[], Converter]) -> Converter:
    """Types can contain themselves, so their parts are built only as deep as the data goes."""
    built: list[Converter] = []

    def convert(value: Any) -> Any:
        if not built:
            built.append(build())
        return built[0](value)

    return convert


def _scope_of(owner: Any) -> Scope:
    return vars(sys.modules.get(owner.__module__, sys))


def _for_class(kind: Any, args: tuple[Any, ...], scope: Scope) -> Converter:
    # By name, so that nothing is imported only to find that the hint is something else.
    bases = {f"{base.__module__.partition('.')[0]}.{base.__name__}" for base in kind.__mro__}
    standard = kind.__name__ if kind.__module__ in ("builtins", "collections.abc") else ""
    if kind in _SCALARS:
        return _SCALARS[kind]
    if "enum.Enum" in bases:
        return _choice(tuple(kind.__members__.values()), kind)
    if "pydantic.BaseModel" in bases:
        validate: Converter = getattr(kind, "model_validate", None) or kind.parse_obj
        return validate
    if any(hasattr(kind, mark) for mark in ("__dataclass_fields__", "__total__", "_fields")):
        return _on_first_use(lambda: _record(kind))
    if kind is tuple and args and args[-1] is not ...:
        return _fixed_tuple([converter_for(arg, scope) for arg in args])
    if standard in _SEQUENCES:
        return _items(args, scope)
    if kind in (tuple, set, frozenset) or "collections.deque" in bases or standard.endswith("Set"):
        items, collect = _items(args, scope), set if standard.endswith("Set") else kind
        return lambda value: collect(items(value))
    if standard in _MAPPINGS:
        return _mapping(args, scope)
    if "numpy.ndarray" in bases:
        scalar = getattr(args[-1], "__args__", (None,))[0] if args else None
        return lambda value: to_array(value, scalar)
    if "numpy.floating" in bases or "numpy.integer" in bases:
        number = to_float if "numpy.floating" in bases else to_int
        return number if kind.__name__.isalpha() else lambda value: kind(number(value))
    if "pandas.DataFrame" in bases or "pandas.Series" in bases:
        table: Converter = kind
        return table
    if "datetime.date" in bases or "datetime.time" in bases:
        # Before 3.11, `fromisoformat` does not know the Z.
        return lambda value: kind.fromisoformat(_to_str(value).upper().replace("Z", "+00:00"))
    if "datetime.timedelta" in bases:
        return lambda value: kind(seconds=to_float(value))
    if not bases.isdisjoint(_FROM_TEXT):
        return lambda value: kind(repr(value) if type(value) in (int, float) else _to_str(value))
    return unchanged


def _exactly(kind: type, wanted: str) -> Converter:
    def convert(value: Any) -> Any:
        value = plain_scalar(value)
        if not isinstance(value, kind):
            raise mismatch(value, wanted)
        return value

    return convert


_to_str = _exactly(str, "a string")
_to_dict = _exactly(dict, "an object")


def _to_list(value: Any) -> list[Any]:
    items = value.tolist() if type(value).__name__ in ("ndarray", "Series") else value
    if isinstance(items, (tuple, range, set, frozenset)):
        return list(items)
    if type(items) is not list:
        raise mismatch(value, "an array")
    return items


def _to_complex(value: Any) -> complex:
    if type(value) is complex:
        return value
    if type(value) is dict and value.keys() == {"re", "im"}:
        return complex(to_float(value["re"]), to_float(value["im"]))
    return complex(to_float(value))


_SCALARS: dict[type, Converter] = {
    float: to_float,
    int: to_int,
    complex: _to_complex,
    str: _to_str,
    bool: _exactly(bool, "true or false"),
    bytes: lambda value: value if type(value) is bytes else _to_str(value).encode(),
}


def _union(members: tuple[Any, ...], scope: Scope) -> Converter:
    exact = {member for member in members if member in (type(None), bool, int, float, str)}
    converters = [converter_for(member, scope) for member in members if member is not type(None)]
    converters.sort(key=lambda converter: converter is unchanged)

    def convert(value: Any) -> Any:
        if type(value) in exact:
            return value
        failures = []
        for converter in converters:
            try:
                return converter(value)
            except (TypeError, ValueError) as failure:
                failures.append(failure)
        if len(failures) == 1:
            raise failures[0]
        raise TypeError("; ".join(map(str, failures))[:1000])

    return convert


def _choice(options: tuple[Any, ...], enum: Any = None) -> Converter:
    def convert(value: Any) -> Any:
        for option in options:
            plain = getattr(option, "_value_", option)
            if (type(plain) is bool) == (type(value) is bool) and plain == value:
                return option
        if enum is None:
            raise mismatch(value, f"one of {list(options)}")
        # Members whose values JSON cannot spell go by name.
        return enum[value] if type(value) is str and value in enum.__members__ else enum(value)

    return convert


def _items(args: tuple[Any, ...], scope: Scope) -> Converter:
    hint = args[0] if args else object
    item = converter_for(hint, scope)

    def convert(value: Any) -> Any:
        value = _to_list(value)
        if item is unchanged or (only_type(value) is hint and hint in _SCALARS):
            return value
        return list(map(item, value))

    return convert


def _fixed_tuple(items: list[Converter]) -> Converter:
    def convert(value: Any) -> Any:
        value = _to_list(value)
        if len(value) != len(items):
            raise mismatch(value, f"an array of {len(items)} items")
        return tuple(item(part) for item, part in zip(items, value))

    return convert


def _mapping(args: tuple[Any, ...], scope: Scope) -> Converter:
    to_key, to_value = [converter_for(arg, scope) for arg in (*args, object, object)[:2]]

    def key(text: str) -> Any:
        try:
            return to_key(text)
        except (TypeError, ValueError):
            # JSON spells every key as a string, numbers too.
            return to_key(int(text) if text.lstrip("-").isdigit() else float(text))

    return lambda value: {key(name): to_value(part) for name, part in _to_dict(value).items()}


def _record(kind: Any) -> Converter:
    """A dataclass, a TypedDict or a named tuple."""
    fields = {
        name: converter_for(hint, _scope_of(base))
        for base in reversed(kind.__mro__)
        for name, hint in annotations_of(base).items()
    }

    def convert(value: Any) -> Any:
        if type(value) is list and hasattr(kind, "_fields") and len(value) <= len(kind._fields):
            value = dict(zip(kind._fields, value))
        parts = {}
        for name, part in _to_dict(value).items():
            if issubclass(kind, dict) and name not in fields:
                raise TypeError(f"{kind.__name__} has no field '{name}'")
            parts[name] = None if part is None else fields.get(name, unchanged)(part)
        return kind(**parts)

    return convert


def to_array(value: Any, scalar: Any) -> Any:
    import numpy

    array = numpy.asanyarray(value)
    if array is not value and array.dtype.kind in "UO":
        array = numpy.asarray(_with_numbers(value))
    if isinstance(scalar, type) and scalar in numpy.sctypeDict.values():
        converted: Any = array.astype(scalar, copy=False)
        if converted.dtype.kind in "iub" and not numpy.array_equal(converted, array):
            raise mismatch(value, f"an array of {scalar.__name__}")
        return converted
    # JSON does not tell 1 from 1.0, and an array of ints would cut what is stored in it.
    wants_integers = isinstance(scalar, type) and issubclass(scalar, (int, numpy.integer))
    is_spelled = array is not value and not wants_integers
    if array.dtype.kind == "i" and is_spelled and abs(array).max() <= 2**53:
        return array.astype(float)
    return array


def _with_numbers(value: Any) -> Any:
    if type(value) is list:
        return list(map(_with_numbers, value))
    if type(value) is dict:
        return _to_complex(value)
    return NOT_FINITE.get(value, value)
