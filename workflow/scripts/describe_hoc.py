import numpy as np

from edgewise.descriptors.cache import describe_files
from edgewise.hoc.descriptor import HoCDescriptor
from edgewise.hoc.parts import Parts
from edgewise.reproduction.datasets.index import ImageIndex
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    descriptor = HoCDescriptor(Parts.load(snakemake.input.library), **snakemake.params.settings)
    index = ImageIndex.load(snakemake.input.index_file)
    paths = index.shard(int(snakemake.wildcards.shard), snakemake.params.shards)
    np.save(snakemake.output[0], describe_files(paths, descriptor, snakemake.params.cache))
