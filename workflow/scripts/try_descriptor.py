import json
from pathlib import Path

from edgewise.reproduction.datasets.index import ImageIndex
from edgewise.reproduction.experiments.own_descriptors import try_descriptor
from edgewise.reproduction.experiments.protocol import Protocol
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    protocol = Protocol(ImageIndex.load(snakemake.input.index_file), **snakemake.params.protocol)
    name, source, _ = snakemake.params.settings.values()
    traits = try_descriptor(name, source, protocol, Path(snakemake.params.cache))
    Path(snakemake.output[0]).write_text(json.dumps(traits))
