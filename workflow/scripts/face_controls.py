import json
from pathlib import Path

from edgewise.reproduction.datasets.patches import Patches
from edgewise.reproduction.experiments.face_controls import run_splits
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    patches = Patches.load(snakemake.input.patches)
    rows = run_splits(patches, **snakemake.params.settings, threads=snakemake.threads)
    Path(snakemake.output[0]).write_text(json.dumps(list(rows)))
