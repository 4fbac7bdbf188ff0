from edgewise.reproduction.datasets.catalogue import DATASETS
from edgewise.reproduction.datasets.fetch import fetch
from edgewise.reproduction.datasets.patches import cbcl_patches
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    files = fetch(DATASETS[snakemake.wildcards.dataset], **snakemake.params.source)
    cbcl_patches(files).save(snakemake.output[0])
