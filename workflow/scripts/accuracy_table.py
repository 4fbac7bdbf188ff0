import json
from pathlib import Path

from edgewise.reproduction.datasets.index import ImageIndex
from edgewise.reproduction.experiments.predictions import write_predictions
from edgewise.reproduction.experiments.protocol import Protocol
from edgewise.reproduction.experiments.results import (
    ACCURACY_COLUMNS,
    add_notes,
    read_results,
    write_table,
)
from edgewise.reproduction.experiments.summaries import write_summary
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    splits, settings, stamp = snakemake.params.settings.values()
    index = ImageIndex.load(snakemake.input.index_file)
    notes = Protocol(index, **settings).notes(range(splits))
    rows = read_results(snakemake.input.results, splits)
    write_table(rows[ACCURACY_COLUMNS], snakemake.output.table)
    write_summary(rows[ACCURACY_COLUMNS], stamp, snakemake.output.summary)
    add_notes(notes, snakemake.output.summary)
    write_predictions(rows, index, snakemake.output.predictions)
    rows = rows.assign(dataset=snakemake.wildcards.name, note=" ".join(notes))
    Path(snakemake.output.rows).write_text(json.dumps(rows.to_dict("records")))
