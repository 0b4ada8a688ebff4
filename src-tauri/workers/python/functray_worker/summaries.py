"""What is said of a value in place of its content, or beside it. `summary.rs` reads these."""

from __future__ import annotations

import itertools
import sys
import types
from collections.abc import Iterable
from typing import Any

from .kinds import field_names, kind_of
from .results import Encoder
from .wire import Packed

_FIRST_ITEMS = 5
_NAMES_SHOWN = 100
_ROUTINES = (
    types.FunctionType,
    types.BuiltinFunctionType,
    types.MethodType,
    type,
    types.MethodDescriptorType,
    staticmethod,
    classmethod,
)


def summary(value: Any, **fields: Any) -> Packed:
    cls = type(value)
    if fields.get("content") is None:
        fields.pop("content", None)
    ancestors = [] if kind_of(cls) == "spelled" else lineage(cls)
    head = {"class": cls.__name__, "size": size_of(value), "lineage": ancestors}
    return Packed({"summary": {**head, **fields}})


def size_of(value: Any) -> list[int]:
    kind = kind_of(type(value))
    if kind in ("array", "sparse", "frame", "series"):
        return list(map(int, value.shape))
    if isinstance(value, range):
        return [len(value[: 2**62])]
    return [len(value)] if kind in ("mapping", "set", "sequence") or type(value) is str else []


def lineage(cls: type, member: str | None = None) -> list[dict[str, str]]:
    """The class and its bases. With `member`, only the bases that have it, if any does."""
    if cls in (list, tuple, dict, str):
        return []
    bases = [
        base for base in cls.__mro__[1:] if base.__module__ not in ("builtins", "abc", "typing")
    ]
    if member and any(member in vars(base) for base in cls.__mro__):
        bases = [base for base in bases if any(member in vars(it) for it in base.__mro__)]
    return [{"name": each.__name__, "file": _file_of(each)} for each in (cls, *bases)]


def is_routine(value: Any) -> bool:
    return issubclass(type(value), _ROUTINES)


def of_object(value: Any, encoder: Encoder) -> Packed:
    """No property is read: it might be a query to an instrument."""
    cls = type(value)
    members: dict[str, Any] = {}
    for owner in (*reversed(cls.__mro__), value):
        members.update(vars(owner) if type(owner).__dictoffset__ else {})
    names = [n for n, member in members.items() if type(n) is str and not is_routine(member)]
    facts: dict[str, Any] = {"display": encoder.encode(_display(value))}
    if cls.__module__ != "builtins":
        facts["properties"] = sorted(name for name in names if not name.startswith("_"))
    return summary(value, is_object=True, facts=facts)


def of_large(value: Any) -> Packed:
    from .rich_results import simplify

    kind = kind_of(type(value))
    facts: dict[str, Any] = {}
    if kind == "mapping" or kind == "record":
        names = field_names(value) if kind == "record" else value
        facts["fields"] = [str(name) for name in itertools.islice(names, _NAMES_SHOWN)]
    elif kind == "frame":
        facts["columns"] = list(map(str, value.columns[:_NAMES_SHOWN]))
        facts["first"] = simplify(value.iloc[:_FIRST_ITEMS, :_NAMES_SHOWN])
    elif kind == "sparse":
        facts.update(nonzeros=int(value.nnz), dtype=str(value.dtype))
    elif kind in ("array", "series"):
        array = value.to_numpy() if kind == "series" else value
        facts = {**_range_of_array(array), "first": list(array.flat[:_FIRST_ITEMS])}
        facts["dtype"] = str(value.dtype)
    else:
        facts = {**_range_of_list(value), "first": list(itertools.islice(value, _FIRST_ITEMS))}
    shown = Encoder(most_items=_NAMES_SHOWN)
    return summary(value, facts={name: shown.encode(fact) for name, fact in facts.items()})


def _display(value: Any) -> str:
    try:
        return str(value) if kind_of(type(value)) == "array" else repr(value)
    except Exception:
        # The function has run, and may have opened something that must not be lost.
        return object.__repr__(value)


def _file_of(cls: type) -> str:
    file = getattr(sys.modules.get(cls.__module__), "__file__", None)
    return file if isinstance(file, str) else ""


def _range_of_array(array: Any) -> dict[str, Any]:
    if array.dtype.kind not in "iuf":
        return {}
    least = array.min()
    if least == least:
        return {"min": least, "max": array.max(), "nans": 0}
    numbers = array[array == array]
    bounds = (numbers.min(), numbers.max()) if numbers.size else (least, least)
    return {"min": bounds[0], "max": bounds[1], "nans": array.size - numbers.size}


def _range_of_list(items: Iterable[Any]) -> dict[str, Any]:
    if isinstance(items, range) or not set(map(type, items)) <= {int, float}:
        return {}
    every = list(items)
    numbers = every if (total := sum(every)) == total else [it for it in every if it == it]
    nan = float("nan")
    least, greatest = min(numbers, default=nan), max(numbers, default=nan)
    return {"min": least, "max": greatest, "nans": len(every) - len(numbers)}
