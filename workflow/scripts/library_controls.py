import json
from pathlib import Path

import numpy as np

from edgewise.descriptors.describing import describe_all
from edgewise.hoc.parts import Parts
from edgewise.reproduction.datasets.index import ImageIndex
from edgewise.reproduction.experiments import library_controls as controls
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    hoc, protocol, costs = snakemake.params.settings.values()
    name, draw, seed = snakemake.wildcards.library, int(snakemake.wildcards.draw), protocol["seed"]
    index, learnt = ImageIndex.load(snakemake.input.index_file), Parts.load(snakemake.input.library)
    chosen = controls.library_images(index.labels, protocol["train_per_class"], seed)
    rng, paths = np.random.default_rng([seed, draw]), index.paths_of(chosen)
    descriptor = controls.control_descriptor(name, rng, learnt, paths, hoc)
    described = describe_all([descriptor], index.paths, cache=Path(snakemake.params.cache))
    splits = controls.library_splits(index.labels, **protocol)
    rows = controls.score_library(described, index.labels, splits, costs)
    key = {"library": name, "draw": draw}
    Path(snakemake.output[0]).write_text(json.dumps([key | row for row in rows]))
