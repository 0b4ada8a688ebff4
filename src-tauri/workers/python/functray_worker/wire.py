"""Requests and replies as bytes. The host's `wire.rs` describes the format."""

from __future__ import annotations

import io
import json
import math
from array import array
from typing import Any

# An argument that was left out before another.
GAP = object()

_DTYPES = {"double": "float64", "single": "float32", "logical": "bool"}


class Packed:
    """What goes in a reply's buffer, and the placeholder that describes it."""

    def __init__(self, placeholder: dict[str, Any], buffer: bytes = b"") -> None:
        self.placeholder = placeholder
        self.buffer = buffer


def pack_number(number: complex) -> Packed:
    is_complex = isinstance(number, complex)
    parts = [number.real, number.imag] if is_complex else [number.real]
    return Packed({"number": {"complex": is_complex}}, array("d", parts).tobytes())


def pack_floats(floats: Any) -> Packed:
    return Packed({"floats": len(floats)}, array("d", floats).tobytes())


def pack_array(values: Any) -> Packed:
    """Takes a NumPy array of a type that MATLAB has too."""
    values = values.astype(values.dtype.newbyteorder("<"), copy=False)
    form = {"class": values.real.dtype.name, "complex": values.dtype.kind == "c"}
    return Packed({"array": {**form, "shape": values.shape}}, values.tobytes())


class Lent:
    """Stands for the function at this position among those of the call, until that is found."""

    def __init__(self, position: int) -> None:
        self.position = position


class Wire:
    def __init__(self, key: str) -> None:
        self._key = key
        self.held: dict[int, Any] = {}
        self._incoming = io.BytesIO()
        self._outgoing: list[bytes] = []
        self._decoder = json.JSONDecoder(object_hook=self._unpack)
        self._encoder = json.JSONEncoder(
            default=self._place, separators=(",", ":"), check_circular=False, allow_nan=False
        )

    def parse(self, line: bytes, buffer: bytes) -> Any:
        with io.BytesIO(buffer) as self._incoming:
            return self._decoder.raw_decode(line.decode())[0]

    def spell(self, message: dict[str, Any]) -> bytes:
        line = self._encoder.encode(message)
        buffer = b"".join(self._outgoing)
        self._outgoing.clear()
        return f"{line}\t{len(buffer)}\n".encode() + buffer

    def _place(self, packed: Packed) -> dict[str, Any]:
        self._outgoing.append(packed.buffer)
        return {self._key: packed.placeholder}

    def _unpack(self, fields: dict[str, Any]) -> Any:
        placeholder = fields.get(self._key)
        if placeholder is None:
            return fields
        if placeholder == "gap":
            return GAP
        if "floats" in placeholder:
            return self._doubles(placeholder["floats"])
        if "array" in placeholder:
            return self._array(placeholder["array"])
        if "handle" in placeholder:
            return self.held[placeholder["handle"]]
        if "function" in placeholder:
            return Lent(placeholder["function"])
        if "table" in placeholder:
            return _table(placeholder["table"])
        if placeholder["number"]["complex"]:
            return complex(*self._doubles(2))
        return self._doubles(1)[0]

    def _doubles(self, count: int) -> list[float]:
        return array("d", self._incoming.read(8 * count)).tolist()

    def _array(self, form: dict[str, Any]) -> Any:
        try:
            import numpy
        except ImportError:
            if (form["class"], form["complex"]) != ("double", False):
                raise
            # Code that says `array_like` and has no NumPy means lists.
            items: Any = self._doubles(math.prod(form["shape"]))
            for size in reversed(form["shape"][1:]):
                items = [items[start : start + size] for start in range(0, len(items), size)]
            return items

        dtype = numpy.dtype(_DTYPES.get(form["class"], form["class"]))
        if form["complex"]:
            dtype = numpy.result_type(dtype, numpy.complex64)
        values = numpy.empty(form["shape"], dtype)
        self._incoming.readinto(values.reshape(-1).view("u1").data)
        return values


def _table(columns: dict[str, Any]) -> Any:
    try:
        import pandas  # type: ignore[import-untyped]
    except ImportError:
        return columns
    return pandas.DataFrame(columns)
