from edgewise.reproduction.experiments.results import ERROR_COLUMNS, read_results, write_table
from edgewise.reproduction.experiments.summaries import write_summary
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    rows = read_results(snakemake.input)[ERROR_COLUMNS]
    write_table(rows, snakemake.output.table)
    write_summary(rows, snakemake.params.stamp, snakemake.output.summary)
