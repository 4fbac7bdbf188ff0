from pathlib import Path

from edgewise.reproduction.datasets.catalogue import DATASETS
from edgewise.reproduction.datasets.fetch import fetch
from edgewise.reproduction.datasets.patches import cbcl_patches
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    archives, urls = snakemake.params.source.values()
    files = fetch(DATASETS[snakemake.wildcards.dataset], Path(archives), urls)
    cbcl_patches(files).save(snakemake.output[0])
