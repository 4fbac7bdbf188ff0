import json
from pathlib import Path

from edgewise.reproduction.datasets.patches import Patches
from edgewise.reproduction.experiments.faces import run_splits
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    patches, models = Patches.load(snakemake.input.patches), snakemake.output.get("models")
    options = {"folder": models and Path(models), "threads": snakemake.threads}
    rows = run_splits(patches, **snakemake.params.settings, **options)
    Path(snakemake.output.rows).write_text(json.dumps(list(rows)))
