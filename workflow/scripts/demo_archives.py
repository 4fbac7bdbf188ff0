from pathlib import Path

from edgewise.reproduction.datasets.demo import write_demo_archive
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    for archive in map(Path, snakemake.output):
        write_demo_archive(archive.name.removesuffix(".tar.gz"), archive)
