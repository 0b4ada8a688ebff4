"""What the user's code has in place of a terminal: output that is captured, and no keyboard.

Output reaches a call only from code that `Turns` says is heard. `sys.stdout` and `sys.stderr` can
ask that at each write. Descriptors 1 and 2 cannot, so they lead elsewhere for as long as code that
is not heard may be running.
"""

from __future__ import annotations

import builtins
import faulthandler
import io
import os
import sys
import threading
import warnings
from collections.abc import Callable
from importlib.machinery import ExtensionFileLoader
from typing import Any, NoReturn

from .local_modules import is_standard
from .turns import Turns

_WITHHELD = (
    "[Output of native code or child processes was left out. It cannot be told from that of"
    " background work that is still running since another caller's call.]\n"
)


class Console:
    def __init__(self, turns: Turns, scratch_folder: str) -> None:
        self._turns = turns
        self._descriptors = _Descriptors(os.path.join(scratch_folder, "withheld-output"))
        self._native_buffers = _NativeBuffers()
        self._main_thread = threading.get_ident()
        self._renew_lock()
        self._open_streams()
        if sys.platform != "win32":
            os.register_at_fork(after_in_child=self._renew_lock)
        faulthandler.enable(os.dup(2), all_threads=False)
        os.environ.setdefault("GFORTRAN_UNBUFFERED_PRECONNECTED", "y")
        builtins.input = _refuse_input
        sys.breakpointhook = _refuse_breakpoint
        # Python shows these where they point at the prompt, and the worker's loop is the prompt.
        warnings.filterwarnings("default", "", DeprecationWarning, r"functray_worker\.calls\Z")

    def begin_call(self, caller: str | None) -> None:
        if self._descriptors.are_diverted:
            self._flush()
            self._descriptors.discard_withheld()
        self._turns.give_to(caller)
        self._descriptors.divert(self._turns.has_work_of_earlier_turns())
        self._turns.is_in_call = True

    def end_call(self) -> None:
        self._flush()
        if self._descriptors.are_diverted and self._descriptors.discard_withheld():
            self._descriptors.write_past_diversion(2, _WITHHELD.encode())
        with self._lock:
            self._turns.is_in_call = False
        has_threads = self._turns.has_threads()
        if has_threads:
            _write_through()
            self._flush()
        self._descriptors.divert(has_threads)

    def _write(self, descriptor: int, data: Any, write_to_buffer: Callable[[Any], int]) -> int:
        # The lock keeps a call from ending between the test and the write. The main thread ends
        # calls itself, and is heard between them too, for the sake of the worker's last words.
        if threading.get_ident() == self._main_thread:
            if self._turns.is_current():
                return self._deliver(descriptor, data, write_to_buffer)
        else:
            with self._lock:
                if self._turns.is_heard():
                    return self._deliver(descriptor, data, write_to_buffer)
        return memoryview(data).nbytes

    def _deliver(self, descriptor: int, data: Any, write_to_buffer: Callable[[Any], int]) -> int:
        if self._descriptors.are_diverted:
            return self._descriptors.write_past_diversion(descriptor, data)
        return write_to_buffer(data)

    def _flush(self) -> None:
        try:
            sys.stdout.flush()
            sys.stderr.flush()
        except Exception:
            # The function closed a stream, or left something else in its place.
            self._open_streams()
        self._native_buffers.flush()

    def _renew_lock(self) -> None:
        self._lock = threading.RLock()

    def _open_streams(self) -> None:
        sys.stdout = sys.__stdout__ = self._open_stream(1)  # type: ignore[misc]
        sys.stderr = sys.__stderr__ = self._open_stream(2)  # type: ignore[misc]

    def _open_stream(self, descriptor: int) -> io.TextIOWrapper:
        write = self._write

        class Buffer(io.BufferedWriter):
            def write(self, data: Any, /) -> int:
                return write(descriptor, data, super().write)

        buffer = Buffer(io.FileIO(descriptor, "w", closefd=False))
        # Writing through keeps the text of different threads apart until it is judged.
        stream = io.TextIOWrapper(
            buffer, "utf-8", "backslashreplace", "\n", line_buffering=True, write_through=True
        )
        vars(stream)["mode"] = "w"
        return stream


class _Descriptors:
    """Descriptors 1 and 2, which native code and child processes write to."""

    def __init__(self, withheld_file: str) -> None:
        self.are_diverted = False
        self._withheld = os.open(withheld_file, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        self._originals: dict[int, int] = {}

    def divert(self, wanted: bool) -> None:
        if wanted == self.are_diverted:
            return
        for descriptor in (1, 2):
            if wanted:
                self._originals[descriptor] = os.dup(descriptor)
                os.dup2(self._withheld, descriptor)
            else:
                os.dup2(self._originals[descriptor], descriptor)
                os.close(self._originals.pop(descriptor))
        self.are_diverted = wanted

    def write_past_diversion(self, descriptor: int, data: Any) -> int:
        with open(self._originals[descriptor], "wb", closefd=False) as original:
            return original.write(data)

    def discard_withheld(self) -> bool:
        """Returns whether there was anything."""
        size = os.fstat(self._withheld).st_size
        if size:
            os.ftruncate(self._withheld, 0)
        return size > 0


class _NativeBuffers:
    """What C code has printed but not yet written. `ctypes` loads only if there is such code."""

    def __init__(self) -> None:
        self._modules_seen = 0
        self._fflush: Callable[[None], object] | None = None

    def flush(self) -> None:
        if self._fflush is None and len(sys.modules) != self._modules_seen:
            self._modules_seen = len(sys.modules)
            self._fflush = _find_fflush() if _native_code_is_loaded() else None
        if self._fflush is not None:
            self._fflush(None)


class _NeverRaised(Warning):
    pass


def forget_shown_warnings() -> None:
    """Any change to the filters makes Python do so."""
    warnings.simplefilter("default", _NeverRaised, append=True)


def _write_through() -> None:
    """Users wrap `sys.stdout.buffer` anew to choose an encoding, and that wrapper would buffer."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.write_through:
            stream.reconfigure(write_through=True)


def _native_code_is_loaded() -> bool:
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
