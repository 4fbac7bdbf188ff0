"""Make the job of the rule named in FAULT_RULE fail in the middle of writing a file."""

import os
import resource
import signal
import sys

if sys.orig_argv[-1].endswith(f".{os.getenv('FAULT_RULE')}.py"):
    sys.dont_write_bytecode = True
    # Past this size a write fails, as on a full disk, and raises the signal.
    resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300))
    if os.environ["FAULT"] == "kill":
        signal.signal(signal.SIGXFSZ, lambda *_: os.killpg(0, signal.SIGKILL))
