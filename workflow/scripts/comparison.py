from edgewise.reproduction.datasets.index import ImageIndex
from edgewise.reproduction.experiments.comparison import compare
from edgewise.reproduction.experiments.results import read_results, write_table
from edgewise.reproduction.experiments.summaries import write_summary
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    names, stamp = snakemake.params.settings.values()
    results, groups = {}, {}
    for name, rows, index in zip(
        names, snakemake.input.results, snakemake.input.indexes, strict=True
    ):
        results[name], groups[name] = read_results([rows]), ImageIndex.load(index).groups
    outputs = snakemake.output.accuracies, snakemake.output.differences
    for table, (csv, summary) in zip(compare(results, groups), outputs, strict=True):
        write_table(table, csv)
        write_summary(table, stamp, summary)
