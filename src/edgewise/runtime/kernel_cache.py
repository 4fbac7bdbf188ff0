"""Keep compiled kernels on disk, so that a damaged, full or shared cache costs only time.

numba's own cache checks only the kernel's own file for changes, trusts what it reads, and numbers
its files through an index that two machines can race for. Here each kernel, signature and CPU has
one file, named by a digest of them all and carrying a checksum.
"""

import hashlib
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from platformdirs import user_cache_path

from edgewise.runtime.checked_files import read_checked, write_checked
from edgewise.runtime.fingerprint import text_digest

_config: Any = numba.config  # Its settings are made at run time, where mypy cannot see them.
_ROOT = Path(_config.CACHE_DIR or user_cache_path("edgewise") / "kernels")
_TOOLCHAIN = (sys.version, numba.__version__, np.__version__, _config.BOUNDSCHECK, _config.OPT)


class KernelCache(NullCache):
    """What a numba dispatcher asks before it compiles, and tells afterwards."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def load_overload(self, sig: Any, target_context: Any) -> CompileResult | None:
        content = read_checked(*self._file(sig, target_context.codegen()))
        if content is None:
            return None
        # Machine code needs only the allocator. Loading the whole compiler takes 0.2 s.
        rtsys.initialize(target_context)
        return CompileResult._rebuild(target_context, *pickle.loads(content))

    def save_overload(self, sig: Any, cres: Any) -> None:
        if cres.library.has_dynamic_globals:  # It holds this process's addresses.
            return
        *kernel, environments = cres._reduce()
        # One without constants serves no compiled code, and loading it imports more of numba.
        content = dumps([*kernel, [each for each in environments if each.consts]])
        with suppress(OSError):
            write_checked(*self._file(sig, cres.codegen), content)

    def _file(self, signature: Any, codegen: Any) -> tuple[str, str]:
        function = self._function
        captured = [cell.cell_contents for cell in function.__closure__ or ()]
        name = f"{function.__module__}.{function.__qualname__}"
        key = repr((name, str(signature), codegen.magic_tuple(), _TOOLCHAIN, dumps(captured)))
        folder = _ROOT / text_digest(Path(function.__code__.co_filename))
        return str(folder), f"{function.__name__}-{hashlib.sha256(key.encode()).hexdigest()[:24]}"
