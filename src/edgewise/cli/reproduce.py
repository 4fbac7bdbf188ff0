"""edgewise reproduce"""

import os
import re
import sys
from pathlib import Path

import click

_DOTTED = re.compile(r"(?:--config=)?(\w+)\.([\w.]+)=(.*)")


@click.command(context_settings={"ignore_unknown_options": True})
@click.option("--smoke", is_flag=True, help="Run the offline demo on tiny data.")
@click.argument(
    "arguments", metavar="[SNAKEMAKE OPTIONS AND TARGETS]", nargs=-1, type=click.UNPROCESSED
)
def command(smoke: bool, arguments: tuple[str, ...]) -> None:
    """Reproduce both papers into ./results.

    Runs the packaged workflow in the current folder, on all cores. Everything but --smoke is
    passed on to Snakemake, as in: edgewise reproduce faces --cores 2 --config archives=DIR
    """
    package = Path(__file__).parents[1]
    root = package / "packaged" if (package / "packaged").is_dir() else package.parents[1]
    passed = [
        part
        for argument in arguments
        for part in (argument.split("=", 1) if argument.startswith("--configfile") else [argument])
    ]
    if dotted := next(filter(None, map(_DOTTED.fullmatch, arguments)), None):
        section, key, value = dotted.groups()
        raise click.UsageError(
            f"Snakemake takes no dots in a config key. For {dotted[0]}, "
            f"write: --config '{section}={{{key}: {value}}}'"
        )
    if smoke:
        # Snakemake heeds only the last --configfile, so ours joins the user's, ahead of theirs.
        if not {"--configfile", "--configfiles"} & set(passed):
            passed.append("--configfile")
        last = max(at for at, part in enumerate(passed) if part.startswith("--configfile"))
        passed.insert(last + 1, str(root / "config" / "smoke.yaml"))
    snakemake = [sys.executable, "-m", "snakemake", f"--snakefile={root}/workflow/Snakefile"]
    os.execv(sys.executable, [*snakemake, "--cores=all", *passed])
