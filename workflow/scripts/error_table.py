import json
from pathlib import Path

from edgewise.reproduction.experiments.predictions import patch_scores, roc_points
from edgewise.reproduction.experiments.results import ERROR_COLUMNS, read_results, write_table
from edgewise.reproduction.experiments.summaries import write_summary
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    splits, stamp = snakemake.params.settings.values()
    rows = read_results(snakemake.input.results, splits)
    write_table(rows[ERROR_COLUMNS], snakemake.output.table)
    write_summary(rows[ERROR_COLUMNS], stamp, snakemake.output.summary)
    write_table(roc_points(rows), snakemake.output.roc)
    write_table(patch_scores(snakemake.input.results, splits), snakemake.output.predictions)
    Path(snakemake.output.rows).write_text(json.dumps(rows.to_dict("records")))
