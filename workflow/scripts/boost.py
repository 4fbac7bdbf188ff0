from dataclasses import replace

from edgewise.boosting.adaboost import train
from edgewise.boosting.settings import EXTENDED, Settings
from edgewise.io import storage
from edgewise.reproduction.datasets.patches import Patches
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    recipe = EXTENDED if snakemake.wildcards.method == "extended" else Settings()
    settings = replace(recipe, **snakemake.params.settings["boosting"])
    split = snakemake.params.settings["split"]
    patches = Patches.load(snakemake.input.patches)
    chosen = patches.split(**split).train
    seed = [split["seed"], split["number"] or 0]
    model = train(
        patches.pixels[chosen], patches.positive[chosen], settings, seed, snakemake.threads
    )
    storage.save(snakemake.output[0], "ensemble", model.to_state())
