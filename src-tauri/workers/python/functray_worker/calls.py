"""The worker's loop: one request, one call, one reply."""

from __future__ import annotations

import os
import sys

from .arguments import Parameters
from .channel import Channel
from .console import Console
from .imports import Importer
from .interrupts import Interrupts
from .local_modules import LocalModules
from .results import to_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

    from .channel import Request

    Message = dict[str, Any]


def serve() -> None:
    channel = Channel()
    console = Console()
    interrupts = Interrupts(channel)
    worker = Worker(channel, interrupts)
    try:
        channel.reply({"pid": os.getpid()})
        for request in interrupts.requests():
            reply = worker.answer(request)
            console.flush()
            channel.reply(reply)
    except BrokenPipeError:
        pass  # The host is gone.


class Worker:
    def __init__(self, channel: Channel, interrupts: Interrupts) -> None:
        setup = channel.setup
        self._wire = channel.wire
        self._interrupts = interrupts
        self._modules = LocalModules(setup["folders"], {"matplotlib.pyplot": _capture_figures})
        self._importer = Importer(setup["folders"], setup["scripts"] or {}, self._modules)
        self._functions: dict[tuple[str, str, str], tuple[Callable[..., Any], Parameters]] = {}
        if setup["scripts"] is not None:
            from . import dataflux

            dataflux.provide(setup["env"])

    def answer(self, request: Request) -> Message:
        if self._modules.were_edited():
            return {"stale": True, "had_state": self._modules.hold_state()}
        interrupts = self._interrupts
        reply: Message = {}
        try:
            try:
                interrupts.begin_call()
                self._call(self._wire.parse(*request), reply)
            finally:
                interrupts.running = False
        except BaseException as error:
            interrupts.running = False
            reply = {"interrupted": True} if interrupts.delivered else self._failure(error)
        interrupts.end_call()
        # Loaded only once Matplotlib is, or a function has returned a picture.
        pictures = sys.modules.get("functray_worker.pictures")
        if pictures is not None and (images := pictures.take(discard="interrupted" in reply)):
            reply["images"] = images
        return reply

    def _call(self, call: Message, reply: Message) -> None:
        os.chdir(call["folder"])
        key = (call["file"], call["module"], call["function"])
        if key not in self._functions:
            self._functions[key] = self._find(*key)
        function, parameters = self._functions[key]
        args, kwargs = call["args"], call["kwargs"]
        parameters.convert(args, kwargs)
        value = function(*args, **kwargs)
        if hasattr(type(value), "__await__") or hasattr(type(value), "__anext__"):
            from . import coroutines

            value = coroutines.finish(value, self._interrupts)
        if value is not None:
            result = to_json(value)
            pictures = sys.modules.get("functray_worker.pictures")
            if pictures is None or not pictures.says_nothing_else(result):
                reply["value"] = result

    def _find(self, file: str, module: str, name: str) -> tuple[Callable[..., Any], Parameters]:
        owner = self._importer.load_file(file) if file else self._importer.load_module(module)
        function = getattr(owner, name, None)
        if not callable(function):
            raise LookupError(f"{getattr(owner, '__file__', module)} has no function '{name}'.")
        return function, Parameters(function, name)

    def _failure(self, error: BaseException) -> Message:
        from .failures import describe

        return {"error": describe(error, self._modules)}


def _capture_figures(pyplot: ModuleType) -> None:
    from . import pictures

    pictures.do_without_windows(pyplot)
