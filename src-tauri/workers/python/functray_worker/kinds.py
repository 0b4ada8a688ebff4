"""Sorts the types of results by what can be shown of their values."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, MappingView, Sequence, Set
from typing import Any, Literal

Kind = Literal[
    "scalar",
    # Shown as a text or a number that is not quite the value, as a date is.
    "spelled",
    "array",
    "sparse",
    "frame",
    "series",
    # Has named attributes, as a dataclass does.
    "record",
    "mapping",
    "set",
    "sequence",
    # Gives its items only once.
    "generator",
    "picture",
    "object",
]

_BY_NAME: dict[str, Kind] = {
    "builtins.NoneType": "scalar",
    "builtins.float": "scalar",
    "builtins.int": "scalar",
    "builtins.str": "scalar",
    "builtins.complex": "scalar",
    "builtins.bytes": "spelled",
    "builtins.bytearray": "spelled",
    "collections.UserString": "spelled",
    "array.array": "sequence",
    "types.SimpleNamespace": "record",
    "datetime.date": "spelled",
    "datetime.time": "spelled",
    "datetime.timedelta": "spelled",
    "decimal.Decimal": "spelled",
    "fractions.Fraction": "spelled",
    "uuid.UUID": "spelled",
    "pydantic.BaseModel": "record",
    "numpy.ndarray": "array",
    "numpy.generic": "array",
    "scipy.spmatrix": "sparse",
    "scipy.sparray": "sparse",
    "pandas.DataFrame": "frame",
    "pandas.Series": "series",
    "pandas.Index": "sequence",
    "pandas.ExtensionArray": "sequence",
    "pandas.NAType": "scalar",
    "pandas.NaTType": "scalar",
    "pandas.Period": "spelled",
    "pandas.Interval": "spelled",
    "matplotlib.Figure": "picture",
    "matplotlib.Artist": "picture",
    "PIL.Image": "picture",
}
_known: dict[type, Kind] = {}


def base_names(cls: type) -> list[str]:
    """By name, so that no package is imported only to find that the value is something else."""
    return [f"{str(base.__module__).partition('.')[0]}.{base.__name__}" for base in cls.__mro__]


def kind_of(cls: type) -> Kind:
    if cls not in _known:
        _known[cls] = _classify(cls)
    return _known[cls]


def _classify(cls: type) -> Kind:
    names = base_names(cls)
    if "enum.Enum" in names or issubclass(cls, os.PathLike):
        return "spelled"
    if hasattr(cls, "__dataclass_fields__") or (issubclass(cls, tuple) and hasattr(cls, "_fields")):
        return "record"
    for name in names:
        if name in _BY_NAME:
            return _BY_NAME[name]
    if issubclass(cls, Mapping):
        return "mapping"
    if issubclass(cls, (Sequence, MappingView)):
        return "sequence"
    if issubclass(cls, Set):
        return "set"
    # Any other iterator may be an open file, or a stream from an instrument.
    is_generator = issubclass(cls, Iterator) and cls.__module__ in ("builtins", "itertools")
    return "generator" if is_generator else "object"


def field_names(record: Any) -> list[str]:
    cls = type(record)
    if hasattr(cls, "__dataclass_fields__"):
        import dataclasses

        return [field.name for field in dataclasses.fields(record)]
    return list(getattr(cls, "_fields", None) or vars(record))
