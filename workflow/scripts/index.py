from pathlib import Path

from edgewise.reproduction.datasets.indexing import build_index
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    cache = Path(snakemake.params.cache)
    index = build_index(**snakemake.params.settings, cache=cache, threads=snakemake.threads)
    index.save(snakemake.output[0])
