"""Results that are more than numbers, strings, and short lists and dicts."""

from __future__ import annotations

import math
import os
import sys
from typing import Any

from . import summaries
from .kinds import base_names, field_names, kind_of
from .results import MOST_GENERATED_ITEMS, Encoder, has_names, too_many_items
from .wire import Packed, pack_array, pack_number

_LARGEST_DENSE = 10_000


def encode_rich(value: Any, encoder: Encoder, depth: int) -> Any:
    """The value itself where the wire carries it whole, and otherwise its summary."""
    kind = kind_of(type(value))
    if kind == "scalar":
        return encoder.encode(_scalar(value))
    if kind == "picture":
        return _picture(value, encoder)
    if kind in ("object", "generator") or (kind == "array" and hasattr(value, "unit")):
        # The bare numbers of a quantity would mislead.
        return summaries.of_object(value, encoder)
    if kind == "spelled":
        content = None if encoder.exports else encoder.encode(_spelled(value))
        return summaries.summary(value, content=content)
    if not encoder.has_room_for(math.prod(summaries.size_of(value))):
        return summaries.of_large(value)
    if kind == "array" and _is_plain_array(value):
        return pack_array(value)
    if kind == "array" and not value.ndim and not value.dtype.names:
        return encoder.encode(_array(value), depth + 1)
    if encoder.exports and kind in ("array", "sparse", "frame", "series"):
        return summaries.summary(value, content=_exported(value, encoder, depth))
    simpler = simplify(value)
    content = (encoder.fields if type(simpler) is dict else encoder.items)(simpler, depth)
    is_open = kind in ("record", "sequence") or (kind == "mapping" and has_names(value))
    return summaries.summary(value, content=content, is_open=is_open)


def simplify(value: Any) -> Any:
    """A list or a dict of the parts of a value that has some."""
    kind = kind_of(type(value))
    if kind == "record":
        if "pydantic.BaseModel" in base_names(type(value)):
            return value.model_dump() if hasattr(value, "model_dump") else value.dict()
        return {name: getattr(value, name, None) for name in field_names(value)}
    if kind == "mapping":
        return dict(value.items())
    if isinstance(value, range) and value[MOST_GENERATED_ITEMS:]:
        raise too_many_items()
    by_kind = {"set": _set, "array": _array, "sparse": _sparse, "frame": _frame, "series": _series}
    return by_kind.get(kind, list)(value)


def _scalar(value: Any) -> Any:
    """Of a subclass, or one of the missing values of pandas."""
    if isinstance(value, str):
        return "".join(value)
    if isinstance(value, complex):
        return pack_number(value)
    return next((plain(value) for plain in (float, int) if isinstance(value, plain)), None)


def _spelled(value: Any) -> Any:
    if "enum.Enum" in base_names(type(value)):
        return value.value if isinstance(value.value, (str, int, float)) else value.name
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if hasattr(value, "total_seconds"):
        return value.total_seconds()
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def _set(items: Any) -> Any:
    try:
        return sorted(items)
    except TypeError:
        return list(items)


def _is_plain_array(array: Any) -> bool:
    # A subclass, such as a masked array, may hold more than its buffer.
    is_bare = type(array).__name__ in ("ndarray", "matrix", "memmap")
    return is_bare and array.dtype.kind in "biufc" and array.dtype.char not in "egG"


def _array(array: Any) -> Any:
    """A NumPy scalar, or an array that the wire has no class for."""
    kind, names = array.dtype.kind, array.dtype.names
    if names:
        return list(array) if array.ndim else {name: array[name] for name in names}
    if kind in "mM":
        return list(array) if array.ndim else None if array != array else str(array)
    if kind in "fc" and array.dtype.char in "gG":
        array = array.astype(float if kind == "f" else complex)
    return array.tolist()


def _sparse(matrix: Any) -> Any:
    if math.prod(matrix.shape) <= _LARGEST_DENSE:
        return matrix.toarray().tolist()
    entries = matrix.tocoo()
    return dict(size=entries.shape, rows=entries.row, columns=entries.col, values=entries.data)


def _is_numbered(index: Any) -> bool:
    return list(index.names) == [None] and index.equals(
        sys.modules["pandas"].RangeIndex(len(index))
    )


def _columns(frame: Any) -> tuple[list[Any], list[Any]]:
    """Their names and values. An index that says more than the row's number becomes columns."""
    names = list(frame.columns)
    columns = [frame.iloc[:, position] for position in range(len(names))]
    if not _is_numbered(frame.index):
        levels = frame.index.names
        names[:0] = ["index" if name is None else name for name in levels]
        columns[:0] = [frame.index.get_level_values(n) for n in range(len(levels))]
    return names, columns


def _frame(frame: Any) -> Any:
    names, columns = _columns(frame)
    rows = zip(*(column.tolist() for column in columns))
    if len(set(names)) < len(names):
        return {"columns": names, "rows": list(rows)}
    return [dict(zip(names, row)) for row in rows]


def _series(series: Any) -> Any:
    if _is_numbered(series.index):
        return series.tolist()
    pairs = list(zip(series.index.tolist(), series.tolist()))
    return dict(pairs) if series.index.is_unique else pairs


def _exported(value: Any, encoder: Encoder, depth: int) -> Any:
    """What another engine or a file gets. `None` is for what it could only get changed."""
    kind = kind_of(type(value))
    if kind == "series" and _is_numbered(value.index):
        return _column(value, encoder)
    if kind in ("frame", "series"):
        names, columns = _columns(value if kind == "frame" else value.to_frame())
        table = {str(name): _column(column, encoder) for name, column in zip(names, columns)}
        return Packed({"table": table}) if len(table) == len(names) else None
    holds_items = type(value).__name__ == "ndarray" and value.dtype.kind in "UO"
    return encoder.items(value.tolist(), depth) if holds_items else None


def _column(column: Any, encoder: Encoder) -> Any:
    if type(column.dtype).__module__.startswith("numpy") and _is_plain_array(column.to_numpy()):
        return pack_array(column.to_numpy())
    # A table's cells are numbers and texts, so a date is spelled out.
    items = [None if is_absent else item for item, is_absent in zip(column, column.isna())]
    return encoder.items([_spelled(it) if hasattr(it, "isoformat") else it for it in items], 0)


def _picture(value: Any, encoder: Encoder) -> Any:
    from . import pictures

    picture = value if hasattr(value, "savefig") else getattr(value, "figure", value)
    if picture is None or encoder.exports:
        return summaries.of_object(value, encoder)
    shown = pictures.add(picture)
    # A figure is closed after its call, and an image can be passed on.
    return shown if hasattr(picture, "savefig") else summaries.summary(value, content=shown)
