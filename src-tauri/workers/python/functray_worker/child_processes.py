"""Makes child processes import exactly what the worker does.

A forked child has the importer already. Any other child of `multiprocessing`, `concurrent.futures`
or joblib is sent its parent's `sys.path`, pickled, before it imports anything of the user's. So one
entry of that path sets the importer up as it is unpickled.
"""

from __future__ import annotations

import functools
import io
import os
import sys
from typing import Any

from . import dataflux
from .imports import Importer, ImportSetup

_MAIN = os.path.join(os.path.dirname(os.path.dirname(__file__)), "functray_main.py")


class _Bootstrap(str):
    """An entry of `sys.path` that holds no modules. Each process has one."""

    importer: Importer
    dataflux_names: list[str] | None

    def __reduce__(self) -> tuple[Any, ...]:
        import runpy

        # Plain values alone: the child cannot import this package until the main file has run.
        parent = {
            "setup": tuple(self.importer.setup),
            "served": set(self.importer.modules.served),
            "root": self.importer.path.root,
            "borrowed": self.importer.path.borrowed,
            "dataflux_names": self.dataflux_names,
        }
        run_main = functools.partial(runpy.run_path, _MAIN, {"parent": parent}, "__child__")
        return eval, ("run_main()['path_entry']", {"run_main": run_main})


_bootstrap = _Bootstrap(os.path.join(_MAIN, "bootstrap"))


def start_importer(setup: ImportSetup, dataflux_env: dict[str, str] | None) -> Importer:
    """Starts the importer of this process, and of the children that it will have."""
    sys.path.append(_bootstrap)
    _bootstrap.importer = Importer(setup)
    # The values are secrets, and children have them in their environment anyway.
    _bootstrap.dataflux_names = None if dataflux_env is None else list(dataflux_env)
    if dataflux_env is not None:
        dataflux.provide(dataflux_env)
    return _bootstrap.importer


def follow_parent(parent: dict[str, Any]) -> str:
    """Runs in a child, and returns the entry for its own `sys.path`."""
    if hasattr(_bootstrap, "importer"):
        return _bootstrap  # This is no new process, but a deep copy of the path.
    names = parent["dataflux_names"]
    env = None if names is None else {name: os.environ.get(name, "") for name in names}
    importer = start_importer(ImportSetup(*parent["setup"]), env)
    importer.modules.served = parent["served"]
    importer.path.root = parent["root"]
    importer.path.borrowed = parent["borrowed"]
    # What a fork server has preloaded of the user's code was found without the importer.
    for name in list(sys.modules):
        if importer.names.is_taken(name.partition(".")[0]):
            del sys.modules[name]
    # A pool ends its children abruptly, so what they print must not wait in a buffer.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    return _bootstrap
