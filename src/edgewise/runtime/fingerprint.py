"""Digests of source code, by which caches and results know that they are stale."""

import ast
import hashlib
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(
    rb"^\s*(?:import (edgewise[\w.]*)|from (edgewise[\w.]*) import (\([^)]*\)|.*))", re.MULTILINE
)


def code_digest(*files: Path) -> str:
    """Digest these Python files and every edgewise module they import, however indirectly.

    It changes with their behaviour, but not with comments, docstrings or layout.
    """
    return _combined(map(_syntax, with_imports(*files)))


@cache
def text_digest(file: Path) -> str:
    """Like `code_digest`, but changed by any edit. It is quick enough for every start-up."""
    return _combined(_text(each) for each in with_imports(file))


def with_imports(*files: Path) -> set[Path]:
    found: set[Path] = set()
    pending = set(files)
    while pending:
        found |= pending
        pending = {imported for file in pending for imported in _imports(file)} - found
    return found


@cache
def module_file(name: str) -> Path | None:
    """The source file of an edgewise module, found without importing it."""
    top, *rest = name.split(".")
    if top != "edgewise":
        return None
    path = PACKAGE.joinpath(*rest)
    return next((f for f in (path / "__init__.py", path.with_suffix(".py")) if f.is_file()), None)


@cache
def _text(file: Path) -> bytes:
    return file.read_bytes()


@cache
def _imports(file: Path) -> set[Path]:
    found = set()
    for match in _IMPORT.findall(_text(file)):
        plain, module, members = (group.decode() for group in match)
        found.add(module_file(plain))
        for member in re.findall(r"(?<! as )\b(?!as\b)\w+", re.sub("#.*", "", members)):
            found.add(module_file(f"{module}.{member}") or module_file(module))
    return {each for each in found if each}


@cache
def _syntax(file: Path) -> bytes:
    tree = ast.parse(_text(file))
    for node in _statements(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [statement for statement in node.body if not _is_docstring(statement)]
    return ast.dump(tree).encode()


def _combined(contents: Iterable[bytes]) -> str:
    digests = sorted(hashlib.sha256(content).digest() for content in contents)
    return hashlib.sha256(b"".join(digests)).hexdigest()[:16]


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Like ast.walk, but several times faster because it stays out of expressions."""
    yield node
    for field in ("body", "orelse", "finalbody", "handlers", "cases"):
        for child in getattr(node, field, ()):
            yield from _statements(child)


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
