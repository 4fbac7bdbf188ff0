from edgewise.figures.confusion import confusion_figure
from edgewise.reproduction.datasets.index import ImageIndex
from edgewise.reproduction.experiments.results import pooled_confusion, read_results
from edgewise.reproduction.figures.accuracy import accuracy_figure
from edgewise.reproduction.figures.publishing import publish
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    as_published, stamp = snakemake.params.settings.values()
    rows = read_results(snakemake.input.results)
    classes = ImageIndex.load(snakemake.input.index_file).classes
    counts = pooled_confusion(rows, len(classes))
    publish(accuracy_figure(rows, as_published), snakemake.output.accuracy, stamp)
    publish(confusion_figure(counts, classes), snakemake.output.confusion, stamp)
