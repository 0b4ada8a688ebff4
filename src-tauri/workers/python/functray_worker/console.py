"""What the user's code has in place of a terminal: output that is captured, and no keyboard."""

from __future__ import annotations

import builtins
import faulthandler
import os
import sys
from importlib.machinery import ExtensionFileLoader

from .local_modules import is_standard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NoReturn, TextIO


class Console:
    def __init__(self) -> None:
        self._modules_seen = 0
        self._flush_c: Callable[[None], object] | None = None
        _open_streams()
        faulthandler.enable(2, all_threads=False)
        os.environ.setdefault("GFORTRAN_UNBUFFERED_PRECONNECTED", "y")
        builtins.input = _refuse_input
        sys.breakpointhook = _refuse_breakpoint

    def flush(self) -> None:
        try:
            sys.stdout.flush()
            sys.stderr.flush()
        except Exception:
            # The function closed a stream, or left something else in its place.
            _open_streams()
        if self._flush_c is None and len(sys.modules) != self._modules_seen:
            self._modules_seen = len(sys.modules)
            self._flush_c = _find_fflush() if _foreign_code_is_loaded() else None
        if self._flush_c is not None:
            self._flush_c(None)


def _open_streams() -> None:
    sys.stdout = sys.__stdout__ = _line_buffered(1)  # type: ignore[misc, assignment]
    sys.stderr = sys.__stderr__ = _line_buffered(2)  # type: ignore[misc, assignment]


def _line_buffered(descriptor: int) -> TextIO:
    return open(descriptor, "w", 1, "utf-8", "backslashreplace", "\n", closefd=False)


def _foreign_code_is_loaded() -> bool:
    for module in list(sys.modules.values()):
        # Not `getattr`, which would make a lazy module load.
        loader = type(module) is type(sys) and vars(module).get("__loader__")
        if type(loader) is ExtensionFileLoader and not is_standard(loader.path):
            return True
    return "ctypes" in sys.modules


def _find_fflush() -> Callable[[None], object]:
    try:
        import ctypes

        return ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).fflush
    except (ImportError, OSError):
        # Python can be built without ctypes. C output then comes when its buffer fills.
        return id


def _refuse_input(prompt: object = "", /) -> NoReturn:
    raise EOFError("Nobody can answer input() here. Make the value a parameter of the function.")


def _refuse_breakpoint(*args: object, **kwargs: object) -> NoReturn:
    raise RuntimeError("No debugger can open here. Remove the call to breakpoint().")
