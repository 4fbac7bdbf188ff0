from edgewise.evaluation.splits import per_class_split
from edgewise.hoc.extended import ExtendedDescriptor
from edgewise.hoc.vocabulary import Vocabulary
from edgewise.io.images import read_image
from edgewise.reproduction.datasets.index import ImageIndex
from edgewise.reproduction.experiments.hoc_ablation import hoc_ablation
from edgewise.reproduction.experiments.results import write_table
from edgewise.reproduction.experiments.summaries import write_summary
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    long_side, train_per_class, seed, stamp = snakemake.params.settings.values()
    index = ImageIndex.load(snakemake.input.index_file)
    train = per_class_split(index.labels, train_per_class, 0, seed, split=0).train
    images = [read_image(index.paths[number], True, long_side) for number in train]
    descriptor = ExtendedDescriptor(Vocabulary.load(snakemake.input.vocabulary), long_side)
    table = hoc_ablation(images, index.labels[train], descriptor, threads=snakemake.threads)
    write_table(table, snakemake.output.table)
    write_summary(table, stamp, snakemake.output.summary)
