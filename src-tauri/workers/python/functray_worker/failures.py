"""Describes an exception by its message and the user's own frames."""

from __future__ import annotations

import os
import sys
from typing import Any

from .arguments import ArgumentError
from .local_modules import LocalModules
from .results import ResultError, valid_text

_MOST_FRAMES = 30
_MOST_CAUSES = 5


def describe(error: BaseException, modules: LocalModules) -> dict[str, Any]:
    lines = [_summary(error)]
    for part in _grouped(error)[:_MOST_CAUSES]:
        lines.append(f"- {_summary(part)}")
    cause = error
    for _ in range(_MOST_CAUSES):
        if cause.__cause__ is None:
            break
        cause = cause.__cause__
        lines.append(f"Caused by {_summary(cause)}")
    return {"message": valid_text("\n".join(lines)), "frames": _frames(error, modules)}


def _grouped(error: BaseException) -> tuple[BaseException, ...]:
    is_group = type(error).__name__.endswith("ExceptionGroup")
    return tuple(getattr(error, "exceptions", ())) if is_group else ()


def _summary(error: BaseException) -> str:
    name = type(error).__name__
    try:
        text = str(error)
        if isinstance(error, SystemExit):
            return f"The function tried to end Python, with sys.exit({error.code!r})."
        if isinstance(error, (ArgumentError, ResultError)):
            return text
        if isinstance(error, ModuleNotFoundError):
            text += f". Install it for {sys.executable}, or choose another Python with --python."
        return "\n".join([f"{name}: {text}" if text else name, *getattr(error, "__notes__", ())])
    except Exception:
        return name  # Its own `__str__` failed.


def _frames(error: BaseException, modules: LocalModules) -> list[dict[str, Any]]:
    places = []
    trace = error.__traceback__
    while trace is not None:
        code = trace.tb_frame.f_code
        places.append((code.co_filename, trace.tb_lineno or 0, code.co_name))
        trace = trace.tb_next
    if isinstance(error, SyntaxError) and isinstance(error.filename, str) and error.lineno:
        places.append((error.filename, error.lineno, "<module>"))
    # Runaway recursion repeats a few places a thousand times.
    frames = [
        {"file": valid_text(file), "line": line, "name": name}
        for file, line, name in dict.fromkeys(reversed(places))
        if os.path.isfile(file) and modules.is_local(file)
    ]
    return frames[:_MOST_FRAMES]
