from pathlib import Path

from edgewise.estimators.detector import Detector
from edgewise.estimators.detector_assessment import assess
from edgewise.figures.detection import class_curves_figure, worst_images_figure
from edgewise.reproduction.experiments.boxed_sets import class_table, training_and_test
from edgewise.reproduction.experiments.results import write_table
from edgewise.reproduction.figures.publishing import publish
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    params, output, threads = snakemake.params, snakemake.output, snakemake.threads
    seed = params.settings["random_state"]
    train, test = training_and_test(Path(params.source), seed, threads, params.skip_unreadable)
    detector = Detector(n_jobs=threads, **params.settings)
    detector.fit(train.paths, train.boxes, labels=train.labels, ignored=train.crowds)
    detector.save(output.detector)
    assessment = assess(detector, test, threads)
    write_table(class_table(assessment.report()), output.table)
    publish(class_curves_figure(assessment.curves, detector.threshold), output.curves, params.stamp)
    publish(worst_images_figure(assessment, detector.scale), output.samples, params.stamp)
