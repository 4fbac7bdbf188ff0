"""A copy of the workflow in a scratch folder, run as a user would run it."""

import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
SMOKE = ("--configfile", "config/smoke.yaml")
PAPERS_ONLY = "experiments=[categorization,faces]"

# Importing Snakemake is most of a short run, so runs are forked from a process that has done that.
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["snakemake.cli", "snakemake.persistence.file", "pandas"])


def _snakemake(command, folder, env, outputs):
    from snakemake.cli import main

    os.setsid()
    os.chdir(folder)
    os.environ.update(env)
    for descriptor, file in enumerate(outputs, 1):
        os.dup2(os.open(file, os.O_WRONLY), descriptor)
    sys.path[:0] = env.get("PYTHONPATH", "").split()
    sys.executable, sys.argv = command[0], command[2:]
    main()


class Checkout:
    def __init__(self, parent):
        # The space and the apostrophe are in the interpreter's path too, as with a real .venv.
        self.root = parent / "Bob's data"
        for folder in ("config", "envs", "workflow"):
            shutil.copytree(ROOT / folder, self.root / folder)
        shutil.copy(ROOT / "Snakefile", self.root)
        (self.root / "profiles").symlink_to("workflow/profiles")
        (self.root / ".venv").symlink_to(sys.prefix)
        self.results = self.root / "results" / "smoke"

    def run(self, *arguments, config=(), files=SMOKE, env=None, inside=(), succeeds=True):
        """`inside` is a command to run Snakemake in, such as `env` for a process of its own."""
        command = [str(self.root / ".venv/bin/python"), "-m", "snakemake", *arguments, *files]
        if not any(argument.startswith(("--cores", "--profile")) for argument in arguments):
            command.append("--cores=2")
        command += ["--config", *config] if config else []
        env = os.environ | (env or {})
        if inside:
            options = {"cwd": self.root, "env": env, "capture_output": True, "text": True}
            done = subprocess.run([*inside, *command], **options)
        else:
            with tempfile.NamedTemporaryFile("r") as out, tempfile.NamedTemporaryFile("r") as err:
                given = command, self.root, env, (out.name, err.name)
                child = FORKS.Process(target=_snakemake, args=given)
                child.start()
                child.join()
                done = subprocess.CompletedProcess(command, child.exitcode, out.read(), err.read())
        assert (done.returncode == 0) == succeeds, done.stderr[-4000:]
        return done

    def pending(self, *targets, **options):
        """The logs of the jobs that a run would start, as in "faces/table"."""
        lines = self.run(*targets, "--dry-run", **options).stdout.splitlines()
        logs = (line.partition("/logs/")[2] for line in lines if line.startswith("    log: "))
        return {log.removesuffix(".log") for log in logs}

    def tables(self, *names):
        files = (self.results / "tables" / f"{name}.csv" for name in names)
        return {file.name: file.read_text() for file in files}
