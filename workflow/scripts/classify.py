import json
from pathlib import Path

from edgewise.reproduction.datasets.index import ImageIndex
from edgewise.reproduction.experiments.categorization import evaluate_descriptors, stored_block
from edgewise.reproduction.experiments.own_descriptors import learning_block
from edgewise.reproduction.experiments.protocol import Protocol
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    name, costs, settings = snakemake.params.settings.values()
    index, cache = ImageIndex.load(snakemake.input.index_file), Path(snakemake.params.cache)
    blocks = [
        stored_block(folder)
        if any(folder.glob("*.npy"))
        else learning_block(folder.name, snakemake.params.own[folder.name]["source"], index, cache)
        for folder in map(Path, snakemake.input.matrices)
    ]
    splits = range(*map(int, snakemake.wildcards.splits.split("-")))
    protocol = Protocol(index, **settings)
    rows = evaluate_descriptors(name, blocks, protocol, splits, costs, snakemake.threads)
    Path(snakemake.output[0]).write_text(json.dumps(list(rows)))
