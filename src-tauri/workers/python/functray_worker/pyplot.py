"""Matplotlib's `pyplot` with no windows: what it would show goes into the call's result.

`pyplot` has one set of open figures for all threads. Code that is not heard in the running call
must neither add to them nor draw on them, so it gets figures that `pyplot` knows nothing of.
"""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable
from typing import Any

from . import pictures
from .turns import Turns


class WindowlessPyplot:
    def __init__(self, pyplot: Any, turns: Turns) -> None:
        self._pyplot = pyplot
        self._turns = turns
        self._figure = pyplot.figure
        self._gcf = pyplot.gcf
        self._close = pyplot.close
        self._switch_backend = pyplot.switch_backend
        # A figure takes a while to make, and must not appear after its turn has been cleared away.
        self._lock = threading.RLock()
        self._unheard = _UnheardFigures(pyplot.Figure)

    def install(self) -> None:
        pyplot, unheard = self._pyplot, self._unheard
        # Every other function of `pyplot` gets its figure from `figure` or `gcf`.
        pyplot.figure = self._either(self._figure, unheard.figure)
        pyplot.gcf = self._either(self._gcf, unheard.gcf)
        pyplot.close = self._either(self._close, unheard.close)
        pyplot.get_fignums = self._either(pyplot.get_fignums, unheard.get_fignums)
        pyplot.show = self._either(self._show, lambda *_, **__: unheard.close("all"))
        pyplot.Figure.show = self._either(_show_figure, lambda *_, **__: None)
        pyplot.switch_backend = self._switch_if_possible
        pictures.collectors.append(self._collect)
        self._turns.on_new_turn.append(self._clear_away)

    def _either(self, heard: Callable[..., Any], unheard: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(heard)
        def choose(*args: Any, **kwargs: Any) -> Any:
            with self._lock:
                if self._turns.is_heard():
                    return heard(*args, **kwargs)
            return unheard(*args, **kwargs)

        return choose

    def _switch_if_possible(self, newbackend: str) -> None:
        try:
            self._switch_backend(newbackend)
        except ImportError:
            self._switch_backend("agg")  # The script chose one that needs a display, such as TkAgg.

    def _show(self, *_: object, block: bool | None = None) -> None:
        self._add_open_figures()
        # After a `show` that waits, the windows are closed and the next plot starts a new figure.
        if block or (block is None and not self._pyplot.isinteractive()):
            self._close("all")

    def _collect(self) -> None:
        if self._pyplot.get_fignums():
            self._add_open_figures()
            self._close("all")

    def _clear_away(self) -> None:
        with self._lock:
            self._close("all")
            pictures.forget()

    def _add_open_figures(self) -> None:
        numbers = self._pyplot.get_fignums()
        if not numbers:
            return
        current = self._gcf()
        for figure in map(self._figure, numbers):
            # A blank one has only its background. `plt.gcf()` after `plt.show()` makes such.
            if len(figure.get_children()) > 1:
                pictures.add(figure)
        self._figure(current.number)


def _show_figure(figure: Any, warn: bool = True) -> None:
    pictures.add(figure)


class _UnheardFigures(threading.local):
    """One thread's own figures, which it can still save to files. The last is the current one."""

    def __init__(self, figure_class: type) -> None:
        self._figure_class = figure_class
        self._figures: dict[object, Any] = {}

    def figure(self, num: Any = None, *args: Any, clear: bool = False, **options: Any) -> Any:
        from matplotlib.backends.backend_agg import FigureCanvasAgg

        key = max(self.get_fignums(), default=0) + 1 if num is None else self._key(num)
        figure: Any = num if isinstance(num, self._figure_class) else self._figures.get(key)
        if figure is None:
            figure = options.pop("FigureClass", self._figure_class)(*args, **options)
            FigureCanvasAgg(figure)
        elif clear:
            figure.clear()
        self._figures.pop(key, None)
        self._figures[key] = figure
        return figure

    def gcf(self) -> Any:
        return next(reversed(self._figures.values())) if self._figures else self.figure()

    def close(self, fig: Any = None) -> None:
        if fig == "all":
            self._figures.clear()
        elif self._figures:
            self._figures.pop(self._key(self.gcf() if fig is None else fig), None)

    def get_fignums(self) -> list[int]:
        return sorted(key for key in self._figures if isinstance(key, int))

    def _key(self, wanted: object) -> object:
        """For a figure's number, its label or the figure itself."""
        return next((key for key, figure in self._figures.items() if figure is wanted), wanted)
