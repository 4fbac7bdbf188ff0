import json
from pathlib import Path

from edgewise.classification.recipes import preset
from edgewise.descriptors.user import load_network
from edgewise.reproduction.datasets.index import ImageIndex
from edgewise.reproduction.experiments.protocol import Protocol
from edgewise.reproduction.experiments.recipes import evaluate_recipe
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    index, name = ImageIndex.load(snakemake.input.index_file), snakemake.wildcards.method
    protocol = Protocol(index, **snakemake.params.settings["protocol"])
    splits = range(*map(int, snakemake.wildcards.splits.split("-")))
    networks = [load_network(key, own["source"]) for key, own in snakemake.params.own.items()]
    recipe = preset(name.split("+")[0], None, *networks)
    rows = evaluate_recipe(name, recipe, protocol, splits, snakemake.threads)
    Path(snakemake.output[0]).write_text(json.dumps(list(rows)))
