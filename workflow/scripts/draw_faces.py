from edgewise.boosting.model import PatchModel
from edgewise.figures.boosting import channels_figure, features_figure
from edgewise.reproduction.experiments.results import read_results
from edgewise.reproduction.figures.errors import errors_figure, roc_figure
from edgewise.reproduction.figures.publishing import publish
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    as_published, stamp = snakemake.params.settings.values()
    haar, cof = (PatchModel.load(f"{folder}/split-0.edgewise") for folder in snakemake.input.models)
    mean = cof.mean_patch.round().astype("uint8")
    rows = read_results(snakemake.input.results).query("protocol == 'paper'")
    publish(channels_figure(mean, cof.ensembles[0].settings), snakemake.output.channels, stamp)
    publish(features_figure(cof.ensembles[0], mean), snakemake.output.features, stamp)
    publish(features_figure(haar.ensembles[0], mean), snakemake.output.haar_features, stamp)
    publish(errors_figure(rows, as_published), snakemake.output.errors, stamp)
    publish(roc_figure(rows), snakemake.output.roc, stamp)
