"""What the host asks to be done with a held value. `Operation` in `invocation.rs` lists them."""

from __future__ import annotations

import gc
import json
from typing import Any

from .arguments import ArgumentError
from .kinds import kind_of
from .selection import MemberNeededError, Path

_MOST_LINES = 10


def operate(operation: str, *args: Any) -> Any:
    if operation == "release":
        # An object in a cycle is destroyed only by a collection.
        gc.collect()
        return None
    value, steps, allowed, *new = args
    path = Path(steps, allowed)
    try:
        if operation == "change":
            return path.change(value, *new)
        part = path.read(value)
    except MemberNeededError as needed:
        return {"functray_member": json.dumps(needed.args[0])}
    if operation == "read":
        return part
    _plot(part)
    return None


def _plot(value: Any) -> None:
    import numpy
    from matplotlib import pyplot

    if kind_of(type(value)) in ("frame", "series"):
        value.plot(grid=True)
        return
    array = numpy.asarray(value)
    if array.dtype.kind not in "biufc" or array.ndim not in (1, 2, 3):
        raise ArgumentError("Only numbers can be plotted. Select a vector, a matrix or a table.")
    axes = pyplot.figure().add_subplot()
    if array.dtype.kind == "c":
        array = abs(array)
        axes.set_title("Magnitude")
    if array.ndim == 3:
        axes.imshow(array)
    elif array.ndim == 2 and min(array.shape) > _MOST_LINES:
        pyplot.colorbar(axes.imshow(array, aspect="auto"))
    else:
        axes.plot(array.T if array.shape[0] < array.shape[-1] else array)
        axes.grid()
