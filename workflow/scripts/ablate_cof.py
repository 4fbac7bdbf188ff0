from dataclasses import replace

from edgewise.boosting.settings import EXTENDED
from edgewise.reproduction.datasets.patches import Patches
from edgewise.reproduction.experiments.cof_ablation import ablation
from edgewise.reproduction.experiments.results import write_table
from edgewise.reproduction.experiments.summaries import write_summary
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    changes, split, stamp = snakemake.params.settings.values()
    patches = Patches.load(snakemake.input.patches)
    train = patches.split(**split).train
    pixels, positive = patches.pixels[train], patches.positive[train]
    table = ablation(
        pixels, positive, replace(EXTENDED, **changes), split["seed"], snakemake.threads
    )
    write_table(table, snakemake.output.table)
    write_summary(table, stamp, snakemake.output.summary)
