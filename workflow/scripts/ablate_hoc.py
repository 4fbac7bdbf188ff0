from edgewise.hoc.extended import ExtendedDescriptor
from edgewise.hoc.vocabulary import Vocabulary
from edgewise.io.images import read_image
from edgewise.reproduction.datasets.index import ImageIndex
from edgewise.reproduction.experiments.hoc_ablation import hoc_ablation
from edgewise.reproduction.experiments.protocol import Protocol
from edgewise.reproduction.experiments.results import write_table
from edgewise.reproduction.experiments.summaries import write_summary
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    long_side, cost, settings, stamp = snakemake.params.settings.values()
    index = ImageIndex.load(snakemake.input.index_file)
    train = Protocol(index, **settings).first(largest=True).train
    images = [
        read_image(path, True, long_side, scale=index.scale) for path in index.paths_of(train)
    ]
    descriptor = ExtendedDescriptor(Vocabulary.load(snakemake.input.vocabulary), long_side)
    labels, groups = index.labels[train], index.groups_of(train)
    table = hoc_ablation(images, labels, descriptor, cost, snakemake.threads, groups)
    write_table(table, snakemake.output.table)
    write_summary(table, stamp, snakemake.output.summary)
