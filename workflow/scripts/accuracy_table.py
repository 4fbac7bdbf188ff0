from edgewise.reproduction.experiments.results import ACCURACY_COLUMNS, read_results, write_table
from edgewise.reproduction.experiments.summaries import write_summary
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    rows = read_results(snakemake.input)[ACCURACY_COLUMNS]
    write_table(rows, snakemake.output.table)
    write_summary(rows, snakemake.params.stamp, snakemake.output.summary)
