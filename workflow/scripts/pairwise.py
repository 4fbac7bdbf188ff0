from pathlib import Path

import numpy as np

from edgewise.reproduction.logs import logged
from edgewise.svm.gram import normalise, pairwise

with logged(snakemake.log[0]):
    rows = np.concatenate([np.load(shard) for shard in snakemake.input])
    for output in map(Path, snakemake.output):
        kernel = output.stem
        np.save(output, pairwise(normalise(rows, kernel), None, kernel, snakemake.threads))
