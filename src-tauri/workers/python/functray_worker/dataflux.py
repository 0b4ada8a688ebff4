"""The `DFF` global that DataFlux Func scripts use without importing it."""

from __future__ import annotations

import builtins
import os
from collections.abc import Callable
from typing import Any, NoReturn


def provide(env: dict[str, str]) -> None:
    vars(builtins)["DFF"] = _Dff(env)


class _Env:
    def __init__(self, values: dict[str, str]) -> None:
        self._values = values

    def get(self, name: str, default: Any = None) -> Any:
        # A home with no keychain has its values in the process environment alone.
        return self._values.get(name, os.environ.get(name, default))

    __call__ = get

    def keys(self) -> list[str]:
        return list(self._values)

    def __getattr__(self, name: str) -> NoReturn:
        raise _missing(f"DFF.ENV.{name}")


class _Dff:
    LOG = staticmethod(print)

    def __init__(self, env: dict[str, str]) -> None:
        self.ENV = _Env(env)

    @staticmethod
    def API(*_: object, **__: object) -> Callable[[Any], Any]:
        """The host has read the options from the source already."""
        return lambda function: function

    def __getattr__(self, name: str) -> NoReturn:
        raise _missing(f"DFF.{name}")


def _missing(helper: str) -> AttributeError:
    return AttributeError(
        f"{helper} needs a DataFlux Func server. Functray provides DFF.API, DFF.ENV and DFF.LOG."
    )
