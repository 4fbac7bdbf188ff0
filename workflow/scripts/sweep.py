from edgewise.reproduction.experiments.results import sweep_rows, write_table
from edgewise.reproduction.figures.accuracy import sweep_figure
from edgewise.reproduction.figures.publishing import publish
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    setting = snakemake.wildcards.setting
    rows = sweep_rows(setting, snakemake.params.results, snakemake.params.settings["splits"])
    write_table(rows, snakemake.output.table)
    publish(sweep_figure(rows, setting), snakemake.output.figure, snakemake.params.stamp)
