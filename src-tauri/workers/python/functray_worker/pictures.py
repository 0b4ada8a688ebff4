"""The Matplotlib figures and Pillow images of the running call, as PNG."""

from __future__ import annotations

import binascii
import io
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MOST_PICTURES = 20
_PNG_MODES = ("1", "L", "LA", "I;16", "P", "RGB", "RGBA")

# In order of appearance, by `id`. Holding each picture keeps its id from being reused.
_pictures: dict[int, Any] = {}
_placeholders: dict[int, str] = {}


def add(picture: Any) -> str:
    """Returns what stands for the picture inside a result."""
    _pictures[id(picture)] = picture
    return _placeholders.setdefault(id(picture), f"<image {len(_pictures)}>")


def says_nothing_else(result: Any) -> bool:
    """Whether a result is pictures alone, such as `fig` or `fig, axes`."""
    if type(result) is list:
        return bool(result) and all(map(says_nothing_else, result))
    return type(result) is str and result in _placeholders.values()


def do_without_windows(pyplot: Any) -> None:
    switch_backend = pyplot.switch_backend

    def switch_if_possible(backend: str) -> None:
        try:
            switch_backend(backend)
        except ImportError:
            switch_backend("agg")  # The script chose one that needs a display, such as TkAgg.

    def show(*_: object, block: bool | None = None) -> None:
        _add_open_figures(pyplot)
        # After a `show` that waits, the windows are closed and the next plot starts a new figure.
        if block or (block is None and not pyplot.isinteractive()):
            pyplot.close("all")

    def show_figure(figure: Any, warn: bool = True) -> None:
        add(figure)

    pyplot.switch_backend = switch_if_possible
    pyplot.show = show
    pyplot.Figure.show = show_figure


def take(discard: bool) -> list[str]:
    """Ends the call: its figures are closed, so that the next one starts with none."""
    pyplot = sys.modules.get("matplotlib.pyplot")
    if hasattr(pyplot, "get_fignums") and pyplot and pyplot.get_fignums():
        _add_open_figures(pyplot)
        pyplot.close("all")
    pictures = [] if discard else list(_pictures.values())
    _pictures.clear()
    _placeholders.clear()
    if len(pictures) > _MOST_PICTURES:
        _report(f"Only the first {_MOST_PICTURES} of {len(pictures)} images are returned.")
    images = []
    for number, picture in enumerate(pictures[:_MOST_PICTURES], 1):
        try:
            images.append(_png(picture))
        except Exception as error:
            _report(f"Image {number} cannot be drawn: {type(error).__name__}: {error}")
    return images


def _add_open_figures(pyplot: Any) -> None:
    # `pyplot.figure(number)` would change which figure is the current one.
    managers = sys.modules["matplotlib._pylab_helpers"].Gcf.figs
    for number in pyplot.get_fignums():
        figure = managers[number].canvas.figure
        # A blank one has only its background. `plt.gcf()` after `plt.show()` makes such.
        if len(figure.get_children()) > 1:
            add(figure)


def _png(picture: Any) -> str:
    png = io.BytesIO()
    if hasattr(picture, "savefig"):
        picture.savefig(png, format="png", dpi=100, bbox_inches="tight")
    else:
        (picture if picture.mode in _PNG_MODES else picture.convert("RGBA")).save(png, "PNG")
    return binascii.b2a_base64(png.getvalue(), newline=False).decode()


def _report(message: str) -> None:
    with open(2, "w", encoding="utf-8", errors="replace", closefd=False) as output:
        print(message, file=output)
