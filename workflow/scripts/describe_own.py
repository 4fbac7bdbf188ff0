import json
from pathlib import Path

import numpy as np

from edgewise.descriptors.describing import describe_all
from edgewise.reproduction.datasets.index import ImageIndex
from edgewise.reproduction.experiments.own_descriptors import unfitted
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    traits = json.loads(Path(snakemake.input.traits).read_text())
    rows = np.empty((0, 0), np.float32)
    if not traits["learns"]:
        name, source, _ = snakemake.params.settings.values()
        descriptor = unfitted(name, source, traits["size"])
        index, cache = ImageIndex.load(snakemake.input.index_file), Path(snakemake.params.cache)
        paths = index.shard(int(snakemake.wildcards.shard), snakemake.params.shards)
        rows = describe_all([descriptor], paths, scale=index.scale, cache=cache)
    np.save(snakemake.output[0], rows)
