"""The Matplotlib figures and Pillow images of the running call, as PNG."""

from __future__ import annotations

import binascii
import io
from collections.abc import Callable
from typing import Any

_MOST_PICTURES = 20
_PNG_MODES = ("1", "L", "LA", "I;16", "P", "RGB", "RGBA")

# In order of appearance, by `id`. Holding each picture keeps its id from being reused.
_pictures: dict[int, Any] = {}
_placeholders: dict[int, str] = {}
# Each of these adds the pictures that a library still has open at the end of a call.
collectors: list[Callable[[], None]] = []


def add(picture: Any) -> str:
    """Returns what stands for the picture inside a result."""
    _pictures[id(picture)] = picture
    return _placeholders.setdefault(id(picture), f"<image {len(_pictures)}>")


def says_nothing_else(result: Any) -> bool:
    """Whether a result is pictures alone, such as `fig` or `fig, axes`."""
    if type(result) is list:
        return bool(result) and all(map(says_nothing_else, result))
    return type(result) is str and result in _placeholders.values()


def forget() -> None:
    _pictures.clear()
    _placeholders.clear()


def take(discard: bool) -> list[str]:
    """Ends the call: its figures are closed, so that the next one starts with none."""
    for collect in collectors:
        collect()
    pictures = [] if discard else list(_pictures.values())
    forget()
    if len(pictures) > _MOST_PICTURES:
        _report(f"Only the first {_MOST_PICTURES} of {len(pictures)} images are returned.")
    images = []
    for number, picture in enumerate(pictures[:_MOST_PICTURES], 1):
        try:
            images.append(_png(picture))
        except Exception as error:
            _report(f"Image {number} cannot be drawn: {type(error).__name__}: {error}")
    return images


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
