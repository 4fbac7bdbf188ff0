from edgewise.boosting.ensemble import Ensemble
from edgewise.figures.boosting import channels_figure, features_figure
from edgewise.io import storage
from edgewise.reproduction.datasets.patches import Patches
from edgewise.reproduction.experiments.results import read_results
from edgewise.reproduction.figures.errors import errors_figure, roc_figure
from edgewise.reproduction.figures.publishing import publish
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    as_published, stamp = snakemake.params.settings.values()
    patches = Patches.load(snakemake.input.patches)
    mean = patches.pixels[patches.positive].mean(axis=0).round().astype("uint8")
    model = Ensemble.from_state(storage.load(snakemake.input.model, "ensemble"))
    rows = read_results(snakemake.input.results).query("protocol == 'paper'")
    publish(channels_figure(mean, model.settings), snakemake.output.channels, stamp)
    publish(features_figure(model, mean), snakemake.output.features, stamp)
    publish(errors_figure(rows, as_published), snakemake.output.errors, stamp)
    publish(roc_figure(rows), snakemake.output.roc, stamp)
