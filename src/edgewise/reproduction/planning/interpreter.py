"""Let jobs start the right Python when ours lives in a folder such as `Bob's data/.venv`."""

import os
import shlex
import sys
from pathlib import Path


def make_interpreter_shell_safe(uses_conda: bool) -> None:
    folders = os.get_exec_path()
    if uses_conda:
        # An apostrophe in PATH breaks `conda activate`, and the job would run outside conda.
        folders = [folder for folder in folders if "'" not in folder]
    elif shlex.quote(sys.executable) != sys.executable:
        # Snakemake puts this path into shell commands unquoted, so give it a bare name.
        interpreter = Path(sys.executable)
        folders.insert(0, str(interpreter.parent))
        sys.executable = interpreter.name
    os.environ["PATH"] = os.pathsep.join(folders)
