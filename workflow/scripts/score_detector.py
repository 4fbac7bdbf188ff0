from pathlib import Path

from edgewise.estimators.detector import Detector
from edgewise.figures.detection import precision_recall_figure, samples_figure
from edgewise.reproduction.experiments.cars import CarScenes
from edgewise.reproduction.experiments.results import write_table
from edgewise.reproduction.experiments.summaries import write_summary
from edgewise.reproduction.figures.publishing import publish
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    detector, stamp = Detector.load(snakemake.input.detector), snakemake.params.stamp
    detector.n_jobs = snakemake.threads
    scenes = CarScenes(Path(snakemake.input.folder), detector)
    write_table(scenes.table(), snakemake.output.table)
    write_summary(scenes.table(), stamp, snakemake.output.summary)
    publish(
        precision_recall_figure(scenes.curve, detector.threshold), snakemake.output.curve, stamp
    )
    publish(samples_figure(*scenes.samples(12)), snakemake.output.samples, stamp)
