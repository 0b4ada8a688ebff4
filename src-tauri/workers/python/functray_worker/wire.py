"""Requests and replies as bytes. The host's `wire.rs` describes the format."""

from __future__ import annotations

import _json  # `json` imports `re`, which takes longer than all the rest of start-up.

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Dialect:
    strict = True
    object_hook: Any = None
    object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


_scan = _json.make_scanner(_Dialect)  # type: ignore[arg-type]


def parse_json(line: bytes) -> Any:
    return _scan(line.decode(), 0)[0]


class Wire:
    def __init__(self, marker: str) -> None:
        self._packed = marker.strip("~")

    def parse(self, line: bytes, doubles: bytes) -> Any:
        if not doubles:
            return parse_json(line)
        from array import array

        def unpack(fields: dict[str, Any]) -> Any:
            if self._packed not in fields:
                return fields
            start, end = fields[self._packed]
            return array("d", doubles[8 * start : 8 * end]).tolist()

        dialect = _Dialect()
        dialect.object_hook = unpack
        return _json.make_scanner(dialect)(line.decode(), 0)[0]  # type: ignore[arg-type]

    def spell(self, message: dict[str, Any]) -> bytes:
        lists: list[bytes] = []

        def pack(doubles: Any) -> str:
            from binascii import b2a_base64

            lists.append(b2a_base64(doubles, newline=False))
            return self._packed

        escape = _json.encode_basestring_ascii
        encode = _json.make_encoder(None, pack, escape, None, ":", ",", False, False, False)
        return b"\t".join(["".join(encode(message, 0)).encode(), *lists])
