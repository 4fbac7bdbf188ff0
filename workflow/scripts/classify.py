import json
from pathlib import Path

import numpy as np

from edgewise.reproduction.datasets.index import ImageIndex
from edgewise.reproduction.experiments.categorization import evaluate_split
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    index = ImageIndex.load(snakemake.input.index_file)
    matrices = {}
    for file in map(Path, snakemake.input.matrices):
        matrices.setdefault(file.stem, []).append(np.load(file, mmap_mode="r"))
    split = int(snakemake.wildcards.split)
    rows = evaluate_split(matrices, index.labels, index.classes, split, **snakemake.params.settings)
    Path(snakemake.output[0]).write_text(json.dumps(rows))
