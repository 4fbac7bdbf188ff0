from edgewise.reproduction.datasets.index import ImageIndex
from edgewise.reproduction.datasets.own_patches import stack_patches
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    positives, negatives = map(ImageIndex.load, snakemake.input)
    stack_patches(positives.paths, negatives.paths).save(snakemake.output[0])
