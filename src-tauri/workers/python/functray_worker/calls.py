"""The worker's loop: one request, one call, one reply."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from .arguments import ArgumentError, Parameters
from .channel import Channel, Request
from .child_processes import start_importer
from .console import Console, forget_shown_warnings
from .imports import ImportSetup, Loaded
from .interrupts import Interrupts
from .results import Encoder
from .turns import Turns, follow_thread_pools
from .wire import Lent

Message = dict[str, Any]
# The file, the module, the name, the method and whether that is static.
Callee = tuple[str, str, str, str, bool]
Found = tuple[Callable[..., Any], Parameters, Loaded]

_NEVER_HELD = (float, int, bool)
_SHORT_TEXT = 40


def serve() -> None:
    channel = Channel()
    interrupts = Interrupts(channel)
    worker = Worker(channel, interrupts)
    try:
        channel.reply({"pid": os.getpid()})
        for request in interrupts.requests():
            channel.reply(worker.answer(request))
            # These need not hold up the reply.
            interrupts.listen()
            forget_shown_warnings()
    except BrokenPipeError:
        pass  # The host is gone.
    # Destructors that run as Python shuts down may find their modules gone.
    channel.wire.held.clear()
    gc.collect()


class Worker:
    # How many this process has begun to answer.
    requests = 0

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
        self._functions: dict[Callee, Found] = {}

    def answer(self, request: Request) -> Message:
        Worker.requests += 1
        interrupts = self._interrupts
        reply: Message = {}
        try:
            try:
                call = self._wire.parse(*request)
                self._console.begin_call(call.get("caller"))
                interrupts.begin_call()
                if "released" in call:
                    self._release(call["released"])
                if "callee" not in call:
                    from .operations import operate

                    self._deliver(operate(call["operation"], *call["args"]), call, reply)
                elif not self._modules.were_edited() or self._forget_edited(reply):
                    self._deliver(self._call(call), call, reply)
            finally:
                interrupts.running = False
        except BaseException as error:
            interrupts.running = False
            reply.pop("value", None)
            reply.update({"interrupted": True} if interrupts.delivered else self._failure(error))
        # Loaded only once Matplotlib is, or a function has returned a picture.
        pictures = sys.modules.get("functray_worker.pictures")
        if pictures is not None and (images := pictures.take(discard="interrupted" in reply)):
            reply["images"] = images
        self._console.end_call()
        return reply

    def _release(self, slots: list[int]) -> None:
        for slot in slots:
            self._wire.held.pop(slot, None)

    def _forget_edited(self, reply: Message) -> bool:
        """Returns whether this worker can go on. It tries only for the sake of held values."""
        had_state = self._modules.hold_state()
        if self._wire.held:
            from .unloading import unload_edited

            if (note := unload_edited(self._modules, list(self._wire.held.values()))) is not None:
                self._functions.clear()
                reply["note"] = note
                return True
        reply.update(stale=True, had_state=had_state)
        return False

    def _call(self, call: Message) -> Any:
        os.chdir(call["folder"])
        args, kwargs = call["args"], call["kwargs"]
        if "functions" in call:
            lent = [self._find(tuple(callee))[0] for callee in call["functions"]]
            args, kwargs = _with_functions(args, lent), _with_functions(kwargs, lent)
            os.chdir(call["folder"])
        function, parameters, loaded = self._find(tuple(call["callee"]))
        self._importer.path.switch_to(loaded.import_root)
        if loaded.working_folder:
            os.chdir(loaded.working_folder)
        parameters.convert(args, kwargs)
        value = function(*args, **kwargs)
        if hasattr(type(value), "__await__") or hasattr(type(value), "__anext__"):
            from . import coroutines

            value = coroutines.finish(value, self._interrupts, self._turns)
        return value

    def _deliver(self, value: Any, call: Message, reply: Message) -> None:
        if value is None:
            return
        encoder = Encoder(call["most_items"])
        if type(value) in _NEVER_HELD or (type(value) is str and len(value) <= _SHORT_TEXT):
            reply["value"] = encoder.encode(value)
            return
        from .holding import encode_and_hold

        reply.update(encode_and_hold(value, encoder, self._wire.held, call["slot"]))

    def _find(self, callee: Callee) -> Found:
        if callee not in self._functions:
            file, module, name, method, is_static = callee
            loaded = self._importer.load_file(file) if file else self._importer.load_module(module)
            owner = getattr(loaded.module, name, None)
            function = getattr(owner, method, None) if method else owner
            if not callable(function):
                place = getattr(loaded.module, "__file__", module)
                raise LookupError(f"{place} has no function '{method or name}'.")
            parameters = Parameters(function, method or name)
            if method and not is_static:
                function = _dispatching(owner, method)
            self._functions[callee] = function, parameters, loaded
        return self._functions[callee]

    def _failure(self, error: BaseException) -> Message:
        from .failures import describe

        return {"error": describe(error, self._modules)}

    def _capture_figures(self, pyplot: ModuleType) -> None:
        from .pyplot import WindowlessPyplot

        WindowlessPyplot(pyplot, self._turns).install()


def _dispatching(cls: Any, name: str) -> Callable[..., Any]:
    """Calls the method as code would, so that the object's own class may override it."""

    def call(instance: Any, /, *args: Any, **kwargs: Any) -> Any:
        if not isinstance(instance, cls):
            raise ArgumentError(
                f"'self' must be a {cls.__name__}, not a {type(instance).__name__}."
            )
        result = getattr(instance, name)(*args, **kwargs)
        if result is NotImplemented:
            raise ArgumentError(f"{cls.__name__}.{name} does not take an argument of that type.")
        return result

    return call


def _with_functions(value: Any, lent: list[Callable[..., Any]]) -> Any:
    """Changes lists and dicts in place, since a held one must stay the same one."""
    if type(value) is Lent:
        return lent[value.position]
    if type(value) in (list, dict):
        for key, part in list(value.items() if type(value) is dict else enumerate(value)):
            value[key] = _with_functions(part, lent)
    return value
