"""Stops the running call, and only that one, when the host asks.

The host writes the line `interrupt` after the call's request. On Unix it then sends SIGINT, so no
thread need stand between the host and each call. On Windows a thread reads the lines.
"""

from __future__ import annotations

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from queue import SimpleQueue

from .channel import Channel, Request

_INTERRUPT = (b"interrupt\n", b"")


def raise_interrupt() -> None:
    raise KeyboardInterrupt


class Interrupts:
    def __init__(self, channel: Channel) -> None:
        self.running = False
        self.delivered = False
        self.deliver: Callable[[], None] = raise_interrupt
        self._channel = channel
        self._host_signals = channel.setup["interrupts"] == "signal"
        self._main_thread = threading.get_ident()
        self._signalled_while_idle = False
        # The reading thread numbers the calls, so a late or early interrupt finds its own.
        self._call: int | None = None
        self._unwanted_call: int | None = None
        self._queued: SimpleQueue[Request | None] = SimpleQueue()
        self.listen()
        if not self._host_signals:
            threading.Thread(target=self._read_ahead, name="functray-requests", daemon=True).start()

    def requests(self) -> Iterator[Request]:
        """What the host sends, without the interrupts."""
        if not self._host_signals:
            return self._queued_requests()
        return filter(_INTERRUPT.__ne__, self._channel.requests())

    def begin_call(self) -> None:
        self.delivered = False
        self.running = True
        if not self._host_signals:
            self._handle()
        elif self._signalled_while_idle:
            self._signalled_while_idle = False
            # The line of a signal that came too late for the last call is behind us by now.
            if self._channel.has_input():
                self._handle()

    def listen(self) -> None:
        """Also after each call, since the function may have put its own handler in place."""
        signal.signal(signal.SIGINT, self._handle)

    def _handle(self, *_: object) -> None:
        if not self.running:
            self._signalled_while_idle = True
        elif self._call == self._unwanted_call:
            self.delivered = True
            self.deliver()

    def _read_ahead(self) -> None:
        calls = 0
        for request in self._channel.requests():
            if request == _INTERRUPT:
                self._unwanted_call = calls
                self._signal_main_thread()
            else:
                calls += 1
                self._queued.put(request)
        self._queued.put(None)

    def _queued_requests(self) -> Iterator[Request]:
        for number, request in enumerate(iter(self._queued.get, None), 1):
            self._call = number
            yield request

    def _signal_main_thread(self) -> None:
        # Only a real signal also ends `time.sleep`.
        if sys.platform == "win32":
            signal.raise_signal(signal.SIGINT)
        else:
            signal.pthread_kill(self._main_thread, signal.SIGINT)
