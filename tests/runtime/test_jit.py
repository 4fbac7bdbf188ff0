import os
import subprocess
import sys

import pytest

from edgewise.runtime.fingerprint import code_digest, module_file, with_imports

CALLER = """
from edgewise.callee import answer
from edgewise.runtime.jit import compiled

@compiled()
def ask():
    return answer()
"""
CALLEE = """
from edgewise.runtime.jit import compiled

@compiled()
def answer():
    return {}
"""
RUN = """
import logging, pathlib, edgewise.runtime.fingerprint
logging.basicConfig(level="INFO")
edgewise.__path__.append(".")
edgewise.runtime.fingerprint.PACKAGE = pathlib.Path.cwd()
from edgewise.caller import ask
print(ask())
"""


@pytest.fixture
def run(tmp_path):
    """Call the kernel in a new process. Gives its answer, and whether it had to be compiled."""

    def run(before="", **settings):
        settings |= {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
        command = [sys.executable, "-c", before + RUN]
        done = subprocess.run(command, cwd=tmp_path, env=os.environ | settings, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return int(done.stdout), b"Compiling" in done.stderr

    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format(1))
    return run


def test_kernels_are_cached_but_never_stale_after_an_edit_in_another_file(run, tmp_path):
    assert [run(), run()] == [(1, True), (1, False)]
    (tmp_path / "callee.py").write_text(CALLEE.format(2))
    assert run() == (2, True)


def test_an_empty_or_short_cache_file_is_replaced(run, tmp_path):
    run()
    first, second = tmp_path.glob("cache/*/*")
    first.write_bytes(b"")
    second.write_bytes(second.read_bytes()[:-100])
    assert [run(), run()] == [(1, True), (1, False)]


def test_a_full_cache_disk_costs_only_time(run, tmp_path):
    assert run("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99))") == (1, True)
    assert not list(tmp_path.glob("cache/*/*"))


def test_each_kind_of_cpu_has_its_own_files(run, tmp_path):
    assert [run(), run(NUMBA_CPU_NAME="generic")] == [(1, True), (1, True)]
    assert len(list(tmp_path.glob("cache/*/*"))) == 4


def test_the_digest_follows_behaviour_and_not_prose(tmp_path):
    sources = [
        "def f(x):\n    return x + 1\n",
        '"""A module."""\n\ndef f( x ):\n    """One more."""\n    return (x + 1)  # why\n',
        "def f(x):\n    return x + 2\n",
    ]
    files = [tmp_path / f"{number}.py" for number in range(3)]
    for file, source in zip(files, sources, strict=True):
        file.write_text(source)
    plain, commented, changed = map(code_digest, files)
    assert plain == commented != changed


def test_the_digest_reaches_modules_in_every_layer():
    assert module_file("edgewise.hoc.gabor").name == "gabor.py"
    assert module_file("edgewise.runtime").name == "__init__.py"


def test_imports_are_followed_in_every_form(tmp_path):
    (tmp_path / "a.py").write_text(
        "import edgewise.errors\n"
        "def f():\n    from edgewise.runtime import (\n        progress as p,  # simd\n    )\n"
        "from edgewise.io.tables import write_csv as files, safe_cell\n"
    )
    names = {file.name for file in with_imports(tmp_path / "a.py")}
    assert names == {"a.py", "errors.py", "progress.py", "tables.py"}
