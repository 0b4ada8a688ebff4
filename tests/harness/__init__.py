"""Drives the real `functray` binary as users and agents do."""

from .clients import RawClient, own_tools, post, text
from .functray import BINARY, Functray, eventually, has_ended, write
from .keychain import keychain, lock_keychain
from .sources import extension_file, tool

__all__ = [
    "BINARY",
    "Functray",
    "RawClient",
    "eventually",
    "extension_file",
    "has_ended",
    "keychain",
    "lock_keychain",
    "own_tools",
    "post",
    "text",
    "tool",
    "write",
]
