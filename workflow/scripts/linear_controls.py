import json
from pathlib import Path

import numpy as np

from edgewise.reproduction.datasets.index import ImageIndex
from edgewise.reproduction.experiments.linear_controls import score_baselines
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    labels = ImageIndex.load(snakemake.input.index_file).labels
    descriptors = {
        name: np.concatenate([np.load(shard) for shard in snakemake.input[name]])
        for name in ("hoc", "hog")
    }
    split = int(snakemake.wildcards.split)
    rows = score_baselines(descriptors, labels, split, **snakemake.params.settings)
    Path(snakemake.output[0]).write_text(json.dumps(list(rows)))
