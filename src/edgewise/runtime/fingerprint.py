"""Digests of source code that change with its behaviour, but not with comments or layout."""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parents[1]


def code_digest(*files: Path) -> str:
    """Digest these Python files and every edgewise module they import, however indirectly."""
    digests: dict[Path, str] = {}
    pending = list(files)
    while pending:
        file = pending.pop()
        if file not in digests:
            digests[file], imported = _parse(file)
            pending.extend(imported)
    return hashlib.sha256("".join(sorted(digests.values())).encode()).hexdigest()[:16]


def module_file(name: str) -> Path | None:
    """The source file of an edgewise module, found without importing it."""
    top, *rest = name.split(".")
    if top != "edgewise":
        return None
    path = PACKAGE.joinpath(*rest)
    return next((f for f in (path / "__init__.py", path.with_suffix(".py")) if f.is_file()), None)


@cache
def _parse(file: Path) -> tuple[str, list[Path]]:
    tree = ast.parse(file.read_bytes())
    names = []
    for node in _statements(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            members = [f"{node.module}.{alias.name}" for alias in node.names]
            names += [name if module_file(name) else str(node.module) for name in members]
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [statement for statement in node.body if not _is_docstring(statement)]
    imported = [found for name in set(names) if (found := module_file(name))]
    return hashlib.sha256(ast.dump(tree).encode()).hexdigest(), imported


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Like ast.walk, but several times faster because it stays out of expressions."""
    yield node
    for field in ("body", "orelse", "finalbody", "handlers", "cases"):
        for child in getattr(node, field, ()):
            yield from _statements(child)


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
