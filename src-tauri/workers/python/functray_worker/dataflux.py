"""The `DFF` global that DataFlux Func scripts use without importing it."""

from __future__ import annotations

import builtins
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

if TYPE_CHECKING:
    from .dataflux_state import Cache, Context, Store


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
    """The helpers that keep state are imported on first use, so that start-up does not wait."""

    LOG = log = staticmethod(print)

    def __init__(self, env: dict[str, str]) -> None:
        self.ENV = self.env = _Env(env)

    def API(self, *_: object, **__: object) -> Callable[[Any], Any]:
        """The host has read the options from the source already."""
        return lambda function: function

    def RESP(self, data: Any = None, status_code: Any = None, *_: object, **__: object) -> Any:
        """There is no HTTP response to shape, but a failure must not pass for a plain result."""
        if status_code is None or 200 <= int(status_code) < 300:
            return data
        return {"status_code": int(status_code), "data": data}

    @property
    def STORE(self) -> Store:
        from .dataflux_state import Store

        return Store(sys._getframe(1))

    @property
    def CACHE(self) -> Cache:
        from .dataflux_state import Cache

        return Cache(sys._getframe(1))

    @property
    def CTX(self) -> Context:
        from .dataflux_state import CONTEXT

        return CONTEXT

    api = API
    resp = RESP
    store = STORE
    cache = CACHE
    ctx = CTX

    def __getattr__(self, name: str) -> NoReturn:
        raise _missing(f"DFF.{name}")


def _missing(helper: str) -> AttributeError:
    return AttributeError(
        f"{helper} needs a DataFlux Func server."
        " Functray provides DFF.API, ENV, LOG, STORE, CACHE, CTX and RESP."
    )
