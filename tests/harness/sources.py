"""Writes extension files in few words."""

import json
import os
import time

from .functray import write


def tool(name, code=None, required=None, signature=None, fields=None, /, **properties):
    """A property is a type's name or a schema. All are required, unless `required` says."""
    schemas = {
        key: {"type": kind} if isinstance(kind, str) else kind for key, kind in properties.items()
    }
    schema = {
        "type": "object",
        "properties": schemas,
        "required": list(schemas if required is None else required),
    }
    return {
        "entry": {
            "name": name,
            "title": name,
            "description": f"Runs {name}.",
            "inputSchema": schema,
            **(fields or {}),
        },
        "signature": {"function": name, "input": {"order": list(schemas)}, **(signature or {})},
        "code": code,
    }


def extension_file(folder, *tools):
    """Writes `tools.json`, and each tool's code as a .m file beside it."""
    for each in tools:
        if each["code"]:
            file = write(folder / f"{each['signature']['function']}.m", each["code"])
            # Octave 10 reads a file twice if it first did so in the second of its writing, and
            # the function then loses its persistent variables.
            os.utime(file, (time.time() - 10,) * 2)
    content = {
        "tools": [each["entry"] for each in tools],
        "signatures": {each["entry"]["name"]: each["signature"] for each in tools},
    }
    return write(folder / "tools.json", json.dumps(content, indent=2))
