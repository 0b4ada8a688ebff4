"""Converters for parameters whose type only the docstring gives."""

from __future__ import annotations

from typing import Any

from .arguments import Converter, to_float, to_int


def converter_for(parameter: str, docstring: str) -> Converter | None:
    words = _type_of(parameter, docstring).replace(",", " ").split()
    if not words or "or" in words:
        return None
    if words[0] in ("ndarray", "np.ndarray", "numpy.ndarray"):
        return _to_array
    return {"float": to_float, "int": to_int}.get(words[0])


def _type_of(parameter: str, docstring: str) -> str:
    for line in map(str.strip, docstring.splitlines()):
        head, _, rest = line.lstrip(":").partition(":")
        words = head.replace(",", " ").split()
        if line.startswith(":"):
            if words == ["type", parameter]:
                return rest
            if len(words) == 3 and words[::2] == ["param", parameter]:
                return words[1]
        elif head.startswith(f"{parameter} ("):
            return head.partition("(")[2].rstrip(") ")
        elif head.endswith(" ") and parameter in words:
            return rest
    return ""


def _to_array(value: Any) -> Any:
    from .declared_types import to_array

    try:
        return to_array(value, None)
    except ImportError:
        return value
