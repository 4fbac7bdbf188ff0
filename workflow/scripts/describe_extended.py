import numpy as np

from edgewise.descriptors.cache import describe_files
from edgewise.hoc.extended import ExtendedDescriptor
from edgewise.hoc.vocabulary import Vocabulary
from edgewise.reproduction.datasets.index import ImageIndex
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    vocabulary = Vocabulary.load(snakemake.input.vocabulary)
    descriptor = ExtendedDescriptor(vocabulary, **snakemake.params.settings)
    index = ImageIndex.load(snakemake.input.index_file)
    paths = index.shard(int(snakemake.wildcards.shard), snakemake.params.shards)
    rows = describe_files(paths, descriptor, snakemake.params.cache, np.float16)
    np.save(snakemake.output[0], rows)
