"""Evaluates annotations that are written as text."""

from __future__ import annotations

import builtins
from typing import Any


def evaluate(text: str, scope: dict[str, Any]) -> Any:
    """The hint, or `object` where it cannot be known."""
    try:
        return eval(text, scope)
    except Exception:
        pass
    try:
        return _evaluate_leniently(text, scope)
    except Exception:
        return object


def _evaluate_leniently(text: str, scope: dict[str, Any]) -> Any:
    """Allows `int | None` on Python 3.9, and names that are imported only for type checkers."""
    import ast
    import typing

    def imported_for_checkers(name: str) -> Any:
        with open(scope["__file__"], "rb") as source:
            tree = ast.parse(source.read())
        for node in ast.walk(tree):
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                for alias in node.names:
                    if (alias.asname or alias.name.partition(".")[0]) == name:
                        node.names = [alias]
                        found: dict[str, Any] = {}
                        exec(ast.unparse(node), scope, found)
                        return found[name]
        return object

    def visit(node: ast.expr) -> Any:
        if isinstance(node, ast.BinOp):
            return typing.Union[visit(node.left), visit(node.right)]
        if isinstance(node, ast.Tuple):
            return tuple(map(visit, node.elts))
        if isinstance(node, ast.Subscript):
            return visit(node.value)[visit(node.slice)]
        try:
            if isinstance(node, ast.Attribute):
                return getattr(visit(node.value), node.attr)
            if isinstance(node, ast.Name) and node.id not in {**vars(builtins), **scope}:
                return imported_for_checkers(node.id)
            return eval(ast.unparse(node), scope)
        except Exception:
            return object

    return visit(ast.parse(text.strip(), mode="eval").body)
