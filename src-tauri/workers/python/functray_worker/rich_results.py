"""Results that are more than numbers, strings, lists and dicts."""

from __future__ import annotations

import itertools
import math
import os
from collections.abc import Callable, Iterator, Mapping, MappingView, Sequence, Set
from typing import Any

from .results import MOST_GENERATED_ITEMS, to_json, too_many_items
from .wire import pack_array, pack_number

Simplifier = Callable[[Any], Any]

_LARGEST_DENSE = 10_000

_simplifiers: dict[type, Simplifier] = {}


def simplify(value: Any, depth: int) -> Any:
    kind = type(value)
    if kind not in _simplifiers:
        _simplifiers[kind] = _simplifier_for(kind)
    simpler = _simplifiers[kind](value)
    # A step to another rich value counts as a level, so that no chain of them is endless.
    return to_json(simpler, depth + (type(simpler) not in (list, tuple, dict)))


def _simplifier_for(kind: type) -> Simplifier:
    # By name, so that no package is imported only to find that the value is something else.
    names = [f"{str(base.__module__).partition('.')[0]}.{base.__name__}" for base in kind.__mro__]
    if "enum.Enum" in names:
        return _enum
    if hasattr(kind, "__dataclass_fields__"):
        return _dataclass
    if issubclass(kind, tuple) and hasattr(kind, "_fields"):
        return lambda value: dict(zip(value._fields, value))
    for name in names:
        if name in _BY_NAME:
            return _BY_NAME[name]
    if issubclass(kind, Mapping):
        return lambda value: dict(value.items())
    if issubclass(kind, Set) and not issubclass(kind, MappingView):
        return _set
    if issubclass(kind, (Sequence, MappingView, Iterator)):
        return _generated
    return os.fsdecode if issubclass(kind, os.PathLike) else repr


def _enum(member: Any) -> Any:
    return member.value if isinstance(member.value, (str, int, float)) else member.name


def _dataclass(value: Any) -> Any:
    import dataclasses

    return {field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)}


def _set(items: Any) -> Any:
    try:
        return sorted(items)
    except TypeError:
        return list(items)


def _generated(items: Any) -> Any:
    if hasattr(items, "__len__") and not isinstance(items, range):
        return list(items)
    taken = list(itertools.islice(items, MOST_GENERATED_ITEMS + 1))
    if len(taken) > MOST_GENERATED_ITEMS:
        raise too_many_items()
    return taken


def _model(model: Any) -> Any:
    return model.model_dump() if hasattr(model, "model_dump") else model.dict()


def _array(array: Any) -> Any:
    """A NumPy array or scalar."""
    if hasattr(array, "unit"):
        return str(array)  # The bare numbers of a quantity would mislead.
    kind, names = array.dtype.kind, array.dtype.names
    if names:
        return list(array) if array.ndim else {name: array[name] for name in names}
    if kind in "mM":
        return list(array) if array.ndim else None if array != array else str(array)
    if kind in "fc" and array.dtype.char in "gG":
        array = array.astype(float if kind == "f" else complex)
    # A subclass, such as a masked array, may hold more than its buffer.
    is_plain = type(array).__name__ in ("ndarray", "matrix", "memmap")
    if is_plain and array.size and kind in "biufc" and array.dtype.char != "e":
        return pack_array(array)
    return array.tolist()


def _sparse(matrix: Any) -> Any:
    if math.prod(matrix.shape) <= _LARGEST_DENSE:
        return matrix.toarray()
    entries = matrix.tocoo()
    return dict(size=entries.shape, rows=entries.row, columns=entries.col, values=entries.data)


def _is_numbered(index: Any) -> bool:
    return list(index.names) == [None] and list(index) == list(range(len(index)))


def _frame(frame: Any) -> Any:
    """One object a row. An index that says more than the row's number becomes columns."""
    names = list(frame.columns)
    columns = [frame.iloc[:, position].tolist() for position in range(len(names))]
    if not _is_numbered(frame.index):
        levels = frame.index.names
        names[:0] = ["index" if name is None else name for name in levels]
        columns[:0] = [frame.index.get_level_values(n).tolist() for n in range(len(levels))]
    if len(set(names)) < len(names):
        return {"columns": names, "rows": list(zip(*columns))}
    return [dict(zip(names, row)) for row in zip(*columns)]


def _series(series: Any) -> Any:
    if _is_numbered(series.index):
        return series.tolist()
    pairs = list(zip(series.index.tolist(), series.tolist()))
    return dict(pairs) if series.index.is_unique else pairs


def _picture(value: Any) -> Any:
    from . import pictures

    return pictures.add(value)


_BY_NAME: dict[str, Simplifier] = {
    "builtins.float": float,
    "builtins.int": int,
    "builtins.str": lambda text: "".join(text),
    "builtins.bytes": repr,
    "builtins.bytearray": repr,
    "builtins.complex": pack_number,
    "collections.UserString": str,
    "array.array": list,
    "types.SimpleNamespace": vars,
    "datetime.date": lambda moment: moment.isoformat(),
    "datetime.time": lambda moment: moment.isoformat(),
    "datetime.timedelta": lambda duration: duration.total_seconds(),
    "decimal.Decimal": str,
    "fractions.Fraction": str,
    "uuid.UUID": str,
    "pydantic.BaseModel": _model,
    "numpy.ndarray": _array,
    "numpy.generic": _array,
    "scipy.spmatrix": _sparse,
    "scipy.sparray": _sparse,
    "pandas.DataFrame": _frame,
    "pandas.Series": _series,
    "pandas.Index": list,
    "pandas.ExtensionArray": list,
    "pandas.NAType": lambda _: None,
    "pandas.NaTType": lambda _: None,
    "pandas.Period": str,
    "pandas.Interval": str,
    "matplotlib.Figure": _picture,
    "matplotlib.Artist": lambda artist: artist.figure or repr(artist),
    "PIL.Image": _picture,
}
