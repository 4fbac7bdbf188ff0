from edgewise.estimators.library import PartLibrary
from edgewise.reproduction.datasets.index import ImageIndex
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    count, long_side = (snakemake.params.settings[key] for key in ("count", "long_side"))
    paths = ImageIndex.load(snakemake.input[0]).paths[:count]
    parts = PartLibrary.learn(paths, int(snakemake.wildcards.size), long_side, snakemake.threads)
    parts.save(snakemake.output[0])
