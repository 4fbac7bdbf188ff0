"""Tell when a user's descriptor was edited, without running its code."""

import hashlib
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec
from modulefinder import ModuleFinder
from pathlib import Path

from edgewise.errors import InputError
from edgewise.runtime.fingerprint import code_digest


def is_network(source: str) -> bool:
    return source.lower().endswith(".onnx")


@cache
def own_code(name: str, source: str) -> str:
    """A digest of a network's file, or of "module:function"'s module and its local imports."""
    module, here = source.split(":")[0], [str(Path.cwd())]
    top = module.split(".")[0]
    try:
        if is_network(source):
            with Path(source).expanduser().open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()[:16]
        if PathFinder.find_spec(top, here):
            finder = ModuleFinder(here)
            finder.run_script(_local_file(module))
            files = [vars(found)["__file__"] for found in finder.modules.values()]
        elif spec := find_spec(module):
            files = [spec.origin]
        else:
            raise ModuleNotFoundError(f"no module named {module!r} is in {here[0]} or installed")
        return code_digest(*(Path(file) for file in files if str(file).endswith(".py")))
    except (ImportError, OSError, SyntaxError) as error:
        raise InputError(f"The descriptor {name} ({source}) cannot be loaded: {error}") from None


def _local_file(module: str) -> str:
    path = Path(*module.split("."))
    return str(path / "__init__.py" if (path / "__init__.py").exists() else f"{path}.py")
