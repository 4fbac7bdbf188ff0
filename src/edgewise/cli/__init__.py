"""The `edgewise` command. Each subcommand is `command` in the module of its name."""

import errno
import importlib
import io
import logging
import os
import signal
import sys
import threading
import warnings
from typing import Any

import click

from edgewise.errors import InputError, UnreadableImages
from edgewise.runtime.garbage import sweep_rarely

# Listed here so that --help imports none of them.
COMMANDS = {
    "train": "Train a classifier on a folder with a subfolder for each class.",
    "predict": "Label images with a trained classifier.",
    "evaluate": "Score a classifier or a detector on labelled images.",
    "train-detector": "Train an object detector on crops or on boxed images.",
    "detect": "Find objects in images with a trained detector.",
    "describe": "Write images' descriptors as npz, CSV or LIBSVM data.",
    "learn-parts": "Learn a library of edge parts from general images.",
    "show": "Draw a library, a model, or the parts found in an image.",
    "reproduce": "Reproduce the two papers in the current folder.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return importlib.import_module(f"edgewise.cli.{cmd_name.replace('-', '_')}").command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        """Turn what users can mend into a message and exit code 1."""
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
            return result
        except InputError as error:
            hint = "\nPass --skip-unreadable to leave these out." * isinstance(
                error, UnreadableImages
            )
            raise click.ClickException(f"{error}{hint}") from error
        except MemoryError as error:
            raise click.ClickException(f"Out of memory. {error}") from error
        except OSError as error:
            if error.errno == errno.EPIPE:
                raise  # click ends quietly when the reader has gone.
            sys.stdout = io.StringIO()  # Or Python would try a failed write again as it exits.
            where = f": {error.filename}" if error.filename else ""
            raise click.ClickException(f"{error.strerror or error}{where}") from error


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        wipe_bar = "\r\x1b[K" if sys.stderr.isatty() else ""
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        click.echo(f"{wipe_bar}{prefix}{record.getMessage()}", err=True)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="edgewise")
@click.option("-q", "--quiet", is_flag=True, help="Show no progress, only warnings and errors.")
@click.pass_context
def main(ctx: click.Context, quiet: bool) -> None:
    """Image classifiers and object detectors from learnt edge features, on a CPU."""
    logger, handler = logging.getLogger("edgewise"), _Messages()
    level = logger.level
    logger.setLevel(logging.WARNING if quiet else logging.INFO)
    logger.addHandler(handler)
    ctx.call_on_close(lambda: logger.removeHandler(handler))
    ctx.call_on_close(lambda: logger.setLevel(level))
    if threading.current_thread() is threading.main_thread():
        # As an exception, so that partial files are removed. 128 + 15 is the shell's convention.
        usual = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        ctx.call_on_close(lambda: signal.signal(signal.SIGTERM, usual))
    if "numpy" not in sys.modules:  # We run BLAS on one thread, and starting its pool takes time.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sweep_rarely()
    warnings.filterwarnings("ignore", module="PIL")  # Odd metadata, in files that it reads well.
    if isinstance(sys.stdout, io.TextIOWrapper):  # File names come back byte for byte.
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
