from pathlib import Path

from edgewise.reproduction.datasets.catalogue import DATASETS
from edgewise.reproduction.datasets.fetch import fetch, write_files
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    archives, urls = snakemake.params.source.values()
    files = fetch(DATASETS[snakemake.wildcards.dataset], Path(archives), urls)
    write_files(files, Path(snakemake.output[0]))
