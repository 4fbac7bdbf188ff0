from pathlib import Path

import numpy as np

from edgewise.descriptors import registry
from edgewise.descriptors.describing import describe_all
from edgewise.io import storage
from edgewise.reproduction.datasets.index import ImageIndex
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    name, cache = snakemake.params.descriptor, Path(snakemake.params.cache)
    stored = registry.to_stored(registry.make(name, **snakemake.params.settings))
    for kind in {"library", "vocabulary"} & set(snakemake.input.keys()):
        stored["state"][kind] = storage.load(snakemake.input[kind], kind)
    descriptor = registry.from_stored(stored)
    index = ImageIndex.load(snakemake.input.index_file)
    paths = index.shard(int(snakemake.wildcards.shard), snakemake.params.shards)
    dtype = np.float16 if name == "extended" else np.float32  # Its rows are very long.
    rows = describe_all([descriptor], paths, scale=index.scale, cache=cache, dtype=dtype)
    np.save(snakemake.output[0], rows)
