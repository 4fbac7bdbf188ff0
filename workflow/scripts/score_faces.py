import json
from pathlib import Path

from edgewise.boosting.ensemble import Ensemble
from edgewise.io import storage
from edgewise.reproduction.datasets.patches import Patches
from edgewise.reproduction.experiments.faces import evaluate_split
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    settings = snakemake.params.settings
    patches = Patches.load(snakemake.input.patches)
    name = snakemake.wildcards.method.split("-")[0]
    rows = []
    for file, split in zip(snakemake.input.models, settings["splits"], strict=True):
        model = Ensemble.from_state(storage.load(file, "ensemble"))
        protocol = "official" if split["number"] is None else "paper"
        key = {"protocol": protocol, "features": name, "number": split["number"] or 0}
        rows += evaluate_split(model, patches, patches.split(**split), settings["rounds"], **key)
    Path(snakemake.output[0]).write_text(json.dumps(rows))
