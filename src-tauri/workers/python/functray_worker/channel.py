"""JSON requests in and framed replies out, on descriptors that the user's code cannot reach."""

from __future__ import annotations

import json
import os
import sys
from binascii import b2a_base64
from collections.abc import Iterator
from typing import Any

from .wire import Wire

# A line of JSON, and the buffer that follows it.
Request = tuple[bytes, bytes]


class Channel:
    """Replies share the pipe of printed output, so they cannot overtake it.

    Each frame is one atomic write, so a thread or a child that prints cannot tear it.
    """

    def __init__(self) -> None:
        # Never closed: the warning about an open file would crash Python 3.9 as it exits.
        self._input = open(os.dup(0), "rb", closefd=False)  # noqa: SIM115
        self._replies = os.dup(1)
        self._is_forked = False
        with open(os.devnull, "rb") as null:
            os.dup2(null.fileno(), 0)
        if sys.platform == "win32":
            import msvcrt

            msvcrt.setmode(self._replies, os.O_BINARY)
            frame_size = 4096
        else:
            frame_size = os.fpathconf(self._replies, "PC_PIPE_BUF")
            os.register_at_fork(after_in_child=self._disconnect)
        self.setup: dict[str, Any] = json.loads(self._input.readline())
        self.wire = Wire(self.setup["marker"])
        self._marker: bytes = self.setup["marker"].encode()
        # In base64, three bytes take four.
        self._piece_size = (frame_size - len(self._marker) - len("+\n")) // 4 * 3

    def requests(self) -> Iterator[Request]:
        for line in self._input:
            _, tab, size = line.rpartition(b"\t")
            yield line, self._input.read(int(size)) if tab else b""

    def has_input(self) -> bool:
        try:
            os.set_blocking(self._input.fileno(), False)
            return bool(self._input.peek(1))
        finally:
            os.set_blocking(self._input.fileno(), True)

    def reply(self, message: dict[str, Any]) -> None:
        if self._is_forked:
            os._exit(0)
        whole = self.wire.spell(message)
        for start in range(0, len(whole), self._piece_size):
            end = start + self._piece_size
            kind = b"+" if end < len(whole) else b"."
            self._write(self._marker + kind + b2a_base64(whole[start:end]))

    def _write(self, frame: bytes) -> None:
        try:
            os.write(self._replies, frame)
        except BlockingIOError:
            # A child process, such as Node, left the shared pipe non-blocking.
            os.set_blocking(self._replies, True)
            os.write(self._replies, frame)

    def _disconnect(self) -> None:
        """A forked child that returns from the function must neither answer nor take a call."""
        self._is_forked = True
