"""The worker's loop: one request, one call, one reply."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from .arguments import Parameters
from .channel import Channel, Request
from .child_processes import start_importer
from .console import Console
from .imports import ImportSetup, Loaded
from .interrupts import Interrupts
from .results import to_json
from .turns import Turns, follow_thread_pools

Message = dict[str, Any]
Found = tuple[Callable[..., Any], Parameters, Loaded]


def serve() -> None:
    channel = Channel()
    interrupts = Interrupts(channel)
    worker = Worker(channel, interrupts)
    try:
        channel.reply({"pid": os.getpid()})
        for request in interrupts.requests():
            channel.reply(worker.answer(request))
    except BrokenPipeError:
        pass  # The host is gone.


class Worker:
    def __init__(self, channel: Channel, interrupts: Interrupts) -> None:
        setup = channel.setup
        self._wire = channel.wire
        self._interrupts = interrupts
        # The host starts each worker in a folder of its own, which it deletes afterwards.
        scratch_folder = os.getcwd()
        self._turns = Turns()
        self._console = Console(self._turns, scratch_folder)
        import_setup = ImportSetup(
            source_folders=setup["folders"],
            scripts=setup["scripts"] or {},
            interpreter_path=list(sys.path),
            registry_folder=os.path.join(scratch_folder, "module-names"),
        )
        dataflux_env = None if setup["scripts"] is None else setup["env"]
        self._importer = start_importer(import_setup, dataflux_env)
        self._modules = self._importer.modules
        self._modules.patch_on_import("concurrent.futures.thread", follow_thread_pools)
        self._modules.patch_on_import("matplotlib.pyplot", self._capture_figures)
        self._functions: dict[tuple[str, str, str], Found] = {}

    def answer(self, request: Request) -> Message:
        if self._modules.were_edited():
            return {"stale": True, "had_state": self._modules.hold_state()}
        interrupts = self._interrupts
        reply: Message = {}
        try:
            try:
                call = self._wire.parse(*request)
                self._console.begin_call(call.get("caller"))
                interrupts.begin_call()
                self._call(call, reply)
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
        self._console.end_call()
        return reply

    def _call(self, call: Message, reply: Message) -> None:
        os.chdir(call["folder"])
        key = (call["file"], call["module"], call["function"])
        if key not in self._functions:
            self._functions[key] = self._find(*key)
        function, parameters, loaded = self._functions[key]
        self._importer.path.switch_to(loaded.import_root)
        if loaded.working_folder:
            os.chdir(loaded.working_folder)
        args, kwargs = call["args"], call["kwargs"]
        parameters.convert(args, kwargs)
        value = function(*args, **kwargs)
        if hasattr(type(value), "__await__") or hasattr(type(value), "__anext__"):
            from . import coroutines

            value = coroutines.finish(value, self._interrupts, self._turns)
        if value is not None:
            result = to_json(value)
            pictures = sys.modules.get("functray_worker.pictures")
            if pictures is None or not pictures.says_nothing_else(result):
                reply["value"] = result

    def _find(self, file: str, module: str, name: str) -> Found:
        loaded = self._importer.load_file(file) if file else self._importer.load_module(module)
        owner = loaded.module
        function = getattr(owner, name, None)
        if not callable(function):
            raise LookupError(f"{getattr(owner, '__file__', module)} has no function '{name}'.")
        return function, Parameters(function, name), loaded

    def _failure(self, error: BaseException) -> Message:
        from .failures import describe

        return {"error": describe(error, self._modules)}

    def _capture_figures(self, pyplot: ModuleType) -> None:
        from .pyplot import WindowlessPyplot

        WindowlessPyplot(pyplot, self._turns).install()
