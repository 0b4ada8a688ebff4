"""Runs a source's functions for the host, one call at a time, with the standard library alone.

The first result must come quickly, so `calls` and what it imports at the top use only modules that
are built in or nearly free: no `typing`, `json`, `re` or `inspect`. The rest is imported on use.
"""
