"""Runs a source's functions for the host, one call at a time, with the standard library alone."""
